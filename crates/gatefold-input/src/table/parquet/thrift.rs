//! Goes through Thrift's compact protocol, in which Parquet writes its footer and its pages' headers.
//! The library keeps its own reader of it to itself.

use std::io::{BufReader, Read, Seek};

/// No header of the format nests so deep.
const MAX_DEPTH: usize = 32;

/// The kinds of value.
pub(super) const I32: u8 = 5;
pub(super) const I64: u8 = 6;
pub(super) const BINARY: u8 = 8;
pub(super) const LIST: u8 = 9;
pub(super) const STRUCT: u8 = 12;
const SET: u8 = 10;
const MAP: u8 = 11;

pub(super) enum Found {
    Integer(i64),
    /// The end of a struct.
    End,
}

/// Takes what was found and the numbers of the fields that lead to it, and says whether to go on.
pub(super) type Each<'a> = &'a mut dyn FnMut(&[i64], Found) -> bool;

/// Each method gives none if the bytes are malformed, or if it was told to stop.
pub(super) struct Thrift<R> {
    pub(super) bytes: BufReader<R>,
    path: Vec<i64>,
    depth: usize,
}

impl<R: Read + Seek> Thrift<R> {
    pub(super) fn new(bytes: R) -> Thrift<R> {
        Thrift { bytes: BufReader::with_capacity(256, bytes), path: Vec::new(), depth: 0 }
    }

    pub(super) fn position(&mut self) -> Option<u64> {
        self.bytes.stream_position().ok()
    }

    fn byte(&mut self) -> Option<u8> {
        let mut byte = [0];
        self.bytes.read_exact(&mut byte).ok().map(|()| byte[0])
    }

    fn unsigned(&mut self) -> Option<u64> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }

    fn signed(&mut self) -> Option<i64> {
        self.unsigned().map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    /// The number and the kind of the field after this one. The kind is 0 at the struct's end.
    pub(super) fn field(&mut self, before: i64) -> Option<(i64, u8)> {
        let header = self.byte()?;
        let number = match header >> 4 {
            0 if header != 0 => self.signed()?,
            step => before.wrapping_add(step.into()),
        };
        Some((number, header & 15))
    }

    /// The length of a list, and the kind of its items.
    pub(super) fn list(&mut self) -> Option<(u64, u8)> {
        let header = self.byte()?;
        let count = if header >> 4 == 15 { self.unsigned()? } else { (header >> 4).into() };
        Some((count, header & 15))
    }

    pub(super) fn value(&mut self, kind: u8, each: Each) -> Option<()> {
        let skipped = match kind {
            // A field's truth value is its kind.
            1 | 2 => 0,
            3 => 1,
            4..=I64 => {
                let number = self.signed()?;
                return each(&self.path, Found::Integer(number)).then_some(());
            }
            7 => 8,
            BINARY => self.unsigned()?.try_into().ok()?,
            LIST..=STRUCT if self.depth < MAX_DEPTH => {
                self.depth += 1;
                self.parts(kind, each)?;
                self.depth -= 1;
                0
            }
            13 => 16,
            _ => return None,
        };
        // The last byte is read, so that no list can go on past the end.
        if skipped > 0 {
            self.bytes.seek_relative(skipped - 1).ok()?;
            self.byte()?;
        }
        Some(())
    }

    fn parts(&mut self, kind: u8, each: Each) -> Option<()> {
        match kind {
            LIST | SET => {
                let (count, kind) = self.list()?;
                (0..count).try_for_each(|_| self.item(kind, each))
            }
            MAP => {
                let count = self.unsigned()?;
                let kinds = if count > 0 { self.byte()? } else { 0 };
                (0..count).try_for_each(|_| {
                    self.item(kinds >> 4, each).and_then(|()| self.item(kinds & 15, each))
                })
            }
            _ => {
                let mut before = 0;
                while let (number, kind @ 1..) = self.field(before)? {
                    self.path.push(number);
                    self.value(kind, each)?;
                    self.path.pop();
                    before = number;
                }
                each(&self.path, Found::End).then_some(())
            }
        }
    }

    /// Outside a field, a truth value takes a byte.
    fn item(&mut self, kind: u8, each: Each) -> Option<()> {
        self.value(if let 1 | 2 = kind { 3 } else { kind }, each)
    }
}
