//! Operators and methods that work on more than integers: comparisons, casts and `Option`.

use gatefold_ir::text::Test;
use gatefold_ir::{BinaryOp, Builder, Range, Value};

use super::{Frame, Leaves, bits, float, records, text};
use crate::advice;
use crate::diagnostic::{Result, Span, error, unsupported};
use crate::hir::{Builtin, Compare};
use crate::ty::Ty;

impl Frame<'_, '_> {
    pub(super) fn builtin(
        &mut self,
        op: Builtin,
        values: &[Leaves],
        types: &[Ty],
        result: &Ty,
        span: Span,
    ) -> Result<Leaves> {
        let (ty, first) = (&types[0], &values[0]);
        if let Some(value) = self.float_builtin(op, values, (ty, result), span)? {
            return Ok(vec![value]);
        }
        let (is_integer, is_bool) = (ty.integer().is_some(), *ty == Ty::Bool);
        let scalars = || values.concat();
        Ok(match op {
            Builtin::Fallible(op, _) if matches!(result, Ty::Decimal(_)) => {
                self.decimal_operator(op, &scalars(), types, result, span)?
            }
            Builtin::Fallible(op, mode) if is_integer => {
                self.fallible(op, mode, &scalars(), span)?
            }
            Builtin::Float(_) => unreachable!("`float_builtin` has lowered it"),
            Builtin::Bits(op) => vec![bits::lower(self, op, &scalars())],
            Builtin::Magnitude(op) => vec![self.magnitude(op, first[0], span)],
            Builtin::Bitwise(op) if is_integer || is_bool => {
                vec![self.build.binary(op, first[0], values[1][0])]
            }
            Builtin::Not if is_integer || is_bool => vec![self.build.not(first[0])],
            Builtin::Fallible(..) | Builtin::Bitwise(_) | Builtin::Not => {
                return Err(error(span, format!("this operator does not apply to `{ty}`"))
                    .help(advice::on_operator(ty)));
            }
            Builtin::Cast | Builtin::Widen if ty == result => first.clone(),
            Builtin::Cast if let (Ty::Enum(_), Some(to)) = (ty, result.integer()) => {
                vec![self.build.cast(first[0], to)]
            }
            Builtin::Cast | Builtin::Widen => {
                match result.integer().filter(|_| is_integer || is_bool) {
                    Some(to) if op == Builtin::Cast || Range::of(ty.leaves()[0]).fits(to) => {
                        vec![self.build.cast(first[0], to)]
                    }
                    _ => {
                        return Err(error(
                            span,
                            format!("`{ty}` cannot be converted to `{result}` this way"),
                        )
                        .help(advice::on_conversion(ty, result)));
                    }
                }
            }
            Builtin::Compare(op) => vec![self.compare(op, values, types, span)?],
            Builtin::Within(limits) => {
                let (mut tests, item) = (Vec::new(), &values[values.len() - 1]);
                for (op, limit) in limits.into_iter().flatten().zip(values) {
                    tests.push(self.compare(op, &[item.clone(), limit.clone()], types, span)?);
                }
                vec![self.build.all(&tests)]
            }
            Builtin::Min | Builtin::Max | Builtin::Clamp if ty.has_float() => {
                return Err(error(
                    span,
                    format!("`{ty}` holds a float, so it has no `min`, `max` or `clamp`"),
                )
                .help(advice::EXTREME_WITH_FLOAT));
            }
            Builtin::Min | Builtin::Max => {
                self.extreme(op == Builtin::Max, first, &values[1], ty, span)?
            }
            Builtin::Clamp => {
                let crossed = self.less(&values[2], &values[1], ty, span)?;
                self.check(crossed, span, "the minimum of `clamp` is above its maximum");
                let raised = self.extreme(true, first, &values[1], ty, span)?;
                self.extreme(false, &raised, &values[2], ty, span)?
            }
            Builtin::Unwrap => {
                let is_none = self.build.not(first[0]);
                self.check(is_none, span, "called `Option::unwrap()` on a `None` value");
                first[1..].to_vec()
            }
            Builtin::UnwrapOr => {
                self.select_all(first[0], &first[first.len() - values[1].len()..], &values[1])
            }
            Builtin::UnwrapOrDefault => {
                let default = result.default_patterns();
                // The payload of a `None` is zeros already.
                if default.iter().all(|&pattern| pattern == 0) {
                    return Ok(first[1..].to_vec());
                }
                let default = self.constants(result, &default);
                self.select_all(first[0], &first[1..], &default)
            }
            Builtin::IsSome(true) => vec![first[0]],
            Builtin::IsSome(false) => vec![self.build.not(first[0])],
            Builtin::ArrayLen => {
                vec![self.build.constant(result.leaves()[0], ty.parts().len() as u64)]
            }
            Builtin::ArrayContains => {
                let elements = ty.placed_parts().into_iter();
                let found: Leaves = elements
                    .map(|(_, at)| self.equal_values(&first[at], &values[1], &types[1]))
                    .collect();
                vec![self.build.any(&found)]
            }
            Builtin::Text(op) => self.text_method(op, values, ty, result, span)?,
            Builtin::LongText(op) => self.long_text_method(op, values, result, span)?,
            Builtin::Decimal(op) => self.decimal_method(op, &scalars(), types, result, span)?,
            Builtin::Time(op) => vec![self.time_method(op, first[0], result.leaves()[0], span)?],
            Builtin::Micros(op) => {
                vec![self.micros_method(op, first[0], result.leaves()[0], span)?]
            }
            Builtin::Kmer(op) => vec![records::kmer_method(self.build, op, first[0])],
            Builtin::Read(op) => self.read_method(op, values, ty, result, span)?,
            Builtin::Window(op) => self.window_method(op, values, ty, span)?,
            Builtin::Match(op) => records::match_method(self.build, op, &values[0], ty),
            Builtin::Table(op) => self.table_method(op, values, ty, span),
            Builtin::Assert => {
                let failed = self.build.not(first[0]);
                self.check(failed, span, "assertion failed");
                Vec::new()
            }
            Builtin::Panic => {
                let always = self.build.truth(true);
                self.check(always, span, "the job panicked");
                self.zeros(result)
            }
            Builtin::Emit => {
                self.emit(&types[1], &values[1], &values[2..].concat());
                Vec::new()
            }
        })
    }

