//! Desugars macros and other short forms into the rest of the language.
//!
//! ```text
//! x?               =>   if let Some(t) = x { t } else { return None }
//! (a, b) = pair    =>   let (t, u) = pair; a = t; b = u
//! ```

use std::rc::Rc;

use syn::parse::ParseStream;
use syn::punctuated::Punctuated;

use super::expr::{Typed, unit};
use super::pattern::some;
use super::{Access, Checker, truth, zero};
use crate::advice;
use crate::diagnostic::{Result, Span, error, unsupported};
use crate::hir::{Arm, Builtin, Compare, Expr, ExprKind, Pattern, Target};
use crate::parse::name_of;
use crate::ty::Ty;

/// The value, the pattern and the guard of a `matches!`.
type MatchesInput = (syn::Expr, syn::Pat, Option<syn::Expr>);

fn matches_input(input: ParseStream) -> syn::Result<MatchesInput> {
    let (value, _) = (input.parse()?, input.parse::<syn::Token![,]>()?);
    let pattern = syn::Pat::parse_multi_with_leading_vert(input)?;
    let guard = input.parse::<Option<syn::Token![if]>>()?.map(|_| input.parse()).transpose()?;
    input.parse::<Option<syn::Token![,]>>()?;
    Ok((value, pattern, guard))
}

impl Checker<'_, '_> {
    pub(super) fn macro_call(&mut self, call: &syn::Macro) -> Result<Expr> {
        let (span, name) = (Span::from(call), call.path.get_ident().map(name_of));
        let (kind, ty) = match name.as_deref().map(|name| name.trim_start_matches("debug_")) {
            Some("matches") => self.matches(call.parse_body_with(matches_input)?, span)?,
            Some("assert") => self.assertion(call, None)?,
            Some("assert_eq") => self.assertion(call, Some(Compare::Eq))?,
            Some("assert_ne") => self.assertion(call, Some(Compare::Ne))?,
            Some("panic" | "unreachable" | "todo" | "unimplemented") => {
                self.diverged = true;
                let fault = ExprKind::Builtin(Builtin::Panic, vec![unit(span)]);
                (fault, self.inference.fresh())
            }
            _ => return Err(advice::on_macro(call)),
        };
        Ok(Expr { kind, ty, span })
    }

    fn matches(&mut self, (value, pattern, guard): MatchesInput, span: Span) -> Result<Typed> {
        let value = self.scrutinee(&value)?;
        let arm = self.scoped(|checker| {
            let pattern = checker.pattern(&pattern, &value.ty)?;
            let guard = guard.map(|guard| checker.expect(&guard, &Ty::Bool)).transpose()?;
            Ok(Arm { pattern, guard, body: truth(true, span) })
        })?;
        let other = Arm { pattern: Pattern::Anything, guard: None, body: truth(false, span) };
        Ok((ExprKind::Match(Box::new(value), vec![arm, other]), Ty::Bool))
    }

    /// Checks `assert!` or one of its kin. The message is ignored, because a fault shows the source
    /// line that contains it.
    fn assertion(&mut self, call: &syn::Macro, compare: Option<Compare>) -> Result<Typed> {
        let given = call.parse_body_with(Punctuated::<_, syn::Token![,]>::parse_terminated)?;
        let holds = match (compare.map(Builtin::Compare), given.first(), given.get(1)) {
            (None, Some(test), _) => self.expect(test, &Ty::Bool)?,
            (Some(op), Some(left), Some(right)) => {
                let left = self.expr(left)?;
                let right = self.right_operand(Some(op), &left, right)?;
                let kind = ExprKind::Builtin(op, vec![left, right]);
                Expr { kind, ty: Ty::Bool, span: call.into() }
            }
            _ => return Err(error(call, "this has too few arguments")),
        };
        Ok((ExprKind::Builtin(Builtin::Assert, vec![holds]), Ty::unit()))
    }

    pub(super) fn question_mark(&mut self, attempt: &syn::ExprTry) -> Result<Typed> {
        let span = Span::from(&attempt.question_token);
        let Some(result @ Ty::Option(_)) = self.result.clone() else {
            let what = "`?` except in a function that returns an `Option`";
            return Err(unsupported(span, what, "write `let Some(x) = .. else { return };`"));
        };
        let ty = self.inference.fresh();
        let option = self.expect(&attempt.expr, &Ty::Option(Rc::new(ty.clone())))?;
        let (pattern, payload) = self.temporary(&ty, span);
        let test = ExprKind::Matches(some(pattern, span), Box::new(option));
        let (exit, _) = self.branch(|checker| {
            let (kind, _) = checker.exit(Target::Return, 0, zero(result, span));
            Ok(Expr { kind, ty: ty.clone(), span })
        })?;
        Ok((ExprKind::If(Box::new([Expr { kind: test, ty: Ty::Bool, span }, payload, exit])), ty))
    }

