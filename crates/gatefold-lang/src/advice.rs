//! Help texts that say what to write instead of common Rust that a job cannot use.

use crate::diagnostic::{Diagnostic, Span, error, unsupported};
use crate::infer::Inference;
use crate::parse::name_of;
use crate::ty::Ty;

pub(crate) const EXTREME_WITH_FLOAT: &str = "for a tuple, write `if a > b { a } else { b }`, and for an `Option`\n\
    `match (a, b) { (Some(a), Some(b)) => Some(a.max(b)), _ => a.or(b) }`";
pub(crate) const TEXT: &str = "use `Text<N>`, which holds up to N bytes, as in `Text<32>`; \
    `Text::new(\"..\")` makes one";
pub(crate) const ANY_TEXT: &str = "use `Str` for text of any length, or `Text<N>` for up to N bytes, \
    as in `Text<32>`";
pub(crate) const MATCH_STR: &str =
    "compare it, as in `if method == \"GET\"`, or match on `text.prefix::<16>().as_str()`";
pub(crate) const FIELDS: &str = "a column is an integer, a float, a `bool`, a `Text<N>`, a `Str`, \
    a `Decimal<PLACES>`, a `Timestamp`, a `TimestampMicros`,\na `Kmer<K>` or an enum, or an `Option` of one if its cells may be empty";
pub(crate) const BOUNDED_LOOP: &str = "hardware needs a limit on the trips: \
    count them in the condition, as in `while trips < 64 && ..`,\n\
    or write `for _ in 0..LIMIT { if DONE { break; } .. }`";
pub(crate) const ITERATORS: &str =
    "write a loop: `let mut total = 0; for item in items { total += item; }`";
pub(crate) const OPTIONS: &str =
    "it may be `None`: write `if let Some(x) = ..`, or `.unwrap_or(..)`";
const FLOAT_OF_DECIMAL: &str =
    "make the field `f64`, or divide its units, as in `price.units() as f64 / 100.0`";
const LISTS: &str = "use an array of fixed length, such as `[0u32; 8]`; \
    to collect results, call `out.emit` for each";

/// The error for a name from the standard library, if there is advice on what to use instead.
pub(crate) fn on_name(name: &str, at: Span) -> Option<Diagnostic> {
    let instead = match name {
        "char" => "use `u8`, with literals such as `b'a'`",
        "String" => ANY_TEXT,
        "Regex" | "RegexSet" => "call `matches(\"..\")` on a `Str` or a `Line`",
        "Vec" | "VecDeque" => LISTS,
        "Box" | "Rc" | "Arc" => "hold the value itself",
        "HashMap" | "BTreeMap" | "HashSet" | "BTreeSet" => {
            "to group or count, call `out.emit(key, value)`: `reduce` folds the values of equal keys\n\
             to look things up, give `map` a parameter `&Map<Key, Value>`, which `--table` fills"
        }
        "AhoCorasick" => {
            "to search for fixed strings, give `map` the record `Match<32, 100>`, and list them in `--table`"
        }
        "Result" => "return an `Option`; to end the run, use `assert!`",
        "DateTime" | "NaiveDate" | "NaiveDateTime" | "SystemTime" | "Date" => "use `Timestamp`",
        "min" | "max" => {
            return Some(unsupported(at, "`std::cmp`", &format!("write `a.{name}(b)`")));
        }
        _ => return None,
    };
    Some(unsupported(at, &format!("`{name}`"), instead))
}

pub(crate) fn on_import(tree: &syn::UseTree) -> Diagnostic {
    fn advice(tree: &syn::UseTree) -> Option<Diagnostic> {
        match tree {
            syn::UseTree::Name(last) => on_name(&name_of(&last.ident), last.into()),
            syn::UseTree::Path(path) if path.ident == "f32" || path.ident == "f64" => {
                let instead = "write the whole path where you use it, as in `std::f64::consts::PI`";
                Some(unsupported(tree, "imports other than `gatefold_job`", instead))
            }
            syn::UseTree::Path(path) => advice(&path.tree),
            syn::UseTree::Group(group) => group.items.iter().find_map(advice),
            _ => None,
        }
    }
    if let syn::UseTree::Path(path) = tree
        && name_of(&path.ident).starts_with(char::is_uppercase)
    {
        let instead = format!("write `{}::` before each variant", path.ident);
        return unsupported(tree, "imports of variants", &instead);
    }
    let instead = "remove it and write a helper function; \
        mark an import that only tests need with `#[cfg(test)]`";
    advice(tree).unwrap_or_else(|| unsupported(tree, "imports other than `gatefold_job`", instead))
}

