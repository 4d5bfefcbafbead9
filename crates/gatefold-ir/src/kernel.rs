//! The data structures of a kernel.

use std::collections::BTreeMap;

use crate::Type;
use crate::float::{FloatBinary, FloatUnary};

/// The result of a node, named by the node's position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(pub u32);

impl Value {
    /// The node's position in its kernel.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Identifies a place in the job's source where a check can fail. The front end keeps the error
/// message for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Site(pub u32);

/// The operations that can overflow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Arith {
    Add,
    Sub,
    Mul,
}

/// Operations on one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// Flips every bit.
    Not,
    /// Converts to the node's type, like `as`.
    Cast,
    /// Counts the set bits, as a `u32`.
    CountOnes,
    /// Counts the zeros above the highest set bit, as a `u32`.
    LeadingZeros,
    /// An operation on a float, or a conversion to one.
    Float(FloatUnary),
}

/// Operations on two values. Both have one type, but for the amount of a shift.
///
/// An *unspecified* result is any value, and may differ between back ends. The front end lets one
/// arise only after a failed check, or where it is then selected away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    /// The result, wrapped into the type.
    Wrapping(Arith),
    /// The result, unspecified if it overflows. Its range is tighter than a wrapping one's.
    Exact(Arith),
    /// Whether the result would overflow.
    Overflows(Arith),
    /// The quotient, rounded towards zero and wrapped; unspecified for a zero divisor.
    Div,
    /// The remainder, with the dividend's sign; unspecified for a zero divisor.
    Rem,
    /// The distance between the two, unsigned.
    AbsDiff,
    /// Bitwise and.
    And,
    /// Bitwise or.
    Or,
    /// Bitwise exclusive or.
    Xor,
    /// Shifts left by an unsigned amount of any size.
    Shl,
    /// Shifts right by an unsigned amount of any size, keeping the sign.
    Shr,
    /// Whether the two are equal.
    Eq,
    /// Whether the first is the smaller.
    Lt,
    /// The smaller.
    Min,
    /// The greater.
    Max,
    /// An operation on two floats.
    Float(FloatBinary),
}

impl BinaryOp {
    /// The result's type, given the first operand's.
    pub fn result(self, operand: Type) -> Type {
        match self {
            Self::Overflows(_) | Self::Eq | Self::Lt => Type::BOOL,
            Self::Float(op) if op.compares() => Type::BOOL,
            Self::AbsDiff => Type::unsigned(operand.bits),
            _ => operand,
        }
    }

    pub(crate) fn commutes(self) -> bool {
        match self {
            Self::Wrapping(op) | Self::Exact(op) | Self::Overflows(op) => op != Arith::Sub,
            Self::Div | Self::Rem | Self::Shl | Self::Shr | Self::Lt => false,
            Self::Float(op) => op.commutes(),
            _ => true,
        }
    }
}

/// What a node does. Operands always come earlier in the kernel.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// The kernel's input of this number.
    Input(usize),
    /// A bit pattern.
    Const(u128),
    /// An operation on one value.
    Unary(UnaryOp, Value),
    /// An operation on two.
    Binary(BinaryOp, Value, Value),
    /// The second value if the first is true, else the third.
    Select(Value, Value, Value),
    /// The option at an unsigned index, or the last one if the index is past the end.
    Pick(Value, Vec<Value>),
    /// The entry at an unsigned index in the job's [`crate::Memory`] of this number; unspecified
    /// past its end.
    Load(usize, Value),
    /// Runs the nodes up to the matching [`Op::EndLoop`] this many times. Its value counts from 0.
    Loop(u32),
    /// A loop's variable, with its first value. These directly follow their [`Op::Loop`].
    Carried(Value),
    /// Closes a loop, with the next value of each of its variables.
    EndLoop(Vec<Value>),
    /// The last value of a variable of the loop that has just closed. No other value may leave a
    /// loop.
    Final(Value),
    /// Ends the run with a fault if the value is true.
    Check(Value, Site),
    /// Emits a pair if the value is true: the key's leaves, then the value's.
    Emit(Value, Vec<Value>),
}

impl Op {
    /// Whether it is an operation on floats that only a job's `finish` may use.
    pub fn needs_library(&self) -> bool {
        match self {
            Op::Unary(UnaryOp::Float(op), _) => op.needs_library(),
            Op::Binary(BinaryOp::Float(op), ..) => op.needs_library(),
            _ => false,
        }
    }

    /// The values that this node reads.
    pub fn operands(&self) -> Vec<Value> {
        let mut operands = Vec::new();
        self.map_operands(|value| {
            operands.push(value);
            value
        });
        operands
    }

