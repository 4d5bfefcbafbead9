"""Runs one attempt at a task on a Dask worker, and serves the client's file transfers.

An attempt logs the events `started` and `ended`. Without shared storage it waits after
each, while the client uploads to its scratch folder or downloads from it.
"""

import json
import os
import queue
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from distributed import Status, Worker, get_worker

from .events import TOPIC
from .graph import Task
from .process import POLL_SECONDS, Limits, ProcessResult, supervise
from .report import ClusterError
from .settings import WorkerSettings

MAX_STDERR_CHARS = 4000
#: A worker that is being retired finishes its tasks, and may yet be kept.
ACTIVE_STATUSES = {Status.running, Status.paused, Status.closing_gracefully}

#: One message of an upload: pieces of files, each with the name of its file.
Chunk = list[tuple[str, bytes]]


@dataclass(frozen=True)
class RoundContext:
    """What all the tasks of a round share. It holds no secret."""

    #: A random id, which tells this round's events from those of other runs.
    token: str
    bundle: Path
    results: Path
    #: The manifest without its tasks and recipients.
    manifest_header: dict[str, Any]
    #: Files and their expected contents. A worker that reads these shares the storage.
    probes: dict[Path, bytes]
    limits: Limits

    def has_shared_storage(self) -> bool:
        try:
            seen = all(path.read_bytes() == it for path, it in self.probes.items())
        except OSError:
            return False
        return seen and os.access(self.results, os.W_OK)


class Cancelled(Exception):
    """Dask has cancelled the task, or the worker is shutting down."""


@dataclass
class Attempt:
    worker: Worker
    context: RoundContext
    task: Task
    key: str
    scratch: Path | None = None
    resume_signals: queue.SimpleQueue[bool] = field(default_factory=queue.SimpleQueue)

    def run(self) -> bool:
        settings = WorkerSettings.configured()
        if settings.allows_shared_storage and self.context.has_shared_storage():
            self.log("started")
            return self.execute(settings, self.context.bundle, self.context.results)
        with tempfile.TemporaryDirectory(dir=self.worker.local_directory) as folder:
            self.scratch = Path(folder)
            bundle, results = self.scratch / "bundle", self.scratch / "results"
            bundle.mkdir()
            self.log("started")
            # Dask repeats a finished task if the worker that ran it has gone.
            if not self.wait():
                return True
            return self.execute(settings, bundle, results) and self.wait()

    def execute(self, settings: WorkerSettings, bundle: Path, results: Path) -> bool:
        started = time.monotonic()
        command = [settings.program, "exec", str(bundle), f"--output={results}"]
        command += [f"--task={self.task['id']}", "--manifest=/dev/stdin"]
        command += ["--stats=/dev/stdout", "--die-with-parent"]
        is_clear = bool(self.context.manifest_header.get("clear"))
        command += settings.flags(is_clear)
        limits = replace(self.context.limits, is_client=settings.uses_server(is_clear))
        manifest = self.context.manifest_header | {
            "recipients": [],
            "tasks": [self.task],
        }
        result = supervise(
            command, json.dumps(manifest), limits, self.raise_if_cancelled
        )
        self.report(result, time.monotonic() - started)
        return result.status == 0

    def report(self, result: ProcessResult, seconds: float = 0) -> None:
        stats = json.loads(result.stdout) if result.status == 0 else {}
        stderr = result.stderr[-MAX_STDERR_CHARS:]
        self.log(
            "ended", status=result.status, stderr=stderr, stats=stats, seconds=seconds
        )

    def log(self, kind: str, **details: Any) -> None:
        event = {"kind": kind, "token": self.context.token, "task": self.task["id"]}
        place = {"key": self.key, "shared": self.scratch is None}
        self.worker.log_event(TOPIC, event | place | details)

    def wait(self) -> bool:
        """Blocks until the client calls `resume`, and returns its `should_run`."""
        while True:
            try:
                return self.resume_signals.get(timeout=POLL_SECONDS)
            except queue.Empty:
                self.raise_if_cancelled()

    def raise_if_cancelled(self) -> None:
        state = self.worker.state.tasks.get(self.key)
        is_open = self.worker.status in ACTIVE_STATUSES
        if not is_open or state is None or state.state == "cancelled":
            raise Cancelled


#: The attempts that are running, by the worker's address and the Dask key.
_attempts: dict[tuple[str, str], Attempt] = {}


def run_task(context: RoundContext, task: Task, key: str, is_ready: bool) -> bool:
    """The function that Dask runs. It returns whether the task succeeded.

    `is_ready` is false for a reducer if one of its mappers has failed.
    """
    if not is_ready:
        return False
    worker = get_worker()
    attempt = _attempts[worker.address, key] = Attempt(worker, context, task, key)
    try:
        return attempt.run()
    except Cancelled:
        return False
    except (ClusterError, OSError, ValueError) as error:
        attempt.report(ProcessResult(1, "", str(error)))
        return False
    finally:
        del _attempts[worker.address, key]


def call(
    function: Callable[..., Any], *args: Any, dask_worker: Worker
) -> tuple[Any, str | None]:
    """Calls a function below. Its error is returned as text, as clients take no object."""
    try:
        return function(*args, dask_worker), None
    except (OSError, KeyError) as error:
        return None, repr(error)


def resume(key: str, should_run: bool, dask_worker: Worker) -> None:
    _attempts[dask_worker.address, key].resume_signals.put(should_run)


def _scratch(worker: Worker, key: str) -> Path:
    folder = _attempts[worker.address, key].scratch
    assert folder is not None
    return folder


def receive(key: str, chunk: Chunk, is_last: bool, dask_worker: Worker) -> None:
    """Appends a chunk to an attempt's files, and resumes it after the last one."""
    for name, piece in chunk:
        path = _scratch(dask_worker, key) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(piece)
    if is_last:
        resume(key, True, dask_worker)


def send(key: str, name: str, offset: int, size: int, dask_worker: Worker) -> bytes:
    """Returns a byte range of one of an attempt's result files."""
    with (_scratch(dask_worker, key) / "results" / name).open("rb") as file:
        file.seek(offset)
        return file.read(size)
