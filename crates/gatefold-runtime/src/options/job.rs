//! Which job to run, and how to read its input.

use std::ffi::OsStr;
use std::path::PathBuf;

use gatefold_input::{Encoding, Options, TableOptions};
use gatefold_lang::Override;
use gatefold_stock::StockOptions;
use gatefold_tools::FlagValue::{InputFile, Text, Word};
use gatefold_tools::{Flag, FlagValue, parse_flag};
use serde::Serialize;

use super::{parse_path, parse_size};

/// A job, and the options that shape its code and the reading of its records.
#[derive(Clone, Default, Serialize)]
pub struct JobOptions {
    /// A stock job's name, or the path of a job file.
    #[serde(serialize_with = "super::serialize_path")]
    pub job: PathBuf,
    /// The job's source, if it is not to be read from that file.
    pub text: Option<String>,
    /// Each `-D`, with the name that it sets.
    pub overrides: Vec<(String, Override)>,
    /// Whether words are runs of ASCII letters.
    pub ascii: bool,
    /// More characters that count as letters.
    pub word_chars: Option<String>,
    /// The encoding of inputs that have no byte-order mark.
    pub encoding: Option<Encoding>,
    /// The character between a table's fields.
    pub delimiter: Option<u8>,
    /// The columns to take from a table of numbers.
    pub columns: Vec<String>,
    /// How tables are read.
    pub tables: TableOptions,
    /// The options that only stock jobs take.
    pub stock: StockOptions,
}

impl JobOptions {
    /// The flag that changes the job's source.
    pub const DEFINE: Flag<Self> = Flag::new(
        "-D",
        Word("NAME=VALUE"),
        "Override a `const` or a `type` of the job",
        |it: &mut Self, value| define(value).map(|value| it.overrides.push(value)),
    )
    .repeated();

    /// The flags that say how its records are read, besides those of [`TableOptions`].
    pub const READING_FLAGS: &[Flag<Self>] = &[
        Flag::new(
            "--ascii",
            FlagValue::None,
            "Words are runs of A-Z and a-z, upper-cased; any other byte separates",
            |it, _| {
                it.ascii = true;
                Ok(())
            },
        ),
        Flag::new(
            "--word-chars",
            Text("CHARS"),
            "Characters that count as letters too, such as the apostrophe",
            |it, value| parse_flag(value).map(|value| it.word_chars = Some(value)),
        ),
        Flag::new(
            "--encoding",
            Word("NAME"),
            "The input's encoding, such as latin1 [default: UTF-8, or as a byte-order mark says]",
            |it, value| parse_flag(value).map(|value| it.encoding = Some(value)),
        ),
        Flag::new(
            "--delimiter",
            Word("C"),
            "The character between a table's fields [default: as the first rows show]",
            |it, value| delimiter(value).map(|value| it.delimiter = Some(value)),
        ),
        Flag::new(
            "--columns",
            Word("A,B"),
            "The columns to take from a table of numbers [default: every numeric one]",
            |it: &mut Self, value| {
                parse_flag(value)
                    .map(|list: String| it.columns.extend(list.split(',').map(From::from)))
            },
        )
        .repeated(),
    ];

    /// What the readers need of them.
    pub fn options(&self) -> Options {
        let (encoding, delimiter, columns) = (self.encoding, self.delimiter, self.columns.clone());
        Options { encoding, delimiter, columns, tables: self.tables.clone(), ..Options::default() }
    }
}

/// A job and its input.
#[derive(Clone, Serialize)]
pub struct InputOptions {
    /// The job.
    pub job: JobOptions,
    /// Files, folders, or `-` for standard input.
    #[serde(serialize_with = "super::serialize_paths")]
    pub inputs: Vec<PathBuf>,
    /// The file that fills the job's `Table` or `Map`.
    #[serde(serialize_with = "super::serialize_paths")]
    pub table: Option<PathBuf>,
    /// Input bytes in one task.
    pub split_size: u64,
}

impl Default for InputOptions {
    fn default() -> InputOptions {
        let job = JobOptions::default();
        InputOptions { job, inputs: Vec::new(), table: None, split_size: 64 << 20 }
    }
}

impl InputOptions {
    /// The flag that sets `table`.
    pub const TABLE: Flag<Self> = Flag::new(
        "--table",
        InputFile("FILE"),
        "The contents of the job's `Table` or `Map`",
        |it, value| parse_path(value).map(|value| it.table = Some(value)),
    );

    /// The flag that sets `split_size`.
    pub const SPLIT_SIZE: Flag<Self> = Flag::new(
        "--split-size",
        Word("SIZE"),
        "Input bytes in one task, such as 64K or 16M",
        |it: &mut Self, value| parse_size(value).map(|value| it.split_size = value),
    )
    .with_default("64M");
}

fn define(value: &OsStr) -> Result<(String, Override), String> {
    let text: String = parse_flag(value)?;
    Ok((text.split('=').next().unwrap_or_default().trim().to_owned(), text.parse()?))
}

fn delimiter(value: &OsStr) -> Result<u8, String> {
    match value.as_encoded_bytes() {
        br"\t" | b"tab" => Ok(b'\t'),
        &[byte] if byte.is_ascii() && !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("give one ASCII character other than a quote or a line end, or `tab`".to_owned()),
    }
}
