"""Makes an adaptive cluster start a worker when it has none.

An adaptive cluster starts workers only for tasks, and a run submits its tasks only once
it has seen a suitable worker. So it first submits a placeholder that no worker can run.
"""

import secrets

from distributed import Client, Future

#: A resource that no worker has.
WANTED = "gatefold-wanted"


class ScaleUpRequest:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._future: Future[int] | None = None

    def submit(self) -> None:
        """Submits the placeholder, unless the scheduler still has it."""
        if self._future is None or self._future.done():
            key = f"{WANTED}-{secrets.token_hex(4)}"
            self._future = self._client.submit(int, key=key, resources={WANTED: 1})

    def close(self) -> None:
        if self._future is not None:
            self._future.release()
