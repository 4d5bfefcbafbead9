//! The interface to storage.

use std::io::{self, Read, Write};
use std::path::PathBuf;

/// A set of objects, each of which is written once and appears whole. A name may hold `/`.
pub trait Store: Send + Sync {
    /// Where an object is, for messages. The empty name gives the store's own location.
    fn location(&self, name: &str) -> PathBuf;

    /// The names at the top level.
    fn list(&self) -> io::Result<Vec<String>>;

    /// The size of whatever has this name, if anything does.
    fn size(&self, name: &str) -> Option<u64>;

    /// Opens an object, or returns `None` if there is none with this name.
    fn open(&self, name: &str) -> io::Result<Option<Box<dyn Object>>>;

    /// Starts an object, which nobody sees until [`Upload::publish`].
    fn create(&self, name: &str) -> io::Result<Box<dyn Upload>>;

    /// Makes what has been published survive a power cut.
    fn sync(&self) -> io::Result<()>;

    /// Removes an object, if it is there.
    fn remove(&self, name: &str) -> io::Result<()>;

    /// Removes the unfinished uploads of these objects that killed processes left behind.
    fn sweep(&self, names: &[String]);
}

/// An object that is open for reading.
pub trait Object: Read + Send + Sync {
    /// Its size in bytes.
    fn size(&self) -> io::Result<u64>;

    /// Fills the buffer from an offset, without moving the position that `read` uses.
    fn read_range(&self, buffer: &mut [u8], offset: u64) -> io::Result<()>;

    /// Copies an attribute's value into the buffer. Returns false if there is none that fits.
    fn attribute(&self, name: &str, value: &mut [u8]) -> bool;
}

/// An object that is being written. Dropping it leaves nothing behind.
pub trait Upload: Write + Send + Sync {
    /// Attaches an attribute, if the storage keeps attributes.
    fn set_attribute(&mut self, name: &str, value: &[u8]);

    /// Waits until the storage has every byte, so that publishing takes little time.
    fn finish(&mut self) -> io::Result<()>;

    /// Replaces any object of its name. It must have been finished.
    fn publish(self: Box<Self>) -> io::Result<()>;
}
