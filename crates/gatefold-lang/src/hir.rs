//! The typed tree between checking and lowering. Names are resolved and sugar is gone.

use std::collections::BTreeSet;
use std::rc::Rc;

use gatefold_ir::float::{FloatBinary, FloatUnary};
use gatefold_ir::{Arith, BinaryOp, Type};

use crate::diagnostic::Span;
use crate::infer::Inference;
use crate::ty::Ty;

/// A variable, by its number in its function.
pub(crate) type Local = usize;

pub(crate) struct Function {
    /// The span of the function's name.
    pub span: Span,
    pub parameters: Vec<Parameter>,
    pub result: Ty,
    pub body: Expr,
    pub local_names: Vec<String>,
    pub inference: Inference,
    /// The arithmetic operators in the function's own body. They select the advice for a `reduce`
    /// that breaks a law.
    pub operators: Vec<Fallible>,
}

impl Function {
    /// Whether its parameters are exactly these, and none is a `&mut`.
    pub fn takes(&self, types: &[&Ty]) -> bool {
        let given = self.parameters.iter();
        given.clone().all(|parameter| parameter.borrowed.is_none())
            && given.map(|parameter| &parameter.ty).eq(types.iter().copied())
    }
}

pub(crate) struct Parameter {
    pub pattern: Pattern,
    pub ty: Ty,
    pub span: Span,
    /// For a `&mut` parameter, the variable whose last value goes back to the caller.
    pub borrowed: Option<Local>,
}

#[derive(Clone)]
pub(crate) struct Constant {
    pub ty: Ty,
    pub leaves: Rc<[u128]>,
}

pub(crate) struct Expr {
    pub kind: ExprKind,
    pub ty: Ty,
    pub span: Span,
}

pub(crate) enum ExprKind {
    Integer {
        magnitude: u128,
        negative: bool,
    },
    /// The digits of a float literal, which are rounded once its type is known.
    Float(String),
    Constant(Rc<[u128]>),
    /// The value whose leaves are all 0: `None` or `()`.
    Zero,
    /// What `Default::default()` gives.
    Default,
    Local(Local),
    /// An array, tuple, struct or `Some`. It lists parts with their positions, in the order of
    /// evaluation, and the `..base` expression that supplies any others.
    Compound(Vec<(usize, Expr)>, Option<Box<Expr>>),
    Repeat(Box<Expr>),
    Part(Box<Expr>, usize),
    Index(Box<Expr>, Box<Expr>),
    Builtin(Builtin, Vec<Expr>),
    Call(Rc<Function>, Vec<Expr>),
    /// Stores into a place, which is a [`ExprKind::Local`] under any parts and indices.
    Assign {
        place: Box<Expr>,
        op: Option<Builtin>,
        value: Box<Expr>,
    },
    /// Binds a pattern's variables, and tells whether it matched.
    Matches(Pattern, Box<Expr>),
    /// Binds a pattern that must match.
    Let(Pattern, Box<Expr>),
    Block(Vec<Expr>),
    If(Box<[Expr; 3]>),
    Match(Box<Expr>, Vec<Arm>),
    For(Box<For>),
    /// Repeats its body until that leaves it. The number is the loop's depth.
    Loop(usize, Box<Expr>),
    Exit(Target, Box<Expr>),
}

pub(crate) struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: Expr,
}

/// Where `return`, `break` and `continue` go. Loops are numbered by their depth.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Target {
    Return,
    Break(usize),
    Continue(usize),
}

pub(crate) struct For {
    pub depth: usize,
    pub pattern: Pattern,
    pub over: Sequence,
    pub adapters: Vec<Adapter>,
    pub body: Expr,
    pub effects: LoopEffects,
}

/// The outer variables that a loop's body assigns, and the exits that lead beyond the loop.
#[derive(Default)]
pub(crate) struct LoopEffects {
    pub assigned: BTreeSet<Local>,
    pub escapes: BTreeSet<Target>,
}

