//! Generated code against the IR's interpreter. Kernels are written node by node here, since the
//! builder would simplify away what is to be tested.

use std::collections::BTreeMap;

use gatefold_cpu::{Error, Program};
use gatefold_ir::{
    Arith, BinaryOp, Interpreter, Job, Kernel, Layout, Node, Op, Records, Site, Splitter, Type,
    UnaryOp, Value,
};

use crate::{NO_TABLE, allowance, arrangements, entries, pass, programs};

pub const ADD: BinaryOp = BinaryOp::Wrapping(Arith::Add);
const WIDE: Type = Type::unsigned(128);

pub fn push(kernel: &mut Kernel, op: Op, ty: Type) -> Value {
    kernel.nodes.push(Node { op, ty });
    Value(kernel.nodes.len() as u32 - 1)
}

pub fn with_inputs(types: &[Type]) -> (Kernel, Vec<Value>) {
    let mut kernel = Kernel { inputs: types.to_vec(), ..Kernel::default() };
    let inputs = types.iter().enumerate().map(|(at, &ty)| push(&mut kernel, Op::Input(at), ty));
    let inputs = inputs.collect();
    (kernel, inputs)
}

/// A job whose values are added, leaf by leaf.
pub fn summing(map: Kernel, key: Vec<Type>, accumulator: Vec<Type>) -> Job {
    let (mut reduce, inputs) = with_inputs(&accumulator.repeat(2));
    let (a, b) = inputs.split_at(accumulator.len());
    for ((&a, &b), &ty) in a.iter().zip(b).zip(&accumulator) {
        let sum = push(&mut reduce, Op::Binary(ADD, a, b), ty);
        reduce.outputs.push(sum);
    }
    let (splitter, finalize) = (Splitter::Rows(map.inputs.clone()), with_inputs(&accumulator).0);
    Job {
        splitter,
        wants_origin: false,
        tables: Vec::new(),
        local_keys: false,
        key,
        accumulator,
        map,
        reduce,
        finalize,
    }
}

pub type Results = Result<BTreeMap<Vec<u8>, Vec<u8>>, Site>;

fn bytes(layout: Layout, leaves: &[u128]) -> Vec<u8> {
    let mut item = vec![0; layout.bytes];
    layout.write(&mut item, leaves.iter().copied());
    item
}

fn reference(job: &Job, rows: &[Vec<u128>]) -> Results {
    let (mut map, mut reduce) = (Interpreter::new(&job.map), Interpreter::new(&job.reduce));
    let mut totals = BTreeMap::<Vec<u8>, Vec<u128>>::new();
    for row in rows {
        map.run(row, |pair| {
            let (key, value) = pair.split_at(job.key.len());
            (totals.entry(bytes(Layout::native(&job.key), key)))
                .and_modify(|held| *held = reduce.call(&[held, value].concat()).unwrap().to_vec())
                .or_insert_with(|| value.to_vec());
        })?;
    }
    let native = |value: Vec<u128>| bytes(Layout::native(&job.accumulator), &value);
    Ok(totals.into_iter().map(|(key, value)| (key, native(value))).collect())
}

/// Returns the results, on which the reference, native code for packed rows and the interpreter agree.
pub fn agreed(job: &Job, rows: &[Vec<u128>]) -> Results {
    agreed_by(&[Program::compile(job).unwrap(), Program::interpreted(job)], job, rows)
}

/// The same for these programs, each of which gets the rows in both arrangements.
pub fn agreed_by(programs: &[Program], job: &Job, rows: &[Vec<u128>]) -> Results {
    let expected = reference(job, rows);
    let packed = rows.iter().flat_map(|row| bytes(Layout::packed(&job.map.inputs), row));
    let records = Records { bytes: packed.collect(), ..Records::default() };
    for program in programs {
        for input in arrangements(job, &records) {
            let found = match pass(program, NO_TABLE, &allowance(1))
                .run([input].into_iter(), Ok::<_, ()>)
            {
                Ok((totals, _)) => {
                    let key = Layout::native(&job.key).bytes;
                    let split =
                        |entry: &[u8], _: &_| (entry[..key].to_vec(), entry[key..].to_vec());
                    let by_key = BTreeMap::from_iter(entries(&totals, split));
                    assert_eq!(by_key.len() as u64, totals.len());
                    Ok(by_key)
                }
                Err(Error::Fault(site)) => Err(site),
                Err(other) => panic!("{other:?}"),
            };
            assert!(found == expected, "they differ on inputs of {:?}", job.map.inputs);
        }
    }
    expected
}

