//! The properties of a design that the planner's rate model needs.

use crate::draft::Draft;
use crate::shape::Partitioner;
use crate::{Records, Role, Sizing};

pub(super) const FRAME_BYTES: f64 = gatefold_format::FRAME_BYTES as f64;
/// Keys of up to this many bits index a private bank directly.
const SMALL_KEY_BITS: u32 = 12;

/// Everything that a planner chooses. The role is here because it holds a mapper's PRF units.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Sizes {
    pub sizing: Sizing,
    pub role: Role,
}

/// All that a worker's rate depends on.
#[derive(Clone, Copy)]
pub(super) struct Model {
    pub sizes: Sizes,
    pub sealed: bool,
    pub records: Records,
    pub lane_bytes: f64,
    pub emits: u32,
    pub unconditional_emits: u32,
    /// How many different keys there can be.
    pub keys: f64,
    pub small_keys: bool,
    pub local_keys: bool,
    /// The cycles that one PRF unit spends on a key, if the design has a PRF.
    pub key_cycles: Option<f64>,
    /// The size of a pair on the output stream, with its tag and padding.
    pub entry_bytes: f64,
    pub reduce_latency: f64,
}

impl Model {
    pub fn new(draft: &Draft, sizes: Sizes) -> Model {
        let (shape, format) = (&draft.shape, draft.shape.format());
        let pair_bytes = (format.key_bytes + format.accumulator_bytes).max(1);
        Model {
            sizes,
            sealed: shape.features.sealed,
            records: shape.records,
            lane_bytes: shape.lane_bytes() as f64,
            emits: shape.emits,
            unconditional_emits: draft.map.unconditional_emits(),
            keys: if shape.key.is_empty() {
                1.0
            } else {
                f64::from(shape.key_bits().min(64)).exp2()
            },
            small_keys: shape.key_bits() <= SMALL_KEY_BITS,
            local_keys: draft.local_keys,
            key_cycles: Partitioner::of(shape)
                .filter(|it| it.prf().is_some())
                .map(|it| it.key_cycles().into()),
            entry_bytes: (1 + pair_bytes).next_multiple_of(format.bus_bytes) as f64,
            reduce_latency: shape.reduce_latency.into(),
        }
    }

    pub fn resized(&self, sizes: Sizes) -> Model {
        Model { sizes, ..*self }
    }

    pub fn bus_bytes(&self) -> f64 {
        f64::from(self.sizes.sizing.bus_bits / 8)
    }

    /// The number of table entries that the keys are spread over: one private bank's, or all the
    /// shared banks'.
    pub fn entries_for_all_keys(&self) -> f64 {
        let sizing = self.sizes.sizing;
        f64::from(sizing.bank_entries * if sizing.private_banks { 1 } else { sizing.banks })
    }
}
