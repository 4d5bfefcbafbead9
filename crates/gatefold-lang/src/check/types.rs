//! Resolves the types that are written in a job's source.

use std::rc::Rc;

use gatefold_ir::PatternShape;

use super::Checker;
use crate::diagnostic::{Diagnostic, Result, Span, error, unsupported};
use crate::items::Item;
use crate::parse::name_of;
use crate::ty::{Struct, Ty};
use crate::{advice, limits};

impl Checker<'_, '_> {
    /// Resolves a type in a signature or an item, where nothing may be left to inference.
    pub(super) fn written_type(&mut self, syntax: &syn::Type) -> Result<Ty> {
        let ty = self.ty(syntax)?;
        if self.inference.with_defaults(&ty) != ty {
            return Err(error(syntax, "this type must be written out in full")
                .help("give its arguments, as in `Text<16>`, `Decimal<2>` or `Option<u32>`"));
        }
        Ok(ty)
    }

    pub(super) fn ty(&mut self, syntax: &syn::Type) -> Result<Ty> {
        self.program.enter(syntax)?;
        let ty = self.nested_ty(syntax);
        self.program.leave();
        ty
    }

    fn nested_ty(&mut self, syntax: &syn::Type) -> Result<Ty> {
        let ty = match syntax {
            syn::Type::Array(array) => {
                Ty::Array(Rc::new(self.ty(&array.elem)?), self.length(&array.len)?)
            }
            syn::Type::Tuple(tuple) => {
                Ty::Tuple(tuple.elems.iter().map(|field| self.ty(field)).collect::<Result<_>>()?)
            }
            syn::Type::Paren(inner) => self.ty(&inner.elem)?,
            syn::Type::Infer(_) => self.inference.fresh(),
            syn::Type::Reference(to) if to.mutability.is_none() => self.ty(&to.elem)?,
            syn::Type::Reference(_) => return Err(refuse_borrow(syntax.into())),
            syn::Type::Slice(_) => {
                return Err(unsupported(
                    syntax,
                    "slices",
                    "use an array of fixed length, `[T; N]`",
                ));
            }
            syn::Type::Path(named) if named.qself.is_none() => {
                let segments = &named.path.segments;
                self.named_type(&segments[segments.len() - 1])?
            }
            _ => {
                let instead =
                    "use integers, `bool`, arrays, tuples, structs, `Option` and `Text<N>`";
                return Err(unsupported(syntax, "this type", instead));
            }
        };
        self.bounded(ty, syntax.into())
    }

    pub(super) fn bounded(&mut self, ty: Ty, span: Span) -> Result<Ty> {
        self.check_size(&ty, span)?;
        self.types.push((ty.clone(), span));
        Ok(ty)
    }

    pub(super) fn check_size(&self, ty: &Ty, span: Span) -> Result<()> {
        let ty = self.inference.current(ty);
        if self.inference.is_exhausted() || ty.depth() > limits::TYPE_DEPTH {
            return Err(error(span, "this type is too large or nested too deeply"));
        }
        if ty.weight() > limits::LEAVES {
            return Err(error(span, format!("a value holds at most {} integers", limits::LEAVES)));
        }
        Ok(())
    }

