"""Stops a test's Python process from using any address but loopback, and records it."""

import os
import sys
from typing import Any


def _guard(event: str, arguments: tuple[Any, ...]) -> None:
    if event in {"socket.bind", "socket.connect", "socket.sendto"}:
        address = arguments[1]
        if isinstance(address, tuple) and address[0] not in {"127.0.0.1", "::1"}:
            with open(os.path.join(os.environ["TEST_DIR"], "outside"), "a") as record:
                print(event, address, sys.argv, file=record)
            raise PermissionError(f"{address} is not loopback")


sys.addaudithook(_guard)
