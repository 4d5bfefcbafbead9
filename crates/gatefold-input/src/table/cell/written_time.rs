//! Dates and times as programs, spreadsheets and people write them.
//!
//! One pass takes every spelling. Trying a list of formats in turn would build an error for each.

use super::time::fraction;
use super::{DAY, Evidence, days_since_1970};
use crate::DateOrder::{self, Dmy, Mdy};

const MONTHS: &str =
    "january february march april may june july august september october november december";
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";

/// The zones that RFC 2822 names, in hours east.
#[rustfmt::skip]
const ZONES: [(&str, i64); 12] = [
    ("z", 0), ("utc", 0), ("ut", 0), ("gmt", 0), ("est", -5), ("edt", -4),
    ("cst", -6), ("cdt", -5), ("mst", -7), ("mdt", -6), ("pst", -8), ("pdt", -7),
];

/// One of a date's three parts.
#[derive(Clone, Copy)]
enum Part {
    Year(i64),
    Month(i64),
    /// One or two digits.
    Small(i64),
}

/// What has the form of a date, perhaps with a time.
pub(in crate::table) struct WrittenTime {
    parts: [Part; 3],
    /// Whether a point follows the first part, as it does only where the day comes first.
    is_dotted: bool,
    says_cst: bool,
    /// Seconds from the date's midnight in UTC, if the clock and the zone exist.
    clock: Option<i64>,
    /// The microseconds after those seconds.
    pub(super) micros: i64,
}

impl WrittenTime {
    pub(in crate::table) fn parse(text: &[u8]) -> Option<WrittenTime> {
        text.iter().find(|byte| byte.is_ascii_digit())?;
        let mut rest = Rest(text.trim_ascii());
        let says_cst = rest.0.split(|&byte| byte == b' ').any(|word| word == b"CST");
        let parts = [Part::Small(0); 3];
        let mut time = WrittenTime { parts, is_dotted: false, says_cst, clock: Some(0), micros: 0 };
        if let [date @ .., b'T'] = rest.0.get(..9).unwrap_or_default()
            && let (digits, 8) = Rest(date).number()?
        {
            let (year, month, day) = (digits / 10_000, digits / 100 % 100, digits % 100);
            time.parts = [Part::Year(year), Part::Month(month), Part::Small(day)];
            rest.0 = &rest.0[9..];
            time.clock = rest.clock(&mut time.micros)?;
            return rest.0.is_empty().then_some(time);
        }
        if rest.name(WEEKDAYS).is_some() {
            rest.skip(b",. ");
        }
        let mut has_clock = false;
        for at in 0..3 {
            // C's `ctime` and the `date` command put the year last.
            if at == 2 && rest.0.get(2) == Some(&b':') && matches!(time.parts[0], Part::Month(_)) {
                (time.clock, has_clock) = (rest.clock(&mut time.micros)?, true);
            }
            time.parts[at] = rest.part()?;
            time.is_dotted |= at == 0 && rest.0.starts_with(b".");
            if at < 2 && !rest.skip(b"-/., ") && !matches!(time.parts[at], Part::Month(_)) {
                return None;
            }
        }
        if !has_clock && rest.skip(b"Tt:_, ") {
            rest.word("at");
            time.clock = rest.clock(&mut time.micros)?;
        }
        rest.0.is_empty().then_some(time)
    }

    /// The order that it must have.
    pub(in crate::table) fn order(&self) -> Option<DateOrder> {
        match self.parts {
            [Part::Small(13..), Part::Small(..13), Part::Year(_)] => Some(Dmy),
            [Part::Small(..13), Part::Small(13..), Part::Year(_)] => Some(Mdy),
            [Part::Small(_), Part::Small(_), Part::Year(_)] if self.is_dotted => Some(Dmy),
            _ => None,
        }
    }

    pub(in crate::table) fn is_ambiguous(&self) -> bool {
        matches!(self.parts, [Part::Small(a @ 1..13), Part::Small(b @ 1..13), Part::Year(_)] if a != b)
    }

    /// Seconds since 1970 in a column with this order, or what is wrong with it.
    pub(super) fn seconds(&self, column: Evidence<DateOrder>) -> Result<i64, &'static str> {
        use Part::{Month, Small, Year};
        let (year, month, day) = match self.parts {
            // Only in RFC 2822 is it certain to be America's, and not China's.
            [Year(_) | Month(_), ..] | [_, Small(_), _] if self.says_cst => {
                return Err("has the zone CST, which is not the same in America and in China; \
                     write its offset instead");
            }
            [Year(year), Small(month) | Month(month), Small(day)]
            | [Small(day), Month(month), Year(year)]
            | [Month(month), Small(day), Year(year)] => (year, month, day),
            [Small(first), Small(second), Year(year)] => match self.choose(column)? {
                Dmy => (year, second, first),
                Mdy => (year, first, second),
            },
            [.., Small(_)] => return Err("has no year of four digits, so its century is unknown"),
            _ => return Err("is not a date"),
        };
        let days = days_since_1970(year, month, day).ok_or("is not a day of the calendar")?;
        Ok(DAY * days + self.clock.ok_or("has a time of day or an offset that does not exist")?)
    }

    fn choose(&self, column: Evidence<DateOrder>) -> Result<DateOrder, &'static str> {
        let is_open = self.is_ambiguous();
        match (column, self.order()) {
            (Evidence::For(Dmy), Some(Mdy)) => {
                Err("has its month first, but `--date-order` or the first rows say the day")
            }
            (Evidence::For(Mdy), Some(Dmy)) if !self.is_dotted => {
                Err("has its day first, but `--date-order` or the first rows say the month")
            }
            (Evidence::For(order), _) if is_open => Ok(order),
            (Evidence::None, Some(own)) => Ok(own),
            (_, own) if !is_open => Ok(own.unwrap_or(Dmy)),
            _ => Err("could have its day or its month first, and the file's first rows do not \
                 settle which; give `--date-order dmy` or `--date-order mdy`"),
        }
    }
}

