//! Turns users' files into column batches and record streams. This crate is internal to Gatefold: its interface may
//! change in any release.
//!
//! A [`Reader`] does only what must be done in order: it decompresses, decodes, and cuts each file
//! between two records. The rest is left to [`Chunk::decode`], which any thread may run.

mod bitmap;
mod character;
mod chunk;
mod composition;
mod compression;
mod conventions;
mod dropped;
mod encoding;
mod error;
mod extent;
mod fasta;
mod files;
mod folder;
mod format;
mod lakehouse;
mod lines;
mod options;
mod pixels;
mod progress;
mod qualities;
pub mod quoting;
mod reader;
mod sequence_lines;
mod sequences;
mod short_lines;
mod side_files;
mod sniff;
mod source;
mod spellings;
mod table;
mod table_options;
mod texts;
mod tidied;
mod wide;
mod windows;
mod words;
mod wrapped;

pub use bitmap::MAX_PIXELS;
pub use chunk::Chunk;
pub use dropped::{Label, LineNumbers};
pub use encoding::Encoding;
pub use error::Error;
pub use extent::Extent;
pub use files::{Inputs, is_url, list, read_at};
pub use format::Format;
pub use options::Options;
pub use progress::Progress;
pub use reader::Reader;
pub use sequences::sequences;
pub use source::{MAX_TEXT_BYTES, text};
pub use spellings::Spellings;
pub use table::{Batch, Decimal, Lookup, NumberBlock, Numbers, Selection, TableRows, table_rows};
pub use table_options::{
    DateOrder, DecimalMark, Missing, Na, Quotes, Rename, TableFormat, TableOptions, TimeUnit,
    Treatment,
};
pub use texts::{TextCodes, Texts};
pub use words::Words;
