//! Bit-blasting: each operation of the IR as gates. Results are those of the interpreter, even
//! where the IR leaves them unspecified.

use gatefold_ir::{Arith, BinaryOp, Kernel, Op, Type, UnaryOp, Value, float};

use super::Domain;
use super::circuit::{Bit, Circuit, FALSE, TRUE};

/// An integer's bits, the lowest first.
pub(super) type Word = Vec<Bit>;

pub(super) fn constant(pattern: u128, width: usize) -> Word {
    let bit = |at| if pattern.unbounded_shr(at) & 1 == 1 { TRUE } else { FALSE };
    (0..width as u32).map(bit).collect()
}

fn sign(a: &[Bit], signed: bool) -> Bit {
    if signed { a[a.len() - 1] } else { FALSE }
}

fn resize(a: &[Bit], signed: bool, width: usize) -> Word {
    (0..width).map(|at| a.get(at).copied().unwrap_or(sign(a, signed))).collect()
}

fn not(a: &[Bit]) -> Word {
    a.iter().map(|&bit| !bit).collect()
}

impl Circuit {
    /// Adds an integer input, whose value the solver chooses within the domain.
    pub fn word(&mut self, width: u32, domain: Domain) -> Word {
        let middle = self.free();
        let bit = |at| match domain {
            Domain::Small(low) if at >= low => FALSE,
            Domain::SmallBytes(low) if at % 8 >= low => FALSE,
            Domain::NearEnds(low) if at >= low && at < width - 1 => middle,
            _ => self.free(),
        };
        (0..width).map(bit).collect()
    }

    /// Builds a kernel's gates and returns its outputs, or `None` if the circuit grows too large.
    pub fn kernel(&mut self, kernel: &Kernel, inputs: &[Word]) -> Option<Vec<Word>> {
        let mut words: Vec<Word> = Vec::with_capacity(kernel.nodes.len());
        for node in &kernel.nodes {
            let (of, width) = (|value: Value| &words[value.index()][..], node.ty.bits as usize);
            let word = match node.op {
                Op::Input(number) => inputs[number].clone(),
                Op::Const(pattern) => constant(pattern, width),
                ref op
                    if let Some(integers) = float::expansion(op, node.ty, |it| kernel.ty(it)) =>
                {
                    let operands =
                        Vec::from_iter(op.operands().into_iter().map(|it| of(it).to_vec()));
                    self.kernel(&integers, &operands)?.remove(0)
                }
                Op::Unary(op, a) => self.unary(op, kernel.ty(a), of(a), width),
                Op::Binary(op, a, b) => self.binary(op, kernel.ty(a).signed, of(a), of(b)),
                Op::Select(test, a, b) => self.select(of(test)[0], of(a), of(b)),
                Op::Pick(index, ref options) => {
                    self.pick(of(index), &Vec::from_iter(options.iter().copied().map(of)))?
                }
                Op::Load(..) => self.word(node.ty.bits, Domain::Whole),
                _ => unreachable!("a question for the solver has no loops and no effects"),
            };
            words.push(word);
            if self.is_too_large() {
                return None;
            }
        }
        Some(kernel.outputs.iter().map(|output| words[output.index()].clone()).collect())
    }

    fn unary(&mut self, op: UnaryOp, from: Type, a: &[Bit], width: usize) -> Word {
        match op {
            UnaryOp::Float(_) => unreachable!("it has been expanded"),
            UnaryOp::Not => not(a),
            UnaryOp::Cast => resize(a, from.signed, width),
            UnaryOp::CountOnes => {
                let zero = constant(0, Type::U8.bits as usize);
                let count = a.iter().fold(zero.clone(), |count, &bit| self.add(&count, &zero, bit));
                resize(&count, false, width)
            }
            UnaryOp::LeadingZeros => {
                let zeros = |highest: usize| constant((a.len() - highest) as u128, width);
                (1..)
                    .zip(a)
                    .fold(zeros(0), |lower, (at, &bit)| self.select(bit, &zeros(at), &lower))
            }
        }
    }

    fn binary(&mut self, op: BinaryOp, signed: bool, a: &[Bit], b: &[Bit]) -> Word {
        match op {
            BinaryOp::Wrapping(op) | BinaryOp::Exact(op) => self.arith(op, a, b),
            BinaryOp::Overflows(op) => {
                let width = if op == Arith::Mul { 2 * a.len() } else { a.len() + 1 };
                let exact = self.arith(op, &resize(a, signed, width), &resize(b, signed, width));
                vec![!self.equal(&exact, &resize(&exact[..a.len()], signed, width))]
            }
            BinaryOp::Div | BinaryOp::Rem => {
                let [a_sign, b_sign] = [a, b].map(|side| sign(side, signed));
                let (dividend, divisor) = (self.negate_if(a_sign, a), self.negate_if(b_sign, b));
                let (quotient, remainder) = self.divide(&dividend, &divisor);
                let signs_differ = self.xor(a_sign, b_sign);
                let result = match op {
                    BinaryOp::Div => self.negate_if(signs_differ, &quotient),
                    _ => self.negate_if(a_sign, &remainder),
                };
                let is_defined = self.any(b);
                self.select(is_defined, &result, &constant(0, a.len()))
            }
            BinaryOp::AbsDiff => {
                let (less, difference) = (self.less(a, b, signed), self.arith(Arith::Sub, a, b));
                self.negate_if(less, &difference)
            }
            BinaryOp::Float(_) => unreachable!("it has been expanded"),
            BinaryOp::And => self.bitwise(a, b, Circuit::and),
            BinaryOp::Or => self.bitwise(a, b, Circuit::or),
            BinaryOp::Xor => self.bitwise(a, b, Circuit::xor),
            BinaryOp::Shl => {
                let reversed = |word: &[Bit]| Word::from_iter(word.iter().rev().copied());
                reversed(&self.shift_right(&reversed(a), b, FALSE))
            }
            BinaryOp::Shr => self.shift_right(a, b, sign(a, signed)),
            BinaryOp::Eq => vec![self.equal(a, b)],
            BinaryOp::Lt => vec![self.less(a, b, signed)],
            BinaryOp::Min | BinaryOp::Max => {
                let less = self.less(a, b, signed);
                self.select(if op == BinaryOp::Min { less } else { !less }, a, b)
            }
        }
    }

