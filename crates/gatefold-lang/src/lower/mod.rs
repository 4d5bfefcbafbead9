//! Builds IR by running the typed tree symbolically. This file handles calls, values and places.
//!
//! A value is a list of leaves. Both sides of a branch are run, and the variables merged with
//! selections; effects carry the condition under which they are reached.

mod arithmetic;
mod bits;
mod builtin;
mod control;
mod decimal;
mod float;
mod long_text;
mod loops;
mod magnitude;
mod pattern;
mod read;
mod records;
mod search;
mod table;
mod text;
mod text_bytes;
mod time;
mod while_loops;

use std::rc::Rc;

use gatefold_ir::{BinaryOp, Builder, I256, Op, Type, Value};

use crate::diagnostic::{Result, Span, error};
use crate::hir::{Expr, ExprKind, Function, Local, Target};
use crate::items::Program;
use crate::ty::Ty;
use crate::{columns, limits, probes};

pub(crate) use builtin::less;
pub(crate) use text::bytes as text_bytes;

pub(crate) type Leaves = Vec<Value>;

/// The value of each variable, or `None` for one that is not yet bound.
type Variables = Vec<Option<Rc<[Value]>>>;

/// Copying this many variables, or `LEAVES_PER_VALUE` leaves, counts as one value towards the limit
/// on work.
const VARIABLES_PER_VALUE: usize = 8;
const LEAVES_PER_VALUE: usize = 32;

/// Evaluates the body of a `const`.
pub(crate) fn constant(program: &mut Program, function: &Function) -> Result<Rc<[u128]>> {
    let mut build = Builder::default();
    let outputs = entry(program, &mut build, function, Vec::new())?;
    let kernel = probes::resolve_constant(program, build.finish(outputs));
    let kernel = gatefold_ir::optimise(&kernel, gatefold_ir::Unroll::Short);
    if kernel.steps() > limits::MAP_STEPS {
        return Err(error(function.span, "this constant takes too long to compute"));
    }
    match gatefold_ir::Interpreter::new(&kernel).call(&[]) {
        Ok(leaves) => Ok(leaves.into()),
        Err(site) => {
            Err(program.faults[site.0 as usize].clone().note("while computing a constant"))
        }
    }
}

/// Lowers an entry point: a function that Gatefold calls, as opposed to one that the job calls.
pub(crate) fn entry(
    program: &mut Program,
    build: &mut Builder,
    function: &Function,
    arguments: Vec<Leaves>,
) -> Result<Leaves> {
    let always = build.truth(true);
    Ok(Frame::new(program, build, function, always, 0).run(arguments)?.0)
}

/// A `return`, `break` or `continue` that has not yet reached its target.
struct Exit {
    target: Target,
    when: Value,
    variables: Variables,
    value: Leaves,
}

/// One call being lowered.
struct Frame<'f, 'a> {
    program: &'f mut Program<'a>,
    build: &'f mut Builder,
    function: &'f Function,
    depth: usize,
    variables: Variables,
    /// Whether the call, or the innermost loop, is reached at all.
    entered: Value,
    /// Whether this point is reached, given `entered`.
    active: Value,
    exits: Vec<Exit>,
}

/// A part of a variable. An index that is not constant leaves several candidates.
struct Place {
    local: Local,
    /// For each candidate, the condition under which it is meant, and the index of its first leaf.
    candidates: Vec<(Value, usize)>,
    types: Vec<Type>,
}

impl<'f, 'a> Frame<'f, 'a> {
    fn new(
        program: &'f mut Program<'a>,
        build: &'f mut Builder,
        function: &'f Function,
        entered: Value,
        depth: usize,
    ) -> Self {
        let (variables, active) = (vec![None; function.local_names.len()], build.truth(true));
        Frame { program, build, function, depth, variables, entered, active, exits: Vec::new() }
    }

    /// Lowers the function's body. Returns the result, and the variables' final values.
    fn run(mut self, arguments: Vec<Leaves>) -> Result<(Leaves, Variables)> {
        let function = self.function;
        for (parameter, argument) in function.parameters.iter().zip(arguments) {
            self.bind(&parameter.pattern, &parameter.ty, &argument, parameter.span)?;
        }
        let value = self.expr(&function.body)?;
        Ok((self.merge_exits(Target::Return, value), self.variables))
    }

