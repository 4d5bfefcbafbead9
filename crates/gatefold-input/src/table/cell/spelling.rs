//! How a column spells what could be read in two ways.

use super::Bare;
use crate::conventions::Currency;
use crate::{DateOrder, DecimalMark, Na, TimeUnit};

/// What some values show about a convention.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::table) enum Evidence<T> {
    #[default]
    None,
    For(T),
    /// No convention can be assumed.
    Mixed,
}

impl<T: Copy + PartialEq> Evidence<T> {
    pub(in crate::table) fn add(&mut self, shown: Option<T>) {
        match (*self, shown) {
            (Evidence::None, Some(shown)) => *self = Evidence::For(shown),
            (Evidence::For(known), Some(shown)) if known != shown => *self = Evidence::Mixed,
            _ => {}
        }
    }

    pub(in crate::table) fn or(self, weaker: Evidence<T>) -> Evidence<T> {
        if self == Evidence::None { weaker } else { self }
    }

    pub(in crate::table) fn settled(self) -> Option<T> {
        if let Evidence::For(convention) = self { Some(convention) } else { None }
    }
}

/// A column's conventions.
#[derive(Clone, Debug, Default)]
pub(in crate::table) struct Spelling {
    /// With no evidence, `1.234` has a decimal point.
    pub(in crate::table) mark: Evidence<DecimalMark>,
    pub(in crate::table) order: Evidence<DateOrder>,
    /// What the user says that its numbers count as times.
    pub(in crate::table) time_unit: Option<TimeUnit>,
    /// How most of its numbers stand for times.
    pub(in crate::table) bare: Option<Bare>,
    /// With no evidence, `NA` is missing.
    pub(in crate::table) na: Evidence<Na>,
    /// None if any signs may be mixed.
    pub(in crate::table) currency: Option<Currency>,
}
