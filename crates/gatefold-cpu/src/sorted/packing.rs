//! Packs entries into fewer bytes while they wait in memory or on disk.
//!
//! An entry's leaves are native integers, of which most bytes are the same in its neighbours. So a block of
//! entries is stored as columns of words, each as its least value and then the differences from that, in
//! as few bytes as they need. This is known as frame-of-reference coding.

use gatefold_tools::with_widest_vectors;

use super::radix::Word;

const NO_BOUNDS: (i64, i64) = (i64::MAX, i64::MIN);

/// Calls a function whose first parameter is the constant that equals `$width`.
macro_rules! with_width {
    ($width:expr, $function:ident $arguments:tt) => {
        match $width {
            0 => $function::<0> $arguments,
            1 => $function::<1> $arguments,
            2 => $function::<2> $arguments,
            3 => $function::<3> $arguments,
            4 => $function::<4> $arguments,
            5 => $function::<5> $arguments,
            6 => $function::<6> $arguments,
            _ => $function::<8> $arguments,
        }
    };
}

/// Appends one block that holds these entries.
pub(super) fn pack(entries: &[u8], entry_bytes: usize, packed: &mut Vec<u8>) {
    match entry_bytes / size_of::<Word>() {
        5 => pack_in_lanes::<40>(entries, entry_bytes, packed),
        _ => pack_in_lanes::<24>(entries, entry_bytes, packed),
    }
}

/// The bounds of `LANES` words are found side by side, if the entries fill them evenly.
fn pack_in_lanes<const LANES: usize>(entries: &[u8], entry_bytes: usize, packed: &mut Vec<u8>) {
    let (words, count) = (entry_bytes / size_of::<Word>(), entries.len() / entry_bytes);
    packed.extend((count as u64).to_le_bytes());
    let lanes = LANES.is_multiple_of(words).then(|| bounds_by_lane::<LANES>(entries.as_chunks().0));
    for word in 0..words {
        // As signed numbers, small values on both sides of zero are near each other.
        let column =
            entries.as_chunks().0.chunks_exact(words).map(|entry| i64::from_le_bytes(entry[word]));
        let hull = |(low, high): (i64, i64), (a, b)| (low.min(a), high.max(b));
        let (low, high) = match &lanes {
            Some([lows, highs]) => {
                (word..LANES).step_by(words).map(|at| (lows[at], highs[at])).fold(NO_BOUNDS, hull)
            }
            None => column.clone().map(|value| (value, value)).fold(NO_BOUNDS, hull),
        };
        let width = match (u64::BITS - high.abs_diff(low).leading_zeros()).div_ceil(8) {
            7 => 8,
            width => width as usize,
        };
        packed.extend(low.to_le_bytes());
        packed.push(width as u8);
        let start = packed.len();
        packed.resize(start + count * width, 0);
        with_width!(width, narrow(column, low, &mut packed[start..]));
    }
}

/// Appends the entries of all the blocks that `packed` holds.
pub(super) fn unpack(mut packed: &[u8], entry_bytes: usize, entries: &mut Vec<u8>) {
    let words = entry_bytes / size_of::<Word>();
    while let Some((&count, rest)) = packed.split_first_chunk() {
        let (count, start) = (u64::from_le_bytes(count) as usize, entries.len());
        entries.resize(start + count * entry_bytes, 0);
        packed = rest;
        for word in 0..words {
            let (&[low @ .., width], rest) =
                packed.split_first_chunk::<9>().expect("each column has a header");
            let differences;
            (differences, packed) = rest.split_at(count * usize::from(width));
            let rows = entries[start..].as_chunks_mut().0.chunks_exact_mut(words);
            let column = rows.map(|entry| &mut entry[word]);
            with_width!(width, widen(differences, i64::from_le_bytes(low), column));
        }
    }
}

/// The least and the greatest of the words that fall in each lane.
fn bounds_by_lane<const LANES: usize>(words: &[Word]) -> [[i64; LANES]; 2] {
    let mut bounds = [[0; LANES]; 2];
    with_widest_vectors(
        &mut bounds,
        #[inline(always)]
        |bounds| {
            let (mut lows, mut highs) = ([NO_BOUNDS.0; LANES], [NO_BOUNDS.1; LANES]);
            let (rows, rest) = words.as_chunks::<LANES>();
            for row in rows {
                for lane in 0..LANES {
                    lows[lane] = lows[lane].min(i64::from_le_bytes(row[lane]));
                    highs[lane] = highs[lane].max(i64::from_le_bytes(row[lane]));
                }
            }
            bounds.copy_from_slice(&[lows, highs]);
            for (lane, value) in rest.iter().copied().map(i64::from_le_bytes).enumerate() {
                bounds[0][lane] = bounds[0][lane].min(value);
                bounds[1][lane] = bounds[1][lane].max(value);
            }
        },
    );
    bounds
}

#[inline(always)]
fn narrow<const WIDTH: usize>(column: impl Iterator<Item = i64>, low: i64, differences: &mut [u8]) {
    for (difference, value) in differences.chunks_exact_mut(WIDTH.max(1)).zip(column) {
        difference.copy_from_slice(&value.wrapping_sub(low).to_le_bytes()[..WIDTH]);
    }
}

/// The column starts as zeros.
#[inline(always)]
fn widen<'a, const WIDTH: usize>(
    differences: &[u8],
    low: i64,
    column: impl Iterator<Item = &'a mut Word>,
) {
    if WIDTH == 0 {
        return column.take_while(|_| low != 0).for_each(|word| *word = low.to_le_bytes());
    }
    for (difference, word) in differences.chunks_exact(WIDTH).zip(column) {
        let mut bytes = [0; 8];
        bytes[..WIDTH].copy_from_slice(difference);
        *word = low.wrapping_add(i64::from_le_bytes(bytes)).to_le_bytes();
    }
}

#[test]
fn blocks_of_every_spread_unpack_to_their_entries() {
    let mut random = fastrand::Rng::with_seed(1);
    for words in (1..6).cycle().take(300) {
        let (mut entries, mut packed, mut found) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..3 {
            let column = |_| ([0, random.i64(..), i64::MAX][random.usize(..3)], random.u32(..=64));
            let columns = Vec::from_iter((0..words).map(column));
            let mut block = Vec::new();
            for &(base, shift) in columns.iter().cycle().take(words * random.usize(..20)) {
                let value = base.wrapping_add_unsigned(random.u64(..).unbounded_shr(shift));
                block.extend(value.to_le_bytes());
            }
            pack(&block, 8 * words, &mut packed);
            entries.extend(block);
        }
        unpack(&packed, 8 * words, &mut found);
        assert_eq!(found, entries);
    }
}

#[test]
fn a_word_takes_only_the_bytes_in_which_it_varies() {
    let entries = Vec::from_iter((-500..500).flat_map(|n| [(1 << 40) + n, n / 5, 1]));
    let mut packed = Vec::new();
    pack(Vec::from_iter(entries.into_iter().map(i64::to_le_bytes)).as_flattened(), 24, &mut packed);
    assert_eq!(packed.len() / 1000, 2 + 1);
}
