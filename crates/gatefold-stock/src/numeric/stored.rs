//! The stored form of a scaled table. Each field means what its namesake in the table does.

use gatefold_format::{Stored, stored};
use num_bigint::BigInt;
use serde::{Deserialize, Serialize};

use super::scales::{Scale, ScaledTable};

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ScaledTableV1 {
    rows: u64,
    columns: Vec<ScaleV1>,
    #[serde(default)]
    can_be_refined: bool,
}

stored!(struct ScaledTable as ScaledTableV1 { rows, columns, can_be_refined });

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ScaleV1 {
    name: String,
    place: i32,
    #[serde(with = "in_digits")]
    offset: BigInt,
    span: u64,
    rounded: bool,
    #[serde(default)]
    extra_limbs: usize,
}

/// This is written out because `BigInt` is another crate's type, and so cannot implement `Stored`.
impl Stored for Scale {
    type Format = ScaleV1;

    fn to_stored(&self) -> ScaleV1 {
        let Scale { name, place, offset, span, rounded, extra_limbs } = self.clone();
        ScaleV1 { name, place, offset, span, rounded, extra_limbs }
    }

    fn from_stored(stored: ScaleV1) -> Scale {
        let ScaleV1 { name, place, offset, span, rounded, extra_limbs } = stored;
        Scale { name, place, offset, span, rounded, extra_limbs }
    }
}

/// Saves a number as text, since not every reader of JSON keeps more than 64 bits.
mod in_digits {
    use num_bigint::BigInt;
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub(super) fn serialize<S: Serializer>(number: &BigInt, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(number)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<BigInt, D::Error> {
        String::deserialize(from)?.parse().map_err(de::Error::custom)
    }
}
