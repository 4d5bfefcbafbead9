//! Bounds what a file's headers claim. The library reserves that much and recurses that deep, and
//! neither a failed allocation nor a full stack can be caught as its panics are.
//! What cannot be read here is left to it to refuse.

use std::io::{Cursor, Seek};

use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::ColumnChunkMetaData;

use super::thrift::{Found, STRUCT, Thrift};
use crate::table::seekable::Seekable;

const MAX_PAGE_BYTES: i64 = 1 << 30;
const MAX_SCHEMA_DEPTH: usize = 100;

/// The numbers of the fields that lead to an integer, in `FileMetaData` and in `PageHeader`.
const SCHEMA: i64 = 2;
const CHILDREN: [i64; 2] = [SCHEMA, 5];
const PAGE_BYTES: [i64; 1] = [2];
const STORED_BYTES: [i64; 1] = [3];
const DICTIONARY_VALUES: [i64; 2] = [7, 1];
const ENCODING: [[i64; 2]; 2] = [[5, 2], [8, 4]];
const LEVEL_ENCODING: [i64; 2] = [5, 3];

/// The numbers of the two encodings that hold dictionary codes, and of that for levels in runs.
const CODES: [i64; 2] = [2, 8];
const RUNS: i64 = 3;

pub(super) fn check_schema(footer: &[u8]) -> Result<()> {
    // How many children each open group still awaits.
    let (mut groups, mut children, mut is_too_deep) = (Vec::<i64>::new(), 0, false);
    let mut each = |path: &[i64], found| {
        match found {
            Found::Integer(count) if path == CHILDREN => children = count,
            Found::End if path == [SCHEMA] => {
                if let Some(awaited) = groups.last_mut() {
                    *awaited -= 1;
                }
                groups.push(std::mem::take(&mut children));
                while groups.pop_if(|awaited| *awaited <= 0).is_some() {}
                is_too_deep = groups.len() > MAX_SCHEMA_DEPTH;
                return !is_too_deep && !groups.is_empty();
            }
            _ => {}
        }
        true
    };
    Thrift::new(Cursor::new(footer)).value(STRUCT, &mut each);
    if is_too_deep {
        return refuse(format!("its schema nests more than {MAX_SCHEMA_DEPTH} deep"));
    }
    Ok(())
}

/// Returns how many values the chunk's dictionary has, if all its other pages hold codes, with any
/// levels in runs.
pub(super) fn check_pages(file: &Seekable, chunk: &ColumnChunkMetaData) -> Result<Option<u64>> {
    let (start, length) = chunk.byte_range();
    let mut thrift = Thrift::new(file.at(start));
    let (mut dictionary, mut is_coded) = (None, true);
    while thrift.bytes.stream_position()? < start.saturating_add(length) {
        let (mut bytes, mut stored, mut values) = (0, 0, 0);
        let (mut encoding, mut level_encoding) = (0, RUNS);
        let read = thrift.value(STRUCT, &mut |path, found| {
            match found {
                Found::Integer(count) if path == PAGE_BYTES => bytes = count,
                Found::Integer(count) if path == STORED_BYTES => stored = count,
                Found::Integer(count) if path == DICTIONARY_VALUES => values = count,
                Found::Integer(number) if ENCODING.iter().any(|own| path == own) => {
                    encoding = number
                }
                Found::Integer(number) if path == LEVEL_ENCODING => level_encoding = number,
                _ => {}
            }
            true
        });
        if bytes.max(stored) > MAX_PAGE_BYTES {
            return refuse(format!("a page is larger than {} GiB", MAX_PAGE_BYTES >> 30));
        } else if values > bytes.max(stored) {
            return refuse("a dictionary claims more values than it has bytes".to_owned());
        } else if read.is_none() || stored < 0 {
            return Ok(None);
        }
        if dictionary.is_none() {
            dictionary = Some(values.max(0) as u64);
        } else {
            let has_levels = chunk.column_descr().max_def_level() > 0;
            is_coded &= CODES.contains(&encoding) && (level_encoding == RUNS || !has_levels);
        }
        thrift.bytes.seek_relative(stored)?;
    }
    Ok(dictionary.filter(|&values| is_coded && values > 0))
}

pub(super) fn refuse<T>(cause: String) -> Result<T> {
    Err(ParquetError::General(cause))
}
