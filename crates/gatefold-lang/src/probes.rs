//! Turns what a kernel asks about its `Str`s into the probes that its splitter gives it.
//!
//! While a function is lowered, a `Str` is a number that says which text it is: one of the job's
//! strings, or a field of the first parameter. So it can be chosen, stored and carried through loops as
//! any integer is. A method call becomes a *request*: a load at that number from a memory that stands
//! for the probe. Afterwards it is known which texts can reach each request, and the load is replaced:
//!
//! ```text
//! (if urgent { row.subject } else { Str::new("none") }).len()
//!     =>  load(length, select(urgent, FIELD, 1))  =>  select(urgent, subject_length, 4)
//! ```

use std::collections::{BTreeMap, BTreeSet};

use gatefold_ir::text::{PatternError, Probe, Test, TextField, TextRows};
use gatefold_ir::{
    BinaryOp, Builder, ColumnKind, I256, Kernel, Op, Type, Unroll, Value, optimise, ranges,
};

use crate::columns::input_columns;
use crate::items::Program;
use crate::ty::Ty;

/// The memory of the first request, which is far beyond those of any table.
const FIRST_REQUEST: usize = 1 << 30;
/// A field's number is its leaf plus this, which is far beyond the numbers of the job's strings.
const FIRST_FIELD: u128 = 1 << 31;

/// The texts that a field may have in the search for a witness against `reduce`, by its leaf's value.
pub(crate) const SAMPLES: [&str; 4] = ["", "a", "b", "ab"];

/// What a kernel can ask about a text.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Question {
    Probe(Probe),
    /// See [`TextField::code`].
    Code,
}

/// All that a job's kernels have asked about texts.
#[derive(Default)]
pub(crate) struct Requests {
    /// For each request's memory, the question and which leaf of its answer.
    asked: Vec<(Question, usize)>,
    /// The numbers of the strings that `Str::new` was given.
    pub literals: BTreeSet<u128>,
}

impl Requests {
    /// Asks for a probe of a text.
    pub fn probe(&mut self, build: &mut Builder, text: Value, probe: Probe) -> Vec<Value> {
        self.ask(build, text, &probe.leaves(), Question::Probe(probe))
    }

    /// Turns a value into the key that a `Map` has for it, in which each `Str` is its code.
    pub fn with_codes(&mut self, build: &mut Builder, ty: &Ty, value: &[Value]) -> Vec<Value> {
        let mut key = value.to_vec();
        for leaf in ty.long_texts() {
            key[leaf] = self.ask(build, value[leaf], &[Type::U32], Question::Code)[0];
        }
        key
    }

    fn ask(
        &mut self,
        build: &mut Builder,
        text: Value,
        types: &[Type],
        question: Question,
    ) -> Vec<Value> {
        let first =
            self.asked.iter().position(|(known, _)| *known == question).unwrap_or_else(|| {
                self.asked.extend((0..types.len()).map(|leaf| (question.clone(), leaf)));
                self.asked.len() - types.len()
            });
        let load = |(request, &ty)| build.add(Op::Load(FIRST_REQUEST + request, text), ty);
        (first..).zip(types).map(load).collect()
    }

    /// Checks a test, unless it has been asked for before.
    pub fn check(&self, test: &Test) -> Result<(), PatternError> {
        let question = Question::Probe(Probe::Test(test.clone()));
        let is_known = self.asked.iter().any(|(known, _)| *known == question);
        if is_known { Ok(()) } else { Test::check_all([test].into_iter()) }
    }

    /// The question, the leaf of its answer and the text, if an operation is a request.
    fn of(&self, op: &Op) -> Option<(&Question, usize, Value)> {
        let Op::Load(memory, text) = *op else { return None };
        let (question, leaf) = &self.asked[memory.checked_sub(FIRST_REQUEST)?];
        Some((question, *leaf, text))
    }
}

/// Gives the `Str`s among the leaves of a function's first parameter their numbers. With `samples`,
/// each is the one of [`SAMPLES`] that its input chooses.
pub(crate) fn number_fields(
    program: &mut Program,
    build: &mut Builder,
    ty: &Ty,
    leaves: &mut [Value],
    samples: bool,
) {
    let texts = ty.long_texts();
    for &leaf in &texts {
        leaves[leaf] = if samples {
            let numbers = SAMPLES.map(|text| program.string(text.to_owned()) as u128);
            program.requests.literals.extend(numbers);
            let options = numbers.map(|number| build.constant(Type::U32, number));
            build.add(Op::Pick(leaves[leaf], options.to_vec()), Type::U32)
        } else {
            build.constant(Type::U32, FIRST_FIELD + leaf as u128)
        };
    }
    // The payload of `None` is all zeros, and 0 is the number of the empty string.
    for (_, at) in ty.nested().into_iter().filter(|(part, _)| matches!(part, Ty::Option(_))) {
        for leaf in texts.iter().copied().filter(|leaf| at.contains(leaf)) {
            let empty = build.constant(Type::U32, 0);
            leaves[leaf] = build.select(leaves[at.start], leaves[leaf], empty);
        }
    }
}

/// Replaces the requests of a constant's kernel, which has no fields.
pub(crate) fn resolve_constant(program: &Program, kernel: Kernel) -> Kernel {
    resolve(program, kernel, &Ty::unit(), false).0
}

/// The leaves that answer each question about each text, by its number.
type Answers<'q> = BTreeMap<(u128, &'q Question), Vec<Value>>;

