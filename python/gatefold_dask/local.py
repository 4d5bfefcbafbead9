"""`--cluster local`: a scheduler and its workers, in this process and on loopback.

Whoever reaches a scheduler can run code as its user. So this one requires a temporary
TLS certificate, and starts no HTTP server.
"""

from typing import Any

import dask.config
from distributed import Client, Scheduler, Security, SpecCluster, Worker
from distributed.http.routing import RoutingApplication

from . import settings as worker_settings
from .worker_info import DEVICE_RESOURCE


class _NoHttpServer:
    def start_http_server(self, *_: Any, **__: Any) -> None:
        self.http_application = RoutingApplication([])


class _Scheduler(_NoHttpServer, Scheduler):
    pass


class _Worker(_NoHttpServer, Worker):
    pass


def start(
    workers: int, scratch: str, settings: dict[str, Any], identity: str | None = None
) -> Client:
    """Starts the cluster. Workers only spawn `gatefold`, so they share this process."""
    worker_settings.local_identity = identity
    # The user's own settings are meant for a worker of a real cluster.
    own = {"patience": dask.config.get("gatefold.patience", None)}
    dask.config.set({"gatefold": own | settings, "temporary-directory": scratch})
    security = Security.temporary()
    common = {"host": "127.0.0.1", "port": 0, "protocol": "tls", "security": security}
    worker = common | {
        "nthreads": 1,
        "resources": {DEVICE_RESOURCE: 1},
        "memory_limit": 0,
    }
    cluster = SpecCluster(
        scheduler={"cls": _Scheduler, "options": common | {"dashboard": False}},
        workers={
            f"local-{at}": {"cls": _Worker, "options": worker} for at in range(workers)
        },
        security=security,
    )
    return Client(cluster, security=security, set_as_default=False)
