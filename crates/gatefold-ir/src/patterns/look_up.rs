//! The binary search for the longest pattern, as IR.

use super::{BOUNDARIES, LENGTHS, NUMBERS, PatternShape, WORD_BYTES};
use crate::{BinaryOp, Builder, Job, Op, Splitter, Type, Unroll, Value};

impl Job {
    /// If this job's records are matches, returns a job on windows that searches in its `map`, and
    /// has the same effects. Its loads read [`PatternShape::memories`].
    pub fn searching_in_map(&self) -> Option<Job> {
        let Splitter::Matches(shape) = self.splitter else { return None };
        let mut job = Job { splitter: Splitter::Windows(shape.width), ..self.clone() };
        let mut build = Builder::default();
        let inputs = build.inputs(&job.record());
        let (is_match, found) = shape.look_up(&mut build, &inputs[..=shape.width]);
        let arguments = [&found[..], &inputs].concat();
        build.inline_with(&self.map, &arguments, Unroll::Short, &mut |build, _, op, ty| {
            let op = match op {
                Op::Check(failed, site) => Op::Check(build.and(is_match, failed), site),
                Op::Emit(when, pair) => Op::Emit(build.and(is_match, when), pair),
                other => other,
            };
            build.add(op, ty)
        });
        job.map = build.finish(Vec::new());
        Some(job)
    }
}

impl PatternShape {
    /// Returns whether a window starts with a pattern, and the [`PatternShape::LEAVES`] of the longest.
    fn look_up(self, build: &mut Builder, window: &[Value]) -> (Value, [Value; 2]) {
        let (memories, types) = (self.memories(), self.key_types());
        let words = window[..self.width].chunks(WORD_BYTES);
        let mut key = Vec::from_iter(words.map(|bytes| concatenate(build, bytes)));
        key.push(build.cast(window[self.width], types[key.len()]));
        build.name(key[0], "text");
        let load = |build: &mut Builder, memory: usize, index| {
            build.add(Op::Load(memory, index), memories[memory].ty)
        };
        // This gains a bit at each level, and ends as the number of boundaries that the window is not before.
        let mut passed = build.truth(false);
        for level in (0..self.levels()).rev() {
            let entries = self.places(level).len();
            // A constant index puts a lone boundary in registers.
            let index = if entries == 1 { build.truth(false) } else { passed };
            let first = BOUNDARIES + level as usize * types.len();
            let boundary =
                Vec::from_iter((first..first + types.len()).map(|it| load(build, it, index)));
            let is_before = is_less(build, &key, &boundary);
            let (is_reached, exists) = (build.not(is_before), is_below(build, passed, entries));
            let passes = build.and(exists, is_reached);
            passed = concatenate(build, &[passed, passes]);
            build.name(passed, "passed");
        }
        let found = [NUMBERS, LENGTHS].map(|memory| load(build, memory, passed));
        let (is_stored, has_pattern) =
            (is_below(build, passed, self.boundaries()), build.is_nonzero(found[1]));
        (build.and(is_stored, has_pattern), found.map(|leaf| build.cast(leaf, Type::U32)))
    }
}

fn is_below(build: &mut Builder, value: Value, limit: usize) -> Value {
    let value = build.cast(value, Type::U32);
    build.with_number(BinaryOp::Lt, value, limit as u64)
}

/// Joins unsigned values into one, the first highest.
fn concatenate(build: &mut Builder, parts: &[Value]) -> Value {
    let ty = Type::unsigned(parts.iter().map(|&part| build.ty(part).bits).sum());
    let (mut whole, mut offset) = (build.constant(ty, 0), ty.bits);
    for &part in parts {
        offset -= build.ty(part).bits;
        let placed = build.place(part, offset, ty);
        whole = build.or(whole, placed);
    }
    whole
}

/// Compares two boundaries' leaves in dictionary order.
fn is_less(build: &mut Builder, a: &[Value], b: &[Value]) -> Value {
    // The length joins the last word, which then needs no test for equality.
    let [a, b] = [a, b].map(|leaves| {
        let (words, end) = leaves.split_at(leaves.len() - 2);
        [words, &[concatenate(build, end)]].concat()
    });
    let compare = |(a, b)| (build.binary(BinaryOp::Lt, a, b), build.binary(BinaryOp::Eq, a, b));
    let words = Vec::from_iter(a.into_iter().zip(b).map(compare));
    let join = |build: &mut Builder, high: (Value, Value), low: (Value, Value)| {
        (build.select(high.1, low.0, high.0), build.and(high.1, low.1))
    };
    build.tree(&words, &join).expect("a boundary has a word").0
}
