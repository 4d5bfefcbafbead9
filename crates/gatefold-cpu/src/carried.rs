//! Reads the direct tables that hold counts as a byte and its carries.
//!
//! They can have millions of slots, of which every thread takes most. So the tables of all threads are
//! added up as they are read, and each key then gives only one pair.

use crate::direct::{Direct, GROUP, write_key};
use crate::shape::Shape;

/// Gives `take` the sums of some such tables as pairs, some at a time.
pub(crate) fn read_counts(tables: &[Direct], shape: &Shape, mut take: impl FnMut(&[u8])) {
    let Some(slots) = shape.slots().filter(|_| !tables.is_empty()) else { return };
    let mut pairs = vec![0; GROUP * shape.pair.bytes];
    for first in (0..slots.count).step_by(GROUP) {
        let mut counts = [0; GROUP];
        let counts = &mut counts[..GROUP.min(slots.count - first)];
        for (lowest, carries) in tables.iter().map(|table| table.memory.split_at(slots.count)) {
            let parts = lowest[first..].iter().zip(&carries.as_chunks().0[first..]);
            for (count, (&lowest, &carries)) in counts.iter_mut().zip(parts) {
                *count += u64::from(u32::from_le_bytes(carries)) << 8 | u64::from(lowest);
            }
        }
        if counts.iter().fold(0, |any, count| any | count) == 0 {
            continue;
        }
        // A pair is always written, and kept only if it has a count: no branch depends on the data.
        let (counts, mut taken) = ((first..).zip(counts.iter().copied()), 0);
        if let ([key], &[(low, _)], 16) = (&shape.key.fields[..], &slots.key[..], shape.pair.bytes)
        {
            // The usual pair is a number and its count, in a word each.
            let (pairs, mask) = (pairs.as_chunks_mut().0, key.ty.mask() as u64);
            for (index, count) in counts {
                let key = (low as u64).wrapping_add(index as u64) & mask;
                pairs[taken] = (u128::from(count) << 64 | u128::from(key)).to_le_bytes();
                taken += usize::from(count != 0);
            }
        } else {
            for (index, count) in counts {
                let pair = &mut pairs[taken * shape.pair.bytes..];
                shape.accumulator_in_pair()[0].write(pair, count.into());
                write_key(shape, slots, index, pair);
                taken += usize::from(count != 0);
            }
        }
        take(&pairs[..taken * shape.pair.bytes]);
    }
}
