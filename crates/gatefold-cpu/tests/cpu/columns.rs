//! Kernels with enough work to be written by column, and keys few enough for a direct table.

use gatefold_ir::{Arith, BinaryOp, Kernel, Op, Site, Type, UnaryOp, Value};

use crate::native::{
    ADD, agreed, agreed_by, all_operations, edge_value, push, summing, with_inputs,
};
use crate::programs;

pub const WORD: Type = Type::unsigned(64);

/// One word that depends on every bit of these values.
pub fn digest(map: &mut Kernel, values: &[Value]) -> Value {
    let odd = push(map, Op::Const(0x9e37_79b9_7f4a_7c15), WORD);
    values.iter().fold(odd, |digest, &value| {
        let value = push(map, Op::Unary(UnaryOp::Cast, value), WORD);
        let spread = push(map, Op::Binary(BinaryOp::Wrapping(Arith::Mul), digest, odd), WORD);
        push(map, Op::Binary(ADD, spread, value), WORD)
    })
}

#[test]
fn every_operation_on_columns() {
    for bits in [1, 8, 13, 32, 47, 64] {
        let (unsigned, signed) = (Type::unsigned(bits), Type::signed(bits));
        let types = [unsigned, unsigned, signed, signed, Type::unsigned(7), Type::signed(3)];
        let (mut map, inputs) = with_inputs(&types);
        let mut results = all_operations(&mut map, [inputs[0], inputs[1]], &inputs[4..5]);
        results.extend(all_operations(&mut map, [inputs[2], inputs[3]], &inputs[4..5]));
        // A cast to more than 64 bits would keep the kernel from columns.
        for &wide in Vec::from_iter(results.iter().filter(|&&it| map.ty(it).bits > 64)) {
            map.nodes[wide.index()].ty = Type::signed(50);
        }
        // The results reach the loop's body through columns.
        results.insert(0, push(&mut map, Op::Loop(2), Type::U32));
        let (value, always) =
            (digest(&mut map, &results), push(&mut map, Op::Const(1), Type::BOOL));
        push(&mut map, Op::Emit(always, vec![inputs[5], inputs[4], value]), Type::BOOL);
        push(&mut map, Op::EndLoop(vec![]), Type::BOOL);
        let mut random = fastrand::Rng::with_seed(bits.into());
        let row = |_| types.iter().map(|&ty| edge_value(&mut random, ty)).collect();
        let rows: Vec<Vec<u128>> = (0..3001).map(row).collect();
        assert!(
            agreed(&summing(map, vec![types[5], types[4]], vec![WORD]), &rows).unwrap().len() > 99
        );
    }
}

#[test]
fn loops_swap_and_emit_their_variables_and_the_earliest_record_faults() {
    let (mut map, inputs) = with_inputs(&[WORD; 2]);
    let kernel = &mut map;
    let outer = push(kernel, Op::Loop(5), Type::U32);
    let [a, b] = [0, 1].map(|at| push(kernel, Op::Carried(inputs[at]), WORD));
    let inner = push(kernel, Op::Loop(40), Type::U32);
    let mixed = push(kernel, Op::Carried(a), WORD);
    let next = digest(kernel, &[mixed, inner, b]);
    push(kernel, Op::EndLoop(vec![next]), Type::BOOL);
    let mixed = push(kernel, Op::Final(mixed), WORD);
    let below = push(kernel, Op::Binary(BinaryOp::Lt, a, b), Type::BOOL);
    push(kernel, Op::Emit(below, vec![outer, b]), Type::BOOL);
    push(kernel, Op::EndLoop(vec![mixed, a]), Type::BOOL);
    for (input, site) in [(1, Site(7)), (0, Site(0))] {
        let zero = push(kernel, Op::Const(0), WORD);
        let failed = push(kernel, Op::Binary(BinaryOp::Eq, inputs[input], zero), Type::BOOL);
        push(kernel, Op::Check(failed, site), Type::BOOL);
    }
    let job = summing(map, vec![Type::U32], vec![WORD]);

    let programs = programs(&job);
    let agreed = |job, rows: &[Vec<u128>]| agreed_by(&programs, job, rows);

    let rows = Vec::from_iter((1..700).map(|row| vec![row, 1000 - row]));
    // On the second trip `a` is a digest and `b` is small, so nothing is emitted.
    assert_eq!(agreed(&job, &rows).unwrap().len(), 4);
    assert_eq!(agreed(&job, &[&rows[..], &[vec![0, 1], vec![1, 0]]].concat()), Err(Site(0)));
    assert_eq!(agreed(&job, &[vec![0, 0]]), Err(Site(7)));
}

