//! The prelude and the short forms, on two numbers. Both compilers give one result, or both fail.

use std::panic::catch_unwind;

use fastrand::Rng;
use gatefold_ir::{Interpreter, Type};
use gatefold_job::*;
use gatefold_lang::{Compiled, Report, Source, compile};

fn job(items: &str, body: &str, overrides: &[&str]) -> Result<Compiled, Report> {
    let text = format!(
        "{items} struct Row {{ a: i64, b: i64 }}
        fn case(a: i64, b: i64) -> i64 {body}
        fn map(row: Row, out: &mut Emit<i64, ()>) {{ out.emit(case(row.a, row.b), ()); }}
        fn reduce(a: (), b: ()) {{}}"
    );
    let overrides: Vec<_> = overrides.iter().map(|change| change.parse().unwrap()).collect();
    compile(Source::new("case.rs", &text), &overrides)
}

fn run(compiled: &Compiled, numbers: [i64; 2]) -> Option<i64> {
    let (mut key, record) = (None, numbers.map(|n| Type::signed(64).pattern(n.into())));
    Interpreter::new(&compiled.job.map).run(&record, |pair| key = Some(pair[0] as i64)).ok()?;
    key
}

fn number(rng: &mut Rng) -> i64 {
    let limits = [i64::MIN, i64::MAX, Timestamp::MIN.seconds(), Timestamp::MAX.seconds()];
    match rng.u8(..8) {
        0 => limits[rng.usize(..4)].saturating_add(rng.i64(-1..=1)),
        1 | 2 => rng.i64(-20..20) * 5,
        3 | 4 => rng.i64(limits[2]..limits[3]),
        _ => rng.i64(..) >> rng.u32(..64),
    }
}

macro_rules! cases {
    ($($name:ident: $([$($item:item)*])? |$a:ident, $b:ident| $body:block)*) => {$(
        #[test]
        fn $name() {
            $($($item)*)?
            let by_rustc = |$a: i64, $b: i64| -> i64 { $body };
            let compiled = job(stringify!($($($item)*)?), stringify!($body), &[]);
            let compiled = compiled.unwrap_or_else(|report| panic!("{report}"));
            let (mut rng, mut results) = (Rng::with_seed(0), std::collections::HashSet::new());
            for _ in 0..1000 {
                let [a, b] = [number(&mut rng), number(&mut rng)];
                let expected = catch_unwind(|| by_rustc(a, b)).ok();
                assert_eq!(run(&compiled, [a, b]), expected, "for {a} and {b}");
                results.insert(expected);
            }
            assert!(results.len() > 3, "the case shows little: {results:?}");
        }
    )*};
}

