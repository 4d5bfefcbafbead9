//! The input of the jobs whose records come straight from the user's files.

use std::path::PathBuf;

use anyhow::Result;
use gatefold_input::{Format, Inputs, Options, Progress, Reader};

use crate::engine::{Feed, Input};
use crate::state::State;

/// An [`Input`] that reads files in one format.
pub struct Files {
    paths: Vec<PathBuf>,
    inputs: Inputs,
    format: Format,
    options: Options,
}

impl Files {
    /// Nothing is read yet.
    pub fn new(inputs: Inputs, format: Format, options: &Options) -> Files {
        Files { paths: inputs.paths(), inputs, format, options: options.clone() }
    }

    /// Keeps a copy of each pipe, if it is to be read more than once.
    pub(crate) fn for_passes(self, passes: usize) -> Result<Files> {
        Ok(Files { inputs: if passes > 1 { self.inputs.spooled()? } else { self.inputs }, ..self })
    }

    /// The files' own paths, and never those of copies.
    pub(crate) fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    /// Gives `take` the records, and returns what was read.
    pub(crate) fn feed(&self, take: &mut dyn FnMut(Feed<'_>) -> Result<()>) -> Result<Progress> {
        let mut reader =
            Reader::over(self.inputs.clone(), self.format.clone(), self.options.clone())?;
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
        // A later pass reads the same bytes.
        self.options.spellings = None;
        Ok(())
    }
}