    fn ty(&self, expr: &Expr) -> Ty {
        self.function.inference.with_defaults(&expr.ty)
    }

    fn zeros(&mut self, ty: &Ty) -> Leaves {
        ty.leaves().into_iter().map(|leaf| self.build.constant(leaf, 0)).collect()
    }

    fn constants(&mut self, ty: &Ty, patterns: &[u128]) -> Leaves {
        let typed = ty.leaves().into_iter().zip(patterns);
        typed.map(|(leaf, &pattern)| self.build.constant(leaf, pattern)).collect()
    }

    fn select_all(&mut self, test: Value, a: &[Value], b: &[Value]) -> Leaves {
        a.iter().zip(b).map(|(&a, &b)| self.build.select(test, a, b)).collect()
    }

    fn reached(&mut self) -> Value {
        self.build.and(self.entered, self.active)
    }

    /// Faults if this point is reached and `failed` is true.
    fn check(&mut self, failed: Value, span: Span, message: &'static str) {
        let reached = self.reached();
        let failed = self.build.and(reached, failed);
        if self.build.known(failed) != Some(0) {
            self.build.add(Op::Check(failed, self.program.site(span, message)), Type::BOOL);
        }
    }

    fn scalar(&mut self, expr: &Expr) -> Result<Value> {
        Ok(self.expr(expr)?[0])
    }

    fn expr(&mut self, expr: &Expr) -> Result<Leaves> {
        self.nested(expr.span, |frame| frame.nested_expr(expr))
    }

    fn nested<T>(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.program.enter(span)?;
        let lowered = lower(self);
        self.program.leave();
        lowered
    }

    fn nested_expr(&mut self, expr: &Expr) -> Result<Leaves> {
        let ty = self.ty(expr);
        self.spend(ty.weight(), expr.span)?;
        if self.build.known(self.active) == Some(0) {
            return Ok(self.zeros(&ty));
        }
        Ok(match &expr.kind {
            &ExprKind::Integer { magnitude, negative } => {
                let number = if negative { -I256::from(magnitude) } else { magnitude.into() };
                let int = ty.leaves()[0];
                if !(int.lowest()..=int.highest()).contains(&number) {
                    let range = format!("it holds {} to {}", int.lowest(), int.highest());
                    return Err(
                        error(expr.span, format!("this does not fit in `{ty}`")).note(range)
                    );
                }
                vec![self.build.constant(int, number)]
            }
            ExprKind::Float(digits) => vec![self.float_literal(digits, &ty, expr.span)?],
            ExprKind::Constant(patterns) => self.constants(&ty, patterns),
            ExprKind::Default if ty.atoms().iter().any(|(atom, _)| matches!(atom, Ty::Rows(_))) => {
                return Err(error(expr.span, "`Rows` has no default").help("pass `out` on"));
            }
            ExprKind::Default => self.constants(&ty, &ty.default_patterns()),
            ExprKind::Zero => self.zeros(&ty),
            ExprKind::Local(local) => match &self.variables[*local] {
                Some(leaves) => leaves.to_vec(),
                None => return Err(error(expr.span, "this variable has no value here")),
            },
            ExprKind::Compound(parts, rest) => self.compound(&ty, parts, rest.as_deref())?,
            ExprKind::Repeat(element) => self.expr(element)?.repeat(ty.parts().len()),
            ExprKind::Part(..) | ExprKind::Index(..) => self.part(expr)?,
            ExprKind::Builtin(op, operands) => {
                let values = operands.iter().map(|operand| self.expr(operand));
                let values = values.collect::<Result<Vec<_>>>()?;
                let types: Vec<Ty> = operands.iter().map(|operand| self.ty(operand)).collect();
                self.builtin(*op, &values, &types, &ty, expr.span)?
            }
            ExprKind::Call(function, arguments) => self.call(function, arguments, expr.span)?,
            ExprKind::Assign { place: target, op, value } => {
                let (mut new, place) = (self.expr(value)?, self.place(target)?);
                if let Some(op) = op {
                    let (values, types) =
                        ([self.read(&place), new], [self.ty(target), self.ty(value)]);
                    new = self.builtin(*op, &values, &types, &types[0], expr.span)?;
                }
                self.write(&place, &new);
                Vec::new()
            }
            ExprKind::Matches(pattern, value) => {
                let leaves = self.expr(value)?;
                let alternatives = self.alternatives(pattern, &self.ty(value), expr.span)?;
                vec![self.try_match(&alternatives, &leaves)]
            }
            ExprKind::Let(pattern, value) => {
                let leaves = self.expr(value)?;
                self.bind(pattern, &self.ty(value), &leaves, expr.span)?;
                Vec::new()
            }
            ExprKind::Block(steps) => {
                steps.iter().try_fold(Vec::new(), |_, step| self.expr(step))?
            }
            ExprKind::If(parts) => {
                let test = self.scalar(&parts[0])?;
                self.branch(test, |frame| frame.expr(&parts[1]), |frame| frame.expr(&parts[2]))?
            }
            ExprKind::Match(value, arms) => self.match_arms(value, arms, &ty)?,
            ExprKind::For(for_loop) => self.for_loop(for_loop)?,
            ExprKind::Loop(depth, body) => {
                self.unrolled_loop(*depth, body, expr.span)?;
                self.zeros(&ty)
            }
            ExprKind::Exit(target, value) => {
                let value = self.expr(value)?;
                self.leave(*target, self.active, value);
                self.active = self.build.truth(false);
                self.zeros(&ty)
            }
        })
    }

