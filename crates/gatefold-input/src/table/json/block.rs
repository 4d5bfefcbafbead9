//! Parses rows of JSON into cells.

use std::ops::Range;
use std::sync::Arc;

use super::keys::{Keys, Meaning, Meanings};
use super::parse::{Value, count_numbers, is_number, items, members};
use super::rows::RowTexts;
use crate::error::quoted;
use crate::table::block::{self, Block, EachRow, Fault, Place};
use crate::table::cell::Cell;

/// What is read of each row.
pub(super) struct Shape {
    /// The keys of a row's object, or none if a row is an array with an item for each column.
    pub(super) keys: Option<Arc<Keys>>,
    /// Whether the column at each position is read.
    pub(super) used: Vec<bool>,
}

pub(super) struct JsonBlock {
    pub(super) texts: RowTexts,
    pub(super) shape: Arc<Shape>,
}

impl Block for JsonBlock {
    fn bytes(&self) -> usize {
        self.texts.bytes()
    }

    fn max_rows(&self) -> usize {
        self.texts.max_rows()
    }

    fn rows(&self, each: EachRow) -> Result<(), (Place, Fault)> {
        let Shape { keys, used } = &*self.shape;
        let mut meanings = keys.as_ref().map(|keys| Meanings::new(keys, used));
        let (mut row, mut path) = (Row::new(used), String::new());
        self.texts.rows().try_for_each(|(mark, json)| {
            row.clear();
            let read = match &mut meanings {
                Some(meanings) => row.read_object(json, meanings, &mut path),
                None => row.read_array(json),
            };
            let cell = |at: usize| row.values[at].as_ref().map_or(Cell::Null, Value::cell);
            read.and_then(|()| each(block::Row::of(&cell)))
                .map_err(|fault| (self.texts.place(mark), fault))
        })
    }
}

/// The values of one row so far.
struct Row<'a> {
    used: &'a [bool],
    values: Vec<Option<Value<'a>>>,
    /// The positions that have one.
    filled: Vec<usize>,
    /// The keys that may stand for the column at a position.
    doubts: Vec<(usize, String)>,
    /// The row's first fault.
    fault: Option<Fault>,
}

impl<'a> Row<'a> {
    fn new(used: &'a [bool]) -> Row<'a> {
        let values = vec![None; used.len()];
        Row { used, values, filled: Vec::new(), doubts: Vec::new(), fault: None }
    }

    fn clear(&mut self) {
        self.filled.drain(..).for_each(|at| self.values[at] = None);
        self.doubts.clear();
    }

    #[cold]
    fn fail(&mut self, fault: Fault) {
        self.fault.get_or_insert(fault);
    }

    #[inline(always)]
    fn set(&mut self, at: usize, value: Result<Value<'a>, String>) {
        match value {
            _ if !self.used[at] => {}
            Ok(_) if self.values[at].is_some() => {
                self.fail(Fault::at(at, "the object has this key twice".to_owned()));
            }
            Ok(value) => {
                self.values[at] = Some(value);
                self.filled.push(at);
            }
            Err(cause) => self.fail(Fault::at(at, cause)),
        }
    }

    /// Takes as many items as there are positions, and counts them all.
    fn set_items(&mut self, span: &Range<usize>, array: &'a [u8]) -> Result<usize, String> {
        items(array, &mut |item, json| {
            if item < span.len() {
                self.set(span.start + item, Value::of(json));
            }
        })
    }

    fn set_list(&mut self, span: Range<usize>, json: &'a str) {
        if json == "null" {
            return span.for_each(|at| self.set(at, Value::of(json)));
        }
        match self.set_items(&span, json.as_bytes()) {
            Ok(length) if length == span.len() => {}
            Ok(length) => {
                let ragged = Value::Plain(Cell::Ragged(length, span.len()));
                self.values[span.clone()].fill(Some(ragged));
                self.filled.extend(span);
            }
            Err(_) => {
                let cause = format!("{} is not a list", quoted(json.as_bytes()));
                self.fail(Fault::at(span.start, cause));
            }
        }
    }

    fn read_array(&mut self, json: &'a [u8]) -> Result<(), Fault> {
        let width = self.used.len();
        let length = self.set_items(&(0..width), json).map_err(Fault::of_row)?;
        if length != width {
            let cause = format!("the row has length {length}, but the first has length {width}");
            return Err(Fault::of_row(cause));
        }
        self.fault.take().map_or(Ok(()), Err)
    }

    fn read_object(
        &mut self,
        json: &'a [u8],
        meanings: &mut Meanings,
        path: &mut String,
    ) -> Result<(), Fault> {
        let mut number = 0;
        let read = members(json, path, &mut |key, value| {
            match meanings.of(number, key) {
                Meaning::Value(at) => self.set(at, Value::of(value)),
                Meaning::Items(span) => self.set_list(span, value),
                Meaning::Doubtful(at) if value != "null" => self.doubts.push((at, key.to_owned())),
                // Converters from XML write one child as an object, and several as a list.
                Meaning::Around(at) if value.starts_with('[') && value.contains('{') => {
                    let key = quoted(key.as_bytes());
                    self.fail(Fault::at(
                        at,
                        format!("{key} is a list of objects here, and not one"),
                    ));
                }
                Meaning::New if is_number(value) || count_numbers(value).is_some() => {
                    self.fail(Fault::of_row(format!(
                        "the key {} holds numbers, but is not in the first rows, which settle the \
                         columns; choose them with `--columns`",
                        quoted(key.as_bytes())
                    )));
                }
                _ => {}
            }
            number += 1;
        });
        read.map_err(Fault::of_row)?;
        if let Some((at, key)) = self.doubts.iter().find(|(at, _)| self.values[*at].is_none()) {
            let key = quoted(key.as_bytes());
            let cause = format!(
                "the object lacks this key but has {key}, which may or may not mean the same; \
                 spell them alike, or give each a field with `--column FIELD=NAME`"
            );
            self.fail(Fault::at(*at, cause));
        }
        self.fault.take().map_or(Ok(()), Err)
    }
}
