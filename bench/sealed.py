"""Sealed word count: the worker with its root, and `seal` and `exec` beside a clear run."""

import json
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from measure import Bench, Command, Row, Run, at_least, at_most, run, under

CPU_INPUT_BYTES = 200_000_000
THREADS = 2
TRIALS = 3

XC7Z020 = {"lut": 53_200, "ff": 106_400, "bram36": 140, "dsp": 220}


def hardware(bench: Bench) -> Iterator[Row]:
    case = "Sealed, 64-bit bus, xc7z020"
    stats = bench.simulate(["wordcount", *bench.books()], ["--sealed"])
    yield at_least(case, stats["input_bytes"] / stats["cycles"], 6.5, "bytes a cycle")
    setup = "RSA-3072 unwrap and design load"
    yield at_most(setup, stats["setup_cycles"], 10_000_000, "cycles")
    area = bench.synthesise(["wordcount", "--sealed"])["synthesis"]
    limits = XC7Z020 | {"lut": XC7Z020["lut"] * 8 // 10}
    for resource, limit in limits.items():
        yield at_most(f"{case}, with its root", area[resource], limit, resource.upper())


def cpu(bench: Bench) -> Iterator[Row]:
    text = b"".join(book.read_bytes() for book in bench.books())
    device = bench.scratch / "device"
    run([bench.gatefold, "provision", "-o", device])
    for size in [CPU_INPUT_BYTES, 5 * CPU_INPUT_BYTES]:
        yield from sealed_count(bench, bench.write(text, -(-size // len(text))), device)


def sealed_count(bench: Bench, text: Path, device: Path) -> Iterator[Row]:
    job, threads = bench.scratch / "job", ["--threads", str(THREADS)]
    bundle, key, results = job / "bundle", job / "key", job / "results"
    count: Command = [bench.gatefold, "run", "wordcount", text, *threads]
    seal: Command = [bench.gatefold, "seal", "wordcount", text, "--key", key]
    execute: Command = [bench.gatefold, "exec", bundle, "-o", results, *threads]

    def trial() -> tuple[Run, Run, Run, Run]:
        """Each trial seals a new job, so `exec` unwraps a key and finds no code."""
        shutil.rmtree(job, ignore_errors=True)
        job.mkdir()
        return (
            run(count),
            run([*seal, "--to", device / "identity.pub", "-o", bundle]),
            run([*execute, "--identity", device / "identity.key"]),
            run([bench.gatefold, "open", results, "--key", key]),
        )

    run(["env", "GATEFOLD_COMPILE=first", *count])
    clear, sealed, executed, opened = zip(*(trial() for _ in range(TRIALS)))
    if opened[0].output != clear[0].output:
        sys.exit("error: the sealed counts differ from the clear ones")
    case = f"Sealed, {text.stat().st_size / 1e6:.0f} MB"
    for name, runs, target in [("exec", executed, 0.8), ("seal", sealed, 2)]:
        for measure, time in [("cpu_seconds", "CPU time"), ("seconds", "wall time")]:
            ours, theirs = (
                min(getattr(one, measure) for one in each) for each in (runs, clear)
            )
            unit = f"of the clear rate ({ours:.2f} s against {theirs:.2f})"
            yield at_least(f"{case}, `{name}` by {time}", theirs / ours, target, unit)
    for name, runs in [("seal", sealed), ("open", opened)]:
        peak = round(max(one.peak_bytes for one in runs) / 1e6)
        yield under(f"{case}, `{name}`", peak, 150, "MB of memory")

    files = [path for path in bundle.rglob("*") if path.is_file()]
    size = sum(path.stat().st_size for path in files if path.parent.name != "designs")
    tasks = json.loads((bundle / "manifest.json").read_text())["tasks"]
    records = sum(task["bytes"] - 32 * -(-task["bytes"] // 4128) for task in tasks)
    excess = size / records - 1
    measured = f"{excess:.2%} over its records"
    yield Row(f"{case}, the bundle", measured, "at most 2%", excess <= 0.02)
