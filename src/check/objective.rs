//! Checks `minimize`, and says each objective in plain costs.
//!
//! With several objectives, a hidden param tells which of them the costs stand for. A `worst`
//! objective keeps the worst move so far in a hidden var, and charges whatever a move adds to that.

use super::build::*;
use super::checker::Checker;
use super::declare::Meaning;
use super::problem::{Misuse, ProblemKind};
use super::scope::Context;
use super::value::node;
use super::{Checked, Reported};
use crate::diagnostic::Span;
use crate::ir::{
    Expr, ExprKind, Move, Objectives, Output, Param, ParamId, Shown, StmtKind, Type, Var, VarId,
};
use crate::syntax::ast::{self, Name, Operator};

/// The most that one move may add to a `worst` objective.
const MAX_WORST: i64 = u32::MAX as i64;
/// The most objectives of one spec.
const MAX_OBJECTIVES: usize = 8;

pub struct Objective<'a> {
    name: Name<'a>,
    is_worst: bool,
    /// If it is `worst`: the vars for this move's amount so far, and for the greatest of any move.
    vars: Option<[VarId; 2]>,
}

impl<'a> Checker<'a> {
    pub fn declare_objectives(&mut self, objectives: &[ast::Objective<'a>]) {
        self.distinct(objectives.iter().map(|objective| objective.name));
        self.objectives.clear();
        for (place, &ast::Objective { name, is_worst }) in objectives.iter().enumerate() {
            match name.text {
                _ if place == MAX_OBJECTIVES => {
                    self.report(
                        name.span,
                        ProblemKind::Misuse(Misuse::ManyObjectives(MAX_OBJECTIVES)),
                    );
                    break;
                }
                "moves" if is_worst => {
                    _ = self.report(name.span, ProblemKind::Misuse(Misuse::WorstMoves))
                }
                "moves" | "cost" => {}
                _ => self.define(name, Meaning::Objective(place)),
            }
            self.objectives.push(Objective { name, is_worst, vars: None });
        }
    }

    /// Makes the hidden param and vars, after all that are declared.
    pub fn store_objectives(&mut self) {
        let Some(first) = self.objectives.first().map(|first| first.name) else { return };
        if self.objectives.len() > 1 {
            let param = self.hidden_number(first.span);
            self.rules.objectives = Some(Objectives { param, count: self.objectives.len() });
        }
        for objective in self.objectives.iter_mut().filter(|objective| objective.is_worst) {
            let Name { text, span } = objective.name;
            objective.vars = Some([(); 2].map(|()| {
                let (list, first) = (range(0.at(span), MAX_WORST), 0.at(span));
                self.rules.vars.push(Var {
                    name: text.into(),
                    span,
                    indexes: Vec::new(),
                    list,
                    first,
                    shown: Shown::Hidden,
                });
                VarId(self.rules.vars.len() - 1)
            }));
        }
        self.rules.has_costs = first.text == "moves";
        self.note_cost(first.span);
    }

    fn hidden_number(&mut self, span: Span) -> ParamId {
        self.rules.params.push(Param { name: String::new(), default: 0.at(span) });
        ParamId(self.rules.params.len() - 1)
    }

    fn objective(&self, name: &str) -> Option<usize> {
        self.objectives.iter().position(|objective| objective.name.text == name)
    }

    /// Whether the costs stand for an objective.
    fn is_measured(&self, place: usize, span: Span) -> Expr {
        let measured = self
            .rules
            .objectives
            .map_or(0.at(span), |objectives| self.param_value(objectives.param, span));
        eq(measured, place as i64)
    }

    fn charged(&self, place: usize, amount: Expr) -> StmtKind {
        let span = amount.span;
        StmtKind::If(
            self.is_measured(place, span),
            block_of(vec![StmtKind::Charge(amount)], span),
            Vec::new(),
        )
    }

    fn added(&self, place: usize, amount: Expr) -> StmtKind {
        match self.objectives.get(place).and_then(|objective| objective.vars) {
            Some([step, _]) => set(step, add(read(step, amount.span), amount)),
            None => self.charged(place, amount),
        }
    }

    /// The place of `cost` among the objectives, for a spec that has some and makes a cost here.
    fn cost_objective(&mut self, span: Span) -> Checked<usize> {
        self.objective("cost").ok_or_else(|| {
            let minimize = self.objectives[0].name.span;
            self.report(span, ProblemKind::Misuse(Misuse::CostIgnored { minimize }))
        })
    }

    pub fn charge(&mut self, amount: &'a ast::Expr<'a>, span: Span) -> Checked<StmtKind> {
        self.note_cost(span);
        let amount = self.number(amount)?;
        if self.objectives.is_empty() {
            return Ok(StmtKind::Charge(amount));
        }
        self.cost_objective(span).map(|place| self.added(place, amount))
    }

    /// `OBJECTIVE += AMOUNT`, if that is what an assignment is.
    pub fn add_to_objective(
        &mut self,
        target: &'a ast::Expr<'a>,
        operator: Option<Operator>,
        amount: &'a ast::Expr<'a>,
    ) -> Option<Checked<StmtKind>> {
        let ast::ExprKind::Name(name) = target.kind else { return None };
        let (None, Meaning::Objective(place)) =
            (self.frame.scope.get(name.text), self.globals.get(name.text)?.meaning)
        else {
            return None;
        };
        self.note_use(name);
        self.global(name.text);
        Some(match operator {
            Some(Operator::Add) => self.number(amount).map(|amount| self.added(place, amount)),
            _ => self.fail(name.span, ProblemKind::Misuse(Misuse::ObjectiveInPlay)),
        })
    }

    /// A move's `cost`. That of `worst cost` is worked out under `was`, so it can hold no other.
    pub fn move_cost(&mut self, cost: &'a ast::Expr<'a>) -> Checked<Expr> {
        self.note_cost(cost.span);
        let is_worst = self.objective("cost").is_some_and(|place| self.objectives[place].is_worst);
        self.frame.was = is_worst.then_some(cost.span);
        let cost = self.number(cost);
        self.frame.was = None;
        cost
    }

    /// A move that adds to the objectives, among them any that has its name.
    pub fn measured(&mut self, mut play: Move) -> Checked<Move> {
        let span = play.span;
        if self.objectives.is_empty() {
            return Ok(play);
        }
        if let Some(cost) = &play.cost {
            self.cost_objective(cost.span)?;
        }
        let (own, mut cost, mut more) =
            (play.cost.take().unwrap_or(1.at(span)), 0.at(span), Vec::new());
        for (place, objective) in self.objectives.iter().enumerate() {
            match objective.name.text {
                "cost" if objective.is_worst => more.push(self.added(
                    place,
                    node(ExprKind::Was(Box::new(own.clone())), Type::Number, own.span),
                )),
                "cost" => cost = choose(self.is_measured(place, own.span), &own, cost),
                "moves" => cost = choose(self.is_measured(place, span), 1, cost),
                name if name == play.name => more.push(self.added(place, 1.at(span))),
                _ => {}
            }
        }
        if self.objective(&play.name).is_some() {
            self.global(&play.name);
        }
        play.body.extend(block_of(more, span));
        Ok(Move { cost: Some(cost), ..play })
    }

    /// Ends each turn by charging what its move adds to the worst.
    pub fn settle_objectives(&mut self) {
        for (place, objective) in self.objectives.iter().enumerate() {
            let (Some([step, worst]), span) = (objective.vars, objective.name.span) else {
                continue;
            };
            let [this, most] = [step, worst].map(|var| read(var, span));
            let raise = vec![self.charged(place, sub(&this, &most)), set(worst, this.clone())];
            let raise = StmtKind::If(lt(most, this), block_of(raise, span), Vec::new());
            self.rules.each_turn.extend(block_of(vec![raise, set(step, 0.at(span))], span));
            self.rules.start.extend(block_of(vec![set(step, 0.at(span))], span));
        }
    }

    /// What the solution comes to in an objective.
    pub fn total(&mut self, place: usize, span: Span) -> Checked<Expr> {
        if self.open_line.is_none() {
            return self.fail(span, ProblemKind::Misuse(Misuse::ObjectiveInPlay));
        }
        self.may_ask(true, span)?;
        let param = self.hidden_number(span);
        self.open_line.as_mut().ok_or(Reported)?.line.totals.push((param, place));
        Ok(self.param_value(param, span))
    }

    /// `cost`, in an output line or in a question.
    pub fn cost(&mut self, span: Span) -> Checked<Expr> {
        match self.objective("cost") {
            Some(place @ 1..) if self.frame.scope.context == Context::SolvedLine => {
                self.total(place, span)
            }
            _ => Ok(node(ExprKind::Local(Output::COST), Type::Number, span)),
        }
    }
}

fn read(var: VarId, span: Span) -> Expr {
    node(ExprKind::Var(var, Vec::new()), Type::Number, span)
}

fn set(var: VarId, value: Expr) -> StmtKind {
    StmtKind::SetVar { var, indexes: Vec::new(), value }
}