    fn bitwise(&mut self, a: &[Bit], b: &[Bit], gate: impl Fn(&mut Self, Bit, Bit) -> Bit) -> Word {
        a.iter().zip(b).map(|(&a, &b)| gate(self, a, b)).collect()
    }

    fn select(&mut self, test: Bit, a: &[Bit], b: &[Bit]) -> Word {
        self.bitwise(a, b, |circuit, a, b| circuit.mux(test, a, b))
    }

    fn pick(&mut self, index: &[Bit], options: &[&[Bit]]) -> Option<Word> {
        let (last, others) = options.split_last()?;
        let mut picked = last.to_vec();
        let highest = Type::unsigned(index.len() as u32).mask();
        for (at, option) in (0..=highest).zip(others) {
            let is_own = self.equal(index, &constant(at, index.len()));
            picked = self.select(is_own, option, &picked);
            if self.is_too_large() {
                return None;
            }
        }
        Some(picked)
    }

    fn any(&mut self, bits: &[Bit]) -> Bit {
        bits.iter().fold(FALSE, |any, &bit| self.or(any, bit))
    }

    fn equal(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        let differences = self.bitwise(a, b, Circuit::xor);
        !self.any(&differences)
    }

    /// Compares two integers. The highest bit in which they differ decides.
    fn less(&mut self, a: &[Bit], b: &[Bit], signed: bool) -> Bit {
        (0..a.len()).fold(FALSE, |less, at| {
            let (differs, is_sign) = (self.xor(a[at], b[at]), signed && at == a.len() - 1);
            self.mux(differs, if is_sign { a[at] } else { b[at] }, less)
        })
    }

    fn add(&mut self, a: &[Bit], b: &[Bit], mut carry: Bit) -> Word {
        let full_adder = |(&a, &b): (&Bit, &Bit)| {
            let differs = self.xor(a, b);
            let sum = self.xor(differs, carry);
            carry = match (a.min(b), a.max(b)) {
                (FALSE, other) => self.and(other, carry),
                (either, _) => self.mux(differs, carry, either),
            };
            sum
        };
        a.iter().zip(b).map(full_adder).collect()
    }

    fn arith(&mut self, op: Arith, a: &[Bit], b: &[Bit]) -> Word {
        match op {
            Arith::Add => self.add(a, b, FALSE),
            Arith::Sub => self.add(a, &not(b), TRUE),
            Arith::Mul => {
                let mut product = constant(0, a.len());
                for (at, &bit) in b.iter().enumerate().filter(|(_, bit)| **bit != FALSE) {
                    let row = self.select(bit, a, &constant(0, a.len() - at));
                    let sum = self.add(&product[at..], &row, FALSE);
                    product[at..].copy_from_slice(&sum);
                }
                product
            }
        }
    }

    fn negate_if(&mut self, negate: Bit, a: &[Bit]) -> Word {
        let flipped = Word::from_iter(a.iter().map(|&bit| self.xor(bit, negate)));
        self.add(&flipped, &constant(0, a.len()), negate)
    }

    /// Unsigned long division. The remainder is never longer than the divisor or than the bits
    /// brought down so far, which saves most gates where either is short.
    fn divide(&mut self, a: &[Bit], b: &[Bit]) -> (Word, Word) {
        let length =
            |word: &[Bit]| word.iter().rposition(|&bit| bit != FALSE).map_or(0, |at| at + 1);
        let (mut quotient, mut remainder) = (constant(0, a.len()), Word::new());
        for at in (0..length(a)).rev() {
            remainder.insert(0, a[at]);
            let divisor = resize(b, false, remainder.len());
            let is_long = self.any(b.get(remainder.len()..).unwrap_or_default());
            let is_less = self.less(&remainder, &divisor, false);
            quotient[at] = self.and(!is_long, !is_less);
            let reduced = self.arith(Arith::Sub, &remainder, &divisor);
            remainder = self.select(quotient[at], &reduced, &remainder);
            remainder.truncate(length(b));
        }
        (quotient, resize(&remainder, false, a.len()))
    }

    fn shift_right(&mut self, a: &[Bit], amount: &[Bit], fill: Bit) -> Word {
        let mut word = a.to_vec();
        for (power, &bit) in amount.iter().enumerate().filter(|(_, bit)| **bit != FALSE) {
            let step = (1u128 << power).min(a.len() as u128) as usize;
            let shifted = [&word[step..], &vec![fill; step]].concat();
            word = self.select(bit, &shifted, &word);
        }
        word
    }
}
