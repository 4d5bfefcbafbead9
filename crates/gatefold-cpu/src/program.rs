//! A job in a form that the CPU can run.

use std::sync::Arc;

use gatefold_ir::{Arrangement, Contents, Job, Site};
use gatefold_tools::BuildDir;

use crate::interpreted;
use crate::memories::Memories;
use crate::native::{FusedTable, Mapped, Native};
use crate::shape::Shape;
use crate::span::Span;

/// A job's `map` and `reduce`, compiled or interpreted. Both give the same results.
pub struct Program {
    pub(crate) job: Job,
    pub(crate) shape: Shape,
    native: Option<Native>,
}

impl Program {
    /// Whether native code can be loaded. It would bring a second C library into a static program,
    /// which may then crash.
    pub const CAN_BE_NATIVE: bool = !cfg!(target_feature = "crt-static");

    /// Compiles the job with rustc for packed records, or finds it in the cache.
    pub fn compile(job: &Job) -> Result<Program, gatefold_tools::Error> {
        Program::compile_in(job, Arrangement::Packed, &BuildDir::Shared)
    }

    /// Compiles the job in a build folder, which the program outlives.
    ///
    /// It gets one `map`, for records in this arrangement if that suits the job. Any others are
    /// converted first.
    pub fn compile_in(
        job: &Job,
        arrangement: Arrangement,
        build_dir: &BuildDir,
    ) -> Result<Program, gatefold_tools::Error> {
        let native = Some(Native::new(job, arrangement, build_dir)?);
        Ok(Program { job: job.clone(), shape: Shape::new(job, arrangement), native })
    }

    /// Prepares to interpret a valid job, which is slower but needs no tool.
    pub fn interpreted(job: &Job) -> Program {
        Program { job: job.clone(), shape: Shape::new(job, Arrangement::Packed), native: None }
    }

    /// The Rust that stands for the job in native code.
    pub fn source(&self) -> String {
        crate::generate::source(&self.job, &self.shape)
    }

    pub(crate) fn is_native(&self) -> bool {
        self.native.is_some()
    }

    /// Whether it maps records in this arrangement as they are. The interpreter takes both.
    pub(crate) fn takes(&self, arrangement: Arrangement) -> bool {
        !self.is_native() || self.shape.arrangement == arrangement
    }

    pub(crate) fn memories(&self, contents: &Contents) -> Arc<Memories> {
        let products = crate::products::Products::find(&self.job, &self.shape, contents);
        Arc::new(Memories { products, ..Memories::new(&self.shape, self.is_native(), contents) })
    }

    /// Maps records, or returns the first fault. The pairs that it does not reduce `into` a table
    /// go to the start of `pairs`, which has room for all unless the table is direct. Padding is left as it is.
    pub(crate) fn map(
        &self,
        records: Span,
        memories: &Memories,
        into: FusedTable,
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
