//! Decodes images into red, green and blue bytes.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::io::{self, Cursor, Read};

use gatefold_ir::{Origin, Records};
use gatefold_tools::in_order;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};

use crate::bitmap::{Bitmap, MAX_PIXELS};
use crate::files::Input;
use crate::source::Source;
use crate::{Error, Progress};

/// The most bytes in an image's file, or in its decoded form: four channels of 16 bits, and more.
const MAX_BYTES: u64 = 9 * MAX_PIXELS;

const FORMATS: [ImageFormat; 3] = [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Bmp];
/// So many bytes tell which.
const MAGIC_BYTES: u64 = 16;

const TRUNCATED: &str = "the image is truncated";

/// How many images are decoded side by side, and the most bytes in the file of each but the first.
const MAX_AT_ONCE: usize = 8;
const MAX_AHEAD_BYTES: u64 = 16 << 20;

/// A decoded image.
pub(crate) struct Pixels {
    bytes: Vec<u8>,
    taken: usize,
}

impl Pixels {
    /// Decodes `first`, and one of the `later` inputs on each further thread, as decoding a photograph
    /// is more work than most jobs on it.
    pub(crate) fn open_several(
        first: &Input,
        later: &[Input],
        threads: usize,
        progress: &Progress,
    ) -> VecDeque<Result<Pixels, Error>> {
        let suits = |input: &&Input| {
            input.size.is_some_and(|size| size <= MAX_AHEAD_BYTES)
                && Bitmap::open(input, progress).is_none()
        };
        let inputs = [first].into_iter().chain(later.iter().take_while(suits));
        let inputs: Vec<_> = inputs.take(threads.clamp(1, MAX_AT_ONCE)).collect();
        let (mut all, open) = (VecDeque::new(), |(): &mut (), input| Pixels::open(input, progress));
        let Ok(()) = in_order(
            inputs.len(),
            inputs.into_iter(),
            || (),
            open,
            |pixels| {
                all.push_back(pixels);
                Ok::<(), Infallible>(())
            },
        );
        all
    }

    fn open(input: &Input, progress: &Progress) -> Result<Pixels, Error> {
        let (mut file, name) = (Vec::new(), input.name());
        let mut stream = Source::bytes(input, progress)?.into_stream().take(MAGIC_BYTES);
        stream.read_to_end(&mut file).map_err(Error::at(&name))?;
        let format = format_of(&file)
            .ok_or_else(|| Error::of_file(&name, "this is not a PNG, JPEG or BMP image"))?;
        stream.set_limit(MAX_BYTES);
        if input.size.is_none_or(|size| size <= MAX_BYTES) {
            stream.read_to_end(&mut file).map_err(Error::at(&name))?;
        }
        if input.size.unwrap_or(0).max(file.len() as u64) > MAX_BYTES {
            let cause = format!("an image's file has at most {} MiB", MAX_BYTES >> 20);
            return Err(Error::of_file(name, cause));
        }
        let bytes = decode(&file, format).map_err(|cause| Error::of_file(name, cause))?;
        Ok(Pixels { bytes, taken: 0 })
    }

    /// Takes about `step` bytes, unless none are left.
    pub(crate) fn cut(&mut self, step: usize) -> Option<Records> {
        let bytes = self.bytes[self.taken..].chunks((step / 3).max(1) * 3).next()?.to_vec();
        let start = Origin { row: self.taken as u64 / 3, ..Origin::default() };
        self.taken += bytes.len();
        Some(Records { bytes, start, ..Records::default() })
    }
}

fn format_of(start: &[u8]) -> Option<ImageFormat> {
    image::guess_format(start).ok().filter(|format| FORMATS.contains(format))
}

fn decode(file: &[u8], format: ImageFormat) -> Result<Vec<u8>, String> {
    let after = match format {
        ImageFormat::Jpeg => after_jpeg(file),
        ImageFormat::Png => after_png(file),
        _ => Ok(after_bitmap(file)),
    };
    if format_of(after?).is_some() {
        return Err("another image follows the first; give each a file of its own".to_owned());
    }
    let mut reader = ImageReader::with_format(Cursor::new(file), format);
    let mut limits = Limits::default();
    limits.max_alloc = Some(MAX_BYTES);
    reader.limits(limits);
    let decoder = reader.into_decoder().map_err(explain)?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(format!("the image has {width} x {height} pixels; the limit is {MAX_PIXELS}"));
    }
    let image = DynamicImage::from_decoder(decoder).map_err(explain)?;
    if image.color().bytes_per_pixel() == image.color().channel_count() {
        return Ok(image.into_rgb8().into_raw());
    }
    // The high byte, as Pillow and libpng take it, where `image` would round.
    Ok(image.into_rgb16().iter().map(|sample| (sample >> 8) as u8).collect())
}

fn explain(error: ImageError) -> String {
    match error {
        ImageError::IoError(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => {
            TRUNCATED.to_owned()
        }
        _ => format!("the image cannot be decoded: {}", error.to_string().trim_end()),
    }
}

/// What follows a JPEG's end marker. The decoder would fill a missing part with grey.
fn after_jpeg(mut rest: &[u8]) -> Result<&[u8], &'static str> {
    let mut has_attachments = false;
    while let Some(at) = memchr::memchr(0xff, rest) {
        rest = &rest[at + 1..];
        match *rest {
            [0xd9, ..] => return Ok(if has_attachments { &[] } else { &rest[1..] }),
            // A segment is skipped whole, since it may hold a thumbnail with its own end.
            [0xc0..=0xcf | 0xda..=0xfe, high, low, ..] => {
                // Cameras announce so the previews and depth maps that they put after a photograph.
                has_attachments |= rest[0] == 0xe2 && rest[3..].starts_with(b"MPF\0");
                let length = usize::from(u16::from_be_bytes([high, low]));
                rest = rest.get(1 + length..).unwrap_or_default();
            }
            _ => {}
        }
    }
    Err(TRUNCATED)
}

/// What follows a PNG's last chunk, which the decoder does not look for.
fn after_png(file: &[u8]) -> Result<&[u8], &'static str> {
    const SIGNATURE_BYTES: usize = 8;
    const CHECKSUM_BYTES: usize = 4;
    let mut rest = &file[SIGNATURE_BYTES..];
    loop {
        let (&[a, b, c, d, ref kind @ ..], body) =
            rest.split_first_chunk::<8>().ok_or(TRUNCATED)?;
        let length = (u32::from_be_bytes([a, b, c, d]) as usize).saturating_add(CHECKSUM_BYTES);
        rest = body.get(length..).ok_or(TRUNCATED)?;
        match kind {
            b"IEND" => return Ok(rest),
            b"fdAT" => return Err("this PNG is animated; save each frame as a file of its own"),
            _ => {}
        }
    }
}

/// What follows the size that a BMP's header gives, which some programs leave at zero.
fn after_bitmap(file: &[u8]) -> &[u8] {
    let size = file[2..].first_chunk().map(|&size| u32::from_le_bytes(size) as usize);
    size.filter(|&size| size > 0).and_then(|size| file.get(size..)).unwrap_or_default()
}
