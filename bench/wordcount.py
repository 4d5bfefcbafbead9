"""Measures word count against its targets, and prints a Markdown table.

Start it with `bench/run`. Cycles come from simulating the emitted RTL, and area
from Yosys. A missed target is reported; a wrong answer ends the benchmark.
"""

import argparse
import json
import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CPU_INPUT_BYTES = 200_000_000
THREADS = 2
TRIALS = 3

WIDE_WORKER = ["--bus-bits", "128", "--device", "xc7z045"]

# DuckDB gets a process of its own, so that it is timed as Gatefold is.
DUCKDB = """
import sys, duckdb
config = {"threads": sys.argv[1], "autoinstall_known_extensions": False}
database = duckdb.connect(config=config)
database.execute("SET enable_progress_bar = false")
print("word", "count", sep="\\t")
for row in database.execute(sys.argv[2], [sys.argv[3]]).fetchall():
    print(*row, sep="\\t")
"""

COUNT_QUERY = """
SELECT word, count(*) AS n FROM (
    SELECT unnest({words}) AS word
    FROM read_csv(?, columns = {{'line': 'VARCHAR'}}, delim = e'\\x01', quote = '',
                  escape = '', header = false, auto_detect = false)
) GROUP BY word ORDER BY n DESC, word {limit}
"""

# The cheapest query leaves punctuation on its words. The exact one only checks ours.
CHEAPEST_QUERY = COUNT_QUERY.format(
    words="string_split(lower(line), ' ')", limit="LIMIT 10"
)
EXACT_QUERY = COUNT_QUERY.format(
    words=r"regexp_extract_all(nfc_normalize(lower(line)), '[\p{L}\p{M}]+')", limit=""
)

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Row:
    """One measurement, and whether it meets its target."""

    case: str
    measured: str
    target: str
    met: bool


@dataclass(frozen=True)
class Run:
    """What a process printed, and what it cost."""

    output: bytes
    cpu_seconds: float
    peak_bytes: int


def run(command: Command) -> Run:
    """Runs a command, which must succeed."""
    with tempfile.TemporaryFile() as output:
        redirect = [(os.POSIX_SPAWN_DUP2, output.fileno(), 1)]
        words = [str(word) for word in command]
        child = os.posix_spawn(words[0], words, os.environ, file_actions=redirect)
        _, status, usage = os.wait4(child, 0)
        if status != 0:
            sys.exit(f"error: `{' '.join(words)}` failed")
        output.seek(0)
        seconds = usage.ru_utime + usage.ru_stime
        return Run(output.read(), seconds, usage.ru_maxrss * 1024)


def at_most(case: str, measured: int, limit: int, unit: str) -> Row:
    return Row(case, f"{measured:,} {unit}", f"at most {limit:,}", measured <= limit)


def under(case: str, measured: float, limit: int, unit: str) -> Row:
    return Row(case, f"{measured:,g} {unit}", f"under {limit:,}", measured < limit)


def at_least(case: str, measured: float, limit: int, unit: str) -> Row:
    return Row(case, f"{measured:.2f} {unit}", f"at least {limit}", measured >= limit)


