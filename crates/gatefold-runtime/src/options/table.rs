//! The value of `--table`.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use gatefold_tools::flags::{Access, Flag, parse_path};
use serde::Serialize;

/// The file of one of a job's lookup tables: `NAME=FILE`, or `FILE` for a job that has only one.
#[derive(Clone, Serialize)]
pub struct TableFile {
    /// The parameter of `map` that it fills.
    pub name: Option<String>,
    /// A file, a folder, or `-`.
    #[serde(serialize_with = "super::serialize_path")]
    pub path: PathBuf,
}

impl TableFile {
    pub(crate) fn flag() -> Flag<TableFile> {
        Flag::parsed("--table", "[NAME=]FILE", TableFile::parse)
            .file(Access::Read, |table| Some(&table.path))
            .help("The contents of the `Table` or `Map` that is `map`'s parameter NAME, or its only one")
            .under("Input")
    }

    /// A path such as `year=2024/stores.csv` has the form `NAME=FILE` too, so what exists decides.
    fn parse(value: &OsStr) -> Result<TableFile, String> {
        let mut parts = value.as_bytes().splitn(2, |&byte| byte == b'=');
        let name = parts.next().and_then(|name| str::from_utf8(name).ok()).filter(|name| {
            !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || it == '_')
        });
        let (name, path) = match name.zip(parts.next().map(OsStr::from_bytes)) {
            Some((name, path)) if !Path::new(value).exists() => (Some(name.to_owned()), path),
            Some((name, path)) if Path::new(path).exists() => {
                return Err(format!(
                    "this could be one path, or the table `{name}` and its file; \
                     put `./` before the path"
                ));
            }
            _ => (None, value),
        };
        Ok(TableFile { name, path: parse_path(path)? })
    }
}
