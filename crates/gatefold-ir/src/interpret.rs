//! The reference interpreter.

use crate::{Entries, Kernel, Op, Site, Value, eval};

/// Runs a valid kernel, any number of times.
pub struct Interpreter<'a> {
    kernel: &'a Kernel,
    table: &'a [Entries],
    values: Vec<u128>,
    gathered: Vec<u128>,
}

impl<'a> Interpreter<'a> {
    /// Prepares to run this kernel.
    pub fn new(kernel: &'a Kernel) -> Self {
        Interpreter {
            kernel,
            table: &[],
            values: vec![0; kernel.nodes.len()],
            gathered: Vec::new(),
        }
    }

    /// Sets the [`crate::Contents`] that the kernel's loads read. By default they read zeros.
    pub fn with_table(self, table: &'a [Entries]) -> Self {
        Interpreter { table, ..self }
    }

    /// Runs a kernel that emits nothing. Returns its outputs, or the first check that failed.
    pub fn call(&mut self, inputs: &[u128]) -> Result<&[u128], Site> {
        self.run(inputs, |_| {})
    }

    /// Like [`Interpreter::call`], handing the leaves of each emitted pair to `emit`.
    pub fn run(&mut self, inputs: &[u128], mut emit: impl FnMut(&[u128])) -> Result<&[u128], Site> {
        let kernel = self.kernel;
        let mut open_loops = Vec::new();
        let mut at = 0;
        while let Some(node) = kernel.nodes.get(at) {
            let get = |value: Value| self.values[value.index()];
            self.values[at] = match node.op {
                Op::Input(number) => inputs[number],
                Op::Const(pattern) => pattern,
                Op::Unary(op, a) => eval::unary(op, kernel.ty(a), node.ty, get(a)),
                Op::Binary(op, a, b) => eval::binary(op, kernel.ty(a), get(a), get(b)),
                Op::Select(test, a, b) => get(if get(test) == 1 { a } else { b }),
                Op::Pick(index, ref options) => {
                    get(options[get(index).min(options.len() as u128 - 1) as usize])
                }
                Op::Load(memory, index) => {
                    let entry = self.table.get(memory).and_then(|m| m.get(get(index) as usize));
                    entry.unwrap_or(0)
                }
                Op::Carried(value) | Op::Final(value) => get(value),
                Op::Loop(trips) => {
                    open_loops.push((at, trips));
                    0
                }
                Op::EndLoop(ref next) => {
                    let &(start, trips) = open_loops.last().expect("the kernel is valid");
                    self.gather(next);
                    self.values[start + 1..][..next.len()].copy_from_slice(&self.gathered);
                    self.values[start] += 1;
                    if self.values[start] < u128::from(trips) {
                        at = start + 1 + next.len();
                        continue;
                    }
                    open_loops.pop();
                    0
                }
                Op::Check(failed, site) if get(failed) == 1 => return Err(site),
                Op::Emit(when, ref pair) if get(when) == 1 => {
                    emit(self.gather(pair));
                    0
                }
                Op::Check(..) | Op::Emit(..) => 0,
            };
            at += 1;
        }
        Ok(self.gather(&kernel.outputs))
    }

    fn gather(&mut self, values: &[Value]) -> &[u128] {
        self.gathered.clear();
        self.gathered.extend(values.iter().map(|value| self.values[value.index()]));
        &self.gathered
    }
}
