//! The form in which RTL passes from the compiler to simulators and synthesis tools.

/// A file of SystemVerilog.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceFile {
    /// Its name, without a folder.
    pub name: String,
    /// Its contents.
    pub text: String,
}
