//! Runs `map` on an unknown record, to find each of its pairs as a formula.
//!
//! The table and the loops' counters are known, so most values are plain numbers. The run gives up
//! at the first operation whose result is no [`Symbol`], and at any check that could fail.

mod prefix;
mod search;

use std::ops;
use std::rc::Rc;

use gatefold_ir::{Arith, BinaryOp, Contents, Kernel, Op, Range, Type, UnaryOp, Value, eval};

use self::search::Step;
pub(crate) use self::search::{Labels, Search};
use super::factor::{Factor, number};
use super::products::NUMBER;
use crate::shape::Place;

/// The most nodes that are run and terms that are written. It bounds the time and the memory.
const MAX_WORK: usize = 1 << 22;

/// One leaf of a pair. Its value always fits the leaf's type.
#[derive(Clone)]
pub(crate) enum Formula {
    /// A bit pattern that no record changes.
    Known(u128),
    Factor(Factor),
    /// Both fit a [`NUMBER`].
    Product([Factor; 2]),
    /// A sum of factors, each times a weight. Both fit a [`NUMBER`].
    Sum(Rc<[(Factor, i64)]>),
    /// The least of the squared distances from the record to some centres.
    Least(Search),
    /// A bit pattern that depends only on which of those is nearest.
    Label(Labels),
}

/// The leaves of each pair that `map` emits. Every record emits the same number of them.
pub(super) fn pairs(
    map: &Kernel,
    memories: &[Place],
    table: &Contents,
) -> Option<Vec<Vec<Formula>>> {
    let (values, pairs) = (vec![Symbol::Known(0); map.nodes.len()], Vec::new());
    let mut trace = Trace { map, memories, table, values, pairs, work: 0, summary: None };
    trace.run(0..map.nodes.len())?;
    Some(trace.pairs)
}

/// What is known of a value. None of these has wrapped in the value's type.
#[derive(Clone)]
enum Symbol {
    Known(u128),
    Operand(Operand),
    /// An operand that is shifted left by so many bits, which drops its top bits.
    Shifted(Operand, u32),
    Product([Operand; 2]),
    Sum(Rc<[(Factor, i64)]>),
    /// A part of a search for the nearest centre.
    Search(Rc<Step>),
    /// A number that grows with the trips of the loop that is being summarised.
    Ramp(Ramp),
    /// That loop's variable.
    Total,
    /// That variable plus the loop's [`Summary::addend`].
    NextTotal,
}

/// The low bits of a value, read as a number of this type.
#[derive(Clone, Copy, PartialEq)]
struct Operand {
    source: Source,
    ty: Type,
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Input(usize),
    /// For each trip, an option of this [`Op::Pick`].
    Picked(Value, Ramp),
    /// For each trip, an entry of this memory.
    Loaded(usize, Ramp),
}

/// The number `first + step * trip`.
#[derive(Clone, Copy, PartialEq)]
struct Ramp {
    first: u64,
    step: u64,
}

/// A loop that adds up products is run once for all of its trips.
struct Summary {
    trips: u32,
    /// What each trip adds.
    addend: Option<[Operand; 2]>,
}

struct Trace<'a> {
    map: &'a Kernel,
    memories: &'a [Place],
    table: &'a Contents,
    values: Vec<Symbol>,
    pairs: Vec<Vec<Formula>>,
    work: usize,
    summary: Option<Summary>,
}

