//! The signatures of the built-in types' methods.

use std::rc::Rc;

use gatefold_ir::{Arith, Type};

use super::{Checker, float};
use crate::advice;
use crate::diagnostic::{Diagnostic, Result, error};
use crate::hir::{
    Bits, Builtin, DecimalOp, Fallible, KmerOp, LongTextOp, Magnitude, MatchOp, MicrosOp,
    OnOverflow, Period, ReadOp, Search, TableOp, TextOp, TimeOp, WindowOp,
};
use crate::parse::name_of;
use crate::ty::Ty;

pub(super) struct Signature {
    pub builtin: Builtin,
    /// The parameters after the receiver.
    pub parameters: Vec<Ty>,
    pub result: Ty,
}

pub(super) fn takes(builtin: Builtin, parameters: &[&Ty], result: &Ty) -> Signature {
    let parameters = parameters.iter().copied().cloned().collect();
    Signature { builtin, parameters, result: result.clone() }
}

impl Checker<'_, '_> {
    pub(super) fn signature(
        &mut self,
        receiver: &Ty,
        method: &syn::Ident,
        generic: Option<&syn::GenericArgument>,
    ) -> Result<Signature> {
        let (ty, name) = (self.inference.current(receiver), name_of(method));
        let text =
            |op, parameters: &[&Ty], result: &Ty| takes(Builtin::Text(op), parameters, result);
        Ok(match (&ty, name.as_str()) {
            (Ty::Emit(pair), "emit") => takes(Builtin::Emit, &pair.parts(), &Ty::unit()),
            (Ty::Rows(row), "emit") => takes(Builtin::Emit, &[row], &Ty::unit()),
            (Ty::Array(..), "len") => takes(Builtin::ArrayLen, &[], &Ty::USIZE),
            (Ty::Array(element, _), "contains") => {
                takes(Builtin::ArrayContains, &[element], &Ty::Bool)
            }
            (Ty::Option(_), "is_some") => takes(Builtin::IsSome(true), &[], &Ty::Bool),
            (Ty::Option(_), "is_none") => takes(Builtin::IsSome(false), &[], &Ty::Bool),
            (Ty::Option(payload), "unwrap") => takes(Builtin::Unwrap, &[], payload),
            (Ty::Option(payload), "expect") => takes(Builtin::Unwrap, &[&Ty::Str], payload),
            (Ty::Option(payload), "unwrap_or") => takes(Builtin::UnwrapOr, &[payload], payload),
            (Ty::Option(payload), "unwrap_or_default") => {
                takes(Builtin::UnwrapOrDefault, &[], payload)
            }
            (Ty::Option(_), "or") => takes(Builtin::UnwrapOr, &[&ty], &ty),
            (Ty::Text(_) | Ty::Word, "len") => text(TextOp::Len, &[], &Ty::USIZE),
            (Ty::Text(_), "is_empty") => text(TextOp::IsEmpty, &[], &Ty::Bool),
            (Ty::Text(_) | Ty::Word, "byte") => text(TextOp::Byte, &[&Ty::USIZE], &Ty::U8),
            (Ty::Text(_) | Ty::Word, "starts_with") => {
                text(TextOp::StartsWith, &[&Ty::Str], &Ty::Bool)
            }
            (Ty::Text(_) | Ty::Word | Ty::LongText, "prefix") => {
                let result = match generic {
                    Some(bytes) => self.text_type(bytes)?,
                    None => Ty::Text(Rc::new(self.inference.fresh())),
                };
                match ty {
                    Ty::LongText => takes(Builtin::LongText(LongTextOp::Prefix), &[], &result),
                    _ => text(TextOp::Prefix, &[], &result),
                }
            }
            (Ty::Text(_), "ends_with") => {
                text(TextOp::Search(Search::EndsWith), &[&Ty::Str], &Ty::Bool)
            }
            (Ty::Text(_), "contains") => {
                text(TextOp::Search(Search::Contains), &[&Ty::Str], &Ty::Bool)
            }
            (Ty::Text(_), "before") => text(TextOp::Search(Search::Before), &[&Ty::Str], &ty),
            (Ty::Text(_), "after") => text(TextOp::Search(Search::After), &[&Ty::Str], &ty),
            (Ty::Text(_), "eq_ignore_ascii_case") => {
                text(TextOp::EqIgnoreCase, &[&Ty::Str], &Ty::Bool)
            }
            (Ty::Text(_), "to_ascii_lowercase") => text(TextOp::ToCase { upper: false }, &[], &ty),
            (Ty::Text(_), "to_ascii_uppercase") => text(TextOp::ToCase { upper: true }, &[], &ty),
            (Ty::Decimal(_), "units") => takes(Builtin::Decimal(DecimalOp::Units), &[], &Ty::I64),
            (Ty::Decimal(_), "abs") => {
                takes(Builtin::Fallible(Fallible::Abs, OnOverflow::Fault), &[], &ty)
            }
            (Ty::Decimal(_), "rescale") => {
                takes(Builtin::Decimal(DecimalOp::Rescale), &[], &self.decimal_type(generic)?)
            }
            (_, "kmers") if let Some(bases) = ty.read_bases() => {
                let unsized_kmers = || {
                    error(method, "the length of these k-mers is not known")
                        .help("give it, as in `kmers::<21>()`")
                };
                let k = self.kmer_bases(generic.ok_or_else(unsized_kmers)?)?;
                takes(Builtin::Read(ReadOp::Kmers(k)), &[], &Ty::kmers(k, bases))
            }
            (_, "min") => takes(Builtin::Min, &[&ty], &ty),
            (_, "max") => takes(Builtin::Max, &[&ty], &ty),
            (_, "clamp") => takes(Builtin::Clamp, &[&ty, &ty], &ty),
            (_, "into") => takes(Builtin::Widen, &[], &self.inference.fresh()),
            (Ty::Unknown(_), _) if self.inference.is_float(&ty) => {
                return Err(error(method, format!("the type must be known to call `{name}`"))
                    .help("write it out, as in `let x: f64` or `2.0f64`"));
            }
            (Ty::Unknown(_), _) => {
                return Err(error(method, format!("the type must be known to call `{name}`"))
                    .help("write it out, as in `let x: u32` or `1u32`"));
            }
            _ => integer_method(&ty, &name)
                .or_else(|| float::method(&ty, &name))
                .or_else(|| record_method(&ty, &name))
                .or_else(|| long_text_method(&name).filter(|_| ty == Ty::LongText))
                .or_else(|| time_method(&name).filter(|_| ty == Ty::Timestamp))
                .or_else(|| micros_method(&name).filter(|_| ty == Ty::TimestampMicros))
                .ok_or_else(|| self.no_method(&ty, method))?,
        })
    }

