//! Shrinks the solver's search, by finding inputs for which a few values are representative of all.
//!
//! If three scores are only compared and selected, then only their order matters, and the numbers
//! from 0 to 3 give every order. The solver then has two bits of each to try, and not 64. The
//! same goes for each byte of texts, if it is compared only with bytes at its own offset.

use std::collections::HashMap;

use gatefold_ir::{BinaryOp, I256, Kernel, Op, Range, Type, UnaryOp, Value, ranges};

use super::sets::DisjointSets;
use crate::solver::Domain;

/// Values that are compared with each other, or are selected in place of each other.
#[derive(Default)]
struct Class {
    inputs: Vec<Type>,
    constants: Vec<I256>,
    /// Whether whole bytes are extracted from one of the values.
    has_bytes_extracted: bool,
    /// Whether one of the values is used by any other operation, or results from one.
    is_computed: bool,
}

/// Finds a domain for each input. If the kernel's one output can be true at all, it can be true
/// within these domains.
pub(super) fn sufficient(kernel: &Kernel) -> Vec<Domain> {
    let (ranges, mut sets) = (ranges(kernel), DisjointSets::new(kernel.nodes.len()));
    let (mut computed, mut constants) = (kernel.outputs.clone(), Vec::new());
    // For a value that is extracted from another, `offsets` has its bit offset there.
    let (mut offsets, mut cut) = (vec![0; kernel.nodes.len()], Vec::new());
    for (value, node) in kernel.values() {
        if let Some((whole, offset)) = bytes_of(kernel, &ranges, value) {
            offsets[value.index()] = offsets[whole.index()] + offset;
            sets.join(value.index(), whole.index());
            cut.push(value);
            continue;
        }
        let (alike, others): (Vec<Value>, Vec<Value>) = match node.op {
            Op::Input(_) | Op::Const(_) => continue,
            Op::Unary(UnaryOp::Cast, a) if ranges[a.index()].fits(node.ty) => {
                (vec![value, a], vec![])
            }
            Op::Binary(BinaryOp::Min | BinaryOp::Max, a, b) => (vec![value, a, b], vec![]),
            Op::Binary(BinaryOp::Lt | BinaryOp::Eq, a, b) => (vec![a, b], vec![value]),
            Op::Select(test, a, b) => (vec![value, a, b], vec![test]),
            Op::Pick(index, ref options) => ([&[value], &options[..]].concat(), vec![index]),
            ref op => (vec![], [vec![value], op.operands()].concat()),
        };
        computed.extend(others);
        let (fixed, varying): (Vec<Value>, Vec<Value>) =
            alike.iter().partition(|&&member| matches!(kernel.op(member), Op::Const(_)));
        if let Some(first) = varying.last() {
            offsets[value.index()] = offsets[first.index()];
            let is_misaligned = |other: &&Value| offsets[other.index()] != offsets[first.index()];
            computed.extend(varying.iter().filter(is_misaligned));
            varying.iter().for_each(|other| sets.join(first.index(), other.index()));
            constants.extend(fixed.iter().map(|constant| (*first, ranges[constant.index()].low)));
        }
    }

    let inputs = Vec::from_iter(kernel.values().filter_map(|(value, node)| match node.op {
        Op::Input(number) => Some((number, sets.root(value.index()))),
        _ => None,
    }));
    let mut classes: HashMap<usize, Class> = HashMap::new();
    for &(number, root) in &inputs {
        classes.entry(root).or_default().inputs.push(kernel.inputs[number]);
    }
    for (value, constant) in constants {
        classes.entry(sets.root(value.index())).and_modify(|class| class.constants.push(constant));
    }
    for value in computed {
        classes.entry(sets.root(value.index())).and_modify(|class| class.is_computed = true);
    }
    for value in cut {
        classes
            .entry(sets.root(value.index()))
            .and_modify(|class| class.has_bytes_extracted = true);
    }
    let of_class = HashMap::<_, _>::from_iter(classes.iter().map(|(root, it)| (root, it.domain())));
    let mut domains = vec![Domain::Whole; kernel.inputs.len()];
    inputs.iter().for_each(|(number, root)| domains[*number] = of_class[root]);
    domains
}

/// If this value is some whole bytes of another, returns that other value and the offset in bits.
fn bytes_of(kernel: &Kernel, ranges: &[Range], value: Value) -> Option<(Value, u32)> {
    let ty = kernel.ty(value);
    let (whole, offset) = match *kernel.op(value) {
        Op::Unary(UnaryOp::Cast, whole) if !ranges[whole.index()].fits(ty) => (whole, 0),
        Op::Binary(BinaryOp::Shr, whole, amount) => match *kernel.op(amount) {
            Op::Const(offset @ ..128) => (whole, offset as u32),
            _ => return None,
        },
        _ => return None,
    };
    (!ty.signed && ty.bits.is_multiple_of(8) && offset.is_multiple_of(8)).then_some((whole, offset))
}

impl Class {
    /// Chooses a domain that has room for all the inputs to differ between any two of the
    /// constants.
    fn domain(&self) -> Domain {
        let (bits, ty) = (self.inputs.len().ilog2() + 1, self.inputs[0]);
        let is_unsigned = self.inputs.iter().all(|ty| !ty.signed);
        let is_end =
            |&constant: &I256| constant == 0 || constant <= ty.lowest() || constant >= ty.highest();
        let has_only_zeros = self.constants.iter().all(|&constant| constant == 0 && is_unsigned);
        let has_whole_bytes = is_unsigned && self.inputs.iter().all(|ty| ty.bits.is_multiple_of(8));
        if self.is_computed || self.inputs.iter().any(|ty| ty.bits < bits + 2) {
            Domain::Whole
        } else if self.has_bytes_extracted {
            if has_only_zeros && has_whole_bytes { Domain::SmallBytes(bits) } else { Domain::Whole }
        } else if has_only_zeros {
            Domain::Small(bits)
        } else if self.constants.iter().all(is_end) && self.inputs.iter().all(|&other| other == ty)
        {
            Domain::NearEnds(bits)
        } else {
            Domain::Whole
        }
    }
}
