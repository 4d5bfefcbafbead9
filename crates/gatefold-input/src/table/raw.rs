//! Raw records: a job's fields, packed and little-endian. They only need checking.

use std::sync::Arc;

use gatefold_ir::{Column, ColumnKind, Layout};

use super::cell::time_range;
use crate::error::quoted;
use crate::extent::{Extent, Extents};
use crate::source::Source;
use crate::{Error, Progress};

pub(super) struct RawRecords {
    source: Source,
    /// The same bytes in place, if they are whole records in a regular file and need no checking.
    extents: Option<Extents>,
    checks: Arc<Checks>,
}

/// A part of a file of raw records.
pub(super) enum RawPart {
    Read(RawBlock),
    /// Any bytes are valid records here, so they need not be looked at.
    Unread(Extent),
}

struct Checks {
    file: Arc<str>,
    /// The columns for which not all bytes are valid.
    columns: Vec<Column>,
    layout: Layout,
}

impl RawRecords {
    pub(super) fn new(
        source: Source,
        mut columns: Vec<Column>,
        layout: Layout,
        progress: &Progress,
    ) -> Result<RawRecords, Error> {
        if layout.bytes == 0 {
            return Err(Error::of_file(source.name, "a raw record needs at least one field"));
        }
        if let Some(Column { name, .. }) = columns.iter().find(|it| it.enum_type.is_some()) {
            let cause = format!(
                "the enum `{name}` has no size in a raw record; make it an integer, and `match` that"
            );
            return Err(Error::of_file(source.name, cause));
        }
        if let Some(field) = columns.iter().find(|column| column.kind == ColumnKind::Str) {
            let cause =
                format!("a raw record has a fixed size, so make `{}` a `Text<N>`", field.name);
            return Err(Error::of_file(source.name, cause));
        }
        columns.retain(|column| match column.kind {
            ColumnKind::Int(_) | ColumnKind::Decimal(_) | ColumnKind::Float(_) => {
                column.present.is_some()
            }
            _ => true,
        });
        // The kernel's own files, such as those in /proc, claim to be empty.
        let is_whole = |size: u64| size > 0 && size.is_multiple_of(layout.bytes as u64);
        let file = source.in_place()?.filter(|file| columns.is_empty() && is_whole(file.size()));
        Ok(RawRecords {
            extents: file
                .map(|file| Extents::new(source.name.clone(), file, progress, source.peeked)),
            checks: Arc::new(Checks { file: source.name.clone(), columns, layout }),
            source,
        })
    }

    pub(super) fn cut(&mut self, step: usize) -> Result<Option<RawPart>, Error> {
        let size = self.checks.layout.bytes;
        let count = (step / size).max(1);
        if let Some(extents) = &mut self.extents {
            return Ok(extents.cut(size * count).map(RawPart::Unread));
        }
        let first = self.source.offset / size as u64;
        let bytes = self.source.take_items(size, count)?;
        match (bytes.len(), self.source.buffer.len()) {
            (0, 0) => Ok(None),
            (0, rest) => Err(Error::of_file(
                &self.source.name,
                format!(
                    "its {} bytes are no multiple of the record's {size}, which are the job's \
                     fields in order, without padding",
                    self.source.offset + rest as u64
                ),
            )),
            _ => Ok(Some(RawPart::Read(RawBlock { bytes, first, checks: self.checks.clone() }))),
        }
    }
}

pub(super) struct RawBlock {
    pub(super) bytes: Vec<u8>,
    /// The number of its first record.
    first: u64,
    checks: Arc<Checks>,
}

impl RawBlock {
    pub(super) fn checked(mut self) -> Result<Vec<u8>, Error> {
        let Checks { file, columns, layout } = &*self.checks;
        for (row, record) in (self.first..).zip(self.bytes.chunks_exact_mut(layout.bytes)) {
            for column in columns {
                check(column, layout, record).map_err(|cause| Error::Record {
                    file: file.to_string(),
                    row,
                    column: Some(column.name.clone()),
                    cause,
                })?;
            }
        }
        Ok(self.bytes)
    }
}

/// Also clears what follows the flag of a `None`, so that all are the same key.
fn check(column: &Column, layout: &Layout, record: &mut [u8]) -> Result<(), String> {
    let field = &layout.fields[column.leaf];
    let size = if let ColumnKind::Text(bytes) = column.kind { bytes } else { field.bytes };
    let flag = column.present.map_or(1, |present| record[layout.fields[present].offset]);
    match flag {
        0 => record[field.offset..][..size].fill(0),
        1 => {}
        _ => return Err(format!("an `Option` starts with a byte of 0 or 1, not {flag}")),
    }
    let bytes = &record[field.offset..][..size];
    match column.kind {
        ColumnKind::Bool if bytes[0] > 1 => Err(format!("a `bool` is 0 or 1, not {}", bytes[0])),
        kind if let Some(per_second) = kind.ticks_per_second()
            && !time_range(per_second).contains(&(field.read(record) as i64)) =>
        {
            let count = field.read(record) as i64;
            let units = if per_second == 1 { "seconds" } else { "microseconds" };
            Err(format!("{count} {units} since 1970 are not in the years 0 to 9999"))
        }
        ColumnKind::Kmer(k)
            if bytes[size - 1].leading_zeros() < 8 * size as u32 - field.ty.bits =>
        {
            Err(format!("it has more bits than the {} of {k} bases", field.ty.bits))
        }
        ColumnKind::Text(_) => {
            let (text, padding) = bytes.split_at(memchr::memchr(0, bytes).unwrap_or(size));
            if str::from_utf8(text).is_ok() && padding.iter().all(|&byte| byte == 0) {
                return Ok(());
            }
            Err(format!("{} is not UTF-8 followed by zeros", quoted(bytes)))
        }
        _ => Ok(()),
    }
}
