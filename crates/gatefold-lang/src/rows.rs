//! The functions that emit `Rows`: the `map` of a job without `reduce`, and a `finish` with three
//! parameters.

use gatefold_ir::{Builder, Column, ColumnKind, Job, Kernel, Splitter, Type, Unroll};

use crate::diagnostic::{Result, Span, error};
use crate::hir::Function;
use crate::items::{Program, Syntax};
use crate::ty::Ty;
use crate::{columns, limits};

/// Refuses the functions that only a job with keys has.
pub(crate) fn refuse_reducing(program: &Program) -> Result<()> {
    for name in ["reduce", "finish"] {
        if let Some(Syntax::Function(signature, _)) = program.syntax(name) {
            let message = format!("`map` emits rows, so there are no keys for `{name}`");
            return Err(error(Span::from(&signature.ident), message).help(format!(
                "remove `{name}`; or, to group by a key, give `map` an `&mut Emit<Key, Value>`"
            )));
        }
    }
    Ok(())
}

/// Makes a job of a `map` that emits rows. Returns it with the columns of its key and of its value.
pub(crate) fn job(splitter: Splitter, map: &Kernel, row: &Ty) -> (Job, [Vec<Column>; 2]) {
    let (leaves, printed) = (columns::key_types(row), columns::columns(row, "value"));
    // Back ends keep the whole text of a word or a `Str` only if it is part of a key.
    if leaves != row.leaves() {
        let job = Job::of_rows(splitter, map, &leaves, &[]);
        let key = after_positions(&job.key[..job.key.len() - leaves.len()], printed);
        return (job, [key, Vec::new()]);
    }
    let job = Job::of_rows(splitter, map, &[], &leaves);
    let key = after_positions(&job.key, Vec::new());
    (job, [key, printed])
}

/// Numbers the rows that `finish` emits. Returns its kernel and the columns of a row.
pub(crate) fn finish(
    function: &Function,
    kernel: &Kernel,
    row: &Ty,
) -> Result<(Kernel, Vec<Column>)> {
    if kernel.max_pairs() > limits::ROWS_PER_KEY {
        let message = format!("`finish` may emit more than {} rows a key", limits::ROWS_PER_KEY);
        return Err(error(function.span, message)
            .help("emit fewer, or let `map` give each of them a key of its own"));
    }
    let (mut build, ordinal) = (Builder::default(), kernel.ordinal_type());
    let arguments = build.inputs(&kernel.inputs);
    build.inline(&kernel.with_ordinals(), &arguments, Unroll::Short);
    let leaves = [ordinal].into_iter().chain(columns::key_types(row));
    let zeros = leaves.map(|ty| build.constant(ty, 0)).collect();
    Ok((build.finish(zeros), after_positions(&[ordinal], columns::columns(row, "value"))))
}

/// A column for each of these leaves of a position, and then the printed columns.
fn after_positions(position: &[Type], printed: Vec<Column>) -> Vec<Column> {
    let hidden = position
        .iter()
        .enumerate()
        .map(|(leaf, &ty)| Column::new(format!("position {leaf}"), ColumnKind::Position(ty), leaf));
    hidden.chain(printed.iter().map(|column| column.after(position.len()))).collect()
}
