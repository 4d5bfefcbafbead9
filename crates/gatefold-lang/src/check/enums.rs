//! Resolves the declaration of an enum.

use std::rc::Rc;

use gatefold_ir::{EnumType, I256, Range, Type, Variant};

use super::types::refuse_generics;
use super::{Checker, refuse_cfg};
use crate::diagnostic::{Result, error, unsupported};
use crate::enums::Enum;
use crate::limits;
use crate::parse::name_of;
use crate::ty::Ty;

impl Checker<'_, '_> {
    pub(super) fn enum_type(&mut self, item: &syn::ItemEnum) -> Result<Ty> {
        refuse_generics(&item.generics)?;
        if !(1..=limits::VARIANTS).contains(&item.variants.len()) {
            let message = format!("an enum has from 1 to {} variants", limits::VARIANTS);
            return Err(error(&item.ident, message));
        }
        let numbered = self.discriminants(item)?;
        let ranges = numbered.iter().map(|&(_, number)| Range::new(number, number));
        let leaf = ranges.reduce(Range::hull).expect("there is a variant").narrowest();
        let variant = |(name, number)| Variant { name, pattern: leaf.pattern(number) };
        let variants = Vec::from_iter(numbered.into_iter().map(variant));
        let is_default =
            |it: &syn::Variant| it.attrs.iter().any(|it| it.path().is_ident("default"));
        let default = variants[item.variants.iter().position(is_default).unwrap_or(0)].pattern;
        let is_numbered = item.variants[0].discriminant.is_some();
        let names = EnumType { name: name_of(&item.ident), variants, is_numbered };
        Ok(Ty::Enum(Rc::new(Enum { names, leaf, default })))
    }

    /// The name and the discriminant of each variant.
    fn discriminants(&mut self, item: &syn::ItemEnum) -> Result<Vec<(String, I256)>> {
        let ty = discriminant_type(item);
        let (int, mut all) = (ty.leaves()[0], Vec::<(String, I256)>::new());
        for variant in &item.variants {
            refuse_cfg(&variant.attrs)?;
            if !matches!(variant.fields, syn::Fields::Unit) {
                let instead = "keep the data beside the enum in a struct, or use `Option`";
                return Err(unsupported(&variant.fields, "a variant with data", instead));
            }
            let name = name_of(&variant.ident);
            let number = match &variant.discriminant {
                Some((_, value)) => int.number(self.constant(value, ty.clone())?.leaves[0]),
                None => all.last().map_or(I256::ZERO, |(_, last)| last + 1),
            };
            let problem = match all.iter().find(|other| other.0 == name || other.1 == number) {
                Some((other, _)) if *other == name => "is declared twice".to_owned(),
                Some((other, _)) => format!("has the same discriminant as `{other}`"),
                None if number > int.highest() => format!("has a discriminant beyond `{ty}`"),
                None => {
                    all.push((name, number));
                    continue;
                }
            };
            return Err(error(&variant.ident, format!("the variant `{name}` {problem}")));
        }
        Ok(all)
    }
}

/// The integer that `#[repr]` names, or else `isize`.
fn discriminant_type(item: &syn::ItemEnum) -> Ty {
    let reprs = item.attrs.iter().filter(|attribute| attribute.path().is_ident("repr"));
    let mut named = reprs.filter_map(|repr| repr.parse_args::<syn::Ident>().ok());
    named.find_map(|name| Ty::integer_named(&name_of(&name))).unwrap_or(Ty::Size(Type::signed(64)))
}