    pub(super) fn tuple_assignment(&mut self, assign: &syn::ExprAssign) -> Result<Typed> {
        let (value, mut steps) = (self.expr(&assign.right)?, Vec::new());
        let (pattern, span) = (self.assignee(&assign.left, &value.ty, &mut steps)?, value.span);
        steps.insert(0, Expr { kind: ExprKind::Let(pattern, value.into()), ty: Ty::unit(), span });
        Ok((ExprKind::Block(steps), Ty::unit()))
    }

    /// Returns a pattern that destructures a value into temporaries, and appends to `steps` the
    /// assignments from those.
    fn assignee(&mut self, syntax: &syn::Expr, ty: &Ty, steps: &mut Vec<Expr>) -> Result<Pattern> {
        let span = Span::from(syntax);
        match syntax {
            syn::Expr::Infer(_) => Ok(Pattern::Anything),
            syn::Expr::Tuple(tuple) => {
                let types: Rc<[Ty]> = tuple.elems.iter().map(|_| self.inference.fresh()).collect();
                self.unify(span, ty, &Ty::Tuple(types.clone()))?;
                let parts = tuple.elems.iter().zip(&*types).enumerate();
                let parts = parts.map(|(at, (part, ty))| Ok((at, self.assignee(part, ty, steps)?)));
                Ok(Pattern::Parts(parts.collect::<Result<_>>()?))
            }
            _ => {
                let place = self.expr(syntax)?;
                self.mutate(&place)?;
                self.unify(span, ty, &place.ty)?;
                let (pattern, value) = self.temporary(ty, span);
                let kind = ExprKind::Assign { place: place.into(), op: None, value: value.into() };
                steps.push(Expr { kind, ty: Ty::unit(), span });
                Ok(pattern)
            }
        }
    }

    /// Declares a variable that the job cannot name. Returns the pattern that binds it, and an
    /// expression that reads it.
    fn temporary(&mut self, ty: &Ty, span: Span) -> (Pattern, Expr) {
        let local = self.declare("part".to_owned(), ty.clone(), Access::ReadOnly);
        self.in_scope.pop();
        let value = Expr { kind: ExprKind::Local(local), ty: ty.clone(), span };
        (Pattern::Bind(local, Box::new(Pattern::Anything)), value)
    }

    /// Checks `(start..end).contains(&item)`.
    pub(super) fn range_contains(
        &mut self,
        range: &syn::ExprRange,
        item: &syn::Expr,
    ) -> Result<Typed> {
        let above = match range.limits {
            syn::RangeLimits::Closed(_) => Compare::Le,
            syn::RangeLimits::HalfOpen(_) => Compare::Lt,
        };
        let limits = [range.start.as_ref().map(|_| Compare::Ge), range.end.as_ref().map(|_| above)];
        let ty = self.inference.fresh();
        let operands = range.start.iter().chain(&range.end).map(|limit| &**limit).chain([item]);
        let operands = operands.map(|operand| self.expect(operand, &ty)).collect::<Result<_>>()?;
        Ok((ExprKind::Builtin(Builtin::Within(limits), operands), Ty::Bool))
    }

    /// Checks the value that a pattern is matched against. Only here may a text have `.as_str()`,
    /// which rustc needs in order to match strings.
    pub(super) fn scrutinee(&mut self, syntax: &syn::Expr) -> Result<Expr> {
        match syntax {
            syn::Expr::MethodCall(call) if call.method == "as_str" && call.args.is_empty() => {
                let text = self.expr_or_borrow(&call.receiver)?;
                let ty = self.inference.current(&text.ty);
                match ty.visible_bytes() {
                    Some(_) => Ok(text),
                    None if ty == Ty::LongText => {
                        Err(error(&call.method, "a pattern cannot test a `Str`")
                            .help(advice::MATCH_STR))
                    }
                    None => Err(error(&call.method, "only a `Text` or a `Word` has `as_str`")),
                }
            }
            syn::Expr::Tuple(tuple) => {
                let ((kind, ty), span) = (self.tuple(tuple, Self::scrutinee)?, syntax.into());
                Ok(Expr { kind, ty: self.bounded(ty, span)?, span })
            }
            _ => self.expr_or_borrow(syntax),
        }
    }
}
