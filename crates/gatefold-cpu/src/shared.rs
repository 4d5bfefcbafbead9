// This file is also part of every job's generated source, so that both sides agree.

/// Where `gatefold_map` puts pairs, and what it did.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Target {
    /// Room for the pairs that are not reduced at once.
    pub(crate) pairs: *mut u8,
    /// A direct table's slots or a hash table's entries, whichever the job has, or else null.
    pub(crate) entries: *mut u8,
    pub(crate) entry_count: usize,
    /// Two to the power `slot_bits` indices of entries.
    pub(crate) slots: *const u32,
    pub(crate) slot_bits: u32,
    pub(crate) seeds: [u64; 2],
    pub(crate) emitted: usize,
    /// How many of those are in `pairs`.
    pub(crate) stored: usize,
}

/// With these seeds a key of one word is not mixed. Fibonacci hashing is then all that is left, and that
/// gives each number of a range a slot of its own.
pub(crate) const UNSEEDED: [u64; 2] = [0; 2];

/// The first slot to try for a key.
#[inline(always)]
pub(crate) fn home(key: &[[u8; 8]], [mut hash, seed]: [u64; 2], slot_bits: u32) -> usize {
    if key.len() == 1 && seed == UNSEEDED[1] {
        hash = u64::from_le_bytes(key[0]);
    } else {
        for two in key.chunks(2) {
            let [a, b] = [0, 1].map(|at| two.get(at).map_or(0, |&word| u64::from_le_bytes(word)));
            let product = u128::from(a ^ hash) * u128::from(b ^ seed);
            hash = product as u64 ^ (product >> 64) as u64;
        }
    }
    // Under an unlucky seed, one product alone leaves consecutive keys in clusters.
    (hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - slot_bits)) as usize
}
