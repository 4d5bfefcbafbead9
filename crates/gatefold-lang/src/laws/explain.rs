//! Explains a witness in the job's own terms, and says what to write instead.

use gatefold_ir::{Arith, Interpreter, Site};

use super::witness::{Outcome, Provenance, SearchSpace, Witness};
use super::{Subject, witness_rows};
use crate::diagnostic::{Diagnostic, error};
use crate::hir::{Fallible, Function};
use crate::items::Program;
use crate::probes::SAMPLES;
use crate::tables::LookupTable;
use crate::ty::{Ty, UNITS};

const NAMES: [&str; 3] = ["a", "b", "c"];

/// Marks a float sum, whose leaf in a witness is only a stand-in.
const ANY_SUM: u128 = u128::MAX;

const ANY_ORDER: &str = "values are folded in any order: use sums, `min`, `max` or bit operations, \
    and break ties, as `a.max(b)` on a tuple does";

const OPTION_IN_JOIN: &str = "both sides can be `Some`, as when a table has a key twice: \
    to keep the side that has a value, write `a.max(b)` in place of `a.or(b)`";

/// What to write instead of this `reduce`.
pub(super) fn help(reduce: &Function) -> &'static str {
    advice(reduce).unwrap_or(ANY_ORDER)
}

pub(super) fn refusal(
    program: &Program,
    subject: &Subject,
    space: &SearchSpace,
    witness: &Witness,
) -> Diagnostic {
    let Witness { law, operands, outcomes, .. } = witness;
    let ty = &subject.reduce.result;
    let show = |ty, value: &[u128]| {
        let mut value = value.to_vec();
        subject.float_sums.iter().for_each(|&leaf| value[leaf] = ANY_SUM);
        show(ty, &value)
    };
    let given = NAMES
        .iter()
        .zip(operands)
        .map(|(name, (value, _))| format!("{name} = {}", show(ty, value)));
    let orders = law.sides(&NAMES.map(String::from), |a, b| format!("reduce({a}, {b})"));
    let results = orders.iter().zip(outcomes).map(|(order, outcome)| match outcome {
        Ok(value) => format!("{order} = {}", show(ty, value)),
        Err(_) => format!("{order} fails"),
    });
    let diagnostic = match failed_check(subject, witness) {
        None => error(subject.reduce.span, format!("`reduce` is not {}", law.name())).help(
            if keeps_first_option(ty, witness) { OPTION_IN_JOIN } else { help(subject.reduce) },
        ),
        Some(site) => {
            let at = program.faults[site.0 as usize].span;
            error(at, "whether this fails depends on the order of folding").help(
                advice(subject.reduce).unwrap_or(
                    "only plain sums are checked on their total: \
                use a `wrapping_` method, or move this to `map`",
                ),
            )
        }
    };
    diagnostic.note(Vec::from_iter(given.chain(results)).join("\n")).note(provenance(
        &program.tables,
        space,
        witness,
    ))
}

/// Whether the witness shows an `Option` in the value that keeps one of two `Some`s by its side.
fn keeps_first_option(ty: &Ty, witness: &Witness) -> bool {
    let ([(a, _), (b, _)], [Ok(left), Ok(right)]) = (&witness.operands[..], &witness.outcomes)
    else {
        return false;
    };
    ty.nested().into_iter().filter(|(part, _)| matches!(part, Ty::Option(_)) && part.is_cell()).any(
        |(_, at)| {
            let [a, b, left, right] = [a, b, left, right].map(|value| &value[at.clone()]);
            let is_one_side = [(a, b), (b, a)].contains(&(left, right));
            a[0] == 1 && b[0] == 1 && a != b && is_one_side
        },
    )
}

/// Finds the check that fails on one side of the law. An accumulator does not record which check
/// failed, so this runs `reduce` as it was written.
fn failed_check(subject: &Subject, witness: &Witness) -> Option<Site> {
    let side = witness.outcomes.iter().position(Result::is_err)?;
    let mut reduce = Interpreter::new(subject.reduce_kernel);
    let values = Vec::from_iter(witness.operands.iter().map(|(value, _)| Ok(value.clone())));
    let sides: [Outcome; 2] = witness.law.sides(&values, |a: &Outcome, b| {
        reduce.call(&[a.clone()?, b.clone()?].concat()).map(<[u128]>::to_vec)
    });
    sides[side].clone().and(witness.outcomes[side].clone()).err()
}

