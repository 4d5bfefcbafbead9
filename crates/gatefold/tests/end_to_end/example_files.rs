//! rustc must accept the examples too, and runs their tests.
#![allow(dead_code, reason = "only Gatefold reads `LOCAL_KEYS`")]

#[path = "../../../../examples/accounts.rs"]
mod accounts;
#[path = "../../../../examples/api_traffic.rs"]
mod api_traffic;
#[path = "../../../../examples/crawlers.rs"]
mod crawlers;
#[path = "../../../../examples/gc_content.rs"]
mod gc_content;
#[path = "../../../../examples/keywords.rs"]
mod keywords;
#[path = "../../../../examples/large_orders.rs"]
mod large_orders;
#[path = "../../../../examples/latencies.rs"]
mod latencies;
#[path = "../../../../examples/local_revenue.rs"]
mod local_revenue;
#[path = "../../../../examples/markers.rs"]
mod markers;
#[path = "../../../../examples/sales.rs"]
mod sales;
#[path = "../../../../examples/sensors.rs"]
mod sensors;
#[path = "../../../../examples/spread.rs"]
mod spread;
#[path = "../../../../examples/trusted_kmers.rs"]
mod trusted_kmers;
#[path = "../../../../examples/word_lengths.rs"]
mod word_lengths;
