"""Runs the tasks of one round until all are finished.

Dask places the tasks, orders them, and repeats those of a worker that dies. Every other
failure is handled in one way: all tasks that are neither finished nor running are
submitted again.
"""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, field

from distributed import Client

from .attempt import RoundContext
from .events import Event, listening, subscribe
from .graph import Round
from .idle_timer import IdleTimer
from .process import KILLED
from .report import ClusterError
from .submission import Submission
from .task_tracker import MAX_TASK_FAILURES, TaskTracker
from .transfer import FileTransfer
from .worker_monitor import WorkerMonitor

POLL_SECONDS = 0.5


@dataclass
class RunningTask:
    worker: str
    key: str
    #: Without shared storage, this moves the files. It awaits `ended` to download.
    transfer: asyncio.Task[None] | None = None
    ended: asyncio.Future[Event] = field(default_factory=asyncio.Future)


class RoundRunner:
    def __init__(
        self,
        client: Client,
        monitor: WorkerMonitor,
        round_: Round,
        context: RoundContext,
        tracker: TaskTracker,
    ) -> None:
        self._client, self._monitor, self._round = client, monitor, round_
        self._tracker, self._token = tracker, context.token
        self._submission = Submission(client, context)
        self._files = FileTransfer(client, round_)
        self._idle_timer = IdleTimer()
        self._events: asyncio.Queue[Event] = asyncio.Queue()
        self._running: dict[str, RunningTask] = {}
        #: Each role's tag and workers at the last submission. None forces a new one.
        self._submitted: dict[str, tuple[str, set[str]]] | None = None
        #: How many tasks were pending, each time that Dask failed or cancelled one.
        self._pending_at_loss: list[int] = []

    async def run(self) -> None:
        try:
            with listening(self._client, self._token, self._on_event):
                while self._tracker.pending:
                    await self._poll()
                    self._tracker.show_progress()
                    await self._handle_events(time.monotonic() + POLL_SECONDS)
                    if not self._tracker.pending:
                        await self._tracker.check_results()
                        self._submitted = None
        finally:
            for name in list(self._running):
                self._forget(name)
            self._submission.cancel_all()

    async def _poll(self) -> None:
        """Submits again if the workers have changed, or one is needlessly idle."""
        tracker = self._tracker
        pools = tracker.pools()
        await self._monitor.wait_for(pools.values())
        await self._check_lost_tasks()
        wanted = {role: (pool.tag, pool.ready) for role, pool in pools.items()}
        submitted = self._submitted or {}
        if not self._leaves_a_worker_idle() and all(
            submitted.get(it) == wanted[it] for it in wanted
        ):
            return
        # Events that came meanwhile may show tasks that have started, which are kept.
        while not self._events.empty():
            await self._handle_event(self._events.get_nowait())
        if tracker.pools().keys() <= wanted.keys():
            self._submit({role: pool.tag for role, pool in pools.items()})
            self._submitted = wanted

    def _submit(self, tags: dict[str, str]) -> None:
        tracker, started = self._tracker, time.monotonic()
        # The scheduler drops the subscription when the client reconnects.
        subscribe(self._client)
        tasks = [
            it for name, it in self._round.tasks.items() if name in tracker.pending
        ]
        keep = [
            name
            for name, it in self._running.items()
            if it.worker in tracker.pool(name).ready
        ]
        self._submission.replace(tasks, keep, tags)
        # Workers idle while the scheduler takes in the graph, which is slower than
        # building it.
        self._idle_timer.pause(10 * (time.monotonic() - started))
        for name, running in list(self._running.items()):
            if running.key != self._submission.key(name):
                self._forget(name)

    async def _check_lost_tasks(self) -> None:
        if (lost := self._submission.lost()) is None:
            return
        self._submitted = None
        self._pending_at_loss.append(len(self._tracker.pending))
        if self._pending_at_loss.count(self._pending_at_loss[-1]) > MAX_TASK_FAILURES:
            cause = await lost.exception() if lost.status == "error" else "cancelled"
            raise ClusterError(f"Dask keeps giving up the tasks: {cause}")

    def _leaves_a_worker_idle(self) -> bool:
        """Whether a worker has long been idle although it could run a waiting task."""
        tracker, busy = self._tracker, {it.worker for it in self._running.values()}
        idle = set[str]().union(*(it.ready for it in tracker.pools().values())) - busy
        late = self._idle_timer.overdue(idle)
        return bool(late) and any(
            tracker.pending.isdisjoint(self._round.tasks[name]["after"])
            and not late.isdisjoint(tracker.pool(name).ready)
            for name in tracker.pending - self._running.keys()
        )

    def _on_event(self, event: Event) -> None:
        if event.get("task") in self._round.tasks:
            self._events.put_nowait(event)

    async def _handle_events(self, until: float) -> None:
        while self._tracker.pending and (left := until - time.monotonic()) > 0:
            with suppress(asyncio.TimeoutError):
                await self._handle_event(
                    await asyncio.wait_for(self._events.get(), left)
                )

    async def _handle_event(self, event: Event) -> None:
        name, key, kind = event["task"], event["key"], event["kind"]
        self._idle_timer.reset(event["worker"])
        is_current = key == self._submission.key(name)
        running = self._running.get(name)
        if running and (running.worker, running.key) != (event["worker"], key):
            running = None
        if kind == "started":
            if is_current:
                self._on_started(event)
        elif kind == "ended" and event["status"] == 0 and not event["shared"]:
            if running and not running.ended.done():
                running.ended.set_result(event)
        else:
            if running:
                self._forget(name)
            if event["status"] == 0:
                self._tracker.finish(event)
            elif is_current:
                self._submitted = None
                await self._tracker.fail(event)

    def _on_started(self, event: Event) -> None:
        self._forget(event["task"])
        self._running[event["task"]] = running = RunningTask(
            event["worker"], event["key"]
        )
        if not event["shared"]:
            running.transfer = asyncio.create_task(self._transfer_files(event, running))

    def _forget(self, name: str) -> None:
        running = self._running.pop(name, None)
        if running and running.transfer:
            running.transfer.cancel()

    async def _transfer_files(self, started: Event, running: RunningTask) -> None:
        task, worker, key = (
            self._round.tasks[started["task"]],
            running.worker,
            running.key,
        )
        since, is_pending = time.monotonic(), task["id"] in self._tracker.pending
        outcome = started | {"status": 0}
        try:
            if is_pending:
                device = self._monitor.device(worker, self._round.requirements)
                fingerprint = device.fingerprint if device else None
                await self._files.upload(worker, key, task, fingerprint)
                outcome = await running.ended
                await self._files.download(worker, key, task)
            await self._files.resume(worker, key, is_pending)
        except Exception as error:  # noqa: BLE001 - a worker can raise anything
            stderr = f"its files could not be moved: {error}"
            outcome = started | {"status": KILLED, "stderr": stderr}
        seconds = time.monotonic() - since
        self._events.put_nowait(outcome | {"kind": "transferred", "seconds": seconds})
