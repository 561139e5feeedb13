//! The ways out of a move: a failure and a `lose` jump to a label, and a fault returns.

use crate::native::lower::Lower;
use crate::native::runtime::Status;
use crate::native::scalar::{Builder, Label, Val};

/// Where a failure and a `lose` go.
pub struct Exits {
    failed: Label,
    lost: Label,
    /// How many checks for a fault were built so far.
    fault_checks: usize,
}

impl Exits {
    pub fn new(code: &mut Builder) -> Self {
        Self { failed: code.label(), lost: code.label(), fault_checks: 0 }
    }

    pub fn failed(&self) -> Label {
        self.failed
    }

    pub fn lost(&self) -> Label {
        self.lost
    }

    pub fn fault_checks(&self) -> usize {
        self.fault_checks
    }

    pub fn redirect_all(&mut self, label: Label) {
        (self.failed, self.lost) = (label, label);
    }

    /// Gives the label that failures went to until now.
    pub fn redirect_failure(&mut self, label: Label) -> Label {
        std::mem::replace(&mut self.failed, label)
    }
}

impl Lower<'_> {
    pub fn leave_if(&mut self, condition: Val, status: Status) {
        let result = self.code.add(self.code.get(self.out), status as i64);
        self.code.return_if(condition, result);
    }

    pub fn fault_if(&mut self, condition: Val) {
        self.exits.fault_checks += usize::from(self.code.known(condition) != Some(0));
        self.leave_if(condition, Status::Fault);
    }

    pub fn fault_unless(&mut self, condition: Val) {
        let fails = self.code.not(condition);
        self.fault_if(fails);
    }

    pub fn fault(&mut self) {
        let always = self.code.constant(1);
        self.fault_if(always);
    }

    pub fn fail_if(&mut self, condition: Val) {
        self.code.jump_if(condition, self.exits.failed());
    }
}
