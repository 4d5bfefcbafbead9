//! A job's table, in the form that its program reads.

use std::alloc::{Layout, handle_alloc_error};
use std::sync::Arc;

use gatefold_ir::{Contents, Entries, Job};
use memmap2::MmapMut;

use crate::idioms::{self, Idiom};
use crate::large_pages;
use crate::search::Search;
use crate::shape::{Place, Shape};

const PAGE_BYTES: usize = 4096;

pub(crate) struct Memories {
    /// Native integers at the places that the program's shape gives, cut or padded to the job's own sizes.
    pub(crate) bytes: MmapMut,
    /// The job's `map` with this table as an idiom, if it is one.
    pub(crate) idiom: Option<Arc<dyn Idiom>>,
    /// The search for the table's patterns, if the job's records are matches.
    pub(crate) search: Option<Arc<Search>>,
}

impl Memories {
    pub(crate) fn new(job: &Job, shape: &Shape, contents: &Contents) -> Memories {
        let mut bytes = large_pages::zeros(shape.memory_bytes, usize::MAX).unwrap_or_else(|_| {
            handle_alloc_error(
                Layout::array::<u8>(shape.memory_bytes).unwrap_or(Layout::new::<u8>()),
            )
        });
        for (place, entries) in shape.memories.iter().zip(contents) {
            copy(entries, place, &mut bytes);
        }
        let search =
            job.splitter.patterns().map(|it| Arc::new(Search::new(it.read(contents), it.width)));
        Memories { bytes, idiom: idioms::find(job, shape, contents), search }
    }
}

/// Copies entries to their place among zeros.
fn copy(entries: &Entries, &Place { first, entries: count }: &Place, memories: &mut [u8]) {
    let Some(bytes) = entries.bytes_of(first.ty) else {
        for (at, entry) in entries.iter().take(count).enumerate() {
            first.write(&mut memories[at * first.bytes..], entry & first.ty.mask());
        }
        return;
    };
    let bytes = &bytes[..bytes.len().min(count * first.bytes)];
    let place = &mut memories[first.offset..][..bytes.len()];
    for (to, from) in place.chunks_mut(PAGE_BYTES).zip(bytes.chunks(PAGE_BYTES)) {
        // A page that is never written takes no memory, so unused capacity costs little.
        if from != &[0; PAGE_BYTES][..from.len()] {
            to.copy_from_slice(from);
        }
    }
}
