"""Runs bridge_bench.py on the bridge between a Zynq's GP0 and the shell's registers."""

import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

HERE = Path(__file__).parent
CRATES = HERE.parents[1] / "crates"
FABRIC = CRATES / "gatefold-eda/templates/fabric"
ASSERTIONS = ["--assert", "-DGATEFOLD_ASSERTIONS", f"-I{CRATES}/gatefold-hls/rtl"]
SOURCES = [FABRIC / "gf_axi3_to_lite.sv", FABRIC / "gf_axi3_burst.sv"]
# What is replaced in the sources, and by what.
MUTANTS = {
    "a write reports only its last beat": ("s_axi_bresp | (", "("),
    "a burst does not wrap": ("12'(len_q) << size_q", "'1"),
    "a waiting beat's data changes": ("if (!s_axi_rvalid) {", "{"),
}


def passes(folder: Path, right: str = "", wrong: str = "") -> bool:
    text = "".join(source.read_text() for source in SOURCES)
    assert right in text
    (folder / "bridge.sv").write_text(text.replace(right, wrong))
    runner, results = get_runner("verilator"), folder / "results.xml"
    runner.build(
        sources=[folder / "bridge.sv", HERE / "bridge_bench.sv"],
        hdl_toplevel="bridge_bench",
        build_dir=folder / "simulator",
        timescale=("1ns", "1ps"),
        build_args=[*ASSERTIONS, "-CFLAGS", "-O0"],
    )
    # The runner exits after a failure.
    with suppress(SystemExit):
        runner.test(
            "bridge_bench",
            "bridge_bench",
            test_dir=folder,
            results_xml=str(results),
            seed=1,
        )
    return get_results(results) == (3, 0)


def test_bridge(tmp_path: Path) -> None:
    subprocess.run(
        ["verilator", "--lint-only", "-Wall", *ASSERTIONS, *SOURCES], check=True
    )
    assert passes(tmp_path)


@pytest.mark.long
@pytest.mark.parametrize("fault", MUTANTS)
def test_bridge_mutant_is_noticed(fault: str, tmp_path: Path) -> None:
    assert not passes(tmp_path, *MUTANTS[fault])
