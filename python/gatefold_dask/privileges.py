"""Finds the usual ways by which a worker's code could reach a server's key."""

import grp
import os
import re
from pathlib import Path

#: Their members can become root, or read disks or memory.
ROOT_GROUPS = {"admin", "disk", "docker", "kmem", "lxd", "sudo", "wheel"}


def privilege(server_user: int, backend: str) -> str | None:
    """Completes the sentence "it ..." with one that this process has, if any."""
    users, groups = os.getresuid(), {os.getegid(), *os.getgroups()}
    if 0 in users:
        return "runs as root"
    if server_user in users:
        return "runs as the server's user"
    for name in sorted(ROOT_GROUPS):
        if _group_number(name) in groups:
            return f"is in the group `{name}`"
    status = Path("/proc/self/status").read_text()
    if not re.search(r"^CapPrm:\s+0+$", status, re.MULTILINE):
        return "has capabilities"
    if backend == "board":
        return "drives an FPGA, which can read all memory"
    return None


def _group_number(name: str) -> int | None:
    try:
        return grp.getgrnam(name).gr_gid
    except KeyError:
        return None
