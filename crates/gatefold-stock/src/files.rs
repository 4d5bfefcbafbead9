//! The input of the jobs whose records come straight from the user's files.

use std::path::PathBuf;

use anyhow::Result;
use gatefold_input::{Format, Options, Progress, Reader, Spooled};

use crate::{Feed, Input, State};

pub(crate) struct Files {
    paths: Vec<PathBuf>,
    copies: Option<Spooled>,
    format: Format,
    options: Options,
}

impl Files {
    pub(crate) fn new(paths: &[PathBuf], format: Format, options: &Options) -> Files {
        Files { paths: paths.to_vec(), copies: None, format, options: options.clone() }
    }

    /// Keeps a copy of each pipe, if it is to be read more than once.
    pub(crate) fn for_passes(self, passes: usize) -> Result<Files> {
        Ok(Files { copies: (passes > 1).then(|| Spooled::new(&self.paths)).transpose()?, ..self })
    }

    /// The paths as they were given.
    pub(crate) fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    /// Gives `take` the records, and returns what was read.
    pub(crate) fn feed(&self, take: &mut dyn FnMut(Feed<'_>) -> Result<()>) -> Result<Progress> {
        let paths = self.copies.as_ref().map_or(self.paths(), Spooled::paths);
        let mut reader = Reader::new(paths, self.format.clone(), self.options.clone())?;
        take(Feed { progress: Some(reader.progress()), chunks: &mut reader })?;
        Ok(reader.progress())
    }
}

impl Input for Files {
    fn read(
        &mut self,
        state: &mut State,
        take: &mut dyn FnMut(Feed<'_>) -> Result<()>,
    ) -> Result<()> {
        state.input_bytes = self.feed(take)?.input_bytes();
        Ok(())
    }
}
