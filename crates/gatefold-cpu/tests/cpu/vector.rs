//! The vector program against the IR's interpreter. It needs no rustc, so it gets far more kernels.

use fastrand::Rng;
use gatefold_cpu::Program;
use gatefold_ir::{
    Arith, Arrangement, BinaryOp, Builder, Job, Kernel, Layout, LeafRule, Op, Records, Site,
    Splitter, Type, UnaryOp, Value, assemble,
};
use gatefold_tools::BuildDir;

use crate::native::{ADD, agreed_by, all_operations, edge_value, push, summing, with_inputs};
use crate::{NO_TABLE, allowance, entries, pass};

const WIDE: Type = Type::unsigned(128);

fn random_type(random: &mut Rng) -> Type {
    let bits = [1, 3, 8, 8, 12, 16, 31, 32, 32, 33, 64, 64, 64, 80, 128, 128][random.usize(..16)];
    Type { bits, signed: random.bool() }
}

/// Writes values whose ranges are much narrower than their types, as that decides every lane's width.
struct Writer {
    map: Kernel,
    random: Rng,
    /// The values in scope.
    values: Vec<Value>,
    sites: u32,
}

impl Writer {
    fn any(&mut self, ty: Type) -> Value {
        let value = match self.random.u8(..6) {
            0 => {
                let ty = random_type(&mut self.random);
                push(&mut self.map, Op::Const(edge_value(&mut self.random, ty)), ty)
            }
            _ => self.values[self.random.usize(..self.values.len())],
        };
        push(&mut self.map, Op::Unary(UnaryOp::Cast, value), ty)
    }

    fn block(&mut self, depth: u32) {
        for _ in 0..self.random.usize(2..8) {
            let ty = random_type(&mut self.random);
            let [a, b, c] = [(); 3].map(|()| self.any(ty));
            let value = match self.random.u8(..12) {
                0 if depth < 2 => self.repeat(depth, [a, b]),
                1 => self.emit(),
                2 | 3 => {
                    let product =
                        push(&mut self.map, Op::Binary(BinaryOp::Wrapping(Arith::Mul), a, b), ty);
                    push(&mut self.map, Op::Binary(ADD, product, c), ty)
                }
                4 => {
                    let (word, gap) = (Type::unsigned(64), Op::Binary(BinaryOp::AbsDiff, a, b));
                    let gap = push(&mut self.map, gap, Type::unsigned(ty.bits));
                    let gap = push(&mut self.map, Op::Unary(UnaryOp::Cast, gap), word);
                    let square = Op::Binary(BinaryOp::Wrapping(Arith::Mul), gap, gap);
                    let (square, rest) = (push(&mut self.map, square, word), self.any(word));
                    push(&mut self.map, Op::Binary(ADD, rest, square), word)
                }
                5 => {
                    let [a, b] = [(); 2].map(|()| self.any(Type::unsigned(13)));
                    let rare = push(&mut self.map, Op::Const(0x5a7), Type::unsigned(13));
                    let mixed =
                        push(&mut self.map, Op::Binary(BinaryOp::Xor, a, b), Type::unsigned(13));
                    let failed =
                        push(&mut self.map, Op::Binary(BinaryOp::Eq, mixed, rare), Type::BOOL);
                    self.sites += 1;
                    push(&mut self.map, Op::Check(failed, Site(self.sites)), Type::BOOL);
                    mixed
                }
                _ => {
                    let amount = Type::unsigned([2, 6, 70][self.random.usize(..3)]);
                    let amount = self.any(amount);
                    let all = all_operations(&mut self.map, [a, b], &[amount]);
                    all[self.random.usize(..all.len())]
                }
            };
            self.values.push(value);
        }
    }

    fn repeat(&mut self, depth: u32, first: [Value; 2]) -> Value {
        let (outside, ty) = (self.values.len(), self.map.ty(first[0]));
        let counter = push(&mut self.map, Op::Loop(self.random.u32(1..4)), Type::U32);
        let variables = first.map(|first| push(&mut self.map, Op::Carried(first), ty));
        self.values.extend([counter, variables[0], variables[1]]);
        self.block(depth + 1);
        let options = [variables[0], variables[1], self.any(ty), self.any(ty)];
        let next = [(); 2].map(|()| options[self.random.usize(..4)]);
        push(&mut self.map, Op::EndLoop(next.into()), Type::BOOL);
        self.values.truncate(outside);
        let [a, b] = variables.map(|variable| push(&mut self.map, Op::Final(variable), ty));
        self.values.push(a);
        b
    }

    /// Emits a digest of every value in scope.
    fn emit(&mut self) -> Value {
        let (when, key) = (self.any(Type::BOOL), self.any(Type::signed(5)));
        let factor = push(&mut self.map, Op::Const(0x9e37_79b9_7f4a_7c15), WIDE);
        let digest = self.values.clone().into_iter().fold(factor, |digest, value| {
            let value = push(&mut self.map, Op::Unary(UnaryOp::Cast, value), WIDE);
            let sum = push(&mut self.map, Op::Binary(ADD, digest, value), WIDE);
            push(&mut self.map, Op::Binary(BinaryOp::Wrapping(Arith::Mul), sum, factor), WIDE)
        });
        push(&mut self.map, Op::Emit(when, vec![key, digest]), Type::BOOL);
        digest
    }
}

fn rows(random: &mut Rng, types: &[Type], count: usize) -> Vec<Vec<u128>> {
    (0..count).map(|_| types.iter().map(|&ty| edge_value(random, ty)).collect()).collect()
}

