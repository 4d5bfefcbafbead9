//! The prelude's `Read<N>`. It is a row of a table like any struct, as FASTA and FASTQ are read as tables.

use std::rc::Rc;

use gatefold_ir::{Column, Input, Job, Op, Splitter};

use crate::ty::Ty;

const NAME_BYTES: usize = 64;
/// The position of `seq` among the fields, and that of `qual`.
pub(crate) const BASES: usize = 1;
pub(crate) const QUALITIES: usize = 2;

impl Ty {
    pub fn read(bases: usize) -> Ty {
        let letters = Ty::text(bases);
        let fields = [("name", Ty::text(NAME_BYTES)), ("seq", letters.clone()), ("qual", letters)];
        Ty::prelude_struct(&format!("Read<{bases}>"), fields)
    }

    /// The `N` of a `Read<N>`.
    pub fn read_bases(&self) -> Option<usize> {
        let Ty::Struct(item) = self else { return None };
        item.fields.get(BASES).filter(|_| item.in_prelude)?.visible_bytes()
    }

    /// What `kmers` returns.
    pub fn kmers(k: u32, bases: usize) -> Ty {
        Ty::Array(Rc::new(Ty::Option(Rc::new(Ty::Kmer(k)))), bases)
    }
}

/// Takes the name and the qualities out of the records of a job on reads, unless it uses them. They then
/// cost neither time nor bandwidth, and a job that needs no qualities can read FASTA.
pub(crate) fn drop_unused_fields(read: &Ty, job: &mut Job, input: &mut Input) {
    let (Splitter::Rows(leaves), Input::Table(columns)) = (&mut job.splitter, input) else {
        return;
    };
    for (field, (_, span)) in read.placed_parts().into_iter().enumerate().rev() {
        let uses_field = |op: &Op| matches!(op, Op::Input(leaf) if span.contains(leaf));
        if field == BASES || job.map.nodes.iter().any(|node| uses_field(&node.op)) {
            continue;
        }
        for node in &mut job.map.nodes {
            if let Op::Input(leaf) = &mut node.op
                && *leaf >= span.end
            {
                *leaf -= span.len();
            }
        }
        columns.remove(field);
        columns[field..].iter_mut().for_each(|Column { leaf, .. }| *leaf -= span.len());
        job.map.inputs.drain(span.clone());
        leaves.drain(span);
    }
}
