//! Reads the commonest kind of BMP a band at a time, so that it is never held whole.

use std::fs::File;
use std::io;
use std::sync::Arc;

use gatefold_ir::{Origin, Records};
use gatefold_tools::with_wide_vectors;

use crate::chunk::Part;
use crate::files::{Input, read_at};
use crate::{Error, Progress};

/// The most pixels in one image, which is decoded whole.
pub const MAX_PIXELS: u64 = 1 << 28;

const FILE_HEADER_BYTES: u64 = 14;

/// A whole, uncompressed file with 24 bits to a pixel.
struct Stored {
    input: Input,
    file: File,
    /// Where its rows start.
    offset: u64,
    width: u64,
    height: u64,
    is_top_first: bool,
}

pub(crate) struct Bitmap {
    stored: Arc<Stored>,
    /// How many pixels have been taken.
    taken: u64,
    /// The bytes that the progress has yet to count.
    uncounted: u64,
    progress: Progress,
}

impl Bitmap {
    /// None for any other input, of which the decoder then says what is wrong.
    pub(crate) fn open(input: &Input, progress: &Progress) -> Option<Bitmap> {
        let (file, size) = (File::open(input.file()?).ok()?, input.size?);
        let header = read_at(&file, 0, 54).ok()?;
        let number = |at: usize| i32::from_le_bytes(header[at..].as_chunks().0[0]);
        let (offset, header_bytes) = (u64::try_from(number(10)).ok()?, number(14) as u64);
        let (width, height) = (u64::try_from(number(18)).ok()?, number(22).unsigned_abs().into());
        let stored = Stored {
            input: input.clone(),
            file,
            offset,
            width,
            height,
            is_top_first: number(22) < 0,
        };
        // One plane, 24 bits, and no compression.
        let is_plain = header.starts_with(b"BM") && header[26..34] == [1, 0, 24, 0, 0, 0, 0, 0];
        let is_whole = [40, 108, 124].contains(&header_bytes)
            && offset >= FILE_HEADER_BYTES + header_bytes
            && (1..=MAX_PIXELS).contains(&(width * height))
            && offset + height * stored.stride() <= size
            // The decoder looks at what follows, which could be another image.
            && size <= u64::from(number(2) as u32).max(offset + height * stored.stride());
        let (stored, progress) = (Arc::new(stored), progress.clone());
        (is_plain && is_whole).then_some(Bitmap { stored, taken: 0, uncounted: size, progress })
    }

    /// Takes about `step` bytes, unless none are left: whole rows, or a part of one.
    pub(crate) fn cut(&mut self, step: usize, input: u32, origins: bool) -> Option<Part> {
        let (stored, first, wanted) = (self.stored.clone(), self.taken, (step as u64 / 3).max(1));
        let Stored { width, height, .. } = *stored;
        let (rows, columns) = ((wanted / width).max(1), wanted.min(width - first % width));
        let rows = rows.min(height - first / width);
        self.taken += rows * columns;
        let counted = if rows == 0 { self.uncounted } else { 3 * rows * columns };
        self.uncounted -= counted;
        self.progress.count_unread(counted);
        let start = Origin { input, row: if origins { first } else { 0 }, offset: 0 };
        let read = move || {
            let bytes = stored.read(first, rows, columns);
            stored.input.check_unchanged()?;
            let bytes = bytes.map_err(|cause| Error::at(stored.input.name())(cause))?;
            Ok(Records { bytes, start, ..Records::default() })
        };
        (rows > 0).then(|| Part::Deferred(counted as usize, Box::new(read)))
    }
}

impl Stored {
    fn stride(&self) -> u64 {
        (3 * self.width).next_multiple_of(4)
    }

    /// A rectangle's red, green and blue bytes. Its top left pixel has the number `first`.
    fn read(&self, first: u64, rows: u64, columns: u64) -> io::Result<Vec<u8>> {
        let (top, left, stride) = (first / self.width, first % self.width, self.stride());
        let earliest = if self.is_top_first { top } else { self.height - top - rows };
        let size = ((rows - 1) * stride + 3 * columns) as usize;
        let band = read_at(&self.file, self.offset + earliest * stride + 3 * left, size)?;
        let mut pixels = vec![0; (3 * rows * columns) as usize];
        for (number, row) in pixels.chunks_exact_mut(3 * columns as usize).enumerate() {
            let place = if self.is_top_first { number } else { rows as usize - 1 - number };
            let stored = &band[place * stride as usize..][..row.len()];
            with_wide_vectors(
                #[inline(always)]
                || {
                    for (to, &[blue, green, red]) in
                        row.as_chunks_mut().0.iter_mut().zip(stored.as_chunks().0)
                    {
                        *to = [red, green, blue];
                    }
                },
            );
        }
        Ok(pixels)
    }
}
