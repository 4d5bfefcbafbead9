//! Numbers as a page shows them.

/// As in `53,200`.
pub(super) fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// As in `1 lane` or `4 lanes`.
pub(super) fn counted(number: impl Into<u64>, noun: &str) -> String {
    let number = number.into();
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// A share of 1. Rounding makes neither nothing of a little, nor all of most.
pub(super) fn percent(share: f64) -> String {
    match 100.0 * share {
        little if little > 0.0 && little < 1.0 => "<1%".to_owned(),
        most if most > 99.0 && most < 100.0 => ">99%".to_owned(),
        other => format!("{other:.0}%"),
    }
}
