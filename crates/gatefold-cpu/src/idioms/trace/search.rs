//! The part of a trace that follows a search for the centre nearest to a record.
//!
//! ```text
//! gap = x.abs_diff(c)                          Gap
//! distance += gap * gap                        Distance
//! if distance < least {                        Test
//!     least = distance;                        Least
//!     nearest = number;                        Label
//! }
//! ```
//!
//! A *centre* is a point that no record changes, such as a row of the table. Each function returns
//! `None` for what is no such step, and adds the items that it copies to `work`.

use std::collections::VecDeque;
use std::rc::Rc;

use gatefold_ir::{Arith, BinaryOp, Range, Type, UnaryOp, eval};

use super::prefix::Prefix;
use super::{Factor, Formula, Operand, Symbol};

/// The widest coordinate.
const MAX_BITS: u32 = 32;

/// What is known of a value. None of these has wrapped in the value's type.
pub(super) enum Step {
    Gap(Gap),
    Distance(Distance),
    Least(Search),
    Test(Test),
    Label(Labels),
}

/// One of the record's numbers, and a centre's coordinate for it.
type Axis = (Factor, i64);

/// The difference along one axis.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Gap {
    axis: Axis,
    sign: Sign,
}

#[derive(Clone, Copy, PartialEq)]
enum Sign {
    RecordLessCentre,
    CentreLessRecord,
    Absolute,
}

/// The sum of the squared gaps along some axes.
#[derive(Clone, PartialEq)]
pub(super) struct Distance {
    axes: Prefix<Axis>,
    /// No record gives more.
    most: u128,
}

/// The least of some distances.
#[derive(Clone, PartialEq)]
pub(crate) struct Search {
    distances: Prefix<Distance>,
    most: u128,
}

/// A comparison of one more distance with the least so far.
#[derive(Clone)]
pub(super) struct Test {
    earlier: Search,
    candidate: Distance,
    /// Whether the candidate wins if the two are equal.
    wins_ties: bool,
    /// The value of the test if the candidate wins.
    if_won: bool,
}

/// A bit pattern for each centre of a search. The value is the nearest centre's.
#[derive(Clone)]
pub(crate) struct Labels {
    pub(crate) search: Search,
    /// Each comes with whether its centre wins a tie with those before it.
    patterns: Prefix<(u128, bool)>,
}

impl Step {
    pub(super) fn formula(&self) -> Option<Formula> {
        match self {
            Step::Least(search) => Some(Formula::Least(search.clone())),
            Step::Label(labels) => Some(Formula::Label(labels.clone())),
            _ => None,
        }
    }

    /// The range of a number that is no label.
    fn range(&self) -> Option<Range> {
        match *self {
            Step::Gap(gap) => Some(gap.range()),
            Step::Distance(Distance { most, .. }) | Step::Least(Search { most, .. }) => {
                Some(Range::new(0, most))
            }
            Step::Test(_) | Step::Label(_) => None,
        }
    }

    fn into_symbol(self) -> Symbol {
        Symbol::Search(Rc::new(self))
    }

    /// The symbol for a number, if it cannot overflow this type.
    fn if_it_fits(self, ty: Type) -> Option<Symbol> {
        self.range()?.fits(ty).then(|| self.into_symbol())
    }
}

impl Gap {
    fn new(operand: Operand, centre: i64, sign: Sign) -> Option<Gap> {
        let factor = operand.factor().filter(|factor| factor.ty.bits <= MAX_BITS)?;
        (centre.unsigned_abs() <= 1 << MAX_BITS).then_some(Gap { axis: (factor, centre), sign })
    }

    /// The least and the greatest value of the record's number less the centre's.
    fn bounds(self) -> (i64, i64) {
        let (Factor { ty, .. }, centre) = self.axis;
        (ty.lowest().as_i64() - centre, ty.highest().as_i64() - centre)
    }

    fn range(self) -> Range {
        let (low, high) = self.bounds();
        match self.sign {
            Sign::RecordLessCentre => Range::new(low, high),
            Sign::CentreLessRecord => Range::new(-high, -low),
            Sign::Absolute => Range::new(0, high.max(-low)),
        }
    }

    fn squared(self) -> Distance {
        let (low, high) = self.bounds();
        Distance { axes: Prefix::new(vec![self.axis]), most: (high.max(-low) as u128).pow(2) }
    }
}

impl Distance {
    fn of(symbol: &Symbol) -> Option<Distance> {
        match *symbol {
            Symbol::Search(ref step) if let Step::Distance(distance) = &**step => {
                Some(distance.clone())
            }
            // The builder has left out the subtraction of a constant zero.
            Symbol::Product([a, b]) if a == b => Some(Gap::new(a, 0, Sign::Absolute)?.squared()),
            _ => None,
        }
    }