    pub(super) fn named_type(&mut self, segment: &syn::PathSegment) -> Result<Ty> {
        let written = name_of(&segment.ident);
        let owner = self.program.scope.owner.clone();
        let name = owner.filter(|_| written == "Self").unwrap_or(written);
        let arguments: Vec<&syn::GenericArgument> = match &segment.arguments {
            syn::PathArguments::AngleBracketed(list) => list.args.iter().collect(),
            _ => Vec::new(),
        };
        if let Some(Item::Type(ty)) = self.program.item(&name, segment.into())? {
            return match arguments.first() {
                Some(extra) => Err(error(*extra, format!("`{name}` takes no arguments"))),
                None => Ok(ty),
            };
        }
        use syn::GenericArgument::Type;
        match (name.as_str(), arguments.as_slice()) {
            ("bool", []) => Ok(Ty::Bool),
            (_, []) if let Some(float) = Ty::float_named(&name) => Ok(float),
            ("str", []) => Ok(Ty::Str),
            ("Word", []) => Ok(Ty::Word),
            ("Str" | "Line", []) => Ok(Ty::LongText),
            ("Str" | "Line", _) => Err(error(segment, format!("`{name}` takes no arguments"))
                .help("it has any length; `Text<N>` is the text of at most N bytes")),
            ("Pixel", []) => Ok(Ty::pixel()),
            ("Origin", []) => Ok(Ty::origin()),
            ("Kmer", [k]) => Ok(Ty::Kmer(self.kmer_bases(k)?)),
            ("Read", [bases]) => {
                Ok(Ty::read(self.size(bases, "Read", limits::READ_BASES, "bases")?))
            }
            ("Read", _) => Err(error(segment, "`Read` takes the most bases that a sequence has")
                .help("write `Read<150>`")),
            ("Window", [bytes]) => {
                Ok(Ty::Window(self.size(bytes, "Window", limits::WINDOW_BYTES, "bytes")?))
            }
            ("Match", [width, capacity]) => self.match_type(width, capacity),
            ("Match", _) => Err(error(segment, "`Match` has the wrong arguments")
                .help("write `Match<32, 100>` for up to 100 patterns of up to 32 bytes each")),
            ("Table", [Type(row), capacity @ ..]) if capacity.len() <= 1 => {
                self.table_type(None, row, capacity.first().copied())
            }
            ("Map", [Type(key), Type(value), capacity @ ..]) if capacity.len() <= 1 => {
                self.table_type(Some(key), value, capacity.first().copied())
            }
            ("Kmer" | "Window" | "Table" | "Map", _) => {
                Err(error(segment, format!("`{name}` has the wrong arguments"))
                    .help("write `Kmer<21>`, `Window<8>`, `Table<Row>` or `Map<Key, Value>`"))
            }
            ("Text", []) => Ok(Ty::Text(Rc::new(self.inference.fresh()))),
            ("Text", [bytes]) => self.text_type(bytes),
            ("Option", []) => Ok(Ty::Option(Rc::new(self.inference.fresh()))),
            ("Option", [Type(payload)]) => Ok(Ty::Option(Rc::new(self.ty(payload)?))),
            ("Emit", [Type(key), Type(value)]) => {
                let pair = [self.written_type(key)?, self.written_type(value)?];
                Ok(Ty::Emit(Rc::new(Ty::Tuple(Rc::new(pair)))))
            }
            ("Emit", _) => Err(error(segment, "`Emit` takes a key type and a value type")
                .help("to print rows without grouping them, take `&mut Rows<Row>`")),
            ("Rows", [Type(row)]) => Ok(Ty::Rows(Rc::new(self.written_type(row)?))),
            ("Rows", _) => Err(error(segment, "`Rows` takes the type of one row")
                .help("for several columns, give it a struct or a tuple")),
            ("Decimal", [] | [_]) => self.decimal_type(arguments.first().copied()),
            ("Timestamp", []) => Ok(Ty::Timestamp),
            ("TimestampMicros", []) => Ok(Ty::TimestampMicros),
            _ if let Some(refusal) = advice::on_name(&name, segment.into()) => Err(refusal),
            _ => Ty::integer_named(&name).filter(|_| arguments.is_empty()).ok_or_else(|| {
                let prelude = [
                    "Word",
                    "Text",
                    "Str",
                    "Line",
                    "Kmer",
                    "Read",
                    "Window",
                    "Match",
                    "Pixel",
                    "Origin",
                    "Table",
                    "Map",
                    "Emit",
                    "Rows",
                    "Option",
                    "Decimal",
                    "Timestamp",
                    "TimestampMicros",
                    "bool",
                    "usize",
                ]
                .into_iter();
                error(segment, format!("cannot find the type `{name}`")).suggest(
                    &name,
                    self.program.names().chain(prelude).filter(|known| *known != name),
                )
            }),
        }
    }

    /// Evaluates the `K` of a `Kmer<K>`.
    pub(super) fn kmer_bases(&mut self, k: &syn::GenericArgument) -> Result<u32> {
        Ok(self.size(k, "Kmer", limits::KMER_BASES as usize, "bases")? as u32)
    }

    /// Resolves `Text<bytes>`.
    pub(super) fn text_type(&mut self, bytes: &syn::GenericArgument) -> Result<Ty> {
        Ok(Ty::text(self.size(bytes, "Text", limits::TEXT_BYTES, "bytes")?))
    }

    /// Resolves `Decimal<places>`. Without an argument, the places are left to inference.
    pub(super) fn decimal_type(&mut self, places: Option<&syn::GenericArgument>) -> Result<Ty> {
        let Some(argument) = places else {
            return Ok(Ty::Decimal(Rc::new(self.inference.fresh())));
        };
        match self.count(argument, "places")? {
            places @ ..=limits::DECIMAL_PLACES => Ok(Ty::Decimal(Rc::new(Ty::Length(places)))),
            _ => Err(error(
                argument,
                format!("a `Decimal` has at most {} places", limits::DECIMAL_PLACES),
            )),
        }
    }

    fn count(&mut self, argument: &syn::GenericArgument, units: &str) -> Result<usize> {
        match argument {
            syn::GenericArgument::Const(expr) => self.length(expr),
            // A lone name parses as a type.
            syn::GenericArgument::Type(syn::Type::Path(named)) => {
                let path =
                    syn::ExprPath { attrs: Vec::new(), qself: None, path: named.path.clone() };
                self.length(&path.into())
            }
            other => Err(error(other, format!("expected a number of {units}"))),
        }
    }