pub fn edge_value(random: &mut fastrand::Rng, ty: Type) -> u128 {
    let near = match random.u8(..6) {
        0 => 0,
        1 => 1 << (ty.bits - 1),
        2 => 1 << random.u32(..ty.bits),
        3 => 1 << (ty.bits / 2),
        4 => random.u128(..=130),
        _ => random.u128(..),
    };
    let near = if random.bool() { near } else { near.wrapping_neg() };
    near.wrapping_add_signed(random.i128(-1..=1)) & ty.mask()
}

/// Every operation on two values of one type.
pub fn all_operations(map: &mut Kernel, [a, b]: [Value; 2], amounts: &[Value]) -> Vec<Value> {
    use BinaryOp::*;
    let ty = map.ty(a);
    let arithmetic = [Arith::Add, Arith::Sub, Arith::Mul].into_iter();
    let binary = (arithmetic.flat_map(|op| [Wrapping(op), Exact(op), Overflows(op)]))
        .chain([Div, Rem, AbsDiff, And, Or, Xor, Eq, Lt, Min, Max]);
    let mut nodes: Vec<_> = binary.map(|op| (Op::Binary(op, a, b), op.result(ty))).collect();
    let less = push(map, Op::Binary(Lt, a, b), Type::BOOL);
    let constants = [ty.mask(), 0, 1 << (ty.bits - 1)].map(|bits| push(map, Op::Const(bits), ty));
    nodes.extend([
        (Op::Select(less, b, constants[2]), ty),
        (Op::Unary(UnaryOp::Not, a), ty),
        (Op::Unary(UnaryOp::CountOnes, a), Type::U32),
        (Op::Unary(UnaryOp::LeadingZeros, a), Type::U32),
    ]);
    nodes.extend(constants.map(|divisor| (Op::Binary(Div, a, divisor), ty)));
    for &amount in amounts {
        nodes.extend([Shl, Shr].map(|op| (Op::Binary(op, a, amount), ty)));
        let options = [constants.to_vec(), vec![a, constants[0], b]];
        nodes.extend(options.map(|options| (Op::Pick(amount, options), ty)));
    }
    let targets = [Type::BOOL, Type::signed(5), Type::unsigned(40), Type::signed(100)];
    nodes.extend(targets.map(|target| (Op::Unary(UnaryOp::Cast, a), target)));
    let result = |(op, ty): (Op, Type)| {
        // What the IR leaves unspecified is selected away, as the front end must.
        let is_unspecified = match op {
            Op::Binary(Exact(op), a, b) => Op::Binary(Overflows(op), a, b),
            Op::Binary(Div | Rem, _, divisor) => Op::Binary(Eq, divisor, constants[1]),
            _ => return push(map, op, ty),
        };
        let (test, result) = (push(map, is_unspecified, Type::BOOL), push(map, op, ty));
        push(map, Op::Select(test, constants[1], result), ty)
    };
    nodes.into_iter().map(result).collect()
}

fn check_width(bits: u32) {
    let (unsigned, signed) = (Type::unsigned(bits), Type::signed(bits));
    let types = [unsigned, unsigned, signed, signed, Type::unsigned(3), WIDE, Type::U32];
    let (mut map, inputs) = with_inputs(&types);
    let mut results = all_operations(&mut map, [inputs[0], inputs[1]], &inputs[4..6]);
    results.extend(all_operations(&mut map, [inputs[2], inputs[3]], &inputs[4..6]));
    // Storing masks a value, so only widening shows whether its spare bits were right.
    let widened = results.iter().map(|&v| push(&mut map, Op::Unary(UnaryOp::Cast, v), WIDE));
    let key: Vec<Value> = widened.chain([inputs[6]]).collect();
    let always = push(&mut map, Op::Const(1), Type::BOOL);
    for value in [[inputs[0], inputs[2]], [inputs[1], inputs[3]]] {
        push(&mut map, Op::Emit(always, [&key[..], &value].concat()), Type::BOOL);
    }
    let key = key.iter().map(|&leaf| map.ty(leaf)).collect();
    let mut random = fastrand::Rng::with_seed(bits.into());
    let row =
        |number| types[..6].iter().map(|&ty| edge_value(&mut random, ty)).chain([number]).collect();
    let rows: Vec<Vec<u128>> = (0..3000).map(row).collect();
    assert_eq!(agreed(&summing(map, key, vec![unsigned, signed]), &rows).unwrap().len(), 3000);
}

