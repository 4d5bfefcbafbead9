"""Proves a bench's assertions for all time with yosys-smtbmc, and searches for traces with ABC.

Induction needs facts about a block's state. A bench either states them under `LEMMAS`, or leaves
ABC to find them. Both kinds are asserted and never assumed, so a wrong one only fails the proof.
"""

import json
import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).parent
RTL = HERE.parents[1] / "crates/gatefold-hls/rtl"
SECONDS = 1200

PREPARE = "proc; memory_collect; async2sync; chformal -lower"
# A bit that nothing drives, or that is x, takes any value in any cycle.
FREE = "dffunmap; setundef -undriven -anyseq; opt_clean"
TO_GATES = (
    f"techmap; opt_expr -keepdc; {FREE}; aigmap; opt_clean; "
    "write_aiger -zinit -no-startoffset -map model.map -ywmap model.json model.aig"
)
# Z3 is twenty times as fast if it takes a step's assertions one at a time.
ONE_BY_ONE = (
    "tactic.default_tactic=(then (using-params simplify :elim_and true :flat false) "
    "(or-else (using-params split-clause :split_largest_clause true) skip) qfaufbv)"
)


class Unproved(Exception):
    """An assertion does not hold, or a lemma is missing."""


@dataclass(frozen=True)
class Edit:
    """A change to the one place in a block's source that holds `old`."""

    block: str
    old: str
    new: str


@dataclass(frozen=True)
class Bench:
    """A proof: the module `top` in this folder, which instantiates the real blocks."""

    top: str
    parameters: Mapping[str, int] = field(default_factory=dict)
    edits: Sequence[Edit] = ()
    stubs: Sequence[str] = ()

    def __str__(self) -> str:
        return "-".join([self.top, *(f"{k}={v}" for k, v in self.parameters.items())])

    def text(self) -> str:
        return (HERE / f"{self.top}.sv").read_text()

    def covers(self) -> list[str]:
        return re.findall(r"(\w+) :\s+cover", self.text())


def prove(bench: Bench, folder: Path) -> None:
    """Raises `Unproved` unless every assertion holds in every cycle."""
    if "`ifdef LEMMAS" in bench.text():
        elaborate(
            bench,
            folder,
            f"chformal -cover -remove; {FREE}; write_smt2 model.smt2",
            True,
        )
        smtbmc(folder, "-t", "2", "--presat")
        smtbmc(folder, "-t", "1", "-i", "-S", ONE_BY_ONE)
        return
    script = f"chformal -cover -remove; memory_map -formal; {FREE}; rename -enumerate"
    elaborate(bench, folder, f"{script}; write_smt2 -wires model.smt2; {TO_GATES}")
    log = abc(folder, "pdr -q -d -I lemmas.pla")
    if "Property proved" not in log:
        raise Unproved(failed_assertion(folder, log) or log)
    # The lemmas hold once the first cycle, a reset, is over.
    (folder / "lemmas.smtc").write_text(
        "\n".join(["always 1", *found_lemmas(folder), ""])
    )
    smtbmc(folder, "-t", "3", "--presat", "--smtc", "lemmas.smtc")
    smtbmc(folder, "-t", "2", "-i", "--smtc", "lemmas.smtc")


def refute(bench: Bench, folder: Path, cycles: int) -> bool:
    """Whether an assertion, and not just a lemma, fails on some trace from power-up."""
    return search(bench, folder, cycles, "chformal -cover -remove") is not None


def reaches(bench: Bench, folder: Path, cycles: int, cover: str) -> bool:
    """Whether some trace from power-up reaches the cover."""
    shutil.copy(HERE / "cover_to_assert.v", folder)
    script = f"delete t:$assert; delete t:$cover c:*{cover} %d; techmap -map cover_to_assert.v"
    return search(bench, folder, cycles, script) is not None


def search(bench: Bench, folder: Path, cycles: int, script: str) -> str | None:
    elaborate(
        bench, folder, f"{script}; opt_clean; memory_map -formal; {FREE}; {TO_GATES}"
    )
    return failed_assertion(folder, abc(folder, f"bmc3 -g -F {cycles}"))


def elaborate(bench: Bench, folder: Path, script: str, lemmas: bool = False) -> None:
    sources = {
        path.name: path.read_text() for path in [*RTL.rglob("*.sv"), *HERE.glob("*.sv")]
    }
    for edit in bench.edits:
        name = f"{edit.block}.sv"
        if sources[name].count(edit.old) != 1:
            raise ValueError(f"{name} no longer holds `{edit.old}` exactly once")
        sources[name] = sources[name].replace(edit.old, edit.new)
    for name, text in sources.items():
        (folder / name).write_text(text)
    options = [f"-G {name}={value}" for name, value in bench.parameters.items()]
    options += ["-D LEMMAS"] * lemmas + [
        f"{name}.sv" for name in [bench.top, *bench.stubs]
    ]
    read = f"read_slang -y . --libext .sv --top {bench.top} {' '.join(options)}"
    done = run(folder, "yosys", "-p", f"{read}; {PREPARE}; {script}")
    if done.returncode != 0:
        raise ValueError(done.stdout[-3000:] + done.stderr[-3000:])


def smtbmc(folder: Path, *options: str) -> None:
    usual = [
        "-s",
        "z3",
        "--unroll",
        "--noincr",
        "--noprogress",
        "--dump-vcd",
        "trace.vcd",
    ]
    done = run(folder, "yosys-smtbmc", *usual, *options, "model.smt2")
    if done.returncode != 0 or "Status: PASSED" not in done.stdout:
        raise Unproved(f"{done.stdout}{done.stderr}(in {folder})")


def abc(folder: Path, command: str) -> str:
    return run(folder, "yosys-abc", "-c", f"read model.aig; strash; {command}").stdout


def run(folder: Path, *command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=SECONDS,
        check=False,
    )


def failed_assertion(folder: Path, log: str) -> str | None:
    found = re.search(r"Output (\d+) of miter .* was asserted in frame", log)
    if found is None:
        return None
    path = json.loads((folder / "model.json").read_text())["asserts"][int(found[1])]
    return str(re.split(r"[.\\]", path[-1])[-1])


def found_lemmas(folder: Path) -> Iterator[str]:
    """ABC lists the states that are never reached, as cubes over the registers' bits."""
    single = re.findall(
        r"yosys-smt2-wire (\S+) 1\n", (folder / "model.smt2").read_text()
    )
    bits: dict[int, str] = {}
    latches = re.findall(
        r"(?m)^latch (\d+) (\d+) (\S+)$", (folder / "model.map").read_text()
    )
    for index, bit, wire in latches:
        is_one = f"(= ((_ extract {bit} {bit}) [{wire}]) #b1)"
        bits[int(index)] = f"[{wire}]" if wire in single else is_one
    columns: list[str] = []
    for line in (folder / "lemmas.pla").read_text().splitlines():
        if line.startswith(".ilb"):
            # The one latch with no name tells the first cycle from those after it.
            columns = [bits.get(int(name[2:]), "true") for name in line.split()[1:]]
        elif line[:1] in ("0", "1", "-"):
            cube = [(bit, value) for bit, value in zip(columns, line) if value != "-"]
            terms = [bit if value == "0" else f"(not {bit})" for bit, value in cube]
            yield f"assert (or false {' '.join(terms)})"
