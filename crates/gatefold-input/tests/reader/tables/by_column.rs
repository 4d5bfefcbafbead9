//! Delimited text that is read by column, against the same text read cell by cell.

use std::fs;

use fastrand::Rng;
use gatefold_input::{Chunk, Reader};

use super::{format, with_flags};

/// A field's type, the model of its usual cells, in which `9` is any digit, and some other cells.
const COLUMNS: [(&str, &str, &[&str]); 7] = [
    ("u8", "99", &["255", "256", "-0", "-1", "+7", "7.0", "1e1", "00000007", "000000007"]),
    ("i32", "-99999", &["-", "--1", "-9999999", "2147483647", "2147483648", "1-", "5."]),
    ("Decimal2", "999.99", &["-.5", ".", "-.", "1.234", "1.230", "1.2.3", "123456.78", "$5"]),
    ("Decimal9", "9.9999", &["1", "0.125", "99999999", "-0.00001", "1 000"]),
    ("Timestamp", "2024-02-19", &["2023-02-29", "2000-02-29", "2024-03-05 14:30:00", "2024-3-5"]),
    ("Timestamp", "1999-12-31T23:59:59Z", &["2024-03-05", "2024-03-05T24:00:00", "0000-01-01"]),
    ("Text8", "a9", &["'=1", "NA", "12345678", "123456789", "\u{e9}", "a\"b", "a,b", "a\nb"]),
];

fn cell(random: &mut Rng, (_, model, others): (&str, &str, &[&str]), is_quoted: bool) -> String {
    let digit = |letter| if letter == '9' { random.digit(10) } else { letter };
    let usual: String = model.chars().map(digit).collect();
    let text = match random.u8(..120) {
        0..3 => random.choice(others).unwrap().to_string(),
        3 => format!(" {usual} "),
        4 => random.choice(["", "NA"]).unwrap().to_owned(),
        _ => usual,
    };
    let needs_quotes = text.contains(['"', ',', '\n']) || is_quoted != (random.u8(..30) == 0);
    if needs_quotes { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}

#[test]
fn columns_give_the_records_and_the_errors_of_cells() {
    let (mut random, mut outcomes) = (Rng::with_seed(1), [0; 2]);
    for _ in 0..400 {
        let columns = [(); 2].map(|()| (random.choice(COLUMNS).unwrap(), random.bool()));
        let (mut text, line_end) = ("a,note,b".to_owned(), random.choice(["\n", "\r\n"]).unwrap());
        for _ in 0..random.usize(1..150) {
            let [a, b] = columns.map(|(column, is_quoted)| cell(&mut random, column, is_quoted));
            text += line_end;
            text += &match random.u8(..100) {
                0 => random.choice(["", "# note", "a,note,b"]).unwrap().to_owned(),
                1 => format!("{a},\"say \"\"so\"\"\",{b}"),
                _ => format!("{a},x,{b}"),
            };
        }
        let [a, b] =
            columns.map(|((ty, ..), _)| format!("{ty}{}", if random.bool() { "?" } else { "" }));
        let mut options =
            with_flags(random.choice(["--no-totals", "--no-totals --missing skip"]).unwrap());
        options.chunk_bytes = random.choice([300, 1 << 16]).unwrap();

        // A column that a folder's name gives makes the reader go through every cell.
        let root = tempfile::tempdir().unwrap();
        let path = root.path().join("folder=1").join("table.csv");
        fs::create_dir(path.parent().unwrap()).unwrap();
        fs::write(&path, &text).unwrap();
        let [found, expected] = ["", " folder:u8"].map(|more| {
            let fields = format(&format!("a:{a} b:{b}{more}"));
            let reader = Reader::new(std::slice::from_ref(&path), fields, options.clone()).unwrap();
            let records = reader.map(Chunk::records).map(|part| Ok(part?.bytes));
            let records: Result<Vec<_>, gatefold_input::Error> = records.collect();
            let shown =
                |parts: Vec<Vec<u8>>| super::shown(&parts.concat(), &format!("a:{a} b:{b}{more}"));
            records.map(shown).map_err(|error| error.to_string())
        });
        let without_folder = |rows: String| {
            Vec::from_iter(rows.split('|').map(|row| row.strip_suffix(",1").unwrap_or(row)))
                .join("|")
        };
        assert_eq!(found, expected.map(without_folder), "{a} and {b} in:\n{text}");
        outcomes[usize::from(found.is_ok())] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 50), "{outcomes:?}");
}
