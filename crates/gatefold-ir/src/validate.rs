//! Checks that kernels and jobs are well formed. Everything after this may assume that they are.

use crate::float::FloatFormat;
use crate::{
    BinaryOp, Job, Kernel, Layout, Op, PatternShape, Splitter, TableShape, Type, UnaryOp, Value,
    limits,
};

/// Why IR is not well formed.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("invalid IR: {0}")]
pub struct Invalid(String);

fn require(holds: bool, rule: &str) -> Result<(), Invalid> {
    if holds { Ok(()) } else { Err(Invalid(rule.to_owned())) }
}

fn is_type(ty: &Type) -> bool {
    (1..=128).contains(&ty.bits)
}

/// Whether leaves make a row, a key or an accumulator of at most this many bytes.
fn is_item(leaves: &[Type], max_bytes: usize) -> bool {
    leaves.len() <= max_bytes
        && leaves.iter().all(is_type)
        && Layout::packed(leaves).bytes <= max_bytes
}

impl Splitter {
    fn is_valid(&self) -> bool {
        match self {
            Splitter::Words(_) => true,
            Splitter::Rows(leaves) => !leaves.is_empty() && is_item(leaves, limits::ITEM_BYTES),
            Splitter::TextRows(rows) => {
                rows.is_valid() && is_item(&rows.record(), limits::ITEM_BYTES)
            }
            Splitter::Kmers(k) => (1..=limits::KMER_BASES).contains(k),
            Splitter::Windows(bytes) => (1..=limits::WINDOW_BYTES).contains(bytes),
            &Splitter::Matches(PatternShape { width, capacity }) => {
                (1..=limits::WINDOW_BYTES).contains(&width)
                    && (1..=PatternShape::max_capacity(width)).contains(&capacity)
            }
        }
    }
}

impl TableShape {
    /// How many integers count towards its limit. A map's key counts only if it has no value.
    fn integers(&self) -> usize {
        self.capacity.saturating_mul(self.value.len().max(1))
    }

    fn is_valid(&self) -> bool {
        let leaves = self.key.len() + self.value.len();
        self.key.iter().chain(&self.value).all(is_type)
            && self.key.iter().map(|ty| u64::from(ty.bits)).sum::<u64>() <= 128
            && self.capacity > 0
            && self.integers() <= limits::TABLE_LEAVES
            && leaves <= limits::LEAVES
    }
}

impl Job {
    /// Whether its tables are small enough for each task to carry them.
    pub fn can_send_tables(&self) -> bool {
        let integers = self.tables.iter().map(TableShape::integers).fold(0, usize::saturating_add);
        integers <= limits::SENT_TABLE_LEAVES
    }

    /// Checks the three kernels, that their types agree with each other and with the splitter, and
    /// that no limit is exceeded. The job may be untrusted.
    pub fn validate(&self) -> Result<(), Invalid> {
        require(self.splitter.is_valid(), "the splitter's size")?;
        require(self.tables.len() <= limits::TABLES, "the number of tables")?;
        require(self.tables.iter().all(TableShape::is_valid), "the table's size")?;
        let has_table = |patterns: PatternShape| self.tables == [patterns.table()];
        require(self.splitter.patterns().is_none_or(has_table), "the table holds the patterns")?;
        require(is_item(&self.key, limits::ITEM_BYTES), "a key's type")?;
        require(is_item(&self.accumulator, limits::ACCUMULATOR_BYTES), "an accumulator's type")?;
        [&self.map, &self.reduce, &self.finalize].into_iter().try_for_each(Kernel::validate)?;
        require(self.map.max_pairs() <= limits::PAIRS_PER_RECORD, "the pairs of a record")?;
        require(
            self.record_pair_bytes() <= limits::PAIR_BYTES_PER_RECORD,
            "a record's pairs' size",
        )?;
        require(self.map.inputs == self.record(), "map takes a record")?;
        let memories = self.memories();
        for (kernel, memories) in
            [(&self.map, &memories[..]), (&self.reduce, &[]), (&self.finalize, &[])]
        {
            for node in &kernel.nodes {
                require(!node.op.needs_library(), "only finish uses the library of floats")?;
                if let Op::Load(number, _) = node.op {
                    let ty = memories.get(number).map(|memory| memory.ty);
                    require(ty == Some(node.ty), "only map loads, and from the job's table")?;
                }
            }
        }
        let pair = [&self.key[..], &self.accumulator].concat();
        for node in &self.map.nodes {
            if let Op::Emit(_, leaves) = &node.op {
                require(self.map.types(leaves) == pair, "map emits pairs")?;
            }
        }
        require(self.reduce.inputs == self.accumulator.repeat(2), "reduce takes accumulators")?;
        let result = self.reduce.types(&self.reduce.outputs);
        require(result == self.accumulator, "reduce returns an accumulator")?;
        require(self.reduce.sites().next().is_none(), "reduce cannot fault")?;
        require(self.finalize.inputs == self.accumulator, "finalize takes an accumulator")?;
        require(self.reduce.max_pairs() + self.finalize.max_pairs() == 0, "only map emits")
    }
}

