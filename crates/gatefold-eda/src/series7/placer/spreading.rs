//! Finds a first, rough point for each piece, as the analytic placer SimPL does.
//!
//! Two steps take turns. One treats the nets as springs, and solves for where they would pull the
//! pieces. The other spreads the pieces evenly over the chip in that order, and ties each to its new
//! point with a spring that gets stiffer every round.

use super::Connections;
use super::pieces::{Piece, Shape};
use super::sites::{Kind, Sites};
use crate::series7::geometry::{Point, STEP};

const ROUNDS: usize = 50;
const SOLVER_STEPS: usize = 40;
/// What a piece's tie gains in stiffness each round, where a net of two pieces has 1.
const TIE_PER_ROUND: f32 = 0.012;
/// A net with more pieces than this, such as the reset, says nothing about where they belong.
const MOST_PIECES: usize = 300;
/// The share of the sites that is filled in the part of the chip that a design gets.
const DENSITY: f32 = 0.8;

/// A piece's share of a site. A register can often share a quarter with a table.
fn area(piece: &Piece) -> f32 {
    match piece.shape {
        Shape::Table => 0.25,
        Shape::Register => 0.12,
        Shape::Whole(_) => 1.0,
    }
}

pub(super) fn spread(
    sites: &Sites,
    pieces: &[Piece],
    connections: &Connections,
    rng: &mut fastrand::Rng,
) -> Vec<Point> {
    let region = region(sites, pieces, connections.fixed.first().copied().unwrap_or_default());
    let nets = connections.nets.iter().map(Vec::as_slice).filter(|net| net.len() <= MOST_PIECES);
    let nets = Vec::from_iter(nets);
    let mut points = Vec::from_iter(pieces.iter().map(|_| region[rng.usize(..region.len())].1));
    points.extend(&connections.fixed);
    let along = |points: &[Point], axis: usize| {
        Vec::from_iter(points.iter().map(|point| f32::from([point.x, point.y][axis])))
    };
    let mut solved = [0, 1].map(|axis| along(&points, axis));
    for round in 0..ROUNDS {
        for (axis, solved) in solved.iter_mut().enumerate() {
            let (ties, stiffness) = (along(&points, axis), TIE_PER_ROUND * round as f32);
            let springs = Springs::new(&nets, solved, &ties[..pieces.len()], stiffness);
            springs.solve(solved, if round == 0 { 10 * SOLVER_STEPS } else { SOLVER_STEPS });
        }
        for kind in [Kind::Slice, Kind::BlockRam, Kind::Dsp] {
            let of_kind = |at: &usize| pieces[*at].shape.kind().serves_as(kind);
            let mut members = Vec::from_iter((0..pieces.len()).filter(of_kind));
            let room = region.iter().filter(|(it, _)| it.serves_as(kind)).map(|&(_, point)| point);
            let mut room = Vec::from_iter(room);
            if kind == Kind::Slice {
                share_out(&mut members, &mut room, &solved, pieces, &mut points);
            } else {
                take_nearest(&members, room, &solved, &mut points);
            }
        }
    }
    points.truncate(pieces.len());
    points
}

/// The sites nearest to a point, as many as give every kind of piece its room.
fn region(sites: &Sites, pieces: &[Piece], centre: Point) -> Vec<(Kind, Point)> {
    let mut all = Vec::from_iter(sites.all.iter().map(|site| (site.kind, site.point)));
    let squared = |step: i16, length: i16| i32::from(step * length).pow(2);
    all.sort_by_key(|(_, it)| squared(STEP.x, it.x - centre.x) + squared(STEP.y, it.y - centre.y));
    let enough = Kind::ALL.map(|kind| {
        let of_kind = pieces.iter().filter(|piece| piece.shape.kind().serves_as(kind));
        let needed = of_kind.map(area).sum::<f32>() / DENSITY;
        let mut room = all.iter().enumerate().filter(|(_, (it, _))| it.serves_as(kind));
        room.nth(needed as usize).map_or(all.len(), |(at, _)| at + 1)
    });
    all.truncate(enough.into_iter().max().unwrap_or(0));
    all
}

