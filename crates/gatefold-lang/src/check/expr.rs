//! Checks literals, names, and the expressions that build and take apart compound values.

use std::rc::Rc;

use super::cfg::{self, refuse_cfg};
use super::types::refuse_borrow;
use super::{Access, Checker, float, zero};
use crate::advice;
use crate::diagnostic::{Diagnostic, Result, Span, error, unsupported};
use crate::hir::{Builtin, Constant, Expr, ExprKind, TableOp};
use crate::items::Item;
use crate::parse::name_of;
use crate::ty::{MICROS, SECONDS, Ty, UNITS};

pub(super) type Typed = (ExprKind, Ty);

impl Checker<'_, '_> {
    pub(super) fn expr(&mut self, syntax: &syn::Expr) -> Result<Expr> {
        let expr = self.expr_or_borrow(syntax)?;
        // Copying a `&mut` would make a second name for one variable.
        if matches!(syntax, syn::Expr::Path(_)) && self.is_borrow(&expr) {
            return Err(refuse_borrow(expr.span).help("write `*` before it for its value"));
        }
        Ok(expr)
    }

    /// Whether the expression is a `&mut` parameter.
    pub(super) fn is_borrow(&self, expr: &Expr) -> bool {
        matches!(expr.kind, ExprKind::Local(local) if self.variables[local].access == Access::Borrowed)
    }

    /// Like [`Checker::expr`], but also accepts a `&mut` parameter. It is for the places where Rust
    /// dereferences automatically.
    pub(super) fn expr_or_borrow(&mut self, syntax: &syn::Expr) -> Result<Expr> {
        self.program.enter(syntax)?;
        let expr = self.nested_expr(syntax);
        self.program.leave();
        expr
    }

    fn nested_expr(&mut self, syntax: &syn::Expr) -> Result<Expr> {
        use syn::Expr as E;
        refuse_cfg(cfg::attributes(syntax))?;
        let mut span = span_of(syntax);
        let refuse = |what, instead| Err(unsupported(span, what, instead));
        let (kind, ty) = match syntax {
            E::Paren(inner) => return self.expr(&inner.expr),
            E::Reference(to) if to.mutability.is_none() => return self.expr_or_borrow(&to.expr),
            E::Unary(unary) if matches!(unary.op, syn::UnOp::Deref(_)) => {
                return self.expr_or_borrow(&unary.expr);
            }
            E::Block(block) if block.label.is_none() => return self.block(&block.block),
            E::Lit(literal) => self.literal(&literal.lit)?,
            E::Path(path) => self.path(&path.path)?,
            E::Unary(unary) => self.unary(unary)?,
            E::Binary(binary) => self.binary(binary)?,
            E::Assign(assign) if matches!(*assign.left, E::Tuple(_) | E::Infer(_)) => {
                self.tuple_assignment(assign)?
            }
            E::Assign(assign) => self.assign(&assign.left, None, &assign.right)?,
            E::Cast(cast) => self.cast(cast)?,
            E::Tuple(tuple) => self.tuple(tuple, Self::expr)?,
            E::Array(array) => self.array(array)?,
            E::Repeat(repeat) => {
                let element = self.expr(&repeat.expr)?;
                let ty = Ty::Array(Rc::new(element.ty.clone()), self.length(&repeat.len)?);
                (ExprKind::Repeat(Box::new(element)), ty)
            }
            E::Struct(literal) => self.struct_literal(literal)?,
            E::Field(field) => {
                let base = self.expr_or_borrow(&field.base)?;
                let (position, ty) = self.field(&base.ty, &field.member)?;
                (ExprKind::Part(Box::new(base), position), ty)
            }
            E::Index(index) => self.index(index)?,
            E::Call(call) => self.call(call)?,
            E::MethodCall(call) => {
                span.start = Span::from(&call.method).start;
                self.method_call(call)?
            }
            E::If(choice) => self.if_else(choice)?,
            E::Let(test) => self.let_test(test)?,
            E::Match(choice) => self.match_arms(choice)?,
            E::ForLoop(for_loop) => self.for_loop(for_loop)?,
            E::Return(exit) => self.return_value(exit)?,
            E::Break(exit) if exit.expr.is_none() => self.loop_exit(span, &exit.label, true)?,
            E::Continue(exit) => self.loop_exit(span, &exit.label, false)?,
            E::Reference(_) => return Err(refuse_borrow(span)),
            E::Macro(call) => return self.macro_call(&call.mac),
            E::While(it) => {
                span = (&it.while_token).into();
                self.open_ended_loop(span, &it.label, Some(&it.cond), &it.body)?
            }
            E::Loop(it) => {
                span = (&it.loop_token).into();
                self.open_ended_loop(span, &it.label, None, &it.body)?
            }
            E::Break(_) => {
                return refuse("`break` with a value", "assign it to a variable, and then `break`");
            }
            E::Closure(_) => {
                return refuse(
                    "closures",
                    "write a `fn` at the top level, and pass it what the closure captures",
                );
            }
            E::Try(attempt) => self.question_mark(attempt)?,
            E::Range(_) => {
                return refuse(
                    "a range as a value",
                    "write it in place: `for i in a..b`, or `(a..b).contains(&x)`",
                );
            }
            _ => {
                return refuse(
                    "this kind of expression",
                    "use `let`, `if`, `match`, `for` and calls",
                );
            }
        };
        Ok(Expr { kind, ty: self.bounded(ty, span)?, span })
    }

