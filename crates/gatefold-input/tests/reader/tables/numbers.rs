//! Integers, decimals and truth values.

use gatefold_input::Options;

use super::{column, format, read, refused};
use crate::chunks;

#[test]
fn values_reach_the_ends_of_their_types() {
    assert_eq!(column("i8", &["-128", "127", "-0"], ""), "-128|127|0");
    for (ty, end) in [("i128", i128::MIN.to_string()), ("u128", u128::MAX.to_string())] {
        assert_eq!(column(ty, &[&end, &format!("{end}.000")], ""), format!("{end}|{end}"));
    }
    assert_eq!(column("Decimal18", &["-9.223372036854775808"], ""), i64::MIN.to_string());
    assert_eq!(column("bool", &["true", "FALSE", "1", "0.0", "Yes", "n"], ""), "1|0|1|0|1|0");
}

#[test]
fn every_spelling_of_an_amount_is_exact() {
    let plain = ["1234.5", "+1234.500", "1.2345e3", "12345E-1", "1234,5", "1,2345E+03", "01234.50"];
    let grouped = [
        "1,234.5",
        "1.234,5",
        "1 234,5",
        "1\u{a0}234,50",
        "1'234.5",
        "$1,234.50",
        "1.234,50 €",
        "€ 1.234,5",
    ];
    for text in plain.into_iter().chain(grouped) {
        assert_eq!(column("Decimal2", &[text], ""), "123450", "{text}");
    }
    for text in [
        "-5",
        "\u{2212}5",
        "(5.00)",
        "5-",
        "-$5",
        "$-5",
        "($5)",
        "-5 €",
        "$(5.00)",
        "(5,00) €",
        "-.5e1",
    ] {
        assert_eq!(column("Decimal2", &[text], ""), "-500", "{text}");
    }
    let cells = ["1e3", "1.5E+2", "326.0", "30.", "0e99", "1,234,567", "12,34,567", "$1,234"];
    assert_eq!(column("u32", &cells, ""), "1000|150|326|30|0|1234567|1234567|1234");
    for text in [
        "1,23,4",
        "1.2.3",
        "1,234.5,6",
        "12 34",
        "--5",
        "(-5)",
        "$5€",
        "5%",
        "5¢",
        "1e",
        "0x10",
        "#DIV/0!",
        ".-",
    ] {
        refused(column("Decimal2?", &[text], "--missing skip"), "is not a number");
    }
}

#[test]
fn random_decimals_keep_their_digits() {
    let mut random = fastrand::Rng::with_seed(1);
    let units: Vec<i64> = (0..200).map(|_| random.i64(..) >> random.u32(..64)).collect();
    let spell = |&units: &i64| {
        let (sign, size) = (if units < 0 { "-" } else { "" }, units.unsigned_abs());
        if units % 2 == 0 {
            format!("{sign}{}.{:04}", size / 10_000, size % 10_000)
        } else {
            format!("{units}00e-6")
        }
    };
    let cells: Vec<String> = units.iter().map(spell).collect();
    let expected: Vec<String> = units.iter().map(i64::to_string).collect();
    assert_eq!(
        column("Decimal4", &cells.iter().map(String::as_str).collect::<Vec<_>>(), ""),
        expected.join("|")
    );
}

#[test]
fn three_digits_after_a_mark_need_evidence() {
    refused(
        column("Decimal3", &["1,234"], ""),
        "is 1234 with `--decimal-mark point` and 1.234 with",
    );
    refused(column("Decimal3", &["1.234 €"], ""), "`--decimal-mark comma`");
    refused(
        column("Decimal3", &["1.5", "1,5", "1.234"], ""),
        "line 4, column `x`: `1.234` is 1.234 with",
    );
    refused(read("x:Decimal3", "x;y\n1.234;1\n", ""), "`--decimal-mark comma`");
    assert_eq!(column("Decimal3", &["1.234"], ""), "1234");
    assert_eq!(column("Decimal3", &["0,234"], ""), "234");
    assert_eq!(column("Decimal3", &["1,234", "0.5"], ""), "1234000|500");
    assert_eq!(column("Decimal3", &["1,234", "1.234", "0,5"], ""), "1234|1234000|500");
    assert_eq!(column("Decimal3", &["1,234"], "--decimal-mark comma"), "1234");
    assert_eq!(read("x:u32 y:Decimal1", "x;y\n1.234;0,5\n", ""), "1234,5");
    assert_eq!(read("x:Decimal3", "x,ip\n1.234,192.168.100.200\n", ""), "1234");
    refused(column("Decimal3", &["1.5"], "--decimal-mark comma"), "needs a decimal point, but");
}

