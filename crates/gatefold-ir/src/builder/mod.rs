//! Builds kernels, sharing equal nodes and simplifying each as it is added.

mod simplify;

use ethnum::I256;
use foldhash::HashMap;

use self::simplify::simplify;
use crate::{Arith, BinaryOp, Kernel, Node, Op, Range, Type, UnaryOp, Value, prune, range};

/// This many operands in a list take about as much memory as one node.
const OPERANDS_PER_NODE: usize = 16;

/// A kernel under construction.
#[derive(Default)]
pub struct Builder {
    kernel: Kernel,
    ranges: Vec<Range>,
    in_scope: HashMap<Node, Value>,
    /// The total length of the nodes' operand lists.
    list_operands: usize,
    /// The constants `false` and `true`, while they are in scope.
    truths: [Option<Value>; 2],
}

impl Builder {
    /// The kernel so far, dead nodes included.
    pub fn kernel(&self) -> &Kernel {
        &self.kernel
    }

    /// The kernel's memory use, in units of one node.
    pub fn size(&self) -> usize {
        self.kernel.nodes.len() + self.list_operands / OPERANDS_PER_NODE
    }

    /// The finished kernel, without the nodes that nothing needs.
    pub fn finish(mut self, outputs: Vec<Value>) -> Kernel {
        self.kernel.outputs = outputs;
        prune::prune(&self.kernel)
    }

    /// The type of a value.
    pub fn ty(&self, value: Value) -> Type {
        self.kernel.ty(value)
    }

    /// The range of a value.
    pub fn range(&self, value: Value) -> Range {
        self.ranges[value.index()]
    }

    /// The value's bit pattern, if it is a constant.
    pub fn known(&self, value: Value) -> Option<u128> {
        match *self.kernel.op(value) {
            Op::Const(pattern) => Some(pattern),
            _ => None,
        }
    }

    /// Names a value for generated code, unless it has a name.
    pub fn name(&mut self, value: Value, name: &str) {
        self.kernel.names.entry(value).or_insert_with(|| name.to_owned());
    }

    /// Adds the next input.
    pub fn input(&mut self, ty: Type) -> Value {
        self.kernel.inputs.push(ty);
        self.push(Node { op: Op::Input(self.kernel.inputs.len() - 1), ty })
    }

    /// Adds any operation but an input or a part of a loop, or finds a value equal to it.
    pub fn add(&mut self, op: Op, ty: Type) -> Value {
        let op = match op {
            Op::Check(when, _) | Op::Emit(when, _) if self.known(when) == Some(0) => return when,
            Op::Check(..) | Op::Emit(..) => return self.push(Node { op, ty }),
            // Unrolling a loop over an array makes these three for each element and trip, so they
            // are folded without a search.
            Op::Binary(BinaryOp::Eq, a, b)
                if let (Some(x), Some(y)) = (self.known(a), self.known(b)) =>
            {
                return self.truth(x == y);
            }
            Op::Binary(BinaryOp::And, a, b)
                if ty == Type::BOOL && (self.known(a) == Some(0) || self.known(b) == Some(0)) =>
            {
                return self.truth(false);
            }
            Op::Select(test, a, b) if let Some(truth) = self.known(test) => {
                return if truth == 1 { a } else { b };
            }
            // Constants are put second, so that the rewrite rules need to look on one side only.
            Op::Binary(op, a, b)
                if op.commutes() && (self.known(a).is_some(), a) > (self.known(b).is_some(), b) =>
            {
                Op::Binary(op, b, a)
            }
            op => op,
        };
        let node = Node { op, ty };
        if let Some(&value) = self.in_scope.get(&node) {
            return value;
        }
        if let Some(simpler) = simplify(self, &node) {
            return simpler;
        }
        let range = range::infer(&node, &self.kernel, &self.ranges);
        if range.low == range.high && !matches!(node.op, Op::Const(_)) {
            return self.constant(ty, range.low);
        }
        let value = self.push(node.clone());
        self.in_scope.insert(node, value);
        value
    }

    fn push(&mut self, node: Node) -> Value {
        if let Op::Pick(_, list) | Op::EndLoop(list) | Op::Emit(_, list) = &node.op {
            self.list_operands += list.len();
        }
        self.ranges.push(range::infer(&node, &self.kernel, &self.ranges));
        self.kernel.nodes.push(node);
        Value(self.kernel.nodes.len() as u32 - 1)
    }

    /// Opens a loop of at least one trip. Returns its counter and a variable for each of `first`.
    pub fn begin_loop(&mut self, trips: u32, first: &[Value]) -> (Value, Vec<Value>) {
        let counter = self.push(Node { op: Op::Loop(trips), ty: Type::U32 });
        let carry = |&value| self.push(Node { op: Op::Carried(value), ty: self.ty(value) });
        (counter, first.iter().map(carry).collect())
    }

    /// Closes the loop of this counter. Returns the last value of each variable.
    pub fn end_loop(&mut self, counter: Value, next: &[Value]) -> Vec<Value> {
        for node in &self.kernel.nodes[counter.index()..] {
            self.in_scope.remove(node);
        }
        self.truths = [None; 2];
        self.push(Node { op: Op::EndLoop(next.to_vec()), ty: Type::BOOL });
        let carried = (1..=next.len() as u32).map(|offset| Value(counter.0 + offset));
        carried.map(|value| self.push(Node { op: Op::Final(value), ty: self.ty(value) })).collect()
    }

