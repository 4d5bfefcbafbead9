//! Searches for the nearest centre, on points with ties, near ties and extreme values.

use fastrand::Rng;
use gatefold_ir::{Arrangement, Contents, Job, Type};

use super::{assert_agrees, assert_agrees_when_repeated, compile, is_idiom};
use crate::idioms::find;
use crate::shape::Shape;
use crate::span::Span;

const JOB: &str = "
use gatefold_job::*;
pub type Totals = (u64, i128, i128, i64);
pub fn map(row: [LEAF; AXES + 1], centres: &Table<[LEAF; AXES], CENTRES>, out: &mut Emit<u16, Totals>) {
    let weight = row[AXES] as i32;
    let (mut nearest, mut least) = (0, i128::MAX);
    for number in 0..centres.len() {
        let mut distance = 0;
        for axis in 0..AXES {
            let (x, c) = (narrow(row[axis]), narrow(centres[number][axis]));
            let gap = GAP;
            distance += gap * gap;
        }
        if TEST {
            nearest = number;
            least = distance;
        }
    }
    EMIT
}
pub fn reduce(a: Totals, b: Totals) -> Totals { (a.0 + b.0, a.1 + b.1, a.2 + b.2, a.3 + b.3) }";

const GAPS: [&str; 3] = ["x.abs_diff(c) as i128", "x as i128 - c as i128", "c as i128 - x as i128"];
const TESTS: [&str; 4] = [
    "distance < least",
    "distance <= least",
    "number == 0 || least > distance",
    "number == 0 || least >= distance",
];
const EMIT: &str = "
    out.emit(nearest as u16, (1, least, narrow(row[AXES - 1]) as i128, weight as i64));
    out.emit(5000 + nearest as u16 / 3, (0, least, centres[nearest][0] as i128, -2));";

/// A coordinate's type in the job, and the type of the bits that it uses.
const COORDINATES: [(&str, Type); 7] = [
    ("u8", Type::U8),
    ("i16", Type::signed(16)),
    ("u32", Type::unsigned(24)),
    ("u32", Type::unsigned(25)),
    ("u32", Type::U32),
    ("i32", Type::signed(32)),
    ("u64", Type::unsigned(20)),
];

fn job(
    (leaf, used): (&str, Type),
    axes: usize,
    centres: usize,
    [gap, test, emit]: [&str; 3],
) -> Job {
    let narrow = if used.signed { "x".to_owned() } else { format!("x & {}", used.mask()) };
    let source = format!("{JOB} fn narrow(x: LEAF) -> LEAF {{ {narrow} }}");
    let source = source.replace("GAP", gap).replace("TEST", test).replace("EMIT", emit);
    let source = source.replace("LEAF", leaf);
    compile(&source.replace("AXES", &axes.to_string()).replace("CENTRES", &centres.to_string()))
}

fn table(job: &Job, centres: &[Vec<i128>]) -> Contents {
    let shape = &job.tables[0];
    let patterns = centres.iter().flatten().map(|&c| c as u128 & shape.value[0].mask());
    shape.fill(&Vec::from_iter(patterns)).unwrap()
}

fn records(job: &Job, random: &mut Rng, points: &[Vec<i128>]) -> Vec<u128> {
    let weighted = points.iter().flat_map(|point| [&point[..], &[random.i128(..)]].concat());
    let leaves = weighted.zip(job.record().into_iter().cycle());
    leaves.map(|(number, ty)| number as u128 & ty.mask()).collect()
}

/// Some centres, and points of which most lie on a border between two of them or just beside one.
fn points(random: &mut Rng, ty: Type, axes: usize, count: usize) -> [Vec<Vec<i128>>; 2] {
    let (low, high) = (ty.lowest().as_i128(), ty.highest().as_i128());
    let (middle, spread) = (random.i128(low..=high), 1 << random.u32(..=ty.bits));
    let mut number = || match random.u8(..12) {
        0 => low,
        1 => high,
        _ => (middle + random.i128(-spread..=spread)).clamp(low, high),
    };
    let mut some =
        |count| Vec::from_iter((0..count).map(|_| (0..axes).map(|_| number()).collect()));
    let [centres, mut points]: [Vec<Vec<i128>>; 2] = [some(count), some(90)];
    for _ in 0..180 {
        let [a, b] = [(); 2].map(|()| &centres[random.usize(..count)]);
        let between = a.iter().zip(b).map(|(a, b)| (a + b) / 2 + random.i128(-1..=1));
        points.push(between.map(|number| number.clamp(low, high)).collect());
    }
    [centres, points]
}

