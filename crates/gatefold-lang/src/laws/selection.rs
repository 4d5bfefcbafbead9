//! Recognises a `reduce` that returns the lesser of its arguments in a lexicographic order.
//!
//! ```text
//! a.max(b)        if (a.len(), a) < (b.len(), b) { a } else { b }
//! ```
//!
//! A *digit* is something that `reduce` computes in the same way from each argument, and compares.
//! The order is lexicographic if one digit picks the result wherever the arguments differ in it, a
//! second does so where they tie in the first, and so on. It is total if arguments that tie in
//! every digit are equal. The solver could show this too, but not for long texts.

use std::cmp::Ordering;
use std::collections::HashMap;

use gatefold_ir::{BinaryOp, Kernel, Node, Op, Range, Type, UnaryOp, Value};

/// The most nodes to visit for one kernel.
const MAX_WORK: usize = 1 << 23;

/// What a node's value is, given how some digits compare.
#[derive(Clone, Copy, PartialEq)]
enum Known {
    Truth(bool),
    /// The input with this number.
    Input(usize),
    Nothing,
}

/// Identifies a computation on one argument, regardless of which argument that is.
type Shape = Value;

struct Selection<'a> {
    reduce: &'a Kernel,
    /// For each node that compares a digit: the digit, and whether the first argument's is on the
    /// left.
    comparisons: Vec<Option<(Shape, bool)>>,
    /// For each shape, the assumed order of the first argument's value and the second's, if any.
    assumed: Vec<Option<Ordering>>,
    /// For each leaf, the bits in which the arguments are known to be equal.
    equal_bits: Vec<u128>,
}

/// Whether the kernel picks an argument by a total order, which is commutative and associative.
pub(super) fn is_by_total_order(reduce: &Kernel) -> bool {
    let mut selection = Selection {
        reduce,
        comparisons: comparisons(reduce),
        assumed: vec![None; reduce.nodes.len()],
        equal_bits: vec![0; reduce.outputs.len()],
    };
    let mut digits = Vec::from_iter(selection.comparisons.iter().flatten().map(|it| it.0));
    digits.sort_unstable();
    digits.dedup();
    let mut next = 0;
    for _ in 0..MAX_WORK / (4 * reduce.nodes.len()) {
        let Some(&digit) = digits.get(next) else { break };
        if selection.is_decided_by(digit) {
            selection.assume_tie(digits.remove(next));
            next = 0;
        } else {
            next += 1;
        }
    }
    (0..reduce.outputs.len()).all(|leaf| selection.is_equal(leaf)) && selection.winner().is_some()
}

/// Computes [`Selection::comparisons`]. A shape is identified by the first node that has it.
fn comparisons(reduce: &Kernel) -> Vec<Option<(Shape, bool)>> {
    let leaves = reduce.outputs.len();
    // Each node's shape, and a bit for each argument that it reads.
    let (mut nodes, mut shapes): (Vec<(Shape, u8)>, _) = (Vec::new(), HashMap::new());
    for (value, node) in reduce.values() {
        let mut reads = 0;
        let op = match node.op {
            Op::Input(number) => {
                reads = 1 << (number / leaves);
                Op::Input(number % leaves)
            }
            ref op => op.map_operands(|operand| {
                reads |= nodes[operand.index()].1;
                nodes[operand.index()].0
            }),
        };
        nodes.push((*shapes.entry(Node { op, ty: node.ty }).or_insert(value), reads));
    }
    let comparison = |node: &Node| {
        use BinaryOp::{Eq, Lt, Max, Min};
        let Op::Binary(Lt | Eq | Min | Max, a, b) = node.op else { return None };
        match (nodes[a.index()], nodes[b.index()]) {
            ((x, 1), (y, 2)) if x == y => Some((x, true)),
            ((x, 2), (y, 1)) if x == y => Some((x, false)),
            _ => None,
        }
    };
    reduce.nodes.iter().map(comparison).collect()
}

