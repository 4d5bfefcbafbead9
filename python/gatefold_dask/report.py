"""The results, errors and progress that a run gives its caller."""

from collections import Counter
from dataclasses import dataclass, field

#: The exit status of `gatefold` for sealed data that fails verification.
REJECTED = 3


class ClusterError(Exception):
    """The run could not finish. The results of finished tasks are kept."""

    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        #: The exit status that the command would have: 3 if sealed data failed
        #: verification, 2 for wrong usage, and otherwise 1.
        self.status = status


@dataclass
class WorkerRate:
    """What one worker did. Its seconds include moving files, but not waiting."""

    backend: str
    shared_storage: bool
    tasks: int = 0
    bytes: int = 0
    seconds: float = 0.0
    bytes_per_second: float = 0.0
    #: Its cycles, under the names that `exec --stats` gives them. A CPU has none.
    hardware: dict[str, int] | None = None

    def add(self, size: int, seconds: float, stats: dict[str, int]) -> None:
        self.tasks += 1
        self.bytes += size
        self.seconds += seconds
        self.bytes_per_second = self.bytes / self.seconds
        cycles = Counter(self.hardware)
        cycles.update({it: stats[it] for it in stats if it.endswith("cycles")})
        self.hardware = dict(cycles) or None


@dataclass
class Report:
    """How a run went."""

    #: The tasks that were unfinished at its start.
    tasks: int = 0
    finished_before: int = 0
    #: Attempts that failed, hung or gave a damaged result.
    failures: int = 0
    #: What each worker did, by its name in Dask.
    workers: dict[str, WorkerRate] = field(default_factory=dict)


class Observer:
    """Receives a run's progress and messages. This base class ignores them."""

    def progress(self, finished: int, tasks: int) -> None:
        """Called with how many of the current round's tasks are finished."""

    def note(self, message: str) -> None:
        """Called with something that the user might not expect, but that does no harm."""

    def warn(self, message: str) -> None:
        """Called with something that has gone wrong, but that does not end the run."""
