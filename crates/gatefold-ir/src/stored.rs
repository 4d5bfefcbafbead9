//! Converts the IR and its schema to and from the stored format.

use gatefold_format::v1::{ir, job};
use gatefold_format::{Stored, stored};

use crate::float::{FloatBinary, FloatFormat, FloatSum, FloatUnary};
use crate::text::{Probe, Test, TextField, TextRows};
use crate::{
    Arith, BinaryOp, Column, ColumnKind, EnumType, Input, Job, Kernel, Node, Op, PatternShape,
    Schema, Site, Splitter, TableShape, Type, UnaryOp, Value, Variant, WordRule,
};

stored!(struct Job as ir::Job {
    splitter, wants_origin, tables, local_keys, key, accumulator, map, reduce, finalize,
});
stored!(enum Splitter as ir::Splitter {
    Words(rule), Rows(leaves), Kmers(k), Windows(bytes), Matches(shape), TextRows(rows),
});
stored!(struct PatternShape as ir::PatternShape { width, capacity });
stored!(struct TextRows as ir::TextRows { leaves, texts, looked_up_literals });
stored!(struct TextField as ir::TextField { leaf, probes, needs_ascii, code });
stored!(enum Probe as ir::Probe { Length, Prefix(bytes), Key, Test(test) });
stored!(enum Test as ir::Test { Equals(text), StartsWith(text), EndsWith(text), Matches(pattern) });
stored!(struct WordRule as ir::WordRule { ascii, extra });
stored!(struct TableShape as ir::TableShape { key, value, capacity });
stored!(struct Type as ir::Type { bits, signed });
stored!(struct Kernel as ir::Kernel { inputs, nodes, outputs } unstored { names });
stored!(struct Node as ir::Node { op, ty });
stored!(enum Op as ir::Op {
    Input(number), Const(bits), Unary(op, a), Binary(op, a, b), Select(test, a, b),
    Pick(index, options), Load(memory, index), Loop(trips), Carried(first), EndLoop(next),
    Final(carried), Check(failed, site), Emit(when, pair),
});
stored!(enum UnaryOp as ir::UnaryOp { Not, Cast, CountOnes, LeadingZeros, Float(op) });
stored!(enum BinaryOp as ir::BinaryOp {
    Wrapping(op), Exact(op), Overflows(op), Div, Rem, AbsDiff, And, Or, Xor, Shl, Shr, Eq, Lt, Min,
    Max, Float(op),
});
stored!(enum Arith as ir::Arith { Add, Sub, Mul });
stored!(enum FloatUnary as ir::FloatUnary {
    FromInt, ToInt, Resize, Sqrt, Floor, Ceil, Round, Trunc, Exp, Exp2, ExpM1, Ln, Ln1p, Log2,
    Log10, Cbrt, Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh,
});
stored!(enum FloatBinary as ir::FloatBinary {
    Add, Sub, Mul, Div, Less, Equal, Min, Max, Rem, Powf, Atan2, Hypot,
});

stored!(struct Schema as job::Schema { input, key, value } retired { table });
stored!(enum Input as job::Input { Stream, Table(columns), Numbers, Pixels, Floats, Lines });
stored!(struct Column as job::Column { name, kind, leaf, present, enum_type });
stored!(struct EnumType as job::EnumType { name, variants, is_numbered });
stored!(struct Variant as job::Variant { name, pattern });
stored!(enum ColumnKind as job::ColumnKind {
    Int(ty), Bool, Text(bytes), Word, Kmer(bases), Decimal(places), Timestamp, Float(format),
    Position(ty), Enum(ty), TimestampMicros, Str,
});
stored!(enum FloatFormat as job::FloatFormat { Single, Double });
stored!(struct FloatSum as job::FloatSum { format, leaf });

impl Stored for Value {
    type Format = ir::Value;

    fn to_stored(&self) -> ir::Value {
        self.0
    }

    fn from_stored(stored: ir::Value) -> Value {
        Value(stored)
    }
}

impl Stored for Site {
    type Format = ir::Site;

    fn to_stored(&self) -> ir::Site {
        self.0
    }

    fn from_stored(stored: ir::Site) -> Site {
        Site(stored)
    }
}