    fn plus(self, other: &Distance, work: &mut usize) -> Option<Distance> {
        let others = other.axes.items().to_vec();
        let axes = others.into_iter().fold(self.axes, |axes, axis| axes.with(axis, work));
        Some(Distance { axes, most: self.most.checked_add(other.most)? })
    }

    fn coordinates(&self) -> Vec<i64> {
        self.axes.items().iter().map(|axis| axis.1).collect()
    }
}

impl Search {
    /// A single distance is a search among one centre.
    fn of(symbol: &Symbol) -> Option<Search> {
        match symbol {
            Symbol::Search(step) if let Step::Least(search) = &**step => Some(search.clone()),
            _ => Distance::of(symbol)
                .map(|only| Search { most: only.most, distances: Prefix::new(vec![only]) }),
        }
    }

    fn with(&self, candidate: &Distance, work: &mut usize) -> Search {
        let distances = self.distances.with(candidate.clone(), work);
        Search { distances, most: self.most.min(candidate.most) }
    }

    /// The record's coordinates and each centre's, if all distances are along the same axes.
    pub(crate) fn points(&self) -> Option<(Vec<Factor>, Vec<Vec<i64>>)> {
        let distances = self.distances.items();
        let factors = |it: &Distance| Vec::from_iter(it.axes.items().iter().map(|axis| axis.0));
        let first = factors(&distances[0]);
        let are_alike = distances.iter().all(|distance| factors(distance) == first);
        are_alike.then(|| (first, distances.iter().map(Distance::coordinates).collect()))
    }

    /// A bound on its value.
    pub(crate) fn most(&self) -> u128 {
        self.most
    }
}

impl Labels {
    pub(crate) fn patterns(&self) -> Vec<u128> {
        self.patterns.items().iter().map(|label| label.0).collect()
    }

    /// The centres' numbers, in the order in which they win ties.
    pub(crate) fn precedence(&self) -> Vec<usize> {
        let mut order = VecDeque::new();
        for (number, &(_, wins_ties)) in self.patterns.items().iter().enumerate() {
            if wins_ties { order.push_front(number) } else { order.push_back(number) }
        }
        order.into()
    }
}

pub(super) fn unary(
    op: UnaryOp,
    from: Type,
    to: Type,
    step: &Rc<Step>,
    work: &mut usize,
) -> Option<Symbol> {
    match (op, &**step) {
        (_, Step::Label(_)) => relabel(step, |it| Some(eval::unary(op, from, to, it)), work),
        (UnaryOp::Not, Step::Test(test)) => {
            Some(Step::Test(Test { if_won: !test.if_won, ..test.clone() }).into_symbol())
        }
        (UnaryOp::Cast, _) => step.range()?.fits(to).then(|| Symbol::Search(step.clone())),
        _ => None,
    }
}

/// `ty` is the first operand's type.
pub(super) fn binary(
    op: BinaryOp,
    ty: Type,
    [a, b]: [&Symbol; 2],
    work: &mut usize,
) -> Option<Symbol> {
    match (op, a, b) {
        (_, Symbol::Search(step), &Symbol::Known(known)) if let Step::Label(_) = **step => {
            relabel(step, |label| Some(eval::binary(op, ty, label, known)), work)
        }
        (_, &Symbol::Known(known), Symbol::Search(step)) if let Step::Label(_) = **step => {
            relabel(step, |label| Some(eval::binary(op, ty, known, label)), work)
        }
        (BinaryOp::Wrapping(op) | BinaryOp::Exact(op), ..) => arithmetic(op, ty, [a, b], work),
        (BinaryOp::Overflows(op), ..) => arithmetic(op, ty, [a, b], work).map(|_| Symbol::Known(0)),
        (BinaryOp::AbsDiff, &Symbol::Operand(x), &Symbol::Known(centre))
        | (BinaryOp::AbsDiff, &Symbol::Known(centre), &Symbol::Operand(x)) => {
            gap(x, ty, centre, Sign::Absolute)?.if_it_fits(op.result(ty))
        }
        (BinaryOp::And | BinaryOp::Or, other @ Symbol::Search(_), &Symbol::Known(truth))
        | (BinaryOp::And | BinaryOp::Or, &Symbol::Known(truth), other @ Symbol::Search(_))
            if ty == Type::BOOL =>
        {
            let decides = (truth == 1) == (op == BinaryOp::Or);
            Some(if decides { Symbol::Known(truth) } else { other.clone() })
        }
        (BinaryOp::Lt, ..) => {
            if let Some(truth) = is_less(ty, a, b) {
                return Some(Symbol::Known(truth.into()));
            }
            let (earlier, candidate, is_first) = contest(a, b)?;
            let test = Test { earlier, candidate, wins_ties: !is_first, if_won: is_first };
            Some(Step::Test(test).into_symbol())
        }
        (BinaryOp::Min, ..) => {
            match is_less(ty, a, b).or_else(|| is_less(ty, b, a).map(|it| !it)) {
                Some(is_first) => Some(if is_first { a } else { b }.clone()),
                None => contest(a, b).map(|(earlier, candidate, _)| {
                    Step::Least(earlier.with(&candidate, work)).into_symbol()
                }),
            }
        }
        _ => None,
    }
}

