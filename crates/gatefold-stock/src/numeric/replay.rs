//! Keeps a numeric table readable for several passes, as a temporary copy or by reading its files
//! again.

use std::fs::{self, File};
use std::io::{BufReader, BufWriter, Seek};
use std::iter;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use gatefold_input::{Batch, Chunk, Error, NumberBlock, Numbers, Options, Selection};
use gatefold_ir::Records;
use gatefold_tools::in_order;

use super::scratch::{TEMPORARY_FILE, temporary_file_error, temporary_writer};
use crate::engine::{Feed, Input};
use crate::state::State;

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
        let most_threads = self.copy.as_ref().map_or(usize::MAX, |copy| copy.1);
        let work = |(): &mut (), next: Result<Replayed, Error>| Ok(work(&next?.batch()?));
        let take = |made: Result<T, Error>| take(made?);
        self.replay(|all| {
            Ok(in_order(self.options.threads.min(most_threads), all, || (), work, take)?)
        })
    }

    /// Makes it a job's input. Each pass has the thread that maps a batch `scale` it to records, which
    /// for a single pass costs less than a spool. The records have no origins.
    pub(crate) fn into_input(
        self,
        scale: impl Fn(&Batch) -> Vec<u8> + Send + Sync + 'static,
    ) -> impl Input {
        ScaledInput { table: self, scale: Arc::new(scale) }
    }

    /// Lends `take` all batches, in order.
    fn replay(
        &self,
        take: impl FnOnce(&mut (dyn Iterator<Item = Result<Replayed, Error>> + Send)) -> Result<()>,
    ) -> Result<()> {
        let ReplayableTable { paths, selection, options, .. } = self;
        let Some((writer, batches)) = &self.copy else {
            let read = Numbers::read_blocks(paths, selection, options, |blocks| {
                take(&mut blocks.map(|block| block.map(Replayed::Block)))
            });
            ensure!(stamps(paths) == self.stamps, "an input changed while it was being read");
            return read;
        };
        let mut reader = BufReader::new(writer.get_ref());
        reader.rewind().context(TEMPORARY_FILE)?;
        let load = || Batch::load(&mut reader, self.columns).map_err(temporary_file_error);
        take(&mut iter::repeat_with(load).take(*batches).map(|batch| batch.map(Replayed::Copy)))
    }
}

/// A batch as a further pass finds it.
enum Replayed {
    Block(NumberBlock),
    Copy(Batch),
}

impl Replayed {
    fn bytes(&self) -> usize {
        match self {
            Replayed::Block(block) => block.bytes(),
            Replayed::Copy(batch) => batch.rows() * batch.columns() * size_of::<f64>(),
        }
    }

    fn batch(self) -> Result<Batch, Error> {
        match self {
            Replayed::Block(block) => Ok(block.parse()?.0),
            Replayed::Copy(batch) => Ok(batch),
        }
    }
}

/// See [`ReplayableTable::into_input`].
struct ScaledInput<F> {
    table: ReplayableTable,
    scale: Arc<F>,
}

impl<F: Fn(&Batch) -> Vec<u8> + Send + Sync + 'static> Input for ScaledInput<F> {
    fn read(&mut self, _: &mut State, take: &mut dyn FnMut(Feed<'_>) -> Result<()>) -> Result<()> {
        let chunk = |next: Replayed| {
            let scale = self.scale.clone();
            Chunk::deferred(next.bytes(), move || {
                Ok(Records { bytes: scale(&next.batch()?), ..Records::default() })
            })
        };
        self.table.replay(|all| {
            let mut chunks = all.map(|next| next.map_or_else(Chunk::from, chunk));
            take(Feed { chunks: &mut chunks, progress: None, is_repeatable: true })
        })
    }
}

fn stamps(paths: &[PathBuf]) -> Option<Vec<Stamp>> {
    let stamp = |path: &PathBuf| {
        let file = fs::metadata(path).ok().filter(|file| file.is_file())?;
        (path.extension()? == "npy").then_some((file.len(), file.modified().ok()?))
    };
    paths.iter().map(stamp).collect()
}
