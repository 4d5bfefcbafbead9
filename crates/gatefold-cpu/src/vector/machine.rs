//! Runs a routine over one batch of records after another.

use gatefold_ir::Site;

use super::instruction::{Emitted, Instruction, Routine, Step};
use super::kernels::each_row;
use super::registers::{BLOCK_LANES, Lane, Register, Registers, Width, with_lane};
use crate::shape::Place;

/// A batch's columns should stay in the nearest cache.
const CACHED_BYTES: usize = 24 << 10;
/// With fewer blocks, starting each instruction costs as much as running it. So a batch has this
/// many as long as its columns stay in the next cache.
const FEW_BLOCKS: usize = 8;
const NEXT_CACHED_BYTES: usize = 512 << 10;
const MAX_BLOCKS: usize = 16;
pub(super) const MAX_ROWS: usize = MAX_BLOCKS * BLOCK_LANES;

/// What a routine reads and writes.
pub(super) trait Ports {
    /// Fills a register with an input of the batch's records.
    fn input(&mut self, number: usize, registers: &mut Registers, result: Register);

    /// Takes these leaves from some of the batch's rows, which are in order.
    fn emit(&mut self, registers: &Registers, rows: &[u16], leaves: &[Emitted]);
}

/// A job's table: where each memory lies, and their bytes.
pub(super) type Memories<'a> = (&'a [Place], &'a [u8]);

/// One thread's state for one routine.
pub(super) struct Machine {
    registers: Registers,
    /// The most records in a batch.
    pub(super) capacity: usize,
    /// How many of the batch's records come before any that has failed a check.
    rows: usize,
    fault: Option<Site>,
    /// Room for the rows and the leaves that an instruction emits.
    chosen: Vec<u16>,
    emitted: Vec<Emitted>,
}

impl Machine {
    /// Runs the routine's setup. Every later batch must be given the same table.
    pub(super) fn new(routine: &Routine, memories: Memories) -> Machine {
        let lane_bytes = Width::ALL.map(|width| width.bits() as usize / 8);
        let row_bytes: usize = routine.columns.iter().zip(lane_bytes).map(|(a, b)| a * b).sum();
        let fitting = |bytes: usize| bytes / (row_bytes * BLOCK_LANES).max(1);
        let blocks = fitting(CACHED_BYTES).max(fitting(NEXT_CACHED_BYTES).min(FEW_BLOCKS));
        let blocks = blocks.clamp(1, MAX_BLOCKS);
        let registers = Registers::new(routine.scalars.clone(), routine.columns, blocks);
        let capacity = blocks * BLOCK_LANES;
        let mut machine = Machine {
            registers,
            capacity,
            rows: 0,
            fault: None,
            chosen: vec![0; capacity],
            emitted: Vec::new(),
        };
        machine.execute(&routine.setup, memories, &mut NoPorts);
        machine
    }

    /// Runs a batch of this many records. After a fault, which is the earliest record's first, what
    /// was emitted is of no use.
    pub(super) fn run(
        &mut self,
        routine: &Routine,
        rows: usize,
        memories: Memories,
        ports: &mut dyn Ports,
    ) -> Result<(), Site> {
        (self.rows, self.registers.blocks) = (rows, rows.div_ceil(BLOCK_LANES));
        self.execute(&routine.body, memories, ports);
        self.fault.take().map_or(Ok(()), Err)
    }

    fn execute(&mut self, code: &[Instruction], memories: Memories, ports: &mut dyn Ports) {
        for instruction in code {
            let registers = &mut self.registers;
            match instruction {
                Instruction::Compute(kernel, step) => kernel(registers, step),
                &Instruction::Input(number, result) => ports.input(number, registers, result),
                Instruction::Load(memory, step) => {
                    load(registers, step, memories.0[*memory], memories.1)
                }
                &Instruction::Swap([a, b]) => registers.swap(a, b),
                Instruction::Loop { counter, trips, body } => {
                    for trip in 0..*trips {
                        self.registers.scalars[counter.number] = trip.into();
                        self.execute(body, memories, ports);
                    }
                }
                &Instruction::Check(failed, site) => {
                    // Only an earlier record's fault can take this one's place.
                    if let Some(&row) =
                        chosen(registers, failed, self.rows, &mut self.chosen).first()
                    {
                        (self.rows, self.fault) = (row.into(), Some(site));
                    }
                }
                Instruction::Emit(all, signs) => {
                    let rows = chosen(registers, all[0], self.rows, &mut self.chosen);
                    if !rows.is_empty() {
                        let leaves = all.iter().zip(signs).skip(1);
                        self.emitted.clear();
                        self.emitted.extend(
                            leaves.map(|(&register, &is_signed)| Emitted { register, is_signed }),
                        );
                        ports.emit(registers, rows, &self.emitted);
                    }
                }
            }
        }
    }
}

/// Those of the first `count` rows in which a register of bytes is true.
fn chosen<'a>(
    registers: &Registers,
    test: Register,
    count: usize,
    room: &'a mut [u16],
) -> &'a [u16] {
    static ALL: [u16; MAX_ROWS] = {
        let (mut all, mut row) = ([0; MAX_ROWS], 0);
        while row < MAX_ROWS {
            all[row] = row as u16;
            row += 1;
        }
        all
    };
    if test.is_scalar {
        return &ALL[..if registers.scalar::<u8>(test) == 0 { 0 } else { count }];
    }
    let mut found = 0;
    for (block, first) in registers.column::<u8>(test).iter().zip((0..count).step_by(BLOCK_LANES)) {
        if block.0.iter().fold(0, |any, byte| any | byte) == 0 {
            continue;
        }
        // The product gathers the lowest bits of a word's eight bytes in its highest byte.
        let bits = |word: &[u8; 8]| {
            (u64::from_le_bytes(*word) & 0x0101_0101_0101_0101).wrapping_mul(0x0102_0408_1020_4080)
                >> 56
        };
        let mask = block.0.as_chunks().0.iter().rfold(0, |mask, word| mask << 8 | bits(word));
        let mut mask = mask & u64::MAX >> (BLOCK_LANES - (count - first).min(BLOCK_LANES));
        while mask != 0 {
            room[found] = first as u16 + mask.trailing_zeros() as u16;
            (found, mask) = (found + 1, mask & (mask - 1));
        }
    }
    &room[..found]
}

fn load(registers: &mut Registers, step: &Step, Place { first, entries }: Place, table: &[u8]) {
    let (index, memory) = (step.operands[0], &table[first.offset..]);
    with_lane!(step.result.width, U => each_row(registers, step, |registers, row| {
        // A zero follows the entries.
        let index = (registers.get::<u32>(index, row) as usize).min(entries);
        U::load(&memory[index * size_of::<U>()..])
    }));
}

struct NoPorts;

impl Ports for NoPorts {
    fn input(&mut self, _: usize, _: &mut Registers, _: Register) {
        unreachable!("the setup reads no record");
    }

    fn emit(&mut self, _: &Registers, _: &[u16], _: &[Emitted]) {
        unreachable!("the setup emits nothing");
    }
}
