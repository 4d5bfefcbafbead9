//! Some rows of a numeric table, in the form that costs least to make.

use std::io::{self, Read, Write};

use gatefold_tools::with_widest_vectors;

use super::Decimal;

use super::widen::widen;

const DECIMAL_BYTES: usize = 10;

/// How many numbers a loop takes at once, at least, so that vectors are filled whatever the columns.
const STRIPE: usize = 64;

/// About how many numbers are converted to floats at a time.
const PART_NUMBERS: usize = 1024;

/// How a batch stores its numbers.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Single,
    Double,
    Decimal,
}

/// Finite numbers, row by row. A binary float counts as its shortest decimal.
pub struct Batch {
    form: Form,
    columns: usize,
    /// Little-endian. A decimal has its digits, then its exponent.
    bytes: Vec<u8>,
}

/// Evaluates one expression with floats of either size, and another with decimals.
macro_rules! by_form {
    ($form:expr, $bytes:expr, |$floats:ident| $binary:expr, |$decimals:ident| $decimal:expr) => {
        match $form {
            Form::Single => {
                let $floats = $bytes.as_chunks().0.iter().map(|&x| f32::from_le_bytes(x));
                $binary
            }
            Form::Double => {
                let $floats = $bytes.as_chunks().0.iter().map(|&x| f64::from_le_bytes(x));
                $binary
            }
            Form::Decimal => {
                let $decimals = $bytes.as_chunks().0.iter().map(decimal);
                $decimal
            }
        }
    };
}

// These come after the macro, which they use.
mod finest;
mod units;

impl Form {
    fn bytes(self) -> usize {
        match self {
            Form::Single => size_of::<f32>(),
            Form::Double => size_of::<f64>(),
            Form::Decimal => DECIMAL_BYTES,
        }
    }

    /// Whether all the numbers in these bytes are finite.
    pub(super) fn are_finite(self, bytes: &[u8]) -> bool {
        let mut are_finite = true;
        with_widest_vectors(
            &mut are_finite,
            #[inline(always)]
            |are_finite| {
                // Without their signs, infinity and NaN have greater bits than any finite float.
                *are_finite = match self {
                    Form::Single => {
                        let all = bytes.as_chunks().0.iter().map(|&x| u32::from_le_bytes(x));
                        f32::from_bits(all.fold(0, |most, x| most.max(x << 1)) >> 1).is_finite()
                    }
                    Form::Double => {
                        let all = bytes.as_chunks().0.iter().map(|&x| u64::from_le_bytes(x));
                        f64::from_bits(all.fold(0, |most, x| most.max(x << 1)) >> 1).is_finite()
                    }
                    Form::Decimal => true,
                };
            },
        );
        are_finite
    }
}

impl Batch {
    pub(super) fn new(columns: usize) -> Batch {
        Batch { form: Form::Decimal, columns, bytes: Vec::new() }
    }

    /// Takes the bytes of floats that [are finite](Form::are_finite).
    pub(super) fn of_floats(form: Form, columns: usize, bytes: Vec<u8>) -> Batch {
        Batch { form, columns, bytes }
    }

    #[inline]
    pub(super) fn push(&mut self, number: Decimal) {
        let mut bytes = [0; DECIMAL_BYTES];
        bytes[..8].copy_from_slice(&number.digits.to_le_bytes());
        bytes[8..].copy_from_slice(&number.exponent.to_le_bytes());
        self.bytes.extend_from_slice(&bytes);
    }

    /// Keeps this many rows of those that were pushed.
    pub(super) fn truncate(&mut self, rows: usize) {
        self.bytes.truncate(rows * self.columns * DECIMAL_BYTES);
    }

    /// Whether it came straight from binary floats, which cost little to read again.
    pub fn is_binary(&self) -> bool {
        self.form != Form::Decimal
    }

    /// How many numbers a row has.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// How many rows it has.
    pub fn rows(&self) -> usize {
        self.bytes.len() / self.form.bytes() / self.columns
    }

    /// Its numbers.
    pub fn decimals(&self) -> Vec<Decimal> {
        by_form!(self.form, self.bytes, |all| all.map(Decimal::of_float).collect(), |all| all
            .collect())
    }

    /// The numbers of one row.
    pub fn row(&self, at: usize) -> Vec<Decimal> {
        let size = self.columns * self.form.bytes();
        Batch { bytes: self.bytes[at * size..][..size].to_vec(), ..*self }.decimals()
    }

    /// Gives `each` the float nearest to each number, a few rows at a time, so that they stay in the
    /// nearest cache. But for the last, each part has a multiple of `rows`.
    pub fn floats(&self, rows: usize, mut each: impl FnMut(&[f64])) {
        let mut floats = vec![0.0; PART_NUMBERS.next_multiple_of(rows * self.columns)];
        for bytes in self.bytes.chunks(floats.len() * self.form.bytes()) {
            let floats = &mut floats[..bytes.len() / self.form.bytes()];
            convert(self.form, bytes, floats);
            each(floats);
        }
    }

    /// The least and the greatest number of each column, unless there are no rows.
    pub fn bounds(&self) -> Vec<[Decimal; 2]> {
        match self.form {
            Form::Single => self.bounds_by(|&x| f32::from_le_bytes(x), Decimal::of_float),
            Form::Double => self.bounds_by(|&x| f64::from_le_bytes(x), Decimal::of_float),
            Form::Decimal => self.bounds_by(decimal, |number| number),
        }
    }

