//! Assembles a job from the functions `map`, `reduce` and `finish`.

use std::rc::Rc;

use gatefold_ir::float::{FloatReduce, FloatSum};
use gatefold_ir::{Job, Kernel, Layout, PatternShape, Schema, assemble};

use crate::diagnostic::{Result, Span, error};
use crate::hir::Function;
use crate::items::{Item, Program, Syntax};
use crate::kernel::kernel;
use crate::laws::{JobCache, Subject, Verdict};
use crate::signature::{MAP, Signature, check_finish, signature};
use crate::ty::Ty;
use crate::{advice, columns, laws, limits};

const REDUCE: &str = "fn reduce(a: Value, b: Value) -> Value";

/// The parts of a [`crate::Compiled`] that come from the job's functions.
pub(crate) struct Assembled {
    pub job: Job,
    pub finish: Option<Kernel>,
    pub float_sums: Vec<FloatSum>,
    pub schema: Schema,
    pub verdict: Verdict,
}

pub(crate) fn job(program: &mut Program, cache: JobCache) -> Result<Assembled> {
    let (map, reduce) = (function(program, "map", MAP)?, function(program, "reduce", REDUCE)?);
    let Signature { splitter, input, wants_origin, table, key, value } = signature(program, &map)?;
    if !reduce.takes(&[value, value]) || reduce.result != *value {
        return Err(error(reduce.span, "`reduce` does not fit the values that `map` emits")
            .help(format!("write `{}`", REDUCE.replace("Value", &value.to_string()))));
    }

    let map_kernel = kernel(program, &map, limits::MAP_STEPS)?;
    if map_kernel.max_pairs() > limits::PAIRS_PER_RECORD {
        return Err(error(
            map.span,
            format!("`map` may emit more than {} pairs a record", limits::PAIRS_PER_RECORD),
        ));
    }
    let reduce_kernel = kernel(program, &reduce, limits::REDUCE_STEPS)?;
    let floats = FloatReduce::new(reduce_kernel).map_err(|_| advice::on_rounding(reduce.span))?;
    let (job, model) = assemble(splitter, &columns::key_types(key), &map_kernel, &floats.kernel);
    let local_keys = local_keys(program)?;
    let patterns = job.splitter.patterns().map(PatternShape::table);
    let job = Job {
        wants_origin,
        table: table.and_then(Ty::table_shape).or(patterns),
        local_keys,
        ..job
    };
    check_size(&job, &map)?;
    let unguarded = &model.unguarded;
    if unguarded.iter().any(|site| *site != unguarded[0]) {
        let fault = &mut program.faults[unguarded[0].0 as usize];
        fault.notes.push("or another check in `reduce` failed: they are not told apart".to_owned());
    }

    let (finish, printed) = match program.item("finish", Span::FILE)? {
        Some(Item::Function(finish)) => {
            check_finish(&finish, key, value)?;
            program.has_float_library = true;
            (Some(kernel(program, &finish, limits::MAP_STEPS)?), finish.result.clone())
        }
        _ => (None, value.clone()),
    };
    let mut schema = Schema {
        input,
        table: table.map(columns::table_columns).unwrap_or_default(),
        key: columns::columns(key, "key"),
        value: columns::columns(&printed, "value"),
    };
    columns::make_distinct(&mut schema.key, &mut schema.value);

    let subject = Subject {
        job: &job,
        model: &model,
        map: &map,
        reduce: &reduce,
        reduce_kernel: &floats.kernel,
        float_sums: &floats.sums,
        table,
    };
    let (verdict, monitored) = laws::enforce(program, &subject, cache)?;
    let (job, float_sums) = floats.complete(monitored.unwrap_or(job), &model);
    check_size(&job, &map)?;
    job.validate().map_err(|invalid| error(Span::FILE, format!("a bug in Gatefold: {invalid}")))?;
    Ok(Assembled { job, finish, float_sums, schema, verdict })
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

fn function(program: &mut Program, name: &str, signature: &str) -> Result<Rc<Function>> {
    match program.item(name, Span::FILE)? {
        Some(Item::Function(function)) => Ok(function),
        _ => Err(error(Span::FILE, format!("the job has no function `{name}`"))
            .help(format!("add `pub {signature}`"))),
    }
}

fn local_keys(program: &mut Program) -> Result<bool> {
    match (program.item("LOCAL_KEYS", Span::FILE)?, program.syntax("LOCAL_KEYS")) {
        (Some(Item::Const(constant)), _) if constant.ty == Ty::Bool => Ok(constant.leaves[0] == 1),
        (_, Some(Syntax::Const(ty, _))) => Err(error(ty, "`LOCAL_KEYS` is a `bool`")),
        _ => Ok(false),
    }
}
