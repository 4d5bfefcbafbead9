//! Reads from nextpnr's log how much of the chip a design takes.

use crate::routing::Cells;

/// nextpnr's name for each kind of cell that a worker uses, and ours.
const KINDS: [(&str, &str); 4] = [
    ("TRELLIS_COMB", "LUT4"),
    ("TRELLIS_FF", "FF"),
    ("DP16KD", "BRAM18"),
    ("MULT18X18D", "MULT18"),
];

/// From lines such as `Info:   DP16KD:   1/  208   0%`.
pub(super) fn read(log: &str) -> Vec<Cells> {
    let read = |(theirs, kind): (&str, &str)| {
        let (_, counts) = log.split_once(&format!("{theirs}:"))?;
        let (used, rest) = counts.split_once('/')?;
        let available = rest.split_whitespace().next()?.parse().ok()?;
        Some(Cells { kind: kind.to_owned(), used: used.trim().parse().ok()?, available })
    };
    KINDS.into_iter().filter_map(read).collect()
}

/// As if the chip lacked the look-up tables that a floorplan has filled.
pub(super) fn without_gaps(mut all: Vec<Cells>, gaps: u64) -> Vec<Cells> {
    for luts in all.iter_mut().filter(|cells| cells.kind == "LUT4") {
        luts.used -= gaps;
        luts.available -= gaps;
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_chip_is_short_of_is_named() {
        let log = "Info: Device utilisation:\n\
                   Info: \t      DP16KD:     209/    208   100%\n\
                   Info: \t  TRELLIS_FF:   83640/  83640   100%\n";
        let cells = read(log);
        assert_eq!(cells[0], Cells { kind: "FF".into(), used: 83_640, available: 83_640 });
        let shortages = Cells::shortages(&cells);
        assert!(shortages.contains("209 BRAM18 of 208") && !shortages.contains("FF"));
    }
}
