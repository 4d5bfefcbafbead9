"""The rate, the area and the routed clock of an exact sum of floats."""

import random
import struct
from collections.abc import Iterator
from pathlib import Path

from measure import Bench, Row, at_least, at_most
from routed import ZYNQ, zynq_clock

JOB = Path(__file__).parent / "jobs" / "float_products.rs"
GROUPS = 1000
ROWS = 1_000_000


def products(bench: Bench) -> Iterator[Row]:
    rng = random.Random(1)
    keys = rng.choices(rng.sample(range(1 << 32), GROUPS), k=ROWS)
    rows = (
        struct.pack("<Iff", key, rng.gauss(0, 1), rng.gauss(0, 100)) for key in keys
    )
    stats = bench.simulate([JOB, bench.write(b"".join(rows), name="rows.bin")], ZYNQ)
    case = f"A sum of products of two `f32`, {GROUPS:,} groups"
    yield at_least(case, stats["input_bytes"] / stats["cycles"], 7, "bytes a cycle")
    yield at_most(case, bench.synthesise([JOB, *ZYNQ])["synthesis"]["lut"], 6000, "LUT")
    yield from zynq_clock(bench, case, [JOB], 100)
