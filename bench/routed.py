"""Clocks routed on the ECP5, each with the simulated rate of that design, and on a Zynq."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from measure import Bench, Command, Row, at_least, at_most
from stock import kmeans, random_points

DEVICE = ["--device", "ecp5-85k"]
SEALED = [
    *["--sealed", "--clock", "80", "--lanes", "2", "--banks", "1"],
    *["--bank-entries", "4096", "--open-units", "3", "--seal-units", "2"],
]
ZYNQ = ["--device", "xc7z020"]
# A bitstream leaves this share of the clock's period unused.
SETUP_MARGIN = 0.05
POINT_BYTES = 8
UNTUNED_JOB = Path(__file__).parent.parent / "examples" / "diamonds.rs"
# J. Spahr's worker does 0.263 bytes a cycle at 250 MHz.
PUBLISHED_MEGABYTES = 0.263 * 250


def clock(case: str, report: Any, target: float) -> Row:
    cells = ", ".join("{used:,} {kind}".format(**kind) for kind in report["cells"])
    return at_least(case, report["fmax_mhz"], target, f"MHz, in {cells}")


def word_count(
    bench: Bench, case: str, flags: Command, min_rate: int, min_clock: int
) -> Iterator[Row]:
    worker: Command = [*DEVICE, *flags]
    stats = bench.simulate(["wordcount", *bench.books()], worker)
    report = bench.build(["wordcount", *worker, "--route"])
    rate = stats["input_bytes"] / stats["cycles"]
    yield clock(case, report, min_clock)
    yield at_least(case, rate, min_rate, "bytes a cycle")
    megabytes = rate * report["fmax_mhz"]
    # Only the worker is routed, so it gets no ratio to the thesis's whole system.
    measured = f"{megabytes:.0f} MB/s, projected at the worker's own clock"
    target = f"over {PUBLISHED_MEGABYTES:.0f}"
    yield Row(case, measured, target, megabytes > PUBLISHED_MEGABYTES)


def clocks(bench: Bench) -> Iterator[Row]:
    yield from word_count(bench, "Word count", [], 7, 100)
    yield from word_count(bench, "Sealed word count, with its root", SEALED, 3, 80)

    case, job = kmeans(16, 4)
    one_round: Command = [*job, random_points(bench, 4), "--iterations", "1"]
    stats = bench.simulate(one_round, DEVICE)
    report = bench.build([*job, *DEVICE, "--route"])
    rate = stats["records"] / stats["cycles"]
    megabytes = rate * POINT_BYTES * report["fmax_mhz"]
    yield clock(case, report, 80)
    yield at_least(case, rate, 0.9, f"points a cycle, or {megabytes:.0f} MB/s")

    report = bench.build([UNTUNED_JOB, *DEVICE, "--route"])
    yield clock("`diamonds.rs`, scheduled for 100 MHz", report, 100)


def zynq_clock(bench: Bench, case: str, job: Command, mhz: int) -> Iterator[Row]:
    report = bench.build([*job, *ZYNQ, "--clock", str(mhz), "--route"])
    yield clock(f"{case}, xc7z020", report, round(mhz / (1 - SETUP_MARGIN), 2))
    yield at_most(case, report["hold_violations"], 0, "hold violations")


def zynq_clocks(bench: Bench) -> Iterator[Row]:
    """Routes each job's whole fabric, in the sizes that `build --bitstream` gives it."""
    cases: list[tuple[str, Command, int]] = [
        ("Word count", ["wordcount"], 100),
        ("Sealed word count, with its root", ["wordcount", "--sealed"], 80),
        (*kmeans(16, 4), 100),
        ("`diamonds.rs`", [UNTUNED_JOB], 100),
    ]
    for case, job, mhz in cases:
        yield from zynq_clock(bench, case, job, mhz)
