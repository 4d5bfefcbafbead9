"""The widest workers' simulated rates on an xc7z045, and a first simulated run."""

import random
import struct
from collections.abc import Iterator
from pathlib import Path

from measure import Bench, Command, Row, at_least, run, under

GROUPS = 1000
ROWS = 1_000_000
SENSORS = Path(__file__).parent.parent / "examples" / "sensors.rs"
SUM_BY_KEY = b"""
use gatefold_job::*;

pub struct Row { pub key: u32, pub amount: u32 }

pub fn map(row: Row, out: &mut Emit<u32, u64>) { out.emit(row.key, row.amount as u64); }

pub fn reduce(a: u64, b: u64) -> u64 { a + b }
"""


def worker(bus_bits: int) -> Command:
    return ["--device", "xc7z045", "--bus-bits", str(bus_bits)]


def random_rows(bench: Bench, layout: str, key_bits: int) -> Path:
    """Rows of a key and an amount. The keys are drawn from all that their type holds."""
    rng = random.Random(1)
    keys = rng.sample(range(1 << key_bits), GROUPS)
    rows = (
        struct.pack(layout, key, rng.getrandbits(key_bits))
        for key in rng.choices(keys, k=ROWS)
    )
    return bench.write(b"".join(rows), name="rows.bin")


def groups(bench: Bench, name: str, job: Path, rows: Path) -> Iterator[Row]:
    case = f"{name}, {GROUPS:,} groups, 128-bit bus"
    stats = bench.simulate([job, rows], worker(128))
    yield at_least(case, ROWS / stats["cycles"], 1.8, "rows a cycle")
    area = bench.synthesise([job, *worker(128)])["synthesis"]
    yield under(case, area["lut"], 20_000, "LUT")


def targets(bench: Bench) -> Iterator[Row]:
    count: Command = ["wordcount", *bench.books()]
    for case, flags, least in [
        ("Word count, 128-bit bus, sealed", [*worker(128), "--sealed"], 12),
        ("Word count, 256-bit bus, clear", worker(256), 18),
    ]:
        stats = bench.simulate(count, flags)
        rate = stats["input_bytes"] / stats["cycles"]
        yield at_least(case, rate, least, "bytes a cycle")

    job = bench.write(SUM_BY_KEY, name="sum.rs")
    yield from groups(bench, "A sum by key", job, random_rows(bench, "<II", 32))
    yield from groups(bench, "`sensors.rs`", SENSORS, random_rows(bench, "<4xHH", 16))


def cold(bench: Bench) -> Iterator[Row]:
    empty_cache = ["/usr/bin/env", f"GATEFOLD_CACHE={bench.scratch / 'cache'}"]
    count: Command = [bench.gatefold, "run", "wordcount", *bench.books()]
    first = run([*empty_cache, *count, "--on", "sim"])
    unit = f"s ({first.cpu_seconds:.0f} CPU s)"
    yield under("Word count, `--on sim`, cold", round(first.seconds), 60, unit)
