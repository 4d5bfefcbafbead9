//! How many requests each crawler made to a web server, and how many of them were for no page.
//!
//! `gatefold run crawlers.rs access.log`
use gatefold_job::*;

/// What a crawler's user agent looks like.
pub const CRAWLER: &str = "(?i)bot[/;)]|crawler|spider";

/// A user agent can have hundreds of bytes, so it is a `Str`.
pub struct Request {
    pub agent: Option<Str>,
    pub status: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Crawler {
    pub agent: Str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Counts {
    pub requests: u64,
    pub not_found: u64,
}

pub fn map(request: Request, out: &mut Emit<Crawler, Counts>) {
    if let Some(agent) = request.agent
        && agent.matches(CRAWLER)
    {
        let not_found = (request.status == 404) as u64;
        out.emit(Crawler { agent }, Counts { requests: 1, not_found });
    }
}

pub fn reduce(a: Counts, b: Counts) -> Counts {
    Counts { requests: a.requests + b.requests, not_found: a.not_found + b.not_found }
}

#[test]
fn only_crawlers_count() {
    let (crawler, browser) =
        (Str::new("Mozilla/5.0 (compatible; ExampleBot/2.1)"), Str::new("Botany"));
    let mut out = Emit::new();
    for (agent, status) in
        [(Some(crawler), 200), (Some(browser), 404), (Some(crawler), 404), (None, 200)]
    {
        map(Request { agent, status }, &mut out);
    }
    let counts = Counts { requests: 2, not_found: 1 };
    assert_eq!(out.reduced(reduce), [(Crawler { agent: crawler }, counts)]);
}
