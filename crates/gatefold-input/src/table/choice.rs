//! Chooses the columns of a numeric job that was given no `--columns`, or says why they are in doubt.
//!
//! A column of numbers is taken, and one of plain text or of dates is a label and is left out. An
//! identifier would count as a measurement, and a measurement that is hard to read would be lost, so
//! a column that may be either ends the run.

use super::Decimal;
use super::block::{Cutter, Fault};
use super::cell::{Cell, Number, Spelling, WrittenNumber, WrittenTime};
use super::headings::Headings;
use super::wanted::Selection;
use crate::Error;
use crate::error::{listed, quoted};

/// How many of the first rows are looked at.
const INSPECTED_ROWS: usize = 1000;

/// Fewer whole numbers than this may count up by chance.
const MIN_COUNTED: usize = 5;

/// Fewer numbers than this may by chance only rise, or be a count in some other order.
const MIN_DISTINCT: usize = 20;

/// Headings that name an identifier when they stand alone.
const IDENTIFIERS: &[&str] = &["#", "index", "idx", "row", "rownames", "rownum", "serial"];

/// The last words of other such headings, as in `customer_id` and `Order No.`
const LAST_WORDS: &[&str] = &[
    "id", "ids", "uid", "uuid", "guid", "key", "code", "no", "nr", "number", "zip", "zipcode",
    "postcode", "plz", "fips", "sku", "isbn", "ean", "upc", "ssn", "phone",
];

/// Words for quantities that do rise in even steps.
const STEPPED: &[&str] = &[
    "year",
    "quarter",
    "month",
    "week",
    "day",
    "hour",
    "minute",
    "second",
    "time",
    "age",
    "step",
    "period",
    "dose",
    "wavelength",
];

/// What a column's first values are.
#[derive(Default)]
struct Profile {
    rows: usize,
    numbers: usize,
    truths: usize,
    texts: usize,
    /// How many of the texts start with a number and are no date, as `12 kg` does.
    quantities: usize,
    /// Whether a number is written as `00501` is.
    has_padding: bool,
    /// Whether a value is of a type that cannot be read, as a duration is.
    has_other_type: bool,
    /// The numbers that are whole.
    whole: Vec<i128>,
}

