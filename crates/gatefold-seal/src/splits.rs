//! Seals a bundle's splits on many threads.
//!
//! Records pass through three steps. A [`SplitFramer`] gives them their frames, in order, which is
//! quick. Any thread then encrypts them. Last, a [`SplitWriter`] stores them, in the same order.

use std::fs::File;
use std::io;
use std::path::PathBuf;

use gatefold_format::v1::key_file::Split;
use gatefold_format::{Header, MAX_TASKS, StreamName};
use gatefold_store::AlignedWriter;

use crate::{DeferredFrames, Error, Sealer, Subkey, bundle};

/// Numbers the splits and their frames. A bundle has only one, so no number is given twice.
pub struct SplitFramer {
    key: Subkey,
    started: usize,
    current: Option<Sealer<Vec<u8>>>,
    /// The last frame of a split that has ended, until the next portion takes it.
    last_frame: Option<Vec<u8>>,
}

/// The frames of some records: as [`DeferredFrames`] before they are sealed, and as bytes after.
pub struct Portion<F> {
    /// The last frame of the split before, if that ends here.
    last_frame: Option<Vec<u8>>,
    /// The position in the input, if a split starts here.
    start: Option<Header>,
    frames: Option<F>,
}

impl SplitFramer {
    pub(crate) fn new(key: Subkey) -> SplitFramer {
        SplitFramer { key, started: 0, current: None, last_frame: None }
    }

    /// Adds `records[skipped..]` to the current split. If there is none, starts one at the position
    /// in `header`.
    pub fn add(
        &mut self,
        header: Header,
        records: Vec<u8>,
        skipped: usize,
    ) -> Result<Portion<DeferredFrames>, Error> {
        let start = (self.current.is_none() && records.len() > skipped).then_some(header);
        if start.is_some() {
            if self.started == MAX_TASKS {
                return Err(Error::TooManyTasks);
            }
            let name = StreamName::split(self.started as u32);
            self.current = Some(Sealer::new(Vec::new(), &self.key, name, None));
            self.started += 1;
        }
        let frames =
            self.current.as_mut().map(|split| split.defer(records, skipped)).transpose()?;
        Ok(Portion { last_frame: self.last_frame.take(), start, frames })
    }

    /// Ends the current split, if there is one.
    pub fn end_split(&mut self) -> Result<(), Error> {
        if let Some(split) = self.current.take() {
            self.last_frame = Some(split.finish()?.0);
        }
        Ok(())
    }

    /// Returns all that is left to write.
    pub(crate) fn finish(mut self) -> Result<Portion<Vec<u8>>, Error> {
        self.end_split()?;
        Ok(Portion { last_frame: self.last_frame, start: None, frames: None })
    }
}

impl Portion<DeferredFrames> {
    /// Encrypts it.
    pub fn seal(self) -> Result<Portion<Vec<u8>>, Error> {
        let frames = self.frames.map(DeferredFrames::seal).transpose()?;
        Ok(Portion { last_frame: self.last_frame, start: self.start, frames })
    }
}

/// Writes the splits' files.
pub struct SplitWriter {
    draft: PathBuf,
    /// The bundle's folder, which errors name so that the user can tell which disk is full.
    folder: PathBuf,
    current: Option<(AlignedWriter, Header)>,
    pub(crate) finished: Vec<Split>,
}

impl SplitWriter {
    pub(crate) fn new(draft: PathBuf, folder: PathBuf) -> SplitWriter {
        SplitWriter { draft, folder, current: None, finished: Vec::new() }
    }

    /// Takes every portion, in the order in which the framer made them.
    pub fn write(&mut self, portion: Portion<Vec<u8>>) -> Result<(), Error> {
        self.store(portion).map_err(Error::at(&self.folder))
    }

    fn store(&mut self, Portion { last_frame, start, frames }: Portion<Vec<u8>>) -> io::Result<()> {
        if let Some(frame) = last_frame {
            let (mut file, header) = self.current.take().expect("a split has started");
            file.append(&frame)?;
            self.finished.push(Split { header, bytes: file.finish()? });
        }
        if let Some(header) = start {
            let path = self.draft.join(bundle::split_path(self.finished.len() as u32));
            self.current = Some((AlignedWriter::new(File::create_new(path)?), header));
        }
        let Some(frames) = frames else { return Ok(()) };
        self.current.as_mut().expect("a split has started").0.append(&frames)
    }
}
