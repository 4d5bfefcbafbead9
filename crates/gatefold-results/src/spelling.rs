//! Spells decimals and times. A filter prints millions of them, for which `write!` is too slow.

use jiff::SignedDuration;
use jiff::civil::DateTime;

const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

/// Appends a number as in `-12.50`.
pub(crate) fn write_decimal(units: i64, places: u32, out: &mut Vec<u8>) {
    let mut digits = itoa::Buffer::new();
    let digits = digits.format(units.unsigned_abs()).as_bytes();
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(places as usize));
    if units < 0 {
        out.push(b'-');
    }
    out.extend_from_slice(if whole.is_empty() { b"0" } else { whole });
    if places > 0 {
        out.push(b'.');
        out.resize(out.len() + places as usize - fraction.len(), b'0');
        out.extend_from_slice(fraction);
    }
}

/// Appends a time as in `2024-02-29T13:05:09Z`, with any microseconds before the `Z`.
pub(crate) fn write_time(seconds: i64, micros: Option<u32>, out: &mut Vec<u8>) {
    // jiff's own `Timestamp` ends a day before the year 9999 does.
    let time = EPOCH.saturating_add(SignedDuration::from_secs(seconds));
    let mut text = *b"0000-00-00T00:00:00";
    fill(&mut text[..4], time.year().unsigned_abs().into());
    let parts = [time.month(), time.day(), time.hour(), time.minute(), time.second()];
    for (room, part) in text[4..].as_chunks_mut::<3>().0.iter_mut().zip(parts) {
        fill(&mut room[1..], part as u32);
    }
    // Only a caller of the library can make such a time.
    if time.year() < 0 {
        out.extend_from_slice(b"-00");
    }
    out.extend_from_slice(&text);
    if let Some(micros) = micros {
        let mut fraction = *b".000000";
        fill(&mut fraction[1..], micros);
        out.extend_from_slice(&fraction);
    }
    out.push(b'Z');
}

/// Fills the room with a number's last digits.
#[inline(always)]
fn fill(room: &mut [u8], mut number: u32) {
    for digit in room.iter_mut().rev() {
        *digit = b'0' + (number % 10) as u8;
        number /= 10;
    }
}

#[test]
fn they_are_spelled_as_the_libraries_spell_them() {
    let spelled = |write: &dyn Fn(&mut Vec<u8>)| {
        let mut out = Vec::new();
        write(&mut out);
        String::from_utf8(out).unwrap()
    };
    for seconds in (-70_000_000_000..253_402_300_800).step_by(99_999_989) {
        let time = EPOCH.saturating_add(SignedDuration::from_secs(seconds));
        assert_eq!(spelled(&|out| write_time(seconds, None, out)), format!("{time}Z"));
        assert_eq!(spelled(&|out| write_time(seconds, Some(50), out)), format!("{time}.000050Z"));
    }
    for units in [0, 5, -5, 100, -1250, i64::MIN, i64::MAX] {
        assert_eq!(spelled(&|out| write_decimal(units, 0, out)), units.to_string());
        for places in 1..=19 {
            let (size, one) = (units.unsigned_abs(), 10u64.pow(places));
            let sign = if units < 0 { "-" } else { "" };
            let expected = format!("{sign}{}.{:02$}", size / one, size % one, places as usize);
            assert_eq!(spelled(&|out| write_decimal(units, places, out)), expected);
        }
    }
}
