//! Reads a column whose pages all hold dictionary codes, and keeps them as codes.
//!
//! So each distinct value is checked and converted once, however many rows have it. The library still
//! reads, checks and decompresses the pages.

use std::sync::Arc;

use arrow_buffer::{BooleanBuffer, NullBufferBuilder};
use bytes::Bytes;
use gatefold_tools::with_wide_vectors;
use parquet::basic::Encoding;
use parquet::column::page::{Page, PageReader};
use parquet::errors::{ParquetError, Result};

use super::claims::refuse;
use super::runs::Runs;
use crate::table::arrow::{Dictionary, Leaf};

pub(super) struct CodeReader {
    pages: Box<dyn PageReader>,
    dictionary: Arc<Dictionary>,
    /// The definition level of a row that has a value. If it is zero, pages store no levels.
    full_level: u8,
    levels: Runs,
    codes: Runs,
    /// How many rows the current page still has.
    left: usize,
}

impl CodeReader {
    /// `decode` takes the plain encoding of so many values, and makes a dictionary of them.
    pub(super) fn new(
        mut pages: Box<dyn PageReader>,
        full_level: u8,
        decode: impl FnOnce(Bytes, u32) -> Result<Dictionary>,
    ) -> Result<CodeReader> {
        let Some(Page::DictionaryPage {
            buf,
            num_values,
            encoding: Encoding::PLAIN | Encoding::PLAIN_DICTIONARY,
            ..
        }) = pages.get_next_page()?
        else {
            return refuse("a column does not start with a plain dictionary".to_owned());
        };
        let dictionary = Arc::new(decode(buf, num_values)?);
        let (levels, codes) = Default::default();
        Ok(CodeReader { pages, dictionary, full_level, levels, codes, left: 0 })
    }

    /// Reads this many rows, or all that are left if fewer. Returns how many, and their codes.
    pub(super) fn read(&mut self, rows: usize) -> Result<(usize, Leaf)> {
        let (mut codes, mut valid) = (vec![0; rows], NullBufferBuilder::new(rows));
        while valid.len() < rows && self.open_page()? {
            let count = self.left.min(rows - valid.len());
            self.read_rows(&mut codes[valid.len()..][..count], &mut valid).ok_or_else(malformed)?;
            self.left -= count;
        }
        codes.truncate(valid.len());
        let highest = with_wide_vectors(
            #[inline(always)]
            || codes.iter().fold(0, |highest, &code| code.max(highest)),
        );
        if highest as usize >= self.dictionary.len() {
            return refuse("a code lies outside its dictionary".to_owned());
        }
        Ok((codes.len(), Leaf::coded(codes, self.dictionary.clone(), valid.finish())))
    }

    /// Reads rows of the current page. A null gets the code zero.
    fn read_rows(&mut self, codes: &mut [u32], valid: &mut NullBufferBuilder) -> Option<()> {
        let full_level = u32::from(self.full_level);
        if full_level == 0 || self.levels.skip_repeats(full_level, codes.len()) {
            valid.append_n_non_nulls(codes.len());
            return self.codes.read(codes);
        }
        let mut levels = vec![0; codes.len()];
        self.levels.read(&mut levels)?;
        if levels.iter().fold(0, |highest, &level| level.max(highest)) > full_level {
            return None;
        }
        let has_value = BooleanBuffer::collect_bool(levels.len(), |row| levels[row] == full_level);
        let stored = &mut levels[..has_value.count_set_bits()];
        self.codes.read(stored)?;
        has_value.set_indices().zip(stored).for_each(|(row, code)| codes[row] = *code);
        valid.append_buffer(&has_value.into());
        Some(())
    }

    /// Goes on to a page that has rows left, and returns whether there is one.
    fn open_page(&mut self) -> Result<bool> {
        while self.left == 0 {
            let Some(page) = self.pages.get_next_page()? else { return Ok(false) };
            (self.levels, self.codes) = self.runs_of(&page).ok_or_else(malformed)?;
            self.left = page.num_values() as usize;
        }
        Ok(true)
    }

    /// The levels and the codes of a page.
    fn runs_of(&self, page: &Page) -> Option<(Runs, Runs)> {
        let bytes = page.buffer();
        let (start, length) = match *page {
            Page::DataPage { .. } if self.full_level == 0 => (0, 0),
            Page::DataPage { def_level_encoding: Encoding::RLE, .. } => {
                (size_of::<u32>(), u32::from_le_bytes(*bytes.first_chunk()?))
            }
            Page::DataPageV2 { rep_levels_byte_len, def_levels_byte_len, .. } => {
                (rep_levels_byte_len as usize, def_levels_byte_len)
            }
            _ => return None,
        };
        let end = start.checked_add(length as usize)?;
        let is_coded =
            matches!(page.encoding(), Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY);
        let codes = match bytes.get(end..).filter(|_| is_coded)?.first() {
            Some(&width) => Runs::new(bytes.slice(end + 1..), width.into())?,
            // A page of only nulls may end with its levels.
            None => Runs::default(),
        };
        let level_width = (u8::BITS - self.full_level.leading_zeros()) as usize;
        Some((Runs::new(bytes.slice(start..end), level_width)?, codes))
    }
}

fn malformed() -> ParquetError {
    ParquetError::General("a page's levels or codes are malformed".to_owned())
}
