//! Sealed workers, from their blueprints to their ports. `gatefold-seal` plays the owner.

mod assertions;
mod blueprints;
mod driver;
mod jobs;
mod lint;
mod netlist;
mod owner;
mod ports;
mod rejections;
mod results;
mod rig;
mod separate;
mod wiping;
