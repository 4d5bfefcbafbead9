//! The exact number that a binary float stands for.

use std::fmt;
use std::io::Write;

use half::f16;

use super::{Float, Number, WrittenNumber};

impl Number {
    /// The shortest decimal that gives a finite float back, which a CSV of it would hold. A whole
    /// float keeps its own value, as it is likely a count or an id: 2147483648, and not 2147483600.
    pub(in crate::table) fn of_float(float: impl Float) -> Option<Number> {
        let Some((digits, places)) = float.shortest() else {
            return Number::of_whole(float.into()).or_else(|| {
                WrittenNumber::plain(printed(format_args!("{float:e}"), &mut [0; 32]).as_bytes())
            });
        };
        let (negative, exponent) = (float.into() < 0.0, -(places as i32));
        Some(Number { negative, digits: digits.into(), exponent, is_cut: false })
    }

    /// The float's value, if that is an integer whose size fits 128 bits.
    pub(super) fn of_whole(float: f64) -> Option<Number> {
        let (negative, digits) = (float < 0.0, float.abs() as u128);
        (float.fract() == 0.0 && digits < u128::MAX).then_some(Number {
            negative,
            digits,
            exponent: 0,
            is_cut: false,
        })
    }

    pub(super) fn of_half(half: f16) -> Option<Number> {
        if let Some(whole) = Number::of_whole(half.to_f64()) {
            return Some(whole);
        }
        (0..5).find_map(|places| {
            let buffer = &mut [0; 32];
            let text = printed(format_args!("{:.places$e}", half.to_f64()), buffer);
            let is_same = text.parse().is_ok_and(|float| f16::from_f64(float) == half);
            WrittenNumber::plain(text.as_bytes()).filter(|_| is_same)
        })
    }
}

fn printed<'a>(float: fmt::Arguments, buffer: &'a mut [u8; 32]) -> &'a str {
    let mut room = &mut buffer[..];
    room.write_fmt(float).expect("a float with an exponent has at most 24 bytes");
    let unused = room.len();
    str::from_utf8(&buffer[..buffer.len() - unused]).expect("it was printed")
}
