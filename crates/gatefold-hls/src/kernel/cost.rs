//! The delay and area of each operation.
//!
//! The delays follow the structure of a 7-series FPGA of the slowest grade, with an allowance for
//! routing. They are estimates: none has been fitted to a routed design.

use gatefold_ir::{Arith, BinaryOp, Op, Value};

use super::wires::Wires;

/// Nanoseconds that each stage loses to its registers and to clock skew.
pub(super) const REGISTER_NS: f64 = 1.0;
/// One look-up table, and the route to the next.
pub(super) const LEVEL_NS: f64 = 0.8;
const CARRY_ENTRY_NS: f64 = 1.3;
const CARRY_BIT_NS: f64 = 0.03;
const DSP_NS: f64 = 4.8;
const BLOCK_RAM_NS: f64 = 3.0;
/// About what the two operands of a product have together.
const OPERAND_BITS: u32 = 34;
/// Yosys builds products with fewer bits than this from look-up tables.
const DSP_LEAST_BITS: u32 = 9;

#[derive(Clone, Copy, Default)]
pub(super) struct Cost {
    pub ns: f64,
    pub luts: u32,
    pub dsps: u32,
}

impl Cost {
    fn logic(levels: f64, luts: u32) -> Cost {
        Cost { ns: levels * LEVEL_NS, luts, dsps: 0 }
    }

    fn carry_chain(bits: u32, luts: u32) -> Cost {
        let ns = if bits <= 3 { LEVEL_NS } else { CARRY_ENTRY_NS + CARRY_BIT_NS * f64::from(bits) };
        Cost { ns, luts, dsps: 0 }
    }

    fn then_select(self, bits: u32) -> Cost {
        Cost { ns: self.ns + LEVEL_NS, luts: self.luts + bits, ..self }
    }

    /// The cost of a product whose multiplier serves `fold` of them, and is counted apart.
    pub fn shared(self, fold: u32) -> Cost {
        let ns = self.ns + levels(fold, 4) * LEVEL_NS;
        Cost { ns, luts: OPERAND_BITS * (fold - 1).div_ceil(3) / fold, dsps: 0 }
    }

    pub fn of(op: &Op, value: Value, wires: &Wires) -> Cost {
        let bits = wires.width(value);
        match *op {
            _ if bits == 0 => Cost::default(),
            Op::Binary(op, a, b) => Cost::binary(op, a, b, bits, wires),
            Op::Load(..) => Cost { ns: BLOCK_RAM_NS, ..Cost::default() },
            // Neighbouring gates often share a look-up table.
            Op::Select(..) => Cost::logic(0.75, bits),
            Op::Pick(_, ref options) => {
                let count = options.len() as u32;
                let per_lut =
                    if options.iter().all(|&option| wires.is_constant(option)) { 64 } else { 3 };
                Cost::logic(levels(count, 4), bits * count.div_ceil(per_lut))
            }
            _ => Cost::default(),
        }
    }

    fn binary(op: BinaryOp, a: Value, b: Value, bits: u32, wires: &Wires) -> Cost {
        use BinaryOp::{AbsDiff, And, Eq, Exact, Lt, Max, Min, Or, Shl, Shr, Wrapping, Xor};
        let (by_constant, compared) = (wires.is_constant(b), wires.common(a, b).bits);
        match op {
            Wrapping(Arith::Mul) | Exact(Arith::Mul) if bits >= DSP_LEAST_BITS => {
                Cost { ns: DSP_NS, luts: 0, dsps: 1 }
            }
            Wrapping(Arith::Mul) | Exact(Arith::Mul) => {
                Cost { ns: DSP_NS, luts: bits * bits / 2, dsps: 0 }
            }
            And | Or | Xor | Shl | Shr if by_constant => Cost::default(),
            Or if wires.disjoint(a, b) => Cost::default(),
            And | Or | Xor => Cost::logic(0.5, bits.div_ceil(2)),
            Shl | Shr => {
                let levels = wires.width(b).div_ceil(2);
                Cost::logic(levels.into(), levels * bits.max(wires.width(a)))
            }
            Eq => {
                let inputs = if by_constant { compared } else { 2 * compared };
                Cost::logic(levels(inputs, 6), inputs.div_ceil(5))
            }
            Lt => Cost::carry_chain(compared, compared.div_ceil(2)),
            Min | Max => Cost::carry_chain(compared, compared.div_ceil(2)).then_select(bits),
            AbsDiff => {
                Cost::carry_chain(compared, compared.div_ceil(2) + 2 * bits).then_select(bits)
            }
            _ => Cost::carry_chain(
                bits,
                if by_constant { 1 } else { wires.width(a).min(wires.width(b)) },
            ),
        }
    }
}

/// The depth of a tree that joins `inputs` wires, `fan_in` at a time.
fn levels(inputs: u32, fan_in: u32) -> f64 {
    f64::from(inputs).log(fan_in.into()).ceil().max(1.0)
}
