//! Which jobs are proved, refused or monitored, and what a monitored one makes of its values.

use fastrand::Rng;
use gatefold_ir::Interpreter;
use gatefold_lang::{Compiled, Report, Source, Verdict, compile};

/// A job with this type of value, these bodies of `map` and `reduce`, and more parameters of `map`.
fn job_with(parameters: &str, value: &str, map: &str, reduce: &str) -> Result<Compiled, Report> {
    let text = format!(
        "struct Row {{ n: u32, m: i64, name: Text<8>, maybe: Option<u64>, time: Timestamp }}
        type V = {value};
        fn map(row: Row, {parameters} out: &mut Emit<u32, V>) {{ {map}; }}
        fn reduce(a: V, b: V) -> V {{ {reduce} }}"
    );
    compile(Source::new("job.rs", &text), &[])
}

/// A job that emits one expression under one key.
fn job(value: &str, emitted: &str, reduce: &str) -> Result<Compiled, Report> {
    let origin = if emitted.contains("origin") { "origin: Origin," } else { "" };
    job_with(origin, value, &format!("out.emit(0, {emitted})"), reduce)
}

fn verdict(job: Result<Compiled, Report>) -> Verdict {
    job.unwrap_or_else(|report| panic!("{report}")).verdict.unwrap()
}

fn refusal(job: Result<Compiled, Report>) -> String {
    job.map(|job| job.verdict).expect_err("it compiled").to_string()
}

/// The merge of two sorted arrays, with the test of whether `a[i]` goes before `b[j]`.
fn merge(length: usize, test: &str) -> String {
    format!(
        "let (mut top, mut i, mut j) = (a, 0, 0);
        for k in 0..{length} {{
            if {test} {{ top[k] = a[i]; i += 1; }} else {{ top[k] = b[j]; j += 1; }}
        }}
        top"
    )
}

#[test]
fn the_usual_operations_need_no_solver() {
    let argmax = "if a.0 > b.0 || (a.0 == b.0 && a.1 < b.1) { a } else { b }";
    for (value, emitted, reduce) in [
        ("(u64, i128, u8)", "(1, row.m as i128, row.n as u8)", "(a.0 + b.0, b.1 + a.1, a.2 + b.2)"),
        (
            "(i64, Timestamp)",
            "(row.m, row.time)",
            "(a.0.min(b.0), if a.1 > b.1 { a.1 } else { b.1 })",
        ),
        (
            "(bool, bool, u32)",
            "(row.n > 1, row.m > 1, row.n)",
            "(a.0 && b.0, a.1 || b.1, a.2 ^ b.2)",
        ),
        ("(i64, u32)", "(row.m, row.n)", "(a.0.wrapping_mul(b.0), a.1.saturating_add(b.1))"),
        ("u64", "row.n as u64 % 1_000_000_007", "a * b % 1_000_000_007"),
        ("u64", "row.m as u64", "(a as u128 * b as u128 % 18446744073709551557) as u64"),
        ("(i64, Text<8>)", "(row.m, row.name)", argmax),
        ("(u32, u64, i64)", "(origin.input, origin.row, row.m)", "a.min(b)"),
        (
            "Text<8>",
            "row.name",
            "if (a.to_ascii_lowercase(), a) < (b.to_ascii_lowercase(), b) { a } else { b }",
        ),
        ("(Option<u64>, Text<256>)", "(row.maybe, row.name.prefix::<256>())", "a.max(b)"),
        ("u64", "row.m as u64", "(a % 1_000_003) * (b % 1_000_003) % 1_000_003"),
        ("u32", "row.n.min(100)", "(a + b).min(100)"),
    ] {
        assert_eq!(verdict(job(value, emitted, reduce)), Verdict::ProvedByStructure, "{reduce}");
    }
}

