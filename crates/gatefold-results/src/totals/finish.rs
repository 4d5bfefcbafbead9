//! Checks each total's guard bits, and gives it to the job's `finish`.

use anyhow::Result;
use gatefold_cpu::{Batch, Totals};
use gatefold_ir::{ColumnKind, Interpreter, Kernel, Layout, Op, UnaryOp, Value, word};
use gatefold_lang::Compiled;

use super::RowLayout;

/// The totals with the values to print in place of their accumulators.
pub(super) fn finished(compiled: &Compiled, totals: Totals, layout: &RowLayout) -> Result<Totals> {
    if compiled.finish.is_none() && changes_no_byte(&compiled.job.finalize) {
        return Ok(totals);
    }
    let (key, accumulator) =
        (Layout::native(&compiled.job.key), Layout::native(&compiled.job.accumulator));
    let key_columns = &compiled.schema.key;
    // `finish` takes each word as the record that `map` saw.
    let key_argument = |entry: &[u8], batch: &Batch, leaves: &mut Vec<u128>| {
        leaves.extend(key.read(entry));
        for column in key_columns.iter().rev().filter(|column| column.kind == ColumnKind::Word) {
            let leaf = leaves[column.leaf].to_le_bytes();
            let text = batch.word(&leaf);
            let head = u128::from_le_bytes(std::array::from_fn(|at| *text.get(at).unwrap_or(&0)));
            let record = [head, text.len() as u128, word::handle(&leaf).unwrap_or(0).into()];
            leaves.splice(column.leaf..=column.leaf, record);
        }
    };
    let finish_batch = |batch: &Batch| {
        let mut finalize = Interpreter::new(&compiled.job.finalize);
        let mut finish = compiled.finish.as_ref().map(Interpreter::new);
        let (mut leaves, mut rows) =
            (Vec::new(), vec![0; batch.entries().len() * layout.entry_bytes]);
        for (entry, row) in batch.entries().zip(rows.chunks_exact_mut(layout.entry_bytes)) {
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
                key_argument(entry, batch, &mut leaves);
                leaves.extend(value);
                value = finish.call(&leaves).map_err(|site| fault(site, "`finish`"))?;
            }
            row[..key.bytes].copy_from_slice(&entry[..key.bytes]);
            let fields = layout.leaves[layout.key_leaves..].iter();
            fields.zip(value).for_each(|(field, &leaf)| field.write(row, leaf));
        }
        anyhow::Ok(rows)
    };
    totals.rewritten(layout.entry_bytes, finish_batch)
}

/// Whether each value is its accumulator's leaf, as a count's is, so that the entries can stay.
fn changes_no_byte(finalize: &Kernel) -> bool {
    let is_own = |(leaf, &output): (usize, &Value)| {
        let (from, to) = (finalize.inputs[leaf], finalize.ty(output));
        match *finalize.op(output) {
            Op::Unary(UnaryOp::Cast, input) => {
                *finalize.op(input) == Op::Input(leaf)
                    && !from.signed
                    && from.bits < to.bits
                    && from.native().bits == to.native().bits
            }
            ref op => *op == Op::Input(leaf),
        }
    };
    finalize.sites().next().is_none()
        && finalize.outputs.len() == finalize.inputs.len()
        && finalize.outputs.iter().enumerate().all(is_own)
}
