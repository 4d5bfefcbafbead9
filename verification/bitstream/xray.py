"""Project X-Ray's database of the xc7z020, read with no help from Gatefold's own assembler."""

import json
import re
import shutil
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

PART = "xc7z020clg400-1"
# A wire, with the name of its tile.
Wire = tuple[str, str]


class Feature(NamedTuple):
    """The bits are pairs of a frame and a bit, counted from the tile's first."""

    bus: str
    ones: frozenset[tuple[int, int]]
    zeros: frozenset[tuple[int, int]]


@cache
def folder() -> Path:
    program = shutil.which("bitread")
    assert program, "run `scripts/install-tools --bitstream` first"
    return Path(program).resolve().parents[1] / "share/prjxray/database/zynq7"


@cache
def load(name: str) -> Any:
    return json.loads((folder() / name).read_text())


def tiles() -> dict[str, Any]:
    return dict(load("xc7z020/tilegrid.json"))


def tile_type(tile: str) -> str:
    return str(load("xc7z020/tilegrid.json")[tile]["type"])


def lines(name: str) -> list[str]:
    path = folder() / name
    return path.read_text().splitlines() if path.exists() else []


def canonical(name: str) -> str:
    """Spells `INIT[07]` as `INIT[7]`, and leaves out the index 0."""
    return re.sub(r"\[0*(\d+)\]", r"[\1]", name).removesuffix("[0]")


@cache
def features(kind: str) -> dict[str, Feature]:
    """Every feature of a type of tile that has bits."""

    def bits(words: list[str], mark: str) -> frozenset[tuple[int, int]]:
        found = (re.fullmatch(rf"{mark}(\d+)_(\d+)", word) for word in words)
        return frozenset((int(bit[1]), int(bit[2])) for bit in found if bit)

    found = {}
    for bus, ending in [("CLB_IO_CLK", "db"), ("BLOCK_RAM", "block_ram.db")]:
        for name, *words in map(str.split, lines(f"segbits_{kind.lower()}.{ending}")):
            feature = Feature(bus, bits(words, ""), bits(words, "!"))
            found[canonical(name.split(".", 1)[1])] = feature
    return found


@cache
def sources(kind: str) -> dict[str, list[str]]:
    """For each wire of a type of tile, the wires that a switch or a fixed link joins to it."""
    found = defaultdict(list)
    for pip in load(f"tile_type_{kind}.json")["pips"].values():
        if pip["is_pseudo"] == "0":
            found[pip["dst_wire"]].append(pip["src_wire"])
            if pip["is_directional"] == "0":
                found[pip["src_wire"]].append(pip["dst_wire"])
    return dict(found)


@cache
def site_pins(kind: str) -> dict[str, tuple[str, str, str]]:
    """For each wire that ends at a site: the site's type and its name, and the pin."""
    return {
        pin["wire"]: (site["type"], site["name"], name)
        for site in load(f"tile_type_{kind}.json")["sites"]
        for name, pin in site["site_pins"].items()
        if pin
    }


@cache
def pin_wires(kind: str) -> dict[tuple[str, str, str], str]:
    return {pin: wire for wire, pin in site_pins(kind).items()}


@cache
def joints() -> dict[Wire, list[tuple[int, int, str, str]]]:
    """For a type of tile and a wire: each offset, type of tile and wire in which it may go on."""
    found = defaultdict(list)
    for joint in load("xc7z020/tileconn.json"):
        (dx, dy), (near, far) = joint["grid_deltas"], joint["tile_types"]
        for here, there in joint["wire_pairs"]:
            found[near, here].append((dx, dy, far, there))
            found[far, there].append((-dx, -dy, near, here))
    return dict(found)


@cache
def grid() -> dict[tuple[int, int, str], str]:
    return {(t["grid_x"], t["grid_y"], t["type"]): name for name, t in tiles().items()}


def node(start: Wire) -> list[Wire]:
    """All the wires that are one piece of metal with this one."""
    known, names, found = load("xc7z020/tilegrid.json"), grid(), [start]
    for name, wire in found:
        tile = known[name]
        for dx, dy, kind, there in joints().get((tile["type"], wire), []):
            other = names.get((tile["grid_x"] + dx, tile["grid_y"] + dy, kind))
            if other and (other, there) not in found:
                found.append((other, there))
    return found
