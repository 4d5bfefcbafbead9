//! The kernel's files, and what to tell a user who cannot have one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use super::mapping::Mapping;
use crate::Error;

/// Names are relative to its root, which is / unless a test stands in for the kernel.
#[derive(Clone)]
pub(super) struct System(PathBuf);

impl System {
    pub fn at(root: &Path) -> System {
        System(root.to_owned())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.path(name).exists()
    }

    /// The names in a folder, in order. A missing folder has none.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).into_iter().flatten().flatten();
        let mut names: Vec<_> =
            entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.sort();
        names
    }

    pub fn text(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.path(name)).ok().map(|text| text.trim().to_owned())
    }

    /// An attribute in decimal, or in hexadecimal after `0x`.
    pub fn number(&self, name: &str) -> Result<u64, Error> {
        let text = fs::read_to_string(self.path(name)).map_err(self.failure("read", name))?;
        let text = text.trim();
        let number = text.strip_prefix("0x").map_or(text.parse(), |x| u64::from_str_radix(x, 16));
        number.map_err(|_| Error::Board(format!("{} holds no number", self.path(name).display())))
    }

    pub fn open(&self, name: &str) -> Result<File, Error> {
        let opened = File::options().read(true).write(true).open(self.path(name));
        opened.map_err(self.failure("open", name))
    }

    /// Maps physical addresses without the caches. With `O_SYNC`, the kernel maps registers as
    /// strongly ordered and RAM as write-combining.
    pub fn map_physical(&self, start: u64, bytes: usize) -> Result<Mapping, Error> {
        let mut options = File::options();
        let device = options.read(true).write(true).custom_flags(libc::O_SYNC);
        let device = device.open(self.path("dev/mem")).map_err(self.failure("open", "dev/mem"))?;
        Mapping::new(&device, start, bytes).map_err(self.failure("map", "dev/mem"))
    }

    /// The path of a device that this user may open.
    pub fn usable(&self, name: &str) -> Result<String, Error> {
        self.open(name).map(|_| self.path(name).display().to_string())
    }

    /// Opens an attribute that may only be written.
    pub fn attribute(&self, name: &str) -> Result<File, Error> {
        let opened = File::options().write(true).truncate(true).open(self.path(name));
        opened.map_err(self.failure("write", name))
    }

    /// Sets an attribute. The kernel acts on it before this returns.
    pub fn set(&self, name: &str, value: &str) -> Result<(), Error> {
        self.attribute(name)?.write_all(value.as_bytes()).map_err(self.failure("write", name))
    }

    pub fn failure<'a>(&'a self, verb: &'a str, name: &'a str) -> impl Fn(io::Error) -> Error + 'a {
        move |cause| {
            let advice = match cause.kind() {
                io::ErrorKind::PermissionDenied => "; run this with sudo",
                io::ErrorKind::NotFound if name == "dev/mem" => "; the kernel needs CONFIG_DEVMEM",
                io::ErrorKind::NotFound if name.starts_with("dev/") => {
                    "; mount devtmpfs on /dev, or pass the device into this container"
                }
                _ if name.starts_with("sys/") || name.starts_with("dev/") => "; see `dmesg`",
                _ => "",
            };
            Error::Board(format!("cannot {verb} {}: {cause}{advice}", self.path(name).display()))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_permission_says_what_to_do() {
        let denied = io::Error::from_raw_os_error(libc::EACCES);
        let message = System::at(Path::new("/")).failure("open", "dev/uio0")(denied).to_string();
        assert!(message.starts_with("cannot open /dev/uio0: Permission denied"), "{message}");
        assert!(message.ends_with("run this with sudo"), "{message}");
    }
}