#[test]
fn the_solver_proves_selections_conditional_sums_and_merges() {
    let option_sum =
        "match (a, b) { (Some(x), Some(y)) => Some(x + y), (x, None) => x, (None, y) => y }";
    let counted = "if a.0 == b.0 { (a.0, a.1 + b.1) } else if a.0 > b.0 { a } else { b }";
    for (value, emitted, reduce) in [
        ("Option<u64>", "row.maybe", option_sum),
        ("(i64, u64)", "(row.m, 1)", counted),
        ("(Text<8>, u64)", "(row.name, 1)", counted),
        ("u32", "row.n", "assert!(a < 100 && b < 100); a.max(b)"),
        ("[u32; 3]", "[row.n, 0, 0]", &merge(3, "a[i] >= b[j]")),
        ("[i64; 3]", "[row.m, i64::MAX, i64::MAX]", &merge(3, "a[i] < b[j]")),
        ("[(u32, i64); 2]", "[(row.n, row.m), (0, i64::MIN)]", &merge(2, "a[i] >= b[j]")),
    ] {
        assert_eq!(verdict(job(value, emitted, reduce)), Verdict::ProvedBySolver, "{reduce}");
    }
}

#[test]
fn a_law_that_is_broken_by_few_values_is_refuted() {
    const COMMUTATIVE: &str = "is not commutative";
    const ASSOCIATIVE: &str = "is not associative";
    for (value, emitted, reduce, said) in [
        ("u32", "row.n", "if a == 0xdeadbeef { a } else { a.max(b) }", "3735928559"),
        ("u32", "row.n ^ 77", "if a ^ b == 0x12345678 { 0 } else { a | b }", ASSOCIATIVE),
        ("(i64, u32)", "(row.m, row.n)", "if a.0 >= b.0 { a } else { b }", COMMUTATIVE),
        ("i64", "row.m", "a.saturating_add(b)", ASSOCIATIVE),
        ("i64", "row.m", "(a + b).min(1 << 40)", "order"),
        ("u32", "row.n % 1000", "((a + b) & 0xf0f).min(4000)", ASSOCIATIVE),
        (
            "Text<8>",
            "row.name",
            "if a.to_ascii_lowercase() <= b.to_ascii_lowercase() { a } else { b }",
            COMMUTATIVE,
        ),
        ("Text<8>", "row.name", "if a == \"Ngö\" { a } else { a.min(b) }", "Ngö"),
        (
            "Text<8>",
            "row.name",
            "if a.prefix::<7>() < b.prefix::<7>() { a } else { b }",
            COMMUTATIVE,
        ),
        (
            "Text<8>",
            "row.name",
            "if a.byte(0) < b.byte(1) && a.byte(1) < b.byte(0) { a } else { a.min(b) }",
            "is not",
        ),
        (
            "(u32, u32)",
            "(row.n, row.m as u32)",
            "if a.0 < b.0 || a.1 < b.1 { a } else { b }",
            COMMUTATIVE,
        ),
        ("i32", "row.m as i8 as i32", "a.saturating_add(b)", ASSOCIATIVE),
        ("u64", "1", "if a == 123_457 { a } else { a + b }", "123457"),
        ("Option<u64>", "row.maybe", "a.or(b)", COMMUTATIVE),
        ("u32", "row.n", "assert!(a != 0xdeadbeef); a.max(b)", "whether this fails"),
        ("[u32; 3]", "[0, row.n, 7]", &merge(3, "a[i] >= b[j]"), "is not"),
        ("[(u32, i64); 2]", "[(row.n, row.m), (0, 0)]", &merge(2, "a[i].0 >= b[j].0"), COMMUTATIVE),
        (
            "(u64, u64)",
            "(1, row.n as u64)",
            "(a.0 + b.0, if a.0 > 9 { a.1 } else { a.1.max(b.1) })",
            "makes",
        ),
    ] {
        let report = refusal(job(value, emitted, reduce));
        assert!(report.contains(said), "{report}");
    }
}

