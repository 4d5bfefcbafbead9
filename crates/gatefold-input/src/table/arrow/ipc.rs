//! Arrow's files, which Feather's second version is too, and its streams.
//!
//! The library's own readers decode on the thread that reads, and expand a compressed batch to
//! whatever size it claims. So the messages are found here, and only decoded by the library.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use arrow_array::ArrayRef;
use arrow_buffer::Buffer;
use arrow_ipc::reader::{read_dictionary, read_record_batch};
use arrow_ipc::{Message, RecordBatch, root_as_footer, root_as_message};
use arrow_schema::SchemaRef;

use super::{Batches, Column, Decoded, Leaf, Piece, Scan, describe, scan_file};
use crate::files::Input;
use crate::source::Source;
use crate::table::block::{Described, Fault, Place};
use crate::table::seekable::Seekable;
use crate::table::wanted::Wanted;
use crate::{Error, Progress};

/// What a file starts and ends with.
pub(in crate::table) const FILE_MAGIC: &[u8] = b"ARROW1";

/// What each message starts with, since version 0.15 of the format.
pub(in crate::table) const CONTINUATION: &[u8] = &[0xff; 4];

/// The largest batch, stored or expanded. One is held in memory whole.
const MAX_BATCH_BYTES: u64 = 4 << 30;

/// The errors of this module, of the library and of reading only ever become a message.
type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

pub(in crate::table) fn open(
    source: Source,
    input: &Input,
    wanted: &Wanted,
    progress: &Progress,
) -> Result<Option<Described>, Error> {
    let (file, share) = Seekable::open(source, "Arrow", input, progress)?;
    let table = file.decode(|| Ipc::open(&file)).map_err(|cause| file.error(cause))?;
    let columns = table.columns.clone();
    describe(&file.name, Box::new(table), columns, wanted, share)
}

#[derive(Clone)]
struct Ipc {
    file: Seekable,
    schema: SchemaRef,
    columns: Arc<[Column]>,
    /// The messages that are left.
    messages: Messages,
}

#[derive(Clone)]
enum Messages {
    /// Where each of a file's starts, as its footer says, with the dictionaries first.
    Listed(std::vec::IntoIter<u64>),
    /// Where a stream's next starts.
    Following(u64),
}

/// A message's own bytes, and where its body lies in the file.
struct Envelope {
    bytes: Vec<u8>,
    body: Range<u64>,
}

impl Envelope {
    /// The message that starts here, or else where the mark that ends a stream ends.
    fn read(file: &Seekable, mut start: u64) -> Outcome<Result<Envelope, u64>> {
        if start == file.size {
            return Err("the stream lacks the mark that ends it".into());
        } else if file.bytes(start, CONTINUATION.len())? == CONTINUATION {
            start += CONTINUATION.len() as u64;
        }
        let (length, start) = (length_at(file, start)?, start + 4);
        if length == 0 {
            return Ok(Err(start));
        }
        let (bytes, start) = (file.bytes(start, length as usize)?, start + length);
        let length = u64::try_from(Envelope::parse(&bytes)?.bodyLength())?;
        Ok(Ok(Envelope { bytes, body: start..start + length }))
    }

    fn parse(bytes: &[u8]) -> Outcome<Message<'_>> {
        root_as_message(bytes).map_err(|_| "a message is malformed".into())
    }

    fn body(&self, file: &Seekable, batch: Option<RecordBatch>) -> Outcome<Buffer> {
        let too_large = || format!("a batch is larger than {} GiB", MAX_BATCH_BYTES >> 30).into();
        let length = self.body.end - self.body.start;
        if length > MAX_BATCH_BYTES {
            return Err(too_large());
        }
        let body = file.bytes(self.body.start, length.try_into()?)?;
        // A compressed buffer starts with its expanded size, or with -1 if it is stored as it is.
        let expanded = |buffer: &arrow_ipc::Buffer| {
            let start = body.get(usize::try_from(buffer.offset()).ok()?..)?.first_chunk()?;
            u64::try_from(i64::from_le_bytes(*start)).ok().filter(|_| buffer.length() > 0)
        };
        let buffers = batch.and_then(|batch| batch.compression().and(batch.buffers()));
        let sizes = buffers.into_iter().flatten().filter_map(expanded);
        if sizes.fold(0, u64::saturating_add) > MAX_BATCH_BYTES {
            return Err(too_large());
        }
        Ok(body.into())
    }
}

fn length_at(file: &Seekable, start: u64) -> Outcome<u64> {
    Ok(u32::from_le_bytes(file.bytes(start, 4)?[..].try_into()?).into())
}

impl Ipc {
    fn open(file: &Seekable) -> Outcome<Ipc> {
        let with = |schema: Option<arrow_ipc::Schema>, messages| -> Outcome<Ipc> {
            let schema = schema.ok_or("it has no schema")?;
            if !schema.endianness().equals_to_target_endianness() {
                return Err("it has another byte order than this machine".into());
            }
            let schema = Arc::new(super::schema::convert(schema)?);
            let columns = Column::all(schema.fields()).into();
            Ok(Ipc { file: file.clone(), schema, columns, messages })
        };
        if file.bytes(0, FILE_MAGIC.len())? != FILE_MAGIC {
            let first = Envelope::read(file, 0)?.map_err(|_| "it has no schema")?;
            let schema = Envelope::parse(&first.bytes)?.header_as_schema();
            return with(schema, Messages::Following(first.body.end));
        }
        let magic = file.size - FILE_MAGIC.len() as u64;
        if magic < 4 || file.bytes(magic, FILE_MAGIC.len())? != FILE_MAGIC {
            return Err("it has no footer".into());
        }
        let (end, length) = (magic - 4, length_at(file, magic - 4)?);
        let footer = file.bytes(end.saturating_sub(length), length as usize)?;
        let footer = root_as_footer(&footer).map_err(|_| "its footer is malformed")?;
        let blocks = footer.dictionaries().into_iter().chain(footer.recordBatches()).flatten();
        let starts = blocks.map(|block| block.offset().try_into());
        with(footer.schema(), Messages::Listed(starts.collect::<Result<Vec<_>, _>>()?.into_iter()))
    }

