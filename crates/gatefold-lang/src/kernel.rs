//! Lowers one of the job's entry points to a kernel.

use gatefold_ir::{Builder, Kernel, Origin, Unroll, optimise};

use crate::diagnostic::{Result, error};
use crate::hir::Function;
use crate::items::{Item, Program};
use crate::ty::Ty;
use crate::{columns, limits, lower};

/// The kernel of `map`, `reduce` or `finish`.
pub(crate) fn kernel(program: &mut Program, function: &Function, max_steps: u64) -> Result<Kernel> {
    with_rows(program, function, max_steps, &[])
}

/// Like [`kernel`], but if `rows` is not empty, `map` takes those rows of each table as inputs after
/// its record, and so loads nothing. A `Map` has just those rows, and a `Table` is padded with
/// copies of the last.
pub(crate) fn with_rows(
    program: &mut Program,
    function: &Function,
    max_steps: u64,
    rows: &[Vec<Ty>],
) -> Result<Kernel> {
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
            for column in columns::columns(&parameter.ty, "field") {
                build.name(inputs[column.leaf], &column.name);
            }
        }
        leaves.extend(inputs.into_iter().zip(declared).map(|(input, ty)| build.cast(input, ty)));
    }
    for (table, rows) in program.tables.iter_mut().zip(rows) {
        table.sample = Some(rows.iter().map(|row| build.inputs(&row.leaves())).collect());
    }
    let outputs = lower::entry(program, &mut build, function, arguments);
    program.tables.iter_mut().for_each(|table| table.sample = None);
    let outputs = columns::key_leaves(&mut build, &function.result, &outputs?);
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
    Ok(kernel)
}
