//! The methods of `Timestamp` and `TimestampMicros`.
//!
//! A time is first narrowed to the 39 bits that its years need, and counted from 1 March of the
//! year -400. That way nothing is negative, and the leap day comes last in each year, century and
//! 400-year era.

use gatefold_ir::{Arith, BinaryOp, Builder, MICROS_PER_SECOND, Range, Type, Value};

use super::Frame;
use crate::diagnostic::{Result, Span};
use crate::hir::{MicrosOp, Period, TimeOp};
use crate::literal;
use crate::ty::{MICROS, SECONDS, UNITS};

const ADD: BinaryOp = BinaryOp::Wrapping(Arith::Add);
const SUB: BinaryOp = BinaryOp::Wrapping(Arith::Sub);
const MUL: BinaryOp = BinaryOp::Wrapping(Arith::Mul);
const COUNT: Type = Type::unsigned(64);
const COUNT_BITS: u32 = 39;
const MICROS_BITS: u32 = 59;
const DAY: u64 = 86_400;
const DAYS_BEFORE_1970: u64 = 865_565;
/// The count starts on a Wednesday.
const FIRST_WEEKDAY: u64 = 3;
const DAYS_IN_400_YEARS: u64 = 146_097;
const DAYS_IN_4_YEARS: u64 = 1461;
/// Counted from March, the months' lengths repeat every five months.
const DAYS_IN_5_MONTHS: u64 = 153;

impl Frame<'_, '_> {
    pub(super) fn time_method(
        &mut self,
        op: TimeOp,
        value: Value,
        result: Type,
        span: Span,
    ) -> Result<Value> {
        let found = match op {
            TimeOp::New => {
                let seconds = literal::time(self.known_string(value, span)?, span)?;
                self.build.constant(UNITS, seconds)
            }
            TimeOp::FromSeconds => self.checked_time(value, SECONDS, span),
            TimeOp::Seconds => narrow(self.build, value),
            TimeOp::Weekday => {
                let (days, _) = days_and_seconds(self.build, value);
                let shifted = self.build.with_number(ADD, days, FIRST_WEEKDAY);
                divide(self.build, shifted, 7).1
            }
            TimeOp::Year => Date::of(self.build, value).year,
            TimeOp::Number(period) => split(self.build, value, period).0,
            TimeOp::Floor(period) => {
                let (time, (_, past)) =
                    (narrow(self.build, value), split(self.build, value, period));
                let past = self.build.cast(past, UNITS);
                self.build.binary(SUB, time, past)
            }
        };
        Ok(self.build.cast(found, result))
    }

    pub(super) fn micros_method(
        &mut self,
        op: MicrosOp,
        value: Value,
        result: Type,
        span: Span,
    ) -> Result<Value> {
        let found = match op {
            MicrosOp::New => {
                let micros = literal::micros(self.known_string(value, span)?, span)?;
                self.build.constant(UNITS, micros)
            }
            MicrosOp::FromMicros => self.checked_time(value, MICROS, span),
            MicrosOp::Micros => self.build.cast(value, Type::signed(MICROS_BITS)),
            MicrosOp::Microsecond => seconds_and_micros(self.build, value).1,
            MicrosOp::OfSecond(op) => {
                let (seconds, _) = seconds_and_micros(self.build, value);
                self.time_method(op, seconds, result, span)?
            }
        };
        Ok(self.build.cast(found, result))
    }

    fn checked_time(&mut self, time: Value, [first, last]: [i64; 2], span: Span) -> Value {
        let inside = self.is_within(time, Range::new(first, last));
        let outside = self.build.not(inside);
        self.check(outside, span, "the time is outside the years 0 to 9999");
        time
    }
}

/// Returns the same time, with a range that tells the compiler how few bits it needs.
fn narrow(build: &mut Builder, time: Value) -> Value {
    let low_bits = build.cast(time, Type::signed(COUNT_BITS));
    build.cast(low_bits, UNITS)
}

fn divide(build: &mut Builder, value: Value, divisor: u64) -> (Value, Value) {
    [BinaryOp::Div, BinaryOp::Rem].map(|op| build.with_number(op, value, divisor)).into()
}

/// Splits a `TimestampMicros` into a `Timestamp` and the microseconds after it. Counted from the year 0
/// nothing is negative, so the division rounds down.
fn seconds_and_micros(build: &mut Builder, time: Value) -> (Value, Value) {
    let low_bits = build.cast(time, Type::unsigned(MICROS_BITS));
    let count = build.with_number(SUB, low_bits, MICROS[0]);
    let count = build.cast(count, COUNT);
    let (seconds, micros) = divide(build, count, MICROS_PER_SECOND as u64);
    let seconds = build.cast(seconds, UNITS);
    (build.with_number(ADD, seconds, SECONDS[0]), micros)
}

fn linear(build: &mut Builder, value: Value, factor: u64, offset: u64) -> Value {
    let product = build.with_number(MUL, value, factor);
    build.with_number(ADD, product, offset)
}

/// Splits a time into whole days since 1 March -400, and seconds since midnight.
fn days_and_seconds(build: &mut Builder, time: Value) -> (Value, Value) {
    let low_bits = build.cast(time, Type::unsigned(COUNT_BITS));
    let count = build.with_number(ADD, low_bits, DAYS_BEFORE_1970 * DAY);
    let count = build.cast(count, COUNT);
    divide(build, count, DAY)
}

/// The period's number within the next longer one, and the seconds since it began.
fn split(build: &mut Builder, time: Value, period: Period) -> (Value, Value) {
    let (_, seconds) = days_and_seconds(build, time);
    let (hour, in_hour) = divide(build, seconds, 3600);
    let (minute, in_minute) = divide(build, in_hour, 60);
    let date = Date::of(build, time);
    match period {
        Period::Second => (in_minute, build.constant(COUNT, 0)),
        Period::Minute => (minute, in_minute),
        Period::Hour => (hour, in_hour),
        Period::Day => (build.with_number(ADD, date.days_past, 1), seconds),
        Period::Month => {
            let whole_days = build.with_number(MUL, date.days_past, DAY);
            (date.month, build.binary(ADD, whole_days, seconds))
        }
    }
}

struct Date {
    year: Value,
    month: Value,
    /// Whole days since the month began.
    days_past: Value,
}

impl Date {
    /// Computes the date. Counted in quarter days, all centuries are equally long, and so are all
    /// years of a century. Counted in fifths of a day, so are the months.
    fn of(build: &mut Builder, time: Value) -> Date {
        let (days, _) = days_and_seconds(build, time);
        let mut peel = |days, parts, offset, length| {
            let scaled = linear(build, days, parts, offset);
            let (periods, rest) = divide(build, scaled, length);
            (periods, divide(build, rest, parts).0)
        };
        let (centuries, days) = peel(days, 4, 3, DAYS_IN_400_YEARS);
        let (years, days) = peel(days, 4, 3, DAYS_IN_4_YEARS);
        let (months, days_past) = peel(days, 5, 2, DAYS_IN_5_MONTHS);

        let since_january = build.with_number(ADD, months, 2);
        let (next_year, month) = divide(build, since_january, 12);
        let hundreds = build.with_number(MUL, centuries, 100);
        let years = build.binary(ADD, years, next_year);
        let years = build.binary(ADD, hundreds, years);
        let years = build.cast(years, Type::unsigned(14));
        let (year, month) = (build.with_number(SUB, years, 400), build.with_number(ADD, month, 1));
        Date { year, month, days_past }
    }
}
