//! Chooses between one device for map and reduce, and separate ones.

use std::fmt::Display;
use std::rc::Rc;

use anyhow::Result;
use gatefold_eda::Report;
use gatefold_hls::{Blueprint, Design, Mapping, Role, Target};
use gatefold_seal::Partitioning;
use serde_json::Value;

use crate::events;
use crate::job::Job;
use crate::options::DEFAULT_MAPPING;

#[derive(Clone, Copy)]
pub enum Scheme {
    Combined,
    Separate(Mapping, Partitioning),
}

impl Scheme {
    /// The scheme that the target's role asks for.
    pub fn asked(job: &Job, target: &Target) -> Scheme {
        let Role::Mapper(mapping) = target.role else { return Scheme::Combined };
        let (count, by_split) = (mapping.partitions as u8, job.compiled.job.local_keys);
        let partitioning = Partitioning { count, by_split };
        Scheme::Separate(
            Mapping { partitions: partitioning.partitions().into(), ..mapping },
            partitioning,
        )
    }

    pub fn partitioning(self) -> Option<Partitioning> {
        match self {
            Scheme::Combined => None,
            Scheme::Separate(_, partitioning) => Some(partitioning),
        }
    }

    /// The roles of its designs, in the order that pairs pass through them.
    pub fn roles(self) -> impl Iterator<Item = Role> {
        match self {
            Scheme::Combined => vec![Role::Combined],
            Scheme::Separate(mapping, _) => vec![Role::Mapper(mapping), Role::Reducer],
        }
        .into_iter()
    }

    /// The scheme's designs for the CPU alone, for which no worker is planned.
    pub fn cpu_blueprints(self, job: &Job) -> Result<Vec<Blueprint>> {
        let blueprint =
            |role| Ok(Blueprint::for_cpu(job.for_role(role, Blueprint::CPU_BUS_BYTES)?, role));
        self.roles().map(blueprint).collect()
    }
}

/// A job's hardware.
#[derive(Clone)]
pub struct Workers {
    pub(crate) scheme: Scheme,
    /// The design that takes splits, and then any reducer's.
    pub(crate) designs: Vec<Rc<Design>>,
    /// The scheme's name, and the reason for it.
    why: &'static str,
    is_fallback: bool,
}

impl Workers {
    /// Plans the scheme that the target asks for. If that is left open, the separate one may take
    /// the place of a combined one that does not fit.
    pub fn choose(job: &Job, target: &Target) -> Result<Workers> {
        let is_auto = target.is_auto;
        let why = match (target.role, is_auto) {
            (Role::Combined, true) => {
                "combined: map and reduce share a chip, so no pair is partitioned or sealed between them"
            }
            (Role::Combined, false) => "combined, as asked",
            (_, true) => "separate, as the flags ask for reducers",
            (_, false) => "separate, as asked",
        };
        let asked = Workers::plan(job, target, why);
        if !is_auto || target.role != Role::Combined || asked.as_ref().is_ok_and(Workers::fit) {
            return asked;
        }
        // Only without `reduce` and its banks can a mapper be smaller than the combined design.
        let role = Role::Mapper(Mapping { combiner: false, ..DEFAULT_MAPPING });
        let why =
            "separate, with no combiner: map and reduce do not fit one chip, and each fits its own";
        match Workers::plan(job, &Target { role, ..target.clone() }, why) {
            Ok(apart) if apart.fit() => Ok(Workers { is_fallback: true, ..apart }),
            _ => asked.map(|asked| Workers {
                why: "combined: separate devices would not fit either",
                ..asked
            }),
        }
    }

    /// Designs that were planned before, in the order that pairs pass through them.
    pub(crate) fn built(scheme: Scheme, designs: Vec<Design>) -> Workers {
        let designs = designs.into_iter().map(Rc::new).collect();
        Workers { scheme, designs, why: "as built", is_fallback: false }
    }

    fn plan(job: &Job, target: &Target, why: &'static str) -> Result<Workers> {
        let scheme = Scheme::asked(job, target);
        let design = |role| {
            let mut target = Target { role, ..target.clone() };
            // The sizes that the user gives are for the design that maps, so a reducer's are planned.
            if role == Role::Reducer {
                (target.lanes, target.banks, target.initiation_interval) = (None, None, None);
            }
            job.design(&target)
        };
        Ok(Workers {
            why,
            ..Workers::built(scheme, scheme.roles().map(design).collect::<Result<_>>()?)
        })
    }

    /// Its designs, in the order that pairs pass through them.
    pub fn designs(&self) -> impl Iterator<Item = &Design> {
        self.designs.iter().map(Rc::as_ref)
    }

    pub(crate) fn is_separate(&self) -> bool {
        self.designs.len() > 1
    }

    /// The scheme, and then a text for each of its designs.
    pub fn describe(&self, texts: impl Iterator<Item = impl Display>) -> String {
        let headings =
            if self.is_separate() { ["\nThe mapper\n", "\nA reducer\n"] } else { [""; 2] };
        let parts = headings.iter().zip(texts).map(|(heading, text)| format!("{heading}{text}"));
        format!("scheme    {}\n{}", self.why, parts.collect::<String>())
    }

    /// The first design's report, with the scheme and any reducer's report.
    pub fn report_json(&self, reports: &[Report]) -> Result<Value> {
        let mut whole = serde_json::to_value(&reports[0])?;
        whole["scheme"] = if self.is_separate() { "separate" } else { "combined" }.into();
        whole["fits"] = reports.iter().all(|report| report.fits).into();
        if let Some(reducer) = reports.get(1) {
            whole["reducer"] = serde_json::to_value(reducer)?;
        }
        Ok(whole)
    }

    /// The error names the resource that a design is short of.
    pub fn check_fit(&self) -> Result<()> {
        Ok(self.designs().try_for_each(Design::check_fit)?)
    }

    fn fit(&self) -> bool {
        self.check_fit().is_ok()
    }

    /// Tells the user if the scheme is a fallback, or if a design is estimated not to fit its chip.
    pub(crate) fn warn(&self) {
        if self.is_fallback {
            events::note(format_args!("the scheme is {}", self.why));
        } else if let Err(misfit) = self.check_fit() {
            events::warn(format_args!("by its estimate, {misfit}"));
        }
    }
}