    fn bounds_by<const BYTES: usize, T: Copy + PartialOrd>(
        &self,
        read: impl Fn(&[u8; BYTES]) -> T,
        exact: impl Fn(T) -> Decimal,
    ) -> Vec<[Decimal; 2]> {
        let mut stripes = self.bytes.as_chunks().0.chunks(STRIPE.next_multiple_of(self.columns));
        let mut least: Vec<T> = stripes.next().unwrap_or_default().iter().map(&read).collect();
        let mut greatest = least.clone();
        let lesser = |a: T, b: T| if a < b { a } else { b };
        let greater = |a: T, b: T| if a > b { a } else { b };
        with_widest_vectors(
            &mut least[..],
            #[inline(always)]
            |least| {
                for stripe in stripes {
                    for ((least, greatest), x) in least.iter_mut().zip(&mut greatest).zip(stripe) {
                        (*least, *greatest) =
                            (lesser(*least, read(x)), greater(*greatest, read(x)));
                    }
                }
            },
        );
        let of_column = |column: usize| {
            let least = least.iter().skip(column).step_by(self.columns).copied().reduce(lesser)?;
            let greatest =
                greatest[column..].iter().step_by(self.columns).copied().reduce(greater)?;
            Some([exact(least), exact(greatest)])
        };
        (0..self.columns).map_while(of_column).collect()
    }

    /// Adds it to a temporary file.
    pub fn save(&self, file: &mut impl Write) -> io::Result<()> {
        let size = (self.bytes.len() as u64) << 8 | self.form as u64;
        file.write_all(&size.to_le_bytes())?;
        file.write_all(&self.bytes)
    }

    /// Takes the next from such a file.
    pub fn load(file: &mut impl Read, columns: usize) -> io::Result<Batch> {
        let mut size = [0; 8];
        file.read_exact(&mut size)?;
        let form = [Form::Single, Form::Double, Form::Decimal][usize::from(size[0])];
        let mut bytes = vec![0; (u64::from_le_bytes(size) >> 8) as usize];
        file.read_exact(&mut bytes)?;
        Ok(Batch { form, columns, bytes })
    }
}

#[inline(always)]
fn decimal(&[digits @ .., low, high]: &[u8; DECIMAL_BYTES]) -> Decimal {
    Decimal { digits: i64::from_le_bytes(digits), exponent: i16::from_le_bytes([low, high]) }
}

fn convert(form: Form, bytes: &[u8], floats: &mut [f64]) {
    let places = floats.iter_mut();
    match form {
        Form::Single => widen(bytes.as_chunks().0, floats),
        // Adding zero takes the sign off a zero.
        Form::Double => {
            places.zip(bytes.as_chunks().0).for_each(|(to, &x)| *to = f64::from_le_bytes(x) + 0.0)
        }
        Form::Decimal => {
            places.zip(bytes.as_chunks().0).for_each(|(to, x)| *to = decimal(x).to_f64())
        }
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    /// Each column has its own size and kind: any floats, few bits, few places, or halves of a unit.
    fn batch(random: &mut Rng) -> Batch {
        let (rows, columns) = (random.usize(1..400), random.usize(1..6));
        let kinds = Vec::from_iter((0..columns).map(|_| (random.u8(..5), random.i32(-14..14))));
        let number = |&(kind, size): &(u8, i32)| {
            let digits = (random.i64(..) >> random.u32(8..64)) as f64;
            match if random.u16(..1000) == 0 { 0 } else { kind } {
                0 => (random.f64() - 0.5) * 10f64.powi(size),
                1 => digits * 2f64.powi(4 * size),
                2 => digits % 1e5 / 10f64.powi(size),
                3 => (digits % 1e12 + 0.5) / 10f64.powi(size),
                _ => 2f64.powi(random.i32(-3..3) + 10 * size - 10),
            }
        };
        let floats = Vec::from_iter(kinds.iter().cycle().take(rows * columns).map(number));
        let (form, bytes) = match random.bool() {
            true => (Form::Single, floats.iter().flat_map(|&x| (x as f32).to_le_bytes()).collect()),
            false => (Form::Double, floats.iter().flat_map(|x| x.to_le_bytes()).collect()),
        };
        Batch::of_floats(form, columns, bytes)
    }

    #[test]
    fn floats_have_the_places_and_the_units_of_their_shortest_decimals() {
        let mut random = Rng::with_seed(1);
        for _ in 0..600 {
            let batch = batch(&mut random);
            let (decimals, mut finest) = (batch.decimals(), vec![None; batch.columns]);
            batch.note_finest(&mut finest);
            for (column, &finest) in finest.iter().enumerate() {
                let numbers = decimals[column..].iter().step_by(batch.columns);
                assert_eq!(
                    finest,
                    numbers.filter(|it| it.digits != 0).map(|it| it.exponent.into()).min()
                );
            }
            let places =
                Vec::from_iter(finest.iter().map(|at| at.unwrap_or(0) + random.i32(-2..6)));
            let offsets = Vec::from_iter(places.iter().map(|_| random.i64(..)));
            let columns = places.iter().zip(&offsets).cycle();
            for ((units, number), (&place, &offset)) in
                batch.units(&places, &offsets).into_iter().zip(decimals).zip(columns)
            {
                let expected = number.units(place).map(|all| (all as i64).wrapping_sub(offset));
                assert!(
                    expected.is_none_or(|it| it.to_le_bytes() == units),
                    "{number:?} at {place}"
                );
            }
        }
    }
}
