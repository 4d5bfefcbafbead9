"""The CPU time that a device's host needs, beside running the whole job natively."""

import json
import random
import sys
from array import array
from collections.abc import Iterator
from pathlib import Path

from measure import Bench, Command, Row, run

JOBS = Path(__file__).resolve().parent / "jobs"
TEXT_BYTES = 40_000_000
SKETCH_RECORDS = 16_000_000
SUM_RECORDS = 8_000_000
SUM_KEYS = 1_000_000
TRIALS = 5
#: `host_seconds` ends when printing starts, so neither side prints much.
FLAGS = ["--threads", "1", "--top", "10"]


def shares(bench: Bench) -> Iterator[Row]:
    books = b"".join(book.read_bytes() for book in bench.books())
    text = bench.write(books, -(-TEXT_BYTES // len(books)), "text")
    yield clear(bench, "Word count, 40 MB", ["wordcount", text], 0.35)

    rng = random.Random(1)
    ids = bench.write(rng.randbytes(8 * SKETCH_RECORDS), name="ids.bin")
    sketch: Command = [JOBS / "hyperloglog.rs", ids, "-D", "P=14"]
    yield clear(bench, "HyperLogLog, 16 M raw records", sketch, 0.35)

    fields = array("I", (rng.randrange(SUM_KEYS) for _ in range(2 * SUM_RECORDS)))
    sums: Command = [
        JOBS / "sum_by_key.rs",
        bench.write(fields.tobytes(), name="s.bin"),
    ]
    yield clear(bench, "A sum by 1 M keys, 8 M raw records", sums, 1.0)

    yield sealed(bench, text)


def clear(bench: Bench, case: str, job: Command, limit: float) -> Row:
    host = bench.simulate([*job, *FLAGS])["host_seconds"]
    return share(case, host, native_seconds(bench, job), limit)


def sealed(bench: Bench, text: Path) -> Row:
    """Uses a project, as the host of a board knows nothing of its job's design."""
    folder, gatefold = bench.scratch, bench.gatefold
    device, project, key = (
        folder / "host-device",
        folder / "project",
        folder / "host.key",
    )
    bundle, results, stats = (
        folder / "host-bundle",
        folder / "host-out",
        folder / "stats",
    )
    run([gatefold, "provision", "-o", device])
    build: Command = ["--sealed", "--board", "pynq-z2", "-o", project]
    run([gatefold, "build", "wordcount", *build, "--identity", device / "identity.key"])
    seal: Command = ["--to", device / "identity.pub", "--key", key, "-o", bundle]
    run([gatefold, "seal", "wordcount", text, "--project", project, *seal])
    on_project: Command = ["--on", "sim", "--project", project, "--stats", stats]
    run([gatefold, "exec", bundle, "-o", results, *on_project])
    opened = run([gatefold, "open", results, "--key", key])
    if opened.output != run([gatefold, "run", "wordcount", text]).output:
        sys.exit("error: the sealed counts differ from the clear ones")
    host = json.loads(stats.read_text())["host_seconds"]
    native = native_seconds(bench, ["wordcount", text])
    return share("Sealed `exec` of word count, 40 MB", host, native, 0.15)


def native_seconds(bench: Bench, job: Command) -> float:
    command: Command = [bench.gatefold, "run", *job, *FLAGS]
    run(["env", "GATEFOLD_COMPILE=first", *command])
    return min(run(command).cpu_seconds for _ in range(TRIALS))


def share(case: str, host: float, native: float, limit: float) -> Row:
    times = f"{1e3 * host:.0f} ms against {1e3 * native:.0f}"
    measured = f"{host / native:.2f} of the native CPU time ({times})"
    return Row(
        f"{case}, the host", measured, f"at most {limit}", host <= limit * native
    )