enum Verdict {
    Numeric,
    /// Plain text or dates.
    Label,
    /// The row names that pandas or R wrote.
    Index,
    /// Numbers that may only name their rows, and what shows that.
    Identifier(&'static str),
    /// Values that may be measurements, though they cannot all be read so, and what they are.
    Unclear(&'static str),
    /// A header with no rows below it.
    Unseen,
}

impl Profile {
    fn add(&mut self, cell: Cell) {
        self.rows += 1;
        match cell {
            Cell::Bool(_) => self.truths += 1,
            _ if cell.is_missing() => {}
            Cell::Written(text) | Cell::String(text) => self.add_text(text.trim_ascii()),
            Cell::Time(..) | Cell::Date(_) => self.texts += 1,
            Cell::Other(_) => self.has_other_type = true,
            _ => self.add_number(cell.number(&Spelling::default()).ok().flatten()),
        }
    }

    fn add_number(&mut self, number: Option<Number>) {
        self.numbers += 1;
        let whole = number.and_then(Decimal::near).filter(|number| number.exponent >= 0);
        self.whole.extend(whole.and_then(|number| number.units(0)));
    }

    fn add_text(&mut self, text: &[u8]) {
        if let Some(number) = WrittenNumber::parse(text) {
            self.has_padding |=
                matches!(text, [b'0', _, ..]) && text.iter().all(u8::is_ascii_digit);
            self.add_number(number.either());
        } else if text.eq_ignore_ascii_case(b"true") || text.eq_ignore_ascii_case(b"false") {
            self.truths += 1;
        } else {
            let first = text.iter().find(|byte| !b"+-<>~. ".contains(byte));
            let is_quantity =
                first.is_some_and(u8::is_ascii_digit) && WrittenTime::parse(text).is_none();
            self.texts += 1;
            self.quantities += usize::from(is_quantity);
        }
    }

    fn verdict(&self, position: usize, headings: &Headings) -> Verdict {
        let heading = headings.names[position].as_str();
        let Profile { rows, numbers, truths, texts, .. } = *self;
        if is_index(heading) {
            return match self.whole.len() == numbers {
                true => Verdict::Index,
                false => Verdict::Identifier("it has no name of its own"),
            };
        }
        if rows == 0 {
            return Verdict::Unseen;
        }
        // A stray word among numbers is an error that reading will place.
        if numbers > 0 && numbers >= texts + truths {
            return self
                .sign_of_identifier(position, headings)
                .map_or(Verdict::Numeric, Verdict::Identifier);
        }
        match () {
            // Without names, this is an array of zeros and ones.
            () if truths > texts && !headings.has_header => Verdict::Numeric,
            () if truths > texts => Verdict::Unclear("holds truth values"),
            () if self.has_other_type => Verdict::Unclear("holds values that cannot be read"),
            () if numbers > 0 => Verdict::Unclear("holds both numbers and text"),
            () if texts == 0 => Verdict::Unclear("has no value in its first rows"),
            () if 2 * self.quantities > texts => {
                Verdict::Unclear("holds numbers with text attached")
            }
            () => Verdict::Label,
        }
    }

    fn sign_of_identifier(&self, position: usize, headings: &Headings) -> Option<&'static str> {
        let heading = if headings.has_header { &headings.names[position] } else { "" };
        let words = words(heading);
        let mut sorted = self.whole.clone();
        sorted.sort_unstable();
        sorted.dedup();
        let (count, are_whole) = (sorted.len(), self.whole.len() == self.numbers);
        let are_distinct = count == self.rows;
        let is_named = IDENTIFIERS.contains(&heading.to_lowercase().as_str())
            || heading.starts_with("Unnamed: ")
            || words.first().is_some_and(|first| first == "id")
            || words.last().is_some_and(|last| LAST_WORDS.contains(&last.as_str()))
            || (are_distinct && count >= MIN_COUNTED && heading.to_lowercase().ends_with("id"));
        if is_named && are_whole {
            return Some("its heading says so");
        }
        if self.has_padding && !is_variable(&words) {
            return Some("its numbers have leading zeros");
        }
        if !are_distinct || count < MIN_COUNTED || is_variable(&words) {
            return None;
        }
        let (rises, is_run) =
            (self.whole == sorted, sorted[count - 1].abs_diff(sorted[0]) < count as u128);
        let is_long = count >= MIN_DISTINCT;
        let counts = match headings.has_header {
            true => (rises && is_run) || (is_long && (is_run || (rises && position == 0))),
            false => rises && is_run && position == 0 && matches!(sorted[0], 0 | 1),
        };
        counts.then_some("its numbers count the rows")
    }
}

/// Whether pandas or R writes its row names under this heading.
fn is_index(heading: &str) -> bool {
    heading.is_empty() || heading == "Unnamed: 0" || heading.starts_with("__index_level_")
}

/// Whether a heading is a symbol such as `x` or `x2`, or names something such as a year.
fn is_variable(words: &[String]) -> bool {
    let is_symbol = |word: &str| {
        word.trim_end_matches(|letter: char| letter.is_ascii_digit()).chars().count() == 1
            && !["i", "n"].contains(&word)
    };
    matches!(words, [only] if is_symbol(only))
        || words.iter().any(|word| STEPPED.contains(&word.strip_suffix('s').unwrap_or(word)))
}

/// The words of `order_id`, `Order ID` or `orderId`, in lower case.
fn words(heading: &str) -> Vec<String> {
    let (mut spaced, mut follows_lower) = (String::new(), false);
    for letter in heading.chars() {
        spaced.extend((follows_lower && letter.is_uppercase()).then_some(' '));
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
        follows_lower = letter.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

fn verdicts(
    cutter: &mut dyn Cutter,
    headings: &Headings,
    positions: &[usize],
) -> Result<Vec<(usize, Verdict)>, Error> {
    let mut profiles: Vec<Profile> = positions.iter().map(|_| Profile::default()).collect();
    if !positions.is_empty()
        && let Some(head) = cutter.head(positions)?
    {
        // A fault only ends the inspection. Reading meets it again, after any earlier one.
        _ = head.rows(&mut |row| {
            profiles
                .iter_mut()
                .zip(positions)
                .for_each(|(profile, &at)| profile.add((row.cell)(at)));
            (profiles[0].rows < INSPECTED_ROWS).then_some(()).ok_or_else(Fault::default)
        });
    }
    Ok(positions.iter().zip(profiles).map(|(&at, own)| (at, own.verdict(at, headings))).collect())
}

/// The positions of the columns to read, from those that [`super::wanted::Wanted`] found, or else
/// the cause of a doubt.
pub(super) fn choose(
    selection: &Selection,
    mut positions: Vec<usize>,
    headings: &Headings,
    cutter: &mut dyn Cutter,
) -> Result<Result<Vec<usize>, String>, Error> {
    if selection.is_complete {
        let mut is_read = vec![false; headings.names.len()];
        positions.iter().for_each(|&at| is_read[at] = true);
        let others: Vec<usize> = (0..headings.filled()).filter(|&at| !is_read[at]).collect();
        return Ok(
            check_others(&verdicts(cutter, headings, &others)?, headings).map(|()| positions)
        );
    }
    if !selection.names.is_empty() || (selection.matrix && !headings.has_header) {
        return Ok(Ok(positions));
    }
    let target = selection.target.as_ref().and_then(|_| positions.pop());
    let chosen = decide(selection, &verdicts(cutter, headings, &positions)?, headings);
    Ok(chosen.map(|chosen| chosen.into_iter().chain(target).collect()))
}

fn decide(
    selection: &Selection,
    verdicts: &[(usize, Verdict)],
    headings: &Headings,
) -> Result<Vec<usize>, String> {
    let (mut taken, mut doubts) = (Vec::new(), Vec::new());
    // A table's only column is the one that is meant, whatever it is called.
    let is_alone = verdicts.iter().filter(|own| !matches!(own.1, Verdict::Index)).count() == 1;
    for &(at, ref verdict) in verdicts {
        let name = quoted(headings.names[at].as_bytes());
        match verdict {
            Verdict::Numeric | Verdict::Unseen => taken.push(at),
            Verdict::Identifier(_) | Verdict::Unclear(_) if is_alone => taken.push(at),
            Verdict::Label if selection.target.is_some() => {
                doubts.push(format!("{name} is not numeric, and cannot be a predictor"));
            }
            Verdict::Label | Verdict::Index => {}
            Verdict::Identifier(sign) => {
                doubts.push(format!("{name} looks like an identifier, as {sign}"));
            }
            Verdict::Unclear(what) => doubts.push(format!("{name} {what}")),
        }
    }
    let names: Vec<&String> = taken.iter().map(|&at| &headings.names[at]).collect();
    let Some(doubt) = doubts.first() else {
        let other = if selection.target.is_some() { " besides the target" } else { "" };
        return match taken.is_empty() {
            true => Err(format!("there is no numeric column{other}")),
            false => Ok(taken),
        };
    };
    let more = match doubts.len() - 1 {
        0 => String::new(),
        1 => ", and 1 more column is in doubt".to_owned(),
        more => format!(", and {more} more columns are in doubt"),
    };
    let advice = match selection.matrix {
        true => "remove or rename what is in doubt, or choose the first matrix's `--columns`",
        false => "choose the columns with `--columns`",
    };
    let plain = match names.is_empty() {
        true => String::new(),
        false => format!(" (plainly numeric: {})", listed(&names)),
    };
    Err(format!("{doubt}{more}; {advice}{plain}"))
}

/// Refuses a later file that has numbers in a column which the first file did not give.
fn check_others(verdicts: &[(usize, Verdict)], headings: &Headings) -> Result<(), String> {
    match verdicts
        .iter()
        .find(|own| !matches!(own.1, Verdict::Label | Verdict::Index | Verdict::Unseen))
    {
        None => Ok(()),
        Some(&(at, _)) => Err(format!(
            "{} is not among the first input's numeric columns; choose the columns with `--columns`",
            quoted(headings.names[at].as_bytes())
        )),
    }
}
