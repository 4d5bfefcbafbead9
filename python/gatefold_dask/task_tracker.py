"""Records which tasks of a round are finished, and decides which to retry."""

import asyncio
from collections import Counter
from dataclasses import replace

from .events import Event
from .graph import Round, role
from .report import REJECTED, ClusterError, Observer, Report, WorkerRate
from .worker_monitor import WorkerMonitor
from .worker_pool import MAX_WORKER_FAILURES, WorkerPool

MAX_TASK_FAILURES = 3


class TaskTracker:
    def __init__(
        self, round_: Round, monitor: WorkerMonitor, observer: Observer, report: Report
    ) -> None:
        self._round, self._monitor = round_, monitor
        self._observer, self._report = observer, report
        self.pending = set(round_.pending)
        roles = set(map(role, round_.tasks.values()))
        self._pools = {
            it: monitor.pool(replace(round_.requirements, role=it)) for it in roles
        }
        #: The worker that finished each task.
        self._finished_by: dict[str, str] = {}
        self._failures: Counter[str] = Counter()

    def pool(self, name: str) -> WorkerPool:
        """The workers that may run a task."""
        return self._pools[role(self._round.tasks[name])]

    def pools(self) -> dict[str, WorkerPool]:
        """The pool of each role that still has pending tasks."""
        roles = {role(self._round.tasks[name]) for name in self.pending}
        return {it: self._pools[it] for it in roles}

    def show_progress(self) -> None:
        tasks = len(self._round.tasks)
        self._observer.progress(tasks - len(self.pending), tasks)

    def finish(self, ended: Event) -> None:
        name, worker = ended["task"], ended["worker"]
        if name not in self.pending:
            return
        self.pending.remove(name)
        self._finished_by[name] = worker
        device = self._monitor.device(worker, self._round.requirements)
        label = self._label(worker)
        # It did no work if it found the result that a cancelled attempt had left.
        if device is None or not ended.get("stats", {}).get("tasks"):
            return
        if label not in self._report.workers:
            self._report.workers[label] = WorkerRate(device.backend, ended["shared"])
            for warning in ended["stats"].get("warnings", []):
                self._observer.warn(f"{warning} (on {label})")
        size = self._round.tasks[name]["bytes"]
        self._report.workers[label].add(size, ended["seconds"], ended["stats"])

    async def fail(self, ended: Event) -> None:
        name, status = ended["task"], ended["status"]
        inputs = self._round.tasks[name]["after"]
        # If a mapper's file is damaged, the failure counts against that mapper.
        if status == REJECTED and inputs:
            await self.check_results()
            if not self.pending.isdisjoint(inputs):
                return
        if name in self.pending:
            cause = ended["stderr"].strip().removeprefix("error: ")
            self._record_failure(
                name, ended["worker"], cause.removeprefix(f"task {name}: "), status
            )

    async def check_results(self) -> None:
        """Makes a finished task pending again if its files fail their checksums."""
        for name in sorted(
            await asyncio.to_thread(self._round.unfinished) - self.pending
        ):
            self.pending.add(name)
            cause = "its result fails its checksum"
            self._record_failure(
                name, self._finished_by.get(name, "an earlier run"), cause, None
            )

    def _record_failure(
        self, name: str, worker: str, cause: str, status: int | None
    ) -> None:
        message = f"task {name} failed on {self._label(worker)}: {cause}"
        # A worker that lacks a tool, or cannot run this design, would fail every time.
        is_permanent = status in {1, 2}
        if not (is_permanent and self.pool(name).has_spare(worker)):
            self._failures[name] += 1
        self.pool(name).failures[worker] += MAX_WORKER_FAILURES if is_permanent else 1
        self._report.failures += 1
        if self._failures[name] >= MAX_TASK_FAILURES:
            raise ClusterError(message, REJECTED if status == REJECTED else 1)
        self._observer.warn(f"{message}; it runs again")

    def _label(self, worker: str) -> str:
        return self._monitor.names.get(worker, worker)