cases! {
    decimals_add_and_compare: |a, b| {
        let (mut x, y) = (Decimal::<2>::from_units(a), Decimal::from_units(b));
        x -= Decimal::new("-0.5");
        x += if x < y { -y } else { y.abs().min(Decimal::MAX) };
        (x - y.max(Decimal::ZERO) + Decimal::default()).units()
    }
    decimals_multiply_by_integers: |a, b| {
        let mut x = Decimal::<3>::from_units(a);
        x *= b as u64 >> 40;
        (b as i8 * x * 3).units()
    }
    decimals_multiply_by_decimals: |a, b| {
        (Decimal::<2>::from_units(a) * Decimal::<1>::from_units(b)).units()
    }
    decimals_multiply_exactly: |a, b| {
        let product = Decimal::<2>::from_units(a).times(Decimal::new("1") - Decimal::<3>::from_units(b));
        let widest: Decimal<18> = product.times(Decimal::<13>::from_units(b % 2));
        product.rescale::<4>().units() ^ widest.units()
    }
    decimals_divide_by_integers: |a, b| {
        let mut x = Decimal::<2>::from_units(a);
        x /= b;
        (x + Decimal::from_units(a) / b as u64).units()
    }
    decimals_divide_by_decimals: |a, b| {
        (Decimal::<0>::from_units(a) / Decimal::<4>::from_units(b)).units()
    }
    ratios_take_any_places: |a, b| {
        match (a ^ b) & 3 {
            0 => Decimal::<2>::ratio(a as u64, b).units(),
            1 => Decimal::<1>::ratio(Decimal::<6>::from_units(a), b as i8).units(),
            2 => Decimal::<0>::ratio(Decimal::<18>::from_units(a), b as u64).units(),
            _ => Decimal::<18>::ratio(a, Decimal::<18>::from_units(b)).units(),
        }
    }
    decimals_change_places: |a, b| {
        let fewer: Decimal<1> = Decimal::<2>::from_units(a).rescale();
        fewer.units() ^ Decimal::<0>::from_units(b).rescale::<4>().units()
    }
    times_have_a_date: |a, _b| {
        let t = Timestamp::from_seconds(a);
        ((t.year() as i64 * 100 + t.month() as i64) * 100 + t.day() as i64) * 10 + t.weekday() as i64
    }
    times_have_a_clock: |a, _b| {
        let t = Timestamp::from_seconds(a);
        (t.hour() as i64 * 100 + t.minute() as i64) * 100 + t.second() as i64
    }
    times_round_down: |a, b| {
        let t = Timestamp::from_seconds(a);
        [t.floor_minute(), t.floor_hour(), t.floor_day(), t.floor_month()][b as usize % 4].seconds()
    }
    times_are_ordered: [const START: Timestamp = Timestamp::new("1969-12-31 23:59Z");] |a, _b| {
        let t = Timestamp::from_seconds(a);
        if (START..Timestamp::MAX).contains(&t) { 1 } else { t.max(Timestamp::MIN).seconds() }
    }
    microseconds_belong_to_their_second: |a, b| {
        let t = TimestampMicros::from_micros(a * 1_000_000 + b % 1_000_001);
        let ends = [TimestampMicros::MIN, TimestampMicros::MAX, t, t];
        let t = ends[(b as u64 % 3) as usize];
        match a & 3 {
            0 => t.floor_second().seconds() ^ t.micros() ^ t.seconds() << 1,
            1 => t.microsecond() as i64 * 100 + t.second() as i64,
            2 => t.floor_month().seconds() + t.year() as i64 + t.weekday() as i64,
            _ => t.max(TimestampMicros::new("1969-12-31 23:59:59.5Z")).micros(),
        }
    }
    texts_are_searched: [
        const TEXTS: [Text<18>; 8] = [
            Text::new(""), Text::new("ab"), Text::new("aab"), Text::new("abZ@[`{"), Text::new("éAb"),
            Text::new("0123456789abcdefab"), Text::new("0123456789ABCDEaab"), Text::new("AB"),
        ];
    ] |a, b| {
        let text = TEXTS[a as usize % 8];
        let tests = [
            text.contains("ab"), text.contains(""), text.contains("0123456789abcdefab"),
            text.ends_with("ab"), text.ends_with("aab"), text.ends_with(""),
            text.eq_ignore_ascii_case("aB"), text.eq_ignore_ascii_case("0123456789abcdeAAB"),
            matches!(text.prefix::<1>().as_str(), "" | "a"),
            matches!((text.as_str(), b < 0), ("0123456789abcdefab", _) | ("ab", true)),
        ];
        let at = b as usize % 18;
        let mut seen = text.to_ascii_lowercase().byte(at) as i64;
        seen = seen << 8 | text.to_ascii_uppercase().byte(at) as i64;
        for holds in tests {
            seen = seen << 1 | holds as i64;
        }
        seen
    }
    texts_are_cut_at_a_mark: [
        const TEXTS: [Text<18>; 6] = [
            Text::new(""), Text::new("ab"), Text::new("xaabyabz"), Text::new("no mark"),
            Text::new("0123456789cdefghab"), Text::new("ab0123456789cdefgh"),
        ];
    ] |a, b| {
        let (text, mut hash) = (TEXTS[a as usize % 6], 0i64);
        let cuts = [text.before("ab"), text.after("ab"), text.before(""), text.after("")];
        for at in 0..18 {
            hash = hash.wrapping_mul(257).wrapping_add(cuts[b as usize % 4].byte(at) as i64);
        }
        hash
    }
    bytes_have_a_class_and_a_case: |a, _b| {
        let byte = a as u8;
        let class = byte.is_ascii_whitespace() as i64 * 2 + byte.is_ascii_alphanumeric() as i64;
        class << 16 | (byte.to_ascii_lowercase() as i64) << 8 | byte.to_ascii_uppercase() as i64
    }
    logarithms: |a, b| { (a.ilog2() * 100 + (b as u8).ilog10() * 10_000 + (b as u128).ilog10()) as i64 }
    square_roots: |a, b| { a.isqrt() ^ (b as u128).isqrt() as i64 ^ ((b as u8).isqrt() as i64) << 40 }
    ranges_contain: |a, b| {
        (0..50).contains(&a) as i64 + 2 * (a..=b).contains(&5) as i64
            + 4 * (..b).contains(&a) as i64 + 8 * (b..).contains(&0) as i64
    }
    arrays_contain: |a, b| {
        [5, -10, b].contains(&a) as i64 + 2 * [(0, true), (a, false)].contains(&(b, b < 1)) as i64 + (a & 4)
    }
    matches_takes_a_guard: |a, b| {
        matches!(a.checked_add(b), Some(n @ (..0 | 10)) if n != a,) as i64 + (b & 6)
    }
    tuples_are_assigned_at_once: |a, b| {
        let (mut x, mut y, mut at, mut list) = (a & 255, b & 255, 0, [0; 2]);
        for _ in 0..5 {
            (x, y) = (y, x + y);
        }
        (at, (list[at], _)) = (1, (x, y));
        list[1] - y
    }
    a_question_mark_returns_none: [
        fn power(a: i64, b: i64) -> Option<i64> {
            let mut product = b.checked_neg()?;
            for _ in 0..3 {
                product = product.checked_mul(a)?;
            }
            Some(product)
        }
    ] |a, b| { power(a, b).unwrap_or_default() }
    assertions_fail: |a, b| {
        assert!(a % 7 != 0, "{a} is a multiple of 7");
        assert_ne!(a, b);
        if b < 0 {
            assert_eq!(b % 2, 0);
        }
        let Some(sum) = a.checked_add(b) else { panic!("too large") };
        match sum & 3 { 0..=2 => sum, _ => unreachable!() }
    }
}

