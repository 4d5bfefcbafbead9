//! Looks for a witness by asking the solver for records. This finds the faults that need one value
//! in billions, which no random trial would hit.

use gatefold_ir::{BinaryOp, Builder, Interpreter, Job, Kernel, Op, Type, Unroll, Value};

use self::Recipe::{Many, One, Two};
use super::law::Law;
use super::witness::{Operand, Provenance, Replay, SearchSpace, Witness};
use super::{MAX_STEPS, records};
use crate::solver::{Answer, Budget, Domain, solve};
use crate::ty::Ty;

/// Each question has a budget of its own, so that a hard one does not starve the rest.
const BUDGET: u64 = 1_500_000;
/// The type of the number of times that a record is repeated.
const COPIES: Type = Type::unsigned(20);

/// How an operand is built from emitted values.
#[derive(Clone, Copy, PartialEq)]
enum Recipe {
    /// One record's value.
    One,
    /// The values of two records.
    Two,
    /// One record's value, folded with any number of copies of another's.
    Many,
}

const QUESTIONS: [(Law, &[Recipe]); 6] = [
    (Law::Commutative, &[One, One]),
    (Law::Associative, &[One, One, One]),
    (Law::Commutative, &[Two, Two]),
    (Law::Associative, &[Two, One, One]),
    (Law::Commutative, &[Many, One]),
    (Law::Associative, &[Many, One, One]),
];

/// Asks the solver for a witness. `suspects` are the leaves of the accumulator that may differ.
pub(super) fn search(space: &SearchSpace, suspects: &[usize]) -> Option<Witness> {
    let job = space.job;
    if job.map.steps().max(job.reduce.steps()) > MAX_STEPS {
        return None;
    }
    let emitter = emitter(job);
    // A record cannot repeat if `map` sees its origin, as no two records have the same one.
    let may_repeat =
        !job.wants_origin && job.reduce.steps() * 2 * u64::from(COPIES.bits) <= MAX_STEPS;
    let mut questions =
        QUESTIONS.into_iter().filter(|(_, recipes)| may_repeat || !recipes.contains(&Many));
    questions.find_map(|(law, recipes)| {
        let question = Question::new(space, &emitter).ask(law, recipes, suspects);
        let domains = vec![Domain::Whole; question.inputs.len()];
        match solve(&question, &domains, &mut Budget(BUDGET)) {
            Answer::Found(inputs) => replay(space, &question, &inputs, law),
            Answer::Impossible | Answer::Unknown => None,
        }
    })
}

/// Builds a kernel that takes the inputs of `map`, and then the index of one of its emits. It
/// returns whether `map` emits that pair without a fault, and then the pair.
fn emitter(job: &Job) -> Kernel {
    let mut build = Builder::default();
    let (arguments, chosen) = (build.inputs(&job.map.inputs), build.input(Type::U32));
    let types = [&[Type::BOOL], &job.key[..], &job.accumulator].concat();
    let mut result = Vec::from_iter(types.into_iter().map(|ty| build.constant(ty, 0)));
    let (mut faults, mut emits) = (Vec::new(), 0u32);
    build.inline_with(&job.map, &arguments, Unroll::All, &mut |build, _, op, ty| match op {
        Op::Check(failed, _) => {
            faults.push(failed);
            failed
        }
        Op::Emit(when, pair) => {
            // The first emit is the default, for every index that selects no later one.
            let is_chosen = if emits == 0 {
                build.truth(true)
            } else {
                build.with_number(BinaryOp::Eq, chosen, emits)
            };
            for (leaf, own) in result.iter_mut().zip([vec![when], pair].concat()) {
                *leaf = build.select(is_chosen, own, *leaf);
            }
            emits += 1;
            when
        }
        op => build.add(op, ty),
    });
    let faults = build.any(&faults);
    let is_valid = build.not(faults);
    result[0] = build.and(result[0], is_valid);
    build.finish(result)
}

/// A kernel under construction, whose inputs are the table's rows and then the solver's other choices.
struct Question<'a> {
    space: &'a SearchSpace<'a>,
    emitter: &'a Kernel,
    build: Builder,
    /// The conditions that a witness must meet.
    conditions: Vec<Value>,
    table: Vec<Value>,
    /// The key that the first record emits.
    key: Option<Vec<Value>>,
    origins: Vec<Vec<Value>>,
}

impl<'a> Question<'a> {
    fn new(space: &'a SearchSpace, emitter: &'a Kernel) -> Self {
        let (mut build, rows) = (Builder::default(), Ty::Tuple(space.rows.into()));
        let table = build.inputs(&rows.leaves());
        let conditions = vec![records::is_valid(&mut build, &rows, &table)];
        Question { space, emitter, build, conditions, table, key: None, origins: Vec::new() }
    }

