//! Places on the chip, and a rough delay between them for when there is no route yet.

/// The column and the row of a switch box, as the names of tiles count them. Rows count upwards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Point {
    pub x: i16,
    pub y: i16,
}

/// The lengths of a step along each axis. Horizontal wires are fewer, and span fewer boxes.
pub(super) const STEP: Point = Point { x: 3, y: 2 };

impl Point {
    /// The point in a tile's name, such as `CLBLL_L_X30Y5`.
    pub fn of_tile(name: &str) -> Option<Point> {
        let (x, y) = name.rsplit_once("_X")?.1.split_once('Y')?;
        Some(Point { x: x.parse().ok()?, y: y.parse().ok()? })
    }

    pub fn distance(self, other: Point) -> usize {
        (STEP.x * (self.x - other.x).abs() + STEP.y * (self.y - other.y).abs()) as usize
    }
}

/// The delay in nanoseconds of the wires that cover a distance. Far ones can use longer wires.
pub(super) fn travel_ns(distance: usize) -> f32 {
    0.065 * (distance as f32).sqrt() + 0.009 * distance as f32
}

/// The likely delay of a whole connection, with the switches at its end and its signal's other sinks.
pub(super) fn connection_ns(distance: usize, fan_out: usize) -> f64 {
    0.45 + f64::from(travel_ns(distance)) + 0.05 * (fan_out as f64).log2()
}
