//! Shares multipliers in a pipeline that takes a record only every `N` cycles, where `N` is its
//! initiation interval.
//!
//! A record is then in stage `s` only while the phase is `s % N`, so one multiplier can serve a
//! product of each phase.
//!
//! ```text
//! N = 2:   stage 1: a * b,  stage 2: c * d   =>   (phase == 1 ? a : c) * (phase == 1 ? b : d)
//! ```

use gatefold_ir::Value;

/// The products that each shared multiplier computes, by phase.
pub(super) struct Multipliers {
    pub units: Vec<Vec<Option<Value>>>,
    /// How many the pipeline has, shared or not.
    pub count: usize,
    /// How many are taken in each phase.
    taken: Vec<usize>,
}

impl Multipliers {
    /// Just enough multipliers for this many products. At an initiation interval of 1, none is
    /// shared.
    pub fn new(products: usize, initiation_interval: u32) -> Multipliers {
        let (count, phases) =
            (products.div_ceil(initiation_interval as usize), initiation_interval as usize);
        let shared = if initiation_interval == 1 { 0 } else { count };
        Multipliers { units: vec![vec![None; phases]; shared], count, taken: vec![0; phases] }
    }

    /// Binds a product to a multiplier, in the first stage from `earliest` on in which one is free.
    /// Returns that stage.
    pub fn bind(&mut self, product: Value, earliest: u32) -> u32 {
        let phase = |stage: u32| stage as usize % self.taken.len();
        let stage = (earliest..).find(|&stage| self.taken[phase(stage)] < self.units.len());
        let (stage, phase) = stage.map(|stage| (stage, phase(stage))).expect("there are enough");
        self.units[self.taken[phase]][phase] = Some(product);
        self.taken[phase] += 1;
        stage
    }

    /// The multiplier of each product.
    pub fn bindings(&self) -> impl Iterator<Item = (Value, usize)> {
        let units = self.units.iter().enumerate();
        units.flat_map(|(unit, products)| {
            products.iter().flatten().map(move |&product| (product, unit))
        })
    }
}
