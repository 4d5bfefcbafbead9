//! Errors at run time are the same on every back end, whatever the order of folding.

use crate::support::Folder;

const ADD: &str = "error: attempt to add with overflow";

fn totals(rows: &[String]) -> Folder {
    let table = format!("account,small,huge,count,parts\n{}\n", rows.join("\n"));
    Folder::with(&[("totals.rs", include_str!("jobs/totals.rs")), ("in.csv", &table)])
}

#[test]
fn a_signed_sum_may_pass_its_limit_on_the_way() {
    let (up, down) = (format!("7,127,{},1,1", i128::MAX), format!("7,-127,-{},1,1", i128::MAX));
    let expected = format!("key\tsmall\thuge\tcount\n7\t127\t{}\t601\n", i128::MAX);
    let mut rows = [vec![up; 301], vec![down; 300]].concat();
    for _ in 0..2 {
        totals(&rows).prints_everywhere("totals.rs in.csv --split-size 5000", &expected);
        rows.reverse();
    }
}

#[test]
fn a_total_that_does_not_fit_names_its_addition() {
    let cases = [
        (16, "1,127,0,0,1".to_owned(), "1,1,0,0,1"),
        (16, "1,-128,0,0,1".to_owned(), "1,-1,0,0,1"),
        (17, format!("1,0,{},0,1", i128::MAX), "1,0,1,0,1"),
        (17, format!("1,0,{},0,1", i128::MIN), "1,0,-1,0,1"),
        (18, format!("1,0,0,{},1", u64::MAX), "1,0,0,1,1"),
    ];
    for (line, limit, step) in cases {
        let rows = [vec![limit], vec!["2,0,0,0,1".to_owned(); 100], vec![step.to_owned()]].concat();
        for split in [100, 100_000] {
            let arguments = format!("totals.rs in.csv --split-size {split}");
            totals(&rows).fails_everywhere(&arguments, &[ADD, &format!("--> totals.rs:{line}:")]);
        }
    }
}

#[test]
fn a_sum_that_wraps_all_the_way_round_still_fails() {
    let rows = vec![format!("1,0,{},0,1", 1i128 << 126); 4];
    totals(&rows).fails_everywhere("totals.rs in.csv", &[ADD, "--> totals.rs:17:"]);
}

#[test]
fn the_earliest_fault_in_map_wins_even_over_reduce() {
    let by_zero = ("1,0,0,0,0", "error: attempt to divide by zero");
    let outside = ("1,0,0,0,3", "error: index out of bounds");
    for [(first, message), (later, _)] in [[by_zero, outside], [outside, by_zero]] {
        let rows = [vec!["1,127,0,0,1"; 501], vec![first], vec![later; 500]].concat();
        let folder = totals(&rows.into_iter().map(String::from).collect::<Vec<_>>());
        for options in ["", "--split-size 200 --threads 4"] {
            let arguments = format!("totals.rs in.csv {options}");
            folder.fails_everywhere(&arguments, &[message, "--> totals.rs:10:"]);
        }
    }
}

/// Short words are mapped in the worker and long ones on the host, yet their faults keep order.
#[test]
fn faults_of_long_and_short_words_keep_their_order() {
    let folder = Folder::with(&[("picky.rs", include_str!("jobs/picky.rs"))]);
    let low = ("a", ["error: attempt to subtract with overflow", "--> picky.rs:4:"]);
    let high = ("z", [ADD, "--> picky.rs:5:"]);
    let harmless = format!("fine {} ", "m".repeat(40)).repeat(21);
    for [(first, said), (later, _)] in [[low, high], [high, low]] {
        for (first_length, later_length) in [(1, 1), (1, 50), (50, 1), (50, 50)] {
            let (first, later) = (first.repeat(first_length), later.repeat(later_length));
            folder.write("in.txt", format!("{harmless}{first} {later} {harmless}{later}"));
            folder.fails_everywhere("picky.rs in.txt", &said);
            folder.fails_everywhere("picky.rs in.txt --split-size 300 --threads 3", &said);
        }
    }
}

#[test]
fn a_failed_run_leaves_an_earlier_result_alone() {
    let folder = totals(&["1,0,0,0,0".to_owned()]);
    folder.write("out.tsv", "earlier");
    folder.fails_everywhere("totals.rs in.csv -o out.tsv", &["divide by zero"]);
    assert_eq!(folder.read("out.tsv"), "earlier");
}

#[test]
fn a_sum_that_is_discarded_cannot_fail() {
    let job = "use gatefold_job::*;
        pub struct Row { pub price: u8, pub weight: Weight }
        pub type Weight = u8;
        pub fn map(row: Row, out: &mut Emit<(), (u8, Weight)>) {
            out.emit((), (row.price, row.weight));
        }
        pub fn reduce(a: (u8, Weight), b: (u8, Weight)) -> (u8, Weight) {
            if a.0 == b.0 { (a.0, a.1 + b.1) } else if a.0 > b.0 { a } else { b }
        }";
    let folder = Folder::with(&[("job.rs", job)]);
    let (heavy, best) = ("1,100\n".repeat(3), "2,5\n");
    folder.write("first.csv", format!("price,weight\n{best}{heavy}{best}"));
    folder.write("last.csv", format!("price,weight\n{heavy}{best}{best}"));
    folder.write("never.csv", format!("price,weight\n{heavy}0,1\n"));
    for job in ["job.rs", "job.rs -D Weight=i8"] {
        for input in ["first.csv", "last.csv"] {
            folder.prints_everywhere(&format!("{job} {input}"), "value_0\tvalue_1\n2\t10\n");
        }
        folder.fails_everywhere(&format!("{job} never.csv"), &[ADD, "--> job.rs:8:"]);
    }
}
