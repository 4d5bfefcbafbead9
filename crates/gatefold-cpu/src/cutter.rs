//! Cuts a task's unbroken stream into parts that threads can split on their own.

use std::mem;

use gatefold_ir::text::END;
use gatefold_ir::{Layout, Origin, PatternShape, Records, Splitter, word};
use memchr::{memchr_iter, memrchr};

/// Takes a stream's bytes as they come.
pub struct Cutter {
    splitter: Splitter,
    /// What has not yet been cut off. More is appended here.
    pub waiting: Vec<u8>,
    /// How much of that is known to be one unfinished word or row.
    unfinished: usize,
    /// The origin of its first byte.
    next: Origin,
    tail: bool,
}

impl Cutter {
    /// Starts on a task with this header.
    pub fn new(splitter: &Splitter, start: Origin, tail: bool) -> Cutter {
        Cutter { splitter: splitter.clone(), waiting: Vec::new(), unfinished: 0, next: start, tail }
    }

    /// Cuts off the whole records, or gives nothing if a word or a row has passed its limit.
    pub fn cut(&mut self) -> Option<Records> {
        let (length, start) = (self.waiting.len(), self.next);
        // The part ends at `end`, and the next begins at `kept`.
        let (end, kept);
        match self.splitter {
            Splitter::Words(rule) => {
                let new = &self.waiting[self.unfinished..];
                let gap = new.iter().rposition(|&byte| !rule.is_letter(byte));
                end = gap.map_or(0, |gap| self.unfinished + gap + 1);
                (kept, self.unfinished) = (end, length - end);
                self.next.offset += end as u64;
            }
            Splitter::TextRows(_) => {
                let new = &self.waiting[self.unfinished..];
                end = memrchr(END, new).map_or(0, |last| self.unfinished + last + 1);
                self.next.row += memchr_iter(END, new).count() as u64;
                (kept, self.unfinished) = (end, length - end);
            }
            Splitter::Rows(ref leaves) => {
                let row_bytes = Layout::packed(leaves).bytes;
                end = length - length % row_bytes;
                kept = end;
                self.next.row += (end / row_bytes) as u64;
            }
            Splitter::Kmers(k) => {
                (end, kept) = (length, length.saturating_sub(k as usize - 1));
                let passed = &self.waiting[..kept];
                self.next.row += memchr_iter(b'\n', passed).count() as u64;
                self.next.offset = match memrchr(b'\n', passed) {
                    Some(last) => (kept - last - 1) as u64,
                    None => start.offset + kept as u64,
                };
            }
            Splitter::Windows(width) | Splitter::Matches(PatternShape { width, .. }) => {
                (end, kept) = (length, length.saturating_sub(width - 1));
                self.next.offset += kept as u64;
            }
        }
        if self.unfinished > word::MAX_BYTES {
            return None;
        }
        if end == 0 {
            return Some(Records { start, ..Records::default() });
        }
        let mut rest = Vec::with_capacity(self.waiting.capacity());
        rest.extend_from_slice(&self.waiting[kept..]);
        let mut bytes = mem::replace(&mut self.waiting, rest);
        bytes.truncate(end);
        Some(Records { bytes, start, ..Records::default() })
    }

    /// All that is left when the stream has ended, or nothing if it ended inside a row.
    pub fn finish(&mut self) -> Option<Records> {
        let (bytes, start, tail) = (mem::take(&mut self.waiting), self.next, self.tail);
        match &self.splitter {
            Splitter::Rows(leaves) if bytes.len() % Layout::packed(leaves).bytes != 0 => None,
            Splitter::TextRows(_) if bytes.last().is_some_and(|&last| last != END) => None,
            _ => Some(Records { bytes, start, tail, repeated: 0 }),
        }
    }
}
