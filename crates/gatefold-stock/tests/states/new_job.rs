//! A whole stock job in one module, which runs though nothing else knows of it. It is the example in
//! docs/extending.md.

use anyhow::Result;
use gatefold_format::stored;
use gatefold_input::{Format, Inputs};
use gatefold_stock::{
    Datum, DatumKind, Engine, Files, Finisher, JOBS, JobEntry, JobFile, JobState, Request, Round,
    Sheet, Started, State, Step, StockJob, StoredForm, StoredState, all_flags, numbers,
};
use gatefold_tools::flags::Flag;
use gatefold_tools::{Notice, flags};
use serde::{Deserialize, Serialize};

use crate::Place;
use crate::engine::Interpreted;

/// Counts the bases that are G or C under key 1, and the others under key 0.
const SOURCE: &str = "
use gatefold_job::*;

fn map(base: Kmer<1>, out: &mut Emit<Kmer<1>, u64>) {
    out.emit(base.canonical(), 1);
}

fn reduce(a: u64, b: u64) -> u64 {
    a + b
}
";

flags! {
    /// The job's options.
    #[derive(Default)]
    struct GcContent {
        /// give the share per so many bases [default: 1]
        per: Option<u32> = Flag::new("--per", "N"),
    }
}

impl StockJob for GcContent {
    const NAME: &str = "gc";
    const SUMMARY: &str = "The share of bases that are G or C";
    const STORED_FORMS: &[StoredForm] = &[FORM];

    fn file(&self, _: &Request) -> Result<JobFile> {
        Ok(JobFile::new(Self::NAME, SOURCE))
    }

    fn start(&self, engine: &mut dyn Engine, request: &Request) -> Result<Option<Started>> {
        let files = Files::new(Inputs::list(request.inputs)?, Format::Kmers(1), &request.options);
        Ok(Some(Started {
            input: Box::new(files),
            state: State::new(0, Share { per: self.per.unwrap_or(1), counts: [0; 2] }),
            round: Round::plain(engine.load(&self.file(request)?)?.number),
        }))
    }
}

/// The job's state, which also takes its totals.
#[derive(Clone)]
struct Share {
    per: u32,
    counts: [u64; 2],
}

impl JobState for Share {
    fn store(&self, input_bytes: u64) -> Result<StoredState> {
        FORM.store(input_bytes, self)
    }

    fn resume(self: Box<Self>, _: u64) -> Result<Box<dyn Finisher>> {
        Ok(self)
    }
}

impl Finisher for Share {
    fn take(&mut self, _: usize, key: &[u128], value: &[u128]) -> Result<()> {
        let ([key], [count]) = (numbers::<u8, 1>(key)?, numbers(value)?);
        self.counts[usize::from(key != 0)] = count;
        Ok(())
    }

    fn finish(self: Box<Self>, input_bytes: u64, _: &dyn Fn(Notice)) -> Result<Step> {
        let [at, gc] = self.counts.map(|count| count as f64);
        let share = f64::from(self.per) * gc / (at + gc).max(1.0);
        Ok(Step::Done(Sheet {
            kinds: vec![DatumKind::Real],
            rows: Box::new([vec![Datum::Real(share)]].into_iter()),
            ..Sheet::without_rows(vec!["gc".to_owned()], input_bytes)
        }))
    }
}

const FORM: StoredForm = StoredForm::new::<Share>("gc", 1);

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct ShareV1 {
    per: u32,
}

stored!(struct Share as ShareV1 { per } unstored { counts });

const LIST: &[JobEntry] = &[JobEntry::of::<GcContent>()];

#[test]
fn a_new_job_is_one_module_and_one_line_in_a_list() {
    let (place, mut engine) =
        (Place::new(), Interpreted { list: Some(LIST), ..Default::default() });
    let started = engine.start(&place.prepare("gc @in/reference.fa --per 100"));
    let sheet = engine.in_steps(started, || {});
    assert_eq!(Vec::from_iter(sheet.rows), [[Datum::Real(50.0)]]);
    assert_eq!(all_flags(LIST)[0].help, "gc: give the share per so many bases [default: 1]");

    let saved = &engine.saved[0];
    assert_eq!(saved.state["job"], serde_json::json!({"gc": {"per": 100}}));
    assert!(saved.load(JOBS).is_err());
}
