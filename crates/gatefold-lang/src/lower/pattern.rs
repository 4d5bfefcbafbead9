//! Patterns, flattened into alternatives that test leaves against ranges.

use gatefold_ir::{BinaryOp, I256, Range, Type, Value};

use super::Frame;
use crate::diagnostic::{Result, Span, error, unsupported};
use crate::exhaustive::{self, Tests};
use crate::hir::{Expr, Local, Pattern};
use crate::limits;
use crate::ty::Ty;

/// One way for a pattern to match.
#[derive(Clone, Default)]
pub(super) struct Alternative {
    pub tests: Tests,
    bindings: Vec<(Local, std::ops::Range<usize>)>,
}

impl Frame<'_, '_> {
    /// Binds a pattern that must match.
    pub(super) fn bind(
        &mut self,
        pattern: &Pattern,
        ty: &Ty,
        leaves: &[Value],
        span: Span,
    ) -> Result<()> {
        let alternatives = self.alternatives(pattern, ty, span)?;
        let tests: Vec<Tests> = alternatives.iter().map(|one| one.tests.clone()).collect();
        if !exhaustive::covers(ty, &tests) {
            return Err(error(span, format!("this pattern does not match every `{ty}`"))
                .help("use `if let`, or add `else { return; }`"));
        }
        self.try_match(&alternatives, leaves);
        Ok(())
    }

    /// Binds the variables as the first matching alternative does, and returns whether any matches.
    pub(super) fn try_match(&mut self, alternatives: &[Alternative], leaves: &[Value]) -> Value {
        let mut matches = Vec::new();
        for alternative in alternatives.iter().rev() {
            let mut tests = Vec::new();
            for &(leaf, range) in &alternative.tests {
                tests.push(self.is_within(leaves[leaf], range));
            }
            let matched = self.build.all(&tests);
            for (local, at) in &alternative.bindings {
                let mut value = leaves[at.clone()].to_vec();
                if let Some(later) = self.variables[*local].clone().filter(|_| !matches.is_empty())
                {
                    value = self.select_all(matched, &value, &later);
                }
                self.set(*local, value);
            }
            matches.push(matched);
        }
        self.build.any(&matches)
    }

    pub(super) fn is_within(&mut self, value: Value, range: Range) -> Value {
        if range.low == range.high {
            return self.build.with_number(BinaryOp::Eq, value, range.low);
        }
        let below = self.build.with_number(BinaryOp::Lt, value, range.low);
        let high = self.build.constant(self.build.ty(value), range.high);
        let above = self.build.binary(BinaryOp::Lt, high, value);
        let outside = self.build.or(below, above);
        self.build.not(outside)
    }

    pub(super) fn alternatives(
        &mut self,
        pattern: &Pattern,
        ty: &Ty,
        span: Span,
    ) -> Result<Vec<Alternative>> {
        self.flatten(pattern, ty, 0, span)
    }

    fn flatten(
        &mut self,
        pattern: &Pattern,
        ty: &Ty,
        start: usize,
        span: Span,
    ) -> Result<Vec<Alternative>> {
        let testing = |tests| vec![Alternative { tests, bindings: Vec::new() }];
        let too_many =
            || error(span, format!("a pattern has at most {} alternatives", limits::ALTERNATIVES));
        Ok(match pattern {
            Pattern::Anything => testing(Vec::new()),
            Pattern::Bind(local, inner) => {
                let mut alternatives = self.flatten(inner, ty, start, span)?;
                let binding = (*local, start..start + ty.leaves().len());
                alternatives.iter_mut().for_each(|one| one.bindings.push(binding.clone()));
                alternatives
            }
            Pattern::Equal(_) | Pattern::Range { .. } if ty.has_float() => {
                return Err(unsupported(
                    span,
                    "a float in a pattern",
                    "test it with `if`, as in `x if x < 0.5 =>`",
                ));
            }
            Pattern::Equal(value) => {
                let numbers = self.pattern_constant(value)?.into_iter();
                testing((start..).zip(numbers.map(|number| Range::new(number, number))).collect())
            }
            Pattern::String(value) => {
                let number = self.pattern_constant(value)?[0];
                let string = self.build.constant(Type::U32, number);
                let leaves = self.leaves_equal_to(string, ty, value.span)?.into_iter();
                testing(leaves.map(|(at, leaf)| (start + at, self.build.range(leaf))).collect())
            }
            Pattern::Range { start: from, end: to, inclusive } => {
                let int =
                    ty.integer().ok_or_else(|| error(span, format!("`{ty}` has no ranges")))?;
                let mut range = Range::of(int);
                if let Some(from) = from {
                    range.low = self.pattern_constant(from)?[0];
                }
                if let Some(to) = to {
                    range.high = self.pattern_constant(to)?[0] - I256::from(!inclusive);
                    if range.low > range.high {
                        return Err(error(to.span, "this range is empty"));
                    }
                }
                testing(vec![(start, range)])
            }
            Pattern::Parts(parts) => {
                let (places, mut all) = (ty.placed_parts(), testing(Vec::new()));
                for (position, part) in parts {
                    let (part_ty, at) = &places[*position];
                    let options = self.flatten(part, part_ty, start + at.start, span)?;
                    if all.len() * options.len() > limits::ALTERNATIVES {
                        return Err(too_many());
                    }
                    let both = |a: &Alternative, b: &Alternative| Alternative {
                        tests: [&a.tests[..], &b.tests].concat(),
                        bindings: [&a.bindings[..], &b.bindings].concat(),
                    };
                    all = all.iter().flat_map(|a| options.iter().map(|b| both(a, b))).collect();
                }
                all
            }
            Pattern::Either(cases) => {
                let mut all = Vec::new();
                for case in cases {
                    all.extend(self.flatten(case, ty, start, span)?);
                    if all.len() > limits::ALTERNATIVES {
                        return Err(too_many());
                    }
                }
                all
            }
        })
    }

    fn pattern_constant(&mut self, value: &Expr) -> Result<Vec<I256>> {
        // A pattern's constant must be evaluated even in code that is never reached.
        let active = std::mem::replace(&mut self.active, self.build.truth(true));
        let leaves = self.expr(value)?;
        self.active = active;
        let number = |&leaf| Some(self.build.ty(leaf).number(self.build.known(leaf)?));
        let numbers: Option<Vec<I256>> = leaves.iter().map(number).collect();
        numbers.ok_or_else(|| error(value.span, "a pattern must be constant"))
    }
}
