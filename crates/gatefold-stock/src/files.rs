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
    /// Describes the input without reading any of it.
    pub fn new(inputs: Inputs, format: Format, options: &Options) -> Files {
        Files { paths: inputs.paths(), inputs, format, options: options.clone() }
    }

    /// Spools each pipe to a temporary file if there are several passes, as a pipe can be read only
    /// once.
    pub(crate) fn for_passes(self, passes: usize) -> Result<Files> {
        Ok(Files { inputs: if passes > 1 { self.inputs.spooled()? } else { self.inputs }, ..self })
    }

    /// The paths that the user gave, even where a spooled copy is read instead.
    pub(crate) fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    /// Passes the records to `take`, and returns the reader's final progress.
    pub fn feed(&self, take: &mut dyn FnMut(Feed<'_>) -> Result<()>) -> Result<Progress> {
        let mut reader =
            Reader::over(self.inputs.clone(), self.format.clone(), self.options.clone())?;
        let is_repeatable = reader.progress().total().is_some();
        take(Feed { progress: Some(reader.progress()), chunks: &mut reader, is_repeatable })?;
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
        // A later pass reads the same bytes, so it need not look for other spellings again.
        self.options.spellings = None;
        Ok(())
    }
}
