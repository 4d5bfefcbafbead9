//! A matrix product: A's rows stream past a table of B's columns, a slice of them in each round.

use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::slice;

use anyhow::{Context, Result, bail, ensure};
use gatefold_input::{Decimal, Selection};
use gatefold_ir::TableShape;

use super::dataset::{Dataset, Extent};
use super::spool::{Spool, TEMPORARY};
use super::{NumericRequest, real};
use crate::{Datum, Engine, Sheet, TableTooLarge, Usage};

const SOURCE: &str = include_str!("../../jobs/matmul.rs");

/// A longer row would pass the limit on a record's size.
const MOST_INNER: usize = 2048;

/// How many of B's entries a round takes, which then stay in a CPU's cache.
const SLICE_ENTRIES: usize = 1 << 16;

/// Multiplies two matrices.
pub fn matmul(engine: &mut dyn Engine, request: &NumericRequest) -> Result<Sheet> {
    let [a_path, b_path] = request.inputs else {
        bail!(Usage("`matmul` takes two matrices, as in `run matmul a.csv b.csv`".to_owned()));
    };
    let read = |path, names: &[String]| {
        let selection = Selection { names: names.to_vec(), matrix: true, ..Selection::default() };
        let matrix = Dataset::read(slice::from_ref(path), &selection, request.options)?;
        if matrix.has_header() && names.is_empty() {
            matrix.announce(engine, 0);
        }
        anyhow::Ok(matrix)
    };
    let (a, b) = (read(a_path, &request.options.columns)?, read(b_path, &[])?);
    let (inner, width) = (a.names.len(), b.names.len());
    ensure!(
        inner as u64 == b.rows,
        "the shapes do not match: {} has {inner} columns, but {} has {} rows",
        a_path.display(),
        b_path.display(),
        b.rows
    );
    ensure!(inner <= MOST_INNER, "the first matrix may have at most {MOST_INNER} columns");
    let scaled = Scaled::best(&a, &b)?;
    if scaled.rounded {
        engine
            .tell("note: the matrices are rounded to 48 bits, about 13 digits of the largest term");
    }
    let spool = Spool::new(&a, 8, request.options.chunk_bytes, |column, number| {
        units(number, scaled.a_places[column])
    })?;
    let mut product = BufReader::new(multiply(engine, &spool, &scaled)?);
    let mut bytes = vec![[0; 8]; width];
    let rows = (0..a.rows).map(move |_| {
        // Rows cannot carry an error, and stopping short would pass for a smaller product.
        product.read_exact(bytes.as_flattened_mut()).expect("the product was just written");
        bytes.iter().map(|&entry| Datum::Real(f64::from_le_bytes(entry))).collect()
    });
    Ok(Sheet {
        columns: b.names,
        has_header: false,
        rows: Box::new(rows),
        stats: vec![("input_bytes", Datum::Int((a.input_bytes + b.input_bytes).into()))],
        plot: None,
    })
}

/// The units of A's columns, and B as integers. The unit of each column of A is moved into the row
/// of B that it meets, so that all terms of a sum have the same.
struct Scaled {
    a_places: Vec<i32>,
    /// For each column of B: the decimal place of its products, and its entries.
    columns: Vec<(i32, Vec<i64>)>,
    rounded: bool,
}

impl Scaled {
    fn best(a: &Dataset, b: &Dataset) -> Result<Scaled> {
        let mut columns = vec![Vec::new(); b.names.len()];
        b.scan(|row| {
            columns.iter_mut().zip(row).for_each(|(column, &number)| column.push(number));
            Ok(())
        })?;
        let with = |place: &dyn Fn(&Extent) -> i32| Scaled::new(a, &columns, place);
        let finest = a.extents.iter().filter_map(|extent| extent.finest).min().unwrap_or(0);
        let common = with(&|extent| extent.place(finest, fit));
        // If digits must go, every column of A fills its bits, so that the size of an entry of B
        // is that of its terms, and the digits lost are those that matter least.
        let filled = || with(&|extent| extent.place(extent.finest.map_or(0, |at| at - 15), fit));
        Ok(if common.rounded { filled() } else { common })
    }

    fn new(a: &Dataset, b: &[Vec<Decimal>], place: &dyn Fn(&Extent) -> i32) -> Scaled {
        let a_places: Vec<i32> = a.extents.iter().map(place).collect();
        let loses = |extent: &Extent, place: i32| extent.finest.is_some_and(|own| own < place);
        let mut rounded = a.extents.iter().zip(&a_places).any(|(own, &place)| loses(own, place));
        let columns = b.iter().map(|column| {
            let moved = column.iter().enumerate().map(|(at, &Decimal { digits, exponent })| {
                let idle = digits == 0 || a.extents[at].finest.is_none();
                let exponent = exponent + a_places[at] as i16;
                if idle { Decimal::default() } else { Decimal { digits, exponent } }
            });
            let zero = Extent::of(Decimal::default());
            let extent = moved.clone().map(Extent::of).fold(zero, Extent::with);
            let place = extent.place(extent.finest.unwrap_or(0), fit);
            rounded |= loses(&extent, place);
            (place, moved.map(|number| units(number, place)).collect())
        });
        Scaled { columns: columns.collect(), a_places, rounded }
    }
}

fn fit(least: i128, greatest: i128) -> bool {
    least >= -(1 << 47) && greatest < 1 << 47
}

fn units(number: Decimal, place: i32) -> i64 {
    number.units(place).expect("it lies between bounds that fit") as i64
}

/// Loads the job with as wide a slice of B as fits, and evens the slices out.
fn load(engine: &mut dyn Engine, inner: usize, width: usize) -> Result<TableShape> {
    let mut most = SLICE_ENTRIES / inner;
    loop {
        let columns = width.div_ceil(width.div_ceil(most));
        let defines = [("INNER", inner.to_string()), ("COLUMNS", columns.to_string())];
        match engine.load("matmul", SOURCE, &defines) {
            Ok(shape) => return shape.context("the job has no table"),
            Err(error) => match error.downcast_ref::<TableTooLarge>() {
                Some(large) if (1..columns).contains(&(large.fits / inner)) => {
                    most = large.fits / inner;
                }
                _ => return Err(error),
            },
        }
    }
}

/// Returns a file of the product's floats, row by row.
fn multiply(engine: &mut dyn Engine, spool: &Spool, scaled: &Scaled) -> Result<File> {
    let (inner, width) = (scaled.a_places.len(), scaled.columns.len());
    let shape = load(engine, inner, width)?;
    let step = shape.capacity / inner;
    let mut writer = BufWriter::new(tempfile::tempfile().context(TEMPORARY)?);
    let mut next = 0;
    for (first, slice) in (0..).step_by(step).zip(scaled.columns.chunks(step)) {
        let entries = slice.iter().flat_map(|column| &column.1).map(|&x| u128::from(x as u64));
        let mut leaves: Vec<u128> = entries.collect();
        leaves.resize(shape.capacity, 0);
        spool.round(engine, &shape.fill(&leaves)?, |key, value| {
            let Some(&(place, _)) = slice.get(key[1] as usize) else { return Ok(()) };
            let entry = Decimal::float(value[0] as i128, place);
            real(entry)?;
            let at = key[0] as u64 * width as u64 + first + key[1] as u64;
            if at != next {
                writer.seek(SeekFrom::Start(at * 8)).context(TEMPORARY)?;
            }
            next = at + 1;
            writer.write_all(&entry.to_le_bytes()).context(TEMPORARY)
        })?;
    }
    let mut product = writer.into_inner().context(TEMPORARY)?;
    product.rewind().context(TEMPORARY)?;
    Ok(product)
}
