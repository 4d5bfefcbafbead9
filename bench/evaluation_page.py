"""The tables and plots of the evaluation. A dash stands for what was not measured."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import matplotlib
from grid import LONG_SIZE, LONG_SPLIT_BYTES, PLANNERS, Size, sizes
from matplotlib.figure import Figure

PAPER_SPEED_UPS = (2.20, 293.08)
# The thesis takes 8 microseconds for DMA and the interrupt, then 15.2 ns a byte.
THESIS_MHZ = 250
THESIS_FIXED_CYCLES = 2000
THESIS_CYCLES_PER_BYTE = 3.8
# The clock that our designs are scheduled for.
OUR_MHZ = 100
NOT_MEASURED = "–"
ROLES = ["mapper", "reducer"]
SEPARATE_RUNS = {"separate": "with a combiner", "no-combiner": "without"}
CYCLES = "Simulated cycles; for a record; error of the prediction"
INTRODUCTION = """\
# Tables of the evaluation

docs/evaluation/README.md has the method. Cycles are simulated, and areas are estimated
by the planner or synthesised by Yosys. Nothing here has run on silicon.

A size such as k-means 16x4 has 16 centroids in 4 dimensions, and DNA 16x6 has blocks of
16 bases and strings of 6. A lane is one copy of `map`, and its fold is the number of
cycles between its records.
"""


def table(title: str, header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return f"## {title}\n\n" + "".join(f"| {' | '.join(row)} |\n" for row in lines)


def divisors(measured: Any, size: Size, name: str, role: str) -> list[str]:
    plan = measured.get(f"plan/{size.name}/{name}")
    shown = NOT_MEASURED if plan is None else "no fit"
    if plan:
        shown = "{i}, {j}".format(**plan[role]["published"])
    return ["{}, {}".format(*size.paper[role]), shown]


def design(measured: Any, size: Size, name: str) -> list[str]:
    plan = measured.get(f"plan/{size.name}/{name}", {}).get("combined")
    if not plan:
        return [NOT_MEASURED] * 5
    units = "/".join(map(str, plan["aes_units"].values()))
    areas = [plan["estimate"], measured.get(f"area/{size.name}/{name}")]
    text = "{lut:,}; {bram36:g}; {dsp}"
    return [
        f"{plan['lanes']}; {plan['fold']}; {units}",
        *(text.format(**area) if area else NOT_MEASURED for area in areas),
        f"{1 / plan['records_per_cycle']:.2f}",
        cycles(measured.get(f"cycles/{size.name}/{name}")),
    ]


def cycles_per_record(run: Any) -> float:
    return float(run["cycles"] / run["records"])


def cycles(run: Any) -> str:
    """Formats a run's total cycles, cycles for a record and prediction error."""
    if not run:
        return NOT_MEASURED
    error = run["predicted_cycles"] / run["cycles"] - 1
    return f"{run['cycles']:,}; {cycles_per_record(run):.2f}; {error:+.0%}"


def separate(measured: Any, size: Size) -> list[str]:
    plan = measured.get(f"plan/{size.name}/separate")
    text = "{aes_units[open]}/{aes_units[seal]}; {estimate[lut]:,}"
    return [
        *(text.format(**plan[role]) if plan else NOT_MEASURED for role in ROLES),
        *(cycles(measured.get(f"cycles/{size.name}/{run}")) for run in SEPARATE_RUNS),
    ]


def speed_up(measured: Any, size: Size, name: str) -> float | None:
    """The speed-up of four combined workers over two mappers and two reducers."""
    combined, separate = (
        measured.get(f"cycles/{size.name}/{run}") for run in ("published", name)
    )
    if not combined or not separate:
        return None
    return (cycles_per_record(separate) / 2) / (cycles_per_record(combined) / 4)


def tables(measured: Any) -> Iterable[str]:
    roles = [("no-combiner", role) for role in ROLES]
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
    for name in PLANNERS:
        yield table(
            f"The combined design of `--planner {name}`",
            [*header, f"Yosys: {area}", "Planned cycles for a record", CYCLES],
            ([size.name, *design(measured, size, name)] for size in sizes()),
        )
    yield table(
        f"{LONG_SIZE} on splits of {LONG_SPLIT_BYTES >> 10} KiB",
        ["Planner", CYCLES],
        ([f"`{name}`", cycles(measured.get(f"long/{name}"))] for name in PLANNERS),
    )
    yield table(
        "The mapper and the reducer of `--planner published`",
        [
            "Size",
            *(f"The {role}'s AES units in/out; estimated LUT" for role in ROLES),
            *(
                f"{label.capitalize()}: {CYCLES.lower()}"
                for label in SEPARATE_RUNS.values()
            ),
        ],
        ([size.name, *separate(measured, size)] for size in sizes()),
    )

    def shown(size: Size, name: str) -> str:
        ratio = speed_up(measured, size, name)
        return f"{ratio:.2f}" if ratio else NOT_MEASURED

    yield table(
        "The speed-up of combining",
        ["Size", "Over mappers with a combiner", "Without"],
        ([s.name, *(shown(s, name) for name in SEPARATE_RUNS)] for s in sizes()),
    )


def latency_plot(points: list[list[int]]) -> Figure:
    """Both units are shown, as cycles alone would hide the thesis's faster clock."""
    figure = Figure(figsize=(9, 3.5), layout="constrained")
    (in_time, in_cycles), (size, ours) = figure.subplots(1, 2), zip(*points)
    thesis = [THESIS_FIXED_CYCLES + THESIS_CYCLES_PER_BYTE * count for count in size]
    for label, style, counts, mhz in [
        (f"The thesis, at {THESIS_MHZ} MHz", "--", thesis, THESIS_MHZ),
        (f"Gatefold, simulated, at an assumed {OUR_MHZ} MHz", "-", ours, OUR_MHZ),
    ]:
        in_time.plot(size, [count / mhz for count in counts], style, label=label)
        in_cycles.plot(size, counts, style)
    in_time.set(xlabel="bytes of input", ylabel="microseconds", ylim=0)
    in_cycles.set(xlabel="bytes of input", ylabel="cycles", ylim=0)
    figure.legend(loc="outside lower center", ncols=2)
    figure.suptitle("Word count latency, including DMA")
    return figure


def speed_up_plot(measured: Any) -> Figure:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    axes.axhspan(*PAPER_SPEED_UPS, color="0.9", label="the paper's range")
    for (name, label), marker in zip(SEPARATE_RUNS.items(), "o+"):
        ratios = [speed_up(measured, size, name) or float("nan") for size in sizes()]
        axes.plot([size.name for size in sizes()], ratios, marker, label=label)
    axes.set(yscale="log", ylabel="times as fast", title="Combined against separate")
    axes.tick_params(axis="x", labelrotation=90)
    axes.legend()
    return figure


def markdown(measured: Any) -> str:
    """All the tables, as one page."""
    return "\n".join([INTRODUCTION, *tables(measured)])


def save_plots(measured: Any, folder: Path) -> None:
    # The same figures then give the same file.
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "gatefold"})
    plots = {"speed-up": speed_up_plot(measured)}
    if "latency" in measured:
        plots["latency"] = latency_plot(measured["latency"])
    for name, figure in plots.items():
        figure.savefig(folder / f"{name}.svg", metadata={"Date": None, "Creator": None})