impl Trace<'_> {
    fn get(&self, value: Value) -> &Symbol {
        &self.values[value.index()]
    }

    fn spend(&mut self, work: usize) -> Option<()> {
        self.work = self.work.saturating_add(work);
        (self.work <= MAX_WORK).then_some(())
    }

    fn run(&mut self, mut nodes: ops::Range<usize>) -> Option<()> {
        self.spend(nodes.len())?;
        while let Some(at) = nodes.next() {
            match self.map.nodes[at].op {
                Op::Loop(trips) if self.summary.is_none() => {
                    nodes.start = self.run_loop(at, trips)? + 1;
                }
                _ => self.values[at] = self.evaluate(Value(at as u32))?,
            }
            // The steps of a search count their own work.
            self.spend(0)?;
        }
        Some(())
    }

    /// Runs the loop that opens at `start`, and returns where it closes.
    fn run_loop(&mut self, start: usize, trips: u32) -> Option<usize> {
        let (end, next) = self.map.loop_end(start);
        let (variables, body) = (start + 1..start + 1 + next.len(), start + 1 + next.len()..end);
        if let &[next] = next {
            self.summary = Some(Summary { trips, addend: None });
            let sum = self.summarise(start, body.clone(), next);
            self.summary = None;
            if let Some(sum) = sum {
                self.values[variables.start] = sum;
                return Some(end);
            }
        }
        self.run(variables.clone())?;
        for trip in 0..trips {
            self.spend(1)?;
            self.values[start] = Symbol::Known(trip.into());
            self.run(body.clone())?;
            let next = Vec::from_iter(next.iter().map(|&value| self.get(value).clone()));
            self.values[variables.clone()].clone_from_slice(&next);
        }
        Some(end)
    }

    /// The last value of a loop's only variable, if each trip adds a factor times an entry of the table.
    fn summarise(&mut self, start: usize, body: ops::Range<usize>, next: Value) -> Option<Symbol> {
        let first = self.evaluate(Value(start as u32 + 1))?;
        self.values[start] = Symbol::Ramp(Ramp { first: 0, step: 1 });
        self.values[start + 1] = Symbol::Total;
        self.run(body)?;
        let (Symbol::NextTotal, &Summary { trips, addend }) =
            (self.get(next), self.summary.as_ref()?)
        else {
            return None;
        };
        let [a, b] = addend?;
        let (factor, weight) = if matches!(a.source, Source::Loaded(..)) { (b, a) } else { (a, b) };
        let (Source::Picked(pick, option), Source::Loaded(memory, entry)) =
            (factor.source, weight.source)
        else {
            return None;
        };
        let Op::Pick(_, options) = self.map.op(pick) else { return None };
        self.spend(trips as usize)?;
        let mut terms = terms(&first)?;
        terms.reserve(trips as usize);
        for trip in 0..trips {
            let &Symbol::Operand(picked) = self.get(choose(options, option.at(trip))) else {
                return None;
            };
            let pattern = self.load(memory, entry.at(trip))?;
            terms.push((narrowed(picked, factor.ty)?.factor()?, weight_of(weight.ty, pattern)?));
        }
        sum(terms, self.map.ty(next))
    }

    fn evaluate(&mut self, value: Value) -> Option<Symbol> {
        let ty = self.map.ty(value);
        Some(match *self.map.op(value) {
            Op::Input(number) => Symbol::Operand(Operand { source: Source::Input(number), ty }),
            Op::Const(pattern) => Symbol::Known(pattern),
            Op::Carried(from) | Op::Final(from) => self.get(from).clone(),
            Op::Unary(op, a) => match (op, self.get(a)) {
                (_, &Symbol::Known(x)) => Symbol::Known(eval::unary(op, self.map.ty(a), ty, x)),
                (_, Symbol::Search(step)) => {
                    search::unary(op, self.map.ty(a), ty, &step.clone(), &mut self.work)?
                }
                (UnaryOp::Cast, symbol) => self.cast(symbol, ty)?,
                _ => return None,
            },
            Op::Binary(op, a, b) => {
                self.binary(op, self.map.ty(a), self.get(a).clone(), self.get(b).clone())?
            }
            Op::Select(test, a, b) => match self.known(test) {
                Some(truth) => self.get(if truth == 1 { a } else { b }).clone(),
                None => {
                    let [test, a, b] = [test, a, b].map(|value| &self.values[value.index()]);
                    search::select(test, [a, b], &mut self.work)?
                }
            },
            Op::Pick(index, ref options) => match *self.get(index) {
                Symbol::Ramp(ramp) => {
                    Symbol::Operand(Operand { source: Source::Picked(value, ramp), ty })
                }
                Symbol::Search(_) => {
                    self.relabel(index, |trace, at| trace.known(choose(options, at)))?
                }
                _ => self.get(choose(options, self.known(index)?)).clone(),
            },
            Op::Load(memory, index) => match *self.get(index) {
                Symbol::Ramp(ramp) => {
                    Symbol::Operand(Operand { source: Source::Loaded(memory, ramp), ty })
                }
                Symbol::Search(_) => self.relabel(index, |trace, at| trace.load(memory, at))?,
                _ => Symbol::Known(self.load(memory, self.known(index)?)?),
            },
            Op::Check(when, _) | Op::Emit(when, _) if self.known(when)? == 0 => Symbol::Known(0),
            Op::Emit(_, ref leaves) if self.summary.is_none() => {
                self.spend(leaves.len())?;
                let pair = leaves.iter().map(|&leaf| formula(self.get(leaf)));
                self.pairs.push(pair.collect::<Option<_>>()?);
                Symbol::Known(0)
            }
            Op::Check(..) | Op::Emit(..) | Op::Loop(_) | Op::EndLoop(_) => return None,
        })
    }

    fn known(&self, value: Value) -> Option<u128> {
        if let Symbol::Known(pattern) = *self.get(value) { Some(pattern) } else { None }
    }

    /// What a function makes of a value that depends only on which centre is nearest.
    fn relabel(
        &mut self,
        label: Value,
        new: impl Fn(&Self, u128) -> Option<u128>,
    ) -> Option<Symbol> {
        let (Symbol::Search(step), mut work) = (self.get(label), 0) else { return None };
        let symbol = search::relabel(step, |pattern| new(self, pattern), &mut work);
        self.spend(work).and(symbol)
    }

    /// Entries that the table lacks are zeros.
    fn load(&self, memory: usize, index: u128) -> Option<u128> {
        let place = self.memories.get(memory)?;
        let index = usize::try_from(index).ok().filter(|&index| index < place.entries);
        let entry = index.and_then(|index| self.table.get(memory)?.get(index));
        Some(entry.map_or(0, |entry| entry & place.first.ty.mask()))
    }

    fn cast(&self, symbol: &Symbol, ty: Type) -> Option<Symbol> {
        match *symbol {
            Symbol::Operand(operand) => narrowed(operand, ty).map(Symbol::Operand),
            Symbol::Product(operands) => product(operands, ty),
            Symbol::Sum(ref terms) => range(terms)?.fits(ty).then(|| symbol.clone()),
            Symbol::Ramp(ramp) => self.ramp(ramp, ty),
            _ => None,
        }
    }

    /// `ty` is the first operand's type.
    fn binary(&mut self, op: BinaryOp, ty: Type, a: Symbol, b: Symbol) -> Option<Symbol> {
        use Symbol::{Known, Operand, Ramp, Shifted};
        if let (&Known(a), &Known(b)) = (&a, &b) {
            return Some(Known(eval::binary(op, ty, a, b)));
        }
        if let Some(symbol) = search::binary(op, ty, [&a, &b], &mut self.work) {
            return Some(symbol);
        }
        match (op, a, b) {
            (BinaryOp::Wrapping(op) | BinaryOp::Exact(op), a, b) => self.arithmetic(op, ty, a, b),
            (BinaryOp::Overflows(op), a, b) => self.arithmetic(op, ty, a, b).map(|_| Known(0)),
            (BinaryOp::And, Operand(x), Known(mask)) | (BinaryOp::And, Known(mask), Operand(x)) => {
                let low = Type::unsigned(mask.count_ones().max(1));
                narrowed(x, low).filter(|_| low.mask() == mask && low.bits < ty.bits).map(Operand)
            }
            (BinaryOp::Shl, Operand(x), Known(by)) if by < u128::from(ty.bits) => {
                Some(Shifted(x, by as u32))
            }
            (BinaryOp::Shr, Shifted(x, by), Known(back)) if back == u128::from(by) => {
                narrowed(x, Type { bits: ty.bits - by, ..ty }).map(Operand)
            }
            (BinaryOp::Shl, ramp @ Ramp(_), Known(by)) if by < u128::from(ty.bits - 1) => {
                self.arithmetic(Arith::Mul, ty, ramp, Known(1 << by))
            }
            (BinaryOp::Lt, Ramp(ramp), Known(bound)) => {
                let trips = [0, self.summary.as_ref()?.trips - 1];
                let [first, last] = trips.map(|trip| eval::binary(op, ty, ramp.at(trip), bound));
                (first == last).then_some(Known(first))
            }
            _ => None,
        }
    }

    /// The result, if it cannot overflow. For a loop's variable, [`Trace::summarise`] checks that.
    fn arithmetic(&mut self, op: Arith, ty: Type, a: Symbol, b: Symbol) -> Option<Symbol> {
        use Symbol::{Known, Operand, Product, Total};
        match (op, a, b) {
            (Arith::Sub, ..) => None,
            (_, Symbol::Ramp(Ramp { first, step }), Known(by))
            | (_, Known(by), Symbol::Ramp(Ramp { first, step })) => {
                let by = u64::try_from(ty.number(by)).ok()?;
                let ramp = match op {
                    Arith::Mul => {
                        Ramp { first: first.checked_mul(by)?, step: step.checked_mul(by)? }
                    }
                    _ => Ramp { first: first.checked_add(by)?, step },
                };
                self.ramp(ramp, ty)
            }
            (Arith::Mul, Operand(a), Operand(b)) => product([a, b], ty),
            (Arith::Mul, Operand(x), Known(weight)) | (Arith::Mul, Known(weight), Operand(x)) => {
                sum(vec![(x.factor()?, weight_of(ty, weight)?)], ty)
            }
            (Arith::Add, Total, Product(addend)) | (Arith::Add, Product(addend), Total) => {
                (*self.summary.as_mut()?.addend.get_or_insert(addend) == addend)
                    .then_some(Symbol::NextTotal)
            }
            (Arith::Add, a, b) => {
                let terms = [terms(&a)?, terms(&b)?].concat();
                self.spend(terms.len())?;
                sum(terms, ty)
            }
            (Arith::Mul, ..) => None,
        }
    }

    fn ramp(&self, ramp: Ramp, ty: Type) -> Option<Symbol> {
        let last = ramp.at(self.summary.as_ref()?.trips - 1);
        Range::new(0, last).fits(ty).then_some(Symbol::Ramp(ramp))
    }
}

