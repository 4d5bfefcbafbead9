//! Removes the division from a product of decimals whose first factor was rescaled to keep it exact.
//!
//! ```text
//! a.rescale::<4>() * b   is   round(a * 100 * b / 100)   =>   a * b
//! ```
//!
//! The front end could do this, but a board project would then no longer match the job it was built for.

use gatefold_ir::{Arith, BinaryOp, I256, Kernel, Op, Range, Type, UnaryOp, Value, ranges};

use crate::guards::conjuncts;

const WIDE: Type = Type::signed(128);

/// The search takes quadratic time, so a larger kernel is left as it is.
const MAX_NODES: usize = 1 << 11;

/// The kernel with such products rewritten, if it has any. The nodes that they used are left to LLVM.
pub(super) fn rewritten(kernel: &Kernel) -> Option<Kernel> {
    if kernel.nodes.len() > MAX_NODES || kernel.loop_depth() > 0 || !kernel.outputs.is_empty() {
        return None;
    }
    let quotients =
        kernel.values().filter_map(|(value, _)| Some((value, rounded_quotient(kernel, value)?)));
    let quotients = Some(Vec::from_iter(quotients)).filter(|all| !all.is_empty())?;
    let (ranges, mut result) = (ranges(kernel), None);
    for (value, (dividend, divisor)) in quotients {
        let Some([a, b]) = exact_product(kernel, &ranges, dividend) else { continue };
        for (rescaled, other) in [(a, b), (b, a)] {
            if let Some(narrowed) = cast_of(kernel, rescaled)
                && let Some(scaled) = cast_of(kernel, narrowed)
                && let Some([own, scale]) = exact_product(kernel, &ranges, scaled)
                && constant(kernel, scale) == Some(divisor)
                && is_checked_to_fit(kernel, scaled, kernel.ty(narrowed), value)
            {
                let node = &mut result.get_or_insert_with(|| kernel.clone()).nodes[value.index()];
                node.op = Op::Binary(BinaryOp::Wrapping(Arith::Mul), own, other);
            }
        }
    }
    result
}

/// The dividend and the constant divisor, if a value is their quotient rounded half away from zero.
fn rounded_quotient(kernel: &Kernel, value: Value) -> Option<(Value, I256)> {
    let Op::Select(is_negative, negated, size) = *kernel.op(value) else { return None };
    let [dividend, zero] = operands(kernel, is_negative, BinaryOp::Lt)?;
    let [raised, divisor] = operands(kernel, cast_of(kernel, size)?, BinaryOp::Div)?;
    let [magnitude, half] = operands(kernel, raised, BinaryOp::Wrapping(Arith::Add))?;
    let divisor = constant(kernel, divisor)?;
    let is_rounded = constant(kernel, zero)? == 0
        && operands(kernel, magnitude, BinaryOp::AbsDiff)? == [dividend, zero]
        && operands(kernel, negated, BinaryOp::Wrapping(Arith::Sub))? == [zero, size]
        && constant(kernel, half)? < divisor;
    is_rounded.then_some((dividend, divisor))
}

/// The factors of a wide product that cannot overflow.
fn exact_product(kernel: &Kernel, ranges: &[Range], value: Value) -> Option<[Value; 2]> {
    let [a, b] = operands(kernel, value, BinaryOp::Wrapping(Arith::Mul))
        .or_else(|| operands(kernel, value, BinaryOp::Exact(Arith::Mul)))?;
    let fits = ranges[a.index()].apply(Arith::Mul, ranges[b.index()]).fits(WIDE);
    (kernel.ty(value) == WIDE && fits).then_some([a, b])
}

