"""A real scheduler and workers on loopback, each a process with a folder of its own."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
import pytest

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()
GATEFOLD = TARGET / "debug" / "gatefold"
#: The cache that .cargo/config.toml gives the Rust tests.
SHARED_CACHE = Path(os.environ.get("GATEFOLD_CACHE", ROOT / "target/tmp/cache"))
TOOLS = Path(sys.executable).parent
DASK = str(TOOLS / "dask")
LOOPBACK = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
#: Far more than anything takes, even on a busy machine.
DEADLINE = 900

Process = subprocess.Popen[str]


def long(*values: object) -> Any:
    """A test's parameters that only scripts/long-tests runs."""
    return pytest.param(*values, marks=pytest.mark.long)


def wait_until(holds: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + DEADLINE
    while not holds():
        assert time.monotonic() < deadline, f"still waiting for {what}"
        time.sleep(0.05)


def is_alive(pid: int) -> bool:
    with suppress(psutil.NoSuchProcess):
        return bool(psutil.Process(pid).status() != psutil.STATUS_ZOMBIE)
    return False


def prose(seed: int, size: int) -> str:
    """Seeded text, with some words that are too long for the hardware to map."""
    rng = random.Random(seed)
    lengths = [rng.choice([2, 3, 5, 8, 9, 11, 25]) for _ in range(1500)]
    words = ["".join(rng.choices("abcdefghijklmnoé", k=it)) for it in lengths]
    return " ".join(rng.choices(words, k=size // 10))


class Harness:
    """Starts a test's processes, and ends them.

    Workers run `gatefold-with-hooks`, which logs each attempt and can inject faults.
    """

    def __init__(self, folder: Path) -> None:
        self.folder, self.address = folder, ""
        self.processes: dict[str, Process] = {}
        # A socket's path has at most 108 bytes, which pytest's folders can pass.
        self._sockets = tempfile.TemporaryDirectory()
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("DASK_")}
        self.env = inherited | {
            "PYTHONPATH": f"{HERE.parent}:{HERE / 'guard'}",
            "DASK_CONFIG": str(folder / "no-config"),
            "GATEFOLD_TOOLS": str(TOOLS),
            "GATEFOLD_CACHE": str(folder / "cache"),
            "GATEFOLD_ASSERTIONS": os.environ.get("GATEFOLD_ASSERTIONS", "1"),
            "TEST_DIR": str(folder),
            "TEST_GATEFOLD": str(GATEFOLD),
        }
        os.mkfifo(folder / "empty-pipe")
        (folder / "cache").mkdir()
        # Cached builds are shared with the other tests, and saved runs are not.
        for kind in SHARED_CACHE.glob("*"):
            if kind.name not in {"runs", "sealed"}:
                (folder / "cache" / kind.name).symlink_to(kind)
        self.reset()

    def reset(self) -> None:
        """Gives the client a new folder, with a text in it."""
        self.home = self.folder / "home"
        for name in ["home", "hooks", "cache/runs"]:
            shutil.rmtree(self.folder / name, ignore_errors=True)
            (self.folder / name).mkdir()
        (self.folder / "log").write_text("")
        (self.home / "text").write_text(prose(1, 64 << 10))

    def close(self) -> None:
        for name in list(self.processes):
            self.kill(name)
        self._sockets.cleanup()
        outside = self.folder / "outside"
        assert not outside.exists(), outside.read_text()

    def start_scheduler(self, *flags: str, port: int = 0) -> None:
        file = self.folder / "scheduler.json"
        file.unlink(missing_ok=True)
        where = [
            "--host",
            "127.0.0.1",
            "--port",
            str(port),
            "--scheduler-file",
            str(file),
        ]
        self.spawn("scheduler", [DASK, "scheduler", *where, *flags, *LOOPBACK], {})
        wait_until(
            lambda: file.exists() and file.read_text().endswith("}"), "a scheduler"
        )
        self.address = json.loads(file.read_text())["address"]

    def start_workers(self, *flags: str, **workers: dict[str, str]) -> None:
        """Starts a worker for each keyword, with those settings and its own server."""
        for name, settings in workers.items():
            settings = {
                "program": str(HERE / "gatefold-with-hooks"),
                "socket": self.start_server(name, settings.get("backend", "cpu")),
                "trust_scheduler": "true",
                "threads": "1",
            } | settings
            env = {f"DASK_GATEFOLD__{it.upper()}": settings[it] for it in settings}
            self.start_worker(name, list(flags), env)
        for name in workers:
            self._wait_for_line(name, "Registered to")

    def start_worker(
        self, name: str, flags: list[str], env: dict[str, str], user: int | None = None
    ) -> None:
        words = ["worker", "--name", name, "--no-nanny", "--local-directory", "."]
        words += ["--resources", "FPGA=1", "--nthreads", "1"]
        words += flags or [self.address, "--host", "127.0.0.1"]
        self.spawn(
            name, [DASK, *words, *LOOPBACK], env | {"TEST_WORKER": name}, user=user
        )

    def start_server(self, name: str, backend: str) -> str:
        """Serves a worker's identity, and returns the path of the socket."""
        server, key = f"{name}-server", self.identity(name) / "identity.key"
        if server in self.processes:
            self.kill(server)
        socket = f"{self._sockets.name}/{name}"
        words = ["serve", f"--socket={socket}", f"--identity={key}", f"--on={backend}"]
        self.spawn(server, [str(GATEFOLD), *words, "--threads=1"], {}, "serving")
        return socket

    def spawn(
        self,
        name: str,
        command: list[str],
        env: dict[str, str],
        ready_line: str = "",
        user: int | None = None,
    ) -> None:
        """Starts a daemon in a folder of its name, and waits until it logs that line."""
        (self.folder / name).mkdir(exist_ok=True)
        with (self.folder / f"{name}.log").open("w") as log:
            self.processes[name] = subprocess.Popen(
                command,
                cwd=self.folder / name,
                env={**self.env, **env},
                stdout=log,
                stderr=log,
                text=True,
                user=user,
                group=user,
                extra_groups=None if user is None else [],
            )
        self._wait_for_line(name, ready_line)

    def _wait_for_line(self, name: str, line: str) -> None:
        log, process = self.folder / f"{name}.log", self.processes[name]
        wait_until(lambda: line in log.read_text() or process.poll() is not None, name)
        assert process.poll() is None, log.read_text()

    def kill(self, name: str) -> None:
        process = self.processes.pop(name)
        process.send_signal(signal.SIGKILL)
        process.communicate()

    def identity(self, name: str) -> Path:
        folder = self.folder / "identities" / name
        if not folder.exists():
            self.ok(f"provision --bits 2048 -o {folder}")
        return folder

    def to(self, *names: str) -> str:
        return "--to " + " ".join(f"{self.identity(it)}/identity.pub" for it in names)

    def seal(self, job: str, *names: str) -> None:
        self.ok(f"seal {job} {self.to(*names)} --key job.key -o bundle")

    def start(self, line: str, **env: str) -> Process:
        """Starts `gatefold` as the client. `@` stands for the scheduler's address."""
        words = [self.address if word == "@" else word for word in line.split()]
        process = subprocess.Popen(
            [GATEFOLD, *words],
            cwd=self.home,
            env={**self.env, **env},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.processes[f"client-{process.pid}"] = process
        return process

    def end(
        self, process: Process, status: int = 0, stdin_text: str = ""
    ) -> tuple[str, str]:
        """Waits for the process, checks its status, and returns stdout and stderr."""
        stdout, stderr = process.communicate(stdin_text, DEADLINE)
        del self.processes[f"client-{process.pid}"]
        assert process.returncode == status, stderr
        assert status == 0 or stdout == ""
        assert "Traceback" not in stderr, stderr
        return stdout, stderr

    def ok(self, line: str, **env: str) -> str:
        return self.end(self.start(line, **env))[0]

    def fails(self, line: str, status: int, **env: str) -> str:
        return self.end(self.start(line, **env), status)[1]

    def python(self, script: str) -> str:
        """Runs a Python script as the client, and returns what it prints."""
        return subprocess.check_output(
            [sys.executable, "-c", script],
            cwd=self.home,
            env=self.env | {"DASK_GATEFOLD__PROGRAM": str(GATEFOLD)},
            text=True,
            timeout=DEADLINE,
        )

    def stats(self) -> Any:
        return json.loads((self.home / "stats.json").read_text())

    def saved_runs(self) -> list[Path]:
        """The folders in which unfinished runs keep what they need to resume."""
        return list((self.folder / "cache" / "runs").iterdir())

    def hook(self, task: str, script: str) -> None:
        """Sets a line of shell that runs before a task, or before all for `any`."""
        (self.folder / "hooks" / task).write_text(script + "\n")

    def unhook(self, task: str) -> None:
        (self.folder / "hooks" / task).unlink()

    def attempts(self) -> list[tuple[str, str, int]]:
        """Each attempt's task, worker and process id, in the order that they began."""
        lines = [it.split() for it in (self.folder / "log").read_text().splitlines()]
        return [(task, worker, int(pid)) for task, worker, pid in lines]

    def counts(self) -> Counter[str]:
        return Counter(task for task, _, _ in self.attempts())

    def wait_for_attempt(self, wanted: str) -> tuple[str, int]:
        """The worker and the process of the first attempt at a task, or by a worker."""
        wait_until(lambda: any(wanted in it for it in self.attempts()), wanted)
        return next(it[1:] for it in self.attempts() if wanted in it)
