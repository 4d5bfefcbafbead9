//! Gets at the values of a dictionary page, which the library has no way to ask for.

use arrow_array::{ArrayRef, make_array, new_empty_array};
use arrow_schema::DataType;
use bytes::Bytes;
use parquet::basic::{Encoding, Type as Physical};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::Result;

use super::runs::repeated;

/// The page's own bytes as an array, if they are numbers that already have this type's layout.
pub(super) fn as_array(
    values: &Bytes,
    count: usize,
    stored: Physical,
    ty: &DataType,
) -> Option<ArrayRef> {
    let size = match stored {
        _ if cfg!(target_endian = "big") => return None,
        Physical::INT32 | Physical::FLOAT => 4,
        Physical::INT64 | Physical::DOUBLE => 8,
        _ => return None,
    };
    if ty.primitive_width() != Some(size) {
        return None;
    }
    let array = new_empty_array(ty).to_data().into_builder();
    let array = array.len(count).buffers(vec![values.clone().into()]).align_buffers(true);
    array.build().ok().map(make_array)
}

/// A data page with a row for each of a dictionary's values, for the library to decode.
pub(super) fn as_data_page(values: Bytes, count: u32, full_level: u8) -> Box<dyn PageReader> {
    let levels = if full_level == 0 { Vec::new() } else { repeated(full_level, count as usize) };
    Box::new(OnePage(Some(Page::DataPageV2 {
        def_levels_byte_len: levels.len() as u32,
        rep_levels_byte_len: 0,
        buf: if levels.is_empty() { values } else { [&levels, &values[..]].concat().into() },
        num_values: count,
        num_rows: count,
        num_nulls: 0,
        encoding: Encoding::PLAIN,
        is_compressed: false,
        statistics: None,
    })))
}

struct OnePage(Option<Page>);

impl Iterator for OnePage {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Result<Page>> {
        self.0.take().map(Ok)
    }
}

impl PageReader for OnePage {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        Ok(self.0.take())
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        let count = self.0.as_ref().map(|page| page.num_values() as usize);
        Ok(count.map(|_| PageMetadata { num_rows: count, num_levels: count, is_dict: false }))
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.0 = None;
        Ok(())
    }
}
