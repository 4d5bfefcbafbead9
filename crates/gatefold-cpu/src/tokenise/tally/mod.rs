//! Counts the words that come again, so that `map` need not see them again.
//!
//! `map` gives the same pairs for the same word, and a text is mostly a few thousand words. So each
//! word goes to `map` when it is first seen, which also finds any fault in the input's order, and
//! after that it is only counted. The tally is a cache: a word that finds its slot taken, or is too
//! long for it, is simply mapped each time. No input can therefore make it slow.

#[cfg(target_arch = "x86_64")]
mod avx2;

use gatefold_ir::word::HEAD_BYTES;

use super::{Head, Place, head};

/// Words are looked up so many at a time.
const GROUP: usize = 8;

const SLOT_BITS: u32 = 17;
const SLOTS: usize = 1 << SLOT_BITS;

/// A slot is the top bits of the sum of these, each times four bytes of the word.
const FACTORS: [u32; 4] = [0x9e37_79b1, 0x85eb_ca6b, 0xc2b2_ae35, 0x27d4_eb2f];

/// After so many words the tally should be emptied, as the text may have changed its language. No
/// count can overflow in the one chunk that may go past this.
const STALE_WORDS: usize = 1 << 25;

/// Stands for a word that is too long. It is never stored, and never found.
const NO_WORD: Head = [0; _];

/// What an empty slot holds. No word starts with a zero.
const EMPTY: Head = (1u128 << 8).to_le_bytes();

pub(crate) struct Tally {
    slots: Slots,
    /// How many words it has looked up.
    seen: usize,
    /// For each group, one bit for each word that was not in its slot.
    missed: Vec<u8>,
    #[cfg(target_arch = "x86_64")]
    avx2: Option<avx2::Counter>,
}

struct Slots {
    words: Box<[Head; SLOTS]>,
    /// How often each word came again without being mapped.
    repeats: Box<[u32; SLOTS]>,
}

impl Tally {
    /// The fastest tally that this processor can run.
    pub(crate) fn new() -> Tally {
        Tally {
            #[cfg(target_arch = "x86_64")]
            avx2: avx2::Counter::new(),
            ..Tally::portable()
        }
    }

    pub(super) fn portable() -> Tally {
        let slots = Slots {
            words: vec![EMPTY; SLOTS].try_into().expect("it has that length"),
            repeats: vec![0; SLOTS].try_into().expect("it has that length"),
        };
        Tally {
            slots,
            seen: 0,
            missed: Vec::new(),
            #[cfg(target_arch = "x86_64")]
            avx2: None,
        }
    }

    pub(crate) fn is_stale(&self) -> bool {
        self.seen >= STALE_WORDS
    }

    /// Counts the words that it knows, and adds the others to `unknown`, in order. The text must go on
    /// for [`HEAD_BYTES`] after the last word.
    pub(super) fn sift(&mut self, text: &[u8], words: &[Place], unknown: &mut Vec<Place>) {
        let (groups, rest) = words.as_chunks();
        self.seen += GROUP * groups.len();
        self.count(text, groups);
        self.missed.resize(groups.len().next_multiple_of(size_of::<u64>()), 0);
        for (&bits, words) in self.missed.as_chunks().0.iter().zip(words.chunks(64)) {
            let mut bits = u64::from_le_bytes(bits);
            while bits != 0 {
                let place = words[bits.trailing_zeros() as usize];
                self.slots.take_back(whole_word(text, place));
                unknown.push(place);
                bits &= bits - 1;
            }
        }
        unknown.extend_from_slice(rest);
    }

    /// Adds 1 to each word's slot, whichever word is there, and notes where that was another. Taking
    /// those few back afterwards costs less than a branch for each word.
    fn count(&mut self, text: &[u8], groups: &[[Place; GROUP]]) {
        self.missed.clear();
        self.missed.resize(groups.len(), 0);
        #[cfg(target_arch = "x86_64")]
        if let Some(counter) = &mut self.avx2 {
            return counter.count(text, groups, &mut self.slots, &mut self.missed);
        }
        for (group, missed) in groups.iter().zip(&mut self.missed) {
            for (number, &place) in group.iter().enumerate() {
                let word = whole_word(text, place);
                let at = slot(word);
                self.slots.repeats[at] += 1;
                *missed |= u8::from(self.slots.words[at] != word) << number;
            }
        }
    }

    /// Each word that came again, after the number of times that it did, in order of that number.
    pub(crate) fn into_repeats(self) -> Vec<(u32, Head)> {
        let slots = self.slots.repeats.iter().zip(self.slots.words.iter());
        let repeated = slots.filter(|&(&times, _)| times > 0).map(|(&times, &word)| (times, word));
        let mut repeats = Vec::from_iter(repeated);
        repeats.sort_unstable_by_key(|&(times, _)| times);
        repeats
    }
}

impl Slots {
    /// Undoes the count of a word that was not in its slot. It takes the place of one that never came
    /// again.
    fn take_back(&mut self, word: Head) {
        let at = slot(word);
        self.repeats[at] -= 1;
        if self.repeats[at] == 0 && word != NO_WORD {
            self.words[at] = word;
        }
    }
}

/// The word, if a head holds all of it.
#[inline(always)]
fn whole_word(text: &[u8], [start, end]: Place) -> Head {
    let length = (end - start) as usize;
    head(text, start as usize, if length > HEAD_BYTES { 0 } else { length })
}

#[inline(always)]
fn slot(word: Head) -> usize {
    let quarters = word.as_chunks().0.iter().map(|&quarter| u32::from_le_bytes(quarter));
    let products = quarters.zip(FACTORS).map(|(quarter, factor)| quarter.wrapping_mul(factor));
    (products.fold(0, u32::wrapping_add) >> (u32::BITS - SLOT_BITS)) as usize
}
