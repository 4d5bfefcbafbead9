//! Rows that hold the totals of others.

use gatefold_input::Options;

use super::{format, read, refused};
use crate::chunks;

const FIELDS: &str = "city:Text16? amount:Decimal2";

fn sales(rows: &str, flags: &str) -> String {
    read(FIELDS, format!("city;amount\n{}\n", rows.replace('|', "\n")), flags)
}

#[test]
fn totals_are_refused_wherever_they_stand_and_whatever_their_label() {
    for (rows, line) in [
        ("a;1|b;2|Total;3", 4),
        ("a;1|Grand total:;1", 3),
        ("Summe;7|a;1|b;2|c;4", 2),
        ("a;1|b;2|c;4|;7", 5),
        ("a;110|b;23|c;47|Norden;180", 5),
        ("Norden;180|a;110|b;23|c;47", 2),
        ("a;1104|b;230|Norden;1805|c;471", 4),
        ("a;1.104,50|b;23,25|合計;1.127,75", 4),
        ("a;33,33|b;33,33|c;33,33|TOTAL;100", 5),
        ("a;5|b;6|Total;40", 4),
        ("a;500|b;-620|c;47|Total;-73", 5),
        ("a;1|b;2|a Total;3|c;4|c Total;4", 4),
        ("a;31|b;42|North;73|c;17|d;28|South;45", 4),
        ("North;73|a;31|b;42|South;45|c;17|d;28", 5),
        ("a;5|a;7|a;12|b;3|b;8|b;11", 4),
        ("a;855,05|b;276,19|c;640,44|d;124,02|Subtotal;1131,24|Subtotal;764,46", 6),
        ("a;855,05|b;276,19|c;640,44|x;1771,69", 5),
        ("a;1|b;2|c;6|Average;3", 5),
    ] {
        refused(sales(rows, ""), &format!("line {line}: the row looks like totals"));
        assert!(!sales(rows, "--no-totals").starts_with("error"), "{rows}");
    }
    let counted = read("city:Text8", "city,year,n\na,2024,110\nb,2024,23\nc,2024,47\nx,,180\n", "");
    refused(counted, "`180` in column `n` is the sum of other rows");
}

#[test]
fn totals_can_be_left_out() {
    let rows = "a;1|b;2|a Total;3|c;4|c Total;4|;7";
    assert_eq!(sales(rows, "--drop-lines 4,6-"), "a,100|b,200|c,400");
    assert_eq!(sales(rows, "--drop-label *Total --drop-label="), "a,100|b,200|c,400");
    refused(sales(rows, "--drop-lines 4,6"), "line 7: the row looks like totals");
}

#[test]
fn ordinary_rows_are_no_totals() {
    for rows in [
        "a;1|b;2|c;3",
        "a;10|b;20|;30",
        "a;100|b;50|c;150",
        "a;1|b;2|c;4|d;7",
        "the;4|a;2|of;1|total;1",
        "Shell;70|Total;40|Esso;55",
        "a;500|b;50|c;150|d;300",
        "a;0|b;0|c;0|d;0",
        "a;125|b;125|c;250",
        "a;110|b;23|a;47|a;180",
    ] {
        assert!(!sales(rows, "").starts_with("error"), "{rows}");
    }
}

#[test]
fn random_tables_are_seldom_refused() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut is_refused = |_: &usize| {
        let (rows, most) = (random.usize(2..40), random.choice([10, 100, 1000, 100_000]).unwrap());
        let rows: String =
            (0..rows).map(|row| format!("c{row},{}\n", random.u32(..most))).collect();
        let file = format!("city,amount\n{rows}");
        chunks(&[file.as_bytes()], &format(FIELDS), Options::default()).is_err()
    };
    assert!((0..1000).filter(|table| is_refused(table)).count() <= 1);
}

#[test]
fn totals_are_found_in_a_long_file() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut group = || {
        let amounts: Vec<i64> = (0..700).map(|_| random.i64(-500..9000)).collect();
        let rows: String = amounts.iter().map(|amount| format!("a;{amount}|")).collect();
        (rows, amounts.iter().sum::<i64>())
    };
    let ((first, one), (second, other)) = (group(), group());
    let both = one + other;
    assert!(!sales(&format!("{first}{second}"), "").starts_with("error"));
    for (rows, line) in [
        (format!("{first}{second}x;{both}"), 1402),
        (format!("x;{both}|{first}{second}"), 2),
        (format!("{first}x;{both}|{second}"), 702),
        (format!("{first}{second}x;{}", both + 3), 1402),
        (format!("{first}{second}Average;{}", both / 1400), 1402),
        (
            format!("ALL;{both}|ALL;{one}|{first}ALL;{other}|{second}")
                .trim_end_matches('|')
                .into(),
            2,
        ),
        (format!("{first}{second}Total;{}", 2 * both), 1402),
        (format!("{first}x;{one}|{second}y;{other}|z;{both}"), 1404),
        (format!("{first}x;{one}|{second}y;{other}"), if one > other { 702 } else { 1403 }),
    ] {
        refused(sales(&rows, ""), &format!("line {line}: the row looks like totals"));
    }
}

#[test]
fn subtotals_that_head_small_groups_are_found_in_a_long_file() {
    let group = |number: i64| {
        let amounts = (0..10).map(|row| 100 + (number * 10 + row).pow(2) % 997);
        let rows: String = amounts.clone().map(|amount| format!("|a;{amount}")).collect();
        format!(";{}{rows}", amounts.sum::<i64>())
    };
    refused(sales(&(0..80).map(group).collect::<Vec<_>>().join("|"), ""), "looks like totals");
}

#[test]
fn totals_are_refused_at_any_size_of_number() {
    for power in [-200, -20, -9, -7, -3, 3, 15, 20, 200] {
        let file =
            |last| format!("name,n\na,1.5e{power}\nb,2.25e{power}\nc,3e{power}\n{last}e{power}\n");
        refused(read("name:Text8", file("Total,6.75"), ""), "line 5: the row looks like totals");
        assert_eq!(read("name:Text8", file("d,6.5"), ""), "a|b|c|d");
    }
}
