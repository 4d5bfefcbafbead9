//! Floats: each operation against rustc's, sums against Python's `math.fsum`, and their input and output.

use fastrand::Rng;
use gatefold_ir::Interpreter;
use gatefold_job::Emit;
use gatefold_lang::Source;

use crate::examples::PYTHON;
use crate::support::{Folder, Ran};

/// Declares a module with the job of operations on one type, and a function that compares it
/// with the IR's interpreter and with some back ends.
macro_rules! operations_on {
    ($module:ident, $float:ident) => {
        #[allow(clippy::unnecessary_cast, clippy::needless_range_loop, reason = "it is a job")]
        mod $module {
            type F = $float;
            include!("jobs/float_operations.rs");
        }

        fn $module(rows: usize, back_ends: &[&str]) {
            let (mut rng, mut input, mut out) = (Rng::with_seed(1), Vec::new(), Emit::new());
            let (job, digits) = (operations_job(stringify!($float)), $float::MANTISSA_DIGITS);
            let compiled = gatefold_lang::compile(Source::new("job.rs", &job), &[]).unwrap();
            let mut interpreter = Interpreter::new(&compiled.job.map);
            for _ in 0..rows {
                let first = operand(&mut rng, size_of::<$float>(), digits, 0);
                let second = operand(&mut rng, size_of::<$float>(), digits, first);
                let [a, b] = [first, second].map(|bits| $float::from_bits(bits as _));
                let (group, n) = (rng.u8(..64), runs(&mut rng) as i64);
                input.extend(
                    [&[group][..], &a.to_le_bytes(), &b.to_le_bytes(), &n.to_le_bytes()].concat(),
                );
                $module::map($module::Row { group, a, b, n }, &mut out);
                let expected = out.pairs().last().unwrap().1.map(u128::from);
                let (record, mut found) = ([group.into(), first, second, n as u64], Vec::new());
                interpreter
                    .run(&record.map(u128::from), |pair| found = pair[1..].to_vec())
                    .unwrap();
                assert_eq!(found, expected, "{a:e}, {b:e}, {n}");
            }
            compare(&job, &input, &out.reduced($module::reduce), back_ends);
        }
    };
}

operations_on!(singles, f32);
operations_on!(doubles, f64);

/// Bits that often have long runs of zeros or ones, so that ties and carries are common.
fn runs(rng: &mut Rng) -> u64 {
    let noise = if rng.bool() { rng.u64(..) } else { 0 };
    (0..rng.u8(..4)).fold(noise, |bits, _| bits ^ u64::MAX >> rng.u32(..64))
}

/// A float's pattern, often with an exponent at an end of its range, or near that of 1.0 or of `other`.
fn operand(rng: &mut Rng, bytes: usize, digits: u32, other: u64) -> u64 {
    let (places, sign) = (digits - 1, 8 * bytes as u32 - 1);
    let max = (1 << (sign - places)) - 1;
    let near = [0, max, max / 2, max / 2 + 30, other >> places & max, rng.u64(..max)];
    let spread = rng.choice([0, 2, 60]).unwrap();
    let exponent =
        rng.choice(near).unwrap().saturating_add_signed(rng.i64(-spread..=spread)).min(max);
    let fraction = runs(rng) & ((1 << places) - 1);
    // What rustc's `min` makes of a signalling NaN depends on the machine.
    let quiet = u64::from(exponent == max && fraction != 0) << (places - 1);
    u64::from(rng.bool()) << sign | exponent << places | fraction | quiet
}

fn operations_job(float: &str) -> String {
    format!("type F = {float};\n{}", include_str!("jobs/float_operations.rs"))
}

fn compare(job: &str, input: &[u8], totals: &[(u8, [u64; 19])], back_ends: &[&str]) {
    let folder = Folder::with(&[("job.rs", job)]);
    folder.write("rows.bin", input);
    let mut expected =
        format!("key{}\n", String::from_iter((0..19).map(|at| format!("\tvalue_{at}"))));
    for (group, sums) in totals {
        expected += &format!("{group}{}\n", sums.map(|sum| format!("\t{sum}")).concat());
    }
    for back_end in back_ends {
        folder.prints(&format!("job.rs rows.bin {back_end}"), &expected);
    }
}