/// What to write in place of an operator that the type lacks.
pub(crate) fn on_operator(ty: &Ty) -> &'static str {
    match ty {
        Ty::Option(_) => OPTIONS,
        Ty::Float(_) => "apply it to `.to_bits()`",
        Ty::TimestampMicros => {
            "apply it to `.micros()`, and go back with `TimestampMicros::from_micros(..)`"
        }
        Ty::Timestamp => "apply it to `.seconds()`, and go back with `Timestamp::from_seconds(..)`",
        Ty::Text(_) | Ty::Word | Ty::Str | Ty::LongText => {
            "texts cannot be joined: emit them as a tuple or a struct"
        }
        _ => "apply it to each integer field or element",
    }
}

/// What to write in place of an `as`, a `from` or an `into` that does not exist.
pub(crate) fn on_conversion(from: &Ty, to: &Ty) -> &'static str {
    match (from, to) {
        (Ty::Decimal(_), Ty::Float(_)) => FLOAT_OF_DECIMAL,
        (Ty::Float(_), Ty::Decimal(_)) => {
            "write `Decimal::<2>::from_units((x * 100.0).round() as i64)`"
        }
        (Ty::Bool, Ty::Float(_)) => "write `f64::from(..)`",
        (Ty::Int(_) | Ty::Size(_), Ty::Float(_))
        | (Ty::Float(_), Ty::Float(_) | Ty::Int(_) | Ty::Size(_)) => {
            "it may lose digits, so write `as`"
        }
        (Ty::Decimal(_), _) => {
            "`.units()` counts its last place, and `.rescale()` changes its places"
        }
        (_, Ty::Decimal(_)) => "write `Decimal::ratio(n, 1)`, or `Decimal::from_units(n)`",
        (Ty::Timestamp, _) => "write `.seconds()`",
        (Ty::TimestampMicros, _) => "write `.micros()`, or `.floor_second()`",
        (Ty::Enum(_), _) => "`as` gives a variant's number, and emitting it prints its name",
        (_, Ty::Enum(_)) => "choose the variant with `match`",
        (Ty::Str, _) => TEXT,
        _ => "`as` converts between numbers, and `!= 0` gives a `bool`",
    }
}

/// The error for a float literal where a decimal is expected.
pub(crate) fn on_float_for_decimal(digits: &str, at: Span) -> Diagnostic {
    let number = if digits.contains(['e', 'E']) { "0.5" } else { digits.trim_end_matches('.') };
    let places = number.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    error(at, "mismatched types: expected a `Decimal`, found a float").help(format!(
        "write `Decimal::new(\"{number}\")` to add to a decimal or compare with one, \
         and `Decimal::<{places}>::new(\"{number}\")` to multiply"
    ))
}

/// What to write where a float meets another kind of number.
pub(crate) fn on_float(inference: &Inference, found: &Ty, expected: &Ty) -> Option<&'static str> {
    let is_decimal = |ty: &Ty| matches!(ty, Ty::Decimal(_));
    Some(match (inference.is_float(found), inference.is_float(expected)) {
        (true, _) if is_decimal(expected) => {
            "make the field `f64`, or write a constant as `Decimal::new(\"0.5\")`"
        }
        (true, _) if inference.is_integer(expected) => {
            "make the integer a float first, as in `count as f64`"
        }
        (_, true) if is_decimal(found) => FLOAT_OF_DECIMAL,
        (_, true) if inference.is_integer(found) => {
            "write a constant with a point, as in `2.0`, and convert a variable with `as f64`"
        }
        _ => return None,
    })
}

pub(crate) fn on_float_key(at: Span) -> Diagnostic {
    unsupported(
        at,
        "a float in a key",
        "group by a bucket, as in `(x * 10.0).floor() as i64`, or by `x.to_bits()`",
    )
}

/// The error for a `reduce` in which the order of folding could change how a float is rounded.
pub(crate) fn on_rounding(reduce: Span) -> Diagnostic {
    error(reduce, "`reduce` would round floats differently in each order of folding")
        .note("only a plain sum is exact: `a.x + b.x`, where nothing else in `reduce` reads that field")
        .help(
            "add here, or take `min` and `max`, and leave the rest to `finish`\n\
             for a mean, emit `(x, 1)`; for a variance, add `x * x` too",
        )
}

