"""cocotbext-axi's stream source and sink drive `gatefold_worker`."""

import logging
from typing import Any

import cocotb
import words
from cocotbext.axi import AxiStreamBus, AxiStreamFrame, AxiStreamSink, AxiStreamSource
from timing import pauses, power_up


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def tasks_follow_each_other(dut: Any) -> None:
    logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.WARNING)
    source = AxiStreamSource(
        AxiStreamBus.from_prefix(dut, "s_axis"), dut.clk_i, dut.rst_i
    )
    sink = AxiStreamSink(AxiStreamBus.from_prefix(dut, "m_axis"), dut.clk_i, dut.rst_i)
    source.set_pause_generator(pauses())
    sink.set_pause_generator(pauses())
    await power_up(dut.clk_i, dut.rst_i, 1)

    # All are queued at once, so the next task is offered while the one before is flushed.
    texts = [words.prose(size) for size in (3001, 0, 1, 256)]
    for text in texts:
        await source.send(
            AxiStreamFrame(text) if text else AxiStreamFrame(b"x", tkeep=[0])
        )
    results = [
        words.check(bytes(await sink.recv()), sink.byte_lanes, text) for text in texts
    ]
    assert results[0].registers[words.EVICTIONS] > 0
    assert max(map(len, results[0].counts)) > words.KEY_BYTES