    /// The same operation on other values.
    pub fn map_operands(&self, mut new: impl FnMut(Value) -> Value) -> Op {
        match *self {
            Op::Input(_) | Op::Const(_) | Op::Loop(_) => self.clone(),
            Op::Unary(op, a) => Op::Unary(op, new(a)),
            Op::Binary(op, a, b) => Op::Binary(op, new(a), new(b)),
            Op::Select(test, a, b) => Op::Select(new(test), new(a), new(b)),
            Op::Pick(at, ref list) => Op::Pick(new(at), list.iter().copied().map(new).collect()),
            Op::Load(memory, index) => Op::Load(memory, new(index)),
            Op::Carried(first) => Op::Carried(new(first)),
            Op::EndLoop(ref next) => Op::EndLoop(next.iter().copied().map(new).collect()),
            Op::Final(carried) => Op::Final(new(carried)),
            Op::Check(failed, site) => Op::Check(new(failed), site),
            Op::Emit(when, ref pair) => {
                Op::Emit(new(when), pair.iter().copied().map(new).collect())
            }
        }
    }
}

/// One step of a kernel. Nodes without a result have the type [`Type::BOOL`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    /// What it does.
    pub op: Op,
    /// The type of its result.
    pub ty: Type,
}

/// A function from integers to integers that may emit pairs or fault.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Kernel {
    /// The types of its inputs.
    pub inputs: Vec<Type>,
    /// Its steps, in the order of their effects.
    pub nodes: Vec<Node>,
    /// What it returns.
    pub outputs: Vec<Value>,
    /// The names that the job's source gave some of the values. They serve only to make generated
    /// code readable.
    pub names: BTreeMap<Value, String>,
}

impl Kernel {
    /// The nodes with their values.
    pub fn values(&self) -> impl DoubleEndedIterator<Item = (Value, &Node)> {
        self.nodes.iter().enumerate().map(|(index, node)| (Value(index as u32), node))
    }

    /// The type of a value.
    pub fn ty(&self, value: Value) -> Type {
        self.nodes[value.index()].ty
    }

    /// The types of some values.
    pub fn types(&self, values: &[Value]) -> Vec<Type> {
        values.iter().map(|&value| self.ty(value)).collect()
    }

    /// The operation that makes a value.
    pub fn op(&self, value: Value) -> &Op {
        &self.nodes[value.index()].op
    }

    /// The sites of the checks, in order.
    pub fn sites(&self) -> impl Iterator<Item = Site> {
        self.nodes.iter().filter_map(|node| match node.op {
            Op::Check(_, site) => Some(site),
            _ => None,
        })
    }

    /// How many nodes one run executes.
    pub fn steps(&self) -> u64 {
        executions(&self.nodes, |_| true)
    }

    /// The most pairs that one run can emit.
    pub fn max_pairs(&self) -> u64 {
        executions(&self.nodes, |op| matches!(op, Op::Emit(..)))
    }

    /// The most loops that are open at once.
    pub fn loop_depth(&self) -> usize {
        let depths = self.nodes.iter().scan(0, |depth, node| {
            match node.op {
                Op::Loop(_) => *depth += 1,
                Op::EndLoop(_) => *depth -= 1,
                _ => {}
            }
            Some(*depth)
        });
        depths.max().unwrap_or(0)
    }

    /// The position of the [`Op::EndLoop`] for the loop that opens at `start`, and its operands.
    pub fn loop_end(&self, start: usize) -> (usize, &[Value]) {
        let mut depth = 0;
        for (index, node) in self.nodes.iter().enumerate().skip(start) {
            match &node.op {
                Op::Loop(_) => depth += 1,
                Op::EndLoop(next) if depth == 1 => return (index, next),
                Op::EndLoop(_) => depth -= 1,
                _ => {}
            }
        }
        unreachable!("a valid kernel closes every loop")
    }
}

/// How many times one run through `nodes` executes an operation that satisfies `chosen`.
pub(crate) fn executions(nodes: &[Node], chosen: impl Fn(&Op) -> bool) -> u64 {
    let mut outer = Vec::new();
    let (mut repeats, mut total) = (1u64, 0u64);
    for node in nodes {
        match node.op {
            Op::Loop(trips) => {
                outer.push(repeats);
                repeats = repeats.saturating_mul(trips.into());
            }
            Op::EndLoop(_) => repeats = outer.pop().unwrap_or(1),
            _ => {}
        }
        if chosen(&node.op) {
            total = total.saturating_add(repeats);
        }
    }
    total
}
