"""The 18 problem sizes in the privacy-preserving MapReduce paper, with its designs."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

from measure import Bench, Command
from stock import kmeans

PLANNERS = ["published", "best"]
SPLITS = 4
SPLIT_BYTES = 48 << 10
# One size is also run on longer tasks, to show what the short ones' fixed cycles add.
LONG_SIZE = "DNA 48x6"
LONG_SPLIT_BYTES = 16 * SPLIT_BYTES

# The paper's divisors, as i/j, in the order of the loops below.
KMEANS_COMBINED = {4: [3, 5, 7], 6: [3, 6, 9], 8: [4, 8, 12]}
DNA_REDUCERS = {16: [2, 1, 1], 32: [3, 3, 3], 48: [4, 5, 5]}


@dataclass(frozen=True)
class Size:
    """A job, what its input is made from, and the divisors (i, j) that the paper gives."""

    name: str
    job: Command
    dimensions: int | None
    paper: dict[str, tuple[int, int]]


def sizes() -> Iterator[Size]:
    for dimensions, divisors in KMEANS_COMBINED.items():
        for centroids, i in zip([16, 32, 48], divisors):
            reducer = (1 if centroids == 16 else 2, 1)
            paper = {"mapper": (1, 1), "reducer": reducer, "combined": (i, 1)}
            job = kmeans(centroids, dimensions)[1]
            yield Size(f"k-means {centroids}x{dimensions}", job, dimensions, paper)
    for block, divisors in DNA_REDUCERS.items():
        for string, i in zip([6, 8, 10], divisors):
            mapper = (1, 1 if block == 16 else 2)
            paper = {"mapper": mapper, "reducer": (i, 1), "combined": (1, 1)}
            job = ["dna", "--aligned", "--block", str(block), "-k", str(string)]
            yield Size(f"DNA {block}x{string}", job, None, paper)


def inputs(bench: Bench, size: Size, split_bytes: int) -> Command:
    """Seeded input of SPLITS splits, and the flags for one pass over it."""
    numbers, record_bytes = random.Random(1), SPLITS * split_bytes
    flags = ["--split-size", str(split_bytes)]
    if size.dimensions is None:
        # A record pairs each base of the sample with one of the reference.
        reference = numbers.choices("ACGT", k=record_bytes // 2)
        sample = [base if numbers.random() > 0.02 else "A" for base in reference]
        sample_file, reference_file = (
            bench.write(f">one\n{''.join(bases)}\n".encode(), name=name)
            for name, bases in [("sample.fa", sample), ("reference.fa", reference)]
        )
        return [sample_file, "--reference", reference_file, *flags]
    rows = [[f"x{axis}" for axis in range(size.dimensions)]]
    for _ in range(record_bytes // (2 * size.dimensions)):
        rows.append([str(numbers.randrange(60_000)) for _ in rows[0]])
    points = bench.write("\n".join(map(",".join, rows)).encode())
    return [points, "--iterations", "0", *flags]