/// Replaces a kernel's requests. `first` is the type of its first parameter, whose leaves are followed
/// by the answers about its fields. Returns the kernel, and that parameter's leaves and texts.
pub(crate) fn resolve(
    program: &Program,
    kernel: Kernel,
    first: &Ty,
    samples: bool,
) -> (Kernel, TextRows) {
    let field = |leaf| TextField { leaf, ..TextField::default() };
    let texts = first.long_texts().into_iter().map(field).collect();
    let mut rows = TextRows { leaves: first.leaves(), texts, ..TextRows::default() };
    let requests = &program.requests;
    if !kernel.nodes.iter().any(|node| requests.of(&node.op).is_some()) {
        return (kernel, rows);
    }
    // Unrolling leaves fewer texts that a request could be about.
    let kernel = optimise(&kernel, Unroll::Short);
    let fields = rows.texts.iter().filter(|_| !samples).map(number_of);
    let all = BTreeSet::from_iter(fields.chain(requests.literals.iter().copied()).chain([0]));
    let sources = sources(&kernel, requests, &all);
    let mut asked = BTreeSet::new();
    for (question, _, text) in kernel.nodes.iter().filter_map(|node| requests.of(&node.op)) {
        asked.extend(sources[&text].iter().map(|&number| (number, question)));
    }

    let mut build = Builder::default();
    let mut arguments = build.inputs(&rows.leaves);
    let mut answers = answer_for_fields(&mut build, &mut rows, first, &asked);
    arguments.extend(build.inputs(&kernel.inputs[arguments.len()..]));
    for &(number, question) in asked.iter().filter(|&&(number, _)| number < FIRST_FIELD) {
        let string = &program.strings[number as usize];
        let (types, patterns) = match question {
            Question::Probe(probe) => (probe.leaves(), probe.compile().apply(string.as_bytes())),
            // In the search for a witness, a table's key is also one of the samples.
            Question::Code if samples => (
                vec![Type::U32],
                vec![SAMPLES.iter().take_while(|&it| it != string).count() as u128],
            ),
            Question::Code => {
                rows.looked_up_literals.push(string.clone());
                (vec![Type::U32], vec![rows.looked_up_literals.len() as u128])
            }
        };
        let leaves = types.into_iter().zip(patterns).map(|(ty, it)| build.constant(ty, it));
        answers.insert((number, question), leaves.collect());
    }

    let mut copy = |build: &mut Builder, old, op, ty| {
        let (Some((question, leaf, text)), Some((.., old_text))) =
            (requests.of(&op), requests.of(kernel.op(old)))
        else {
            return build.add(op, ty);
        };
        let case = |&number: &u128| {
            (build.with_number(BinaryOp::Eq, text, number), answers[&(number, question)][leaf])
        };
        let cases = Vec::from_iter(sources[&old_text].iter().map(case));
        build.select_first(&cases)
    };
    let outputs = build.inline_with(&kernel, &arguments, Unroll::Short, &mut copy);
    (build.finish(outputs), rows)
}

fn number_of(field: &TextField) -> u128 {
    FIRST_FIELD + field.leaf as u128
}

/// Gives the fields the codes and the probes that were asked for, and adds the inputs for those.
fn answer_for_fields<'q>(
    build: &mut Builder,
    rows: &mut TextRows,
    ty: &Ty,
    asked: &BTreeSet<(u128, &'q Question)>,
) -> Answers<'q> {
    let mut answers = Answers::new();
    for field in &mut rows.texts {
        if asked.contains(&(number_of(field), &Question::Code)) {
            field.code = Some(rows.leaves.len());
            rows.leaves.push(Type::U32);
            answers.insert((number_of(field), &Question::Code), vec![build.input(Type::U32)]);
        }
    }
    let columns = input_columns(ty, "text").into_iter().filter(|it| it.kind == ColumnKind::Str);
    for (field, column) in rows.texts.iter_mut().zip(columns) {
        let own = number_of(field);
        for &(_, question) in asked.iter().filter(|&&(number, _)| number == own) {
            let Question::Probe(probe) = question else { continue };
            let leaves = build.inputs(&probe.leaves());
            let name = format!("{}_{}", column.name, word_for(probe));
            leaves.iter().for_each(|&leaf| build.name(leaf, &name));
            answers.insert((own, question), leaves);
            field.needs_ascii |= probe.test().is_some_and(Test::needs_ascii);
            field.probes.push(probe.clone());
        }
    }
    answers
}

/// For each text that a request is about, the numbers among `all` that it may have. There is at least one.
fn sources(
    kernel: &Kernel,
    requests: &Requests,
    all: &BTreeSet<u128>,
) -> BTreeMap<Value, BTreeSet<u128>> {
    let known = ranges(kernel);
    let numbers_of = |text: Value| {
        let (mut numbers, mut seen, mut waiting) = (BTreeSet::new(), BTreeSet::new(), vec![text]);
        while let Some(value) = waiting.pop() {
            match kernel.op(value) {
                _ if !seen.insert(value) => {}
                &Op::Select(_, a, b) => waiting.extend([a, b]),
                Op::Pick(_, options) => waiting.extend(options),
                _ => {
                    let range = known[value.index()];
                    numbers.extend(
                        all.iter()
                            .filter(|&&it| (range.low..=range.high).contains(&I256::from(it))),
                    );
                }
            }
        }
        // Only code that is never reached can have a text with no number.
        if numbers.is_empty() { BTreeSet::from([0]) } else { numbers }
    };
    let texts = kernel.nodes.iter().filter_map(|node| Some(requests.of(&node.op)?.2));
    BTreeSet::from_iter(texts).into_iter().map(|text| (text, numbers_of(text))).collect()
}

/// Names a probe's result in generated code.
fn word_for(probe: &Probe) -> &'static str {
    match probe {
        Probe::Length => "length",
        Probe::Prefix(_) => "prefix",
        Probe::Key => "key",
        Probe::Test(_) => "test",
    }
}
