"""Follows a configuration's switches back from a wire to the site that drives it."""

from collections.abc import Callable

import xray
from disassembler import Configuration

ZERO, ONE, CLOCK = "1'b0", "1'b1", "aclk"


def concatenation(bits: list[str]) -> str:
    """From bits that are listed with the lowest first."""
    return "{" + ", ".join(reversed(bits)) + "}"


class Tracer:
    def __init__(
        self, configuration: Configuration, sites: dict[str, type["Site"]]
    ) -> None:
        self.configuration, self.sites = configuration, sites
        self.signals: dict[xray.Wire, str] = {}
        self.declarations: dict[str, str] = {}
        self.pending: list[Callable[[], str]] = []

    def verilog(self) -> list[str]:
        """The declarations and the logic of all that has been traced, and of all behind it."""
        logic = []
        while self.pending:
            logic.append(self.pending.pop()())
        return [*self.declarations.values(), *logic]

    def declare(self, name: str, declaration: str, logic: Callable[[], str]) -> str:
        """The logic is written later, as following it at once would recurse through the design."""
        if name not in self.declarations:
            self.declarations[name] = declaration
            self.pending.append(logic)
        return name

    def signal(self, wire: xray.Wire) -> str:
        """The Verilog for whatever drives a wire."""
        if wire not in self.signals:
            node = xray.node(wire)
            self.signals.update(dict.fromkeys(node, self.driver(node)))
        return self.signals[wire]

    def driver(self, node: list[xray.Wire]) -> str:
        switched, fixed = [], []
        for tile, wire in node:
            kind = xray.tile_type(tile)
            if pin := xray.site_pins(kind).get(wire):
                site_type, name, port = pin
                site = self.sites.get(site_type, Site)(self, tile, site_type, name)
                if (output := site.output(port)) is not None:
                    return output
            for source in xray.sources(kind).get(wire, []):
                feature = xray.features(kind).get(f"{wire}.{source}")
                if feature is None:
                    fixed.append((tile, source))
                elif f"{tile}.{wire}.{source}" in self.configuration.features or (
                    not feature.ones
                    and self.configuration.has(tile, f"{wire}.{source}")
                ):
                    switched.append((tile, source))
        # A RAM of 36 kilobits shares its outputs with the two of 18, and is never used.
        drivers = switched or [it for it in fixed if "FIFO36" not in it[1]]
        assert len(drivers) == 1, f"{node[0]} has the drivers {drivers}"
        return self.signal(drivers[0])


class Site:
    """A part of a tile with pins. This class is for those that drive nothing."""

    def __init__(self, owner: Tracer, tile: str, kind: str, name: str) -> None:
        self.owner, self.tile, self.kind, self.name = owner, tile, kind, name
        self.label = f"{tile}_{name}"

    @property
    def prefix(self) -> str:
        """What the names of its features start with."""
        raise NotImplementedError

    def output(self, pin: str) -> str | None:
        return None

    def input(self, pin: str) -> str:
        wire = xray.pin_wires(xray.tile_type(self.tile))[self.kind, self.name, pin]
        return self.owner.signal((self.tile, wire))

    def has(self, feature: str) -> bool:
        return self.owner.configuration.has(self.tile, f"{self.prefix}.{feature}")

    def number(self, feature: str, bits: int) -> int:
        return self.owner.configuration.number(
            self.tile, f"{self.prefix}.{feature}", bits
        )

    def choice(self, feature: str, options: list[str]) -> str:
        (chosen,) = (option for option in options if self.has(f"{feature}{option}"))
        return chosen

    def wire(self, name: str, value: Callable[[], str]) -> str:
        name = f"{self.label}_{name}"
        return self.owner.declare(
            name, f"wire {name};", lambda: f"assign {name} = {value()};"
        )
