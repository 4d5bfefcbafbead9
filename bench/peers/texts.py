"""Measures jobs on text of any length: lines against ripgrep, and `Str` against `Text`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from measure import Row

from peers.comparison import CaseContext, ratios, require, run_interleaved, same_output
from peers.speed import Case, megabytes

JOBS = Path(__file__).parents[1] / "jobs"
# Gatefold may take 1.5 times as long.
TARGET = round(1 / 1.5, 2)


def lines(kind: str, pattern: str, context: CaseContext) -> Iterator[Row]:
    inputs = context.inputs
    is_log = kind == "log"
    size = inputs.scaled(200_000_000)
    text = inputs.generated("requests", "log", size) if is_log else inputs.text()
    case = f"Lines that match `{pattern}`, {megabytes(text)} of {kind}"
    ours = context.ours([JOBS / "matching_lines.rs", text, "-D", f"PATTERN={pattern}"])
    count = ["rg", "--no-config", "--count", "--include-zero", f"-j{context.threads}"]
    ripgrep = context.program("ripgrep", [*count, "-e", pattern, text])
    run_interleaved(ours, ripgrep)
    total = sum(map(int, ours.answer.read_text().split()[1:]))
    require(total == int(ripgrep.answer.read_text()), case, ripgrep.name)
    yield ratios(case.replace("|", "\\|"), ours, ripgrep, TARGET)


def keys(ending: str, distinct: int, context: CaseContext) -> Iterator[Row]:
    rows = context.inputs.scaled(5_000_000)
    table = context.inputs.generated(f"names_{ending}", ending, rows, distinct)
    case = f"Count by {distinct:,} `Str` keys, {megabytes(table)} of {ending}"
    job = JOBS / "count_by_name.rs"
    ours = context.ours([job, table])
    fixed = replace(
        context.ours([job, table, "-D", "Name=Text<32>"]), name="`Text<32>`"
    )
    run_interleaved(ours, fixed)
    require(same_output(ours, fixed), case, fixed.name)
    yield ratios(case, ours, fixed, TARGET)


CASES: dict[str, Case] = {
    "lines-literal": partial(lines, "log", "/checkout/"),
    "lines-errors": partial(lines, "log", r'"(GET|POST) /api/\S+ HTTP/1\.[01]" 5\d\d '),
    "lines-classes": partial(lines, "log", "[a-z]{6}[0-9]{5}"),
    "lines-prose": partial(lines, "prose", r"(?i)sherlock|Mr\. [A-Z]\w+"),
    "str-csv-few": partial(keys, "csv", 1_000),
    "str-csv-many": partial(keys, "csv", 1_000_000),
    "str-parquet-few": partial(keys, "parquet", 1_000),
    "str-parquet-many": partial(keys, "parquet", 1_000_000),
}
