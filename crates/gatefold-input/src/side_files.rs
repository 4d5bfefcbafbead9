//! Tells a folder's data from what Spark, Hive, Hadoop and Dask leave beside it.
//!
//! Those tools pass over every name that starts with `_`. But a folder of texts may have its own
//! `_index.md`, so that rule applies only where all else in the folder is their output.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::path::Path;

use serde::Deserialize;

use crate::Error;

/// What is never data, by its whole name, its start or its end.
const NAMES: [&str; 11] = [
    "_SUCCESS",
    "_temporary",
    "_metadata",
    "_common_metadata",
    STREAM_LOG,
    "_impala_insert_staging",
    "_orc_acid_version",
    "_metadata_acid",
    "_symlink_format_manifest",
    // Windows adds these to any folder that it shows.
    "Thumbs.db",
    "desktop.ini",
];
const STARTS: [&str; 4] = [
    "_committed_vacuum",
    "_tmp.-ext-",
    "_task_tmp.",
    // Excel keeps such a file beside each workbook that is open.
    "~$",
];
const ENDS: [&str; 3] = [".crc", "_$folder$", "._COPYING_"];

/// Databricks marks the two ends of a write with these, each followed by the transaction's number.
const STARTED: &str = "_started_";
const COMMITTED: &str = "_committed_";
/// The folder in which a streaming job of Spark lists the parts that it has completed.
const STREAM_LOG: &str = "_spark_metadata";

/// The names in one folder that are not data.
pub(crate) struct SideFiles {
    is_job_output: bool,
    /// Parts that a write has replaced, or never completed.
    void_parts: HashSet<String>,
}

impl SideFiles {
    pub(crate) fn of(folder: &Path, names: &[OsString]) -> Result<SideFiles, Error> {
        let names: Vec<_> = names.iter().map(|name| name.to_string_lossy()).collect();
        let names: Vec<&str> = names.iter().map(|name| &**name).collect();
        let could_be_output = |name: &&str| {
            name.starts_with('_') || name.contains('=') || is_part(name) || is_never_data(name)
        };
        let is_job_output = names.iter().all(could_be_output)
            && names.iter().any(|name| is_part(name) || *name == "_SUCCESS");
        let mut void_parts = void_by_transactions(folder, &names)?;
        if names.contains(&STREAM_LOG) {
            let logged = streamed_parts(&folder.join(STREAM_LOG))?;
            let unlogged = names.iter().filter(|name| is_part(name) && !logged.contains(**name));
            void_parts.extend(unlogged.map(|&name| name.to_owned()));
        }
        Ok(SideFiles { is_job_output, void_parts })
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        // The name of a partition's column may start with `_`.
        is_never_data(name)
            || self.is_job_output && name.starts_with('_') && !name.contains('=')
            || self.void_parts.contains(name)
    }
}

fn is_never_data(name: &str) -> bool {
    NAMES.contains(&name)
        || STARTS.iter().any(|start| name.starts_with(start))
        || ENDS.iter().any(|end| name.ends_with(end))
        || [STARTED, COMMITTED].iter().any(|mark| transaction(name, mark).is_some())
}

fn transaction<'a>(name: &'a str, mark: &str) -> Option<&'a str> {
    name.strip_prefix(mark).filter(|number| number.bytes().all(|byte| byte.is_ascii_digit()))
}

/// Whether a task wrote it: Hadoop's `part-r-00000`, Spark's `part-00000-...`, Hive's `000000_0` or
/// Dask's `part.0.parquet`.
fn is_part(name: &str) -> bool {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let numbered = |start| name.strip_prefix(start).is_some_and(|rest| digits(rest) >= 5);
    ["part-", "part-m-", "part-r-"].into_iter().any(numbered)
        || digits(name) == 6 && name[6..].starts_with("_0")
        || name.starts_with("part") && name.ends_with(".parquet")
}

/// The parts that Databricks leaves in place until the folder is vacuumed.
fn void_by_transactions(folder: &Path, names: &[&str]) -> Result<HashSet<String>, Error> {
    #[derive(Deserialize)]
    struct Commit {
        #[serde(default)]
        removed: Vec<String>,
    }

    let numbers = |mark| names.iter().filter_map(move |name| transaction(name, mark));
    let (mut void, mut unfinished) = (HashSet::new(), HashSet::<&str>::from_iter(numbers(STARTED)));
    for number in numbers(COMMITTED) {
        unfinished.remove(number);
        let commits: Vec<Commit> = json_lines(&folder.join(format!("{COMMITTED}{number}")))?;
        void.extend(commits.into_iter().flat_map(|commit| commit.removed));
    }
    let is_unfinished = |name: &&&str| {
        let number = name.split_once("-tid-").and_then(|(_, rest)| rest.split('-').next());
        number.is_some_and(|number| unfinished.contains(number))
    };
    void.extend(names.iter().filter(is_unfinished).map(|&name| name.to_owned()));
    Ok(void)
}

/// The names of the files in a streaming job's log.
fn streamed_parts(log: &Path) -> Result<HashSet<String>, Error> {
    #[derive(Deserialize)]
    struct Entry {
        path: String,
    }

    let mut names = HashSet::new();
    for batch in fs::read_dir(log).map_err(Error::at(log.display()))? {
        let batch = batch.map_err(Error::at(log.display()))?;
        if batch.file_name().as_encoded_bytes().first().is_some_and(u8::is_ascii_digit) {
            for Entry { path } in json_lines(&batch.path())? {
                names.extend(path.rsplit('/').next().map(str::to_owned));
            }
        }
    }
    Ok(names)
}

/// The objects in a file that has one on each line, but for a line with its version.
fn json_lines<T: serde::de::DeserializeOwned>(path: &Path) -> Result<Vec<T>, Error> {
    let text = fs::read_to_string(path).map_err(Error::at(path.display()))?;
    let objects = text.lines().filter(|line| line.starts_with('{')).map(serde_json::from_str);
    objects.collect::<Result<_, _>>().map_err(|cause| {
        Error::of_file(
            path.display(),
            format!("this list of the folder's parts is damaged: {cause}"),
        )
    })
}