/// Whether a record for which `number` does not fit the type has no effect from `user` on, because it
/// has either failed a check by then, or lacks a condition that all later effects need.
fn is_checked_to_fit(kernel: &Kernel, number: Value, ty: Type, user: Value) -> bool {
    let is_outside = |test: Value| {
        let [below, above] = operands(kernel, test, BinaryOp::Or)?;
        let [a, lowest] = operands(kernel, below, BinaryOp::Lt)?;
        let [highest, b] = operands(kernel, above, BinaryOp::Lt)?;
        let bounds = Range::new(constant(kernel, lowest)?, constant(kernel, highest)?);
        ([a, b] == [number; 2] && bounds == Range::of(ty)).then_some(())
    };
    let (earlier, later) = kernel.nodes.split_at(user.index());
    let is_needed = |condition: Value| {
        later.iter().all(|node| match node.op {
            Op::Check(when, _) | Op::Emit(when, _) => conjuncts(kernel, when).contains(&condition),
            _ => true,
        })
    };
    earlier.iter().rev().any(|node| {
        let Op::Check(failed, _) = node.op else { return false };
        match operands(kernel, failed, BinaryOp::And) {
            Some([a, b]) => [(a, b), (b, a)]
                .into_iter()
                .any(|(condition, test)| is_outside(test).is_some() && is_needed(condition)),
            None => is_outside(failed).is_some(),
        }
    })
}

fn operands(kernel: &Kernel, value: Value, wanted: BinaryOp) -> Option<[Value; 2]> {
    match *kernel.op(value) {
        Op::Binary(op, a, b) if op == wanted => Some([a, b]),
        _ => None,
    }
}

fn cast_of(kernel: &Kernel, value: Value) -> Option<Value> {
    if let Op::Unary(UnaryOp::Cast, from) = *kernel.op(value) { Some(from) } else { None }
}

fn constant(kernel: &Kernel, value: Value) -> Option<I256> {
    let Op::Const(pattern) = *kernel.op(value) else { return None };
    Some(kernel.ty(value).number(pattern))
}

#[test]
fn only_exact_products_are_rewritten_and_they_give_the_same_pairs_and_faults() {
    let wrapped = "Decimal::<4>::from_units((r.a.units() as i128 * 100) as i64)";
    let units =
        [0, 1, -1, 49, -150, 12_345, 1 << 31, -(1 << 40), i64::MAX / 100, i64::MAX, i64::MIN];
    for (body, is_exact) in [
        ("out.emit((), r.a.rescale::<4>() * r.b);".to_owned(), true),
        ("if r.b < r.a { out.emit((), r.a.rescale::<4>() * r.b); }".to_owned(), true),
        ("out.emit((), (r.a.rescale::<3>() * r.b).rescale::<4>());".to_owned(), false),
        (format!("out.emit((), {wrapped} * r.b);"), false),
        (
            format!(
                "if r.a < r.b {{ out.emit((), r.a.rescale::<4>()); }} out.emit((), {wrapped} * r.b);"
            ),
            false,
        ),
    ] {
        let text = &format!(
            "struct Row {{ a: Decimal<2>, b: Decimal<2> }}
            fn map(r: Row, out: &mut Emit<(), Decimal<4>>) {{ {body} }}
            fn reduce(a: Decimal<4>, b: Decimal<4>) -> Decimal<4> {{ a + b }}"
        );
        let source = gatefold_lang::Source::new("job.rs", text);
        let map = gatefold_lang::compile(source, &[]).unwrap().job.map;
        let faster = rewritten(&map);
        assert_eq!(faster.is_some(), is_exact, "{body}");
        let Some(faster) = faster else { continue };
        for record in
            units.iter().flat_map(|&a| units.map(|b| [a, b].map(|it| u128::from(it as u64))))
        {
            let [found, expected] = [&faster, &map].map(|kernel| {
                let (mut interpreter, mut pairs) =
                    (gatefold_ir::Interpreter::new(kernel), Vec::new());
                let fault = interpreter.run(&record, |pair| pairs.push(pair.to_vec())).err();
                (pairs, fault)
            });
            assert_eq!(found, expected, "{body} on {record:?}");
        }
    }
}
