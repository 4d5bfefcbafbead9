"""A Dask scheduler and single-threaded CPU workers, as processes on loopback."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Self

from measure import Bench, run

LOOPBACK = [
    "--host",
    "127.0.0.1",
    "--no-dashboard",
    "--dashboard-address",
    "127.0.0.1:0",
]


def wait_until(holds: Callable[[], object], process: "subprocess.Popen[bytes]") -> None:
    while not holds():
        if process.poll() is not None:
            sys.exit(f"error: {process.args!r} ended early")
        time.sleep(0.02)


class Daemons:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self.address = ""

    def __enter__(self) -> Self:
        file = self._bench.scratch / "scheduler.json"
        words = ["scheduler", "--port", "0", "--scheduler-file", str(file)]
        self._start("scheduler", words, {}, "Scheduler at")
        wait_until(
            lambda: file.exists() and file.read_text().endswith("}"),
            self._processes["scheduler"],
        )
        self.address = json.loads(file.read_text())["address"]
        return self

    def __exit__(self, *_: object) -> None:
        for name in reversed(list(self._processes)):
            self.stop(name)

    def identity(self, name: str) -> Path:
        folder = self._bench.scratch / name
        if not folder.exists():
            run([self._bench.gatefold, "provision", "-o", folder])
        return folder

    def start_worker(self, name: str, shared_storage: bool = True) -> None:
        program, socket = self._bench.gatefold.resolve(), self.identity(name) / "socket"
        if f"{name}-server" not in self._processes:
            serve = [str(program), "serve", f"--socket={socket}", "--threads=1"]
            serve += [f"--identity={socket.with_name('identity.key')}"]
            self._spawn(f"{name}-server", serve, {}, "serving")
        settings = {
            "PROGRAM": program,
            "SOCKET": socket,
            "TRUST_SCHEDULER": True,
            "THREADS": 1,
            "SHARED_STORAGE": shared_storage,
        }
        env = {f"DASK_GATEFOLD__{it}": str(settings[it]) for it in settings}
        words = [
            "worker",
            self.address,
            "--name",
            name,
            "--no-nanny",
            "--nthreads",
            "1",
        ]
        words += [
            "--resources",
            "FPGA=1",
            "--local-directory",
            str(self._bench.scratch),
        ]
        self._start(name, words, env, "Registered to")

    def stop(self, name: str) -> None:
        process = self._processes.pop(name)
        process.kill()
        process.wait()

    def scheduler_seconds(self) -> float:
        """The CPU time that the scheduler has used so far."""
        stat = Path(f"/proc/{self._processes['scheduler'].pid}/stat").read_text()
        ticks = stat.rpartition(")")[2].split()[11:13]
        return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")

    def _start(
        self, name: str, words: list[str], env: dict[str, str], line: str
    ) -> None:
        dask = Path(os.environ["GATEFOLD_TOOLS"], "dask")
        self._spawn(name, [str(dask), *words, *LOOPBACK], env, line)

    def _spawn(
        self, name: str, command: list[str], env: dict[str, str], line: str
    ) -> None:
        log = self._bench.scratch / f"{name}.log"
        with log.open("w") as file:
            self._processes[name] = subprocess.Popen(
                command,
                env=os.environ | env,
                stdout=file,
                stderr=file,
            )
        wait_until(lambda: line in log.read_text(), self._processes[name])