#[test]
fn only_the_rows_that_pass_a_guard_emit_or_fault_however_few_they_are() {
    let (mut map, inputs) = with_inputs(&[Type::U32, WORD]);
    let kernel = &mut map;
    let limit = push(kernel, Op::Const(50), Type::U32);
    let passes = push(kernel, Op::Binary(BinaryOp::Lt, inputs[0], limit), Type::BOOL);
    let value = digest(kernel, &[inputs[1]; 8]);
    for (bad, site) in [(0, Site(0)), (1, Site(1))] {
        let bad = push(kernel, Op::Const(bad), WORD);
        let is_bad = push(kernel, Op::Binary(BinaryOp::Eq, inputs[1], bad), Type::BOOL);
        let failed = push(kernel, Op::Binary(BinaryOp::And, passes, is_bad), Type::BOOL);
        push(kernel, Op::Check(failed, site), Type::BOOL);
    }
    push(kernel, Op::Emit(passes, vec![inputs[0], value]), Type::BOOL);
    let job = summing(map, vec![Type::U32], vec![WORD]);
    let programs = programs(&job);
    for keys in [50, 190, 1000] {
        let mut rows = Vec::from_iter((0..20_000).map(|row| vec![row * 7 % keys, row + 2]));
        rows[5000] = vec![50, 0];
        assert_eq!(agreed_by(&programs, &job, &rows).unwrap().len(), 50);
        (rows[18_000], rows[18_001]) = (vec![49, 1], vec![0, 0]);
        assert_eq!(agreed_by(&programs, &job, &rows), Err(Site(1)));
    }
    assert!(agreed_by(&programs, &job, &vec![vec![50, 0]; 100]).unwrap().is_empty());
}

#[test]
fn a_direct_table_keeps_a_key_whose_total_is_zero() {
    // Only a count that cannot wrap shows that its slot is taken.
    for (count, term, rows) in
        [(Type::U8, 1, 256), (Type::unsigned(48), 0, 3), (Type::unsigned(48), 1, 3)]
    {
        let (mut map, inputs) = with_inputs(&[Type::signed(8)]);
        let (always, term) =
            (push(&mut map, Op::Const(1), Type::BOOL), push(&mut map, Op::Const(term), count));
        push(&mut map, Op::Emit(always, vec![inputs[0], term]), Type::BOOL);
        let rows = [vec![vec![0x80]; rows], vec![vec![0x7f]]].concat();
        assert_eq!(
            agreed(&summing(map, vec![Type::signed(8)], vec![count]), &rows).unwrap().len(),
            2
        );
    }
}

#[test]
fn counts_in_a_large_direct_table_carry() {
    let (key, count) = (Type::unsigned(17), Type::unsigned(48));
    let (mut map, inputs) = with_inputs(&[key]);
    let [always, one] = [Type::BOOL, count].map(|ty| push(&mut map, Op::Const(1), ty));
    push(&mut map, Op::Emit(always, vec![inputs[0], one]), Type::BOOL);
    let times = [(0, 255), (9, 256), (70_000, 257), (key.mask(), 65_536)];
    let rows = times.map(|(key, times)| vec![vec![key]; times]).concat();
    assert_eq!(agreed(&summing(map, vec![key], vec![count]), &rows).unwrap().len(), 4);
}

