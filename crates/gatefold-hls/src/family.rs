//! The kinds of chip that a worker's pipelines and queues are fitted to.

/// A family of chips with the same LUTs, DSPs and RAMs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Family {
    /// AMD's 7 series, and any chip that a user describes.
    #[default]
    Series7,
    /// Lattice's ECP5.
    Ecp5,
}

impl Family {
    /// The widths of a DSP's two operands, without their sign bits.
    pub(crate) fn dsp_magnitude_bits(self) -> [u32; 2] {
        match self {
            Family::Series7 => [24, 17],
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
            Family::Series7 => 32,
            Family::Ecp5 => 16,
        }
    }
}
