"""Word count on Dask: what a task costs, how it scales, and a projection for boards."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from daemons import Daemons, wait_until
from measure import Bench, Command, Row, at_least, run, under
from routed import DEVICE, SEALED

LARGE_BYTES = 2_000_000_000
SMALL_TASKS = 300
MANY_TASKS = 10_000
TRIALS = 3

SPLIT_BYTES = 64 << 20
BOARDS = [8, 1_000]
LINK_BYTES_PER_SECOND = 125e6
SCHEDULED_MHZ = 100


@dataclass
class Trials:
    """Times runs on the cluster, and checks each answer against one machine's."""

    bench: Bench
    daemons: Daemons

    def text(self, size: int) -> Path:
        books = b"".join(book.read_bytes() for book in self.bench.books())
        if size > len(books):
            return self.bench.write(books, -(-size // len(books)))
        return self.bench.write(books[:size].decode(errors="ignore").encode())

    def check(self, printed: bytes, text: Path) -> None:
        if printed != run([self.bench.gatefold, "run", "wordcount", text]).output:
            sys.exit("error: the cluster's counts differ from one machine's")

    def seal(self, text: Path, *flags: str) -> float:
        job = self.bench.scratch / "job"
        shutil.rmtree(job, ignore_errors=True)
        job.mkdir()
        to = [self.daemons.identity(it) / "identity.pub" for it in ["a", "b"]]
        files: Command = ["--key", job / "key", "-o", job / "bundle", "--to", *to]
        return run(
            [self.bench.gatefold, "seal", "wordcount", text, *flags, *files]
        ).seconds

    def execute(self, *flags: str) -> float:
        """The best time of `exec --cluster`. The first trial builds the job."""
        job, times = self.bench.scratch / "job", []
        for _ in range(TRIALS):
            shutil.rmtree(job / "results", ignore_errors=True)
            line: Command = ["exec", job / "bundle", "-o", job / "results", *flags]
            cluster = ["--cluster", self.daemons.address]
            times.append(run([self.bench.gatefold, *line, *cluster]).seconds)
        return min(times)

    def open(self, text: Path) -> float:
        job = self.bench.scratch / "job"
        opened = run(
            [self.bench.gatefold, "open", job / "results", "--key", job / "key"]
        )
        self.check(opened.output, text)
        return opened.seconds

    def whole_run(self, text: Path) -> Command:
        cluster = ["--cluster", self.daemons.address]
        return [self.bench.gatefold, "run", "wordcount", text, *cluster]

    def overhead(self) -> float:
        """The seconds that each further task of 1 KiB adds, including its work."""
        text = self.text(SMALL_TASKS << 10)
        self.seal(text, "--split-size", "1K")
        one, every = self.execute("--task", "0-0"), self.execute()
        self.open(text)
        tasks = len(list((self.bench.scratch / "job/results").iterdir()))
        return (every - one) / (tasks - 1)

    def many_tasks(self) -> tuple[int, float, float]:
        """Returns the number of tasks, and the seconds to the first and last result."""
        text, scratch = self.text(MANY_TASKS * 520), self.bench.scratch
        line: Command = [*self.whole_run(text), "--split-size", "512"]
        files: Command = ["--work-dir", scratch / "work", "--stats", scratch / "stats"]
        started = time.perf_counter()
        with subprocess.Popen([*line, *files], stdout=subprocess.PIPE) as client:
            # The graph is one message, so a first result shows that all of it is in.
            wait_until(lambda: any(scratch.glob("work/*/results/0-*")), client)
            submitted = time.perf_counter() - started
            printed, _ = client.communicate()
        seconds = time.perf_counter() - started
        self.check(printed, text)
        tasks = json.loads((scratch / "stats").read_text())["cluster"]["tasks"]
        return tasks, submitted, seconds


def targets(bench: Bench) -> Iterator[Row]:
    with Daemons(bench) as daemons:
        trials = Trials(bench, daemons)
        daemons.start_worker("a")
        overhead = trials.overhead()
        yield under("A sealed task, shared storage", round(overhead * 1e3, 1), 50, "ms")

        before = daemons.scheduler_seconds()
        tasks, submitted, seconds = trials.many_tasks()
        scheduling = (daemons.scheduler_seconds() - before) / tasks
        yield under(
            f"{tasks:,} tasks planned and submitted", round(submitted, 1), 30, "s"
        )
        each = round((seconds - submitted) / tasks * 1e3, 1)
        yield under(f"A clear task among {tasks:,}", each, 50, "ms")

        text = trials.text(LARGE_BYTES)
        size, owner = text.stat().st_size, trials.seal(text)
        alone = [trials.execute(), best_run(trials, text)]
        daemons.start_worker("b")
        paired = [trials.execute(), best_run(trials, text)]
        owner += trials.open(text)
        for name, one, two in zip(["exec", "run"], alone, paired, strict=True):
            case = f"`{name} --cluster`, {size / 1e9:.1f} GB, two workers"
            yield at_least(
                case, one / two, 1.7, f"times one ({two:.1f} s against {one:.1f})"
            )

        daemons.stop("a")
        daemons.stop("b")
        daemons.start_worker("b", shared_storage=False)
        carrying = trials.execute() - alone[0]
        trials.open(text)
        each = round(trials.overhead() * 1e3, 1)
        yield under("A sealed task, no shared storage", each, 50, "ms")
    project(bench, overhead, scheduling, size / carrying, size / owner)


def best_run(trials: Trials, text: Path) -> float:
    runs = [run(trials.whole_run(text)) for _ in range(TRIALS)]
    trials.check(runs[0].output, text)
    return min(it.seconds for it in runs)


def project(
    bench: Bench,
    overhead: float,
    scheduling: float,
    client_rate: float,
    owner_rate: float,
) -> None:
    """Prints the throughput that each part of a cluster would allow by itself.

    Times are in seconds for one task, and rates in bytes a second.
    """
    routed = os.environ.get("GATEFOLD_ROUTED_MHZ")
    # A routed clock holds only for the design that was routed.
    design: Command = [*DEVICE, *SEALED] if routed else ["--sealed"]
    stats = bench.simulate(["wordcount", *bench.books()], design)
    bytes_per_cycle = stats["input_bytes"] / stats["cycles"]
    clock = float(routed or SCHEDULED_MHZ)
    board = SPLIT_BYTES / (SPLIT_BYTES / (bytes_per_cycle * clock * 1e6) + overhead)
    source = "routed" if routed else "assumed"
    limits = [
        (
            "The boards",
            f"{bytes_per_cycle:.2f} bytes a cycle (simulated) at {clock:g} MHz ({source}), "
            + f"and {overhead * 1e3:.0f} ms a task",
            [count * board for count in BOARDS],
        ),
        (
            "Their links",
            "1 Gbit/s each (assumed)",
            [count * LINK_BYTES_PER_SECOND for count in BOARDS],
        ),
        (
            "The scheduler",
            f"{scheduling * 1e3:.1f} ms of CPU a task",
            [SPLIT_BYTES / scheduling] * len(BOARDS),
        ),
        (
            "The client, if storage is not shared",
            "Measured",
            [client_rate] * len(BOARDS),
        ),
        ("One owner's `seal` and `open`", "Measured", [owner_rate] * len(BOARDS)),
    ]
    headings = [
        "Projection: the limit of",
        "From",
        *(f"{it:,} boards" for it in BOARDS),
    ]
    print("\n|", " | ".join(headings), "|\n" + "|---" * len(headings) + "|")
    for name, basis, rates in limits:
        cells = [name, basis, *(f"{rate / 1e9:,.2f} GB/s" for rate in rates)]
        print("|", " | ".join(cells), "|", flush=True)
