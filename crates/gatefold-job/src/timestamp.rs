use core::fmt;

const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;
const FORM: &str = "write a time as in 2024-02-29 or 2024-02-29T13:05:09";

/// A time in UTC, to the second, in the years 0 to 9999 of the Gregorian calendar. It prints as in
/// `2024-02-29T13:05:09Z`, and the default is the start of 1970.
///
/// ```
/// # use gatefold_job::Timestamp;
/// let time = Timestamp::new("2024-02-29 13:05:09");
/// assert_eq!((time.year(), time.month(), time.day(), time.weekday()), (2024, 2, 29, 4));
/// assert_eq!((time.hour(), time.minute(), time.second()), (13, 5, 9));
/// assert_eq!(time.floor_minute().to_string(), "2024-02-29T13:05:00Z");
/// assert_eq!(time.floor_hour(), Timestamp::new("2024-02-29 13:00"));
/// assert_eq!(time.floor_month(), Timestamp::new("2024-02-01"));
/// assert!(time.floor_day() < time);
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp(i64);

impl Timestamp {
    /// The first second of the year 0.
    pub const MIN: Timestamp = Timestamp(month_start(0, 1) * DAY);
    /// The last second of the year 9999.
    pub const MAX: Timestamp = Timestamp(month_start(10_000, 1) * DAY - 1);

    /// The time in a string. In a job, that must be a literal or a `const`.
    ///
    /// It is a date, then optionally `T` or a space and a time with or without seconds, then
    /// optionally `Z`.
    ///
    /// ```
    /// # use gatefold_job::Timestamp;
    /// const LANDING: Timestamp = Timestamp::new("1969-07-20T20:17Z");
    /// assert_eq!(LANDING.seconds(), -14_182_980);
    /// ```
    ///
    /// # Panics
    /// If it is written otherwise, or there is no such time.
    #[track_caller]
    pub const fn new(text: &str) -> Timestamp {
        let ([text @ .., b'Z'] | text) = text.as_bytes();
        assert!(matches!(text.len(), 10 | 16 | 19), "{}", FORM);
        let (mut fields, mut field, mut at) = ([0; 6], 0, 0);
        while at < text.len() {
            match (b"0000-00-00T00:00:00"[at], text[at]) {
                (b'0', digit @ b'0'..=b'9') => {
                    fields[field] = fields[field] * 10 + (digit - b'0') as i64;
                }
                (b'-', b'-') | (b'T', b'T' | b' ') | (b':', b':') => field += 1,
                _ => panic!("{}", FORM),
            }
            at += 1;
        }
        let [year, month, day, hour, minute, second] = fields;
        let days = month_start(year, month) + day - 1;
        let is_date = matches!(month, 1..=12) && day > 0 && days < month_start(year, month + 1);
        assert!(is_date && hour < 24 && minute < 60 && second < 60, "there is no such time");
        Timestamp(days * DAY + hour * HOUR + minute * MINUTE + second)
    }

    /// The time this many seconds after the start of 1970. Together with
    /// [`seconds`](Self::seconds), it can move a time to another zone, or round it to any period.
    ///
    /// ```
    /// # use gatefold_job::Timestamp;
    /// let time = Timestamp::new("2024-12-31 20:00");
    /// let in_tokyo = Timestamp::from_seconds(time.seconds() + 9 * 3600);
    /// assert_eq!((in_tokyo.year(), in_tokyo.hour()), (2025, 5));
    /// ```
    ///
    /// # Panics
    /// Outside the years 0 to 9999.
    #[track_caller]
    pub const fn from_seconds(seconds: i64) -> Timestamp {
        assert!(
            Self::MIN.0 <= seconds && seconds <= Self::MAX.0,
            "the time is outside the years 0 to 9999"
        );
        Timestamp(seconds)
    }

    /// The seconds since the start of 1970, negative before it. Leap seconds are not counted.
    pub const fn seconds(self) -> i64 {
        self.0
    }

    /// The year, from 0 to 9999.
    pub const fn year(self) -> u16 {
        self.date().0 as u16
    }

    /// The month, from 1 to 12.
    pub const fn month(self) -> u8 {
        self.date().1 as u8
    }

    /// The day of the month, from 1 to 31.
    pub const fn day(self) -> u8 {
        self.date().2 as u8
    }

    /// The day of the week, from 0 for Sunday to 6 for Saturday.
    pub const fn weekday(self) -> u8 {
        (self.0.div_euclid(DAY) + 4).rem_euclid(7) as u8
    }

    /// The hour of the day, from 0 to 23.
    pub const fn hour(self) -> u8 {
        (self.0.rem_euclid(DAY) / HOUR) as u8
    }

    /// The minute of the hour, from 0 to 59.
    pub const fn minute(self) -> u8 {
        (self.0.rem_euclid(HOUR) / MINUTE) as u8
    }

    /// The second of the minute, from 0 to 59.
    pub const fn second(self) -> u8 {
        self.0.rem_euclid(MINUTE) as u8
    }

    /// The start of its minute.
    pub const fn floor_minute(self) -> Timestamp {
        Timestamp(self.0 - self.0.rem_euclid(MINUTE))
    }

    /// The start of its hour.
    pub const fn floor_hour(self) -> Timestamp {
        Timestamp(self.0 - self.0.rem_euclid(HOUR))
    }

    /// The start of its day.
    pub const fn floor_day(self) -> Timestamp {
        Timestamp(self.0 - self.0.rem_euclid(DAY))
    }

    /// The start of its month.
    pub const fn floor_month(self) -> Timestamp {
        let (year, month, _) = self.date();
        Timestamp(month_start(year, month) * DAY)
    }

    pub(crate) fn write_without_zone(self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (year, month, day) = self.date();
        let (hour, minute, second) = (self.hour(), self.minute(), self.second());
        write!(f, "{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}")
    }

    /// Its year, month and day.
    const fn date(self) -> (i64, i64, i64) {
        let days = self.0.div_euclid(DAY);
        // 400 years have 146,097 days, so this first guess is at most two years too late.
        let (mut year, mut month) = (1971 + (days * 400).div_euclid(146_097), 12);
        while month_start(year, 1) > days {
            year -= 1;
        }
        while month_start(year, month) > days {
            month -= 1;
        }
        (year, month, days - month_start(year, month) + 1)
    }
}

/// The days from the start of 1970 to the start of a month. Month 13 is the next year's January.
const fn month_start(year: i64, month: i64) -> i64 {
    // A year that starts in March has its leap day last.
    let (year, month) = if month < 3 { (year - 1, month + 9) } else { (year, month - 3) };
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    year * 365 + leap_days + (153 * month + 2) / 5 - 719_468
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_without_zone(f)?;
        f.write_str("Z")
    }
}

impl fmt::Debug for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
