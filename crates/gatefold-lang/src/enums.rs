//! Enums without data. A value is its variant's discriminant, in a leaf that is just wide enough.

use gatefold_ir::{EnumType, I256, Range, Type};

#[derive(Debug, PartialEq)]
pub(crate) struct Enum {
    pub names: EnumType,
    pub leaf: Type,
    /// The pattern of the variant that is marked `#[default]`, or else of the first.
    pub default: u128,
}

impl Enum {
    /// The numbers that its leaf can hold, but that are no variant's.
    pub fn gaps(&self) -> Vec<Range> {
        let variants = self.names.variants.iter();
        let mut used = Vec::from_iter(variants.map(|variant| self.leaf.number(variant.pattern)));
        used.extend([self.leaf.lowest() - I256::ONE, self.leaf.highest() + I256::ONE]);
        used.sort();
        let between = used.windows(2).map(|pair| Range::new(pair[0] + 1, pair[1] - 1));
        between.filter(|gap| gap.low <= gap.high).collect()
    }
}
