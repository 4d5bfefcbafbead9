//! Keeps a numeric table readable for several passes, as a temporary copy or by reading its files
//! again.

use std::fs::{self, File};
use std::io::{BufReader, BufWriter, Seek};
use std::iter;
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use gatefold_input::{Batch, Error, Numbers, Options, Selection};
use gatefold_tools::in_order;

use super::scratch::{TEMPORARY_FILE, temporary_file_error, temporary_writer};

/// Threads take turns to read and to write, so more than this many would only wait.
const MAX_THREADS: usize = 8;

/// A file's size, and when it was last written.
type Stamp = (u64, SystemTime);

/// A table that has been read once, and can be read again.
pub(crate) struct ReplayableTable {
    paths: Vec<PathBuf>,
    selection: Selection,
    options: Options,
    /// The inputs' stamps, if all of them are `.npy` files. They show whether a file changed
    /// between passes.
    stamps: Option<Vec<Stamp>>,
    /// A temporary copy and its number of batches, unless reading the inputs again costs less.
    copy: Option<(BufWriter<File>, usize)>,
    columns: usize,
}

impl ReplayableTable {
    /// Reads a table for the first time. `work` runs on each batch on any thread, and `take` then
    /// gets the batch and that result, in order.
    pub(crate) fn read<T>(
        paths: &[PathBuf],
        selection: &Selection,
        options: &Options,
        work: impl Fn(&Batch) -> T + Sync,
        mut take: impl FnMut(&Batch, T) + Send,
    ) -> Result<(ReplayableTable, Numbers)> {
        let options = Options { threads: options.threads.min(MAX_THREADS), ..options.clone() };
        let (stamps, mut writer) = (stamps(paths), temporary_writer()?);
        let (mut is_copied, mut batches) = (None, 0);
        let work = |batch: Batch| (work(&batch), batch);
        let numbers = Numbers::read_batches(paths, selection, &options, work, |(made, batch)| {
            take(&batch, made);
            batches += 1;
            match is_copied.get_or_insert(stamps.is_none() || !batch.is_binary()) {
                true => batch.save(&mut writer).map_err(temporary_file_error),
                false => Ok(()),
            }
        })?;
        writer.rewind().context(TEMPORARY_FILE)?;
        let copy = (is_copied == Some(true)).then_some((writer, batches));
        let (paths, selection, columns) = (paths.to_vec(), selection.clone(), numbers.names.len());
        Ok((ReplayableTable { paths, selection, options, stamps, copy, columns }, numbers))
    }

    /// Makes another pass. `work` runs on each batch on any thread, and `take` gets the results in
    /// order.
    pub(crate) fn pass<T>(
        &self,
        work: impl Fn(&Batch) -> T + Sync,
        mut take: impl FnMut(T) -> Result<(), Error> + Send,
    ) -> Result<()> {
        let ReplayableTable { paths, selection, options, .. } = self;
        let Some((writer, batches)) = &self.copy else {
            let read =
                Numbers::read_batches(paths, selection, options, |batch| work(&batch), &mut take);
            ensure!(stamps(paths) == self.stamps, "an input changed while it was being read");
            return Ok(read.map(drop)?);
        };
        let mut reader = BufReader::new(writer.get_ref());
        reader.rewind().context(TEMPORARY_FILE)?;
        let load = || Batch::load(&mut reader, self.columns).map_err(temporary_file_error);
        let (threads, batches) =
            (options.threads.min(*batches), iter::repeat_with(load).take(*batches));
        let work = |(): &mut (), batch: Result<Batch, Error>| batch.map(|batch| work(&batch));
        Ok(in_order(threads, batches, || (), work, |made| take(made?))?)
    }
}

fn stamps(paths: &[PathBuf]) -> Option<Vec<Stamp>> {
    let stamp = |path: &PathBuf| {
        let file = fs::metadata(path).ok().filter(|file| file.is_file())?;
        (path.extension()? == "npy").then_some((file.len(), file.modified().ok()?))
    };
    paths.iter().map(stamp).collect()
}
