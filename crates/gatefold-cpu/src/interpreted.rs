//! The two functions of a program, for machines without rustc.

use gatefold_ir::{Contents, Interpreter, Kernel, Site};

use crate::shape::Shape;
use crate::span::{Leaves, Span};

/// See `Program::map`.
pub(crate) fn map(
    kernel: &Kernel,
    shape: &Shape,
    records: Span,
    table: &Contents,
    pairs: &mut [u8],
) -> Result<usize, Site> {
    let mut interpreter = Interpreter::new(kernel).with_table(table);
    let (mut inputs, mut filled) = (Vec::new(), 0);
    for record in records.blocks(1, shape) {
        inputs.clear();
        match record.leaves {
            Leaves::Packed(bytes) => inputs.extend(shape.record.read(bytes)),
            Leaves::Columns { columns, first } => {
                inputs.extend(columns.iter().map(|column| column.get(first)));
            }
        }
        inputs.resize(kernel.inputs.len(), record.window.into());
        interpreter.run(&inputs, |leaves| {
            shape.pair.write(&mut pairs[filled..], leaves.iter().copied());
            filled += shape.pair.bytes;
        })?;
    }
    Ok(filled / shape.pair.bytes)
}

/// See `Program::reduce`.
pub(crate) fn reduce(
    kernel: &Kernel,
    shape: &Shape,
    entries: &mut [u8],
    pairs: &[u8],
    targets: &[u32],
) {
    let mut interpreter = Interpreter::new(kernel);
    let mut inputs = Vec::new();
    for (pair, &target) in pairs.chunks_exact(shape.pair.bytes).zip(targets) {
        let Some(entry) = entries.chunks_exact_mut(shape.pair.bytes).nth(target as usize) else {
            continue;
        };
        let held = &mut entry[shape.key.bytes..];
        inputs.clear();
        inputs.extend(shape.accumulator.read(held));
        inputs.extend(shape.accumulator.read(&pair[shape.key.bytes..]));
        let result = interpreter.call(&inputs).expect("a valid job's reduce cannot fault");
        shape.accumulator.write(held, result.iter().copied());
    }
}
