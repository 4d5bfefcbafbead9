"""The other stock jobs' simulated rates on a 64-bit bus, and whether k-means fits."""

import random
import struct
from collections.abc import Iterator
from pathlib import Path

from measure import Bench, Command, Row, at_least

RECORD_BYTES = 2_000_000
CENTROIDS = [16, 32, 48]
POINTS_PER_CYCLE = {4: 0.9, 6: 0.6, 8: 0.45}
PATTERNS = ["the", "Prince", "e", "ing ", "Natasha", "war", "and the", "  "]


def one_colour_bitmap(side: int) -> bytes:
    """A square BMP. `side` must be a multiple of 4, so that rows need no padding."""
    size = 3 * side * side
    file_header = struct.pack("<2sI4xI", b"BM", 54 + size, 54)
    image_header = struct.pack("<IiiHH24x", 40, side, side, 1, 24)
    return file_header + image_header + b"\x20\x80\xe0" * (side * side)


def streams(bench: Bench) -> Iterator[Row]:
    side = 1024
    image = bench.write(one_colour_bitmap(side))
    rate = side * side / bench.simulate(["histogram", image])["cycles"]
    yield at_least("`histogram`, one colour", rate, 2, "pixels a cycle")

    genome = bench.data / "dna/ecoli_MG1655.fa.gz"
    stats = bench.simulate(["kmers", "-k", "6", genome])
    bases = stats["records"] + 5
    yield at_least("`kmers -k 6`, E. coli", bases / stats["cycles"], 2, "bases a cycle")

    stats = bench.simulate(["dna", genome, "--reference", bench.data / "dna/lambda.fa"])
    case = "`dna`, E. coli against lambda"
    yield at_least(case, bases / stats["cycles"], 2, "bases a cycle")

    patterns = [word for pattern in PATTERNS for word in ("-e", pattern)]
    book = bench.data / "text/en_war_and_peace.txt"
    stats = bench.simulate(["match", book, *patterns])
    rate = stats["input_bytes"] / stats["cycles"]
    yield at_least("`match`, 8 patterns", rate, 4, "bytes a cycle")


def kmeans(centroids: int, dimensions: int) -> tuple[str, Command]:
    """The case's name and the job's arguments, for k-means of this size."""
    columns = ",".join(f"x{axis}" for axis in range(dimensions))
    job = ["kmeans", "-k", str(centroids), "--bits", "16", "--columns", columns]
    return f"`kmeans`, {centroids} centroids, {dimensions} dimensions", job


def random_points(bench: Bench, dimensions: int) -> Path:
    numbers = random.Random(dimensions)
    rows = [[f"x{axis}" for axis in range(dimensions)]]
    for _ in range(RECORD_BYTES // (2 * dimensions)):
        rows.append([str(numbers.randrange(60_000)) for _ in range(dimensions)])
    return bench.write("\n".join(map(",".join, rows)).encode())


def kmeans_rates(bench: Bench) -> Iterator[Row]:
    for dimensions, target in POINTS_PER_CYCLE.items():
        points = random_points(bench, dimensions)
        for centroids in CENTROIDS:
            case, job = kmeans(centroids, dimensions)
            one_round: Command = [*job, points, "--iterations", "1"]
            stats = bench.simulate(one_round, ["--device", "xc7z045"])
            rate = stats["records"] / stats["cycles"]
            yield at_least(case, rate, target, "points a cycle")


def kmeans_fit(bench: Bench) -> Iterator[Row]:
    for dimensions in POINTS_PER_CYCLE:
        for centroids in CENTROIDS:
            case, job = kmeans(centroids, dimensions)
            report = bench.synthesise(job)
            area = "{lut:,} LUT, {ff:,} FF, {dsp} DSP".format(**report["synthesis"])
            measured = f"{area}, fold {report['fold']}"
            yield Row(case, measured, "fits xc7z020", report["fits"])
