//! `report.html`, and the bottlenecks that it names in runs where they are known.

use crate::support::Folder;
use crate::{assert_predicted, figure, naive_wordcount, prose};

const ONE_LANE: &str = "--bus-bits 64 --lanes 1 --banks 1 --bank-entries 2";

impl Folder {
    /// The page of a simulated run, which must name this bottleneck.
    #[track_caller]
    fn blames(&self, arguments: &str, bottleneck: &str) -> String {
        self.gatefold(&format!("run {arguments} --on sim --report run.html")).ok();
        let page = self.read("run.html");
        let verdict = page.lines().find(|line| line.contains("The bottleneck is"));
        assert_eq!(
            verdict.map(str::trim),
            Some(&*format!("<h2>The bottleneck is {bottleneck}.</h2>"))
        );
        page
    }
}

#[test]
fn word_count_is_limited_by_what_its_input_strains() {
    let folder = Folder::with(&[
        ("short.txt", "a b a"),
        ("sparse.txt", &"word            ".repeat(20_000)),
        ("same.txt", &"a ".repeat(20_000)),
        ("prose.txt", &prose(1, 40_000)),
    ]);
    folder.blames("wordcount short.txt", "the flush");
    folder.blames("wordcount sparse.txt", "the input bus");
    folder.blames("wordcount same.txt", "the shuffle");
    folder.blames(&format!("wordcount sparse.txt {ONE_LANE}"), "the splitter");
    let tiny_tables = "--bus-bits 128 --lanes 4 --banks 2 --bank-entries 4";
    folder.blames(&format!("wordcount prose.txt {tiny_tables}"), "the merge");
}

#[test]
fn a_slow_reduce_is_named() {
    let (job, text) = (include_str!("jobs/product.rs"), "a ".repeat(5000));
    Folder::with(&[("job.rs", job), ("in.txt", &text)])
        .blames("job.rs in.txt --clock 250 --banks 2 --bank-entries 4", "<code>reduce</code>");
}

#[test]
fn a_sealed_run_blames_a_lone_aes_unit_and_keeps_the_jobs_names() {
    let job = "use gatefold_job::*;
        pub fn map(word: Word, out: &mut Emit<u8, u32>) {
            let padded = word.len() as u32 + 3;
            out.emit(0, padded);
        }
        pub fn reduce(a: u32, b: u32) -> u32 { a.max(b) }";
    let folder = Folder::with(&[("job.rs", job), ("in.txt", &"some words ".repeat(3000))]);
    let sizes = "--lanes 1 --open-units 1 --seal-units 1 --stats stats.json";
    let page = folder.blames(&format!("job.rs in.txt --sealed {sizes}"), "the opener");
    assert!(page.contains("<code>padded</code>"));
    assert_predicted(&folder.json("stats.json"));
}

#[test]
fn the_page_adds_up_the_tasks_and_changes_no_result() {
    let text = "one two ".repeat(100);
    let folder = Folder::with(&[("in.txt", &text)]);
    let run = "wordcount in.txt --on sim --split-size 200 --report run.html";
    let tasks = figure(&folder.prints(run, &naive_wordcount(&text)), "tasks");
    let page = folder.read("run.html");
    assert!(tasks > 1 && page.contains(&format!("Tasks<dd>{tasks}<")));
    assert!(page.contains("Records<dd>200<"));
}

#[test]
fn a_report_needs_the_simulator_and_a_pages_name() {
    let folder = Folder::with(&[("in.txt", "a b a")]);
    folder.gatefold("run wordcount in.txt --report run.html").fails(2, &["--on sim"]);
    folder.gatefold("run wordcount in.txt --on sim --report run.txt").fails(2, &[".html"]);
    folder
        .gatefold("run wordcount in.txt --on sim --report no/run.html")
        .fails(1, &["no/run.html"]);
}

#[test]
fn a_files_name_stays_text() {
    let folder = Folder::with(&[("<b>café.rs", include_str!("jobs/product.rs"))]);
    folder.gatefold("build <b>café.rs -o out").ok();
    assert!(folder.read("out/report.html").contains("<h1>&lt;b&gt;café</h1>"));
}

#[test]
fn a_large_kernel_makes_a_small_page() {
    let folder = Folder::new();
    folder.gatefold("build kmeans -k 48 -o out").ok();
    let page = folder.read("out/report.html");
    assert!(page.len() < 40_000, "{} bytes", page.len());
    assert!(page.contains("<code>distance</code>") && page.contains("A row of several stages"));
}
