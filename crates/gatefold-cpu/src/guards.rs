//! Finds where the rest of a record's work can be skipped.
//!
//! The IR has no branches, so a record that fails a job's `if` would still have its look-ups and its
//! arithmetic done. A *guard* is a truth value without which no later check or emit takes effect.

use std::collections::BTreeSet;

use gatefold_ir::{BinaryOp, Kernel, Op, Value};

/// A branch can be mispredicted, so it must skip at least this many operations before the next guard.
const MIN_WORK: usize = 12;

/// The most operations that are done twice, to test a block of records before any is mapped.
const MAX_TEST_WORK: usize = 48;

/// The first guard, with the start of the kernel up to it, if that is short and does nothing else.
pub(crate) fn first_test(kernel: &Kernel) -> Option<(Kernel, Value)> {
    let guard = *find(kernel).first()?;
    let nodes = &kernel.nodes[..=guard.index()];
    let mut work = 0;
    for node in nodes {
        match node.op {
            Op::Check(..) | Op::Emit(..) | Op::Loop(_) | Op::Load(..) => return None,
            Op::Input(_) | Op::Const(_) => {}
            _ => work += 1,
        }
    }
    let test = Kernel { inputs: kernel.inputs.clone(), nodes: nodes.to_vec(), ..Kernel::default() };
    (work <= MAX_TEST_WORK).then_some((test, guard))
}

/// The guards that are worth a branch. All lie outside loops.
pub(crate) fn find(kernel: &Kernel) -> BTreeSet<Value> {
    let mut guards = BTreeSet::new();
    if !kernel.outputs.is_empty() {
        return guards;
    }
    // What every effect after the current node needs, unless there is no such effect.
    let mut needed: Option<BTreeSet<Value>> = None;
    let (mut depth, mut work) = (0, 0);
    for (value, node) in kernel.values().rev() {
        if depth == 0 && work >= MIN_WORK && needed.as_ref().is_some_and(|all| all.contains(&value))
        {
            guards.insert(value);
            work = 0;
        }
        match node.op {
            Op::Check(when, _) | Op::Emit(when, _) => {
                let own = conjuncts(kernel, when);
                let common = needed.map_or(own.clone(), |later| &later & &own);
                if common.is_empty() {
                    break;
                }
                needed = Some(common);
            }
            Op::EndLoop(_) => depth += 1,
            Op::Loop(_) => (depth, work) = (depth - 1, work + MIN_WORK),
            // A look-up may miss the cache.
            Op::Load(..) => work += MIN_WORK,
            Op::Input(_) | Op::Const(_) => {}
            _ => work += 1,
        }
    }
    guards
}

/// The truth values that must all hold for this one to, which is among them unless it is a constant.
pub(crate) fn conjuncts(kernel: &Kernel, condition: Value) -> BTreeSet<Value> {
    let (mut found, mut waiting) = (BTreeSet::new(), vec![condition]);
    while let Some(value) = waiting.pop() {
        let op = kernel.op(value);
        if !matches!(op, Op::Const(_))
            && found.insert(value)
            && let Op::Binary(BinaryOp::And, a, b) = *op
        {
            waiting.extend([a, b]);
        }
    }
    found
}
