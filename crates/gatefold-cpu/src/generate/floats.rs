//! Writes the operations on floats. Values stay bit patterns, and LLVM removes the conversions.

use gatefold_ir::float::{FloatBinary, FloatFormat, FloatUnary};
use gatefold_ir::{BinaryOp, Job, Op, Type, UnaryOp};

/// What the job's operations on floats need, if it has any. `core` has no square root or rounding,
/// so these are C's. Their results are exact, and LLVM makes instructions of them where it can.
pub(super) fn prelude(job: &Job) -> String {
    let is_float = |op: &Op| {
        matches!(op, Op::Unary(UnaryOp::Float(_), _) | Op::Binary(BinaryOp::Float(_), ..))
    };
    if !job.map.nodes.iter().chain(&job.reduce.nodes).any(|node| is_float(&node.op)) {
        return String::new();
    }
    let mut code = String::new();
    for float in [FloatFormat::Single, FloatFormat::Double] {
        let (bits, nan, suffix) = (float.leaf(), float.nan(), c_suffix(float));
        let declare = |name| format!("fn {name}{suffix}(x: {float}) -> {float}; ");
        let functions = ["sqrt", "floor", "ceil", "round", "trunc"].map(declare).concat();
        code += &format!(
            "#[link(name = \"m\")]\nextern \"C\" {{ {functions}}}\n#[inline(always)]\n\
             fn of_{float}(x: {float}) -> {bits} {{ if x.is_nan() {{ {nan} }} else {{ x.to_bits() }} }}\n"
        );
    }
    code
}

fn c_suffix(float: FloatFormat) -> &'static str {
    if float == FloatFormat::Single { "f" } else { "" }
}

fn format_of(ty: Type) -> FloatFormat {
    FloatFormat::of(ty).expect("the kernel is valid")
}

pub(super) fn unary(op: FloatUnary, from: Type, to: Type, a: &str) -> String {
    let x = || format!("{}::from_bits({a})", format_of(from));
    let call = |name| format!("of_{}({name}{}({}))", format_of(to), c_suffix(format_of(to)), x());
    match op {
        FloatUnary::FromInt => format!("({a} as {}).to_bits()", format_of(to)),
        FloatUnary::ToInt => format!("{} as {to}", x()),
        FloatUnary::Resize => format!("of_{}({} as _)", format_of(to), x()),
        FloatUnary::Sqrt => call("sqrt"),
        FloatUnary::Floor => call("floor"),
        FloatUnary::Ceil => call("ceil"),
        FloatUnary::Round => call("round"),
        FloatUnary::Trunc => call("trunc"),
        _ => unreachable!("only `finish` has {op:?}"),
    }
}

pub(super) fn binary(op: FloatBinary, ty: Type, a: &str, b: &str) -> String {
    let float = format_of(ty);
    let [x, y] = [a, b].map(|bits| format!("{float}::from_bits({bits})"));
    // Equal floats differ at most in the sign of a zero.
    let extreme = |wins, merge| {
        format!(
            "if {x} == {y} {{ {a} {merge} {b} }} else \
             {{ of_{float}(if ({x} {wins} {y}) | {y}.is_nan() {{ {x} }} else {{ {y} }}) }}"
        )
    };
    match op {
        FloatBinary::Add => format!("of_{float}({x} + {y})"),
        FloatBinary::Sub => format!("of_{float}({x} - {y})"),
        FloatBinary::Mul => format!("of_{float}({x} * {y})"),
        FloatBinary::Div => format!("of_{float}({x} / {y})"),
        FloatBinary::Less => format!("({x} < {y}) as u8"),
        FloatBinary::Equal => format!("({x} == {y}) as u8"),
        FloatBinary::Min => extreme('<', '|'),
        FloatBinary::Max => extreme('>', '&'),
        _ => unreachable!("only `finish` has {op:?}"),
    }
}
