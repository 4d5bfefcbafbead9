"""The `gatefold` section of Dask's configuration. Each machine reads only its own."""

import json
import os
import shlex
import shutil
import subprocess
from dataclasses import dataclass, replace
from typing import Any

import dask.config
from dask.utils import parse_timedelta

from .privileges import privilege
from .report import ClusterError

SETTING_NAMES = [
    "backend",
    "options",
    "patience",
    "program",
    "role",
    "shared-storage",
    "socket",
    "threads",
    "trust-scheduler",
]
#: The kinds of task. Each comes after those that it reads from.
ROLES = ["map-reduce", "map", "reduce"]
#: The kind of task that a bitstream runs, by the part of a job that it holds.
PART_ROLES = {"combined": "map-reduce", "mapper": "map", "reducer": "reduce"}
#: The settings that would put a key within reach of the code that a scheduler sends.
KEY_SETTINGS = ["identity", "public-key"]
HOLDS_NO_KEY = (
    "a worker holds no key, as its scheduler can run any code on it: run `gatefold "
    "serve` under another user, and set `gatefold.socket` to that server's socket"
)

#: Only `--cluster local` sets this. Its scheduler is in the process that has the key.
local_identity: str | None = None


def _get(name: str, default: Any = None) -> Any:
    value = dask.config.get(f"gatefold.{name}", None)
    return default if value is None else value


def _path(name: str) -> str | None:
    path = _get(name)
    return None if path is None else os.path.expanduser(str(path))


def _is_on(name: str, default: bool) -> bool:
    return str(_get(name, default)).lower() not in {"false", "no", "0"}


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


def _require_unprivileged(socket: str, backend: str) -> None:
    """Refuses a worker that could read the server's key or its memory."""
    try:
        server = os.stat(socket).st_uid
    except OSError as error:
        raise ClusterError(f"`gatefold.socket`: {error}") from error
    found = privilege(server, backend)
    if found and not _is_on("trust-scheduler", False):
        raise ClusterError(
            f"it {found}, so its scheduler could take the server's key: start it as an "
            "unprivileged user of its own, or set `gatefold.trust-scheduler` if that is "
            "harmless"
        )


@dataclass(frozen=True)
class Device:
    """What runs one kind of task, clear or sealed, for a worker."""

    backend: str
    role: str | None
    #: That of its identity. A device for clear tasks has none.
    fingerprint: str | None = None


@dataclass(frozen=True)
class WorkerSettings:
    """A worker's configuration."""

    program: str
    #: What runs the clear tasks.
    device: Device
    options: list[str]
    #: The server that runs the sealed tasks.
    socket: str | None
    allows_shared_storage: bool

    @classmethod
    def configured(cls) -> "WorkerSettings":
        for given in dask.config.get("gatefold", None) or {}:
            name = str(given).replace("_", "-")
            if name in KEY_SETTINGS:
                raise ClusterError(f"remove `gatefold.{name}`: {HOLDS_NO_KEY}")
            if name not in SETTING_NAMES:
                known = ", ".join(SETTING_NAMES)
                raise ClusterError(f"`gatefold.{given}` is none of {known}")
        if _get("role") not in [None, *ROLES]:
            raise ClusterError(f"`gatefold.role` is one of {', '.join(ROLES)}")
        options = _get("options", [])
        options = shlex.split(options) if isinstance(options, str) else list(options)
        if any(str(option).startswith("--identity") for option in options):
            raise ClusterError(f"remove `--identity` from the options: {HOLDS_NO_KEY}")
        if threads := _get("threads"):
            options += ["--threads", threads]
        backend = str(_get("backend", "cpu"))
        if socket := _path("socket"):
            _require_unprivileged(socket, backend)
        return cls(
            program=program(),
            device=Device(backend, _get("role")),
            options=[str(option) for option in options],
            socket=socket,
            allows_shared_storage=_is_on("shared-storage", True),
        )

    def sealed_device(self) -> Device | None:
        """Asks the server what it holds."""
        if self.socket:
            asked = [self.program, "serve", f"--socket={self.socket}", "--status"]
            status = json.loads(output_of(*asked))
            role = PART_ROLES.get(status["part"], self.device.role)
            return Device(status["backend"], role, status["fingerprint"])
        if local_identity:
            asked = [self.program, "fingerprint", "--", local_identity]
            return replace(self.device, fingerprint=output_of(*asked).strip())
        return None

    def uses_server(self, is_clear: bool) -> bool:
        return self.socket is not None and not is_clear

    def flags(self, is_clear: bool) -> list[str]:
        """The options of `exec` that say where a task runs."""
        if self.uses_server(is_clear):
            return [f"--via={self.socket}"]
        identity = [f"--identity={local_identity}"] if local_identity else []
        return [f"--on={self.device.backend}", *identity, *self.options]