#[test]
fn each_operation_is_rustcs_on_the_cpu() {
    singles(50_000, &["--on cpu", "--interpret"]);
    doubles(50_000, &["--on cpu", "--interpret"]);
}

#[test]
#[ignore = "simulates two large workers; scripts/long-tests runs it"]
fn each_operation_is_rustcs_on_every_back_end() {
    let worker = "--on sim --device xc7z045 --bus-bits 256 --lanes 1 --banks 1 --clock 50";
    singles(1_000_000, &["--on cpu", "--interpret", worker]);
    doubles(1_000_000, &["--on cpu", "--interpret", worker]);
}

const SUM: &str = "use gatefold_job::*;
type F = f64;
pub struct Row { pub key: u8, pub x: F }
pub fn map(row: Row, out: &mut Emit<u8, F>) { out.emit(row.key, row.x); }
pub fn reduce(a: F, b: F) -> F { a + b }
pub fn finish(_: u8, sum: F) -> u64 { sum.to_bits() as u64 }
";

const FSUM: &str = "
import math, struct, sys
terms = {}
for key, x in struct.iter_unpack('<Bd', open(sys.argv[1], 'rb').read()):
    terms.setdefault(key, []).append(x)
print('key', 'value', sep='\\t')
for key in sorted(terms):
    print(key, *struct.unpack('<Q', struct.pack('<d', math.fsum(terms[key]))), sep='\\t')
";

/// Sums terms that lie across 600 orders of magnitude, in two orders. Under some keys the large ones cancel.
fn sums_are_fsums(terms: usize, options: &[&str]) {
    let (mut rng, mut rows) = (Rng::with_seed(2), vec![(9, 1e300), (9, 1.0), (9, -1e300)]);
    while rows.len() < terms {
        let (key, power) = (rng.u8(..8), rng.i32(-300..300));
        let x = (rng.f64() - 0.5) * 10f64.powi(power);
        rows.push((key, x));
        rows.extend((power > 80 * i32::from(key) - 280).then_some((key, -x)));
    }
    let folder = Folder::with(&[("job.rs", SUM)]);
    for name in ["one.bin", "other.bin"] {
        rng.shuffle(&mut rows);
        let bytes = rows.iter().flat_map(|&(key, x)| [key].into_iter().chain(x.to_le_bytes()));
        folder.write(name, Vec::from_iter(bytes));
    }
    let expected =
        Ran::of(PYTHON.command().unwrap().args(["-c", FSUM]).arg(folder.path("one.bin"))).ok();
    assert!(expected.ends_with(&format!("\n9\t{}\n", 1f64.to_bits())));
    for (options, name) in options.iter().zip(["one.bin", "other.bin"].iter().cycle()) {
        folder.prints(&format!("job.rs {name} {options}"), &expected);
    }
}

#[test]
fn a_sum_is_fsums_for_any_order_split_and_thread_count() {
    let sealed = ["--interpret --sealed --split-size 500000", "--interpret --scheme separate"];
    sums_are_fsums(1_000_000, &["--threads 1", "--threads 3", "--interpret", sealed[0], sealed[1]]);
}

#[test]
#[ignore = "builds three simulators; scripts/long-tests runs it"]
fn a_sum_is_fsums_in_hardware() {
    sums_are_fsums(1_000_000, &["--on sim --bank-entries 64 --split-size 2000000"]);
    sums_are_fsums(10_000, &["--on sim --sealed", "--on sim --scheme separate"]);
}

/// Checks a job, which is given without its first line, on a CSV file and both forms of the CPU.
#[track_caller]
fn prints(job: &str, table: &str, options: &str, expected: &str) {
    let folder =
        Folder::with(&[("job.rs", &format!("use gatefold_job::*;\n{job}")), ("in.csv", table)]);
    for back_end in ["--on cpu", "--interpret"] {
        folder.prints(&format!("job.rs in.csv {options} {back_end}"), expected);
    }
}