pub(crate) fn on_macro(call: &syn::Macro) -> Diagnostic {
    let name = call.path.segments.last().map(|last| name_of(&last.ident)).unwrap_or_default();
    let instead = match name.as_str() {
        "vec" => LISTS,
        "format" | "concat" | "write" => "emit the parts as a tuple or a struct: each is a column",
        "println" | "eprintln" | "print" | "eprint" | "dbg" => {
            "to see a value, emit it, or call `map` from a `#[test]` and print there"
        }
        _ => {
            "write a helper function; the macros are `matches!`, `assert!`, `panic!` and their like"
        }
    };
    unsupported(call, &format!("`{name}!`"), instead)
}

/// What to write instead of a method that the type lacks.
pub(crate) fn on_method(ty: &Ty, name: &str) -> Option<&'static str> {
    let is_text = ty.visible_bytes().is_some();
    Some(match (ty, name) {
        (_, "bytes" | "as_bytes" | "chars" | "char_indices" | "iter") if is_text => {
            "write a loop: `for i in 0..text.len().min(16) { let byte = text.byte(i); .. }`"
        }
        (Ty::Match(_), "start" | "end" | "offset" | "range") => {
            "give `map` a second parameter, `origin: Origin`: the match starts at `origin.offset`"
        }
        (Ty::Table(None, ..), "iter") => {
            "write a loop to its capacity: `for i in 0..N { if let Some(row) = table.get(i) { .. } }`"
        }
        (Ty::Array(..), "iter" | "into_iter" | "iter_mut" | "map") => ITERATORS,
        (Ty::Option(_), "map" | "map_or" | "and_then" | "filter" | "is_some_and") => {
            "write `if let Some(x) = ..`, or `match`"
        }
        (_, "as_str") if is_text => {
            "`as_str` is only for `match` and `matches!`; compare the text itself with `== \"..\"`"
        }
        (Ty::Text(_) | Ty::Word, "matches") => {
            "only a `Str` or a `Line` has it: make the field a `Str`, or the record a `Line`"
        }
        (Ty::LongText, "is_match") => "write `matches`",
        (Ty::LongText, "to_lowercase" | "to_uppercase" | "eq_ignore_ascii_case") => {
            "to ignore case, write `text.matches(\"(?i)..\")`; \
             `text.prefix::<64>()` is a `Text`, whose case can be changed"
        }
        (
            Ty::LongText,
            "before" | "after" | "byte" | "bytes" | "chars" | "split" | "split_once"
            | "split_whitespace" | "find" | "strip_prefix" | "trim" | "to_ascii_lowercase"
            | "to_ascii_uppercase",
        ) => {
            "take a `Text` of its first bytes, and work on that: \
             `line.prefix::<64>().after(\" \").before(\" \")`"
        }
        (Ty::Word, "to_lowercase" | "to_ascii_lowercase") => "a word is in lower case already",
        (Ty::Word, "ends_with" | "contains") => {
            "a job sees only a word's first 16 bytes: call it on `word.prefix::<16>()`"
        }
        (Ty::Text(_), "to_lowercase") => "write `to_ascii_lowercase`",
        (Ty::Text(_), "to_uppercase") => "write `to_ascii_uppercase`",
        (Ty::Text(_), "split" | "split_once" | "split_whitespace" | "find" | "strip_prefix") => {
            "cut it with `text.before(\" \")` and `text.after(\" \")`"
        }
        (Ty::Text(_), "parse") => "give the row's field the type that you want, such as `u32`",
        (Ty::Str, "to_string" | "to_owned") => TEXT,
        (_, "to_string" | "to_owned") => "emit the value itself: it prints as text",
        (Ty::Int(_) | Ty::Size(_), "sqrt") => "write `isqrt`, or `(n as f64).sqrt()`",
        (Ty::Float(_), "pow") => "write `powi`",
        (Ty::Float(_), "log") => "write `x.ln()`, or `x.ln() / base.ln()`",
        (Ty::Float(_), "mul_add") => "write `a * b + c`: nothing is fused",
        (Ty::Float(_), "partial_cmp" | "total_cmp") => "compare with `<` and `==`",
        (Ty::Timestamp, "micros" | "microsecond" | "millisecond" | "nanosecond") => {
            "a `Timestamp` has whole seconds: make the field a `TimestampMicros`"
        }
        (Ty::Decimal(_), "round") => "write `rescale::<0>()`",
        _ => return None,
    })
}
