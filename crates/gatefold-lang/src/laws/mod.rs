//! Back ends fold in any order, so `reduce` must be commutative and associative, and whether it
//! fails must not depend on order either. Each step here handles the cases that the one before
//! could not decide:
//!
//! 1. `structure` and `selection` recognise sums, extremes, bit operations and so on by their form.
//! 2. `proof` asks the solver whether any values at all break a law.
//! 3. `trials` and `search` look for records whose values break one. Only those refuse a job.
//! 4. The job is [`Job::monitored`]: it tries the laws on its own values as it runs.

mod domains;
mod explain;
mod law;
mod proof;
mod records;
mod search;
mod selection;
mod sets;
mod structure;
mod trials;
mod witness;

use std::fmt;

use gatefold_ir::{Job, Kernel, Model, Splitter, assemble};

use crate::diagnostic::{Result, error};
use crate::hir::Function;
use crate::items::Program;
use crate::tables::LookupTable;
use crate::ty::Ty;
use crate::{kernel, limits};
use witness::SearchSpace;

/// A kernel with more steps than this is not given to the solver.
const MAX_STEPS: u64 = 1 << 15;
/// The rows of a table that a witness may choose: one for each operand of a law.
const TABLE_ROWS: usize = 3;

/// How it is known that a job's result does not depend on the order of folding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Each part of the value is folded by an operation that is known to obey the laws.
    ProvedByStructure,
    /// The solver showed that no values break them.
    ProvedBySolver,
    /// They were neither proved nor refuted, so each run tries them on its own values.
    Monitored,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Verdict::ProvedByStructure => {
                "`reduce` is commutative and associative, as proved by its structure"
            }
            Verdict::ProvedBySolver => {
                "`reduce` is commutative and associative, as proved by the SAT solver"
            }
            Verdict::Monitored => {
                "`reduce` is neither proved nor refuted, so each run tries other orders of folding"
            }
        })
    }
}

/// Caches the solver's result for a job, which can take a second or two to find.
pub trait VerdictCache: Sync {
    /// Returns the text that was stored under this key.
    fn get(&self, key: &[&str]) -> Option<String>;

    /// Stores a text. A failure is ignored, as it only costs time later.
    fn put(&self, key: &[&str], text: &str);
}

/// A cache, with the text of the job that is being compiled.
#[derive(Clone, Copy)]
pub(crate) struct JobCache<'a> {
    pub cache: Option<&'a dyn VerdictCache>,
    pub source: &'a str,
}

/// A job whose laws are being checked, with the functions that it was made from.
pub(crate) struct Subject<'a> {
    pub job: &'a Job,
    pub model: &'a Model,
    pub map: &'a Function,
    pub reduce: &'a Function,
    /// `reduce` as it was written, on values and with its checks.
    pub reduce_kernel: &'a Kernel,
    /// The leaves of the value that are exact sums of floats. XOR stands in for their additions.
    pub float_sums: &'a [usize],
}

/// Checks the laws, and refuses the job if one is broken. Returns the verdict and, if that is
/// [`Verdict::Monitored`], the job to run instead.
pub(crate) fn enforce(
    program: &mut Program,
    subject: &Subject,
    cache: JobCache,
) -> Result<(Verdict, Option<Job>)> {
    let parts = structure::unrecognised_parts(&subject.model.reduce);
    if parts.is_empty() {
        return Ok((Verdict::ProvedByStructure, None));
    }
    let unproved = cache.leaves(subject.model, || {
        let unproved = proof::unproved_leaves(subject, parts);
        if !unproved.is_empty() {
            refute(program, subject, &unproved)?;
        }
        Ok(unproved)
    })?;
    if unproved.is_empty() {
        return Ok((Verdict::ProvedBySolver, None));
    }
    // The monitor would see only one window of a sum at a time.
    if subject.float_sums.iter().any(|leaf| unproved.contains(leaf)) {
        return Err(error(
            subject.reduce.span,
            "a sum of floats may depend on the order of folding",
        )
        .note("it is under a condition that could not be proved to hold in any order")
        .help("put the condition into `map`, or what it tests into the key"));
    }
    let site = program.site(subject.reduce.span, "`reduce` depends on the order of folding");
    let fault = &mut program.faults[site.0 as usize];
    *fault = (fault.clone().help(explain::help(subject.reduce)))
        .note("it is not commutative, or not associative, for values of this run");
    let watched = in_accumulator(subject.model, &unproved);
    Ok((Verdict::Monitored, Some(subject.job.monitored(&watched, site))))
}

/// Searches for a witness against the laws, and fails with an explanation if it finds one.
fn refute(program: &mut Program, subject: &Subject, unproved: &[usize]) -> Result<()> {
    let Subject { job, map, .. } = *subject;
    let rows = Vec::from_iter(program.tables.iter().map(witness_rows));
    // Lowering `map` a second time may exceed a limit, which is not the job's fault.
    let Ok(lowered) = kernel::with_rows(program, map, limits::MAP_STEPS, &rows) else {
        return Ok(());
    };
    let splitter = match &job.splitter {
        Splitter::TextRows(_) => Splitter::Rows(map.parameters[0].ty.leaves()),
        other => other.clone(),
    };
    let (sample, model) = assemble(splitter, &job.key, &lowered, subject.reduce_kernel);
    let sample = Job { wants_origin: job.wants_origin, ..sample };
    let space = SearchSpace { job: &sample, record: &map.parameters[0].ty, rows: &rows.concat() };
    match trials::search(&space)
        .or_else(|| search::search(&space, &in_accumulator(&model, unproved)))
    {
        Some(witness) => Err(explain::refusal(program, subject, &space, &witness)),
        None => Ok(()),
    }
}

/// The type of each row that a witness may choose for a table.
fn witness_rows(table: &LookupTable) -> Vec<Ty> {
    let row = table.ty.table_row().expect("it is a table");
    vec![row; table.shape.capacity.min(TABLE_ROWS)]
}

/// Maps leaves of the model to the corresponding leaves of the accumulator.
fn in_accumulator(model: &Model, leaves: &[usize]) -> Vec<usize> {
    (0..model.model_leaves.len())
        .filter(|&at| leaves.binary_search(&model.model_leaves[at]).is_ok())
        .collect()
}

impl JobCache<'_> {
    /// Returns the unproved leaves, from the cache or else from `find`. An error is not cached.
    fn leaves(
        self,
        model: &Model,
        find: impl FnOnce() -> Result<Vec<usize>>,
    ) -> Result<Vec<usize>> {
        let Some(cache) = self.cache else { return find() };
        let reduce = format!("{:?}", model.reduce);
        let key = [env!("CARGO_PKG_VERSION"), self.source, &reduce];
        let parse = |text: String| text.lines().map(|leaf| leaf.parse().ok()).collect();
        if let Some(leaves) = cache.get(&key).and_then(parse) {
            return Ok(leaves);
        }
        let leaves = find()?;
        cache.put(&key, &String::from_iter(leaves.iter().map(|leaf| format!("{leaf}\n"))));
        Ok(leaves)
    }
}
