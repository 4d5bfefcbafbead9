"""A bundle's task graph, and the files that each task reads and writes."""

import json
import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

from .settings import ask


class _Shuffling(TypedDict, total=False):
    """What only a mapper or a reducer has."""

    partitions: int
    part: int


class Task(_Shuffling):
    """An entry of the manifest."""

    id: str
    design: int
    table: int | None
    split: int | None
    bytes: int
    after: list[str]


def role(task: Task) -> str:
    if "part" in task:
        return "reduce"
    return "map" if "partitions" in task else "map-reduce"


def bundle_files(task: Task, fingerprint: str | None) -> Iterator[str]:
    """What it reads of the bundle, on the device with this fingerprint."""
    yield f"designs/{task['design']}"
    if fingerprint is not None:
        yield f"keys/{fingerprint}-{task['design']}"
    yield from (f"tasks/{name}" for name in [task["id"], *task["after"]])
    if task["table"] is not None:
        yield f"tables/{task['id'].partition('-')[0]}-{task['table']}"
    if task["split"] is not None:
        yield f"splits/{task['split']}"


def shuffle_files(task: Task) -> list[str]:
    """What it reads of the results."""
    part = task.get("part")
    return [f"{mapper}.{part}" for mapper in task["after"]] if part else []


def result_files(task: Task) -> list[str]:
    """What it writes there, in the order of publishing."""
    parts = range(1, task.get("partitions", 0) + 1)
    return [*(f"{task['id']}.{part}" for part in parts), task["id"]]


def is_within(folder: Path, name: str) -> bool:
    """Whether that is no link to a file elsewhere, which a worker must never be sent."""
    return Path(os.path.realpath(folder / name)).is_relative_to(folder.resolve())


@dataclass(frozen=True)
class Needs:
    """Which workers fit some tasks."""

    #: None if it is clear.
    recipients: frozenset[str] | None
    #: None for any.
    backend: str | None
    role: str | None = None


class Round:
    """The tasks that a bundle has now, or `only` some, as `gatefold tasks` lists them."""

    def __init__(
        self,
        program: str,
        bundle: Path,
        results: Path,
        backend: str | None = None,
        only: Collection[str] | None = None,
    ) -> None:
        self._program = program
        self.bundle, self.results = bundle.absolute(), results.absolute()
        #: The manifest without its tasks and recipients.
        self.heading = self._list()
        recipients = frozenset(self.heading.pop("recipients"))
        self.needs = Needs(None if self.heading.get("clear") else recipients, backend)
        self.tasks: dict[str, Task] = {it["id"]: it for it in self.heading.pop("tasks")}
        if only is not None:
            self.tasks = {name: self.tasks[name] for name in only}
        self.results.mkdir(parents=True, exist_ok=True)
        self.due = self.unfinished()

    def require_own_results(self) -> None:
        """Fails if the folder holds the results of another job."""
        self._list(f"--results={self.results}")

    def unfinished(self) -> set[str]:
        """The tasks whose files are missing, or fail their checksums."""
        manifest = self._list(f"--results={self.results}", "--owned")
        return {task["id"] for task in manifest["tasks"]} & self.tasks.keys()

    def _list(self, *flags: str) -> dict[str, Any]:
        return dict(json.loads(ask(self._program, "tasks", *flags, str(self.bundle))))