#[test]
fn sums_under_conditions_keep_their_terms_across_windows() {
    let job = "
pub struct Row { pub rank: u8, pub x: Option<f64> }
pub struct Value { pub all: Option<f64>, pub best: (u8, f32), pub count: u64, pub ones: f64 }
pub fn map(row: Row, out: &mut Emit<bool, Value>) {
    let best = (row.rank, row.x.unwrap_or(0.0) as f32);
    out.emit(row.rank > 0, Value { all: row.x, best, count: 1, ones: 1.0 });
}
pub fn reduce(a: Value, b: Value) -> Value {
    let all = match (a.all, b.all) { (Some(x), Some(y)) => Some(x + y), (x, y) => x.or(y) };
    let best = if a.best.0 == b.best.0 { (a.best.0, a.best.1 + b.best.1) }
        else if a.best.0 > b.best.0 { a.best } else { b.best };
    Value { all, best, count: a.count + b.count, ones: a.ones + b.ones }
}";
    let table = "rank,x\n1,1e30\n2,1e20\n0,\n2,0.5\n1,1e-20\n2,-1e20\n1,-1e30\n1,inf\n0,NaN\n2,\n";
    let heading = "key\tall\tbest_0\tbest_1\tcount\tones\nfalse\t\t0\t0\t2\t2\n";
    prints(job, table, "", &format!("{heading}true\tinf\t2\t0.5\t8\t8\n"));
    prints(job, &table.replace("inf", "2"), "", &format!("{heading}true\t2.5\t2\t0.5\t8\t8\n"));
}

#[test]
fn the_windows_of_long_words_and_of_spilled_keys_are_merged() {
    let job = "use gatefold_job::*;
pub fn map(word: Word, out: &mut Emit<Word, (f64, u64)>) {
    for x in [1e100, 0.25, -1e100] { out.emit(word, (x, 1)); }
}
pub fn reduce(a: (f64, u64), b: (f64, u64)) -> (f64, u64) { (a.0 + b.0, a.1 + b.1) }";
    let word = |n: usize| {
        let letters =
            format!("{n:05}").bytes().map(|digit| char::from(digit + 49)).collect::<String>();
        "a".repeat(14) + &letters
    };
    let text = String::from_iter((0..60_000).map(|n| word(n % 30_000) + " "));
    let rows = String::from_iter((0..30_000).map(|n| word(n) + "\t0.5\t6\n"));
    let folder = Folder::with(&[("job.rs", job), ("in.txt", &text)]);
    folder.prints(
        "job.rs in.txt --interpret --memory 16M",
        &format!("key\tvalue_0\tvalue_1\n{rows}"),
    );
}

#[test]
fn the_windows_of_close_and_of_scattered_integer_keys_are_merged() {
    let job = "use gatefold_job::*;
pub fn map([key, x]: [i32; 2], out: &mut Emit<Option<i32>, [f64; N]>) {
    out.emit(Some(key), [if x == 0 { 0.25 } else { x as f64 * 1e20 }; N]);
}
pub fn reduce(mut a: [f64; N], b: [f64; N]) -> [f64; N] { for at in 0..N { a[at] += b[at]; } a }
pub fn finish(_: Option<i32>, sums: [f64; N]) -> f64 { sums[N - 1] }
const N: usize = 1;";
    for (step, sums) in [(1, 1), (1, 2), (100_003, 1), (100_003, 2)] {
        let keys = (-5000..5000).map(|number| number * step);
        let mut rows = Vec::from_iter(keys.clone().flat_map(|key| [7, 0, -7, 0].map(|x| [key, x])));
        Rng::with_seed(3).shuffle(&mut rows);
        let folder = Folder::with(&[("job.rs", job)]);
        folder
            .write("in.bin", Vec::from_iter(rows.concat().into_iter().flat_map(i32::to_le_bytes)));
        let expected = String::from_iter(keys.map(|key| format!("{key}\t0.5\n")));
        let run = format!("job.rs in.bin --interpret -D N={sums}");
        folder.prints(&run, &format!("key\tvalue\n{expected}"));
    }
}

