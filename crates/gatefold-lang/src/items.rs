//! The job file's items by name. Each is resolved once, when first used.

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use gatefold_ir::Site;

use crate::diagnostic::{Diagnostic, Result, Span, error, unsupported};
use crate::hir::{Constant, Function};
use crate::parse::name_of;
use crate::probes::Requests;
use crate::tables::LookupTable;
use crate::ty::Ty;
use crate::{advice, check, limits, nesting};

#[derive(Clone, Copy)]
pub(crate) enum Syntax<'a> {
    Const(&'a syn::Type, &'a syn::Expr),
    Alias(&'a syn::Type),
    Struct(&'a syn::ItemStruct),
    Enum(&'a syn::ItemEnum),
    Function(&'a syn::Signature, &'a syn::Block),
}

#[derive(Clone)]
pub(crate) enum Item {
    Const(Constant),
    Type(Ty),
    Function(Rc<Function>),
}

/// The names whose meaning depends on the item that is being checked.
#[derive(Default)]
pub(crate) struct ItemScope {
    /// What `Self` means.
    pub owner: Option<String>,
    /// Constants declared inside the function's open blocks.
    pub constants: Vec<(String, Constant)>,
}

pub(crate) struct Program<'a> {
    /// Every item's syntax by name. An item of an `impl` is listed as `Type::name`.
    declared: BTreeMap<String, Syntax<'a>>,
    resolved: HashMap<String, Item>,
    resolving: Vec<String>,
    pub scope: ItemScope,
    pub strings: Vec<String>,
    /// The error for each [`Site`].
    pub faults: Vec<Diagnostic>,
    sites: HashMap<(Span, &'static str), Site>,
    /// Whether the kernel that is being lowered may use `exp`, `ln` and their kin.
    pub has_float_library: bool,
    /// The tables that `map` takes, once its signature has been read.
    pub tables: Vec<LookupTable>,
    /// What kernels have asked about their `Str`s.
    pub requests: Requests,
    /// Counts towards [`limits::LOWERING_WORK`].
    pub work: usize,
    /// What is left of [`limits::INFERENCE_WORK`].
    pub fuel: Rc<Cell<usize>>,
    /// Counts towards [`limits::NESTING`].
    nesting: usize,
}

impl<'a> Program<'a> {
    pub fn new(file: &'a syn::File) -> Result<Self> {
        let mut program = Program {
            declared: BTreeMap::new(),
            resolved: HashMap::new(),
            resolving: Vec::new(),
            scope: ItemScope::default(),
            strings: vec![String::new()],
            faults: Vec::new(),
            sites: HashMap::new(),
            has_float_library: false,
            tables: Vec::new(),
            requests: Requests::default(),
            work: 0,
            fuel: Rc::new(limits::INFERENCE_WORK.into()),
            nesting: 0,
        };
        file.items.iter().try_for_each(|item| program.collect(item))?;
        Ok(program)
    }

    fn collect(&mut self, item: &'a syn::Item) -> Result<()> {
        use syn::Item as I;
        let attributes = match item {
            I::Const(syn::ItemConst { attrs, .. })
            | I::Enum(syn::ItemEnum { attrs, .. })
            | I::Fn(syn::ItemFn { attrs, .. })
            | I::Impl(syn::ItemImpl { attrs, .. })
            | I::Mod(syn::ItemMod { attrs, .. })
            | I::Struct(syn::ItemStruct { attrs, .. })
            | I::Type(syn::ItemType { attrs, .. })
            | I::Use(syn::ItemUse { attrs, .. }) => attrs.as_slice(),
            _ => &[],
        };
        if only_for_tests(attributes)? {
            return Ok(());
        }
        let refuse = |at: Span, what, instead| Err(unsupported(at, what, instead));
        match item {
            I::Const(item) => self.declare("", &item.ident, Syntax::Const(&item.ty, &item.expr)),
            I::Type(item) => self.declare("", &item.ident, Syntax::Alias(&item.ty)),
            I::Struct(item) => self.declare("", &item.ident, Syntax::Struct(item)),
            I::Fn(item) => {
                self.declare("", &item.sig.ident, Syntax::Function(&item.sig, &item.block))
            }
            I::Impl(item) => self.collect_impl(item),
            I::Use(item) => match &item.tree {
                syn::UseTree::Path(path) if path.ident == "gatefold_job" => Ok(()),
                tree => Err(advice::on_import(tree)),
            },
            I::Enum(item) => self.declare("", &item.ident, Syntax::Enum(item)),
            I::Static(item) => refuse(
                (&item.ident).into(),
                "`static` items",
                "write `const`; to keep a count across records, emit it and sum it in `reduce`",
            ),
            I::Mod(item) => refuse(
                (&item.ident).into(),
                "modules",
                "move the items to the top level; mark a module of tests with `#[cfg(test)]`",
            ),
            other => refuse(
                other.into(),
                "this kind of item",
                "use `const`, `type`, `struct`, `enum` and `fn`",
            ),
        }
    }

    fn collect_impl(&mut self, block: &'a syn::ItemImpl) -> Result<()> {
        let owner = match (&block.trait_, &*block.self_ty) {
            (Some((_, name, _)), _) => {
                return Err(unsupported(
                    name,
                    "trait implementations",
                    "derive it, or write a method",
                ));
            }
            (None, syn::Type::Path(named)) if named.path.get_ident().is_some() => {
                format!("{}::", name_of(&named.path.segments[0].ident))
            }
            (None, other) => {
                return Err(unsupported(other, "this `impl`", "name one of its structs or enums"));
            }
        };
        for item in &block.items {
            match item {
                syn::ImplItem::Fn(item) if !only_for_tests(&item.attrs)? => {
                    self.declare(
                        &owner,
                        &item.sig.ident,
                        Syntax::Function(&item.sig, &item.block),
                    )?;
                }
                syn::ImplItem::Const(item) if !only_for_tests(&item.attrs)? => {
                    self.declare(&owner, &item.ident, Syntax::Const(&item.ty, &item.expr))?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn declare(&mut self, owner: &str, ident: &syn::Ident, syntax: Syntax<'a>) -> Result<()> {
        let name = format!("{owner}{}", name_of(ident));
        match self.declared.insert(name.clone(), syntax) {
            Some(_) if name != "_" => Err(error(ident, format!("`{name}` is defined twice"))),
            _ => Ok(()),
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.declared.keys().map(String::as_str)
    }

    pub fn syntax(&self, name: &str) -> Option<Syntax<'a>> {
        self.declared.get(name).copied()
    }

    /// Resolves the item with this name, if there is one. A cycle is reported at `used_at`.
    pub fn item(&mut self, name: &str, used_at: Span) -> Result<Option<Item>> {
        if let Some((_, local)) = self.scope.constants.iter().rfind(|(n, _)| n == name) {
            return Ok(Some(Item::Const(local.clone())));
        }
        let Some(syntax) = self.syntax(name) else { return Ok(None) };
        if let Some(item) = self.resolved.get(name) {
            return Ok(Some(item.clone()));
        }
        if self.resolving.iter().any(|open| open == name) {
            return Err(match syntax {
                Syntax::Function(..) => unsupported(
                    used_at,
                    "recursion",
                    "calls are inlined, so write a loop with a limit: `for i in 0..n.min(LIMIT) { .. }`",
                ),
                _ => error(used_at, format!("`{name}` is defined in terms of itself")),
            });
        }
        if self.resolving.len() == limits::CALL_DEPTH {
            let message = format!("definitions nest more than {} deep", limits::CALL_DEPTH);
            return Err(error(used_at, message));
        }
        let owner = name.split_once("::").map(|(owner, _)| owner.to_owned());
        let inside = ItemScope { owner, constants: Vec::new() };
        let outside = std::mem::replace(&mut self.scope, inside);
        self.resolving.push(name.to_owned());
        let item = check::item(self, syntax)?;
        self.resolving.pop();
        self.scope = outside;
        self.resolved.insert(name.to_owned(), item.clone());
        Ok(Some(item))
    }

    /// Counts one more level of recursion, and fails before the stack could overflow. Call
    /// [`Program::leave`] afterwards.
    pub fn enter(&mut self, at: impl Into<Span>) -> Result<()> {
        if self.nesting == limits::NESTING {
            return Err(nesting::too_deep(at.into()));
        }
        self.nesting += 1;
        Ok(())
    }

    pub fn leave(&mut self) {
        self.nesting -= 1;
    }

    /// Interns a string literal, and returns its number. The empty string is 0, so that it is the
    /// default.
    pub fn string(&mut self, text: String) -> usize {
        self.strings.iter().position(|known| *known == text).unwrap_or_else(|| {
            self.strings.push(text);
            self.strings.len() - 1
        })
    }

    pub fn site(&mut self, span: Span, message: &'static str) -> Site {
        *self.sites.entry((span, message)).or_insert_with(|| {
            self.faults.push(error(span, message));
            Site(self.faults.len() as u32 - 1)
        })
    }
}

/// Whether `#[test]` or `#[cfg(test)]` is among the attributes.
pub(crate) fn only_for_tests(attributes: &[syn::Attribute]) -> Result<bool> {
    for attribute in attributes {
        let is_cfg = attribute.path().is_ident("cfg");
        let is_cfg_test = is_cfg && attribute.parse_args::<syn::Ident>().is_ok_and(|c| c == "test");
        if is_cfg_test || attribute.path().is_ident("test") {
            return Ok(true);
        } else if is_cfg {
            return Err(unsupported(
                attribute,
                "this `cfg`",
                "use a `const`, and set it with `-D`",
            ));
        }
    }
    Ok(false)
}
