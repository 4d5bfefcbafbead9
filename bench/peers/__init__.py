"""Compares the CPU back end with other programs, and measures it at its limits."""

import argparse
import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from measure import Bench, Row, run

from peers import limits, numeric, speed, starting, tables, texts
from peers.comparison import CaseContext, ExtraPeer
from peers.inputs import Inputs

CASES = speed.CASES | numeric.CASES | tables.CASES | starting.CASES
CASES |= texts.CASES | limits.CASES

# Each program, and the Debian package that has it.
PROGRAMS = {"kmc": "kmc", "jellyfish": "jellyfish", "rg": "ripgrep", "time": "time"}


def matching_cases(name: str) -> list[str]:
    """The cases with this name or this prefix, as `kmers` selects `kmers-10`."""
    cases = [case for case in CASES if f"{case}-".startswith(f"{name}-")]
    if not cases:
        raise argparse.ArgumentTypeError(f"the cases are {', '.join(CASES)}")
    return cases


def extra_peer(text: str) -> ExtraPeer:
    name, _, command = text.partition("=")
    case, _, name = name.rpartition(":")
    if not name or not command.strip():
        raise argparse.ArgumentTypeError("write it as NAME=COMMAND")
    return ExtraPeer(
        name, matching_cases(case) if case else list(CASES), shlex.split(command)
    )


def share(text: str) -> float:
    if not 0.001 <= float(text) <= 10:
        raise argparse.ArgumentTypeError("the scale is from 0.001 to 10")
    return float(text)


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the part `peers`").add_argument
    add(
        "--case",
        type=matching_cases,
        action="extend",
        help=f"run only this, or all that it begins; may be repeated: {', '.join(CASES)}",
    )
    add("--scale", type=share, default=1.0, help="the inputs' size, where 1 is in full")
    add("--threads", type=int, default=2, help="for every program (default: 2)")
    add("--inputs", type=Path, metavar="DIR", help="keep the generated inputs here")
    add(
        "--peer",
        type=extra_peer,
        action="append",
        default=[],
        metavar="[CASE:]NAME=COMMAND",
        help="time another program in this case, or in every one that is run. In COMMAND,"
        " {input} and {threads} are filled in, and where the case has them {k}, {init},"
        " {patterns} and {right}. Without {input}, the input is the last argument",
    )


def install() -> None:
    missing = [package for name, package in PROGRAMS.items() if not shutil.which(name)]
    if not missing:
        return
    if not shutil.which("apt-get"):
        sys.exit(f"error: install {', '.join(missing)}")
    print("installing", *missing, file=sys.stderr)
    apt = [*(["sudo"] if os.geteuid() else []), "apt-get", "--quiet", "--yes"]
    run([*apt, "update"])
    run([*apt, "install", *missing])


def compare(bench: Bench, options: argparse.Namespace) -> Iterator[Row]:
    install()
    if options.scale != 1:
        print("note: the targets are meant for --scale 1", file=sys.stderr)
    sources = {"text": bench.books(), "genomes": bench.genomes()}
    inputs = Inputs(options.inputs or bench.scratch, options.scale, sources)
    for case in dict.fromkeys(options.case or CASES):
        folder = bench.scratch / case
        folder.mkdir()
        extra_peers = [
            extra_peer for extra_peer in options.peer if case in extra_peer.cases
        ]
        context = CaseContext(
            bench.gatefold, inputs, folder, options.threads, extra_peers
        )
        yield from CASES[case](context)
        shutil.rmtree(folder)
