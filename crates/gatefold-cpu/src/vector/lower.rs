//! Turns a kernel into a routine.
//!
//! ```text
//! x: u8;  (x as u64 * 3) + table[i]   =>   a = convert.16 x;  b = mul.16 a, 3      before the loop over i
//!                                          t = load i;  c = convert.64 b;  add.64 c, t
//! ```
//!
//! A register holds a value's true number, in lanes that are as narrow as its range allows. What is the
//! same for all records is a scalar. Each instruction goes outside every loop that does not change it.

use foldhash::{HashMap, HashSet};
use gatefold_ir::{Arith, BinaryOp, Kernel, Op, Range, Type, UnaryOp, Value, ranges};

use super::allocate::allocate;
use super::instruction::{Instruction, Operation, Routine, Step};
use super::registers::{Register, Width};
use crate::fusion::Slots;

/// The depths of code: the setup, what runs for each batch, and then one more for each loop.
const SETUP: usize = 0;
const BATCH: usize = 1;

/// Inputs from `column_inputs` on are the same for a whole batch. With `slots`, a pair's key is
/// replaced by its slot's offset in the table.
pub(super) fn lower(kernel: &Kernel, column_inputs: usize, slots: Option<&Slots>) -> Routine {
    let mut lowering = Lowering {
        kernel,
        ranges: ranges(kernel),
        column_inputs,
        values: vec![None; kernel.nodes.len()],
        code: vec![Vec::new(), Vec::new()],
        loops: Vec::new(),
        scalars: Vec::new(),
        depths: Vec::new(),
        known: HashMap::default(),
        constants: HashMap::default(),
    };
    kernel.values().for_each(|(value, _)| lowering.node(value, slots));
    if !kernel.outputs.is_empty() {
        let always = lowering.constant(1, Width::W8);
        lowering.emit(vec![always], &kernel.outputs);
    }
    let Lowering { mut code, scalars, .. } = lowering;
    let (body, setup) = (code.remove(BATCH), code.remove(SETUP));
    let mut routine = Routine { scalars, setup, body, ..Routine::default() };
    allocate(&mut routine);
    routine
}

struct Lowering<'a> {
    kernel: &'a Kernel,
    ranges: Vec<Range>,
    column_inputs: usize,
    /// The register of each value. An input gets its own when it is first read.
    values: Vec<Option<Register>>,
    /// The instructions so far at each depth.
    code: Vec<Vec<Instruction>>,
    /// The value of each open loop's counter.
    loops: Vec<Value>,
    /// For each register, its number if it is a constant, and the depth at which it changes.
    scalars: Vec<u128>,
    depths: Vec<usize>,
    /// The results of the instructions so far, so that none is repeated.
    known: HashMap<(Operation, bool, Width, bool, Vec<Register>), Register>,
    constants: HashMap<(u128, Width), Register>,
}

