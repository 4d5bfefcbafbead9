//! Looks for a witness by asking the solver for records. This finds the faults that need one value
//! in billions, which no trial meets.

use gatefold_ir::{BinaryOp, Builder, Interpreter, Job, Kernel, Op, Type, Unroll, Value};

use self::Recipe::{Many, One, Two};
use super::law::Law;
use super::witness::{Operand, Provenance, Replay, Scene, Witness};
use super::{MOST_STEPS, records};
use crate::solver::{Answer, Budget, Domain, solve};
use crate::ty::Ty;

/// Each question has a budget of its own, so that a hard one does not starve the rest.
const BUDGET: u64 = 1_500_000;
/// The type of the number of times that a record is repeated.
const COPIES: Type = Type::unsigned(20);

/// What an operand is made of.
#[derive(Clone, Copy, PartialEq)]
enum Recipe {
    /// One record's value.
    One,
    /// The values of two records.
    Two,
    /// One record's, and any number of copies of another's.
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

/// `suspects` are the leaves of the accumulator that may differ.
pub(super) fn search(scene: &Scene, suspects: &[usize]) -> Option<Witness> {
    let job = scene.job;
    if job.map.steps().max(job.reduce.steps()) > MOST_STEPS {
        return None;
    }
    let emitter = emitter(job);
    // No two records have one origin.
    let may_repeat =
        !job.wants_origin && job.reduce.steps() * 2 * u64::from(COPIES.bits) <= MOST_STEPS;
    let mut questions =
        QUESTIONS.into_iter().filter(|(_, recipes)| may_repeat || !recipes.contains(&Many));
    questions.find_map(|(law, recipes)| {
        let question = Question::new(scene, &emitter).ask(law, recipes, suspects);
        let domains = vec![Domain::Whole; question.inputs.len()];
        match solve(&question, &domains, &mut Budget(BUDGET)) {
            Answer::Found(inputs) => replay(scene, &question, &inputs, law),
            Answer::Impossible | Answer::Unknown => None,
        }
    })
}

/// A kernel that takes what `map` does, and then the number of one of its emits. It returns whether
/// `map` emits that pair without a fault, and then the pair.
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
            // The first emit stands for every number that no later one has.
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
    let is_sound = build.not(faults);
    result[0] = build.and(result[0], is_sound);
    build.finish(result)
}

/// A kernel under construction, whose inputs are the table's rows and then the solver's other choices.
struct Question<'a> {
    scene: &'a Scene<'a>,
    emitter: &'a Kernel,
    build: Builder,
    /// What must all be true of a witness.
    conditions: Vec<Value>,
    table: Vec<Value>,
    /// The key that the first record emits.
    key: Option<Vec<Value>>,
    origins: Vec<Vec<Value>>,
}

impl<'a> Question<'a> {
    fn new(scene: &'a Scene, emitter: &'a Kernel) -> Self {
        let (mut build, rows) = (Builder::default(), Ty::Tuple(scene.rows.into()));
        let table = build.inputs(&rows.leaves());
        let conditions = vec![records::is_valid(&mut build, &rows, &table)];
        Question { scene, emitter, build, conditions, table, key: None, origins: Vec::new() }
    }

    /// The kernel that returns whether its inputs break the law. For each operand it also returns
    /// how many more terms than one it has, its first record, and its accumulator.
    fn ask(mut self, law: Law, recipes: &[Recipe], suspects: &[usize]) -> Kernel {
        let (mut operands, mut described) = (Vec::new(), Vec::new());
        for &recipe in recipes {
            let (record, first) = self.emitted();
            let (more, accumulator) = self.grown(first, recipe);
            described.extend([&[more], &record[..], &accumulator].concat());
            operands.push(accumulator);
        }
        let sides = law.sides(&operands, |a, b| self.fold(a, b));
        let Question { scene, mut build, mut conditions, origins, .. } = self;
        conditions.push(records::are_origins(&mut build, scene.record, &origins));
        conditions.extend(operands.iter().map(|operand| finalizes(&mut build, scene.job, operand)));
        let [left, right] = sides.each_ref().map(|side| finalizes(&mut build, scene.job, side));
        conditions.push(build.or(left, right));
        let [left, right] =
            sides.map(|side| Vec::from_iter(suspects.iter().map(|&leaf| side[leaf])));
        conditions.push(build.differ(&left, &right));
        let broken = build.all(&conditions);
        build.finish([vec![broken], described].concat())
    }

    /// A new record, and an accumulator that it emits under the same key as the others.
    fn emitted(&mut self) -> (Vec<Value>, Vec<Value>) {
        let (Scene { job, record: ty, .. }, build) = (self.scene, &mut self.build);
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

    /// How many values the recipe folds into an accumulator, and the result.
    fn grown(&mut self, mut total: Vec<Value>, recipe: Recipe) -> (Value, Vec<Value>) {
        let copies = match recipe {
            One => return (self.build.constant(COPIES, 0), total),
            Two => self.build.constant(Type::BOOL, 1),
            Many => self.build.input(COPIES),
        };
        // Each bit of the number stands for twice as many copies as the one below.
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
        self.build.inline(&self.scene.job.reduce, &[a, b].concat(), Unroll::All)
    }
}

/// Whether an accumulator passes the checks on a total.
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

/// The witness in the solver's answer, if the interpreter agrees that it is one.
fn replay(scene: &Scene, question: &Kernel, inputs: &[u128], law: Law) -> Option<Witness> {
    let (job, mut interpreter) = (scene.job, Interpreter::new(question));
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
    let table = &inputs[..scene.rows.iter().map(|row| row.leaves().len()).sum()];
    Replay::new(job).witness(law, &Vec::from_iter(&operands), table)
}
