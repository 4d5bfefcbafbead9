//! The kinds of chip that a worker's pipelines and queues are fitted to.

/// Chips that are built alike.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Family {
    /// AMD's 7 series, and any chip that a user describes.
    #[default]
    Series7,
    /// Lattice's ECP5.
    Ecp5,
}

impl Family {
    /// What a DSP multiplies, besides each side's sign.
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

    /// A shallower queue saves no LUT, and a deeper one needs multiplexers.
    pub(crate) fn lut_ram_depth(self) -> u32 {
        match self {
            Family::Series7 => 32,
            Family::Ecp5 => 16,
        }
    }
}
