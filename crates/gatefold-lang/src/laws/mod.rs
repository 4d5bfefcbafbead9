//! Back ends fold in any order, so `reduce` must be commutative and associative, and whether it
//! fails must not depend on order either. Each step here takes what the one before left open:
//!
//! 1. `structure` and `selection` know sums, extremes, bit operations and the like by their form.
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

use gatefold_ir::{Job, Kernel, Model, assemble};

use crate::diagnostic::Result;
use crate::hir::Function;
use crate::items::Program;
use crate::ty::Ty;
use crate::{kernel, limits};
use witness::Scene;

/// A kernel with more steps is not put to the solver.
const MOST_STEPS: u64 = 1 << 15;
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

/// Keeps what the solver found for a job, which can take it a second or two.
pub trait VerdictCache: Sync {
    /// The text that was kept under this key.
    fn get(&self, key: &[&str]) -> Option<String>;

    /// Keeps a text, if it can.
    fn put(&self, key: &[&str], text: &str);
}

/// A cache, with the text of the job that is being compiled.
#[derive(Clone, Copy)]
pub(crate) struct Memo<'a> {
    pub cache: Option<&'a dyn VerdictCache>,
    pub source: &'a str,
}

/// A job whose laws are in question, with what it was made of.
pub(crate) struct Subject<'a> {
    pub job: &'a Job,
    pub model: &'a Model,
    pub map: &'a Function,
    pub reduce: &'a Function,
    /// `reduce` as it was written, on values and with its checks.
    pub reduce_kernel: &'a Kernel,
    pub table: Option<&'a Ty>,
}

/// Refuses the job, or returns the verdict, with the job to run in its place if that is monitored.
pub(crate) fn enforce(
    program: &mut Program,
    subject: &Subject,
    memo: Memo,
) -> Result<(Verdict, Option<Job>)> {
    let parts = structure::unfamiliar_parts(&subject.model.reduce);
    if parts.is_empty() {
        return Ok((Verdict::ProvedByStructure, None));
    }
    let unproved = memo.leaves(subject.model, || {
        let unproved = proof::unproved_leaves(subject, parts);
        if !unproved.is_empty() {
            refute(program, subject, &unproved)?;
        }
        Ok(unproved)
    })?;
    if unproved.is_empty() {
        return Ok((Verdict::ProvedBySolver, None));
    }
    let site = program.site(subject.reduce.span, "`reduce` depends on the order of folding");
    let fault = &mut program.faults[site.0 as usize];
    *fault = (fault.clone().help(explain::help(subject.reduce)))
        .note("it is not commutative, or not associative, for values of this run");
    let watched = in_accumulator(subject.model, &unproved);
    Ok((Verdict::Monitored, Some(subject.job.monitored(&watched, site))))
}

/// Fails if it finds a witness.
fn refute(program: &mut Program, subject: &Subject, unproved: &[usize]) -> Result<()> {
    let Subject { job, map, .. } = *subject;
    let capacity = job.table.as_ref().map_or(0, |table| table.capacity);
    let rows = subject
        .table
        .and_then(Ty::table_row)
        .map_or(Vec::new(), |row| vec![row; capacity.min(TABLE_ROWS)]);
    // Lowering `map` a second time may pass a limit, which is no fault of the job's.
    let Ok(lowered) = kernel::with_rows(program, map, limits::MAP_STEPS, &rows) else {
        return Ok(());
    };
    let (sample, model) = assemble(job.splitter.clone(), &job.key, &lowered, subject.reduce_kernel);
    let sample = Job { wants_origin: job.wants_origin, ..sample };
    let scene = Scene { job: &sample, record: &map.parameters[0].ty, rows: &rows };
    match trials::search(&scene)
        .or_else(|| search::search(&scene, &in_accumulator(&model, unproved)))
    {
        Some(witness) => Err(explain::refusal(program, subject, &scene, &witness)),
        None => Ok(()),
    }
}

/// The accumulator's leaves that these of the model's stand for.
fn in_accumulator(model: &Model, leaves: &[usize]) -> Vec<usize> {
    (0..model.model_leaves.len())
        .filter(|&at| leaves.binary_search(&model.model_leaves[at]).is_ok())
        .collect()
}

impl Memo<'_> {
    /// The unproved leaves, from the cache or else from `find`. A refusal is not kept.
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