    /// The signature of a function that constructs a `Text`, a `Decimal` or a `Timestamp`.
    pub(super) fn constructor(&mut self, ty: &Ty, function: &syn::Ident) -> Result<Signature> {
        let name = name_of(function);
        let missing = |known| {
            Err(error(function, format!("in a job, `{ty}` has no function `{name}`"))
                .help(format!("make one with {known}")))
        };
        let (builtin, parameters) = match (ty, name.as_str()) {
            (Ty::Text(_), "new") => (Builtin::Text(TextOp::New), vec![Ty::Str]),
            (Ty::Text(_), _) => return missing("`Text::new(\"..\")`"),
            (Ty::LongText, "new") => (Builtin::LongText(LongTextOp::New), vec![Ty::Str]),
            (Ty::LongText, _) => return missing("`Str::new(\"..\")`"),
            (Ty::Decimal(_), "new") => (Builtin::Decimal(DecimalOp::New), vec![Ty::Str]),
            (Ty::Decimal(_), "from_units") => (Builtin::Decimal(DecimalOp::Units), vec![Ty::I64]),
            (Ty::Decimal(_), "ratio") => (
                Builtin::Decimal(DecimalOp::Ratio),
                vec![self.inference.fresh(), self.inference.fresh()],
            ),
            (Ty::Decimal(_), _) => {
                return missing("`new(\"1.5\")`, `from_units(150)` or `ratio(3, 2)`");
            }
            (Ty::TimestampMicros, "new") => (Builtin::Micros(MicrosOp::New), vec![Ty::Str]),
            (Ty::TimestampMicros, "from_micros") => {
                (Builtin::Micros(MicrosOp::FromMicros), vec![Ty::I64])
            }
            (Ty::TimestampMicros, _) => {
                return missing("`new(\"2024-02-29 13:05:09.25\")` or `from_micros(..)`");
            }
            (_, "new") => (Builtin::Time(TimeOp::New), vec![Ty::Str]),
            (_, "from_seconds") => (Builtin::Time(TimeOp::FromSeconds), vec![Ty::I64]),
            _ => return missing("`new(\"2024-02-29\")` or `from_seconds(..)`"),
        };
        Ok(Signature { builtin, parameters, result: ty.clone() })
    }

