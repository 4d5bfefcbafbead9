"""The clock, the reset and the random pauses that every bench uses."""

import random
from collections.abc import Iterator
from typing import Any

from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, Timer


async def power_up(clock: Any, reset: Any, active: int) -> None:
    # The models notice only a reset's edges, and would take power-up noise for transfers.
    for level in (1 - active, active):
        reset.value = level
        await Timer(1, "ns")
    # The simulator drives it, so that Python sleeps through idle cycles.
    Clock(clock, 10, "ns", impl="gpi").start()
    await ClockCycles(clock, 4)
    reset.value = 1 - active


def pauses() -> Iterator[bool]:
    """Periods of no, some and constant pausing, so that every queue both fills and empties."""
    while True:
        share = random.choice([0, 0, 0.3, 0.3, 0.7, 1])
        for _ in range(random.randrange(1, 60)):
            yield random.random() < share
