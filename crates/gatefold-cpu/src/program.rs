//! A job in a form that the CPU can run.

use std::sync::Arc;

use gatefold_ir::{Contents, Job, Site};
use gatefold_tools::BuildDir;

use crate::interpreted;
use crate::memories::Memories;
use crate::native::{Lent, Mapped, Native};
use crate::shape::{Shape, Span};

/// A job's `map` and `reduce`, compiled or interpreted. Both give the same results.
pub struct Program {
    pub(crate) job: Job,
    pub(crate) shape: Shape,
    native: Option<Native>,
}

impl Program {
    /// Compiles the job with rustc, or finds it in the cache.
    pub fn compile(job: &Job) -> Result<Program, gatefold_tools::Error> {
        Program::compile_in(job, &BuildDir::Shared)
    }

    /// Compiles the job there. The program outlives the build folder.
    pub fn compile_in(job: &Job, build_dir: &BuildDir) -> Result<Program, gatefold_tools::Error> {
        Ok(Program { native: Some(Native::new(job, build_dir)?), ..Program::interpreted(job) })
    }

    /// Prepares to interpret a valid job, which is slower but needs no tool.
    pub fn interpreted(job: &Job) -> Program {
        Program { job: job.clone(), shape: Shape::new(job), native: None }
    }

    /// The Rust that stands for the job in native code.
    pub fn source(&self) -> String {
        crate::generate::source(&self.job, &self.shape)
    }

    pub(crate) fn is_native(&self) -> bool {
        self.native.is_some()
    }

    pub(crate) fn memories(&self, contents: &Contents) -> Arc<Memories> {
        Arc::new(Memories::new(&self.shape, self.is_native(), contents))
    }

    /// Maps records, or returns the first fault. The pairs that it does not reduce `into` a table
    /// go to the start of `pairs`, which has room for all unless the table is direct. Padding is left as it is.
    pub(crate) fn map(
        &self,
        records: Span,
        memories: &Memories,
        into: Lent,
        pairs: &mut [u8],
    ) -> Result<Mapped, Site> {
        match &self.native {
            Some(native) => native.map(records, &memories.native, into, pairs),
            None => {
                interpreted::map(&self.job.map, &self.shape, records, &memories.patterns, pairs)
                    .map(|pairs| Mapped { emitted: pairs, stored: pairs })
            }
        }
    }

    /// Reduces each pair into the entry that its target names, if there is such an entry.
    pub(crate) fn reduce(&self, entries: &mut [u8], pairs: &[u8], targets: &[u32]) {
        match &self.native {
            Some(native) => native.reduce(entries, pairs, targets),
            None => interpreted::reduce(&self.job.reduce, &self.shape, entries, pairs, targets),
        }
    }
}