pub(crate) enum Sequence {
    Range { start: Expr, end: Expr, inclusive: bool },
    Array(Expr),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Adapter {
    Reverse,
    StepBy(usize),
    Enumerate,
}

pub(crate) enum Pattern {
    Anything,
    Bind(Local, Box<Pattern>),
    Equal(Box<Expr>),
    /// A string that a `Text` or a `Word` must equal.
    String(Box<Expr>),
    Range {
        start: Option<Box<Expr>>,
        end: Option<Box<Expr>>,
        inclusive: bool,
    },
    Parts(Vec<(usize, Pattern)>),
    Either(Vec<Pattern>),
}

/// An operator, or a method of a built-in type. The receiver is its first operand.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Builtin {
    Fallible(Fallible, OnOverflow),
    Bits(Bits),
    Magnitude(Magnitude),
    Bitwise(BinaryOp),
    Not,
    Compare(Compare),
    /// How the last operand must compare with the start and the end of a range, if it has them.
    Within([Option<Compare>; 2]),
    Text(TextOp),
    Float(FloatOp),
    LongText(LongTextOp),
    Decimal(DecimalOp),
    Time(TimeOp),
    Micros(MicrosOp),
    Kmer(KmerOp),
    Read(ReadOp),
    Window(WindowOp),
    Match(MatchOp),
    Table(TableOp),
    Cast,
    /// A conversion that loses nothing: `from` or `into`.
    Widen,
    Min,
    Max,
    Clamp,
    Unwrap,
    UnwrapOr,
    UnwrapOrDefault,
    IsSome(bool),
    ArrayLen,
    ArrayContains,
    Assert,
    Panic,
    Emit,
}

/// Integer operations that can overflow or divide by zero.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fallible {
    Arith(Arith),
    Div,
    Rem,
    DivEuclid,
    RemEuclid,
    DivCeil,
    Neg,
    Abs,
    Pow,
    Shl,
    Shr,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OnOverflow {
    Fault,
    Wrap,
    Saturate,
    GiveNone,
}

/// Integer methods that always have a result.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Bits {
    AbsDiff,
    UnsignedAbs,
    Signum,
    IsPositive,
    IsNegative,
    IsPowerOfTwo,
    IsMultipleOf,
    Count {
        ones: bool,
    },
    Leading {
        ones: bool,
    },
    Trailing {
        ones: bool,
    },
    Rotate {
        left: bool,
    },
    /// Reverses the order of groups of this many bits.
    Reverse(u32),
    /// Whether a byte is in one of these inclusive ranges.
    InClass(&'static [(u8, u8)]),
    ToCase {
        upper: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Magnitude {
    Log2,
    Log10,
    SquareRoot,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Compare {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

/// Methods of `f32` and `f64`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FloatOp {
    Unary(FloatUnary),
    Binary(FloatBinary),
    Abs,
    Fract,
    Recip,
    Signum,
    Copysign,
    Powi,
    IsNan,
    IsFinite,
    IsInfinite,
    HasSign { negative: bool },
    ToBits,
    FromBits,
}

/// Methods of `Text` and `Word`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TextOp {
    New,
    Len,
    IsEmpty,
    Byte,
    StartsWith,
    Search(Search),
    EqIgnoreCase,
    ToCase { upper: bool },
    Prefix,
}

/// The constructor and the methods of `Str`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LongTextOp {
    New,
    Len,
    IsEmpty,
    Prefix,
    StartsWith,
    EndsWith,
    Contains,
    Matches,
}

/// Methods of `Text` that look for a string at every place.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Search {
    Contains,
    EndsWith,
    Before,
    After,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum DecimalOp {
    New,
    /// Converts a decimal to its units, or units to a decimal.
    Units,
    Ratio,
    Rescale,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TimeOp {
    New,
    FromSeconds,
    Seconds,
    Year,
    Weekday,
    /// The period's number within the next longer period, such as the hour of the day.
    Number(Period),
    Floor(Period),
}

/// Methods of `TimestampMicros`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MicrosOp {
    New,
    FromMicros,
    Micros,
    Microsecond,
    /// A method of `Timestamp`, on the time's whole second.
    OfSecond(TimeOp),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Period {
    Second,
    Minute,
    Hour,
    Day,
    Month,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum KmerOp {
    Forward,
    ReverseComplement,
    Canonical,
    /// The bits, in this type.
    Bits(Type),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MatchOp {
    Pattern,
    Len,
    Text,
    Window,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ReadOp {
    Len,
    IsEmpty,
    Quality,
    Kmers(u32),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum WindowOp {
    Len,
    Byte,
    Bytes,
    StartsWith,
}

/// Methods of `Table` and `Map`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TableOp {
    Len,
    IsEmpty,
    Index,
    Get,
    Contains,
}