    /// A number, wrapped into the type.
    pub fn constant(&mut self, ty: Type, number: impl Into<I256>) -> Value {
        self.add(Op::Const(ty.pattern(number.into())), ty)
    }

    /// A truth value.
    pub fn truth(&mut self, truth: bool) -> Value {
        let kept = self.truths[usize::from(truth)];
        let value = kept.unwrap_or_else(|| self.constant(Type::BOOL, truth));
        *self.truths[usize::from(truth)].insert(value)
    }

    /// An operation on two values.
    pub fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.add(Op::Binary(op, a, b), op.result(self.ty(a)))
    }

    /// An operation on a value and a number of the same type.
    pub fn with_number(&mut self, op: BinaryOp, a: Value, number: impl Into<I256>) -> Value {
        let b = self.constant(self.ty(a), number);
        self.binary(op, a, b)
    }

    /// Converts a value, like `as`.
    pub fn cast(&mut self, a: Value, ty: Type) -> Value {
        self.add(Op::Unary(UnaryOp::Cast, a), ty)
    }

    /// Flips every bit.
    pub fn not(&mut self, a: Value) -> Value {
        self.add(Op::Unary(UnaryOp::Not, a), self.ty(a))
    }

    /// Bitwise and.
    pub fn and(&mut self, a: Value, b: Value) -> Value {
        self.binary(BinaryOp::And, a, b)
    }

    /// Bitwise or.
    pub fn or(&mut self, a: Value, b: Value) -> Value {
        self.binary(BinaryOp::Or, a, b)
    }

    /// `a` if `test` is true, else `b`.
    pub fn select(&mut self, test: Value, a: Value, b: Value) -> Value {
        self.add(Op::Select(test, a, b), self.ty(a))
    }

    /// Zero minus the value, wrapped.
    pub fn negate(&mut self, a: Value) -> Value {
        let zero = self.constant(self.ty(a), 0);
        self.binary(BinaryOp::Wrapping(Arith::Sub), zero, a)
    }

    /// Whether the value is below zero.
    pub fn is_negative(&mut self, a: Value) -> Value {
        self.with_number(BinaryOp::Lt, a, 0)
    }

    /// Whether the value is other than zero.
    pub fn is_nonzero(&mut self, a: Value) -> Value {
        let zero = self.with_number(BinaryOp::Eq, a, 0);
        self.not(zero)
    }

    /// Whether the value lies outside the type.
    pub fn is_outside(&mut self, a: Value, ty: Type) -> Value {
        let from = self.ty(a);
        let below = self.with_number(BinaryOp::Lt, a, ty.lowest().max(from.lowest()));
        let highest = self.constant(from, ty.highest().min(from.highest()));
        let above = self.binary(BinaryOp::Lt, highest, a);
        self.or(below, above)
    }

    /// Extracts the bits of a value from `offset` up, as a `ty`.
    pub fn extract(&mut self, a: Value, offset: u32, ty: Type) -> Value {
        let amount = self.constant(Type::U32, offset);
        let shifted = self.binary(BinaryOp::Shr, a, amount);
        self.cast(shifted, ty)
    }

    /// The value as a `ty`, shifted up by `offset` bits.
    pub fn place(&mut self, a: Value, offset: u32, ty: Type) -> Value {
        let (wide, amount) = (self.cast(a, ty), self.constant(Type::U32, offset));
        self.binary(BinaryOp::Shl, wide, amount)
    }

    /// Combines the items in a balanced tree, so that the depth is logarithmic. Returns `None` if
    /// there are none.
    pub fn tree<T: Copy>(
        &mut self,
        items: &[T],
        join: &impl Fn(&mut Builder, T, T) -> T,
    ) -> Option<T> {
        if items.len() < 2 {
            return items.first().copied();
        }
        let (left, right) = items.split_at(items.len() / 2);
        let (left, right) = (self.tree(left, join)?, self.tree(right, join)?);
        Some(join(self, left, right))
    }

    /// Selects the value of the first `(test, value)` case whose test is true, or else that of the
    /// last case. There must be at least one case.
    pub fn select_first(&mut self, cases: &[(Value, Value)]) -> Value {
        let either = |build: &mut Builder, (p, x), (q, y)| (build.or(p, q), build.select(p, x, y));
        self.tree(cases, &either).expect("there is a case").1
    }

    /// Whether all of the values are true.
    pub fn all(&mut self, tests: &[Value]) -> Value {
        self.tree(tests, &Builder::and).unwrap_or_else(|| self.truth(true))
    }

    /// Whether two lists of leaves differ anywhere.
    pub fn differ(&mut self, a: &[Value], b: &[Value]) -> Value {
        let equal = Vec::from_iter(a.iter().zip(b).map(|(&a, &b)| self.binary(BinaryOp::Eq, a, b)));
        let all_equal = self.all(&equal);
        self.not(all_equal)
    }

    /// Adds the next inputs.
    pub fn inputs(&mut self, types: &[Type]) -> Vec<Value> {
        types.iter().map(|&ty| self.input(ty)).collect()
    }

    /// Whether any of the values is true.
    pub fn any(&mut self, tests: &[Value]) -> Value {
        self.tree(tests, &Builder::or).unwrap_or_else(|| self.truth(false))
    }
}
