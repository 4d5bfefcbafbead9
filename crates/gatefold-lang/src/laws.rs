//! Tries `reduce` on seeded values. Back ends fold in any order, so the order must not matter.

use fastrand::Rng;
use gatefold_ir::{Arith, I256, Interpreter, Kernel, Site, Type};

use crate::diagnostic::{Result, error};
use crate::hir::{Fallible, Function};
use crate::items::Program;
use crate::ty::{Ty, UNITS};

const TRIALS: u64 = 3000;
/// A long `reduce` gets fewer trials, so that they take about this many steps for each call.
const STEPS: u64 = 1 << 19;

type Sample = Vec<u128>;
type Folded = std::result::Result<Sample, Site>;

/// `unguarded` are the checks that can fail on a partial result, and so must not depend on order.
pub(crate) fn check(
    program: &Program,
    reduce: &Kernel,
    function: &Function,
    unguarded: &[Site],
) -> Result<()> {
    let (ty, span, advice) = (&function.result, function.span, advice(function));
    let mut interpreter = Interpreter::new(reduce);
    let mut fold = |a: &Folded, b: &Folded| -> Folded {
        interpreter.call(&[a.clone()?, b.clone()?].concat()).map(<[u128]>::to_vec)
    };
    let mut rng = Rng::with_seed(0);
    let mut uneven_fault = None;
    for trial in 0..(STEPS / reduce.steps().max(1)).clamp(8, TRIALS) {
        let samples = samples(&mut rng, ty, trial);
        let [a, b, c] = samples.clone().map(Ok);
        let (ab, bc) = (fold(&a, &b), fold(&b, &c));
        let laws = [
            ("commutative", 2, ["reduce(a, b)", "reduce(b, a)"], [ab.clone(), fold(&b, &a)]),
            (
                "associative",
                3,
                ["reduce(reduce(a, b), c)", "reduce(a, reduce(b, c))"],
                [fold(&ab, &c), fold(&a, &bc)],
            ),
        ];
        for (law, count, orders, results) in laws {
            let example = || {
                let given = ["a", "b", "c"].iter().zip(&samples).take(count);
                let mut lines: Vec<String> =
                    given.map(|(name, v)| format!("{name} = {}", show(ty, v))).collect();
                lines.extend(orders.iter().zip(&results).map(|(order, result)| match result {
                    Ok(value) => format!("{order} = {}", show(ty, value)),
                    Err(_) => format!("{order} fails"),
                }));
                lines.join("\n")
            };
            match &results {
                [Ok(x), Ok(y)] if x != y => {
                    return Err(error(span, format!("`reduce` is not {law}"))
                        .note(example())
                        .help(advice.unwrap_or(
                        "values are folded in any order: use sums, `min`, `max` or bit operations, \
                         and break ties, as `a.max(b)` on a tuple does",
                    )));
                }
                [Err(site), Ok(_)] | [Ok(_), Err(site)] if unguarded.contains(site) => {
                    uneven_fault.get_or_insert_with(|| (*site, example()));
                }
                _ => {}
            }
        }
    }
    uneven_fault.map_or(Ok(()), |(site, example)| {
        let at = program.faults[site.0 as usize].span;
        Err(error(at, "whether this fails depends on the order of folding").note(example).help(
            advice.unwrap_or(
                "only plain sums are checked on their total: \
                use a `wrapping_` method, or move this to `map`",
            ),
        ))
    })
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

/// Three values. The first trials use small numbers, which make the plainest counterexamples.
fn samples(rng: &mut Rng, ty: &Ty, trial: u64) -> [Sample; 3] {
    // A trial that overflows is dropped, so most have few extremes or none.
    let extremes = if trial < 16 { 0.0 } else { [0.0, 0.1, 0.5, 1.0][trial as usize % 4] };
    let mut samples = [const { Vec::new() }; 3];
    fill(rng, ty, extremes, &mut samples);
    samples
}

fn fill(rng: &mut Rng, ty: &Ty, extremes: f32, samples: &mut [Sample; 3]) {
    let start = samples[0].len();
    if ty.parts().is_empty() {
        for (position, leaf) in ty.leaves().into_iter().enumerate() {
            let mut value = 0;
            for (index, sample) in samples.iter_mut().enumerate() {
                if index == 0 || rng.u8(..4) != 0 {
                    value = match ty {
                        Ty::Text(_) if position == 0 => rng.u8(b'a'..=b'c').into(),
                        Ty::Text(_) => 0,
                        // These all lie within its years.
                        Ty::Timestamp => number(rng, Type::U32, extremes),
                        _ => number(rng, leaf, extremes),
                    };
                }
                sample.push(value);
            }
        }
    }
    ty.parts().into_iter().for_each(|part| fill(rng, part, extremes, samples));
    for sample in
        samples.iter_mut().filter(|sample| matches!(ty, Ty::Option(_)) && sample[start] == 0)
    {
        sample[start..].fill(0);
    }
}

fn number(rng: &mut Rng, ty: Type, extremes: f32) -> u128 {
    let small = I256::from(rng.u8(..4));
    ty.pattern(match rng.u8(..5) {
        _ if rng.f32() >= extremes => I256::from(rng.i8(if ty.signed { -4..6 } else { 0..6 })),
        0 => ty.highest() - small,
        1 => ty.lowest() + small,
        2 => small,
        _ => ty.number(rng.u128(..) & ty.mask()) >> rng.u32(..ty.bits),
    })
}

/// A value as Rust would write it.
fn show(ty: &Ty, leaves: &[u128]) -> String {
    let parts: Vec<String> =
        ty.placed_parts().into_iter().map(|(part, at)| show(part, &leaves[at])).collect();
    match ty {
        Ty::Int(int) | Ty::Size(int) => int.number(leaves[0]).to_string(),
        Ty::Bool => (leaves[0] == 1).to_string(),
        Ty::Decimal(_) => format!("Decimal::from_units({})", UNITS.number(leaves[0])),
        Ty::Timestamp => format!("Timestamp::from_seconds({})", UNITS.number(leaves[0])),
        Ty::Text(_) => {
            let bytes =
                leaves.iter().flat_map(|leaf| leaf.to_le_bytes()).take_while(|&byte| byte != 0);
            format!("{:?}", String::from_utf8_lossy(&bytes.collect::<Vec<u8>>()))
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