impl Kernel {
    /// Checks the scope and type of every operand, and the shape of every loop.
    pub fn validate(&self) -> Result<(), Invalid> {
        require(self.inputs.iter().all(is_type), "an input's type")?;
        let mut scopes = Scopes::default();
        for (value, node) in self.values() {
            require(is_type(&node.ty), "a type has 1 to 128 bits")
                .and_then(|()| scopes.enter(self, value))
                .and_then(|()| require(self.is_well_typed(value), "operand and result types"))
                .map_err(|Invalid(rule)| Invalid(format!("node {}: {rule}", value.0)))?;
        }
        require(scopes.open_loops.is_empty(), "every loop is closed")?;
        require(self.loop_depth() <= limits::LOOP_DEPTH, "the depth of loops")?;
        require(self.steps() <= limits::STEPS, "the operations of a kernel")?;
        require(self.sites().all(|site| site.0 < limits::SITES), "the number of a check")?;
        require(self.outputs.iter().all(|&value| scopes.has(value)), "outputs are in scope")
    }

    fn is_well_typed(&self, value: Value) -> bool {
        let ty = self.ty(value);
        let of = |operand| self.ty(operand);
        match *self.op(value) {
            Op::Input(number) => self.inputs.get(number) == Some(&ty),
            Op::Const(pattern) => pattern <= ty.mask(),
            Op::Unary(UnaryOp::Cast, _) | Op::EndLoop(_) => true,
            Op::Unary(UnaryOp::Not, a) | Op::Carried(a) | Op::Final(a) => of(a) == ty,
            Op::Unary(UnaryOp::CountOnes | UnaryOp::LeadingZeros, _) => ty == Type::U32,
            Op::Unary(UnaryOp::Float(op), a) => op.is_well_typed(of(a), ty),
            Op::Binary(BinaryOp::Float(_), a, _) if FloatFormat::of(of(a)).is_none() => false,
            Op::Binary(BinaryOp::Shl | BinaryOp::Shr, a, b) => of(a) == ty && !of(b).signed,
            Op::Binary(op, a, b) => of(a) == of(b) && op.result(of(a)) == ty,
            Op::Select(test, a, b) => of(test) == Type::BOOL && of(a) == ty && of(b) == ty,
            Op::Pick(index, ref options) => {
                !of(index).signed
                    && (1..=limits::LEAVES).contains(&options.len())
                    && options.iter().all(|&v| of(v) == ty)
            }
            Op::Load(_, index) => !of(index).signed,
            Op::Loop(trips) => trips > 0 && ty == Type::U32,
            Op::Check(when, _) | Op::Emit(when, _) => of(when) == Type::BOOL,
        }
    }
}

#[derive(Default)]
struct Scopes {
    readable: Vec<bool>,
    /// Each open loop's position, and how many variables it has.
    open_loops: Vec<(usize, usize)>,
    /// The variables of the loop that has just closed.
    finished: std::ops::Range<usize>,
}

impl Scopes {
    fn has(&self, value: Value) -> bool {
        self.readable.get(value.index()) == Some(&true)
    }

    fn enter(&mut self, kernel: &Kernel, value: Value) -> Result<(), Invalid> {
        let (at, op) = (value.index(), kernel.op(value));
        if let Op::Final(carried) = op {
            require(self.finished.contains(&carried.index()), "a final value follows its loop")?;
        } else {
            require(op.operands().into_iter().all(|v| self.has(v)), "operands are in scope")?;
            self.finished = 0..0;
        }
        match (op, self.open_loops.last_mut()) {
            (Op::Loop(_), _) => self.open_loops.push((at, 0)),
            (Op::Carried(first), Some((start, count))) if at == *start + *count + 1 => {
                require(first.index() < *start, "a first value comes from outside the loop")?;
                *count += 1;
            }
            (Op::EndLoop(next), Some(&mut (start, count))) => {
                self.finished = start + 1..start + 1 + count;
                let variables = kernel.nodes[self.finished.clone()].iter().map(|node| node.ty);
                require(variables.eq(next.iter().map(|&v| kernel.ty(v))), "next values' types")?;
                self.readable[start..].fill(false);
                self.open_loops.pop();
            }
            (Op::Carried(_) | Op::EndLoop(_), _) => require(false, "this belongs to a loop")?,
            _ => {}
        }
        self.readable.push(!matches!(op, Op::EndLoop(_) | Op::Check(..) | Op::Emit(..)));
        Ok(())
    }
}