impl Ramp {
    fn at(self, trip: u32) -> u128 {
        u128::from(self.first) + u128::from(self.step) * u128::from(trip)
    }
}

impl Operand {
    /// The operand as a factor that fits a [`NUMBER`].
    fn factor(self) -> Option<Factor> {
        let Source::Input(input) = self.source else { return None };
        holds(NUMBER, self.ty).then_some(Factor { input, ty: self.ty })
    }
}

/// What [`Op::Pick`] chooses.
fn choose(options: &[Value], index: u128) -> Value {
    options[index.min(options.len() as u128 - 1) as usize]
}

/// Whether every number of the `inner` type is one of the `outer`.
fn holds(outer: Type, inner: Type) -> bool {
    match (outer.signed, inner.signed) {
        (true, false) => outer.bits > inner.bits,
        (false, true) => false,
        _ => outer.bits >= inner.bits,
    }
}

/// The operand after a cast to this type.
fn narrowed(operand: Operand, ty: Type) -> Option<Operand> {
    match holds(ty, operand.ty) {
        true => Some(operand),
        false => (ty.bits <= operand.ty.bits).then_some(Operand { ty, ..operand }),
    }
}

/// The low bits of a pattern as a number of this type, if that fits a [`NUMBER`].
fn weight_of(ty: Type, pattern: u128) -> Option<i64> {
    let weight = match ty.signed {
        true => i64::try_from(ty.sign_extend(pattern)),
        false => i64::try_from(pattern & ty.mask()),
    };
    weight.ok().filter(|&weight| number(NUMBER, weight as u64) == weight)
}

