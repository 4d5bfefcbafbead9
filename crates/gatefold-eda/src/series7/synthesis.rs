//! Synthesises the whole fabric with Yosys, from the primitives that the open flow handles.

use std::fs;

use gatefold_format::SourceFile;
use gatefold_tools::{Error as ToolError, Tool, cached, run};
use serde::de::IgnoredAny;

use super::netlist::Netlist;
use crate::Error;
use crate::synthesis::{SYNTHESIS, read_json};

const TOP: &str = "gatefold_ps7";
const MEMORIES: &str = include_str!("../../templates/fabric/memories.txt");
const NETLIST: &str = "netlist.json";

/// The flat netlist of `gatefold_ps7`. The result is cached.
pub(super) fn synthesise(sources: &[SourceFile]) -> Result<Netlist, Error> {
    let names = Vec::from_iter(sources.iter().map(|source| source.name.as_str())).join(" ");
    // Our own step for memories replaces that of `synth_xilinx`. nextpnr loses the first contents of
    // a shift register.
    // Flip-flops take the names of their signals before the flattening.
    let script = format!(
        "read_verilog -sv {names}; {SYNTHESIS} -top {TOP} -run :map_memory; \
         memory_libmap -logic-cost-rom 0.015625 -lib memories.txt; \
         techmap -map +/xilinx/lutrams_xc5v_map.v; techmap -map +/xilinx/brams_xc6v_map.v; \
         {SYNTHESIS} -nowidelut -nosrl -run map_ffram:; rename -wire -suffix $q t:FD*; \
         flatten -noscopeinfo; opt_clean -purge; \
         hierarchy -purge_lib -top {TOP}; write_json {NETLIST}"
    );
    let version = Tool::YOSYS.version()?;
    let mut contents = vec![version.as_str(), &script, MEMORIES];
    contents.extend(sources.iter().map(|source| source.text.as_str()));
    let folder = cached("fabric-netlist", &contents, |folder| {
        let files = sources.iter().map(|source| (source.name.as_str(), source.text.as_str()));
        for (name, text) in files.chain([("memories.txt", MEMORIES)]) {
            fs::write(folder.join(name), text).map_err(ToolError::at(folder))?;
        }
        run(Tool::YOSYS.command_in(folder)?.args(["-q", "-p", &script]))?;
        // On a full disk Yosys cuts it short and succeeds.
        read_json::<IgnoredAny>(&folder.join(NETLIST)).map(drop)
    })?;
    Netlist::read(&folder.join(NETLIST))
}
