//! Dates and times.

use super::{column, read, refused};

/// 2024-03-05T00:00:00Z.
const DAY: i64 = 1_709_596_800;

fn time(text: &str) -> String {
    column("Timestamp", &[text], "")
}

#[test]
fn every_spelling_of_a_day_is_its_midnight() {
    let numeric = ["2024-03-05", "2024/3/5", "2024.03.05", "05.03.2024", "5. 3. 2024", "20240305"];
    let named = [
        "5 Mar 2024",
        "05-MAR-2024",
        "March 5th, 2024",
        "Mar. 5, 2024",
        "Tuesday, 5 March 2024",
        "2024-Mar-05",
    ];
    for text in numeric.into_iter().chain(named) {
        assert_eq!(time(text), DAY.to_string(), "{text}");
    }
}

#[test]
fn every_spelling_of_a_time_is_its_second() {
    for text in [
        "2024-03-05T14:30",
        "2024-03-05 14:30:00",
        "2024-03-05t14:30:00.999999999999z",
        "2024-03-05 14:30:00,5 UTC",
        "2024-03-05T15:30:00+01:00",
        "2024-03-05 15:30:00+01",
        "2024-03-06T00:00:00+09:30[Australia/Darwin]",
        "20240305T143000Z",
        "05.03.2024 14:30",
        "2024/03/05 2:30 PM",
        "Mar 5, 2024 at 2:30\u{202f}p.m.",
        "Tue, 05 Mar 2024 07:30:00 -0700 (MST)",
        "5 Mar 2024 09:30 EST",
        "Tue Mar  5 14:30:00 UTC 2024",
        "Tue Mar 05 14:30:00 2024",
        "Tue Mar 05 2024 15:30:00 GMT+0100 (Central European Standard Time)",
        "05/Mar/2024:07:30:00 -0700",
        "1709649000",
        "1709649000.75",
        "1709649000750",
        "1709649000750000",
        "1709649000750000000",
        "202403051430",
        "20240305143000",
    ] {
        assert_eq!(time(text), (DAY + 52_200).to_string(), "{text}");
    }
    assert_eq!(time("2024-03-05 12:00 AM"), DAY.to_string());
    assert_eq!(time("2024-03-05 12 pm"), (DAY + 43_200).to_string());
    assert_eq!(time("2016-12-31T23:59:60Z"), time("2016-12-31T23:59:59Z"));
    assert_eq!(column("Timestamp", &["-0.5", "1969-12-31 23:59:59.5"], "--time-unit s"), "-1|-1");
    assert_eq!(time("0000-01-01"), "-62167219200");
    assert_eq!(time("9999-12-31 23:59:59"), "253402300799");
}

#[test]
fn the_order_of_day_and_month_needs_evidence() {
    let first = |cells: &[&str], flags| {
        column("Timestamp", cells, flags).split('|').next().unwrap().to_owned()
    };
    refused(time("03/05/2024"), "give `--date-order dmy` or `--date-order mdy`");
    refused(first(&["03/05/2024", "13/05/2024", "05/13/2024"], ""), "line 2");
    refused(first(&["03/25/2024"], "--date-order dmy"), "has its month first");
    assert_eq!(time("03/03/2024"), (DAY - 2 * 86_400).to_string());
    assert_eq!(first(&["03/05/2024", "3/25/2024"], ""), DAY.to_string());
    assert_eq!(first(&["05-03-2024", "25-03-2024"], ""), DAY.to_string());
    assert_eq!(first(&["03/05/2024"], "--date-order mdy"), DAY.to_string());
    let file = "a,b\n03/05/2024,03/25/2024\n";
    assert!(read("a:Timestamp b:Timestamp", file, "").starts_with(&DAY.to_string()));
    refused(read("a:Timestamp", file, ""), "`--date-order dmy`");
}

#[test]
fn what_is_no_time_says_why() {
    for (text, cause) in [
        ("2023-02-29", "is not a day of the calendar"),
        ("2024-03-05 24:00", "a time of day or an offset that does not exist"),
        ("2024-03-05 13:00 PM", "does not exist"),
        ("25/03/24", "no year of four digits"),
        ("2024-03-05 14:30 CET", "is not a time such as"),
        ("2024-03", "is not a time such as"),
        ("14:30:00", "is not a time such as"),
        ("0000-01-01T00:00+01:00", "is not in the years 0 to 9999"),
        ("Tue Mar  5 14:30:00 CST 2024", "America and in China"),
        ("45356.6", "a spreadsheet's count of days"),
        ("2024", "looks like a year"),
    ] {
        refused(time(text), cause);
    }
}

