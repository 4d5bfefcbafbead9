//! The records of a random job on reads. They are written as CSV, which a `Read` takes like any table.

use crate::types::{INTS, Ty, U8, USIZE};
use crate::writer::Writer;

pub const HEADING: &str = "name,seq,qual";
/// The expression with which the oracle makes a record.
pub const PARSER: &str = "gatefold_job::Read::new(c[0], c[1], c[2])";

/// The `N` of a seed's `Read<N>`, unless the job has other records. A small job gets short reads.
pub fn bases(seed: u64) -> Option<usize> {
    (seed % 11 == 8).then_some(if crate::job::is_small(seed) { 6 } else { 70 })
}

impl Writer {
    /// Writes the start of `map`, which puts what it can see of a read in variables. `parameters` are
    /// those after the record.
    pub fn open_read_map(&mut self, bases: usize, parameters: &str) {
        self.line(format!("pub fn map(read: Read<{bases}>, {parameters}) {{"));
        self.line("let sometimes = read.seq.byte(0) == b'T';");
        let (k, wide) = (self.pick(&[1, 3, 16, 33, 64]).min(bases), Ty::Int(INTS[10]));
        self.line(format!("let kmers = read.kmers::<{k}>();"));
        let kmer = |index: &str, strand: &str| {
            format!("match kmers[{index}] {{ Some(it) => it.{strand}().wide_bits(), None => 7 }}")
        };
        for (name, value, ty) in [
            ("length", "read.len()".to_owned(), Ty::Int(USIZE)),
            ("empty", "read.is_empty()".to_owned(), Ty::Bool),
            ("initial", "read.name.byte(1)".to_owned(), Ty::Int(U8)),
            ("quality", format!("read.quality(read.len() * 5 % {bases})"), Ty::Int(U8)),
            ("first", kmer("0", "canonical"), wide.clone()),
            ("other", kmer("read.len() % 5", "reverse_complement"), wide),
        ] {
            self.line(format!("let mut {name} = {value};"));
            self.declare(name, &ty, true);
        }
    }

    pub fn read(&mut self, bases: usize) -> String {
        let length = self.rng.usize(1..=bases).max(self.rng.usize(1..=bases));
        let letters = self.pick(&["ACGT", "ACGTacgt", "ACGTACGTACGTN"]);
        let [seq, qual] = [letters, "!+5AI~"].map(|letters| {
            let letter = |_| char::from(self.pick(letters.as_bytes()));
            String::from_iter((0..length).map(letter))
        });
        format!("r{},{seq},{qual}", self.rng.u8(..))
    }
}
