//! Where the k-mers of a panel occur, on either strand.
use gatefold_job::*;

pub const CAPACITY: usize = 300;

#[derive(Clone, Copy)]
pub struct Marker {
    pub id: u16,
    pub weight: i128,
}

pub fn map(
    kmer: Kmer<7>,
    origin: Origin,
    panel: &Map<Kmer<7>, Marker, CAPACITY>,
    out: &mut Emit<(Origin, Kmer<7>), (u16, i128)>,
) {
    if let Some(marker) = panel.get(kmer.canonical()) {
        out.emit((origin, kmer.forward()), (marker.id, marker.weight));
    }
}

pub fn reduce(a: (u16, i128), b: (u16, i128)) -> (u16, i128) {
    a.max(b)
}
