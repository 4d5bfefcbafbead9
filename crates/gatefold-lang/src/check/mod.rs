//! Resolves names and checks types. This file handles items, blocks and variables.

mod call;
mod cfg;
mod control;
mod enums;
mod expr;
mod float;
mod methods;
mod operators;
mod pattern;
mod sugar;
mod types;

use std::rc::Rc;

use self::cfg::refuse_cfg;
use crate::diagnostic::{Result, Span, error, unsupported};
use crate::hir::{
    Constant, Expr, ExprKind, Fallible, Function, Local, LoopEffects, Parameter, Pattern,
};
use crate::infer::Inference;
use crate::items::{Item, Program, Syntax, only_for_tests};
use crate::parse::name_of;
use crate::ty::Ty;
use crate::{advice, lower};

pub(crate) fn item(program: &mut Program, syntax: Syntax) -> Result<Item> {
    let mut checker = Checker::new(program);
    Ok(match syntax {
        Syntax::Alias(ty) => Item::Type(checker.written_type(ty)?),
        Syntax::Struct(item) => Item::Type(checker.struct_type(item)?),
        Syntax::Enum(item) => Item::Type(checker.enum_type(item)?),
        Syntax::Const(ty, value) => {
            let ty = checker.written_type(ty)?;
            Item::Const(checker.constant(value, ty)?)
        }
        Syntax::Function(signature, body) => {
            Item::Function(Rc::new(checker.function(signature, body)?))
        }
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Access {
    ReadOnly,
    Mutable,
    /// A `&mut` parameter.
    Borrowed,
}

struct Variable {
    name: String,
    ty: Ty,
    access: Access,
}

struct OpenLoop {
    label: Option<String>,
    /// Variables from this number up are declared inside the loop.
    first_local: Local,
    effects: LoopEffects,
    /// Whether a `break` ends it.
    is_broken: bool,
}

/// Checks one function or constant.
struct Checker<'p, 'a> {
    program: &'p mut Program<'a>,
    inference: Inference,
    variables: Vec<Variable>,
    in_scope: Vec<Local>,
    loops: Vec<OpenLoop>,
    /// The type that `return` takes, or `None` inside a constant.
    result: Option<Ty>,
    /// Whether every path to this point has left by `return`, `break` or `continue`.
    diverged: bool,
    operators: Vec<Fallible>,
    /// Every type seen so far. Their sizes are checked again at the end, because inference may have
    /// made them larger.
    types: Vec<(Ty, Span)>,
}

fn zero(ty: Ty, span: Span) -> Expr {
    Expr { kind: ExprKind::Zero, ty, span }
}

fn truth(value: bool, span: Span) -> Expr {
    Expr { kind: ExprKind::Constant(Rc::new([value.into()])), ty: Ty::Bool, span }
}

impl<'p, 'a> Checker<'p, 'a> {
    fn new(program: &'p mut Program<'a>) -> Self {
        Checker {
            inference: Inference::new(program.fuel.clone()),
            program,
            types: Vec::new(),
            variables: Vec::new(),
            in_scope: Vec::new(),
            loops: Vec::new(),
            result: None,
            diverged: false,
            operators: Vec::new(),
        }
    }

    /// Evaluates an expression that cannot see this function's variables.
    fn constant(&mut self, value: &syn::Expr, ty: Ty) -> Result<Constant> {
        let mut checker = Checker::new(self.program);
        let body = checker.expect(value, &ty)?;
        let function = checker.finish(body.span, Vec::new(), ty.clone(), body)?;
        Ok(Constant { ty, leaves: lower::constant(self.program, &function)? })
    }

    fn function(mut self, signature: &syn::Signature, body: &syn::Block) -> Result<Function> {
        types::refuse_generics(&signature.generics)?;
        if let Some(keyword) = &signature.asyncness {
            return Err(unsupported(keyword, "`async`", "write a plain `fn`"));
        }
        let parameters = signature.inputs.iter().map(|input| self.parameter(input));
        let parameters = parameters.collect::<Result<_>>()?;
        let result = match &signature.output {
            syn::ReturnType::Default => Ty::unit(),
            syn::ReturnType::Type(_, ty) => self.written_type(ty)?,
        };
        self.result = Some(result.clone());
        let body = self.block(body)?;
        self.require(&body, &result)?;
        self.finish((&signature.ident).into(), parameters, result, body)
    }

    fn finish(
        self,
        span: Span,
        parameters: Vec<Parameter>,
        result: Ty,
        body: Expr,
    ) -> Result<Function> {
        self.types.iter().try_for_each(|(ty, span)| self.check_size(ty, *span))?;
        let local_names = self.variables.into_iter().map(|variable| variable.name).collect();
        let Checker { inference, operators, .. } = self;
        Ok(Function { span, parameters, result, body, local_names, inference, operators })
    }

    fn parameter(&mut self, input: &syn::FnArg) -> Result<Parameter> {
        let (syn::FnArg::Receiver(syn::Receiver { ty: written, attrs, .. })
        | syn::FnArg::Typed(syn::PatType { ty: written, attrs, .. })) = input;
        refuse_cfg(attrs)?;
        let (ty, is_borrowed) = match &**written {
            syn::Type::Reference(to) if to.mutability.is_some() => {
                (self.written_type(&to.elem)?, true)
            }
            other => (self.written_type(other)?, false),
        };
        let whole = |checker: &mut Self, name: String, access| {
            Pattern::Bind(checker.declare(name, ty.clone(), access), Box::new(Pattern::Anything))
        };
        let pattern = match input {
            syn::FnArg::Receiver(receiver) => {
                let owned =
                    if receiver.mutability.is_some() { Access::Mutable } else { Access::ReadOnly };
                whole(self, "self".to_owned(), if is_borrowed { Access::Borrowed } else { owned })
            }
            syn::FnArg::Typed(typed) if !is_borrowed => self.pattern(&typed.pat, &ty)?,
            syn::FnArg::Typed(typed) => match &*typed.pat {
                syn::Pat::Ident(named) => whole(self, name_of(&named.ident), Access::Borrowed),
                syn::Pat::Wild(_) => whole(self, "_".to_owned(), Access::Borrowed),
                other => {
                    return Err(unsupported(other, "a pattern for a `&mut`", "give it a name"));
                }
            },
        };
        let borrowed = is_borrowed.then(|| self.variables.len() - 1);
        Ok(Parameter { pattern, ty, span: written.into(), borrowed })
    }

    fn declare(&mut self, name: String, ty: Ty, access: Access) -> Local {
        self.variables.push(Variable { name, ty, access });
        self.in_scope.push(self.variables.len() - 1);
        self.variables.len() - 1
    }

    fn lookup(&self, name: &str) -> Option<Local> {
        self.in_scope.iter().copied().rfind(|&local| self.variables[local].name == name)
    }

    /// Runs `check`, then forgets the names that it declared.
    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (variables, constants) = (self.in_scope.len(), self.program.scope.constants.len());
        let checked = check(self)?;
        self.in_scope.truncate(variables);
        self.program.scope.constants.truncate(constants);
        Ok(checked)
    }

    fn expect(&mut self, syntax: &syn::Expr, ty: &Ty) -> Result<Expr> {
        let expr = self.expr(syntax)?;
        self.require(&expr, ty)?;
        Ok(expr)
    }

    fn require(&mut self, expr: &Expr, expected: &Ty) -> Result<()> {
        match &expr.kind {
            ExprKind::Block(steps) if !steps.is_empty() => {
                self.require(&steps[steps.len() - 1], expected)
            }
            ExprKind::Float(digits)
                if matches!(self.inference.current(expected), Ty::Decimal(_)) =>
            {
                Err(advice::on_float_for_decimal(digits, expr.span))
            }
            _ => self.unify(expr.span, &expr.ty, expected),
        }
    }

    fn unify(&mut self, span: Span, found: &Ty, expected: &Ty) -> Result<()> {
        if self.inference.unify(found, expected) {
            return Ok(());
        }
        let [wanted, got] = [expected, found].map(|ty| self.inference.show(ty));
        let mismatch = error(span, format!("mismatched types: expected {wanted}, found {got}"));
        let expected = self.inference.current(expected);
        Err(match (self.inference.current(found), &expected) {
            (Ty::Int(_) | Ty::Size(_) | Ty::Float(_) | Ty::Bool | Ty::Enum(_), Ty::Int(_) | Ty::Size(_))
            | (Ty::Int(_) | Ty::Size(_) | Ty::Float(_), Ty::Float(_)) => {
                mismatch.help(format!("convert it with `as {expected}`"))
            }
            (Ty::Str, Ty::Text(_)) => mismatch.help("make a text of it with `Text::new(..)`"),
            (Ty::Str, Ty::LongText) => mismatch.help("make a `Str` of it with `Str::new(..)`"),
            (Ty::Text(_) | Ty::Word, Ty::LongText) => {
                mismatch.help("a `Str` comes only from the input or from `Str::new(\"..\")`")
            }
            (Ty::Text(_) | Ty::Word | Ty::LongText, Ty::Text(_)) => mismatch.help("resize it with `.prefix()`"),
            (Ty::Decimal(_), Ty::Decimal(_)) => mismatch.help("change its places with `.rescale()`"),
            (Ty::Option(_), Ty::Option(_)) => mismatch,
            (Ty::Option(_), _) => mismatch.help(advice::OPTIONS),
            (_, Ty::Option(_)) => mismatch.help("wrap this in `Some(..)`, or take the other out with `if let`"),
            (Ty::Decimal(_), Ty::Int(_) | Ty::Size(_)) => {
                mismatch.help("make the integer a decimal with `Decimal::ratio(n, 1)`, or take `.units()`")
            }
            (Ty::Text(_) | Ty::Word | Ty::LongText, Ty::Str) => {
                mismatch.help("a `&str` is only ever a constant; to compare, write `text == \"..\"`")
            }
            (found, Ty::Decimal(_)) if self.inference.is_integer(&found) => mismatch.help(
                "write a constant as `Decimal::new(\"10\")`; `Decimal::ratio(n, 1)` converts an integer",
            ),
            (found, _) if let Some(help) = advice::on_float(&self.inference, &found, &expected) => {
                mismatch.help(help)
            }
            (Ty::Str, Ty::Enum(item)) => mismatch
                .help(format!("name a variant, as in `{expected}::{}`", item.names.variants[0].name)),
            (Ty::Str, Ty::Decimal(_)) => mismatch.help("write `Decimal::new(..)`"),
            (Ty::Str, Ty::Timestamp | Ty::TimestampMicros) => {
                mismatch.help(format!("write `{expected}::new(..)`"))
            }
            (Ty::TimestampMicros, Ty::Timestamp) => mismatch.help("drop its fraction with `.floor_second()`"),
            (Ty::Timestamp, Ty::TimestampMicros) => mismatch.help(
                "write a constant as `TimestampMicros::new(..)`, or take the other's `.floor_second()`",
            ),
            (Ty::Table(.., found), Ty::Table(.., wanted)) if found != *wanted => {
                mismatch.help("a table's capacity is part of its type: give the same in both, or in neither")
            }
            _ => mismatch,
        })
    }

    fn block(&mut self, block: &syn::Block) -> Result<Expr> {
        self.scoped(|checker| {
            for statement in &block.stmts {
                if let syn::Stmt::Item(item) = statement {
                    checker.inner_item(item)?;
                }
            }
            let (mut steps, mut has_value) = (Vec::new(), false);
            for statement in &block.stmts {
                has_value = matches!(statement, syn::Stmt::Expr(_, None));
                match statement {
                    syn::Stmt::Local(binding) => steps.push(checker.binding(binding)?),
                    syn::Stmt::Expr(expr, _) => steps.push(checker.expr(expr)?),
                    syn::Stmt::Macro(call) => {
                        if !only_for_tests(&call.attrs)? {
                            steps.push(checker.macro_call(&call.mac)?);
                            has_value = call.semi_token.is_none();
                        }
                    }
                    syn::Stmt::Item(_) => {}
                }
            }
            if !has_value {
                let ty = if checker.diverged { checker.inference.fresh() } else { Ty::unit() };
                steps.push(zero(ty, block.brace_token.span.close().into()));
            }
            let ty = steps[steps.len() - 1].ty.clone();
            Ok(Expr {
                kind: ExprKind::Block(steps),
                ty,
                span: block.brace_token.span.join().into(),
            })
        })
    }

    fn inner_item(&mut self, item: &syn::Item) -> Result<()> {
        if let syn::Item::Use(import) = item
            && !matches!(&import.tree, syn::UseTree::Path(path) if path.ident == "gatefold_job")
        {
            return Err(advice::on_import(&import.tree));
        }
        let syn::Item::Const(item) = item else {
            return Err(unsupported(
                item,
                "this item inside a function",
                "move it to the top level",
            ));
        };
        if only_for_tests(&item.attrs)? {
            return Ok(());
        }
        let ty = self.written_type(&item.ty)?;
        let constant = self.constant(&item.expr, ty)?;
        self.program.scope.constants.push((name_of(&item.ident), constant));
        Ok(())
    }

    fn binding(&mut self, binding: &syn::Local) -> Result<Expr> {
        refuse_cfg(&binding.attrs)?;
        let span = Span::from(&binding.pat);
        let (written, ty) = match &binding.pat {
            syn::Pat::Type(typed) => (&*typed.pat, self.ty(&typed.ty)?),
            other => (other, self.inference.fresh()),
        };
        let Some(init) = &binding.init else {
            // rustc ensures that such a variable is assigned once before it is read, so it can be
            // treated as mutable here.
            let first = self.variables.len();
            let pattern = self.pattern(written, &ty)?;
            self.variables[first..]
                .iter_mut()
                .for_each(|variable| variable.access = Access::Mutable);
            let kind = ExprKind::Let(pattern, Box::new(zero(ty, span)));
            return Ok(Expr { kind, ty: Ty::unit(), span });
        };
        let value = Box::new(self.expect(&init.expr, &ty)?);
        let otherwise = init.diverge.as_ref().map(|(_, exit)| self.branch(|c| c.expr(exit)));
        let otherwise = otherwise.transpose()?;
        let pattern = self.pattern(written, &ty)?;
        let kind = match otherwise {
            None => ExprKind::Let(pattern, value),
            Some((exit, false)) => {
                return Err(error(exit.span, "this must `return`, `break` or `continue`"));
            }
            Some((exit, true)) => {
                self.require(&exit, &Ty::unit())?;
                let test = Expr { kind: ExprKind::Matches(pattern, value), ty: Ty::Bool, span };
                ExprKind::If(Box::new([test, zero(Ty::unit(), span), exit]))
            }
        };
        Ok(Expr { kind, ty: Ty::unit(), span })
    }
}
