//! Lowers one of the job's entry points to a kernel.

use gatefold_ir::text::{Probe, Test, TextRows};
use gatefold_ir::{Builder, Kernel, Layout, Origin, Unroll, optimise};

use crate::diagnostic::{Result, error};
use crate::hir::Function;
use crate::items::{Item, Program};
use crate::ty::Ty;
use crate::{columns, limits, lower, probes};

/// The kernel of `map`, `reduce` or `finish`, and the texts in its first parameter.
pub(crate) fn kernel(
    program: &mut Program,
    function: &Function,
    max_steps: u64,
) -> Result<(Kernel, TextRows)> {
    lowered(program, function, max_steps, None)
}

/// The kernel of `map` in the search for a witness. Its `Str`s are [`probes::SAMPLES`]. It takes
/// these rows of each table as inputs after its record, and so loads nothing. A `Map` has just those
/// rows, and a `Table` is padded with copies of the last.
pub(crate) fn with_rows(
    program: &mut Program,
    function: &Function,
    max_steps: u64,
    rows: &[Vec<Ty>],
) -> Result<Kernel> {
    Ok(lowered(program, function, max_steps, Some(rows))?.0)
}

fn lowered(
    program: &mut Program,
    function: &Function,
    max_steps: u64,
    sample_rows: Option<&[Vec<Ty>]>,
) -> Result<(Kernel, TextRows)> {
    let mut build = Builder::default();
    let mut arguments = vec![Vec::new(); function.parameters.len()];
    let is_map = matches!(program.item("map", function.span)?,
        Some(Item::Function(map)) if std::ptr::eq(&*map, function));
    let mut table_numbers = 0u32..;
    for (position, (parameter, leaves)) in
        function.parameters.iter().zip(&mut arguments).enumerate()
    {
        let declared = parameter.ty.leaves();
        if let Ty::Table(..) = parameter.ty {
            leaves.extend(table_numbers.next().map(|number| build.constant(declared[0], number)));
            continue;
        }
        let is_origin = is_map && position > 0 && parameter.ty == Ty::origin();
        let given = if is_origin { &Origin::LEAVES[..] } else { &declared };
        let inputs: Vec<_> = given.iter().map(|&ty| build.input(ty)).collect();
        if let Ty::Struct(_) = parameter.ty {
            for column in columns::input_columns(&parameter.ty, "field") {
                build.name(inputs[column.leaf], &column.name);
            }
        }
        leaves.extend(inputs.into_iter().zip(declared).map(|(input, ty)| build.cast(input, ty)));
    }
    let first = &function.parameters[0].ty;
    probes::number_fields(program, &mut build, first, &mut arguments[0], sample_rows.is_some());
    for (table, rows) in program.tables.iter_mut().zip(sample_rows.unwrap_or_default()) {
        table.sample = Some(rows.iter().map(|row| build.inputs(&row.leaves())).collect());
    }
    let outputs = lower::entry(program, &mut build, function, arguments);
    program.tables.iter_mut().for_each(|table| table.sample = None);
    let outputs =
        columns::key_leaves(&mut build, &mut program.requests, &function.result, &outputs?);
    let mut kernel = build.finish(outputs);
    if kernel.loop_depth() > limits::LOOP_DEPTH {
        let message = format!("loops nest more than {} deep", limits::LOOP_DEPTH);
        return Err(error(function.span, message));
    }
    // A loop that fills a long array has many steps only until it is unrolled.
    if (max_steps + 1..=limits::FOLDED_STEPS).contains(&kernel.steps()) {
        kernel = optimise(&kernel, Unroll::Short);
    }
    if kernel.steps() > max_steps {
        return Err(error(
            function.span,
            format!("this function takes more than {max_steps} operations"),
        ));
    }
    let (kernel, texts) = probes::resolve(program, kernel, first, sample_rows.is_some());
    let tests = texts.texts.iter().flat_map(|field| &field.probes).filter_map(Probe::test);
    Test::check_all(tests).map_err(|cause| error(function.span, cause.to_string()))?;
    if Layout::packed(&texts.record()).bytes > limits::ITEM_BYTES && !texts.texts.is_empty() {
        let most = limits::ITEM_BYTES;
        let message = format!("a row and what is taken of its `Str`s have at most {most} bytes");
        return Err(error(function.span, message));
    }
    Ok((kernel, texts))
}
