//! The root of trust in `rtl/root/`: its cores against their standards' known answers, `aws-lc-rs`
//! and `num-bigint`; then whole loads, through the driver and at the ports.

mod bench;
mod driver;
mod hash;
mod host;
mod keys;
mod lint;
mod montgomery;
mod ports;
mod rsa;
mod wiping;
