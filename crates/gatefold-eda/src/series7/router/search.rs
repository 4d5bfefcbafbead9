//! Finds the cheapest way from a net's tree to one more terminal, by A*.
//!
//! A node costs its delay as far as the terminal is critical. For the rest it costs its length, and
//! more if other nets use it now or have fought over it before.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::graph::{Graph, Node, Step};
use super::tree::{Branch, Pin, Route, Terminal};
use crate::series7::geometry::{Point, travel_ns};
use crate::series7::xray::NodeId;

/// What a node costs at least, in nanoseconds, so that no node is free.
const LEAST_NS: f32 = 0.05;
/// The estimate of the way ahead is multiplied by this. More makes a search quicker, and its route worse.
const HASTE: f32 = 1.3;
const CRITICAL_HASTE: f32 = 0.65;
/// A part of the tree is no place to start from if it is this much worse than the best.
const START_WINDOW_NS: f32 = 0.6;

/// What the router knows of a node.
#[derive(Clone, Copy, Default)]
struct State {
    /// How many nets use it.
    users: u16,
    /// What it costs extra for having had too many users.
    history: f32,
    /// The last search that reached it, with what that cost and by which switch.
    search: u32,
    cost: f32,
    step: Step,
    /// The last tree that it was a branch of, and which branch.
    tree: u32,
    branch: u32,
}

/// Where a search ends.
enum Goal<'a> {
    Pins(&'a [Pin]),
    /// Any wire at least this far from the terminal.
    Away(usize),
}

pub(super) struct Search<'a> {
    graph: &'a Graph<'a>,
    states: Vec<State>,
    /// By how many times a node's cost grows for each other net that uses it.
    pub pressure: f32,
    /// By estimated cost, whose bits are in the same order as its value.
    queue: BinaryHeap<Reverse<(u32, NodeId)>>,
    search: u32,
    tree: u32,
}

