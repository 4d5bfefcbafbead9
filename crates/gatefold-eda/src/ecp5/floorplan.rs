//! Keeps a sealed worker's ciphers routable.
//!
//! Left alone, nextpnr scatters an AES unit's RAMs along one row, and packs the ciphers' gates more
//! tightly than the chip can wire them. It has no option for either, but it obeys a cell's `BEL`.

use std::ops::Range;

use serde_json::{Map, Value, json};

/// The RAMs that hold one AES unit's S-boxes.
const UNIT_RAMS: usize = 8;

/// Where a cipher's units go. They take the rows in turn, from the left. Any that are left over
/// are for the placer.
struct Home {
    cipher: &'static str,
    rows: &'static [u32],
    /// Which of the 52 RAMs in its row it takes.
    rams: Range<usize>,
}

const HOMES: [Home; 3] = [
    Home { cipher: "u_logic.u_opener", rows: &[70, 82], rams: 8..32 },
    Home { cipher: "u_logic.u_sealer", rows: &[70, 82], rams: 32..48 },
    Home { cipher: "u_root.u_loader.u_opener", rows: &[46], rams: 40..48 },
];

/// The look-up tables that stay empty: two of a tile's eight, in three rows of four. A carry chain
/// needs whole tiles, and so takes the fourth. Every twelfth row has RAMs or DSPs instead.
pub(super) fn gaps() -> impl Iterator<Item = String> {
    let rows = (2..94).filter(|y| y % 4 != 0 && y % 12 != 10);
    let tiles = rows.flat_map(|y| (2..125).map(move |x| format!("X{x}/Y{y}")));
    tiles.flat_map(|tile| [0, 1].map(|lut| format!("{tile}/SLICED.K{lut}")))
}

/// All of it, for the cache to tell one floorplan from another.
pub(super) fn text() -> String {
    HOMES.iter().flat_map(Home::sites).map(|(name, site)| name + &site).chain(gaps()).collect()
}

/// Fixes the places of the S-boxes among Yosys's cells, and fills each gap with an unconnected cell.
pub(super) fn apply(cells: &mut Map<String, Value>) {
    let is_there = |home: &Home| home.sites().any(|(name, _)| cells.contains_key(&name));
    debug_assert!(HOMES.iter().all(is_there), "a cipher's RAMs have other names by now");
    for (name, site) in HOMES.iter().flat_map(Home::sites) {
        if let Some(cell) = cells.get_mut(&name) {
            cell["attributes"]["BEL"] = site.into();
        }
    }
    cells.extend(gaps().map(|site| {
        let cell = json!({"type": "LUT4", "attributes": {"BEL": site}, "connections": {}});
        (format!("gap {site}"), cell)
    }));
}

impl Home {
    /// The name of each RAM that it has room for, and its site.
    fn sites(&self) -> impl Iterator<Item = (String, String)> {
        let firsts = self.rams.clone().step_by(UNIT_RAMS);
        let places = firsts.flat_map(|first| self.rows.iter().map(move |row| (first, row)));
        places.enumerate().flat_map(move |(unit, (first, row))| {
            (0..UNIT_RAMS).map(move |ram| {
                let (cipher, byte) = (self.cipher, 2 * ram);
                let unit =
                    format!("u_worker.{cipher}.u_cipher.u_aes.u_batch.g_unit[{unit}].u_unit");
                (format!("{unit}.g_pair[{byte}].u_sbox.entries.0.0"), ram_site(first + ram, *row))
            })
        })
    }
}

/// RAMs stand in fours, nine columns apart, and two more at the middle of the chip.
fn ram_site(index: usize, row: u32) -> String {
    let (four, within) = (index / 4, index % 4);
    let x = 4 + 9 * four + if four < 7 { 0 } else { 2 } + 2 * within;
    format!("X{x}/Y{row}/EBR{within}")
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn no_two_rams_share_a_name_or_a_site() {
        let (names, sites): (HashSet<_>, HashSet<_>) = HOMES.iter().flat_map(Home::sites).unzip();
        assert_eq!([names.len(), sites.len()], [11 * UNIT_RAMS; 2]);
        assert!(sites.contains("X64/Y70/EBR3") && sites.contains("X69/Y70/EBR0"));
    }
}
