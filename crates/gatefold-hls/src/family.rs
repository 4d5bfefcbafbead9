//! The kinds of chip that a worker's pipelines and queues are fitted to.

/// A family of chips with the same LUTs, DSPs and RAMs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Family {
    /// AMD's 7 series, and any chip that a user describes.
    #[default]
    Series7,
    /// Lattice's ECP5.
    Ecp5,
    /// The 7 series as the open tools build for it, with a margin for timing, and less room than Vivado has.
    Series7Open,
}

impl Family {
    /// Whether each product of `map` has two stages to itself, so that its DSP uses all its registers.
    /// The open flow has only rough delays for the inside of a DSP, so no path should depend on them.
    pub(crate) fn registers_dsps(self) -> bool {
        self == Family::Series7Open
    }

    /// The lowest clock that `map` is scheduled for. With the open tools, a lower clock is the remedy for
    /// a path that is too slow, and would be none if each stage then got more work.
    pub fn least_map_clock_mhz(self) -> f64 {
        if self == Family::Series7Open { 100.0 } else { 0.0 }
    }

    /// The share of a chip's LUTs that the planner may fill. The open flow seldom puts two
    /// functions into one LUT, and needs free slices to move cells through.
    pub(crate) fn usable_lut_share(self) -> f64 {
        if self == Family::Series7Open { 0.75 } else { 1.0 }
    }

    /// The widths of a DSP's two operands, without their sign bits.
    pub(crate) fn dsp_magnitude_bits(self) -> [u32; 2] {
        match self {
            Family::Series7 | Family::Series7Open => [24, 17],
            Family::Ecp5 => [17, 17],
        }
    }

    /// Whether a shuffle, which joins every lane to every bank, congests the router long before the
    /// LUTs run out.
    pub(crate) fn is_short_of_wires(self) -> bool {
        self == Family::Ecp5
    }

    /// The depth of one LUT RAM, which queues are given. A shallower queue would save no LUT, and a
    /// deeper one would need multiplexers.
    pub(crate) fn lut_ram_depth(self) -> u32 {
        match self {
            Family::Series7 | Family::Series7Open => 32,
            Family::Ecp5 => 16,
        }
    }
}
