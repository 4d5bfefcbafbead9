//! Reads from nextpnr's log how much of the chip a design takes.

use serde::Serialize;

/// nextpnr's name for each kind of cell that a worker uses, and ours.
const KINDS: [(&str, &str); 4] = [
    ("TRELLIS_COMB", "LUT4"),
    ("TRELLIS_FF", "FF"),
    ("DP16KD", "BRAM18"),
    ("MULT18X18D", "MULT18"),
];

/// The use of one kind of cell.
#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Cells {
    pub kind: &'static str,
    pub used: u64,
    pub available: u64,
}

impl Cells {
    /// From lines such as `Info:   DP16KD:   1/  208   0%`.
    pub fn read(log: &str) -> Vec<Cells> {
        let read = |(theirs, kind): (&str, &'static str)| {
            let (_, counts) = log.split_once(&format!("{theirs}:"))?;
            let (used, rest) = counts.split_once('/')?;
            let available = rest.split_whitespace().next()?.parse().ok()?;
            Some(Cells { kind, used: used.trim().parse().ok()?, available })
        };
        KINDS.into_iter().filter_map(read).collect()
    }

    /// As if the chip lacked the look-up tables that a floorplan has filled.
    pub fn without_gaps(mut all: Vec<Cells>, gaps: u64) -> Vec<Cells> {
        for luts in all.iter_mut().filter(|cells| cells.kind == "LUT4") {
            luts.used -= gaps;
            luts.available -= gaps;
        }
        all
    }

    /// A line for each kind of which the chip has too few.
    pub fn shortages(all: &[Cells]) -> String {
        let complain = |Cells { kind, used, available }: &Cells| {
            let remedy = match *kind {
                "BRAM18" => "lower `--bank-entries`, `--banks` or the table's capacity",
                "MULT18" => "lower `--lanes`, or raise `--fold`",
                _ => "lower `--lanes` or `--banks`",
            };
            format!("\n  synthesised, it needs {used} {kind} of {available}; {remedy}")
        };
        all.iter().filter(|cells| cells.used > cells.available).map(complain).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_chip_is_short_of_is_named() {
        let log = "Info: Device utilisation:\n\
                   Info: \t      DP16KD:     209/    208   100%\n\
                   Info: \t  TRELLIS_FF:   83640/  83640   100%\n";
        let cells = Cells::read(log);
        assert_eq!(cells[0], Cells { kind: "FF", used: 83_640, available: 83_640 });
        let shortages = Cells::shortages(&cells);
        assert!(shortages.contains("209 BRAM18 of 208") && !shortages.contains("FF"));
    }
}
