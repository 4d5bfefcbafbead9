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
    ] {
        assert_eq!(time(text), (DAY + 52_200).to_string(), "{text}");
    }
    assert_eq!(time("2024-03-05 12:00 AM"), DAY.to_string());
    assert_eq!(time("2024-03-05 12 pm"), (DAY + 43_200).to_string());
    assert_eq!(time("2016-12-31T23:59:60Z"), time("2016-12-31T23:59:59Z"));
    assert_eq!(column("Timestamp", &["-0.5", "1969-12-31 23:59:59.5"], ""), "-1|-1");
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
    assert_eq!(read("a:Timestamp", "a,b\n03/05/2024,03/25/2024\n", ""), DAY.to_string());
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
        ("1709649000000", "for milliseconds or a finer unit"),
        ("45356.6", "a spreadsheet's count of days"),
        ("2024", "looks like a year"),
    ] {
        refused(time(text), cause);
    }
    assert_eq!(column("Timestamp", &["0", "45356", "90000"], ""), "0|45356|90000");
    refused(column("Timestamp", &["20240305", "20240306", "20241399"], ""), "line 4");
}
