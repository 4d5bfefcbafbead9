"""Builds workers with the `gatefold` command, and runs the benches of this folder under Verilator."""

import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
import words
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

ROOT = Path(__file__).parents[2]
GATEFOLD = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug/gatefold"
# Tables this small evict all the time.
SIZES = ["--lanes", "2", "--banks", "2", "--bank-entries", "8"]
# The models speak AXI4 and check these widths, so the wrapper resizes the AXI3 signals.
AXI4_BITS = {"len": 8, "lock": 1}
TOPS = {"stream_bench": "gatefold_worker.sv", "board_bench": "shell/gatefold_board.sv"}
# For each fault: the bench that must notice it, a file, the right text and the wrong text.
MUTANTS = {
    "a waiting item is dropped": (
        "stream_bench",
        "gf_fifo.sv",
        "(out_valid_o && !out_ready_i)",
        "1'b0",
    ),
    "a write does not wait for its address to be taken": (
        "board_bench",
        "shell/gf_dma_write_port.sv",
        "(awvalid_o && !awready_i)",
        "1'b0",
    ),
    "a failed read goes unreported": (
        "board_bench",
        "shell/gf_shell.sv",
        "responses_q[0] <= 1'b1",
        "responses_q[0] <= 1'b0",
    ),
}


def gatefold(folder: Path, *arguments: str) -> str:
    assert GATEFOLD.exists(), "run `cargo build` first"
    command = [str(GATEFOLD), *arguments]
    return subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def wrapper(files: list[Path]) -> str:
    """The module `bench`, whose signals are the ports of the modules in these files."""
    lines = ["module bench;"]
    for file in files:
        header = file.read_text().split("\n);")[0]
        ports = re.findall(r"(?m)^ +(?:input|output) +logic +(\[.*?\])? *(\w+)", header)
        joined = []
        for bits, name in ports:
            if axi3 := re.fullmatch(r"m\d_axi_a[rw](len|lock)", name):
                width = AXI4_BITS[axi3[1]]
                lines.append(f"  logic {bits} {name}_3;")
                lines.append(
                    f"  wire [{width - 1}:0] {name} /*verilator public_flat_rw*/ = {width}'({name}_3);"
                )
            else:
                lines.append(f"  logic {bits} {name} /*verilator public_flat_rw*/;")
            joined.append(f".{name}({name}{'_3' if axi3 else ''})")
        lines.append(f"  {file.stem} u_{file.stem} ({', '.join(joined)});")
    return "\n".join([*lines, "endmodule\n"])


def failures(folder: Path, tops: list[str], benches: list[str], optimise: str) -> int:
    """Counts the failed tests. All tops share one simulator, as building it is the slow part."""
    design, results = folder / "design", folder / "results.xml"
    (folder / "bench.sv").write_text(wrapper([design / top for top in tops]))
    runner = get_runner("verilator")
    runner.build(
        sources=[*sorted(design.rglob("*.sv")), folder / "bench.sv"],
        includes=[design],
        defines={"GATEFOLD_ASSERTIONS": 1},
        hdl_toplevel="bench",
        build_dir=folder / "simulator",
        timescale=("1ns", "1ps"),
        build_args=[
            "--assert",
            "--no-public-flat-rw",
            "--x-initial",
            "unique",
            "-CFLAGS",
            optimise,
        ],
    )
    # The runner exits after a failure.
    with suppress(SystemExit):
        runner.test(
            hdl_toplevel="bench",
            test_module=benches,
            test_dir=folder,
            results_xml=str(results),
            seed=os.environ.get("COCOTB_RANDOM_SEED", "1"),
            plusargs=["+verilator+rand+reset+2", "+verilator+seed+1"],
        )
    ran, failed = get_results(results)
    assert ran >= len(benches)
    return failed


@pytest.mark.parametrize(
    "bits", [64, *(pytest.param(bits, marks=pytest.mark.long) for bits in (128, 256))]
)
def test_clear_worker_and_board(bits: int, tmp_path: Path) -> None:
    gatefold(
        tmp_path, "build", "wordcount", "-o", "design", "--bus-bits", str(bits), *SIZES
    )
    assert failures(tmp_path, [*TOPS.values()], [*TOPS], "-O0") == 0


@pytest.mark.long
@pytest.mark.parametrize("fault", MUTANTS)
def test_mutant_is_noticed(fault: str, tmp_path: Path) -> None:
    bench, name, right, wrong = MUTANTS[fault]
    gatefold(tmp_path, "build", "wordcount", "-o", "design", *SIZES)
    file = tmp_path / "design" / name
    assert right in file.read_text()
    file.write_text(file.read_text().replace(right, wrong))
    assert failures(tmp_path, [TOPS[bench]], [bench], "-O0") > 0


@pytest.mark.long
def test_sealed_board(tmp_path: Path) -> None:
    text = words.prose(6000)
    (tmp_path / "in.txt").write_bytes(text)
    owner = ["--to", "device/identity.pub", "--key", "job.key", "-o", "bundle"]
    gatefold(tmp_path, "provision", "-o", "device", "--bits", "2048")
    gatefold(tmp_path, "seal", "wordcount", "in.txt", *owner, *SIZES)
    gatefold(tmp_path, "build", "wordcount", "--sealed", "-o", "design", *SIZES)
    assert failures(tmp_path, [TOPS["board_bench"]], ["sealed_bench"], "-O1") == 0
    rows = gatefold(tmp_path, "open", "results", "--key", "job.key").splitlines()[1:]
    assert {
        word.encode(): int(count) for word, count in map(str.split, rows)
    } == words.count(text)
