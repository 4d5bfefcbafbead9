"""Turns a .bit file back into features, from the bits that Project X-Ray's `bitread` finds in it."""

import re
import subprocess
from collections import defaultdict
from functools import cache
from pathlib import Path

import xray

# A frame's address, and a bit in that frame.
Bit = tuple[int, int]
PART_FILE = f"{xray.PART}/part.yaml"


def read_bits(bitstream: Path, scratch: Path) -> set[Bit]:
    """The ones in the frames, but for their Hamming codes."""
    listing, part = scratch / "bits", xray.folder() / PART_FILE
    command = ["bitread", f"--part_file={part}", "-y", "-z", f"-o={listing}"]
    subprocess.run([*command, str(bitstream)], check=True, stdout=subprocess.DEVNULL)
    found = re.findall(r"bit_(\w+)_(\d+)_(\d+)", listing.read_text())
    return {(int(at, 16), 32 * int(word) + int(bit)) for at, word, bit in found}


@cache
def features_by_first_one(kind: str) -> dict[tuple[str, Bit], list[str]]:
    found = defaultdict(list)
    for name, feature in xray.features(kind).items():
        if feature.ones:
            found[feature.bus, min(feature.ones)].append(name)
    return dict(found)


class Configuration:
    """The features that a set of bits turns on."""

    def __init__(self, bits: set[Bit]) -> None:
        self.bits, self.tiles = bits, xray.tiles()
        # Those that have a one among their bits, and the ones that none of them has.
        self.features: set[str] = set()
        self.unexplained = set(bits)
        by_word = defaultdict(list)
        for frame, bit in bits:
            by_word[frame & ~0x7F, bit // 32].append((frame, bit))
        for tile, facts in self.tiles.items():
            for bus, segment in facts["bits"].items():
                base, first = self.origin(tile, bus)
                words = range(first // 32, first // 32 + segment["words"])
                candidates = features_by_first_one(facts["type"])
                for frame, bit in (it for word in words for it in by_word[base, word]):
                    for name in candidates.get((bus, (frame - base, bit - first)), []):
                        self.explain(tile, name)

    def origin(self, tile: str, bus: str) -> Bit:
        segment = self.tiles[tile]["bits"][bus]
        return int(segment["baseaddr"], 16), 32 * segment["offset"]

    def placed(self, tile: str, name: str) -> list[set[Bit]]:
        """A feature's ones and its zeros, in this tile."""
        bus, *lists = xray.features(self.tiles[tile]["type"])[name]
        base, first = self.origin(tile, str(bus))
        return [{(base + at, first + bit) for at, bit in bits} for bits in lists]

    def explain(self, tile: str, name: str) -> None:
        if self.has(tile, name):
            self.features.add(f"{tile}.{name}")
            self.unexplained -= self.placed(tile, name)[0]

    def has(self, tile: str, name: str) -> bool:
        ones, zeros = self.placed(tile, name)
        return ones <= self.bits and self.bits.isdisjoint(zeros)

    def number(self, tile: str, name: str, bits: int) -> int:
        """The value of a feature that has an index."""
        names = (
            f"{tile}.{name}[{at}]" if at else f"{tile}.{name}" for at in range(bits)
        )
        return sum(1 << at for at, it in enumerate(names) if it in self.features)


def features_with_ones(fasm: str) -> set[str]:
    """The features in a FASM text that a bitstream can show, each with its own index."""
    found = set()
    for line in fasm.splitlines():
        name, _, digits = line.partition("'b")
        tile, name = name.split("[")[0].split(".", 1)
        known = xray.features(xray.tile_type(tile))
        for at, digit in enumerate(reversed(digits or "1")):
            indexed = f"{name}[{at}]" if at else name
            if digit == "1" and indexed in known and known[indexed].ones:
                found.add(f"{tile}.{indexed}")
    return found
