//! The loops of the operations on floats. A lane of 32 or 64 bits holds a float's pattern.

use gatefold_ir::float::{FloatBinary, FloatBits, FloatUnary};

use super::kernels::{Kernel, binary, kernel, unary};
use super::registers::{Width, with_lane};

/// Evaluates `$body` with the types of a float of this width and of its pattern.
macro_rules! with_float {
    ($width:expr, $bits:ident $(, $float:ident)? => $body:expr) => {
        match $width {
            Width::W32 => { type $bits = u32; $(type $float = f32;)? $body }
            _ => { type $bits = u64; $(type $float = f64;)? $body }
        }
    };
}

/// `is_signed` applies to the integer side of a conversion.
pub(super) fn unary_kernel(op: FloatUnary, is_signed: bool, from: Width, to: Width) -> Kernel {
    use FloatUnary::*;
    match op {
        FromInt => with_float!(to, B, F => with_lane!(from, U, S => match is_signed {
            true => kernel!(|a: U| B::of_float(a as S as F)),
            false => kernel!(|a: U| B::of_float(a as F)),
        })),
        ToInt => with_float!(from, B, F => with_lane!(to, U, S => match is_signed {
            true => kernel!(|a: B| F::from_bits(a) as S as U),
            false => kernel!(|a: B| F::from_bits(a) as U),
        })),
        Resize if to == Width::W32 => kernel!(|a: u64| u32::of_float(f64::from_bits(a) as f32)),
        Resize => kernel!(|a: u32| u64::of_float(f32::from_bits(a).into())),
        _ => with_float!(from, B => match op {
            Sqrt => kernel!(|a: B| a.unary(Sqrt)),
            Floor => kernel!(|a: B| a.unary(Floor)),
            Ceil => kernel!(|a: B| a.unary(Ceil)),
            Round => kernel!(|a: B| a.unary(Round)),
            Trunc => kernel!(|a: B| a.unary(Trunc)),
            _ => unreachable!("only `finish` has {op:?}"),
        }),
    }
}

pub(super) fn binary_kernel(op: FloatBinary, width: Width) -> Kernel {
    use FloatBinary::*;
    with_float!(width, B => match op {
        Add => kernel!(|a: B, b| a.binary(Add, b)),
        Sub => kernel!(|a: B, b| a.binary(Sub, b)),
        Mul => kernel!(|a: B, b| a.binary(Mul, b)),
        Div => kernel!(|a: B, b| a.binary(Div, b)),
        Less => kernel!(|a: B, b| a.binary(Less, b) as u8),
        Equal => kernel!(|a: B, b| a.binary(Equal, b) as u8),
        Min => kernel!(|a: B, b| a.binary(Min, b)),
        Max => kernel!(|a: B, b| a.binary(Max, b)),
        _ => unreachable!("only `finish` has {op:?}"),
    })
}
