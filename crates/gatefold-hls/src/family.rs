//! The kinds of chip that a worker's pipelines and queues are fitted to.

/// A family of chips with the same LUTs, DSPs and RAMs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Family {
    /// AMD's 7 series, and any chip that a user describes.
    #[default]
    Series7,
    /// Lattice's ECP5.
    Ecp5,
    /// The 7 series as the open tools build for it, with slower routes and less room than Vivado needs.
    Series7Open,
}

impl Family {
    /// Whether each product of `map` has two stages to itself, so that its DSP uses all its registers.
    /// The open tools' placer has no delays for DSPs, and would not keep their paths short.
    pub(crate) fn registers_dsps(self) -> bool {
        self == Family::Series7Open
    }

    /// The most lanes that the planner gives a job over words, if that is fewer than other jobs get.
    /// The open tools route the shifters of a wider splitter with long detours.
    pub(crate) fn max_word_lanes(self) -> Option<u32> {
        (self == Family::Series7Open).then_some(2)
    }

    /// The share of a chip's LUTs that the planner may fill. The open tools pack slices loosely.
    pub(crate) fn usable_lut_share(self) -> f64 {
        if self == Family::Series7Open { 0.6 } else { 1.0 }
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
