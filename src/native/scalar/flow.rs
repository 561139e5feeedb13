//! Builds a function from structured control flow and mutable registers.

use foldhash::HashMap;

use super::{Bin, Block, Edge, End, Function, Op, Range, Val};

/// A variable. Where paths that gave it different values meet, it becomes a block's parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reg(usize);

/// A point ahead that code may jump to, until it is bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(usize);

/// The head of a loop.
pub struct Loop {
    block: usize,
    carried: Vec<usize>,
}

/// The first edge out of a block, which waits for its label to be bound, with the registers as they were on it.
struct Arrival {
    from: usize,
    values: Vec<Val>,
}

struct Pending {
    /// Registers that are made after a label do not outlive it.
    regs: usize,
    arrivals: Vec<Arrival>,
}

/// A value that is one constant if a condition holds, and another if not.
#[derive(Clone, Copy)]
pub(super) struct ConstantChoice {
    pub condition: Val,
    pub yes: i64,
    pub no: i64,
}

pub struct Builder {
    pub(super) function: Function,
    /// None where no path leads. What is built there is dropped.
    current: Option<usize>,
    values: Vec<Val>,
    /// What each register may ever hold.
    reg_ranges: Vec<Range>,
    labels: Vec<Pending>,
    /// Each block's immediate dominator and its depth below the entry.
    dominators: Vec<(usize, usize)>,
    /// The blocks that dominate the current one, by depth.
    path: Vec<usize>,
    /// Pure operations that were built, each with its block.
    known: HashMap<Op, (Val, usize)>,
    /// Each with the block from which on its condition is there.
    choices: HashMap<Val, (ConstantChoice, usize)>,
}

impl Builder {
    /// Begins a function, and gives its parameters.
    pub fn new<const N: usize>(params: [Range; N]) -> (Self, [Val; N]) {
        let mut function = Function::default();
        let params = params.map(|range| function.add(Op::Param, range));
        function.blocks.push(Block { params: params.to_vec(), ..Block::default() });
        function.order.push(0);
        let (values, reg_ranges, labels, known, choices) = Default::default();
        (
            Self {
                function,
                current: Some(0),
                values,
                reg_ranges,
                labels,
                dominators: vec![(0, 0)],
                path: vec![0],
                known,
                choices,
            },
            params,
        )
    }

    pub fn finish(self) -> Function {
        assert!(self.current.is_none(), "every path ends in a return");
        assert!(self.labels.iter().all(|label| label.arrivals.is_empty()), "every label is bound");
        self.function
    }

    pub fn is_reachable(&self) -> bool {
        self.current.is_some()
    }

    /// How many instructions were built so far.
    pub fn size(&self) -> usize {
        self.function.nodes.len()
    }

    /// Adds an instruction to the current block.
    pub fn push(&mut self, op: Op, range: Range) -> Val {
        let value = self.function.add(op, range);
        if let Some(block) = self.current {
            self.function.blocks[block].body.push(value);
        }
        value
    }

    /// Adds an instruction whose value depends on its operands alone, unless it is there already.
    pub(super) fn pure(&mut self, op: Op, range: Range) -> Val {
        self.remembered(op.clone(), op, range)
    }

    /// Adds an instruction, unless one was added under the same key.
    pub(super) fn remembered(&mut self, mut key: Op, op: Op, range: Range) -> Val {
        if let Some(value) = range.value() {
            return self.constant(value);
        }
        // A narrower range for an operand does not make it another operation.
        key.operands_mut().for_each(|operand| *operand = self.original(*operand));
        if let Some(&(value, block)) = self.known.get(&key)
            && self.is_on_path(block)
            && (!matches!(op, Op::Same(_)) || self.range(value).is_within(range))
        {
            return self.assume(value, range);
        }
        let value = self.push(op, range);
        self.known.extend(self.current.map(|block| (key, (value, block))));
        value
    }

