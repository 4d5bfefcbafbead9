"""Holds a run's connection to a cluster over all of its rounds, and offers `execute`."""

import asyncio
import os
import re
import secrets
from collections.abc import Callable, Coroutine, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from distributed import Client
from tornado.platform.asyncio import BaseAsyncIOLoop

from . import settings
from .attempt import RoundContext
from .graph import Requirements, Round, is_within
from .process import Limits
from .report import ClusterError, Observer, Report
from .round_runner import RoundRunner
from .task_tracker import TaskTracker
from .transfer import draft
from .worker_monitor import WorkerMonitor


def connect(address: str) -> Client:
    """Connects under Dask's own settings, such as those for TLS."""
    try:
        return Client(address, timeout=settings.patience(), set_as_default=False)
    except (OSError, RuntimeError, TypeError, ValueError) as error:
        cause = f"{error} ({error.__cause__})" if error.__cause__ else error
        raise ClusterError(
            f"cannot reach a Dask scheduler at {address}: {cause}"
        ) from None


class Session:
    def __init__(
        self,
        connect: Callable[[], Client],
        observer: Observer,
        task_timeout: float | None,
    ) -> None:
        """`connect` is called only when there is work for the cluster."""
        self._connect, self._observer = connect, observer
        self._limits = Limits(settings.patience(), task_timeout)
        self._connection: tuple[Client, WorkerMonitor] | None = None
        self.report = Report()

    def backends(self, requirements: Requirements) -> list[str]:
        """Waits for a suitable worker, and returns the back ends of all such workers."""
        client, monitor = self._connected()
        pool = monitor.pool(requirements)
        _run_on_client_loop(client, monitor.wait_for([pool]))
        devices = [monitor.device(address, requirements) for address in pool.ready]
        return sorted({device.backend for device in devices if device})

    def run(self, round_: Round) -> None:
        self.report.tasks += len(round_.pending)
        self.report.finished_before += len(round_.tasks) - len(round_.pending)
        if round_.pending:
            client, monitor = self._connected()
            tracker = TaskTracker(round_, monitor, self._observer, self.report)
            with self._context(round_) as context:
                _run_on_client_loop(
                    client, RoundRunner(client, monitor, round_, context, tracker).run()
                )

    def _connected(self) -> tuple[Client, WorkerMonitor]:
        if self._connection is None:
            client = self._connect()
            self._connection = (
                client,
                WorkerMonitor(client, self._limits.stall, self._observer),
            )
        return self._connection

    @contextmanager
    def _context(self, round_: Round) -> Iterator[RoundContext]:
        """Prepares the two files by which a worker detects shared storage.

        One is a new random file in the results. The other is a task of this round, so
        that a stale copy of the bundle does not pass.
        """
        token, first = secrets.token_hex(4), min(round_.pending)
        descriptor, probes = round_.bundle / "tasks" / first, {}
        if descriptor.is_file() and is_within(round_.bundle, f"tasks/{first}"):
            with descriptor.open("rb") as file:
                probes[descriptor] = file.read(1024)
        with draft(round_.results / first) as (path, probe):
            probes[path] = secrets.token_bytes(16)
            probe.write(probes[path])
            probe.flush()
            os.fsync(probe.fileno())
            folders = round_.bundle, round_.results
            yield RoundContext(
                token, *folders, round_.manifest_header, probes, self._limits
            )


def _run_on_client_loop(client: Client, coroutine: Coroutine[Any, Any, None]) -> None:
    """Runs a coroutine on the client's loop, and cancels it on an interruption."""
    assert isinstance(client.loop, BaseAsyncIOLoop)
    future = asyncio.run_coroutine_threadsafe(coroutine, client.loop.asyncio_loop)
    try:
        future.result()
    finally:
        future.cancel()


def execute(
    cluster: Client | str,
    bundle: str | os.PathLike[str],
    results: str | os.PathLike[str],
    *,
    backend: str | None = None,
    task_timeout: float | None = None,
) -> Report:
    """Runs a bundle's unfinished tasks on a Dask cluster, as `exec --cluster` does.

    `cluster` is a synchronous client, or a scheduler's address. With a `backend`, only
    its workers are used. A task that takes over `task_timeout` seconds runs again.
    After a `ClusterError`, the same call goes on from where this one stopped.
    """
    if isinstance(cluster, Client) and cluster.asynchronous:
        raise TypeError("`execute` would block this client's loop; give it the address")
    if re.match(r"[A-Za-z][A-Za-z0-9+.-]*://", os.fspath(results)):
        raise ClusterError(f"results go to a local folder, and {results} is a URL", 2)
    round_ = Round(settings.program(), Path(bundle), Path(results), backend)
    round_.require_own_results()
    with ExitStack() as cleanup:

        def client() -> Client:
            if not isinstance(cluster, str):
                return cluster
            connected = connect(cluster)
            cleanup.callback(connected.close)
            return connected

        session = Session(client, Observer(), task_timeout)
        session.run(round_)
    return session.report
