"""Repeats the evaluations of the two published designs. Start it with `bench/evaluate`.

Each figure is kept in measured.json as it is measured, so a run that was stopped can
be resumed, and several can share the steps. The tables and plots show what there is.
A wrong answer ends a run.
"""

import argparse
import fcntl
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import evaluation_page
from grid import LONG_SIZE, LONG_SPLIT_BYTES, PLANNERS, SPLIT_BYTES, Size, inputs, sizes
from measure import Bench, Command, run

Step = tuple[str, Callable[[], Any]]

# As in the paper, mappers have one HMAC module.
SEPARATE = ["--reducers", "2", "--planner", "published", "--prf", "hmac"]
SEPARATE += ["--prf-units", "1"]
RUNS = {
    "published": ["--scheme", "combined", "--planner", "published"],
    "best": ["--scheme", "combined"],
    "separate": SEPARATE,
    "no-combiner": [*SEPARATE, "--no-combiner"],
}
PLAN_FIELDS = [
    "lanes",
    "fold",
    "aes_units",
    "published",
    "estimate",
    "records_per_cycle",
]
COUNTS = ["cycles", "reducer_cycles", "predicted_cycles", "records", "pairs_out"]


def plan(bench: Bench, size: Size, name: str) -> Any:
    """Plans each role's design. The result is empty if one does not fit."""
    flags = ["--sealed", *RUNS[name], "--format", "json"]
    command = [bench.gatefold, "plan", *size.job, *flags]
    planned = subprocess.run(command, capture_output=True, text=True, check=False)
    if "does not fit" in planned.stderr:
        return {}
    planned.check_returncode()
    report = json.loads(planned.stdout)
    designs = {"mapper": report, "reducer": report.get("reducer")}
    designs = designs if designs["reducer"] else {"combined": report}
    return {
        role: {key: design.get(key) for key in PLAN_FIELDS}
        for role, design in designs.items()
    }


def area(bench: Bench, size: Size, name: str) -> Any:
    return bench.synthesise([*size.job, "--sealed", *RUNS[name]])["synthesis"]


def cycles(bench: Bench, size: Size, name: str) -> Any:
    # With an HMAC for every point, the whole input would take minutes to simulate.
    is_slow = size.dimensions is not None and name == "no-combiner"
    return simulate(bench, size, name, SPLIT_BYTES // 4 if is_slow else SPLIT_BYTES)


def simulate(bench: Bench, size: Size, name: str, split_bytes: int) -> Any:
    # All runs have one identity, so that they share the simulators of equal designs.
    device = bench.scratch / "device"
    if not device.exists():
        run([bench.gatefold, "provision", "-o", device, "--bits", "2048"])
    sealed: Command = ["--sealed", "--identity", device / "identity.key", *RUNS[name]]
    stats = bench.simulate([*size.job, *inputs(bench, size, split_bytes)], sealed)
    return {key: stats[key] for key in COUNTS if key in stats}


def latency(bench: Bench) -> Any:
    """Cycles for each size of input. A character that a cut would split becomes spaces."""
    book = bench.books()[0].read_bytes()

    def one(size: int) -> Any:
        text = book[:size].decode(errors="ignore").encode().ljust(size)
        return bench.simulate(["wordcount", "--ascii", bench.write(text)])["cycles"]

    return [[size, one(size)] for size in range(100, 8001, 100)]


def commit() -> str:
    """The commit of the checkout that the program was built from."""
    command = ["git", "-C", str(Path(__file__).parent), "rev-parse", "--short", "HEAD"]
    return subprocess.check_output(command, text=True).strip()


def steps(bench: Bench) -> Iterator[Step]:
    """Lists every measurement with its key, the cheapest first."""
    yield "commit", commit
    yield "latency", partial(latency, bench)
    measures: list[tuple[Callable[[Bench, Size, str], Any], list[str]]] = [
        (plan, list(RUNS)),
        (cycles, list(RUNS)),
        (area, PLANNERS),
    ]
    for measure, names in measures:
        for size in sizes():
            for name in names:
                key = f"{measure.__name__}/{size.name}/{name}"
                yield key, partial(measure, bench, size, name)
    (size,) = (size for size in sizes() if size.name == LONG_SIZE)
    for name in PLANNERS:
        yield f"long/{name}", partial(simulate, bench, size, name, LONG_SPLIT_BYTES)


def update(store: Path, new: dict[str, Any]) -> Any:
    """Adds figures to the file, and returns all that it holds."""
    with store.open("a+") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        measured = json.loads(file.read() or "{}") | new
        lines = (
            f"{json.dumps(k)}: {json.dumps(measured[k])}" for k in sorted(measured)
        )
        file.truncate(0)
        file.write("{\n" + ",\n".join(lines) + "\n}\n")
    return measured


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gatefold", type=Path, help="the program to measure")
    parser.add_argument("folder", type=Path, help="where the figures go")
    parser.add_argument("--only", default="", help="a regular expression for steps")
    parser.add_argument("--resume", action="store_true", help="keep what is measured")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    store = arguments.folder / "measured.json"
    wanted = re.compile(arguments.only).search
    if not arguments.resume:
        kept = {k: v for k, v in update(store, {}).items() if not wanted(k)}
        store.unlink()
        update(store, kept)
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(os.environ["GATEFOLD_DATA"])
        for key, measure in steps(Bench(arguments.gatefold, data, Path(scratch))):
            if wanted(key) and key not in update(store, {}):
                print(key, flush=True)
                update(store, {key: measure()})
    measured = update(store, {})
    evaluation_page.save_plots(measured, arguments.folder)
    print(evaluation_page.markdown(measured), end="")


if __name__ == "__main__":
    main()
