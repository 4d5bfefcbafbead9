//! A job for each splitter, with inputs and the totals that they must give.

use std::collections::BTreeMap;

use fastrand::Rng;
use gatefold_hls::{Design, Target};
use gatefold_ir::{Job, setup};
use gatefold_lang::Source;

/// For each key in its packed layout, or each long word, its sum.
pub type Sums = BTreeMap<Vec<u8>, u128>;

pub const WORDS: &str = "
    pub fn map(word: Word, out: &mut Emit<Word, u64>) {
        out.emit(word, 1);
    }";

/// Its products form a chain, so that stages share a multiplier at an initiation interval above 1.
pub const ROWS: &str = "
    pub const LOCAL_KEYS: bool = true;
    pub fn map(row: [u16; 3], at: Origin, table: &Table<[u16; 2], 300>, out: &mut Emit<u64, u64>) {
        let (first, named) = (table[0], table[row[2] as usize]);
        let secret_product = row[0].wrapping_mul(first[0]).wrapping_mul(named[1]);
        out.emit(at.row / 4, secret_product.wrapping_add(row[1].wrapping_mul(named[0])) as u64);
    }";

pub const KMERS: &str = "
    pub fn map(kmer: Kmer<21>, at: Origin, out: &mut Emit<Kmer<21>, u64>) {
        out.emit(kmer, at.offset & 255);
        out.emit(kmer.canonical(), 1);
    }";

pub const WINDOWS: &str = "
    pub fn map(bytes: Window<40>, table: &Map<u8, u128, 9>, out: &mut Emit<(u8, u8), u64>) {
        if let Some(weight) = table.get(bytes.byte(0)) {
            out.emit((bytes.byte(0), bytes.byte(39)), (weight >> 120) as u64);
        }
    }";

pub const TEXTS: &str = r#"
    pub struct Row { pub number: u32, pub name: Str }
    pub fn map(row: Row, out: &mut Emit<(Str, bool), u64>) {
        out.emit((row.name, row.name.matches("^a.*b{3}")), row.name.len() as u64 ^ row.number as u64);
    }"#;

/// A job with this `map`, whose values are added up.
pub fn job(map: &str) -> Job {
    let text =
        format!("use gatefold_job::*;\n{map}\npub fn reduce(a: u64, b: u64) -> u64 {{ a + b }}");
    let compiled = gatefold_lang::compile(Source::new("job.rs", &text), &[]);
    compiled.unwrap_or_else(|report| panic!("{report}")).job
}

pub fn sealed() -> Target {
    Target { sealed: true, ..Target::default() }
}

/// A target whose simulator builds quickly, and whose tables soon fill up.
pub fn small(bus_bits: u32) -> Target {
    let (open_units, seal_units) = (Some(1), Some(1));
    Target { bus_bits, lanes: Some(2), bank_entries: Some(16), open_units, seal_units, ..sealed() }
}

/// The design as a device gets it.
pub fn design(map: &str, target: &Target) -> Design {
    let blueprint = Design::new(&job(map), "secret name", target).unwrap().blueprint();
    Design::from_blueprint(&blueprint).unwrap()
}

pub fn word_count() -> Design {
    design(WORDS, &sealed())
}

pub fn weighted_rows() -> Design {
    design(ROWS, &Target { initiation_interval: Some(4), ..small(256) })
}

/// Words of every length, some too long to map.
pub fn text(random: &mut Rng, bytes: usize) -> Vec<u8> {
    let mut text = Vec::new();
    while text.len() < bytes {
        let longest = if random.u8(..8) == 0 { 40 } else { 5 };
        text.extend((0..random.usize(..longest)).map(|_| random.u8(b'a'..=b'h')));
        text.push(b' ');
    }
    text.truncate(bytes);
    text
}

pub fn count_words(text: &[u8]) -> Sums {
    let mut sums = Sums::new();
    for word in text.split(|byte| byte.is_ascii() && !byte.is_ascii_alphabetic()) {
        let mut key = word.to_ascii_lowercase();
        key.resize(key.len().max(16), 0);
        *sums.entry(key).or_default() += u128::from(!word.is_empty());
    }
    sums.retain(|_, count| *count > 0);
    sums
}

/// A table and a split for [`ROWS`].
pub struct Rows {
    pub weights: Vec<[u16; 2]>,
    pub rows: Vec<[u16; 3]>,
}

impl Rows {
    pub fn new(random: &mut Rng, count: usize) -> Rows {
        let weights = (0..300).map(|_| [random.u16(..), random.u16(..)]).collect();
        let rows = (0..count).map(|_| [random.u16(..), random.u16(..), random.u16(..300)]);
        Rows { weights, rows: rows.collect() }
    }

    pub fn table(&self) -> Vec<u8> {
        let leaves: Vec<u128> = self.weights.as_flattened().iter().map(|&w| w.into()).collect();
        table(ROWS, &leaves)
    }

    pub fn split(&self) -> Vec<u8> {
        self.rows.as_flattened().iter().flat_map(|field| field.to_le_bytes()).collect()
    }

    pub fn sums(&self, first_row: u64) -> Sums {
        let mut sums = Sums::new();
        for (row, &[a, b, at]) in (first_row..).zip(&self.rows) {
            let ([first, _], [c, d]) = (self.weights[0], self.weights[usize::from(at)]);
            let value = a.wrapping_mul(first).wrapping_mul(d).wrapping_add(b.wrapping_mul(c));
            *sums.entry((row / 4).to_le_bytes().into()).or_default() += u128::from(value);
        }
        sums
    }
}

/// The table's part of a job's setup.
pub fn table(map: &str, leaves: &[u128]) -> Vec<u8> {
    let tables = job(map).tables;
    setup::table(&tables, &tables[0].fill(leaves).unwrap())
}
