//! Lloyd's algorithm: the job assigns the points, and the centres move between its rounds.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;
use std::slice;

use anyhow::{Context, Result, ensure};
use gatefold_input::Selection;
use gatefold_ir::{Contents, TableShape};

use super::dataset::Dataset;
use super::grid::Grid;
use super::seeding::{self, Point, squared_distance};
use super::spool::{Spool, TEMPORARY};
use super::{NumericRequest, real};
use crate::{Datum, Engine, Marks, Plot, Series, Sheet, Usage};

const SOURCE: &str = include_str!("../../jobs/kmeans.rs");
const MOST_CLUSTERS: usize = 1 << 16;
const MOST_DIMENSIONS: usize = 2000;
const PLOTTED_POINTS: usize = 3000;

type Defines = Vec<(&'static str, String)>;

pub(super) fn widths(bits: u32) -> Defines {
    vec![
        ("BITS", bits.to_string()),
        ("Coordinate", if bits <= 16 { "u16" } else { "u32" }.to_owned()),
        ("Distance", if bits <= 24 { "u64" } else { "u128" }.to_owned()),
    ]
}

pub(super) fn clusters(k: usize) -> Defines {
    vec![("K", k.to_string()), ("Key", if k <= 256 { "u8" } else { "u16" }.to_owned())]
}

/// Clusters the rows of a table.
pub fn kmeans(engine: &mut dyn Engine, request: &NumericRequest) -> Result<Sheet> {
    let (args, bits) = (request.args, request.args.bits());
    ensure!(
        request.k.is_some() || args.init.is_some(),
        Usage("`kmeans` needs the number of clusters, as in `-k 3`, or `--init FILE`".to_owned())
    );
    let data = Dataset::of(engine, request)?;
    let like = Selection::like(&data.names);
    let read = |path| Dataset::read(slice::from_ref(path), &like, request.options);
    let start = args.init.as_ref().map(read).transpose()?;
    let k = cluster_count(request.k, start.as_ref(), &data)?;
    let grid = Grid::new(&data, start.as_ref(), bits, args.standardize)?;
    grid.warn_if_coarse(engine, &data, bits);

    let mut rng = fastrand::Rng::with_seed(args.seed.unwrap_or(0));
    let sample = seeding::sample(&data, &grid, k, &mut rng)?;
    let mut points = Vec::new();
    match &start {
        Some(start) => start.scan(|row| {
            points.push(grid.point(row));
            Ok(())
        })?,
        None => points = seeding::plus_plus(&sample, k, &mut rng),
    }
    let mut clusters: Vec<Cluster> = points.into_iter().map(Cluster::at).collect();

    let leaf_bytes = if bits <= 16 { 2 } else { 4 };
    let scale = |column, number| grid.step(column, number).into();
    let spool = Spool::new(&data, leaf_bytes, request.options.chunk_bytes, scale)?;
    let mut defines = widths(bits);
    defines.push(("DIMENSIONS", data.names.len().to_string()));
    let shape = load(engine, [defines.clone(), self::clusters(k)].concat())?;
    let (most, still) = (args.iterations.unwrap_or(300), args.tolerance.unwrap_or(1e-4));
    assign(engine, &spool, &shape, &mut clusters)?;
    let (mut iterations, mut settled) = (0, false);
    while iterations < most && !settled {
        let moved: f64 = clusters.iter_mut().map(Cluster::recentre).sum();
        if moved > 0.0 {
            assign(engine, &spool, &shape, &mut clusters)?;
        }
        (iterations, settled) = (iterations + 1, moved <= still * grid.variance);
    }
    if !settled && args.iterations.is_none() {
        engine.tell(&format!(
            "warning: the centres still move after {most} rounds; raise `--iterations`"
        ));
    }
    warn_if_empty(engine, &clusters);

    let inertia = clusters.iter().map(Cluster::inertia).sum::<f64>() / grid.factor / grid.factor;
    let iterations = ("iterations", Datum::Int(iterations.into()));
    let stats = vec![data.size_stat(), ("inertia", real(inertia)?), iterations];
    let rows = (0..).zip(&clusters).map(|(number, cluster)| {
        let centre = cluster.mean.iter().enumerate().map(|(at, &x)| real(grid.value(at, x)));
        [number, cluster.size as i128]
            .into_iter()
            .map(|n| Ok(Datum::Int(n)))
            .chain(centre)
            .collect()
    });
    let rows: Vec<Vec<Datum>> = rows.collect::<Result<_>>()?;
    if let Some(path) = &args.labels {
        defines.extend([("K", k.to_string()), ("Key", "u64".into()), ("LABELS", "true".into())]);
        let table = table(&load(engine, defines)?, &clusters)?;
        write_labels(engine, &spool, &table, k, path)?;
    }
    Ok(Sheet {
        columns: [&["cluster".to_owned(), "size".to_owned()], &data.names[..]].concat(),
        has_header: true,
        rows: Box::new(rows.into_iter()),
        stats,
        plot: Some(plot(&data.names, &grid, &sample, &clusters)),
    })
}

fn cluster_count(asked: Option<u32>, start: Option<&Dataset>, data: &Dataset) -> Result<usize> {
    let given = start.map(|start| start.rows as usize);
    let k = asked.map(|k| k as usize).or(given).unwrap_or_default();
    if let Some(given) = given {
        ensure!(given == k, "`-k` is {k}, but the `--init` table has {given} rows");
    }
    ensure!((1..=MOST_CLUSTERS).contains(&k), "`-k` must be from 1 to {MOST_CLUSTERS}");
    ensure!(k as u64 <= data.rows, "{k} clusters need {k} rows, but the input has {}", data.rows);
    ensure!(
        data.names.len() <= MOST_DIMENSIONS,
        "`kmeans` takes at most {MOST_DIMENSIONS} columns; choose some with `--columns`"
    );
    Ok(k)
}

/// A centre, and the totals of the points last assigned to it.
struct Cluster {
    /// What the job measures from.
    centre: Point,
    /// The centre before it was rounded to the grid. This is what is printed.
    mean: Vec<f64>,
    size: u128,
    sums: Vec<u128>,
    squares: u128,
}

impl Cluster {
    fn at(centre: Point) -> Cluster {
        let (mean, sums) = (centre.iter().map(|&x| x.into()).collect(), vec![0; centre.len()]);
        Cluster { centre, mean, size: 0, sums, squares: 0 }
    }

    /// Moves to the mean of its points, if it has any. Returns the squared distance.
    fn recentre(&mut self) -> f64 {
        if self.size == 0 {
            return 0.0;
        }
        let rounded = |sum: &u128| {
            let floor = sum / self.size;
            floor as u32 + u32::from(2 * (sum % self.size) + (floor & 1) > self.size)
        };
        let centre: Point = self.sums.iter().map(rounded).collect();
        self.mean = self.sums.iter().map(|&sum| sum as f64 / self.size as f64).collect();
        squared_distance(&std::mem::replace(&mut self.centre, centre), &self.centre)
    }

    /// The squared distances to `mean`, which follow from those to `centre`.
    fn inertia(&self) -> f64 {
        let axes = self.centre.iter().zip(&self.mean).zip(&self.sums);
        let changes = axes.map(|((&centre, mean), &sum)| {
            let pull = (sum as i128 - self.size as i128 * i128::from(centre)) as f64;
            let shift = mean - f64::from(centre);
            shift * (self.size as f64 * shift - 2.0 * pull)
        });
        (self.squares as f64 + changes.sum::<f64>()).max(0.0)
    }
}

fn load(engine: &mut dyn Engine, defines: Defines) -> Result<TableShape> {
    engine.load("kmeans", SOURCE, &defines)?.context("the job has no table of centres")
}

fn table(shape: &TableShape, clusters: &[Cluster]) -> Result<Contents> {
    let leaves = clusters.iter().flat_map(|cluster| &cluster.centre).map(|&x| x.into());
    Ok(shape.fill(&leaves.collect::<Vec<u128>>())?)
}

fn assign(
    engine: &mut dyn Engine,
    spool: &Spool,
    shape: &TableShape,
    clusters: &mut [Cluster],
) -> Result<()> {
    for cluster in &mut *clusters {
        (cluster.size, cluster.squares) = (0, 0);
        cluster.sums.fill(0);
    }
    spool.round(engine, &table(shape, clusters)?, |key, value| {
        let (Some(cluster), [size, sums @ .., squares]) =
            (clusters.get_mut(key[0] as usize), value)
        else {
            anyhow::bail!("the job gave totals for an unknown cluster");
        };
        (cluster.size, cluster.sums, cluster.squares) = (*size, sums.to_vec(), *squares);
        Ok(())
    })
}

fn warn_if_empty(engine: &dyn Engine, clusters: &[Cluster]) {
    let empty = clusters.iter().enumerate().filter(|(_, cluster)| cluster.size == 0);
    let empty: Vec<String> = empty.map(|(number, _)| number.to_string()).collect();
    let what = match &empty[..] {
        [] => return,
        [only] => format!("cluster {only} is empty and keeps its centre"),
        _ => format!("clusters {} are empty and keep their centres", super::listed(&empty)),
    };
    engine.tell(&format!(
        "warning: {what}; there may be fewer distinct points than clusters, or starting centres \
         that are equal or far from all points"
    ));
}

fn write_labels(
    engine: &mut dyn Engine,
    spool: &Spool,
    table: &Contents,
    k: usize,
    path: &Path,
) -> Result<()> {
    // A round that fails must leave an earlier file as it was.
    let mut writer = BufWriter::new(tempfile::tempfile().context(TEMPORARY)?);
    writeln!(writer, "cluster").context(TEMPORARY)?;
    spool.round(engine, table, |key, _| {
        writeln!(writer, "{}", key[0] % k as u128).context(TEMPORARY)
    })?;
    let mut labels = writer.into_inner().context(TEMPORARY)?;
    labels.rewind().context(TEMPORARY)?;
    let copied = File::create(path).and_then(|mut file| io::copy(&mut labels, &mut file));
    copied.map(drop).with_context(|| format!("cannot write {}", path.display()))
}

/// Shows the first two columns, or the only one against the cluster's number.
fn plot(names: &[String], grid: &Grid, sample: &[Point], clusters: &[Cluster]) -> Plot {
    let place = |number: usize, steps: &[f64]| {
        (grid.value(0, steps[0]), steps.get(1).map_or(number as f64, |&y| grid.value(1, y)))
    };
    let mut points: Vec<Series> =
        (0..clusters.len()).map(|number| (format!("cluster {number}"), Vec::new())).collect();
    for point in sample.iter().step_by(sample.len().div_ceil(PLOTTED_POINTS)) {
        let distances = clusters.iter().map(|cluster| squared_distance(point, &cluster.centre));
        let nearest = distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |n| n.0);
        let steps: Vec<f64> = point.iter().take(2).map(|&x| x.into()).collect();
        points[nearest].1.push(place(nearest, &steps));
    }
    let centres = clusters.iter().enumerate().map(|(number, c)| place(number, &c.mean)).collect();
    Plot {
        title: format!("K-means, k = {}", clusters.len()),
        x_label: names[0].clone(),
        y_label: names.get(1).map_or("cluster", String::as_str).to_owned(),
        marks: Marks::Clusters { points, centres },
    }
}
