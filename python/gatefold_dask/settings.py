"""The `gatefold` section of Dask's configuration. Each machine reads only its own."""

import os
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from typing import Any

import dask.config
from dask.utils import parse_timedelta

from .report import ClusterError

SETTING_NAMES = [
    "backend",
    "identity",
    "options",
    "patience",
    "program",
    "public-key",
    "role",
    "shared-storage",
    "threads",
]
#: The kinds of task. Each comes after those that it reads from.
ROLES = ["map-reduce", "map", "reduce"]


def _get(name: str, default: Any = None) -> Any:
    value = dask.config.get(f"gatefold.{name}", None)
    return default if value is None else value


def _path(name: str) -> str | None:
    path = _get(name)
    return None if path is None else os.path.expanduser(str(path))


def patience() -> float:
    """The seconds that a run waits for an unresponsive scheduler, worker or task."""
    try:
        seconds = float(parse_timedelta(_get("patience", 30)))
    except (KeyError, TypeError, ValueError, IndexError):
        seconds = 0
    if not seconds > 0:
        raise ClusterError("the setting `gatefold.patience` is a time, such as 30s")
    return seconds


def program() -> str:
    """The path of the `gatefold` program."""
    name = _path("program") or "gatefold"
    found = shutil.which(name)
    if found is None:
        raise ClusterError(
            f"`{name}` was not found; put it on the PATH, or set `gatefold.program`"
        )
    return found


def output_of(*command: str) -> str:
    """Runs a `gatefold` command, and returns its output or raises its error."""
    ran = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
    if ran.returncode != 0:
        stderr = ran.stderr.decode(errors="replace").strip().removeprefix("error: ")
        raise ClusterError(stderr, max(ran.returncode, 1))
    return ran.stdout.decode()


@dataclass(frozen=True)
class WorkerSettings:
    """A worker's configuration. Of its keys, only the fingerprint leaves the worker."""

    program: str
    backend: str
    role: str | None
    identity: str | None
    public_key: str | None
    options: list[str]
    allows_shared_storage: bool

    @classmethod
    def configured(cls) -> "WorkerSettings":
        for name in dask.config.get("gatefold", None) or {}:
            if str(name).replace("_", "-") not in SETTING_NAMES:
                known = ", ".join(SETTING_NAMES)
                raise ClusterError(f"`gatefold.{name}` is none of {known}")
        if _get("role") not in [None, *ROLES]:
            raise ClusterError(f"`gatefold.role` is one of {', '.join(ROLES)}")
        options = _get("options", [])
        options = shlex.split(options) if isinstance(options, str) else list(options)
        if threads := _get("threads"):
            options += ["--threads", threads]
        return cls(
            program=program(),
            backend=str(_get("backend", "cpu")),
            role=_get("role"),
            identity=_path("identity"),
            public_key=_path("public-key"),
            options=[str(option) for option in options],
            allows_shared_storage=str(_get("shared-storage")).lower()
            not in {"false", "no", "0"},
        )

    def fingerprint(self) -> str | None:
        key = self.identity or self.public_key
        return (
            output_of(self.program, "fingerprint", "--", key).strip() if key else None
        )

    def flags(self) -> list[str]:
        identity = [f"--identity={self.identity}"] if self.identity else []
        return [f"--on={self.backend}", *identity, *self.options]
