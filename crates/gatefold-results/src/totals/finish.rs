//! Checks each total's guard bits, and gives it to the job's `finish`.

use anyhow::Result;
use gatefold_cpu::{Batch, Totals};
use gatefold_ir::{Builder, Field, Interpreter, Kernel, Layout, Op, UnaryOp, Unroll, Value};
use gatefold_lang::Compiled;

use super::RowLayout;
use super::key_argument::KeyArgument;

/// The totals with the values to print, and where those lie. `layout` is for values that take the place
/// of their accumulators.
pub(super) fn finished(
    compiled: &Compiled,
    totals: Totals,
    layout: RowLayout,
) -> Result<(Totals, RowLayout)> {
    let (key, accumulator) =
        (Layout::native(&compiled.job.key), Layout::native(&compiled.job.accumulator));
    if compiled.finish.is_none()
        && let Some(sources) = sources(&compiled.job.finalize)
    {
        let entry = key.followed_by(&accumulator);
        let held = &entry.fields[layout.key_leaves..];
        let guards = (0..held.len()).filter(|leaf| !sources.contains(leaf)).map(|leaf| held[leaf]);
        if are_zeros(&totals, &Vec::from_iter(guards))? {
            let mut layout = RowLayout { entry_bytes: entry.bytes, ..layout };
            for (field, source) in layout.leaves[layout.key_leaves..].iter_mut().zip(sources) {
                field.offset = held[source].offset;
            }
            return Ok((totals, layout));
        }
    }
    let key_columns = &compiled.schema.key;
    let key_argument = KeyArgument::new(compiled);
    let finish_batch = |batch: &Batch| {
        let mut finalize = Interpreter::new(&compiled.job.finalize);
        let mut finish = compiled.finish.as_ref().map(Interpreter::new);
        let (mut leaves, mut rows) =
            (Vec::new(), Vec::with_capacity(batch.entries().len() * layout.entry_bytes));
        for entry in batch.entries() {
            let mut add_row = |value: &[u128]| {
                let start = rows.len();
                rows.extend_from_slice(&entry[..key.bytes]);
                rows.resize(start + layout.entry_bytes, 0);
                let fields = layout.leaves[layout.key_leaves..].iter();
                fields.zip(value).for_each(|(field, &leaf)| field.write(&mut rows[start..], leaf));
            };
            let fault = |site, stage: &str| {
                let cells = layout.cells(entry, batch).take(key_columns.len());
                let key = Vec::from_iter(cells.map(|cell| cell.json())).join(", ");
                compiled.fault(site, Some(format!("in {stage} for the key ({key})")))
            };
            leaves.clear();
            leaves.extend(accumulator.read(&entry[key.bytes..]));
            let mut value = finalize.call(&leaves).map_err(|site| fault(site, "the total"))?;
            if let Some(finish) = &mut finish {
                leaves.clear();
                key_argument.append(entry, batch, &mut leaves);
                leaves.extend(value);
                value =
                    finish.run(&leaves, &mut add_row).map_err(|site| fault(site, "`finish`"))?;
            }
            if !compiled.schema.finish_emits_rows() {
                add_row(value);
            }
        }
        anyhow::Ok(rows)
    };
    Ok((totals.rewritten(layout.entry_bytes, finish_batch)?, layout))
}

/// For each leaf of the value, the accumulator's leaf that starts with its bytes, as a count's does. Returns
/// `None` unless each has one, and no check can fail while the other leaves, the guards, are zeros.
fn sources(finalize: &Kernel) -> Option<Vec<usize>> {
    let source = |&output: &Value| {
        let input = match *finalize.op(output) {
            Op::Unary(UnaryOp::Cast, input) => input,
            _ => output,
        };
        let (from, to) = (finalize.ty(input), finalize.ty(output));
        let is_widened =
            !from.signed && from.bits < to.bits && from.native().bits == to.native().bits;
        let Op::Input(leaf) = *finalize.op(input) else { return None };
        (from.bits >= to.bits || is_widened).then_some(leaf)
    };
    let sources: Vec<usize> = finalize.outputs.iter().map(source).collect::<Option<_>>()?;
    let mut build = Builder::default();
    let argument = |(leaf, &ty)| match sources.contains(&leaf) {
        true => build.input(ty),
        false => build.constant(ty, 0),
    };
    let arguments = Vec::from_iter(finalize.inputs.iter().enumerate().map(argument));
    let outputs = build.inline(finalize, &arguments, Unroll::Short);
    build.finish(outputs).sites().next().is_none().then_some(sources)
}

fn are_zeros(totals: &Totals, guards: &[Field]) -> Result<bool> {
    for batch in totals.batches().take_while(|_| !guards.is_empty()) {
        let batch = batch?;
        if guards.iter().any(|guard| batch.entries().any(|entry| guard.read(entry) != 0)) {
            return Ok(false);
        }
    }
    Ok(true)
}