    fn no_method(&self, ty: &Ty, method: &syn::Ident) -> Diagnostic {
        let name = name_of(method);
        let missing = error(method, format!("in a job, `{ty}` has no method `{name}`"));
        if let Some(instead) = advice::on_method(ty, &name) {
            return missing.help(instead);
        }
        let known = match ty {
            Ty::Int(_) | Ty::Size(_) => {
                "min, max, clamp, abs, abs_diff, pow, isqrt, ilog2, count_ones, leading_zeros, rotate_left,\n\
                 wrapping_add, saturating_add, checked_add and their like"
            }
            Ty::Option(_) => {
                "is_some, is_none, unwrap, expect, unwrap_or, unwrap_or_default, or; `match` does the rest"
            }
            Ty::Text(_) => {
                "len, is_empty, byte, prefix, starts_with, ends_with, contains, before, after,\n\
                 eq_ignore_ascii_case, to_ascii_lowercase, to_ascii_uppercase"
            }
            Ty::Float(_) => float::METHODS,
            Ty::Decimal(_) => "times, units, abs, rescale, min, max, clamp",
            Ty::Timestamp => {
                "seconds, year, month, day, weekday, hour, minute, second,\n\
                 floor_month, floor_day, floor_hour, floor_minute"
            }
            Ty::TimestampMicros => "micros, microsecond, floor_second, and those of `Timestamp`",
            Ty::LongText => "len, is_empty, starts_with, ends_with, contains, matches, prefix",
            Ty::Word => "len, byte, starts_with, prefix",
            Ty::Array(..) => "len, contains; a `for` loop does the rest",
            Ty::Emit(_) | Ty::Rows(_) => "emit",
            Ty::Kmer(..=32) => "forward, reverse_complement, canonical, bits, wide_bits",
            Ty::Kmer(_) => {
                "forward, reverse_complement, canonical, and wide_bits, which is a `u128`"
            }
            _ if ty.read_bases().is_some() => {
                "len, is_empty, quality, kmers; a letter is `.seq.byte(i)`"
            }
            Ty::Window(_) => "len, byte, bytes, starts_with",
            Ty::Match(_) => "pattern (its number), len, text, window",
            Ty::Table(None, ..) => "len, is_empty, get, and `table[i]`",
            Ty::Table(..) => "get, contains",
            _ => return missing.suggest(&format!("{ty}::{name}"), self.program.names()),
        };
        missing.help(format!("it has {known}"))
    }
}

/// The methods of `Kmer`, `Read`, `Window`, `Match`, `Table` and `Map`.
fn record_method(ty: &Ty, name: &str) -> Option<Signature> {
    use Builtin::{Kmer, Match, Read, Table, Window};
    let kmer_bits =
        |bits| takes(Kmer(KmerOp::Bits(Type::unsigned(bits))), &[], &Ty::Int(Type::unsigned(bits)));
    let is_read = ty.read_bases().is_some();
    let option = |payload: &Rc<Ty>| Ty::Option(payload.clone());
    Some(match (ty, name) {
        (Ty::Kmer(_), "forward") => takes(Kmer(KmerOp::Forward), &[], ty),
        (Ty::Kmer(_), "reverse_complement") => takes(Kmer(KmerOp::ReverseComplement), &[], ty),
        (Ty::Kmer(_), "canonical") => takes(Kmer(KmerOp::Canonical), &[], ty),
        (Ty::Kmer(..=32), "bits") => kmer_bits(64),
        (Ty::Kmer(_), "wide_bits") => kmer_bits(128),
        (_, "len") if is_read => takes(Read(ReadOp::Len), &[], &Ty::USIZE),
        (_, "is_empty") if is_read => takes(Read(ReadOp::IsEmpty), &[], &Ty::Bool),
        (_, "quality") if is_read => takes(Read(ReadOp::Quality), &[&Ty::USIZE], &Ty::U8),
        (Ty::Window(_), "len") => takes(Window(WindowOp::Len), &[], &Ty::USIZE),
        (Ty::Window(_), "byte") => takes(Window(WindowOp::Byte), &[&Ty::USIZE], &Ty::U8),
        (Ty::Window(n), "bytes") => {
            takes(Window(WindowOp::Bytes), &[], &Ty::Array(Rc::new(Ty::U8), *n))
        }
        (Ty::Window(_), "starts_with") => {
            takes(Window(WindowOp::StartsWith), &[&Ty::Str], &Ty::Bool)
        }
        (Ty::Match(_), "pattern") => takes(Match(MatchOp::Pattern), &[], &Ty::USIZE),
        (Ty::Match(_), "len") => takes(Match(MatchOp::Len), &[], &Ty::USIZE),
        (Ty::Match(shape), "text") => takes(Match(MatchOp::Text), &[], &Ty::text(shape.width)),
        (Ty::Match(shape), "window") => {
            takes(Match(MatchOp::Window), &[], &Ty::Window(shape.width))
        }
        (Ty::Table(None, ..), "len") => takes(Table(TableOp::Len), &[], &Ty::USIZE),
        (Ty::Table(None, ..), "is_empty") => takes(Table(TableOp::IsEmpty), &[], &Ty::Bool),
        (Ty::Table(None, row, _), "get") => takes(Table(TableOp::Get), &[&Ty::USIZE], &option(row)),
        (Ty::Table(Some(key), value, _), "get") => {
            takes(Table(TableOp::Get), &[key], &option(value))
        }
        (Ty::Table(Some(key), ..), "contains") => {
            takes(Table(TableOp::Contains), &[key], &Ty::Bool)
        }
        _ => return None,
    })
}

