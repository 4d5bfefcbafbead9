"""Sees one round's tasks through.

Dask places the tasks, orders them, and repeats those of a worker that dies. Any other
trouble has one remedy: to submit again whatever is neither finished nor running.
"""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, field

from distributed import Client

from .attempt import Order
from .courier import Courier
from .events import Event, listening, subscribe
from .graph import Round
from .idleness import Idleness
from .ledger import MOST_FAILURES, Ledger
from .process import KILLED
from .report import ClusterError
from .roster import Roster
from .submission import Submission

LOOK_SECONDS = 0.5


@dataclass
class Running:
    worker: str
    key: str
    #: Without shared storage, what moves its files, and what that waits for.
    transfer: asyncio.Task[None] | None = None
    ended: asyncio.Future[Event] = field(default_factory=asyncio.Future)


class Dispatch:
    def __init__(
        self,
        client: Client,
        roster: Roster,
        round_: Round,
        order: Order,
        ledger: Ledger,
    ) -> None:
        self._client, self._roster, self._round = client, roster, round_
        self._ledger, self._token = ledger, order.token
        self._submission = Submission(client, order)
        self._courier = Courier(client, round_)
        self._idleness = Idleness()
        self._events: asyncio.Queue[Event] = asyncio.Queue()
        self._running: dict[str, Running] = {}
        #: The marks and the workers of the graph in Dask, unless that must be replaced.
        self._submitted: dict[str, tuple[str, set[str]]] | None = None
        #: How many tasks were pending, each time that Dask gave one up.
        self._losses: list[int] = []

    async def run(self) -> None:
        try:
            with listening(self._client, self._token, self._hear):
                while self._ledger.pending:
                    await self._look()
                    self._ledger.show_progress()
                    await self._listen(time.monotonic() + LOOK_SECONDS)
                    if not self._ledger.pending:
                        await self._ledger.check_results()
                        self._submitted = None
        finally:
            for name in list(self._running):
                self._forget(name)
            self._submission.withdraw()

    async def _look(self) -> None:
        ledger = self._ledger
        crews = ledger.crews()
        await self._roster.wait_for(crews.values())
        await self._check_losses()
        now = {role: (crew.mark, crew.ready) for role, crew in crews.items()}
        then = self._submitted or {}
        if not self._starves_a_worker() and all(then.get(it) == now[it] for it in now):
            return
        # What has begun meanwhile is kept.
        while not self._events.empty():
            await self._take(self._events.get_nowait())
        if ledger.crews().keys() <= now.keys():
            self._submit({role: crew.mark for role, crew in crews.items()})
            self._submitted = now

    def _submit(self, marks: dict[str, str]) -> None:
        ledger, started = self._ledger, time.monotonic()
        # A scheduler that was away has forgotten the subscription.
        subscribe(self._client)
        tasks = [it for name, it in self._round.tasks.items() if name in ledger.pending]
        keep = [
            name
            for name, it in self._running.items()
            if it.worker in ledger.crew(name).ready
        ]
        self._submission.replace(tasks, keep, marks)
        # The scheduler takes longer over a graph than the client does.
        self._idleness.excuse(10 * (time.monotonic() - started))
        for name, running in list(self._running.items()):
            if running.key != self._submission.key(name):
                self._forget(name)

    async def _check_losses(self) -> None:
        if (lost := self._submission.lost()) is None:
            return
        self._submitted = None
        self._losses.append(len(self._ledger.pending))
        if self._losses.count(self._losses[-1]) > MOST_FAILURES:
            cause = await lost.exception() if lost.status == "error" else "cancelled"
            raise ClusterError(f"Dask keeps giving up the tasks: {cause}")

    def _starves_a_worker(self) -> bool:
        ledger, busy = self._ledger, {it.worker for it in self._running.values()}
        idle = set[str]().union(*(it.ready for it in ledger.crews().values())) - busy
        late = self._idleness.too_long(idle)
        return bool(late) and any(
            ledger.pending.isdisjoint(self._round.tasks[name]["after"])
            and not late.isdisjoint(ledger.crew(name).ready)
            for name in ledger.pending - self._running.keys()
        )

    def _hear(self, event: Event) -> None:
        if event.get("task") in self._round.tasks:
            self._events.put_nowait(event)

    async def _listen(self, until: float) -> None:
        while self._ledger.pending and (left := until - time.monotonic()) > 0:
            with suppress(asyncio.TimeoutError):
                await self._take(await asyncio.wait_for(self._events.get(), left))

    async def _take(self, event: Event) -> None:
        name, key, kind = event["task"], event["key"], event["kind"]
        self._idleness.end(event["worker"])
        is_current = key == self._submission.key(name)
        running = self._running.get(name)
        if running and (running.worker, running.key) != (event["worker"], key):
            running = None
        if kind == "started":
            if is_current:
                self._start(event)
        elif kind == "ended" and event["status"] == 0 and not event["shared"]:
            if running and not running.ended.done():
                running.ended.set_result(event)
        else:
            if running:
                self._forget(name)
            if event["status"] == 0:
                self._ledger.finish(event)
            elif is_current:
                self._submitted = None
                await self._ledger.fail(event)

    def _start(self, event: Event) -> None:
        self._forget(event["task"])
        self._running[event["task"]] = running = Running(event["worker"], event["key"])
        if not event["shared"]:
            running.transfer = asyncio.create_task(self._carry(event, running))

    def _forget(self, name: str) -> None:
        running = self._running.pop(name, None)
        if running and running.transfer:
            running.transfer.cancel()

    async def _carry(self, started: Event, running: Running) -> None:
        task, worker, key = (
            self._round.tasks[started["task"]],
            running.worker,
            running.key,
        )
        since, is_due = time.monotonic(), task["id"] in self._ledger.pending
        outcome = started | {"status": 0}
        try:
            if is_due:
                profile = self._roster.profile(worker)
                fingerprint = profile.fingerprint if profile else None
                await self._courier.deliver(worker, key, task, fingerprint)
                outcome = await running.ended
                await self._courier.collect(worker, key, task)
            await self._courier.answer(worker, key, is_due)
        except Exception as error:  # noqa: BLE001 - a worker can raise anything
            said = f"its files could not be moved: {error!r}"
            outcome = started | {"status": KILLED, "said": said}
        seconds = time.monotonic() - since
        self._events.put_nowait(outcome | {"kind": "carried", "seconds": seconds})
