//! Makes a pure function of each kernel, with the ports that the worker's top level expects.

use std::collections::HashMap;

use gatefold_ir::{Builder, Job, Kernel, Memory, Op, PatternShape, Range, Type, Unroll, Value};

use super::port::Port;
use super::{expand, record};
use crate::{Error, Family};

/// The limit on the operations that unrolling may visit, before simplification.
const MAX_UNROLLED_STEPS: u64 = 1 << 21;
const MAX_UNROLLED_NODES: u64 = 1 << 18;
const MAX_EMITS: u64 = 1 << 10;

/// A kernel without loops or effects, and its ports. The ports' fields are the kernel's inputs and
/// outputs, in order.
#[derive(Clone)]
pub(crate) struct Module {
    pub name: &'static str,
    /// The family of chips that its operations are expanded and timed for.
    pub family: Family,
    pub kernel: Kernel,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    /// Whether it has `advance_i`, and registers at its outputs.
    pub stallable: bool,
    /// The columns of the job's table, which its loads read.
    pub memories: Vec<Memory>,
}

#[derive(Clone)]
pub(crate) struct MapModule {
    pub module: Module,
    /// The memory and index of each entry of the table that lies in `entries_i`.
    pub entries: Vec<(usize, usize)>,
    pub emits: u32,
    pub fault_bits: u32,
    /// The narrowest types that hold the keys and the values that hardware emits.
    pub key: Vec<Type>,
    pub value: Vec<Type>,
}

pub(super) fn check_limit(
    kernel: &'static str,
    count: u64,
    limit: u64,
    of: &'static str,
) -> Result<(), Error> {
    if count > limit { Err(Error::TooLarge { kernel, limit, of }) } else { Ok(()) }
}

/// The checks, emits and constant loads that were taken out of a kernel as it was inlined.
#[derive(Default)]
struct Effects {
    /// Each check's condition, and its code: its site plus one.
    faults: Vec<(Value, Value)>,
    emits: Vec<(Value, Vec<Value>)>,
    /// The loads at a constant index, which have become inputs.
    entries: Vec<(usize, usize)>,
}

fn inline(
    build: &mut Builder,
    name: &'static str,
    kernel: &Kernel,
    arguments: &[Value],
    memories: &[Memory],
    family: Family,
) -> Result<(Vec<Value>, Effects), Error> {
    check_limit(name, kernel.steps(), MAX_UNROLLED_STEPS, "operations")?;
    let (mut effects, mut registers) = (Effects::default(), HashMap::new());
    let is_full = |build: &Builder| build.size() as u64 > MAX_UNROLLED_STEPS;
    let outputs =
        build.inline_with(kernel, arguments, Unroll::All, &mut |build, _, op, ty| match op {
            Op::Check(when, _) | Op::Emit(when, _) if build.known(when) == Some(0) => when,
            Op::Check(failed, site) => {
                effects.faults.push((failed, build.constant(Type::U32, site.0 + 1)));
                failed
            }
            Op::Emit(when, pair) => {
                effects.emits.push((when, pair));
                when
            }
            _ if is_full(build) => build.constant(ty, 0),
            Op::Load(memory, index) => match build.known(index) {
                Some(at) => {
                    let at = at.min(memories[memory].entries as u128 - 1) as usize;
                    *registers.entry((memory, at)).or_insert_with(|| {
                        effects.entries.push((memory, at));
                        build.input(ty)
                    })
                }
                None => build.add(op, ty),
            },
            op => expand::add(build, op, ty, family),
        });
    check_limit(name, build.size() as u64, MAX_UNROLLED_STEPS, "operations")?;
    Ok((outputs, effects))
}

fn finish(build: Builder, name: &'static str, outputs: Vec<Value>) -> Result<Kernel, Error> {
    let kernel = build.finish(outputs);
    check_limit(name, kernel.nodes.len() as u64, MAX_UNROLLED_NODES, "operations")?;
    Ok(kernel)
}

