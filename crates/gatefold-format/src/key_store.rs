//! A device's private key, as its key store takes it.

use zeroize::Zeroizing;

const WORD_BYTES: usize = 4;
/// The size of each number's slot in the key store.
const SLOT_BYTES: usize = 256;

/// A private key as PKCS #1 names its parts, which are big-endian. It has 2048 or 3072 bits, and
/// each prime exactly half as many.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "the standard describes them")]
pub struct RsaNumbers<'a> {
    pub bits: u32,
    pub n: &'a [u8],
    pub p: &'a [u8],
    pub q: &'a [u8],
    pub dp: &'a [u8],
    pub dq: &'a [u8],
    pub q_inverse: &'a [u8],
}

impl RsaNumbers<'_> {
    /// The length of [`Self::key_store_words`]: a slot for each of seven numbers, and the key's size.
    pub const KEY_STORE_WORDS: usize = 7 * SLOT_BYTES / WORD_BYTES + 1;

    /// The words to write to `identity_data_i` in order to fill the key store.
    pub fn key_store_words(&self) -> Zeroizing<Vec<u32>> {
        let (upper, lower) = self.n.split_at(self.n.len() / 2);
        let numbers = [lower, upper, self.p, self.q, self.dp, self.dq, self.q_inverse];
        let mut words = Zeroizing::new(vec![0; Self::KEY_STORE_WORDS]);
        for (slot, number) in words.chunks_mut(SLOT_BYTES / WORD_BYTES).zip(numbers) {
            for (word, bytes) in slot.iter_mut().zip(number.rchunks(WORD_BYTES)) {
                *word = bytes.iter().fold(0, |high, &byte| high << 8 | u32::from(byte));
            }
        }
        *words.last_mut().expect("there are words") = self.bits;
        words
    }
}
