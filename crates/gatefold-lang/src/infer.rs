//! Type inference by unification. As in Rust, an integer that nothing constrains is an `i32`, and
//! such a float is an `f64`.

use std::cell::Cell;
use std::rc::Rc;

use gatefold_ir::Type;
use gatefold_ir::float::FloatFormat;

use crate::limits;
use crate::ty::Ty;

#[derive(Clone)]
enum State {
    Anything,
    AnyInteger,
    AnyFloat,
    Known(Ty),
}

/// What is known of one function's [`Ty::Unknown`]s.
pub(crate) struct Inference {
    unknowns: Vec<State>,
    /// How many more parts of types inference may visit in the whole job. This is limited because
    /// each line of a job can double a type's size.
    fuel: Rc<Cell<usize>>,
}

impl Inference {
    pub fn new(fuel: Rc<Cell<usize>>) -> Inference {
        Inference { unknowns: Vec::new(), fuel }
    }

    /// Whether [`Inference::current`] has given up on a type, so that the job must be refused.
    pub fn is_exhausted(&self) -> bool {
        self.fuel.get() == 0
    }

    pub fn fresh(&mut self) -> Ty {
        self.unknowns.push(State::Anything);
        Ty::Unknown(self.unknowns.len() - 1)
    }

    pub fn fresh_integer(&mut self) -> Ty {
        self.unknowns.push(State::AnyInteger);
        Ty::Unknown(self.unknowns.len() - 1)
    }

    pub fn fresh_float(&mut self) -> Ty {
        self.unknowns.push(State::AnyFloat);
        Ty::Unknown(self.unknowns.len() - 1)
    }

    /// The type, with as much as is known so far filled in.
    pub fn current(&self, ty: &Ty) -> Ty {
        let share = self.fuel.get().min(limits::TYPE_PARTS);
        let left = Cell::new(share);
        let ty = self.substitute(ty, 0, &left, &|unknown, _| Ty::Unknown(unknown));
        self.fuel.update(|all| if left.get() == 0 { 0 } else { all - share + left.get() });
        ty
    }

    /// The type once checking is over, with defaults for what is still unknown.
    pub fn with_defaults(&self, ty: &Ty) -> Ty {
        self.substitute(ty, 0, &limits::TYPE_PARTS.into(), &|_, state| match state {
            State::AnyInteger => Ty::Int(Type::signed(32)),
            State::AnyFloat => Ty::Float(FloatFormat::Double),
            _ => Ty::unit(),
        })
    }

    fn substitute<'a>(
        &'a self,
        mut ty: &'a Ty,
        depth: usize,
        fuel: &Cell<usize>,
        open: &impl Fn(usize, &State) -> Ty,
    ) -> Ty {
        fuel.update(|left| if depth > limits::TYPE_DEPTH { 0 } else { left.saturating_sub(1) });
        while let Ty::Unknown(unknown) = ty
            && let State::Known(known) = &self.unknowns[*unknown]
        {
            ty = known;
        }
        let part = |ty: &'a Ty| self.substitute(ty, depth + 1, fuel, open);
        let inner = |ty| Rc::new(part(ty));
        match ty {
            _ if fuel.get() == 0 => Ty::unit(),
            Ty::Unknown(unknown) => open(*unknown, &self.unknowns[*unknown]),
            Ty::Array(element, count) => Ty::Array(inner(element), *count),
            Ty::Tuple(fields) => Ty::Tuple(fields.iter().map(part).collect()),
            Ty::Option(payload) => Ty::Option(inner(payload)),
            Ty::Text(length) => Ty::Text(inner(length)),
            Ty::Decimal(places) => Ty::Decimal(inner(places)),
            _ => ty.clone(),
        }
    }

    pub fn is_integer(&self, ty: &Ty) -> bool {
        match self.current(ty) {
            Ty::Unknown(unknown) => matches!(self.unknowns[unknown], State::AnyInteger),
            known => known.integer().is_some(),
        }
    }

    pub fn is_float(&self, ty: &Ty) -> bool {
        match self.current(ty) {
            Ty::Unknown(unknown) => matches!(self.unknowns[unknown], State::AnyFloat),
            known => matches!(known, Ty::Float(_)),
        }
    }

    /// The type as a message shows it.
    pub fn show(&self, ty: &Ty) -> String {
        match self.current(ty) {
            Ty::Unknown(_) if self.is_integer(ty) => "an integer".to_owned(),
            Ty::Unknown(_) if self.is_float(ty) => "a float".to_owned(),
            known => format!("`{known}`"),
        }
    }

    /// Unifies two types, and returns whether that was possible.
    pub fn unify(&mut self, a: &Ty, b: &Ty) -> bool {
        match (&self.current(a), &self.current(b)) {
            (a, b) if a == b => true,
            (Ty::Unknown(x), b @ Ty::Unknown(y)) => {
                self.bind(*x, b) || self.bind(*y, &Ty::Unknown(*x))
            }
            (Ty::Unknown(unknown), other) | (other, Ty::Unknown(unknown)) => {
                self.bind(*unknown, other)
            }
            (Ty::Array(a, m), Ty::Array(b, n)) => m == n && self.unify(a, b),
            (Ty::Option(a), Ty::Option(b))
            | (Ty::Text(a), Ty::Text(b))
            | (Ty::Decimal(a), Ty::Decimal(b)) => self.unify(a, b),
            (Ty::Tuple(a), Ty::Tuple(b)) => {
                a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| self.unify(a, b))
            }
            _ => false,
        }
    }

    fn bind(&mut self, unknown: usize, to: &Ty) -> bool {
        let fits = match self.unknowns[unknown] {
            State::AnyInteger => self.is_integer(to),
            State::AnyFloat => self.is_float(to),
            _ => !mentions(to, unknown),
        };
        if fits {
            self.unknowns[unknown] = State::Known(to.clone());
        }
        fits
    }
}

fn mentions(ty: &Ty, unknown: usize) -> bool {
    match ty {
        Ty::Array(inner, _) | Ty::Option(inner) | Ty::Text(inner) | Ty::Decimal(inner) => {
            mentions(inner, unknown)
        }
        Ty::Tuple(fields) => fields.iter().any(|field| mentions(field, unknown)),
        _ => *ty == Ty::Unknown(unknown),
    }
}
