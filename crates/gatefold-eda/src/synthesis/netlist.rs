//! Synthesises a design module by module. The root, the ciphers and most blocks repeat from design
//! to design, so each module's netlist is cached, and only the new ones are synthesised.
//!
//! Yosys's result for a module depends a little on the others in its run. Word count differs from a
//! single run over the whole design by 0.03% of its LUTs, and by 0.2% when sealed.

use std::path::{Path, PathBuf};
use std::{fs, io};

use gatefold_format::SourceFile;
use gatefold_tools::{Error, PrivateFolder, Tool, cached, is_cached, run};

use super::rtlil::{Module, modules};

const KIND: &str = "netlist";
const NETLIST: &str = "module.il";
/// With `-flatten` it takes ten times as long, and gives more LUTs.
pub(crate) const SYNTHESIS: &str = "synth_xilinx -family xc7 -noiopad -noclkbuf";

/// The 7-series netlist of `top` and of each module under it, as files of RTLIL in the cache. Yosys
/// reads them after `read_verilog -lib +/xilinx/cells_sim.v`.
pub fn netlists(sources: &[SourceFile], top: &str) -> Result<Vec<PathBuf>, Error> {
    let (version, scratch) = (Tool::YOSYS.version()?, PrivateFolder::new()?);
    let elaborated = elaborate(sources, top, scratch.path())?;
    let all = modules(&elaborated);
    let keys: Vec<String> = all.iter().map(|module| ingredients(module, &all, sources)).collect();
    let contents = |at: usize| [&version, SYNTHESIS, &keys[at]];

    let (mut design, mut new) = (String::new(), Vec::new());
    for (at, module) in all.iter().enumerate() {
        let is_new = !is_cached(KIND, &contents(at))?;
        design += &if is_new { module.text.to_owned() } else { module.black_box() };
        new.extend(is_new.then_some(module.name));
    }
    // Yosys takes seconds to start a synthesis, so all new modules share one.
    let mapped = if new.is_empty() { String::new() } else { map(&design, scratch.path())? };
    // The others are black boxes, which must not stand in for an entry that has gone meanwhile.
    let mapped = Vec::from_iter(modules(&mapped).into_iter().filter(|it| new.contains(&it.name)));
    let keep = |(at, module): (usize, &Module)| {
        let folder = cached(KIND, &contents(at), |folder| {
            let netlist = mapped.iter().find(|netlist| netlist.name == module.name);
            let netlist = netlist.ok_or_else(|| Error::Failed {
                program: Tool::YOSYS.name.to_owned(),
                output: format!("it gave no netlist for {}", module.name),
            })?;
            fs::write(folder.join(NETLIST), netlist.text).map_err(Error::at(folder))
        })?;
        Ok(folder.join(NETLIST))
    };
    all.iter().enumerate().map(keep).collect()
}

/// All that a module's netlist depends on: its parameters, its source, and its children's ports.
fn ingredients(module: &Module, all: &[Module], sources: &[SourceFile]) -> String {
    let is_read = |source: &&SourceFile| {
        module.file().is_none_or(|file| file == source.name) || source.text.contains("endpackage")
    };
    let mut parts: Vec<String> =
        all.iter().filter(|child| module.contains(child)).map(Module::black_box).collect();
    parts.sort();
    parts.push(module.name.to_owned());
    parts.extend(sources.iter().filter(is_read).map(|source| source.text.clone()));
    parts.join("\n")
}

fn elaborate(sources: &[SourceFile], top: &str, folder: &Path) -> Result<String, Error> {
    let mut script = "read_verilog -defer -sv".to_owned();
    for source in sources {
        fs::write(folder.join(&source.name), &source.text).map_err(Error::at(folder))?;
        script += &format!(" {}", source.name);
    }
    yosys(&format!("{script}; hierarchy -top {top}"), folder)
}

fn map(design: &str, folder: &Path) -> Result<String, Error> {
    fs::write(folder.join("new.il"), design).map_err(Error::at(folder))?;
    // The first step would drop what lies under a black box, so the design is read after it.
    let script = format!(
        "{SYNTHESIS} -run :prepare; read_rtlil new.il; {SYNTHESIS} -run prepare:check; \
         blackbox =A:whitebox"
    );
    yosys(&script, folder)
}

/// The design that a script leaves, as RTLIL.
fn yosys(script: &str, folder: &Path) -> Result<String, Error> {
    let script = format!("{script}; write_rtlil output");
    run(Tool::YOSYS.command_in(folder)?.args(["-q", "-p", &script]))?;
    let design = fs::read_to_string(folder.join("output")).map_err(Error::at(folder))?;
    // On a full disk Yosys cuts it short and succeeds.
    if !design.trim_end().ends_with("\nend") {
        let cause = io::Error::other("Yosys's output is cut short, so the disk may be full");
        return Err(Error::Io(folder.to_owned(), cause));
    }
    Ok(design)
}

#[cfg(test)]
mod tests {
    use super::*;

    const DESIGN: &str = r#"attribute \src "top.sv:1.1-3.10"
module \top
  cell \child \u_child
  end
end
attribute \src "child.sv:1.1-3.10"
module \child
  wire width 8 input 1 \data_i
  wire width 5 \inner
end
"#;

    #[test]
    fn a_module_is_new_only_if_its_source_or_a_childs_ports_are() {
        let key = |design: &str, texts: [&str; 3]| {
            let files = ["top.sv", "child.sv", "other.sv"].into_iter().zip(texts);
            let file =
                |(name, text): (&str, &str)| SourceFile { name: name.into(), text: text.into() };
            let all = modules(design);
            ingredients(&all[0], &all, &files.map(file).collect::<Vec<_>>())
        };
        let first = key(DESIGN, ["a", "b", "c"]);
        assert_eq!(first, key(&DESIGN.replace("width 5", "width 6"), ["a", "B", "C"]));
        assert_ne!(first, key(&DESIGN.replace("width 8", "width 9"), ["a", "b", "c"]));
        assert_ne!(first, key(DESIGN, ["A", "b", "c"]));
        assert_ne!(first, key(DESIGN, ["a", "b", "package c; endpackage"]));
    }
}
