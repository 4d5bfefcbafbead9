//! Generates well-typed IR from arbitrary bytes. It bypasses the builder, so the IR has what the
//! front end never writes, such as odd widths, dead nodes, repeated inputs and exact sums that
//! overflow.

use gatefold_hls::{Blueprint, Family, Mapping, Prf, PrfUnits, Role, Sizing};
use gatefold_ir::{
    Arith, BinaryOp, Job, Kernel, Memory, Node, Op, PatternShape, Site, Splitter, TableShape, Type,
    UnaryOp, Value, WordRule,
};

/// A source of choices, each of which consumes a byte. Once the bytes run out, it always chooses
/// the first option.
struct Choices<'a>(&'a [u8]);

impl Choices<'_> {
    fn below(&mut self, count: usize) -> usize {
        self.0.split_off_first().map_or(0, |&byte| usize::from(byte) % count)
    }

    fn of<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    fn flag(&mut self) -> bool {
        self.below(2) == 1
    }

    fn ty(&mut self) -> Type {
        let bits = match self.flag() {
            true => 1 + self.below(128) as u32,
            false => self.of(&[8, 1, 2, 16, 32, 48, 64, 128]),
        };
        Type { bits, signed: self.flag() }
    }

    fn types(&mut self, least: usize) -> Vec<Type> {
        (0..least + self.below(3)).map(|_| self.ty()).collect()
    }
}

pub fn blueprint(choices: &[u8]) -> Blueprint {
    let choose = &mut Choices(choices);
    let sizing = (choose.below(4) == 1).then(|| Sizing {
        bus_bits: choose.of(&[64, 128, 256]),
        clock_khz: choose.of(&[100_000, 1000, 300_000, 1_000_000]),
        lanes: choose.of(&[1, 2, 3, 16]),
        banks: choose.of(&[1, 2, 16, 32]),
        private_banks: choose.flag(),
        bank_entries: choose.of(&[2, 64, 65_536]),
        initiation_interval: choose.of(&[1, 1, 2, 7, 64]),
        open_units: choose.of(&[1, 14]),
        seal_units: choose.of(&[1, 14]),
        family: choose.of(&[Family::Series7, Family::Ecp5, Family::Series7Open]),
    });
    let mapping = Mapping {
        partitions: choose.of(&[1, 3, 16]),
        prf: choose.of(&[Prf::Cmac, Prf::Hmac]),
        prf_units: PrfUnits::Count(choose.of(&[1, 16])),
        combiner: choose.flag(),
    };
    let role = choose.of(&[Role::Combined, Role::Combined, Role::Mapper(mapping), Role::Reducer]);
    let (job, beat) = (job(choose), sizing.map_or(8, |sizing| sizing.bus_bits as usize / 8));
    let is_derived = role == Role::Reducer && choose.below(4) < 3;
    Blueprint { job: if is_derived { job.reducer(beat) } else { job }, sizing, role }
}

fn job(choose: &mut Choices) -> Job {
    let splitter = match choose.below(6) {
        0 => Splitter::Words(WordRule { ascii: choose.flag(), extra: choose.of(&[0, u128::MAX]) }),
        1 => Splitter::Kmers(1 + choose.below(32) as u32),
        2 => Splitter::Windows(choose.of(&[1, 2, 9, 33, 256])),
        5 => Splitter::Matches(PatternShape {
            width: choose.of(&[1, 2, 9, 256]),
            capacity: choose.of(&[1, 2, 5, 300]),
        }),
        _ => Splitter::Rows(choose.types(1)),
    };
    let count = choose.of(&[0, 0, 0, 1, 1, 3]);
    let tables = Vec::from_iter((0..count).map(|_| TableShape {
        key: choose.types(0),
        value: choose.types(0),
        capacity: choose.of(&[1, 2, 5, 300]),
    }));
    let mut job = Job {
        tables: splitter.patterns().map_or(tables, |patterns| vec![patterns.table()]),
        splitter,
        wants_origin: choose.flag(),
        local_keys: choose.flag(),
        key: choose.types(0),
        accumulator: choose.types(0),
        map: Kernel::default(),
        reduce: Kernel::default(),
        finalize: Kernel::default(),
    };
    let is_fit = |table: &&TableShape| table.key.iter().map(|ty| ty.bits).sum::<u32>() <= 128;
    let memories = job.tables.iter().filter(is_fit).flat_map(TableShape::memories).collect();
    let pair = Some([&job.key[..], &job.accumulator].concat());
    job.reduce = KernelGenerator::new(job.accumulator.repeat(2), None, Vec::new()).fill(
        choose,
        8,
        &job.accumulator,
    );
    job.finalize =
        KernelGenerator::new(job.accumulator.clone(), None, Vec::new()).fill(choose, 1, &[]);
    job.map = KernelGenerator::new(job.record(), pair, memories).fill(choose, 64, &[]);
    job
}

struct KernelGenerator {
    kernel: Kernel,
    /// The types of the pairs that the kernel emits, or `None` if it may have no effects.
    pair: Option<Vec<Type>>,
    memories: Vec<Memory>,
    in_scope: Vec<Value>,
    /// For each open loop, how many values were in scope before it, and its variables.
    loops: Vec<(usize, Vec<Value>)>,
}

