//! `while` and `loop`. One trip after another is lowered until range analysis shows that no run gets
//! further, which proves the loop's bound.
//!
//! ```text
//! while n > 0 { n /= 10 }   =>   if n > 0 { n /= 10; if n > 0 { n /= 10; if n > 0 { n /= 10 } } }
//! ```
//!
//! Here `n` is a `u8`. The paths that have left the loop are merged only after it, so on the path that
//! stays, `n` is at most 25, then 2, and then 0.

use gatefold_ir::Op;

use super::Frame;
use crate::diagnostic::{Result, Span, error};
use crate::hir::{Expr, Target};
use crate::{advice, limits};

impl Frame<'_, '_> {
    pub(super) fn unrolled_loop(&mut self, depth: usize, body: &Expr, span: Span) -> Result<()> {
        let (active, earlier_exits) = (self.active, self.exits.len());
        let mut trips = 0;
        while self.build.known(self.active) != Some(0) {
            // A loop without a bound must get its own error before the job is found to be too large.
            let is_large = self.program.work > limits::LOWERING_WORK / 2
                || self.build.size() > limits::LOWERED_NODES / 2;
            if trips > limits::WHILE_TRIPS || is_large && trips > 1 {
                let message = format!("this loop is not known to end within {} trips", trips - 1);
                return Err(error(span, message).help(advice::BOUNDED_LOOP));
            }
            self.trip_of_loop(depth, body)?;
            trips += 1;
        }
        self.merge_exits(Target::Break(depth), Vec::new());
        if self.exits.len() == earlier_exits {
            self.active = active;
        }
        Ok(())
    }

    fn trip_of_loop(&mut self, depth: usize, body: &Expr) -> Result<()> {
        let first_node = self.build.kernel().nodes.len();
        self.expr(body)?;
        self.merge_exits(Target::Continue(depth), Vec::new());
        // If every run that finishes this trip has failed a check in it, as when a doubling overflows,
        // then none starts another.
        let finished = self.reached();
        let mut nodes = self.build.kernel().nodes[first_node..].iter();
        if nodes.any(|node| matches!(node.op, Op::Check(failed, _) if failed == finished)) {
            self.active = self.build.truth(false);
        }
        Ok(())
    }
}