/// Halves the room across its longer side again and again, and gives each half its share of the pieces.
fn share_out(
    members: &mut [usize],
    room: &mut [Point],
    solved: &[Vec<f32>; 2],
    pieces: &[Piece],
    points: &mut [Point],
) {
    if room.len() == 1 || members.is_empty() {
        return members.iter().for_each(|&piece| points[piece] = room[0]);
    }
    let key = |point: &Point, axis: usize| [STEP.x * point.x, STEP.y * point.y][axis];
    let extent = |&axis: &usize| {
        let along = || room.iter().map(|point| key(point, axis));
        along().max().zip(along().min()).map(|(most, least)| most - least)
    };
    let axis = (0..2).max_by_key(extent).unwrap_or(0);
    room.sort_unstable_by_key(|point| (key(point, axis), *point));
    members.sort_by(|&a, &b| solved[axis][a].total_cmp(&solved[axis][b]));
    let total: f32 = members.iter().map(|&at| area(&pieces[at])).sum();
    let mut share = total * (room.len() / 2) as f32 / room.len() as f32;
    let is_in_first_half = |at: &&usize| {
        share -= area(&pieces[**at]);
        share + area(&pieces[**at]) / 2.0 > 0.0
    };
    let cut = members.iter().take_while(is_in_first_half).count();
    let (members, room) = (members.split_at_mut(cut), room.split_at_mut(room.len() / 2));
    share_out(members.0, room.0, solved, pieces, points);
    share_out(members.1, room.1, solved, pieces, points);
}

/// Gives each of a few pieces the nearest point that is still free.
fn take_nearest(
    members: &[usize],
    mut room: Vec<Point>,
    solved: &[Vec<f32>; 2],
    points: &mut [Point],
) {
    for &piece in members {
        let wanted = Point { x: solved[0][piece] as i16, y: solved[1][piece] as i16 };
        let nearest = (0..room.len()).min_by_key(|&at| room[at].distance(wanted));
        points[piece] = nearest.map_or(wanted, |at| room.swap_remove(at));
    }
}

/// The springs along one axis. Each net pulls its pieces towards their mean.
struct Springs<'a> {
    nets: Vec<(&'a [u32], f32)>,
    /// For each piece that can move, the stiffness of its tie and where that leads.
    ties: Vec<(f32, f32)>,
}

impl<'a> Springs<'a> {
    /// A spring is the weaker the longer it is now, so that its energy grows as its length does.
    fn new(nets: &[&'a [u32]], now: &[f32], ties: &[f32], stiffness: f32) -> Springs<'a> {
        const SLACK: f32 = 2.0;
        let net = |&net: &&'a [u32]| {
            let (mean, count) = (mean(net, now), net.len() as f32);
            let spread = net.iter().map(|&at| (now[at as usize] - mean).abs()).sum::<f32>() / count;
            (net, 2.0 * (2.0 / count).sqrt() / (SLACK + 2.0 * spread))
        };
        let tie = |(&tie, now): (&f32, &f32)| (1e-5 + stiffness / (SLACK + (tie - now).abs()), tie);
        Springs {
            nets: nets.iter().map(net).collect(),
            ties: ties.iter().zip(now).map(tie).collect(),
        }
    }

    /// How hard the nets, and ties that led to 0, would pull each piece back from these positions.
    fn pull(&self, positions: &[f32]) -> Vec<f32> {
        let mut pulls = vec![0.0; positions.len()];
        for &(net, stiffness) in &self.nets {
            let mean = mean(net, positions);
            net.iter()
                .for_each(|&at| pulls[at as usize] += stiffness * (positions[at as usize] - mean));
        }
        let (movable, fixed) = pulls.split_at_mut(self.ties.len());
        for ((pull, (stiffness, _)), position) in movable.iter_mut().zip(&self.ties).zip(positions)
        {
            *pull += stiffness * position;
        }
        fixed.fill(0.0);
        pulls
    }

    /// Moves the pieces towards their rest, by conjugate gradients.
    fn solve(&self, positions: &mut [f32], steps: usize) {
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        let mut forces = Vec::from_iter(self.pull(positions).iter().map(|pull| -pull));
        forces
            .iter_mut()
            .zip(&self.ties)
            .for_each(|(force, (stiffness, to))| *force += stiffness * to);
        let (mut direction, mut size) = (forces.clone(), dot(&forces, &forces));
        for _ in 0..steps {
            let pulls = self.pull(&direction);
            let step = size / dot(&direction, &pulls);
            if !step.is_normal() {
                break;
            }
            positions.iter_mut().zip(&direction).for_each(|(it, towards)| *it += step * towards);
            forces.iter_mut().zip(&pulls).for_each(|(it, pull)| *it -= step * pull);
            let before = std::mem::replace(&mut size, dot(&forces, &forces));
            direction
                .iter_mut()
                .zip(&forces)
                .for_each(|(it, force)| *it = force + size / before * *it);
        }
    }
}

fn mean(net: &[u32], positions: &[f32]) -> f32 {
    net.iter().map(|&at| positions[at as usize]).sum::<f32>() / net.len() as f32
}
