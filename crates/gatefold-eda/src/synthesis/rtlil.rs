//! Cuts a file of RTLIL, Yosys's own format, into its modules.

/// One module, with its parameters filled in.
pub(super) struct Module<'a> {
    /// It differs for each set of parameters.
    pub name: &'a str,
    /// From its attributes to its `end`.
    pub text: &'a str,
}

pub(super) fn modules(file: &str) -> Vec<Module<'_>> {
    // All that is inside a module is indented.
    let parse = |text| Some(Module { name: after(text, "module ").next()?, text });
    file.split_inclusive("\nend\n").filter_map(parse).collect()
}

/// The rest of each line that begins with the prefix.
fn after<'a>(text: &'a str, prefix: &str) -> impl Iterator<Item = &'a str> {
    text.lines().filter_map(move |line| line.strip_prefix(prefix))
}

impl Module<'_> {
    /// The name of the file that defines it.
    pub fn file(&self) -> Option<&str> {
        after(self.text, "attribute \\src \"").next()?.split(':').next()
    }

    /// Whether it has an instance of the other.
    pub fn contains(&self, other: &Module) -> bool {
        self.text.contains(&format!("\n  cell {} ", other.name))
    }

    /// A module of the same name and ports, with nothing in it.
    pub fn black_box(&self) -> String {
        let is_port =
            |wire: &&str| wire.split(' ').any(|word| ["input", "output", "inout"].contains(&word));
        let ports = after(self.text, "  wire ").filter(is_port);
        let ports: String = ports.map(|port| format!("  wire {port}\n")).collect();
        format!("attribute \\blackbox 1\nmodule {}\n{ports}end\n", self.name)
    }
}
