//! A list of one length in every row is a column for each item: `point` has `point.0`, `point.1`
//! and so on. Its own name stands for all of them.

use std::collections::HashSet;
use std::ops::Range;

use super::block::{MAX_COLUMNS, MAX_ROW_BYTES, too_many_columns};
use super::headings::{Headings, are_alike};
use super::wanted::{Role, Wanted};
use crate::error::quoted;

pub(super) struct List {
    pub(super) name: String,
    /// The positions of its items.
    pub(super) items: Range<usize>,
}

impl Headings {
    pub(super) fn push_list(&mut self, name: &str, length: usize) -> Result<(), String> {
        let start = self.names.len();
        if start.saturating_add(length) > MAX_COLUMNS || length * name.len() > MAX_ROW_BYTES {
            return Err(format!("{}, whose names must fit a row", too_many_columns()));
        }
        self.names.extend((0..length).map(|item| format!("{name}.{item}")));
        self.lists.push(List { name: name.to_owned(), items: start..start + length });
        Ok(())
    }

    /// The positions of the items of the list that is most like this name.
    pub(super) fn find_list(&self, name: &str) -> Option<Range<usize>> {
        let names = Headings::named(self.lists.iter().map(|list| list.name.clone()).collect());
        // A number would be that of a column, and not of a list.
        let found = names.find(name).ok()?.filter(|&at| are_alike(&names.names[at], name));
        found.map(|at| self.lists[at].items.clone())
    }

    /// The name and the length of each list that has an item at one of these positions.
    pub(super) fn lengths(&self, positions: &[usize]) -> Vec<(String, usize)> {
        let is_used = |list: &&List| positions.iter().any(|at| list.items.contains(at));
        let used = self.lists.iter().filter(is_used);
        used.map(|list| (list.name.clone(), list.items.len())).collect()
    }
}

impl Wanted<'_> {
    /// Whether the job reads whatever numbers a table has.
    pub(super) fn takes_all(&self) -> bool {
        match self.role {
            Role::Rows(_) | Role::Lookup(_) => false,
            Role::Array(_) => self.names.is_empty(),
            Role::Numbers(selection) => selection.names.is_empty() || selection.is_complete,
        }
    }

    /// Whether the items of a list with this name may be read. Any other list stays one column, so
    /// that its length need not be found.
    pub(super) fn may_take_items(&self, list: &str) -> bool {
        let is_meant = |name: &String| {
            let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
            // A field takes only one item, and is told so by a list that stays whole.
            (self.fields().is_empty() && are_alike(name, list))
                || (stem != name && are_alike(stem, list))
        };
        let takes_any = match self.role {
            Role::Rows(_) => false,
            Role::Lookup(_) => self.names.iter().all(|name| name.parse::<usize>().is_err()),
            Role::Array(_) | Role::Numbers(_) => self.takes_all(),
        };
        takes_any || self.names.iter().any(is_meant)
    }

    /// Refuses an array in a job's `Table` or `Map` with fewer items than its list, whose rest would
    /// be lost. The fields of a row are never arrays.
    pub(super) fn check_arrays(
        &self,
        found: &[Option<usize>],
        headings: &Headings,
    ) -> Result<(), String> {
        let Role::Lookup(fields) = self.role else { return Ok(()) };
        let fields = fields.iter().zip(&self.names).zip(found);
        let by_own_name: HashSet<usize> = fields
            .filter_map(|((field, name), &position)| position.filter(|_| field.name == *name))
            .collect();
        for List { name, items } in &headings.lists {
            let taken = items.clone().take_while(|at| by_own_name.contains(at)).count();
            if (1..items.len()).contains(&taken) {
                let (name, length) = (quoted(name.as_bytes()), items.len());
                return Err(format!(
                    "the list {name} has {length} items, but the job reads {taken}; make the \
                     array that long, or choose the items with `--column FIELD=NAME`"
                ));
            }
        }
        Ok(())
    }
}
