//! A job's table, in the form that its program reads.

use gatefold_ir::Contents;

use crate::shape::Shape;

/// Contents cut or padded to the job's own sizes. Only the form that the program needs is filled.
#[derive(Default)]
pub(crate) struct Memories {
    /// Native integers, at the places that the program's shape gives.
    pub(crate) native: Vec<u8>,
    pub(crate) patterns: Contents,
    pub(crate) products: Option<crate::products::Products>,
}

impl Memories {
    pub(crate) fn new(shape: &Shape, is_native: bool, contents: &Contents) -> Memories {
        let given = shape.memories.iter().zip(contents).map(|(place, entries)| {
            (place, entries.iter().take(place.entries).map(|entry| entry & place.first.ty.mask()))
        });
        if !is_native {
            let patterns = given.map(|(_, entries)| entries.collect()).collect();
            return Memories { patterns, ..Memories::default() };
        }
        let mut native = vec![0; shape.memory_bytes];
        for (place, entries) in given {
            for (at, entry) in entries.enumerate() {
                place.first.write(&mut native[at * place.first.bytes..], entry);
            }
        }
        Memories { native, ..Memories::default() }
    }
}
