//! Makes a job of the functions `map` and `reduce`.

use std::rc::Rc;

use gatefold_ir::{Builder, Job, Kernel, Layout, Schema, Splitter, WordRule, assemble};

use crate::diagnostic::{Result, Span, error, unsupported};
use crate::hir::{Function, Parameter};
use crate::items::{Item, Program, Syntax};
use crate::ty::Ty;
use crate::{columns, laws, limits, lower};

const MAP: &str = "fn map(record: Record, out: &mut Emit<Key, Value>)";
const REDUCE: &str = "fn reduce(a: Value, b: Value) -> Value";

pub(crate) fn job(program: &mut Program) -> Result<(Job, Schema)> {
    if let Some(Syntax::Function(finish, _)) = program.syntax("finish") {
        return Err(unsupported(
            &finish.ident,
            "`finish`",
            "print the totals, and derive the rest from them",
        ));
    }
    let (map, reduce) = (function(program, "map", MAP)?, function(program, "reduce", REDUCE)?);
    let (record, out, pair) = match &map.parameters[..] {
        [record, out @ Parameter { ty: Ty::Emit(pair), borrowed: Some(_), .. }]
            if map.result == Ty::unit() =>
        {
            (record, out, pair.parts())
        }
        _ => {
            return Err(
                error(map.span, "`map` has the wrong signature").help(format!("write `{MAP}`"))
            );
        }
    };
    let (key, value) = (pair[0], pair[1]);
    let splitter = splitter(record)?;
    check_pair(key, value, out.span)?;
    let takes_value =
        |parameter: &Parameter| parameter.ty == *value && parameter.borrowed.is_none();
    if reduce.parameters.len() != 2
        || !reduce.parameters.iter().all(takes_value)
        || reduce.result != *value
    {
        return Err(error(reduce.span, "`reduce` does not fit the values that `map` emits")
            .help(format!("write `{}`", REDUCE.replace("Value", &value.to_string()))));
    }

    let map_kernel = kernel(program, &map, limits::MAP_STEPS)?;
    if map_kernel.most_pairs() > limits::PAIRS_PER_RECORD {
        return Err(error(
            map.span,
            format!("`map` may emit more than {} pairs a record", limits::PAIRS_PER_RECORD),
        ));
    }
    let reduce_kernel = kernel(program, &reduce, limits::REDUCE_STEPS)?;
    let (job, unguarded) =
        assemble(splitter, &columns::key_types(key), &map_kernel, &reduce_kernel);
    laws::check(program, &reduce_kernel, value, reduce.span, &unguarded)?;
    if unguarded.iter().any(|site| *site != unguarded[0]) {
        let fault = &mut program.faults[unguarded[0].0 as usize];
        fault.notes.push("or another check in `reduce` failed: they are not told apart".to_owned());
    }
    job.validate().map_err(|invalid| error(Span::FILE, format!("a bug in Gatefold: {invalid}")))?;

    let mut schema = Schema {
        row: Vec::new(),
        key: columns::columns(key, "key"),
        value: columns::columns(value, "value"),
    };
    columns::make_distinct(&mut schema.key, &mut schema.value);
    if record.ty != Ty::Word {
        schema.row = columns::columns(&record.ty, "");
    }
    Ok((job, schema))
}

fn function(program: &mut Program, name: &str, signature: &str) -> Result<Rc<Function>> {
    match program.item(name, Span::FILE)? {
        Some(Item::Function(function)) => Ok(function),
        _ => Err(error(Span::FILE, format!("the job has no function `{name}`"))
            .help(format!("add `pub {signature}`"))),
    }
}

fn splitter(record: &Parameter) -> Result<Splitter> {
    let Ty::Struct(row) = &record.ty else {
        return match record.ty {
            Ty::Word => Ok(Splitter::Words(WordRule::default())),
            _ => Err(error(record.span, format!("no input has records of `{}`", record.ty))
                .help("take a `Word`, or a struct whose fields name a table's columns")),
        };
    };
    for (name, ty) in row.field_names.iter().zip(&row.fields) {
        if !matches!(ty, Ty::Int(_) | Ty::Size(_) | Ty::Bool | Ty::Text(_)) {
            return Err(error(
                record.span,
                format!("the field `{name}` is a `{ty}`, which no column holds"),
            )
            .help("a row's fields are integers, `bool` and `Text<N>`"));
        }
    }
    if row.field_names.first().is_none_or(|name| name == "0") {
        return Err(error(record.span, "a row needs fields that are named after columns"));
    }
    check_size(&record.ty, record.span)?;
    Ok(Splitter::Rows(record.ty.leaves()))
}

fn check_pair(key: &Ty, value: &Ty, span: Span) -> Result<()> {
    let holds =
        |ty: &Ty, wanted: fn(&Ty) -> bool| ty.atoms().into_iter().any(|(atom, _)| wanted(atom));
    if holds(value, |atom| *atom == Ty::Word) {
        return Err(unsupported(
            span,
            "`Word` in a value",
            "put it in the key, or keep `word.prefix::<16>()`",
        ));
    }
    for ty in [key, value] {
        if holds(ty, |atom| matches!(atom, Ty::Str | Ty::Emit(_))) {
            return Err(error(span, format!("`{ty}` cannot be emitted"))
                .help("for text, use `Text<N>` and `Text::new(..)`"));
        }
        check_size(ty, span)?;
    }
    if columns::columns(key, "key").is_empty() && columns::columns(value, "value").is_empty() {
        return Err(error(span, "this key and value have nothing to print"));
    }
    Ok(())
}

fn check_size(ty: &Ty, span: Span) -> Result<()> {
    if Layout::packed(&ty.leaves()).bytes > limits::ITEM_BYTES {
        return Err(error(
            span,
            format!("a row, key or value has at most {} bytes", limits::ITEM_BYTES),
        ));
    }
    Ok(())
}

fn kernel(program: &mut Program, function: &Function, most_steps: u64) -> Result<Kernel> {
    let mut build = Builder::default();
    let mut arguments = Vec::new();
    for parameter in &function.parameters {
        let leaves: Vec<_> = parameter.ty.leaves().into_iter().map(|ty| build.input(ty)).collect();
        if let Ty::Struct(_) = parameter.ty {
            for column in columns::columns(&parameter.ty, "field") {
                build.name(leaves[column.leaf], &column.name);
            }
        }
        arguments.push(leaves);
    }
    let outputs = lower::entry(program, &mut build, function, arguments)?;
    let kernel = build.finish(outputs);
    if kernel.steps() > most_steps {
        return Err(error(
            function.span,
            format!("this function takes more than {most_steps} operations"),
        ));
    }
    Ok(kernel)
}
