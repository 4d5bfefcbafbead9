//! Numbers as programs, spreadsheets and people write them.

use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use super::quick::long_number;
use super::{Evidence, Number, Spelling};
use crate::DecimalMark::{self, Comma, Point};
use crate::error::quoted;

/// What groups digits whatever the decimal mark.
const GROUPING: [char; 6] = [' ', '\u{a0}', '\u{2009}', '\u{202f}', '\'', '’'];

/// The currencies that stand before amounts with a decimal point.
const POINT_CURRENCIES: [char; 4] = ['$', '£', '¥', '₹'];

/// No number that fits anything has a larger exponent, and sums of such do not overflow.
const MAX_EXPONENT: i64 = 1 << 28;

/// What a text is with either decimal mark. With at least one, it is a number.
pub(in crate::table) struct WrittenNumber {
    point: Option<Number>,
    comma: Option<Number>,
    /// The mark to take where the file shows none.
    likely: Option<DecimalMark>,
    pub(in crate::table) currency: Option<char>,
}

impl WrittenNumber {
    /// A number in a column with this spelling. It is an error if that leaves it in doubt.
    #[inline]
    pub(super) fn read(text: &[u8], spelling: &Spelling) -> Result<Option<Number>, String> {
        let mark = spelling.mark;
        match short(text) {
            Some(number)
                if number.exponent == 0
                    || matches!(mark, Evidence::None | Evidence::For(Point)) =>
            {
                Ok(Some(number))
            }
            _ => {
                let Some(number) = WrittenNumber::parse(text) else { return Ok(None) };
                number.check_currency(text, spelling)?;
                number.choose(text, mark).map(Some)
            }
        }
    }

    fn check_currency(&self, text: &[u8], spelling: &Spelling) -> Result<(), String> {
        let Some((own, column)) = self.currency.zip(spelling.currency.as_ref()) else {
            return Ok(());
        };
        match *column.get_or_init(|| own) {
            usual if usual == own => Ok(()),
            usual => Err(format!(
                "{} is in another currency than the column's `{usual}`; give `--mixed-currencies` \
                 if the job keeps them apart",
                quoted(text)
            )),
        }
    }

    /// A number in the syntax of JSON or Rust.
    pub(in crate::table) fn plain(text: &[u8]) -> Option<Number> {
        short(text).or_else(|| {
            let (negative, body) = signed(str::from_utf8(text).ok()?);
            let Some((digits, exponent)) = long_number(body.as_bytes(), b'.') else {
                return Some(Number { negative, ..unsigned(body, '.', None)? });
            };
            Some(Number { negative, digits: digits.into(), exponent, is_cut: false })
        })
    }

    pub(in crate::table) fn parse(text: &[u8]) -> Option<WrittenNumber> {
        // Before three digits, a point could also part groups.
        if let Some(number) = short(text).filter(|number| number.exponent != -3) {
            let comma = (number.exponent == 0).then_some(number);
            return Some(WrittenNumber {
                point: Some(number),
                comma,
                likely: None,
                currency: None,
            });
        }
        if !text.iter().any(u8::is_ascii_digit) {
            return WrittenNumber::accounting_zero(text);
        }
        let text = str::from_utf8(text).ok()?.trim();
        let (is_bracketed, text) = unbracketed(text);
        let (first_minus, text) = signed(text);
        let (before, text) = match text.strip_prefix(is_currency) {
            Some(rest) => (text.chars().next(), rest.trim_start()),
            None => (None, text),
        };
        let (second_minus, text) = if before.is_some() { signed(text) } else { (false, text) };
        let after = text.strip_suffix(is_currency).filter(|_| before.is_none());
        let currency = before.or(after.and_then(|_| text.chars().next_back()));
        // A spreadsheet's accounting format puts the sign outside the brackets.
        let (has_inner_brackets, text) = unbracketed(after.map_or(text, str::trim_end));
        let last_minus = text.strip_suffix('-');
        let minuses =
            [is_bracketed, has_inner_brackets, first_minus, second_minus, last_minus.is_some()];
        let negative = match minuses.into_iter().filter(|&minus| minus).count() {
            count @ ..2 => count == 1,
            _ => return None,
        };
        let body = last_minus.unwrap_or(text);
        let read = |mark, group| Some(Number { negative, ..unsigned(body, mark, Some(group))? });
        let (point, comma) = (read('.', ','), read(',', '.'));
        let is_point = match before {
            Some(currency) => POINT_CURRENCIES.contains(&currency),
            None => after.is_none() && !body.contains(','),
        };
        let likely = is_point.then_some(Point);
        point.or(comma).map(|_| WrittenNumber { point, comma, likely, currency })
    }

    /// A dash beside a currency sign, which is how a spreadsheet's accounting format shows zero.
    fn accounting_zero(text: &[u8]) -> Option<WrittenNumber> {
        text.contains(&b'-').then_some(())?;
        let mut marks = str::from_utf8(text).ok()?.chars().filter(|mark| !mark.is_whitespace());
        let ([Some('-'), Some(sign), None] | [Some(sign), Some('-'), None]) =
            [(); 3].map(|()| marks.next())
        else {
            return None;
        };
        let (zero, currency) = (Some(Number::default()), Some(sign));
        is_currency(sign).then_some(WrittenNumber {
            point: zero,
            comma: zero,
            likely: None,
            currency,
        })
    }

    /// Its value with this mark.
    pub(in crate::table) fn with(&self, mark: DecimalMark) -> Option<Number> {
        if mark == Point { self.point } else { self.comma }
    }

