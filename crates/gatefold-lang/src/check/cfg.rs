//! Refuses conditional compilation inside an item. Ignoring it would give the job another meaning
//! than rustc does.

use crate::diagnostic::{Result, unsupported};

pub(super) fn refuse_cfg(attributes: &[syn::Attribute]) -> Result<()> {
    match attributes.iter().find(|attribute| attribute.path().is_ident("cfg")) {
        Some(cfg) => {
            Err(unsupported(cfg, "`cfg` here", "use `if` on a `const`, and set it with `-D`"))
        }
        None => Ok(()),
    }
}

/// The attributes of any kind of expression that a job may use.
pub(super) fn attributes(expr: &syn::Expr) -> &[syn::Attribute] {
    macro_rules! of {
        ($($kind:ident)*) => {
            match expr {
                $(syn::Expr::$kind(inner) => &inner.attrs,)*
                _ => &[],
            }
        };
    }
    of!(Array Assign Binary Block Break Call Cast Continue Field ForLoop If Index Let Lit Loop Macro
        Match MethodCall Paren Path Reference Repeat Return Struct Try Tuple Unary While)
}
