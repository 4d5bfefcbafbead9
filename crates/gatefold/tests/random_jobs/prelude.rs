//! Random integers that come from the prelude's other types.

use crate::types::{INTS, Ty};
use crate::writer::Writer;

impl Writer {
    pub fn of_prelude_types(&mut self, depth: u32) -> String {
        self.exact_product(depth)
    }

    /// Only wide factors can overflow.
    fn exact_product(&mut self, depth: u32) -> String {
        let widest = if self.risky() { 8 } else { 4 };
        let [a, b] = [(); 2].map(|()| {
            let (places, units) = (self.rng.u8(..10), Ty::Int(self.pick(&INTS[..widest])));
            format!("Decimal::<{places}>::from_units({} as i64)", self.expr(&units, depth))
        });
        format!("{a}.times({b}).rescale::<0>().units()")
    }
}
