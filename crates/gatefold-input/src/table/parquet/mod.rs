//! Parquet files, as Arrow arrays. Only the columns that are read get decompressed.

mod claims;
mod codes;
mod decoder;
mod dictionary_page;
mod footer;
mod row_group;
mod runs;
mod schema;
mod statistics;
mod thrift;

use std::sync::Arc;

use parquet::errors::Result;
use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};

use self::claims::refuse;
use self::decoder::Decoder;
use self::row_group::{ColumnSet, RowGroup};
use self::schema::Schema;
use super::arrow::{Batches, Piece, Scan, VALUE_BYTES, describe, scan_file};
use super::block::{Described, Fault, MAX_ROW_BYTES, Place};
use super::seekable::Seekable;
use super::summary::{SkipRule, Summary};
use super::wanted::Wanted;
use crate::files::Input;
use crate::source::Source;
use crate::{Error, Progress};

/// Into how many sets the columns are divided, for as many threads to decode at once. Only a column
/// that is alone in its set keeps its dictionary codes.
const MAX_DECODERS: usize = 64;

/// A piece has fewer rows than were asked for, if they would decode to more than this.
const MAX_PIECE_BYTES: u64 = 16 << 20;

/// A row group of up to so many pieces may be left to one thread. As each thread then holds pages of its
/// own, larger ones are shared.
const MAX_UNSHARED_PIECES: usize = 64;

pub(super) fn open(
    source: Source,
    input: &Input,
    wanted: &Wanted,
    threads: usize,
    progress: &Progress,
) -> Result<Option<Described>, Error> {
    let (file, share) = Seekable::open(source, "Parquet", input, progress)?;
    let read = || -> Result<_> {
        let metadata = footer::read(&file, false)?;
        Ok((Arc::new(Schema::of(metadata.file_metadata())?), Arc::new(metadata)))
    };
    let (schema, metadata) = file.decode(read).map_err(|cause| file.error(cause))?;
    let mut chunks = metadata.row_groups().iter().flat_map(RowGroupMetaData::columns);
    if chunks.any(|chunk| chunk.file_path().is_some_and(|path| !path.is_empty())) {
        let cause = "this only lists the rows of other Parquet files; give those, or their folder";
        return Err(file.error(cause.to_owned()));
    }
    let (name, columns) = (file.name.clone(), schema.columns.clone());
    let table = Parquet { file, metadata, schema, threads, skipped: Arc::default() };
    describe(&name, Box::new(table), columns, wanted, share)
}

#[derive(Clone)]
struct Parquet {
    file: Seekable,
    metadata: Arc<ParquetMetaData>,
    schema: Arc<Schema>,
    /// How many threads share its pieces.
    threads: usize,
    /// The rising numbers of the row groups that scans leave out.
    skipped: Arc<[usize]>,
}

impl Parquet {
    fn skips(&self, group: usize) -> bool {
        self.skipped.binary_search(&group).is_ok()
    }
}

impl Batches for Parquet {
    fn scan(&self, columns: &[usize], piece_rows: usize) -> Scan {
        let groups = self.metadata.row_groups().iter();
        let read = groups.clone().enumerate().filter(|&(number, _)| !self.skips(number));
        let mut scan = ParquetScan {
            unopened_rows: read.map(|(_, group)| group.num_rows() as f64).sum(),
            table: self.clone(),
            columns: columns.to_vec(),
            sets: Vec::new(),
            piece_rows,
            all_rows: groups.map(|group| group.num_rows() as f64).sum(),
            next_group: 0,
            row: 0,
            open: None,
        };
        scan_file(self.file.clone(), move || scan.next())
    }

    fn skip_where(&mut self, rule: SkipRule) {
        // Statistics are not needed to read the rows, so malformed ones only mean that all are read.
        let Ok(metadata) = self.file.decode(|| footer::read(&self.file, true)) else { return };
        let Schema { columns, leaves, .. } = &*self.schema;
        let is_skipped = |&number: &usize| {
            rule(&|column| {
                let chunk = metadata.row_group(number).columns().get(leaves[column].start)?;
                Some(match chunk.column_descr().max_rep_level() {
                    0 => statistics::summary(&columns[column], chunk),
                    _ => Summary::UNKNOWN,
                })
            })
        };
        self.skipped = (0..metadata.num_row_groups()).filter(is_skipped).collect();
    }
}

