//! Cuts bases into k-mers.

use gatefold_ir::{Origin, Records};
use gatefold_tools::with_widest_vectors;
use memchr::memchr;

use super::{BLOCK_BYTES, ORIGIN_BYTES, packed};

/// For each byte, its two bits if it is a base, and otherwise 4.
const BASES: [u8; 256] = {
    let mut codes = [4; 256];
    let mut code = 0;
    while code < 4 {
        codes[b"ACGT"[code] as usize] = code as u8;
        codes[b"acgt"[code] as usize] = code as u8;
        code += 1;
    }
    codes
};

/// The size of a k-mer's record when it has no origin: a native integer, which vector code can load.
pub(crate) fn kmer_bytes(k: u32) -> usize {
    (k.div_ceil(4) as usize).next_power_of_two().max(4)
}

/// Gives `take` the k-mers, a block at a time.
pub(crate) fn kmers<E>(
    k: u32,
    origins: bool,
    records: &Records,
    take: impl FnMut(&[u8]) -> Result<(), E>,
) -> Result<(), E> {
    match kmer_bytes(k) {
        _ if origins => rolled_kmers::<true, E>(k, records, take),
        4 => bare_kmers::<4, E>(k, &records.bytes, take),
        8 => bare_kmers::<8, E>(k, &records.bytes, take),
        _ => rolled_kmers::<false, E>(k, records, take),
    }
}

/// The last bases, and how many of them follow each other.
#[derive(Clone, Copy, Default)]
struct Rolling {
    bits: u128,
    run: u64,
}

impl Rolling {
    #[inline(always)]
    fn push(&mut self, base: u8) {
        let code = BASES[usize::from(base)];
        self.bits = self.bits << 2 | u128::from(code & 3);
        self.run = if code < 4 { self.run + 1 } else { 0 };
    }
}

/// So many bases are packed into 32 bits, and give their records together.
const GROUP: usize = 16;

/// Makes a record for every byte as if all were bases, in loops without a branch, and then drops those that
/// span another byte. The bits above a k-mer's own are left as they fall, as every reader masks them.
fn bare_kmers<const BYTES: usize, E>(
    k: u32,
    letters: &[u8],
    mut take: impl FnMut(&[u8]) -> Result<(), E>,
) -> Result<(), E> {
    let length = BLOCK_BYTES / BYTES;
    let (mut block, mut are_bases) = (vec![[0; BYTES]; length], vec![0; length]);
    let (mut packed, mut padded) = (vec![0; length / 4], Vec::new());
    // The last 32 letters before the block, and where in the block the next whole k-mer can end.
    let (mut before, mut start) = (0, k as usize - 1);
    for mut letters in letters.chunks(length) {
        if !letters.len().is_multiple_of(GROUP) {
            padded.extend_from_slice(letters);
            padded.resize(letters.len().next_multiple_of(GROUP), 0);
            letters = &padded;
        }
        let (count, packed) = (letters.len(), &mut packed[..letters.len() / 4]);
        pack(letters, packed);
        before = spread(packed, before, &mut block);
        mark_bases(letters, &mut are_bases);
        let (mut filled, mut searched) = (0, 0);
        loop {
            let end = memchr(0, &are_bases[searched..count]).map_or(count, |at| searched + at);
            if start < end {
                if start != filled {
                    block.copy_within(start..end, filled);
                }
                filled += end - start;
            }
            if end == count {
                break;
            }
            searched = end + are_bases[end..count].iter().take_while(|&&is| is == 0).count();
            start = searched + k as usize - 1;
        }
        start = start.saturating_sub(count);
        take(block[..filled].as_flattened())?;
    }
    Ok(())
}

/// Packs four letters into each byte, the first highest.
fn pack(letters: &[u8], packed: &mut [u8]) {
    with_widest_vectors(
        packed,
        #[inline(always)]
        |packed| {
            for (byte, &four) in packed.iter_mut().zip(letters.as_chunks().0) {
                let four = u32::from_le_bytes(four);
                let codes = (four >> 1 ^ four >> 2) & 0x0303_0303;
                *byte = (codes.wrapping_mul(0x4010_0401) >> 24) as u8;
            }
        },
    );
}

/// Gives each packed base a record of the bases up to it. Takes and returns the last 32 so far.
fn spread<const BYTES: usize>(packed: &[u8], mut last: u64, block: &mut [[u8; BYTES]]) -> u64 {
    with_widest_vectors(
        block,
        #[inline(always)]
        |block| {
            let mut bits = last;
            for (records, &new) in
                block.as_chunks_mut::<GROUP>().0.iter_mut().zip(packed.as_chunks().0)
            {
                let new = u32::from_be_bytes(new);
                for (at, record) in records.iter_mut().enumerate() {
                    let (up, down) = (2 * at, 2 * (GROUP - 1 - at));
                    // Narrow lanes take twice as many.
                    let own: u64 = match BYTES {
                        4 => ((bits as u32) << 2 << up | new >> down).into(),
                        _ => bits << 2 << up | u64::from(new) >> down,
                    };
                    record.copy_from_slice(&own.to_le_bytes()[..BYTES]);
                }
                bits = bits << (2 * GROUP) | u64::from(new);
            }
            last = bits;
        },
    );
    last
}

/// Sets a mark to one for each letter that is a base, and to zero for any other.
fn mark_bases(letters: &[u8], marks: &mut [u8]) {
    with_widest_vectors(
        marks,
        #[inline(always)]
        |marks| {
            for (mark, upper) in marks.iter_mut().zip(letters.iter().map(|letter| letter & !0x20)) {
                *mark = u8::from((upper & !2 == b'A') | (upper == b'G') | (upper == b'T'));
            }
        },
    );
}

/// Goes base by base, for the k-mers that have an origin or are too long for a vector's lane.
fn rolled_kmers<const ORIGINS: bool, E>(
    k: u32,
    records: &Records,
    mut take: impl FnMut(&[u8]) -> Result<(), E>,
) -> Result<(), E> {
    let record_bytes = if ORIGINS { k.div_ceil(4) as usize + ORIGIN_BYTES } else { kmer_bytes(k) };
    let mut block = [0; BLOCK_BYTES];
    let (mut last, mut next) = (Rolling::default(), records.start);
    for bases in records.bytes.chunks(BLOCK_BYTES / record_bytes) {
        let mut filled = 0;
        for &base in bases {
            last.push(base);
            block[filled..][..size_of::<u128>()].copy_from_slice(&last.bits.to_le_bytes());
            if ORIGINS {
                next.offset += 1;
                let origin = Origin { offset: next.offset.wrapping_sub(k.into()), ..next };
                block[filled + record_bytes - ORIGIN_BYTES..][..ORIGIN_BYTES]
                    .copy_from_slice(&packed(origin));
                if base == b'\n' {
                    (next.row, next.offset) = (next.row + 1, 0);
                }
            }
            filled += if last.run >= k.into() { record_bytes } else { 0 };
        }
        take(&block[..filled])?;
    }
    Ok(())
}
