//! One round of Lloyd's algorithm: totals of the points nearest to each centre.
use gatefold_job::*;

/// How many centres there are.
pub const K: usize = 8;
/// How many coordinates a point has.
pub const DIMENSIONS: usize = 4;
/// How many bits of a coordinate are used.
pub const BITS: u32 = 24;
/// Whether to give each row a key of its own, `row * K + cluster`.
pub const LABELS: bool = false;
/// A row's key occurs only once, so it needs no room in the worker's table.
pub const LOCAL_KEYS: bool = LABELS;

/// Holds `BITS` bits.
pub type Coordinate = u32;
/// Holds a squared distance.
pub type Distance = u64;
/// Holds a cluster's number, or a row's key.
pub type Key = u8;

// Masking shows the compiler how narrow the multipliers can be.
const MASK: Coordinate = ((1u64 << BITS) - 1) as Coordinate;

/// What a cluster's points add up to.
#[derive(Clone, Copy)]
pub struct Totals {
    count: u64,
    sums: [u64; DIMENSIONS],
    inertia: u128,
}

/// Gives a point to the nearest centre, or to the first of several.
pub fn map(
    point: [Coordinate; DIMENSIONS],
    origin: Origin,
    centres: &Table<[Coordinate; DIMENSIONS], K>,
    out: &mut Emit<Key, Totals>,
) {
    let mut nearest: u64 = 0;
    let mut least: Distance = 0;
    for cluster in 0..K {
        let centre = centres[cluster];
        let mut distance: Distance = 0;
        for axis in 0..DIMENSIONS {
            let gap = (point[axis] & MASK).abs_diff(centre[axis] & MASK) as Distance;
            distance += gap * gap;
        }
        if cluster == 0 || distance < least {
            nearest = cluster as u64;
            least = distance;
        }
    }
    let mut sums = [0; DIMENSIONS];
    for axis in 0..DIMENSIONS {
        sums[axis] = (point[axis] & MASK) as u64;
    }
    let key = if LABELS { origin.row * K as u64 + nearest } else { nearest };
    out.emit(key as Key, Totals { count: 1, sums, inertia: least as u128 });
}

/// Adds up the totals of one cluster.
pub fn reduce(a: Totals, b: Totals) -> Totals {
    let mut sums = a.sums;
    for axis in 0..DIMENSIONS {
        sums[axis] += b.sums[axis];
    }
    Totals { count: a.count + b.count, sums, inertia: a.inertia + b.inertia }
}

#[test]
fn a_tie_goes_to_the_lower_cluster() {
    let centres = Table::new(&[0, 10, 20, 30, 40, 50, 60, 70].map(|x| [x, 0, 0, 0]));
    let mut out = Emit::new();
    for x in [15, 9] {
        map([x, 1, 0, 0], Origin::default(), &centres, &mut out);
    }
    let [(cluster, totals)] = out.reduced(reduce)[..] else { panic!("not one cluster") };
    assert_eq!((cluster, totals.count, totals.sums, totals.inertia), (1, 2, [24, 2, 0, 0], 28));
    assert_eq!(LOCAL_KEYS, LABELS);
}
