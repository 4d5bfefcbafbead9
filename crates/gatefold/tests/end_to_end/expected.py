"""What each job in examples/ must print: expected.py JOB INPUT [TABLE...]."""

import csv
import math
import re
import struct
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

Rows = Iterator[tuple[object, ...]]
CENT = Decimal("0.01")


def table(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


def accounts(customers: Path, orders: Path) -> Rows:
    names = {int(row["id"]): row["name"] for row in table(customers)}
    placed = defaultdict(list)
    for row in table(orders):
        placed[int(row["customer"])].append(row)
    yield "key", "name", "orders", "spent", "last_order"
    for key in sorted(names.keys() | placed.keys()):
        spent = sum((Decimal(row["total"] or 0) for row in placed[key]), 0 * CENT)
        last = max((row["placed"] + "T00:00:00Z" for row in placed[key]), default="")
        yield key, names.get(key, ""), len(placed[key]), spent, last


def api_traffic(log: Path) -> Rows:
    sizes = defaultdict(list)
    line = r'\[(.*?)\] "\S+ /api\S* \S+" (\d+) (\S+)'
    for time, status, size in re.findall(line, log.read_text("utf-8")):
        utc = datetime.strptime(time, "%d/%b/%Y:%H:%M:%S %z").astimezone(timezone.utc)
        sizes[f"{utc:%Y-%m-%dT%H}:00:00Z", status].append(int(size.replace("-", "0")))
    yield "hour", "status", "requests", "bytes"
    for key, found in sorted(sizes.items()):
        yield *key, len(found), sum(found)


def sales(path: Path, stores: Path) -> Rows:
    regions = {row["store"]: row["region"] for row in table(stores)}
    groups = defaultdict(list)
    for row in table(path):
        groups[regions.get(row["store"], ""), row["date"][:7]].append(row)
    yield "region", "month", "revenue", "average_price"
    for (region, month), rows in sorted(groups.items()):
        sold = [
            (Decimal(r["price"]), int(r["quantity"] or 0)) for r in rows if r["price"]
        ]
        revenue = sum((price * quantity for price, quantity in sold), 0 * CENT)
        prices = sum((price for price, _ in sold), 0 * CENT)
        average = (prices / len(sold)).quantize(CENT, ROUND_HALF_UP) if sold else ""
        yield region, f"{month}-01T00:00:00Z", revenue, average


def large_orders(path: Path) -> Rows:
    yield "id", "customer", "worth"
    for row in table(path):
        worth = Decimal(row["price"]).quantize(CENT) * int(row["quantity"])
        worth *= 1 - Decimal(row["discount"])
        if worth >= 1000:
            yield row["id"], row["customer"], worth


def latencies(path: Path) -> Rows:
    methods, starts = ["Get", "Post", "Delete"], defaultdict(list)
    for row in table(path):
        start, end = (datetime.fromisoformat(row[it][:-1]) for it in ("start", "end"))
        micros = (end - start) // timedelta(microseconds=1)
        below = 10 ** len(str(micros)) if micros else 1
        starts[methods.index(row["method"].title()), below].append(row["start"])
    yield "method", "below_micros", "requests", "first"
    for (method, below), found in sorted(starts.items()):
        if len(found) > 1:
            yield methods[method], below, len(found), min(found)


def local_revenue(items: Path, *paths: Path) -> Rows:
    orders, customers, suppliers, nations, regions = (
        {next(iter(row.values())): row for row in table(path)} for path in paths
    )
    revenue: dict[str, Decimal] = defaultdict(Decimal)
    for row in table(items):
        try:
            row |= orders[row["l_orderkey"]] | suppliers[row["l_suppkey"]]
            row |= customers[row["o_custkey"]] | nations[row["s_nationkey"]]
            row |= regions[row["n_regionkey"]]
        except KeyError:
            continue
        is_local = row["c_nationkey"] == row["s_nationkey"]
        if is_local and row["r_name"] == "ASIA" and row["o_orderdate"][:4] == "1994":
            share = 1 - Decimal(row["l_discount"])
            revenue[row["n_name"]] += Decimal(row["l_extendedprice"]) * share
    yield "key", "revenue"
    yield from sorted(revenue.items())


def sensors(path: Path) -> Rows:
    channels = defaultdict(list)
    for tick, channel, level in struct.iter_unpack("<IHh", path.read_bytes()):
        channels[channel].append((tick, level))
    yield "key", "energy", "peak", "last_tick"
    for channel, readings in sorted(channels.items()):
        ticks, levels = zip(*readings, strict=True)
        yield channel, sum(x * x for x in levels), max(map(abs, levels)), max(ticks)


def spread(path: Path) -> Rows:
    groups = defaultdict(list)
    for row in table(path):
        groups[row["group"]].append(float(row["x"]))
    yield "key", "value_0", "value_1"
    for group, values in sorted(groups.items()):
        count, total = len(values), math.fsum(values)
        squares = math.fsum(x * x for x in values)
        deviation = math.sqrt((squares - total * (total / count)) / (count - 1))
        yield group, *(repr(x).removesuffix(".0") for x in (total / count, deviation))


def markers(fastq: Path, panel: Path) -> Rows:
    yield "file", "sequence", "marker", "value"
    for number, bases in enumerate(fastq.read_text("utf-8").upper().splitlines()[1::4]):
        strands = bases + " " + bases[::-1].translate(str.maketrans("ACGT", "TGCA"))
        counts: Counter[str] = Counter()
        for row in table(panel):
            counts[row["name"]] += len(re.findall(f"(?={row['kmer']})", strands))
        for name, count in sorted((+counts).items()):
            yield 0, number, name, count


def crawlers(path: Path) -> Rows:
    statuses = defaultdict(list)
    for line in path.read_text().splitlines():
        parts = line.split('"')
        if re.search("(?i)bot[/;)]|crawler|spider", parts[5]):
            statuses[parts[5]].append(parts[2].split()[0])
    yield "agent", "requests", "not_found"
    for agent, found in sorted(statuses.items()):
        yield agent, len(found), found.count("404")


def keywords(log: Path, listed: Path) -> Rows:
    longest_first = sorted(listed.read_bytes().split(b"\n"), key=len, reverse=True)
    search = b"(?=(" + b"|".join(map(re.escape, longest_first)) + b"))"
    offsets = defaultdict(list)
    for found in re.finditer(search, log.read_bytes()):
        offsets[found[1].decode()].append(found.start())
    yield "keyword", "count", "first_offset"
    for keyword, places in sorted(offsets.items()):
        yield keyword, len(places), places[0]


def gc_content(fastq: Path) -> Rows:
    lines = fastq.read_text("utf-8").splitlines()
    reads: dict[str, str] = defaultdict(str)
    for heading, bases in zip(lines[::4], lines[1::4], strict=True):
        reads[heading[1:].split()[0]] += bases.upper()
    yield "read", "bases", "gc"
    for name, bases in sorted(reads.items()):
        share = Decimal(bases.count("G") + bases.count("C")) / max(len(bases), 1)
        yield (
            name,
            len(bases),
            share.quantize(CENT / 10, ROUND_HALF_UP) if bases else "",
        )


def trusted_kmers(fastq: Path) -> Rows:
    lines = fastq.read_text("utf-8").splitlines()
    counts: Counter[str] = Counter()
    for bases, qualities in zip(lines[1::4], lines[3::4], strict=True):
        scored = zip(bases.upper(), qualities, strict=True)
        masked = "".join(
            base if ord(score) - 33 >= 20 else "N" for base, score in scored
        )
        for kmer in re.findall("(?=([ACGT]{5}))", masked):
            counts[min(kmer, kmer[::-1].translate(str.maketrans("ACGT", "TGCA")))] += 1
    yield "key", "value"
    yield from sorted(counts.items())


def word_lengths(path: Path) -> Rows:
    words = re.findall(r"[^\W\d_]+", path.read_text("utf-8"))
    yield "key", "value"
    yield from sorted(Counter(len(word.lower().encode()) for word in words).items())


if __name__ == "__main__":
    for cells in globals()[sys.argv[1]](*map(Path, sys.argv[2:])):
        print(*cells, sep="\t")
