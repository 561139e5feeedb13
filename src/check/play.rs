//! Checks the declarations that say how the game is played.

use super::checker::Checker;
use super::problem::ProblemKind;
use super::scope::{Context, Frame, Time};
use super::value::node;
use super::{Checked, Reported};
use crate::diagnostic::Span;
use crate::ir::{ExprKind, Move, Reaction, Trigger, Type};
use crate::syntax::ast::{self, DeclKind};

impl<'a> Checker<'a> {
    pub fn play(&mut self) {
        for decl in self.decls {
            let _ = self.scoped(|checker| checker.play_decl(decl));
        }
    }

    fn play_decl(&mut self, decl: &'a ast::Decl<'a>) -> Checked<()> {
        match &decl.kind {
            DeclKind::Move(play) => {
                let play = self.one_move(play)?;
                self.rules.moves.push(play);
            }
            DeclKind::Reaction(reaction) => {
                let frame = Frame::new(Time::Turn, Context::Reaction);
                let reaction =
                    self.apart(frame, |checker| checker.reaction(reaction, decl.span))?;
                self.rules.reactions.push(reaction);
            }
            DeclKind::Start(block) => {
                let block = self.block(block);
                self.rules.start.extend(block);
            }
            DeclKind::EachTurn(block) => {
                let block = self.block(block);
                self.rules.each_turn.extend(block);
            }
            DeclKind::Win(test) => {
                let test = self.condition(test)?;
                self.rules.wins.push(test);
            }
            DeclKind::Lose(test) => {
                let test = self.condition(test)?;
                self.rules.losses.push(test);
            }
            DeclKind::Limit { most, .. } => {
                self.rules.limit = Some(self.set_up("`limit`", |checker| checker.number(most))?);
            }
            _ => {}
        }
        Ok(())
    }

    fn one_move(&mut self, play: &'a ast::Move<'a>) -> Checked<Move> {
        self.distinct(play.selections.iter().map(|selection| selection.name));
        // Each selection is a loop around the rest.
        self.deeper(play.selections.len(), play.name.span, |checker| {
            let selections = checker.each(&play.selections, Self::select);
            let label = checker.maybe(play.label.as_ref(), Self::text);
            let cost = checker.maybe(play.cost.as_ref(), |checker, cost| {
                checker.note_cost(cost.span);
                checker.number(cost)
            });
            let body = checker.block(&play.body);
            let (name, span) = (play.name.text.to_owned(), play.name.span);
            Ok(Move { name, span, selections: selections?, label: label?, cost: cost?, body })
        })
    }

    fn reaction(&mut self, reaction: &'a ast::Reaction<'a>, span: Span) -> Checked<Reaction> {
        let kinds = self.piece_kinds(reaction.kind);
        if let Some(name) = reaction.piece {
            let local = ExprKind::Local(Reaction::PIECE);
            let piece =
                kinds.clone().map(|kinds| node(local, Type::Piece(kinds), name.span).into());
            self.bind(name, piece.or(Err(Reported)));
        }
        self.frame.scope.context = Context::Elsewhere;
        let place = self.place(&reaction.place);
        self.frame.scope.context = Context::Reaction;
        let body = self.block(&reaction.body);
        let trigger = if reaction.enters { Trigger::Enters } else { Trigger::Leaves };
        Ok(Reaction { span, kinds: kinds?, trigger, place: place?, body })
    }

    /// Records a `cost` or `charge`. The first one rules out a limit in `moves`.
    pub fn note_cost(&mut self, cost: Span) {
        if std::mem::replace(&mut self.rules.has_costs, true) {
            return;
        }
        for decl in self.decls {
            if let DeclKind::Limit { moves: Some(moves), .. } = decl.kind {
                self.report(moves, ProblemKind::LimitInMoves { cost });
            }
        }
    }
}
