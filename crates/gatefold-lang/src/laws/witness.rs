//! A *witness* is a set of values that a run can have for one key, and that break a law.

use gatefold_ir::{Interpreter, Job, Site};

use super::law::Law;
use crate::ty::Ty;

/// The job in which a witness is sought, and the types of its inputs.
pub(super) struct SearchSpace<'a> {
    /// The job, whose `map` takes the rows of its table after its record and origin.
    pub job: &'a Job,
    pub record: &'a Ty,
    /// The type of each of those rows.
    pub rows: &'a [Ty],
}

/// A value that `map` emits, or that `reduce` makes of such values.
#[derive(Clone)]
pub(super) struct Operand {
    pub accumulator: Vec<u128>,
    pub provenance: Provenance,
}

#[derive(Clone)]
pub(super) enum Provenance {
    /// It was emitted for this record: the record's leaves, and its origin's if `map` takes one.
    Emitted(Vec<u128>),
    /// It was folded from this many emitted values.
    Folded(u64),
}

impl Operand {
    pub fn terms(&self) -> u64 {
        match self.provenance {
            Provenance::Emitted(_) => 1,
            Provenance::Folded(terms) => terms,
        }
    }
}

/// What a run would print for an accumulator, or where it would fail.
pub(super) type Outcome = Result<Vec<u128>, Site>;

pub(super) struct Witness {
    pub law: Law,
    /// Each operand's value, and where it comes from.
    pub operands: Vec<(Vec<u128>, Provenance)>,
    /// The leaves of the table's rows.
    pub table: Vec<u128>,
    pub outcomes: [Outcome; 2],
}

/// Runs the job's own `reduce` and `finalize` in the interpreter.
pub(super) struct Replay<'a> {
    reduce: Interpreter<'a>,
    finalize: Interpreter<'a>,
}

impl<'a> Replay<'a> {
    pub fn new(job: &'a Job) -> Self {
        Replay { reduce: Interpreter::new(&job.reduce), finalize: Interpreter::new(&job.finalize) }
    }

    pub fn fold(&mut self, a: &[u128], b: &[u128]) -> Vec<u128> {
        self.reduce.call(&[a, b].concat()).expect("a job's `reduce` cannot fault").to_vec()
    }

    pub fn outcome(&mut self, accumulator: &[u128]) -> Outcome {
        self.finalize.call(accumulator).map(<[u128]>::to_vec)
    }

    /// Tests the law on the first operands, and returns them as a witness if they break it.
    pub fn witness(&mut self, law: Law, operands: &[&Operand], table: &[u128]) -> Option<Witness> {
        let operands = operands.get(..law.operands())?;
        let accumulators = Vec::from_iter(operands.iter().map(|it| it.accumulator.clone()));
        let outcomes =
            law.sides(&accumulators, |a, b| self.fold(a, b)).map(|side| self.outcome(&side));
        if outcomes[0].as_ref().ok() == outcomes[1].as_ref().ok() {
            return None;
        }
        let finalized =
            |it: &&Operand| Some((self.outcome(&it.accumulator).ok()?, it.provenance.clone()));
        let operands = operands.iter().map(finalized).collect::<Option<_>>()?;
        Some(Witness { law, operands, table: table.to_vec(), outcomes })
    }
}
