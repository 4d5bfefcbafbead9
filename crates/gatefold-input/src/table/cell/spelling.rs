//! How a column spells what could be read in two ways.

use super::Bare;
use crate::{DateOrder, DecimalMark};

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
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::table) struct Spelling {
    pub(in crate::table) mark: Evidence<DecimalMark>,
    pub(in crate::table) order: Evidence<DateOrder>,
    /// What most of its numbers look like as times.
    pub(in crate::table) bare: Option<Bare>,
}
