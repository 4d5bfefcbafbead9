"""A bundle's task graph, and the files that each task reads and writes."""

import json
import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

from .settings import output_of


class _Shuffling(TypedDict, total=False):
    """The fields that only a mapper or a reducer has."""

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
    """The bundle's files that the task reads on the device with this fingerprint."""
    yield f"designs/{task['design']}"
    if fingerprint is not None:
        yield f"keys/{fingerprint}-{task['design']}"
    yield from (f"tasks/{name}" for name in [task["id"], *task["after"]])
    if task["table"] is not None:
        yield f"tables/{task['id'].partition('-')[0]}-{task['table']}"
    if task["split"] is not None:
        yield f"splits/{task['split']}"


def shuffle_files(task: Task) -> list[str]:
    """The files in the results folder that the task reads."""
    part = task.get("part")
    return [f"{mapper}.{part}" for mapper in task["after"]] if part else []


def result_files(task: Task) -> list[str]:
    """The files that the task writes. The last marks it as finished."""
    parts = range(1, task.get("partitions", 0) + 1)
    return [*(f"{task['id']}.{part}" for part in parts), task["id"]]


def is_within(folder: Path, name: str) -> bool:
    """Whether the file stays in the folder once symbolic links are resolved."""
    return Path(os.path.realpath(folder / name)).is_relative_to(folder.resolve())


@dataclass(frozen=True)
class Requirements:
    """What a worker must have to run a kind of task."""

    #: The fingerprints that the job is sealed to, or None if it is not sealed.
    recipients: frozenset[str] | None
    #: None accepts any back end.
    backend: str | None
    role: str | None = None


class Round:
    """The tasks of a bundle's current round, or those of them named in `only`."""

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
        self.manifest_header = self._list()
        recipients = frozenset(self.manifest_header.pop("recipients"))
        self.requirements = Requirements(
            None if self.manifest_header.get("clear") else recipients, backend
        )
        self.tasks: dict[str, Task] = {
            it["id"]: it for it in self.manifest_header.pop("tasks")
        }
        if only is not None:
            self.tasks = {name: self.tasks[name] for name in only}
        self.results.mkdir(parents=True, exist_ok=True)
        self.pending = self.unfinished()

    def require_own_results(self) -> None:
        """Fails if the folder holds the results of another job."""
        self._list(f"--results={self.results}")

    def unfinished(self) -> set[str]:
        """The tasks whose files are missing, or fail their checksums."""
        manifest = self._list(f"--results={self.results}", "--owned")
        return {task["id"] for task in manifest["tasks"]} & self.tasks.keys()

    def _list(self, *flags: str) -> dict[str, Any]:
        return dict(
            json.loads(output_of(self._program, "tasks", *flags, str(self.bundle)))
        )
