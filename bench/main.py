"""Measures Gatefold against its targets, and prints a Markdown table.

Start it with `bench/run`. Cycles come from simulating the emitted RTL, and area
from Yosys. A missed target is reported; a wrong answer ends the benchmark.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import cluster
import floats
import host_share
import peers
import planner
import routed
import sealed
import shell
import stock
import wide
import wordcount
from measure import Bench, Row

PARTS = {
    "hardware": wordcount.hardware,
    "streams": stock.streams,
    "kmeans-rates": stock.kmeans_rates,
    "kmeans-fit": stock.kmeans_fit,
    "sealed-hardware": sealed.hardware,
    "sealed-cpu": sealed.cpu,
    "host": host_share.shares,
    "shell": shell.area,
    "wide": wide.targets,
    "cold-sim": wide.cold,
    "floats": floats.products,
    "routed": routed.clocks,
    "routed-zynq": routed.zynq_clocks,
    "planner": planner.accuracy,
    "cluster": cluster.targets,
}

RESULTS = {True: "met", False: "**missed**", None: "reported"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gatefold", type=Path, help="the program to measure")
    parser.add_argument("part", nargs="?", choices=["peers", "cpu", *PARTS])
    peers.add_options(parser)
    arguments = parser.parse_args()
    if arguments.part == "cpu":
        arguments.part, arguments.case = "peers", ["wordcount"]
    parts: dict[str, Callable[[Bench], Iterator[Row]]] = {
        "peers": partial(peers.compare, options=arguments),
        **PARTS,
    }
    data = Path(os.environ.get("GATEFOLD_DATA", ""))

    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.gatefold, data, Path(scratch))
        if not bench.books():
            sys.exit("error: set GATEFOLD_DATA to a folder that holds text/en_*.txt")
        print("| Case | Measured | Target | Result |\n|---|---|---|---|", flush=True)
        for part in [arguments.part] if arguments.part else parts:
            for row in parts[part](bench):
                cells = [row.case, row.measured, row.target, RESULTS[row.met]]
                print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
