//! Splits `reduce` into independent parts, and recognises the usual ones by their form.
//!
//! ```text
//! (a.0 + b.0, a.1.max(b.1))   =>   a.0 + b.0   and   a.1.max(b.1), both of which obey the laws
//! ```

use std::collections::{BTreeMap, HashMap};

use gatefold_ir::float::FloatBinary;
use gatefold_ir::{Arith, BinaryOp, Builder, Kernel, Op, Range, UnaryOp, Value, ranges};

use super::selection;
use super::sets::DisjointSets;

/// Some leaves of the value, whose results depend on no others.
pub(super) struct Part {
    /// The leaves' indices, in ascending order.
    pub leaves: Vec<usize>,
    /// The part of `reduce` that computes them.
    pub reduce: Kernel,
}

/// The parts of a `reduce` whose form does not show that they obey the laws.
pub(super) fn unrecognised_parts(reduce: &Kernel) -> Vec<Part> {
    let count = reduce.outputs.len();
    // The sets' members are the leaves and then the nodes. Sharing a constant does not join two
    // parts.
    let mut sets = DisjointSets::new(count + reduce.nodes.len());
    let mut join = |member: usize, value: Value| {
        if !matches!(reduce.op(value), Op::Const(_)) {
            sets.join(member, count + value.index());
        }
    };
    for (value, node) in reduce.values() {
        if let Op::Input(number) = node.op {
            join(number % count, value);
        }
        node.op.operands().into_iter().for_each(|operand| join(count + value.index(), operand));
    }
    reduce.outputs.iter().enumerate().for_each(|(leaf, &output)| join(leaf, output));

    let mut members: BTreeMap<usize, (Vec<usize>, Vec<Value>)> = BTreeMap::new();
    (0..count).for_each(|leaf| members.entry(sets.root(leaf)).or_default().0.push(leaf));
    let forms = Forms { reduce, ranges: ranges(reduce) };
    members.retain(|_, (leaves, _)| !matches!(leaves[..], [leaf] if forms.is_lawful(leaf)));
    for (value, _) in reduce.values() {
        members.entry(sets.root(count + value.index())).and_modify(|(_, nodes)| nodes.push(value));
    }
    let parts = members.into_values().map(|(leaves, nodes)| Part::new(reduce, leaves, &nodes));
    parts.filter(|part| !selection::is_by_total_order(&part.reduce)).collect()
}

impl Part {
    fn new(whole: &Kernel, leaves: Vec<usize>, nodes: &[Value]) -> Part {
        let (mut build, mut inputs) = (Builder::default(), HashMap::new());
        for first in [0, whole.outputs.len()] {
            inputs
                .extend(leaves.iter().map(|leaf| (first + leaf, build.input(whole.inputs[*leaf]))));
        }
        let mut copies = HashMap::new();
        let copy =
            |build: &mut Builder, copies: &HashMap<Value, Value>, value| match *whole.op(value) {
                Op::Const(pattern) => build.constant(whole.ty(value), pattern),
                Op::Input(number) => inputs[&number],
                _ => copies[&value],
            };
        for &value in nodes.iter().filter(|&&value| !matches!(whole.op(value), Op::Input(_))) {
            let op = whole.op(value).map_operands(|operand| copy(&mut build, &copies, operand));
            copies.insert(value, build.add(op, whole.ty(value)));
        }
        let outputs =
            leaves.iter().map(|&leaf| copy(&mut build, &copies, whole.outputs[leaf])).collect();
        Part { leaves, reduce: build.finish(outputs) }
    }
}

struct Forms<'a> {
    reduce: &'a Kernel,
    ranges: Vec<Range>,
}

impl Forms<'_> {
    /// Whether a leaf that is a part by itself is folded by a commutative and associative operation.
    fn is_lawful(&self, leaf: usize) -> bool {
        use BinaryOp::{And, Max, Min, Or, Overflows, Rem, Wrapping, Xor};
        let result = self.reduce.outputs[leaf];
        match (self.on_arguments(result), self.op(result)) {
            (Some(Wrapping(Arith::Add | Arith::Mul) | And | Or | Xor | Min | Max), _) => true,
            (Some(BinaryOp::Float(FloatBinary::Min | FloatBinary::Max)), _) => true,
            // A sum or a product that is taken modulo a constant, or is capped by one.
            (_, &Op::Binary(op @ (Rem | Min | And), total, limit)) => {
                let Op::Const(limit) = *self.op(limit) else { return false };
                self.is_exact_total(total, (op == Rem).then_some(limit))
                    && (op != And || limit & limit.wrapping_add(1) == 0)
            }
            // A saturating sum or product.
            (_, &Op::Select(test, limit, total)) => {
                let ty = self.reduce.ty(total);
                let (Some(Overflows(tested)), Some(Wrapping(op))) =
                    (self.on_arguments(test), self.on_arguments(total))
                else {
                    return false;
                };
                let is_own_test = self.op(test).operands() == self.op(total).operands();
                let saturates = self.ranges[limit.index()].low == ty.highest();
                let is_unsigned = !self.reduce.inputs[leaf].signed;
                let is_whole = self.reduce.ty(self.uncast(total)) == ty;
                is_own_test
                    && tested == op
                    && op != Arith::Sub
                    && saturates
                    && is_unsigned
                    && is_whole
            }
            _ => false,
        }
    }

    /// Whether it is the sum or the product of the two arguments, which are not negative, and it
    /// cannot overflow. Either may first be taken modulo `modulus`.
    fn is_exact_total(&self, value: Value, modulus: Option<u128>) -> bool {
        let value = self.uncast(value);
        let Op::Binary(BinaryOp::Wrapping(op) | BinaryOp::Exact(op), a, b) = *self.op(value) else {
            return false;
        };
        let argument = |term: Value| {
            let whole = match *self.op(term) {
                Op::Binary(BinaryOp::Rem, whole, by)
                    if Some(self.op(by)) == modulus.map(Op::Const).as_ref() =>
                {
                    whole
                }
                _ => term,
            };
            let Op::Input(number) = *self.op(whole) else { return None };
            (!self.reduce.inputs[number].signed).then_some(number)
        };
        matches!((argument(a), argument(b)), (Some(x), Some(y)) if x != y)
            && op != Arith::Sub
            && self.ranges[a.index()].apply(op, self.ranges[b.index()]).fits(self.reduce.ty(value))
    }

    /// Returns the value's operation, if its operands are exactly the two arguments.
    fn on_arguments(&self, value: Value) -> Option<BinaryOp> {
        let Op::Binary(op, a, b) = *self.op(value) else { return None };
        matches!((self.op(a), self.op(b)), (Op::Input(a), Op::Input(b)) if a != b).then_some(op)
    }

    fn op(&self, value: Value) -> &Op {
        self.reduce.op(self.uncast(value))
    }

    /// Looks through any casts that preserve the value.
    fn uncast(&self, mut value: Value) -> Value {
        while let Op::Unary(UnaryOp::Cast, inner) = *self.reduce.op(value)
            && self.ranges[inner.index()].fits(self.reduce.ty(value))
        {
            value = inner;
        }
        value
    }
}
