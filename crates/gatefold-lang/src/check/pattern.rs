//! Checks patterns, and declares the variables that they bind.

use std::rc::Rc;

use syn::punctuated::Punctuated;

use super::types::refuse_borrow;
use super::{Access, Checker, truth};
use crate::advice;
use crate::diagnostic::{Result, Span, error, unsupported};
use crate::hir::{Expr, Local, Pattern};
use crate::items::Syntax;
use crate::parse::name_of;
use crate::ty::Ty;

type List = Punctuated<syn::Pat, syn::Token![,]>;

/// The variables of one pattern, which all alternatives of a `|` share.
type Bound = Vec<Local>;

impl Checker<'_, '_> {
    /// Checks a pattern against a type, and brings its variables into scope.
    pub(super) fn pattern(&mut self, syntax: &syn::Pat, ty: &Ty) -> Result<Pattern> {
        self.subpattern(syntax, ty, &mut Vec::new())
    }

    fn subpattern(&mut self, syntax: &syn::Pat, ty: &Ty, bound: &mut Bound) -> Result<Pattern> {
        use syn::Pat as P;
        let span = Span::from(syntax);
        match syntax {
            P::Wild(_) => Ok(Pattern::Anything),
            P::Paren(inner) => self.subpattern(&inner.pat, ty, bound),
            P::Reference(to) => self.subpattern(&to.pat, ty, bound),
            P::Ident(named) => self.name_pattern(named, ty, bound),
            P::Lit(literal) => self.equal(&literal.clone().into(), ty),
            P::Path(path) => self.equal(&path.clone().into(), ty),
            P::Range(range) => {
                let mut limit = |end: &Option<Box<syn::Expr>>| -> Result<Option<Box<Expr>>> {
                    end.as_ref().map(|end| self.expect(end, ty).map(Box::new)).transpose()
                };
                let inclusive = matches!(range.limits, syn::RangeLimits::Closed(_));
                Ok(Pattern::Range {
                    start: limit(&range.start)?,
                    end: limit(&range.end)?,
                    inclusive,
                })
            }
            P::Or(either) => self.either(either, ty, bound),
            P::Tuple(tuple) => {
                if !tuple.elems.iter().any(is_rest) {
                    let shape =
                        Ty::Tuple(tuple.elems.iter().map(|_| self.inference.fresh()).collect());
                    self.unify(span, &shape, ty)?;
                }
                self.positional(span, &tuple.elems, ty, bound)
            }
            P::Slice(array) if matches!(self.inference.current(ty), Ty::Array(..)) => {
                self.positional(span, &array.elems, ty, bound)
            }
            P::TupleStruct(some) if some.path.is_ident("Some") && some.elems.len() == 1 => {
                let payload = self.inference.fresh();
                self.unify(span, &Ty::Option(Rc::new(payload.clone())), ty)?;
                let payload = self.subpattern(&some.elems[0], &payload, bound)?;
                Ok(self::some(payload, span))
            }
            P::TupleStruct(fields) => {
                self.struct_named(&fields.path, ty)?;
                self.positional(span, &fields.elems, ty, bound)
            }
            P::Struct(fields) => {
                self.struct_named(&fields.path, ty)?;
                let mut parts = Vec::new();
                for field in &fields.fields {
                    super::refuse_cfg(&field.attrs)?;
                    let (position, field_ty) = self.field(ty, &field.member)?;
                    parts.push((position, self.subpattern(&field.pat, &field_ty, bound)?));
                }
                Ok(Pattern::Parts(parts))
            }
            _ => Err(unsupported(
                span,
                "this pattern",
                "bind the whole value, and test it with `if`",
            )),
        }
    }

