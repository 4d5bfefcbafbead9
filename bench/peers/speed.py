"""Compares each job with the programs that people would otherwise use for it."""

import json
import random
import re
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from measure import Command, Row, under

from peers.comparison import (
    CaseContext,
    Program,
    close_output,
    extra_peer_ratios,
    ratios,
    require,
    run_interleaved,
    same_output,
)

Case = Callable[[CaseContext], Iterator[Row]]

EXAMPLE_JOB = Path(__file__).parents[2] / "examples" / "diamonds.rs"
ROUNDS = 20
# Rounding moves the points near a border to another cluster, and later rounds amplify
# that. The effect is larger when there are fewer points.
KMEANS_TOLERANCE = 0.02
# No two matches can overlap, because ripgrep would count only one of them.
PATTERNS = ["Prince", "Natasha", "Holmes", "Alice", "Darcy", "Tom", "which", "Werther"]

MILLIONS_OF_BASES = [13, 50]
KMER_HEADING = "kmer\tcount\n"
KMC = r"""
kmc -k"$1" -t"$threads" -ci1 -cs1000000000 -fm -hp "$3" "$2" "$work/db" "$work" >/dev/null
kmc_tools -t"$threads" -hp transform "$work/db" dump -s /dev/fd/1
"""

JELLYFISH = r"""
jellyfish count -m "$1" -t "$threads" -s "$3" -C -o "$work/db" "$2"
jellyfish dump -c -t "$work/db" | sort --parallel "$threads" -S 4G -T "$work"
"""


def megabytes(path: Path) -> str:
    return f"{path.stat().st_size / 1e6:,.0f} MB"


def wordcount(context: CaseContext) -> Iterator[Row]:
    text = context.inputs.text()
    case = f"Word count, {megabytes(text)}"
    ours, extra_peers = (
        context.ours(["wordcount", text]),
        context.extra_peers(input=text),
    )
    cheapest = context.python("DuckDB", "duckdb_cheapest_words", text)
    run_interleaved(ours, cheapest, *extra_peers)
    exact = context.python("DuckDB", "duckdb_exact_words", text)
    exact.run()
    require(same_output(ours, exact), case, exact.name)
    yield ratios(case, ours, cheapest, 14)
    yield under(case, round(ours.cost.peak_bytes / 1e6), 150, "MB of memory")
    yield from extra_peer_ratios(case, ours, extra_peers)


def kmeans_job(context: CaseContext, dimensions: int, k: int) -> Command:
    points, init = (
        context.inputs.points(dimensions),
        context.inputs.centres(k, dimensions),
    )
    rounds = ["--iterations", str(ROUNDS), "--tolerance", "0"]
    return ["kmeans", points, "--init", init, *rounds]


def kmeans(
    dimensions: int, k: int, targets: list[float], context: CaseContext
) -> Iterator[Row]:
    points, init = (
        context.inputs.points(dimensions),
        context.inputs.centres(k, dimensions),
    )
    case = f"K-means, {dimensions} dimensions, {k} centroids"
    stats = context.folder / "stats.json"
    widths = []
    for bits in [[], ["--bits", "16"]]:
        job = kmeans_job(context, dimensions, k)
        widths.append(context.ours([*job, *bits, "--stats", stats]))
        if json.loads(stats.read_text())["iterations"] != ROUNDS:
            sys.exit(f"error: {case}: it settled before round {ROUNDS}; raise --scale")
    sklearn = context.python(
        "scikit-learn", "sklearn_kmeans", points, init, str(ROUNDS)
    )
    faiss = context.python("faiss", "faiss_kmeans", points, init, str(ROUNDS))
    extra_peers = context.extra_peers(input=points, init=init, k=k)
    run_interleaved(*widths, sklearn, faiss, *extra_peers)
    tolerance = KMEANS_TOLERANCE / context.inputs.scale
    for ours, suffix, target in zip(widths, ["", ", `--bits 16`"], targets):
        for peer in [sklearn, faiss]:
            require(close_output(ours, peer, tolerance), case + suffix, peer.name)
        yield ratios(case + suffix, ours, sklearn, target)
        yield ratios(case + suffix, ours, faiss)
    yield from extra_peer_ratios(case, widths[0], extra_peers)


def kmc(context: CaseContext, k: int, bases: Path, memory: str) -> Program:
    return context.shell("KMC", KMC, str(k), bases, memory)