    fn spend(&mut self, work: usize, span: Span) -> Result<()> {
        self.program.work += work;
        if self.program.work > limits::LOWERING_WORK || self.build.size() > limits::LOWERED_NODES {
            return Err(error(span, "the job is too large once its calls are inlined")
                .help("use smaller arrays, or a loop in place of repeated calls"));
        }
        Ok(())
    }

    fn compound(
        &mut self,
        ty: &Ty,
        parts: &[(usize, Expr)],
        rest: Option<&Expr>,
    ) -> Result<Leaves> {
        let values = parts.iter().map(|(_, part)| self.expr(part)).collect::<Result<Vec<_>>>()?;
        let mut leaves = match rest {
            Some(rest) => self.expr(rest)?,
            None => self.zeros(ty),
        };
        let places = ty.placed_parts();
        for ((position, _), value) in parts.iter().zip(values) {
            leaves[places[*position].1.clone()].copy_from_slice(&value);
        }
        Ok(leaves)
    }

    /// Reads a chain of fields and elements, such as `a.b[i][j]`.
    fn part(&mut self, expr: &Expr) -> Result<Leaves> {
        let (mut root, mut steps) = (expr, Vec::new());
        while let ExprKind::Part(base, _) | ExprKind::Index(base, _) = &root.kind {
            steps.push((&**base, root));
            root = base;
        }
        // Rust reads a variable after its indices, which may change it: `s.items[s.pop()]`.
        let is_variable = matches!(root.kind, ExprKind::Local(_));
        let mut leaves = if is_variable { Vec::new() } else { self.expr(root)? };
        let mut indices = Vec::new();
        for (base, step) in steps.iter().rev() {
            if let ExprKind::Index(_, index) = &step.kind {
                let at = self.scalar(index)?;
                self.check_index(at, self.ty(base).parts().len(), step.span);
                indices.insert(0, at);
            }
        }
        if is_variable {
            leaves = self.expr(root)?;
        }
        for (base, step) in steps.iter().rev() {
            leaves = match step.kind {
                ExprKind::Part(_, position) => {
                    leaves[self.ty(base).placed_parts().swap_remove(position).1].to_vec()
                }
                _ => self.pick(indices.pop().expect("one for each"), &leaves, &self.ty(step)),
            };
        }
        Ok(leaves)
    }

    fn check_index(&mut self, index: Value, count: usize, span: Span) {
        let inside = self.build.with_number(BinaryOp::Lt, index, count as u64);
        let outside = self.build.not(inside);
        self.check(outside, span, "index out of bounds");
    }

    /// The element at an index, from the leaves of an array.
    fn pick(&mut self, index: Value, array: &[Value], element: &Ty) -> Leaves {
        if array.is_empty() {
            return self.zeros(element);
        }
        let types = element.leaves();
        let pick_leaf = |(leaf, &ty): (usize, &Type)| {
            let options = array[leaf..].iter().step_by(types.len()).copied().collect();
            self.build.add(Op::Pick(index, options), ty)
        };
        types.iter().enumerate().map(pick_leaf).collect()
    }