#[test]
fn values_that_no_run_has_refuse_no_job() {
    let first = "if a.0 < b.0 { a } else { b }";
    for (parameters, value, map, reduce) in [
        ("", "u32", "out.emit(row.n, row.n / 2)", "a"),
        ("", "u32", "out.emit(0, row.n & !1)", "if a == 7 { a } else { a.max(b) }"),
        ("", "u32", "assert!(row.n != 7); out.emit(0, row.n)", "if a == 7 { a } else { a.max(b) }"),
        ("", "Text<8>", "out.emit(0, row.name)", "if a.byte(0) == 0xff { a } else { a.min(b) }"),
        (
            "",
            "Text<8>",
            "out.emit(0, row.name)",
            "if a.is_empty() && a.byte(1) > 0 { b } else { a.min(b) }",
        ),
        ("", "Timestamp", "out.emit(0, row.time)", "if a > Timestamp::MAX { a } else { a.min(b) }"),
        ("origin: Origin,", "(u64, i64)", "out.emit(0, (origin.row, row.m))", first),
        ("t: &Map<u32, i64, 99>,", "Option<i64>", "out.emit(row.n, t.get(row.n))", "a"),
        ("t: &Table<i64, 99>,", "i64", "out.emit(row.n, t[row.n as usize])", "b"),
    ] {
        assert_eq!(verdict(job_with(parameters, value, map, reduce)), Verdict::Monitored, "{map}");
    }
}

#[test]
fn a_witness_may_choose_the_table() {
    for (table, map) in [
        ("t: &Map<Text<8>, u32, 99>,", "out.emit(0, t.get(row.name).unwrap())"),
        ("t: &Table<u32, 99>,", "out.emit(0, t[row.n as usize])"),
    ] {
        let report =
            refusal(job_with(table, "u32", map, "if a == 0xdeadbeef { a } else { a.max(b) }"));
        assert!(report.contains("the table's rows") && report.contains("3735928559"), "{report}");
    }
}

#[test]
fn a_witness_may_choose_several_tables() {
    let (tables, map) =
        ("a: &Map<u32, u8>, b: &Table<u32>,", "out.emit(0, b[a.get(row.n).unwrap() as usize])");
    let reduce = "if a == 0xdeadbeef { a } else { a.max(b) }";
    let report = refusal(job_with(tables, "u32", map, reduce));
    let (first, second) = report.split_once("the rows of `b`").expect(&report);
    assert!(first.contains("the rows of `a`") && second.contains("3735928559"), "{report}");
}

/// Folds the values of rows with these `n` in a random order. Fails with the line and the message.
fn fold(job: &Compiled, numbers: &[u32], rng: &mut Rng) -> Result<Vec<u128>, String> {
    let [mut map, mut reduce, mut finalize] =
        [&job.job.map, &job.job.reduce, &job.job.finalize].map(Interpreter::new);
    let mut values = Vec::new();
    for &n in numbers {
        map.run(&[n.into(), 0, 0, 0, 0, 0], |pair| values.push(pair[1..].to_vec())).unwrap();
    }
    while values.len() > 1 {
        let both = [(); 2].map(|()| values.swap_remove(rng.usize(..values.len())));
        values.push(reduce.call(&both.concat()).unwrap().to_vec());
    }
    finalize
        .call(&values[0])
        .map(<[u128]>::to_vec)
        .map_err(|site| job.fault(site, None).to_string())
}

#[test]
fn a_monitored_job_that_obeys_the_laws_gives_its_answer_in_any_order() {
    let gcd = "let (mut x, mut y) = (a.1, b.1);
        for _ in 0..48 { if y != 0 { (x, y) = (y, x % y); } }
        (a.0 + b.0, x)";
    let gcd = job("(u64, u32)", "(1, row.n * 6)", gcd).unwrap();
    let top =
        job("[u32; 10]", "[row.n, 0, 0, 0, 0, 0, 0, 0, 0, 0]", &merge(10, "a[i] >= b[j]")).unwrap();
    assert_eq!([gcd.verdict, top.verdict], [Some(Verdict::Monitored); 2]);
    let (mut rng, numbers) = (Rng::with_seed(0), Vec::from_iter((0..60).map(|n| n / 2 * 7)));
    for _ in 0..10 {
        assert_eq!(fold(&gcd, &numbers, &mut rng), Ok(vec![60, 42]));
        assert_eq!(
            fold(&top, &numbers, &mut rng),
            Ok(vec![203, 203, 196, 196, 189, 189, 182, 182, 175, 175])
        );
    }
}