/// Four centuries hold every case of the calendar. jiff is a third opinion.
#[test]
fn every_month_begins_and_ends_on_time() {
    let body = "{ let t = Timestamp::from_seconds(a);
        t.year() as i64 * 10000 + t.month() as i64 * 100 + t.day() as i64 }";
    let compiled = job("", body, &[]).unwrap();
    let epoch = jiff::civil::date(1970, 1, 1);
    for (year, month) in (0..402).chain([9999]).flat_map(|year| (1..=12).map(move |m| (year, m))) {
        let first = jiff::civil::date(year, month, 1);
        for (date, time) in [(first, 0), (first.last_of_month(), 86_399)] {
            let seconds = date.duration_since(epoch).as_secs() + time;
            let digits = date.to_string().replace('-', "").parse().ok();
            assert_eq!(run(&compiled, [seconds, 0]), digits);
            assert!(Timestamp::from_seconds(seconds).to_string().starts_with(&date.to_string()));
        }
    }
}

#[test]
fn constants_are_read_alike_and_can_be_set() {
    let decimals = "0|-0.5|007.25|1.|.5|+1|1.234|1e3|1,5||-|-.5|1.2.3|92233720368547758.07|\
        92233720368547758.08|-92233720368547758.08|999999999999999999999999999999999999999999";
    for text in decimals.split('|') {
        let items = "type Money = Decimal<2>; const X: Money = Decimal::ZERO;";
        let ours = job(items, "{ X.units() }", &[&format!("X={text}")]).ok();
        let expected = catch_unwind(|| Decimal::<2>::new(text).units()).ok();
        assert_eq!(ours.and_then(|compiled| run(&compiled, [0, 0])), expected, "{text}");
    }
    let times = "2024-02-29|2023-02-29|1900-02-29|0000-01-01Z|9999-12-31T23:59:59Z|2024-13-01|\
        2024-00-10|2024-01-00|2024-01-01 24:00|2016-12-31T23:59:60|2024-01-01T05|20240101|\
        1969-07-20 20:17|2024-01-01T00:00+01:00|2024-1-1|";
    for text in times.split('|') {
        let items = "const X: Timestamp = Timestamp::MIN;";
        let ours = job(items, "{ X.seconds() }", &[&format!("X={text}")]).ok();
        let expected = catch_unwind(|| Timestamp::new(text).seconds()).ok();
        assert_eq!(ours.and_then(|compiled| run(&compiled, [0, 0])), expected, "{text}");
    }
    let fractions = [".5", ".000001Z", ".", ".Z", ".1234567", ".+5", ".5ZZ", ".5.5", ".é", "Z.5"];
    let fractions = fractions.map(|fraction| format!("1969-07-20 20:17:40{fraction}"));
    let others = times.split('|').chain(["2024-01-01T05:30.5", "2024-01-01T05:30Z.5"]);
    for text in others.chain(fractions.iter().map(String::as_str)) {
        let items = "const X: TimestampMicros = TimestampMicros::MIN;";
        let ours = job(items, "{ X.micros() }", &[&format!("X={text}")]).ok();
        let expected = catch_unwind(|| TimestampMicros::new(text).micros()).ok();
        assert_eq!(ours.and_then(|compiled| run(&compiled, [0, 0])), expected, "{text}");
    }
    for change in ["X=/api", "X=\"/api\"", "X=Text::new(\"/api\")"] {
        let ours = job("const X: Text<8> = Text::new(\"\");", "{ X.len() as i64 }", &[change]);
        assert_eq!(run(&ours.unwrap(), [0, 0]), Some(4));
    }
}

#[test]
fn a_job_s_own_types_come_before_the_prelude_s() {
    let items = "struct Rows(i64); struct TimestampMicros(i64); struct Times(i64);
        const X: TimestampMicros = TimestampMicros(1);";
    let ours = job(items, "{ Rows(a).0 + Times(b).0 + X.0 }", &["X=TimestampMicros(5)"]);
    assert_eq!(run(&ours.unwrap(), [1, 2]), Some(8));
}
