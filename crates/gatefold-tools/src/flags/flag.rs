//! Builds the definition of one flag.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::{Access, Binding, Choice, Field, FlagSpec, Given, Kind, parse, parse_path};

type Name = &'static str;

/// A flag whose values have the type `V`. Its field's type says whether it is optional or repeats.
#[must_use]
pub struct Flag<V> {
    spec: FlagSpec,
    parse: fn(&OsStr) -> Result<V, String>,
    /// The file that a value names.
    path: fn(&V) -> Option<&Path>,
    /// Whether a value is a list with commas between its items.
    is_list: bool,
}

impl Flag<()> {
    /// A flag without a value.
    pub fn switch(name: Name) -> Self {
        Flag::parsed(name, "", |_| Ok(())).kind(Kind::Switch)
    }
}

impl Flag<PathBuf> {
    /// A flag that names a file or a folder.
    pub fn path(name: Name, placeholder: Name, access: Access) -> Self {
        Flag::parsed(name, placeholder, parse_path).file(access, |path| Some(path))
    }
}

impl<V: FromStr<Err: ToString>> Flag<V> {
    /// A flag whose value `FromStr` parses.
    pub fn new(name: Name, placeholder: Name) -> Self {
        Flag::parsed(name, placeholder, parse)
    }
}

impl<V: Choice> Flag<V> {
    /// A flag that takes one of the type's words.
    pub fn choice(name: Name, placeholder: Name) -> Self {
        Flag::new(name, placeholder).kind(Kind::Choice(V::CHOICES))
    }
}

impl<V> Flag<V> {
    /// A flag whose value this function parses.
    pub fn parsed(name: Name, placeholder: Name, parse: fn(&OsStr) -> Result<V, String>) -> Self {
        let spec = FlagSpec { name, placeholder, kind: Kind::Word, ..FlagSpec::default() };
        Flag { spec, parse, path: |_| None, is_list: false }
    }

    /// Says which file a value names, if it names any.
    pub fn file(self, access: Access, path: fn(&V) -> Option<&Path>) -> Self {
        Flag { path, ..self.kind(Kind::Path(access)) }
    }

    /// Splits each value at its commas, and parses the items.
    pub fn comma_separated(self) -> Self {
        Flag { is_list: true, ..self }
    }

    /// Sets [`FlagSpec::kind`].
    pub fn kind(self, kind: Kind) -> Self {
        Flag { spec: FlagSpec { kind, ..self.spec }, ..self }
    }

    /// Sets [`FlagSpec::long`].
    pub fn long(self, long: Name) -> Self {
        Flag { spec: FlagSpec { long: Some(long), ..self.spec }, ..self }
    }

    /// Gives it this help, in place of the field's doc comment.
    pub fn help(self, help: &'static str) -> Self {
        Flag { spec: FlagSpec { help: help.into(), ..self.spec }, ..self }
    }

    /// Sets [`FlagSpec::heading`].
    pub fn under(self, heading: &'static str) -> Self {
        Flag { spec: FlagSpec { heading: Some(heading), ..self.spec }, ..self }
    }

    /// Sets [`FlagSpec::default`].
    pub fn default(self, default: &'static str) -> Self {
        Flag { spec: FlagSpec { default: Some(default), ..self.spec }, ..self }
    }

    /// Sets [`FlagSpec::takes_many`].
    pub fn many(self) -> Self {
        Flag { spec: FlagSpec { takes_many: true, ..self.spec }, ..self }
    }

    /// Sets [`FlagSpec::is_required`].
    pub fn required(self) -> Self {
        Flag { spec: FlagSpec { is_required: true, ..self.spec }, ..self }
    }

    /// Sets [`FlagSpec::is_hidden`].
    pub fn hidden(self) -> Self {
        Flag { spec: FlagSpec { is_hidden: true, ..self.spec }, ..self }
    }

    /// Sets [`FlagSpec::requires`].
    pub fn requires(self, requires: &'static [Name]) -> Self {
        Flag { spec: FlagSpec { requires, ..self.spec }, ..self }
    }

    /// Sets [`FlagSpec::conflicts`].
    pub fn conflicts(self, conflicts: &'static [Name]) -> Self {
        Flag { spec: FlagSpec { conflicts, ..self.spec }, ..self }
    }
}

impl<F: Field> Binding<F> for Flag<F::Value> {
    fn declare(self, help: &'static str, specs: &mut Vec<FlagSpec>) {
        let help = if self.spec.help.is_empty() { help.into() } else { self.spec.help };
        let is_required = self.spec.is_required || F::IS_REQUIRED;
        specs.push(FlagSpec { help, repeats: F::REPEATS, is_required, ..self.spec });
    }

    fn set(self, field: &mut F, name: &str, value: &OsStr) -> Option<Result<(), String>> {
        let mut store = |value: &OsStr| (self.parse)(value).map(|value| field.store(value));
        (name == self.spec.name).then(|| match self.is_list {
            true => parse::<String>(value)?.split(',').try_for_each(|item| store(item.as_ref())),
            false => store(value),
        })
    }

    fn list<'a>(self, field: &'a F, given: &mut Vec<Given<'a>>) {
        let access = if let Kind::Path(access) = self.spec.kind { Some(access) } else { None };
        let each = |value| Given { name: self.spec.name, path: access.zip((self.path)(value)) };
        given.extend(field.values().iter().map(each));
    }
}