pub(crate) fn map_module(job: &Job, family: Family) -> Result<MapModule, Error> {
    // A lane takes a window at every offset, so the search for patterns is part of its `map`.
    let memories = job.splitter.patterns().map_or_else(|| job.memories(), PatternShape::memories);
    let searching = job.searching_in_map();
    let job = searching.as_ref().unwrap_or(job);
    let mut build = Builder::default();
    let (leaves, mut inputs) = record::record(&mut build, job);
    let (_, Effects { mut faults, mut emits, entries }) =
        inline(&mut build, "map", &job.map, &leaves, &memories, family)?;
    if !entries.is_empty() {
        let types: Vec<Type> = entries.iter().map(|&(memory, _)| memories[memory].ty).collect();
        inputs.push(Port { steady: true, ..Port::of("entries_i", &types) });
    }
    check_limit("map", emits.len() as u64, MAX_EMITS, "calls of `emit`")?;
    if emits.is_empty() {
        let zeros =
            job.key.iter().chain(&job.accumulator).map(|&ty| build.constant(ty, 0)).collect();
        emits.push((build.truth(false), zeros));
    }
    faults.push((build.truth(true), build.constant(Type::U32, 0)));
    let fault = build.select_first(&faults);
    let fault_ty = build.range(fault).narrowest();
    build.name(fault, "fault");

    let emitted = |leaf| {
        emits.iter().map(|(_, pair)| build.range(pair[leaf])).fold(Range::new(0, 0), Range::hull)
    };
    let mut key: Vec<Type> = (0..emits[0].1.len()).map(|leaf| emitted(leaf).narrowest()).collect();
    let value = key.split_off(job.key.len());
    let mut outputs = vec![fault];
    outputs.extend(emits.iter().map(|(when, _)| when));
    let mut ports =
        vec![Port::of("fault_o", &[fault_ty]), Port::of("emit_o", &vec![Type::BOOL; emits.len()])];
    for (name, types, first) in [("key_o", &key, 0), ("value_o", &value, key.len())] {
        let types = if types.is_empty() {
            outputs.extend(vec![build.truth(false); emits.len()]);
            &[Type::BOOL]
        } else {
            outputs.extend(emits.iter().flat_map(|(_, pair)| &pair[first..][..types.len()]));
            &types[..]
        };
        ports.push(Port::of(name, &types.repeat(emits.len())));
    }
    let kernel = finish(build, "map", outputs)?;
    let module = Module {
        name: "gatefold_map",
        family,
        kernel,
        inputs,
        memories,
        outputs: ports,
        stallable: true,
    };
    Ok(MapModule {
        module,
        entries,
        emits: emits.len() as u32,
        fault_bits: fault_ty.bits,
        key,
        value,
    })
}

/// The module that combines a new value of these types with a stored accumulator. On a miss it
/// starts a new accumulator from the value.
pub(crate) fn reduce_module(job: &Job, value: &[Type], family: Family) -> Result<Module, Error> {
    let mut build = Builder::default();
    let (mut inputs, mut arguments) = (Vec::new(), Vec::new());
    for types in [&job.accumulator[..], value] {
        for (&ty, &held) in types.iter().zip(&job.accumulator) {
            let input = build.input(ty);
            inputs.push(input);
            arguments.push(build.cast(input, held));
        }
    }
    let mut names = vec!["value"; value.len()];
    for (input, name) in &job.reduce.names {
        if let Op::Input(number) = job.reduce.op(*input) {
            names[number % value.len()] = name;
        }
    }
    let name_all = |build: &mut Builder, role: &str, values: &[Value]| {
        values.iter().zip(&names).for_each(|(&v, name)| build.name(v, &format!("{role}_{name}")));
    };
    name_all(&mut build, "stored", &inputs[..value.len()]);
    name_all(&mut build, "new", &inputs[value.len()..]);
    let hit = build.input(Type::BOOL);
    build.name(hit, "hit");
    let (combined, _) = inline(&mut build, "reduce", &job.reduce, &arguments, &[], family)?;
    let fresh = &arguments[value.len()..];
    let outputs: Vec<Value> = combined
        .iter()
        .zip(fresh)
        .map(|(&combined, &fresh)| build.select(hit, combined, fresh))
        .collect();
    name_all(&mut build, "combined", &combined);
    name_all(&mut build, "next", &outputs);
    Ok(Module {
        name: "gatefold_reduce",
        family,
        kernel: finish(build, "reduce", outputs)?,
        inputs: vec![
            Port::of("stored_i", &job.accumulator),
            Port::of("value_i", value),
            Port::of("hit_i", &[Type::BOOL]),
        ],
        outputs: vec![Port::of("result_o", &job.accumulator)],
        stallable: false,
        memories: Vec::new(),
    })
}
