//! Makes columns of the keys in a file's head, and says what any key means for those that are read.
//!
//! An object without a key has a missing value there, so a key that went unrecognised would be lost
//! without a word. Spellings that differ only as `unit_price` and `unitPrice` do are therefore one
//! column, unless an object in the head has both.

use std::collections::HashMap;
use std::ops::Range;

use super::parse::count_numbers;
use crate::table::headings::{Headings, are_alike, letters};
use crate::table::wanted::Wanted;

/// How many keys make columns. A file with more has data for keys.
const MAX_KEYS: usize = 4096;

/// A key, with those of the objects around it.
struct Seen {
    name: String,
    /// The length of its first list of numbers.
    length: Option<usize>,
    /// The number that it shares with the keys that are alike.
    family: usize,
}

/// Keys that are alike.
#[derive(Default)]
struct Family {
    /// The last object that had one of them, and which.
    last: Option<(usize, usize)>,
    /// Whether an object had two, so that their spellings matter.
    is_distinct: bool,
}

/// What the objects in a head show.
#[derive(Default)]
pub(super) struct Census {
    keys: Vec<Seen>,
    numbers: HashMap<String, usize>,
    families: Vec<Family>,
    family_numbers: HashMap<String, usize>,
}

impl Census {
    pub(super) fn add(&mut self, object: usize, key: &str, value: &str) {
        let number = match self.numbers.get(key) {
            Some(&number) => number,
            None if self.keys.len() == MAX_KEYS => return,
            None => {
                let family = self.family_numbers.entry(letters(key.chars()).collect());
                let family = *family.or_insert_with(|| {
                    self.families.push(Family::default());
                    self.families.len() - 1
                });
                self.numbers.insert(key.to_owned(), self.keys.len());
                self.keys.push(Seen { name: key.to_owned(), length: None, family });
                self.keys.len() - 1
            }
        };
        let seen = &mut self.keys[number];
        seen.length = seen.length.or_else(|| count_numbers(value));
        let family = &mut self.families[seen.family];
        family.is_distinct |= family.last.is_some_and(|last| last.0 == object && last.1 != number);
        family.last = Some((object, number));
    }

    /// The columns, and after them any that are only awaited: those of `Option` fields, or with
    /// `may_lack` of any, whose key may be so rare that it first comes later.
    pub(super) fn columns(
        self,
        wanted: &Wanted,
        may_lack: bool,
    ) -> Result<(Headings, Keys), String> {
        let (mut merged, mut by_words) = (Vec::<Seen>::new(), HashMap::new());
        let mut spellings = Vec::new();
        for seen in self.keys {
            let first = *by_words.entry(words(&seen.name)).or_insert(merged.len());
            // A job that names both spellings tells them apart itself.
            let is_named = wanted.names.contains(&seen.name);
            let is_own = first == merged.len()
                || self.families[seen.family].is_distinct
                || (is_named && wanted.names.contains(&merged[first].name));
            spellings.push((seen.name.clone(), if is_own { merged.len() } else { first }));
            if is_own {
                merged.push(seen);
            } else {
                merged[first].length = merged[first].length.or(seen.length);
                if is_named {
                    merged[first].name = seen.name;
                }
            }
        }
        let (mut headings, mut columns) = (Headings::named(Vec::new()), Vec::new());
        for Seen { name, length, family } in merged {
            let start = headings.names.len();
            let length = length.filter(|_| wanted.may_take_items(&name));
            match length {
                Some(length) => headings.push_list(&name, length)?,
                None => headings.names.push(name.clone()),
            }
            let (is_list, is_distinct) = (length.is_some(), self.families[family].is_distinct);
            columns.push(Column { name, span: start..headings.names.len(), is_list, is_distinct });
        }
        let is_awaited = |&at: &usize| {
            (may_lack || wanted.fields()[at].present.is_some())
                && headings.find(&wanted.names[at]).is_ok()
                && headings.find_list(&wanted.names[at]).is_none()
        };
        let (mut awaited, first_awaited) = (Vec::new(), headings.names.len());
        for at in wanted.absent(&headings).into_iter().filter(is_awaited) {
            if !awaited.contains(&wanted.names[at]) {
                awaited.push(wanted.names[at].clone());
            }
        }
        headings.names.extend(awaited.iter().cloned());
        headings.spare = awaited.len();
        let spellings = spellings.into_iter().collect();
        let takes_all = wanted.takes_all();
        Ok((headings, Keys { columns, spellings, awaited, first_awaited, takes_all }))
    }
}

/// A name in lower case, without the marks that join its words. Those at its ends and between
/// digits stay, as in `_id` and `1.5`.
fn words(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let joins = |at: usize| match letters.get(at.wrapping_sub(1)..at + 2) {
        Some(&[before, '_' | '-' | ' ' | '.', after]) => {
            before.is_alphanumeric()
                && after.is_alphanumeric()
                && !(before.is_numeric() && after.is_numeric())
        }
        _ => false,
    };
    (0..letters.len()).filter(|&at| !joins(at)).flat_map(|at| letters[at].to_lowercase()).collect()
}

