//! Reads a file's footer, without the fields that reading its values does not need.
//!
//! Some writers have used the numbers of such fields for their own, of other kinds. Thrift's own
//! readers skip those, but the library's would take the whole file for damaged.

use std::io::Cursor;

use parquet::errors::Result;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};

use super::claims::{check_schema, refuse};
use super::thrift::{BINARY, I32, I64, LIST, STRUCT, Thrift};
use crate::table::detect::PARQUET_MAGIC;
use crate::table::seekable::Seekable;

/// The footer's length and the magic.
const TAIL_BYTES: u64 = 8;

/// A field that is kept: its number, its kind, and what is kept of the structs in it, unless all.
struct Kept(u8, u8, &'static [Kept]);

/// The version, the schema, the count of rows, the row groups, and the writer's notes and name.
const FILE: &[Kept] = &[
    Kept(1, I32, &[]),
    Kept(2, LIST, &[]),
    Kept(3, I64, &[]),
    Kept(4, LIST, ROW_GROUP),
    Kept(5, LIST, &[]),
    Kept(6, BINARY, &[]),
];

/// Its columns, its size and its count of rows.
const ROW_GROUP: &[Kept] = &[Kept(1, LIST, CHUNK), Kept(2, I64, &[]), Kept(3, I64, &[])];

/// The file that holds it, if another, and where; and the rest.
const CHUNK: &[Kept] = &[Kept(1, BINARY, &[]), Kept(2, I64, &[]), Kept(3, STRUCT, PAGES)];

/// The type, the encodings, the codec, the count of values, two sizes, where the pages start, and
/// the statistics.
const PAGES: &[Kept] = &[
    Kept(1, I32, &[]),
    Kept(2, LIST, &[]),
    Kept(4, I32, &[]),
    Kept(5, I64, &[]),
    Kept(6, I64, &[]),
    Kept(7, I64, &[]),
    Kept(9, I64, &[]),
    Kept(DICTIONARY_START, I64, &[]),
    // The count of nulls and the two bounds. An older pair of bounds is in no reliable order.
    Kept(STATISTICS, STRUCT, &[Kept(3, I64, &[]), Kept(5, BINARY, &[]), Kept(6, BINARY, &[])]),
];

const STATISTICS: u8 = 12;

/// Some writers give this field as zero where there is no dictionary.
const DICTIONARY_START: u8 = 11;

pub(super) fn read(file: &Seekable, keeps_statistics: bool) -> Result<ParquetMetaData> {
    let end = file.size.saturating_sub(TAIL_BYTES);
    let tail = file.bytes(end, TAIL_BYTES as usize)?;
    let Some((length, PARQUET_MAGIC)) = tail.split_first_chunk() else {
        return refuse("it has no footer".to_owned());
    };
    let length = u32::from_le_bytes(*length);
    let footer = file.bytes(end.saturating_sub(length.into()), length as usize)?;
    let mut trimmer = Trimmer {
        footer: &footer,
        thrift: Thrift::new(Cursor::new(&footer[..])),
        kept: Vec::new(),
        keeps_statistics,
    };
    if trimmer.fields(FILE).is_none() {
        return refuse("its footer is malformed".to_owned());
    }
    check_schema(&trimmer.kept)?;
    ParquetMetaDataReader::decode_metadata(&trimmer.kept)
}

struct Trimmer<'a> {
    footer: &'a [u8],
    thrift: Thrift<Cursor<&'a [u8]>>,
    kept: Vec<u8>,
    keeps_statistics: bool,
}

impl<'a> Trimmer<'a> {
    /// The bytes that `read` goes through, and what it gives.
    fn bytes_of<T>(
        &mut self,
        read: impl FnOnce(&mut Thrift<Cursor<&'a [u8]>>) -> Option<T>,
    ) -> Option<(&'a [u8], T)> {
        let start = self.thrift.position()? as usize;
        let found = read(&mut self.thrift)?;
        Some((self.footer.get(start..self.thrift.position()? as usize)?, found))
    }

    fn fields(&mut self, kept: &[Kept]) -> Option<()> {
        let mut before = 0;
        while let (number, kind @ 1..) = self.thrift.field(before)? {
            before = number;
            let own = kept.iter().find(|own| i64::from(own.0) == number && own.1 == kind);
            let own = own.filter(|own| own.0 != STATISTICS || self.keeps_statistics);
            let Some(&Kept(number, _, inner)) = own else {
                self.thrift.value(kind, &mut |_, _| true)?;
                continue;
            };
            // This form of a field's header does not depend on the field before it.
            let header = [kind, 2 * number];
            if inner.is_empty() {
                let (value, ()) = self.bytes_of(|thrift| thrift.value(kind, &mut |_, _| true))?;
                if number != DICTIONARY_START || value != [0] {
                    self.kept.extend(header.iter().chain(value));
                }
                continue;
            }
            let (start, (count, items)) = match kind {
                LIST => self.bytes_of(Thrift::list)?,
                _ => (&[][..], (1, STRUCT)),
            };
            self.kept.extend(header.iter().chain(start));
            (0..count).try_for_each(|_| self.fields(inner).filter(|()| items == STRUCT))?;
        }
        self.kept.push(0);
        Some(())
    }
}
