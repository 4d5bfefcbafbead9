//! Where a table's numbers stay between its passes.

use std::fs::{self, File};
use std::io::{BufReader, BufWriter, Seek};
use std::iter;
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use gatefold_input::{Batch, Error, Numbers, Options, Selection};
use gatefold_tools::in_order;

use super::scratch::{TEMPORARY, draft, temporary};

/// Threads read and write in turn, which would keep more of them waiting.
const MOST_THREADS: usize = 8;

/// A file's size, and when it was last written.
type Stamp = (u64, SystemTime);

pub(crate) struct Kept {
    paths: Vec<PathBuf>,
    selection: Selection,
    options: Options,
    /// Those of the inputs, if each is a `.npy` file.
    stamps: Option<Vec<Stamp>>,
    /// A temporary copy and its number of batches, unless reading the inputs again costs less.
    copy: Option<(BufWriter<File>, usize)>,
    columns: usize,
}

impl Kept {
    /// Reads a table for the first time. `take` gets each batch and what `work` made of it, in order.
    pub(crate) fn read<T>(
        paths: &[PathBuf],
        selection: &Selection,
        options: &Options,
        work: impl Fn(&Batch) -> T + Sync,
        mut take: impl FnMut(&Batch, T) + Send,
    ) -> Result<(Kept, Numbers)> {
        let options = Options { threads: options.threads.min(MOST_THREADS), ..options.clone() };
        let (stamps, mut writer) = (stamps(paths), draft()?);
        let (mut is_copied, mut batches) = (None, 0);
        let work = |batch: Batch| (work(&batch), batch);
        let numbers = Numbers::read_batches(paths, selection, &options, work, |(made, batch)| {
            take(&batch, made);
            batches += 1;
            match is_copied.get_or_insert(stamps.is_none() || !batch.is_binary()) {
                true => batch.save(&mut writer).map_err(temporary),
                false => Ok(()),
            }
        })?;
        writer.rewind().context(TEMPORARY)?;
        let copy = (is_copied == Some(true)).then_some((writer, batches));
        let (paths, selection, columns) = (paths.to_vec(), selection.clone(), numbers.names.len());
        Ok((Kept { paths, selection, options, stamps, copy, columns }, numbers))
    }

    /// Gives the rows to `work` on several threads, many at a time, and the results to `take` in order.
    pub(crate) fn pass<T>(
        &self,
        work: impl Fn(&Batch) -> T + Sync,
        mut take: impl FnMut(T) -> Result<(), Error> + Send,
    ) -> Result<()> {
        let Kept { paths, selection, options, .. } = self;
        let Some((writer, batches)) = &self.copy else {
            let read =
                Numbers::read_batches(paths, selection, options, |batch| work(&batch), &mut take);
            ensure!(stamps(paths) == self.stamps, "an input changed while it was being read");
            return Ok(read.map(drop)?);
        };
        let mut reader = BufReader::new(writer.get_ref());
        reader.rewind().context(TEMPORARY)?;
        let load = || Batch::load(&mut reader, self.columns).map_err(temporary);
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
