//! The hardware that finds what `map` knows about a row's texts: see [`gatefold_ir::text`].

mod automaton;
mod circuit;
#[cfg(test)]
mod tests;

use gatefold_format::SourceFile;
use gatefold_ir::text::{FIXED_WORD_BITS, Probe, Test, TextField, TextRows, WORD_BYTES};
use minijinja::context;

use crate::costs::Bill;
use crate::{Error, render};
use automaton::Automaton;
use circuit::{ByteSet, Gate, Signal};

/// The most states that a job's automata may have together. No chip has room for so many.
const MAX_STATES: u64 = 1 << 15;

/// The logic between a worker's splitter and its `map`, for rows with texts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Probes {
    rows: TextRows,
    /// One for each text, which has no results if that text is not tested.
    automata: Vec<Automaton>,
}

impl Probes {
    /// Builds the automata of valid rows.
    pub(crate) fn new(rows: &TextRows) -> Result<Probes, Error> {
        let tests = Vec::from_iter(rows.texts.iter().map(|field| {
            let tests = field.probes.iter().filter_map(Probe::test).map(Test::expression);
            (Vec::from_iter(tests), field.needs_ascii)
        }));
        let sizes = tests.iter().map(|(tests, is_ascii)| Automaton::size_of(tests, *is_ascii));
        let states = sizes.fold(0, u64::saturating_add);
        if states > MAX_STATES {
            return Err(Error::PatternsTooLarge { states, limit: MAX_STATES });
        }
        let automata = tests.iter().map(|(tests, is_ascii)| Automaton::new(tests, *is_ascii));
        Ok(Probes { rows: rows.clone(), automata: automata.collect() })
    }

    fn automata(&self) -> impl Iterator<Item = (usize, &Automaton)> {
        self.automata.iter().enumerate().filter(|(_, automaton)| !automaton.results.is_empty())
    }

    /// The bits of state in all of its automata.
    pub fn states(&self) -> usize {
        self.automata().map(|(_, automaton)| automaton.circuit.next.len()).sum()
    }

    /// Whether it uses the block `gf_text_head`.
    pub(crate) fn has_heads(&self) -> bool {
        self.rows.texts.iter().any(|field| head_words(field) > 0)
    }

    /// The cost units of its automata.
    pub(crate) fn automata_bill(&self) -> Bill {
        let bill = |(_, Automaton { circuit, .. }): (_, &Automaton)| {
            let [classes, gates, states] =
                [circuit.classes.len(), circuit.gates.len(), circuit.next.len()]
                    .map(|it| it as f64);
            // A LUT takes in about three gates, and a class needs two LUTs for each byte.
            let for_a_byte =
                Bill::default().lut("logic", gates / 3.0 + 2.0 * classes).ff("register", classes);
            for_a_byte.times(WORD_BYTES as f64).ff("register", states)
        };
        self.automata().map(bill).fold(Bill::default(), Bill::and)
    }

    /// The cost units of all of it, and of the splitter.
    pub(crate) fn bill(&self) -> Bill {
        let head_bits = 8 * WORD_BYTES * self.rows.texts.iter().map(head_words).sum::<usize>();
        let kept_bits = head_bits + FIXED_WORD_BITS * self.rows.fixed_words();
        let heads = self.rows.texts.iter().filter(|field| head_words(field) > 0).count();
        // Its counters and its stages of words are about those of the word splitter.
        let bill = self.automata_bill().logic("word_splitter", 1).ff("register", kept_bits as f64);
        bill.lut("mask", 64.0 * heads as f64)
    }

    /// The modules `gatefold_probes` and `gatefold_automaton_N`.
    pub(crate) fn sources(&self) -> Vec<SourceFile> {
        let texts = self.rows.texts.iter().zip(&self.automata).map(|(field, automaton)| {
            context! { head_words => head_words(field), tests => automaton.results.len() }
        });
        let values = context! {
            texts => Vec::from_iter(texts),
            leaves => self.leaves(),
            fixed_words => self.rows.fixed_words(),
            record_bits => self.rows.record().iter().map(|ty| ty.bits).sum::<u32>(),
        };
        let text = render(include_str!("../../templates/gatefold_probes.sv"), values);
        let automata =
            self.automata().map(|(number, automaton)| automaton_source(number, automaton));
        [SourceFile { name: "gatefold_probes.sv".into(), text }]
            .into_iter()
            .chain(automata)
            .collect()
    }

    /// The Verilog of the record's leaves, from the lowest bits up.
    fn leaves(&self) -> Vec<String> {
        let mut leaves =
            Vec::from_iter(self.rows.leaves.iter().map(|ty| format!("{}'d0", ty.bits)));
        for (leaf, field) in
            self.rows.fixed_leaves().into_iter().zip(self.rows.fixed_layout().fields)
        {
            leaves[leaf] = format!("fixed_q[{}+:{}]", 8 * field.offset, field.ty.bits);
        }
        for (number, field) in self.rows.texts.iter().enumerate() {
            let mut tests = 0..;
            leaves.extend(field.probes.iter().map(|probe| match probe {
                Probe::Length => format!("length_{number}"),
                Probe::Prefix(_) | Probe::Key => {
                    format!("head_{number}[0+:{}]", 8 * probe.head_bytes())
                }
                Probe::Test(_) => format!("tests_{number}[{}]", tests.next().unwrap_or(0)),
            }));
        }
        leaves
    }
}

/// The size of a text's `gf_text_head`, or 0 if it needs none.
fn head_words(field: &TextField) -> usize {
    let kept = field.probes.iter().filter(|probe| probe.test().is_none());
    kept.map(|probe| probe.head_bytes().div_ceil(WORD_BYTES).max(1)).max().unwrap_or(0)
}

fn automaton_source(number: usize, Automaton { circuit, results }: &Automaton) -> SourceFile {
    let wire = |signal: Signal| match signal {
        Signal::Constant(value) => format!("1'b{}", u8::from(value)),
        Signal::Class(class) => format!("is[{class}]"),
        Signal::State(bit) => format!("state[{bit}]"),
        Signal::Gate(gate) => format!("gate[{gate}]"),
    };
    let gates = circuit.gates.iter().map(|&gate| match gate {
        Gate::Not(a) => format!("!{}", wire(a)),
        Gate::And(a, b) => format!("{} & {}", wire(a), wire(b)),
        Gate::Or(a, b) => format!("{} | {}", wire(a), wire(b)),
    });
    let classes =
        circuit.classes.iter().map(|ByteSet([low, high])| format!("{high:032x}_{low:032x}"));
    let name = format!("gatefold_automaton_{number}");
    let values = context! {
        name, results,
        classes => Vec::from_iter(classes),
        gates => Vec::from_iter(gates),
        next => Vec::from_iter(circuit.next.iter().copied().map(wire)),
    };
    let text = render(include_str!("../../templates/gatefold_automaton.sv"), values);
    SourceFile { name: format!("{name}.sv"), text }
}
