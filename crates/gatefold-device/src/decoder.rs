//! Decodes the worker's output stream, which docs/internals/worker.md describes.

use gatefold_format::stream::{HEADER_BYTES, MAX_WORD_BYTES, PAIR_TAG, REGISTER_TAG, TEXT_TAG};

use crate::{Counters, Entry, Error, Register, StreamFormat};

/// Decodes one task's output, from memory or from storage.
pub struct OutputDecoder {
    decoder: BeatDecoder,
    trailer: Option<Counters>,
    gives_runs: bool,
}

impl OutputDecoder {
    /// Creates a decoder for the output of a worker with this format.
    pub fn new(format: StreamFormat) -> OutputDecoder {
        OutputDecoder { decoder: BeatDecoder::new(format), trailer: None, gives_runs: false }
    }

    /// The same, but pairs that follow each other come as one [`Entry::Pairs`], which is much faster.
    pub fn with_runs(format: StreamFormat) -> OutputDecoder {
        OutputDecoder { gives_runs: true, ..OutputDecoder::new(format) }
    }

    /// Decodes more output, which must be whole beats, and passes each entry to `out`.
    pub fn take(&mut self, mut bytes: &[u8], out: &mut impl FnMut(Entry<'_>)) -> Result<(), Error> {
        while !bytes.is_empty() {
            let (run, rest) = bytes.split_at(self.run_bytes(bytes));
            if !run.is_empty() {
                out(Entry::Pairs(run));
                bytes = rest;
                continue;
            }
            let beat = bytes.split_off(..self.decoder.format.bus_bytes);
            let beat = beat.ok_or(Error::Malformed("a beat is not full"))?;
            require(self.trailer.is_none(), "beats follow the trailer")?;
            self.trailer = self.decoder.take(beat, out)?;
        }
        Ok(())
    }

    /// The size of the whole, well-formed pairs with which these bytes begin. Anything else is left to
    /// the decoder of single beats, which says what is wrong with it.
    fn run_bytes(&self, bytes: &[u8]) -> usize {
        let BeatDecoder { format, entry, registers_seen, .. } = &self.decoder;
        if !self.gives_runs || !entry.is_empty() || *registers_seen > 0 {
            return 0;
        }
        let (size, used) = (format.pair_bytes(), 1 + format.key_bytes + format.accumulator_bytes);
        // A beat has 8 bytes or more, so the padding is whole words but for its first few bytes.
        let (first_word, unused_bits) = (used / 8, u64::MAX << (used % 8 * 8));
        let is_pair = |pair: &&[u8]| {
            let mut padding =
                pair.as_chunks().0[first_word..].iter().map(|&it| u64::from_le_bytes(it));
            pair[0] == PAIR_TAG
                && padding.next().is_none_or(|word| word & unused_bits == 0)
                && padding.all(|word| word == 0)
        };
        size * bytes.chunks_exact(size).take_while(is_pair).count()
    }

    /// Returns the trailer, and fails if the output did not end with one.
    pub fn finish(self) -> Result<Counters, Error> {
        self.trailer.ok_or(Error::Malformed("there is no trailer"))
    }
}

/// Turns beats into entries and a trailer.
struct BeatDecoder {
    format: StreamFormat,
    entry: Vec<u8>,
    /// The part of a long word that has been received, and the offset at which it must continue.
    word: Vec<u8>,
    word_end: u64,
    trailer: Counters,
    registers_seen: usize,
}

impl BeatDecoder {
    fn new(format: StreamFormat) -> BeatDecoder {
        BeatDecoder {
            format,
            entry: Vec::new(),
            word: Vec::new(),
            word_end: 0,
            trailer: Counters::default(),
            registers_seen: 0,
        }
    }

