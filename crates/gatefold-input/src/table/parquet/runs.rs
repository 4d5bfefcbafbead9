//! Decodes Parquet's hybrid of repeated and bit-packed runs, which holds levels and dictionary codes.
//! The library decodes these only together with the values that they stand for.

use bytes::Bytes;
use gatefold_tools::with_wide_vectors;

use gatefold_tools::vectors::first_word;

/// The most bits that a number can have.
const MAX_WIDTH: usize = 32;

/// How many numbers are packed together. They then fill as many bytes as each has bits.
const GROUP: usize = 8;

/// The most bits that a number can have if four bytes are to hold it, wherever in a byte it starts.
const MAX_QUICK_WIDTH: usize = 25;

#[derive(Default)]
pub(super) struct Runs {
    bytes: Bytes,
    /// The bits in each number.
    width: usize,
    /// Where the next run's header is.
    next: usize,
    run: Run,
    /// How many numbers the current run still has.
    left: usize,
}

#[derive(Clone, Copy)]
enum Run {
    Repeated(u32),
    /// Where its bits start, and how many of its numbers have been read.
    Packed {
        start: usize,
        done: usize,
    },
}

impl Default for Run {
    fn default() -> Run {
        Run::Repeated(0)
    }
}

impl Runs {
    /// Returns none if the width is over [`MAX_WIDTH`].
    pub(super) fn new(bytes: Bytes, width: usize) -> Option<Runs> {
        (width <= MAX_WIDTH).then(|| Runs { bytes, width, ..Runs::default() })
    }

    /// Passes over the next numbers and returns true, if one run repeats `number` that often.
    pub(super) fn skip_repeats(&mut self, number: u32, count: usize) -> bool {
        let is_repeated = self.open_run().is_some()
            && matches!(self.run, Run::Repeated(own) if own == number)
            && self.left >= count;
        if is_repeated {
            self.left -= count;
        }
        is_repeated
    }

    /// Fills `numbers`, unless the runs end first.
    pub(super) fn read(&mut self, mut numbers: &mut [u32]) -> Option<()> {
        with_wide_vectors(
            #[inline(always)]
            || {
                while !numbers.is_empty() {
                    self.open_run()?;
                    let part = numbers.split_off_mut(..self.left.min(numbers.len()))?;
                    self.left -= part.len();
                    match &mut self.run {
                        Run::Repeated(number) => part.fill(*number),
                        Run::Packed { start, done } => {
                            unpack(&self.bytes[*start..], self.width, *done, part);
                            *done += part.len();
                        }
                    }
                }
                Some(())
            },
        )
    }

    /// Goes on to the next run, if the current one has nothing left.
    #[inline(always)]
    fn open_run(&mut self) -> Option<()> {
        if self.left > 0 {
            return Some(());
        }
        let rest = self.bytes.get(self.next..)?;
        let (header, header_bytes) = match *rest.first()? {
            short @ ..0x80 => (short.into(), 1),
            _ => {
                let header = &rest[..=rest.iter().take(5).position(|&byte| byte < 0x80)?];
                let append = |high: u64, &byte: &u8| high << 7 | u64::from(byte & 0x7f);
                (header.iter().rfold(0, append), header.len())
            }
        };
        let rest = &rest[header_bytes..];
        let (count, start) = (usize::try_from(header >> 1).ok()?, self.next + header_bytes);
        if header & 1 == 0 {
            let size = Some(self.width.div_ceil(8)).filter(|&size| size <= rest.len())?;
            let number = (first_word(rest) & ((1 << (8 * size)) - 1)) as u32;
            (self.run, self.left, self.next) = (Run::Repeated(number), count, start + size);
        } else {
            let (mut numbers, mut size) =
                (count.checked_mul(GROUP)?, count.checked_mul(self.width)?);
            // Some writers leave out the padding of the last group.
            if size > rest.len() {
                (numbers, size) = (rest.len().checked_mul(8)? / self.width, rest.len());
            }
            (self.run, self.left, self.next) =
                (Run::Packed { start, done: 0 }, numbers, start + size);
        }
        (self.left > 0).then_some(())
    }
}

