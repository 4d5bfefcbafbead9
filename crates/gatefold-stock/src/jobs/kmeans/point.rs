//! Points as the jobs see them.

/// The bits of a limb in the job for long coordinates.
pub(super) const LIMB_BITS: u32 = 56;

/// A point's coordinates on a grid, each as a fixed number of limbs. On a short grid that is one.
pub(super) type Point = Vec<u64>;

/// The squared distance between two points in grid steps, to a float's precision.
pub(super) fn squared_distance(a: &[u64], b: &[u64], limbs: usize) -> f64 {
    let gap = |(&a, &b): (&u64, &u64)| (a as i64 - b as i64) as f64;
    if limbs == 1 {
        return a.iter().zip(b).map(gap).map(|gap| gap * gap).sum();
    }
    let join = |high: f64, limb: f64| high * (1u64 << LIMB_BITS) as f64 + limb;
    let axes = a.chunks(limbs).zip(b.chunks(limbs));
    axes.map(|(a, b)| a.iter().zip(b).map(gap).rfold(0.0, join)).map(|gap| gap * gap).sum()
}

/// Decodes the point in one of the job's records.
pub(super) fn of_record(record: &[u8], leaf_bytes: usize) -> Point {
    let leaf = |bytes: &[u8]| bytes.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte));
    record.chunks(leaf_bytes).map(leaf).collect()
}
