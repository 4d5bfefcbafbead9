//! Jobs that emit rows, which keep the input's order.
//!
//! Such a job becomes an ordinary one whose keys never repeat. A row's key is its *position*: its
//! record's origin, and its number among that record's rows. So no back end needs to keep any order,
//! as sorting by key restores it.
//!
//! ```text
//! emit(a); emit(b)   =>   emit((input, row, 0), a); emit((input, row, 1), b)
//! ```

use crate::kernel::executions;
use crate::{
    Arith, BinaryOp, Builder, Job, Kernel, Node, Op, Origin, Range, Splitter, Type, UnaryOp,
    Unroll, Value,
};

impl Job {
    /// Makes a job of a `map` that emits rows, and that may take an origin after its record. A row's
    /// leaves are `in_key`, which end the key, and then `in_value`.
    pub fn of_rows(splitter: Splitter, map: &Kernel, in_key: &[Type], in_value: &[Type]) -> Job {
        let mut build = Builder::default();
        let (mut arguments, origin) =
            (build.inputs(&splitter.record()), build.inputs(&Origin::LEAVES));
        let position = match splitter {
            Splitter::Rows(_) | Splitter::TextRows(_) => vec![origin[0], origin[1]],
            Splitter::Words(_) | Splitter::Windows(_) | Splitter::Matches(_) => {
                vec![origin[0], origin[2]]
            }
            _ => origin.clone(),
        };
        arguments.extend(origin);
        let mut key = build.kernel().types(&position);
        let numbered = (map.max_pairs() > 1).then(|| map.with_ordinals());
        key.extend(numbered.is_some().then(|| map.ordinal_type()));
        key.extend(in_key);
        let map = numbered.as_ref().unwrap_or(map);
        build.inline_with(map, &arguments, Unroll::Short, &mut |build, _, mut op, ty| {
            if let Op::Emit(_, row) = &mut op {
                row.splice(..0, position.iter().copied());
            }
            build.add(op, ty)
        });
        Job {
            splitter,
            wants_origin: true,
            tables: Vec::new(),
            local_keys: true,
            key,
            accumulator: in_value.to_vec(),
            map: build.finish(Vec::new()),
            reduce: returning_last(in_value, 2),
            finalize: returning_last(in_value, 1),
        }
    }

    /// Whether `map` uses a record's origin for anything but this many leading leaves of its keys.
    pub fn reads_origin_beyond(&self, position_leaves: usize) -> bool {
        let own = self.splitter.record().len();
        let is_origin = |value: &Value| matches!(*self.map.op(*value), Op::Input(at) if at >= own);
        self.map.nodes.iter().any(|node| match &node.op {
            Op::Emit(_, pair) => pair.iter().skip(position_leaves).any(is_origin),
            op => op.operands().iter().any(is_origin),
        })
    }
}

/// The kernel that takes this many values and returns the last.
fn returning_last(leaves: &[Type], values: usize) -> Kernel {
    let mut build = Builder::default();
    let mut inputs = build.inputs(&leaves.repeat(values));
    build.finish(inputs.split_off(leaves.len() * (values - 1)))
}

/// A loop that is being copied.
struct OpenLoop {
    counter: Value,
    rows_per_trip: u64,
    /// The ordinal of the first row after the loop.
    end: u64,
}

impl Kernel {
    /// The type of the ordinals that [`Kernel::with_ordinals`] adds.
    pub fn ordinal_type(&self) -> Type {
        Range::new(0, self.max_pairs().saturating_sub(1)).narrowest()
    }

    /// The same kernel, but each row that it emits begins with an *ordinal*, which grows from one row
    /// to the next. Rows that are not emitted leave gaps, so that an ordinal depends only on the loops'
    /// counters, and needs no variable.
    pub fn with_ordinals(&self) -> Kernel {
        let mut copy = Kernel { inputs: self.inputs.clone(), ..Kernel::default() };
        let (mut copies, mut open_loops) = (Vec::<Value>::new(), Vec::<OpenLoop>::new());
        let (mut next, ordinal_type) = (0, self.ordinal_type());
        for (at, node) in self.nodes.iter().enumerate() {
            let mut op = node.op.map_operands(|value| copies[value.index()]);
            match &mut op {
                &mut Op::Loop(trips) => {
                    let body = &self.nodes[at + 1..self.loop_end(at).0];
                    let rows_per_trip = executions(body, |op| matches!(op, Op::Emit(..)));
                    let (counter, end) =
                        (Value(copy.nodes.len() as u32), next + rows_per_trip * u64::from(trips));
                    open_loops.push(OpenLoop { counter, rows_per_trip, end });
                }
                Op::EndLoop(_) => next = open_loops.pop().expect("the kernel is valid").end,
                Op::Emit(_, row) => {
                    let ordinal = copy.push_ordinal(next, &open_loops);
                    row.insert(0, copy.push(Op::Unary(UnaryOp::Cast, ordinal), ordinal_type));
                    next += 1;
                }
                _ => {}
            }
            copies.push(copy.push(op, node.ty));
        }
        copy.outputs = self.outputs.iter().map(|value| copies[value.index()]).collect();
        copy.names = self.names.iter().map(|(old, it)| (copies[old.index()], it.clone())).collect();
        copy
    }

    /// Computes a row's ordinal from the one that it has on the first trip of every loop.
    fn push_ordinal(&mut self, first: u64, open_loops: &[OpenLoop]) -> Value {
        let mut push = |op| self.push(op, Type::U32);
        let mut ordinal = push(Op::Const(first.into()));
        for open in open_loops {
            let step = push(Op::Const(open.rows_per_trip.into()));
            let earlier = push(Op::Binary(BinaryOp::Exact(Arith::Mul), open.counter, step));
            ordinal = push(Op::Binary(BinaryOp::Exact(Arith::Add), ordinal, earlier));
        }
        ordinal
    }

    fn push(&mut self, op: Op, ty: Type) -> Value {
        self.nodes.push(Node { op, ty });
        Value(self.nodes.len() as u32 - 1)
    }
}

#[test]
fn ordinals_count_through_nested_loops() {
    let mut build = Builder::default();
    let always = build.truth(true);
    let emit = |build: &mut Builder| build.add(Op::Emit(always, Vec::new()), Type::BOOL);
    emit(&mut build);
    let (outer, _) = build.begin_loop(3, &[]);
    emit(&mut build);
    let (inner, _) = build.begin_loop(5, &[]);
    emit(&mut build);
    emit(&mut build);
    build.end_loop(inner, &[]);
    emit(&mut build);
    build.end_loop(outer, &[]);
    emit(&mut build);
    let (kernel, mut ordinals) = (build.finish(Vec::new()).with_ordinals(), Vec::new());
    kernel.validate().unwrap();
    crate::Interpreter::new(&kernel).run(&[], |row| ordinals.push(row[0])).unwrap();
    assert_eq!(ordinals, Vec::from_iter(0..38));
}
