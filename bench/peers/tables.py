"""Compares job files on large tables with the same queries in DuckDB and Polars."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from measure import Row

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
from peers.speed import Case

JOBS = Path(__file__).parents[1] / "jobs"
PARTS = 200_000
SUMMED_ROWS = 50_000_000
SUMMED_FLOATS = 20_000_000
LARGEST_SUMS = ["--sort", "value,key:asc", "--top", "10"]
# Both peers read a CSV's decimals as floats, and Gatefold rounds a mean to six places.
FLOAT_TOLERANCE = 1e-6


def against_faster(
    case: str, ours: Program, peers: list[Program], target: float
) -> Iterator[Row]:
    """The target applies to whichever peer took the least CPU time."""
    fastest, *others = sorted(peers, key=lambda peer: peer.cost.cpu_seconds)
    yield ratios(case, ours, fastest, target)
    yield from (ratios(case, ours, peer) for peer in others)


def tpch_parquet(query: int, target: float, context: CaseContext) -> Iterator[Row]:
    items = context.inputs.tpch("lineitem", "parquet")
    job, tables = [JOBS / f"tpch_q{query}.rs", items], [items]
    options: list[str | Path] = []
    if query == 14:
        tables.append(context.inputs.tpch("part", "parquet"))
        options = ["--table", tables[1], f"-DPARTS={context.inputs.scaled(PARTS)}"]
    case = f"TPC-H Q{query}, scale {context.inputs.scale:g}, Parquet"
    ours, extra_peers = context.ours([*job, *options]), context.extra_peers(input=items)
    duckdb = context.python("DuckDB", f"duckdb_q{query}", *tables)
    run_interleaved(ours, duckdb, *extra_peers)
    require(same_output(ours, duckdb), case, duckdb.name)
    yield ratios(case, ours, duckdb, target)
    yield from extra_peer_ratios(case, ours, extra_peers)


def tpch_csv(query: int, context: CaseContext) -> Iterator[Row]:
    items = context.inputs.tpch("lineitem", "csv")
    case = f"TPC-H Q{query}, scale {context.inputs.scale:g}, CSV"
    ours = context.ours([JOBS / f"tpch_q{query}.rs", items])
    extra_peers = context.extra_peers(input=items)
    peers = [
        context.python("DuckDB", f"duckdb_q{query}", items),
        context.python("Polars", f"polars_q{query}", items),
    ]
    run_interleaved(ours, *peers, *extra_peers)
    for peer in peers:
        require(close_output(ours, peer, FLOAT_TOLERANCE), case, peer.name)
    # From Parquet the same rows have exact decimals, so every digit can be compared.
    typed = context.inputs.tpch("lineitem", "parquet")
    exact = context.python("DuckDB", f"duckdb_q{query}", typed)
    exact.run()
    require(same_output(ours, exact), case, exact.name)
    yield from against_faster(case, ours, peers, 2)
    yield from extra_peer_ratios(case, ours, extra_peers)


def sum_by_key(keys: int, target: float, context: CaseContext) -> Iterator[Row]:
    """Each program gives the ten largest sums, as the peers' printing is not timed."""
    rows = context.inputs.scaled(SUMMED_ROWS)
    table = context.inputs.generated("keyed_values", "parquet", rows, keys)
    case = f"A sum by key, {rows:,} rows of Parquet, {keys:,} keys"
    ours = context.ours([JOBS / "sum_by_key.rs", table, *LARGEST_SUMS])
    extra_peers = context.extra_peers(input=table)
    peers = [
        context.python("DuckDB", "duckdb_largest_sums", table),
        context.python("Polars", "polars_largest_sums", table),
    ]
    run_interleaved(ours, *peers, *extra_peers)
    for peer in peers:
        require(same_output(ours, peer), case, peer.name)
    yield from against_faster(case, ours, peers, target)
    yield from extra_peer_ratios(case, ours, extra_peers)


def float_sum_by_key(keys: int, context: CaseContext) -> Iterator[Row]:
    """Gatefold's sums are exact, and DuckDB's depend on the order of the rows."""
    rows = context.inputs.scaled(SUMMED_FLOATS)
    table = context.inputs.generated("keyed_floats", "parquet", rows, keys)
    case = f"A sum of `f64` by key, {rows:,} rows of Parquet, {keys:,} keys"
    ours = context.ours([JOBS / "float_sum_by_key.rs", table, *LARGEST_SUMS])
    duckdb = context.python("DuckDB", "duckdb_largest_sums", table)
    run_interleaved(ours, duckdb)
    require(close_output(ours, duckdb, FLOAT_TOLERANCE), case, duckdb.name)
    yield ratios(case, ours, duckdb, 1)


CASES: dict[str, Case] = {
    "tpch-parquet-q1": partial(tpch_parquet, 1, 1.5),
    "tpch-parquet-q6": partial(tpch_parquet, 6, 1),
    "tpch-parquet-q14": partial(tpch_parquet, 14, 1),
    "tpch-csv-q1": partial(tpch_csv, 1),
    "tpch-csv-q6": partial(tpch_csv, 6),
    "sums-few": partial(sum_by_key, 1_000, 2),
    "sums-many": partial(sum_by_key, 10_000_000, 1.5),
    "float-sums-few": partial(float_sum_by_key, 1_000),
    "float-sums-many": partial(float_sum_by_key, 2_000_000),
}
