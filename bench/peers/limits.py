"""Gatefold against itself: more threads, its library, large inputs, and awkward keys."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from measure import Command, Row, at_least

from peers.comparison import CaseContext, ratios, require, run_interleaved, same_output
from peers.speed import EXAMPLE_JOB, KMER_HEADING, Case, kmc, kmeans_job

COUNT_KEYS = Path(__file__).with_name("count_keys.rs")
# Peaks differ by this much between two runs on one input.
NOISE_BYTES = 2_000_000

JOBS: dict[str, Callable[[CaseContext], Command]] = {
    "wordcount": lambda context: ["wordcount", context.inputs.text()],
    "csv": lambda context: [EXAMPLE_JOB, context.inputs.diamonds()],
    "kmeans": lambda context: kmeans_job(context, 4, 16),
    "kmers": lambda context: ["kmers", "-k", "10", context.inputs.bases()],
    "histogram": lambda context: ["histogram", context.inputs.pixels()],
}


def threads(name: str, context: CaseContext) -> Iterator[Row]:
    job, case = JOBS[name](context), f"Two threads, {name}"
    one, two = context.ours(job, threads=1), context.ours(job, threads=2, warm=False)
    # Two processes share nothing, so they show what the machine's two cores allow.
    both = '"$@" >/dev/null & "$@" >/dev/null; wait $!'
    apart = context.shell("Gatefold", both, *one.command)
    run_interleaved(one, two, apart)
    require(same_output(two, one), case, "one thread")
    slow, fast = one.cost.seconds, two.cost.seconds
    unit = (
        f"times one by wall time ({fast:.3f} s against {slow:.3f};"
        f" two processes of one thread gain {2 * slow / apart.cost.seconds:.2f})"
    )
    yield at_least(case, slow / fast, 1.8, unit)


def interpreter(name: str, context: CaseContext) -> Iterator[Row]:
    job, case = JOBS[name](context), f"Without rustc, {name}"
    native, vector = context.ours(job), context.ours([*job, "--interpret"], warm=False)
    run_interleaved(native, vector)
    require(same_output(vector, native), case, "native code")
    slow, fast = vector.cost.cpu_seconds, native.cost.cpu_seconds
    measured = f"{slow / fast:.2f} times the CPU time ({slow:.3f} s against {fast:.3f})"
    yield Row(case, measured, "at most 2.5", slow <= 2.5 * fast)


def library(name: str, context: CaseContext) -> Iterator[Row]:
    command, case = context.ours(JOBS[name](context)), f"The library, {name}"
    example = context.gatefold.parent / "examples" / "run_job"
    job, *options = command.command[2:]
    # The example takes its input first.
    path = next(word for word in options if isinstance(word, Path))
    options.remove(path)
    called = context.program("The library", [example, job, path, *options])
    run_interleaved(command, called)
    require(same_output(called, command), case, "the command")
    yield ratios(case, called, replace(command, name="the command"))


def spill(context: CaseContext) -> Iterator[Row]:
    # A few k-mers recur, and none spans two sequences.
    bases = context.inputs.bases(100_100_000)
    limit = max(context.inputs.scaled(1024), 64)
    job: Command = ["kmers", "-k", "21", bases, "--memory", f"{limit}M"]
    ours, peer = context.ours(job, warm=False), kmc(context, 21, bases, "-m2")
    run_interleaved(ours, peer, trials=1)
    case = f"{lines(peer.answer):,} distinct 21-mers, `--memory {limit}M`"
    require(same_output(ours, peer, KMER_HEADING), case, peer.name)
    peak = ours.cost.peak_bytes / 2**20
    yield Row(case, f"exact, in {peak:,.0f} MiB", f"at most {limit:,}", peak <= limit)
    yield ratios(case, ours, peer)


def tenfold(name: str, context: CaseContext) -> Iterator[Row]:
    # The large input goes in the case's own folder, so that it is not kept.
    inputs = replace(
        context.inputs, folder=context.folder, scale=10 * context.inputs.scale
    )
    job = JOBS[name](context)
    # One image of that size would exceed the limit, so the same one is given ten times.
    images = [*job, *9 * [job[-1]]]
    larger = (
        images if name == "histogram" else JOBS[name](replace(context, inputs=inputs))
    )
    usual, large = context.ours(job), context.ours(larger, warm=False)
    run_interleaved(usual, large, trials=3)
    case, a, b = f"Ten times the input, {name}", usual.cost, large.cost
    growth = b.cpu_seconds / a.cpu_seconds
    times = f"{b.cpu_seconds:.2f} s against {a.cpu_seconds:.3f}"
    yield Row(
        case, f"{growth:.1f} times the CPU time ({times})", "at most 10", growth <= 10
    )
    peaks = f"{b.peak_bytes / 1e6:,.0f} MB of memory against {a.peak_bytes / 1e6:,.0f}"
    target = f"no more, to within {NOISE_BYTES / 1e6:g} MB"
    yield Row(case, peaks, target, b.peak_bytes <= a.peak_bytes + NOISE_BYTES)


def collide(context: CaseContext) -> Iterator[Row]:
    """Keys that a hash of their first, last or low bytes would put in one place."""
    kinds: list[tuple[str, str, Command]] = [
        ("words", "txt", ["wordcount"]),
        ("kmers", "fa", ["kmers", "-k", "32", "--stranded"]),
        ("numbers", "csv", [COUNT_KEYS]),
    ]
    counts = [context.inputs.scaled(count) for count in (500_000, 2_000_000)]
    for kind, ending, job in kinds:
        case = f"Four times the keys, colliding {kind}"
        paths = [context.inputs.generated(f"alike_{kind}", ending, n) for n in counts]
        few, many = (
            context.ours([*job, paths[0]]),
            context.ours([*job, paths[1]], warm=False),
        )
        run_interleaved(few, many, trials=3)
        require(lines(many.answer) == 1 + counts[1], case, "the generator")
        a, b = few.cost.cpu_seconds, many.cost.cpu_seconds
        measured = f"{b / a:.1f} times the CPU time ({b:.2f} s against {a:.2f})"
        yield Row(case, measured, "under 8; quadratic is 16", b / a < 8)


def lines(path: Path) -> int:
    with path.open("rb") as file:
        return sum(
            block.count(b"\n") for block in iter(lambda: file.read(1 << 20), b"")
        )


CASES: dict[str, Case] = {
    **{f"threads-{name}": partial(threads, name) for name in JOBS},
    **{f"interpreter-{name}": partial(interpreter, name) for name in JOBS},
    **{f"library-{name}": partial(library, name) for name in JOBS},
    "memory-spill": spill,
    **{f"memory-tenfold-{name}": partial(tenfold, name) for name in JOBS},
    "memory-collide": collide,
}
