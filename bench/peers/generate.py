"""Writes a seeded input to standard output: generate.py KIND NUMBER... -- [SOURCE...]"""

import gzip
import struct
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy

RANDOM = numpy.random.default_rng(1)
OUT = sys.stdout.buffer
END_OF_NUMBERS = sys.argv.index("--")
# The files of real data that an input is made from.
SOURCES = [Path(name) for name in sys.argv[END_OF_NUMBERS + 1 :]]

CUTS = ["Fair", "Good", "Very Good", "Premium", "Ideal"]
CLARITIES = ["I1", "SI2", "SI1", "VS2", "VS1", "VVS2", "VVS1", "IF"]
DISTINCT_DIAMONDS = 200_000
LINE_BASES = 80
MUTATION_RATE = 0.01
SEQUENCE_BASES = 1_000_000
BLOBS = 64


def steps(count: int, step: int) -> Iterator[int]:
    return (min(step, count - done) for done in range(0, count, step))


def repeat_lines(lines: bytes, size: int) -> None:
    for part in steps(size, len(lines)):
        OUT.write(lines[: lines.rfind(b"\n", 0, part) + 1])


def text(size: int) -> None:
    repeat_lines(b"".join(book.read_bytes() for book in SOURCES), size)


def diamonds(size: int) -> None:
    """Made-up rows with the columns and the quotes of ggplot2's table, as R saves it."""
    names = "carat cut color clarity depth table price x y z"
    OUT.write(",".join(f'"{name}"' for name in names.split()).encode() + b"\n")
    rows = []
    for draws in RANDOM.random((min(DISTINCT_DIAMONDS, size), 7)).tolist():
        weight, cut, colour, clarity, depth, table, worth = draws
        carat = 0.2 + 2.5 * weight**3
        width = 6.4 * carat ** (1 / 3)
        rows.append(
            f'{round(carat, 2):g},"{CUTS[int(5 * cut**0.5)]}",'
            f'"{"DEFGHIJ"[int(7 * colour)]}","{CLARITIES[int(8 * clarity)]}",'
            f"{round(58 + 7 * depth, 1):g},{53 + int(9 * table)},"
            f"{int((3000 + 3000 * worth) * carat**1.5)},"
            f"{round(width, 2):g},{round(width * 1.01, 2):g},{round(width * 0.62, 2):g}\n"
        )
    repeat_lines("".join(rows).encode(), size)


def write_sequence(number: int, letters: bytes) -> None:
    lines = (letters[at : at + LINE_BASES] for at in range(0, len(letters), LINE_BASES))
    OUT.write(b">%d\n%s\n" % (number, b"\n".join(lines)))


def bases(count: int) -> None:
    """Random bases, so that nearly all 21-mers are distinct."""
    letters = numpy.frombuffer(b"ACGT", numpy.uint8)
    for number, length in enumerate(steps(count, SEQUENCE_BASES)):
        drawn = letters[RANDOM.integers(4, size=length, dtype=numpy.uint8)]
        write_sequence(number, drawn.tobytes())


def genomes(count: int) -> None:
    """Real genomes, one after another, and then again until there are enough bases.

    Each repeat is like another strain: one base in a hundred is drawn again at random.
    """
    letters = numpy.frombuffer(b"ACGT", numpy.uint8)
    files = [gzip.decompress(source.read_bytes()) for source in SOURCES]
    real = [b"".join(file.splitlines()[1:]) for file in files]
    number = 0
    while count > 0:
        strain = numpy.frombuffer(real[number % len(real)][:count], numpy.uint8).copy()
        if number >= len(real):
            places = numpy.flatnonzero(RANDOM.random(len(strain)) < MUTATION_RATE)
            strain[places] = letters[RANDOM.integers(4, size=len(places))]
        write_sequence(number, strain.tobytes())
        number, count = number + 1, count - len(strain)