fn product([a, b]: [Operand; 2], ty: Type) -> Option<Symbol> {
    let range = Range::of(a.ty).apply(Arith::Mul, Range::of(b.ty));
    range.fits(ty).then_some(Symbol::Product([a, b]))
}

fn terms(symbol: &Symbol) -> Option<Vec<(Factor, i64)>> {
    match symbol {
        Symbol::Known(0) => Some(Vec::new()),
        Symbol::Sum(terms) => Some(terms.to_vec()),
        _ => None,
    }
}

fn sum(terms: Vec<(Factor, i64)>, ty: Type) -> Option<Symbol> {
    range(&terms)?.fits(ty).then(|| Symbol::Sum(terms.into()))
}

/// A range that holds the sum of any of the terms, unless it would exceed 128 bits.
fn range(terms: &[(Factor, i64)]) -> Option<Range> {
    let (mut low, mut high) = (0i128, 0i128);
    for &(Factor { ty, .. }, weight) in terms {
        let least = -(i64::from(ty.signed) << (ty.bits - 1));
        let [a, b] =
            [least, least + ((1 << ty.bits) - 1)].map(|x| i128::from(x) * i128::from(weight));
        (low, high) = (low.checked_add(a.min(b))?, high.checked_add(a.max(b))?);
    }
    Some(Range::new(low, high))
}

fn formula(symbol: &Symbol) -> Option<Formula> {
    Some(match *symbol {
        Symbol::Known(pattern) => Formula::Known(pattern),
        Symbol::Operand(Operand { source: Source::Input(input), ty }) if ty.bits <= 64 => {
            Formula::Factor(Factor { input, ty })
        }
        Symbol::Product([a, b]) => Formula::Product([a.factor()?, b.factor()?]),
        Symbol::Sum(ref terms) => Formula::Sum(terms.clone()),
        Symbol::Search(ref step) => step.formula()?,
        _ => return None,
    })
}
