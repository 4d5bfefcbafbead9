//! Which job to run, and how to read its input.

use std::ffi::OsStr;
use std::path::PathBuf;

use gatefold_input::{Encoding, Options, TableOptions};
use gatefold_lang::Override;
use gatefold_stock::StockOptions;
use gatefold_tools::flags;
use gatefold_tools::flags::{Access, Flag, Group, Kind, NoFlag, parse_path};
use serde::Serialize;

flags! {
    /// A job, and the options that shape its code and the reading of its records.
    #[derive(Clone, Default, Serialize)]
    pub struct JobOptions {
        /// A stock job's name, or a .rs file
        #[serde(serialize_with = "super::serialize_path")]
        pub name: PathBuf = Flag::parsed("the job file", "JOB", parse_path)
            .file(Access::Read, |name| name.extension().map(|_| name.as_path())),
        /// The job's source, if it is not to be read from that file.
        pub text: Option<String> = NoFlag,
        /// Override a `const` or a `type` of the job
        pub overrides: Vec<Override> = Flag::new("-D", "NAME=VALUE"),
        /// How its input is read.
        pub reading: ReadingOptions = Group(Some("Input")),
        /// The options that only stock jobs take.
        pub stock: StockOptions = Group(Some("Stock jobs")),
    }
}

flags! {
    /// How files become records.
    #[derive(Clone, Default, Serialize)]
    pub struct ReadingOptions {
        /// Words are runs of A-Z and a-z, upper-cased; any other byte separates
        pub ascii: bool = Flag::switch("--ascii"),
        /// Characters that count as letters too, such as the apostrophe
        pub word_chars: Option<String> = Flag::new("--word-chars", "CHARS").kind(Kind::Text),
        /// The input's encoding, such as latin1 [default: UTF-8, or as a byte-order mark says]
        pub encoding: Option<Encoding> = Flag::new("--encoding", "NAME"),
        /// The character between a table's fields [default: as the first rows show]
        pub delimiter: Option<u8> = Flag::parsed("--delimiter", "C", delimiter),
        /// The columns to take from a table of numbers [default: every numeric one]
        pub columns: Vec<String> = Flag::new("--columns", "A,B").comma_separated(),
        /// How tables are read.
        pub tables: TableOptions = Group(None),
    }
}

impl ReadingOptions {
    /// What the readers need of them.
    pub(crate) fn for_readers(&self) -> Options {
        let ReadingOptions { encoding, delimiter, columns, tables, .. } = self.clone();
        Options { encoding, delimiter, columns, tables, ..Options::default() }
    }
}

fn delimiter(value: &OsStr) -> Result<u8, String> {
    match value.as_encoded_bytes() {
        br"\t" | b"tab" => Ok(b'\t'),
        &[byte] if byte.is_ascii() && !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("give one ASCII character other than a quote or a line end, or `tab`".to_owned()),
    }
}
