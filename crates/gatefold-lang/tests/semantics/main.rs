//! Corners of Rust's meaning that random jobs seldom reach. rustc and Gatefold both run each case.
#![allow(clippy::all, unused, reason = "the cases are odd on purpose")]

mod laws;
mod prelude;

use gatefold_ir::Interpreter;
use gatefold_lang::{Source, compile};

/// What a job emits as its key for a row that holds `n`.
fn evaluate(items: &str, body: &str, n: u8) -> u128 {
    let text = format!(
        "{items} struct Row {{ n: u8 }}
        fn case(n: u8) -> u64 {body}
        fn map(row: Row, out: &mut Emit<u64, ()>) {{ out.emit(case(row.n), ()); }}
        fn reduce(a: (), b: ()) {{}}"
    );
    let compiled = compile(Source::new("case.rs", &text), &[]).unwrap_or_else(|e| panic!("{e}"));
    let mut keys = Vec::new();
    Interpreter::new(&compiled.job.map).run(&[n.into()], |pair| keys.push(pair[0])).unwrap();
    keys[0]
}

macro_rules! cases {
    ($($name:ident: $([$($item:item)*])? |$n:ident| $body:block)*) => {$(
        #[test]
        fn $name() {
            $($($item)*)?
            let by_rustc = |$n: u8| -> u64 { $body };
            for n in [0, 1, 2, 7, 128, 255] {
                let found = evaluate(stringify!($($($item)*)?), stringify!($body), n);
                assert_eq!(found, u128::from(by_rustc(n)), "for {n}");
            }
        }
    )*};
}

