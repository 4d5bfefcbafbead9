//! Requests and bytes for each hour and status of an Apache or nginx log, for paths starting `/api`.
//!
//! `gatefold run api_traffic.rs access.log`
use gatefold_job::*;

pub const PREFIX: &str = "/api"; // override with -D PREFIX=/static

pub struct Line {
    pub time: Timestamp,
    /// As in `GET /api/users HTTP/1.1`.
    pub request: Text<128>,
    pub status: u16,
    pub bytes: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot {
    pub hour: Timestamp,
    pub status: u16,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Traffic {
    pub requests: u64,
    pub bytes: u64,
}

pub fn map(line: Line, out: &mut Emit<Slot, Traffic>) {
    if line.request.after(" ").starts_with(PREFIX) {
        let slot = Slot { hour: line.time.floor_hour(), status: line.status };
        out.emit(slot, Traffic { requests: 1, bytes: line.bytes.unwrap_or(0) as u64 });
    }
}

pub fn reduce(a: Traffic, b: Traffic) -> Traffic {
    Traffic { requests: a.requests + b.requests, bytes: a.bytes + b.bytes }
}

#[test]
fn other_paths_are_left_out() {
    let (time, mut out) = (Timestamp::new("2024-05-01 09:59:59"), Emit::new());
    for (text, bytes) in [("GET /api/a", Some(70)), ("GET /x/api", Some(5)), ("PUT /api", None)] {
        map(Line { time, request: Text::new(text), status: 200, bytes }, &mut out);
    }
    let slot = Slot { hour: Timestamp::new("2024-05-01 09:00"), status: 200 };
    assert_eq!(out.reduced(reduce), [(slot, Traffic { requests: 2, bytes: 70 })]);
}
