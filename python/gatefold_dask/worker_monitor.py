"""Tracks the cluster's workers, and tags each for the tasks that it can run."""

import asyncio
import time
from collections.abc import Collection, Coroutine
from contextlib import closing, suppress
from typing import Any

from distributed import Client

from . import __version__
from .graph import Requirements
from .report import ClusterError, Observer
from .scale_up import ScaleUpRequest
from .settings import Device
from .worker_info import DEVICE_RESOURCE, Profile, WorkerInfo, add_resources, describe
from .worker_pool import WorkerPool

#: How long one poll of the cluster waits for workers to answer.
ANSWER_SECONDS = 2


class WorkerMonitor:
    def __init__(self, client: Client, patience: float, observer: Observer) -> None:
        self._client, self._patience, self._observer = client, patience, observer
        self._workers: dict[str, WorkerInfo] = {}
        self._pools: dict[Requirements, WorkerPool] = {}
        self._polled_at = time.monotonic()
        #: Each worker's name by its address. It keeps workers that have left.
        self.names: dict[str, str] = {}

    def pool(self, requirements: Requirements) -> WorkerPool:
        return self._pools.setdefault(requirements, WorkerPool(requirements))

    def device(self, address: str, requirements: Requirements) -> Device | None:
        """What runs such tasks for a worker, if it is still there and has said."""
        profile = self._workers[address].profile if address in self._workers else None
        return profile.device(requirements) if profile else None

    async def wait_for(self, pools: Collection[WorkerPool]) -> None:
        """Polls the cluster until each of the pools has a worker."""
        with closing(ScaleUpRequest(self._client)) as scale_up:
            await self._wait(pools, scale_up)

    async def _wait(
        self, pools: Collection[WorkerPool], scale_up: ScaleUpRequest
    ) -> None:
        started, has_notified = time.monotonic(), False
        while True:
            try:
                await self._poll(pools)
                problem = next(
                    (it.why_empty(self.names) for it in pools if not it.ready), None
                )
                if problem is not None:
                    scale_up.submit()
            except (OSError, RuntimeError, asyncio.TimeoutError):
                problem = "the scheduler does not answer"
            if problem is None:
                return
            waited = time.monotonic() - started
            if waited > self._patience:
                raise ClusterError(f"gave up after {waited:.0f} s: {problem}")
            if waited > self._patience / 10 and not has_notified:
                self._observer.note(f"waiting up to {self._patience:g} s: {problem}")
                has_notified = True
            await asyncio.sleep(0.2)

    async def _poll(self, pools: Collection[WorkerPool]) -> None:
        workers = self._workers = await self._fetch_workers()
        new = [
            it
            for it, info in workers.items()
            if DEVICE_RESOURCE in info.resources and not info.call
        ]
        await self._call({address: self._describe(address) for address in new})
        chosen = {pool: pool.choose(workers) for pool in pools}
        calls = {}
        for address, info in workers.items():
            tags = {pool.tag for pool in pools if address in chosen[pool]}
            if tags - info.resources.keys() and info.call and info.call.done():
                calls[address] = self._add_tags(address, sorted(tags))
        await self._call(calls)
        dropped = {}
        for pool, fit in chosen.items():
            for address in pool.ready - fit:
                why = "it fails tasks" if address in workers else "it has left"
                dropped[address] = pool.unfit.get(address, why)
            pool.ready = {it for it in fit if pool.tag in workers[it].resources}
        for address, why in dropped.items():
            if not any(address in pool.ready for pool in pools):
                name = self.names[address]
                self._observer.note(f"going on without {name}: {why}")

    async def _fetch_workers(self) -> dict[str, WorkerInfo]:
        if self._client.status != "running" or self._client.scheduler is None:
            raise ConnectionError
        request = self._client.scheduler.identity(n_workers=-1)
        listed = (await asyncio.wait_for(request, self._patience / 3))["workers"]
        # A busy scheduler misses heartbeats, so a poll counts as one second at most.
        before, self._polled_at = self._polled_at, time.monotonic()
        passed, workers = min(self._polled_at - before, 1), {}
        for address, facts in listed.items():
            self.names[address], beat = str(facts["name"]), facts["last_seen"]
            info = workers[address] = self._workers.get(address, WorkerInfo({}, beat))
            info.silence = info.silence + passed if info.heartbeat == beat else 0
            info.resources, info.heartbeat = dict(facts["resources"]), beat
            info.is_silent = info.silence > self._patience / 2
        return workers

    async def _call(self, calls: dict[str, Coroutine[Any, Any, None]]) -> None:
        """Makes the calls at once. A slow one goes on in the background."""
        tasks = {address: asyncio.create_task(call) for address, call in calls.items()}
        for address, task in tasks.items():
            self._workers[address].call = task
        if tasks:
            await asyncio.wait(tasks.values(), timeout=ANSWER_SECONDS)

    async def _describe(self, address: str) -> None:
        info = self._workers[address]
        try:
            answers = await self._client.run(describe, workers=[address])
            info.profile = Profile.described(answers[address])
        except (OSError, asyncio.TimeoutError) as error:
            info.error, info.call = f"it cannot be reached: {error}", None
        except Exception as error:  # noqa: BLE001 - a worker can raise anything
            lacks = f"it lacks the package gatefold-dask {__version__}"
            info.error = str(error) if isinstance(error, ClusterError) else lacks
            name = self.names[address]
            self._observer.warn(f"cannot use {name}: {info.error}")

    async def _add_tags(self, address: str, tags: list[str]) -> None:
        info = self._workers[address]
        # If this fails, the next poll tries again.
        with suppress(Exception):
            await self._client.run(add_resources, tags, workers=[address])
            info.resources |= dict.fromkeys(tags, info.resources[DEVICE_RESOURCE])
