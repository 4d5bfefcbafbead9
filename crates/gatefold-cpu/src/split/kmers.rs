//! Cuts bases into k-mers.

use gatefold_ir::{Origin, Records};
use gatefold_tools::with_wide_vectors;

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
    if k <= 16 { 4 } else { 8 }
}

/// Gives `take` the k-mers, a block at a time.
pub(crate) fn kmers<E>(
    k: u32,
    origins: bool,
    records: &Records,
    take: impl FnMut(&[u8]) -> Result<(), E>,
) -> Result<(), E> {
    match kmer_bytes(k) {
        _ if origins => placed_kmers(k, records, take),
        4 => bare_kmers::<4, E>(k, &records.bytes, take),
        _ => bare_kmers::<8, E>(k, &records.bytes, take),
    }
}

/// The last bases, and how many of them follow each other.
#[derive(Clone, Copy, Default)]
struct Rolling {
    bits: u64,
    run: u64,
}

impl Rolling {
    #[inline(always)]
    fn push(&mut self, base: u8) {
        let code = BASES[usize::from(base)];
        self.bits = self.bits << 2 | u64::from(code & 3);
        self.run = if code < 4 { self.run + 1 } else { 0 };
    }
}

/// The bits above a k-mer's own are left as they fall, as every reader of a record masks them.
fn bare_kmers<const BYTES: usize, E>(
    k: u32,
    bases: &[u8],
    mut take: impl FnMut(&[u8]) -> Result<(), E>,
) -> Result<(), E> {
    let (mut block, mut last) = (vec![[0; BYTES]; BLOCK_BYTES / BYTES], Rolling::default());
    for bases in bases.chunks(block.len()) {
        let filled = with_wide_vectors(
            #[inline(always)]
            || fill(k, bases, &mut last, &mut block),
        );
        take(block[..filled].as_flattened())?;
    }
    Ok(())
}

/// Returns how many records the bases gave.
#[inline(always)]
fn fill<const BYTES: usize>(
    k: u32,
    bases: &[u8],
    before: &mut Rolling,
    block: &mut [[u8; BYTES]],
) -> usize {
    const GROUP: usize = 16;
    let record = |bits: u64| *bits.to_le_bytes().first_chunk().expect("a record is no longer");
    let (mut last, mut filled) = (*before, 0);
    for group in bases.chunks(GROUP) {
        match <&[u8; GROUP]>::try_from(group) {
            Ok(group) if last.run + 1 >= k.into() && are_bases(group) => {
                let [first, second] = [0, 1].map(|half| two_bits_each(group.as_chunks().0[half]));
                let new = first << 16 | second;
                for (at, room) in (1..).zip(&mut block[filled..][..GROUP]) {
                    let (up, down) = (2 * at, 2 * (GROUP - at));
                    // Narrow lanes take twice as many.
                    *room = record(match BYTES {
                        4 => ((last.bits as u32) << 2 << (up - 2) | new as u32 >> down).into(),
                        _ => last.bits << up | new >> down,
                    });
                }
                last =
                    Rolling { bits: last.bits << (2 * GROUP) | new, run: last.run + GROUP as u64 };
                filled += GROUP;
            }
            _ => {
                for &base in group {
                    last.push(base);
                    // A record is always written, and kept only if whole.
                    block[filled] = record(last.bits);
                    filled += usize::from(last.run >= k.into());
                }
            }
        }
    }
    *before = last;
    filled
}

#[inline(always)]
fn are_bases<const N: usize>(bytes: &[u8; N]) -> bool {
    let is_base = |upper: u8| (upper & !2 == b'A') | (upper == b'G') | (upper == b'T');
    bytes.iter().fold(true, |all, &byte| all & is_base(byte & !0x20))
}

/// Eight bases in 16 bits, the first highest.
#[inline(always)]
fn two_bits_each(bases: [u8; 8]) -> u64 {
    let letters = u64::from_be_bytes(bases);
    let codes = (letters >> 1 ^ letters >> 2) & 0x0303_0303_0303_0303;
    let codes = (codes | codes >> 6) & 0x000f_000f_000f_000f;
    let codes = (codes | codes >> 12) & 0x0000_00ff_0000_00ff;
    (codes | codes >> 24) & 0xffff
}

fn placed_kmers<E>(
    k: u32,
    records: &Records,
    mut take: impl FnMut(&[u8]) -> Result<(), E>,
) -> Result<(), E> {
    let kmer_bytes = k.div_ceil(4) as usize;
    let record_bytes = kmer_bytes + ORIGIN_BYTES;
    let mut block = [0; BLOCK_BYTES];
    let (mut last, mut next) = (Rolling::default(), records.start);
    for bases in records.bytes.chunks(BLOCK_BYTES / record_bytes) {
        let mut filled = 0;
        for &base in bases {
            last.push(base);
            block[filled..][..8].copy_from_slice(&last.bits.to_le_bytes());
            next.offset += 1;
            let origin = Origin { offset: next.offset.wrapping_sub(k.into()), ..next };
            block[filled + kmer_bytes..][..ORIGIN_BYTES].copy_from_slice(&packed(origin));
            if base == b'\n' {
                (next.row, next.offset) = (next.row + 1, 0);
            }
            filled += if last.run >= k.into() { record_bytes } else { 0 };
        }
        take(&block[..filled])?;
    }
    Ok(())
}
