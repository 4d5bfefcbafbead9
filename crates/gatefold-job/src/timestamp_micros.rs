use core::fmt;

use crate::Timestamp;

const SECOND: i64 = 1_000_000;
const FORM: &str = "write a time as in 2024-02-29T13:05:09.25, with up to six decimals";

/// A [`Timestamp`] to the microsecond. It prints as in `2024-02-29T13:05:09.250000Z`.
///
/// ```
/// # use gatefold_job::*;
/// let time = TimestampMicros::new("2024-02-29 13:05:09.25");
/// assert_eq!((time.hour(), time.second(), time.microsecond()), (13, 9, 250_000));
/// assert_eq!(time.floor_second(), Timestamp::new("2024-02-29 13:05:09"));
/// assert_eq!(time.to_string(), "2024-02-29T13:05:09.250000Z");
/// assert_eq!(time.micros() - TimestampMicros::new("2024-02-29 13:05").micros(), 9_250_000);
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TimestampMicros(i64);

/// Defines methods that are those of the time's whole second.
macro_rules! of_the_second {
    ($($method:ident -> $result:ty),*) => {$(
        #[doc = concat!("See [`Timestamp::", stringify!($method), "`].")]
        pub const fn $method(self) -> $result {
            self.floor_second().$method()
        }
    )*};
}

impl TimestampMicros {
    /// The first microsecond of the year 0.
    pub const MIN: Self = Self(Timestamp::MIN.seconds() * SECOND);
    /// The last microsecond of the year 9999.
    pub const MAX: Self = Self((Timestamp::MAX.seconds() + 1) * SECOND - 1);

    /// The time in a string, as for [`Timestamp::new`], whose seconds may have up to six decimals.
    ///
    /// # Panics
    /// If it is written otherwise, or there is no such time.
    #[track_caller]
    pub const fn new(text: &str) -> Self {
        let (whole, mut digits) = match text.split_at_checked("0000-00-00T00:00:00".len()) {
            Some((whole, rest)) => match rest.as_bytes() {
                [b'.', digits @ .., b'Z'] | [b'.', digits @ ..] => (whole, digits),
                _ => (text, b"0".as_slice()),
            },
            None => (text, b"0".as_slice()),
        };
        assert!(matches!(digits.len(), 1..=6), "{}", FORM);
        let (mut micros, mut step) = (Timestamp::new(whole).seconds() * SECOND, SECOND);
        while let [digit, later @ ..] = digits {
            assert!(digit.is_ascii_digit(), "{}", FORM);
            step /= 10;
            micros += (*digit - b'0') as i64 * step;
            digits = later;
        }
        Self(micros)
    }

    /// The time this many microseconds after the start of 1970.
    ///
    /// # Panics
    /// Outside the years 0 to 9999.
    #[track_caller]
    pub const fn from_micros(micros: i64) -> Self {
        assert!(
            Self::MIN.0 <= micros && micros <= Self::MAX.0,
            "the time is outside the years 0 to 9999"
        );
        Self(micros)
    }

    /// The microseconds since the start of 1970, negative before it.
    pub const fn micros(self) -> i64 {
        self.0
    }

    /// The microsecond of the second, from 0 to 999,999.
    pub const fn microsecond(self) -> u32 {
        self.0.rem_euclid(SECOND) as u32
    }

    /// The start of its second.
    pub const fn floor_second(self) -> Timestamp {
        Timestamp::from_seconds(self.0.div_euclid(SECOND))
    }

    of_the_second! {
        seconds -> i64, year -> u16, month -> u8, day -> u8, weekday -> u8, hour -> u8, minute -> u8,
        second -> u8, floor_minute -> Timestamp, floor_hour -> Timestamp, floor_day -> Timestamp,
        floor_month -> Timestamp
    }
}

impl fmt::Display for TimestampMicros {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.floor_second().write_without_zone(f)?;
        write!(f, ".{:06}Z", self.microsecond())
    }
}

impl fmt::Debug for TimestampMicros {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
