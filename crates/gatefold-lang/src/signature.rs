//! Reads from the signatures of `map` and `finish` what a job takes and what it prints.

use gatefold_ir::{Input, Layout, Splitter, WordRule};

use crate::diagnostic::{Result, Span, error, unsupported};
use crate::hir::{Function, Parameter};
use crate::items::{Program, Syntax};
use crate::ty::Ty;
use crate::{advice, columns, limits};

pub(crate) const MAP: &str = "fn map(record: Record, out: &mut Emit<Key, Value>)";

pub(crate) struct Signature<'a> {
    pub splitter: Splitter,
    pub input: Input,
    pub wants_origin: bool,
    pub output: Output<'a>,
}

/// What `map` emits.
pub(crate) enum Output<'a> {
    Pairs { key: &'a Ty, value: &'a Ty },
    Rows(&'a Ty),
}

pub(crate) fn signature<'a>(program: &Program, map: &'a Function) -> Result<Signature<'a>> {
    let wrong = |at: Span| {
        error(at, "`map` has the wrong signature").help(format!(
            "write `{MAP}`; after the record it may also take an `Origin`, and any `&Table`s and `&Map`s"
        ))
    };
    let [record, others @ ..] = &map.parameters[..] else { return Err(wrong(map.span)) };
    let (mut wants_origin, mut out) = (false, None);
    for parameter in others {
        match &parameter.ty {
            Ty::Emit(pair) if parameter.borrowed.is_some() && out.is_none() => {
                check_pair(pair, parameter.span)?;
                out = Some(Output::Pairs { key: pair.parts()[0], value: pair.parts()[1] });
            }
            Ty::Rows(row) if parameter.borrowed.is_some() && out.is_none() => {
                check_printable(row, parameter.span)?;
                if columns::columns(row, "value").is_empty() {
                    return Err(error(parameter.span, "this row has nothing to print"));
                }
                out = Some(Output::Rows(row));
            }
            Ty::Rows(row) if out.is_none() => {
                return Err(wrong(parameter.span).help(format!("write `&mut Rows<{row}>`")));
            }
            Ty::Table(..) if matches!(record.ty, Ty::Match(_)) => {
                return Err(error(parameter.span, "a job on matches cannot have a lookup table")
                    .help(
                        "its patterns are its table; to look something up by pattern, \
                     index a `const` array with `.pattern()`",
                    ));
            }
            Ty::Match(_) => {
                return Err(error(parameter.span, "`map` has the wrong signature").help(
                    "a `Match` is the record, so make it the first parameter, in place of any other",
                ));
            }
            Ty::Table(..) => {}
            ty if *ty == Ty::origin() && !wants_origin => wants_origin = true,
            Ty::Emit(_) => return Err(wrong(map.span)),
            _ => return Err(wrong(parameter.span)),
        }
    }
    let output = out.filter(|_| map.result == Ty::unit()).ok_or_else(|| wrong(map.span))?;
    let (splitter, input) = splitter(program, record)?;
    check_text_keys(record, others)?;
    Ok(Signature { splitter, input, wants_origin, output })
}

fn splitter(program: &Program, record: &Parameter) -> Result<(Splitter, Input)> {
    let input = match &record.ty {
        Ty::Word => return Ok((Splitter::Words(WordRule::default()), Input::Stream)),
        Ty::Kmer(k) => return Ok((Splitter::Kmers(*k), Input::Stream)),
        Ty::Window(bytes) => return Ok((Splitter::Windows(*bytes), Input::Stream)),
        Ty::Match(shape) => return Ok((Splitter::Matches(*shape), Input::Stream)),
        Ty::LongText => Input::Lines,
        ty if *ty == Ty::pixel() => Input::Pixels,
        Ty::Array(element, 1..) if element.integer().is_some() => Input::Numbers,
        Ty::Array(element, 1..) if matches!(**element, Ty::Float(_)) => Input::Floats,
        Ty::Struct(row) => {
            if let Some(at) = row.fields.iter().position(|ty| !ty.is_cell()) {
                let written = match program.syntax(&row.name) {
                    Some(Syntax::Struct(item)) => item.fields.iter().nth(at),
                    _ => None,
                };
                let (name, ty) = (&row.field_names[at], &row.fields[at]);
                let is_text = ty.atoms().iter().any(|(atom, _)| matches!(atom, Ty::Str | Ty::Word));
                return Err(error(
                    written.map_or(record.span, |field| (&field.ty).into()),
                    format!("the field `{name}` is a `{ty}`, which no column holds"),
                )
                .help(if is_text { advice::ANY_TEXT } else { advice::FIELDS }));
            }
            if row.field_names.first().is_none_or(|name| name == "0") {
                return Err(error(record.span, "a row needs fields that are named after columns"));
            }
            Input::Table(columns::input_columns(&record.ty, ""))
        }
        other => {
            return Err(error(record.span, format!("no input has records of `{other}`")).help(
                "take a `Word`, `Line`, `Kmer<K>`, `Read<N>`, `Window<N>`, `Match<WIDTH, N>`, `Pixel`, \
                 an array of numbers, or a struct whose fields name a table's columns",
            ));
        }
    };
    check_size(&record.ty, record.span)?;
    Ok((Splitter::Rows(record.ty.leaves()), input))
}

