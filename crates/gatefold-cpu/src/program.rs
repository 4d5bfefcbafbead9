//! A job in a form that the CPU can run.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use gatefold_ir::{Arrangement, Contents, Job};
use gatefold_tools::{BuildDir, Cancel, Error};

use crate::background::Background;
use crate::compile;
use crate::memories::Memories;
use crate::native::Native;
use crate::probing::{self, Probers};
use crate::shape::Shape;
use crate::vector::{VectorMap, VectorReduce};

/// Reading the clock would cost more than reducing fewer pairs does.
const TIMED_PAIRS: usize = 64;

/// A job's `map` and `reduce`, as native code or as a vector program. Both give the same results, so a
/// run may change from one to the other.
pub struct Program {
    pub(crate) job: Arc<Job>,
    pub(crate) shape: Shape,
    pub(crate) probers: Probers,
    compiled: Compiled,
    /// Each is made when it is first needed.
    vector_map: OnceLock<VectorMap>,
    direct_vector_map: OnceLock<Option<VectorMap>>,
    vector_reduce: OnceLock<VectorReduce>,
}

enum Compiled {
    Never,
    Already(Box<Native>),
    Later(Background),
}

impl Program {
    /// Whether native code can be loaded. It would bring a second C library into a static program,
    /// which may then crash.
    pub const CAN_BE_NATIVE: bool = !cfg!(target_feature = "crt-static");

    /// Compiles the job with rustc for packed records, or finds it in the cache.
    pub fn compile(job: &Job) -> Result<Program, Error> {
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
    ) -> Result<Program, Error> {
        let native = Box::new(Native::new(job, arrangement, build_dir, &Cancel::default())?);
        Ok(Program { compiled: Compiled::Already(native), ..Program::new(job, arrangement) })
    }

    /// Takes a valid job's native code from the cache. If it is not there, the job is interpreted, and
    /// is compiled meanwhile if it runs long enough. `on_failure` hears if that goes wrong.
    pub fn start(
        job: &Job,
        arrangement: Arrangement,
        build_dir: Arc<BuildDir>,
        on_failure: fn(Error),
    ) -> Result<Program, Error> {
        let program = Program::new(job, arrangement);
        // Without a cache, nothing is looked up by it.
        let source = if build_dir.has_cache() { program.source() } else { String::new() };
        let compiled = if compile::is_cached(&source, &build_dir)? {
            let native = Native::new(job, arrangement, &build_dir, &Cancel::default())?;
            Compiled::Already(Box::new(native))
        } else {
            let job = program.job.clone();
            Compiled::Later(Background::new(job, arrangement, source, build_dir, on_failure))
        };
        Ok(Program { compiled, ..program })
    }

    /// Prepares to interpret a valid job, which needs no tool.
    pub fn interpreted(job: &Job) -> Program {
        Program::new(job, Arrangement::Packed)
    }

    fn new(job: &Job, arrangement: Arrangement) -> Program {
        Program {
            job: Arc::new(job.clone()),
            shape: Shape::new(job, arrangement),
            probers: probing::probers(&job.splitter),
            compiled: Compiled::Never,
            vector_map: OnceLock::new(),
            direct_vector_map: OnceLock::new(),
            vector_reduce: OnceLock::new(),
        }
    }

    /// The Rust that stands for the job in native code.
    pub fn source(&self) -> String {
        crate::generate::source(&self.job, &self.shape)
    }

    /// Whether it runs as native code by now.
    pub fn is_native(&self) -> bool {
        self.native().is_some()
    }

    /// The name of the idiom that runs in place of `map` with this table, if one does.
    pub fn idiom(&self, table: &Contents) -> Option<&'static str> {
        self.memories(table).idiom.as_ref().map(|idiom| idiom.name())
    }

    pub(crate) fn native(&self) -> Option<&Native> {
        match &self.compiled {
            Compiled::Never => None,
            Compiled::Already(native) => Some(native),
            Compiled::Later(background) => background.native.get(),
        }
    }

    /// Whether it now maps records in this arrangement as they are. The interpreter takes both.
    pub(crate) fn takes(&self, arrangement: Arrangement) -> bool {
        self.native().is_none_or(|native| native.takes(arrangement))
    }

    pub(crate) fn memories(&self, contents: &Contents) -> Arc<Memories> {
        Arc::new(Memories::new(&self.job, &self.shape, contents))
    }

    /// The vector program's `map`, which reduces into a direct table if there is one and it can.
    pub(crate) fn vector_map(&self, has_direct_table: bool) -> &VectorMap {
        let direct = || {
            self.direct_vector_map
                .get_or_init(|| VectorMap::direct(&self.job, &self.shape))
                .as_ref()
        };
        let plain = || self.vector_map.get_or_init(|| VectorMap::new(&self.job, &self.shape));
        has_direct_table.then(direct).flatten().unwrap_or_else(plain)
    }

    /// Does work that native code would do faster, and counts its time in favour of compiling.
    pub(crate) fn interpreting<T>(&self, work: impl FnOnce() -> T) -> T {
        let Compiled::Later(background) = &self.compiled else { return work() };
        let started = Instant::now();
        let result = work();
        background.charge(started.elapsed());
        result
    }

    /// Reduces each pair into the entry that its target names, if there is such an entry.
    pub(crate) fn reduce(&self, entries: &mut [u8], pairs: &[u8], targets: &[u32]) {
        if let Some(native) = self.native() {
            return native.reduce(entries, pairs, targets);
        }
        let vector = self.vector_reduce.get_or_init(|| VectorReduce::new(&self.job, &self.shape));
        let mut reduce = || vector.run(entries, pairs, targets);
        // A leaf at a time is about as fast as native code.
        if vector.is_by_leaf() || targets.len() < TIMED_PAIRS {
            reduce()
        } else {
            self.interpreting(reduce)
        }
    }
}