#[test]
fn squared_distances_to_what_no_record_changes() {
    for ty in [
        Type::unsigned(16),
        Type::unsigned(24),
        Type::signed(30),
        Type::unsigned(30),
        Type::unsigned(31),
        Type::U32,
    ] {
        let (mut map, point) = with_inputs(&[ty; 4]);
        let mut random = fastrand::Rng::with_seed(ty.bits.into());
        let mut distance = |map: &mut Kernel, centre: usize| {
            let squares = point[..1 + centre % 4].iter().map(|&x| {
                let c = push(map, Op::Const(edge_value(&mut random, ty)), ty);
                let gap = push(map, Op::Binary(BinaryOp::AbsDiff, c, x), Type::unsigned(ty.bits));
                let gap = push(map, Op::Unary(UnaryOp::Cast, gap), WORD);
                push(map, Op::Binary(BinaryOp::Wrapping(Arith::Mul), gap, gap), WORD)
            });
            let squares = Vec::from_iter(squares).into_iter();
            squares.reduce(|a, b| push(map, Op::Binary(ADD, a, b), WORD)).unwrap()
        };
        let distances = Vec::from_iter((0..12).map(|centre| distance(&mut map, centre)));
        let (key, always) =
            (digest(&mut map, &distances), push(&mut map, Op::Const(1), Type::BOOL));
        push(&mut map, Op::Emit(always, vec![key]), Type::BOOL);
        let rows =
            Vec::from_iter((0..500).map(|_| [ty; 4].map(|ty| edge_value(&mut random, ty)).into()));
        assert!(agreed(&summing(map, vec![WORD], vec![]), &rows).unwrap().len() > 400);
    }
}

#[test]
fn sums_of_products_are_exact_whether_or_not_floats_hold_them() {
    let (signed, unsigned) = (Type::signed, Type::unsigned);
    // Sixteen products of 24 bits just fit a float, and four of 25.
    for ty in [unsigned(24), unsigned(25), signed(25), signed(27), signed(32), Type::U32] {
        let (mut map, inputs) = with_inputs(&[ty; 3]);
        let wide = Type { bits: 64, ..ty };
        let factors = inputs.iter().map(|&x| push(&mut map, Op::Unary(UnaryOp::Cast, x), wide));
        let mut factors = Vec::from_iter(factors);
        // The loop's body finds these in columns.
        let counter = push(&mut map, Op::Loop(2), Type::U32);
        let counter = push(&mut map, Op::Unary(UnaryOp::Cast, counter), wide);
        factors[0] = push(&mut map, Op::Binary(BinaryOp::Xor, factors[0], counter), wide);
        let mut sum = factors[1];
        for term in 0..40 {
            let times = Op::Binary(BinaryOp::Wrapping(Arith::Mul), factors[0], factors[term % 3]);
            let product = push(&mut map, times, wide);
            sum = push(&mut map, Op::Binary(ADD, sum, product), wide);
        }
        let always = push(&mut map, Op::Const(1), Type::BOOL);
        push(&mut map, Op::Emit(always, vec![sum]), Type::BOOL);
        push(&mut map, Op::EndLoop(vec![]), Type::BOOL);
        let mut random = fastrand::Rng::with_seed(ty.bits.into());
        let row = |_| [ty; 3].map(|ty| edge_value(&mut random, ty)).into();
        let rows = Vec::from_iter((0..1000).map(row));
        assert!(agreed(&summing(map, vec![wide], vec![]), &rows).unwrap().len() > 400);
    }
}

#[test]
fn a_sum_too_long_to_fuse_whole_is_exact() {
    let (mut map, inputs) = with_inputs(&[Type::unsigned(8); 3]);
    let factors = inputs.iter().map(|&x| push(&mut map, Op::Unary(UnaryOp::Cast, x), WORD));
    let factors = Vec::from_iter(factors);
    let sum = (0..2000).fold(factors[1], |sum, term| {
        let times = Op::Binary(BinaryOp::Wrapping(Arith::Mul), factors[0], factors[term % 3]);
        let product = push(&mut map, times, WORD);
        push(&mut map, Op::Binary(ADD, sum, product), WORD)
    });
    let always = push(&mut map, Op::Const(1), Type::BOOL);
    push(&mut map, Op::Emit(always, vec![sum]), Type::BOOL);
    let rows = Vec::from_iter((0..256).map(|x| vec![x, 255 - x, x / 2]));
    assert!(agreed(&summing(map, vec![WORD], vec![]), &rows).unwrap().len() > 200);
}
