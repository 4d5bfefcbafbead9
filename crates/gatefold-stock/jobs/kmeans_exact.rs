//! One round of Lloyd's algorithm, as in `kmeans.rs`, on coordinates of any length.
//!
//! A coordinate is written in base 2^56, with its least digit first. These digits are called limbs.
use gatefold_job::*;

/// How many centres there are.
pub const K: usize = 8;
/// How many coordinates a point has.
pub const DIMENSIONS: usize = 4;
/// How many limbs a coordinate has.
pub const LIMBS: usize = 2;
/// In how many parts a limb is multiplied: 1 or 2. Halves fit the lanes of a CPU's vectors.
pub const PARTS: usize = 2;
/// Whether to give each row a key of its own, `row * K + cluster`.
pub const LABELS: bool = false;
/// A row's key occurs only once, so it needs no room in the worker's table.
pub const LOCAL_KEYS: bool = LABELS;

/// Holds a sum of products of parts.
pub type Product = i64;
/// Holds a sum of limbs.
pub type Sum = u128;
/// Holds a cluster's number, or a row's key.
pub type Key = u8;

const BITS: u32 = 56;
const MASK: u64 = (1 << BITS) - 1;
const POINT_LIMBS: usize = DIMENSIONS * LIMBS;
const SQUARE_LIMBS: usize = 2 * LIMBS;
const PART_BITS: usize = BITS as usize / PARTS;
const PART_MASK: u64 = (1 << PART_BITS) - 1;
const AXIS_PARTS: usize = LIMBS * PARTS;

/// What a cluster's points add up to, limb by limb and without carries.
#[derive(Clone, Copy)]
pub struct Totals {
    count: u64,
    sums: [Sum; POINT_LIMBS],
    inertia: [u128; SQUARE_LIMBS],
}

fn part(limb: u64, at: usize) -> i64 {
    ((limb >> (PART_BITS * (at % PARTS))) & PART_MASK) as i64
}

/// The squared distance in limbs, of which all but the last are below 2^56.
fn squared_distance(a: [u64; POINT_LIMBS], b: [u64; POINT_LIMBS]) -> [Product; SQUARE_LIMBS] {
    // With signed differences of parts, nothing is borrowed or carried until the end.
    let mut products: [Product; 2 * AXIS_PARTS] = [0; 2 * AXIS_PARTS];
    for axis in 0..DIMENSIONS {
        let mut gaps = [0; AXIS_PARTS];
        for i in 0..AXIS_PARTS {
            let at = axis * LIMBS + i / PARTS;
            gaps[i] = part(a[at], i) - part(b[at], i);
        }
        for i in 0..AXIS_PARTS {
            products[2 * i] += gaps[i] as Product * gaps[i] as Product;
            for j in 0..i {
                products[i + j] += gaps[i] as Product * (2 * gaps[j]) as Product;
            }
        }
    }
    let mut limbs = [0; SQUARE_LIMBS];
    let mut carry = 0;
    for i in 0..2 * AXIS_PARTS {
        let sum = products[i] + carry;
        let kept = if i + 1 < 2 * AXIS_PARTS { sum & PART_MASK as Product } else { sum };
        limbs[i / PARTS] |= kept << (PART_BITS * (i % PARTS));
        carry = sum >> PART_BITS;
    }
    limbs
}

fn is_less(a: [Product; SQUARE_LIMBS], b: [Product; SQUARE_LIMBS]) -> bool {
    let mut is_less = false;
    for i in 0..SQUARE_LIMBS {
        is_less = a[i] < b[i] || (a[i] == b[i] && is_less);
    }
    is_less
}

/// Gives a point to the nearest centre, or to the first of several.
pub fn map(
    point: [u64; POINT_LIMBS],
    origin: Origin,
    centres: &Table<[u64; POINT_LIMBS], K>,
    out: &mut Emit<Key, Totals>,
) {
    let mut nearest: u64 = 0;
    let mut least = [0; SQUARE_LIMBS];
    for cluster in 0..K {
        let distance = squared_distance(point, centres[cluster]);
        if cluster == 0 || is_less(distance, least) {
            nearest = cluster as u64;
            least = distance;
        }
    }
    let mut sums = [0; POINT_LIMBS];
    for at in 0..POINT_LIMBS {
        sums[at] = (point[at] & MASK) as Sum;
    }
    let mut inertia = [0; SQUARE_LIMBS];
    for at in 0..SQUARE_LIMBS {
        // Masking shows the compiler that no distance is negative.
        inertia[at] = (least[at] & Product::MAX) as u128;
    }
    let key = if LABELS { origin.row * K as u64 + nearest } else { nearest };
    out.emit(key as Key, Totals { count: 1, sums, inertia });
}

/// Adds up the totals of one cluster.
pub fn reduce(a: Totals, b: Totals) -> Totals {
    let mut sums = a.sums;
    for at in 0..POINT_LIMBS {
        sums[at] += b.sums[at];
    }
    let mut inertia = a.inertia;
    for at in 0..SQUARE_LIMBS {
        inertia[at] += b.inertia[at];
    }
    Totals { count: a.count + b.count, sums, inertia }
}

#[test]
fn a_distance_is_exact_across_a_limbs_end() {
    let at = |x: u128| [x as u64 & MASK, (x >> BITS) as u64, 0, 0, 0, 0, 0, 0];
    let end = 1 << BITS;
    let centres = [0, end + 3, end - 5, end - 4, 2 * end, 3 * end, end << 50, 7];
    let mut out = Emit::new();
    for x in [end - 1, end] {
        map(at(x), Origin::default(), &Table::new(&centres.map(at)), &mut out);
    }
    let found = out.reduced(reduce).into_iter().map(|(key, totals)| (key, totals.inertia));
    assert_eq!(Vec::from_iter(found), [(1, [9, 0, 0, 0]), (3, [9, 0, 0, 0])]);
    assert_eq!(LOCAL_KEYS, LABELS);
}
