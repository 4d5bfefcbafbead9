//! Gatefold's front end. This crate is internal: its interface may change in any release.
//!
//! [`compile`] takes a job file through these steps:
//!
//! 1. `parse` reads it with `syn` and applies `-D` overrides.
//! 2. `items` indexes its constants, types and functions. `check` resolves each on first use,
//!    infers types as rustc would, and makes a typed tree (`hir`).
//! 3. `lower` runs that tree symbolically, inlining calls and turning branches into selections.
//! 4. `entry` makes a job of `map`, `reduce` and `finish`, and `laws` ensures that the order of
//!    folding does not matter, with the help of `solver`.

mod advice;
mod check;
mod columns;
mod diagnostic;
mod entry;
mod enums;
mod exhaustive;
mod hir;
mod infer;
mod items;
mod kernel;
mod laws;
mod limits;
mod literal;
mod lower;
mod nesting;
mod parse;
mod probes;
mod read;
mod rows;
mod signature;
mod solver;
mod tables;
mod ty;

use gatefold_format::{stored, v1};
use gatefold_ir::float::FloatSum;
use gatefold_ir::text::TextField;
use gatefold_ir::{Column, ColumnKind, Job, Kernel, Op, Schema, Site, Type, word};

pub use diagnostic::{Report, Source};
pub use laws::{Verdict, VerdictCache};
pub use parse::Override;
pub use tables::TableParameter;

use diagnostic::Diagnostic;
use laws::JobCache;

/// A job that compiled.
#[derive(Clone, Debug)]
pub struct Compiled {
    /// What the back ends run.
    pub job: Job,
    /// The job's `finish`, which only its owner runs. It takes a key and a finalized value, and returns
    /// the leaves of [`Schema::value`]. It takes a word as a record, and returns one as a key. If it
    /// emits rows, they have those leaves, and it returns zeros.
    pub finish: Option<Kernel>,
    /// The exact sums of floats, which its owner rounds before `finalize`.
    pub float_sums: Vec<FloatSum>,
    /// The `Str`s in the key that `finish` takes. Each is a `u32` there, and the results of their probes
    /// follow the key's leaves.
    pub finish_texts: Vec<TextField>,
    /// The names of its columns.
    pub schema: Schema,
    /// The verdict on the job's `reduce`. A job that emits rows has none. Nor has a stored job, as its
    /// kernels hold any check that it needs.
    pub verdict: Option<Verdict>,
    /// The parameters for the job's lookup tables. A stored job has none, as its tables have been filled.
    pub tables: Vec<TableParameter>,
    source: Source,
    faults: Vec<Diagnostic>,
}

stored!(struct Compiled as v1::job::Compiled {
    job, finish, float_sums, finish_texts, schema, source, faults,
} unstored { verdict, tables });

impl Compiled {
    /// Whether the job can be run and its results printed. This holds for any job from [`compile`],
    /// and must be checked for one that was loaded from a file.
    pub fn is_valid(&self) -> bool {
        let Compiled { job, finish, finish_texts, schema, faults, .. } = self;
        if job.validate().is_err() || finish.iter().any(|finish| finish.validate().is_err()) {
            return false;
        }
        if !FloatSum::are_in(&self.float_sums, job) {
            return false;
        }
        let key = &job.key[..job.key.len() - self.float_sums.len()];
        let last = finish.as_ref().unwrap_or(&job.finalize);
        let fit = |columns: &[Column], leaves: &[Type]| {
            columns.is_sorted_by(|a, b| a.leaf < b.leaf)
                && columns.iter().all(|column| column.fits(leaves))
        };
        if !fit(&schema.key, key) || !fit(&schema.value, &last.types(&last.outputs)) {
            return false;
        }
        let texts = schema.key.iter().filter(|column| column.kind == ColumnKind::Str);
        let are_apart =
            |pair: &[Column]| pair[0].kind != ColumnKind::Str || pair[0].leaf + 1 < pair[1].leaf;
        if !schema.key.windows(2).all(are_apart)
            || !TextField::are_valid(finish_texts)
            || finish.is_some() && finish_texts.len() != texts.count()
        {
            return false;
        }
        let value = job.finalize.types(&job.finalize.outputs);
        let mut arguments = [key.to_vec(), TextField::probe_leaves(finish_texts), value].concat();
        for column in schema.key.iter().rev() {
            match column.kind {
                ColumnKind::Word => _ = arguments.splice(column.leaf..=column.leaf, word::RECORD),
                ColumnKind::Str => _ = arguments.splice(column.leaf..column.leaf + 2, [Type::U32]),
                _ => {}
            }
        }
        let mut sites = [&job.map, &job.finalize, last].into_iter().flat_map(Kernel::sites);
        let is_row = |op: &Op| match op {
            Op::Emit(_, row) => last.types(row) == last.types(&last.outputs),
            _ => true,
        };
        finish.iter().all(|finish| finish.inputs == arguments)
            && last.nodes.iter().all(|node| is_row(&node.op))
            && sites.all(|site| (site.0 as usize) < faults.len())
    }

