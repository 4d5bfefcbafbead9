// The fixed part of the program that rustc compiles with a batch of jobs. It shares no code with
// Gatefold's compiler. `mod.rs` appends the jobs and a `main` that calls `run` for each.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::panic::{self, AssertUnwindSafe};

use gatefold_job::*;

/// How many different faults of one job get a run of their own.
const FAULTS: usize = 4;

/// A line of the job, or 0 for one in the standard library; and the message.
type Fault = (u32, String);

thread_local!(static LAST: RefCell<Fault> = RefCell::default());

fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Fault> {
    panic::set_hook(Box::new(|info| {
        let at = info.location().unwrap();
        let line = if at.file().starts_with("job_") { at.line() } else { 0 };
        LAST.set((line, info.payload_as_str().unwrap().to_owned()));
    }));
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    drop(panic::take_hook());
    outcome.map_err(|_| LAST.take())
}

trait Cells {
    /// Each cell, after a tab.
    fn cells(&self) -> String;
}

trait Read {
    fn read(cell: &str) -> Self;
}

trait Term: Copy {
    fn number(self) -> i128;
}

macro_rules! scalars {
    ($($ty:ty)*) => {$(
        impl Cells for $ty {
            fn cells(&self) -> String {
                format!("\t{self}")
            }
        }
        impl Read for $ty {
            fn read(cell: &str) -> Self {
                cell.parse().unwrap()
            }
        }
        impl Term for $ty {
            fn number(self) -> i128 {
                self as i128
            }
        }
    )*};
}
scalars!(bool u8 i8 u16 i16 u32 i32 u64 i64 usize isize u128 i128);

impl Cells for f32 {
    fn cells(&self) -> String {
        format!("\t{self}")
    }
}

impl Cells for f64 {
    fn cells(&self) -> String {
        format!("\t{self}")
    }
}

macro_rules! variants {
    ($ty:ty) => {
        impl Cells for $ty {
            fn cells(&self) -> String {
                let name = match self {
                    Self::A => "A",
                    Self::B => "B",
                    Self::C => "C",
                };
                format!("\t{name}")
            }
        }
        impl Read for $ty {
            fn read(cell: &str) -> Self {
                [Self::A, Self::B, Self::C]["ABC".find(cell).unwrap()]
            }
        }
    };
}

impl<const N: usize> Read for Text<N> {
    fn read(cell: &str) -> Self {
        Text::new(cell)
    }
}

impl<T: Term> Term for Option<T> {
    fn number(self) -> i128 {
        self.map_or(0, T::number)
    }
}

impl<const N: usize> Cells for Text<N> {
    fn cells(&self) -> String {
        let quoted = format!("{self:?}");
        format!("\t{}", if self.is_empty() { &quoted } else { quoted.trim_matches('"') })
    }
}

impl Cells for Str {
    fn cells(&self) -> String {
        let text = format!("{self:?}").split('"').nth(1).unwrap().to_owned();
        format!("\t{}", if text.is_empty() { "\"\"" } else { &text })
    }
}

impl Cells for Word {
    fn cells(&self) -> String {
        format!("\t{}", format!("{self:?}").split('"').nth(1).unwrap())
    }
}

impl<T: Cells> Cells for Option<T> {
    fn cells(&self) -> String {
        self.as_ref().map_or("\t".to_owned(), T::cells)
    }
}

impl<A: Cells, B: Cells> Cells for (A, B) {
    fn cells(&self) -> String {
        self.0.cells() + &self.1.cells()
    }
}

impl<T: Cells, const N: usize> Cells for [T; N] {
    fn cells(&self) -> String {
        self.iter().map(T::cells).collect()
    }
}

fn read<T: Read>(cell: &str) -> T {
    T::read(cell)
}

/// Reorders the terms of a signed sum so that a partial sum overflows only if the total does.
fn balance<V, T: Term>(values: &mut [V], field: fn(&mut V) -> &mut T) {
    let terms = values.iter_mut().map(|value| *field(value));
    let (mut down, mut up): (Vec<T>, Vec<T>) = terms.partition(|term| term.number() < 0);
    let mut total = 0i128;
    for value in values {
        let (first, second) = if total < 0 { (&mut up, &mut down) } else { (&mut down, &mut up) };
        let term = first.pop().or_else(|| second.pop()).unwrap();
        total = total.saturating_add(term.number());
        *field(value) = term;
    }
}

