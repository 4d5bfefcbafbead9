//! Fills the page's templates.

use std::collections::BTreeMap;

use gatefold_format::Register;
use gatefold_hls::{Design, Role};
use minijinja::{Environment, Value, context};
use serde::Serialize;

use super::blocks::blocks;
use super::diagram::Diagram;
use super::run::{Limit, Run};
use super::stages::Kernel;
use super::verdict::Verdict;
use super::{Report, wording};

/// minijinja escapes values in the templates whose names end in `.html`.
const TEMPLATES: [(&str, &str); 9] = [
    ("page.html", include_str!("../../templates/report/page.html")),
    ("parts.html", include_str!("../../templates/report/parts.html")),
    ("diagram.html", include_str!("../../templates/report/diagram.html")),
    ("run.html", include_str!("../../templates/report/run.html")),
    ("area.html", include_str!("../../templates/report/area.html")),
    ("timing.html", include_str!("../../templates/report/timing.html")),
    ("plan.html", include_str!("../../templates/report/plan.html")),
    ("kernel.html", include_str!("../../templates/report/kernel.html")),
    ("style.css", include_str!("../../templates/report/style.css")),
];

/// What a stage cost a run.
#[derive(Serialize)]
struct Stall {
    limit: Limit,
    cycles: u64,
    share: f64,
}

impl Report {
    /// One self-contained page about the design that this is the report of, and a run of it.
    pub fn html(&self, design: &Design, run: Option<&Run>) -> String {
        let (shape, map, reduce) = (design.shape(), design.map(), design.reduce());
        let page = context! {
            report => self,
            name => design.name,
            sealed => shape.features.sealed,
            role => match shape.features.role {
                Role::Combined => "worker",
                Role::Mapper(_) => "mapper",
                Role::Reducer => "reducer",
            },
            diagram => Diagram::new(blocks(design)),
            kernels => [Kernel::new("map", map, shape.lanes), Kernel::new("reduce", reduce, shape.banks)],
            run => run.map(|run| describe(design, run)),
        };
        render(page).expect("the templates use only these fields")
    }
}

fn describe(design: &Design, run: &Run) -> Value {
    use Limit::{Flush, Input, Map, Merge, Output, Reduce, Shuffle, Split, Table};
    let shape = design.shape();
    let exists = |limit: &Limit| match limit {
        Table => shape.features.table.bytes > 0,
        Shuffle => !shape.features.private_banks,
        _ => true,
    };
    let stall =
        |limit| Stall { limit, cycles: run.spent(shape, limit), share: run.share(shape, limit) };
    let limits = [Input, Table, Split, Map, Shuffle, Reduce, Merge, Output, Flush];
    context! {
        tasks => run.tasks,
        counts => BTreeMap::from(Register::ALL.map(|register| (register.name(), run.counters.get(register)))),
        stalls => Vec::from_iter(limits.into_iter().filter(exists).map(stall)),
        verdict => (run.cycles() > 0).then(|| Verdict::new(design, run)),
    }
}

fn render(page: Value) -> Result<String, minijinja::Error> {
    let mut environment = Environment::new();
    environment.set_trim_blocks(true);
    environment.set_lstrip_blocks(true);
    environment.add_filter("grouped", wording::grouped);
    environment.add_filter("percent", wording::percent);
    environment.add_filter("counted", wording::counted as fn(u64, &str) -> String);
    environment.add_filter("printable", |text: &str| text.replace(char::is_control, "\u{fffd}"));
    for (name, text) in TEMPLATES {
        environment.add_template(name, text)?;
    }
    environment.get_template("page.html")?.render(page)
}
