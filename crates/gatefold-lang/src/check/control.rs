//! Checks `if`, `match` and loops, and the exits `return`, `break` and `continue`.

use std::rc::Rc;

use super::expr::{Typed, unit};
use super::{Checker, OpenLoop};
use crate::diagnostic::{Result, Span, error, unsupported};
use crate::hir::{Adapter, Arm, Expr, ExprKind, For, LoopEffects, Sequence, Target};
use crate::parse::name_of;
use crate::ty::Ty;

const LOOP_FORMS: &str =
    "loop over `a..b` or an array, with `.rev()`, `.step_by(N)` or `.enumerate()`";

impl Checker<'_, '_> {
    /// Checks code that may not run. Also returns whether it always diverges.
    pub(super) fn branch(
        &mut self,
        check: impl FnOnce(&mut Self) -> Result<Expr>,
    ) -> Result<(Expr, bool)> {
        let before = self.diverged;
        let expr = check(self)?;
        Ok((expr, std::mem::replace(&mut self.diverged, before)))
    }

    pub(super) fn if_else(&mut self, choice: &syn::ExprIf) -> Result<Typed> {
        let (test, (then, then_leaves)) = self.scoped(|checker| {
            let test = checker.expect(&choice.cond, &Ty::Bool)?;
            Ok((test, checker.branch(|checker| checker.block(&choice.then_branch))?))
        })?;
        let (otherwise, else_leaves) = match &choice.else_branch {
            Some((_, otherwise)) => self.branch(|checker| checker.expect(otherwise, &then.ty))?,
            None => {
                let missing = "an `if` that gives a value needs an `else`";
                self.require(&then, &Ty::unit()).map_err(|mismatch| mismatch.help(missing))?;
                (unit(then.span), false)
            }
        };
        self.diverged |= then_leaves && else_leaves;
        let ty = then.ty.clone();
        Ok((ExprKind::If(Box::new([test, then, otherwise])), ty))
    }

    pub(super) fn let_test(&mut self, test: &syn::ExprLet) -> Result<Typed> {
        let value = self.scrutinee(&test.expr)?;
        Ok((ExprKind::Matches(self.pattern(&test.pat, &value.ty)?, Box::new(value)), Ty::Bool))
    }

    pub(super) fn match_arms(&mut self, choice: &syn::ExprMatch) -> Result<Typed> {
        let value = self.scrutinee(&choice.expr)?;
        let ty = self.inference.fresh();
        let (mut arms, mut all_leave) = (Vec::new(), true);
        for arm in &choice.arms {
            super::refuse_cfg(&arm.attrs)?;
            arms.push(self.scoped(|checker| {
                let pattern = checker.pattern(&arm.pat, &value.ty)?;
                let guard = arm.guard.as_ref().map(|(_, guard)| checker.expect(guard, &Ty::Bool));
                let guard = guard.transpose()?;
                let (body, leaves) = checker.branch(|checker| checker.expect(&arm.body, &ty))?;
                all_leave &= leaves;
                Ok(Arm { pattern, guard, body })
            })?);
        }
        self.diverged |= all_leave;
        Ok((ExprKind::Match(Box::new(value), arms), ty))
    }

    pub(super) fn for_loop(&mut self, for_loop: &syn::ExprForLoop) -> Result<Typed> {
        let mut adapters = Vec::new();
        let (over, item) = self.sequence(&for_loop.expr, &mut adapters)?;
        let depth = self.open_loop(&for_loop.label);
        let (pattern, (body, _)) = self.scoped(|checker| {
            let pattern = checker.pattern(&for_loop.pat, &item)?;
            Ok((pattern, checker.branch(|checker| checker.block(&for_loop.body))?))
        })?;
        self.require(&body, &Ty::unit())?;
        let effects = self.loops.remove(depth).effects;
        Ok((
            ExprKind::For(Box::new(For { depth, pattern, over, adapters, body, effects })),
            Ty::unit(),
        ))
    }

    /// Checks a `loop`, or a `while`, which becomes `loop { if test { body } else { break } }`.
    pub(super) fn open_ended_loop(
        &mut self,
        span: Span,
        label: &Option<syn::Label>,
        test: Option<&syn::Expr>,
        body: &syn::Block,
    ) -> Result<Typed> {
        let depth = self.open_loop(label);
        let (test, (mut body, _)) = self.scoped(|checker| {
            let test = test.map(|test| checker.expect(test, &Ty::Bool)).transpose()?;
            Ok((test, checker.branch(|checker| checker.block(body))?))
        })?;
        self.require(&body, &Ty::unit())?;
        let can_end = self.loops.remove(depth).is_broken || test.is_some();
        if let Some(test) = test {
            let kind = ExprKind::Exit(Target::Break(depth), Box::new(unit(span)));
            let parts = Box::new([test, body, Expr { kind, ty: Ty::unit(), span }]);
            body = Expr { kind: ExprKind::If(parts), ty: Ty::unit(), span };
        }
        self.diverged |= !can_end;
        let ty = if can_end { Ty::unit() } else { self.inference.fresh() };
        Ok((ExprKind::Loop(depth, Box::new(body)), ty))
    }

