//! Parses a job's text into a syntax tree. Overrides are written into the text, so that diagnostics
//! show them.

use std::str::FromStr;

use proc_macro2::TokenStream;
use serde::Serialize;
use syn::ext::IdentExt;
use syn::parse::Parse;

use crate::diagnostic::{Report, Result, Source, Span, error};
use crate::{limits, nesting};

/// A new value for one of the job's `const` or `type` items: `NAME=VALUE`.
#[derive(Clone, Debug, Serialize)]
pub struct Override {
    /// The `const` or the `type` that it replaces.
    pub name: String,
    value: String,
}

impl FromStr for Override {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
        Ok(Override { name: name.trim().to_owned(), value: value.to_owned() })
    }
}

pub(crate) fn parse(
    source: &mut Source,
    overrides: &[Override],
) -> std::result::Result<syn::File, Report> {
    let whole = |source: &Source| syntax(&source.text).map_err(|it| it.report(source));
    let mut file = whole(source)?;
    for change in overrides {
        let (span, text) =
            replacement(&file, change).map_err(|it| it.report(source).of_override())?;
        // The replaced text's line ends are kept, so that later lines keep their numbers.
        let line_ends = "\n".repeat(source.text[span.start..span.end].matches('\n').count());
        source.text.replace_range(span.start..span.end, &(text + &line_ends));
        file = whole(source)?;
    }
    Ok(file)
}

fn syntax<T: Parse>(text: &str) -> Result<T> {
    if text.len() > limits::SOURCE_BYTES {
        return Err(error(Span::FILE, limits::too_long()));
    }
    let tokens = TokenStream::from_str(text).map_err(|problem| {
        error(problem.span(), "this is not valid Rust")
            .help("look for an unmatched bracket or quote, or a stray character")
    })?;
    nesting::check(tokens.clone())?;
    Ok(syn::parse2(tokens)?)
}

/// The part of the source that an override replaces, and its new text.
fn replacement(file: &syn::File, change: &Override) -> Result<(Span, String)> {
    let Override { name, value } = change;
    let mut names = Vec::new();
    for item in &file.items {
        let (span, valid, kind) = match item {
            syn::Item::Const(item) if item.ident == name => {
                if let Some(spelt_out) = from_string(file, &item.ty, value) {
                    return Ok((Span::from(&item.expr), spelt_out));
                }
                (Span::from(&item.expr), syntax::<syn::Expr>(value).is_ok(), "an expression")
            }
            syn::Item::Type(item) if item.ident == name => {
                (Span::from(&item.ty), syntax::<syn::Type>(value).is_ok(), "a type")
            }
            syn::Item::Const(syn::ItemConst { ident, .. })
            | syn::Item::Type(syn::ItemType { ident, .. }) => {
                names.push(ident.to_string());
                continue;
            }
            _ => continue,
        };
        if !valid {
            return Err(error(span, format!("in `-D {name}={value}`, the value is not {kind}")));
        }
        return Ok((span, value.clone()));
    }
    let known = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
    Err(error(Span::FILE, format!("`-D {name}`: the job has no `const` or `type` of that name"))
        .note(format!("it has: {known}")))
}

/// Wraps a bare value in its type's constructor, so that `-D MIN=9.99` gives
/// `Decimal::new("9.99")`, and gives a float its point. Returns `None` if the value needs neither.
fn from_string(file: &syn::File, ty: &syn::Type, value: &str) -> Option<String> {
    let string = syntax::<syn::LitStr>(value).map_or(value.to_owned(), |quoted| quoted.value());
    let name = type_name(file, ty)?;
    let is_expression = value.starts_with(&format!("{name}::"));
    let is_enum = |item: &syn::Item| matches!(item, syn::Item::Enum(item) if item.ident == name);
    let is_struct = |item: &syn::Item| matches!(item, syn::Item::Struct(it) if it.ident == name);
    match name.as_str() {
        _ if file.items.iter().any(is_enum) => {
            syntax::<syn::Ident>(value).ok().map(|_| format!("{name}::{value}"))
        }
        "str" => Some(format!("{string:?}")),
        "f32" | "f64" => value.parse::<i128>().ok().map(|whole| format!("{whole}.0")),
        "TimestampMicros" if file.items.iter().any(is_struct) => None,
        "Text" | "Decimal" | "Timestamp" | "TimestampMicros" if !is_expression => {
            Some(format!("{name}::new({string:?})"))
        }
        _ => None,
    }
}

/// The name of a type, through references and aliases.
fn type_name<'a>(file: &'a syn::File, mut ty: &'a syn::Type) -> Option<String> {
    for _ in 0..limits::CALL_DEPTH {
        let name = match ty {
            syn::Type::Reference(to) => {
                ty = &to.elem;
                continue;
            }
            syn::Type::Path(named) => &named.path.segments.last()?.ident,
            _ => break,
        };
        let aliased = file.items.iter().find_map(|item| match item {
            syn::Item::Type(alias) if alias.ident == *name => Some(&alias.ty),
            _ => None,
        });
        match aliased {
            Some(aliased) => ty = aliased,
            None => return Some(name.to_string()),
        }
    }
    None
}

pub(crate) fn name_of(ident: &syn::Ident) -> String {
    ident.unraw().to_string()
}
