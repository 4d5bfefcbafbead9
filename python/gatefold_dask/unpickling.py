"""Keeps a cluster from running code in the client's process.

Dask's client unpickles what its scheduler and its workers send, and a pickle can call
any function. In `gatefold run --sealed`, that process can read the job's key and its
input. So there a pickle may hold only plain data.
"""

import io
import pickle
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import distributed.protocol.pickle

_this_thread = threading.local()


class Refused(Exception):
    """Stands in for any object that a pickle asks for, such as a remote exception."""

    def __setstate__(self, _: object) -> None:
        pass

    def __str__(self) -> str:
        return "the cluster reported an error, and its logs have the cause"


class _DataUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        """Returns something harmless, since an error would end Dask's connection."""
        # Dask names the type of a file's bytes by a pickle.
        if (module, name) == ("builtins", "bytes"):
            return bytes
        # Dask takes only a real traceback, or None.
        if name == "unpickle_traceback":
            return lambda *_: None
        # A pickle can change a class's attributes, so each gets a class of its own.
        return type("Refused", (Refused,), {})


def _loads(data: bytes, *, buffers: Iterable[Any] = ()) -> Any:
    return _DataUnpickler(io.BytesIO(data), buffers=buffers).load()


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "pickle.find_class" and not getattr(_this_thread, "is_exempt", False):
        raise pickle.UnpicklingError(f"this process unpickles no {arguments[1]}")


@contextmanager
def own_objects() -> Iterator[None]:
    """Lets Dask hash a graph, which it does by pickling and unpickling it.

    The block must not await anything, so that no message is read within it.
    """
    _this_thread.is_exempt = True
    try:
        yield
    finally:
        _this_thread.is_exempt = False


def allow_only_data() -> None:
    """Applies to the whole process, and cannot be undone."""
    distributed.protocol.pickle.loads = _loads
    # This covers every other way to unpickle, in Dask or in any later release of it.
    sys.addaudithook(_audit)
