//! Writes a job's kernels as Rust. Nothing but numbers gets from the job into the source.
//!
//! A value lives in the narrowest native integer that holds it, extended by its sign. Nothing here
//! can panic, and even the results that the IR leaves unspecified are the interpreter's.

use gatefold_ir::{Arith, BinaryOp, Field, Job, Kernel, Op, Type, UnaryOp, Value};

use crate::shape::{Place, Shape};

const PRELUDE: &str = r#"#![no_std]
#![allow(warnings, arithmetic_overflow, unconditional_panic)]

#[link(name = "c")]
extern "C" {
    fn abort() -> !;
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe { abort() }
}

// The compiler's routines for 128-bit division refer to this. Nothing unwinds, so nothing calls it.
#[no_mangle]
extern "C" fn rust_eh_personality() {}

#[inline(always)]
unsafe fn load<const N: usize>(from: *const u8) -> u128 {
    let mut bytes = [0; 16];
    core::ptr::copy_nonoverlapping(from, bytes.as_mut_ptr(), N);
    u128::from_le_bytes(bytes)
}

#[inline(always)]
unsafe fn store<const N: usize>(to: *mut u8, pattern: u128) {
    core::ptr::copy_nonoverlapping(pattern.to_le_bytes().as_ptr(), to, N);
}
"#;

/// The source of a library with the two functions that `native` describes.
pub(crate) fn source(job: &Job, shape: &Shape) -> String {
    let (record_bytes, pair_bytes) = (shape.record.bytes, shape.pair.bytes);
    let record: Vec<String> = shape.record.fields.iter().map(|leaf| load("record", leaf)).collect();
    let map = statements(&job.map, &record, shape);
    let leaves = shape.accumulator_in_pair();
    let both = ["entry", "pair"].map(|item| leaves.iter().map(move |leaf| load(item, leaf)));
    let reduce = statements(&job.reduce, &both.into_iter().flatten().collect::<Vec<_>>(), shape);
    let results = store("entry", leaves, &job.reduce.outputs);
    format!(
        r#"{PRELUDE}
#[no_mangle]
pub unsafe extern "C" fn gatefold_map(
    records: *const u8, count: usize, table: *const u8, pairs: *mut u8, fault: *mut u32,
) -> usize {{
let mut filled = 0usize;
for index in 0..count {{
let record = records.add(index * {record_bytes});
{map}}}
filled
}}

#[no_mangle]
pub unsafe extern "C" fn gatefold_reduce(
    entries: *mut u8, entry_count: usize, pairs: *const u8, targets: *const u32, count: usize,
) {{
for index in 0..count {{
let target = *targets.add(index) as usize;
if target >= entry_count {{ continue; }}
let entry = entries.add(target * {pair_bytes});
let pair = pairs.add(index * {pair_bytes});
{reduce}{results}
}}
}}
"#
    )
}

/// The kernel's body, given an expression for each of its inputs.
fn statements(kernel: &Kernel, inputs: &[String], shape: &Shape) -> String {
    let mut code = String::new();
    let mut open_loops = Vec::new();
    for (value, node) in kernel.values() {
        let define = |result| format!("let {}: {} = {result};", name(value), node.ty.native());
        code += &match node.op {
            Op::Input(number) => define(inputs[number].clone()),
            Op::Const(pattern) => define(node.ty.number(pattern).to_string()),
            Op::Unary(op, a) => define(unary(op, kernel.ty(a), node.ty, &name(a))),
            Op::Binary(op, a, b) => define(binary(op, kernel.ty(a), &name(a), &name(b))),
            Op::Select(test, a, b) => {
                define(format!("if {} != 0 {{ {} }} else {{ {} }}", name(test), name(a), name(b)))
            }
            Op::Pick(index, ref options) => define(pick(kernel, node.ty, index, options)),
            Op::Load(memory, index) => {
                let Place { first, entries } = shape.memories[memory];
                let index = format!("({} as u128).min({entries}) as usize", name(index));
                define(load(&format!("table.add({index} * {})", first.bytes), &first))
            }
            Op::Final(carried) => define(name(carried)),
            Op::Loop(trips) => {
                let (variables, first) = loop_variables(kernel, value);
                let declared = list(variables.iter().map(|&v| format!("mut {}", name(v))));
                let (first, counter) = (list(first.into_iter().map(name)), name(value));
                open_loops.push(list(variables.into_iter().map(name)));
                format!("let ({declared}) = ({first});\nfor {counter} in 0..{trips}u32 {{")
            }
            Op::Carried(_) => continue,
            Op::EndLoop(ref next) => {
                let variables = open_loops.pop().expect("the kernel is valid");
                format!("({variables}) = ({});\n}}", list(next.iter().copied().map(name)))
            }
            Op::Check(failed, site) => {
                format!("if {} != 0 {{ *fault = {}; return usize::MAX; }}", name(failed), site.0)
            }
            // A pair is always written, and kept only if emitted: no branch depends on the data.
            Op::Emit(when, ref pair) => format!(
                "{{ let pair = pairs.add(filled); {} filled += {} as usize * {}; }}",
                store("pair", &shape.pair.fields, pair),
                name(when),
                shape.pair.bytes
            ),
        };
        code.push('\n');
    }
    code
}

