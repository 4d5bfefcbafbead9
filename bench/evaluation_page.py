"""The tables and plots of the evaluation. A dash stands for what was not measured."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import matplotlib
from grid import Size, sizes
from matplotlib.figure import Figure

PAPER_SPEED_UPS = (2.20, 293.08)
# Design A: 8 microseconds of DMA and interrupt, then 15.2 ns a byte, at 250 MHz.
THESIS_FIXED_CYCLES = 2000
THESIS_CYCLES_A_BYTE = 3.8
NOTHING = "–"


def table(title: str, header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return f"## {title}\n\n" + "".join(f"| {' | '.join(row)} |\n" for row in lines)


def divisors(measured: Any, size: Size, name: str, role: str) -> list[str]:
    plan = measured.get(f"plan/{size.name}/{name}")
    shown = NOTHING if plan is None else "no fit"
    if plan:
        shown = "{i}, {j}".format(**plan[role]["published"])
    return ["{}, {}".format(*size.paper[role]), shown]


def design(measured: Any, size: Size, name: str) -> list[str]:
    plan = measured.get(f"plan/{size.name}/{name}", {}).get("combined")
    if not plan:
        return [NOTHING] * 4
    units = "/".join(map(str, plan["aes_units"].values()))
    areas = [plan["estimate"], measured.get(f"area/{size.name}/{name}")]
    text = "{lut:,}; {bram36:g}; {dsp}"
    run = measured.get(f"cycles/{size.name}/{name}")
    return [
        f"{plan['lanes']}; {plan['fold']}; {units}",
        *(text.format(**area) if area else NOTHING for area in areas),
        f"{run['cycles']:,}" if run else NOTHING,
    ]


def speed_up(measured: Any, size: Size, name: str) -> float | None:
    """On eight devices: all combined, or four mappers and then four reducers."""
    combined, separate = (
        measured.get(f"cycles/{size.name}/{run}") for run in ("published", name)
    )
    if not combined or not separate:
        return None
    return float((separate["cycles"] / 4) / (combined["cycles"] / 8))


def tables(measured: Any) -> Iterable[str]:
    roles = [("no-combiner", "mapper"), ("no-combiner", "reducer")]
    roles.append(("published", "combined"))
    yield table(
        "The divisors i, j",
        ["Size", *(f"{role}: {who}" for _, role in roles for who in ("paper", "ours"))],
        (
            [size.name, *(cell for r in roles for cell in divisors(measured, size, *r))]
            for size in sizes()
        ),
    )
    area = "LUT; BRAM36; DSP"
    header = ["Size", "Lanes; fold; AES units in/out", f"Estimate: {area}"]
    for name in ["published", "best"]:
        yield table(
            f"The combined design of `--planner {name}`",
            [*header, f"Yosys: {area}", "Simulated cycles"],
            ([size.name, *design(measured, size, name)] for size in sizes()),
        )

    def shown(size: Size, name: str) -> str:
        ratio = speed_up(measured, size, name)
        return f"{ratio:.2f}" if ratio else NOTHING

    yield table(
        "The speed-up of combining",
        ["Size", "Over mappers with a combiner", "Without"],
        ([s.name, shown(s, "separate"), shown(s, "no-combiner")] for s in sizes()),
    )


def latency_plot(points: list[list[int]]) -> Figure:
    figure = Figure(figsize=(7, 3.5), layout="constrained")
    axes, (size, cycles) = figure.subplots(), zip(*points)
    thesis = [THESIS_FIXED_CYCLES + THESIS_CYCLES_A_BYTE * count for count in size]
    axes.plot(size, thesis, "--", label="Design A, from its rate and its DMA latency")
    axes.plot(size, cycles, label="Gatefold, simulated with no DMA")
    axes.set(xlabel="bytes of input", ylabel="cycles", ylim=0, title="Word count")
    axes.legend()
    return figure


def speed_up_plot(measured: Any) -> Figure:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    axes.axhspan(*PAPER_SPEED_UPS, color="0.9", label="the paper's range")
    for name, label in [("separate", "with a combiner"), ("no-combiner", "without")]:
        ratios = [speed_up(measured, size, name) or float("nan") for size in sizes()]
        axes.plot([size.name for size in sizes()], ratios, "o", label=label)
    axes.set(yscale="log", ylabel="times as fast", title="Combined against separate")
    axes.tick_params(axis="x", labelrotation=90)
    axes.legend()
    return figure


def write(measured: Any, folder: Path) -> None:
    note = "Written by `bench/evaluate`. [The evaluation](README.md) has the method.\n"
    page = ["# Tables\n", note, *tables(measured)]
    (folder / "tables.md").write_text("\n".join(page))
    # The same figures then give the same file.
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "gatefold"})
    plots = {"speed-up": speed_up_plot(measured)}
    if "latency" in measured:
        plots["latency"] = latency_plot(measured["latency"])
    for name, figure in plots.items():
        figure.savefig(folder / f"{name}.svg", metadata={"Date": None, "Creator": None})