    fn is_on_path(&self, block: usize) -> bool {
        self.path.get(self.dominators[block].1) == Some(&block)
    }

    pub(super) fn choice(&self, value: Val) -> Option<ConstantChoice> {
        self.choices
            .get(&value)
            .filter(|(_, block)| self.is_on_path(*block))
            .map(|&(choice, _)| choice)
    }

    pub(super) fn note_choice(&mut self, value: Val, choice: ConstantChoice) {
        self.choices.extend(self.current.map(|block| (value, (choice, block))));
    }

    pub fn original(&self, value: Val) -> Val {
        self.function.original(value)
    }

    pub fn constant(&mut self, value: i64) -> Val {
        let function = &mut self.function;
        self.known
            .entry(Op::Const(value))
            .or_insert_with(|| (function.add(Op::Const(value), Range::exactly(value)), 0))
            .0
    }

    /// A register that lasts until [`Self::release`] is given it or an earlier one.
    pub fn reg(&mut self, first: impl super::fold::Operand, range: Range) -> Reg {
        let first = first.value(self);
        self.values.push(first);
        self.reg_ranges.push(range);
        Reg(self.values.len() - 1)
    }

    /// Ends a register and all later ones, and gives its last value.
    pub fn release(&mut self, reg: Reg) -> Val {
        let value = self.get(reg);
        self.values.truncate(reg.0);
        self.reg_ranges.truncate(reg.0);
        value
    }

    pub fn get(&self, reg: Reg) -> Val {
        self.values[reg.0]
    }

    pub fn set(&mut self, reg: Reg, value: impl super::fold::Operand) {
        self.values[reg.0] = value.value(self);
    }

    /// Sets some bits of a register.
    pub fn or_into(&mut self, reg: Reg, bits: Val) {
        let value = self.or(self.get(reg), bits);
        self.set(reg, value);
    }

    pub fn reg_range(&self, reg: Reg) -> Range {
        self.reg_ranges[reg.0]
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(Pending { regs: self.values.len(), arrivals: Vec::new() });
        Label(self.labels.len() - 1)
    }

    pub fn jump(&mut self, label: Label) {
        if let Some(from) = self.current.take() {
            self.function.blocks[from].end = End::Jump(Edge { to: usize::MAX, args: Vec::new() });
            self.arrive(label, from);
        }
    }

    pub fn jump_if(&mut self, condition: Val, label: Label) {
        match (self.range(condition).value(), self.current) {
            (Some(0), _) | (_, None) => {}
            (Some(_), _) => self.jump(label),
            (None, Some(from)) => {
                let next = self.begin_block(from);
                self.function.blocks[from].end = End::Branch(
                    condition,
                    [usize::MAX, next].map(|to| Edge { to, args: Vec::new() }),
                );
                self.arrive(label, from);
                self.learn(condition, false, next);
            }
        }
    }

    /// Notes that, from a block on, a truth is what it is if it is built again.
    fn learn(&mut self, truth: Val, holds: bool, block: usize) {
        let Op::Binary(op, a, b) = *self.function.op(truth) else { return };
        let opposite = match (op, holds) {
            (Bin::Or, false) | (Bin::And, true)
                if [a, b].iter().all(|&side| self.range(side).is_within(Range::TRUTH)) =>
            {
                return [a, b].into_iter().for_each(|side| self.learn(side, holds, block));
            }
            (Bin::Xor, _) if self.known(b) == Some(1) => return self.learn(a, !holds, block),
            (Bin::Eq, _) => Bin::Ne,
            (Bin::Ne, _) => Bin::Eq,
            _ => return,
        };
        for (op, holds) in [(op, holds), (opposite, !holds)] {
            let value = self.constant(holds.into());
            self.known.insert(Op::Binary(op, self.original(a), self.original(b)), (value, block));
        }
    }

