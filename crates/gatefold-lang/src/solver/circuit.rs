//! A circuit of gates on single bits, in which equal gates are made only once.

use std::collections::HashMap;
use std::ops::Not;

use batsat::{Lit, SolverInterface, lbool};

/// The solver would get nowhere on a larger circuit within its budget.
const MAX_GATES: usize = 1 << 18;
/// Requests for gates are limited too, since those that simplify away or already exist still take
/// time.
const MAX_REQUESTS: usize = 1 << 24;

/// A gate's output or its inverse: twice the gate's number, plus one if inverted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Bit(u32);

pub(super) const FALSE: Bit = Bit(0);
pub(super) const TRUE: Bit = Bit(1);

impl Bit {
    fn gate(self) -> usize {
        self.0 as usize / 2
    }

    fn is_inverted(self) -> bool {
        self.0 & 1 == 1
    }

    fn inverted_if(self, invert: bool) -> Bit {
        Bit(self.0 ^ u32::from(invert))
    }
}

impl Not for Bit {
    type Output = Bit;

    fn not(self) -> Bit {
        self.inverted_if(true)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Gate {
    False,
    Free,
    And([Bit; 2]),
    Xor([Bit; 2]),
    /// The second if the first is true, else the third.
    Mux([Bit; 3]),
}

impl Gate {
    fn operands(&self) -> &[Bit] {
        match self {
            Gate::False | Gate::Free => &[],
            Gate::And(both) | Gate::Xor(both) => both,
            Gate::Mux(all) => all,
        }
    }
}

pub(super) struct Circuit {
    gates: Vec<Gate>,
    known: HashMap<Gate, Bit>,
    requests: usize,
}

/// The solver's literal for each gate that it was given.
pub(super) struct Literals(Vec<Option<Lit>>);

impl Literals {
    pub fn of(&self, bit: Bit) -> Option<Lit> {
        self.0[bit.gate()].map(|literal| literal ^ bit.is_inverted())
    }
}

impl Circuit {
    pub fn new() -> Circuit {
        Circuit { gates: vec![Gate::False], known: HashMap::new(), requests: 0 }
    }

    pub fn size(&self) -> usize {
        self.gates.len()
    }

    pub fn is_too_large(&self) -> bool {
        self.gates.len() > MAX_GATES || self.requests > MAX_REQUESTS
    }

    /// Adds a free input, whose value the solver chooses.
    pub fn free(&mut self) -> Bit {
        self.gates.push(Gate::Free);
        Bit(2 * (self.gates.len() as u32 - 1))
    }

    fn gate(&mut self, gate: Gate) -> Bit {
        *self.known.entry(gate).or_insert_with(|| {
            self.gates.push(gate);
            Bit(2 * (self.gates.len() as u32 - 1))
        })
    }

    pub fn and(&mut self, a: Bit, b: Bit) -> Bit {
        self.requests += 1;
        match (a.min(b), a.max(b)) {
            (a, b) if a == FALSE || a == !b => FALSE,
            (a, b) if a == TRUE || a == b => b,
            (a, b) => self.gate(Gate::And([a, b])),
        }
    }

    pub fn or(&mut self, a: Bit, b: Bit) -> Bit {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Bit, b: Bit) -> Bit {
        self.requests += 1;
        let invert = a.is_inverted() != b.is_inverted();
        let [a, b] = [a.min(b), a.max(b)].map(|bit| bit.inverted_if(bit.is_inverted()));
        let upright = match a {
            _ if a == b => FALSE,
            FALSE => b,
            _ => self.gate(Gate::Xor([a, b])),
        };
        upright.inverted_if(invert)
    }

    /// `a` if `test` is true, else `b`.
    pub fn mux(&mut self, test: Bit, a: Bit, b: Bit) -> Bit {
        self.requests += 1;
        match (test, a, b) {
            _ if test.is_inverted() => self.mux(!test, b, a),
            _ if test == FALSE || a == b => b,
            (_, TRUE, _) => self.or(test, b),
            (_, FALSE, _) => self.and(!test, b),
            (_, _, TRUE) => self.or(!test, a),
            (_, _, FALSE) => self.and(test, a),
            _ if a.is_inverted() => !self.gate(Gate::Mux([test, !a, !b])),
            _ => self.gate(Gate::Mux([test, a, b])),
        }
    }

    /// Gives the solver clauses that say that `goal` is true, by Tseitin's encoding of the gates
    /// that it depends on.
    pub fn require(&self, goal: Bit, solver: &mut impl SolverInterface) -> Literals {
        let mut needed = vec![false; self.gates.len()];
        needed[goal.gate()] = true;
        for (number, gate) in self.gates.iter().enumerate().rev() {
            if needed[number] {
                gate.operands().iter().for_each(|bit| needed[bit.gate()] = true);
            }
        }
        let variable = |is: &bool| is.then(|| Lit::new(solver.new_var(lbool::UNDEF, true), true));
        let literals = Literals(needed.iter().map(variable).collect());
        let mut buffer = Vec::new();
        let mut clause = |bits: &[Bit]| {
            buffer.clear();
            buffer.extend(bits.iter().map(|&bit| literals.of(bit).expect("the goal needs it")));
            solver.add_clause_reuse(&mut buffer);
        };
        for (number, gate) in self.gates.iter().enumerate().filter(|(at, _)| needed[*at]) {
            let out = Bit(2 * number as u32);
            let clauses: &[&[Bit]] = match *gate {
                Gate::False => &[&[!out]],
                Gate::Free => &[],
                Gate::And([a, b]) => &[&[!out, a], &[!out, b], &[out, !a, !b]],
                Gate::Xor([a, b]) => {
                    &[&[!out, a, b], &[!out, !a, !b], &[out, !a, b], &[out, a, !b]]
                }
                // The last two clauses are redundant, but let the solver propagate before it has
                // decided the test.
                Gate::Mux([test, a, b]) => &[
                    &[!test, !a, out],
                    &[!test, a, !out],
                    &[test, !b, out],
                    &[test, b, !out],
                    &[!a, !b, out],
                    &[a, b, !out],
                ],
            };
            clauses.iter().for_each(|bits| clause(bits));
        }
        clause(&[goal]);
        literals
    }
}
