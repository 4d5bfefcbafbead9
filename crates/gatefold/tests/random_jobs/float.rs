//! Random expressions on floats. None shows what rustc leaves open: a NaN's bits, or which of two
//! zeros is the lesser.

use crate::types::{Int, Ty};
use crate::writer::Writer;

/// A `u64` with the bits of a float.
pub fn bits(float: &str) -> String {
    format!("(match {float} {{ x if x.is_nan() => 1, x => x.to_bits() as u64 }})")
}

impl Writer {
    pub fn float_ty(&mut self) -> Ty {
        Ty::Float(self.pick(&[32, 64]))
    }

    pub fn float(&mut self, width: u32, depth: u32) -> String {
        let (ty, unit) = (&Ty::Float(width), width as usize);
        match self.rng.u8(..12) {
            0..=4 if self.afford(unit) => {
                let op =
                    if self.afford(3 * unit) { self.word("+ - * /") } else { self.word("+ -") };
                format!("({} {op} {})", self.expr(ty, depth), self.operand(ty, depth))
            }
            5 if self.afford(3 * unit) => {
                format!(
                    "{}.{}",
                    self.expr(ty, depth),
                    self.word("sqrt() recip() powi(2) powi(-3) fract()")
                )
            }
            6 => format!(
                "{}.{}()",
                self.expr(ty, depth),
                self.word("abs floor ceil round trunc signum")
            ),
            7 => format!("(-{}).clamp(-1e9, 2.5)", self.expr(ty, depth)),
            8 if self.afford(unit) => {
                let from = if self.one_in(3) { self.float_ty() } else { Ty::Int(self.int()) };
                format!("({} as {ty})", self.expr(&from, depth))
            }
            // The addition makes a signalling NaN a quiet one.
            9 if self.afford(unit) => {
                let from = Ty::Int(self.int());
                format!("({ty}::from_bits({} as u{width}) + 0.0)", self.expr(&from, depth))
            }
            10 => format!("{ty}::{}", self.word("MAX MIN MIN_POSITIVE EPSILON INFINITY NAN")),
            _ => format!("({}{ty})", self.word("0.0 -0.0 0.1 1.0 -2.5 3 1e-40 16777217.0 1e30")),
        }
    }

    pub fn integer_of_float(&mut self, int: Int, depth: u32) -> String {
        let ty = self.float_ty();
        let float = self.expr(&ty, depth);
        format!("({} as {})", if self.rng.bool() { bits(&float) } else { float }, int.name)
    }

    pub fn truth_of_floats(&mut self, depth: u32) -> String {
        let float = self.float_ty();
        if self.one_in(4) {
            return format!(
                "{}.{}()",
                self.expr(&float, depth),
                self.word("is_nan is_finite is_infinite")
            );
        }
        let ty = match self.rng.u8(..4) {
            0 => Ty::Tuple(vec![float, Ty::Bool]),
            _ => float,
        };
        // A tuple with a float has no `min`, which `expr` may call.
        let [a, b] = [(); 2].map(|()| self.built(&ty, depth));
        format!("({a} {} {b})", self.word("== != < <= > >="))
    }
}
