//! Lowers branches and exits to selections.
//!
//! ```text
//! if c { x = a; return; } x = b;   =>   x = select(c, a, b), and what follows is under `!c`
//! ```

use gatefold_ir::Value;

use super::pattern::Alternative;
use super::{Exit, Frame, Leaves, Variables};
use crate::diagnostic::{Result, error};
use crate::exhaustive;
use crate::hir::{Arm, Expr, Target};
use crate::ty::Ty;

impl Frame<'_, '_> {
    pub(super) fn branch(
        &mut self,
        test: Value,
        then: impl FnOnce(&mut Self) -> Result<Leaves>,
        otherwise: impl FnOnce(&mut Self) -> Result<Leaves>,
    ) -> Result<Leaves> {
        let (before, variables, exits) = (self.active, self.snapshot(), self.exits.len());
        self.active = self.build.and(before, test);
        let then_value = then(self)?;
        let (then_active, then_variables) =
            (self.active, std::mem::replace(&mut self.variables, variables));
        let untrue = self.build.not(test);
        self.active = self.build.and(before, untrue);
        let value = otherwise(self)?;
        let value = self.join(test, then_active, &then_variables, &then_value, value);
        if self.exits.len() == exits {
            self.active = before;
        }
        Ok(value)
    }

    /// Merges another path, which is taken if `active`, into the current one. `test` is true on the
    /// other path and false on this one.
    fn join(
        &mut self,
        test: Value,
        active: Value,
        variables: &Variables,
        other: &[Value],
        current: Leaves,
    ) -> Leaves {
        let test = match (self.build.known(active), self.build.known(self.active)) {
            (Some(0), _) => return current,
            (_, Some(0)) => self.build.truth(true),
            _ => test,
        };
        self.active = self.build.or(self.active, active);
        self.merge(test, variables);
        self.select_all(test, other, &current)
    }

    /// Replaces each variable by its value in `others` where `test` is true.
    pub(super) fn merge(&mut self, test: Value, others: &Variables) {
        for (local, other) in others.iter().enumerate() {
            match (other, self.variables[local].clone()) {
                (Some(other), Some(current)) if *other != current => {
                    let merged = self.select_all(test, other, &current);
                    self.set(local, merged);
                }
                (_, None) => self.variables[local].clone_from(other),
                _ => {}
            }
        }
    }

    pub(super) fn leave(&mut self, target: Target, when: Value, value: Leaves) {
        let variables = self.snapshot();
        self.exits.push(Exit { target, when, variables, value });
    }

    /// Merges the paths that exited to this target back into the current one.
    pub(super) fn merge_exits(&mut self, target: Target, mut value: Leaves) -> Leaves {
        let arriving: Vec<Exit> = self.exits.extract_if(.., |exit| exit.target == target).collect();
        for exit in arriving.iter().rev() {
            value = self.join(exit.when, exit.when, &exit.variables, &exit.value, value);
        }
        value
    }

    pub(super) fn match_arms(&mut self, value: &Expr, arms: &[Arm], result: &Ty) -> Result<Leaves> {
        let (leaves, ty) = (self.expr(value)?, self.ty(value));
        let (mut cases, mut certain) = (Vec::new(), Vec::new());
        for arm in arms {
            let alternatives = self.alternatives(&arm.pattern, &ty, value.span)?;
            if arm.guard.is_none() {
                certain.extend(alternatives.iter().map(|one| one.tests.clone()));
            }
            cases.push((arm, alternatives));
        }
        if !exhaustive::covers(&ty, &certain) {
            return Err(error(value.span, format!("the arms do not cover every `{ty}`"))
                .help("add an arm `_ => ..`"));
        }
        self.first_match(&cases, &leaves, result)
    }

    fn first_match(
        &mut self,
        cases: &[(&Arm, Vec<Alternative>)],
        leaves: &[Value],
        result: &Ty,
    ) -> Result<Leaves> {
        let Some(((arm, alternatives), rest)) = cases.split_first() else {
            return Ok(self.zeros(result));
        };
        let test = match &arm.guard {
            Some(guard) => self.try_guarded(alternatives, leaves, guard)?,
            None => self.try_match(alternatives, leaves),
        };
        if arm.guard.is_none() && rest.is_empty() {
            return self.expr(&arm.body);
        }
        self.branch(
            test,
            |frame| frame.expr(&arm.body),
            |frame| frame.nested(arm.body.span, |frame| frame.first_match(rest, leaves, result)),
        )
    }

    /// As in Rust, the guard is tried for each alternative that matches, until it holds.
    fn try_guarded(
        &mut self,
        alternatives: &[Alternative],
        leaves: &[Value],
        guard: &Expr,
    ) -> Result<Value> {
        let [no, yes] = [false, true].map(|truth| self.build.truth(truth));
        alternatives.chunks(1).try_fold(no, |found, alternative| {
            let attempt = |frame: &mut Self| {
                let matches = frame.try_match(alternative, leaves);
                frame.branch(matches, |frame| frame.expr(guard), |_| Ok(vec![no]))
            };
            Ok(self.branch(found, |_| Ok(vec![yes]), attempt)?[0])
        })
    }
}
