//! Gives every value a width: the bits that its range needs, or fewer if no reader wants them all.
//!
//! ```text
//! (a + b) as u8, with a, b: u64   =>   an adder of 8 bits
//! ```

use gatefold_ir::{BinaryOp, I256, Kernel, Op, Range, Type, UnaryOp, Value, ranges};

use super::module::Module;

pub(super) struct Wires {
    ranges: Vec<Range>,
    /// How many low bits of each value get wires. It is 0 if nothing reads the value.
    widths: Vec<u32>,
    /// The bits of each value that can be set.
    settable: Vec<u128>,
}

impl Wires {
    /// Infers every width. It also removes the casts that change no value, since wires have no
    /// types.
    pub fn new(module: &mut Module) -> Wires {
        let ranges = ranges(&module.kernel);
        bypass_casts(&mut module.kernel, &ranges);
        let kernel = &module.kernel;
        let mut wires = Wires { ranges, widths: vec![0; kernel.nodes.len()], settable: Vec::new() };
        let fields = module.outputs.iter().flat_map(|port| &port.fields);
        for (&output, &(_, bits)) in kernel.outputs.iter().zip(fields) {
            wires.want(output, bits);
        }
        for (value, node) in kernel.values().rev() {
            let bits = wires.width(value);
            if bits > 0 {
                wires.want_operands(&node.op, bits);
            }
        }
        for (value, _) in kernel.values() {
            wires.settable.push(wires.infer_settable(kernel, value));
        }
        wires
    }

    fn want(&mut self, value: Value, bits: u32) {
        self.widths[value.index()] = self.width(value).max(bits.min(self.full(value).bits));
    }

    fn want_operands(&mut self, op: &Op, bits: u32) {
        use BinaryOp::{And, Exact, Or, Shl, Shr, Wrapping, Xor};
        // The low bits of these results depend on no higher bit of their operands.
        let wanted: Vec<u32> = match *op {
            Op::Unary(UnaryOp::Not | UnaryOp::Cast, _) => vec![bits],
            Op::Binary(Wrapping(_) | Exact(_) | And | Or | Xor, ..) => vec![bits; 2],
            Op::Binary(Shl, _, by) => vec![bits.saturating_sub(self.fixed_amount(by).unwrap_or(0))],
            Op::Binary(Shr, _, by) => {
                self.fixed_amount(by).map(|by| bits + by).into_iter().collect()
            }
            Op::Select(..) => vec![1, bits, bits],
            Op::Pick(_, ref options) => [vec![u32::MAX], vec![bits; options.len()]].concat(),
            _ => Vec::new(),
        };
        for (position, operand) in op.operands().into_iter().enumerate() {
            self.want(operand, wanted.get(position).copied().unwrap_or(u32::MAX));
        }
    }

    fn infer_settable(&self, kernel: &Kernel, value: Value) -> u128 {
        let of = |operand: Value| self.settable[operand.index()];
        let full = self.full(value);
        let in_range = if full.signed { u128::MAX } else { full.mask() };
        in_range
            & match *kernel.op(value) {
                _ if kernel.ty(value).signed => u128::MAX,
                Op::Const(pattern) => pattern,
                Op::Unary(UnaryOp::Cast, a) => of(a),
                Op::Binary(BinaryOp::Or, a, b) => of(a) | of(b),
                Op::Binary(BinaryOp::And, a, b) => of(a) & of(b),
                Op::Binary(BinaryOp::Shl, a, by) => {
                    self.fixed_amount(by).map_or(u128::MAX, |by| of(a).unbounded_shl(by))
                }
                _ => u128::MAX,
            }
    }

    pub fn width(&self, value: Value) -> u32 {
        self.widths[value.index()]
    }

    /// The narrowest type that holds the whole value.
    pub fn full(&self, value: Value) -> Type {
        self.ranges[value.index()].narrowest()
    }

    /// The narrowest type in which two values can be compared.
    pub fn common(&self, a: Value, b: Value) -> Type {
        self.ranges[a.index()].hull(self.ranges[b.index()]).narrowest()
    }

    pub fn constant(&self, value: Value) -> Option<I256> {
        let Range { low, high } = self.ranges[value.index()];
        (low == high).then_some(low)
    }

    pub fn is_constant(&self, value: Value) -> bool {
        self.constant(value).is_some()
    }

    /// The amount of a shift, if it is constant.
    pub fn fixed_amount(&self, by: Value) -> Option<u32> {
        self.constant(by).map(|amount| amount.as_u128().min(128) as u32)
    }

    /// Whether no bit can be set in both.
    pub fn disjoint(&self, a: Value, b: Value) -> bool {
        self.settable[a.index()] & self.settable[b.index()] == 0
    }
}

fn bypass_casts(kernel: &mut Kernel, ranges: &[Range]) {
    let mut sources: Vec<Value> = Vec::new();
    for (own, node) in (0..).map(Value).zip(&mut kernel.nodes) {
        node.op = node.op.map_operands(|operand| sources[operand.index()]);
        let source = match node.op {
            Op::Unary(UnaryOp::Cast, a) if ranges[a.index()].fits(node.ty) => a,
            _ => own,
        };
        if let Some(name) = kernel.names.remove(&own) {
            kernel.names.entry(source).or_insert(name);
        }
        sources.push(source);
    }
    kernel.outputs.iter_mut().for_each(|output| *output = sources[output.index()]);
}
