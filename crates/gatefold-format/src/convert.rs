//! Converts internal types to and from the types that are stored.

use std::path::PathBuf;
use std::rc::Rc;

/// An internal type that has a counterpart in the stored format. [`stored!`](crate::stored) implements it.
pub trait Stored {
    /// The type that is serialised in its place.
    type Format;

    /// Converts the value to its stored counterpart.
    fn to_stored(&self) -> Self::Format;

    /// Converts a stored value back. Stored files are untrusted, so the result must still be
    /// validated.
    fn from_stored(stored: Self::Format) -> Self;
}

/// Implements [`Stored`] for a struct or an enum whose fields or variants match its counterpart's.
///
/// Every field and variant must be listed, so one that is added on either side is a compile error
/// until it has been decided how it is stored. The fields after `unstored` get their defaults
/// when a value is read, and the counterpart's fields after `retired` when it is stored.
///
/// ```text
/// stored!(struct Kernel as v1::ir::Kernel { inputs, nodes, outputs } unstored { names });
/// stored!(enum Input as v1::schema::Input { Stream, Table(columns), Numbers, Pixels });
/// ```
#[macro_export]
macro_rules! stored {
    (struct $type:ty as $format:ty { $($field:ident),* $(,)? } $(unstored { $($rest:ident),* })? $(retired { $($old:ident),* })?) => {
        impl $crate::Stored for $type {
            type Format = $format;

            fn to_stored(&self) -> $format {
                let Self { $($field,)* $($($rest: _,)*)? } = self;
                type Format = $format;
                Format { $($field: $crate::Stored::to_stored($field),)* $($($old: Default::default(),)*)? }
            }

            fn from_stored(stored: $format) -> Self {
                type Format = $format;
                let Format { $($field,)* $($($old: _,)*)? } = stored;
                Self { $($field: $crate::Stored::from_stored($field),)* $($($rest: Default::default(),)*)? }
            }
        }
    };
    (enum $type:ty as $format:ty { $($variant:ident $(($($field:ident),*))?),* $(,)? }) => {
        impl $crate::Stored for $type {
            type Format = $format;

            fn to_stored(&self) -> $format {
                type Format = $format;
                match self {
                    $(Self::$variant $(($($field),*))? =>
                        Format::$variant $(($($crate::Stored::to_stored($field)),*))?,)*
                }
            }

            fn from_stored(stored: $format) -> Self {
                type Format = $format;
                match stored {
                    $(Format::$variant $(($($field),*))? =>
                        Self::$variant $(($($crate::Stored::from_stored($field)),*))?,)*
                }
            }
        }
    };
}

macro_rules! stored_as_they_are {
    ($($type:ty),*) => {$(
        impl Stored for $type {
            type Format = $type;

            fn to_stored(&self) -> $type {
                self.to_owned()
            }

            fn from_stored(stored: $type) -> $type {
                stored
            }
        }
    )*};
}

stored_as_they_are!(bool, i16, i32, u32, u64, u128, usize, f64, String, PathBuf);
stored_as_they_are!(crate::v1::Stages, crate::v1::Reducers);

impl<T: Stored, const N: usize> Stored for [T; N] {
    type Format = [T::Format; N];

    fn to_stored(&self) -> Self::Format {
        self.each_ref().map(T::to_stored)
    }

    fn from_stored(stored: Self::Format) -> Self {
        stored.map(T::from_stored)
    }
}

impl<T: Stored> Stored for Vec<T> {
    type Format = Vec<T::Format>;

    fn to_stored(&self) -> Self::Format {
        self.iter().map(T::to_stored).collect()
    }

    fn from_stored(stored: Self::Format) -> Self {
        stored.into_iter().map(T::from_stored).collect()
    }
}

impl<T: Stored> Stored for Option<T> {
    type Format = Option<T::Format>;

    fn to_stored(&self) -> Self::Format {
        self.as_ref().map(T::to_stored)
    }

    fn from_stored(stored: Self::Format) -> Self {
        stored.map(T::from_stored)
    }
}

impl<T: Stored> Stored for Rc<T> {
    type Format = T::Format;

    fn to_stored(&self) -> Self::Format {
        T::to_stored(self)
    }

    fn from_stored(stored: Self::Format) -> Self {
        Rc::new(T::from_stored(stored))
    }
}
