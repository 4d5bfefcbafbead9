//! Rewrites squared distances for vector code, in the width of the product and without magnitudes.
//!
//! ```text
//! (a.abs_diff(b) as u64).pow(2)   =>   (a as i64 - b as i64).pow(2)
//! Σ (x - c)²                      =>   Σ x² + Σ c² + Σ x * (-2 * c)
//! ```
//!
//! The second is for a record's `x` and a table's `c`. Only the last sum is then computed for each pair of them.

use std::collections::HashMap;

use gatefold_ir::{Arith, BinaryOp, Builder, Kernel, Op, Type, UnaryOp, Unroll, Value};

use super::by_column::note_varying;

const WIDE: Type = Type::signed(64);
const ADD: BinaryOp = BinaryOp::Wrapping(Arith::Add);
const MUL: BinaryOp = BinaryOp::Wrapping(Arith::Mul);
/// With fewer terms, adding the three sums costs what was saved.
const MIN_TERMS: usize = 3;

/// A sum of so many squares, as the three sums above.
#[derive(Clone, Copy)]
struct Expanded(usize, [Value; 3]);

/// The kernel with its squares rewritten, if it has any.
pub(super) fn rewritten(kernel: &Kernel) -> Option<Kernel> {
    let (mut build, mut found) = (Builder::default(), false);
    let (mut varies, mut expansions) = (Vec::new(), HashMap::<Value, Expanded>::new());
    let record = Vec::from_iter(kernel.inputs.iter().map(|&ty| build.input(ty)));
    build.inline_with(kernel, &record, Unroll::Pairs, &mut |build, _, op, ty| {
        let earlier = build.kernel().nodes.len();
        let (value, expanded) = match (&op, squared_ends(build, &op)) {
            (_, Some(ends)) if ty.bits == WIDE.bits => {
                found = true;
                note_varying(build.kernel(), &mut varies);
                square(build, ends, &varies)
            }
            (Op::Binary(BinaryOp::Exact(Arith::Add) | ADD, a, b), _)
                if let (Some(&a), Some(&b)) = (expansions.get(a), expansions.get(b)) =>
            {
                let sum =
                    Expanded(a.0 + b.0, [0, 1, 2].map(|at| build.binary(ADD, a.1[at], b.1[at])));
                let Expanded(terms, [record, table, products]) = sum;
                let apart = build.binary(ADD, record, table);
                let whole = if terms < MIN_TERMS {
                    build.add(op, ty)
                } else {
                    build.binary(ADD, apart, products)
                };
                (whole, Some(sum))
            }
            _ => return build.add(op, ty),
        };
        let value = build.cast(value, ty);
        // An earlier value may outlive the loop that these sums are in.
        expansions.extend(
            expanded.filter(|_| value.index() >= earlier).map(|expanded| (value, expanded)),
        );
        value
    });
    found.then(|| build.finish(Vec::new()))
}

/// The square, and its expansion if only one end varies. Whichever is not used is pruned.
fn square(build: &mut Builder, mut ends: [Value; 2], varies: &[bool]) -> (Value, Option<Expanded>) {
    ends.sort_by_key(|end| !varies[end.index()]);
    let is_small = ends.iter().all(|&end| build.range(end).fits(Type::signed(30)));
    let expands = is_small && !varies[ends[1].index()];
    let [x, c] = ends.map(|end| build.cast(end, WIDE));
    let difference = build.binary(BinaryOp::Exact(Arith::Sub), x, c);
    let expanded = expands.then(|| {
        let factor = build.with_number(MUL, c, -2);
        Expanded(1, [(x, x), (c, c), (x, factor)].map(|(a, b)| build.binary(MUL, a, b)))
    });
    (build.binary(BinaryOp::Exact(Arith::Mul), difference, difference), expanded)
}

/// The two values whose distance is squared, if that is small enough for a multiplier.
fn squared_ends(build: &Builder, op: &Op) -> Option<[Value; 2]> {
    let Op::Binary(BinaryOp::Exact(Arith::Mul) | MUL, x, y) = *op else { return None };
    let distance = match *build.kernel().op(x) {
        Op::Unary(UnaryOp::Cast, narrow) => narrow,
        _ => x,
    };
    let Op::Binary(BinaryOp::AbsDiff, a, b) = *build.kernel().op(distance) else { return None };
    let is_small = build.range(distance).fits(Type::signed(32));
    (x == y && is_small && [a, b].iter().all(|&end| build.range(end).fits(WIDE))).then_some([a, b])
}
