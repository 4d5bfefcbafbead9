//! Drops the instructions whose results nothing reads, and lets values share columns.
//!
//! Before this, every value has a register of its own, and all are numbered together. Both passes go
//! backwards, so they meet a value's last use first.

use foldhash::HashSet;

use super::instruction::{Instruction, Routine};
use super::registers::Register;

pub(super) fn allocate(routine: &mut Routine) {
    let mut is_read = vec![false; routine.scalars.len()];
    prune(&mut routine.body, &mut is_read);
    prune(&mut routine.setup, &mut is_read);
    let mut columns = Columns { places: vec![None; is_read.len()], ..Columns::default() };
    columns.assign(&mut routine.body);
    routine.columns = columns.counts;
}

fn prune(code: &mut Vec<Instruction>, is_read: &mut [bool]) {
    code.reverse();
    code.retain_mut(|instruction| {
        if let Instruction::Loop { body, .. } = instruction {
            prune(body, is_read);
        }
        let (result, operands) = instruction.registers();
        let is_needed = result.is_none_or(|result| is_read[result.number]);
        operands.iter().for_each(|operand| is_read[operand.number] |= is_needed);
        is_needed
    });
    code.reverse();
}

#[derive(Default)]
struct Columns {
    /// The column of each value that is still to be read.
    places: Vec<Option<usize>>,
    /// For each width, those that hold nothing, and how many there are in all.
    free: [Vec<usize>; 5],
    counts: [usize; 5],
}

impl Columns {
    fn assign(&mut self, code: &mut [Instruction]) {
        for instruction in code.iter_mut().rev() {
            if let Instruction::Loop { body, .. } = instruction {
                // What comes from outside is read again in every trip, so it lives to the loop's end.
                let mut outer = Vec::new();
                find_outer(body, &mut HashSet::default(), &mut outer);
                outer.into_iter().for_each(|register| _ = self.place(register));
                self.assign(body);
            }
            let (result, operands) = instruction.registers();
            for operand in operands.iter_mut().filter(|operand| !operand.is_scalar) {
                operand.number = self.place(*operand);
            }
            // It is freed last, so that it is not an operand's too.
            if let Some(result) = result.filter(|result| !result.is_scalar) {
                result.number = self.place(*result);
                self.free[result.width as usize].push(result.number);
            }
        }
    }

    fn place(&mut self, value: Register) -> usize {
        let (free, count) =
            (&mut self.free[value.width as usize], &mut self.counts[value.width as usize]);
        *self.places[value.number].get_or_insert_with(|| {
            free.pop().unwrap_or_else(|| {
                *count += 1;
                *count - 1
            })
        })
    }
}

/// Lists the columns that some code reads without having computed them.
fn find_outer(code: &mut [Instruction], own: &mut HashSet<Register>, outer: &mut Vec<Register>) {
    for instruction in code {
        if let Instruction::Loop { body, .. } = instruction {
            find_outer(body, own, outer);
        }
        let (result, operands) = instruction.registers();
        outer.extend(operands.iter().filter(|it| !it.is_scalar && !own.contains(it)));
        own.extend(result.copied());
    }
}
