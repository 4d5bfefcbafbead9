"""Keeps up with the cluster's workers, and gives each the marks of its crews."""

import asyncio
import time
from collections.abc import Collection, Coroutine
from contextlib import closing, suppress
from typing import Any

from distributed import Client

from .crew import Crew
from .demand import Demand
from .graph import Needs
from .member import DEVICE, Member, Profile, accept, describe
from .report import ClusterError, Observer

#: How long a look at the cluster waits for workers to answer.
ANSWER_SECONDS = 2


class Roster:
    def __init__(self, client: Client, patience: float, observer: Observer) -> None:
        self._client, self._patience, self._observer = client, patience, observer
        self._members: dict[str, Member] = {}
        self._crews: dict[Needs, Crew] = {}
        self._looked = time.monotonic()
        #: By address, also of those that have left.
        self.names: dict[str, str] = {}

    def crew(self, needs: Needs) -> Crew:
        return self._crews.setdefault(needs, Crew(needs))

    def profile(self, address: str) -> Profile | None:
        return self._members[address].profile if address in self._members else None

    async def wait_for(self, crews: Collection[Crew]) -> None:
        """Looks at the cluster, until each of the crews has a worker."""
        with closing(Demand(self._client)) as demand:
            await self._wait(crews, demand)

    async def _wait(self, crews: Collection[Crew], demand: Demand) -> None:
        started, has_told = time.monotonic(), False
        while True:
            try:
                await self._look(crews)
                lack = next((it.lack(self.names) for it in crews if not it.ready), None)
                if lack is not None:
                    demand.show()
            except (OSError, RuntimeError, asyncio.TimeoutError):
                lack = "the scheduler does not answer"
            if lack is None:
                return
            waited = time.monotonic() - started
            if waited > self._patience:
                raise ClusterError(f"gave up after {waited:.0f} s: {lack}")
            if waited > self._patience / 10 and not has_told:
                self._observer.tell(f"note: waiting up to {self._patience:g} s: {lack}")
                has_told = True
            await asyncio.sleep(0.2)

    async def _look(self, crews: Collection[Crew]) -> None:
        members = self._members = await self._present()
        new = [
            it
            for it, one in members.items()
            if DEVICE in one.resources and not one.call
        ]
        await self._call({address: self._describe(address) for address in new})
        chosen = {crew: crew.choose(members) for crew in crews}
        calls = {}
        for address, member in members.items():
            marks = {crew.mark for crew in crews if address in chosen[crew]}
            if marks - member.resources.keys() and member.call and member.call.done():
                calls[address] = self._mark(address, sorted(marks))
        await self._call(calls)
        dropped = {}
        for crew, fit in chosen.items():
            for address in crew.ready - fit:
                why = "it fails tasks" if address in members else "it has left"
                dropped[address] = crew.unfit.get(address, why)
            crew.ready = {it for it in fit if crew.mark in members[it].resources}
        for address, why in dropped.items():
            if not any(address in crew.ready for crew in crews):
                name = self.names[address]
                self._observer.tell(f"note: going on without {name}: {why}")

    async def _present(self) -> dict[str, Member]:
        if self._client.status != "running" or self._client.scheduler is None:
            raise ConnectionError
        asking = self._client.scheduler.identity(n_workers=-1)
        workers = (await asyncio.wait_for(asking, self._patience / 3))["workers"]
        # A scheduler that is too busy to answer hears no heartbeats either.
        before, self._looked = self._looked, time.monotonic()
        passed, members = min(self._looked - before, 1), {}
        for address, facts in workers.items():
            self.names[address], beat = str(facts["name"]), facts["last_seen"]
            member = members[address] = self._members.get(address, Member({}, beat))
            member.silence = member.silence + passed if member.heartbeat == beat else 0
            member.resources, member.heartbeat = dict(facts["resources"]), beat
            member.is_silent = member.silence > self._patience / 2
        return members

    async def _call(self, calls: dict[str, Coroutine[Any, Any, None]]) -> None:
        """A worker that is slow to answer holds up no other."""
        tasks = {address: asyncio.create_task(call) for address, call in calls.items()}
        for address, task in tasks.items():
            self._members[address].call = task
        if tasks:
            await asyncio.wait(tasks.values(), timeout=ANSWER_SECONDS)

    async def _describe(self, address: str) -> None:
        member = self._members[address]
        try:
            answers = await self._client.run(describe, workers=[address])
            member.profile = answers[address]
        except (OSError, asyncio.TimeoutError) as error:
            member.trouble, member.call = f"it cannot be reached: {error}", None
        except Exception as error:  # noqa: BLE001 - a worker can raise anything
            lacks = isinstance(error, ModuleNotFoundError)
            member.trouble = (
                "it lacks the package gatefold-dask" if lacks else str(error)
            )
            name = self.names[address]
            self._observer.tell(f"warning: cannot use {name}: {member.trouble}")

    async def _mark(self, address: str, marks: list[str]) -> None:
        member = self._members[address]
        # The next look calls again.
        with suppress(Exception):
            await self._client.run(accept, marks, workers=[address])
            member.resources |= dict.fromkeys(marks, member.resources[DEVICE])