struct Column {
    name: String,
    /// Its position, or those of its items.
    span: Range<usize>,
    is_list: bool,
    /// Whether the head showed that a key that is like its own means something else.
    is_distinct: bool,
}

pub(super) struct Keys {
    columns: Vec<Column>,
    /// The number of the column of each key in the head.
    spellings: HashMap<String, usize>,
    /// The names of the last columns, which the head lacks.
    awaited: Vec<String>,
    first_awaited: usize,
    /// Whether the job reads whatever numbers there are.
    takes_all: bool,
}

/// What a key means for the columns that are read.
#[derive(Clone)]
pub(super) enum Meaning {
    Unused,
    Value(usize),
    /// Its list has the values at these positions.
    Items(Range<usize>),
    /// It is like the key of the column at this position, for which it may or may not stand.
    Doubtful(usize),
    /// Its object has the key of the column at this position.
    Around(usize),
    /// The head lacks it, and the job would have read its numbers.
    New,
}

impl Keys {
    pub(super) fn awaited(&self) -> Range<usize> {
        self.first_awaited..self.first_awaited + self.awaited.len()
    }

    /// `used` says whether the column at each position is read.
    pub(super) fn meaning(&self, key: &str, used: &[bool]) -> Meaning {
        let is_used = |column: &&Column| used[column.span.clone()].contains(&true);
        let of = |column: &Column| match column.is_list {
            true => Meaning::Items(column.span.clone()),
            false => Meaning::Value(column.span.start),
        };
        let lies_inside = |column: &&Column| {
            column.name.strip_prefix(key).is_some_and(|rest| rest.starts_with('.'))
        };
        let known = self.spellings.get(key).map(|&number| &self.columns[number]);
        if let Some(column) = known.filter(is_used) {
            return of(column);
        } else if let Some(awaited) = self.awaited_meaning(key) {
            return awaited;
        } else if let Some(inner) = self.columns.iter().filter(is_used).find(lies_inside) {
            return Meaning::Around(inner.span.start);
        } else if known.is_some_and(|column| column.is_distinct) {
            return Meaning::Unused;
        }
        let alike = || self.columns.iter().filter(is_used).filter(|own| are_alike(&own.name, key));
        let is_respelled = |own: &&Column| !own.is_distinct && words(&own.name) == words(key);
        match (known, alike().find(is_respelled), alike().next()) {
            (None, Some(column), _) => of(column),
            (_, _, Some(column)) => Meaning::Doubtful(column.span.start),
            (None, ..) if self.takes_all => Meaning::New,
            _ => Meaning::Unused,
        }
    }

    fn awaited_meaning(&self, key: &str) -> Option<Meaning> {
        let find = |name: &str| self.awaited.iter().position(|own| are_alike(own, name));
        let exact = self.awaited.iter().position(|own| own == key);
        if let Some(at) = exact.or_else(|| find(key)) {
            return Some(Meaning::Value(self.first_awaited + at));
        }
        let first = find(&format!("{key}.0"))?;
        let is_item = |(item, own): &(usize, &String)| are_alike(own, &format!("{key}.{item}"));
        let length = self.awaited[first..].iter().enumerate().take_while(is_item).count();
        Some(Meaning::Items(self.first_awaited + first..self.first_awaited + first + length))
    }
}

/// Remembers what keys mean, as most objects have those of the one before, in the same order.
pub(super) struct Meanings<'a> {
    keys: &'a Keys,
    used: &'a [bool],
    in_order: Vec<(String, Meaning)>,
    by_key: HashMap<String, Meaning>,
}

impl<'a> Meanings<'a> {
    pub(super) fn new(keys: &'a Keys, used: &'a [bool]) -> Meanings<'a> {
        Meanings { keys, used, in_order: Vec::new(), by_key: HashMap::new() }
    }

    /// The meaning of a key, which stands at this position in its object.
    #[inline(always)]
    pub(super) fn of(&mut self, number: usize, key: &str) -> Meaning {
        match self.in_order.get(number) {
            Some((usual, meaning)) if usual == key => meaning.clone(),
            _ => self.look_up(number, key),
        }
    }

    fn look_up(&mut self, number: usize, key: &str) -> Meaning {
        if let Some(meaning) = self.by_key.get(key) {
            return meaning.clone();
        }
        let meaning = self.keys.meaning(key, self.used);
        if self.by_key.len() < MAX_KEYS {
            self.by_key.insert(key.to_owned(), meaning.clone());
            if number == self.in_order.len() {
                self.in_order.push((key.to_owned(), meaning.clone()));
            }
        }
        meaning
    }
}