struct ParquetScan {
    table: Parquet,
    columns: Vec<usize>,
    /// The columns that each decoder reads, once the first row group has been opened.
    sets: Vec<Arc<ColumnSet>>,
    piece_rows: usize,
    all_rows: f64,
    /// The rows of the later groups that are not skipped.
    unopened_rows: f64,
    next_group: usize,
    row: u64,
    open: Option<OpenGroup>,
}

struct OpenGroup {
    decoders: Arc<[Decoder]>,
    first: u64,
    left: usize,
    piece_rows: usize,
    next_piece: usize,
    /// Whether several threads take its pieces.
    is_shared: bool,
}

impl ParquetScan {
    fn next(&mut self) -> Result<Option<Piece>> {
        loop {
            if let Some(group) = self.open.as_mut().filter(|group| group.left > 0) {
                let (first, rows) = (self.row, group.left.min(group.piece_rows));
                let (decoders, piece) = (group.decoders.clone(), group.next_piece);
                (group.left, group.next_piece) = (group.left - rows, piece + 1);
                self.row = self.row.saturating_add(rows as u64);
                let place = Place::Row(group.first);
                let decode = Box::new(move || {
                    let shares = decoders.iter().map(|decoder| decoder.take(piece));
                    let shares = shares.collect::<Result<Vec<_>, _>>();
                    shares
                        .map(|shares| shares.concat())
                        .map_err(|cause| (place, Fault::of_row(cause)))
                });
                return Ok(Some(Piece {
                    first,
                    rows,
                    done: self.row as f64 / self.all_rows,
                    is_continued: group.left > 0 && !group.is_shared,
                    decode,
                }));
            }
            if self.next_group == self.table.metadata.num_row_groups() {
                return Ok(None);
            }
            if self.table.skips(self.next_group) {
                let rows = self.table.metadata.row_group(self.next_group).num_rows();
                self.row = self.row.saturating_add(rows.try_into()?);
            } else {
                self.open = Some(self.open_group(self.next_group)?);
            }
            self.next_group += 1;
        }
    }

    fn open_group(&mut self, number: usize) -> Result<OpenGroup> {
        let Parquet { metadata, schema, .. } = &self.table;
        if self.sets.is_empty() {
            let sets = self.columns.chunks(self.columns.len().div_ceil(MAX_DECODERS).max(1));
            self.sets =
                sets.map(|set| ColumnSet::new(schema, set).map(Arc::new)).collect::<Result<_>>()?;
        }
        let rows = metadata.row_group(number).num_rows().try_into()?;
        let row_bytes = self.row_bytes(metadata.row_group(number));
        if row_bytes > MAX_ROW_BYTES as u64 {
            return refuse(format!("its rows are longer than {} MiB", MAX_ROW_BYTES >> 20));
        }
        let piece_rows = self.piece_rows.min((MAX_PIECE_BYTES / row_bytes.max(1)).max(1) as usize);
        let group = RowGroup { table: self.table.clone(), number, rows, piece_rows };
        let decoders = self.sets.iter().map(|set| Decoder::new(group.clone(), set.clone()));
        let decoders = decoders.collect();
        // Threads that share a group wait for each other's pages, so they do that only near the end.
        self.unopened_rows -= rows as f64;
        let others = self.table.threads.saturating_sub(1);
        let is_shared = rows.div_ceil(piece_rows) > MAX_UNSHARED_PIECES
            || self.unopened_rows < others as f64 * rows as f64 / 2.0;
        Ok(OpenGroup {
            decoders,
            first: self.row,
            left: rows,
            piece_rows,
            next_piece: 0,
            is_shared,
        })
    }

    /// What an average row decodes to. Nulls and the items of lists can take far more than they store.
    fn row_bytes(&self, group: &RowGroupMetaData) -> u64 {
        let leaves = self.columns.iter().flat_map(|&at| self.table.schema.leaves[at].clone());
        let bytes = leaves.map(|leaf| {
            let chunk = group.column(leaf);
            let values = (chunk.num_values() / group.num_rows().max(1)).max(1) as u64;
            let size = chunk.column_descr().type_length().max(VALUE_BYTES as i32) as u64;
            values.saturating_mul(size)
        });
        bytes.fold(0, u64::saturating_add)
    }
}
