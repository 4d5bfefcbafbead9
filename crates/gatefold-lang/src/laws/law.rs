//! The two laws that together make every order of folding give one result.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Law {
    Commutative,
    Associative,
}

impl Law {
    pub const BOTH: [Law; 2] = [Law::Commutative, Law::Associative];

    pub fn name(self) -> &'static str {
        match self {
            Law::Commutative => "commutative",
            Law::Associative => "associative",
        }
    }

    /// How many operands the law has.
    pub fn operands(self) -> usize {
        match self {
            Law::Commutative => 2,
            Law::Associative => 3,
        }
    }

    /// Computes the two sides of the law, which must be equal.
    pub fn sides<T>(self, operands: &[T], mut fold: impl FnMut(&T, &T) -> T) -> [T; 2] {
        let (a, b) = (&operands[0], &operands[1]);
        let ab = fold(a, b);
        match self {
            Law::Commutative => [ab, fold(b, a)],
            Law::Associative => {
                let bc = fold(b, &operands[2]);
                [fold(&ab, &operands[2]), fold(a, &bc)]
            }
        }
    }
}