impl KernelGenerator {
    fn new(inputs: Vec<Type>, pair: Option<Vec<Type>>, memories: Vec<Memory>) -> KernelGenerator {
        let kernel = Kernel { inputs: inputs.clone(), ..Kernel::default() };
        let mut generator =
            KernelGenerator { kernel, pair, memories, in_scope: Vec::new(), loops: Vec::new() };
        generator.add(Op::Const(1), Type::BOOL);
        for (number, ty) in inputs.into_iter().enumerate().take(8) {
            generator.add(Op::Input(number), ty);
        }
        generator
    }

    fn fill(mut self, choose: &mut Choices, max_steps: usize, outputs: &[Type]) -> Kernel {
        (0..choose.below(max_steps)).for_each(|_| self.step(choose));
        while !self.loops.is_empty() {
            self.close_loop(choose);
        }
        self.emit(choose);
        self.kernel.outputs = self.typed_all(choose, outputs);
        self.kernel
    }

    fn step(&mut self, choose: &mut Choices) {
        use BinaryOp::*;
        let a = self.any(choose);
        let ty = self.kernel.ty(a);
        let (op, ty) = match choose.below(20) {
            0 | 1 => {
                let (small, mask) = (choose.below(256) as u128, ty.mask());
                (Op::Const(choose.of(&[small, !small, mask / 2, !(mask / 2)]) & mask), ty)
            }
            2 => (Op::Unary(UnaryOp::Cast, a), choose.ty()),
            3 => (Op::Unary(UnaryOp::Not, a), ty),
            4 => (Op::Unary(choose.of(&[UnaryOp::CountOnes, UnaryOp::LeadingZeros]), a), Type::U32),
            5 => (Op::Binary(choose.of(&[Shl, Shr]), a, self.unsigned(choose)), ty),
            6 => (Op::Select(self.typed(choose, Type::BOOL), a, self.typed(choose, ty)), ty),
            7 => {
                let options = vec![ty; choose.of(&[1, 2, 5, 17])];
                (Op::Pick(self.unsigned(choose), self.typed_all(choose, &options)), ty)
            }
            8 if !self.memories.is_empty() => {
                let number = choose.below(self.memories.len());
                (Op::Load(number, self.unsigned(choose)), self.memories[number].ty)
            }
            9 if !self.kernel.inputs.is_empty() => {
                let number = self.kernel.inputs.len() - 1 - choose.below(self.kernel.inputs.len());
                (Op::Input(number), self.kernel.inputs[number])
            }
            10 => return self.open_loop(choose),
            11 => return self.close_loop(choose),
            12 => return self.emit(choose),
            13 if self.pair.is_some() => {
                let site = Site(choose.of(&[0, 1, 2, (1 << 24) - 1]));
                let check = Op::Check(self.typed(choose, Type::BOOL), site);
                return self.kernel.nodes.push(Node { op: check, ty });
            }
            _ => {
                let arith = choose.of(&[Arith::Add, Arith::Sub, Arith::Mul]);
                let op = match choose.flag() {
                    false => choose.of(&[Wrapping(arith), Exact(arith), Overflows(arith)]),
                    true => choose.of(&[Div, Rem, AbsDiff, And, Or, Xor, Eq, Lt, Min, Max]),
                };
                (Op::Binary(op, a, self.typed(choose, ty)), op.result(ty))
            }
        };
        self.add(op, ty);
    }

    fn open_loop(&mut self, choose: &mut Choices) {
        let first = Vec::from_iter((0..choose.below(4)).map(|_| self.any(choose)));
        let outside = self.in_scope.len();
        self.add(Op::Loop(choose.of(&[2, 1, 3, 17, 300])), Type::U32);
        let carry = |value| self.add(Op::Carried(value), self.kernel.ty(value));
        let variables = first.into_iter().map(carry).collect();
        self.loops.push((outside, variables));
    }

    fn close_loop(&mut self, choose: &mut Choices) {
        let Some((outside, variables)) = self.loops.pop() else { return };
        let types = Vec::from_iter(variables.iter().map(|&value| self.kernel.ty(value)));
        let next = self.typed_all(choose, &types);
        self.add(Op::EndLoop(next), Type::BOOL);
        self.in_scope.truncate(outside);
        for (variable, ty) in variables.into_iter().zip(types) {
            self.add(Op::Final(variable), ty);
        }
    }

    fn emit(&mut self, choose: &mut Choices) {
        let Some(pair) = self.pair.clone() else { return };
        let op = Op::Emit(self.typed(choose, Type::BOOL), self.typed_all(choose, &pair));
        self.kernel.nodes.push(Node { op, ty: Type::BOOL });
    }

    fn add(&mut self, op: Op, ty: Type) -> Value {
        let value = Value(self.kernel.nodes.len() as u32);
        self.kernel.nodes.push(Node { op, ty });
        self.in_scope.push(value);
        value
    }

    fn any(&mut self, choose: &mut Choices) -> Value {
        self.in_scope[self.in_scope.len() - 1 - choose.below(self.in_scope.len())]
    }

    fn cast(&mut self, value: Value, ty: Type) -> Value {
        if self.kernel.ty(value) == ty {
            value
        } else {
            self.add(Op::Unary(UnaryOp::Cast, value), ty)
        }
    }

    fn typed(&mut self, choose: &mut Choices, ty: Type) -> Value {
        let value = self.any(choose);
        self.cast(value, ty)
    }

    fn typed_all(&mut self, choose: &mut Choices, types: &[Type]) -> Vec<Value> {
        types.iter().map(|&ty| self.typed(choose, ty)).collect()
    }

    fn unsigned(&mut self, choose: &mut Choices) -> Value {
        let value = self.any(choose);
        self.cast(value, Type::unsigned(self.kernel.ty(value).bits))
    }
}