/// Fills `numbers` from those that are packed in `bytes`, starting with the one at index `first`.
#[inline(always)]
fn unpack(bytes: &[u8], width: usize, first: usize, numbers: &mut [u32]) {
    let before = (first.next_multiple_of(GROUP) - first).min(numbers.len());
    let from_group = bytes.get(first.div_ceil(GROUP) * width..).unwrap_or_default();
    let groups = numbers[before..].as_chunks_mut().0;
    let unpacked = match width {
        ..=4 => unpack_groups::<GROUP>(from_group, width, groups),
        5..=MAX_QUICK_WIDTH => unpack_groups::<1>(from_group, width, groups),
        // No dictionary that is read as codes needs so many bits.
        _ => 0,
    };
    for at in (0..before).chain(before + unpacked * GROUP..numbers.len()) {
        numbers[at] = unpack_one(bytes, width, first + at);
    }
}

/// Takes `SHARING` numbers from each word of 32 bits. Returns how many groups it filled, as it stops
/// near the end of the bytes.
#[inline(always)]
fn unpack_groups<const SHARING: usize>(
    bytes: &[u8],
    width: usize,
    groups: &mut [[u32; GROUP]],
) -> usize {
    let word_bit = |at: usize| at / SHARING * SHARING * width;
    let shifts: [u32; GROUP] =
        std::array::from_fn(|at| (word_bit(at) % 8 + at % SHARING * width) as u32);
    for (number, group) in groups.iter_mut().enumerate() {
        let Some(own) = bytes[number * width..].first_chunk::<{ MAX_WIDTH + 4 }>() else {
            return number;
        };
        let mut words = [0; GROUP];
        for (at, word) in words.iter_mut().enumerate() {
            // The remainder changes nothing, but shows the compiler that the word is within bounds.
            let rest = &own[word_bit(at) / 8 % MAX_WIDTH..];
            *word = u32::from_le_bytes(*rest.first_chunk().expect("a word follows"));
        }
        for at in 0..GROUP {
            group[at] = words[at] >> shifts[at] & ((1 << width) - 1);
        }
    }
    groups.len()
}

#[inline(always)]
fn unpack_one(bytes: &[u8], width: usize, index: usize) -> u32 {
    let (rest, bit) = (&bytes[index / GROUP * width..], index % GROUP * width);
    (first_word(&rest[bit / 8..]) >> (bit % 8) & ((1 << width) - 1)) as u32
}

/// A run that repeats a number of up to eight bits.
pub(super) fn repeated(number: u8, count: usize) -> Vec<u8> {
    let mut run = header(count << 1);
    run.push(number);
    run
}

/// A number in seven bits a byte, where the top bit says that more follow.
fn header(mut number: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
    bytes
}

#[test]
fn runs_of_every_width_are_read_in_any_steps_and_no_further() {
    let mut random = fastrand::Rng::with_seed(1);
    for width in (0..=MAX_WIDTH).cycle().take(300) {
        let (mut bytes, mut expected) = (Vec::new(), Vec::new());
        for _ in 0..random.usize(1..6) {
            let (count, is_packed) = (random.usize(1..80), random.bool());
            let mut draw = || random.u64(..1 << width) as u32;
            bytes.extend(header(count << 1 | usize::from(is_packed)));
            if is_packed {
                let numbers = Vec::from_iter((0..GROUP * count).map(|_| draw()));
                let bit = |at: usize| (numbers[at / width] >> (at % width) & 1) as u8;
                let byte = |at| (0..8).rfold(0, |high, low| high << 1 | bit(8 * at + low));
                bytes.extend((0..count * width).map(byte));
                expected.extend(numbers);
            } else {
                let number = draw();
                bytes.extend(&number.to_le_bytes()[..width.div_ceil(8)]);
                expected.extend(vec![number; count]);
            }
        }
        let mut runs = Runs::new(bytes.clone().into(), width).unwrap();
        let mut found = vec![u32::MAX; expected.len()];
        found.chunks_mut(random.usize(1..200)).for_each(|part| runs.read(part).unwrap());
        assert_eq!(found, expected, "at {width} bits");
        assert_eq!(runs.read(&mut [0]), None);

        bytes.pop();
        assert_eq!(Runs::new(bytes.into(), width).unwrap().read(&mut found), None);
    }
}