    fn compare(
        &mut self,
        op: Compare,
        values: &[Leaves],
        types: &[Ty],
        span: Span,
    ) -> Result<Value> {
        let (a, b, ty) = (&values[0], &values[1], &types[0]);
        let holds = match op {
            Compare::Eq | Compare::Ne if (ty, &types[1]) == (&Ty::LongText, &Ty::Str) => {
                self.test_long_text(a[0], Test::Equals, b[0], span)?
            }
            Compare::Eq | Compare::Ne if *ty != types[1] => {
                self.equals_string(a, ty, b[0], span)?
            }
            Compare::Eq | Compare::Ne => self.equal_values(a, b, ty),
            // A NaN is neither less, equal nor greater, so `<=` is not the opposite of `>`.
            Compare::Le | Compare::Ge if ty.has_float() => {
                let (low, high) = if op == Compare::Le { (a, b) } else { (b, a) };
                let tests = [self.less(low, high, ty, span)?, self.equal_as(a, b, ty)];
                return Ok(self.build.any(&tests));
            }
            Compare::Lt | Compare::Ge => self.less(a, b, ty, span)?,
            Compare::Gt | Compare::Le => self.less(b, a, ty, span)?,
        };
        let inverted = matches!(op, Compare::Ne | Compare::Ge | Compare::Le);
        Ok(if inverted { self.build.not(holds) } else { holds })
    }

    pub(super) fn equal(&mut self, a: &[Value], b: &[Value]) -> Value {
        let equal = a.iter().zip(b).map(|(&a, &b)| self.build.binary(BinaryOp::Eq, a, b));
        let equal: Leaves = equal.collect();
        self.build.all(&equal)
    }

    /// Whether two values of a type are equal, as `#[derive(PartialEq)]` has it.
    pub(super) fn equal_as(&mut self, a: &[Value], b: &[Value], ty: &Ty) -> Value {
        if !ty.has_float() {
            return self.equal(a, b);
        }
        let equal = ty.atoms().into_iter().map(|(atom, at)| match atom {
            Ty::Float(_) => float::compare(self.build, a[at.start], b[at.start])[1],
            _ => self.equal(&a[at.clone()], &b[at]),
        });
        let equal: Leaves = equal.collect();
        self.build.all(&equal)
    }

    fn extreme(
        &mut self,
        greatest: bool,
        a: &[Value],
        b: &[Value],
        ty: &Ty,
        span: Span,
    ) -> Result<Leaves> {
        let less = self.less(a, b, ty, span)?;
        Ok(if greatest { self.select_all(less, b, a) } else { self.select_all(less, a, b) })
    }

    fn less(&mut self, a: &[Value], b: &[Value], ty: &Ty, span: Span) -> Result<Value> {
        let mut atoms = ty.atoms().into_iter().map(|(atom, _)| atom);
        if let Some(atom) = atoms.find(|atom| matches!(atom, Ty::Word | Ty::Str | Ty::LongText)) {
            let name = if *atom == Ty::LongText { "text" } else { "word" };
            let what = format!("the order of `{atom}`");
            return Err(unsupported(
                span,
                &what,
                &format!("compare texts, such as `{name}.prefix::<16>()`"),
            ));
        }
        Ok(less(self.build, a, b, ty))
    }
}

/// Whether `a` comes before `b` in the order that `#[derive(PartialOrd)]` gives.
pub(crate) fn less(build: &mut Builder, a: &[Value], b: &[Value], ty: &Ty) -> Value {
    let mut digits = Vec::new();
    for (atom, at) in ty.atoms() {
        let [a, b] = match atom {
            Ty::Text(_) => [a, b].map(|side| text::bytes(build, &side[at.clone()])),
            _ => [a, b].map(|side| side[at.clone()].to_vec()),
        };
        for (a, b) in a.into_iter().zip(b) {
            digits.push(match atom {
                Ty::Float(_) => float::compare(build, a, b),
                _ => [BinaryOp::Lt, BinaryOp::Eq].map(|op| build.binary(op, a, b)),
            });
        }
    }
    let first_then_second = |build: &mut Builder, [lt, eq]: [Value; 2], [lt2, eq2]: [Value; 2]| {
        let decided_later = build.and(eq, lt2);
        [build.or(lt, decided_later), build.and(eq, eq2)]
    };
    match build.tree(&digits, &first_then_second) {
        Some([less, _]) => less,
        None => build.truth(false),
    }
}
