//! Makes a total's key into the leaves that `finish` takes.

use gatefold_cpu::Batch;
use gatefold_ir::text::{KEY_BYTES, Probe, Prober, leaf_at};
use gatefold_ir::{Column, ColumnKind, Layout, word};
use gatefold_lang::Compiled;

/// `finish` takes each word as the record that `map` saw, and each `Str` by the probes that it uses.
pub(super) struct KeyArgument<'a> {
    columns: &'a [Column],
    layout: Layout,
    /// Each probe, with the offset of its text's key in an entry.
    probers: Vec<(usize, Prober)>,
}

impl<'a> KeyArgument<'a> {
    pub(super) fn new(compiled: &'a Compiled) -> KeyArgument<'a> {
        // The leaves that the sums of floats have added to the key are not the job's own.
        let own = &compiled.job.key[..compiled.job.key.len() - compiled.float_sums.len()];
        let (columns, layout) = (&compiled.schema.key, Layout::native(own));
        let mut probers = Vec::new();
        let texts = columns.iter().filter(|column| column.kind == ColumnKind::Str);
        for (column, field) in texts.zip(&compiled.finish_texts) {
            let offset = layout.fields[column.leaf].offset;
            probers.extend(field.probes.iter().map(|probe| (offset, probe.compile())));
        }
        KeyArgument { columns, layout, probers }
    }

    /// Appends the leaves for an entry's key to an empty list.
    pub(super) fn append(&self, entry: &[u8], batch: &Batch, leaves: &mut Vec<u128>) {
        leaves.extend(self.layout.read(entry));
        for &Column { kind, leaf, .. } in self.columns.iter().rev() {
            if kind == ColumnKind::Word {
                let key = leaves[leaf].to_le_bytes();
                let (text, handle) = (batch.word(&key), word::handle(&key).unwrap_or(0));
                leaves.splice(leaf..=leaf, [leaf_at(text, 0), text.len() as u128, handle.into()]);
            } else if kind == ColumnKind::Str {
                leaves.splice(leaf..leaf + Probe::Key.leaves().len(), [0]);
            }
        }
        for (offset, prober) in &self.probers {
            let key = &entry[*offset..][..KEY_BYTES];
            leaves.extend(prober.apply(if prober.probe == Probe::Key {
                key
            } else {
                batch.word(key)
            }));
        }
    }
}
