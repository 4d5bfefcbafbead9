//! A net as the router holds it: the pins that it must reach, and the tree of nodes that it has so far.

use super::graph::{Graph, Step};
use crate::series7::geometry::Point;
use crate::series7::timing::Delay;
use crate::series7::timing::wires::{self, Segment};
use crate::series7::xray::{NodeId, Switch};

#[derive(Clone)]
pub(super) struct Route {
    /// What drives the first branch.
    pub driver: Switch,
    /// Each comes after its parent. The first is the source, whose parent and step mean nothing.
    pub branches: Vec<Branch>,
    pub terminals: Vec<Terminal>,
}

#[derive(Clone, Copy)]
pub(super) struct Branch {
    pub node: NodeId,
    pub parent: u32,
    pub step: Step,
    /// The delay from the source.
    pub ns: f32,
}

/// A pin of a site.
#[derive(Clone, Copy)]
pub(super) struct Pin {
    pub node: NodeId,
    /// See [`Graph::entry`].
    pub entry: NodeId,
    /// Its number from 1 to 6, if it leads into a look-up table.
    pub lut_pin: Option<usize>,
}

impl Pin {
    pub fn delay(&self) -> Delay {
        self.lut_pin.map_or(Delay::default(), wires::lut_pin)
    }
}

/// Where a net has to enter a site.
#[derive(Clone, Default)]
pub(super) struct Terminal {
    /// The pins of which it needs one. The inputs of a look-up table can change places.
    pub pins: Vec<Pin>,
    pub point: Point,
    /// The indices of the timing's sinks that it serves.
    pub sinks: Vec<usize>,
    /// The pin that the route has reached, and its branch.
    pub end: Option<(Pin, usize)>,
    /// From 0, where only the wires that it takes from others matter, to 1, where only its delay does.
    pub criticality: f32,
    /// How far away its route must pass, so as not to arrive before the hold time is over.
    pub detour: usize,
}

impl Route {
    pub fn new(source: NodeId, driver: Switch) -> Route {
        let source = Branch { node: source, parent: 0, step: Step::default(), ns: 0.0 };
        Route { driver, branches: vec![source], terminals: Vec::new() }
    }

    /// Lets go of the terminals that are unwanted, or whose way has a bad node. Returns the nodes that
    /// no other terminal needs.
    pub fn prune(
        &mut self,
        is_bad: impl Fn(NodeId) -> bool,
        is_unwanted: impl Fn(&Terminal) -> bool,
    ) -> Vec<NodeId> {
        let mut is_cut = vec![false; self.branches.len()];
        for (at, branch) in self.branches.iter().enumerate().skip(1) {
            is_cut[at] = is_cut[branch.parent as usize] || is_bad(branch.node);
        }
        let mut is_needed = vec![false; self.branches.len()];
        for terminal in &mut self.terminals {
            terminal.end = terminal.end.filter(|&(_, at)| !is_cut[at] && !is_unwanted(terminal));
            terminal.end.inspect(|&(_, at)| is_needed[at] = true);
        }
        for (at, branch) in self.branches.iter().enumerate().rev() {
            is_needed[branch.parent as usize] |= is_needed[at];
        }
        is_needed[0] = true;
        let (mut moved_to, mut freed) = (Vec::new(), Vec::new());
        for (branch, is_needed) in std::mem::take(&mut self.branches).into_iter().zip(is_needed) {
            moved_to.push(self.branches.len());
            match is_needed {
                true => {
                    let parent = moved_to[branch.parent as usize] as u32;
                    self.branches.push(Branch { parent, ..branch });
                }
                false => freed.push(branch.node),
            }
        }
        let ends = self.terminals.iter_mut().filter_map(|terminal| terminal.end.as_mut());
        ends.for_each(|(_, at)| *at = moved_to[*at]);
        freed
    }

    /// The delay to each terminal that it reaches.
    pub fn delays(&self, graph: &Graph) -> impl Iterator<Item = (&Terminal, Delay)> {
        let segment = |(at, branch): (usize, &Branch)| Segment {
            parent: (at > 0).then_some(branch.parent as usize),
            switch: if at > 0 { graph.switch(branch.step) } else { self.driver },
            load: graph.chip.loads[branch.node as usize],
        };
        let delays = wires::elmore(&Vec::from_iter(self.branches.iter().enumerate().map(segment)));
        let ends = self.terminals.iter().filter_map(|terminal| Some((terminal, terminal.end?)));
        ends.map(move |(terminal, (pin, at))| (terminal, delays[at] + pin.delay()))
    }
}