#[test]
fn extremes_order_the_zeros_and_pass_over_nan() {
    let job = "
pub struct Row { pub key: u8, pub x: f32, pub y: f32 }
type V = (f32, f32, Option<f32>);
pub fn map(row: Row, out: &mut Emit<u8, V>) { let q = row.x / row.y; out.emit(row.key, (q, q, Some(q))); }
pub fn reduce(a: V, b: V) -> V {
    let least = match (a.2, b.2) { (Some(x), Some(y)) => Some(x.min(y)), (x, y) => x.or(y) };
    (a.0.min(b.0), a.1.max(b.1), least)
}";
    let table = "key,x,y\n1,0,1\n1,0,-1\n1,0,0\n2,0,0\n3,-1,0\n3,1,10\n3,0,0\n";
    let expected =
        "key\tvalue_0\tvalue_1\tvalue_2\n1\t-0\t0\t-0\n2\tNaN\tNaN\tNaN\n3\t-inf\t0.1\t-inf\n";
    prints(job, table, "", expected);
}

#[test]
fn the_row_with_the_highest_float_can_be_kept() {
    let job = "
pub struct Row { pub id: u32, pub score: f64 }
pub fn map(row: Row, out: &mut Emit<(), (f64, u32)>) { out.emit((), (row.score, row.id)); }
pub fn reduce(a: (f64, u32), b: (f64, u32)) -> (f64, u32) { if a > b { a } else { b } }";
    prints(job, "id,score\n1,0.5\n2,2.5\n3,-7\n4,2.5\n", "", "value_0\tvalue_1\n2.5\t4\n");
}

const ECHO: &str = "use gatefold_job::*;
pub struct Row { pub key: u8, pub single: Option<f32>, pub double: Option<f64> }
pub struct Value { pub single: Option<f32>, pub double: Option<f64> }
pub fn map(row: Row, out: &mut Emit<u8, Value>) {
    out.emit(row.key, Value { single: row.single, double: row.double });
}
fn greater(a: Option<f64>, b: Option<f64>) -> Option<f64> {
    if let (Some(x), Some(y)) = (a, b) { Some(x.max(y)) } else { a.or(b) }
}
pub fn reduce(a: Value, b: Value) -> Value {
    let single = if let (Some(x), Some(y)) = (a.single, b.single) { Some(x.max(y)) } else { a.single.or(b.single) };
    Value { single, double: greater(a.double, b.double) }
}";

