//! How long each kind of request took, in powers of ten. Buckets of one request are left out.
//!
//! `gatefold run latencies.rs spans.csv`
use gatefold_job::*;

/// The column may spell these in any case, as in `GET`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Method {
    Get,
    Post,
    Delete,
}

pub struct Span {
    pub method: Method,
    pub start: TimestampMicros,
    pub end: TimestampMicros,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bucket {
    pub method: Method,
    pub below_micros: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seen {
    pub requests: u64,
    pub first: TimestampMicros,
}

pub fn map(span: Span, out: &mut Emit<Bucket, Seen>) {
    let (micros, mut below_micros) = (span.end.micros().abs_diff(span.start.micros()), 1);
    while below_micros <= micros {
        below_micros *= 10;
    }
    out.emit(Bucket { method: span.method, below_micros }, Seen { requests: 1, first: span.start });
}

pub fn reduce(a: Seen, b: Seen) -> Seen {
    Seen { requests: a.requests + b.requests, first: a.first.min(b.first) }
}

pub fn finish(_: Bucket, seen: Seen, out: &mut Rows<Seen>) {
    if seen.requests > 1 {
        out.emit(seen);
    }
}

#[test]
fn a_bucket_of_one_request_is_left_out() {
    let (start, mut pairs, mut rows) =
        (TimestampMicros::new("2024-02-29 13:05:09.25"), Emit::new(), Rows::new());
    for (method, micros) in [(Method::Get, 100), (Method::Get, 999), (Method::Post, 5)] {
        let end = TimestampMicros::from_micros(start.micros() + micros);
        map(Span { method, start, end }, &mut pairs);
    }
    pairs.reduced(reduce).into_iter().for_each(|(bucket, seen)| finish(bucket, seen, &mut rows));
    assert_eq!(rows.rows(), [Seen { requests: 2, first: start }]);
}
