//! Checks operators, assignments and casts.

use gatefold_ir::{Arith, BinaryOp};

use super::expr::Typed;
use super::{Access, Checker, truth};
use crate::diagnostic::{Result, Span, error};
use crate::hir::{Builtin, Compare, Expr, ExprKind, Fallible, OnOverflow};
use crate::limits;
use crate::ty::Ty;

impl Checker<'_, '_> {
    pub(super) fn unary(&mut self, unary: &syn::ExprUnary) -> Result<Typed> {
        let operand = self.expr(&unary.expr)?;
        let ty = operand.ty.clone();
        let op = match (&unary.op, &operand.kind) {
            // A negated literal becomes one literal, so that `-128i8` is valid although `128i8` is
            // out of range.
            (syn::UnOp::Neg(_), &ExprKind::Integer { magnitude, negative: false }) => {
                return Ok((ExprKind::Integer { magnitude, negative: true }, ty));
            }
            (syn::UnOp::Neg(_), _) => Builtin::Fallible(Fallible::Neg, OnOverflow::Fault),
            _ => Builtin::Not,
        };
        Ok((ExprKind::Builtin(op, vec![operand]), ty))
    }

    pub(super) fn binary(&mut self, binary: &syn::ExprBinary) -> Result<Typed> {
        let Some((op, assigns)) = operator(&binary.op) else {
            let left = self.expect(&binary.left, &Ty::Bool)?;
            let (right, _) = self.branch(|checker| checker.expect(&binary.right, &Ty::Bool))?;
            let span = left.span;
            let parts = match binary.op {
                syn::BinOp::And(_) => [left, right, truth(false, span)],
                _ => [left, truth(true, span), right],
            };
            return Ok((ExprKind::If(Box::new(parts)), Ty::Bool));
        };
        if let Builtin::Fallible(op, _) = op {
            self.operators.push(op);
        }
        if assigns {
            return self.assign(&binary.left, Some(op), &binary.right);
        }
        let left = self.expr(&binary.left)?;
        let right = self.right_operand(Some(op), &left, &binary.right)?;
        let ty = match (op, self.inference.current(&right.ty)) {
            (Builtin::Compare(_), _) => Ty::Bool,
            (_, decimal @ Ty::Decimal(_)) if self.inference.is_integer(&left.ty) => decimal,
            _ => left.ty.clone(),
        };
        Ok((ExprKind::Builtin(op, vec![left, right]), ty))
    }

    pub(super) fn right_operand(
        &mut self,
        op: Option<Builtin>,
        left: &Expr,
        right: &syn::Expr,
    ) -> Result<Expr> {
        let right = self.expr(right)?;
        let left_ty = self.inference.current(&left.ty);
        let is_text = left_ty.visible_bytes().is_some() || left_ty == Ty::LongText;
        let is_decimal = matches!(self.inference.current(&left.ty), Ty::Decimal(_));
        let expected = match (op, self.inference.current(&right.ty)) {
            (Some(Builtin::Fallible(Fallible::Arith(Arith::Mul) | Fallible::Div, _)), factor)
                if is_decimal
                    && !matches!(factor, Ty::Option(_))
                    && !self.inference.is_float(&factor) =>
            {
                factor
            }
            (Some(Builtin::Fallible(Fallible::Arith(Arith::Mul), _)), decimal @ Ty::Decimal(_))
                if self.inference.is_integer(&left.ty) =>
            {
                decimal
            }
            (Some(Builtin::Fallible(Fallible::Shl | Fallible::Shr, _)), _) => {
                self.inference.fresh_integer()
            }
            (Some(Builtin::Compare(Compare::Eq | Compare::Ne)), Ty::Str) if is_text => Ty::Str,
            _ => left.ty.clone(),
        };
        self.require(&right, &expected)?;
        Ok(right)
    }

    /// Checks `left.times(right)`. It is a `*` whose result has so many places that nothing is rounded.
    pub(super) fn exact_product(
        &mut self,
        span: Span,
        left: Expr,
        right: &syn::Expr,
    ) -> Result<Typed> {
        let right = self.expr(right)?;
        if self.inference.is_integer(&right.ty) {
            return Err(error(right.span, "`times` takes a decimal")
                .help("write `*`, which rounds nothing if a factor is an integer"));
        }
        let any_decimal = self.decimal_type(None)?;
        self.require(&right, &any_decimal)?;
        let mut places = 0;
        for factor in [&left, &right] {
            places += self.inference.current(&factor.ty).places().ok_or_else(|| {
                error(factor.span, "the places of this decimal are not known")
                    .help("give them, as in `Decimal::<2>::new(\"0.05\")`")
            })? as usize;
        }
        if places > limits::DECIMAL_PLACES {
            let most = limits::DECIMAL_PLACES;
            return Err(error(span, format!("this product would have {places} places")).help(
                format!("a `Decimal` has at most {most}; round a factor with `.rescale()`"),
            ));
        }
        let op = Builtin::Fallible(Fallible::Arith(Arith::Mul), OnOverflow::Fault);
        Ok((ExprKind::Builtin(op, vec![left, right]), Ty::Decimal(Ty::Length(places).into())))
    }

