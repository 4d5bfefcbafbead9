//! The names that a column gives the values of an enum.

/// An enum without data. Its one leaf holds a variant's discriminant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EnumType {
    /// Its name in the job.
    pub name: String,
    /// Its variants, as they were declared.
    pub variants: Vec<Variant>,
    /// Whether the job chose the discriminants, so that a table may hold those in place of names.
    pub is_numbered: bool,
}

/// One value of an enum.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variant {
    /// Its name in the job, as which it is printed.
    pub name: String,
    /// The bit pattern of its discriminant.
    pub pattern: u128,
}

impl EnumType {
    /// The variant with this name.
    pub fn named(&self, name: &[u8]) -> Option<&Variant> {
        self.variants.iter().find(|variant| variant.name.as_bytes() == name)
    }

    /// The variant that a leaf holds.
    pub fn with_pattern(&self, pattern: u128) -> Option<&Variant> {
        self.variants.iter().find(|variant| variant.pattern == pattern)
    }
}
