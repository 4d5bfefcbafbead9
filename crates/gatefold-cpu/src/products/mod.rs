//! Maps the jobs whose pairs are sums of products, as exact matrix products.
//!
//! [`trace`] runs `map` once on an unknown record, which gives each pair as a formula. Two kinds of
//! formula are much faster to compute for many records at once:
//!
//! ```text
//! emit(key, row[i] * row[j])                  =>   gram:   one pair for each key, from many records
//! emit(key, sum of row[at] * table[...])      =>   linear: the records times a matrix of weights
//! ```
//!
//! Both lay their numbers out as [`limbs`], which [`tile`] multiplies. All this is library code, so
//! it needs no rustc.

mod factor;
mod gram;
mod limbs;
mod linear;
#[cfg(test)]
mod tests;
mod tile;
mod trace;

use gatefold_ir::{Contents, Job, Splitter};

use self::gram::Gram;
use self::linear::Linear;
use crate::shape::Shape;
use crate::span::Span;

/// A job's `map` for one table, which cannot fault.
pub(crate) enum Products {
    Gram(Gram),
    Linear(Linear),
}

impl Products {
    /// Returns `None` unless `map` is of either kind, and large enough to gain.
    pub(crate) fn find(job: &Job, shape: &Shape, table: &Contents) -> Option<Products> {
        let Splitter::Rows(_) = job.splitter else { return None };
        let pairs = trace::pairs(&job.map, &shape.memories, table)?;
        let gram = Gram::new(&pairs, &job.reduce, shape).map(Products::Gram);
        gram.or_else(|| Linear::new(&pairs, shape).map(Products::Linear))
    }

    /// Whether it folds the pairs of several records into one.
    pub(crate) fn folds(&self) -> bool {
        matches!(self, Products::Gram(_))
    }

    /// Gives `take` the records' pairs, some at a time. Returns how many `map` would have emitted.
    pub(crate) fn map(&self, records: Span, shape: &Shape, take: impl FnMut(&[u8])) -> u64 {
        let template = match self {
            Products::Gram(gram) => {
                gram.map(records, shape, take);
                &gram.template
            }
            Products::Linear(linear) => {
                linear.map(records, shape, take);
                &linear.template
            }
        };
        records.count as u64 * (template.len() / shape.pair.bytes) as u64
    }
}
