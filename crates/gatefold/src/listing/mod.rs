//! The rows that a run prints, whichever job made them.

mod print;

use std::borrow::Cow;
use std::cmp::Ordering;

use gatefold_stock::Datum;

use crate::cli::Usage;

/// One cell. Cells of a column order as the job's own types do.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cell<'a> {
    Empty,
    Bool(bool),
    Signed(i128),
    Unsigned(u128),
    Real(Real),
    /// Its units, and its places.
    Decimal(i64, u32),
    /// Seconds since 1970.
    Time(i64),
    /// Its bits, and how many bases they are.
    Kmer(u64, u32),
    Text(Cow<'a, [u8]>),
}

/// A number that can be ordered, because it is never NaN.
#[derive(Clone, PartialEq)]
pub struct Real(f64);

impl Eq for Real {}

impl Ord for Real {
    fn cmp(&self, other: &Real) -> Ordering {
        // Adding zero makes the two zeros one.
        (self.0 + 0.0).total_cmp(&(other.0 + 0.0))
    }
}

impl PartialOrd for Real {
    fn partial_cmp(&self, other: &Real) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Cell<'_> {
    /// A short stand-in for sorting: of two cells in a column, a lesser one never ranks higher.
    pub fn rank(&self) -> u64 {
        let saturated = |number: u128| number.try_into().unwrap_or(u64::MAX);
        match self {
            Cell::Empty | Cell::Real(_) => 0,
            Cell::Bool(truth) => (*truth).into(),
            Cell::Signed(number) => saturated(number.saturating_add(1 << 63).max(0) as u128),
            Cell::Unsigned(number) => saturated(*number),
            Cell::Decimal(number, _) | Cell::Time(number) => number.abs_diff(i64::MIN),
            Cell::Kmer(bits, _) => *bits,
            Cell::Text(bytes) => {
                u64::from_be_bytes(std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0)))
            }
        }
    }

    pub fn number(&self) -> Option<f64> {
        match *self {
            Cell::Signed(number) => Some(number as f64),
            Cell::Unsigned(number) => Some(number as f64),
            Cell::Real(Real(number)) => Some(number),
            _ => None,
        }
    }
}

impl From<Datum> for Cell<'_> {
    fn from(datum: Datum) -> Self {
        match datum {
            Datum::Empty => Cell::Empty,
            Datum::Int(number) => Cell::Signed(number),
            Datum::Real(number) => Cell::Real(Real(number)),
            Datum::Text(text) => Cell::Text(text.into_bytes().into()),
        }
    }
}

pub struct Listing<'a> {
    pub columns: Vec<String>,
    /// Whether TSV and CSV begin with the columns' names.
    pub has_header: bool,
    pub rows: Box<dyn Iterator<Item = Vec<Cell<'a>>> + 'a>,
}

/// The number of the column that `--sort` names.
pub fn column_number(columns: &[String], name: &str) -> Result<usize, Usage> {
    columns.iter().position(|known| known == name).ok_or_else(|| {
        Usage(format!("there is no column `{name}` to sort by; there are {}", columns.join(", ")))
    })
}

impl<'a> Listing<'a> {
    /// Keeps the first rows, after ordering them by a column if one is named: the largest first,
    /// and equal ones as they were.
    pub fn arranged(self, sort_by: Option<&str>, top: Option<usize>) -> Result<Self, Usage> {
        let top = top.unwrap_or(usize::MAX);
        let Some(name) = sort_by else {
            return Ok(Listing { rows: Box::new(self.rows.take(top)), ..self });
        };
        let column = column_number(&self.columns, name)?;
        // A stock job's column may mix integers with reals.
        let order = |rows: &mut Vec<Vec<Cell>>| {
            let size = |row: &[Cell]| row[column].number().map(Real);
            rows.sort_by(|a, b| size(b).cmp(&size(a)).then_with(|| b[column].cmp(&a[column])));
            rows.truncate(top);
        };
        // Rows that cannot be among the first are dropped on the way.
        let (mut kept, most_kept) = (Vec::new(), top.saturating_mul(2).max(1 << 12));
        for row in self.rows {
            kept.push(row);
            if kept.len() == most_kept {
                order(&mut kept);
            }
        }
        order(&mut kept);
        Ok(Listing { rows: Box::new(kept.into_iter()), ..self })
    }
}
