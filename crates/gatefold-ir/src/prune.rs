//! Removes the nodes that no output and no effect needs, loops and their variables included.

use std::collections::HashMap;

use crate::{Kernel, Node, Op, Value};

pub(crate) fn prune(kernel: &Kernel) -> Kernel {
    let live = live_nodes(kernel);
    let mut pruned = Kernel { inputs: kernel.inputs.clone(), ..Kernel::default() };
    let mut renamed = Vec::with_capacity(kernel.nodes.len());
    let mut open_loops = Vec::new();
    for (value, node) in kernel.values() {
        let new = Value(pruned.nodes.len() as u32);
        renamed.push(new);
        let op = match &node.op {
            Op::Loop(_) => {
                open_loops.push(value.index());
                live[value.index()].then(|| node.op.clone())
            }
            Op::EndLoop(next) => open_loops.pop().filter(|&start| live[start]).map(|start| {
                let kept = next.iter().zip(&live[start + 1..]).filter(|(_, live)| **live);
                Op::EndLoop(kept.map(|(next, _)| *next).collect())
            }),
            op => live[value.index()].then(|| op.clone()),
        };
        if let Some(op) = op {
            pruned.nodes.push(Node { op: op.map_operands(|v| renamed[v.index()]), ty: node.ty });
            pruned.names.extend(kernel.names.get(&value).map(|name| (new, name.clone())));
        }
    }
    pruned.outputs = kernel.outputs.iter().map(|value| renamed[value.index()]).collect();
    pruned
}

fn live_nodes(kernel: &Kernel) -> Vec<bool> {
    let mut needed = kernel.outputs.clone();
    let mut enclosing_loop = Vec::with_capacity(kernel.nodes.len());
    let mut next_value = HashMap::new();
    let mut open_loops: Vec<Value> = Vec::new();
    for (value, node) in kernel.values() {
        enclosing_loop.push(open_loops.last().copied());
        match &node.op {
            Op::Loop(_) => open_loops.push(value),
            Op::EndLoop(next) => {
                let start = open_loops.pop().expect("the builder opened this loop");
                next_value.extend((start.0 + 1..).map(Value).zip(next.iter().copied()));
            }
            Op::Check(..) | Op::Emit(..) => needed.push(value),
            _ => {}
        }
    }
    let mut live = vec![false; kernel.nodes.len()];
    while let Some(value) = needed.pop() {
        if !std::mem::replace(&mut live[value.index()], true) {
            needed.extend(kernel.op(value).operands());
            needed.extend(enclosing_loop[value.index()]);
            needed.extend(next_value.get(&value));
        }
    }
    live
}