cases! {
    a_variant_of_option_keeps_its_written_type: |n| {
        let a = !None::<u8>.unwrap_or(1);
        let b = !Some::<u16>(2).unwrap();
        let c = !Option::<u8>::Some(3).unwrap();
        a as u64 ^ (b as u64) << 8 ^ (c as u64) << 24
    }
    an_array_is_read_after_its_index: [
        struct Stack { items: [[u8; 2]; 2] }
        impl Stack {
            fn put(&mut self, n: u8) -> usize {
                self.items[1][n as usize % 2] = n;
                n as usize % 2
            }
        }
    ] |n| {
        let mut stack = Stack { items: [[9; 2]; 2] };
        stack.items[1][stack.put(n)] as u64
    }
    a_block_copies_the_array_before_its_index: |n| {
        let mut items = [1, 2];
        ({ items })[{ items[0] = n; 0 }] as u64
    }
    an_assignment_takes_its_value_before_its_index: |n| {
        let (mut items, mut at) = ([1u64, 2], 0);
        items[at] += { at = n as usize % 2; 10 };
        items[at] = { at = 1 - at; items[at] * 3 };
        items[0] * 100 + items[1]
    }
    a_failed_guard_keeps_its_side_effects: |n| {
        let mut tried = 0;
        match n {
            0..=7 if { tried += 1; n == 2 } => tried + 10,
            1 | 128 if { tried += 2; false } => 99,
            _ => tried,
        }
    }
    a_guard_runs_for_each_alternative_that_matches: |n| {
        let mut tried = 0;
        match n {
            0..=7 | 2..=128 if { tried += 1; false } => 99,
            _ => tried,
        }
    }
    a_guard_sees_the_variables_of_each_alternative: |n| {
        match ((n, 3), (n / 2, n % 5)) {
            ((a, _) | (_, a), (b, _) | (_, b)) if a % 2 != b % 2 => a as u64 * 1000 + b as u64,
            _ => 0,
        }
    }
    a_pattern_can_be_negative: |n| {
        match n as i8 { -128 => 1, -127..=-1 => 2, 0.. => 3 }
    }
    a_literal_takes_its_type_from_a_later_line: |n| {
        let mut mask = !0;
        let wide = mask as u64;
        mask &= n;
        wide + mask as u64
    }
    an_unconstrained_literal_has_32_bits: |n| { (1 << (n % 32)) as u64 ^ (!0 as u64) >> 1 }
    an_enum_is_cast_and_ordered_by_its_discriminant: [
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        #[repr(i16)]
        enum Level { High = 300, Higher, Low = -2 * 4, Next }
        impl Level {
            const ALL: [Self; 4] = [Self::High, Self::Higher, Level::Low, Level::Next];
            fn flipped(self) -> Level {
                match self { Self::High | Self::Higher => Self::Low, Self::Low => Self::High, Self::Next => self }
            }
        }
    ] |n| {
        let (a, b) = (Level::ALL[n as usize % 4], Level::ALL[n as usize / 2 % 4].flipped());
        (a as u64) << 20 ^ (a.max(b) as u8 as u64) << 1 ^ (Some(a) < Some(b)) as u64
    }
    an_enum_has_the_default_that_is_marked: [
        #[derive(Clone, Copy, Default, PartialEq)]
        enum Side { Left, Middle, #[default] Right }
        #[derive(Default)]
        struct Pair { sides: [Side; 2], other: Option<Side> }
    ] |n| {
        let pair = Pair { other: if n > 2 { Some(Side::Middle) } else { None }, ..Default::default() };
        let is_none = Pair::default().other == None;
        let found = match (pair.other, pair.sides[1]) {
            (None, Side::Right) => 1,
            (Some(Side::Left | Side::Right), _) | (_, Side::Left | Side::Middle) => 2,
            (Some(Side::Middle), Side::Right) => 3,
        };
        found * 100 + pair.other.unwrap_or_default() as u64 * 10 + is_none as u64
    }
    a_while_ends_as_its_variable_shrinks: |n| {
        let (mut left, mut digits) = ((n as u64).pow(8), 0);
        while left > 0 {
            left /= 10;
            digits += 1;
        }
        let mut rest = n;
        while rest >= 7 { rest -= 7 }
        digits * 10 + rest as u64
    }
    a_while_may_run_its_most_trips: |n| {
        let (mut at, mut total) = (0, n as u64);
        while at < 1024 {
            (at, total) = (at + 1, total + at);
        }
        total
    }
    a_while_ends_before_its_variable_overflows: |n| {
        let mut power = 1u16;
        while power <= n as u16 * 100 { power *= 2 }
        let mut wide = 1u8;
        while wide < n / 2 || wide == 0 { wide *= 2 }
        power as u64 + wide as u64
    }
    an_inner_while_is_bounded_by_the_outer_one: |n| {
        let (mut items, mut sorted) = ([n, 3, n / 2, 200, n ^ 5], 1);
        while sorted < items.len() {
            let mut at = sorted;
            while at > 0 && items[at - 1] > items[at] {
                (items[at - 1], items[at]) = (items[at], items[at - 1]);
                at -= 1;
            }
            sorted += 1;
        }
        let mut all = 0;
        for item in items { all = all << 8 | item as u64 }
        all
    }
    loops_of_all_kinds_leave_each_other: [
        fn first_set(n: u8) -> u64 {
            let mut at = 0;
            loop {
                if at == 8 || n >> at & 1 == 1 { return at; }
                at += 1;
            }
        }
        const fn squares() -> [u64; 4] {
            let (mut all, mut at) = ([0; 4], 0);
            while at < 4 { all[at] = (at * at) as u64; at += 1; }
            all
        }
        const SQUARES: [u64; 4] = squares();
    ] |n| {
        let (mut total, mut left) = (first_set(n), n);
        'outer: for square in SQUARES {
            let mut trips = 0;
            'inner: while let Some(less) = left.checked_sub(1) && trips < 5 {
                (left, trips) = (less, trips + 1);
                for step in 0..3 {
                    if left % 5 == step { continue 'inner; }
                    if left % 11 == step { continue 'outer; }
                    if left == 120 { break 'outer; }
                    total += square + 10;
                }
            }
            total += 1000;
        }
        total
    }
    a_loop_keeps_the_limits_that_it_started_with: |n| {
        let (mut end, mut items, mut total) = (n % 4, [1, 2, 3], 0);
        for _ in 0..end {
            end = 0;
            total += 100;
        }
        for item in items {
            items[2] = 50;
            total += item;
        }
        total
    }
}

#[test]
fn conditional_compilation_is_never_ignored() {
    let items = "#[derive(Default)] struct Pair { x: u64, y: u64 } const K: u64 = 1;";
    assert_eq!(evaluate(items, "{ #[cfg(test)] const K: u64 = 2; K }", 0), 1);
    for statement in [
        "#[cfg(test)] return;",
        "for _ in 0..2 { #[cfg(test)] break; }",
        "#[cfg(test)] while false {}",
        "#[cfg(test)] loop { return; }",
        "for _ in 0..2 { #[cfg(test)] continue; }",
        "#[cfg(test)] match row.n { _ => out.emit(1, ()) }",
        "#[cfg(test)] (out.emit(1, ()));",
        "for n in [1, #[cfg(test)] 2] { out.emit(n, ()); }",
        "let _ = Pair { #[cfg(test)] x: 1, ..Pair::default() };",
        "let Pair { #[cfg(test)] x, .. } = Pair::default();",
    ] {
        let text = format!(
            "{items} struct Row {{ n: u8 }}
            fn map(row: Row, out: &mut Emit<u64, ()>) {{ {statement} out.emit(0, ()); }}
            fn reduce(a: (), b: ()) {{}}"
        );
        let report = compile(Source::new("case.rs", &text), &[]).expect_err(statement).to_string();
        assert!(report.contains("`cfg` here"), "{report}");
    }
}
