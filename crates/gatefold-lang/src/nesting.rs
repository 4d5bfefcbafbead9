//! Bounds how deep a job's tokens nest, before anything recurses on them.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::diagnostic::{Diagnostic, Result, Span, error};
use crate::limits::{BRACKET_DEPTH, OPEN_TOKENS};

/// Refuses tokens that would take a recursive parser too deep.
pub(crate) fn check(tokens: TokenStream) -> Result<()> {
    let mut groups = vec![(tokens, 0, 0)];
    while let Some((group, depth, outside)) = groups.pop() {
        let (mut open, mut after_block, mut commas_nest) = (outside, false, false);
        for token in group {
            match &token {
                TokenTree::Punct(punct) => match punct.as_char() {
                    ';' => (open, commas_nest) = (outside, false),
                    ',' if !commas_nest => open = outside,
                    // Commas in generic arguments and closure parameters do not end an expression.
                    '<' | '|' => commas_nest = true,
                    _ => {}
                },
                TokenTree::Ident(word) if after_block && word != "else" && word != "as" => {
                    open = outside;
                }
                TokenTree::Group(inner) => groups.push((inner.stream(), depth + 1, open)),
                _ => {}
            }
            open += 1;
            after_block =
                matches!(&token, TokenTree::Group(g) if g.delimiter() == Delimiter::Brace);
            if open > OPEN_TOKENS || depth > BRACKET_DEPTH {
                return Err(too_deep(token.span().into()));
            }
        }
    }
    Ok(())
}

pub(crate) fn too_deep(span: Span) -> Diagnostic {
    error(span, "this is too long or nested too deeply")
        .help("split it up with `let` and helper functions")
}
