//! Writes the nodes that only compute.
//!
//! A value lives in the narrowest native integer that holds it, extended by its sign. Nothing here
//! can panic, and even the results that the IR leaves unspecified are the interpreter's.

use gatefold_ir::{Arith, BinaryOp, Field, Kernel, Op, Type, UnaryOp, Value};

use super::floats;
use crate::shape::{Place, Shape};

/// The statement that gives a value its name.
pub(super) fn define(kernel: &Kernel, value: Value, expression: &str) -> String {
    format!("let {}: {} = {expression};\n", name(value), kernel.ty(value).native())
}

/// A value from the names of its operands, unless it is an input, an effect or a part of a loop.
pub(super) fn expression(kernel: &Kernel, value: Value, shape: &Shape) -> Option<String> {
    let ty = kernel.ty(value);
    Some(match *kernel.op(value) {
        Op::Const(pattern) => ty.number(pattern).to_string(),
        Op::Unary(op, a) => unary(op, kernel.ty(a), ty, &name(a)),
        Op::Binary(op, a, b) => binary(op, kernel.ty(a), &name(a), &name(b)),
        Op::Select(test, a, b) => {
            format!("if {} != 0 {{ {} }} else {{ {} }}", name(test), name(a), name(b))
        }
        Op::Pick(index, ref options) => pick(kernel, ty, index, options),
        Op::Load(memory, index) => {
            let Place { first, entries } = shape.memories[memory];
            let index = format!("({} as u128).min({entries}) as usize", name(index));
            load(&format!("table.add({index} * {})", first.bytes), &first)
        }
        Op::Final(carried) => name(carried),
        _ => return None,
    })
}

/// The variables of the loop with this counter, and their first values.
pub(super) fn loop_variables(kernel: &Kernel, counter: Value) -> (Vec<Value>, Vec<Value>) {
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
        UnaryOp::Float(op) => floats::unary(op, from, to, a),
    }
}

/// `ty` is the first operand's type.
fn binary(op: BinaryOp, ty: Type, a: &str, b: &str) -> String {
    let verb = |op| match op {
        Arith::Add => "add",
        Arith::Sub => "sub",
        Arith::Mul => "mul",
    };
    let divide = |verb| {
        // Dividing 128 bits is a slow call, and most products of decimals fit 64.
        let narrow = (ty.bits > 64).then(|| {
            format!("if ({a} | {b}) >> 64 == 0 {{ ({a} as u64).wrapping_{verb}({b} as u64) as {} }} else", ty.native())
        });
        let narrow = narrow.unwrap_or_default();
        format!("if {b} == 0 {{ 0 }} else {narrow} {{ {a}.wrapping_{verb}({b}) }}")
    };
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
        BinaryOp::Float(op) => floats::binary(op, ty, a, b),
    }
}

fn pick(kernel: &Kernel, ty: Type, index: Value, options: &[Value]) -> String {
    let Some(numbers) = constants(kernel, options) else {
        return pick_from(&array(options), index, options);
    };
    let declared =
        format!("static OPTIONS: [{}; {}] = [{}];", ty.native(), options.len(), list(numbers));
    format!("{{ {declared} {} }}", pick_from("OPTIONS", index, options))
}

/// The numbers that the values stand for, if all are constants.
pub(super) fn constants(kernel: &Kernel, values: &[Value]) -> Option<Vec<String>> {
    let constant = |&value: &Value| match *kernel.op(value) {
        Op::Const(pattern) => Some(kernel.ty(value).number(pattern).to_string()),
        _ => None,
    };
    values.iter().map(constant).collect()
}

pub(super) fn array(values: &[Value]) -> String {
    format!("[{}]", list(values.iter().copied().map(name)))
}

/// One of the options, which this array holds.
pub(super) fn pick_from(array: &str, index: Value, options: &[Value]) -> String {
    format!("*{array}.get_unchecked(({} as u128).min({}) as usize)", name(index), options.len() - 1)
}

pub(super) fn load(item: &str, &Field { offset, bytes, ty }: &Field) -> String {
    wrap(ty, &format!("load::<{bytes}>({item}.add({offset})) as {}", ty.native()))
}

pub(super) fn store(item: &str, fields: &[Field], values: &[Value]) -> String {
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
pub(super) fn pattern(ty: Type, value: &str) -> String {
    let unsigned = Type::unsigned(ty.bits);
    wrap(unsigned, &format!("{value} as {}", unsigned.native()))
}

/// How many bits of its native integer a type leaves over.
fn spare(ty: Type) -> u32 {
    ty.native().bits - ty.bits
}

pub(super) fn name(value: Value) -> String {
    format!("v{}", value.0)
}

/// Each item with a comma after it, which makes a tuple even of one.
pub(super) fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().map(|item| item + ", ").collect()
}