impl Lowering<'_> {
    fn node(&mut self, value: Value, slots: Option<&Slots>) {
        let (kernel, ty) = (self.kernel, self.kernel.ty(value));
        self.values[value.index()] = Some(match *kernel.op(value) {
            Op::Input(_) => return,
            Op::Const(pattern) => self.constant(ty.number(pattern).as_u128(), self.needed(value)),
            Op::Unary(op, a) => self.unary(value, op, a),
            Op::Binary(op, a, b) => self.binary(value, op, a, b),
            Op::Select(test, a, b) => {
                let width = self.width_for(self.range(value), &[a, b]);
                let [a, b] = [a, b].map(|option| self.at(option, width));
                if self.register(test).is_scalar {
                    let index = self.at(test, Width::W32);
                    self.pure(Operation::Pick, false, width, vec![index, b, a])
                } else {
                    let test = self.at(test, Width::W8);
                    self.pure(Operation::Select, false, width, vec![test, a, b])
                }
            }
            Op::Pick(index, ref options) => {
                let (mut operands, width) =
                    (vec![self.index(index)], self.width_for(self.range(value), options));
                operands.extend(options.iter().map(|&option| self.at(option, width)));
                self.pure(Operation::Pick, false, width, operands)
            }
            Op::Load(memory, index) => {
                let index = self.index(index);
                let depth = self.depths[index.number];
                let result = self.fresh(Width::of(ty), index.is_scalar, depth);
                self.code[depth]
                    .push(Instruction::Load(memory, Step { result, operands: vec![index] }));
                self.wrap(result, ty)
            }
            Op::Loop(_) => {
                self.loops.push(value);
                self.code.push(Vec::new());
                self.fresh(Width::W32, true, self.depth())
            }
            Op::Carried(first) => {
                let variable = self.fresh(Width::of(ty), false, self.depth());
                let first = self.at(first, variable.width);
                let outer = self.depth() - 1;
                self.code[outer].push(copy(variable, first));
                variable
            }
            Op::EndLoop(ref next) => return self.end_loop(next),
            Op::Final(variable) => {
                let variable = self.register(variable);
                self.copied(variable)
            }
            Op::Check(failed, site) => {
                let failed = self.at(failed, Width::W8);
                return self.append(Instruction::Check(failed, site));
            }
            Op::Emit(when, ref pair) => {
                let mut all = vec![self.at(when, Width::W8)];
                let (key, leaves) = pair.split_at(slots.map_or(0, |slots| slots.key.len()));
                all.extend(slots.map(|slots| self.slot(key, slots)));
                return self.emit(all, leaves);
            }
        });
    }

    /// `registers` has the condition, and any other that goes before the leaves.
    fn emit(&mut self, mut registers: Vec<Register>, leaves: &[Value]) {
        let mut signs = vec![false; registers.len()];
        signs.extend(leaves.iter().map(|&leaf| self.range(leaf).low < 0));
        registers.extend(leaves.iter().map(|&leaf| self.register(leaf)));
        self.append(Instruction::Emit(registers, signs));
    }

    fn end_loop(&mut self, next: &[Value]) {
        let counter = self.loops.pop().expect("the kernel is valid");
        let variables = (1..=next.len()).map(|at| self.register(Value(counter.0 + at as u32)));
        let variables = Vec::from_iter(variables);
        // A swap spoils the next value's register, so that must be one which each trip computes anew.
        let mut taken = HashSet::<Register>::from_iter(variables.iter().copied());
        let mut swaps = Vec::new();
        for (&variable, &next) in variables.iter().zip(next) {
            let next = self.at(next, variable.width);
            let is_own =
                !next.is_scalar && self.depths[next.number] == self.depth() && taken.insert(next);
            swaps
                .push(Instruction::Swap([variable, if is_own { next } else { self.copied(next) }]));
        }
        let mut body = self.code.pop().expect("the loop is open");
        body.extend(swaps);
        let Op::Loop(trips) = *self.kernel.op(counter) else { unreachable!("it opened the loop") };
        let counter = self.register(counter);
        self.append(Instruction::Loop { counter, trips, body });
    }

    fn unary(&mut self, value: Value, op: UnaryOp, a: Value) -> Register {
        let (ty, from) = (self.kernel.ty(value), self.kernel.ty(a));
        match op {
            UnaryOp::Cast if self.range(a).fits(ty) => self.register(a),
            UnaryOp::Cast => {
                let low_bits = self.at(a, Width::of(ty));
                self.wrap(low_bits, ty)
            }
            UnaryOp::Float(op) => {
                let (is_signed, operand) = (from.signed || ty.signed, self.at(a, Width::of(from)));
                self.pure(Operation::FloatUnary(op), is_signed, Width::of(ty), vec![operand])
            }
            UnaryOp::Not => {
                let width = self.width_for(self.range(value), &[a]);
                let a = self.at(a, width);
                self.with_number(
                    Operation::Xor,
                    false,
                    a,
                    if ty.signed { u128::MAX } else { ty.mask() },
                )
            }
            UnaryOp::CountOnes | UnaryOp::LeadingZeros => {
                let bits = if self.range(a).low < 0 { self.pattern(a) } else { self.register(a) };
                if op == UnaryOp::CountOnes {
                    return self.pure(Operation::CountOnes, false, bits.width, vec![bits]);
                }
                let zeros = self.pure(Operation::LeadingZeros, false, bits.width, vec![bits]);
                match u128::from(from.bits).wrapping_sub(bits.width.bits().into()) {
                    0 => zeros,
                    more => self.with_number(Operation::Wrapping(Arith::Add), false, zeros, more),
                }
            }
        }
    }

    fn binary(&mut self, value: Value, op: BinaryOp, a: Value, b: Value) -> Register {
        let (ty, range) = (self.kernel.ty(a), self.range(value));
        let operands = self.range(a).hull(self.range(b));
        // The second is what the lanes must hold. The low bits of the first six operations' results
        // depend only on the low bits of their operands.
        let (operation, held) = match op {
            BinaryOp::Wrapping(op) | BinaryOp::Exact(op) => (Operation::Wrapping(op), range),
            BinaryOp::And => (Operation::And, range),
            BinaryOp::Or => (Operation::Or, range),
            BinaryOp::Xor => (Operation::Xor, range),
            BinaryOp::Shl => (Operation::Shl, range),
            BinaryOp::Shr => (Operation::Shr, self.range(a)),
            BinaryOp::Div => (Operation::Div, operands.hull(range)),
            BinaryOp::Rem => (Operation::Rem, operands),
            BinaryOp::AbsDiff => (Operation::AbsDiff, operands),
            BinaryOp::Eq => (Operation::Eq, operands),
            BinaryOp::Lt => (Operation::Lt, operands),
            BinaryOp::Min => (Operation::Min, operands),
            BinaryOp::Max => (Operation::Max, operands),
            BinaryOp::Overflows(op) => return self.overflows(op, a, b),
            BinaryOp::Float(op) => {
                let [a, b] = [a, b].map(|operand| self.at(operand, Width::of(ty)));
                return self.apply(Operation::FloatBinary(op), false, a, b);
            }
        };
        let is_shift = matches!(op, BinaryOp::Shl | BinaryOp::Shr);
        let width = self.width_for(held, &[a, b][..if is_shift { 1 } else { 2 }]);
        let result = self.fused(value, width).unwrap_or_else(|| {
            let b = if is_shift { self.clamped(b, u128::BITS, width) } else { self.at(b, width) };
            let a = self.at(a, width);
            self.apply(operation, held.low < 0, a, b)
        });
        let may_wrap =
            matches!(operation, Operation::Wrapping(_) | Operation::Shl | Operation::Div);
        if may_wrap && range == Range::of(ty) { self.wrap(result, ty) } else { result }
    }

    fn overflows(&mut self, op: Arith, a: Value, b: Value) -> Register {
        let ty = self.kernel.ty(a);
        let [a, b] = [a, b].map(|operand| self.at(operand, Width::of(ty)));
        let of_lane = self.apply(Operation::Overflows(op), ty.signed, a, b);
        if ty == ty.native() {
            return of_lane;
        }
        let whole = self.apply(Operation::Wrapping(op), false, a, b);
        let wrapped = self.wrap(whole, ty);
        let fits = self.apply(Operation::Eq, false, whole, wrapped);
        let of_type = self.with_number(Operation::Xor, false, fits, 1);
        self.apply(Operation::Or, false, of_lane, of_type)
    }

    /// One instruction for a wide product of narrow factors, together with what it is added to.
    fn fused(&mut self, value: Value, width: Width) -> Option<Register> {
        let (
            Op::Binary(BinaryOp::Exact(op) | BinaryOp::Wrapping(op), a, b),
            Width::W64 | Width::W128,
        ) = (self.kernel.op(value), width)
        else {
            return None;
        };
        let (rest, (operation, is_signed, factors)) = match op {
            Arith::Mul => (None, self.product(value, width)?),
            Arith::Add => {
                let after = self.product(*b, width).map(|product| (Some(*a), product));
                after.or_else(|| Some((Some(*b), self.product(*a, width)?)))?
            }
            Arith::Sub => return None,
        };
        let mut operands = factors.map(|factor| self.at(factor, Width::ALL[width as usize - 1]));
        operands.sort_by_key(|factor| factor.is_scalar);
        let rest = match rest {
            Some(rest) => self.at(rest, width),
            None => self.constant(0, width),
        };
        let [x, y] = operands;
        (!x.is_scalar).then(|| self.pure(operation, is_signed, width, vec![x, y, rest]))
    }

    /// How a value is an exact product of operands that fit half of this width, if it is.
    fn product(&self, value: Value, width: Width) -> Option<(Operation, bool, [Value; 2])> {
        let Op::Binary(BinaryOp::Exact(Arith::Mul) | BinaryOp::Wrapping(Arith::Mul), a, b) =
            *self.kernel.op(self.uncast(value))
        else {
            return None;
        };
        let (ty, half) = (self.kernel.ty(a), width.bits() / 2);
        if !self.range(a).apply(Arith::Mul, self.range(b)).fits(ty) {
            return None;
        }
        if let Op::Binary(BinaryOp::AbsDiff, x, y) = *self.kernel.op(self.uncast(a))
            && (a, width) == (b, Width::W64)
            && self.range(a).fits(Type::signed(32))
        {
            return Some((Operation::SquaredDistance, false, [x, y]));
        }
        let factors = self.range(a).hull(self.range(b)).narrowest();
        (factors.bits <= half).then_some((Operation::MulAdd, factors.signed, [a, b]))
    }

    /// The value from which this one comes by casts that change no number.
    fn uncast(&self, mut value: Value) -> Value {
        while let Op::Unary(UnaryOp::Cast, from) = *self.kernel.op(value)
            && self.range(from).fits(self.kernel.ty(value))
        {
            value = from;
        }
        value
    }

    /// The offset of a key's slot.
    fn slot(&mut self, key: &[Value], slots: &Slots) -> Register {
        let mut number = None;
        for (&leaf, &(low, count)) in key.iter().zip(&slots.key) {
            let mut within = self.at(leaf, Width::W32);
            if low != 0 {
                within = self.with_number(Operation::Wrapping(Arith::Sub), false, within, low);
            }
            number = Some(number.map_or(within, |number| {
                let base =
                    self.with_number(Operation::Wrapping(Arith::Mul), false, number, count as u128);
                self.apply(Operation::Wrapping(Arith::Add), false, base, within)
            }));
        }
        let number = number.unwrap_or_else(|| self.constant(0, Width::W32));
        // Leaves are in range unless a check has failed, and this holds in any case.
        let number = self.with_number(Operation::Min, false, number, slots.count as u128 - 1);
        match slots.layout.bytes {
            1 => number,
            bytes => {
                self.with_number(Operation::Wrapping(Arith::Mul), false, number, bytes as u128)
            }
        }
    }

    /// A value as it is stored: in its type's native width, without the bits beyond the type.
    fn pattern(&mut self, value: Value) -> Register {
        let ty = self.kernel.ty(value);
        let number = self.at(value, Width::of(ty));
        if self.range(value).low < 0 { self.wrap(number, Type::unsigned(ty.bits)) } else { number }
    }

    fn index(&mut self, value: Value) -> Register {
        self.clamped(value, u32::MAX, Width::W32)
    }

    /// An unsigned value in this width. Any number that it cannot hold becomes `most`.
    fn clamped(&mut self, value: Value, most: u32, width: Width) -> Register {
        if self.needed(value) <= width {
            return self.at(value, width);
        }
        let whole = self.register(value);
        let small = self.with_number(Operation::Min, false, whole, most.into());
        self.convert(small, false, width)
    }

    /// Wraps a lane's number into a type that is no wider.
    fn wrap(&mut self, number: Register, ty: Type) -> Register {
        match u128::from(number.width.bits() - ty.bits) {
            0 => number,
            spare if ty.signed => {
                let high = self.with_number(Operation::Shl, false, number, spare);
                self.with_number(Operation::Shr, true, high, spare)
            }
            _ => self.with_number(Operation::And, false, number, ty.mask()),
        }
    }

    /// The width in which to compute with these values, which must hold a range. If they are all wider
    /// already, narrowing them would cost more than it saves.
    fn width_for(&mut self, range: Range, values: &[Value]) -> Width {
        let columns = values.iter().map(|&value| self.register(value)).filter(|it| !it.is_scalar);
        let present = columns.map(|column| column.width).min().unwrap_or(Width::W64);
        Width::of(range.narrowest()).max(present.min(Width::W64))
    }

    fn needed(&self, value: Value) -> Width {
        Width::of(self.range(value).narrowest())
    }

    fn range(&self, value: Value) -> Range {
        self.ranges[value.index()]
    }

    fn register(&mut self, value: Value) -> Register {
        if let Some(register) = self.values[value.index()] {
            return register;
        }
        let Op::Input(number) = *self.kernel.op(value) else { unreachable!("operands come first") };
        let ty = self.kernel.ty(value);
        let read = self.fresh(Width::of(ty), number >= self.column_inputs, BATCH);
        self.code[BATCH].push(Instruction::Input(number, read));
        let register = self.wrap(read, ty);
        *self.values[value.index()].insert(register)
    }

    /// A value in this width, or its low bits if it does not fit.
    fn at(&mut self, value: Value, width: Width) -> Register {
        let register = self.register(value);
        // Scalars are stored alike whatever their width.
        if register.is_scalar && self.range(value).fits(Type::unsigned(width.bits())) {
            return Register { width, ..register };
        }
        self.convert(register, self.range(value).low < 0, width)
    }

    fn convert(&mut self, from: Register, is_signed: bool, width: Width) -> Register {
        if from.width == width {
            from
        } else {
            self.pure(Operation::Convert, is_signed, width, vec![from])
        }
    }

    fn with_number(
        &mut self,
        operation: Operation,
        is_signed: bool,
        a: Register,
        number: u128,
    ) -> Register {
        let b = self.constant(number, a.width);
        self.apply(operation, is_signed, a, b)
    }

    /// An operation on two registers of one width and of any kind.
    fn apply(
        &mut self,
        operation: Operation,
        is_signed: bool,
        a: Register,
        b: Register,
    ) -> Register {
        use Operation::*;
        let width = match operation {
            Eq | Lt | Overflows(_) => Width::W8,
            FloatBinary(op) if op.compares() => Width::W8,
            _ => a.width,
        };
        let (operation, a, b) = match operation {
            _ if b.is_scalar || !a.is_scalar => (operation, a, b),
            Lt => (Gt, b, a),
            Wrapping(Arith::Sub)
            | Overflows(Arith::Sub)
            | Div
            | Rem
            | Shl
            | Shr
            | FloatBinary(_) => (operation, self.add(Convert, false, (a.width, false), vec![a]), b),
            _ => (operation, b, a),
        };
        self.pure(operation, is_signed, width, vec![a, b])
    }

    /// The result is a scalar if all operands are.
    fn pure(
        &mut self,
        operation: Operation,
        is_signed: bool,
        width: Width,
        operands: Vec<Register>,
    ) -> Register {
        let is_scalar = operands.iter().all(|operand| operand.is_scalar);
        self.add(operation, is_signed, (width, is_scalar), operands)
    }

    fn add(
        &mut self,
        operation: Operation,
        is_signed: bool,
        (width, is_scalar): (Width, bool),
        operands: Vec<Register>,
    ) -> Register {
        let key = (operation, is_signed, width, is_scalar, operands);
        if let Some(&result) = self.known.get(&key) {
            return result;
        }
        let least = if is_scalar { SETUP } else { BATCH };
        let depth = key.4.iter().map(|operand| self.depths[operand.number]).fold(least, usize::max);
        let result = self.fresh(width, is_scalar, depth);
        let step = Step { result, operands: key.4.clone() };
        self.code[depth].push(Instruction::compute(operation, is_signed, step));
        self.known.insert(key, result);
        result
    }

    /// A column with what a register holds at this point.
    fn copied(&mut self, from: Register) -> Register {
        let result = self.fresh(from.width, false, self.depth());
        self.append(copy(result, from));
        result
    }

    fn constant(&mut self, number: u128, width: Width) -> Register {
        let bits = number & Type::unsigned(width.bits()).mask();
        if let Some(&register) = self.constants.get(&(bits, width)) {
            return register;
        }
        let register = self.fresh(width, true, SETUP);
        self.scalars[register.number] = bits;
        *self.constants.entry((bits, width)).or_insert(register)
    }

    fn fresh(&mut self, width: Width, is_scalar: bool, depth: usize) -> Register {
        self.scalars.push(0);
        self.depths.push(depth);
        Register { width, is_scalar, number: self.depths.len() - 1 }
    }

    fn depth(&self) -> usize {
        self.code.len() - 1
    }

    fn append(&mut self, instruction: Instruction) {
        let depth = self.depth();
        self.code[depth].push(instruction);
    }
}

fn copy(result: Register, from: Register) -> Instruction {
    Instruction::compute(Operation::Convert, false, Step { result, operands: vec![from] })
}