    fn literal(&mut self, literal: &syn::Lit) -> Result<Typed> {
        let constant = |leaves: Vec<u128>, ty| Ok((ExprKind::Constant(leaves.into()), ty));
        match literal {
            syn::Lit::Int(int) if !int.suffix().starts_with('f') => {
                // In a pattern, the sign is part of the literal.
                let digits = int.base10_digits();
                let (negative, magnitude) =
                    (digits.starts_with('-'), digits.trim_start_matches('-'));
                let magnitude =
                    magnitude.parse().map_err(|_| error(int, "this integer is too large"))?;
                let ty = match int.suffix() {
                    "" => self.inference.fresh_integer(),
                    suffix => Ty::integer_named(suffix)
                        .ok_or_else(|| error(int, format!("`{suffix}` is not an integer type")))?,
                };
                Ok((ExprKind::Integer { magnitude, negative }, ty))
            }
            syn::Lit::Bool(truth) => constant(vec![truth.value.into()], Ty::Bool),
            syn::Lit::Byte(byte) => constant(vec![byte.value().into()], Ty::U8),
            syn::Lit::Str(text) => {
                constant(vec![self.program.string(text.value()) as u128], Ty::Str)
            }
            syn::Lit::ByteStr(text) => {
                let bytes: Vec<u128> = text.value().into_iter().map(u128::from).collect();
                let ty = Ty::Array(Rc::new(Ty::U8), bytes.len());
                constant(bytes, ty)
            }
            syn::Lit::Int(float) => {
                self.float_literal(float.base10_digits(), float.suffix(), float.into())
            }
            syn::Lit::Float(float) => {
                self.float_literal(float.base10_digits(), float.suffix(), float.into())
            }
            syn::Lit::Char(_) => {
                Err(unsupported(literal, "`char`", "write a byte, `b'a'`, or a string, `\"a\"`"))
            }
            _ => Err(unsupported(literal, "this literal", "use integers, or bytes such as `b'a'`")),
        }
    }

    pub(super) fn path(&mut self, path: &syn::Path) -> Result<Typed> {
        if let Some(constant) = float::constant(path) {
            return Ok(constant);
        }
        let (owner, name) = self.split_path(path)?;
        let local = self.lookup(&name).filter(|_| owner.is_none());
        if let Some(local) = local {
            return Ok((ExprKind::Local(local), self.variables[local].ty.clone()));
        }
        let constant = |number, ty| Ok((ExprKind::Constant(Rc::new([number])), ty));
        match (&owner, owner.as_ref().and_then(Ty::integer), name.as_str()) {
            (Some(ty), Some(int), "MIN") => constant(int.pattern(int.lowest()), ty.clone()),
            (Some(ty), Some(int), "MAX") => constant(int.pattern(int.highest()), ty.clone()),
            (Some(Ty::Float(format)), ..)
                if let Some(it) = float::named_constant(*format, &name, false) =>
            {
                Ok(it)
            }
            (Some(ty @ Ty::Decimal(_)), _, "ZERO") => constant(0, ty.clone()),
            (Some(ty @ (Ty::Decimal(_) | Ty::Timestamp)), _, "MIN" | "MAX") => {
                let limits = if *ty == Ty::Timestamp { SECONDS } else { [i64::MIN, i64::MAX] };
                constant(UNITS.pattern(limits[usize::from(name == "MAX")].into()), ty.clone())
            }
            (Some(ty @ Ty::TimestampMicros), _, "MIN" | "MAX") => {
                constant(UNITS.pattern(MICROS[usize::from(name == "MAX")].into()), ty.clone())
            }
            (Some(ty @ Ty::Enum(item)), ..) if let Some(it) = item.names.named(name.as_bytes()) => {
                constant(it.pattern, ty.clone())
            }
            (Some(ty @ Ty::Enum(item)), ..)
                if self.program.syntax(&qualified(Some(ty), &name)).is_none() =>
            {
                let variants = item.names.variants.iter().map(|variant| variant.name.as_str());
                Err(error(path, format!("`{ty}` has no variant `{name}`")).suggest(&name, variants))
            }
            (_, Some(int), "BITS") => constant(int.bits.into(), Ty::U32),
            (None | Some(Ty::Option(_)), _, "None") => {
                Ok((ExprKind::Zero, self.option_of_variant(owner.clone(), path)?))
            }
            _ => match self.program.item(&qualified(owner.as_ref(), &name), path.into())? {
                Some(Item::Const(Constant { ty, leaves })) => Ok((ExprKind::Constant(leaves), ty)),
                Some(Item::Type(ty)) if ty.leaves().is_empty() => Ok((ExprKind::Zero, ty)),
                Some(_) => Err(error(path, format!("`{name}` is not a value"))),
                None => Err(self.not_found(path, &qualified(owner.as_ref(), &name))),
            },
        }
    }

