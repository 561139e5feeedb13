//! What names mean in the current code: its locals, its time, and the reaction that it is in.

use super::{Lower, PieceRef, Value};
use crate::ir::Local;
use crate::native::scalar::Reg;

#[derive(Default)]
pub struct Scope {
    locals: Vec<Option<Value>>,
    /// The registers of the temporaries that have begun and not ended.
    pub temporaries: Vec<Reg>,
    in_past: bool,
    /// The piece whose reaction is being built.
    reactor: Option<PieceRef>,
    /// How many reactions are being inlined.
    inline_depth: usize,
}

impl Scope {
    pub fn at_inline_depth(inline_depth: usize) -> Self {
        Self { inline_depth, ..Self::default() }
    }

    pub fn bind(&mut self, local: Local, value: Value) {
        if self.locals.len() <= local.0 {
            self.locals.resize(local.0 + 1, None);
        }
        self.locals[local.0] = Some(value);
    }

    pub fn local(&self, local: Local) -> Value {
        self.locals[local.0].clone().expect("a local is bound before it is read")
    }

    /// Whether the code is under `was`.
    pub fn in_past(&self) -> bool {
        self.in_past
    }

    pub fn reactor(&self) -> PieceRef {
        self.reactor.clone().expect("`stop` is in a reaction")
    }

    pub fn inline_depth(&self) -> usize {
        self.inline_depth
    }
}

impl Lower<'_> {
    /// Builds code that reads the state before the move, as under `was`, or the present one.
    pub fn at_time<T>(&mut self, in_past: bool, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope.in_past, in_past);
        let result = build(self);
        self.scope.in_past = outer;
        result
    }

    /// Ends the temporaries that `build` begins.
    pub fn with_temporaries(&mut self, build: impl FnOnce(&mut Self)) {
        let outer = self.scope.temporaries.len();
        build(self);
        if let Some(&first) = self.scope.temporaries.get(outer) {
            self.code.release(first);
            self.scope.temporaries.truncate(outer);
        }
    }

    /// Builds code that has locals of its own.
    pub fn in_new_scope(&mut self, build: impl FnOnce(&mut Self)) {
        let outer = std::mem::take(&mut self.scope.locals);
        build(self);
        self.scope.locals = outer;
    }

    pub fn in_reaction(&mut self, piece: &PieceRef, depth: usize, build: impl FnOnce(&mut Self)) {
        let reactor = self.scope.reactor.replace(piece.clone());
        let depth = std::mem::replace(&mut self.scope.inline_depth, depth);
        build(self);
        (self.scope.reactor, self.scope.inline_depth) = (reactor, depth);
    }
}
