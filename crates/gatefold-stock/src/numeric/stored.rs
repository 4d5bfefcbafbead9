//! The stored form of a scaled table. Each field means what its namesake in the table does.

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

impl From<&ScaledTable> for ScaledTableV1 {
    fn from(own: &ScaledTable) -> Self {
        Self {
            rows: own.rows,
            columns: own.columns.iter().map(Into::into).collect(),
            can_be_refined: own.can_be_refined,
        }
    }
}

impl From<ScaledTableV1> for ScaledTable {
    fn from(stored: ScaledTableV1) -> Self {
        Self {
            rows: stored.rows,
            columns: stored.columns.into_iter().map(Into::into).collect(),
            can_be_refined: stored.can_be_refined,
        }
    }
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct ScaleV1 {
    name: String,
    place: i32,
    #[serde(with = "in_digits")]
    offset: BigInt,
    span: u64,
    rounded: bool,
    #[serde(default)]
    extra_limbs: usize,
}

impl From<&Scale> for ScaleV1 {
    fn from(own: &Scale) -> Self {
        Self {
            name: own.name.clone(),
            place: own.place,
            offset: own.offset.clone(),
            span: own.span,
            rounded: own.rounded,
            extra_limbs: own.extra_limbs,
        }
    }
}

impl From<ScaleV1> for Scale {
    fn from(stored: ScaleV1) -> Self {
        Self {
            name: stored.name,
            place: stored.place,
            offset: stored.offset,
            span: stored.span,
            rounded: stored.rounded,
            extra_limbs: stored.extra_limbs,
        }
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