#[test]
fn every_operation_at_native_and_odd_widths() {
    [1, 2, 7, 8, 13, 16, 24, 32, 33, 64, 65, 127, 128].into_iter().for_each(check_width);
}

#[test]
#[ignore = "compiles 128 libraries"]
fn every_operation_at_every_width() {
    (1..=128).for_each(check_width);
}

#[test]
fn nested_loops_swap_variables_emit_and_fault() {
    let (mut map, inputs) = with_inputs(&[Type::U32; 2]);
    let kernel = &mut map;
    let outer = push(kernel, Op::Loop(5), Type::U32);
    let [a, b] = [0, 1].map(|at| push(kernel, Op::Carried(inputs[at]), Type::U32));
    let sum = push(kernel, Op::Binary(ADD, a, b), Type::U32);
    let inner = push(kernel, Op::Loop(3), Type::U32);
    let below = push(kernel, Op::Binary(BinaryOp::Lt, inner, outer), Type::BOOL);
    push(kernel, Op::Emit(below, vec![outer, b]), Type::BOOL);
    push(kernel, Op::EndLoop(vec![]), Type::BOOL);
    push(kernel, Op::EndLoop(vec![sum, a]), Type::BOOL);
    let last = push(kernel, Op::Final(a), Type::U32);
    for (value, site) in [(80, Site(7)), (50, Site(9))] {
        let value = push(kernel, Op::Const(value), Type::U32);
        let failed = push(kernel, Op::Binary(BinaryOp::Eq, last, value), Type::BOOL);
        push(kernel, Op::Check(failed, site), Type::BOOL);
    }
    let job = summing(map, vec![Type::U32], vec![Type::U32]);

    let totals = agreed(&job, &[vec![1, 1]]).unwrap();
    let totals: Vec<_> = totals.iter().map(|(key, total)| (key[0], total[0])).collect();
    assert_eq!(totals, [(1, 1), (2, 2 * 2), (3, 3 * 3), (4, 3 * 5)]);
    assert_eq!(agreed(&job, &[vec![1, 1], vec![0, 10], vec![10, 0]]), Err(Site(9)));
    assert_eq!(agreed(&job, &[vec![10, 0], vec![0, 10]]), Err(Site(7)));
}

#[test]
fn keys_of_every_size_in_a_growing_table() {
    let mut random = fastrand::Rng::with_seed(2);
    for leaves in 0..=5 {
        let types = vec![Type::unsigned(64); leaves + 1];
        let (mut map, inputs) = with_inputs(&types);
        let always = push(&mut map, Op::Const(1), Type::BOOL);
        push(&mut map, Op::Emit(always, inputs), Type::BOOL);
        let choices = [1, 4096, 64, 16, 8, 5][leaves];
        let row = |_| types.iter().map(|_| random.u128(..choices) << 40).collect();
        let rows: Vec<Vec<u128>> = (0..60_000).map(row).collect();
        let totals = agreed(&summing(map, types[1..].to_vec(), vec![types[0]]), &rows).unwrap();
        assert_eq!(totals.len() as u128, choices.pow(leaves as u32));
    }
}

#[test]
fn leaves_of_every_width_are_loaded_from_columns() {
    let types = Vec::from_iter((1..=128).map(|bits| Type { bits, signed: bits % 3 == 0 }));
    let (mut map, inputs) = with_inputs(&types);
    let widened = inputs.iter().map(|&leaf| push(&mut map, Op::Unary(UnaryOp::Cast, leaf), WIDE));
    let (key, always) = (widened.collect(), push(&mut map, Op::Const(1), Type::BOOL));
    push(&mut map, Op::Emit(always, key), Type::BOOL);
    let (job, mut random) = (summing(map, vec![WIDE; 128], vec![]), fastrand::Rng::with_seed(3));
    let row = |_| types.iter().map(|&ty| edge_value(&mut random, ty)).collect();
    let rows = Vec::from_iter((0..100).map(row));
    assert_eq!(agreed_by(&programs(&job), &job, &rows).unwrap().len(), 100);
}

