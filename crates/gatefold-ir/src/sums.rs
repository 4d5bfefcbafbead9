//! Finds the leaves that `reduce` sums.
//!
//! A leaf is a sum if its result is made only of the two arguments' same leaf, by checked additions
//! and selections, with neither argument counted twice. That covers `a.n + b.n`, sums inside an
//! `Option`, and the count in "the highest price and how often it occurs".

use std::collections::BTreeSet;

use crate::{Arith, BinaryOp, Kernel, Op, Site, Value};

/// The part of a `reduce` that sums one leaf.
pub(crate) struct Sum {
    /// The inputs, selections and additions that make it up.
    pub nodes: BTreeSet<Value>,
    /// The overflow tests of its additions.
    pub tests: BTreeSet<Value>,
    /// The site of the first addition's overflow check.
    pub site: Site,
    /// Whether it is just `a + b`.
    pub unconditional: bool,
    /// Whether anything else in `reduce` looks at a partial sum.
    pub observed: bool,
}

/// For each leaf of a `reduce` without loops, how it is summed, if it is.
pub(crate) fn find(reduce: &Kernel) -> Vec<Option<Sum>> {
    let (users, partial_sums) = (users(reduce), partial_sums(reduce, BinaryOp::Exact(Arith::Add)));
    let sum_of = |(leaf, &result): (usize, &Value)| {
        partial_sums[result.index()].filter(|partial| partial.leaf == Some(leaf))?;
        describe(reduce, &users, result)
    };
    reduce.outputs.iter().enumerate().map(sum_of).collect()
}

/// For each value, the nodes that read it.
pub(crate) fn users(kernel: &Kernel) -> Vec<Vec<Value>> {
    let mut users = vec![Vec::new(); kernel.nodes.len()];
    for (value, node) in kernel.values() {
        node.op.operands().into_iter().for_each(|operand| users[operand.index()].push(value));
    }
    users
}

/// Which leaf a partial sum belongs to, with a bit for each argument that it may include. The
/// constant 0 belongs to no leaf.
#[derive(Clone, Copy)]
pub(crate) struct PartialSum {
    pub leaf: Option<usize>,
    arguments: u8,
}

/// For each value, the partial sum that it is, if terms are added by `addition`.
pub(crate) fn partial_sums(reduce: &Kernel, addition: BinaryOp) -> Vec<Option<PartialSum>> {
    let leaves = reduce.outputs.len();
    let mut partial_sums: Vec<Option<PartialSum>> = Vec::new();
    for node in &reduce.nodes {
        let join = |a: Value, b: Value, disjoint: bool| {
            let (a, b) = (partial_sums[a.index()]?, partial_sums[b.index()]?);
            let one_leaf = a.leaf.zip(b.leaf).is_none_or(|(a, b)| a == b);
            (one_leaf && !(disjoint && a.arguments & b.arguments != 0)).then_some(PartialSum {
                leaf: a.leaf.or(b.leaf),
                arguments: a.arguments | b.arguments,
            })
        };
        partial_sums.push(match node.op {
            Op::Input(n) => {
                Some(PartialSum { leaf: Some(n % leaves), arguments: 1 << (n / leaves) })
            }
            Op::Const(0) => Some(PartialSum { leaf: None, arguments: 0 }),
            Op::Select(_, a, b) => join(a, b, false),
            Op::Binary(op, a, b) if op == addition => join(a, b, true),
            _ => None,
        });
    }
    partial_sums
}

fn describe(reduce: &Kernel, users: &[Vec<Value>], result: Value) -> Option<Sum> {
    let (mut nodes, mut tests) = (BTreeSet::new(), BTreeSet::new());
    let mut pending = vec![result];
    while let Some(value) = pending.pop() {
        if *reduce.op(value) == Op::Const(0) || !nodes.insert(value) {
            continue;
        }
        match *reduce.op(value) {
            Op::Select(_, a, b) => pending.extend([a, b]),
            Op::Binary(_, a, b) => {
                let test = Op::Binary(BinaryOp::Overflows(Arith::Add), a, b);
                tests.extend(users[a.index()].iter().filter(|&&user| *reduce.op(user) == test));
                pending.extend([a, b]);
            }
            _ => {}
        }
    }
    // A test reaches its check directly, or through the condition of the branch that it is in.
    let check_of = |value: Value| match *reduce.op(value) {
        Op::Check(_, site) => Some(site),
        _ => None,
    };
    let mut sites = Vec::new();
    for &user in tests.iter().flat_map(|test: &Value| &users[test.index()]) {
        match reduce.op(user) {
            Op::Binary(BinaryOp::And, ..) if !reduce.outputs.contains(&user) => {
                sites.extend(users[user.index()].iter().map(|&check| check_of(check)));
            }
            _ => sites.push(check_of(user)),
        }
    }
    let site = sites.into_iter().collect::<Option<Vec<Site>>>()?.into_iter().min()?;
    let outside = |user: &Value| !nodes.contains(user) && !tests.contains(user);
    let returned = reduce.outputs.iter().filter(|v| nodes.contains(v) || tests.contains(v)).count();
    let observed = returned > 1 || nodes.iter().any(|node| users[node.index()].iter().any(outside));
    let unconditional = !nodes.iter().any(|&node| matches!(reduce.op(node), Op::Select(..)));
    Some(Sum { nodes, tests, site, unconditional, observed })
}
