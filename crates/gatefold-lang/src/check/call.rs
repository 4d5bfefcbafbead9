//! Calls of the job's own functions, of constructors, and of built-in methods.

use std::rc::Rc;

use super::expr::{Typed, compound, qualified};
use super::{Checker, truth};
use crate::advice;
use crate::diagnostic::{Result, Span, error, unsupported};
use crate::hir::{Builtin, Expr, ExprKind, FloatOp, Function};
use crate::items::Item;
use crate::parse::name_of;
use crate::ty::Ty;

impl Checker<'_, '_> {
    pub(super) fn call(&mut self, call: &syn::ExprCall) -> Result<Typed> {
        let syn::Expr::Path(syn::ExprPath { qself: None, path, .. }) = &*call.func else {
            return Err(unsupported(&call.func, "a call of this", "call a function by its name"));
        };
        let (owner, name) = self.split_path(path)?;
        let (span, given) = (Span::from(call), call.args.iter().collect::<Vec<_>>());
        let own_type = self.program.scope.owner.clone().filter(|_| name == "Self");
        let full_name = own_type.unwrap_or_else(|| qualified(owner.as_ref(), &name));
        match (self.program.item(&full_name, span)?, owner, name.as_str()) {
            (Some(Item::Function(function)), ..) => self.own_function(span, function, None, &given),
            (Some(Item::Type(ty @ Ty::Struct(_))), ..) => {
                let fields: Vec<Ty> = ty.parts().into_iter().cloned().collect();
                Ok((compound(self.arguments(span, &given, &fields)?), ty))
            }
            (_, owner @ (None | Some(Ty::Option(_))), "Some") => {
                let payload = self.inference.fresh();
                let (ty, written) =
                    (Ty::Option(Rc::new(payload.clone())), self.option_of_variant(owner, path)?);
                self.unify(span, &ty, &written)?;
                let mut parts = self.arguments(span, &given, std::slice::from_ref(&payload))?;
                parts.insert(0, truth(true, span));
                Ok((compound(parts), ty))
            }
            (_, Some(ty), "default") if given.is_empty() => Ok((ExprKind::Default, ty)),
            (
                _,
                Some(
                    ty @ (Ty::Text(_)
                    | Ty::LongText
                    | Ty::Decimal(_)
                    | Ty::Timestamp
                    | Ty::TimestampMicros),
                ),
                _,
            ) => {
                let maker = self.constructor(&ty, &path.segments[1].ident)?;
                let operands = self.arguments(span, &given, &maker.parameters)?;
                Ok((ExprKind::Builtin(maker.builtin, operands), ty))
            }
            (_, Some(ty), "from") => {
                let source = self.inference.fresh();
                Ok((
                    ExprKind::Builtin(Builtin::Widen, self.arguments(span, &given, &[source])?),
                    ty,
                ))
            }
            (_, Some(ty @ Ty::Float(format)), "from_bits") => {
                let bits = self.arguments(span, &given, &[Ty::Int(format.leaf())])?;
                Ok((ExprKind::Builtin(Builtin::Float(FloatOp::FromBits), bits), ty))
            }
            (_, Some(ty @ (Ty::Int(_) | Ty::Size(_) | Ty::Float(_))), _) if !given.is_empty() => {
                let receiver = self.expect(given[0], &ty)?;
                self.builtin_method(span, receiver, &path.segments[1].ident, None, &given[1..])
            }
            _ => Err(self.not_found(path, &full_name)),
        }
    }

    pub(super) fn method_call(&mut self, call: &syn::ExprMethodCall) -> Result<Typed> {
        let mut written = &*call.receiver;
        while let syn::Expr::Paren(inner) = written {
            written = &inner.expr;
        }
        if let syn::Expr::Range(range) = written {
            return match call.args.first() {
                Some(item) if call.method == "contains" && call.args.len() == 1 => {
                    self.range_contains(range, item)
                }
                _ => Err(unsupported(&call.method, "iterators", advice::ITERATORS)),
            };
        }
        let receiver = self.expr_or_borrow(&call.receiver)?;
        let (span, given) = (Span::from(&call.method), call.args.iter().collect::<Vec<_>>());
        let name = qualified(Some(&self.inference.current(&receiver.ty)), &name_of(&call.method));
        if let Some(Item::Function(function)) = self.program.item(&name, span)? {
            return self.own_function(span, function, Some(receiver), &given);
        }
        let generic = call.turbofish.as_ref().and_then(|list| list.args.first());
        self.builtin_method(span, receiver, &call.method, generic, &given)
    }

    fn builtin_method(
        &mut self,
        span: Span,
        receiver: Expr,
        method: &syn::Ident,
        generic: Option<&syn::GenericArgument>,
        given: &[&syn::Expr],
    ) -> Result<Typed> {
        if method == "clone" && given.is_empty() {
            let ty = receiver.ty.clone();
            return Ok((ExprKind::Block(vec![receiver]), ty));
        }
        if method == "times" && matches!(self.inference.current(&receiver.ty), Ty::Decimal(_)) {
            count_arguments(span, given.len(), 1)?;
            return self.exact_product(span, receiver, given[0]);
        }
        let signature = self.signature(&receiver.ty, method, generic)?;
        let mut operands = self.arguments(span, given, &signature.parameters)?;
        operands.insert(0, receiver);
        Ok((ExprKind::Builtin(signature.builtin, operands), signature.result))
    }

    fn arguments(&mut self, span: Span, given: &[&syn::Expr], types: &[Ty]) -> Result<Vec<Expr>> {
        count_arguments(span, given.len(), types.len())?;
        given.iter().zip(types).map(|(argument, ty)| self.expect(argument, ty)).collect()
    }

    fn own_function(
        &mut self,
        span: Span,
        function: Rc<Function>,
        receiver: Option<Expr>,
        given: &[&syn::Expr],
    ) -> Result<Typed> {
        let mut arguments: Vec<Expr> = receiver.into_iter().collect();
        let Some(parameters) = function.parameters.get(arguments.len()..) else {
            return Err(error(span, "this function is not a method"));
        };
        count_arguments(span, given.len(), parameters.len())?;
        for (&argument, parameter) in given.iter().zip(parameters) {
            arguments.push(match argument {
                syn::Expr::Reference(to) => self.expr_or_borrow(&to.expr)?,
                _ => {
                    let passed = self.expr_or_borrow(argument)?;
                    if parameter.borrowed.is_some() && !self.is_borrow(&passed) {
                        return Err(error(argument, "this argument needs `&mut` before it"));
                    }
                    passed
                }
            });
        }
        for (argument, parameter) in arguments.iter().zip(&function.parameters) {
            self.require(argument, &parameter.ty)?;
            if parameter.borrowed.is_some() {
                self.mutate(argument)?;
            }
        }
        let result = function.result.clone();
        Ok((ExprKind::Call(function, arguments), result))
    }
}

fn count_arguments(span: Span, given: usize, wanted: usize) -> Result<()> {
    if given == wanted {
        return Ok(());
    }
    let noun = if wanted == 1 { "argument" } else { "arguments" };
    Err(error(span, format!("this takes {wanted} {noun}, not {given}")))
}
