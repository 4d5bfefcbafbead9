//! Checks whether a list of patterns covers every value of a type.

use std::collections::BTreeSet;

use gatefold_ir::{I256, Range};

use crate::ty::Ty;

/// A pattern as a list of tests, each of which requires one leaf to lie in a range.
pub(crate) type Tests = Vec<(usize, Range)>;

/// The most cases to examine, since the problem is NP-hard. If patterns need more, the user is told
/// to add `_`.
const CASES: usize = 1 << 16;

pub(crate) fn covers(ty: &Ty, patterns: &[Tests]) -> bool {
    let (leaves, mut patterns) = (ty.leaves(), patterns.to_vec());
    // No pattern needs to match a number that is not a variant's, so such numbers count as matched.
    let tested = BTreeSet::from_iter(patterns.iter().flatten().map(|&(leaf, _)| leaf));
    for (atom, at) in ty.atoms().into_iter().filter(|(_, at)| tested.contains(&at.start)) {
        if let Ty::Enum(item) = atom {
            patterns.extend(item.gaps().into_iter().map(|gap| vec![(at.start, gap)]));
        }
    }
    let mut cases = vec![patterns];
    for _ in 0..CASES {
        let Some(patterns) = cases.pop() else { return true };
        if patterns.iter().any(Vec::is_empty) {
            continue;
        }
        let Some(&(leaf, _)) = patterns.first().and_then(|tests| tests.first()) else {
            return false;
        };
        // Between two neighbouring points, every value of the leaf matches the same patterns.
        let mut points = BTreeSet::from([leaves[leaf].lowest()]);
        for (_, range) in patterns.iter().flatten().filter(|(tested, _)| *tested == leaf) {
            points.extend(
                [range.low, range.high + 1].into_iter().filter(|&p| p <= leaves[leaf].highest()),
            );
        }
        cases.extend(points.into_iter().map(|point| assume(&patterns, leaf, point)));
    }
    false
}

/// The patterns that can still match when the leaf has this value, with their tests of that leaf
/// removed.
fn assume(patterns: &[Tests], leaf: usize, value: I256) -> Vec<Tests> {
    let admits = |&(tested, range): &(usize, Range)| {
        tested != leaf || (range.low..=range.high).contains(&value)
    };
    let rest =
        |tests: &Tests| tests.iter().copied().filter(|(tested, _)| *tested != leaf).collect();
    patterns.iter().filter(|tests| tests.iter().all(admits)).map(rest).collect()
}
