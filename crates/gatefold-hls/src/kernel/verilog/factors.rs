//! Keeps sums out of a DSP's pre-adder. Yosys 0.69 moves a sum there even if something else reads
//! it, as a square's other side does, and leaves that reader with no driver.
//!
//! ```text
//! d = a - b;  d * d   =>   d = ({a, 0} - {b, 0}) >> 1;  d * d
//! ```

use std::collections::HashSet;

use gatefold_ir::{Arith, BinaryOp, Op, UnaryOp, Value};

use crate::kernel::schedule::Pipeline;

/// The values whose low bits a multiplier takes.
pub(super) fn of(pipeline: &Pipeline) -> HashSet<Value> {
    let mut factors = HashSet::new();
    for (value, node) in pipeline.module.kernel.values().rev() {
        match node.op {
            _ if pipeline.wires.width(value) == 0 => {}
            Op::Binary(BinaryOp::Wrapping(Arith::Mul) | BinaryOp::Exact(Arith::Mul), a, b) => {
                factors.extend([a, b]);
            }
            Op::Unary(UnaryOp::Cast, a) if factors.contains(&value) => factors.extend([a]),
            _ => {}
        }
    }
    factors
}

/// Writes a sum or a difference that feeds a multiplier. The extra low bit hides it from Yosys's
/// search for pre-adders.
pub(super) fn sum(op: Arith, [x, y]: [String; 2], bits: u32) -> String {
    let sign = if op == Arith::Sub { '-' } else { '+' };
    format!("{bits}'(({{{x}, 1'h0}} {sign} {{{y}, 1'h0}}) >> 1)")
}