    pub fn jump_unless(&mut self, condition: Val, label: Label) {
        let fails = self.not(condition);
        self.jump_if(fails, label);
    }

    fn arrive(&mut self, label: Label, from: usize) {
        let pending = &mut self.labels[label.0];
        pending.arrivals.push(Arrival { from, values: self.values[..pending.regs].to_vec() });
    }

    /// Goes on at a label. The current path, if there is one, leads there too.
    pub fn bind(&mut self, label: Label) {
        if self.labels[label.0].arrivals.is_empty() {
            return;
        }
        self.jump(label);
        let arrivals = std::mem::take(&mut self.labels[label.0].arrivals);
        let dominator =
            arrivals.iter().map(|arrival| arrival.from).reduce(|a, b| self.common_dominator(a, b));
        let block = self.begin_block(dominator.expect("there is an arrival"));
        let mut differing = Vec::new();
        for reg in 0..self.labels[label.0].regs {
            let values = || arrivals.iter().map(|arrival| arrival.values[reg]);
            self.values[reg] = arrivals[0].values[reg];
            if values().any(|value| value != self.values[reg]) {
                let range = values()
                    .map(|value| self.range(value))
                    .reduce(Range::union)
                    .expect("there is an arrival");
                self.values[reg] = self.add_param(block, range);
                differing.push(reg);
            }
        }
        for Arrival { from, values } in arrivals {
            self.function.blocks[from].end.edges_mut()[0] =
                Edge { to: block, args: differing.iter().map(|&reg| values[reg]).collect() };
        }
    }

    /// Begins a loop, whose every pass begins with the registers in `steady` as they are now.
    pub fn begin_loop(&mut self, steady: &[Reg]) -> Option<Loop> {
        let from = self.current?;
        let carried: Vec<_> =
            (0..self.values.len()).filter(|&reg| !steady.contains(&Reg(reg))).collect();
        let block = self.begin_block(from);
        self.function.blocks[from].end = End::Jump(Edge {
            to: block,
            args: carried.iter().map(|&reg| self.values[reg]).collect(),
        });
        for &reg in &carried {
            self.values[reg] = self.add_param(block, self.reg_ranges[reg]);
        }
        Some(Loop { block, carried })
    }

    /// Goes back to the head of a loop.
    pub fn repeat(&mut self, head: Option<Loop>) {
        if let (Some(from), Some(Loop { block, carried })) = (self.current.take(), head) {
            self.function.blocks[from].end = End::Jump(Edge {
                to: block,
                args: carried.iter().map(|&reg| self.values[reg]).collect(),
            });
        }
    }

    pub fn finish_with(&mut self, value: Val) {
        if let Some(from) = self.current.take() {
            self.function.blocks[from].end = End::Return(value);
        }
    }

    pub fn return_if(&mut self, condition: Val, value: Val) {
        match self.range(condition).value() {
            Some(0) => {}
            Some(_) => self.finish_with(value),
            None => _ = self.push(Op::ReturnIf(condition, value), Range::ANY),
        }
    }

    fn add_param(&mut self, block: usize, range: Range) -> Val {
        let param = self.function.add(Op::Param, range);
        self.function.blocks[block].params.push(param);
        param
    }

    fn begin_block(&mut self, dominator: usize) -> usize {
        let block = self.function.blocks.len();
        self.function.blocks.push(Block::default());
        self.function.order.push(block);
        self.dominators.push((dominator, self.dominators[dominator].1 + 1));
        self.current = Some(block);
        self.path.resize(self.dominators[block].1 + 1, usize::MAX);
        let mut above = block;
        while std::mem::replace(&mut self.path[self.dominators[above].1], above) != above {
            above = self.dominators[above].0;
        }
        block
    }

    fn common_dominator(&self, mut a: usize, mut b: usize) -> usize {
        while a != b {
            let later = if a > b { &mut a } else { &mut b };
            *later = self.dominators[*later].0;
        }
        a
    }
}
