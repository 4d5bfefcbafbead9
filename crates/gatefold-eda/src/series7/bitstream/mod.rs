//! Assembles a bitstream: FASM `features` set bits in `frames`, which `packets` carry to the chip.

mod features;
mod frames;
mod packets;

pub(super) use features::Features;
pub(super) use frames::Frames;
pub(super) use packets::packets;