    /// Returns the new loop's depth.
    fn open_loop(&mut self, label: &Option<syn::Label>) -> usize {
        let label = label.as_ref().map(|label| name_of(&label.name.ident));
        let (first_local, effects) = (self.variables.len(), LoopEffects::default());
        self.loops.push(OpenLoop { label, first_local, effects, is_broken: false });
        self.loops.len() - 1
    }

    /// Checks the sequence that a `for` runs over, and returns it with the type of its items.
    fn sequence(
        &mut self,
        syntax: &syn::Expr,
        adapters: &mut Vec<Adapter>,
    ) -> Result<(Sequence, Ty)> {
        const ADAPTERS: [&str; 7] =
            ["iter", "into_iter", "copied", "cloned", "rev", "enumerate", "step_by"];
        match syntax {
            syn::Expr::Paren(inner) => self.sequence(&inner.expr, adapters),
            syn::Expr::Range(syn::ExprRange {
                start: Some(start), end: Some(end), limits, ..
            }) => {
                let item = self.inference.fresh_integer();
                let (start, end) = (self.expect(start, &item)?, self.expect(end, &item)?);
                let inclusive = matches!(limits, syn::RangeLimits::Closed(_));
                Ok((Sequence::Range { start, end, inclusive }, item))
            }
            syn::Expr::Range(_) => Err(unsupported(syntax, "an endless loop", LOOP_FORMS)),
            syn::Expr::MethodCall(call) if ADAPTERS.iter().any(|name| call.method == name) => {
                let (over, mut item) = self.sequence(&call.receiver, adapters)?;
                match (name_of(&call.method).as_str(), call.args.first()) {
                    ("step_by", Some(step)) => match self.length(step)? {
                        0 => return Err(error(step, "a step cannot be 0")),
                        step => adapters.push(Adapter::StepBy(step)),
                    },
                    ("step_by", None) | (_, Some(_)) => {
                        return Err(error(call, "wrong number of arguments"));
                    }
                    ("rev", None) => adapters.push(Adapter::Reverse),
                    ("enumerate", None) => {
                        adapters.push(Adapter::Enumerate);
                        item = Ty::Tuple(Rc::new([Ty::USIZE, item]));
                    }
                    _ => {}
                }
                Ok((over, item))
            }
            _ => {
                let array = self.expr(syntax)?;
                match self.inference.current(&array.ty) {
                    Ty::Array(element, _) => Ok((Sequence::Array(array), (*element).clone())),
                    _ => Err(unsupported(syntax, "a loop over this", LOOP_FORMS)),
                }
            }
        }
    }

    pub(super) fn return_value(&mut self, exit: &syn::ExprReturn) -> Result<Typed> {
        let result =
            self.result.clone().ok_or_else(|| error(exit, "`return` outside a function"))?;
        let value = match &exit.expr {
            Some(value) => self.expr(value)?,
            None => unit(exit.into()),
        };
        self.require(&value, &result)?;
        Ok(self.exit(Target::Return, 0, value))
    }

    pub(super) fn loop_exit(
        &mut self,
        span: Span,
        label: &Option<syn::Lifetime>,
        breaks: bool,
    ) -> Result<Typed> {
        let label = label.as_ref().map(|label| name_of(&label.ident));
        let depth = self.loops.iter().rposition(|open| label.is_none() || open.label == label);
        let depth = depth.ok_or_else(|| error(span, "there is no such loop to leave"))?;
        self.loops[depth].is_broken |= breaks;
        let target = if breaks { Target::Break(depth) } else { Target::Continue(depth) };
        Ok(self.exit(target, depth + 1, unit(span)))
    }

    /// Makes an exit, and records it in each loop that it leaves: those at depth `first_escaped`
    /// and deeper.
    pub(super) fn exit(&mut self, target: Target, first_escaped: usize, value: Expr) -> Typed {
        for open in &mut self.loops[first_escaped..] {
            open.effects.escapes.insert(target);
        }
        self.diverged = true;
        (ExprKind::Exit(target, Box::new(value)), self.inference.fresh())
    }
}
