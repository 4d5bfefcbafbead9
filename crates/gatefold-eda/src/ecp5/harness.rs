//! Writes the pin harness around `gatefold_worker`, whatever its ports are.

use std::collections::BTreeMap;

use gatefold_hls::render;
use minijinja::context;
use serde::Deserialize;
use serde::de::IgnoredAny;

pub(super) const TEMPLATE: &str = include_str!("../../templates/gatefold_pins.sv");

/// What Yosys's `write_json` says of the worker.
#[derive(Deserialize)]
pub(super) struct Interface {
    modules: Modules,
}

#[derive(Deserialize)]
struct Modules {
    gatefold_worker: Module,
}

#[derive(Deserialize)]
struct Module {
    ports: BTreeMap<String, Port>,
}

#[derive(Deserialize)]
struct Port {
    direction: String,
    bits: Vec<IgnoredAny>,
}

impl Interface {
    /// The module `gatefold_pins`.
    pub fn harness(&self) -> String {
        let [inputs, outputs] = ["input", "output"].map(|direction| {
            let ports = self.modules.gatefold_worker.ports.iter();
            ports
                .filter(|(name, port)| port.direction == direction && *name != "clk_i")
                .map(|(name, port)| context! { name, bits => port.bits.len() })
                .collect::<Vec<_>>()
        });
        render(TEMPLATE, context! { inputs, outputs })
    }
}