    fn call(&mut self, function: &Function, arguments: &[Expr], span: Span) -> Result<Leaves> {
        if self.depth == limits::CALL_DEPTH {
            return Err(error(span, format!("calls nest more than {} deep", limits::CALL_DEPTH)));
        }
        let (mut values, mut borrows) = (Vec::new(), Vec::new());
        for (argument, parameter) in arguments.iter().zip(&function.parameters) {
            values.push(match parameter.borrowed {
                Some(inner) => {
                    let place = self.place(argument)?;
                    let value = self.read(&place);
                    borrows.push((inner, place));
                    value
                }
                None => self.expr(argument)?,
            });
        }
        let reached = self.reached();
        let callee = Frame::new(self.program, self.build, function, reached, self.depth + 1);
        let (result, variables) = callee.run(values)?;
        for (inner, place) in borrows {
            self.write(&place, variables[inner].as_deref().unwrap_or_default());
        }
        Ok(result)
    }

    fn place(&mut self, expr: &Expr) -> Result<Place> {
        let types = self.ty(expr).leaves();
        let (base, candidates) = match &expr.kind {
            ExprKind::Part(base, position) => {
                let start = self.ty(base).placed_parts()[*position].1.start;
                (self.place(base)?, vec![(self.build.truth(true), start)])
            }
            ExprKind::Index(base, index) => {
                let (array, at) = (self.place(base)?, self.scalar(index)?);
                let count = self.ty(base).parts().len();
                self.check_index(at, count, expr.span);
                let is = |n| (self.build.with_number(BinaryOp::Eq, at, n as u64), n * types.len());
                (array, (0..count).map(is).collect())
            }
            &ExprKind::Local(local) => {
                // Only code that is never reached finds a variable unbound.
                if self.variables[local].is_none() {
                    self.variables[local] = Some(self.zeros(&self.ty(expr)).into());
                }
                return Ok(Place { local, candidates: vec![(self.build.truth(true), 0)], types });
            }
            _ => unreachable!("the checker admits no other place"),
        };
        self.spend(base.candidates.len() * candidates.len(), expr.span)?;
        let mut place = Place { local: base.local, candidates: Vec::new(), types };
        for (outer, start) in base.candidates {
            for &(inner, offset) in &candidates {
                let chosen = self.build.and(outer, inner);
                if self.build.known(chosen) != Some(0) {
                    place.candidates.push((chosen, start + offset));
                }
            }
        }
        Ok(place)
    }

    fn variable_leaves(&self, local: Local) -> Leaves {
        self.variables[local].as_deref().unwrap_or_default().to_vec()
    }

    fn read(&mut self, place: &Place) -> Leaves {
        let variable_leaves = self.variable_leaves(place.local);
        let read_leaf = |(leaf, &ty): (usize, &Type)| {
            let options: Vec<_> =
                place.candidates.iter().map(|&(is, at)| (is, variable_leaves[at + leaf])).collect();
            match options[..] {
                [] => self.build.constant(ty, 0),
                _ => self.build.select_first(&options),
            }
        };
        place.types.iter().enumerate().map(read_leaf).collect()
    }

    fn write(&mut self, place: &Place, value: &[Value]) {
        let mut variable_leaves = self.variable_leaves(place.local);
        for &(chosen, start) in &place.candidates {
            for (old, &new) in variable_leaves[start..].iter_mut().zip(value) {
                *old = self.build.select(chosen, new, *old);
            }
        }
        self.set(place.local, variable_leaves);
    }

    /// Copies the variables, for a path that branches off from this one.
    fn snapshot(&mut self) -> Variables {
        self.program.work += self.variables.len() / VARIABLES_PER_VALUE;
        self.variables.clone()
    }

    fn set(&mut self, local: Local, leaves: Leaves) {
        self.program.work += leaves.len() / LEAVES_PER_VALUE;
        if let [single] = leaves[..] {
            self.build.name(single, &self.function.local_names[local]);
        }
        self.variables[local] = Some(leaves.into());
    }

    fn emit(&mut self, key_ty: &Ty, key: &[Value], value: &[Value]) {
        let mut pair = columns::key_leaves(self.build, &mut self.program.requests, key_ty, key);
        pair.extend(value);
        let reached = self.reached();
        self.build.add(Op::Emit(reached, pair), Type::BOOL);
    }
}
