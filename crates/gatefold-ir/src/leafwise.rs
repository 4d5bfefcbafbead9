//! Recognises a `reduce` that treats each leaf alone, with one of a few operations.
//!
//! ```text
//! (a.0 + b.0, a.1.max(b.1))   =>   [Add, Max]
//! ```
//!
//! Nearly every job's is so. It can then be applied a leaf at a time, without running the kernel.

use crate::accumulate::{overflow_flag, wrap_count};
use crate::{Arith, BinaryOp, Builder, Kernel, Op, Range, Type, UnaryOp, Unroll, Value};

/// What `reduce` does to one leaf of an accumulator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeafRule {
    /// The sum, wrapped into the leaf's type.
    Add,
    /// The same, but an overflow also sets the next leaf, whose own rule is `Or`.
    FlaggedAdd,
    /// The same, but the next leaf, whose own rule is `Add`, counts wrapping upwards less downwards.
    CountedAdd,
    /// The smaller.
    Min,
    /// The greater.
    Max,
    /// Bitwise and.
    And,
    /// Bitwise or.
    Or,
    /// Bitwise exclusive or.
    Xor,
}

const PLAIN_RULES: [(LeafRule, BinaryOp); 6] = [
    (LeafRule::Add, BinaryOp::Wrapping(Arith::Add)),
    (LeafRule::Min, BinaryOp::Min),
    (LeafRule::Max, BinaryOp::Max),
    (LeafRule::Or, BinaryOp::Or),
    (LeafRule::And, BinaryOp::And),
    (LeafRule::Xor, BinaryOp::Xor),
];

impl LeafRule {
    /// The rule of each leaf of a valid `reduce`, if all have one.
    pub fn all_of(reduce: &Kernel) -> Option<Vec<LeafRule>> {
        // A builder gives equal expressions one value, so each guess is built and then compared.
        let mut build = Builder::default();
        let inputs = build.inputs(&reduce.inputs);
        let results = build.inline(reduce, &inputs, Unroll::Short);
        let operands = |leaf: usize| [inputs[leaf], inputs[leaf + results.len()]];
        let mut rules: Vec<LeafRule> = Vec::new();
        for (leaf, &result) in results.iter().enumerate() {
            if let Some(rule) = plain_rule(&mut build, operands(leaf), result) {
                rules.push(rule);
                continue;
            }
            let sum = rules.last_mut().filter(|rule| **rule == LeafRule::Add)?;
            let (terms, guards, ty) = (operands(leaf - 1), operands(leaf), reduce.inputs[leaf]);
            let own;
            (*sum, own) = if ty == Type::BOOL && result == overflow_flag(&mut build, terms, guards)
            {
                (LeafRule::FlaggedAdd, LeafRule::Or)
            } else if ty.signed && result == wrap_count(&mut build, terms, guards) {
                (LeafRule::CountedAdd, LeafRule::Add)
            } else {
                return None;
            };
            // A count's own wrapping would not be seen here, so nothing may guard a guard.
            let is_guarded =
                |&next: &Value| plain_rule(&mut build, operands(leaf + 1), next).is_none();
            if results.get(leaf + 1).is_some_and(is_guarded) {
                return None;
            }
            rules.push(own);
        }
        Some(rules)
    }

    /// The bit pattern that changes no other under this rule.
    pub fn identity(self, ty: Type) -> u128 {
        match self {
            LeafRule::Min => ty.pattern(ty.highest()),
            LeafRule::Max => ty.pattern(ty.lowest()),
            LeafRule::And => ty.mask(),
            _ => 0,
        }
    }
}

/// A narrowed leaf is widened for its operation and narrowed again, which changes none of these rules.
fn plain_rule(build: &mut Builder, operands: [Value; 2], result: Value) -> Option<LeafRule> {
    let ty = build.ty(result);
    let wide = match *build.kernel().op(result) {
        Op::Unary(UnaryOp::Cast, inner) if Range::of(ty).fits(build.ty(inner)) => build.ty(inner),
        _ => ty,
    };
    let [a, b] = operands.map(|operand| build.cast(operand, wide));
    let mut gives_result = |op| {
        let guess = build.binary(op, a, b);
        build.cast(guess, ty) == result
    };
    PLAIN_RULES.into_iter().find(|&(_, op)| gives_result(op)).map(|(rule, _)| rule)
}
