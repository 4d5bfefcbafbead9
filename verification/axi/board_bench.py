"""cocotbext-axi's memory and register models drive a clear `gatefold_board`."""

from typing import Any

import cocotb
import words
from cocotbext.axi import AxiResp
from host import ALIGNMENT, PAGE, Host

BUFFERABLE = 1


async def start(dut: Any) -> Host:
    host = Host(dut)
    await host.power_up()
    host.pause_at_random()
    # A buffer is reported when its writes are answered, so only memory may answer them.
    assert not int(dut.m0_axi_awcache.value) & BUFFERABLE
    return host


async def count_words(host: Host, size: int, longest: int) -> words.Result:
    text = words.prose(size)
    return words.check(await host.task(text, longest), host.beat_bytes, text)


@cocotb.test(timeout_time=2, timeout_unit="ms")
async def tasks_pass_through_many_buffers(dut: Any) -> None:
    host = await start(dut)
    result = await count_words(host, 5003, 1024)
    assert result.registers[words.EVICTIONS] > 0
    for size, longest in [(0, 128), (1, 128), (700, 128), (2048, 8192)]:
        await count_words(host, size, longest)


@cocotb.test(timeout_time=1, timeout_unit="ms")
@cocotb.parametrize(error=["read_error", "write_error"])
async def a_bus_error_is_reported_and_a_reset_recovers(dut: Any, error: str) -> None:
    host = await start(dut)
    buffers = {"read_error": host.memory.allocate(words.prose(2048))}
    buffers["write_error"] = host.memory.allocate(bytes(PAGE))
    # The memory ends in the middle of the buffer, with bursts under way.
    del host.memory.buffers[buffers[error]][3 * ALIGNMENT :]
    await host.give_output(buffers["write_error"], PAGE)
    await host.give_input(buffers["read_error"], 2048, True)
    status = await host.until(error)
    assert not status["no_slave"] and not status["filled"]
    await host.reset()
    await count_words(host, 300, 256)


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def unmapped_registers_answer_and_change_nothing(dut: Any) -> None:
    host = await start(dut)
    # These offsets would alias a real register if an address bit were ignored.
    offsets = {
        host.offsets[name] | 1 << bit
        for name in ("version", "input_length")
        for bit in range(2, 12)
    }
    before = await host.read("status")
    for offset in sorted({*offsets, PAGE - 4} - {*host.offsets.values()}):
        assert (await host.bus.write(offset, b"\xff" * 4)).resp == AxiResp.OKAY
        answer = await host.bus.read(offset, 4)
        assert (answer.resp, answer.data) == (AxiResp.OKAY, bytes(4))
    assert await host.read("status") == before
    await count_words(host, 100, 256)


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def part_of_a_register_cannot_be_written(dut: Any) -> None:
    host = await start(dut)
    assert (
        await host.bus.write(host.offsets["input_length"], b"\x08")
    ).resp == AxiResp.OKAY
    status = await host.until("misuse")
    assert status["input_taken"] and status["idle"]
