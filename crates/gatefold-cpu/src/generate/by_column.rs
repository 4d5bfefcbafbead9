//! Writes a kernel to run on a block of records at once, in loops that LLVM turns into vector code.
//!
//! The kernel's own loops go outside. Each stretch between their ends becomes a loop over the block,
//! and the values that outlive it lie in *columns*. What is the same for every record is computed once.
//!
//! ```text
//! for r in records { for c in 0..48 { d = f(r, table[c]) } }   =>
//! for c in 0..48 { t = table[c]; for i in block { d[i] = f(r[i], t) } }
//! ```

use std::collections::{BTreeMap, BTreeSet};

use gatefold_ir::{Arith, BinaryOp, Kernel, Op, Range, Type, UnaryOp, Value, ranges};

use super::by_record::{check, emit};
use super::dots::{self, Dot};
use super::expression::{define, expression, name};
use super::record;
use super::stretch::{Stretch, stretches};
use crate::shape::Shape;

/// The records in a block. Shorter loops were slower, and longer ones leave the nearest cache.
const MAX_RECORDS: usize = 256;
/// Loops run for a multiple of this, so that none needs a scalar remainder.
const MIN_RECORDS: usize = 64;
/// A block's columns lie on the stack, which limits their size.
const MAX_COLUMN_BYTES: usize = 128 << 10;
/// Vector code pays if there are this many operations for each leaf that is loaded or emitted.
const WORK_PER_LEAF: u64 = 4;
/// LLVM takes many seconds to vectorise a kernel with more nodes.
const MAX_NODES: usize = 1 << 12;
/// A pick among more options than this no longer compiles to a few blend instructions.
const MAX_OPTIONS: usize = 16;

/// The loop over all records, unless vector code would gain nothing.
pub(super) fn map(kernel: &Kernel, shape: &Shape) -> Option<String> {
    let mut varies = Vec::new();
    note_varying(kernel, &mut varies);
    let (ranges, (columns, emitted, dots, floats)) = (ranges(kernel), Default::default());
    let is_own_check = |op: &Op| matches!(op, Op::Check(failed, _) if varies[failed.index()]);
    let has_faults = kernel.nodes.iter().any(|node| is_own_check(&node.op));
    let mut writer =
        Writer { kernel, shape, varies, has_faults, ranges, columns, emitted, dots, floats };
    writer.is_worthwhile().then(|| writer.block_loop())?
}

/// Notes for each further node whether its value can differ between records.
pub(super) fn note_varying(kernel: &Kernel, varies: &mut Vec<bool>) {
    for node in &kernel.nodes[varies.len()..] {
        let is_source = matches!(node.op, Op::Input(_) | Op::Carried(_));
        varies.push(is_source || node.op.operands().iter().any(|operand| varies[operand.index()]));
    }
}

struct Writer<'a> {
    kernel: &'a Kernel,
    shape: &'a Shape,
    /// For each value, whether it can differ between records.
    varies: Vec<bool>,
    /// Whether a check can fail for one record alone, so that each keeps its first fault in a column.
    has_faults: bool,
    ranges: Vec<Range>,
    /// The values that a later loop computes with, each with the type of its column.
    columns: BTreeMap<Value, Type>,
    /// The values that are emitted. Each has its own column, as a loop's variable may change first.
    emitted: BTreeMap<Value, Type>,
    dots: BTreeMap<Value, Dot>,
    /// The factors of `dots` that also get a column of floats, because a later loop multiplies them.
    floats: BTreeSet<Value>,
}

