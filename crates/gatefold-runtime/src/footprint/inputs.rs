//! The files and folders that a command's inputs stand for.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::path::{Component, Path, PathBuf};
use std::slice;

use gatefold_store::{is_same_file, real_path};

use super::Named;

pub(super) struct Inputs<'a> {
    files: Vec<Named>,
    /// The real path of each folder whose files are read, with the input that leads to it.
    folders: Vec<(PathBuf, &'a Named)>,
}

impl<'a> Inputs<'a> {
    pub fn list(reads: &'a [Named]) -> Inputs<'a> {
        let (mut files, mut folders) = (Vec::new(), BTreeMap::new());
        for named @ Named { role, path } in reads {
            if path == "-" {
                files.push(Named { role: "standard input", path: "/dev/stdin".into() });
            } else if path.is_dir() {
                // A folder that cannot be listed ends the command when it is read.
                let listed = gatefold_input::list(slice::from_ref(path)).unwrap_or_default();
                // Links in it may lead to folders elsewhere.
                for folder in listed.iter().filter_map(|file| file.parent()).chain([&**path]) {
                    folders.insert(folder.to_owned(), named);
                }
                files.extend(listed.into_iter().map(|path| Named { role, path }));
            } else {
                files.push(Named { role, path: path.clone() });
            }
        }
        let folders = folders.into_iter().map(|(folder, named)| (real_path(&folder), named));
        Inputs { files, folders: folders.collect() }
    }

    /// Why nothing may be written at this real path, where it would replace that file.
    ///
    /// Once an output lies in an input folder, no later run could tell it from an input, and would
    /// either count it or overwrite real data. So even the first run is refused.
    pub fn objection(&self, place: &Path, replaced: Option<&Metadata>) -> Option<String> {
        let is_hidden = |part: Component| part.as_os_str().as_encoded_bytes().starts_with(b".");
        let is_listed = |folder: &Path| {
            place.strip_prefix(folder).is_ok_and(|within| !within.components().any(is_hidden))
        };
        if let Some((_, named)) = self.folders.iter().find(|(folder, _)| is_listed(folder)) {
            return Some(format!(
                "it is inside the folder {}, all of whose files are input; put it elsewhere, or \
                 name the input files themselves",
                named.path.display()
            ));
        }
        let replaced = replaced?;
        let is_replaced =
            |file: &&Named| file.path.metadata().is_ok_and(|it| is_same_file(&it, replaced));
        let file = self.files.iter().find(is_replaced)?;
        Some(format!("it is also {file}, which would be lost; give the output another name"))
    }
}
