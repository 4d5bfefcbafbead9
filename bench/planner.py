"""The planner's estimates against Yosys, and its predicted cycles against simulation.

None of these jobs is among those that scripts/fit-costs fits the unit costs to.
"""

import random
from collections.abc import Iterator
from pathlib import Path

from measure import Bench, Command, Row, run, under
from stock import PATTERNS, kmeans, one_colour_bitmap

EXAMPLES = Path(__file__).parents[1] / "examples"
TOLERANCES = {"lut": 0.15, "ff": 0.15, "bram36": 0.1, "dsp": 0.1, "cycles": 0.1}


def cases(bench: Bench) -> Iterator[tuple[str, Command, Command]]:
    """Each job's name, the job with its options, and its input."""
    numbers = random.Random(1)
    book, phage = bench.data / "text/en_pride.txt", bench.data / "dna/lambda.fa"
    genome = bench.data / "dna/ecoli_MG1655.fa.gz"
    yield "`wordcount`", ["wordcount"], [book]
    yield "`kmers -k 8`", ["kmers", "-k", "8"], [genome]
    image = bench.write(one_colour_bitmap(256))
    yield "`histogram`, one colour", ["histogram"], [image]
    patterns = [word for pattern in PATTERNS[:4] for word in ("-e", pattern)]
    yield "`match`, 4 patterns", ["match", *patterns], [book]
    aligned = ["dna", "--aligned", "--block", "16", "-k", "6"]
    yield "`dna --aligned`, 16 by 6", aligned, [phage, "--reference", phage]
    rows = [[str(numbers.randrange(60_000)) for _ in range(4)] for _ in range(20_000)]
    points = bench.write("\n".join(["x0,x1,x2,x3", *map(",".join, rows)]).encode())
    yield *kmeans(16, 4), [points, "--iterations", "1"]
    capture = bench.write(numbers.randbytes(400_000), name="capture.bin")
    yield "`examples/sensors.rs`", [EXAMPLES / "sensors.rs"], [capture]
    aligned = ["dna", "--aligned", "--block", "32", "-k", "8"]
    yield "`dna --aligned`, 32 by 8", aligned, [phage, "--reference", phage]
    long_words = " ".join(
        "".join(numbers.choices("abc", k=40 if numbers.random() < 0.02 else 4))
        for _ in range(50_000)
    )
    text = bench.write(long_words.encode(), name="long.txt")
    plain = ["wordcount", "--reducers", "3", "--no-combiner"]
    yield f"`{' '.join(plain)}`, 2% long words", plain, [text, "--split-size", "64K"]
    splits: Command = [book, "--split-size", "256K"]
    for flags in ["--reducers 4", "--sealed", "--sealed --reducers 4"]:
        yield f"`wordcount {flags}`", ["wordcount", *flags.split()], splits


def compare(case: str, what: str, planned: float, measured: float) -> Row:
    error, tolerance = (planned - measured) / max(measured, 1), TOLERANCES[what]
    unit = what if what == "cycles" else what.upper()
    figures = f"{measured:,.12g} {unit}; planned {planned:,.12g} ({error:+.1%})"
    return Row(case, figures, f"within {tolerance:.0%}", abs(error) <= tolerance)


def accuracy(bench: Bench) -> Iterator[Row]:
    case, job = kmeans(48, 8)
    planned = run([bench.gatefold, "plan", *job, "--sealed", "--reducers", "4"])
    case += ", sealed mapper and reducer"
    yield under(case, round(planned.cpu_seconds, 2), 2, "CPU seconds to plan")
    for case, job, inputs in cases(bench):
        report = bench.synthesise(job)
        roles = {"": report}
        if "reducer" in report:
            roles = {", mapper": report, ", reducer": report["reducer"]}
        for role, design in roles.items():
            for resource, measured in design["synthesis"].items():
                if measured or design["estimate"][resource]:
                    planned = design["estimate"][resource]
                    yield compare(case + role, resource, planned, measured)
        stats = bench.simulate([*job, *inputs])
        yield compare(case, "cycles", stats["predicted_cycles"], stats["cycles"])