impl<'a> Search<'a> {
    pub fn new(graph: &'a Graph) -> Search<'a> {
        let states = vec![State::default(); graph.nodes.len()];
        Search { graph, states, pressure: 0.0, queue: BinaryHeap::new(), search: 0, tree: 0 }
    }

    pub fn is_overused(&self, node: NodeId) -> bool {
        self.states[node as usize].users > 1
    }

    /// Makes a node dearer from now on.
    pub fn remember_overuse(&mut self, node: NodeId, ns: f32) {
        self.states[node as usize].history += ns;
    }

    pub fn release(&mut self, nodes: &[NodeId]) {
        nodes.iter().for_each(|&node| self.states[node as usize].users -= 1);
    }

    /// Joins all the terminals that a route lacks, the most critical first. Returns the point of any
    /// that no wire reaches.
    pub fn complete(&mut self, route: &mut Route) -> Result<(), Point> {
        self.tree += 1;
        for (at, branch) in route.branches.iter().enumerate() {
            let state = &mut self.states[branch.node as usize];
            (state.tree, state.branch) = (self.tree, at as u32);
        }
        let Route { branches, terminals, .. } = route;
        let mut open = Vec::from_iter(terminals.iter_mut().filter(|it| it.end.is_none()));
        open.sort_by(|a, b| b.criticality.total_cmp(&a.criticality));
        for terminal in open {
            terminal.end = Some(self.join(branches, terminal).ok_or(terminal.point)?);
        }
        Ok(())
    }

    fn join(&mut self, branches: &mut Vec<Branch>, terminal: &Terminal) -> Option<(Pin, usize)> {
        let graph = self.graph;
        let pin = match terminal.pins.iter().find(|pin| self.branch_at(pin.entry).is_some()) {
            Some(pin) => pin,
            None => {
                let mut starts = 0..branches.len();
                if terminal.detour > 0
                    && let Some(turn) = self.find(branches, terminal, Goal::Away(terminal.detour))
                {
                    let at = self.extend(branches, turn);
                    starts = at..at + 1;
                }
                let entry = self.find(&branches[starts], terminal, Goal::Pins(&terminal.pins));
                let entry =
                    entry.or_else(|| self.find(branches, terminal, Goal::Pins(&terminal.pins)))?;
                terminal.pins.iter().find(|pin| pin.entry == entry)?
            }
        };
        for step in graph.approach(pin.node) {
            self.states[graph.ends(step)[1] as usize].step = step;
        }
        Some((*pin, self.extend(branches, pin.node)))
    }

    fn branch_at(&self, node: NodeId) -> Option<usize> {
        let state = &self.states[node as usize];
        (state.tree == self.tree).then_some(state.branch as usize)
    }

    /// Adds a node to the tree, with those that it was reached by. Returns its branch.
    fn extend(&mut self, branches: &mut Vec<Branch>, node: NodeId) -> usize {
        self.branch_at(node).unwrap_or_else(|| {
            let step = self.states[node as usize].step;
            let parent = self.extend(branches, self.graph.ends(step)[0]);
            let ns = branches[parent].ns + self.graph.edges[step.edge as usize].ns;
            let state = &mut self.states[node as usize];
            (state.users, state.tree, state.branch) =
                (state.users + 1, self.tree, branches.len() as u32);
            branches.push(Branch { node, parent: parent as u32, step, ns });
            branches.len() - 1
        })
    }

    /// What a node costs, behind a switch of this delay.
    fn price(&self, node: NodeId, ns: f32, criticality: f32) -> f32 {
        let State { users, history, .. } = self.states[node as usize];
        let congestion = (ns.max(LEAST_NS) + history) * (1.0 + self.pressure * f32::from(users));
        criticality * ns + (1.0 - criticality) * congestion
    }

    /// The node at which the cheapest way from any of these branches meets the goal.
    fn find(&mut self, starts: &[Branch], terminal: &Terminal, goal: Goal) -> Option<NodeId> {
        let (graph, &Terminal { point, criticality, .. }) = (self.graph, terminal);
        let haste = HASTE + criticality * (CRITICAL_HASTE - HASTE);
        let pins = if let Goal::Pins(pins) = goal { pins } else { &[] };
        let pin_cost = |pin: &Pin| criticality * pin.delay().most as f32;
        // Every way ends at a pin, so the search need not spread out when all of those are dear.
        let tolls = pins.iter().map(|pin| self.price(pin.entry, 0.0, criticality) + pin_cost(pin));
        let toll = tolls.reduce(f32::min).unwrap_or(0.0);
        let estimate = |node: &Node| match goal {
            Goal::Pins(_) => toll + haste * travel_ns(node.distance(point)),
            Goal::Away(distance) => travel_ns(distance.saturating_sub(node.distance(point))),
        };
        self.start(starts, criticality, |node| {
            let is_near = node.distance(point) <= Point::default().distance(Point { x: 0, y: 1 });
            (node.has_exits() && (!node.is_local || is_near)).then(|| estimate(node))
        });
        while let Some(Reverse((total, node))) = self.queue.pop() {
            let (here, cost) = (&graph.nodes[node as usize], self.states[node as usize].cost);
            let is_goal = match goal {
                Goal::Pins(pins) => pins.iter().any(|pin| pin.entry == node),
                Goal::Away(distance) => !here.is_local && here.distance(point) >= distance,
            };
            if is_goal {
                return Some(node);
            } else if total > (cost + estimate(here)).to_bits() {
                // A cheaper way to it has been found since it was queued.
                continue;
            }
            for exit in graph.exits(node) {
                let at = graph.points[exit.tile as usize];
                let is_near = at.is_some_and(|at| at.x == point.x && (at.y - point.y).abs() <= 1);
                let nodes = graph.chip.nodes_of(exit.tile as usize);
                for number in exit.edges.clone() {
                    let edge = &graph.edges[number as usize];
                    if edge.is_local && (!is_near || pins.is_empty()) {
                        break;
                    }
                    let next = nodes[edge.to as usize];
                    let there = &graph.nodes[next as usize];
                    let rest = match pins.iter().find(|pin| edge.is_local && pin.entry == next) {
                        Some(pin) => pin_cost(pin),
                        None if there.has_exits() => estimate(there),
                        None => continue,
                    };
                    let cost = cost + self.price(next, edge.ns, criticality);
                    let state = &mut self.states[next as usize];
                    if state.tree != self.tree && (state.search != self.search || cost < state.cost)
                    {
                        let step = Step { tile: exit.tile, edge: number };
                        (state.search, state.cost, state.step) = (self.search, cost, step);
                        self.queue.push(Reverse(((cost + rest).to_bits(), next)));
                    }
                }
            }
        }
        None
    }

    /// Starts a search from the most promising branches, of those that have an estimate.
    fn start(
        &mut self,
        starts: &[Branch],
        criticality: f32,
        estimate: impl Fn(&Node) -> Option<f32>,
    ) {
        self.search += 1;
        self.queue.clear();
        let mut best = f32::INFINITY;
        for branch in starts.iter().rev() {
            let node = &self.graph.nodes[branch.node as usize];
            let Some(rest) = estimate(node) else { continue };
            let cost = criticality * branch.ns;
            if cost + rest <= best + START_WINDOW_NS {
                self.states[branch.node as usize].cost = cost;
                self.queue.push(Reverse(((cost + rest).to_bits(), branch.node)));
                if !node.is_local && node.span.is_some() {
                    best = best.min(cost + rest);
                }
            }
        }
    }
}
