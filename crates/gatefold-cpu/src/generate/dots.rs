//! Finds sums of products that floating point computes exactly, in one instruction for each term.
//!
//! ```text
//! r + a * b + c * d   =>   r + fma(c, d, fma(a, b, 2^52 - least)).to_bits() - BITS_OF_2_52 + least
//! ```
//!
//! From 2^52 to 2^53 the floats are the integers, and their bits count up as those do. Every partial
//! sum stays there, so nothing is rounded.

use std::collections::BTreeMap;

use gatefold_ir::{Arith, BinaryOp, Kernel, Op, Range, Type, Value};

use super::expression::name;

const WINDOW: i64 = 1 << 52;
/// With fewer, converting the factors costs what was saved.
const MIN_TERMS: usize = 3;
/// Each partial sum keeps a copy of its terms, and rustc recurses once for each.
const MAX_TERMS: usize = 128;

/// What [`Dot::expression`] calls. A product is exact, so it need not be fused.
///
/// With `inline(always)`, rustc would copy its temporaries into every term before LLVM has removed
/// them, and compiling would take time in the square of the terms.
pub(super) const FMA: &str = r#"
#[inline]
unsafe fn fma(a: f64, b: f64, c: f64) -> f64 {
    #[cfg(all(target_arch = "x86_64", target_feature = "fma"))]
    {
        use core::arch::x86_64::*;
        return _mm_cvtsd_f64(_mm_fmadd_sd(_mm_set_sd(a), _mm_set_sd(b), _mm_set_sd(c)));
    }
    a * b + c
}
"#;

/// Some products, and a value that is added to them.
#[derive(Clone)]
pub(super) struct Dot {
    rest: Option<Value>,
    terms: Vec<[Value; 2]>,
    /// Holds every partial sum of the products.
    range: Range,
}

impl Dot {
    pub(super) fn factors(&self) -> impl Iterator<Item = Value> {
        self.terms.iter().flatten().copied()
    }

    /// The sum as a `ty`, from `float`'s expression for each factor.
    pub(super) fn expression(&self, ty: Type, float: impl Fn(Value) -> String) -> String {
        let start = (WINDOW - self.range.low.as_i64()) as f64;
        let add = |sum, &[a, b]: &[Value; 2]| format!("fma({}, {}, {sum})", float(a), float(b));
        let sum = self.terms.iter().fold(format!("{start:?}"), add);
        let rest = self.rest.map_or("0".to_owned(), name);
        format!("({sum}.to_bits().wrapping_sub({}) as {ty}).wrapping_add({rest})", start.to_bits())
    }

    fn with(&self, other: &Dot) -> Option<Dot> {
        let (range, rest) = (self.range.apply(Arith::Add, other.range), self.rest.xor(other.rest));
        let terms = [&self.terms[..], &other.terms].concat();
        let joins = terms.len() <= MAX_TERMS && (rest.is_some() || self.rest.is_none());
        joins.then_some(Dot { rest, terms, range })?.if_exact()
    }

    fn if_exact(self) -> Option<Dot> {
        (self.range.high - self.range.low <= i128::from(WINDOW)).then_some(self)
    }
}

/// The longest among these nodes, which are in order, by the value of their sum.
pub(super) fn find(
    kernel: &Kernel,
    ranges: &[Range],
    nodes: impl Iterator<Item = Value>,
) -> BTreeMap<Value, Dot> {
    let mut dots = BTreeMap::<Value, Dot>::new();
    let mut absorbed = Vec::new();
    for value in nodes.filter(|&value| kernel.ty(value).bits == 64) {
        let Op::Binary(BinaryOp::Exact(op) | BinaryOp::Wrapping(op), a, b) = *kernel.op(value)
        else {
            continue;
        };
        let dot = match op {
            Arith::Mul => {
                let [x, y] = [a, b].map(|factor| ranges[factor.index()]);
                let range = x.apply(op, y).hull(Range::new(0, 0));
                let is_small = x.hull(y).fits(Type::signed(32));
                Dot { rest: None, terms: vec![[a, b]], range }.if_exact().filter(|_| is_small)
            }
            Arith::Add => {
                let both = || Some((dots.get(&a)?.with(dots.get(&b)?)?, vec![a, b]));
                // A full sum stays as it is, and the product that follows it starts another.
                let after = |rest, product| {
                    let dot =
                        dots.get(&product).filter(|dot| dot.rest.is_none() && dot.terms.len() == 1);
                    Some((Dot { rest: Some(rest), ..dot?.clone() }, vec![product]))
                };
                let found = both().or_else(|| after(a, b)).or_else(|| after(b, a));
                found.map(|(dot, parts)| {
                    absorbed.extend(parts);
                    dot
                })
            }
            Arith::Sub => None,
        };
        dots.extend(dot.map(|dot| (value, dot)));
    }
    absorbed.iter().for_each(|part| drop(dots.remove(part)));
    dots.retain(|_, dot| dot.terms.len() >= MIN_TERMS);
    dots
}
