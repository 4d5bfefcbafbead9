"""Notices a worker that Dask leaves without a task.

Dask's work stealing only takes from a worker with more tasks than threads. A device
runs one task however many threads its worker has, so tasks can queue behind it while
another worker is idle.
"""

import time

#: This is long enough for Dask's own work stealing to have run twice.
FIRST_WAIT_SECONDS = 2.5


class IdleTimer:
    def __init__(self) -> None:
        #: For each idle worker, its deadline for a task and the length of that wait.
        self._deadlines: dict[str, tuple[float, float]] = {}
        self._paused_until = 0.0

    def pause(self, seconds: float) -> None:
        """Reports no worker as overdue for this many seconds."""
        self._paused_until = time.monotonic() + seconds

    def reset(self, worker: str) -> None:
        self._deadlines.pop(worker, None)

    def overdue(self, idle: set[str]) -> set[str]:
        """Takes the workers that are idle now, and returns those past their deadline."""
        now = time.monotonic()
        if now < self._paused_until:
            return set()
        self._deadlines = {
            it: self._deadlines.get(it, (now + FIRST_WAIT_SECONDS, FIRST_WAIT_SECONDS))
            for it in idle
        }
        late = {
            it: wait
            for it, (deadline, wait) in self._deadlines.items()
            if deadline < now
        }
        # Another run may hold its device, so the wait doubles each time.
        self._deadlines |= {it: (now + 2 * wait, 2 * wait) for it, wait in late.items()}
        return set(late)
