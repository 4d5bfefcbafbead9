//! The kinds of record that a reader can make.

use gatefold_ir::float::FloatFormat;
use gatefold_ir::limits::KMER_BASES;
use gatefold_ir::{Column, Type};

use crate::{Error, Options, Texts, Words};

/// What the files hold.
#[derive(Clone, Debug)]
pub enum Format {
    /// Text. Its records are that text, prepared for the word splitter and ending in a separator.
    Words(Words),
    /// A table. Its records are rows of these `leaves`.
    Rows {
        /// The columns to read, found by name.
        columns: Vec<Column>,
        /// The leaves of a row.
        leaves: Vec<Type>,
    },
    /// A table, of which some of these columns are `Str`s. Its records are those of the texts' rows.
    TextRows(Vec<Column>, Texts),
    /// Text. Its records are rows of one `Str`, one for each line.
    Lines(Texts),
    /// FASTA or FASTQ, for k-mers of this length. Its records are each sequence's bases, with T
    /// for U, then a line feed.
    Kmers(u32),
    /// Any bytes, for windows of this width. A file's last chunk is its tail, if it has one; all of
    /// a tail's bytes start windows, so none counts as repeated.
    Windows(usize),
    /// PNG, JPEG or BMP. Its records are red, green and blue bytes, row by row from the top.
    Pixels,
    /// A table, of which [`Options::columns`] fill these leaves.
    Numbers(Vec<Type>),
    /// A table, of which [`Options::columns`] fill this many floats.
    Floats(FloatFormat, usize),
}

impl Format {
    pub(crate) fn texts(&self) -> Option<&Texts> {
        let (Format::TextRows(_, texts) | Format::Lines(texts)) = self else { return None };
        Some(texts)
    }

    pub(crate) fn check(&self, options: &Options) -> Result<(), Error> {
        let named = options.columns.len();
        let too_many =
            |taken| format!("the job takes {taken} columns, but `--columns` names {named}");
        Err(Error::Option(match self {
            Format::Kmers(k) if !(1..=KMER_BASES).contains(k) => {
                format!("a k-mer has 1 to {KMER_BASES} bases")
            }
            Format::Windows(0 | 65536..) => "a window has 1 to 65535 bytes".to_owned(),
            // Fewer names may do, as that of a list stands for all its items.
            Format::Numbers(leaves) if named > leaves.len() => too_many(leaves.len()),
            &Format::Floats(_, count) if named > count => too_many(count),
            _ => return Ok(()),
        }))
    }
}