    /// Whether the job uses origins only to put its rows in order. Any origins that follow the input's
    /// order then serve, such as those of [`gatefold_ir::Origin::of_part`].
    pub fn only_orders_by_origin(&self) -> bool {
        let position = self.schema.key.iter().take_while(|column| !column.is_printed());
        self.schema.map_emits_rows() && !self.job.reads_origin_beyond(position.count())
    }

    /// Whether the job must be told where in its file each record lies.
    pub fn needs_true_origins(&self) -> bool {
        self.job.wants_origin && !self.only_orders_by_origin()
    }

    /// Compiles the job again, with a capacity for each of its tables. Only those that the job leaves
    /// open count.
    pub fn with_capacities(
        &self,
        capacities: &[usize],
        cache: Option<&dyn VerdictCache>,
    ) -> Result<Compiled, Report> {
        // The source already has its overrides.
        let mut sized =
            on_large_stack(|| compile_here(self.source.clone(), &[], capacities, cache))?;
        // The rule for words comes from options, and not from the source.
        sized.job.splitter = self.job.splitter.clone();
        Ok(sized)
    }

    /// The error for a check that failed at run time, with a note on where it did.
    pub fn fault(&self, site: Site, note: Option<String>) -> Report {
        let mut fault = self.faults[site.0 as usize].clone();
        fault.notes.extend(note);
        fault.report(&self.source)
    }

    /// The line and the message of each site, in the order of their numbers.
    pub fn sites(&self) -> impl Iterator<Item = (usize, &str)> {
        self.faults.iter().map(|fault| (self.source.line(fault.span), fault.message.as_str()))
    }
}

/// Compiles a job file.
pub fn compile(source: Source, overrides: &[Override]) -> Result<Compiled, Report> {
    compile_with(source, overrides, None)
}

/// Like [`compile`], with a cache for the solver's results.
pub fn compile_with(
    source: Source,
    overrides: &[Override],
    cache: Option<&dyn VerdictCache>,
) -> Result<Compiled, Report> {
    on_large_stack(|| compile_here(source, overrides, &[], cache))
}

/// Parsing and checking recurse as deep as the job nests, which `limits` bounds to fit this stack.
fn on_large_stack(
    compile: impl FnOnce() -> Result<Compiled, Report> + Send,
) -> Result<Compiled, Report> {
    let large_stack = std::thread::Builder::new().stack_size(limits::STACK_BYTES);
    std::thread::scope(|scope| {
        let compiler = large_stack.spawn_scoped(scope, compile);
        let compiler = compiler.map_err(|error| Report::plain(&format!("no thread: {error}")))?;
        compiler.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn compile_here(
    mut source: Source,
    overrides: &[Override],
    capacities: &[usize],
    cache: Option<&dyn VerdictCache>,
) -> Result<Compiled, Report> {
    let file = parse::parse(&mut source, overrides)?;
    let compiled = items::Program::new(&file).and_then(|mut program| {
        let entry = entry::job(&mut program, capacities, JobCache { cache, source: &source.text })?;
        Ok((entry, program.tables, program.faults))
    });
    match compiled {
        Ok((assembled, tables, faults)) => {
            let entry::Assembled { job, finish, float_sums, finish_texts, schema, verdict } =
                assembled;
            let tables = tables.into_iter().map(|table| table.parameter).collect();
            Ok(Compiled {
                job,
                finish,
                float_sums,
                finish_texts,
                schema,
                verdict,
                tables,
                source,
                faults,
            })
        }
        Err(diagnostic) => Err(diagnostic.report(&source)),
    }
}
