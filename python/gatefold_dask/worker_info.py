"""What the client knows about a worker, and the calls that prepare it for tasks."""

import asyncio
from dataclasses import asdict, dataclass
from typing import Any

from distributed import Worker

from . import __version__
from .graph import Requirements
from .report import ClusterError
from .settings import Device, WorkerSettings

#: The Dask resource that says how many tasks a worker runs at once.
DEVICE_RESOURCE = "FPGA"


@dataclass(frozen=True)
class Profile:
    """What a worker reports about itself. The client asks it for nothing else."""

    version: str
    clear: Device
    sealed: Device | None

    @classmethod
    def described(cls, answer: dict[str, Any]) -> "Profile":
        """Reads what `describe` returned."""
        if "error" in answer:
            raise ClusterError(str(answer["error"]))
        sealed = answer["sealed"] and Device(**answer["sealed"])
        return cls(answer["version"], Device(**answer["clear"]), sealed)

    def device(self, requirements: Requirements) -> Device | None:
        return self.clear if requirements.recipients is None else self.sealed


@dataclass
class WorkerInfo:
    resources: dict[str, float]
    #: The time of its last heartbeat, by the scheduler's clock.
    heartbeat: float
    #: The seconds since the heartbeat last changed.
    silence: float = 0.0
    is_silent: bool = False
    profile: Profile | None = None
    #: The reason why `profile` is None.
    error: str = "it has not answered"
    #: The latest remote call to the worker, which may still be running.
    call: asyncio.Task[None] | None = None


async def describe() -> dict[str, Any]:
    """Returns a `Profile` or an error as plain data, which is all that a client takes."""
    try:
        settings = WorkerSettings.configured()
        sealed = await asyncio.to_thread(settings.sealed_device)
    except ClusterError as error:
        return {"error": str(error)}
    return asdict(Profile(__version__, settings.device, sealed))


async def add_resources(tags: list[str], dask_worker: Worker) -> None:
    amount = dask_worker.state.total_resources[DEVICE_RESOURCE]
    await dask_worker.set_resources(**dict.fromkeys(tags, amount))