#[test]
fn sums_by_nearest_centre_give_the_interpreters_totals() {
    let mut random = Rng::with_seed(1);
    for case in 0..42 {
        let coordinate = COORDINATES[case % COORDINATES.len()];
        let (axes, capacity) = [(1, 2), (2, 70), (3, 5), (4, 16), (8, 21), (130, 3)][case % 6];
        let parts = [GAPS[random.usize(..3)], TESTS[random.usize(..4)], EMIT];
        let job = job(coordinate, axes, capacity, parts);
        for count in [capacity, random.usize(2..=capacity)] {
            let [centres, points] = points(&mut random, coordinate.1, axes, count);
            assert_agrees(&job, &table(&job, &centres), &records(&job, &mut random, &points));
        }
    }
}

#[test]
fn the_greatest_sums_do_not_overflow() {
    let mut random = Rng::with_seed(1);
    for coordinate @ (_, ty) in [COORDINATES[2], COORDINATES[4], COORDINATES[5]] {
        let (low, high) = (ty.lowest().as_i128(), ty.highest().as_i128());
        let job = job(coordinate, 4, 2, [GAPS[0], TESTS[0], EMIT]);
        let table = table(&job, &[vec![low; 4], vec![low + 1; 4]]);
        let records = records(&job, &mut random, &vec![vec![high; 4]; 257]);
        assert_agrees_when_repeated(&job, &table, &records, 512);
    }
}

#[test]
fn the_idiom_is_given_up_if_most_records_are_ties() {
    let job = job(COORDINATES[0], 1, 2, [GAPS[0], TESTS[0], EMIT]);
    let shape = Shape::new(&job, Arrangement::Packed);
    let idiom = find(&job, &shape, &table(&job, &[vec![10], vec![20]])).unwrap();
    for (point, pays) in [(14, true), (15, false)] {
        let mut mapper = idiom.clone().start();
        mapper.map(Span::packed(&[point; 10_000], &shape), &shape, &mut |_| {});
        assert_eq!(mapper.pays(), pays);
    }
}

#[test]
fn a_job_that_only_resembles_a_search_is_left_alone() {
    let centres = [vec![1, 2], vec![50, 3], vec![9, 90]];
    let is_taken = |parts| {
        let job = job(COORDINATES[1], 2, 3, parts);
        is_idiom(&job, &table(&job, &centres))
    };
    assert!(is_taken([GAPS[0], TESTS[0], EMIT]));
    for parts in [
        ["x.wrapping_sub(c) as i128", TESTS[0], EMIT],
        ["(x - c) as i128", TESTS[0], EMIT],
        ["x.abs_diff(c) as u8 as i128", TESTS[0], EMIT],
        [GAPS[0], "number == 0 || distance > least", EMIT],
        [GAPS[0], "distance < least && weight > 0", EMIT],
        [GAPS[0], TESTS[0], "out.emit(least as u16, (1, 0, 0, 0));"],
        [GAPS[0], TESTS[0], "out.emit(weight as u16, (1, least, 0, 0));"],
        [GAPS[0], TESTS[0], "out.emit(nearest as u16 - 1, (1, 0, 0, 0));"],
        [GAPS[0], TESTS[0], "if nearest > 0 { out.emit(0, (1, least, 0, 0)); }"],
        [GAPS[0], TESTS[0], "out.emit(nearest as u16, (u64::MAX, 0, 0, 0));"],
    ] {
        assert!(!is_taken(parts), "{parts:?}");
    }
}