fn long_text_method(name: &str) -> Option<Signature> {
    let test = |op| takes(Builtin::LongText(op), &[&Ty::Str], &Ty::Bool);
    Some(match name {
        "len" => takes(Builtin::LongText(LongTextOp::Len), &[], &Ty::USIZE),
        "is_empty" => takes(Builtin::LongText(LongTextOp::IsEmpty), &[], &Ty::Bool),
        "starts_with" => test(LongTextOp::StartsWith),
        "ends_with" => test(LongTextOp::EndsWith),
        "contains" => test(LongTextOp::Contains),
        "matches" => test(LongTextOp::Matches),
        _ => return None,
    })
}

fn time_method(name: &str) -> Option<Signature> {
    time_op(name).map(|(op, result)| takes(Builtin::Time(op), &[], &result))
}

/// The operation and the result of a method of `Timestamp`.
fn time_op(name: &str) -> Option<(TimeOp, Ty)> {
    Some(match name {
        "seconds" => (TimeOp::Seconds, Ty::I64),
        "year" => (TimeOp::Year, Ty::Int(Type::unsigned(16))),
        "month" => (TimeOp::Number(Period::Month), Ty::U8),
        "day" => (TimeOp::Number(Period::Day), Ty::U8),
        "weekday" => (TimeOp::Weekday, Ty::U8),
        "hour" => (TimeOp::Number(Period::Hour), Ty::U8),
        "minute" => (TimeOp::Number(Period::Minute), Ty::U8),
        "second" => (TimeOp::Number(Period::Second), Ty::U8),
        "floor_month" => (TimeOp::Floor(Period::Month), Ty::Timestamp),
        "floor_day" => (TimeOp::Floor(Period::Day), Ty::Timestamp),
        "floor_hour" => (TimeOp::Floor(Period::Hour), Ty::Timestamp),
        "floor_minute" => (TimeOp::Floor(Period::Minute), Ty::Timestamp),
        _ => return None,
    })
}

fn micros_method(name: &str) -> Option<Signature> {
    let (op, result) = match name {
        "micros" => (MicrosOp::Micros, Ty::I64),
        "microsecond" => (MicrosOp::Microsecond, Ty::U32),
        "floor_second" => (MicrosOp::OfSecond(TimeOp::Seconds), Ty::Timestamp),
        _ => time_op(name).map(|(op, result)| (MicrosOp::OfSecond(op), result))?,
    };
    Some(takes(Builtin::Micros(op), &[], &result))
}

