//! The patterns and the records of a random job on matches.
//!
//! The oracle maps each record alone. So every pattern starts with a mark that a record has only as
//! its first byte, and a record is at least as long as a window.

use fastrand::Rng;

use crate::types::{Ty, U8, USIZE, text};
use crate::writer::Writer;

const MARK: &str = "<";

pub struct Patterns {
    width: usize,
    capacity: usize,
    /// Many are equal or start with each other, and one is the mark alone.
    pub listed: Vec<String>,
}

impl Patterns {
    pub fn new(rng: &mut Rng) -> Patterns {
        let (width, others) = ([3, 8, 17][rng.usize(..3)], rng.usize(1..20));
        let mut listed = Vec::from_iter((0..others).map(|_| marked(rng, width)));
        listed.insert(rng.usize(..=others), MARK.to_owned());
        Patterns { width, capacity: listed.len() + rng.usize(..3), listed }
    }

    pub fn record(&self, rng: &mut Rng) -> String {
        format!("{:.<width$}", marked(rng, 2 * self.width), width = self.width)
    }

    /// The expression with which the oracle makes the match of the record `c[0]`.
    pub fn parser(&self) -> String {
        format!("Match::all(&{:?}, c[0])[0].1", self.listed)
    }

    /// Writes the start of `map`, which puts all that it can see of a match in variables.
    pub fn open_map(&self, writer: &mut Writer, out: &str) {
        let Patterns { width, capacity, .. } = *self;
        let record = format!("Match<{width}, {capacity}>");
        writer.line(format!("pub fn map(found: {record}, out: &mut {out}) {{"));
        writer.line("let sometimes = found.window().byte(1) == b't';");
        for (name, value, ty) in [
            ("number", "pattern()", Ty::Int(USIZE)),
            ("length", "len()", Ty::Int(USIZE)),
            ("text", "text()", Ty::Text(width)),
            ("bytes", "window().bytes()", Ty::Array(Box::new(Ty::Int(U8)), width)),
        ] {
            writer.line(format!("let mut {name} = found.{value};"));
            writer.declare(name, &ty, true);
        }
    }
}

fn marked(rng: &mut Rng, bytes: usize) -> String {
    MARK.to_owned() + &text(rng, bytes - MARK.len())
}
