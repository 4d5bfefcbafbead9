//! A compiled job as its owner keeps it: the IR, the names of its columns, and its error messages.

#![expect(
    missing_docs,
    reason = "the counterparts in `gatefold-ir` and `gatefold-lang` give the meanings"
)]

use serde::{Deserialize, Serialize};

use super::ir::{Job, Kernel, TextField, Type};

#[derive(Serialize, Deserialize)]
pub struct NamedJob {
    pub name: String,
    pub compiled: Compiled,
}

#[derive(Serialize, Deserialize)]
pub struct Compiled {
    pub job: Job,
    #[serde(default)]
    pub finish: Option<Kernel>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub float_sums: Vec<FloatSum>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub finish_texts: Vec<TextField>,
    pub schema: Schema,
    pub source: Source,
    /// The error for each site.
    pub faults: Vec<Diagnostic>,
}

#[derive(Serialize, Deserialize)]
pub struct Schema {
    pub input: Input,
    /// Nothing reads this, but the first release requires it.
    pub table: Vec<Column>,
    pub key: Vec<Column>,
    pub value: Vec<Column>,
}

#[derive(Serialize, Deserialize)]
pub enum Input {
    Stream,
    Table(Vec<Column>),
    Numbers,
    Pixels,
    Floats,
    Lines,
}

#[derive(Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    pub kind: ColumnKind,
    pub leaf: usize,
    pub present: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub enum_type: Option<EnumType>,
}

#[derive(Serialize, Deserialize)]
pub struct EnumType {
    pub name: String,
    pub variants: Vec<Variant>,
    pub is_numbered: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Variant {
    pub name: String,
    pub pattern: u128,
}

#[derive(Serialize, Deserialize)]
pub enum ColumnKind {
    Int(Type),
    Position(Type),
    Bool,
    Enum(Type),
    Text(usize),
    Word,
    Kmer(u32),
    Decimal(u32),
    TimestampMicros,
    Timestamp,
    Float(FloatFormat),
    Str,
}

#[derive(Serialize, Deserialize)]
pub enum FloatFormat {
    Single,
    Double,
}

#[derive(Serialize, Deserialize)]
pub struct FloatSum {
    pub format: FloatFormat,
    pub leaf: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Source {
    pub name: String,
    pub text: String,
}

#[derive(Serialize, Deserialize)]
pub struct Diagnostic {
    pub span: Span,
    pub message: String,
    pub notes: Vec<String>,
    pub help: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}
