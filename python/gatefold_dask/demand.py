"""Shows the scheduler that a run is waiting for a worker.

An adaptive cluster starts workers only for tasks, and a run submits its tasks only once
it has seen a worker that fits. So it first submits one that no worker can take.
"""

import secrets

from distributed import Client, Future

#: A resource that no worker has.
WANTED = "gatefold-wanted"


class Demand:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._future: Future[int] | None = None

    def show(self) -> None:
        """Submits the task, unless the scheduler still has it."""
        if self._future is None or self._future.done():
            key = f"{WANTED}-{secrets.token_hex(4)}"
            self._future = self._client.submit(int, key=key, resources={WANTED: 1})

    def close(self) -> None:
        if self._future is not None:
            self._future.release()
