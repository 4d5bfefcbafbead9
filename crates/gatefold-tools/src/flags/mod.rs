//! Options as data. [`flags!`](crate::flags!) declares a struct together with the flag that sets each
//! field. From that one declaration the command line makes its parser, help and completions, the
//! library sets an option by its name, and the runtime learns which files a command reads and writes.

mod binding;
mod flag;
mod values;

use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::Path;

pub use binding::{Binding, Field, Group, NoFlag};
pub use flag::Flag;
pub use values::{Choice, Choices, parse, parse_in_range, parse_path};

/// A struct whose fields users set with flags.
pub trait Flags: Default + 'static {
    /// Every flag, in the order in which help lists them.
    fn specs() -> Vec<FlagSpec>;

    /// Applies one use of a flag, whose value is empty if it is a switch. Returns what is wrong with
    /// the value, or `None` if there is no flag of that name.
    fn set(&mut self, name: &str, value: &OsStr) -> Option<Result<(), String>>;

    /// Each value that a flag has set.
    fn given(&self) -> Vec<Given<'_>>;
}

/// What a user sees of a flag.
#[derive(Clone, Debug, Default)]
pub struct FlagSpec {
    /// What messages call it: `--table` or `-k`, or for a positional argument words such as `the input`.
    pub name: &'static str,
    /// The long form of a flag whose name is short, as `--output` is of `-o`.
    pub long: Option<&'static str>,
    /// What help shows in place of the value, such as `FILE`.
    pub placeholder: &'static str,
    /// What the value is.
    pub kind: Kind,
    /// One line of help.
    pub help: Cow<'static, str>,
    /// The heading under which help lists it.
    pub heading: Option<&'static str>,
    /// The default that help shows. The code that reads the field must agree with it.
    pub default: Option<&'static str>,
    /// Whether it may be given more than once.
    pub repeats: bool,
    /// Whether one use of it may take several values.
    pub takes_many: bool,
    /// Whether it must be given.
    pub is_required: bool,
    /// Whether help leaves it out.
    pub is_hidden: bool,
    /// The flags that must be given with it.
    pub requires: &'static [&'static str],
    /// The flags that cannot be given with it.
    pub conflicts: &'static [&'static str],
}

/// What a flag takes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Kind {
    /// Nothing.
    #[default]
    Switch,
    /// A number or another short value.
    Word,
    /// Any text, which may start with a dash.
    Text,
    /// One of these words.
    Choice(Choices),
    /// The path of a file or a folder.
    Path(Access),
}

/// What a command does at a path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    /// It reads the file, or every file in the folder.
    Read,
    /// It writes a file, which replaces any that is there.
    Replace,
    /// It adds files to a folder, or writes a file that it would never write over another.
    Create,
    /// It reads the files of a board's project.
    ReadProject,
    /// It reads a folder of sealed results.
    ReadResults,
    /// It adds sealed results to a folder.
    AddResults,
    /// It creates a bundle, which then goes to the host.
    CreateBundle,
    /// It adds to such a bundle.
    AddToBundle,
}

/// One value that a flag has set.
#[derive(Clone, Copy)]
pub struct Given<'a> {
    /// The flag's name.
    pub name: &'static str,
    /// The file or the folder that the value names, if any.
    pub path: Option<(Access, &'a Path)>,
}

/// Declares a struct and implements [`Flags`] for it. After each field's type comes its [`Binding`]:
/// a [`Flag`], a [`Group`] of further flags, or [`NoFlag`]. A field's doc comment is its help.
///
/// ```
/// use gatefold_tools::flags::{Flag, Flags, parse_in_range};
///
/// gatefold_tools::flags! {
///     #[derive(Default)]
///     struct Sizes {
///         /// Records mapped at once
///         lanes: Option<u32> = Flag::parsed("--lanes", "N", |it| parse_in_range(it, 1..=16)),
///     }
/// }
///
/// let mut sizes = Sizes::default();
/// assert_eq!(sizes.set("--lanes", "4".as_ref()), Some(Ok(())));
/// assert_eq!(sizes.lanes, Some(4));
/// assert_eq!(Sizes::specs()[0].help, "Records mapped at once");
/// ```
#[macro_export]
macro_rules! flags {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {
            $(
                $(#[doc = $help:literal])*
                $(#[serde $serde:tt])?
                $field_visibility:vis $field:ident: $type:ty = $binding:expr,
            )*
        }
    ) => {
        $(#[$attribute])*
        $visibility struct $name {
            $($(#[doc = $help])* $(#[serde $serde])? $field_visibility $field: $type,)*
        }

        // A struct without fields uses none of the parameters.
        #[allow(unused_mut, unused_variables)]
        impl $crate::flags::Flags for $name {
            fn specs() -> Vec<$crate::flags::FlagSpec> {
                let mut specs = Vec::new();
                $(
                    let help = concat!($($help),*).trim_ascii();
                    $crate::flags::Binding::<$type>::declare($binding, help, &mut specs);
                )*
                specs
            }

            fn set(&mut self, name: &str, value: &std::ffi::OsStr) -> Option<Result<(), String>> {
                None$(.or_else(|| {
                    $crate::flags::Binding::<$type>::set($binding, &mut self.$field, name, value)
                }))*
            }

            fn given(&self) -> Vec<$crate::flags::Given<'_>> {
                let mut given = Vec::new();
                $($crate::flags::Binding::<$type>::list($binding, &self.$field, &mut given);)*
                given
            }
        }
    };
}
