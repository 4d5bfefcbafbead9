//! Damaged states and wrong totals give errors, and never a panic.

use serde_json::{Value, json};

use crate::engine::Saved;
use crate::{CASES, Place, summary};

/// The value with each of its numbers and lists spoilt in turn.
fn spoilt(value: &Value) -> Vec<Value> {
    let mut all = Vec::new();
    let mut within = |inner: &Value, put: &dyn Fn(&mut Value, Value)| {
        for other in spoilt(inner) {
            let mut copy = value.clone();
            put(&mut copy, other);
            all.push(copy);
        }
    };
    match value {
        Value::Number(_) => {
            return vec![
                json!(0),
                json!(1),
                json!(-9),
                json!(i32::MAX),
                json!(u64::MAX),
                json!(1e308),
            ];
        }
        Value::Array(items) if !items.is_empty() => {
            within(&items[0], &|copy, other| copy[0] = other);
            all.extend([json!([]), json!(items[1..]), json!([&items[..], items].concat())]);
        }
        Value::Object(fields) => {
            fields
                .iter()
                .for_each(|(name, field)| within(field, &|copy, other| copy[name] = other));
        }
        _ => {}
    }
    all
}

fn is_refused(saved: &Saved) -> bool {
    saved.finish(&|_| {}).map(summary).is_err()
}

/// Gives `check` each round of each case, with tables in slices where they can be.
fn each_round(check: impl Fn(&str, &Saved)) {
    for case in CASES {
        let place = Place::new();
        place.in_steps(case, Some(7)).0.saved.iter().for_each(|saved| check(case, saved));
    }
}

#[test]
fn a_damaged_state_is_refused_or_harmless() {
    each_round(|case, saved| {
        let states = spoilt(&saved.state).into_iter();
        let refused =
            states.filter(|state| is_refused(&Saved { state: state.clone(), ..saved.clone() }));
        assert!(refused.count() > 0, "{case}");
    });
}

#[test]
fn totals_that_cannot_be_right_are_refused() {
    each_round(|case, saved| {
        let changed = |change: &dyn Fn(&mut Saved)| {
            let mut copy = saved.clone();
            change(&mut copy);
            is_refused(&copy)
        };
        let Some(last) = saved.totals.len().checked_sub(1) else { return };
        assert!(changed(&|saved| saved.totals.push(saved.totals[last].clone())), "{case}");
        assert!(changed(&|saved| saved.totals[last].0 = usize::MAX), "{case}");
        // The other jobs cannot know which keys there should be.
        if ["dna", "kmeans", "regress", "pca", "matmul"].iter().any(|job| case.starts_with(job)) {
            assert!(changed(&|saved| drop(saved.totals.remove(0))), "{case}");
            assert!(changed(&|saved| saved.totals[last].1[0] = u64::MAX.into()), "{case}");
        }
        for at in 0..=last {
            changed(&|saved| saved.totals[at].1.clear());
            changed(&|saved| saved.totals[at].2.clear());
            for leaf in [0, u32::MAX.into(), u64::MAX.into(), u128::MAX] {
                changed(&|saved| saved.totals[at].2.fill(leaf));
            }
        }
    });
}

#[test]
fn a_state_of_an_unknown_job_or_version_is_refused() {
    let is_known = |state| !is_refused(&Saved { state, totals: Vec::new() });
    assert!(is_known(json!({"input_bytes": 0, "job": "histogram", "version": 1})));
    assert!(!is_known(json!({"input_bytes": 0, "job": "histogram", "version": 2})));
    for job in [json!("other"), json!("kmers"), json!({}), json!({"histogram": 1}), json!(7)] {
        assert!(!is_known(json!({"input_bytes": 0, "job": job})), "{job}");
    }
}
