//! Writes what becomes of an emitted pair: it is reduced straight into its key's entry, or else stored.

use gatefold_ir::{Field, Job, Value};

use super::by_record::statements;
use super::expression::{list, load, name, store};
use crate::fusion::{Beside, Fusion, Leaf, Slots};
use crate::shape::Shape;

/// The function that a kernel calls for each pair.
pub(super) fn function(job: &Job, shape: &Shape) -> String {
    let fields = &shape.pair.fields;
    let leaves: Vec<Value> = (0..fields.len() as u32).map(Value).collect();
    let names = list(leaves.iter().copied().map(name));
    let types = list(fields.iter().map(|field| field.ty.native().to_string()));
    let (key, value) = leaves.split_at(job.key.len());
    let fused = shape.fusion.as_ref().map_or(String::new(), |fusion| {
        let reduce = |fields| reduce_into_slot(shape, fusion, fields, value);
        let found = match &fusion.slots {
            Some(slots) => direct_slot(slots, key, value, || reduce(&slots.layout.fields)),
            None => format!(
                "{} {{\n{}}}\n",
                hashed_slot(shape, key),
                reduce(shape.accumulator_in_pair())
            ),
        };
        format!("if !to.entries.is_null() {{\nif when == 0 {{ return; }}\n{found}}}\n")
    });
    // A pair is always written, and kept only if emitted: no branch depends on the data.
    format!(
        "#[inline(always)]\nunsafe fn emit(to: &mut Target, when: u8, ({names}): ({types})) {{\n\
         to.emitted += when as usize;\n{fused}\
         let pair = to.pairs.add(to.stored * {});\n{}\nto.stored += when as usize;\n}}\n",
        shape.pair.bytes,
        store("pair", fields, &leaves)
    )
}

/// Finds the key's slot, and gives it the value.
fn direct_slot(
    slots: &Slots,
    key: &[Value],
    value: &[Value],
    reduce: impl Fn() -> String,
) -> String {
    let mut code = "let mut index = 0usize;\n".to_owned();
    for (&leaf, &(low, count)) in key.iter().zip(&slots.key) {
        let within = format!("({} as usize).wrapping_sub({low}u128 as usize)", name(leaf));
        code += &format!("index = index.wrapping_mul({count}).wrapping_add({within});\n");
    }
    // Ranges hold for every job that runs without a fault, and this holds for any.
    code += &match slots.count.is_power_of_two() {
        true => format!("index &= {};\n", slots.count - 1),
        false => format!("index = index.min({});\n", slots.count - 1),
    };
    code += &format!("let slot = to.entries.add(index * {});\n", slots.layout.bytes);
    code += &format!(
        "let beside = to.entries.add({} + index * {});\n",
        slots.count * slots.layout.bytes,
        slots.beside.bytes()
    );
    code + &match slots.beside {
        Beside::Nothing => reduce(),
        Beside::Flags => {
            let first = store("slot", &slots.layout.fields, value);
            format!("if *beside == 0 {{ *beside = 1; {first} return; }}\n{}", reduce())
        }
        Beside::Carries => "*slot = (*slot).wrapping_add(1);\n\
            if *slot == 0 { store::<4>(beside, load::<4>(beside) + 1); }\nreturn;\n"
            .to_owned(),
    }
}

/// Names the first entry to try, and ends in the test of whether that has the key.
fn hashed_slot(shape: &Shape, key: &[Value]) -> String {
    let words = shape.key.bytes / 8;
    let differs = |at| format!(" | (load::<8>(slot.add({at})) ^ load::<8>(own.add({at}))) as u64");
    format!(
        "let mut key = [[0u8; 8]; {words}];\nlet own = key.as_mut_ptr() as *mut u8;\n{}\n\
         let index = *to.slots.add(home(&*(own as *const [[u8; 8]; {words}]), to.seeds, to.slot_bits)) as usize;\n\
         let slot = to.entries.wrapping_add(index.wrapping_mul({}));\n\
         if index < to.entry_count && (0{}) == 0",
        store("own", &shape.key.fields, key),
        shape.pair.bytes,
        (0..shape.key.bytes).step_by(8).map(differs).collect::<String>()
    )
}

fn reduce_into_slot(shape: &Shape, fusion: &Fusion, fields: &[Field], value: &[Value]) -> String {
    let held = fields.iter().zip(&fusion.leaves).map(|(field, leaf)| match leaf {
        Leaf::Sticky => "0".to_owned(),
        _ => load("slot", field),
    });
    let inputs = Vec::from_iter(held.chain((0..value.len()).map(|at| format!("given.{at}"))));
    let mut code = format!("let given = ({});\n", list(value.iter().copied().map(name)));
    code += &statements(&fusion.reduce, &inputs, shape);
    for (leaf, (field, result)) in fields.iter().zip(&fusion.reduce.outputs).enumerate() {
        let Field { offset, bytes, .. } = *field;
        code += &match fusion.leaves[leaf] {
            // Without a mask this is one instruction, or none for a zero.
            Leaf::Sum => format!(
                "store::<{bytes}>(slot.add({offset}), \
                 load::<{bytes}>(slot.add({offset})).wrapping_add(given.{leaf} as u128));\n"
            ),
            Leaf::Sticky => format!("if {} != 0 {{ *slot.add({offset}) = 1; }}\n", name(*result)),
            Leaf::Other => store("slot", &[*field], &[*result]) + "\n",
        };
    }
    code + "return;\n"
}
