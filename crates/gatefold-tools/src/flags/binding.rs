//! The ways in which a field of a [`flags!`](crate::flags!) struct gets its value.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::slice;

use super::{FlagSpec, Flags, Given};

/// Connects a field of the type `F` to flags. Each method does one field's share of a [`Flags`] method.
pub trait Binding<F> {
    /// Adds its flags to the list. `help` is the field's doc comment.
    fn declare(self, help: &'static str, specs: &mut Vec<FlagSpec>);

    /// See [`Flags::set`].
    fn set(self, field: &mut F, name: &str, value: &OsStr) -> Option<Result<(), String>>;

    /// Adds the field's values to the list.
    fn list<'a>(self, field: &'a F, given: &mut Vec<Given<'a>>);
}

/// Binds a field that has flags of its own. Those without a heading get this one.
pub struct Group(pub Option<&'static str>);

impl<F: Flags> Binding<F> for Group {
    fn declare(self, _: &'static str, specs: &mut Vec<FlagSpec>) {
        let with_heading = |spec: FlagSpec| FlagSpec { heading: spec.heading.or(self.0), ..spec };
        specs.extend(F::specs().into_iter().map(with_heading));
    }

    fn set(self, field: &mut F, name: &str, value: &OsStr) -> Option<Result<(), String>> {
        field.set(name, value)
    }

    fn list<'a>(self, field: &'a F, given: &mut Vec<Given<'a>>) {
        given.extend(field.given());
    }
}

/// Binds a field that only code sets.
pub struct NoFlag;

impl<F> Binding<F> for NoFlag {
    fn declare(self, _: &'static str, _: &mut Vec<FlagSpec>) {}

    fn set(self, _: &mut F, _: &str, _: &OsStr) -> Option<Result<(), String>> {
        None
    }

    fn list<'a>(self, _: &'a F, _: &mut Vec<Given<'a>>) {}
}

/// Two flags may fill one list, which then keeps the order in which they were given. Each of them
/// reports all of its values as given.
impl<F, A: Binding<F>, B: Binding<F>> Binding<F> for (A, B) {
    fn declare(self, help: &'static str, specs: &mut Vec<FlagSpec>) {
        self.0.declare(help, specs);
        self.1.declare(help, specs);
    }

    fn set(self, field: &mut F, name: &str, value: &OsStr) -> Option<Result<(), String>> {
        self.0.set(field, name, value).or_else(|| self.1.set(field, name, value))
    }

    fn list<'a>(self, field: &'a F, given: &mut Vec<Given<'a>>) {
        self.0.list(field, given);
        self.1.list(field, given);
    }
}

/// A type that holds what one flag was given.
pub trait Field {
    /// What one use of the flag gives.
    type Value;
    /// Whether the flag may be used again.
    const REPEATS: bool = false;
    /// Whether the flag must be used.
    const IS_REQUIRED: bool = false;

    /// Takes the value of one use.
    fn store(&mut self, value: Self::Value);

    /// The values so far.
    fn values(&self) -> &[Self::Value];
}

impl<V> Field for Option<V> {
    type Value = V;

    fn store(&mut self, value: V) {
        *self = Some(value);
    }

    fn values(&self) -> &[V] {
        self.as_slice()
    }
}

impl<V> Field for Vec<V> {
    type Value = V;
    const REPEATS: bool = true;

    fn store(&mut self, value: V) {
        self.push(value);
    }

    fn values(&self) -> &[V] {
        self
    }
}

impl Field for bool {
    type Value = ();

    fn store(&mut self, (): ()) {
        *self = true;
    }

    fn values(&self) -> &[()] {
        if *self { &[()] } else { &[] }
    }
}

impl Field for PathBuf {
    type Value = PathBuf;
    const IS_REQUIRED: bool = true;

    fn store(&mut self, value: PathBuf) {
        *self = value;
    }

    fn values(&self) -> &[PathBuf] {
        slice::from_ref(self)
    }
}