    /// Its value with the first mark that gives it one.
    pub(in crate::table) fn either(&self) -> Option<Number> {
        self.point.or(self.comma)
    }

    /// The mark that it must have.
    pub(in crate::table) fn mark(&self) -> Option<DecimalMark> {
        match (self.point, self.comma) {
            (_, None) => Some(Point),
            (None, _) => Some(Comma),
            _ => None,
        }
    }

    /// Whether neither its marks nor its currency speak against a decimal point.
    pub(in crate::table) fn suggests_point(&self) -> bool {
        self.likely.is_some()
    }

    pub(in crate::table) fn is_ambiguous(&self) -> bool {
        self.mark().is_none() && self.point != self.comma
    }

    pub(super) fn choose(
        &self,
        text: &[u8],
        column: Evidence<DecimalMark>,
    ) -> Result<Number, String> {
        let mark = match column {
            Evidence::For(mark) => Some(mark),
            Evidence::None => self.mark().or(self.likely),
            // No price has three places, so in `$1,234` the comma parts groups.
            Evidence::Mixed => self.mark().or(self.likely.filter(|_| text.contains(&b','))),
        };
        let contrary = |own, other| {
            let (text, flag) = (quoted(text), "`--decimal-mark`");
            format!("{text} needs a decimal {own}, but {flag} or the first rows say {other}")
        };
        match (mark, self.point, self.comma) {
            (None, Some(point), Some(comma)) if point != comma => Err(format!(
                "{} is {point} with `--decimal-mark point` and {comma} with `--decimal-mark comma`, \
                 and the file's first rows do not settle which",
                quoted(text)
            )),
            (Some(Comma), _, comma) => comma.ok_or_else(|| contrary("point", "comma")),
            (_, point, _) => point.ok_or_else(|| contrary("comma", "point")),
        }
    }
}

/// The commonest numbers, quickly: a few digits, perhaps with a minus and a point.
#[inline]
fn short(text: &[u8]) -> Option<Number> {
    let (negative, body) = text.strip_prefix(b"-").map_or((false, text), |body| (true, body));
    if body.len() > 19 || !body.last()?.is_ascii_digit() {
        return None;
    }
    let (mut digits, mut exponent) = (0u64, 0);
    for (at, &byte) in body.iter().enumerate() {
        match byte {
            b'0'..=b'9' => digits = 10 * digits + u64::from(byte - b'0'),
            b'.' if exponent == 0 => exponent = at as i32 + 1 - body.len() as i32,
            _ => return None,
        }
    }
    Some(Number { negative, digits: digits.into(), exponent, is_cut: false })
}

/// Whether there are brackets around it, and what they hold.
fn unbracketed(text: &str) -> (bool, &str) {
    let inside = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    (inside.is_some(), inside.unwrap_or(text))
}

/// Whether there is a minus, and what follows any sign.
fn signed(text: &str) -> (bool, &str) {
    match text.strip_prefix(['-', '\u{2212}']) {
        Some(rest) => (true, rest),
        None => (false, text.strip_prefix('+').unwrap_or(text)),
    }
}

/// Cents are another unit than the column's other amounts.
fn is_currency(sign: char) -> bool {
    let is_symbol = || sign.general_category() == GeneralCategory::CurrencySymbol;
    sign == '$' || (!sign.is_ascii() && sign != '¢' && is_symbol())
}

/// Digits with this decimal mark, and either an exponent or groups.
fn unsigned(text: &str, mark: char, group: Option<char>) -> Option<Number> {
    let (text, power) = match text.split_once(['e', 'E']) {
        Some((text, power)) => (text, Some(power.parse::<i32>().ok()?)),
        None => (text, None),
    };
    let (whole, fraction) = text.split_once(mark).unwrap_or((text, ""));
    let is_whole = is_digits(whole) || (power.is_none() && is_grouped(whole, group?));
    if !is_whole || !is_digits(fraction) || whole.len() + fraction.len() == 0 {
        return None;
    }
    let mut exponent = i64::from(power.unwrap_or(0)) - fraction.len() as i64;
    let (mut number, mut is_full) = (Number::default(), false);
    for digit in whole.bytes().chain(fraction.bytes()).filter(u8::is_ascii_digit) {
        let longer = number.digits.checked_mul(10);
        match longer.and_then(|high| high.checked_add((digit - b'0').into())) {
            Some(longer) if !is_full => number.digits = longer,
            _ => {
                (is_full, exponent) = (true, exponent + 1);
                number.is_cut |= digit != b'0';
            }
        }
    }
    Some(Number { exponent: exponent.clamp(-MAX_EXPONENT, MAX_EXPONENT) as i32, ..number })
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether one separator parts the digits in threes, or in twos before the last three as in India.
fn is_grouped(whole: &str, group: char) -> bool {
    let separator = whole.chars().find(|letter| !letter.is_ascii_digit());
    let Some(separator) = separator.filter(|&found| found == group || GROUPING.contains(&found))
    else {
        return false;
    };
    let mut groups = whole.split(separator);
    let is_all_digits = groups.clone().all(is_digits);
    let (first, last) = (groups.next().unwrap_or_default(), groups.next_back().unwrap_or_default());
    let goes_in = |size| {
        (1..=size).contains(&first.len()) && groups.clone().all(|middle| middle.len() == size)
    };
    is_all_digits && !first.starts_with('0') && last.len() == 3 && (goes_in(3) || goes_in(2))
}
