//! `wordcount`, whose job file runs just as a user's does.

use anyhow::Result;
use gatefold_tools::flags;

use crate::job_file::JobFile;
use crate::plot::{Marks, Plot};
use crate::request::Request;
use crate::stock_job::{InputOption, Ranking, StockJob};

flags! {
    #[derive(Default)]
    pub(super) struct WordCount {}
}

impl StockJob for WordCount {
    const NAME: &str = "wordcount";
    const SUMMARY: &str = "How often each word occurs in text, the commonest first";
    const INPUT_OPTIONS: &[InputOption] = &[InputOption::Words, InputOption::RawText];
    const HAS_PLOT: bool = true;
    const RANKING: Option<Ranking> = Some(Ranking {
        key: "word",
        count: "count",
        plotted_rows: 25,
        plot: |bars| Plot::new("The commonest words", "word", "count", Marks::Bars(bars)),
    });

    fn file(&self, _: &Request) -> Result<JobFile> {
        Ok(JobFile::new(Self::NAME, include_str!("../../jobs/wordcount.rs")))
    }
}