/// No trial hits the one bad number, and this `map` is too long to be given to the solver.
#[test]
fn a_monitored_job_that_breaks_a_law_fails_in_any_order() {
    let map = "let mut x = row.n; for _ in 0..40000 { x = x.rotate_left(1); }
        out.emit(0, if x == 0xdeadbeef { 99 } else { row.n % 10 })";
    let mut rng = Rng::with_seed(0);
    for (reduce, said) in [
        ("if a == 99 { 0 } else { a.max(b) }", "depends on the order"),
        ("if a.max(b) == 99 { 50 + a.min(b) } else { a.max(b) }", "depends on the order"),
        ("assert!(a != 99); a.max(b)", "error"),
    ] {
        let job = job_with("", "u32", map, reduce).unwrap();
        assert_eq!(fold(&job, &[1, 2, 3], &mut rng), Ok(vec![3]));
        for _ in 0..8 {
            let report = fold(&job, &[1, 2, 0xdeadbeef], &mut rng).unwrap_err();
            assert!(report.contains(said), "{report}");
        }
    }
}

/// Every mixture of these branches is a `reduce` that a proof takes its short cuts on.
#[test]
fn a_verdict_agrees_with_trying_every_small_value() {
    type Pair = (u32, u32);
    macro_rules! branches {
        ($a:ident $b:ident: $($body:expr),*) => {
            [$((stringify!($body), (|$a, $b| $body) as fn(Pair, Pair) -> Pair)),*]
        };
    }
    let branches = branches!(a b:
        a, b, a.min(b), (a.0, a.1.max(b.1)), (b.0, a.1.max(b.1)), if a.1 < b.1 { b } else { a });
    let (values, mut lawful) = (Vec::from_iter((0..9).map(|n| (n / 3, n % 3))), 0);
    for number in 0..216 {
        let [less, tie, greater] = [1, 6, 36].map(|place| branches[number / place % 6]);
        let f =
            |a: Pair, b: Pair| [less.1, tie.1, greater.1][(a.0.cmp(&b.0) as i8 + 1) as usize](a, b);
        let obeys =
            |a, b| f(a, b) == f(b, a) && values.iter().all(|&c| f(f(a, b), c) == f(a, f(b, c)));
        let is_lawful = values.iter().all(|&a| values.iter().all(|&b| obeys(a, b)));
        let reduce = format!(
            "if a.0 == b.0 {{ {} }} else if a.0 < b.0 {{ {} }} else {{ {} }}",
            tie.0, less.0, greater.0
        );
        let job = job("(u32, u32)", "(row.n, row.m as u32)", &reduce);
        let is_proved = job.map(|job| job.verdict != Some(Verdict::Monitored)).ok();
        assert_eq!(is_proved, is_lawful.then_some(true), "{reduce}");
        lawful += usize::from(is_lawful);
    }
    assert!(lawful > 10, "{lawful}");
}

#[test]
fn a_witness_gives_each_pattern_one_text() {
    let keeps_first = |key: &str| {
        let text = format!(
            "fn map(found: Match<4, 9>, out: &mut Emit<usize, Text<4>>) {{ out.emit({key}, found.text()); }}
            fn reduce(a: Text<4>, _: Text<4>) -> Text<4> {{ a }}"
        );
        compile(Source::new("job.rs", &text), &[])
    };
    assert_eq!(verdict(keeps_first("found.pattern()")), Verdict::Monitored);
    assert!(refusal(keeps_first("found.len()")).contains("Match { pattern: "));
}
