//! Moves out of each loop the operations that are the same in all its trips.
//!
//! LLVM does so for arithmetic, but not for the stores that fill an array. A loop that picks the bytes
//! of a text would otherwise take the whole text apart on every trip.

use gatefold_ir::{Kernel, Node, Op, Value};

/// The same kernel, with each operation in the outermost loop that has its operands. That is safe
/// because only a check or an emit has an effect, and no other operation can fail.
pub(super) fn hoist(kernel: &Kernel) -> Kernel {
    // The nodes so far of the kernel itself and of each open loop, and which of those lists each is in.
    let (mut open, mut depths) = (vec![Vec::new()], Vec::<usize>::new());
    for (value, node) in kernel.values() {
        if matches!(node.op, Op::Loop(_)) {
            open.push(Vec::new());
        }
        let depth = match node.op {
            Op::Loop(_) | Op::Carried(_) | Op::EndLoop(_) | Op::Final(_) => open.len() - 1,
            Op::Check(..) | Op::Emit(..) => open.len() - 1,
            ref op => op.operands().iter().map(|it| depths[it.index()]).max().unwrap_or(0),
        };
        open[depth].push(value);
        depths.push(depth);
        if matches!(node.op, Op::EndLoop(_)) {
            let body = open.remove(depth);
            open[depth - 1].extend(body);
        }
    }
    let mut moved = vec![Value(0); kernel.nodes.len()];
    (0..).zip(&open[0]).for_each(|(new, old)| moved[old.index()] = Value(new));
    let rename = |old: Value| moved[old.index()];
    let node = |&old: &Value| Node { op: kernel.op(old).map_operands(rename), ty: kernel.ty(old) };
    Kernel {
        inputs: kernel.inputs.clone(),
        nodes: open[0].iter().map(node).collect(),
        outputs: kernel.outputs.iter().copied().map(rename).collect(),
        names: kernel.names.iter().map(|(&old, name)| (rename(old), name.clone())).collect(),
    }
}