#[test]
fn a_point_before_three_digits_is_not_assumed_to_be_decimal_where_it_may_part_groups() {
    for (ty, rows) in [
        ("u32", "12.000,a"),
        ("Decimal2", "12.500,a\n3.250,b"),
        ("Decimal3", "12.000,a\n800,b"),
        ("Decimal3", "1.234,\"0,5\""),
        ("Decimal3", &format!("{}12.000,a", "800,b\n".repeat(200_000))),
    ] {
        let file = format!("x,y\n{rows}\n");
        let read = chunks(&[file.as_bytes()], &format(&format!("x:{ty}")), Options::default());
        assert!(read.unwrap_err().contains("`--decimal-mark comma`"), "{ty}");
    }
    refused(column("Decimal3", &["12.345", "800"], ""), "`--decimal-mark comma`");
    assert_eq!(column("u32", &["12.000", "800"], "--decimal-mark comma"), "12000|800");
    assert_eq!(column("u32", &["12.000", "1.200.000"], ""), "12000|1200000");
    assert_eq!(column("Decimal3", &["12.000", "3.250"], ""), "12000|3250");
    assert_eq!(read("x:Decimal3", "x,y\n1.125,a\n2,b\n", ""), "1125|2000");
}

#[test]
fn only_columns_that_are_read_as_numbers_pick_the_mark() {
    let file = "sizes,x\n\"8,10\",\"1,234\"\n";
    for fields in ["x:Decimal3", "sizes:Text4 x:Decimal3"] {
        refused(read(fields, file, ""), "`--decimal-mark point`");
    }
}

#[test]
fn a_column_has_one_currency() {
    assert_eq!(column("Decimal2", &["$1", " $-   ", "2", "$(5.00)"], ""), "100|0|200|-500");
    refused(
        column("u8", &["$10", "10 €"], ""),
        "line 3, column `x`: `10 €` is in another currency",
    );
    assert_eq!(column("u8", &["$10", "10 €"], "--mixed-currencies"), "10|10");
    assert_eq!(read("a:u8 b:u8", "a,b\n$1,£2\n", ""), "1,2");
    let files: [&[u8]; 2] = [b"x\n$1\n", "x\n£1\n".as_bytes()];
    assert!(chunks(&files, &format("x:u8"), Options::default()).unwrap_err().contains("currency"));
}

#[test]
fn the_head_is_searched_while_a_column_is_in_doubt() {
    let late = [&["1,234"][..], &["1"; 1500], &["0,5"]].concat();
    assert!(column("Decimal3", &late, "").starts_with("1234|1000|"));
    let contrary = [&["0.5"][..], &["1"; 1500], &["0,5"]].concat();
    refused(
        column("Decimal3", &contrary, ""),
        "line 1503, column `x`: `0,5` needs a decimal comma",
    );
}

#[test]
fn a_value_that_does_not_fit_suggests_a_type() {
    for (ty, text, expected) in [
        ("u8", "256", "does not fit `u8`; make the field `u16`"),
        ("u8", "5e9", "does not fit `u8`; make the field `u64`"),
        ("u8", "-1", "does not fit `u8`; make the field `i16`"),
        ("i8", "-129", "does not fit `i8`; make the field `i16`"),
        ("u8", &"9".repeat(40), "does not fit `u8` or any other integer type"),
        ("u8", "1e2147483647", "does not fit `u8` or any other integer type"),
        ("u8", "1.50", "is not an integer; make the field `Decimal<1>`"),
        ("u8", &format!("1.{}1", "0".repeat(45)), "is not an integer; a `Decimal` holds 18 digits"),
        ("u8", "2024-03-05", "is not a number; make the field `Timestamp`"),
        ("u8", "TRUE", "is not a number; make the field `bool`"),
        ("Decimal2", "0.125", "has more places than `Decimal<2>`; make the field `Decimal<3>`"),
        ("Decimal2", "1e17", "is too large for `Decimal<2>`; make the field `Decimal<0>`"),
        ("Decimal2", "1e30", "is too large for `Decimal<2>`; make the field `i128`"),
        ("bool", "2", "is not `true`, `false`, `yes`, `no`, `1` or `0`"),
    ] {
        refused(column(ty, &[text], ""), &format!("line 2, column `x`: `{text}` {expected}"));
    }
}

#[test]
fn a_missing_value_is_none_or_an_error_or_skipped() {
    for text in ["", " ", "NA", "n/a", "#N/A", "NaN", "NULL", "None", "\\N", "-", ".", "..", ":"] {
        for ty in ["u8", "Decimal0", "Timestamp", "bool"] {
            assert_eq!(
                column(&format!("{ty}?"), &[text, "1"], "--time-unit s"),
                "None|1",
                "{ty} {text}"
            );
            assert_eq!(
                column(ty, &[text, "1"], "--time-unit s --missing skip"),
                "1",
                "{ty} {text}"
            );
        }
    }
    let advice =
        "(`NA`); make the field `Option<Decimal<2>>`, or drop such rows with `--missing skip`";
    refused(column("Decimal2", &["NA"], ""), advice);
    for text in ["inf", "-Infinity", "∞"] {
        refused(column("i64?", &[text], "--missing skip"), "is not a finite number");
    }
    refused(read("a:u8 b:u8", "a,b\n,300\n", "--missing skip"), "`300` does not fit");
}
