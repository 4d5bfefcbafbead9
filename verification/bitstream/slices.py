"""The Verilog for a slice, as its features configure it."""

from tracer import CLOCK, ONE, ZERO, Site, concatenation

# The tables that only pass a pin on, as where the router uses a spare one as a wire.
WIRES = {sum((at >> pin & 1) << at for at in range(64)): pin + 1 for pin in range(6)}


class Slice(Site):
    """Four quarters, A to D. Each has a look-up table, a bit of the carry chain and two flip-flops."""

    @property
    def prefix(self) -> str:
        return f"{self.kind}_{self.name[:2]}"

    def output(self, pin: str) -> str | None:
        quarter = pin[0]
        if pin == "COUT":
            return self.carry(4)
        if pin in "ABCD":
            return self.inner(quarter, "O6")
        if pin[1:] == "Q":
            return self.flip_flop(quarter, "FF")
        if pin[1:] == "MUX":
            options = [f"{quarter}5Q", "CY", "XOR", "O5", "O6"]
            return self.inner(quarter, self.choice(f"{quarter}OUTMUX.", options))
        return None

    def inner(self, quarter: str, name: str) -> str:
        """One of the signals among which a quarter's multiplexers choose."""
        bit = "ABCD".index(quarter)
        if name == "O6" and (pin := WIRES.get(self.number(f"{quarter}LUT.INIT", 64))):
            return self.input(f"{quarter}{pin}")
        if name in ("O5", "IN_A", "O6"):
            pins = 6 if name == "O6" else 5
            return self.wire(f"{quarter}O{pins}", lambda: self.look_up(quarter, pins))
        if name == "XOR":
            return f"({self.inner(quarter, 'O6')} ^ {self.carry(bit)})"
        if name == "CY":
            return self.carry(bit + 1)
        if name == f"{quarter}5Q":
            return self.flip_flop(quarter, "5FF")
        return self.input(f"{quarter}X")

    def look_up(self, quarter: str, pins: int) -> str:
        address = [self.input(f"{quarter}{pin + 1}") for pin in range(pins)]
        if self.kind == "SLICEM":
            assert not self.has(f"{quarter}LUT.SRL")
            if self.has(f"{quarter}LUT.RAM"):
                return f"{self.ram(quarter)}[{concatenation(address)}]"
        # Pins that only the other output reads would look like loops of logic.
        table = self.number(f"{quarter}LUT.INIT", 64)
        entries, used = [table >> at & 1 for at in range(1 << pins)], []
        for pin in reversed(range(pins)):
            low, high = (
                [it for at, it in enumerate(entries) if at >> pin & 1 == level]
                for level in (0, 1)
            )
            if address[pin] in (ZERO, ONE) or low == high:
                entries = high if address[pin] == ONE else low
            else:
                used.append(address[pin])
        digits = "".join(map(str, reversed(entries)))
        return f"1'({len(entries)}'b{digits} >> {{{', '.join(used or [ZERO])}}})"

    def ram(self, quarter: str) -> str:
        name = f"{self.label}_{quarter}RAM"

        def data(quarter: str) -> str:
            if quarter == "D" or self.has(f"{quarter}LUT.DI1MUX.{quarter}I"):
                return self.input(f"{quarter}I")
            return data("B" if quarter == "A" else "D")

        def write() -> str:
            assert not self.has("WA7USED") and not self.has("WA8USED")
            enable = self.input("CE" if self.has("WEMUX.CE") else "WE")
            address = [self.input(f"D{pin + 1}") for pin in range(5)]
            halves = [(ZERO, data(quarter))]
            if self.has(f"{quarter}LUT.SMALL"):
                halves.append((ONE, self.input(f"{quarter}X")))
            else:
                halves = [(self.input("D6"), data(quarter))]
            writes = (
                f"{name}[{concatenation([*address, top])}] <= {it};"
                for top, it in halves
            )
            return f"{self.clocked()} if ({enable}) begin {' '.join(writes)} end"

        start = self.number(f"{quarter}LUT.INIT", 64)
        return self.owner.declare(name, f"reg [63:0] {name} = 64'd{start};", write)

    def carry(self, bit: int) -> str:
        """The carry into this bit."""

        def value() -> str:
            if bit == 0:
                first = self.choice("PRECYINIT.", ["C0", "C1", "AX", "CIN"])
                return {"C0": ZERO, "C1": ONE}.get(first) or self.input(first)
            quarter = "ABCD"[bit - 1]
            other = self.inner(
                quarter, "O5" if self.has(f"CARRY4.{quarter}CY0") else "X"
            )
            return f"{self.inner(quarter, 'O6')} ? {self.carry(bit - 1)} : {other}"

        return self.wire(f"CARRY{bit}", value)

    def flip_flop(self, quarter: str, kind: str) -> str:
        bel = quarter + kind
        name = f"{self.label}_{bel}"

        def update() -> str:
            assert self.has("FFSYNC") and not self.has("LATCH")
            options = (
                [f"{quarter}X", "CY", "XOR", "O5", "O6"]
                if kind == "FF"
                else ["IN_A", "IN_B"]
            )
            data = self.inner(quarter, self.choice(f"{bel}MUX.", options))
            reset = self.input("SR") if self.has("SRUSEDMUX") else ZERO
            enable = self.input("CE") if self.has("CEUSEDMUX") else ONE
            level = ZERO if self.has(f"{bel}.ZRST") else ONE
            return f"{self.clocked()} {name} <= {reset} ? {level} : {enable} ? {data} : {name};"

        start = ZERO if self.has(f"{bel}.ZINI") else ONE
        return self.owner.declare(name, f"reg {name} = {start};", update)

    def clocked(self) -> str:
        assert self.input("CLK") == CLOCK and not self.has("CLKINV")
        return f"always @(posedge {CLOCK})"
