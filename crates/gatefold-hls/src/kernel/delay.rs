//! The delay of each operation, with the wires that lead to it. docs/internals/timing.md says where
//! the figures come from.

use gatefold_ir::{Arith, BinaryOp, Op, Value};

use super::wires::Wires;
use crate::Family;

/// The delays of a family's primitives, in nanoseconds, and the sizes that they depend on.
pub(super) struct Delays {
    /// What each stage loses to its registers and to clock skew.
    pub register: f64,
    /// One look-up table.
    pub level: f64,
    /// The fixed delay of a carry chain. Each of its bits adds `carry_bit`.
    carry: f64,
    carry_bit: f64,
    dsp: f64,
    block_ram: f64,
    /// The delay that a wire gains each time that its fan-out doubles.
    per_fan_out_doubling: f64,
    /// The number of inputs of a look-up table.
    lut_inputs: u32,
    /// Yosys builds products with fewer bits than this from look-up tables.
    dsp_min_bits: u32,
}

/// Estimates for the slowest grade. Nothing has been routed on these chips.
const SERIES_7: Delays = Delays {
    register: 1.0,
    level: 0.8,
    carry: 1.3,
    carry_bit: 0.03,
    dsp: 4.8,
    block_ram: 3.0,
    per_fan_out_doubling: 0.0,
    lut_inputs: 6,
    dsp_min_bits: 9,
};

/// nextpnr's cell delays at speed grade 8, plus the wire delays seen in routed workers. The cells
/// alone take 0.40 for a register, 0.18 for a LUT, 0.68 and 0.028 a bit for a carry chain, 3.07 for
/// a DSP and 4.26 for a block RAM.
const ECP5: Delays = Delays {
    register: 1.0,
    level: 1.1,
    carry: 1.7,
    carry_bit: 0.03,
    dsp: 6.0,
    block_ram: 5.0,
    per_fan_out_doubling: 0.2,
    lut_inputs: 4,
    dsp_min_bits: 4,
};

/// The same chips, with the routes that the open flow gives them.
const SERIES_7_OPEN: Delays =
    Delays { level: 1.2, carry: 1.9, per_fan_out_doubling: 0.2, ..SERIES_7 };

#[derive(Clone, Copy, Default)]
pub(super) struct Delay {
    pub ns: f64,
    pub in_dsp: bool,
}

impl Delays {
    pub fn of(family: Family) -> &'static Delays {
        match family {
            Family::Series7 => &SERIES_7,
            Family::Ecp5 => &ECP5,
            Family::Series7Open => &SERIES_7_OPEN,
        }
    }

    pub fn operation(&self, op: &Op, value: Value, wires: &Wires) -> Delay {
        use BinaryOp::{Exact, Wrapping};
        let bits = wires.width(value);
        let ns = match *op {
            _ if bits == 0 => 0.0,
            Op::Binary(Wrapping(Arith::Mul) | Exact(Arith::Mul), ..) => {
                return Delay { ns: self.dsp, in_dsp: bits >= self.dsp_min_bits };
            }
            Op::Binary(op, a, b) => self.binary(op, a, b, bits, wires),
            Op::Load(..) => self.block_ram,
            Op::Select(..) => self.gate(3),
            Op::Pick(_, ref options) => self.multiplexer(options.len() as u32),
            _ => 0.0,
        };
        Delay { ns, in_dsp: false }
    }

    fn binary(&self, op: BinaryOp, a: Value, b: Value, bits: u32, wires: &Wires) -> f64 {
        use BinaryOp::{AbsDiff, And, Eq, Lt, Max, Min, Or, Shl, Shr, Xor};
        let (by_constant, compared) = (wires.is_constant(b), wires.common(a, b).bits);
        match op {
            And | Or | Xor | Shl | Shr if by_constant => 0.0,
            Or if wires.disjoint(a, b) => 0.0,
            And | Or | Xor => self.gate(2),
            Shl | Shr => self.multiplexer(1 << wires.width(b).min(16)),
            Eq => self.tree(if by_constant { compared } else { 2 * compared }, self.lut_inputs),
            Lt => self.carry_chain(compared),
            Min | Max | AbsDiff => {
                self.carry_chain(compared) + self.fan_out(bits) + self.multiplexer(2)
            }
            _ => self.carry_chain(bits),
        }
    }

    /// The delay of `gf_position`, which counts a beat's breaks, adds them to a register, and
    /// selects.
    pub fn position(&self) -> f64 {
        self.carry_chain(48) + 2.0 * self.level
    }

    /// A multiplexer of this many inputs.
    pub fn multiplexer(&self, inputs: u32) -> f64 {
        self.tree(inputs, self.lut_inputs - 2)
    }

    /// The extra delay of a wire with this many readers, over that of a wire with one.
    pub fn fan_out(&self, readers: u32) -> f64 {
        self.per_fan_out_doubling * f64::from(readers.max(1)).log2()
    }

    /// Neighbouring gates often share a look-up table.
    fn gate(&self, inputs: u32) -> f64 {
        self.level * (1.5 * f64::from(inputs) / f64::from(self.lut_inputs)).min(1.0)
    }

    fn carry_chain(&self, bits: u32) -> f64 {
        let in_one_lut = 2 * bits <= self.lut_inputs;
        if in_one_lut { self.level } else { self.carry + self.carry_bit * f64::from(bits) }
    }

    /// The delay of a tree of look-up tables that joins `inputs` wires, `fan_in` at a time.
    fn tree(&self, inputs: u32, fan_in: u32) -> f64 {
        self.level * f64::from(inputs).log(fan_in.into()).ceil().max(1.0)
    }
}
