//! Assembles a job from the functions `map`, `reduce` and `finish`.

use std::rc::Rc;

use gatefold_ir::float::{FloatReduce, FloatSum};
use gatefold_ir::text::TextField;
use gatefold_ir::{Job, Kernel, Layout, PatternShape, Schema, Splitter, assemble};

use crate::diagnostic::{Result, Span, error};
use crate::hir::Function;
use crate::items::{Item, Program, Syntax};
use crate::kernel::kernel;
use crate::laws::{JobCache, Subject, Verdict};
use crate::signature::{MAP, Output, Signature, check_finish, signature};
use crate::ty::Ty;
use crate::{advice, columns, laws, limits, read, rows, tables};

const REDUCE: &str = "fn reduce(a: Value, b: Value) -> Value";
const WITHOUT_REDUCE: &str =
    "or, to print rows in the input's order, give `map` an `&mut Rows<Row>` in place of its `Emit`";

/// The parts of a [`crate::Compiled`] that come from the job's functions.
pub(crate) struct Assembled {
    pub job: Job,
    pub finish: Option<Kernel>,
    pub float_sums: Vec<FloatSum>,
    pub finish_texts: Vec<TextField>,
    pub schema: Schema,
    pub verdict: Option<Verdict>,
}

/// `capacities` are those of the job's tables, if their files have been read.
pub(crate) fn job(
    program: &mut Program,
    capacities: &[usize],
    cache: JobCache,
) -> Result<Assembled> {
    let map = function(program, "map", &format!("add `pub {MAP}`"))?;
    let Signature { splitter, input, wants_origin, output } = signature(program, &map)?;
    let patterns = splitter.patterns().map(PatternShape::table);
    program.tables = tables::tables(&map, capacities)?;
    let tables = program.tables.iter().map(|table| table.shape.clone()).chain(patterns).collect();
    let mut schema = Schema { input, key: Vec::new(), value: Vec::new() };
    let (key, value) = match output {
        Output::Pairs { key, value } => (key, value),
        Output::Rows(row) => {
            rows::refuse_reducing(program)?;
            let (kernel, splitter) = map_kernel(program, &map, splitter)?;
            let job;
            (job, [schema.key, schema.value]) = rows::job(splitter, &kernel, row);
            let job = complete(Job { tables, ..job }, &map, &mut schema)?;
            return Ok(Assembled {
                job,
                finish: None,
                finish_texts: vec![],
                float_sums: vec![],
                schema,
                verdict: None,
            });
        }
    };
    let reduce = function(program, "reduce", &format!("add `pub {REDUCE}`;\n{WITHOUT_REDUCE}"))?;
    if !reduce.takes(&[value, value]) || reduce.result != *value {
        return Err(error(reduce.span, "`reduce` does not fit the values that `map` emits")
            .help(format!("write `{}`", REDUCE.replace("Value", &value.to_string()))));
    }

    let (map_kernel, splitter) = map_kernel(program, &map, splitter)?;
    let (reduce_kernel, _) = kernel(program, &reduce, limits::REDUCE_STEPS)?;
    let floats = FloatReduce::new(reduce_kernel).map_err(|_| advice::on_rounding(reduce.span))?;
    let (job, model) = assemble(splitter, &columns::key_types(key), &map_kernel, &floats.kernel);
    let local_keys = local_keys(program)?;
    let job = Job { wants_origin, tables, local_keys, ..job };
    check_size(&job, &map)?;
    let unguarded = &model.unguarded;
    if unguarded.iter().any(|site| *site != unguarded[0]) {
        let fault = &mut program.faults[unguarded[0].0 as usize];
        fault.notes.push("or another check in `reduce` failed: they are not told apart".to_owned());
    }

    (schema.key, schema.value) = (columns::columns(key, "key"), columns::columns(value, "value"));
    let (mut finish, mut finish_texts) = (None, Vec::new());
    if let Some(Item::Function(function)) = program.item("finish", Span::FILE)? {
        let row = check_finish(&function, key, value)?;
        program.has_float_library = true;
        let (own, key) = kernel(program, &function, limits::MAP_STEPS)?;
        finish_texts = key.texts;
        let (own, printed) = match row {
            Some(row) => rows::finish(&function, &own, row)?,
            None => (own, columns::columns(&function.result, "value")),
        };
        (finish, schema.value) = (Some(own), printed);
    }

    let subject = Subject {
        job: &job,
        model: &model,
        map: &map,
        reduce: &reduce,
        reduce_kernel: &floats.kernel,
        float_sums: &floats.sums,
    };
    let (verdict, monitored) = laws::enforce(program, &subject, cache)?;
    let (job, float_sums) = floats.complete(monitored.unwrap_or(job), &model);
    let job = complete(job, &map, &mut schema)?;
    Ok(Assembled { job, finish, finish_texts, float_sums, schema, verdict: Some(verdict) })
}

/// The kernel of `map`, and the splitter that also gives it what it asks about its record's `Str`s.
fn map_kernel(
    program: &mut Program,
    map: &Function,
    splitter: Splitter,
) -> Result<(Kernel, Splitter)> {
    let (kernel, rows) = kernel(program, map, limits::MAP_STEPS)?;
    if kernel.max_pairs() > limits::PAIRS_PER_RECORD {
        return Err(error(
            map.span,
            format!("`map` may emit more than {} pairs a record", limits::PAIRS_PER_RECORD),
        ));
    }
    Ok((kernel, if rows.texts.is_empty() { splitter } else { Splitter::TextRows(rows) }))
}

/// Checks the finished job, and gives its columns distinct names.
fn complete(mut job: Job, map: &Function, schema: &mut Schema) -> Result<Job> {
    columns::make_distinct(&mut schema.key, &mut schema.value);
    if map.parameters[0].ty.read_bases().is_some() {
        read::drop_unused_fields(&map.parameters[0].ty, &mut job, &mut schema.input);
    }
    check_size(&job, map)?;
    job.validate().map_err(|invalid| error(Span::FILE, format!("a bug in Gatefold: {invalid}")))?;
    Ok(job)
}

fn check_size(job: &Job, map: &Function) -> Result<()> {
    if job.record_pair_bytes() > limits::PAIR_BYTES_PER_RECORD {
        let most = limits::PAIR_BYTES_PER_RECORD >> 20;
        return Err(error(map.span, format!("`map` may emit more than {most} MiB a record")));
    }
    if Layout::packed(&job.key).bytes > limits::ITEM_BYTES {
        return Err(error(map.span, "this key is too large for a value with so many float sums")
            .help("make the key shorter"));
    }
    if Layout::packed(&job.accumulator).bytes > limits::ACCUMULATOR_BYTES {
        return Err(error(
            map.span,
            "this value is too large for `reduce` to be checked as it runs",
        )
        .help("emit its parts under several keys"));
    }
    Ok(())
}

fn function(program: &mut Program, name: &str, help: &str) -> Result<Rc<Function>> {
    match program.item(name, Span::FILE)? {
        Some(Item::Function(function)) => Ok(function),
        _ => Err(error(Span::FILE, format!("the job has no function `{name}`")).help(help)),
    }
}

fn local_keys(program: &mut Program) -> Result<bool> {
    match (program.item("LOCAL_KEYS", Span::FILE)?, program.syntax("LOCAL_KEYS")) {
        (Some(Item::Const(constant)), _) if constant.ty == Ty::Bool => Ok(constant.leaves[0] == 1),
        (_, Some(Syntax::Const(ty, _))) => Err(error(ty, "`LOCAL_KEYS` is a `bool`")),
        _ => Ok(false),
    }
}