#[test]
fn a_number_is_a_time_only_if_its_digits_or_its_column_show_how() {
    let ticks = "638452458000000000";
    for text in [
        "202401",
        "240305",
        "2024030514",
        "2403051430",
        "202413051430",
        "240305143000",
        "122520241430",
        "0",
        "19787",
        ticks,
    ] {
        refused(time(text), "give `--time-unit s`, `ms`, `us` or `ns`");
    }
    assert_eq!(column("Timestamp", &["0", "45356", "90000"], "--time-unit s"), "0|45356|90000");
    assert_eq!(column("Timestamp", &["-1", "2024030514"], "--time-unit ms"), "-1|2024030");
    let seconds = ["1709649000", "0", "1809649000", "2024030514"];
    assert_eq!(column("Timestamp", &seconds, ""), seconds.join("|"));
    assert_eq!(column("Timestamp", &["631152000000", "-315619200000"], ""), "631152000|-315619200");
    for cells in [
        ["20240305", "20240306", "20241399"],
        ["19800101", "19800102", "99999999"],
        ["2024-03-05", "2024-03-06", "0"],
        ["1709649000", "1709649001", "1709649002000"],
        ["1709649000000", "1709649001000", "1709649002"],
        ["1709649000", "1709649001", "202403051430"],
    ] {
        refused(column("Timestamp", &cells, ""), "line 4");
    }
    let (milli, micro, seconds) = ("1709649000500", "1709649000500000", "864000000");
    let late = [&["2024-03-05"; 1500][..], &[milli, seconds]].concat();
    for cells in [&[milli, seconds][..], &[micro, milli], &[seconds, milli, micro], &late] {
        refused(column("Timestamp", cells, ""), "--time-unit");
    }
    refused(column("Timestamp", &["19800101", "19800100", "999999999"], ""), "line 3");
}

#[test]
fn microseconds_are_kept_and_anything_finer_is_dropped() {
    for (cell, flags, micros) in [
        ("1970-01-01 00:00:01.5", "", "1500000"),
        ("1969-12-31T23:59:59.9999999Z", "", "-1"),
        ("1970-01-01 01:00:00,25+01:00", "", "250000"),
        ("19700101T000002.000003", "", "2000003"),
        ("Jan 1 1970 12:00:03.04 AM", "", "3040000"),
        ("1970-01-02", "", "86400000000"),
        ("9999-12-31 23:59:59.999999", "", "253402300799999999"),
        ("1700000000.123456", "", "1700000000123456"),
        ("1700000000123", "", "1700000000123000"),
        ("1700000000123456789", "", "1700000000123456"),
        ("-1", "--time-unit ns", "-1"),
        ("-0.25", "--time-unit ms", "-250"),
    ] {
        assert_eq!(column("TimestampMicros", &[cell], flags), micros, "{cell}");
    }
    refused(column("TimestampMicros", &["1e30"], "--time-unit ns"), "years 0 to 9999");
    refused(column("TimestampMicros", &["2024-01-01 10:00:00."], ""), "is not a time");
    let raw = |micros: i64| read("x:TimestampMicros", micros.to_le_bytes(), "--input-format raw");
    assert_eq!(raw(253_402_300_799_999_999), "253402300799999999");
    refused(raw(253_402_300_800_000_000), "microseconds since 1970");
}

#[test]
fn stored_times_of_every_unit_give_their_microseconds() {
    use std::sync::Arc;

    use arrow_array::*;
    let columns: [(ArrayRef, &str); 5] = [
        (Arc::new(Date32Array::from(vec![-1, 2])), "-86400000000|172800000000"),
        (Arc::new(TimestampSecondArray::from(vec![-1, 2])), "-1000000|2000000"),
        (Arc::new(TimestampMillisecondArray::from(vec![-1, 2])), "-1000|2000"),
        (Arc::new(TimestampMicrosecondArray::from(vec![-1, 2])), "-1|2"),
        (Arc::new(TimestampNanosecondArray::from(vec![-1, 2999])), "-1|2"),
    ];
    for (array, micros) in columns {
        let table = RecordBatch::try_from_iter([("x", array)]).unwrap();
        let mut arrow =
            arrow_ipc::writer::FileWriter::try_new(Vec::new(), &table.schema()).unwrap();
        let mut parquet =
            ::parquet::arrow::ArrowWriter::try_new(Vec::new(), table.schema(), None).unwrap();
        arrow.write(&table).unwrap();
        parquet.write(&table).unwrap();
        for file in [arrow.into_inner().unwrap(), parquet.into_inner().unwrap()] {
            assert_eq!(read("x:TimestampMicros", file, ""), micros, "{}", table.schema());
        }
    }
}