/// Describes how a run could produce the witness's operands.
fn provenance(tables: &[LookupTable], space: &SearchSpace, witness: &Witness) -> String {
    let mut lines = vec!["one key can have these values:".to_owned()];
    for (name, (_, provenance)) in NAMES.iter().zip(&witness.operands) {
        lines.push(match provenance {
            Provenance::Emitted(leaves) => {
                let (record, origin) = leaves.split_at(space.record.leaves().len());
                let place = if origin.is_empty() {
                    String::new()
                } else {
                    format!(" at {}", show(&Ty::origin(), origin))
                };
                format!("`map` emits {name} for {}{place}", show(space.record, record))
            }
            Provenance::Folded(terms) => {
                format!("`reduce` makes {name} of {terms} values that `map` emits")
            }
        });
    }
    let mut leaves = &witness.table[..];
    for table in tables {
        let rows = Ty::Tuple(witness_rows(table).into());
        let (own, rest) = leaves.split_at(rows.leaves().len());
        let whose = match tables {
            [_] => "the table's rows".to_owned(),
            _ => format!("the rows of `{}`", table.parameter.name),
        };
        lines.push(format!("if {whose} are among {}", show(&rows, own)));
        leaves = rest;
    }
    lines.join("\n")
}

/// What to write instead of an average or a difference, if `reduce` seems to be one.
fn advice(reduce: &Function) -> Option<&'static str> {
    if reduce.operators.contains(&Fallible::Div) {
        Some(
            "values are folded in any order, so average last: emit `(value, 1)`, add both in `reduce`,\n\
             and return `Decimal::<2>::ratio(total, count)` from `fn finish(key, (total, count))`",
        )
    } else if reduce.operators.contains(&Fallible::Arith(Arith::Sub)) {
        Some(
            "values are folded in any order, so only add here: emit negative `i64` values from `map`,\n\
             or keep two sums and subtract them in `fn finish(key, value)`",
        )
    } else {
        None
    }
}

/// Formats a value as Rust source.
fn show(ty: &Ty, leaves: &[u128]) -> String {
    let parts: Vec<String> =
        ty.placed_parts().into_iter().map(|(part, at)| show(part, &leaves[at])).collect();
    let text = |leaves: &[u128]| {
        let bytes = leaves.iter().flat_map(|leaf| leaf.to_le_bytes()).take_while(|&byte| byte != 0);
        format!("{:?}", String::from_utf8_lossy(&Vec::from_iter(bytes)))
    };
    match ty {
        Ty::Int(int) | Ty::Size(int) => int.number(leaves[0]).to_string(),
        Ty::Float(_) if leaves[0] == ANY_SUM => "_".to_owned(),
        Ty::Float(format) => format!("{:?}", format.number(leaves[0] as u64)),
        Ty::Bool => (leaves[0] == 1).to_string(),
        Ty::Decimal(_) => format!("Decimal::from_units({})", UNITS.number(leaves[0])),
        Ty::Timestamp => format!("Timestamp::from_seconds({})", UNITS.number(leaves[0])),
        Ty::TimestampMicros => format!("TimestampMicros::from_micros({})", UNITS.number(leaves[0])),
        Ty::Enum(item) => match item.names.with_pattern(leaves[0]) {
            Some(variant) => format!("{ty}::{}", variant.name),
            None => item.leaf.number(leaves[0]).to_string(),
        },
        Ty::Text(_) => text(leaves),
        Ty::LongText => format!("{:?}", SAMPLES[leaves[0] as usize % SAMPLES.len()]),
        Ty::Word => text(&leaves[..1]),
        Ty::Kmer(bases) => {
            let base = |at| char::from(b"ACGT"[(leaves[0] >> (2 * at)) as usize % 4]);
            format!("{:?}", String::from_iter((0..*bases).rev().map(base)))
        }
        Ty::Window(bytes) => format!("{:?}", &leaves[..*bytes]),
        Ty::Match(_) => {
            format!("Match {{ pattern: {}, text: {} }}", leaves[0], text(&leaves[2..3]))
        }
        Ty::Option(_) if leaves[0] == 0 => "None".to_owned(),
        Ty::Option(_) => format!("Some({})", parts[1]),
        Ty::Array(..) => format!("[{}]", parts.join(", ")),
        Ty::Struct(item) => {
            let fields =
                item.field_names.iter().zip(parts).map(|(name, part)| format!("{name}: {part}"));
            format!("{} {{ {} }}", item.name, fields.collect::<Vec<_>>().join(", "))
        }
        _ => format!("({})", parts.join(", ")),
    }
}
