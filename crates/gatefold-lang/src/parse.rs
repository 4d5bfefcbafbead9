//! Text to syntax tree. Overrides are written into the text, so that diagnostics show them.

use std::str::FromStr;

use proc_macro2::TokenStream;
use syn::parse::Parse;

use crate::diagnostic::{Result, Source, Span, error};
use crate::limits;

/// A new value for one of the job's `const` or `type` items: `NAME=VALUE`.
#[derive(Clone, Debug)]
pub struct Override {
    name: String,
    value: String,
}

impl FromStr for Override {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
        Ok(Override { name: name.trim().to_owned(), value: value.to_owned() })
    }
}

pub(crate) fn parse(source: &mut Source, overrides: &[Override]) -> Result<syn::File> {
    let mut file = syntax(&source.text)?;
    for change in overrides {
        let (span, text) = replacement(&file, change)?;
        // Later lines keep their numbers.
        let line_ends = "\n".repeat(source.text[span.start..span.end].matches('\n').count());
        source.text.replace_range(span.start..span.end, &(text + &line_ends));
        file = syntax(&source.text)?;
    }
    Ok(file)
}

fn syntax<T: Parse>(text: &str) -> Result<T> {
    if text.len() > limits::SOURCE_BYTES {
        let message = format!("a job file has at most {} bytes", limits::SOURCE_BYTES);
        return Err(error(Span::FILE, message));
    }
    let tokens = TokenStream::from_str(text).map_err(|problem| {
        error(problem.span(), "this is not valid Rust")
            .help("look for an unmatched bracket or quote, or a stray character")
    })?;
    limits::check_nesting(tokens.clone())?;
    syn::parse2(tokens).map_err(|problem| error(problem.span(), problem.to_string()))
}

/// The part of the source that an override replaces, and its new text.
fn replacement(file: &syn::File, change: &Override) -> Result<(Span, String)> {
    let Override { name, value } = change;
    let mut names = Vec::new();
    for item in &file.items {
        let (span, valid, kind) = match item {
            syn::Item::Const(item) if item.ident == name => {
                if is_str(&item.ty) && syntax::<syn::LitStr>(value).is_err() {
                    return Ok((Span::from(&item.expr), format!("{value:?}")));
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

fn is_str(ty: &syn::Type) -> bool {
    matches!(ty, syn::Type::Reference(to)
        if matches!(&*to.elem, syn::Type::Path(named) if named.path.is_ident("str")))
}