    fn next_message(&mut self) -> Outcome<Option<Envelope>> {
        match &mut self.messages {
            Messages::Listed(starts) => {
                let Some(start) = starts.next() else { return Ok(None) };
                Ok(Some(Envelope::read(&self.file, start)?.map_err(|_| "a message is empty")?))
            }
            Messages::Following(start) => match Envelope::read(&self.file, *start)? {
                Ok(envelope) => {
                    *start = envelope.body.end;
                    Ok(Some(envelope))
                }
                Err(end) if end == self.file.size => Ok(None),
                Err(_) => Err("more follows the stream; save each to a file of its own".into()),
            },
        }
    }
}

impl Batches for Ipc {
    fn scan(&self, columns: &[usize], piece_rows: usize) -> Scan {
        let mut roots: Vec<usize> = columns.iter().map(|&at| self.columns[at].root).collect();
        roots.dedup();
        // A struct is decoded with all its members, of which only some may be wanted.
        let decoded = (0..self.columns.len())
            .filter(|&at| roots.binary_search(&self.columns[at].root).is_ok());
        let is_wanted = decoded.map(|at| columns.binary_search(&at).is_ok()).collect();
        let (table, dictionaries) = (self.clone(), Arc::default());
        let mut scan = IpcScan {
            table,
            roots: roots.into(),
            is_wanted,
            dictionaries,
            piece_rows,
            row: 0,
            open: None,
        };
        scan_file(self.file.clone(), move || scan.next())
    }
}

struct IpcScan {
    table: Ipc,
    /// The schema's fields that are decoded, and whether each column in those is wanted.
    roots: Arc<[usize]>,
    is_wanted: Arc<[bool]>,
    dictionaries: Arc<HashMap<i64, ArrayRef>>,
    piece_rows: usize,
    row: u64,
    open: Option<OpenBatch>,
}

/// The first thread that needs a piece of it reads and decodes it all.
type Shared = Arc<LazyLock<Decoded<Leaf>, Box<dyn FnOnce() -> Decoded<Leaf> + Send>>>;

struct OpenBatch {
    leaves: Shared,
    body: Range<u64>,
    rows: usize,
    taken: usize,
}

impl IpcScan {
    fn next(&mut self) -> Outcome<Option<Piece>> {
        loop {
            if let Some(batch) = self.open.as_mut().filter(|batch| batch.taken < batch.rows) {
                let (start, rows) = (batch.taken, self.piece_rows.min(batch.rows - batch.taken));
                let (first, leaves) = (self.row, batch.leaves.clone());
                (batch.taken, self.row) = (start + rows, first + rows as u64);
                let read = (batch.body.end - batch.body.start) as f64 / batch.rows as f64;
                let done = (batch.body.start as f64 + read * batch.taken as f64)
                    / self.table.file.size as f64;
                let decode = Box::new(move || {
                    let leaves = leaves.as_ref().as_ref().map_err(Clone::clone)?;
                    Ok(leaves.iter().map(|leaf| leaf.slice(start, rows)).collect())
                });
                return Ok(Some(Piece { first, rows, done, is_continued: false, decode }));
            }
            self.open = None;
            let Some(envelope) = self.table.next_message()? else { return Ok(None) };
            let message = Envelope::parse(&envelope.bytes)?;
            if let Some(dictionary) = message.header_as_dictionary_batch() {
                let body = envelope.body(&self.table.file, dictionary.data())?;
                let known = Arc::make_mut(&mut self.dictionaries);
                read_dictionary(&body, dictionary, &self.table.schema, known, &message.version())?;
            } else {
                let batch = message.header_as_record_batch().ok_or("a message is no batch")?;
                let rows = batch.length().try_into()?;
                self.open = Some(self.batch(envelope, rows));
            }
        }
    }

    fn batch(&self, envelope: Envelope, rows: usize) -> OpenBatch {
        let (file, schema) = (self.table.file.clone(), self.table.schema.clone());
        let (roots, is_wanted) = (self.roots.clone(), self.is_wanted.clone());
        let (dictionaries, first, body) =
            (self.dictionaries.clone(), self.row, envelope.body.clone());
        let decode = move || {
            let read = || -> Outcome<Vec<Leaf>> {
                let message = Envelope::parse(&envelope.bytes)?;
                let (batch, version) = (message.header_as_record_batch(), message.version());
                let body = envelope.body(&file, batch)?;
                let batch = batch.ok_or("a message is no batch")?;
                let batch =
                    read_record_batch(&body, batch, schema, &dictionaries, Some(&roots), &version)?;
                let leaves = Leaf::all(batch.columns()).into_iter().zip(is_wanted.iter());
                Ok(leaves.filter_map(|(leaf, is_wanted)| is_wanted.then_some(leaf)).collect())
            };
            file.decode(read).map_err(|cause| (Place::Row(first), Fault::of_row(cause)))
        };
        OpenBatch { leaves: Arc::new(LazyLock::new(Box::new(decode))), body, rows, taken: 0 }
    }
}
