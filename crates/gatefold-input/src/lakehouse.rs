//! Refuses the tables of Delta Lake, Iceberg and Hudi, and Hive's transactional ones.
//!
//! Such a table keeps replaced and deleted rows in its files, and only its log says which count.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::Error;

/// The endings of the files that hold such a table's rows.
const ENDINGS: [&str; 3] = ["parquet", "orc", "avro"];

/// Fails if the folder is such a table.
pub(crate) fn check_folder(folder: &Path) -> Result<(), Error> {
    match kind_of(folder) {
        Some(kind) => Err(refusal(folder, format!("this is {kind}"))),
        None => Ok(()),
    }
}

/// Finds the files of a table whose own folder was not named.
#[derive(Default)]
pub(crate) struct Guard {
    /// The folders that are known to lie in no table.
    cleared: HashSet<PathBuf>,
}

impl Guard {
    pub(crate) fn check_file(&mut self, file: &Path) -> Result<(), Error> {
        if !file.extension().is_some_and(|own| ENDINGS.iter().any(|ending| own == *ending))
            || !self.cleared.insert(file.with_file_name(""))
        {
            return Ok(());
        }
        let folder =
            fs::canonicalize(file.with_file_name(".")).map_err(Error::at(file.display()))?;
        match folder.ancestors().find_map(|table| Some((table, kind_of(table)?))) {
            Some((table, kind)) => {
                Err(refusal(file, format!("this is a part of {}, {kind}", table.display())))
            }
            None => Ok(()),
        }
    }
}

fn refusal(path: &Path, what: String) -> Error {
    let why =
        "whose files can hold replaced and deleted rows; export its current rows as plain Parquet";
    Error::of_file(path.display(), format!("{what}, {why}"))
}

fn kind_of(folder: &Path) -> Option<&'static str> {
    let mut metadata = fs::read_dir(folder.join("metadata")).into_iter().flatten().flatten();
    if folder.join("_delta_log").is_dir() {
        Some("a Delta Lake table")
    } else if folder.join(".hoodie").is_dir() {
        Some("a Hudi table")
    } else if metadata.any(|file| is_iceberg_metadata(&file.file_name().to_string_lossy())) {
        Some("an Iceberg table")
    } else {
        let is_delta =
            folder.file_name().is_some_and(|name| is_hive_delta(&name.to_string_lossy()));
        is_delta.then_some("a delta of a transactional Hive table")
    }
}

/// Such as `v3.metadata.json` or `00003-UUID.gz.metadata.json`.
fn is_iceberg_metadata(name: &str) -> bool {
    name.trim_start_matches('v').starts_with(|first: char| first.is_ascii_digit())
        && name.trim_end_matches(".gz").ends_with(".metadata.json")
}

/// Such as `delta_0000002_0000002_0000`, with the first and last writes that it holds.
fn is_hive_delta(name: &str) -> bool {
    let is_write = |part: &str| part.len() == 7 && part.bytes().all(|byte| byte.is_ascii_digit());
    let writes = name.trim_start_matches("delete_").strip_prefix("delta_");
    writes
        .is_some_and(|writes| writes.split('_').take(2).filter(|part| is_write(part)).count() == 2)
}