    pub(super) fn assign(
        &mut self,
        place: &syn::Expr,
        op: Option<Builtin>,
        value: &syn::Expr,
    ) -> Result<Typed> {
        let place = self.expr(place)?;
        self.mutate(&place)?;
        let value = Box::new(self.right_operand(op, &place, value)?);
        // In `n *= price` the product is a decimal, which the integer `n` cannot hold.
        if self.inference.is_integer(&place.ty) && !self.inference.is_integer(&value.ty) {
            self.require(&value, &place.ty)?;
        }
        Ok((ExprKind::Assign { place: Box::new(place), op, value }, Ty::unit()))
    }

    /// Checks that a place is mutable, and records the assignment in the enclosing loops.
    pub(super) fn mutate(&mut self, place: &Expr) -> Result<()> {
        let local = match &place.kind {
            ExprKind::Part(base, _) | ExprKind::Index(base, _) => return self.mutate(base),
            ExprKind::Local(local) => *local,
            _ => {
                return Err(error(place.span, "this cannot be assigned to")
                    .help("assign to one variable, field or element at a time"));
            }
        };
        let variable = &self.variables[local];
        if variable.access == Access::ReadOnly {
            return Err(error(place.span, format!("`{}` is not mutable", variable.name))
                .help(format!("declare it as `mut {}`", variable.name)));
        }
        for open in self.loops.iter_mut().filter(|open| local < open.first_local) {
            open.effects.assigned.insert(local);
        }
        Ok(())
    }

    pub(super) fn cast(&mut self, cast: &syn::ExprCast) -> Result<Typed> {
        let (operand, ty) = (self.expr(&cast.expr)?, self.ty(&cast.ty)?);
        // As in rustc, a literal takes the type that it is cast to.
        if ends_in_literal(&operand) {
            self.inference.unify(&operand.ty, &ty);
        }
        Ok((ExprKind::Builtin(Builtin::Cast, vec![operand]), ty))
    }
}

fn ends_in_literal(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Builtin(Builtin::Not | Builtin::Fallible(Fallible::Neg, _), steps)
        | ExprKind::Block(steps) => steps.last().is_some_and(ends_in_literal),
        kind => matches!(kind, ExprKind::Integer { .. } | ExprKind::Float(_)),
    }
}

/// The operation of a binary operator, and whether it also assigns. Returns `None` for `&&` and
/// `||`, which become branches.
fn operator(op: &syn::BinOp) -> Option<(Builtin, bool)> {
    use syn::BinOp as B;
    let checked = |op| Builtin::Fallible(op, OnOverflow::Fault);
    let builtin = match op {
        B::Add(_) | B::AddAssign(_) => checked(Fallible::Arith(Arith::Add)),
        B::Sub(_) | B::SubAssign(_) => checked(Fallible::Arith(Arith::Sub)),
        B::Mul(_) | B::MulAssign(_) => checked(Fallible::Arith(Arith::Mul)),
        B::Div(_) | B::DivAssign(_) => checked(Fallible::Div),
        B::Rem(_) | B::RemAssign(_) => checked(Fallible::Rem),
        B::Shl(_) | B::ShlAssign(_) => checked(Fallible::Shl),
        B::Shr(_) | B::ShrAssign(_) => checked(Fallible::Shr),
        B::BitAnd(_) | B::BitAndAssign(_) => Builtin::Bitwise(BinaryOp::And),
        B::BitOr(_) | B::BitOrAssign(_) => Builtin::Bitwise(BinaryOp::Or),
        B::BitXor(_) | B::BitXorAssign(_) => Builtin::Bitwise(BinaryOp::Xor),
        B::Eq(_) => Builtin::Compare(Compare::Eq),
        B::Ne(_) => Builtin::Compare(Compare::Ne),
        B::Lt(_) => Builtin::Compare(Compare::Lt),
        B::Le(_) => Builtin::Compare(Compare::Le),
        B::Gt(_) => Builtin::Compare(Compare::Gt),
        B::Ge(_) => Builtin::Compare(Compare::Ge),
        _ => return None,
    };
    let assigns = matches!(
        op,
        B::AddAssign(_)
            | B::SubAssign(_)
            | B::MulAssign(_)
            | B::DivAssign(_)
            | B::RemAssign(_)
            | B::ShlAssign(_)
            | B::ShrAssign(_)
            | B::BitAndAssign(_)
            | B::BitOrAssign(_)
            | B::BitXorAssign(_)
    );
    Some((builtin, assigns))
}