def kmers(k: int, millions: int, target: float, context: CaseContext) -> Iterator[Row]:
    bases = context.inputs.genomes(millions * 10**6)
    case = f"K-mers, k = {k}, {megabytes(bases)} of E. coli"
    ours = context.ours(["kmers", "-k", str(k), bases])
    in_memory = kmc(context, k, bases, "-r")
    extra_peers = context.extra_peers(input=bases, k=k)
    run_interleaved(ours, in_memory, *extra_peers)
    require(same_output(ours, in_memory, KMER_HEADING), case, in_memory.name)
    yield ratios(case, ours, in_memory, target)
    # Jellyfish takes many times as long as KMC, so it gets one trial on the smaller input.
    if millions == min(MILLIONS_OF_BASES):
        slots = str(min(4**k, bases.stat().st_size))
        jellyfish = context.shell("Jellyfish", JELLYFISH, str(k), bases, slots)
        jellyfish.run()
        require(same_output(ours, jellyfish, KMER_HEADING), case, jellyfish.name)
        yield ratios(case, ours, jellyfish)
    yield from extra_peer_ratios(case, ours, extra_peers)


def histogram(context: CaseContext) -> Iterator[Row]:
    image = context.inputs.pixels()
    case = f"Histogram, {megabytes(image)}"
    ours, extra_peers = (
        context.ours(["histogram", image]),
        context.extra_peers(input=image),
    )
    pillow = context.python("Pillow", "pillow_histogram", image)
    run_interleaved(ours, pillow, *extra_peers)
    require(same_output(ours, pillow), case, pillow.name)
    yield ratios(case, ours, pillow, 3.5)
    yield from extra_peer_ratios(case, ours, extra_peers)


def csv(context: CaseContext) -> Iterator[Row]:
    table = context.inputs.diamonds()
    case = f"`diamonds.rs`, {megabytes(table)} of CSV"
    ours, extra_peers = (
        context.ours([EXAMPLE_JOB, table]),
        context.extra_peers(input=table),
    )
    duckdb = context.python("DuckDB", "duckdb_prices", table)
    polars = context.python("Polars", "polars_prices", table)
    run_interleaved(ours, duckdb, polars, *extra_peers)
    for peer in [duckdb, polars]:
        require(same_output(ours, peer), case, peer.name)
    yield ratios(case, ours, duckdb, 1)
    yield ratios(case, ours, polars)
    yield from extra_peer_ratios(case, ours, extra_peers)


def more_patterns(books: list[Path], count: int) -> list[str]:
    """Random words of five letters or more, no two of whose matches overlap in the books."""
    text = b"".join(book.read_bytes() for book in books)
    words = sorted(set(re.findall(rb"[A-Za-z]{5,}", text)))
    random.Random(1).shuffle(words)
    chosen: list[str] = []
    covered: set[int] = set()
    for word in words:
        offsets: list[int] = []
        start = -1
        while (start := text.find(word, start + 1)) >= 0:
            offsets += range(start, start + len(word))
        if len(set(offsets) - covered) == len(offsets):
            covered.update(offsets)
            chosen.append(word.decode())
        if len(chosen) == count:
            break
    return chosen


def match(number: int, context: CaseContext) -> Iterator[Row]:
    text, patterns = context.inputs.text(), context.folder / "patterns.txt"
    is_few = number == len(PATTERNS)
    listed = (
        PATTERNS if is_few else more_patterns(context.inputs.sources["text"], number)
    )
    patterns.write_text("".join(f"{pattern}\n" for pattern in listed))
    case = f"`match`, {len(listed):,} patterns, {megabytes(text)}"
    ours = context.ours(["match", "-f", patterns, text])
    count = ["rg", "--no-config", "--count-matches", "--include-zero", "-F"]
    ripgrep = context.program(
        "ripgrep", [*count, f"-j{context.threads}", "-f", patterns, text]
    )
    extra_peers = context.extra_peers(input=text, patterns=patterns)
    run_interleaved(ours, ripgrep, *extra_peers)
    total = sum(map(int, ours.answer.read_text().split()[3::2]))
    require(total == int(ripgrep.answer.read_text()), case, ripgrep.name)
    yield ratios(case, ours, ripgrep, 1)
    yield from extra_peer_ratios(case, ours, extra_peers)


CASES: dict[str, Case] = {
    "wordcount": wordcount,
    "kmeans-4x16": partial(kmeans, 4, 16, [6, 6]),
    "kmeans-8x48": partial(kmeans, 8, 48, [4, 4]),
    **{
        f"kmers-{k}-{millions}m": partial(kmers, k, millions, target)
        for k, target in [(10, 5), (21, 3)]
        for millions in MILLIONS_OF_BASES
    },
    "histogram": histogram,
    "csv": csv,
    "match-8": partial(match, 8),
    "match-1000": partial(match, 1000),
}
