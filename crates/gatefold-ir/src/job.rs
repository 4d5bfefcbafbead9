//! A whole job, as every back end gets it.

use crate::{Kernel, Type, WordRule, word};

/// How a stream of bytes is cut into records.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Splitter {
    /// Text, cut into words. The record is [`word::RECORD`].
    Words(WordRule),
    /// Rows of these leaves, packed, one after another.
    Rows(Vec<Type>),
}

impl Splitter {
    /// The leaves of a record.
    pub fn record(&self) -> &[Type] {
        match self {
            Splitter::Words(_) => &word::RECORD,
            Splitter::Rows(leaves) => leaves,
        }
    }
}

/// A job. Values travel as *accumulators*: narrowed to their range, and with guard bits where a
/// sum can overflow, so that `reduce` cannot fault and no error depends on the order of folding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Job {
    /// Where records come from.
    pub splitter: Splitter,
    /// The leaves of a key.
    pub key: Vec<Type>,
    /// The leaves of an accumulator.
    pub accumulator: Vec<Type>,
    /// Takes a record, and emits keys with accumulators.
    pub map: Kernel,
    /// Takes two accumulators, and returns one.
    pub reduce: Kernel,
    /// Takes a key's last accumulator, checks its guard bits, and returns the job's own value.
    pub settle: Kernel,
}
