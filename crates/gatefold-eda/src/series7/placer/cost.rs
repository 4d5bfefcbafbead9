//! What a placement costs: the length of its nets, and the delay of its connections by how critical
//! each is. The unit is that of [`Point::distance`].

use super::Connections;
use crate::series7::geometry::{Point, connection_ns, travel_ns};
use crate::series7::timing::Timing;

/// A net with more pieces than this pulls each towards its centre, which is cheaper than its outline.
const MOST_OUTLINED: usize = 8;

/// Each update, a connection with no slack gains this weight for a nanosecond. One whose slack is
/// [`CRITICAL_SLACK`] of the period gains a third as much.
const WEIGHT_GAIN: f32 = 35.0;
const CRITICAL_SLACK: f32 = 0.1;
/// The share of its weight that a connection keeps, so that paths do not take turns at being slow.
const WEIGHT_KEPT: f32 = 0.94;
/// A lower weight is not worth the time that it takes to count.
const LEAST_WEIGHT: f32 = 2.0;
/// The most that the period to aim for grows by in one update.
const PERIOD_RISE: f64 = 1.003;

/// A pull on a piece towards another point.
#[derive(Clone, Copy)]
struct Link {
    to: u32,
    per_length: f32,
    per_ns: f32,
}

pub(super) struct Cost<'a> {
    connections: &'a Connections,
    /// Those of the pieces, of the fixed pins, and then of the centres of large nets.
    pub points: Vec<Point>,
    links: Vec<Vec<Link>>,
    /// For each piece, its nets of three to [`MOST_OUTLINED`] pieces.
    outlined: Vec<Vec<u32>>,
    /// What a nanosecond costs at each of the timing's sinks.
    weights: Vec<f32>,
    /// The period that slack is measured against.
    period: f64,
    travel_ns: Vec<f32>,
}

impl<'a> Cost<'a> {
    pub fn new(connections: &'a Connections, mut points: Vec<Point>, far: Point) -> Cost<'a> {
        points.extend(&connections.fixed);
        let mut outlined = vec![Vec::new(); points.len()];
        for (at, net) in connections.nets.iter().enumerate() {
            if (3..=MOST_OUTLINED).contains(&net.len()) {
                net.iter().for_each(|&piece| outlined[piece as usize].push(at as u32));
            }
        }
        let (links, weights) = (vec![Vec::new(); points.len()], vec![0.0; connections.ends.len()]);
        let travel_ns = (0..=2 * far.distance(Point::default())).map(travel_ns).collect();
        Cost { connections, points, links, outlined, weights, period: f64::INFINITY, travel_ns }
    }

    /// Times the placement as it is now, and sets every pull anew.
    pub fn update(&mut self, timing: &mut Timing) {
        self.links.iter_mut().for_each(Vec::clear);
        self.link_nets();
        for (sink, ends) in timing.sinks.iter_mut().zip(&self.connections.ends) {
            let distance = |[a, b]: [u32; 2]| self.point(a).distance(self.point(b));
            let fan_out = timing.signals[sink.signal].sinks.len();
            sink.wire.most = ends.map_or(0.0, |ends| connection_ns(distance(ends), fan_out));
        }
        timing.analyse();
        // One path that has just got slow must not make the others look as if they had time to spare.
        self.period = timing.period().min(self.period * PERIOD_RISE);
        for (at, (sink, ends)) in timing.sinks.iter().zip(&self.connections.ends).enumerate() {
            let slack = (1.0 - sink.period / self.period) as f32;
            let criticality = (-slack / CRITICAL_SLACK).min(1.0).exp();
            self.weights[at] = WEIGHT_KEPT * self.weights[at] + WEIGHT_GAIN * criticality;
            if let Some(ends) = ends.filter(|_| self.weights[at] > LEAST_WEIGHT) {
                self.link(ends, 0.0, self.weights[at]);
            }
        }
    }

    fn link_nets(&mut self) {
        self.points.truncate(self.links.len());
        for net in &self.connections.nets {
            match net[..] {
                [a, b] => self.link([a, b], 1.0, 0.0),
                _ if net.len() > MOST_OUTLINED => {
                    let median = |axis: fn(Point) -> i16| {
                        let mut along = Vec::from_iter(net.iter().map(|&at| axis(self.point(at))));
                        *along.select_nth_unstable(net.len() / 2).1
                    };
                    let centre = Point { x: median(|it| it.x), y: median(|it| it.y) };
                    // A tree through points in an area grows as the root of their number.
                    let (to, per_length) =
                        (self.points.len() as u32, 1.6 / (net.len() as f32).sqrt());
                    self.points.push(centre);
                    for &piece in net {
                        self.links[piece as usize].push(Link { to, per_length, per_ns: 0.0 });
                    }
                }
                _ => {}
            }
        }
    }

    fn link(&mut self, [a, b]: [u32; 2], per_length: f32, per_ns: f32) {
        for (from, to) in [(a, b), (b, a)].into_iter().filter(|_| a != b) {
            self.links[from as usize].push(Link { to, per_length, per_ns });
        }
    }

    fn point(&self, at: u32) -> Point {
        self.points[at as usize]
    }

    /// The part of the cost that depends on where a piece is.
    pub fn of(&self, piece: usize) -> f32 {
        let here = self.points[piece];
        let link = |link: &Link| {
            let distance = here.distance(self.point(link.to));
            link.per_length * distance as f32 + link.per_ns * self.travel_ns[distance]
        };
        let outline = |&net: &u32| {
            let net = &self.connections.nets[net as usize];
            let (mut least, mut most) = (here, here);
            for Point { x, y } in net.iter().map(|&at| self.point(at)) {
                least = Point { x: least.x.min(x), y: least.y.min(y) };
                most = Point { x: most.x.max(x), y: most.y.max(y) };
            }
            // A tree through more than three points is longer than half their outline.
            least.distance(most) as f32 * (0.8 + 0.07 * net.len() as f32)
        };
        self.links[piece].iter().map(link).sum::<f32>()
            + self.outlined[piece].iter().map(outline).sum::<f32>()
    }

    /// The point of something that a piece is connected to.
    pub fn neighbour(&self, piece: usize, rng: &mut fastrand::Rng) -> Option<Point> {
        let (links, nets) = (&self.links[piece], &self.outlined[piece]);
        let choice = rng.usize(..(links.len() + nets.len()).max(1));
        let to = match links.get(choice) {
            Some(link) => link.to,
            None => {
                *rng.choice(&self.connections.nets[*nets.get(choice - links.len())? as usize])?
            }
        };
        Some(self.point(to))
    }
}
