//! Loads a job's generated code, and calls it.

#![allow(unsafe_code)]

use std::{io, ptr};

use gatefold_ir::{Arrangement, Job, Site};
use gatefold_tools::{BuildDir, Cancel, Error};
use libloading::Library;

use crate::shape::Shape;
use crate::shared::Target;
use crate::span::{Leaves, Span};
use crate::{compile, generate};

/// Takes records, their number, a window's length, the memories, and where pairs go. Returns 0, or
/// 1 more than the site of a fault. Records in columns are given as a pointer to each column.
type Map = unsafe extern "C" fn(*const u8, usize, u16, *const u8, *mut Target) -> u32;

/// Takes entries, their number, pairs, an entry's index for each, and their number.
type Reduce = unsafe extern "C" fn(*mut u8, usize, *const u8, *const u32, usize);

/// The table that `map` may reduce pairs into.
pub(crate) enum FusedTable<'a> {
    Nothing,
    Direct(&'a mut [u8]),
    /// Entries, slots and seeds.
    Hashed(&'a mut [u8], &'a [u32], [u64; 2]),
}

/// How many pairs a call of `map` gave.
pub(crate) struct Mapped {
    pub(crate) emitted: usize,
    /// How many pairs are still to be reduced.
    pub(crate) stored: usize,
}

pub(crate) struct Native {
    shape: Shape,
    map: Map,
    reduce: Reduce,
    /// Keeps the two functions loaded.
    _library: Library,
}

impl Native {
    pub(crate) fn new(
        job: &Job,
        arrangement: Arrangement,
        build_dir: &BuildDir,
        cancel: &Cancel,
    ) -> Result<Native, Error> {
        // The generated code stays within its buffers only if the job's types agree.
        job.validate().map_err(|invalid| Error::Failed {
            program: "gatefold".to_owned(),
            output: invalid.to_string(),
        })?;
        let shape = Shape::new(job, arrangement);
        let path = compile::library(&generate::source(job, &shape), build_dir, cancel)?;
        // SAFETY: the library was built from the source just generated, which runs nothing when it
        // is loaded and gives these two symbols these types. They live as long as `_library`.
        let loaded = unsafe {
            Library::new(&path).and_then(|library| {
                let map = *library.get::<Map>("gatefold_map")?;
                let reduce = *library.get::<Reduce>("gatefold_reduce")?;
                Ok(Native { shape, map, reduce, _library: library })
            })
        };
        loaded.map_err(|error| {
            let cause = std::error::Error::source(&error).unwrap_or(&error);
            let advice = match build_dir {
                BuildDir::Shared => "set GATEFOLD_CACHE to a folder that may hold programs",
                BuildDir::Private(..) => "set TMPDIR to a folder that may hold programs",
            };
            Error::Io(path, io::Error::other(format!("cannot be loaded ({cause}); {advice}")))
        })
    }

    /// Whether it maps records in this arrangement.
    pub(crate) fn takes(&self, arrangement: Arrangement) -> bool {
        self.shape.arrangement == arrangement
    }

    /// Maps records, or returns the first fault. The pairs that it does not reduce `into` a table
    /// go to the start of `pairs`, which has room for all unless the table is direct. Padding is left as it is.
    pub(crate) fn map(
        &self,
        records: Span,
        table: &[u8],
        into: FusedTable,
        pairs: &mut [u8],
    ) -> Result<Mapped, Site> {
        let (shape, count) = (&self.shape, records.count);
        let column_starts: Vec<*const u8>;
        let first_record = match (records.leaves, shape.arrangement) {
            (Leaves::Packed(bytes), Arrangement::Packed) => {
                assert!(count <= Span::packed(bytes, shape).count, "the records are cut short");
                bytes.as_ptr()
            }
            (Leaves::Columns { columns, first }, Arrangement::Columns) => {
                let leaves = shape.record.fields.iter().enumerate();
                let starts = leaves.map(|(leaf, field)| {
                    let size = field.ty.native_bytes();
                    columns[leaf].bytes[first * size..][..count * size].as_ptr()
                });
                column_starts = starts.collect();
                column_starts.as_ptr().cast()
            }
            _ => panic!("the code was generated for the other arrangement"),
        };
        let mut target = Target {
            pairs: pairs.as_mut_ptr(),
            entries: ptr::null_mut(),
            entry_count: 0,
            slots: ptr::null(),
            slot_bits: 0,
            seeds: [0; 2],
            emitted: 0,
            stored: 0,
        };
        let mut room = shape.room_for(count);
        match (into, shape.slots()) {
            (FusedTable::Direct(memory), Some(slots)) if memory.len() >= slots.bytes() => {
                (target.entries, room) = (memory.as_mut_ptr(), 0);
            }
            (FusedTable::Hashed(entries, slots @ [_, _, ..], seeds), None) => {
                (target.entries, target.entry_count) =
                    (entries.as_mut_ptr(), entries.len() / shape.pair.bytes);
                (target.slots, target.slot_bits, target.seeds) =
                    (slots.as_ptr(), slots.len().ilog2(), seeds);
            }
            _ => {}
        }
        assert!(pairs.len() >= room, "no room for the pairs");
        assert!(table.len() >= shape.memory_bytes, "the memories are another job's");
        // SAFETY: the function reads `count` records, whose arrangement and bounds were checked above.
        // It writes one pair for each emit that it executes, never further on than the number executed
        // before, and all of those have room; with a direct table it writes none, and clamps each key
        // to the slots. It reads a hash table's slot at an index of `slot_bits` bits, and uses an entry
        // only below `entry_count`. It clamps each load to its memory, and all of those lie in `table`.
        match unsafe {
            (self.map)(first_record, count, records.window, table.as_ptr(), &mut target)
        } {
            0 => Ok(Mapped { emitted: target.emitted, stored: target.stored }),
            fault => Err(Site(fault - 1)),
        }
    }

    /// See `Program::reduce`.
    pub(crate) fn reduce(&self, entries: &mut [u8], pairs: &[u8], targets: &[u32]) {
        let entry_count = entries.len() / self.shape.pair.bytes;
        let count = targets.len().min(pairs.len() / self.shape.pair.bytes);
        let entries = entries.as_mut_ptr();
        // SAFETY: the function reads `count` pairs and targets, and itself skips every target that
        // is not below `entry_count`.
        unsafe { (self.reduce)(entries, entry_count, pairs.as_ptr(), targets.as_ptr(), count) }
    }
}
