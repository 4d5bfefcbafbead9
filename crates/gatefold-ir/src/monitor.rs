//! Adds a run-time check that the order of folding does not change a job's result.
//!
//! An accumulator also keeps the two that it was last folded from. When `a + b` meets `c`, the job
//! computes these, and sets a flag unless all agree:
//!
//! ```text
//! (a + b) + c        c + (a + b)        a + (b + c)        (c + a) + b
//! ```
//!
//! Each of these counts every record once, so any difference is one that another run could have
//! produced. The check is part of the `reduce` kernel, and `finalize` tests the flag, so no back
//! end needs to know about it.

use crate::{Builder, Job, Kernel, Op, Site, Type, Unroll, Value};

/// The leaves of a monitored accumulator.
struct Monitored {
    own: Vec<Value>,
    /// The watched leaves of the two accumulators that it was folded from.
    operands: [Vec<Value>; 2],
    /// False for an accumulator that comes straight from `map`, and so has no operands.
    is_folded: Value,
    violated: Value,
}

impl Monitored {
    /// The types of the leaves that follow the accumulator's own.
    fn added_types(job: &Job, watched: &[usize]) -> Vec<Type> {
        [chosen(&job.accumulator, watched).repeat(2), vec![Type::BOOL; 2]].concat()
    }

    fn input(build: &mut Builder, job: &Job, watched: &[usize]) -> Monitored {
        Monitored {
            own: build.inputs(&job.accumulator),
            operands: [(); 2].map(|()| build.inputs(&chosen(&job.accumulator, watched))),
            is_folded: build.input(Type::BOOL),
            violated: build.input(Type::BOOL),
        }
    }

    fn leaves(self) -> Vec<Value> {
        [self.own, self.operands.concat(), vec![self.is_folded, self.violated]].concat()
    }
}

impl Job {
    /// Returns a job that fails at `site` if it finds that the order of folding changes one of the
    /// `watched` leaves of an accumulator. Those leaves must not depend on any others.
    pub fn monitored(&self, watched: &[usize], site: Site) -> Job {
        let added = Monitored::added_types(self, watched);
        Job {
            accumulator: [&self.accumulator[..], &added].concat(),
            map: emit_with_zeros(&self.map, &added),
            reduce: reduce(self, watched),
            finalize: finalize(self, watched, site),
            ..self.clone()
        }
    }
}

fn chosen<T: Copy>(all: &[T], positions: &[usize]) -> Vec<T> {
    positions.iter().map(|&at| all[at]).collect()
}

fn emit_with_zeros(map: &Kernel, added: &[Type]) -> Kernel {
    let mut build = Builder::default();
    let record = build.inputs(&map.inputs);
    build.inline_with(map, &record, Unroll::Short, &mut |build, _, mut op, ty| {
        if let Op::Emit(_, pair) = &mut op {
            pair.extend(added.iter().map(|&ty| build.constant(ty, 0)));
        }
        build.add(op, ty)
    });
    build.finish(Vec::new())
}

fn reduce(job: &Job, watched: &[usize]) -> Kernel {
    let mut build = Builder::default();
    let [x, y] = [(); 2].map(|()| Monitored::input(&mut build, job, watched));
    let own = build.inline(&job.reduce, &[&x.own[..], &y.own].concat(), Unroll::All);
    let [first, second, total] = [&x.own, &y.own, &own].map(|all| chosen(all, watched));

    // `a` and `b` are the first accumulator's operands if it has any, and otherwise the second's.
    let mut either = |of_x: &[Value], of_y: &[Value]| {
        Vec::from_iter(of_x.iter().zip(of_y).map(|(&p, &q)| build.select(x.is_folded, p, q)))
    };
    let [a, b] = [0, 1].map(|side| either(&x.operands[side], &y.operands[side]));
    let c = either(&second, &first);

    let mut fold = |left: &[Value], right: &[Value]| {
        let mut arguments =
            Vec::from_iter(job.reduce.inputs.iter().map(|&ty| build.constant(ty, 0)));
        for (at, &leaf) in watched.iter().enumerate() {
            (arguments[leaf], arguments[job.accumulator.len() + leaf]) = (left[at], right[at]);
        }
        chosen(&build.inline(&job.reduce, &arguments, Unroll::All), watched)
    };
    let (bc, ca) = (fold(&b, &c), fold(&c, &a));
    let others = [fold(&second, &first), fold(&a, &bc), fold(&ca, &b)];
    let [swapped, regrouped, rotated] = others.map(|other| build.differ(&total, &other));

    let (has_three, differs) = (build.or(x.is_folded, y.is_folded), build.or(regrouped, rotated));
    let of_three = build.and(has_three, differs);
    let violated = build.any(&[x.violated, y.violated, swapped, of_three]);
    let folded =
        Monitored { own, operands: [first, second], is_folded: build.truth(true), violated };
    build.finish(folded.leaves())
}

fn finalize(job: &Job, watched: &[usize], site: Site) -> Kernel {
    let mut build = Builder::default();
    let total = Monitored::input(&mut build, job, watched);
    // The job's own checks come first, since after one has failed the leaves mean nothing.
    let value = build.inline(&job.finalize, &total.own, Unroll::All);
    build.add(Op::Check(total.violated, site), Type::BOOL);
    build.finish(value)
}