    /// The type that `None`, `Some::<T>` or `Option::<T>::Some` belongs to.
    pub(super) fn option_of_variant(&mut self, owner: Option<Ty>, path: &syn::Path) -> Result<Ty> {
        let mut variant = path.segments[path.segments.len() - 1].clone();
        variant.ident = syn::Ident::new("Option", variant.ident.span());
        let ty = self.named_type(&variant)?;
        owner.map_or(Ok(()), |owner| self.unify(path.into(), &ty, &owner))?;
        Ok(ty)
    }

    /// The type before the last `::`, if there is one, and the name after it.
    pub(super) fn split_path(&mut self, path: &syn::Path) -> Result<(Option<Ty>, String)> {
        match path.segments.iter().collect::<Vec<_>>()[..] {
            [name] => Ok((None, name_of(&name.ident))),
            [owner, name] if owner.ident == "Default" => {
                Ok((Some(self.inference.fresh()), name_of(&name.ident)))
            }
            [owner, name] => Ok((Some(self.named_type(owner)?), name_of(&name.ident))),
            ref all => {
                let advised =
                    |part: &&syn::PathSegment| advice::on_name(&name_of(&part.ident), path.into());
                let instead =
                    "use methods and constants of types, such as `a.pow(2)` and `u32::MAX`";
                Err(all
                    .iter()
                    .find_map(advised)
                    .unwrap_or_else(|| unsupported(path, "other modules", instead)))
            }
        }
    }

    pub(super) fn not_found(&self, path: &syn::Path, name: &str) -> Diagnostic {
        let locals = self.in_scope.iter().map(|&local| self.variables[local].name.as_str());
        error(path, format!("cannot find `{name}` here"))
            .suggest(name, locals.chain(self.program.names()))
    }

    pub(super) fn tuple(
        &mut self,
        tuple: &syn::ExprTuple,
        check: fn(&mut Self, &syn::Expr) -> Result<Expr>,
    ) -> Result<Typed> {
        let fields =
            tuple.elems.iter().map(|field| check(self, field)).collect::<Result<Vec<_>>>()?;
        let ty = Ty::Tuple(fields.iter().map(|field| field.ty.clone()).collect());
        Ok((compound(fields), ty))
    }

    fn array(&mut self, array: &syn::ExprArray) -> Result<Typed> {
        let element = self.inference.fresh();
        let elements =
            array.elems.iter().map(|e| self.expect(e, &element)).collect::<Result<_>>()?;
        Ok((compound(elements), Ty::Array(Rc::new(element), array.elems.len())))
    }