/// What a `map` with keys emits for one record.
fn pairs<R, K: Copy, V: Copy>(map: fn(R, &mut Emit<K, V>)) -> impl Fn(R) -> Vec<(K, V)> {
    move |record| {
        let mut out = Emit::new();
        map(record, &mut out);
        out.pairs().to_vec()
    }
}

/// The rows that a function emits.
fn emitted<R: Copy>(function: impl FnOnce(&mut Rows<R>)) -> Vec<R> {
    let mut out = Rows::new();
    function(&mut out);
    out.rows().to_vec()
}

/// Makes the rows of a job with keys from its pairs.
fn grouped<K: Ord + Copy, V: Copy>(
    reduce: fn(V, V) -> V,
    order: fn(&mut [V]),
    finish: fn(K, V) -> Vec<V>,
) -> impl Fn(Vec<(K, V)>) -> Result<Vec<(K, V)>, Fault> {
    move |pairs| {
        let (mut groups, mut rows) = (BTreeMap::<K, Vec<V>>::new(), Vec::new());
        for (key, value) in pairs {
            groups.entry(key).or_default().push(value);
        }
        for (key, mut values) in groups {
            order(&mut values);
            let total = catch(|| values.into_iter().reduce(reduce).unwrap())?;
            rows.extend(finish(key, total).into_iter().map(|value| (key, value)));
        }
        Ok(rows)
    }
}

/// Picks inputs from the job's records, and writes what each must give to `SEED.expected`.
fn run<R, K: Cells + Copy, V: Copy>(
    seed: u64,
    map: impl Fn(R) -> Vec<(K, V)>,
    to_rows: impl Fn(Vec<(K, V)>) -> Result<Vec<(K, V)>, Fault>,
    parse: fn(&[&'static str]) -> R,
    cells: fn(&V) -> String,
) {
    let records: &str = std::fs::read_to_string(format!("{seed}.records")).unwrap().leak();
    let map_one = |line: &'static str| {
        let record = parse(&line.split(',').collect::<Vec<_>>());
        catch(|| map(record))
    };
    let mapped: Vec<_> = records.lines().map(map_one).collect();
    let result = |input: &[usize]| -> Result<String, Fault> {
        let pairs: Vec<_> = input.iter().map(|&at| mapped[at].clone()).collect::<Result<_, _>>()?;
        let line = |(key, value): &(K, V)| format!("{}{}\n", &key.cells()[1..], cells(value));
        Ok(to_rows(pairs.concat())?.iter().map(line).collect())
    };

    let clean: Vec<usize> = (0..mapped.len()).filter(|&at| mapped[at].is_ok()).collect();
    let mut inputs = vec![clean.clone()];
    if result(&clean).is_err() {
        // As many records as fit, so that totals end up near their limits.
        let mut fitting = Vec::new();
        for &at in &clean {
            fitting.push(at);
            if result(&fitting).is_err() {
                fitting.pop();
            }
        }
        inputs.push(fitting);
    }
    let mut seen = BTreeSet::new();
    for (at, outcome) in mapped.iter().enumerate() {
        let Err((line, message)) = outcome else { continue };
        if seen.len() < FAULTS && seen.insert((line, message.split(':').next())) {
            // Other faults follow this one, and must lose to it.
            let before = clean.iter().copied().filter(|&earlier| earlier < at);
            inputs.push(before.chain(at..mapped.len()).collect());
        }
    }
    let describe = |input: &Vec<usize>| match result(input) {
        Ok(rows) => format!("#{input:?}\nrows\n{rows}"),
        Err((line, message)) => format!("#{input:?}\n{line}\n{message}"),
    };
    let expected: String = inputs.iter().map(describe).collect();
    std::fs::write(format!("{seed}.expected"), expected).unwrap();
}