    /// Builds the kernel that returns whether its inputs break the law. For each operand it also
    /// returns its number of terms minus one, its first record, and its accumulator.
    fn ask(mut self, law: Law, recipes: &[Recipe], suspects: &[usize]) -> Kernel {
        let (mut operands, mut described) = (Vec::new(), Vec::new());
        for &recipe in recipes {
            let (record, first) = self.emitted();
            let (more, accumulator) = self.fold_in_more(first, recipe);
            described.extend([&[more], &record[..], &accumulator].concat());
            operands.push(accumulator);
        }
        let sides = law.sides(&operands, |a, b| self.fold(a, b));
        let Question { space, mut build, mut conditions, origins, .. } = self;
        conditions.push(records::are_origins(&mut build, space.record, &origins));
        conditions.extend(operands.iter().map(|operand| finalizes(&mut build, space.job, operand)));
        let [left, right] = sides.each_ref().map(|side| finalizes(&mut build, space.job, side));
        conditions.push(build.or(left, right));
        let [left, right] =
            sides.map(|side| Vec::from_iter(suspects.iter().map(|&leaf| side[leaf])));
        conditions.push(build.differ(&left, &right));
        let broken = build.all(&conditions);
        build.finish([vec![broken], described].concat())
    }

    /// Adds a record, and returns it with an accumulator that it emits under the same key as the
    /// others.
    fn emitted(&mut self) -> (Vec<Value>, Vec<Value>) {
        let (SearchSpace { job, record: ty, .. }, build) = (self.space, &mut self.build);
        let (record, chosen) = (build.inputs(&job.record()), build.input(Type::U32));
        let arguments = [&record[..], &self.table, &[chosen]].concat();
        let result = build.inline(self.emitter, &arguments, Unroll::All);
        let (key, accumulator) = result[1..].split_at(job.key.len());
        let is_other_key = build.differ(key, self.key.get_or_insert_with(|| key.to_vec()));
        self.conditions.extend([
            result[0],
            build.not(is_other_key),
            records::is_valid(build, ty, &record),
        ]);
        self.origins.extend(job.wants_origin.then(|| record[ty.leaves().len()..].to_vec()));
        (record, accumulator.to_vec())
    }

    /// Folds the recipe's further values into `total`. Returns how many there are, and the result.
    fn fold_in_more(&mut self, mut total: Vec<Value>, recipe: Recipe) -> (Value, Vec<Value>) {
        let copies = match recipe {
            One => return (self.build.constant(COPIES, 0), total),
            Two => self.build.constant(Type::BOOL, 1),
            Many => self.build.input(COPIES),
        };
        // Each bit of `copies` stands for twice as many copies as the bit below, as in
        // square-and-multiply.
        let mut power = self.emitted().1;
        for bit in 0..self.build.ty(copies).bits {
            let (is_set, more) =
                (self.build.extract(copies, bit, Type::BOOL), self.fold(&total, &power));
            for (leaf, more) in total.iter_mut().zip(more) {
                *leaf = self.build.select(is_set, more, *leaf);
            }
            power = self.fold(&power, &power);
        }
        (copies, total)
    }

    fn fold(&mut self, a: &[Value], b: &[Value]) -> Vec<Value> {
        self.build.inline(&self.space.job.reduce, &[a, b].concat(), Unroll::All)
    }
}

/// Builds the test of whether an accumulator passes the checks in `finalize`.
fn finalizes(build: &mut Builder, job: &Job, accumulator: &[Value]) -> Value {
    let mut passed = Vec::new();
    build.inline_with(&job.finalize, accumulator, Unroll::All, &mut |build, _, op, ty| match op {
        Op::Check(failed, _) => {
            passed.push(build.not(failed));
            failed
        }
        op => build.add(op, ty),
    });
    build.all(&passed)
}

/// Extracts the witness from the solver's answer, if the interpreter confirms it.
fn replay(space: &SearchSpace, question: &Kernel, inputs: &[u128], law: Law) -> Option<Witness> {
    let (job, mut interpreter) = (space.job, Interpreter::new(question));
    let [1, described @ ..] = interpreter.call(inputs).ok()? else { return None };
    let operand = |leaves: &[u128]| {
        let (record, accumulator) = leaves[1..].split_at(job.record().len());
        let provenance = match leaves[0] {
            0 => Provenance::Emitted(record.to_vec()),
            more => Provenance::Folded(1 + more as u64),
        };
        Operand { accumulator: accumulator.to_vec(), provenance }
    };
    let operands = Vec::from_iter(described.chunks(described.len() / law.operands()).map(operand));
    let table = &inputs[..space.rows.iter().map(|row| row.leaves().len()).sum()];
    Replay::new(job).witness(law, &Vec::from_iter(&operands), table)
}
