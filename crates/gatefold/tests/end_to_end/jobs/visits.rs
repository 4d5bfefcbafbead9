//! Uses `Str` in every way: as fields, in keys, as a `Map`'s key, in comparisons and in `finish`.
use gatefold_job::*;

pub struct Visit {
    pub page: Str,
    pub size: u64,
    pub from: Option<Str>,
    pub agent: Str,
}

pub type Key = (Str, Option<Str>);
pub type Total = (u64, u64, u64);

pub fn map(visit: Visit, at: Origin, weights: &Map<Str, u8>, out: &mut Emit<Key, Total>) {
    assert!(visit.size != 13);
    let weight = weights.get(visit.from.unwrap_or(Str::new("direct"))).unwrap_or(0);
    let tests = [
        visit.agent.matches(r"(?i)\bbot\d+$"),
        visit.page.matches("^/é.?a"),
        visit.agent.contains("a b"),
        Some(visit.page) == visit.from,
    ];
    let mut digest = visit.size ^ visit.agent.len() as u64 ^ (weight as u64) << 20;
    for test in tests {
        digest = digest.rotate_left(1) ^ test as u64;
    }
    out.emit((visit.page, visit.from), (1, digest, at.row));
}

pub fn reduce(a: Total, b: Total) -> Total {
    (a.0 + b.0, a.1.wrapping_add(b.1), a.2.max(b.2))
}

pub fn finish((page, from): Key, total: Total) -> (Total, bool, Str) {
    (total, Some(page) == from, if page.matches("b$") { Str::new("b") } else { page })
}