def pixels(height: int, width: int) -> None:
    """A BMP of gradients with noise, whose neighbours are alike as a photograph's are."""
    size = 3 * width * height
    OUT.write(struct.pack("<2sI4xI", b"BM", 54 + size, 54))
    OUT.write(struct.pack("<IiiHH24x", 40, width, height, 1, 24))
    across = numpy.linspace([0, 60, 240], [240, 180, 0], width).astype(numpy.uint8)
    for row in range(height):
        noise = RANDOM.integers(12, size=across.shape, dtype=numpy.uint8)
        OUT.write((across + noise + numpy.uint8(row // 50 % 256)).tobytes())


def points(count: int, dimensions: int) -> None:
    """32-bit floats in blobs that overlap, so that k-means takes over 20 rounds."""
    centres = RANDOM.uniform(-4, 4, (BLOBS, dimensions))
    header = {"descr": "<f4", "fortran_order": False, "shape": (count, dimensions)}
    numpy.lib.format.write_array_header_1_0(OUT, header)
    for rows in steps(count, 1 << 18):
        noise = RANDOM.standard_normal((rows, dimensions))
        drawn = centres[RANDOM.integers(BLOBS, size=rows)] + 1.5 * noise
        OUT.write(drawn.astype("<f4").tobytes())


def matrix(rows: int, columns: int) -> None:
    numpy.save(OUT, numpy.random.default_rng(rows).standard_normal((rows, columns)))


def keyed_values(rows: int, keys: int) -> None:
    """Parquet with Snappy, whose keys and values are uniformly random."""
    import polars

    key = RANDOM.integers(keys, size=rows, dtype=numpy.uint32)
    value = RANDOM.integers(1_000_000, size=rows, dtype=numpy.uint32)
    polars.DataFrame({"key": key, "v": value}).write_parquet(OUT, compression="snappy")


def keyed_floats(rows: int, keys: int) -> None:
    """Parquet with Snappy, whose values have both signs and many orders of magnitude."""
    import polars

    key = RANDOM.integers(keys, size=rows, dtype=numpy.uint32)
    value = RANDOM.standard_normal(rows) * RANDOM.lognormal(0, 3, rows)
    polars.DataFrame({"key": key, "v": value}).write_parquet(OUT, compression="snappy")


def spelled(number: int, letters: str, length: int) -> str:
    base = len(letters)
    return "".join(letters[number // base**at % base] for at in range(length))


def alike_words(count: int) -> None:
    """Distinct words that share their first and their last 16 bytes."""
    for number in range(count):
        print("a" * 16, spelled(number, "abcdefghijklmnop", 7), "z" * 16, sep="")


def alike_kmers(count: int) -> None:
    """Distinct 32-mers that share their first and their last 9 bases."""
    for number in range(count):
        print(">\n", "A" * 9, spelled(number, "ACGT", 14), "A" * 9, sep="")


def alike_numbers(count: int) -> None:
    """Distinct keys whose low 36 bits are zeros."""
    print("key")
    for number in RANDOM.permutation(count).tolist():
        print(number << 36)


def requests(size: int) -> None:
    """A web server's access log, in which one request in fifty fails."""
    folders = ["api/orders", "api/users", "static/images", "checkout", "search", "help"]
    agents = [
        "curl/8.5.0",
        "Mozilla/5.0 (X11; Linux x86_64) Gecko/20100101 Firefox/128.0",
    ]
    lines = []
    for number, draw in enumerate(RANDOM.integers(1 << 62, size=100_000).tolist()):
        host = ".".join(str(draw >> shift & 255) for shift in (0, 8, 16, 24))
        method = "POST" if draw % 7 == 0 else "GET"
        path = f"/{folders[draw % 601 % 6]}/{draw >> draw % 59:x}"
        status = 503 if draw % 50 == 1 else 200
        lines.append(
            f"{host} - - [05/Mar/2024:14:{number // 60 % 60:02}:{number % 60:02} +0000] "
            f'"{method} {path} HTTP/1.1" {status} {draw % 99_991} "-" "{agents[draw % 11 > 2]}"\n'
        )
    repeat_lines("".join(lines).encode(), size)


def names(rows: int, distinct: int) -> list[str]:
    """Names of 4 to 32 letters, each as likely as another."""
    letters = RANDOM.integers(97, 123, size=(distinct, 32), dtype=numpy.uint8)
    lengths = RANDOM.integers(4, 33, size=distinct).tolist()
    known = [row.tobytes()[:length].decode() for row, length in zip(letters, lengths)]
    return [known[at] for at in RANDOM.integers(distinct, size=rows).tolist()]


def names_csv(rows: int, distinct: int) -> None:
    OUT.write(b"name,row\n")
    OUT.writelines(
        f"{name},{row}\n".encode() for row, name in enumerate(names(rows, distinct))
    )


def names_parquet(rows: int, distinct: int) -> None:
    import polars

    table = polars.DataFrame({"name": names(rows, distinct)})
    table.write_parquet(OUT, compression="snappy")


if __name__ == "__main__":
    globals()[sys.argv[1]](*map(int, sys.argv[2:END_OF_NUMBERS]))