/// A `Map` knows its `Str`s by the numbers that the reader of a record's own gives them.
fn check_text_keys(record: &Parameter, others: &[Parameter]) -> Result<()> {
    let has_text_key = |it: &&Parameter| matches!(&it.ty, Ty::Table(Some(key), ..) if !key.long_texts().is_empty());
    match others.iter().find(has_text_key) {
        Some(map) if record.ty.long_texts().is_empty() => {
            Err(error(map.span, "this `Map`'s key is a `Str`, but the record has none to look up")
                .help("make the record's field a `Str` too, or both a `Text<N>`"))
        }
        _ => Ok(()),
    }
}

fn check_pair(pair: &Ty, span: Span) -> Result<()> {
    let (key, value) = (pair.parts()[0], pair.parts()[1]);
    if value.atoms().into_iter().any(|(atom, _)| *atom == Ty::Word) {
        return Err(unsupported(
            span,
            "`Word` in a value",
            "put it in the key, or keep `word.prefix::<16>()`",
        ));
    }
    if key.has_float() {
        return Err(advice::on_float_key(span));
    }
    if !value.long_texts().is_empty() {
        let instead = "put it in the key, or keep `text.prefix::<32>()`";
        return Err(unsupported(span, "`Str` in a value", instead));
    }
    check_printable(key, span)?;
    check_printable(value, span)?;
    if columns::columns(pair, "pair").is_empty() {
        return Err(error(span, "this key and value have nothing to print"));
    }
    Ok(())
}

/// Checks the signature of `finish`, and returns the type of its rows if it emits any.
pub(crate) fn check_finish<'a>(
    finish: &'a Function,
    key: &Ty,
    value: &Ty,
) -> Result<Option<&'a Ty>> {
    if let [own_key, own_value, out] = &finish.parameters[..] {
        let takes = |given: &Parameter, ty: &Ty| given.ty == *ty && given.borrowed.is_none();
        let is_right = takes(own_key, key) && takes(own_value, value) && out.borrowed.is_some();
        return match &out.ty {
            Ty::Rows(row) if is_right && finish.result == Ty::unit() => {
                if [key, row].iter().all(|ty| columns::columns(ty, "value").is_empty()) {
                    return Err(error(out.span, "this key and row have nothing to print"));
                }
                check_printable(row, out.span).map(|()| Some(&**row))
            }
            _ => Err(error(finish.span, "this `finish` has the wrong signature").help(format!(
                "write `fn finish(key: {key}, value: {value}, out: &mut Rows<Row>)`, \
                 which returns nothing;\neach `out.emit(row)` prints the key and then that row"
            ))),
        };
    }
    if !finish.takes(&[key, value]) {
        return Err(error(finish.span, "`finish` does not fit the pairs that `map` emits").help(
            format!(
                "write `fn finish(key: {key}, value: {value}) -> ..`, and return what to print"
            ),
        ));
    }
    check_printable(&finish.result, finish.span)?;
    if columns::columns(&finish.result, "value").is_empty() {
        return Err(error(finish.span, "`finish` returns nothing to print")
            .help("return a number, or a struct whose fields name the columns"));
    }
    Ok(None)
}

fn check_printable(ty: &Ty, span: Span) -> Result<()> {
    let mut atoms = ty.atoms().into_iter().map(|(atom, _)| atom);
    match atoms.find(|atom| !atom.is_scalar() && **atom != Ty::Word) {
        Some(atom) => Err(error(span, format!("no column holds a `{atom}`")).help(match atom {
            Ty::Str => advice::TEXT,
            Ty::Window(_) => "take its `.bytes()`",
            Ty::Match(_) => "take its `.text()`, or its pattern's number, `.pattern()`",
            _ => advice::FIELDS,
        })),
        None => check_size(ty, span),
    }
}

fn check_size(ty: &Ty, span: Span) -> Result<()> {
    if Layout::packed(&columns::key_types(ty)).bytes > limits::ITEM_BYTES {
        return Err(error(
            span,
            format!("a row, key or value has at most {} bytes", limits::ITEM_BYTES),
        ));
    }
    Ok(())
}
