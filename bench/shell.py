"""The area of the shell, and of the DMA engine in it, at each bus width."""

import json
import os
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from measure import Bench, Row, run

MAX_LUTS = 1500
ENGINE = r"u_(reader|intake|writer)\."
# The cells that take more than one LUT each.
LUTS = {"RAM32M": 4, "RAM64M": 4}
SCRIPT = (
    "read_verilog -sv gf_*.sv ../gf_fifo.sv ../gf_select.sv; "
    "chparam -set PORTS {ports} gf_shell; "
    "synth_xilinx -family xc7 -noiopad -noclkbuf -top gf_shell; "
    "flatten; opt_clean; rename -top gf_shell; write_json netlist.json"
)


def amounts(types: list[str]) -> Counter[str]:
    total: Counter[str] = Counter()
    for cell in types:
        if cell.startswith("RAMB"):
            total["bram36"] += 1
        elif cell.startswith("FD"):
            total["ff"] += 1
        elif cell.startswith(("LUT", "INV", "SRL", "RAM")):
            total["lut"] += LUTS.get(cell, 1)
    return total


def area(bench: Bench) -> Iterator[Row]:
    run([bench.gatefold, "build", "wordcount", "-o", bench.scratch / "worker"])
    folder = bench.scratch / "worker/shell"
    yosys = Path(os.environ["GATEFOLD_TOOLS"], "yosys")
    for ports in [1, 2, 4]:
        script = SCRIPT.format(ports=ports)
        subprocess.run([yosys, "-q", "-p", script], cwd=folder, check=True)
        netlist = json.loads((folder / "netlist.json").read_text())
        cells = netlist["modules"]["gf_shell"]["cells"].items()
        engine = amounts([it["type"] for name, it in cells if re.search(ENGINE, name)])
        whole = amounts([it["type"] for _, it in cells])
        shell = "{lut:,} LUT, {ff:,} FF, {bram36} BRAM36".format_map(whole)
        yield Row(
            f"DMA engine, {64 * ports}-bit bus",
            f"{engine['lut']:,} LUT (the whole shell: {shell})",
            f"at most {MAX_LUTS:,}",
            engine["lut"] <= MAX_LUTS,
        )