fn check_kernels(seeds: std::ops::Range<u64>) -> usize {
    let faults = seeds.filter(|&seed| {
        let mut random = Rng::with_seed(seed);
        let types = [(); 4].map(|()| random_type(&mut random));
        let (map, values) = with_inputs(&types);
        let mut writer = Writer { map, random, values, sites: 0 };
        for _ in 0..3 {
            writer.block(0);
            writer.emit();
        }
        let job = summing(writer.map, vec![Type::signed(5)], vec![WIDE]);
        job.validate().unwrap();
        let count = if seed % 50 == 0 { 1500 } else { writer.random.usize(1..100) };
        println!("seed {seed}");
        agreed_by(&[Program::interpreted(&job)], &job, &rows(&mut writer.random, &types, count))
            .is_err()
    });
    faults.count()
}

#[test]
fn random_kernels() {
    assert!((1..100).contains(&check_kernels(0..400)));
}

#[test]
#[ignore = "takes a minute"]
fn many_random_kernels() {
    check_kernels(400..20_000);
}

/// A job whose rows are a key and then a value, which `reduce` combines as the front end would have it.
fn reducing(
    key: Type,
    value: &[Type],
    reduce: impl Fn(&mut Builder, &[Value], &[Value]) -> Vec<Value>,
) -> Job {
    let (mut map, mut build, row) =
        (Builder::default(), Builder::default(), [&[key], value].concat());
    let (pair, always) = (map.inputs(&row), map.truth(true));
    map.add(Op::Emit(always, pair), Type::BOOL);
    let (a, b) = (build.inputs(value), build.inputs(value));
    let result = reduce(&mut build, &a, &b);
    assemble(Splitter::Rows(row), &[key], &map.finish(vec![]), &build.finish(result)).0
}

/// With few keys the table is direct, and with a wide key it is hashed.
fn check_reduce(
    value: &[Type],
    reduce: impl Fn(&mut Builder, &[Value], &[Value]) -> Vec<Value>,
) -> Option<Vec<LeafRule>> {
    let jobs = [Type::unsigned(2), Type::unsigned(64)].map(|key| reducing(key, value, &reduce));
    for job in &jobs {
        let rows = rows(&mut Rng::with_seed(1), &job.map.inputs, 3000);
        agreed_by(&[Program::interpreted(job)], job, &rows).unwrap();
    }
    LeafRule::all_of(&jobs[0].reduce)
}

#[test]
fn plain_operations_are_applied_a_leaf_at_a_time() {
    use BinaryOp::{And, Max, Min, Or, Xor};
    for ty in [Type::U8, Type::signed(13), Type::signed(64), Type::unsigned(70), Type::signed(128)]
    {
        let each = |build: &mut Builder, a: &[Value], b: &[Value]| {
            let operations = [ADD, Min, Max, And, Or, Xor].into_iter().enumerate();
            operations.map(|(leaf, op)| build.binary(op, a[leaf], b[leaf])).collect()
        };
        assert_eq!(check_reduce(&[ty; 6], each).map(|rules| rules.len()), Some(6), "{ty}");
    }
}

#[test]
fn so_are_sums_that_can_overflow() {
    let checked_sum = |build: &mut Builder, a: &[Value], b: &[Value]| {
        let overflows = build.binary(BinaryOp::Overflows(Arith::Add), a[0], b[0]);
        build.add(Op::Check(overflows, Site(0)), Type::BOOL);
        vec![build.binary(BinaryOp::Exact(Arith::Add), a[0], b[0])]
    };
    for (ty, rules) in [
        (Type::U8, &[LeafRule::FlaggedAdd, LeafRule::Or][..]),
        (WIDE, &[LeafRule::FlaggedAdd, LeafRule::Or]),
        (Type::signed(64), &[LeafRule::Add]),
        (Type::signed(128), &[LeafRule::CountedAdd, LeafRule::Add]),
    ] {
        assert_eq!(check_reduce(&[ty], checked_sum).as_deref(), Some(rules), "{ty}");
    }
}

#[test]
fn a_pass_changes_to_native_code_midway() {
    let sum = |build: &mut Builder, a: &[Value], b: &[Value]| vec![build.binary(ADD, a[0], b[0])];
    for key in [Type::U8, Type::U32] {
        let job = reducing(key, &[Type::U32], sum);
        let records = Records { bytes: vec![1; 40_000], ..Records::default() };
        let per_chunk = (records.bytes.len() / Layout::packed(&job.map.inputs).bytes) as u32;
        let build_dir = BuildDir::private().unwrap().into();
        let program =
            Program::start(&job, Arrangement::Columns, build_dir, |it| panic!("{it}")).unwrap();
        assert!(!program.is_native());
        let mut native_chunks = 0;
        let chunks = std::iter::repeat(records).take_while(|_| {
            native_chunks += u32::from(program.is_native());
            native_chunks < 5
        });
        let allowance = allowance(2);
        let (totals, counts) =
            pass(&program, NO_TABLE, &allowance).run(chunks, Ok::<_, ()>).unwrap();
        assert!(counts.records > u64::from(4 * per_chunk));
        let total = |entry: &[u8], _: &_| u32::from_le_bytes(entry[8..12].try_into().unwrap());
        assert_eq!(entries(&totals, total), [(counts.records as u32).wrapping_mul(0x0101_0101)]);
    }
}

#[test]
fn any_other_reduce_runs_whole() {
    // The two largest values, which each depend on both leaves.
    let top_two = |build: &mut Builder, a: &[Value], b: &[Value]| {
        let mut all = [a, b].concat();
        for (high, low) in [(0, 1), (2, 3), (0, 2), (1, 3), (1, 2)] {
            [all[high], all[low]] =
                [BinaryOp::Max, BinaryOp::Min].map(|op| build.binary(op, all[high], all[low]));
        }
        all[..2].to_vec()
    };
    assert_eq!(check_reduce(&[Type::signed(40); 2], top_two), None);
}
