//! Random integers that come from the prelude's other types.

use crate::types::{INTS, Ty};
use crate::writer::Writer;

impl Writer {
    pub fn of_prelude_types(&mut self, depth: u32) -> String {
        if self.rng.bool() { self.exact_product(depth) } else { self.part_of_time(depth) }
    }

    /// Without the shift, a time may lie outside the years 0 to 9999.
    fn part_of_time(&mut self, depth: u32) -> String {
        let (micros, shift) =
            (self.expr(&Ty::Int(INTS[7]), depth), if self.risky() { 0 } else { 8 });
        let part = self.word("micros() microsecond() second() floor_second().seconds()");
        format!("TimestampMicros::from_micros({micros} >> {shift}).{part}")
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