/// What is left to read.
#[derive(Clone, Copy)]
struct Rest<'a>(&'a [u8]);

impl<'a> Rest<'a> {
    fn take(&mut self, wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
        let taken;
        (taken, self.0) = self.0.split_at(self.0.iter().take_while(|byte| wanted(byte)).count());
        taken
    }

    fn skip(&mut self, any_of: &[u8]) -> bool {
        !self.take(|byte| any_of.contains(byte)).is_empty()
    }

    fn literal(&mut self, text: &str) -> bool {
        let start = self.0.get(..text.len());
        let is_there = start.is_some_and(|start| start.eq_ignore_ascii_case(text.as_bytes()));
        self.0 = &self.0[if is_there { text.len() } else { 0 }..];
        is_there
    }

    /// Takes a whole word, and the spaces after it.
    fn word(&mut self, word: &str) -> bool {
        let is_there =
            !self.0.get(word.len()).is_some_and(u8::is_ascii_alphabetic) && self.literal(word);
        self.skip(b" ");
        is_there
    }

    /// Takes one of the names, or at least three of its letters, and gives its number from 1.
    fn name(&mut self, names: &str) -> Option<i64> {
        let mut rest = *self;
        let word = Some(rest.take(u8::is_ascii_alphabetic)).filter(|word| word.len() >= 3)?;
        let starts = |name: &str| {
            name.as_bytes().get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
        };
        let number = names.split(' ').position(starts)?;
        *self = rest;
        Some(number as i64 + 1)
    }

    /// A number, and how many digits it has.
    fn number(&mut self) -> Option<(i64, usize)> {
        let digits = Some(self.take(u8::is_ascii_digit)).filter(|digits| digits.len() <= 8)?;
        Some((
            digits.iter().fold(0, |high, digit| 10 * high + i64::from(digit - b'0')),
            digits.len(),
        ))
    }

    fn part(&mut self) -> Option<Part> {
        match self.number()? {
            (_, 0) => self.name(MONTHS).map(Part::Month),
            (year, 4) => Some(Part::Year(year)),
            (number, 1 | 2) => {
                if self.0.first().is_some_and(u8::is_ascii_lowercase) {
                    _ = ["st", "nd", "rd", "th"].into_iter().any(|ending| self.literal(ending));
                }
                Some(Part::Small(number))
            }
            _ => None,
        }
    }

    /// Hours, minutes and seconds, with colons or without, and how many of them are written.
    fn sixties(&mut self) -> Option<([i64; 3], usize)> {
        let mut values = match self.number()? {
            (hours, 1 | 2) => [hours, 0, 0],
            (both, 4) => return Some(([both / 100, both % 100, 0], 2)),
            (all, 6) => return Some(([all / 10_000, all / 100 % 100, all % 100], 3)),
            _ => return None,
        };
        let mut count = 1;
        while count < 3 && self.literal(":") {
            (values[count], _) = self.number().filter(|&(_, digits)| digits == 2)?;
            count += 1;
        }
        Some((values, count))
    }

    /// A time of day with any zone, as for [`WrittenTime::clock`]. A fraction goes to `micros`.
    fn clock(&mut self, micros: &mut i64) -> Option<Option<i64>> {
        let ([hour, minute, second], count) = self.sixties()?;
        if count == 3 && (self.literal(".") || self.literal(",")) {
            *micros = fraction(Some(self.take(u8::is_ascii_digit)).filter(|it| !it.is_empty())?);
        }
        while self.literal(" ") || self.literal("\u{202f}") || self.literal("\u{a0}") {}
        let hour = if self.0.is_empty() && count > 1 {
            Some(hour)
        } else if self.word("am") || self.word("a.m.") {
            (hour <= 12).then_some(hour % 12)
        } else if self.word("pm") || self.word("p.m.") {
            (1..=12).contains(&hour).then_some(hour % 12 + 12)
        } else {
            (count > 1).then_some(Some(hour))?
        };
        let (hour, offset) =
            (hour.filter(|&hour| hour < 24 && minute < 60 && second <= 60), self.zone()?);
        // Seconds since 1970 have no place for a leap second.
        Some(hour.zip(offset).map(|(hour, east)| 3600 * hour + 60 * minute + second.min(59) - east))
    }

    /// Seconds east of UTC, if such an offset exists.
    fn zone(&mut self) -> Option<Option<i64>> {
        if self.0.is_empty() {
            return Some(Some(0));
        }
        let named = ZONES.iter().find(|(name, _)| self.word(name)).map(|&(_, hours)| 3600 * hours);
        let sign = match self.0.first() {
            Some(b'+') if named.unwrap_or(0) == 0 => 1,
            Some(b'-') if named.unwrap_or(0) == 0 => -1,
            _ => return Some(Some(named.unwrap_or(0))),
        };
        self.0 = &self.0[1..];
        let ([hours, minutes, seconds], _) = self.sixties()?;
        self.skip(b" ");
        // The zone's name adds nothing to its offset.
        if let [b'(', .., b')'] | [b'[', .., b']'] = self.0 {
            self.0 = &[];
        }
        let exists = hours < 24 && minutes < 60 && seconds < 60;
        Some(exists.then_some(sign * (3600 * hours + 60 * minutes + seconds)))
    }
}