impl Writer<'_> {
    /// Whether the kernel can be vectorised, and has enough work for that to pay.
    fn is_worthwhile(&self) -> bool {
        let kernel = self.kernel;
        let is_wide = |value: Value| kernel.ty(value).bits > 64;
        let (mut trips, mut work, mut leaves) = (vec![1u64], 0u64, 0u64);
        for (value, node) in kernel.values() {
            let times = trips[trips.len() - 1];
            match &node.op {
                Op::Loop(own) => trips.push(times.saturating_mul((*own).into())),
                Op::EndLoop(_) => drop(trips.pop()),
                Op::Input(_) => leaves += 1,
                Op::Emit(_, pair) => leaves += times * pair.len() as u64,
                _ if !self.varies[value.index()] => {}
                Op::Unary(UnaryOp::Cast, _) if self.column_type(value).bits <= 64 => {}
                Op::Pick(_, options) if options.len() > MAX_OPTIONS => return false,
                op if is_wide(value) || op.operands().into_iter().any(is_wide) => return false,
                _ => work += times,
            }
        }
        work >= WORK_PER_LEAF * leaves.max(1) && kernel.nodes.len() <= MAX_NODES
    }

    /// The type of a value's column. Narrowing costs an instruction at each use, so only a value that is
    /// too wide for a vector lane is narrowed.
    fn column_type(&self, value: Value) -> Type {
        let (own, narrowest) = (self.kernel.ty(value), self.ranges[value.index()].narrowest());
        if own.bits > 64 && narrowest.bits <= 64 { narrowest.native() } else { own.native() }
    }

    fn block_loop(&mut self) -> Option<String> {
        let stretches = stretches(self.kernel);
        for stretch in &stretches {
            let borrowed = self.borrowed(stretch);
            let varying = stretch.nodes.iter().copied().filter(|it| self.varies[it.index()]);
            let dots = dots::find(self.kernel, &self.ranges, varying);
            let is_computed =
                |it: &Value| !matches!(self.kernel.op(*it), Op::Input(_) | Op::Carried(_));
            let factors = dots.values().flat_map(Dot::factors);
            self.floats.extend(factors.filter(|it| borrowed.contains(it)).filter(is_computed));
            self.dots.extend(dots);
            self.columns
                .extend(Vec::from_iter(borrowed.into_iter().map(|it| (it, self.column_type(it)))));
            let emitted = self.emitted_by(stretch).into_iter().filter(|&it| !self.is_input(it));
            self.emitted.extend(Vec::from_iter(emitted.map(|it| (it, self.column_type(it)))));
        }
        let mut columns: Vec<(String, Type)> = Vec::new();
        columns.extend(self.columns.iter().map(|(value, &ty)| (format!("c{}", value.0), ty)));
        columns.extend(self.emitted.iter().map(|(value, &ty)| (format!("e{}", value.0), ty)));
        columns
            .extend(self.floats.iter().map(|value| (format!("f{}", value.0), Type::unsigned(64))));
        columns.extend(self.has_faults.then(|| ("faults".to_owned(), Type::U32)));
        let record_bytes: usize = columns.iter().map(|(_, ty)| ty.bits as usize / 8).sum();
        let records = (MAX_COLUMN_BYTES / record_bytes.max(1)).min(MAX_RECORDS);
        let records = Some(records - records % MIN_RECORDS).filter(|&it| it > 0)?;

        let mut code = "#[repr(align(64))] struct Column<T>(T);\n".to_owned();
        for (column, ty) in columns {
            code += &format!("let mut {column} = Column([0{ty}; {records}]);\n");
            code += &format!("let {column} = {column}.0.as_mut_ptr();\n");
        }
        code += dots::FMA;
        code += &format!(
            "for first in (0..count).step_by({records}) {{\n\
             let length = (count - first).min({records});\n\
             let padded = (length + {MIN_RECORDS} - 1) & !({MIN_RECORDS} - 1);\n"
        );
        // Inputs are loaded into the block's own columns, which are aligned and padded.
        let inputs = self.columns.keys().filter(|&&value| self.is_input(value));
        let keep = |&value: &Value| self.input(value) + &put("c", value, value);
        code += &self.record_loop(&inputs.map(keep).collect::<String>());
        stretches.iter().for_each(|stretch| code += &self.stretch(stretch));
        if self.has_faults {
            code += "for i in 0..length { let site = *faults.add(i); \
                     if site != 0 { return site; } }\n";
        }
        Some(code + "}")
    }

    fn stretch(&self, stretch: &Stretch) -> String {
        let kernel = self.kernel;
        let (mut code, mut vector, mut emits) = (String::new(), String::new(), String::new());
        vector.extend(self.borrowed(stretch).into_iter().map(|value| self.get("c", value)));
        for &value in &stretch.nodes {
            match (kernel.op(value), self.expression(value)) {
                (&Op::Check(failed, site), _) if !self.has_faults => code += &check(failed, site),
                (&Op::Check(failed, site), _) => {
                    vector += &format!(
                        "*faults.add(i) = if (*faults.add(i) == 0) & ({} != 0) {{ {} }} \
                         else {{ *faults.add(i) }};\n",
                        name(failed),
                        site.0 + 1
                    );
                }
                (Op::Emit(when, pair), _) => emits += &emit(*when, pair),
                (_, Some(expression)) if !self.varies[value.index()] => {
                    code += &define(kernel, value, &expression);
                }
                (_, Some(expression)) => {
                    vector += &define(kernel, value, &expression);
                    vector.extend(self.columns.get(&value).map(|_| put("c", value, value)));
                    if self.floats.contains(&value) {
                        vector += &format!("*f{}.add(i) = {}.to_bits();\n", value.0, float(value));
                    }
                }
                (_, None) => {}
            }
        }
        let (inputs, computed): (Vec<Value>, Vec<Value>) =
            self.emitted_by(stretch).into_iter().partition(|&value| self.is_input(value));
        vector.extend(computed.iter().map(|&value| put("e", value, value)));
        let kept = stretch.assigns.iter().filter(|(to, _)| self.columns.contains_key(to));
        vector.extend(kept.map(|&(variable, value)| put("c", variable, value)));
        if !vector.is_empty() {
            code += &format!("for i in 0..padded {{\n{vector}}}\n");
        }
        if !emits.is_empty() {
            let inputs = inputs.into_iter().map(|value| self.input(value));
            let leaves = inputs.chain(computed.into_iter().map(|value| self.get("e", value)));
            let late = self.leaves(stretch).flat_map(|leaf| self.steps_to(leaf).1);
            let late = BTreeSet::from_iter(late).into_iter().filter_map(|value| {
                Some(define(kernel, value, &expression(kernel, value, self.shape)?))
            });
            let leaves = leaves.chain(late);
            code += &self.record_loop(&(leaves.collect::<String>() + &emits));
        }
        code + &match stretch.end.map(|end| (end, kernel.op(end))) {
            Some((counter, Op::Loop(trips))) => {
                format!("for {} in 0..{trips}u32 {{\n", name(counter))
            }
            Some(_) => "}\n".to_owned(),
            None => String::new(),
        }
    }

    /// A value's expression, which shows LLVM the products whose factors fit 32 bits. It would drop those
    /// casts if it knew the range of a value from outside the loop, so such values are hidden from it.
    fn expression(&self, value: Value) -> Option<String> {
        let (op, ty) = (self.kernel.op(value), self.kernel.ty(value));
        if let Some(dot) = self.dots.get(&value) {
            return Some(dot.expression(ty, |factor| match self.floats.contains(&factor) {
                true => format!("f64::from_bits(*f{}.add(i))", factor.0),
                false => float(factor),
            }));
        }
        let plain = expression(self.kernel, value, self.shape)?;
        Some(match *op {
            Op::Const(_) => plain,
            _ if ty == Type::signed(64) && !self.varies[value.index()] => {
                format!("core::hint::black_box({plain})")
            }
            Op::Binary(BinaryOp::Exact(Arith::Mul) | BinaryOp::Wrapping(Arith::Mul), a, b)
                if ty.bits == 64 =>
            {
                let holds =
                    |half: &Type| [a, b].iter().all(|it| self.ranges[it.index()].fits(*half));
                let Some(half) = [Type::U32, Type::signed(32)].into_iter().find(holds) else {
                    return Some(plain);
                };
                format!(
                    "({} as {half} as {ty}).wrapping_mul({} as {half} as {ty})",
                    name(a),
                    name(b)
                )
            }
            _ => plain,
        })
    }

    /// The varying values that a stretch computes with, but does not compute.
    fn borrowed(&self, stretch: &Stretch) -> BTreeSet<Value> {
        let ops = stretch.nodes.iter().map(|&value| self.kernel.op(value));
        let computing = ops.filter(|op| !matches!(op, Op::Emit(..) | Op::Carried(_)));
        let emitted = self.emitted_by(stretch).into_iter().filter(|&value| !self.is_input(value));
        let assigned = stretch.assigns.iter().map(|&(_, value)| value);
        let is_own = |value: &Value| {
            stretch.nodes.binary_search(value).is_ok()
                && !matches!(self.kernel.op(*value), Op::Input(_) | Op::Carried(_))
        };
        let used = computing.flat_map(Op::operands).chain(emitted).chain(assigned);
        used.filter(|value| self.varies[value.index()] && !is_own(value)).collect()
    }

    /// The varying values that a stretch's emits start from.
    fn emitted_by(&self, stretch: &Stretch) -> BTreeSet<Value> {
        self.leaves(stretch).map(|leaf| self.steps_to(leaf).0).collect()
    }

    /// The varying values that a stretch emits.
    fn leaves(&self, stretch: &Stretch) -> impl Iterator<Item = Value> {
        let ops = stretch.nodes.iter().map(|&value| self.kernel.op(value));
        let leaves = ops.filter(|op| matches!(op, Op::Emit(..))).flat_map(Op::operands);
        leaves.filter(|value| self.varies[value.index()])
    }

    /// The value that an emitted leaf derives from, and the casts and masks between the two. Those run
    /// in the loop that emits, where LLVM can add adjacent fields of a record to a total as one vector.
    fn steps_to(&self, mut leaf: Value) -> (Value, Vec<Value>) {
        let mut steps = Vec::new();
        loop {
            let from = match *self.kernel.op(leaf) {
                Op::Unary(UnaryOp::Cast, from) => from,
                Op::Binary(BinaryOp::And, from, mask) if !self.varies[mask.index()] => from,
                _ => return (leaf, steps),
            };
            steps.push(std::mem::replace(&mut leaf, from));
        }
    }

    fn is_input(&self, value: Value) -> bool {
        matches!(self.kernel.op(value), Op::Input(_))
    }

    fn input(&self, value: Value) -> String {
        let Op::Input(number) = *self.kernel.op(value) else { unreachable!("it is an input") };
        define(self.kernel, value, &record::leaf(self.shape, number))
    }

    fn get(&self, column: &str, value: Value) -> String {
        define(self.kernel, value, &format!("*{column}{}.add(i) as _", value.0))
    }

    fn record_loop(&self, body: &str) -> String {
        format!("for i in 0..length {{\n{}{body}}}\n", record::seek(self.shape, "(first + i)"))
    }
}

/// A factor of a [`Dot`], which has 32 bits at most.
fn float(factor: Value) -> String {
    format!("({} as i32 as f64)", name(factor))
}

fn put(column: &str, owner: Value, value: Value) -> String {
    format!("*{column}{}.add(i) = {} as _;\n", owner.0, name(value))
}
