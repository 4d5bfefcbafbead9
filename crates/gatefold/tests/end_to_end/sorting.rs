//! `--sort`, on several columns and in both directions.

use std::cmp::{Ordering, Reverse};

use crate::{Folder, prose};

const JOB: &str = "#[derive(Clone, Copy)]
    struct Row { id: u16, a: Option<i8>, b: Option<Text<12>> }
    fn map(row: Row, out: &mut Emit<Row, bool>) { out.emit(row, true); }
    fn reduce(a: bool, b: bool) -> bool { a | b }";

type Row = (u16, Option<i8>, Option<&'static str>);

fn order<T: Ord>(a: Option<T>, b: Option<T>, descending: bool) -> Ordering {
    a.is_none().cmp(&b.is_none()).then(if descending { b.cmp(&a) } else { a.cmp(&b) })
}

fn csv(rows: &[Row]) -> String {
    let line = |&(id, a, b): &Row| {
        format!("{id},{},{},true\n", a.map(|a| a.to_string()).unwrap_or_default(), b.unwrap_or(""))
    };
    "id,a,b,value\n".to_owned() + &rows.iter().map(line).collect::<String>()
}

#[test]
fn empty_cells_come_last_and_ties_go_by_key_in_memory_and_on_disk() {
    let mut rng = fastrand::Rng::with_seed(1);
    let texts = [None, Some("a"), Some("abcdefghi"), Some("abcdefghj"), Some("é")];
    let row = |id| (id, Some(rng.i8(-3..4)).filter(|&a| a != 3), texts[rng.usize(..texts.len())]);
    let by_key: Vec<Row> = (0..3000).map(row).collect();
    let folder = Folder::with(&[("job.rs", JOB), ("in.csv", &csv(&by_key))]);
    for (list, b_down, a_down) in [("b,a:asc", true, false), ("b:asc,a:desc", false, true)] {
        let mut rows = by_key.clone();
        rows.sort_by(|x, y| order(x.2, y.2, b_down).then(order(x.1, y.1, a_down)));
        let run = format!("job.rs in.csv --interpret --format csv --sort {list}");
        folder.prints(&run, &csv(&rows));
        folder.prints(&format!("{run} --memory 16K --threads 3 --top 2900"), &csv(&rows[..2900]));
    }
}

#[test]
fn words_of_any_length_sort_in_both_directions() {
    let folder = Folder::with(&[("text", &prose(4, 30_000))]);
    let rows = |list: &str| -> Vec<(u64, Reverse<String>)> {
        let run = format!("run wordcount text --interpret --memory 16K --sort {list}");
        let row = |(word, count): (&str, &str)| (count.parse().unwrap(), Reverse(word.to_owned()));
        folder
            .gatefold(&run)
            .ok()
            .lines()
            .skip(1)
            .flat_map(|it| it.split_once('\t'))
            .map(row)
            .collect()
    };
    let (rarest, alphabetical) = (rows("count:asc,word"), rows("word:asc"));
    assert!(rarest.len() > 500 && rarest.is_sorted());
    assert!(alphabetical.is_sorted_by_key(|row| &row.1.0));
}

#[test]
fn a_stock_jobs_columns_may_have_commas_and_colons_in_their_names() {
    let folder = Folder::with(&[("in.csv", "\"x,y\",x:asc\n1,20\n2,10\n2,30\n")]);
    let run = "run kmeans in.csv --init in.csv --interpret --sort";
    let clusters = |list: &str| -> String {
        folder.gatefold(&format!("{run} {list}")).ok().lines().skip(1).map(|it| &it[..1]).collect()
    };
    assert_eq!(clusters("x,y"), "120");
    assert_eq!(clusters("x,y,x:asc"), "210");
    assert_eq!(clusters("size,x:asc:asc --top 2"), "10");
    folder.gatefold(&format!("{run} size,size:up")).fails(2, &["`size:up`", ":asc"]);
}
