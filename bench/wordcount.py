"""Word count: the simulated and synthesised worker, and the CPU beside DuckDB."""

import sys
from collections.abc import Iterator

from measure import Bench, Command, Row, at_least, at_most, run, under

CPU_INPUT_BYTES = 200_000_000
THREADS = 2
TRIALS = 3

WIDE_WORKER = ["--bus-bits", "128", "--device", "xc7z045"]

# DuckDB gets a process of its own, so that it is timed as Gatefold is.
DUCKDB = """
import sys, duckdb
config = {"threads": sys.argv[1], "autoinstall_known_extensions": False}
database = duckdb.connect(config=config)
database.execute("SET enable_progress_bar = false")
print("word", "count", sep="\\t")
for row in database.execute(sys.argv[2], [sys.argv[3]]).fetchall():
    print(*row, sep="\\t")
"""

COUNT_QUERY = """
SELECT word, count(*) AS n FROM (
    SELECT unnest({words}) AS word
    FROM read_csv(?, columns = {{'line': 'VARCHAR'}}, delim = e'\\x01', quote = '',
                  escape = '', header = false, auto_detect = false)
) GROUP BY word ORDER BY n DESC, word {limit}
"""

# The cheapest query leaves punctuation on its words. The exact one only checks ours.
CHEAPEST_QUERY = COUNT_QUERY.format(
    words="string_split(lower(line), ' ')", limit="LIMIT 10"
)
EXACT_QUERY = COUNT_QUERY.format(
    words=r"regexp_extract_all(nfc_normalize(lower(line)), '[\p{L}\p{M}]+')", limit=""
)


def hardware(bench: Bench) -> Iterator[Row]:
    case = "64-bit bus, xc7z020"
    narrow, area = (
        bench.simulate(["wordcount", *bench.books()]),
        bench.synthesise(["wordcount"])["synthesis"],
    )
    rate = narrow["input_bytes"] / narrow["cycles"]
    yield at_least(case, rate, 7, "bytes a cycle")
    yield at_most(case, area["lut"], 15_000, "LUT")
    yield at_most(case, area["bram36"], 70, "BRAM36")

    case = "128-bit bus, xc7z045"
    wide = bench.simulate(["wordcount", *bench.books()], WIDE_WORKER)
    area = bench.synthesise(["wordcount", *WIDE_WORKER])["synthesis"]
    yield at_least(case, wide["input_bytes"] / wide["cycles"], 13, "bytes a cycle")
    yield under(case, area["lut"], 40_557, "LUT")
    yield under(case, area["bram36"], 104, "BRAM36")

    for bits, stats in [(64, narrow), (128, wide)]:
        case = f"Pairs out, {bits}-bit bus"
        share = stats["pairs_out"] / stats["pairs_mapped"]
        yield Row(case, f"{share:.1%} of those mapped", "at most 12%", share <= 0.12)

    # A character that the cut would split is replaced by spaces.
    start = bench.books()[0].read_bytes()[:8000].decode(errors="ignore").encode()
    cycles = bench.simulate(["wordcount", bench.write(start.ljust(8000))])["cycles"]
    yield at_most("An 8,000-byte input", cycles, 6_000, "cycles")

    cycles = bench.simulate(["wordcount", bench.write(b"the ", 1_000_000)])["cycles"]
    yield at_most("`the` a million times", cycles, 1_010_000, "cycles")


def cpu(bench: Bench) -> Iterator[Row]:
    text = b"".join(book.read_bytes() for book in bench.books())
    path = bench.write(text, -(-CPU_INPUT_BYTES // len(text)))
    megabytes, threads = path.stat().st_size / 1e6, str(THREADS)
    count: Command = [bench.gatefold, "run", "wordcount", path, "--threads", threads]
    duckdb: Command = [sys.executable, "-X", "utf8", "-c", DUCKDB, threads]

    # This also fills the cache of compiled jobs.
    if run(count).output != run([*duckdb, EXACT_QUERY, path]).output:
        sys.exit("error: the counts differ from DuckDB's")
    # They take turns, so that a busy machine slows both.
    cheapest: Command = [*duckdb, CHEAPEST_QUERY, path]
    trials = [(run(count), run(cheapest)) for _ in range(TRIALS)]
    start_up = run([*duckdb, "SELECT ?", ""]).cpu_seconds
    ours = megabytes / min(trial.cpu_seconds for trial, _ in trials)
    theirs = megabytes / (min(trial.cpu_seconds for _, trial in trials) - start_up)
    peak = max(trial.peak_bytes for trial, _ in trials)

    case = f"CPU, {megabytes:.0f} MB"
    unit = f"times DuckDB ({ours:.0f} against {theirs:.0f} MB a CPU second)"
    yield at_least(case, ours / theirs, 6, unit)
    yield under(case, round(peak / 1e6), 150, "MB of memory")
