//! Goes through the data files in a folder and below it.

use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::side_files::SideFiles;
use crate::{Error, lakehouse};

type Visit<'a> = &'a mut dyn FnMut(PathBuf, &Metadata) -> Result<(), Error>;

/// Gives `visit` each regular file that is neither hidden nor a side file, by name. Links are followed.
pub(crate) fn walk(folder: &Path, metadata: &Metadata, visit: Visit) -> Result<(), Error> {
    descend(folder, metadata, &mut Vec::new(), visit)
}

/// `above` has the device and inode of each folder that holds this one.
fn descend(
    folder: &Path,
    metadata: &Metadata,
    above: &mut Vec<(u64, u64)>,
    visit: Visit,
) -> Result<(), Error> {
    let identity = (metadata.dev(), metadata.ino());
    if above.contains(&identity) {
        return Err(Error::of_file(folder.display(), "this link leads to a folder that holds it"));
    }
    lakehouse::check_folder(folder)?;
    let names = visible_names(folder).map_err(Error::at(folder.display()))?;
    let side_files = SideFiles::of(folder, &names)?;
    above.push(identity);
    for name in names.iter().filter(|name| !side_files.has(&name.to_string_lossy())) {
        let path = folder.join(name);
        let metadata = fs::metadata(&path).map_err(Error::at(path.display()))?;
        if metadata.is_dir() {
            descend(&path, &metadata, above, visit)?;
        } else if metadata.is_file() {
            visit(path, &metadata)?;
        }
    }
    above.pop();
    Ok(())
}

fn visible_names(folder: &Path) -> io::Result<Vec<OsString>> {
    let names = fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name()));
    let mut names = names.collect::<io::Result<Vec<_>>>()?;
    names.retain(|name| !name.as_encoded_bytes().starts_with(b"."));
    names.sort();
    Ok(names)
}
