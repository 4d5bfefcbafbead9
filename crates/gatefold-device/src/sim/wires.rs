//! Joins the ports of two models.

use crate::{Model, Port};

/// Wires from outputs of one model to inputs of another.
pub struct Wires(pub Vec<(Port, Port)>);

impl Wires {
    /// Returns the wires from the shell and the wires to it, for each of these ports that the
    /// worker has.
    pub fn between<'a>(
        shell: &Model,
        worker: &Model,
        names: impl IntoIterator<Item = &'a str>,
    ) -> (Wires, Wires) {
        let (mut forward, mut backward) = (Vec::new(), Vec::new());
        for name in names {
            if let (Ok(outer), Ok(inner)) =
                (shell.port(&format!("worker_{name}")), worker.port(name))
            {
                match worker.outputs().any(|output| output == name) {
                    true => backward.push((inner, outer)),
                    false => forward.push((outer, inner)),
                }
            }
        }
        (Wires(forward), Wires(backward))
    }

    pub fn propagate(&self, from: &Model, to: &mut Model) {
        for &(output, input) in &self.0 {
            for word in 0..from.bits(output).div_ceil(64) {
                to.set_word(input, word, from.word(output, word));
            }
        }
    }
}