    /// Decodes one beat. After a task's last beat, it returns the trailer.
    fn take(
        &mut self,
        data: &[u8],
        out: &mut impl FnMut(Entry<'_>),
    ) -> Result<Option<Counters>, Error> {
        self.entry.extend_from_slice(data);
        let tag = self.entry[0];
        require(self.registers_seen == 0 || tag == REGISTER_TAG, "results follow a register")?;
        let length = match tag {
            PAIR_TAG => 1 + self.format.key_bytes + self.format.accumulator_bytes,
            TEXT_TAG => HEADER_BYTES + usize::from(self.entry[1]),
            REGISTER_TAG => HEADER_BYTES,
            _ => return Err(Error::Malformed("an entry has an unknown tag")),
        };
        if let Some((entry, padding)) = self.entry.split_at_checked(length) {
            require(padding.iter().all(|&byte| byte == 0), "an entry's padding is not zero")?;
            match tag {
                PAIR_TAG => {
                    let (key, accumulator) = entry[1..].split_at(self.format.key_bytes);
                    out(Entry::Pair { key, accumulator });
                }
                TEXT_TAG => self.text(out)?,
                _ => self.register()?,
            }
            self.entry.clear();
        }
        let complete = self.registers_seen == Register::ALL.len();
        Ok(complete.then(|| std::mem::take(&mut self.trailer)))
    }

    /// The number in the entry's header.
    fn number(&self) -> u64 {
        self.entry[2..HEADER_BYTES].iter().rfold(0, |high, &byte| high << 8 | u64::from(byte))
    }

    fn text(&mut self, out: &mut impl FnMut(Entry<'_>)) -> Result<(), Error> {
        let text = &self.entry[HEADER_BYTES..][..usize::from(self.entry[1])];
        // The first entry can begin with blanks that lie before the task's first byte.
        let start = self.number().wrapping_sub(text.len() as u64);
        require(self.word.is_empty() || start == self.word_end, "a long word has a hole")?;
        self.word_end = start;
        for &byte in text {
            if byte != 0 {
                self.word.push(byte);
            } else if !self.word.is_empty() {
                let ends = self.word.len() as u64..self.number();
                require(ends.contains(&self.word_end), "a long word begins before its task")?;
                out(Entry::LongWord { text: &self.word, end: self.word_end });
                self.word.clear();
            }
            self.word_end = self.word_end.wrapping_add(1);
        }
        require(self.word.len() <= MAX_WORD_BYTES, "a word is longer than 256 MiB")
    }

    fn register(&mut self) -> Result<(), Error> {
        require(self.word.is_empty(), "a long word has no end")?;
        require(usize::from(self.entry[1]) == self.registers_seen, "a register is out of order")?;
        self.trailer.set(Register::ALL[self.registers_seen], self.number());
        self.registers_seen += 1;
        Ok(())
    }
}

/// Fails with [`Error::Malformed`] unless the condition holds.
pub(crate) fn require(holds: bool, message: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Malformed(message)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORMAT: StreamFormat =
        StreamFormat { bus_bytes: 8, key_bytes: 2, accumulator_bytes: 1, quiet_cycles: 0 };

    fn message(beats: &[&[u8; 8]]) -> String {
        let [singly, in_runs] = [OutputDecoder::new, OutputDecoder::with_runs].map(|new| {
            let mut decoder = new(FORMAT);
            let taken = beats.iter().try_for_each(|beat| decoder.take(*beat, &mut |_| ()));
            taken.and_then(|()| decoder.finish()).unwrap_err().to_string()
        });
        assert_eq!(singly, in_runs);
        singly
    }

    #[test]
    fn runs_hold_the_same_entries_wherever_the_stream_is_cut() {
        for (bus_bytes, key_bytes) in [(8, 2), (8, 6), (8, 13), (32, 3), (16, 22)] {
            let (format, mut stream) =
                (StreamFormat { bus_bytes, key_bytes, ..FORMAT }, Vec::new());
            for number in 1..40 {
                format.encode(
                    Entry::Pair { key: &vec![number; key_bytes], accumulator: b"c" },
                    &mut stream,
                );
                if number % 9 == 0 {
                    format.encode(Entry::LongWord { text: &[PAIR_TAG; 40], end: 50 }, &mut stream);
                }
            }
            for beats in [1, 3, 1000] {
                let (mut decoder, mut again, mut runs) =
                    (OutputDecoder::with_runs(format), Vec::new(), 0);
                for piece in stream.chunks(beats * bus_bytes) {
                    let out = &mut |entry: Entry| {
                        runs += usize::from(matches!(entry, Entry::Pairs(_)));
                        format.encode(entry, &mut again);
                    };
                    decoder.take(piece, out).unwrap();
                }
                assert!(again == stream && (beats < 1000 || runs == 5), "{format:?} {beats}");
            }
        }
    }

    #[test]
    fn what_is_encoded_is_decoded() {
        let word = vec![b'x'; 510];
        let sent = [
            Entry::LongWord { text: &word, end: 600 },
            Entry::Pair { key: b"ab", accumulator: b"c" },
            Entry::LongWord { text: &word[..17], end: 17 },
        ];
        let (mut stream, mut counters) = (Vec::new(), Counters::default());
        counters.set(Register::Records, 1 << 40);
        sent.iter().for_each(|&output| FORMAT.encode(output, &mut stream));
        FORMAT.encode_trailer(&counters, &mut stream);
        let (mut decoder, mut due) = (OutputDecoder::new(FORMAT), sent.into_iter());
        decoder.take(&stream, &mut |output| assert_eq!(Some(output), due.next())).unwrap();
        assert_eq!((due.next(), decoder.finish().unwrap()), (None, counters));
    }

    #[test]
    fn malformed_streams_are_refused() {
        let pair = b"\x01abc\0\0\0\0";
        let register = b"\x03\0\0\0\0\0\0\0";
        let (header, text) = (b"\x02\x08\x08\0\0\0\0\0", b"abcdefgh");
        assert!(message(&[b"\x09abc\0\0\0\0"]).contains("unknown tag"));
        assert!(message(&[b"\x01abcd\0\0\0"]).contains("padding"));
        assert!(message(&[pair]).contains("no trailer"));
        assert!(message(&[register, pair]).contains("follow a register"));
        assert!(message(&[register, register]).contains("out of order"));
        assert!(message(&[header, text, header, text]).contains("hole"));
        assert!(message(&[header, text, register]).contains("no end"));
        let early = b"\x02\x08\x07\0\0\0\0\0";
        assert!(message(&[early, b"abcdefg\0"]).contains("before its task"));
    }
}