impl Selection<'_> {
    /// Whether one argument wins when its digit is the lesser, and the other wins when it is the
    /// greater.
    fn is_decided_by(&mut self, digit: Shape) -> bool {
        let winners = [Ordering::Less, Ordering::Greater].map(|order| {
            self.assumed[digit.index()] = Some(order);
            self.winner()
        });
        self.assumed[digit.index()] = None;
        matches!(winners, [Some(one), Some(other)] if one != other)
    }

    fn assume_tie(&mut self, digit: Shape) {
        self.assumed[digit.index()] = Some(Ordering::Equal);
        if let Some((leaf, offset, bits @ 1..)) = self.field(digit) {
            self.equal_bits[leaf] |= Type::unsigned(bits).mask() << offset;
        }
    }

    /// If a value's low bits are a bit field of a leaf, returns the leaf, the field's offset and
    /// its width.
    fn field(&self, value: Value) -> Option<(usize, u32, u32)> {
        let bits = self.reduce.ty(value).bits;
        match *self.reduce.op(value) {
            Op::Input(number) => Some((number % self.reduce.outputs.len(), 0, bits)),
            Op::Unary(UnaryOp::Cast, whole) => {
                self.field(whole).map(|(leaf, offset, had)| (leaf, offset, had.min(bits)))
            }
            Op::Binary(BinaryOp::Shr, whole, amount) => {
                let Op::Const(amount @ ..128) = *self.reduce.op(amount) else { return None };
                let (leaf, offset, had) = self.field(whole)?;
                Some((leaf, offset + amount as u32, had.checked_sub(amount as u32)?))
            }
            _ => None,
        }
    }

    fn is_equal(&self, leaf: usize) -> bool {
        self.equal_bits[leaf] == self.reduce.inputs[leaf].mask()
    }

    /// The argument that `reduce` returns under the current assumptions, if they decide that.
    fn winner(&self) -> Option<usize> {
        let (known, leaves) = (self.evaluate(), self.reduce.outputs.len());
        (0..2).find(|argument| {
            let is_own = |(leaf, output): (usize, &Value)| {
                known[output.index()] == self.input(argument * leaves + leaf)
            };
            self.reduce.outputs.iter().enumerate().all(is_own)
        })
    }

    /// The abstract value of an input. Inputs that are known to be equal get the same one.
    fn input(&self, number: usize) -> Known {
        let leaf = number % self.reduce.outputs.len();
        Known::Input(if self.is_equal(leaf) { leaf } else { number })
    }

    fn evaluate(&self) -> Vec<Known> {
        use Known::{Input, Nothing, Truth};
        let mut known: Vec<Known> = Vec::with_capacity(self.reduce.nodes.len());
        for (node, comparison) in self.reduce.nodes.iter().zip(&self.comparisons) {
            let of = |value: Value| known[value.index()];
            let order = comparison.and_then(|(digit, is_in_order)| {
                self.assumed[digit.index()].map(|it| if is_in_order { it } else { it.reverse() })
            });
            let result = match (&node.op, order) {
                (&Op::Input(number), _) => self.input(number),
                (&Op::Const(truth), _) if node.ty == Type::BOOL => Truth(truth == 1),
                (&Op::Binary(BinaryOp::Lt, ..), Some(order)) => Truth(order.is_lt()),
                (&Op::Binary(BinaryOp::Eq, ..), Some(order)) => Truth(order.is_eq()),
                (&Op::Binary(op, a, b), Some(order)) => {
                    of(if order.is_lt() == (op == BinaryOp::Min) { a } else { b })
                }
                (&Op::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b), _) => {
                    let (absorbing, neutral) =
                        (Truth(op == BinaryOp::Or), Truth(op != BinaryOp::Or));
                    match (of(a), of(b)) {
                        (a, b) if a == absorbing || b == neutral => a,
                        (a, b) if b == absorbing || a == neutral => b,
                        _ => Nothing,
                    }
                }
                (&Op::Unary(op, a), _) => match (op, of(a)) {
                    (UnaryOp::Not, Truth(truth)) => Truth(!truth),
                    (UnaryOp::Cast, Input(number))
                        if Range::of(self.reduce.inputs[number]).fits(node.ty) =>
                    {
                        Input(number)
                    }
                    _ => Nothing,
                },
                (&Op::Select(test, a, b), _) => match of(test) {
                    Truth(truth) => of(if truth { a } else { b }),
                    _ if of(a) == of(b) => of(a),
                    _ => Nothing,
                },
                _ => Nothing,
            };
            known.push(result);
        }
        known
    }
}
