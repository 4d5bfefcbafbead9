"""cocotbext-axi's models drive both sides of `gf_axi3_to_lite`."""

import random
from typing import Any

import cocotb
from cocotb.triggers import gather
from cocotbext.axi import (
    AxiBurstType,
    AxiBus,
    AxiLiteBus,
    AxiLiteSlave,
    AxiMaster,
    AxiResp,
)
from cocotbext.axi import axi_channels as channels
from timing import pauses, power_up

SIZE = 4096
# The slave answers SLVERR for the word at this address.
BROKEN = 0xF80
RESERVED_BURST, EIGHT_BYTES = 3, 3


class Memory:
    """What lies behind the slave. It lists the words that were asked for."""

    def __init__(self) -> None:
        self.data = bytearray(random.randbytes(SIZE))
        self.visited: list[int] = []

    def visit(self, address: int) -> None:
        self.visited.append(address & ~3)
        if address & ~3 == BROKEN:
            raise ValueError("this word is broken")

    async def read(self, address: int, length: int) -> bytes:
        self.visit(address)
        return bytes(self.data[address : address + length])

    async def write(self, address: int, data: bytes) -> None:
        self.visit(address)
        self.data[address : address + len(data)] = data


def pause_at_random(model: Any) -> None:
    write, read = model.write_if, model.read_if
    for channel in (write.aw_channel, write.w_channel, write.b_channel):
        channel.set_pause_generator(pauses())
    for channel in (read.ar_channel, read.r_channel):
        channel.set_pause_generator(pauses())


def attach_slave(dut: Any) -> Memory:
    memory, bus = Memory(), AxiLiteBus.from_prefix(dut, "m_axi")
    pause_at_random(AxiLiteSlave(bus, dut.clk_i, dut.rst_i, target=memory))
    return memory


async def start(dut: Any) -> tuple[Any, Memory]:
    bus = AxiBus.from_prefix(dut, "s_axi")
    master = AxiMaster(bus, dut.clk_i, dut.rst_i, max_burst_len=16)
    pause_at_random(master)
    memory = attach_slave(dut)
    await power_up(dut.clk_i, dut.rst_i, 1)
    return master, memory


@cocotb.test(timeout_time=5, timeout_unit="ms")
async def overlapping_bursts_keep_their_data_and_ids(dut: Any) -> None:
    master, memory = await start(dut)

    # The master's model fails on a response whose ID it does not expect, or a misplaced RLAST.
    async def use(first: int) -> None:
        for _ in range(6):
            address, size = first + random.randrange(64), random.randrange(3)
            data = random.randbytes(random.randrange(1, 20 << size))
            expected = bytearray(memory.data[first : first + 256])
            expected[address - first : address - first + len(data)] = data
            written = await master.write(
                address, data, random.randrange(4096), size=size
            )
            read = await master.read(
                address, len(data), random.randrange(4096), size=size
            )
            assert written.resp == read.resp == AxiResp.OKAY
            assert read.data == data and memory.data[first : first + 256] == expected

    await gather(*(use(first) for first in range(0x80, 0x880, 0x200)))


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def an_error_in_any_beat_reaches_the_master_and_no_later_burst(dut: Any) -> None:
    master, memory = await start(dut)
    for before in range(3):
        address = BROKEN - 4 * before
        assert (await master.write(address, bytes(12))).resp == AxiResp.SLVERR
        assert (await master.read(address, 12)).resp == AxiResp.SLVERR
        assert (await master.write(0, b"good")).resp == AxiResp.OKAY
        assert (await master.read(0, 4)).resp == AxiResp.OKAY
    assert (
        memory.data[BROKEN - 8 : BROKEN]
        == memory.data[BROKEN + 4 : BROKEN + 12]
        == bytes(8)
    )


# A burst's address, beats, size and type; and the words that it visits, or none if it is illegal.
BURSTS: list[tuple[int, int, int, int, list[int]]] = [
    (0x104, 3, 2, AxiBurstType.FIXED, [0x104] * 3),
    (0x108, 4, 2, AxiBurstType.WRAP, [0x108, 0x10C, 0x100, 0x104]),
    (0x13C, 16, 2, AxiBurstType.WRAP, [0x13C, *range(0x100, 0x13C, 4)]),
    (0x106, 4, 1, AxiBurstType.WRAP, [0x104, 0x100, 0x100, 0x104]),
    (0x100, 3, 2, AxiBurstType.WRAP, []),
    (0x100, 2, 2, RESERVED_BURST, []),
    (0x100, 16, EIGHT_BYTES, AxiBurstType.INCR, []),
    (0x0FF, 2, 2, AxiBurstType.INCR, [0x0FC, 0x100]),
]


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def each_type_of_burst_visits_its_words(dut: Any) -> None:
    """The master's model makes none that is illegal, so these go through its channels alone."""
    bus, clocking = AxiBus.from_prefix(dut, "s_axi"), (dut.clk_i, dut.rst_i)
    aw = channels.AxiAWSource(bus.write.aw, *clocking)
    w = channels.AxiWSource(bus.write.w, *clocking)
    b = channels.AxiBSink(bus.write.b, *clocking)
    ar = channels.AxiARSource(bus.read.ar, *clocking)
    r = channels.AxiRSink(bus.read.r, *clocking)
    memory = attach_slave(dut)
    await power_up(*clocking, 1)
    for address, beats, size, burst, words in BURSTS:
        fields = {
            "id": 0xABC,
            "addr": address,
            "len": beats - 1,
            "size": size,
            "burst": burst,
        }
        response = AxiResp.OKAY if words else AxiResp.SLVERR
        memory.visited.clear()
        # AXI lets the data come before its address.
        for beat in range(beats):
            await w.send(
                channels.AxiWTransaction(wdata=beat, wstrb=15, wlast=beat == beats - 1)
            )
        await aw.send(
            channels.AxiAWTransaction(**{f"aw{k}": v for k, v in fields.items()})
        )
        answer = await b.recv()
        assert (int(answer.bid), int(answer.bresp)) == (0xABC, response)
        await ar.send(
            channels.AxiARTransaction(**{f"ar{k}": v for k, v in fields.items()})
        )
        for beat in range(beats):
            answer = await r.recv()
            seen = int(answer.rid), int(answer.rresp), int(answer.rlast)
            assert seen == (0xABC, response, beat == beats - 1)
        assert memory.visited == 2 * words and w.idle()
