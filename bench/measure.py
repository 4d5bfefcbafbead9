"""Runs Gatefold and its peers, and compares measurements with their targets."""

import json
import os
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Row:
    """One measurement, and whether it meets its target, if it has one."""

    case: str
    measured: str
    target: str
    met: bool | None


@dataclass(frozen=True)
class Run:
    """What a process printed, and what it cost."""

    output: bytes
    seconds: float
    cpu_seconds: float
    peak_bytes: int


def run(command: Command, into: Path | None = None) -> Run:
    """Runs a command, which must succeed. What it prints goes `into` a file, if given."""
    with (
        into.open("wb") if into else tempfile.TemporaryFile() as output,
        tempfile.TemporaryFile() as stderr_file,
    ):
        redirect = [
            (os.POSIX_SPAWN_DUP2, output.fileno(), 1),
            (os.POSIX_SPAWN_DUP2, stderr_file.fileno() if into else 2, 2),
        ]
        words = [str(word) for word in command]
        started = time.perf_counter()
        child = os.posix_spawnp(words[0], words, os.environ, file_actions=redirect)
        _, status, usage = os.wait4(child, 0)
        seconds = time.perf_counter() - started
        if status != 0:
            stderr_file.seek(0)
            stderr = stderr_file.read().decode(errors="replace")
            sys.exit(f"{stderr}error: `{' '.join(words)}` failed")
        output.seek(0)
        printed = b"" if into else output.read()
        cpu_seconds = usage.ru_utime + usage.ru_stime
        return Run(printed, seconds, cpu_seconds, usage.ru_maxrss * 1024)


def at_most(case: str, measured: float, limit: int, unit: str) -> Row:
    figure = f"{measured:,.12g} {unit}"
    return Row(case, figure, f"at most {limit:,}", measured <= limit)


def under(case: str, measured: float, limit: int, unit: str) -> Row:
    return Row(case, f"{measured:,g} {unit}", f"under {limit:,}", measured < limit)


def at_least(case: str, measured: float, limit: float, unit: str) -> Row:
    return Row(case, f"{measured:.2f} {unit}", f"at least {limit}", measured >= limit)


@dataclass(frozen=True)
class Bench:
    """The program to measure, the real data, and a folder for scratch files."""

    gatefold: Path
    data: Path
    scratch: Path

    def books(self) -> list[Path]:
        return sorted(self.data.glob("text/en_*.txt"))

    def genomes(self) -> list[Path]:
        return [self.data / f"dna/ecoli_{name}.fa.gz" for name in ["MG1655", "IAI39"]]

    def write(self, contents: bytes, repeats: int = 1, name: str = "input") -> Path:
        path = self.scratch / name
        with path.open("wb") as file:
            file.writelines(contents for _ in range(repeats))
        return path

    def simulate(self, job: Command, worker: Command = ()) -> Any:
        """Simulates a run, checks its answer against the CPU's, and returns its stats."""
        stats = self.scratch / "stats.json"
        native: Command = [self.gatefold, "run", *job]
        simulated = run([*native, "--on", "sim", *worker, "--stats", stats])
        if simulated.output != run(native).output:
            sys.exit("error: the worker's results differ from the CPU's")
        return json.loads(stats.read_text())

    def synthesise(self, job: Command) -> Any:
        """Builds a worker and returns its report, with the area from Yosys."""
        return self.build([*job, "--synth"])

    def build(self, job: Command) -> Any:
        """Builds a worker and returns its report."""
        folder = tempfile.mkdtemp(dir=self.scratch)
        run([self.gatefold, "build", *job, "-o", folder])
        return json.loads(Path(folder, "report.json").read_text())
