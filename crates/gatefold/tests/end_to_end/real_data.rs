//! Books and tables from the folder `GATEFOLD_DATA`. The expected figures come from other tools:
//! Python's `unicodedata` and `re` for words, and DuckDB for tables.

use std::io::Write;

use crate::support::Folder;
use crate::{DIAMONDS, figure};

const ENGLISH: &str = "text/en_alice.txt text/en_huck_finn.txt text/en_pride.txt \
    text/en_sherlock.txt text/en_war_and_peace.txt text/en_werther.txt";

/// A folder with links to the data, if there is any.
fn data() -> Option<Folder> {
    let Some(data) = std::env::var_os("GATEFOLD_DATA") else {
        // The test harness would hide `eprintln!`.
        writeln!(std::io::stderr(), "skipping a test on real data: GATEFOLD_DATA is not set").ok();
        return None;
    };
    let (data, folder) = (std::fs::canonicalize(data).expect("GATEFOLD_DATA"), Folder::new());
    for name in ["text", "tables"] {
        std::os::unix::fs::symlink(data.join(name), folder.path(name)).unwrap();
    }
    Some(folder)
}

#[test]
fn word_counts_match_python() {
    let Some(folder) = data() else { return };
    let german = "die 632, und 624, er 444";
    let cases = [
        ("text/en_alice.txt", 30_423, 3009, "the 1818, and 940, to 809"),
        ("text/en_war_and_peace.txt", 576_161, 17_642, "the 34725, and 22307, to 16755"),
        ("text/en_war_and_peace.txt --ascii", 586_448, 17_601, "THE 34725, AND 22307, TO 16755"),
        (ENGLISH, 1_008_144, 23_558, "the 54240, and 38018, to 28921"),
        ("text/de_verwandlung.txt", 22_312, 4433, german),
        ("text/de_verwandlung.latin1.txt --encoding latin1", 22_312, 4433, german),
        ("text/ru_onegin.txt", 25_953, 9581, "и 1091, в 675, не 409"),
    ];
    for (input, words, distinct, first) in cases {
        let output = folder.gatefold(&format!("run wordcount {input}")).ok();
        let rows: Vec<String> = output.lines().skip(1).map(|row| row.replace('\t', " ")).collect();
        let count = |row: &String| row.split_once(' ').unwrap().1.parse::<u64>().unwrap();
        let found = (rows.iter().map(count).sum::<u64>(), rows.len(), rows[..3].join(", "));
        assert_eq!(found, (words, distinct, first.to_owned()), "{input}");
        let stats = folder.prints(&format!("wordcount {input} --on sim"), &output);
        assert_eq!(figure(&stats, "records"), words, "{input}");
    }
}

#[test]
fn the_example_job_matches_duckdb() {
    let Some(folder) = data() else { return };
    folder.write("diamonds.rs", DIAMONDS);
    let expected = "key\tcount\ttotal\thighest\n\
        Fair\t1610\t7017600\t18574\n\
        Good\t4906\t19275009\t18788\n\
        Ideal\t21551\t74513487\t18806\n\
        Premium\t13791\t63221498\t18823\n\
        Very Good\t12082\t48107623\t18818\n";
    folder.prints_everywhere("diamonds.rs tables/diamonds.csv", expected);
}

#[test]
fn the_worker_keeps_its_rate_on_english() {
    let Some(folder) = data() else { return };
    let expected = folder.gatefold(&format!("run wordcount {ENGLISH}")).ok();
    for (design, bytes_per_cycle) in [("", 7), ("--bus-bits 128 --device xc7z045", 13)] {
        let stats = folder.prints(&format!("wordcount {ENGLISH} --on sim {design}"), &expected);
        let [bytes, cycles, mapped, out] =
            ["input_bytes", "cycles", "pairs_mapped", "pairs_out"].map(|n| figure(&stats, n));
        assert!(bytes >= bytes_per_cycle * cycles, "{design}: {stats}");
        assert!(out * 100 <= mapped * 12, "{design}: {stats}");
    }
}
