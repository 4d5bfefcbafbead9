"""The program `gatefold-dask`, which `gatefold --cluster` starts as a child process.

It reads a greeting and then requests from standard input, and writes replies to
standard output. Each message is one line of JSON.
"""

import argparse
import json
import logging
import os
import queue
import threading
import warnings
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any, TextIO

from distributed import Client

from . import __version__, local, unpickling
from .graph import Requirements, Round
from .report import REJECTED, ClusterError, Observer
from .session import Session, connect


class Replies(Observer):
    def __init__(self, out: TextIO) -> None:
        self._out = out

    def send(self, kind: str, body: object) -> None:
        print(json.dumps({kind: body}), file=self._out, flush=True)

    def progress(self, finished: int, tasks: int) -> None:
        self.send("progress", {"finished": finished, "tasks": tasks})

    def note(self, message: str) -> None:
        self.send("note", message)

    def warn(self, message: str) -> None:
        self.send("warning", message)


def _start(greeting: dict[str, Any], replies: Replies) -> Session:
    if greeting["version"] != __version__:
        raise ClusterError(
            f"gatefold {greeting['version']} needs the same version of gatefold-dask, "
            f"and this is {__version__}"
        )

    def client() -> Client:
        if spec := greeting["local"]:
            settings = spec["settings"] | {"program": greeting["program"]}
            return local.start(
                spec["workers"], spec["scratch"], settings, spec["identity"]
            )
        unpickling.allow_only_data()
        return connect(greeting["address"])

    return Session(client, replies, greeting["task_timeout"])


def _handle(session: Session, program: str, request: dict[str, Any]) -> object:
    if request["ask"] == "backends":
        recipients = request["recipients"]
        recipients = None if recipients is None else frozenset(recipients)
        requirements = Requirements(recipients, request["backend"])
        return session.backends(requirements)
    folders = Path(request["bundle"]), Path(request["results"])
    session.run(Round(program, *folders, request["backend"], request["only"]))
    return asdict(session.report)


def _read(requests: queue.SimpleQueue[dict[str, Any]]) -> None:
    with os.fdopen(0, "rb") as lines:
        for line in lines:
            requests.put(json.loads(line))
    # `gatefold` has exited or was killed. The scheduler cancels a lost client's tasks.
    os._exit(0)


def _serve() -> None:
    # Dask forwards what workers print, so replies get a private copy of stdout.
    replies = Replies(os.fdopen(os.dup(1), "w"))
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    # Errors reach the user as replies, so Dask's tracebacks would only be noise.
    logging.disable()
    warnings.simplefilter("ignore")
    requests: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
    threading.Thread(target=_read, args=[requests], daemon=True).start()
    greeting, session = requests.get(), None
    while True:
        request = requests.get()
        try:
            session = session or _start(greeting, replies)
            replies.send("done", _handle(session, greeting["program"], request))
        except (ClusterError, OSError) as error:
            is_rejection = isinstance(error, ClusterError) and error.status == REJECTED
            replies.send(
                "failed", {"message": str(error), "is_rejection": is_rejection}
            )


def main() -> None:
    parser = argparse.ArgumentParser(
        description="Serves `gatefold run --cluster` and `gatefold exec --cluster`."
    )
    versions = f"gatefold-dask {__version__}, Dask {version('distributed')}"
    parser.add_argument("--version", action="version", version=versions)
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    if parser.parse_args().serve:
        _serve()
    else:
        parser.print_help()
