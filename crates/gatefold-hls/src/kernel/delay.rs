//! The delay of each operation.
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
/// Yosys builds products with fewer bits than this from look-up tables.
const DSP_LEAST_BITS: u32 = 9;

#[derive(Clone, Copy, Default)]
pub(super) struct Delay {
    pub ns: f64,
    pub in_dsp: bool,
}

impl Delay {
    fn logic(levels: f64) -> Delay {
        Delay { ns: levels * LEVEL_NS, in_dsp: false }
    }

    fn carry_chain(bits: u32) -> Delay {
        let ns = if bits <= 3 { LEVEL_NS } else { CARRY_ENTRY_NS + CARRY_BIT_NS * f64::from(bits) };
        Delay { ns, in_dsp: false }
    }

    /// With a multiplexer of this many inputs. One comes before a shared multiplier.
    pub fn with_choice(self, inputs: u32) -> Delay {
        Delay { ns: self.ns + levels(inputs, 4) * LEVEL_NS, ..self }
    }

    pub fn of(op: &Op, value: Value, wires: &Wires) -> Delay {
        let bits = wires.width(value);
        match *op {
            _ if bits == 0 => Delay::default(),
            Op::Binary(op, a, b) => Delay::binary(op, a, b, bits, wires),
            Op::Load(..) => Delay { ns: BLOCK_RAM_NS, in_dsp: false },
            // Neighbouring gates often share a look-up table.
            Op::Select(..) => Delay::logic(0.75),
            Op::Pick(_, ref options) => Delay::logic(levels(options.len() as u32, 4)),
            _ => Delay::default(),
        }
    }

    fn binary(op: BinaryOp, a: Value, b: Value, bits: u32, wires: &Wires) -> Delay {
        use BinaryOp::{AbsDiff, And, Eq, Exact, Lt, Max, Min, Or, Shl, Shr, Wrapping, Xor};
        let (by_constant, compared) = (wires.is_constant(b), wires.common(a, b).bits);
        match op {
            Wrapping(Arith::Mul) | Exact(Arith::Mul) => {
                Delay { ns: DSP_NS, in_dsp: bits >= DSP_LEAST_BITS }
            }
            And | Or | Xor | Shl | Shr if by_constant => Delay::default(),
            Or if wires.disjoint(a, b) => Delay::default(),
            And | Or | Xor => Delay::logic(0.5),
            Shl | Shr => Delay::logic(wires.width(b).div_ceil(2).into()),
            Eq => Delay::logic(levels(if by_constant { compared } else { 2 * compared }, 6)),
            Lt => Delay::carry_chain(compared),
            Min | Max | AbsDiff => Delay::carry_chain(compared).with_choice(2),
            _ => Delay::carry_chain(bits),
        }
    }
}

/// The depth of a tree that joins `inputs` wires, `fan_in` at a time.
fn levels(inputs: u32, fan_in: u32) -> f64 {
    f64::from(inputs).log(fan_in.into()).ceil().max(1.0)
}
