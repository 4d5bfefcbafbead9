//! Routes a placed netlist's signals and constants, by negotiated congestion as PathFinder does.
//!
//! At first nets may share wires. Each round, those that do are routed again, and the shared wires
//! get dearer, until each has one user. A connection gives way the less the more critical it is, and
//! one that would arrive before its hold time is over makes a detour.
//!
//! `graph` has the wires, `nets` and `pins` say what to join, and `search` grows each net's `tree`.

mod graph;
mod nets;
mod pins;
mod search;
mod tree;

use super::geometry::connection_ns;
use super::netlist::Netlist;
use super::timing::Timing;
use crate::Error;
pub(super) use graph::Graph;
use nets::Changes;
use search::Search;
use tree::{Route, Terminal};

const MOST_ROUNDS: usize = 300;
/// See [`Search::pressure`]. It grows by a factor each round.
const FIRST_PRESSURE: f32 = 0.4;
const PRESSURE_GROWTH: f32 = 1.2;
const MOST_PRESSURE: f32 = 1000.0;
/// What a wire's cost grows by for each net that shares it at the end of a round.
const HISTORY_NS: f32 = 0.03;
/// In this many rounds, a connection as critical as this is routed again even if it shares no wire.
const TIMED_ROUNDS: usize = 12;
const CRITICAL: f32 = 0.7;
const CRITICALITY_KEPT: f32 = 0.85;
/// Even the most critical connection has to give way in the end.
const MOST_CRITICALITY: f32 = 0.97;
/// The clock has no route yet, so each hold check keeps this many nanoseconds in hand for its skew.
const SKEW_NS: f64 = 0.06;
/// How much further a detour goes each time that it was too short.
const DETOUR_STEP: usize = 3;

struct Router<'a> {
    graph: &'a Graph<'a>,
    search: Search<'a>,
    timing: Timing<'a>,
    routes: Vec<Route>,
}

/// Gives a route to all of a placed netlist but its clock.
pub(super) fn route(netlist: &mut Netlist, graph: &Graph) -> Result<(), Error> {
    let timing = Timing::unrouted(netlist)?;
    let (nets, routes) = nets::all(netlist, &timing, graph)?;
    let router = Router { graph, search: Search::new(graph), timing, routes };
    let mut changes = Changes::default();
    for (net, route) in nets.iter().zip(router.negotiate()?) {
        changes.add(net, &route, netlist, graph)?;
    }
    changes.apply(netlist);
    Ok(())
}

impl Router<'_> {
    /// Goes on until no wire is shared. It gives up on hold times first, which the verdict then reports.
    fn negotiate(mut self) -> Result<Vec<Route>, Error> {
        self.estimate_delays();
        self.search.pressure = FIRST_PRESSURE;
        for round in 0..MOST_ROUNDS {
            self.update_criticalities();
            for at in 0..self.routes.len() {
                self.reroute(at, round < TIMED_ROUNDS)?;
            }
            self.timing.analyse();
            let nodes = self.routes.iter().flat_map(|it| &it.branches).map(|branch| branch.node);
            let overused = Vec::from_iter(nodes.filter(|&node| self.search.is_overused(node)));
            if overused.is_empty() && (self.early_sinks() == 0 || round > MOST_ROUNDS / 2) {
                return Ok(self.routes);
            }
            overused.into_iter().for_each(|node| self.search.remember_overuse(node, HISTORY_NS));
            self.search.pressure = (self.search.pressure * PRESSURE_GROWTH).min(MOST_PRESSURE);
        }
        Err(Error::Unsound(
            "the chip has too few wires for this design: give fewer `--lanes`, `--banks` or AES \
             units, or build it with Vivado"
                .to_owned(),
        ))
    }

    fn early_sinks(&self) -> usize {
        self.timing.sinks.iter().filter(|sink| sink.hold_slack < SKEW_NS).count()
    }

    /// Times the design by its distances, before it has routes.
    fn estimate_delays(&mut self) {
        for route in &self.routes {
            let source = self.graph.point_after(route.branches[0].node);
            for terminal in &route.terminals {
                let distance = source.map(|source| source.distance(terminal.point));
                let ns = distance.map_or(0.0, |it| connection_ns(it, route.terminals.len()));
                terminal.sinks.iter().for_each(|&at| self.timing.sinks[at].wire.most = ns);
            }
        }
        self.timing.analyse();
    }

    /// A connection stays critical for a while, or it would lose its fast route as soon as it had one.
    fn update_criticalities(&mut self) {
        let period = self.timing.period();
        for terminal in self.routes.iter_mut().flat_map(|route| &mut route.terminals) {
            let needed = terminal.sinks.iter().map(|&at| self.timing.sinks[at].period);
            let now = ((needed.fold(0.0, f64::max) / period) as f32).powi(4);
            let faded = now + CRITICALITY_KEPT * (terminal.criticality - now);
            terminal.criticality = now.max(faded).min(MOST_CRITICALITY);
        }
    }

    /// Routes again those of a net's terminals that need it, and perhaps the critical ones too.
    fn reroute(&mut self, at: usize, with_critical: bool) -> Result<(), Error> {
        let (route, sinks) = (&mut self.routes[at], &mut self.timing.sinks);
        let is_early = |it: &Terminal| it.sinks.iter().any(|&at| sinks[at].hold_slack < SKEW_NS);
        let is_unwanted = |it: &Terminal| {
            it.end.is_none() || is_early(it) || (with_critical && it.criticality > CRITICAL)
        };
        let is_overused = |node| self.search.is_overused(node);
        if !route.terminals.iter().any(is_unwanted)
            && !route.branches.iter().any(|branch| is_overused(branch.node))
        {
            return Ok(());
        }
        for terminal in route.terminals.iter_mut().filter(|it| it.end.is_some() && is_early(it)) {
            terminal.detour += DETOUR_STEP;
        }
        let freed = route.prune(is_overused, is_unwanted);
        self.search.release(&freed);
        self.search.complete(route).map_err(|point| {
            Error::Unexpected(format!("no wire reaches a pin at X{}Y{}", point.x, point.y))
        })?;
        for (terminal, delay) in route.delays(self.graph) {
            terminal.sinks.iter().for_each(|&at| sinks[at].wire = delay);
        }
        Ok(())
    }
}
