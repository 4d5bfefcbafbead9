"""Jobs on little input, and with an empty cache."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from measure import Command, Row

from peers.comparison import CaseContext, Program, require, run_interleaved, same_output
from peers.speed import EXAMPLE_JOB, Case

HARD_REDUCE = Path(__file__).parent.parent / "jobs" / "field_product.rs"
SMALL_BYTES = 1_000_000
WIDEST_POINTS = 2_000


def first_run(context: CaseContext, job: Command) -> Program:
    """Runs a job a few times, each with an empty cache."""
    cache, command = context.folder / "cache", context.ours(job, warm=False).command
    program = context.program("Gatefold", ["env", f"GATEFOLD_CACHE={cache}", *command])
    for _ in range(3):
        shutil.rmtree(cache, ignore_errors=True)
        program.run()
    return program


def within(case: str, program: Program, milliseconds: int) -> Row:
    wall, cpu = 1000 * program.cost.seconds, 1000 * program.cost.cpu_seconds
    measured = f"{wall:,.0f} ms ({cpu:,.0f} of CPU time)"
    return Row(case, measured, f"under {milliseconds:,}", wall < milliseconds)


def small(context: CaseContext) -> Iterator[Row]:
    generated = context.inputs.generated
    text = generated("text", "txt", SMALL_BYTES)
    bases = generated("bases", "fa", SMALL_BYTES)
    points = generated("points", "npy", SMALL_BYTES // 32, 8)
    left = generated("matrix", "npy", SMALL_BYTES // 800, 100)
    jobs: dict[str, Command] = {
        "csv": [EXAMPLE_JOB, generated("diamonds", "csv", SMALL_BYTES)],
        "wordcount": ["wordcount", text],
        "match": ["match", text, "-e", "Alice", "-e", "the Queen"],
        "histogram": ["histogram", generated("pixels", "bmp", 580, 576)],
        "kmers": ["kmers", bases],
        "dna": ["dna", bases, "--reference", generated("bases", "fa", 50_000)],
        "kmeans": ["kmeans", points, "-k", "8"],
        "regress": ["regress", points, "--target=7"],
        "pca": ["pca", points],
        "matmul": ["matmul", left, generated("matrix", "npy", 100, 100)],
    }
    for name, job in jobs.items():
        case = f"{SMALL_BYTES // 10**6} MB, {name}"
        cold, warm = first_run(context, job), context.ours(job)
        run_interleaved(warm, trials=10)
        require(same_output(warm, cold), case, "a cold run")
        yield within(f"{case}, warm", warm, 30)
        yield within(f"{case}, cold", cold, 50)


def first_record(context: CaseContext) -> Iterator[Row]:
    """The jobs that take longest to prepare, on so few records that all else is quick."""
    points = context.inputs.generated("points", "npy", 4, WIDEST_POINTS)
    record = context.folder / "record.bin"
    record.write_bytes(bytes(range(8)))
    jobs: dict[str, Command] = {
        f"k-means on {WIDEST_POINTS:,} columns": ["kmeans", points, "-k", "2"],
        "a `reduce` that cannot be proved": [HARD_REDUCE, record],
    }
    for name, job in jobs.items():
        yield within(f"The first record, {name}", first_run(context, job), 2000)


CASES: dict[str, Case] = {"small": small, "small-first-record": first_record}