#[test]
fn every_format_reads_back_the_floats_that_it_was_written_with() {
    let rows = "key\tsingle\tdouble\n1\t0.1\t0.30000000000000004\n2\t-0\t5e-324\n3\t\t-inf\n\
                4\t3.4028235e38\t\n5\t16777216\t1.7976931348623157e308\n6\t1e-45\t-0\n";
    let folder = Folder::with(&[("job.rs", ECHO), ("in.tsv", rows)]);
    for ending in ["tsv", "csv", "json", "jsonl", "parquet", "arrow", "npy"] {
        folder.gatefold(&format!("run job.rs in.tsv --interpret -o out.{ending}")).ok();
        folder.prints(&format!("job.rs out.{ending} --interpret"), rows);
    }
    assert!(folder.read("out.jsonl").contains(r#"{"key": 3, "single": null, "double": "-inf"}"#));
}

#[test]
fn a_cell_is_rounded_once_in_any_spelling_or_refused_if_too_large() {
    let rows = "key;single;double\n1;1,00000005960464477539062500000000000000000001;1.234,5 €\n2;NaN;(2,5)\n";
    let folder = Folder::with(&[
        ("job.rs", ECHO),
        ("in.csv", rows),
        ("big.csv", "key,single,double\n1,1e39,1\n"),
    ]);
    folder.prints(
        "job.rs in.csv --interpret",
        "key\tsingle\tdouble\n1\t1.0000001\t1234.5\n2\t\t-2.5\n",
    );
    let said = ["`1e39` is too large for `f32`; make the field `f64`"];
    folder.gatefold("run job.rs big.csv --interpret").fails(1, &said);
}

#[test]
fn arrays_and_lookup_tables_hold_floats_and_results_sort_by_them() {
    let job = "
pub fn map(row: [f32; 2], weights: &Table<f64, 4>, out: &mut Emit<usize, f64>) {
    for at in 0..weights.len() { out.emit(at, (row[0] + row[1]) as f64 * weights[at]); }
}
pub fn reduce(a: f64, b: f64) -> f64 { a + b }
pub fn finish(_: usize, sum: f64) -> f64 { sum.abs().log2() * sum.signum() + 0.0 * sum.recip() }";
    let folder = Folder::with(&[
        ("job.rs", &format!("use gatefold_job::*;{job}")),
        ("in.csv", "x,y\n0.125,1.375\n2.250,0.250\n"),
        ("weights.csv", "value\n0.5\n0\n-2\n8\n"),
    ]);
    let run = "job.rs in.csv --table weights.csv --interpret --sort";
    folder.prints(&format!("{run} value"), "key\tvalue\n3\t5\n0\t1\n2\t-3\n1\tNaN\n");
    folder.prints(&format!("{run} value:asc"), "key\tvalue\n2\t-3\n0\t1\n3\t5\n1\tNaN\n");
}

#[test]
fn a_float_constant_can_be_set_to_a_whole_number() {
    let job = "
const SCALE: f64 = 0.5;
pub fn map([x]: [f64; 1], out: &mut Emit<(), f64>) { out.emit((), x * SCALE); }
pub fn reduce(a: f64, b: f64) -> f64 { a + b }";
    prints(job, "x\n0.25\n1.5\n", "-D SCALE=-2", "value\n-3.5\n");
}

/// rustc takes these from the system's library, so the last bits may differ.
#[test]
fn the_functions_of_finish_are_close_to_rustcs() {
    macro_rules! calls {
        ($x:ident: $($call:expr),*) => {
            [$((stringify!($call), (|$x: f64| $call) as fn(f64) -> f64)),*]
        };
    }
    let calls = calls!(x: x.exp(), x.exp2(), x.exp_m1(), x.ln(), x.ln_1p(), x.log2(), x.log10(),
        x.cbrt(), x.sin(), x.cos(), x.tan(), x.asin(), x.acos(), x.atan(), x.sinh(), x.cosh(),
        x.tanh(), x.powf(2.5), x.atan2(-0.3), x.hypot(2.0), x % 0.3);
    let job = format!(
        "use gatefold_job::*;
pub fn map([x]: [f64; 1], out: &mut Emit<u64, f64>) {{ out.emit(x.to_bits(), x); }}
pub fn reduce(a: f64, b: f64) -> f64 {{ a.max(b) }}
pub fn finish(_: u64, x: f64) -> [f64; {}] {{ [{}] }}",
        calls.len(),
        calls.map(|(text, _)| text).join(", ")
    );
    let folder = Folder::with(&[("job.rs", &job), ("in.csv", "x\n1e-9\n0.4\n0.99\n")]);
    let printed = folder.gatefold("run job.rs in.csv --interpret").ok();
    assert_eq!(printed.lines().count(), 4);
    for (row, x) in printed.lines().skip(1).zip([1e-9, 0.4, 0.99]) {
        for (cell, (text, call)) in row.split('\t').skip(1).zip(calls) {
            let distance = cell.parse::<f64>().unwrap().to_bits().abs_diff(call(x).to_bits());
            assert!(distance <= 2, "{text} of {x} is {cell}, and not {}", call(x));
        }
    }
}