/// The result, if it cannot overflow.
fn arithmetic(op: Arith, ty: Type, operands: [&Symbol; 2], work: &mut usize) -> Option<Symbol> {
    use Symbol::{Known, Operand};
    let step = match (op, operands) {
        (Arith::Sub, [&Operand(x), &Known(centre)]) => gap(x, ty, centre, Sign::RecordLessCentre)?,
        (Arith::Sub, [&Known(centre), &Operand(x)]) => gap(x, ty, centre, Sign::CentreLessRecord)?,
        (Arith::Mul, [Symbol::Search(a), Symbol::Search(b)]) => match (&**a, &**b) {
            (Step::Gap(a), Step::Gap(b)) if a == b => Step::Distance(a.squared()),
            _ => return None,
        },
        (
            Arith::Add,
            [Known(0), other @ Symbol::Search(_)] | [other @ Symbol::Search(_), Known(0)],
        ) => {
            return Some(other.clone());
        }
        (Arith::Add, [a, b]) => Step::Distance(Distance::of(a)?.plus(&Distance::of(b)?, work)?),
        _ => return None,
    };
    step.if_it_fits(ty)
}

/// `centre` is a bit pattern of this type.
fn gap(operand: Operand, ty: Type, centre: u128, sign: Sign) -> Option<Step> {
    Gap::new(operand, ty.number(centre).try_into().ok()?, sign).map(Step::Gap)
}

/// Whether `a` is less than `b`, if their ranges tell. They do for the number that a search starts from.
fn is_less(ty: Type, a: &Symbol, b: &Symbol) -> Option<bool> {
    let range = |symbol: &Symbol| match *symbol {
        Symbol::Known(pattern) => Some(Range::new(ty.number(pattern), ty.number(pattern))),
        Symbol::Search(ref step) => step.range(),
        _ => None,
    };
    let (a, b) = (range(a)?, range(b)?);
    (a.high < b.low || a.low >= b.high).then_some(a.high < b.low)
}

/// Tells which of two compared values is the search so far, and which is the next candidate. The last
/// result is whether the candidate is `a`.
fn contest(a: &Symbol, b: &Symbol) -> Option<(Search, Distance, bool)> {
    let is_first = match (Distance::of(a), Distance::of(b)) {
        // Either will do, but each comparison of the two must choose alike.
        (Some(a), Some(b)) => a.coordinates() >= b.coordinates(),
        (a, _) => a.is_some(),
    };
    let (earlier, candidate) = if is_first { (b, a) } else { (a, b) };
    Some((Search::of(earlier)?, Distance::of(candidate)?, is_first))
}

/// The first of the options if the test is true, and otherwise the second.
pub(super) fn select(test: &Symbol, options: [&Symbol; 2], work: &mut usize) -> Option<Symbol> {
    let Symbol::Search(step) = test else { return None };
    let Step::Test(Test { earlier, candidate, wins_ties, if_won }) = &**step else { return None };
    let [won, lost] = if *if_won { options } else { [options[1], options[0]] };
    let search = earlier.with(candidate, work);
    let &Symbol::Known(label) = won else {
        let is_least = Distance::of(won)? == *candidate && Search::of(lost)? == *earlier;
        return is_least.then(|| Step::Least(search).into_symbol());
    };
    let patterns = match *lost {
        Symbol::Known(same) if same == label => return Some(Symbol::Known(label)),
        Symbol::Known(other) => {
            let count = earlier.distances.items().len();
            *work += count;
            Prefix::new(vec![(other, false); count])
        }
        Symbol::Search(ref step) => match &**step {
            Step::Label(labels) if labels.search == *earlier => labels.patterns.clone(),
            _ => return None,
        },
        _ => return None,
    };
    let patterns = patterns.with((label, *wins_ties), work);
    Some(Step::Label(Labels { search, patterns }).into_symbol())
}

/// Applies a function to each centre's label.
pub(super) fn relabel(
    step: &Step,
    new: impl Fn(u128) -> Option<u128>,
    work: &mut usize,
) -> Option<Symbol> {
    let Step::Label(Labels { search, patterns }) = step else { return None };
    let patterns = patterns.items();
    *work += patterns.len();
    let patterns = patterns.iter().map(|&(old, wins_ties)| Some((new(old)?, wins_ties)));
    let patterns: Vec<_> = patterns.collect::<Option<_>>()?;
    // So a check that no centre fails is known to pass.
    if patterns.iter().all(|label| label.0 == patterns[0].0) {
        return Some(Symbol::Known(patterns[0].0));
    }
    let labels = Labels { search: search.clone(), patterns: Prefix::new(patterns) };
    Some(Step::Label(labels).into_symbol())
}
