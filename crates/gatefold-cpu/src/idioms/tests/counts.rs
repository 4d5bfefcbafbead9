//! Pairs that each depend on one byte.

use fastrand::Rng;
use gatefold_ir::Job;

use super::{assert_agrees, assert_agrees_when_repeated, compile, is_idiom};

fn job(record: &str, value: &str, body: &str, reduce: &str) -> Job {
    compile(&format!(
        "use gatefold_job::*;
        pub struct Row {{ {record} }}
        pub fn map(row: Row, out: &mut Emit<i16, {value}>) {{ {body} }}
        pub fn reduce(a: {value}, b: {value}) -> {value} {{ {reduce} }}"
    ))
}

fn patterns(job: &Job, random: &mut Rng, count: usize) -> Vec<u128> {
    let leaves = job.record().into_iter().cycle().take(count * job.record().len());
    leaves.map(|ty| random.u128(..) & ty.mask()).collect()
}

#[test]
fn functions_of_single_bytes_give_the_interpreters_totals() {
    let mut random = Rng::with_seed(1);
    let body = "
        out.emit(row.a as i16 / 16, row.a as i64 * -3);
        out.emit(row.b as i16, 1);
        out.emit(row.b as i16 % 5, 0);
        out.emit(row.flag as i16 + 500, 7);
        out.emit(999, 2);";
    for record in ["a: u8, b: i8, flag: bool", "unused: u32, flag: bool, b: u8, a: i8"] {
        let job = job(record, "i64", body, "a + b");
        for count in [0, 1, 9, 4200] {
            assert_agrees(&job, &Vec::new(), &patterns(&job, &mut random, count));
        }
    }
}

#[test]
fn counts_go_on_past_what_one_pair_holds() {
    // The sum overflows its type, and the accumulator's flag must show that as `reduce` would.
    let job = job("a: u8", "u32", "out.emit(row.a as i16, 127);", "a + b");
    assert_agrees_when_repeated(&job, &Vec::new(), &[7; 8300], 1 << 12);
}

#[test]
fn a_job_that_could_fault_or_that_mixes_bytes_is_left_alone() {
    for (value, body, reduce) in [
        ("u64", "out.emit((row.a + 1) as i16, 1);", "a + b"),
        ("u64", "out.emit(row.a as i16, row.b as u64);", "a + b"),
        ("u64", "if row.a > 9 { out.emit(row.a as i16, 1); }", "a + b"),
        ("u64", "out.emit(row.wide as i16, 1);", "a + b"),
        ("u64", "out.emit(row.a as i16, row.a as u64);", "a.max(b)"),
        ("u16", "out.emit(row.a as i16, 1);", "a + b"),
    ] {
        let job = job("a: u8, b: u8, wide: u16", value, body, reduce);
        assert!(!is_idiom(&job, &Vec::new()), "{body}");
    }
}