    /// Evaluates a type's size argument, which must be from 1 to `max`. `ty` and `units` are words
    /// for the error.
    fn size(
        &mut self,
        argument: &syn::GenericArgument,
        ty: &str,
        max: usize,
        units: &str,
    ) -> Result<usize> {
        let size = self.count(argument, units)?;
        if !(1..=max).contains(&size) {
            return Err(error(argument, format!("a `{ty}` holds from 1 to {max} {units}")));
        }
        Ok(size)
    }

    fn match_type(
        &mut self,
        width: &syn::GenericArgument,
        capacity: &syn::GenericArgument,
    ) -> Result<Ty> {
        let width = self.size(width, "Match", limits::WINDOW_BYTES, "bytes")?;
        let (most, units) =
            (PatternShape::max_capacity(width), format!("patterns of {width} bytes"));
        Ok(Ty::Match(PatternShape { width, capacity: self.size(capacity, "Match", most, &units)? }))
    }

    fn table_type(
        &mut self,
        key: Option<&syn::Type>,
        row: &syn::Type,
        capacity: Option<&syn::GenericArgument>,
    ) -> Result<Ty> {
        let mut data = |syntax: &syn::Type| {
            let ty = self.written_type(syntax)?;
            if !is_made_of_cells(&ty) {
                return Err(error(syntax, format!("a table cannot hold `{ty}`"))
                    .help(format!("{}; for a word, use `word.prefix::<16>()`", advice::FIELDS)));
            }
            Ok(Rc::new(ty))
        };
        let (key_ty, row_ty) = (key.map(&mut data).transpose()?, data(row)?);
        if !row_ty.long_texts().is_empty() {
            return Err(
                error(row, "in a table, only a `Map`'s key can be a `Str`").help(advice::TEXT)
            );
        }
        let key_leaves = key_ty.as_deref().map(Ty::leaves).unwrap_or_default();
        let (key_bits, leaves) = (
            key_leaves.iter().map(|leaf| leaf.bits).sum(),
            key_leaves.len() + row_ty.leaves().len(),
        );
        match key {
            Some(key) if key_ty.as_deref().is_some_and(Ty::has_float) => {
                Err(advice::on_float_key(key.into()))
            }
            Some(key) if !(1..=128u32).contains(&key_bits) => {
                Err(error(key, "the key of a `Map` has from 1 to 128 bits"))
            }
            _ if leaves == 0 => Err(error(row, "a table's row must hold something")),
            _ => {
                let name = if key.is_some() { "Map" } else { "Table" };
                let rows =
                    |stated| self.size(stated, name, limits::TABLE_LEAVES / leaves, "such rows");
                Ok(Ty::Table(key_ty, row_ty, capacity.map(rows).transpose()?))
            }
        }
    }

    pub(super) fn length(&mut self, syntax: &syn::Expr) -> Result<usize> {
        let length = self.constant(syntax, Ty::USIZE)?.leaves[0];
        Ok(usize::try_from(length).unwrap_or(usize::MAX))
    }

    pub(super) fn struct_type(&mut self, item: &syn::ItemStruct) -> Result<Ty> {
        refuse_generics(&item.generics)?;
        let (mut field_names, mut fields) = (Vec::new(), Vec::new());
        for (position, field) in item.fields.iter().enumerate() {
            super::refuse_cfg(&field.attrs)?;
            let name = field.ident.as_ref().map_or(position.to_string(), name_of);
            if field_names.contains(&name) {
                return Err(error(&field.ident, format!("the field `{name}` is declared twice")));
            }
            field_names.push(name);
            fields.push(self.written_type(&field.ty)?);
        }
        let ty = Ty::Struct(Rc::new(Struct {
            name: name_of(&item.ident),
            field_names,
            fields,
            in_prelude: false,
        }));
        self.bounded(ty, (&item.ident).into())
    }
}

/// Whether every part of the type is something that a column can hold.
fn is_made_of_cells(ty: &Ty) -> bool {
    match ty {
        Ty::Array(element, _) => is_made_of_cells(element),
        Ty::Tuple(_) | Ty::Struct(_) => ty.parts().into_iter().all(is_made_of_cells),
        _ => ty.is_cell(),
    }
}

pub(super) fn refuse_generics(generics: &syn::Generics) -> Result<()> {
    match generics.params.iter().find(|param| !matches!(param, syn::GenericParam::Lifetime(_))) {
        Some(param) => {
            Err(unsupported(param, "generics", "use a `type` or a `const`, which `-D` can set"))
        }
        None => Ok(()),
    }
}

pub(super) fn refuse_borrow(span: Span) -> Diagnostic {
    unsupported(span, "`&mut` except to pass an argument", "assign to the variable itself")
}