#[test]
fn a_long_array_is_indexed_in_a_packed_row() {
    for (length, reads_columns) in [(16, true), (17, false)] {
        let (mut map, inputs) = with_inputs(&vec![Type::U8; length]);
        let item = push(&mut map, Op::Pick(inputs[0], inputs), Type::U8);
        let always = push(&mut map, Op::Const(1), Type::BOOL);
        push(&mut map, Op::Emit(always, vec![item]), Type::BOOL);
        let job = summing(map, vec![Type::U8], vec![]);
        let programs @ [packed, columns, _] = &programs(&job);
        assert_eq!(packed.source() != columns.source(), reads_columns);
        let row = |first| Vec::from_iter([first].into_iter().chain(101..).take(length));
        assert_eq!(agreed_by(programs, &job, &Vec::from_iter((0..16).map(row))).unwrap().len(), 16);
    }
}

#[test]
fn records_that_fail_a_condition_are_skipped_but_no_fault_is() {
    const WORD: Type = Type::unsigned(64);
    for checks_first in [false, true] {
        let (mut map, inputs) = with_inputs(&[Type::U8, Type::U8, WIDE]);
        let compare = |map: &mut Kernel, op, input: usize, number| {
            let number = push(map, Op::Const(number), Type::U8);
            push(map, Op::Binary(op, inputs[input], number), Type::BOOL)
        };
        let both = |map: &mut Kernel, a, b| push(map, Op::Binary(BinaryOp::And, a, b), Type::BOOL);
        let work = |map: &mut Kernel, first| {
            (0..20).fold(first, |sum, _| push(map, Op::Binary(ADD, sum, inputs[2]), WIDE))
        };
        let is_rare = compare(&mut map, BinaryOp::Eq, 1, 255);
        if checks_first {
            push(&mut map, Op::Check(is_rare, Site(0)), Type::BOOL);
        }
        let outer = compare(&mut map, BinaryOp::Lt, 0, 100);
        let (sum, fails) = (work(&mut map, inputs[2]), both(&mut map, outer, is_rare));
        push(&mut map, Op::Check(fails, Site(1)), Type::BOOL);
        let inner = compare(&mut map, BinaryOp::Lt, 1, 100);
        let (when, sum) = (both(&mut map, outer, inner), work(&mut map, sum));
        let low = push(&mut map, Op::Unary(UnaryOp::Cast, sum), WORD);
        push(&mut map, Op::Emit(when, vec![inputs[0], low]), Type::BOOL);

        let job = summing(map, vec![Type::U8], vec![WORD]);
        let programs = programs(&job);
        let mut rows = Vec::from_iter((0..333).map(|at| vec![at * 7 % 256, at * 11 % 255, at]));
        assert!(agreed_by(&programs, &job, &rows).unwrap().len() > 20);
        rows.push(vec![200, 255, 0]);
        assert_eq!(agreed_by(&programs, &job, &rows).err(), checks_first.then_some(Site(0)));
        rows.push(vec![0, 255, 0]);
        assert_eq!(agreed_by(&programs, &job, &rows), Err(Site(u32::from(!checks_first))));
    }
}

#[test]
fn a_map_may_emit_nothing() {
    let job = summing(with_inputs(&[Type::U8]).0, vec![Type::U8], vec![]);
    assert_eq!(agreed(&job, &[vec![1], vec![2]]), Ok(BTreeMap::new()));
}

#[test]
fn an_invalid_job_is_not_compiled() {
    let mut job = summing(with_inputs(&[Type::U8]).0, vec![Type::U8], vec![]);
    job.splitter = Splitter::Rows(vec![Type::U32]);
    let error = Program::compile(&job).err().unwrap().to_string();
    assert!(error.contains("map takes a record"), "{error}");
}
