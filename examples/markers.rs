//! How often each marker k-mer of a panel occurs in each sequence, on either strand.
//!
//! `gatefold run markers.rs reads.fastq --table panel.csv`
use gatefold_job::*;

pub const K: usize = 21;
/// A sequence's k-mers arrive together, so the worker needs no shuffle.
pub const LOCAL_KEYS: bool = true;

/// The table has two columns: a k-mer, then its name. K-mers may share a name.
type Panel = Map<Kmer<K>, Text<12>, 500>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hit {
    pub file: u32,
    pub sequence: u64,
    pub marker: Text<12>,
}

pub fn map(kmer: Kmer<K>, origin: Origin, panel: &Panel, out: &mut Emit<Hit, u64>) {
    if let Some(marker) = panel.get(kmer).or(panel.get(kmer.reverse_complement())) {
        out.emit(Hit { file: origin.input, sequence: origin.row, marker }, 1);
    }
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}

#[test]
fn both_strands_count() {
    let (marker, mut out) = (Text::new("poly-T"), Emit::new());
    let panel = Panel::new(&[(Kmer::new(&"T".repeat(K)), marker)]);
    for base in ["A", "C", "T"] {
        map(Kmer::new(&base.repeat(K)), Origin { row: 5, ..Origin::default() }, &panel, &mut out);
    }
    assert_eq!(out.reduced(reduce), [(Hit { file: 0, sequence: 5, marker }, 2)]);
}