    fn name_pattern(
        &mut self,
        named: &syn::PatIdent,
        ty: &Ty,
        bound: &mut Bound,
    ) -> Result<Pattern> {
        let name = name_of(&named.ident);
        let is_constant = matches!(self.program.syntax(&name), Some(Syntax::Const(..)))
            || self.program.scope.constants.iter().any(|(local, _)| *local == name);
        if name == "None" {
            let option = Ty::Option(Rc::new(self.inference.fresh()));
            self.unify(named.into(), &option, ty)?;
            return Ok(Pattern::Parts(vec![(
                0,
                Pattern::Equal(truth(false, named.into()).into()),
            )]));
        } else if is_constant {
            let path =
                syn::ExprPath { attrs: Vec::new(), qself: None, path: named.ident.clone().into() };
            return self.equal(&path.into(), ty);
        } else if let Ty::Enum(item) = self.inference.current(ty)
            && item.names.named(name.as_bytes()).is_some()
        {
            return Err(error(
                named,
                format!("`{name}` alone is a new variable, and matches anything"),
            )
            .help(format!("write `{}::{name}`", item.names.name)));
        } else if named.by_ref.is_some() && named.mutability.is_some() {
            return Err(refuse_borrow(named.into()));
        }
        let local = match bound.iter().copied().find(|&local| self.variables[local].name == name) {
            Some(shared) => {
                self.unify(named.into(), ty, &self.variables[shared].ty.clone())?;
                shared
            }
            None => {
                let access =
                    if named.mutability.is_some() { Access::Mutable } else { Access::ReadOnly };
                bound.push(self.declare(name, ty.clone(), access));
                bound[bound.len() - 1]
            }
        };
        let inner = match &named.subpat {
            Some((_, inner)) => self.subpattern(inner, ty, bound)?,
            None => Pattern::Anything,
        };
        Ok(Pattern::Bind(local, Box::new(inner)))
    }

    fn equal(&mut self, value: &syn::Expr, ty: &Ty) -> Result<Pattern> {
        let value = self.expr(value)?;
        if value.ty == Ty::Str && self.inference.current(ty).visible_bytes().is_some() {
            return Ok(Pattern::String(value.into()));
        }
        let is_long_text = self.inference.current(ty) == Ty::LongText;
        if is_long_text || !self.inference.current(&value.ty).long_texts().is_empty() {
            return Err(error(value.span, "a pattern cannot test a `Str`").help(advice::MATCH_STR));
        }
        self.require(&value, ty)?;
        Ok(Pattern::Equal(value.into()))
    }

    fn either(&mut self, either: &syn::PatOr, ty: &Ty, bound: &mut Bound) -> Result<Pattern> {
        let cases = either.cases.iter().map(|case| self.subpattern(case, ty, bound));
        Ok(Pattern::Either(cases.collect::<Result<_>>()?))
    }

    fn struct_named(&mut self, path: &syn::Path, ty: &Ty) -> Result<()> {
        let named = self.named_type(&path.segments[path.segments.len() - 1])?;
        self.unify(path.into(), &named, ty)
    }

    /// Checks positional patterns for the parts of a type, with at most one `..` among them.
    fn positional(
        &mut self,
        span: Span,
        list: &List,
        ty: &Ty,
        bound: &mut Bound,
    ) -> Result<Pattern> {
        let ty = self.inference.current(ty);
        let types = ty.parts();
        let rest = list.iter().position(is_rest);
        let given = list.len() - usize::from(rest.is_some());
        if given > types.len()
            || (given < types.len() && rest.is_none())
            || matches!(ty, Ty::Option(_))
        {
            return Err(error(span, format!("this pattern does not have the shape of `{ty}`")));
        }
        let mut parts = Vec::new();
        for (at, syntax) in list.iter().enumerate().filter(|(at, _)| Some(*at) != rest) {
            let position =
                if rest.is_some_and(|rest| at > rest) { at + types.len() - list.len() } else { at };
            parts.push((position, self.subpattern(syntax, types[position], bound)?));
        }
        Ok(Pattern::Parts(parts))
    }
}

pub(super) fn some(payload: Pattern, span: Span) -> Pattern {
    Pattern::Parts(vec![(0, Pattern::Equal(truth(true, span).into())), (1, payload)])
}

fn is_rest(pattern: &syn::Pat) -> bool {
    matches!(pattern, syn::Pat::Rest(_))
}