    fn struct_literal(&mut self, literal: &syn::ExprStruct) -> Result<Typed> {
        let segments = &literal.path.segments;
        let ty = self.named_type(&segments[segments.len() - 1])?;
        let Ty::Struct(item) = &ty else {
            return Err(error(&literal.path, format!("`{ty}` is not a struct")));
        };
        let mut parts: Vec<(usize, Expr)> = Vec::new();
        for field in &literal.fields {
            refuse_cfg(&field.attrs)?;
            let (position, field_ty) = self.field(&ty, &field.member)?;
            if parts.iter().any(|(given, _)| *given == position) {
                return Err(error(&field.member, "this field is given twice"));
            }
            parts.push((position, self.expect(&field.expr, &field_ty)?));
        }
        let rest = literal.rest.as_ref().map(|rest| self.expect(rest, &ty)).transpose()?;
        let missing = (0..item.fields.len()).find(|at| parts.iter().all(|(given, _)| given != at));
        if let (Some(missing), None) = (missing, &rest) {
            let name = &item.field_names[missing];
            return Err(error(&literal.path, format!("the field `{name}` of `{ty}` is missing")));
        }
        Ok((ExprKind::Compound(parts, rest.map(Box::new)), ty.clone()))
    }

    /// The position and type of a field of a struct or tuple.
    pub(super) fn field(&mut self, base: &Ty, member: &syn::Member) -> Result<(usize, Ty)> {
        let name = match member {
            syn::Member::Named(ident) => name_of(ident),
            syn::Member::Unnamed(index) => index.index.to_string(),
        };
        let base = self.inference.current(base);
        let names = match &base {
            Ty::Struct(item) => item.field_names.clone(),
            Ty::Tuple(fields) => (0..fields.len()).map(|position| position.to_string()).collect(),
            _ => Vec::new(),
        };
        let Some(position) = names.iter().position(|known| *known == name) else {
            let missing =
                error(member, format!("{} has no field `{name}`", self.inference.show(&base)));
            return Err(match base.visible_bytes() {
                Some(_) => missing.help("it has methods, such as `.len()`"),
                None => missing.suggest(&name, names.iter().map(String::as_str)),
            });
        };
        Ok((position, base.parts()[position].clone()))
    }

    fn index(&mut self, index: &syn::ExprIndex) -> Result<Typed> {
        let base = self.expr_or_borrow(&index.expr)?;
        if let syn::Expr::Range(range) = &*index.index {
            let instead = match self.inference.current(&base.ty).visible_bytes() {
                Some(_) => "write `.prefix::<3>()` for the first bytes, or `.byte(i)` for one",
                None => "index each element in a `for` loop",
            };
            return Err(unsupported(range, "slices", instead));
        }
        match self.inference.current(&base.ty) {
            Ty::Array(element, _) => {
                let position = self.expect(&index.index, &Ty::USIZE)?;
                Ok((ExprKind::Index(Box::new(base), Box::new(position)), (*element).clone()))
            }
            Ty::Table(None, row, _) => {
                let position = self.expect(&index.index, &Ty::USIZE)?;
                Ok((
                    ExprKind::Builtin(Builtin::Table(TableOp::Index), vec![base, position]),
                    (*row).clone(),
                ))
            }
            Ty::Text(_) | Ty::Word | Ty::Window(_) => {
                Err(error(index, "text cannot be indexed").help("write `.byte(i)`"))
            }
            other => {
                Err(error(base.span, format!("{} is not an array", self.inference.show(&other))))
            }
        }
    }
}

pub(super) fn compound(parts: Vec<Expr>) -> ExprKind {
    ExprKind::Compound(parts.into_iter().enumerate().collect(), None)
}

/// The name under which the program lists an item.
pub(super) fn qualified(owner: Option<&Ty>, name: &str) -> String {
    owner.map_or(name.to_owned(), |owner| format!("{owner}::{name}"))
}

pub(super) fn unit(span: Span) -> Expr {
    zero(Ty::unit(), span)
}

/// Finds an expression's span from its two ends. `syn` would generate all its tokens, which takes
/// quadratic time over the links of a long chain.
fn span_of(whole: &syn::Expr) -> Span {
    use syn::Expr as E;
    let (mut first, mut last) = (whole, whole);
    let start = loop {
        first = match first {
            E::Binary(binary) if binary.attrs.is_empty() => &binary.left,
            E::MethodCall(call) if call.attrs.is_empty() => &call.receiver,
            E::Unary(unary) if unary.attrs.is_empty() => break Span::from(&unary.op),
            other => break Span::from(other),
        };
    };
    let end = loop {
        last = match last {
            E::Binary(binary) => &binary.right,
            E::Unary(unary) => &unary.expr,
            E::MethodCall(call) => break call.paren_token.span.close().into(),
            other if std::ptr::eq(other, first) => break start,
            other => break Span::from(other),
        };
    };
    Span { start: start.start, end: end.end }
}
