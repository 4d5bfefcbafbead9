//! Checks that a FASTQ file's qualities are Phred scores plus 33, as jobs take them to be.

use crate::error::quoted;

/// How many of a file's qualities tell their encoding. It is fixed, so that chunk sizes change nothing.
const SAMPLE: usize = 1 << 20;

/// The lowest character of Solexa's and of early Illumina files, which add 64. It is otherwise a score of 26.
const LOWEST_PLUS_64: u8 = b';';
/// The highest character of such a file lies in this range, which is otherwise a score of 53 to 73.
const HIGHEST_PLUS_64: std::ops::RangeInclusive<u8> = b'V'..=b'j';

#[derive(Default)]
pub(crate) struct QualityCheck {
    sampled: usize,
    has_low_character: bool,
    highest: u8,
}

impl QualityCheck {
    /// Checks the qualities of a sequence with this many bases.
    pub(crate) fn add(&mut self, qualities: &[u8], bases: usize) -> Result<(), String> {
        let (lowest, highest) = extremes(qualities);
        if qualities.len() != bases {
            let count = qualities.len();
            return Err(format!("sequence length is {bases} but quality length is {count}"));
        } else if let Some(wrong) = [lowest, highest].iter().find(|end| !end.is_ascii_graphic())
            && bases > 0
        {
            return Err(format!("{} is not a quality", quoted(&[*wrong])));
        }
        let sample = &qualities[..bases.min(SAMPLE - self.sampled)];
        let (lowest, highest) = extremes(sample);
        self.sampled += sample.len();
        self.has_low_character |= lowest < LOWEST_PLUS_64;
        self.highest = self.highest.max(highest);
        Ok(())
    }

    /// Refuses the old encoding, once the sample is whole or the file has ended.
    pub(crate) fn verdict(&self, has_ended: bool) -> Result<(), &'static str> {
        let is_plus_64 = !self.has_low_character && HIGHEST_PLUS_64.contains(&self.highest);
        if is_plus_64 && (has_ended || self.sampled == SAMPLE) {
            return Err(
                "the qualities seem to be Phred+64, which would be read 31 too high; convert them \
                 to Phred+33, as `seqtk seq -Q64 -V` does",
            );
        }
        Ok(())
    }
}

fn extremes(bytes: &[u8]) -> (u8, u8) {
    bytes.iter().fold((u8::MAX, 0), |(low, high), &byte| (low.min(byte), high.max(byte)))
}
