//! Places a packed netlist, so that its nets are short and its slowest paths fast.
//!
//! `pieces` groups the cells, `spreading` finds a rough point for each group, `layout` gives each a
//! site there, and `annealing` then lowers the `cost`.

mod annealing;
mod cost;
mod layout;
mod pieces;
mod sites;
mod spreading;

use super::geometry::Point;
use super::netlist::{BEL, Netlist};
use super::router::Graph;
use super::timing::Timing;
use super::xray::Database;
use crate::Error;
use layout::Layout;
use pieces::Pieces;
use sites::Sites;

/// How the pieces are connected. The processor's pins count as further pieces, which cannot move.
#[derive(Default)]
struct Connections {
    /// The pieces of each net that has more than one.
    nets: Vec<Vec<u32>>,
    /// For each of the timing's sinks, its driver's piece and its own, unless it needs no route.
    ends: Vec<Option<[u32; 2]>>,
    /// Where the processor's pins are.
    fixed: Vec<Point>,
}

/// Gives a place to every cell that has none.
pub(super) fn place(
    netlist: &mut Netlist,
    database: &Database,
    graph: &Graph,
    seed: u64,
) -> Result<(), Error> {
    let (sites, mut rng) = (Sites::new(database), fastrand::Rng::with_seed(seed));
    let mut timing = Timing::unrouted(netlist)?;
    let pieces = Pieces::new(netlist, &timing)?;
    let connections = Connections::new(netlist, &pieces, &timing, graph);
    let wanted = spreading::spread(&sites, &pieces.all, &connections, &mut rng);
    let mut layout = Layout::near(&sites, &pieces.all, &wanted)?;
    annealing::anneal(&mut layout, &connections, &mut timing, &mut rng);
    for (name, place) in Vec::from_iter(layout.places()) {
        let cell = netlist.cells.get_mut(&name).expect("the pieces are made of its cells");
        cell.attributes.insert(BEL.to_owned(), place);
    }
    Ok(())
}

impl Connections {
    fn new(netlist: &Netlist, pieces: &Pieces, timing: &Timing, graph: &Graph) -> Connections {
        let mut all =
            Connections { ends: vec![None; timing.sinks.len()], ..Connections::default() };
        let mut piece = |cell: &str, port: &str| {
            let fixed = || {
                all.fixed.push(graph.point_of(&netlist.cells[cell], port)?);
                Some(pieces.all.len() + all.fixed.len() - 1)
            };
            pieces.of.get(cell).copied().or_else(fixed).map(|at| at as u32)
        };
        for signal in timing.signals.iter().filter(|signal| !signal.sinks.is_empty()) {
            let Some(driver) = piece(signal.cell, signal.port) else { continue };
            let mut net = vec![driver];
            for &at in &signal.sinks {
                let sink = &timing.sinks[at];
                let Some(reader) = piece(sink.cell, sink.port) else { continue };
                let is_dedicated = match (netlist.cells[sink.cell].kind.as_str(), sink.port) {
                    ("SLICE_FFX", port) => port == "D" && reader == driver,
                    ("CARRY4", port) => port != "CYINIT",
                    (_, port) => port.starts_with("PCIN"),
                };
                all.ends[at] = (!is_dedicated).then_some([driver, reader]);
                net.push(reader);
            }
            net.sort_unstable();
            net.dedup();
            all.nets.extend((net.len() > 1).then_some(net));
        }
        all
    }
}
