"""A Zynq's side of `gatefold_board`, made of cocotbext-axi's models.

It follows docs/internals/shell.md and the `registers.json` that the build wrote, and
shares no code with Gatefold's driver.
"""

import json
import logging
import random
from collections import deque
from pathlib import Path
from typing import Any

from cocotb.triggers import RisingEdge
from cocotbext.axi import AxiBus, AxiLiteBus, AxiLiteMaster, AxiRam, AxiResp
from timing import pauses, power_up

ALIGNMENT, PAGE = 128, 4096
ERRORS = ["read_error", "write_error", "misuse", "stalled", "rejected"]


class Memory:
    """Holds only the buffers that were allocated. Any other access raises an exception, which
    AxiRam answers with SLVERR."""

    def __init__(self) -> None:
        self.buffers: dict[int, bytearray] = {}
        self.pages = iter(random.sample(range(0, 1 << 32, 16 * PAGE), 1000))

    def allocate(self, contents: bytes) -> int:
        """Returns a new buffer's address. A buffer of several bursts crosses a 4 KB boundary."""
        bursts = max(1, -(-len(contents) // ALIGNMENT))
        address = (
            next(self.pages) + PAGE - ALIGNMENT * min(bursts // 2, PAGE // ALIGNMENT)
        )
        self.buffers[address] = bytearray(contents.ljust(bursts * ALIGNMENT, b"z"))
        return address

    def view(self, span: slice) -> memoryview:
        for start, buffer in self.buffers.items():
            if start <= span.start and span.stop <= start + len(buffer):
                return memoryview(buffer)[span.start - start : span.stop - start]
        raise IndexError(f"nothing was allocated at {span.start:#x}")

    def __len__(self) -> int:
        return 1 << 32

    def __getitem__(self, span: slice) -> bytes:
        return bytes(self.view(span))

    def __setitem__(self, span: slice, data: bytes) -> None:
        self.view(span)[:] = data


class Host:
    def __init__(self, dut: Any) -> None:
        logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.ERROR)
        self.dut, self.memory = dut, Memory()
        # The output buffers that the board holds. Those that a task leaves unused serve the next.
        self.outputs: deque[int] = deque()
        registers = json.loads(Path("design/shell/registers.json").read_text())
        self.offsets = {it["name"]: it["offset"] for it in registers}
        self.fields = {
            it["name"]: {f["name"]: f for f in it["fields"]} for it in registers
        }

        timing = {"clock": dut.aclk, "reset": dut.aresetn, "reset_active_level": False}
        self.bus = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axi"), **timing)
        ports = [
            f"m{port}_axi" for port in range(4) if hasattr(dut, f"m{port}_axi_arvalid")
        ]
        rams = [
            AxiRam(AxiBus.from_prefix(dut, it), **timing, mem=self.memory)
            for it in ports
        ]
        self.beat_bytes = 8 * len(rams)
        self.channels: list[Any] = []
        for model in [self.bus, *rams]:
            writer, reader = model.write_if, model.read_if
            self.channels += [writer.aw_channel, writer.w_channel, writer.b_channel]
            self.channels += [reader.ar_channel, reader.r_channel]
        for ram in rams:
            # As deep as a Zynq's port, where the model's default lets only two bursts wait.
            ram.read_if.ar_channel.queue_occupancy_limit = 8
            ram.write_if.aw_channel.queue_occupancy_limit = 8

    async def power_up(self) -> None:
        await power_up(self.dut.aclk, self.dut.aresetn, 0)
        await self.until("idle")

    def pause_at_random(self) -> None:
        for channel in self.channels:
            channel.set_pause_generator(pauses())

    def word(self, register: str, **values: int) -> int:
        fields = self.fields[register]
        return sum(value << int(fields[name]["low"]) for name, value in values.items())

    async def write(self, register: str, **values: int) -> None:
        data = self.word(register, **values).to_bytes(4, "little")
        assert (await self.bus.write(self.offsets[register], data)).resp == AxiResp.OKAY

    async def read(self, register: str) -> dict[str, int]:
        answer = await self.bus.read(self.offsets[register], 4)
        assert answer.resp == AxiResp.OKAY
        word, fields = int.from_bytes(answer.data, "little"), self.fields[register]
        return {
            name: word >> it["low"] & (1 << it["bits"]) - 1
            for name, it in fields.items()
        }

    async def until(self, *flags: str) -> dict[str, int]:
        """Waits for the interrupt until one of these status flags is set, and returns the status.
        An error flag that is not among them fails the test."""
        wanted = dict.fromkeys([*flags, *ERRORS], 1)
        await self.write("wake", flags=self.word("status", **wanted))
        while True:
            if not self.dut.irq.value:
                await RisingEdge(self.dut.irq)
            status = await self.read("status")
            assert not any(status[error] for error in ERRORS if error not in flags), (
                status
            )
            if any(status[flag] for flag in flags):
                return status

    async def give_input(self, address: int, size: int, last: bool) -> None:
        await self.write("input_address", start=address)
        await self.write("input_length", bytes=size, last=last)

    async def give_output(self, address: int, size: int) -> None:
        await self.write("output_address", start=address)
        await self.write("output_length", bytes=size)

    async def reset(self) -> None:
        await self.write("control", reset=1)
        while not (await self.read("status"))["ready"]:
            pass
        await self.until("idle")
        self.memory.buffers.clear()
        self.outputs.clear()

    async def task(self, data: bytes, longest: int) -> bytes:
        """Runs a task through buffers of random sizes, up to about `longest` bytes."""
        result, sent = b"", False
        while True:
            status = await self.until(
                "filled", "output_room", *([] if sent else ["input_room"])
            )
            if status["filled"]:
                filled = await self.read("filled")
                result += self.memory.buffers.pop(self.outputs.popleft())[
                    : filled["bytes"]
                ]
                await self.write("control", collect=1)
                if filled["last"]:
                    return result
            if status["output_room"]:
                size = random.randrange(ALIGNMENT, longest + 1, ALIGNMENT)
                self.outputs.append(self.memory.allocate(bytes(size)))
                await self.give_output(self.outputs[-1], size)
            if status["input_room"] and not sent:
                size = random.randrange(self.beat_bytes, longest + 1, self.beat_bytes)
                piece, data = data[:size], data[size:]
                sent = not data
                await self.give_input(self.memory.allocate(piece), len(piece), sent)
