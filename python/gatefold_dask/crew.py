"""Chooses the workers for one kind of task, and names the mark that they bear.

The mark is a resource that the tasks ask for, so a worker that joins later gets none
until it has been seen to fit. Its name follows from the tasks' needs and the workers
that are left out. So leaving out a worker that hangs needs no word from it.
"""

import hashlib
from collections import Counter

from . import __version__
from .graph import Needs
from .member import DEVICE, Member

#: A worker is left out after this many, for as long as there is another.
MOST_FAULTS = 2
MOST_LISTED = 8


class Crew:
    def __init__(self, needs: Needs) -> None:
        self._needs = needs
        self.faults: Counter[str] = Counter()
        #: Why each worker that does not fit does not.
        self.unfit: dict[str, str] = {}
        self.mark = ""
        #: The addresses of the chosen workers that bear it.
        self.ready: set[str] = set()

    def has_spare(self, address: str) -> bool:
        """Whether a worker in good standing could stand in for this one."""
        return any(self.faults[it] < MOST_FAULTS for it in self.ready - {address})

    def choose(self, members: dict[str, Member]) -> set[str]:
        reasons = {it: self._objection(member) for it, member in members.items()}
        self.unfit = {address: why for address, why in reasons.items() if why}
        fit = members.keys() - self.unfit.keys()
        fit = {it for it in fit if self.faults[it] < MOST_FAULTS} or fit
        recipients, left_out = self._needs.recipients, set[str]()
        needs = recipients and sorted(recipients), self._needs.backend, self._needs.role
        while True:
            digest = hashlib.sha256(repr((needs, sorted(left_out))).encode())
            self.mark = f"gatefold-{digest.hexdigest()[:12]}"
            wrong = {it for it in members if self.mark in members[it].resources} - fit
            if wrong <= left_out:
                return fit
            left_out |= wrong

    def lack(self, names: dict[str, str]) -> str:
        """Says why it is empty."""
        if not self.unfit:
            return (
                "no worker fits the job, as the cluster has none; "
                "if they are slow to start, raise `gatefold.patience`"
            )
        lines = [f"\n  {names[it]}: {why}" for it, why in self.unfit.items()]
        if len(lines) > MOST_LISTED:
            lines[MOST_LISTED:] = [f"\n  and {len(lines) - MOST_LISTED} more"]
        return "no worker fits the job" + "".join(lines)

    def _objection(self, member: Member) -> str | None:
        needs, profile = self._needs, member.profile
        if member.resources.get(DEVICE, 0) < 1:
            return f"it was started without `--resources {DEVICE}=1`"
        if profile is None:
            return member.trouble
        if member.is_silent:
            return "it has gone silent"
        if profile.version != __version__:
            return f"it has gatefold-dask {profile.version}, and not {__version__}"
        if needs.backend not in {None, profile.backend}:
            return f"its back end is {profile.backend}, and not {needs.backend}"
        if needs.role and profile.role not in {None, needs.role}:
            return f"its role is {profile.role}, and not {needs.role}"
        if needs.recipients is None or profile.fingerprint in needs.recipients:
            return None
        if profile.fingerprint is None:
            return "it has no `gatefold.identity`, and the job is sealed"
        return f"the job is not sealed to its identity, {profile.fingerprint}"
