//! Finds all of a delimited text's fields, 64 bytes at a time, if its quotes are as RFC 4180 has them.

use gatefold_tools::vectors::{Vectors, list_bits, with_byte_vectors};

/// Where the fields of a text lie. It ends as if a line end followed.
pub(super) struct Index {
    /// 0, and the position after each delimiter and line end outside quotes.
    pub(super) starts: Vec<u32>,
    /// Which of those follow a line end.
    pub(super) lines: Vec<u32>,
    /// The position of each doubled quote.
    pub(super) doubled: Vec<u32>,
    /// Whether there is a line end between quotes.
    pub(super) encloses_lines: bool,
    /// Whether there is a delimiter between quotes.
    pub(super) encloses_delimiters: bool,
}

impl Index {
    /// None if a quote does not enclose a whole field, nor is doubled inside one.
    pub(super) fn of(text: &[u8], delimiter: u8) -> Option<Index> {
        u32::try_from(text.len() + 64).ok()?;
        let (blocks, rest) = text.as_chunks();
        let mut last = [u8::MAX; 64];
        last[..rest.len()].copy_from_slice(rest);
        last[rest.len()] = b'\n';
        with_byte_vectors(
            #[inline(always)]
            |vectors| Index::of_blocks(vectors, blocks, &last, delimiter),
        )
    }

    #[inline(always)]
    fn of_blocks(
        vectors: Vectors,
        blocks: &[[u8; 64]],
        last: &[u8; 64],
        delimiter: u8,
    ) -> Option<Index> {
        // Most fields take over four bytes, so the list of their starts seldom has to move.
        let mut starts = List::new(1, 16 * blocks.len());
        let (mut lines, mut doubled) = (List::new(0, 0), List::new(0, 0));
        // Of each of these three masks, the bit that the block before ended with.
        let (mut was_inside, mut was_close, mut was_border) = (0, 0, 1);
        let (mut enclosed_lines, mut enclosed_delimiters) = (0, 0);
        for number in 0..=blocks.len() {
            let (block, offset) = (blocks.get(number).unwrap_or(last), 64 * number as u32);
            let quotes = vectors.places_of(b'"', block);
            let inside = running_parity(quotes) ^ u64::wrapping_neg(was_inside);
            let (opens, closes) = (quotes & inside, quotes & !inside);
            let line_ends = vectors.places_of(b'\n', block) | vectors.places_of(b'\r', block);
            let delimiters = vectors.places_of(delimiter, block);
            enclosed_lines |= line_ends & inside;
            enclosed_delimiters |= delimiters & inside;
            let (line_ends, borders) = (line_ends & !inside, (delimiters | line_ends) & !inside);
            let (after_close, after_border) = (closes << 1 | was_close, borders << 1 | was_border);
            if opens & !(after_border | after_close) | after_close & !(borders | opens) != 0 {
                return None;
            }
            (was_inside, was_close, was_border) = (inside >> 63, closes >> 63, borders >> 63);

            let before = starts.length as u32;
            lines.add::<2>(line_ends, |bits| {
                before + (borders & !bits & bits.wrapping_sub(1)).count_ones()
            });
            vectors.list_places(borders, offset + 1, starts.make_room(borders));
            if opens & after_close != 0 {
                doubled.add::<1>(opens & after_close, |bits| offset + bits.trailing_zeros());
            }
        }
        let [starts, lines, doubled] = [starts, lines, doubled].map(List::finish);
        let (encloses_lines, encloses_delimiters) = (enclosed_lines != 0, enclosed_delimiters != 0);
        let index = Index { starts, lines, doubled, encloses_lines, encloses_delimiters };
        (was_inside == 0).then_some(index)
    }
}

/// Sets each bit if an odd number are set up to it.
#[inline(always)]
fn running_parity(bits: u64) -> u64 {
    [1, 2, 4, 8, 16, 32].iter().fold(bits, |bits, shift| bits ^ bits << shift)
}

/// Numbers, with room for a block's more.
struct List {
    room: Vec<u32>,
    length: usize,
}

impl List {
    fn new(zeros: usize, capacity: usize) -> List {
        let mut room = Vec::with_capacity(capacity);
        room.resize(zeros, 0);
        List { room, length: zeros }
    }

    /// Counts an entry for each set bit, and returns where they go.
    #[inline(always)]
    fn make_room(&mut self, bits: u64) -> &mut [u32; 64] {
        if self.room.len() < self.length + 64 {
            self.room.resize(self.length + self.length.clamp(64, 2048), 0);
        }
        let room = self.room[self.length..].first_chunk_mut().expect("there is room for a block");
        self.length += bits.count_ones() as usize;
        room
    }

    /// Adds an entry for each set bit, given the bits from that one up.
    #[inline(always)]
    fn add<const STEP: usize>(&mut self, bits: u64, entry: impl Fn(u64) -> u32) {
        list_bits::<STEP>(bits, self.make_room(bits), entry);
    }

    fn finish(mut self) -> Vec<u32> {
        self.room.truncate(self.length);
        self.room
    }
}
