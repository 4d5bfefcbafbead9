"""A run's use of a cluster, over all of its rounds."""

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
from .attempt import Order
from .courier import draft
from .dispatch import Dispatch
from .graph import Needs, Round, is_within
from .ledger import Ledger
from .process import Limits
from .report import ClusterError, Observer, Report
from .roster import Roster


def connect(address: str) -> Client:
    """Dask's own settings apply, such as those for TLS."""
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
        """It connects only once there is something to do."""
        self._connect, self._observer = connect, observer
        self._limits = Limits(settings.patience(), task_timeout)
        self._link: tuple[Client, Roster] | None = None
        self.report = Report()

    def backends(self, needs: Needs) -> list[str]:
        """Those of the workers that fit, once there is one."""
        client, roster = self._connected()
        crew = roster.crew(needs)
        _complete(client, roster.wait_for([crew]))
        return sorted({it.backend for it in map(roster.profile, crew.ready) if it})

    def run(self, round_: Round) -> None:
        self.report.tasks += len(round_.due)
        self.report.finished_before += len(round_.tasks) - len(round_.due)
        if round_.due:
            client, roster = self._connected()
            ledger = Ledger(round_, roster, self._observer, self.report)
            with self._order(round_) as order:
                _complete(client, Dispatch(client, roster, round_, order, ledger).run())

    def _connected(self) -> tuple[Client, Roster]:
        if self._link is None:
            client = self._connect()
            self._link = client, Roster(client, self._limits.stall, self._observer)
        return self._link

    @contextmanager
    def _order(self, round_: Round) -> Iterator[Order]:
        """A worker must see a new file in the results, and this round in the bundle."""
        token, first = secrets.token_hex(4), min(round_.due)
        descriptor, witnesses = round_.bundle / "tasks" / first, {}
        if descriptor.is_file() and is_within(round_.bundle, f"tasks/{first}"):
            with descriptor.open("rb") as file:
                witnesses[descriptor] = file.read(1024)
        with draft(round_.results / first) as (path, sign):
            witnesses[path] = secrets.token_bytes(16)
            sign.write(witnesses[path])
            sign.flush()
            os.fsync(sign.fileno())
            folders = round_.bundle, round_.results
            yield Order(token, *folders, round_.heading, witnesses, self._limits)


def _complete(client: Client, steps: Coroutine[Any, Any, None]) -> None:
    """Runs them in the client's thread, and stops them if this one is interrupted."""
    assert isinstance(client.loop, BaseAsyncIOLoop)
    future = asyncio.run_coroutine_threadsafe(steps, client.loop.asyncio_loop)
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
    with ExitStack() as own:

        def client() -> Client:
            if not isinstance(cluster, str):
                return cluster
            connected = connect(cluster)
            own.callback(connected.close)
            return connected

        session = Session(client, Observer(), task_timeout)
        session.run(round_)
    return session.report
