//! Asks a SAT solver for inputs that make a kernel return true.
//!
//! `words` spells out each operation as gates, `circuit` shares equal gates and turns them into
//! clauses, and this file runs the solver on those within a budget.

mod circuit;
#[cfg(test)]
mod tests;
mod words;

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, lbool};
use gatefold_ir::Kernel;

use circuit::{Bit, Circuit};

/// The cost of making a gate, counted in propagations. `CONFLICT_COST` is that of learning from a
/// conflict.
const GATE_COST: u64 = 4;
const CONFLICT_COST: u64 = 100;
/// The solver runs for at least this many conflicts between two checks of the budget.
const MIN_CONFLICTS: u64 = 16;

/// The work that the solver may still do, counted in propagations, of which it does some millions
/// a second. No clock is read, so an answer does not depend on the machine or its load.
pub(crate) struct Budget(pub u64);

impl Budget {
    pub fn spend(&mut self, work: u64) {
        self.0 = self.0.saturating_sub(work);
    }

    pub fn is_spent(&self) -> bool {
        self.0 == 0
    }
}

/// The values to try for an input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Domain {
    /// Every value of its type.
    Whole,
    /// Numbers that have only this many low bits.
    Small(u32),
    /// Numbers that have only this many low bits in each byte.
    SmallBytes(u32),
    /// Numbers that differ only in this many low bits from zero, minus one or an end of the type.
    NearEnds(u32),
}

#[derive(Debug, PartialEq)]
pub(crate) enum Answer {
    /// The kernel returns true for these inputs.
    Found(Vec<u128>),
    Impossible,
    /// The budget ran out, or the circuit is too large.
    Unknown,
}

/// Looks for inputs that make the first output true. The kernel has no loops and no effects, and
/// each of its loads may give anything.
pub(crate) fn solve(kernel: &Kernel, domains: &[Domain], budget: &mut Budget) -> Answer {
    if budget.is_spent() {
        return Answer::Unknown;
    }
    let mut circuit = Circuit::new();
    let input = |(ty, &domain): (&gatefold_ir::Type, _)| circuit.word(ty.bits, domain);
    let inputs = Vec::from_iter(kernel.inputs.iter().zip(domains).map(input));
    let outputs = circuit.kernel(kernel, &inputs);
    budget.spend(circuit.size() as u64 * GATE_COST);
    let Some(outputs) = outputs else { return Answer::Unknown };

    let mut solver = Solver::new(SolverOpts::default(), ConflictLimit(0));
    let literals = circuit.require(outputs[0][0], &mut solver);
    let outcome = run(&mut solver, budget);
    if outcome == lbool::TRUE {
        let is_set =
            |bit: &Bit| literals.of(*bit).is_some_and(|it| solver.value_lit(it) == lbool::TRUE);
        let pattern =
            |bits: &Vec<Bit>| bits.iter().rfold(0, |high, bit| high << 1 | u128::from(is_set(bit)));
        Answer::Found(inputs.iter().map(pattern).collect())
    } else if outcome == lbool::FALSE {
        Answer::Impossible
    } else {
        Answer::Unknown
    }
}

/// Runs the solver until it answers or the budget is spent. It can be stopped only after a number
/// of conflicts, so it runs for as many at a time as would use up the budget if each propagated
/// every variable.
fn run(solver: &mut Solver<ConflictLimit>, budget: &mut Budget) -> lbool {
    let mut charged = 0;
    loop {
        let max_per_conflict = u64::from(solver.num_vars()) + CONFLICT_COST;
        solver.cb_mut().0 = (budget.0 / max_per_conflict).max(MIN_CONFLICTS);
        let outcome = solver.solve_limited(&[]);
        let work = solver.num_propagations() + solver.num_conflicts() * CONFLICT_COST;
        budget.spend(work - charged);
        charged = work;
        if outcome != lbool::UNDEF || budget.is_spent() {
            return outcome;
        }
    }
}

/// Stops the solver after this many more conflicts. It counts the clause that is learnt from each.
struct ConflictLimit(u64);

impl Callbacks for ConflictLimit {
    fn on_new_clause(&mut self, _: &[Lit], _: ClauseKind) {
        self.0 = self.0.saturating_sub(1);
    }

    fn stop(&self) -> bool {
        self.0 == 0
    }
}