@dataclass(frozen=True)
class Bench:
    """The program to measure, its input, and a folder for scratch files."""

    gatefold: Path
    books: list[Path]
    scratch: Path

    def write(self, text: bytes, repeats: int = 1) -> Path:
        path = self.scratch / "input.txt"
        with path.open("wb") as file:
            file.writelines(text for _ in range(repeats))
        return path

    def simulate(self, files: list[Path], worker: Command = ()) -> Any:
        """The stats of a simulated run, whose answer must be the CPU's."""
        stats = self.scratch / "stats.json"
        count: Command = [self.gatefold, "run", "wordcount", *files]
        simulated = run([*count, "--on", "sim", *worker, "--stats", stats])
        if simulated.output != run(count).output:
            sys.exit("error: the worker's counts differ from the CPU's")
        return json.loads(stats.read_text())

    def synthesise(self, worker: Command = ()) -> Any:
        folder = tempfile.mkdtemp(dir=self.scratch)
        run([self.gatefold, "build", "wordcount", "-o", folder, "--synth", *worker])
        return json.loads(Path(folder, "report.json").read_text())["synthesis"]

    def hardware(self) -> Iterator[Row]:
        case = "64-bit bus, xc7z020"
        narrow, area = self.simulate(self.books), self.synthesise()
        rate = narrow["input_bytes"] / narrow["cycles"]
        yield at_least(case, rate, 7, "bytes a cycle")
        yield at_most(case, area["lut"], 15_000, "LUT")
        yield at_most(case, area["bram36"], 70, "BRAM36")

        case = "128-bit bus, xc7z045"
        wide = self.simulate(self.books, WIDE_WORKER)
        area = self.synthesise(WIDE_WORKER)
        yield at_least(case, wide["input_bytes"] / wide["cycles"], 13, "bytes a cycle")
        yield under(case, area["lut"], 40_557, "LUT")
        yield under(case, area["bram36"], 104, "BRAM36")

        for bits, stats in [(64, narrow), (128, wide)]:
            case = f"Pairs out, {bits}-bit bus"
            share = stats["pairs_out"] / stats["pairs_mapped"]
            yield Row(
                case, f"{share:.1%} of those mapped", "at most 12%", share <= 0.12
            )

        # A character that the cut would split is replaced by spaces.
        start = self.books[0].read_bytes()[:8000].decode(errors="ignore").encode()
        cycles = self.simulate([self.write(start.ljust(8000))])["cycles"]
        yield at_most("An 8,000-byte input", cycles, 6_000, "cycles")

        cycles = self.simulate([self.write(b"the ", 1_000_000)])["cycles"]
        yield at_most("`the` a million times", cycles, 1_010_000, "cycles")

    def cpu(self) -> Iterator[Row]:
        text = b"".join(book.read_bytes() for book in self.books)
        path = self.write(text, -(-CPU_INPUT_BYTES // len(text)))
        megabytes, threads = path.stat().st_size / 1e6, str(THREADS)
        count: Command = [self.gatefold, "run", "wordcount", path, "--threads", threads]
        duckdb: Command = [sys.executable, "-X", "utf8", "-c", DUCKDB, threads]

        # This also fills the cache of compiled jobs.
        if run(count).output != run([*duckdb, EXACT_QUERY, path]).output:
            sys.exit("error: the counts differ from DuckDB's")
        # They take turns, so that a busy machine slows both.
        cheapest: Command = [*duckdb, CHEAPEST_QUERY, path]
        trials = [(run(count), run(cheapest)) for _ in range(TRIALS)]
        start_up = run([*duckdb, "SELECT ?", ""]).cpu_seconds
        ours = megabytes / min(trial.cpu_seconds for trial, _ in trials)
        theirs = megabytes / (min(trial.cpu_seconds for _, trial in trials) - start_up)
        peak = max(trial.peak_bytes for trial, _ in trials)

        case = f"CPU, {megabytes:.0f} MB"
        unit = f"times DuckDB ({ours:.0f} against {theirs:.0f} MB a CPU second)"
        yield at_least(case, ours / theirs, 6, unit)
        yield under(case, round(peak / 1e6), 150, "MB of memory")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gatefold", type=Path, help="the program to measure")
    parser.add_argument("half", nargs="?", choices=["cpu", "hardware"])
    arguments = parser.parse_args()
    data = os.environ.get("GATEFOLD_DATA")
    books = sorted(Path(data).glob("text/en_*.txt")) if data else []
    if not books:
        sys.exit("error: set GATEFOLD_DATA to a folder that holds text/en_*.txt")

    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.gatefold, books, Path(scratch))
        halves = {"hardware": bench.hardware, "cpu": bench.cpu}
        print("| Case | Measured | Target | Result |\n|---|---|---|---|", flush=True)
        for half in [arguments.half] if arguments.half else halves:
            for row in halves[half]():
                result = "met" if row.met else "**missed**"
                cells = [row.case, row.measured, row.target, result]
                print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
