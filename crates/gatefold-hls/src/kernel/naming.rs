//! Names a pipeline's operations after the job's own variables.

use gatefold_ir::Op;

use super::schedule::{Pipeline, kind};

/// An operation that takes time, and is not mere wiring.
pub struct Operation<'a> {
    /// The pipeline stage that it is in.
    pub stage: usize,
    /// What it does, such as `add`.
    pub kind: &'static str,
    /// The variable that it computes or helps to compute; failing that, the output that it feeds.
    pub name: &'a str,
}

impl Pipeline {
    /// Its operations, in the order of the source.
    pub fn operations(&self) -> Vec<Operation<'_>> {
        let kernel = &self.module.kernel;
        let mut names = vec![""; self.lifetimes.len()];
        let ports = self.module.outputs.iter();
        let ports = ports.flat_map(|port| port.fields.iter().map(|_| port.name));
        for (output, port) in kernel.outputs.iter().zip(ports) {
            names[output.index()] = port.trim_end_matches("_o");
        }
        let mut operations = Vec::new();
        // An unnamed value takes its reader's name. The walk goes backwards, so the earliest reader
        // wins.
        for value in self.signals().collect::<Vec<_>>().into_iter().rev() {
            let name = kernel.names.get(&value).map_or(names[value.index()], String::as_str);
            let op = kernel.op(value);
            op.operands().iter().for_each(|operand| names[operand.index()] = name);
            if self.delays[value.index()].ns > 0.0 {
                let stage = self.lifetimes[value.index()].0 as usize;
                operations.push(Operation { stage, kind: kind(op), name });
            }
        }
        operations.reverse();
        operations
    }

    /// The names of the inputs that it reads, where they have any.
    pub fn input_names(&self) -> impl Iterator<Item = &str> {
        let kernel = &self.module.kernel;
        let inputs = self.signals().filter(|&value| matches!(kernel.op(value), Op::Input(_)));
        inputs.filter_map(|value| kernel.names.get(&value).map(String::as_str))
    }
}
