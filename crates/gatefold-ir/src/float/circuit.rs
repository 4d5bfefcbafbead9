//! Writes small integer kernels with Rust's operators, in place of one call of the builder each.

use std::cell::RefCell;
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Not, Shl, Shr, Sub};

use ethnum::I256;

use crate::{Arith, BinaryOp, Builder, Kernel, Op, Type, UnaryOp, Value};

/// Builds the kernel that `body` describes, given its inputs.
pub(super) fn circuit<const N: usize>(
    inputs: [Type; N],
    body: impl for<'a> FnOnce([Wire<'a>; N]) -> Vec<Wire<'a>>,
) -> Kernel {
    let build = RefCell::new(Builder::default());
    let inputs = inputs.map(|ty| Wire { build: &build, value: build.borrow_mut().input(ty) });
    let outputs = body(inputs).iter().map(|wire| wire.value).collect();
    build.into_inner().finish(outputs)
}

/// A value of a kernel under construction. Its arithmetic wraps.
#[derive(Clone, Copy)]
pub(super) struct Wire<'a> {
    build: &'a RefCell<Builder>,
    value: Value,
}

/// A second operand: another wire, or a number that takes the first operand's type.
pub(super) trait Operand<'a> {
    fn beside(self, first: Wire<'a>) -> Wire<'a>;
}

impl<'a> Operand<'a> for Wire<'a> {
    fn beside(self, _: Wire<'a>) -> Wire<'a> {
        self
    }
}

impl<'a, T: Into<I256>> Operand<'a> for T {
    fn beside(self, first: Wire<'a>) -> Wire<'a> {
        first.constant(first.ty(), self)
    }
}

impl<'a> Wire<'a> {
    fn with(self, add: impl FnOnce(&mut Builder) -> Value) -> Wire<'a> {
        Wire { value: add(&mut self.build.borrow_mut()), ..self }
    }

    pub(super) fn ty(self) -> Type {
        self.build.borrow().ty(self.value)
    }

    /// A constant in the same kernel.
    pub(super) fn constant(self, ty: Type, number: impl Into<I256>) -> Wire<'a> {
        self.with(|build| build.constant(ty, number))
    }

    pub(super) fn binary(self, op: BinaryOp, other: impl Operand<'a>) -> Wire<'a> {
        let other = other.beside(self);
        self.with(|build| build.binary(op, self.value, other.value))
    }

    pub(super) fn cast(self, ty: Type) -> Wire<'a> {
        self.with(|build| build.cast(self.value, ty))
    }

    /// Truncates or extends it to an unsigned integer of this width.
    pub(super) fn resize(self, bits: u32) -> Wire<'a> {
        self.cast(Type::unsigned(bits))
    }

    /// The same number in the narrowest type that holds its range.
    pub(super) fn narrowed(self) -> Wire<'a> {
        let ty = self.build.borrow().range(self.value).narrowest();
        self.cast(ty)
    }

    /// This many of its bits, from `offset` up.
    pub(super) fn field(self, offset: u32, bits: u32) -> Wire<'a> {
        self.with(|build| build.extract(self.value, offset, Type::unsigned(bits)))
    }

    /// Its bits, followed by those of an unsigned value.
    pub(super) fn join(self, low: Wire<'a>) -> Wire<'a> {
        let bits = self.ty().bits + low.ty().bits;
        self.resize(bits) << low.ty().bits | low.resize(bits)
    }

    pub(super) fn equals(self, other: impl Operand<'a>) -> Wire<'a> {
        self.binary(BinaryOp::Eq, other)
    }

    pub(super) fn is_below(self, other: impl Operand<'a>) -> Wire<'a> {
        self.binary(BinaryOp::Lt, other)
    }

    pub(super) fn min(self, other: impl Operand<'a>) -> Wire<'a> {
        self.binary(BinaryOp::Min, other)
    }

    pub(super) fn max(self, other: impl Operand<'a>) -> Wire<'a> {
        self.binary(BinaryOp::Max, other)
    }

    /// `replacement` if `test` is true, and otherwise itself.
    pub(super) fn unless(self, test: Wire<'a>, replacement: impl Operand<'a>) -> Wire<'a> {
        let replacement = replacement.beside(self);
        self.with(|build| build.select(test.value, replacement.value, self.value))
    }

    pub(super) fn negated_if(self, test: Wire<'a>) -> Wire<'a> {
        self.unless(test, self.with(|build| build.negate(self.value)))
    }

    pub(super) fn leading_zeros(self) -> Wire<'a> {
        self.with(|build| build.add(Op::Unary(UnaryOp::LeadingZeros, self.value), Type::U32))
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $op:expr;)*) => {$(
        impl<'a, T: Operand<'a>> $name<T> for Wire<'a> {
            type Output = Wire<'a>;

            fn $method(self, other: T) -> Wire<'a> {
                self.binary($op, other)
            }
        }
    )*};
}

operators! {
    Add add BinaryOp::Wrapping(Arith::Add);
    Sub sub BinaryOp::Wrapping(Arith::Sub);
    Mul mul BinaryOp::Wrapping(Arith::Mul);
    BitAnd bitand BinaryOp::And;
    BitOr bitor BinaryOp::Or;
    BitXor bitxor BinaryOp::Xor;
}

macro_rules! shifts {
    ($($name:ident $method:ident;)*) => {$(
        /// The amount must not be negative, but may have any type.
        impl<'a, T: Operand<'a>> $name<T> for Wire<'a> {
            type Output = Wire<'a>;

            fn $method(self, amount: T) -> Wire<'a> {
                let amount = amount.beside(self.constant(Type::U32, 0)).narrowed();
                self.binary(BinaryOp::$name, amount.resize(amount.ty().bits))
            }
        }
    )*};
}

shifts! {
    Shl shl;
    Shr shr;
}

impl<'a> Not for Wire<'a> {
    type Output = Wire<'a>;

    fn not(self) -> Wire<'a> {
        self.with(|build| build.not(self.value))
    }
}
