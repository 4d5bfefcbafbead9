//! Writes a kernel as it stands, to run on one record after another.

use std::collections::BTreeMap;

use gatefold_ir::{Kernel, Op, Site, Value};

use super::expression::{
    array, constants, define, expression, list, loop_variables, name, pick_from,
};
use super::hoist::hoist;
use super::record;
use crate::guards;
use crate::shape::Shape;

/// The loop over all records.
pub(super) fn map(kernel: &Kernel, shape: &Shape) -> String {
    let kernel = &hoist(kernel);
    let inputs = Vec::from_iter((0..kernel.inputs.len()).map(|number| record::leaf(shape, number)));
    let (seek, body) = (record::seek(shape, "index"), statements(kernel, &inputs, shape));
    let Some((test, guard)) = guards::first_test(kernel) else {
        return format!("for index in 0..count {{\n{seek}{body}}}");
    };
    // The first loop has no branch to mispredict, and LLVM can vectorise it.
    let (test, guard) = (statements(&test, &inputs, shape), name(guard));
    format!(
        "for first in (0..count).step_by(64) {{\nlet mut passed = 0u64;\n\
         for lane in 0..(count - first).min(64) {{\nlet index = first + lane;\n{seek}{test}\
         passed |= ({guard} as u64) << lane;\n}}\n\
         while passed != 0 {{\nlet index = first + passed.trailing_zeros() as usize;\n\
         passed &= passed - 1;\n{seek}{body}}}\n}}"
    )
}

/// The kernel's body, given an expression for each input.
pub(super) fn statements(kernel: &Kernel, inputs: &[String], shape: &Shape) -> String {
    let mut code = String::new();
    let (mut open_loops, arrays) = (Vec::new(), arrays(kernel));
    let guards = guards::find(kernel);
    for (value, node) in kernel.values() {
        code += &match node.op {
            Op::Input(number) => define(kernel, value, &inputs[number]),
            Op::Loop(trips) => {
                let (variables, first) = loop_variables(kernel, value);
                let declared = list(variables.iter().map(|&v| format!("mut {}", name(v))));
                let (first, counter) = (list(first.into_iter().map(name)), name(value));
                open_loops.push(list(variables.into_iter().map(name)));
                format!("let ({declared}) = ({first});\nfor {counter} in 0..{trips}u32 {{\n")
            }
            Op::EndLoop(ref next) => {
                let variables = open_loops.pop().expect("the kernel is valid");
                format!("({variables}) = ({});\n}}\n", list(next.iter().copied().map(name)))
            }
            Op::Check(failed, site) => check(failed, site),
            Op::Emit(when, ref pair) => emit(when, pair),
            Op::Pick(index, ref options)
                if let Some(number) = arrays.get(&(last(options), &options[..])) =>
            {
                define(kernel, value, &pick_from(&format!("array{number}"), index, options))
            }
            _ => expression(kernel, value, shape)
                .map_or(String::new(), |it| define(kernel, value, &it)),
        };
        if guards.contains(&value) {
            code += &format!("if {} == 0 {{ continue; }}\n", name(value));
        }
        let complete = arrays.range((value, &[][..])..).take_while(|((last, _), _)| *last == value);
        for ((_, options), number) in complete {
            code += &format!("let array{number} = {};\n", array(options));
        }
    }
    code
}

pub(super) fn check(failed: Value, site: Site) -> String {
    format!("if {} != 0 {{ return {}; }}\n", name(failed), site.0 + 1)
}

/// A number for each list that is picked from, by its last value. Each is built once, as soon as it is
/// complete, since LLVM would build it anew for each pick in a loop.
fn arrays(kernel: &Kernel) -> BTreeMap<(Value, &[Value]), usize> {
    let lists = kernel.nodes.iter().filter_map(|node| match &node.op {
        Op::Pick(_, options) if constants(kernel, options).is_none() => {
            Some((last(options), &options[..]))
        }
        _ => None,
    });
    lists.zip(0..).collect()
}

fn last(values: &[Value]) -> Value {
    *values.iter().max().expect("a pick has options")
}

pub(super) fn emit(when: Value, pair: &[Value]) -> String {
    format!("emit(&mut to, {}, ({}));\n", name(when), list(pair.iter().copied().map(name)))
}
