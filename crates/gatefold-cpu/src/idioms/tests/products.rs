//! Sums of products, on records with extreme values.

use fastrand::Rng;
use gatefold_ir::{Contents, Job, Type};

use super::{compile, is_idiom};

const GRAM: &str = "
pub fn map(row: [LEAF; WIDTH], out: &mut Emit<u16, SUM>) {
    for i in 0..WIDTH {
        for j in i..WIDTH {
            out.emit((i * 64 + j) as u16, factor(row[i]) * factor(row[j]));
        }
        out.emit(5000 + i as u16 / 2, factor(row[i]));
    }
    out.emit(9999, 3);
}";

const LINEAR: &str = "
pub fn map(row: [LEAF; WIDTH], table: &Table<LEAF, 3700>, out: &mut Emit<(LEAF, u8), SUM>) {
    for column in 0..7 {
        let mut sum: SUM = 0;
        for at in 0..WIDTH {
            sum += factor(row[at]) * factor(table[INDEX]);
        }
        out.emit((row[1], column as u8), sum);
    }
}";

/// The types of a leaf and of a sum, and how `x` is narrowed before it is multiplied.
const NUMBERS: [[&str; 3]; 8] = [
    ["i64", "i128", "(x << 6) >> 6"],
    ["u64", "u128", "x & ((1 << 57) - 1)"],
    ["u64", "u128", "x & ((1 << 53) - 1)"],
    ["u64", "u128", "x & ((1 << 52) - 1)"],
    ["u64", "i128", "x as i32"],
    ["i32", "i128", "x"],
    ["i16", "i64", "x"],
    ["u8", "u64", "x"],
];

fn job(map: &str, width: usize, [leaf, sum, factor]: [&str; 3], reduce: &str) -> Job {
    let source = format!(
        "use gatefold_job::*;
        fn factor(x: LEAF) -> SUM {{ ({factor}) as SUM }}
        pub fn reduce(a: SUM, b: SUM) -> SUM {{ {reduce} }}
        {map}"
    );
    let source =
        source.replace("LEAF", leaf).replace("SUM", sum).replace("WIDTH", &width.to_string());
    let source = source.replace("INDEX", ["column * WIDTH + at", "at * 7 + column"][width % 2]);
    let source = source.replace("WIDTH", &width.to_string());
    compile(&source)
}

/// Often the same pattern for long, as that makes sums largest.
fn patterns(random: &mut Rng, ty: Type, count: usize) -> Vec<u128> {
    let extremes = [1 << 57, (1 << 57) - 1, u128::MAX, 1 << (ty.bits - 1), ty.mask() >> 1];
    let usual = random.choice(extremes).filter(|_| random.u8(..3) > 0);
    let mut pattern = || usual.filter(|_| random.u8(..100) > 0).unwrap_or_else(|| random.u128(..));
    (0..count).map(|_| pattern() & ty.mask()).collect()
}

fn table(job: &Job, random: &mut Rng, rows: usize) -> Contents {
    let fill =
        |shape: &gatefold_ir::TableShape| shape.fill(&patterns(random, shape.value[0], rows));
    job.tables.first().map(fill).transpose().unwrap().unwrap_or_default()
}

fn assert_agrees(job: &Job, random: &mut Rng, count: usize) {
    let (table, leaves) = (table(job, random, 3700), job.record());
    super::assert_agrees(job, &table, &patterns(random, leaves[0], count * leaves.len()));
}

#[test]
fn products_of_a_records_numbers_give_the_interpreters_totals() {
    let mut random = Rng::with_seed(1);
    for numbers in NUMBERS {
        for (width, counts) in [(5, [0, 1, 2600]), (21, [7, 8, 60])] {
            let job = job(GRAM, width, numbers, "a + b");
            counts.into_iter().for_each(|count| assert_agrees(&job, &mut random, count));
        }
    }
    // The accumulator is wider than the job's own type, so its overflow is found later.
    assert_agrees(&job(GRAM, 5, ["i32", "i64", "x"], "a + b"), &mut random, 100);
}

#[test]
fn records_times_a_table_give_the_interpreters_totals() {
    let mut random = Rng::with_seed(1);
    for numbers in NUMBERS {
        for (width, count) in [(32, 9), (33, 0), (104, 1), (521, 4)] {
            assert_agrees(&job(LINEAR, width, numbers, "a + b"), &mut random, count);
        }
    }
    assert_agrees(&job(LINEAR, 521, NUMBERS[0], "a.max(b)"), &mut random, 70);
}

#[test]
fn a_job_that_could_fault_or_wrap_or_that_does_not_add_is_left_alone() {
    let mut random = Rng::with_seed(1);
    for (map, width, numbers, reduce, table_rows) in [
        (GRAM, 5, NUMBERS[0], "a.max(b)", 0),
        (GRAM, 5, ["u32", "u64", "x"], "a + b", 0),
        (GRAM, 5, ["i32", "i32", "x"], "a + b", 0),
        (GRAM, 5, ["i64", "i128", "(x << 5) >> 5"], "a + b", 0),
        (GRAM, 5, ["i64", "i128", "(x << 7) >> 6"], "a + b", 0),
        (GRAM, 5, ["u64", "u128", "x & 0xff0"], "a + b", 0),
        (GRAM, 5, ["i8", "u128", "x as u32"], "a + b", 0),
        (LINEAR, 521, ["i32", "i64", "x"], "a + b", 3700),
        (LINEAR, 521, NUMBERS[0], "a + b", 521 * 7 - 1),
        (LINEAR, 32, NUMBERS[0], "a + b", 32 * 7 - 1),
    ] {
        let job = job(map, width, numbers, reduce);
        let table = table(&job, &mut random, table_rows);
        assert!(!is_idiom(&job, &table), "{numbers:?} {reduce} {table_rows}");
    }
}
