//! The reference of `dna --aligned`, and the rules that pair its sequences with the sample's.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use gatefold_input::Options;

const ADVICE: &str = "without `--aligned`, names and lengths do not matter";

#[derive(Default)]
pub(super) struct Reference {
    sequences: Vec<(String, Vec<u8>)>,
    /// The index of the sequence with each name, or `None` if several sequences share the name.
    by_name: HashMap<String, Option<usize>>,
    pub input_bytes: u64,
}

impl Reference {
    pub fn read(path: &Path, options: &Options) -> Result<Reference> {
        let mut reference = Reference::default();
        reference.input_bytes = gatefold_input::sequences(path, options, |name, bases| {
            let known = reference.by_name.entry(name.to_owned());
            known.and_modify(|number| *number = None).or_insert(Some(reference.sequences.len()));
            reference.sequences.push((name.to_owned(), bases.to_vec()));
        })?;
        if reference.sequences.is_empty() {
            bail!("{}: the reference has no sequences", path.display());
        }
        Ok(reference)
    }

    /// Returns the reference's bases for a sequence of the sample, given that sequence's name, its
    /// index in its file, and its length.
    pub fn partner(&self, name: &str, number: usize, length: usize) -> Result<&[u8]> {
        let (own_name, bases) = self.paired_with(name, number)?;
        // After an insertion or a deletion, every later block would be compared with the wrong one.
        ensure!(
            bases.len() == length,
            "{name:?} has {length} bases and the reference's {own_name:?} has {}, so they are not \
             aligned; fill the gaps of both with `-`; {ADVICE}",
            bases.len()
        );
        Ok(bases)
    }

    fn paired_with(&self, name: &str, number: usize) -> Result<&(String, Vec<u8>)> {
        let is_nameless = name.is_empty() && self.by_name.len() == 1;
        match (self.by_name.get(name), &self.sequences[..]) {
            (Some(&Some(named)), all) => Ok(&all[named]),
            (Some(None), all) if is_nameless && number < all.len() => Ok(&all[number]),
            (Some(None), _) => bail!(
                "{name:?} cannot be paired, as several of the reference's sequences have that name; {ADVICE}"
            ),
            // A reference with one sequence pairs with any name, as many genomes are often aligned
            // to one.
            (None, [only]) if !are_other_chromosomes(name, &only.0) => Ok(only),
            (None, all) => bail!(
                "{name:?} cannot be paired, as the reference has no sequence of that name (its first \
                 is {:?}); name both alike; {ADVICE}",
                all[0].0
            ),
        }
    }
}

/// Whether two names are those of different chromosomes, as `chr1` and `chr2` or `2` are.
fn are_other_chromosomes(one: &str, other: &str) -> bool {
    let names = [one, other].map(str::to_ascii_lowercase);
    let [one, other] = names.each_ref().map(|name| name.trim_start_matches("chr"));
    let is_chromosome = |name: &str| name.parse::<u8>().is_ok() || ["x", "y"].contains(&name);
    let are_marked = names.iter().all(|name| name.starts_with("chr"));
    one != other && (are_marked || is_chromosome(one) && is_chromosome(other))
}
