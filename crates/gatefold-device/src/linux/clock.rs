//! Sets the fabric's clock, FCLK0, in the system-level control registers.
//!
//! A bitstream does not set it. A PYNQ image has no driver for it, and itself writes these
//! registers behind the kernel's back, so nothing but the registers can be trusted.

use std::fs;

use super::mapping::PAGE_BYTES;
use super::system::System;
use crate::Error;

const SLCR: u64 = 0xf800_0000;
const IO_PLL_CTRL: u32 = 0x108;
const FPGA0_CLK_CTRL: u32 = 0x170;
/// Its lowest bit stops the clock.
const FPGA0_THR_CNT: u32 = 0x178;
const MOST_DIVISOR: u32 = 63;
/// What the kernel takes the crystal for, unless the device tree says otherwise.
const USUAL_CRYSTAL_HZ: u32 = 33_333_333;

/// Starts the fastest clock that is no faster than this, and returns its rate.
pub(super) fn start(system: &System, most_hz: u64) -> Result<u64, Error> {
    let mut slcr = system.map_physical(SLCR, PAGE_BYTES)?;
    let pll_hz = u64::from(crystal_hz(system)) * u64::from(slcr.read(IO_PLL_CTRL)? >> 12 & 0x7f);
    let (first, second) = divisors(pll_hz, most_hz).ok_or_else(|| {
        Error::Board(format!("a clock of {most_hz} Hz cannot be made from the PLL's {pll_hz} Hz"))
    })?;
    // Zeros in bits 5:4 choose that PLL.
    let control = second << 20 | first << 8;
    slcr.write(FPGA0_CLK_CTRL, control)?;
    slcr.write(FPGA0_THR_CNT, 0)?;
    // The rate may have been right already, and the clock stopped.
    if slcr.read(FPGA0_CLK_CTRL)? != control || slcr.read(FPGA0_THR_CNT)? != 0 {
        return Err(Error::Board(
            "the fabric's clock cannot be set, as the kernel keeps the SLCR locked".into(),
        ));
    }
    Ok(pll_hz / u64::from(first * second))
}

fn crystal_hz(system: &System) -> u32 {
    let stated = ["axi", "amba"].iter().find_map(|bus| {
        let node = format!("sys/firmware/devicetree/base/{bus}/slcr@f8000000/clkc@100");
        fs::read(system.path(&node).join("ps-clk-frequency")).ok()?.try_into().ok()
    });
    stated.map_or(USUAL_CRYSTAL_HZ, u32::from_be_bytes)
}

fn divisors(pll_hz: u64, most_hz: u64) -> Option<(u32, u32)> {
    let pairs = (1..=MOST_DIVISOR).flat_map(|second| (1..=MOST_DIVISOR).map(move |a| (a, second)));
    let slow_enough = |&(a, b): &(u32, u32)| (1..=most_hz * u64::from(a * b)).contains(&pll_hz);
    pairs.filter(slow_enough).min_by_key(|(a, b)| a * b)
}
