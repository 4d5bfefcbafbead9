"""Compares `regress`, `pca` and `matmul` with NumPy."""

import math
from array import array
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import Row, under

from peers.comparison import (
    CaseContext,
    Program,
    close_output,
    extra_peer_ratios,
    ratios,
    require,
    run_interleaved,
)
from peers.speed import Case, megabytes

TOLERANCE = 1e-7
WIDE_ROWS, WIDE_COLUMNS = 2_000, 250


def close_tables(ours: Program, peer: Program) -> bool:
    return close_output(ours, peer, TOLERANCE)


def close_matrices(ours: Program, peer: Program) -> bool:
    """Whether both wrote the same `.npy` header, and then nearly the same floats."""
    (header, entries), (peer_header, peer_entries) = (
        program.answer.read_bytes().split(b"\n", 1) for program in (ours, peer)
    )
    pairs = zip(array("d", entries), array("d", peer_entries), strict=True)
    return header == peer_header and all(
        math.isclose(a, b, rel_tol=TOLERANCE, abs_tol=TOLERANCE) for a, b in pairs
    )


def against_numpy(
    context: CaseContext,
    job: list[str],
    target: float,
    agree: Callable[[Program, Program], bool] = close_tables,
    **inputs: Path,
) -> Iterator[Row]:
    case = f"`{job[0]}`, {megabytes(inputs['input'])} of `.npy`"
    ours = context.ours([*job, *inputs.values()])
    extra_peers = context.extra_peers(**inputs)
    numpy = context.python("NumPy", f"numpy_{job[0]}", *inputs.values())
    run_interleaved(ours, numpy, *extra_peers)
    require(agree(ours, numpy), case, numpy.name)
    yield ratios(case, ours, numpy, target)
    yield from extra_peer_ratios(case, ours, extra_peers)


def regress(context: CaseContext) -> Iterator[Row]:
    points = context.inputs.points(8)
    return against_numpy(context, ["regress", "--target=7"], 1, input=points)


def wide_regress(context: CaseContext) -> Iterator[Row]:
    table = context.inputs.generated("matrix", "npy", WIDE_ROWS, WIDE_COLUMNS)
    case = f"`regress`, {WIDE_COLUMNS} columns of floats, {WIDE_ROWS:,} rows"
    ours = context.ours(["regress", f"--target={WIDE_COLUMNS - 1}", table], warm=False)
    numpy = context.python("NumPy", "numpy_regress", table)
    run_interleaved(ours, numpy)
    require(close_tables(ours, numpy), case, numpy.name)
    yield under(case, round(ours.cost.seconds, 2), 2, "s")


def pca(context: CaseContext) -> Iterator[Row]:
    return against_numpy(context, ["pca"], 1, input=context.inputs.points(8))


def matmul(context: CaseContext) -> Iterator[Row]:
    left, right = context.inputs.matrices()
    job = ["matmul", "--format=npy"]
    return against_numpy(context, job, 0.25, close_matrices, input=left, right=right)


CASES: dict[str, Case] = {
    "regress": regress,
    "regress-wide": wide_regress,
    "pca": pca,
    "matmul": matmul,
}
