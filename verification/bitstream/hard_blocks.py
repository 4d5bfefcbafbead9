"""The instance for a block RAM or a DSP, as its features configure it."""

import re

import xray
from tracer import CLOCK, ONE, ZERO, Site, concatenation

DSP_INPUTS = {"A": 30, "B": 18, "C": 48, "D": 25, "CARRYINSEL": 3}
DSP_MODES = {"ALUMODE": 4, "INMODE": 5, "OPMODE": 7}
DSP_CONTROLS = """CEA1 CEA2 CEAD CEALUMODE CEB1 CEB2 CEC CECARRYIN CECTRL CED CEINMODE CEM CEP RSTA
    RSTALLCARRYIN RSTALUMODE RSTB RSTC RSTCTRL RSTD RSTINMODE RSTM RSTP"""
DSP_REGISTERS = "AD ALUMODE CARRYIN CARRYINSEL C D INMODE M OPMODE P"


class BlockRam(Site):
    """A RAM of 18 kilobits. The lower one in a tile has a FIFO's pins, so this goes by its wires."""

    @property
    def prefix(self) -> str:
        return f"RAMB18_{self.name[2:]}"

    def input(self, pin: str) -> str:
        return self.owner.signal((self.tile, f"BRAM_{self.kind[:6]}_{pin}"))

    def inputs(self, bus: str, bits: int) -> list[str]:
        return [self.input(f"{bus}{bit}") for bit in range(bits)]

    def output(self, pin: str) -> str | None:
        wire = xray.pin_wires(xray.tile_type(self.tile))[self.kind, self.name, pin]
        found = re.fullmatch(r".*_DO(P?)([AB])DOP?(\d+)", wire)
        if not found:
            return None
        bit = (32 if found[1] else 0) + (2 if found[1] else 16) * (found[2] == "B")
        self.owner.declare(self.label, f"wire [35:0] {self.label};", self.instance)
        return f"{self.label}[{bit + int(found[3])}]"

    def control(self, pin: str) -> str:
        return ("" if self.has(f"ZINV_{pin}") else "!") + self.input(pin)

    def instance(self) -> str:
        assert (
            self.has("IN_USE") and not self.has("DOA_REG") and not self.has("DOB_REG")
        )
        for preset in ("ZINIT_A", "ZINIT_B", "ZSRVAL_A", "ZSRVAL_B"):
            assert self.number(preset, 18) == (1 << 18) - 1
        reads, writes = (
            [
                self.choice(f"{way}_WIDTH_{port}_", ["1", "2", "4", "9", "18"])
                for port in "AB"
            ]
            for way in ("READ", "WRITE")
        )
        # A port of 36 bits has the pins of both, which must each be set to 18.
        if self.has("SDP_READ_WIDTH_36"):
            assert reads[1] == "18" and (reads[0] == "18" or self.name == "X0Y0")
            reads = ["36", "0"]
        is_wide = self.has("SDP_WRITE_WIDTH_36")
        if is_wide:
            assert writes == ["18", "18"]
            writes = ["0", "36"]
        # All the bytes of a port are written together.
        (write_a,) = set(self.inputs("WEA", 4))
        (write_b,) = set(self.inputs("WEBWE", 8 if is_wide else 4))
        for clock, enable in [("CLKARDCLK", "ENARDEN"), ("CLKBWRCLK", "ENBWREN")]:
            assert (
                self.control(enable) in ("!" + ONE, ZERO)
                or self.control(clock) == CLOCK
            )
        modes = [
            next(
                (
                    it
                    for it in ("READ_FIRST", "NO_CHANGE")
                    if self.has(f"WRITE_MODE_{port}_{it}")
                ),
                "WRITE_FIRST",
            )
            for port in "AB"
        ]

        def contents(name: str, rows: int) -> str:
            values = (self.number(f"{name}_{row:02X}", 256) for row in range(rows))
            return concatenation([f"256'h{value:x}" for value in values])

        parameters = {
            "DATA": contents("INIT", 64),
            "PARITY": contents("INITP", 8),
            "READ_WIDTH": concatenation([f"32'd{width}" for width in reads]),
            "WRITE_WIDTH": concatenation([f"32'd{width}" for width in writes]),
            "WRITE_MODE": concatenation([f'88\'("{mode}")' for mode in modes]),
        }
        ports = {
            "clk_i": [CLOCK],
            "enable_i": [self.control("ENARDEN"), self.control("ENBWREN")],
            "reset_i": [self.control("RSTRAMARSTRAM"), self.control("RSTRAMB")],
            "address_i": self.inputs("ADDRARDADDR", 14)
            + self.inputs("ADDRBWRADDR", 14),
            "write_i": [write_a] * 4 + [write_b] * 4,
            "data_i": self.inputs("DIADI", 16) + self.inputs("DIBDI", 16),
            "parity_i": self.inputs("DIPADIP", 2) + self.inputs("DIPBDIP", 2),
            "data_o": [f"{self.label}[31:0]"],
            "parity_o": [f"{self.label}[35:32]"],
        }
        return instance("block_ram", self.label, parameters, ports)


class Dsp(Site):
    @property
    def prefix(self) -> str:
        return f"DSP48.DSP_{self.name[-1]}"

    def output(self, pin: str) -> str | None:
        found = re.fullmatch(r"P(?:COUT)?(\d+)", pin)
        if not found:
            return None
        self.owner.declare(self.label, f"wire [47:0] {self.label};", self.instance)
        return f"{self.label}[{found[1]}]"

    def instance(self) -> str:
        for unknown in ("A_INPUT", "B_INPUT", "USE_SIMD_FOUR12_TWO24"):
            assert not self.has(unknown)
        parameters = {
            f"{it}REG": str(int(not self.has(f"Z{it}REG")))
            for it in DSP_REGISTERS.split()
        }
        for name in ("AREG", "BREG"):
            parameters[name] = next(
                (it for it in "02" if self.has(f"{name}_{it}")), "1"
            )
        parameters["USE_DPORT"] = '"TRUE"' if self.has("USE_DPORT") else '"FALSE"'
        ports = {name: [self.input(name)] for name in DSP_CONTROLS.split()}
        for name, bits in DSP_INPUTS.items():
            ports[name] = [self.input(f"{name}{bit}") for bit in range(bits)]
        for name, bits in {**DSP_MODES, "CARRYIN": 1}.items():
            upright = self.number(f"ZIS_{name}_INVERTED", bits)
            pins = [
                self.input(f"{name}{bit if bits > 1 else ''}") for bit in range(bits)
            ]
            ports[name] = [
                it if upright >> bit & 1 else f"!{it}" for bit, it in enumerate(pins)
            ]
        # Only a DSP that adds its neighbour's result is sure to have a neighbour in use.
        if ports["OPMODE"][4] not in (ZERO, f"!{ONE}") and ports["OPMODE"][5] in (
            ZERO,
            f"!{ONE}",
        ):
            ports["PCIN"] = [self.input(f"PCIN{bit}") for bit in range(48)]
        if self.input("CLK") == CLOCK:
            assert self.has("ZIS_CLK_INVERTED")
            ports["CLK"] = [CLOCK]
        return instance("DSP48E1", self.label, parameters, {**ports, "P": [self.label]})


def instance(
    module: str, label: str, parameters: dict[str, str], ports: dict[str, list[str]]
) -> str:
    values = ", ".join(f".{name}({value})" for name, value in parameters.items())
    joined = ", ".join(
        f".{name}({concatenation(bits)})" for name, bits in ports.items()
    )
    return f"{module} #({values}) u_{label} ({joined});"
