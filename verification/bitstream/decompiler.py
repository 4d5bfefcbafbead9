"""Turns a chip's configuration into Verilog, by following its switches back from the processor.

The result has the ports of `gatefold_zynq`, and so stands in for a project's RTL. It depends on
nothing that Yosys, nextpnr or Gatefold say of the design: only on the bits, and on the database.
"""

import re

import xray
from disassembler import Configuration
from hard_blocks import BlockRam, Dsp
from slices import Slice
from tracer import CLOCK, ONE, ZERO, Site, Tracer, concatenation

# What the processor drives on GP0 beyond AXI4-Lite: single beats of four bytes, with some ID.
GP0 = {"ID": 0x5A3, "LEN": 0, "SIZE": 2, "BURST": 1}


class Constants(Site):
    def output(self, pin: str) -> str | None:
        return {"HARD0": ZERO, "HARD1": ONE}[pin]


class ClockBuffer(Site):
    def output(self, pin: str) -> str | None:
        if pin != "O":
            return None
        is_global = self.kind == "BUFGCTRL"
        for control in ["CE0", "S0"] if is_global else ["CE"]:
            assert self.has(f"ZINV_{control}") and self.input(control) == ONE
        assert self.has("IN_USE")
        return self.input("I0" if is_global else "I")

    @property
    def prefix(self) -> str:
        return f"{self.kind}.{self.kind}_{self.name}"


class Processor(Site):
    def output(self, pin: str) -> str | None:
        if pin in ("FCLKCLK0", "FCLKRESETN0"):
            return CLOCK if pin == "FCLKCLK0" else "aresetn"
        found = re.fullmatch(r"(MAXIGP0|SAXIHP0)(AR|AW|R|W|B)([A-Z]+)(\d*)", pin)
        if not found:
            return None
        bus, channel, name, bit = found.groups()
        is_request = (channel in ("AR", "AW", "W")) != (name == "READY")
        if is_request != (bus == "MAXIGP0"):
            return None
        if bus == "MAXIGP0" and name in GP0:
            return ONE if GP0[name] >> int(bit) & 1 else ZERO
        port = "s" if bus == "MAXIGP0" else "m0"
        return f"{port}_axi_{(channel + name).lower()}[{bit or 0}]"

    def port(self, name: str, bits: int) -> str:
        """What the fabric gives the processor for an output of `gatefold_zynq`."""
        if name == "irq":
            return self.input("IRQF2P0")
        pin = name.replace("s_axi_", "MAXIGP0").replace("m0_axi_", "SAXIHP0").upper()
        # The processor's sizes have only two bits.
        pins = [f"{pin}{bit}" for bit in range(2 if pin.endswith("SIZE") else bits)]
        return concatenation([self.input(it) for it in (pins if bits > 1 else [pin])])

    def check_other_inputs(self) -> None:
        """An input that nothing is routed to reads as 1, which would upset the processor."""
        assert self.input("MAXIGP0ACLK") == self.input("SAXIHP0ACLK") == CLOCK
        quiet = [f"IRQF2P{bit}" for bit in range(1, 20)]
        quiet += [f"DDRARB{bit}" for bit in range(4)]
        quiet += ["SAXIHP1ARVALID", "SAXIACPAWVALID", "EMIOSDIO0WP", "EMIOSDIO0CDN"]
        assert [pin for pin in quiet if self.input(pin) != ZERO] == []


SITES: dict[str, type[Site]] = {
    "TIEOFF": Constants,
    "BUFGCTRL": ClockBuffer,
    "BUFHCE": ClockBuffer,
    "PS7": Processor,
    "SLICEL": Slice,
    "SLICEM": Slice,
    "FIFO18E1": BlockRam,
    "RAMB18E1": BlockRam,
    "DSP48E1": Dsp,
}


def verilog(configuration: Configuration, wrapper: str) -> str:
    """`wrapper` is the project's gatefold_zynq.v, for its ports."""
    ports = re.findall(r"(input|output) wire (?:\[(\d+):0\] )?(\w+)", wrapper)
    tracer = Tracer(configuration, SITES)
    tile = next(name for name in xray.tiles() if name.startswith("PSS2_"))
    processor = Processor(tracer, tile, "PS7", "X0Y0")
    processor.check_other_inputs()
    outputs = [
        f"assign {name} = {processor.port(name, int(top or 0) + 1)};"
        for direction, top, name in ports
        if direction == "output"
    ]
    header = ", ".join(f"{way} wire [{top or 0}:0] {name}" for way, top, name in ports)
    lines = [f"module gatefold_zynq ({header});", *tracer.verilog(), *outputs]
    return "\n".join([*lines, "endmodule\n"])