/// The variables of the loop with this counter, and their first values.
fn loop_variables(kernel: &Kernel, counter: Value) -> (Vec<Value>, Vec<Value>) {
    let following = (counter.0 + 1..).map(Value);
    let carried = following.map_while(|value| match *kernel.op(value) {
        Op::Carried(first) => Some((value, first)),
        _ => None,
    });
    carried.unzip()
}

fn unary(op: UnaryOp, from: Type, to: Type, a: &str) -> String {
    match op {
        UnaryOp::Not => wrap(to, &format!("!{a}")),
        UnaryOp::Cast => wrap(to, &format!("{a} as {}", to.native())),
        UnaryOp::CountOnes => format!("{}.count_ones()", pattern(from, a)),
        UnaryOp::LeadingZeros => format!("{}.leading_zeros() - {}", pattern(from, a), spare(from)),
    }
}

/// `ty` is the first operand's type.
fn binary(op: BinaryOp, ty: Type, a: &str, b: &str) -> String {
    let verb = |op| match op {
        Arith::Add => "add",
        Arith::Sub => "sub",
        Arith::Mul => "mul",
    };
    let divide = |verb| format!("if {b} == 0 {{ 0 }} else {{ {a}.wrapping_{verb}({b}) }}");
    let last_bit = ty.native().bits - 1;
    let shift = |verb| {
        format!("if {b} as u128 > {last_bit} {{ 0 }} else {{ {a}.wrapping_{verb}({b} as u32) }}")
    };
    match op {
        BinaryOp::Wrapping(op) | BinaryOp::Exact(op) => {
            wrap(ty, &format!("{a}.wrapping_{}({b})", verb(op)))
        }
        BinaryOp::Overflows(op) => format!(
            "{{ let (low, over) = {a}.overflowing_{}({b}); (over | ({} != low)) as u8 }}",
            verb(op),
            wrap(ty, "low")
        ),
        BinaryOp::Div => wrap(ty, &divide("div")),
        BinaryOp::Rem => divide("rem"),
        BinaryOp::AbsDiff => format!("{a}.abs_diff({b})"),
        BinaryOp::And => format!("{a} & {b}"),
        BinaryOp::Or => format!("{a} | {b}"),
        BinaryOp::Xor => format!("{a} ^ {b}"),
        BinaryOp::Shl => wrap(ty, &shift("shl")),
        BinaryOp::Shr if ty.signed => {
            format!("{a}.wrapping_shr(({b} as u128).min({last_bit}) as u32)")
        }
        BinaryOp::Shr => shift("shr"),
        BinaryOp::Eq => format!("({a} == {b}) as u8"),
        BinaryOp::Lt => format!("({a} < {b}) as u8"),
        BinaryOp::Min => format!("{a}.min({b})"),
        BinaryOp::Max => format!("{a}.max({b})"),
    }
}

fn pick(kernel: &Kernel, ty: Type, index: Value, options: &[Value]) -> String {
    let index = format!("({} as u128).min({}) as usize", name(index), options.len() - 1);
    let constant = |&option: &Value| match *kernel.op(option) {
        Op::Const(pattern) => Some(ty.number(pattern).to_string()),
        _ => None,
    };
    match options.iter().map(constant).collect::<Option<Vec<_>>>() {
        Some(numbers) => format!(
            "{{ static OPTIONS: [{}; {}] = [{}]; *OPTIONS.get_unchecked({index}) }}",
            ty.native(),
            options.len(),
            list(numbers)
        ),
        None => format!("*[{}].get_unchecked({index})", list(options.iter().copied().map(name))),
    }
}

fn load(item: &str, &Field { offset, bytes, ty }: &Field) -> String {
    wrap(ty, &format!("load::<{bytes}>({item}.add({offset})) as {}", ty.native()))
}

fn store(item: &str, fields: &[Field], values: &[Value]) -> String {
    let store = |(&Field { offset, bytes, ty }, &value)| {
        format!("store::<{bytes}>({item}.add({offset}), {} as u128);", pattern(ty, &name(value)))
    };
    fields.iter().zip(values).map(store).collect::<Vec<_>>().join(" ")
}

/// Wraps a native integer into `ty`.
fn wrap(ty: Type, native: &str) -> String {
    match spare(ty) {
        0 => format!("({native})"),
        spare if ty.signed => format!("(({native}) << {spare} >> {spare})"),
        _ => format!("(({native}) & {})", ty.mask()),
    }
}

/// A value's bits as an unsigned integer, without the extended sign.
fn pattern(ty: Type, value: &str) -> String {
    let unsigned = Type::unsigned(ty.bits);
    wrap(unsigned, &format!("{value} as {}", unsigned.native()))
}

/// How many bits of its native integer a type leaves over.
fn spare(ty: Type) -> u32 {
    ty.native().bits - ty.bits
}

fn name(value: Value) -> String {
    format!("v{}", value.0)
}

/// Each item with a comma after it, which makes a tuple even of one.
fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().map(|item| item + ", ").collect()
}
