//! A job's IR. A value is the position of the node that computes it, and a site numbers a check.

#![expect(missing_docs, reason = "each type's counterpart in `gatefold-ir` gives its meaning")]

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub splitter: Splitter,
    pub wants_origin: bool,
    #[serde(rename = "table", with = "super::table_list")]
    pub tables: Vec<TableShape>,
    pub local_keys: bool,
    pub key: Vec<Type>,
    pub accumulator: Vec<Type>,
    pub map: Kernel,
    pub reduce: Kernel,
    #[serde(rename = "settle")]
    pub finalize: Kernel,
}

#[derive(Serialize, Deserialize)]
pub enum Splitter {
    Words(WordRule),
    Rows(Vec<Type>),
    Kmers(u32),
    Windows(usize),
    Matches(PatternShape),
    TextRows(TextRows),
}

#[derive(Serialize, Deserialize)]
pub struct PatternShape {
    pub width: usize,
    pub capacity: usize,
}

#[derive(Serialize, Deserialize)]
pub struct TextRows {
    pub leaves: Vec<Type>,
    pub texts: Vec<TextField>,
    pub looked_up_literals: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct TextField {
    pub leaf: usize,
    pub probes: Vec<Probe>,
    pub needs_ascii: bool,
    pub code: Option<usize>,
}

#[derive(Serialize, Deserialize)]
pub enum Probe {
    Length,
    Prefix(usize),
    Key,
    Test(Test),
}

#[derive(Serialize, Deserialize)]
pub enum Test {
    Equals(String),
    StartsWith(String),
    EndsWith(String),
    Matches(String),
}

#[derive(Serialize, Deserialize)]
pub struct WordRule {
    pub ascii: bool,
    pub extra: u128,
}

#[derive(Serialize, Deserialize)]
pub struct TableShape {
    pub key: Vec<Type>,
    pub value: Vec<Type>,
    pub capacity: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Type {
    pub bits: u32,
    pub signed: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Kernel {
    pub inputs: Vec<Type>,
    pub nodes: Vec<Node>,
    pub outputs: Vec<Value>,
}

#[derive(Serialize, Deserialize)]
pub struct Node {
    pub op: Op,
    pub ty: Type,
}

pub type Value = u32;
pub type Site = u32;

#[derive(Serialize, Deserialize)]
pub enum Op {
    Input(usize),
    Const(u128),
    Unary(UnaryOp, Value),
    Binary(BinaryOp, Value, Value),
    Select(Value, Value, Value),
    Pick(Value, Vec<Value>),
    Load(usize, Value),
    Loop(u32),
    Carried(Value),
    EndLoop(Vec<Value>),
    Final(Value),
    Check(Value, Site),
    Emit(Value, Vec<Value>),
}

#[derive(Serialize, Deserialize)]
pub enum UnaryOp {
    Not,
    Cast,
    CountOnes,
    LeadingZeros,
    Float(FloatUnary),
}

#[derive(Serialize, Deserialize)]
pub enum BinaryOp {
    Wrapping(Arith),
    Exact(Arith),
    Overflows(Arith),
    Div,
    Rem,
    AbsDiff,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Eq,
    Lt,
    Min,
    Max,
    Float(FloatBinary),
}

#[derive(Serialize, Deserialize)]
pub enum Arith {
    Add,
    Sub,
    Mul,
}

#[derive(Serialize, Deserialize)]
pub enum FloatUnary {
    FromInt,
    ToInt,
    Resize,
    Sqrt,
    Floor,
    Ceil,
    Round,
    Trunc,
    Exp,
    Exp2,
    ExpM1,
    Ln,
    Ln1p,
    Log2,
    Log10,
    Cbrt,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
}

#[derive(Serialize, Deserialize)]
pub enum FloatBinary {
    Add,
    Sub,
    Mul,
    Div,
    Less,
    Equal,
    Min,
    Max,
    Rem,
    Powf,
    Atan2,
    Hypot,
}
