//! Stores a job's list of tables where the first release had an `Option` of one table.
//!
//! In postcard, a list of no or one item has the same bytes as an `Option`. In JSON, such a list is
//! `null` or the item itself. The first release refuses a longer list in both.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::ir::TableShape;

pub(super) fn serialize<S: Serializer>(tables: &[TableShape], to: S) -> Result<S::Ok, S::Error> {
    if to.is_human_readable() && tables.len() <= 1 {
        return tables.first().serialize(to);
    }
    tables.serialize(to)
}

pub(super) fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Vec<TableShape>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Json {
        Several(Vec<TableShape>),
        AtMostOne(Option<TableShape>),
    }

    if !from.is_human_readable() {
        return Vec::deserialize(from);
    }
    Ok(match Json::deserialize(from)? {
        Json::Several(tables) => tables,
        Json::AtMostOne(table) => Vec::from_iter(table),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::v1::ir::Type;

    #[derive(Serialize, Deserialize)]
    struct Now(#[serde(with = "super")] Vec<TableShape>);

    type FirstRelease = Option<TableShape>;

    #[test]
    fn the_first_release_reads_up_to_one_table_and_refuses_more() {
        for count in 0..5 {
            let value = || vec![Type { bits: 8, signed: false }];
            let table = |capacity| TableShape { key: Vec::new(), value: value(), capacity };
            let now = Now((0..count).map(table).collect());
            let (json, bytes) =
                (serde_json::to_vec(&now).unwrap(), postcard::to_stdvec(&now).unwrap());
            assert_eq!(serde_json::from_slice::<Now>(&json).unwrap().0.len(), count);
            assert_eq!(postcard::from_bytes::<Now>(&bytes).unwrap().0.len(), count);

            let expected = (count <= 1).then_some(count);
            let tables = |read: FirstRelease| read.iter().count();
            assert_eq!(serde_json::from_slice(&json).ok().map(tables), expected);
            assert_eq!(postcard::from_bytes(&bytes).ok().map(tables), expected);
        }
    }
}
