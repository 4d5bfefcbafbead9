"""Chooses the workers that can run one kind of task.

The chosen workers get a tag, which is a Dask resource that those tasks require. So a
worker that joins later gets no task until it has been checked. Removing a resource
would need an answer from the worker, which may hang. To exclude a tagged worker, the
pool therefore moves to a new tag, a hash of the requirements and the excluded workers.
"""

import hashlib
from collections import Counter

from . import __version__
from .graph import Requirements
from .worker_info import DEVICE_RESOURCE, WorkerInfo

#: A worker is excluded after this many failures, as long as another can take its place.
MAX_WORKER_FAILURES = 2
MAX_LISTED_WORKERS = 8


class WorkerPool:
    def __init__(self, requirements: Requirements) -> None:
        self._requirements = requirements
        self.failures: Counter[str] = Counter()
        #: For each worker that cannot run these tasks, the reason.
        self.unfit: dict[str, str] = {}
        self.tag = ""
        #: The addresses of the chosen workers that already have the tag.
        self.ready: set[str] = set()

    def has_spare(self, address: str) -> bool:
        """Whether another worker that is under the failure limit could take over."""
        return any(
            self.failures[it] < MAX_WORKER_FAILURES for it in self.ready - {address}
        )

    def choose(self, workers: dict[str, WorkerInfo]) -> set[str]:
        """Returns the workers to use, and picks a tag that no other worker has."""
        reasons = {it: self._why_unfit(info) for it, info in workers.items()}
        self.unfit = {address: why for address, why in reasons.items() if why}
        fit = workers.keys() - self.unfit.keys()
        fit = {it for it in fit if self.failures[it] < MAX_WORKER_FAILURES} or fit
        recipients, excluded = self._requirements.recipients, set[str]()
        requirements = (
            recipients and sorted(recipients),
            self._requirements.backend,
            self._requirements.role,
        )
        while True:
            digest = hashlib.sha256(repr((requirements, sorted(excluded))).encode())
            self.tag = f"gatefold-{digest.hexdigest()[:12]}"
            wrongly_tagged = {
                it for it in workers if self.tag in workers[it].resources
            } - fit
            if wrongly_tagged <= excluded:
                return fit
            excluded |= wrongly_tagged

    def why_empty(self, names: dict[str, str]) -> str:
        """Explains to the user why no worker is ready. `names` are by address."""
        if not self.unfit:
            return (
                "no worker fits the job, as the cluster has none; "
                "if they are slow to start, raise `gatefold.patience`"
            )
        lines = [f"\n  {names[it]}: {why}" for it, why in self.unfit.items()]
        if len(lines) > MAX_LISTED_WORKERS:
            lines[MAX_LISTED_WORKERS:] = [
                f"\n  and {len(lines) - MAX_LISTED_WORKERS} more"
            ]
        return "no worker fits the job" + "".join(lines)

    def _why_unfit(self, info: WorkerInfo) -> str | None:
        requirements, profile = self._requirements, info.profile
        if info.resources.get(DEVICE_RESOURCE, 0) < 1:
            return f"it was started without `--resources {DEVICE_RESOURCE}=1`"
        if profile is None:
            return info.error
        if info.is_silent:
            return "it has gone silent"
        if profile.version != __version__:
            return f"it has gatefold-dask {profile.version}, and not {__version__}"
        device, recipients = profile.device(requirements), requirements.recipients
        if device is None:
            return "it has no `gatefold.socket`, and the job is sealed"
        if requirements.backend not in {None, device.backend}:
            return f"its back end is {device.backend}, and not {requirements.backend}"
        if requirements.role and device.role not in {None, requirements.role}:
            return f"its role is {device.role}, and not {requirements.role}"
        if recipients is not None and device.fingerprint not in recipients:
            return f"the job is not sealed to its identity, {device.fingerprint}"
        return None
