"""Runs programs in turn on one input, and compares their costs and their answers."""

import json
import os
import re
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import file_digest
from itertools import zip_longest
from pathlib import Path

from measure import Command, Row, run

from peers.inputs import Inputs

TRIALS = 5
# A program gets no further trial once it has run for this long.
TIME_LIMIT_SECONDS = 5

PYTHON_PEERS = Path(__file__).with_name("programs.py")
THREAD_VARIABLES = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"]


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_bytes: int


@dataclass(frozen=True)
class ExtraPeer:
    """A program that `--peer` added."""

    name: str
    cases: list[str]
    words: list[str]

    def command(self, values: Mapping[str, object]) -> Command:
        def value(match: re.Match[str]) -> str:
            return str(values.get(match[1], match[0]))

        has_input = any("{input}" in word for word in self.words)
        words = self.words if has_input else [*self.words, "{input}"]
        return [re.sub(r"\{(\w+)\}", value, word) for word in words]


@dataclass
class Program:
    """A program, the file that gets its standard output, and its trials so far."""

    name: str
    command: Command
    answer: Path
    # The file in which the program writes its own timings, which exclude start-up.
    clock: Path | None = None
    trials: list[Cost] = field(default_factory=list)
    spent_seconds: float = 0

    def run(self) -> None:
        # A child inherits its parent's peak memory, so the small `time` starts it.
        peak = self.answer.with_suffix(".peak")
        started = time.perf_counter()
        whole = run(["time", "-f", "%M", "-o", peak, *self.command], self.answer)
        self.spent_seconds += time.perf_counter() - started
        cost = Cost(whole.seconds, whole.cpu_seconds, 1024 * int(peak.read_text()))
        self_timed = json.loads(self.clock.read_text()) if self.clock else {}
        self.trials.append(replace(cost, **self_timed))

    @property
    def cost(self) -> Cost:
        """The best times and the highest peak memory over all trials."""
        return Cost(
            min(trial.seconds for trial in self.trials),
            min(trial.cpu_seconds for trial in self.trials),
            max(trial.peak_bytes for trial in self.trials),
        )


def run_interleaved(*programs: Program, trials: int = TRIALS) -> None:
    """Runs the programs in turn, so that a busy machine slows them all alike."""
    for _ in range(trials):
        for program in programs:
            if program.spent_seconds < TIME_LIMIT_SECONDS:
                program.run()


@dataclass
class CaseContext:
    """The inputs and settings of one case. Its folder is removed afterwards."""

    gatefold: Path
    inputs: Inputs
    folder: Path
    threads: int
    extra_peer_specs: list[ExtraPeer]
    program_count: int = 0

    def program(self, name: str, command: Command) -> Program:
        self.program_count += 1
        return Program(name, command, self.folder / f"{self.program_count}.tsv")

    def ours(self, job: Command, threads: int = 0, warm: bool = True) -> Program:
        """Adds Gatefold. If `warm`, it runs once now, to cache its compiled job."""
        threading = ["--threads", str(threads or self.threads)]
        program = self.program("Gatefold", [self.gatefold, "run", *job, *threading])
        if warm:
            run(["env", "GATEFOLD_COMPILE=first", *program.command], Path(os.devnull))
        return program

    def python(self, name: str, function: str, *arguments: str | Path) -> Program:
        """Adds a peer that is a function in programs.py."""
        clock = self.folder / f"{function}.clock"
        threads = [f"{variable}={self.threads}" for variable in THREAD_VARIABLES]
        python: Command = ["env", *threads, sys.executable, "-X", "utf8", PYTHON_PEERS]
        program = self.program(name, [*python, clock, function, *arguments])
        return replace(program, clock=clock)

    def shell(self, name: str, script: str, *arguments: str | Path) -> Program:
        """Adds a script, which gets its arguments, $threads and an empty folder $work."""
        settings = [f"threads={self.threads}", f"work={self.folder / 'work'}"]
        script = f'mkdir "$work"\n{script}\nrm -r "$work"'
        bash = ["bash", "-euo", "pipefail", "-c", script, name]
        return self.program(name, ["env", "LC_ALL=C", *settings, *bash, *arguments])

    def extra_peers(self, **values: object) -> list[Program]:
        values["threads"] = self.threads
        return [
            self.program(one.name, one.command(values)) for one in self.extra_peer_specs
        ]


def same_output(ours: Program, peer: Program, heading: str = "") -> bool:
    """Whether both printed the same bytes, apart from a heading that only ours has."""
    with ours.answer.open("rb") as left, peer.answer.open("rb") as right:
        headed = left.read(len(heading)) == heading.encode()
        digests = [file_digest(file, "sha256").digest() for file in (left, right)]
    return headed and digests[0] == digests[1]


def close_output(ours: Program, peer: Program, tolerance: float) -> bool:
    """Whether both tables agree, with numbers within an absolute or relative tolerance."""

    def cells(program: Program) -> Iterator[str]:
        with program.answer.open() as lines:
            for line in lines:
                yield from line.split("\t")

    def near(a: str, b: str) -> bool:
        try:
            return abs(float(a) - float(b)) <= tolerance * max(1, abs(float(b)))
        except ValueError:
            return a == b

    return all(
        near(*pair) for pair in zip_longest(*map(cells, [ours, peer]), fillvalue="")
    )


def require(agreed: bool, case: str, source: str) -> None:
    if not agreed:
        sys.exit(f"error: {case}: Gatefold's answer differs from that of {source}")


def ratios(case: str, ours: Program, peer: Program, target: float | None = None) -> Row:
    """Compares two programs' costs. A ratio above 1 is in Gatefold's favour.

    The target applies to CPU time.
    """
    a, b = ours.cost, peer.cost
    ratio = b.cpu_seconds / a.cpu_seconds
    measured = (
        f"{ratio:.2f} times {peer.name} by CPU time"
        f" ({a.cpu_seconds:.3f} s against {b.cpu_seconds:.3f}),"
        f" {b.seconds / a.seconds:.2f} by wall time"
        f" ({a.seconds:.3f} s against {b.seconds:.3f}),"
        f" {b.peak_bytes / a.peak_bytes:.1f} by memory"
        f" ({a.peak_bytes / 1e6:,.0f} MB against {b.peak_bytes / 1e6:,.0f})"
    )
    if target is None:
        return Row(case, measured, "none", None)
    return Row(case, measured, f"at least {target:g}", ratio >= target)


def extra_peer_ratios(
    case: str, ours: Program, extra_peers: Sequence[Program]
) -> Iterator[Row]:
    """An extra peer may print in any form, so a different answer is only reported."""
    for extra_peer in extra_peers:
        row = ratios(case, ours, extra_peer)
        verdict = (
            "the same output" if same_output(ours, extra_peer) else "its output differs"
        )
        yield replace(row, measured=f"{row.measured}; {verdict}")
