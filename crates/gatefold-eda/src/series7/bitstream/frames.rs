//! A chip's configuration memory: frames of 101 words, in the order in which the chip is sent them.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;
use zeroize::Zeroizing;

use crate::Error;
use crate::series7::bitstream::Features;
use crate::series7::xray::{Bus, Database, Segbits};

const FRAME_WORDS: usize = 101;
/// The word in the middle of a frame has the frame's Hamming code in its 13 lowest bits.
const CODE_WORD: usize = 50;
/// The chip expects this many frames of zeros after each row.
const ROW_PADDING: usize = 2;

/// The form of `part.json`: each half of the chip has rows, and each row has columns on each bus.
#[derive(Deserialize)]
struct Part {
    idcode: u32,
    global_clock_regions: HashMap<String, Half>,
}

#[derive(Deserialize)]
struct Half {
    rows: BTreeMap<u32, Row>,
}

#[derive(Deserialize)]
struct Row {
    configuration_buses: BTreeMap<Bus, Columns>,
}

#[derive(Deserialize)]
struct Columns {
    configuration_columns: BTreeMap<u32, Column>,
}

#[derive(Deserialize)]
struct Column {
    frame_count: u32,
}

pub(in crate::series7) struct Frames<'a> {
    database: &'a Database,
    /// What the chip must answer to before it takes any frame.
    pub idcode: u32,
    /// Where in `words` the frame at each address starts.
    starts: HashMap<u32, usize>,
    /// They may hold a key.
    words: Zeroizing<Vec<u32>>,
    /// The bits that some feature needs to be 0.
    cleared: Vec<u32>,
    segbits: HashMap<&'a str, Segbits>,
}

impl<'a> Frames<'a> {
    /// The frames of a part such as `xc7z020clg400-1`, with only the features that it always needs.
    pub fn new(database: &'a Database, part: &str) -> Result<Frames<'a>, Error> {
        let Part { idcode, global_clock_regions } = database.json(&format!("{part}/part.json"))?;
        let mut rows = BTreeMap::new();
        for (name, half) in &global_clock_regions {
            for (number, row) in &half.rows {
                for (&bus, columns) in &row.configuration_buses {
                    let address =
                        (bus as u32) << 23 | u32::from(name == "bottom") << 22 | number << 17;
                    rows.insert(address, &columns.configuration_columns);
                }
            }
        }
        let (mut starts, mut length) = (HashMap::new(), 0);
        for (row, columns) in rows {
            for (number, column) in columns {
                for minor in 0..column.frame_count {
                    starts.insert(row | number << 7 | minor, length);
                    length += FRAME_WORDS;
                }
            }
            length += ROW_PADDING * FRAME_WORDS;
        }
        let (words, cleared) = (vec![0; length].into(), vec![0; length]);
        let mut frames =
            Frames { database, idcode, starts, words, cleared, segbits: HashMap::new() };
        let required = database.optional_text(&format!("{part}/required_features.fasm"))?;
        frames.enable_all(&Features::parse(&required)?)?;
        Ok(frames)
    }

    pub fn enable_all(&mut self, features: &Features) -> Result<(), Error> {
        features.iter().try_for_each(|(feature, index)| self.enable(feature, index))
    }

    /// Sets a feature's bits. It fails if the feature is unknown, or at odds with an earlier one.
    pub fn enable(&mut self, feature: &str, index: usize) -> Result<(), Error> {
        let unknown = || Error::Unexpected(format!("the database lacks the feature {feature}"));
        let (tile, name) = feature.split_once('.').ok_or_else(unknown)?;
        let tile = self.database.tiles.get(tile).ok_or_else(unknown)?;
        let segbits = match self.segbits.entry(&tile.kind) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Segbits::read(self.database, &tile.kind)?),
        };
        for segbit in segbits.of(name, index).ok_or_else(unknown)? {
            let locate = || {
                let segment = tile.bits.get(&segbit.bus)?;
                let base = u32::from_str_radix(segment.baseaddr.strip_prefix("0x")?, 16).ok()?;
                let word = Some(segment.offset + segbit.bit / 32).filter(|&it| it < FRAME_WORDS)?;
                Some(self.starts.get(&(base + segbit.frame))? + word)
            };
            let at = locate().ok_or_else(unknown)?;
            let bits = if segbit.is_set { &mut *self.words } else { &mut self.cleared };
            bits[at] |= 1 << (segbit.bit % 32);
            if self.words[at] & self.cleared[at] != 0 {
                return Err(Error::Unexpected(format!(
                    "{feature} is at odds with another feature"
                )));
            }
        }
        Ok(())
    }

    /// All the frames, each with its Hamming code.
    pub fn finish(mut self) -> Zeroizing<Vec<u32>> {
        for frame in self.words.chunks_mut(FRAME_WORDS) {
            frame[CODE_WORD] |= hamming_code(frame);
        }
        self.words
    }
}

/// Twelve bits that are the XOR of the positions of a frame's ones, and a bit of parity over all.
fn hamming_code(frame: &[u32]) -> u32 {
    // The positions end at 4095, and leave out the words that would start at a power of two.
    let starts = (0..4096_u32).step_by(32).rev().filter(|start| !start.is_power_of_two());
    let (mut positions, mut ones) = (0, 0);
    for (word, start) in frame.iter().rev().zip(starts).filter(|(word, _)| **word != 0) {
        positions ^=
            (0..32).filter(|bit| word >> bit & 1 == 1).fold(0, |all, bit| all ^ (start + bit));
        ones += word.count_ones();
    }
    positions | ((ones + positions.count_ones()) % 2) << 12
}
