//! Images.

use std::io::Cursor;

use gatefold_input::{Format, Options};
use image::{
    DynamicImage, GrayAlphaImage, GrayImage, ImageBuffer, ImageFormat, Rgb, RgbImage, RgbaImage,
};

use crate::files::gzip;
use crate::{at_every_size, chunks, parts, with_origins};

fn encode(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

fn read(file: &[u8]) -> Result<Vec<u8>, String> {
    Ok(chunks(&[file], &Format::Pixels, Options::default())?.concat())
}

/// Of a width that pads a BMP's rows.
fn noise() -> RgbImage {
    let mut random = fastrand::Rng::with_seed(1);
    RgbImage::from_fn(5, 7, |_, _| Rgb([(); 3].map(|()| random.u8(..))))
}

#[test]
fn pixels_are_numbered_from_the_top() {
    let bitmap = encode(noise(), ImageFormat::Bmp);
    let mut top_first = encode(image::imageops::flip_vertical(&noise()), ImageFormat::Bmp);
    top_first[22..26].copy_from_slice(&(-7i32).to_le_bytes());
    for file in [gzip(&encode(noise(), ImageFormat::Png)), gzip(&bitmap), bitmap, top_first] {
        let pixels = at_every_size(&with_origins(), |options| {
            let mut pixels = Vec::new();
            for part in parts(&[&file], &Format::Pixels, options).unwrap() {
                assert_eq!(part.start.row * 3, pixels.len() as u64);
                pixels.extend(part.bytes);
            }
            pixels
        });
        assert_eq!(pixels, noise().into_raw());
    }
}

#[test]
fn images_keep_their_order_on_several_threads() {
    let dot = |shade, format| encode(RgbImage::from_pixel(1, 1, Rgb([shade; 3])), format);
    let formats = [ImageFormat::Png, ImageFormat::Png, ImageFormat::Png, ImageFormat::Bmp];
    let files: Vec<_> =
        (0..10).zip(formats.iter().cycle()).map(|(at, &format)| dot(at, format)).collect();
    let mut files: Vec<&[u8]> = files.iter().map(Vec::as_slice).collect();
    let options = Options { threads: 2, ..Options::default() };
    let found = parts(&files, &Format::Pixels, options.clone()).unwrap();
    assert!(found.iter().map(|part| (part.start.input, part.bytes[0])).eq((0..10).zip(0..)));
    files[4..6].fill(b"text");
    assert!(parts(&files, &Format::Pixels, options).unwrap_err().starts_with("4: this is not"));
}

#[test]
fn every_colour_type_becomes_three_bytes() {
    // A grey BMP has a palette.
    for format in [ImageFormat::Png, ImageFormat::Bmp] {
        let grey = encode(GrayImage::from_raw(2, 1, vec![7, 200]).unwrap(), format);
        assert_eq!(read(&grey).unwrap(), [7, 7, 7, 200, 200, 200]);
        let clear = encode(RgbaImage::from_raw(1, 1, vec![1, 2, 3, 0]).unwrap(), format);
        assert_eq!(read(&clear).unwrap(), [1, 2, 3]);
    }
    let clear = encode(GrayAlphaImage::from_raw(1, 1, vec![9, 4]).unwrap(), ImageFormat::Png);
    assert_eq!(read(&clear).unwrap(), [9; 3]);
    let deep = ImageBuffer::<Rgb<u16>, _>::from_raw(1, 1, vec![0x00ff, 0x1234, 0xff00]).unwrap();
    assert_eq!(read(&encode(deep, ImageFormat::Png)).unwrap(), [0, 0x12, 0xff]);
    let flat = encode(RgbImage::from_pixel(9, 9, Rgb([100; 3])), ImageFormat::Jpeg);
    let flat = read(&[&flat[..], b"trailer"].concat()).unwrap();
    assert!(flat.len() == 243 && flat.iter().all(|sample| sample.abs_diff(100) <= 1));
}

#[test]
fn a_png_may_have_a_palette() {
    let chunk = |body: &[u8]| {
        let mut crc = flate2::Crc::new();
        crc.update(body);
        [&(body.len() as u32 - 4).to_be_bytes(), body, &crc.sum().to_be_bytes()].concat()
    };
    let mut data = b"IDAT".to_vec();
    let mut row = flate2::read::ZlibEncoder::new(&[0, 0b1000_0000][..], Default::default());
    std::io::copy(&mut row, &mut data).unwrap();
    let header = b"IHDR\0\0\0\x02\0\0\0\x01\x01\x03\0\0\0";
    let body = [header, &b"PLTEabcdef"[..], b"tRNS\0", &data, b"IEND"].map(chunk).concat();
    assert_eq!(read(&[&b"\x89PNG\r\n\x1a\n"[..], &body].concat()).unwrap(), b"defabc");
}

#[test]
fn truncation_is_an_error() {
    for format in [ImageFormat::Png, ImageFormat::Bmp, ImageFormat::Jpeg] {
        let whole = encode(noise(), format);
        for length in 8..whole.len() {
            let error = read(&whole[..length]).expect_err(&format!("{format:?} at {length}"));
            assert!(error.starts_with("0: the image "), "{error}");
        }
    }
}

#[test]
fn other_files_and_huge_images_are_refused() {
    for file in [&b""[..], b"GIF89a", b"text"] {
        assert_eq!(read(file).unwrap_err(), "0: this is not a PNG, JPEG or BMP image");
    }
    let mut huge = encode(noise(), ImageFormat::Bmp);
    huge[18..26].copy_from_slice(&[20_000u32.to_le_bytes(); 2].concat());
    let expected = "0: the image has 20000 x 20000 pixels; the limit is 268435456";
    assert_eq!(read(&huge).unwrap_err(), expected);
}

#[test]
fn no_frame_or_second_image_is_dropped() {
    for format in [ImageFormat::Png, ImageFormat::Bmp, ImageFormat::Jpeg] {
        let error = read(&encode(noise(), format).repeat(2)).unwrap_err();
        assert!(error.starts_with("0: another image follows"), "{format:?}: {error}");
    }
    let mut animated = encode(noise(), ImageFormat::Png);
    let end = animated.len() - 12;
    animated.splice(end..end, *b"\0\0\0\0fdAT\0\0\0\0");
    assert!(read(&animated).unwrap_err().contains("animated"));

    let photograph = encode(noise(), ImageFormat::Jpeg);
    let with_preview = [&photograph[..2], b"\xff\xe2\0\x06MPF\0", &photograph[2..], &photograph];
    assert_eq!(read(&with_preview.concat()), read(&photograph));
}
