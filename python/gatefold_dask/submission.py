"""Submits a round's tasks to Dask, and holds their futures."""

import itertools
from collections.abc import Collection

from dask import task_spec
from distributed import Client, Future

from . import unpickling
from .attempt import RoundContext, run_task
from .graph import Task, role
from .settings import ROLES
from .worker_info import DEVICE_RESOURCE


class Submission:
    def __init__(self, client: Client, context: RoundContext) -> None:
        self._client, self._context = client, context
        self._generations = itertools.count()
        self._futures: dict[str, Future[bool]] = {}

    def replace(
        self, tasks: list[Task], keep: Collection[str], tags: dict[str, str]
    ) -> None:
        """Submits the tasks under new keys, except those in `keep`. Cancels all others."""
        old, suffix = self._futures, f"{self._context.token}.{next(self._generations)}"
        self._futures = {it: old[it] for it in keep if it in old and not old[it].done()}
        new = [task for task in tasks if task["id"] not in self._futures]
        keys = {name: str(future.key) for name, future in self._futures.items()}
        keys |= {it["id"]: f"gatefold-{role(it)}-{it['id']}-{suffix}" for it in new}
        graphs: dict[str, dict[str, task_spec.Task]] = {kind: {} for kind in ROLES}
        barriers: dict[tuple[str, ...], str] = {}
        for task in new:
            key = keys[task["id"]]
            is_ready: bool | task_spec.TaskRef = True
            # Reducers with the same mappers share a barrier. Edges from each of them
            # into the mappers' graph would take Dask more than quadratic time to order.
            if inputs := tuple(keys[it] for it in task["after"] if it in keys):
                barrier = f"gatefold-barrier-{task['id']}-{suffix}"
                is_ready = task_spec.TaskRef(barriers.setdefault(inputs, barrier))
            arguments = self._context, task, key, is_ready
            graphs[role(task)][key] = task_spec.Task(key, run_task, *arguments)
        for inputs, key in barriers.items():
            mappers = task_spec.List(*map(task_spec.TaskRef, inputs))
            graphs["map"][key] = task_spec.Task(key, all, mappers)

        made: dict[str, Future[bool]] = {}
        for kind, graph in graphs.items():
            if graph:
                requirements = {DEVICE_RESOURCE: 1, tags[kind]: 1}
                with unpickling.own_objects():
                    futures = self._client.get(
                        graph, [*graph], resources=requirements, sync=False
                    )
                made.update(zip(graph, futures, strict=True))
        self._futures |= {it["id"]: made.pop(keys[it["id"]]) for it in new}
        withdrawn = [
            it for name, it in old.items() if self._futures.get(name) is not it
        ]
        for future in [*withdrawn, *made.values()]:
            future.release()

    def key(self, name: str) -> str | None:
        """The Dask key of the task's current attempt."""
        return str(self._futures[name].key) if name in self._futures else None

    def lost(self) -> Future[bool] | None:
        """A task that Dask gave up on, as its workers kept dying or the link broke."""
        futures = self._futures.values()
        return next((it for it in futures if it.status in {"error", "cancelled"}), None)

    def cancel_all(self) -> None:
        """Cancels every task that is still queued or running."""
        self.replace([], [], {})
