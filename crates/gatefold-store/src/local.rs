//! A folder on this machine as a [`Store`].

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use rustix::fs::{XattrFlags, fgetxattr, fsetxattr};

use crate::sweep::sweep;
use crate::{DraftFile, Object, PUBLIC_MODE, Store, Upload, sync_folder};

/// A store whose objects are the files in a folder.
pub struct LocalFolder(PathBuf);

impl LocalFolder {
    /// The store in this folder. It touches nothing until it is used.
    pub fn new(path: &Path) -> LocalFolder {
        LocalFolder(path.to_owned())
    }
}

impl Store for LocalFolder {
    fn location(&self, name: &str) -> PathBuf {
        if name.is_empty() { self.0.clone() } else { self.0.join(name) }
    }

    fn list(&self) -> io::Result<Vec<String>> {
        let entries = fs::read_dir(&self.0)?.flatten();
        Ok(entries.filter_map(|entry| entry.file_name().into_string().ok()).collect())
    }

    fn size(&self, name: &str) -> Option<u64> {
        self.location(name).metadata().ok().map(|metadata| metadata.len())
    }

    fn open(&self, name: &str) -> io::Result<Option<Box<dyn Object>>> {
        let path = self.location(name);
        match path.metadata() {
            // Opening anything but a plain file could block for ever.
            Ok(metadata) if metadata.is_file() => Ok(Some(Box::new(File::open(path)?))),
            Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied => Err(cause),
            _ => Ok(None),
        }
    }

    fn create(&self, name: &str) -> io::Result<Box<dyn Upload>> {
        Ok(Box::new(DraftFile::new(&self.location(name), PUBLIC_MODE)?))
    }

    fn sync(&self) -> io::Result<()> {
        sync_folder(&self.0)
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        match fs::remove_file(self.location(name)) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
            other => other,
        }
    }

    fn sweep(&self, names: &[String]) {
        sweep(&self.0, names.iter().map(Path::new));
    }
}

impl Object for File {
    fn size(&self) -> io::Result<u64> {
        Ok(self.metadata()?.len())
    }

    fn read_range(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        self.read_exact_at(buffer, offset)
    }

    fn attribute(&self, name: &str, value: &mut [u8]) -> bool {
        fgetxattr(self, name, value).is_ok()
    }
}

impl Upload for DraftFile {
    fn set_attribute(&mut self, name: &str, value: &[u8]) {
        _ = fsetxattr(&self.file, name, value, XattrFlags::empty());
    }

    fn finish(&mut self) -> io::Result<()> {
        self.file.sync_all()
    }

    fn publish(self: Box<Self>) -> io::Result<()> {
        self.name.replace()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_object_appears_whole_or_not_at_all() {
        let folder = tempfile::tempdir().unwrap();
        let store: &dyn Store = &LocalFolder::new(folder.path());
        let upload = |name| {
            let mut upload = store.create(name).unwrap();
            upload.write_all(b"whole").and_then(|()| upload.finish()).unwrap();
            upload
        };
        let (kept, dropped) = (upload("kept"), upload("dropped"));
        assert!(store.open("kept").unwrap().is_none() && store.size("kept").is_none());
        // A sweep spares the uploads of a process that is still running.
        store.sweep(&["kept".to_owned()]);
        kept.publish().unwrap();
        drop(dropped);
        assert_eq!(store.list().unwrap(), ["kept"]);

        let (object, mut range) = (store.open("kept").unwrap().unwrap(), [0; 3]);
        object.read_range(&mut range, 1).unwrap();
        assert_eq!((object.size().unwrap(), &range), (5, b"hol"));
        assert_eq!(io::read_to_string(object).unwrap(), "whole");
        store.remove("kept").and_then(|()| store.remove("kept")).unwrap();
        assert!(store.list().unwrap().is_empty());
    }
}