fn integer_method(ty: &Ty, name: &str) -> Option<Signature> {
    let int = ty.integer()?;
    let unsigned = match ty {
        Ty::Size(_) => Ty::USIZE,
        _ => Ty::Int(Type::unsigned(int.bits)),
    };
    let bits =
        |op, parameters: &[&Ty], result: &Ty| Some(takes(Builtin::Bits(op), parameters, result));
    let class = |ranges| bits(Bits::InClass(ranges), &[], &Ty::Bool).filter(|_| *ty == Ty::U8);
    let case = |upper| bits(Bits::ToCase { upper }, &[], ty).filter(|_| *ty == Ty::U8);
    let magnitude = |op, result| Some(takes(Builtin::Magnitude(op), &[], result));
    let ones = name.ends_with("_ones");
    match (name, int.signed) {
        ("abs_diff", _) => bits(Bits::AbsDiff, &[ty], &unsigned),
        ("unsigned_abs", true) => bits(Bits::UnsignedAbs, &[], &unsigned),
        ("signum", true) => bits(Bits::Signum, &[], ty),
        ("is_positive", true) => bits(Bits::IsPositive, &[], &Ty::Bool),
        ("is_negative", true) => bits(Bits::IsNegative, &[], &Ty::Bool),
        ("is_power_of_two", false) => bits(Bits::IsPowerOfTwo, &[], &Ty::Bool),
        ("is_multiple_of", false) => bits(Bits::IsMultipleOf, &[ty], &Ty::Bool),
        ("count_ones" | "count_zeros", _) => bits(Bits::Count { ones }, &[], &Ty::U32),
        ("leading_ones" | "leading_zeros", _) => bits(Bits::Leading { ones }, &[], &Ty::U32),
        ("trailing_ones" | "trailing_zeros", _) => bits(Bits::Trailing { ones }, &[], &Ty::U32),
        ("rotate_left", _) => bits(Bits::Rotate { left: true }, &[&Ty::U32], ty),
        ("rotate_right", _) => bits(Bits::Rotate { left: false }, &[&Ty::U32], ty),
        ("swap_bytes", _) => bits(Bits::Reverse(8), &[], ty),
        ("reverse_bits", _) => bits(Bits::Reverse(1), &[], ty),
        ("is_ascii", _) => class(&[(0, 127)]),
        ("is_ascii_digit", _) => class(&[(b'0', b'9')]),
        ("is_ascii_lowercase", _) => class(&[(b'a', b'z')]),
        ("is_ascii_uppercase", _) => class(&[(b'A', b'Z')]),
        ("is_ascii_alphabetic", _) => class(&[(b'A', b'Z'), (b'a', b'z')]),
        ("is_ascii_alphanumeric", _) => class(&[(b'0', b'9'), (b'A', b'Z'), (b'a', b'z')]),
        ("is_ascii_whitespace", _) => class(&[(b'\t', b'\n'), (b'\x0c', b'\r'), (b' ', b' ')]),
        ("to_ascii_lowercase", _) => case(false),
        ("to_ascii_uppercase", _) => case(true),
        ("ilog2", _) => magnitude(Magnitude::Log2, &Ty::U32),
        ("ilog10", _) => magnitude(Magnitude::Log10, &Ty::U32),
        ("isqrt", _) => magnitude(Magnitude::SquareRoot, ty),
        _ => fallible_method(ty, int, name),
    }
}

/// `pow`, `wrapping_add`, `checked_div` and the rest of that family.
fn fallible_method(ty: &Ty, int: Type, name: &str) -> Option<Signature> {
    let (mode, stem) = match name.split_once('_') {
        Some(("wrapping", stem)) => (OnOverflow::Wrap, stem),
        Some(("saturating", stem)) => (OnOverflow::Saturate, stem),
        Some(("checked", stem)) => (OnOverflow::GiveNone, stem),
        _ => (OnOverflow::Fault, name),
    };
    let (prefixed, saturates) = (mode != OnOverflow::Fault, mode == OnOverflow::Saturate);
    let (op, parameters): (_, &[&Ty]) = match stem {
        "add" if prefixed => (Fallible::Arith(Arith::Add), &[ty]),
        "sub" if prefixed => (Fallible::Arith(Arith::Sub), &[ty]),
        "mul" if prefixed => (Fallible::Arith(Arith::Mul), &[ty]),
        "div" if prefixed => (Fallible::Div, &[ty]),
        "rem" if prefixed && !saturates => (Fallible::Rem, &[ty]),
        "neg" if prefixed && (int.signed || !saturates) => (Fallible::Neg, &[]),
        "shl" if prefixed && !saturates => (Fallible::Shl, &[&Ty::U32]),
        "shr" if prefixed && !saturates => (Fallible::Shr, &[&Ty::U32]),
        "div_euclid" if !saturates => (Fallible::DivEuclid, &[ty]),
        "rem_euclid" if !saturates => (Fallible::RemEuclid, &[ty]),
        "div_ceil" if !prefixed && !int.signed => (Fallible::DivCeil, &[ty]),
        "abs" if int.signed => (Fallible::Abs, &[]),
        "pow" => (Fallible::Pow, &[&Ty::U32]),
        _ => return None,
    };
    let result =
        if mode == OnOverflow::GiveNone { Ty::Option(Rc::new(ty.clone())) } else { ty.clone() };
    Some(takes(Builtin::Fallible(op, mode), parameters, &result))
}
