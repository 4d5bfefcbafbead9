//! The share of G and C in each read.
//!
//! `gatefold run gc_content.rs reads.fastq`
use gatefold_job::*;

/// The most bases in a read.
pub const N: usize = 320;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name {
    pub read: Text<64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Content {
    pub bases: u64,
    pub gc: Option<Decimal<3>>,
}

pub fn map(read: Read<N>, out: &mut Emit<Name, (u64, u64)>) {
    let mut strong: u16 = 0;
    for at in 0..N {
        strong += matches!(read.seq.byte(at), b'G' | b'C') as u16;
    }
    out.emit(Name { read: read.name }, (strong as u64, read.len() as u64));
}

/// The two reads of a pair have one name, and so count together.
pub fn reduce(a: (u64, u64), b: (u64, u64)) -> (u64, u64) {
    (a.0 + b.0, a.1 + b.1)
}

pub fn finish(_: Name, (strong, bases): (u64, u64)) -> Content {
    Content { bases, gc: if bases > 0 { Some(Decimal::ratio(strong, bases)) } else { None } }
}

#[test]
fn other_letters_count_as_bases() {
    let mut out = Emit::new();
    map(Read::new("r1", "GCAN", ""), &mut out);
    assert_eq!(out.reduced(reduce), [(Name { read: Text::new("r1") }, (2, 4))]);
}
