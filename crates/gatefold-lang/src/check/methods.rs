//! The signatures of the built-in types' methods.

use std::rc::Rc;

use gatefold_ir::{Arith, Type};

use super::Checker;
use crate::diagnostic::{Diagnostic, Result, error, unsupported};
use crate::hir::{Bits, Builtin, Fallible, KmerOp, OnOverflow, TableOp, TextOp, WindowOp};
use crate::items::name_of;
use crate::ty::Ty;

pub(super) struct Signature {
    pub builtin: Builtin,
    /// The parameters after the receiver.
    pub parameters: Vec<Ty>,
    pub result: Ty,
}

fn takes(builtin: Builtin, parameters: &[&Ty], result: &Ty) -> Signature {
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
            (Ty::Array(..), "len") => takes(Builtin::ArrayLen, &[], &Ty::USIZE),
            (Ty::Option(_), "is_some") => takes(Builtin::IsSome(true), &[], &Ty::Bool),
            (Ty::Option(_), "is_none") => takes(Builtin::IsSome(false), &[], &Ty::Bool),
            (Ty::Option(payload), "unwrap") => takes(Builtin::Unwrap, &[], payload),
            (Ty::Option(payload), "expect") => takes(Builtin::Unwrap, &[&Ty::Str], payload),
            (Ty::Option(payload), "unwrap_or") => takes(Builtin::UnwrapOr, &[payload], payload),
            (Ty::Option(_), "or") => takes(Builtin::UnwrapOr, &[&ty], &ty),
            (Ty::Text(_) | Ty::Word, "len") => text(TextOp::Len, &[], &Ty::USIZE),
            (Ty::Text(_), "is_empty") => text(TextOp::IsEmpty, &[], &Ty::Bool),
            (Ty::Text(_) | Ty::Word, "byte") => text(TextOp::Byte, &[&Ty::USIZE], &Ty::U8),
            (Ty::Text(_) | Ty::Word, "starts_with") => {
                text(TextOp::StartsWith, &[&Ty::Str], &Ty::Bool)
            }
            (Ty::Text(_) | Ty::Word, "prefix") => {
                let result = match generic {
                    Some(bytes) => self.text_type(bytes)?,
                    None => Ty::Text(Rc::new(self.inference.fresh())),
                };
                text(TextOp::Prefix, &[], &result)
            }
            (_, "min") => takes(Builtin::Min, &[&ty], &ty),
            (_, "max") => takes(Builtin::Max, &[&ty], &ty),
            (_, "clamp") => takes(Builtin::Clamp, &[&ty, &ty], &ty),
            (_, "into") => takes(Builtin::Widen, &[], &self.inference.fresh()),
            (Ty::Unknown(_), _) => {
                return Err(error(method, format!("the type must be known to call `{name}`"))
                    .help("write it out, as in `let x: u32` or `1u32`"));
            }
            _ => integer_method(&ty, &name)
                .or_else(|| record_method(&ty, &name))
                .ok_or_else(|| self.no_method(&ty, method))?,
        })
    }

    fn no_method(&self, ty: &Ty, method: &syn::Ident) -> Diagnostic {
        let name = name_of(method);
        if ["iter", "into_iter", "iter_mut", "bytes", "chars"].contains(&name.as_str()) {
            return unsupported(method, "iterators", "write a loop: `for i in 0..N { .. }`");
        }
        let missing = error(method, format!("in a job, `{ty}` has no method `{name}`"));
        let known = match ty {
            Ty::Int(_) | Ty::Size(_) => {
                "min, max, clamp, abs, abs_diff, pow, count_ones, leading_zeros, rotate_left, \
                 wrapping_add, saturating_add, checked_add and their like"
            }
            Ty::Option(_) => {
                "is_some, is_none, unwrap, expect, unwrap_or, or; `match` does the rest"
            }
            Ty::Text(_) => "len, is_empty, byte, starts_with, prefix",
            Ty::Word => "len, byte, starts_with, prefix",
            Ty::Array(..) => "len; a `for` loop does the rest",
            Ty::Emit(_) => "emit",
            Ty::Kmer(_) => "forward, reverse_complement, canonical, bits",
            Ty::Window(_) => "len, byte, bytes, starts_with",
            Ty::Table(None, ..) => "len, is_empty, get, and `table[i]`",
            Ty::Table(..) => "get, contains",
            _ => return missing.suggest(&format!("{ty}::{name}"), self.program.names()),
        };
        missing.help(format!("it has {known}"))
    }
}

/// The methods of `Kmer`, `Window`, `Table` and `Map`.
fn record_method(ty: &Ty, name: &str) -> Option<Signature> {
    use Builtin::{Kmer, Table, Window};
    let option = |payload: &Rc<Ty>| Ty::Option(payload.clone());
    Some(match (ty, name) {
        (Ty::Kmer(_), "forward") => takes(Kmer(KmerOp::Forward), &[], ty),
        (Ty::Kmer(_), "reverse_complement") => takes(Kmer(KmerOp::ReverseComplement), &[], ty),
        (Ty::Kmer(_), "canonical") => takes(Kmer(KmerOp::Canonical), &[], ty),
        (Ty::Kmer(_), "bits") => takes(Kmer(KmerOp::Bits), &[], &Ty::U64),
        (Ty::Window(_), "len") => takes(Window(WindowOp::Len), &[], &Ty::USIZE),
        (Ty::Window(_), "byte") => takes(Window(WindowOp::Byte), &[&Ty::USIZE], &Ty::U8),
        (Ty::Window(n), "bytes") => {
            takes(Window(WindowOp::Bytes), &[], &Ty::Array(Rc::new(Ty::U8), *n))
        }
        (Ty::Window(_), "starts_with") => {
            takes(Window(WindowOp::StartsWith), &[&Ty::Str], &Ty::Bool)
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

fn integer_method(ty: &Ty, name: &str) -> Option<Signature> {
    let int = ty.integer()?;
    let unsigned = match ty {
        Ty::Size(_) => Ty::USIZE,
        _ => Ty::Int(Type::unsigned(int.bits)),
    };
    let bits =
        |op, parameters: &[&Ty], result: &Ty| Some(takes(Builtin::Bits(op), parameters, result));
    let class = |ranges| bits(Bits::InClass(ranges), &[], &Ty::Bool).filter(|_| *ty == Ty::U8);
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
