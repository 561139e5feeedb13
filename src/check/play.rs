//! Checks the declarations that say how the game is played.

use super::build::{alone, fold_of};
use super::checker::Checker;
use super::problem::{Misuse, ProblemKind};
use super::scope::{Context, Frame, Time};
use super::value::node;
use super::{Checked, Reported};
use crate::diagnostic::Span;
use crate::ir::{ExprKind, Fold, Move, Reaction, Selection, Trigger, Type};
use crate::syntax::ast::{self, DeclKind};

impl<'a> Checker<'a> {
    pub fn play(&mut self) {
        for decl in self.decls {
            let _ = self.apart(Frame::default(), |checker| checker.play_decl(decl));
        }
    }

    fn play_decl(&mut self, decl: &'a ast::Decl<'a>) -> Checked<()> {
        match &decl.kind {
            DeclKind::Move(play) => {
                let play = self.one_move(play).and_then(|play| self.measured(play))?;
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
        self.distinct(play.selections.iter().map(|chosen| chosen.selection.name));
        // Each selection is a loop around the rest.
        self.deeper(play.selections.len(), play.name.span, |checker| {
            let (mut selections, mut hidden) = (Vec::new(), Vec::new());
            let are_sound = checker.each(&play.selections, |checker, chosen| {
                match &chosen.each {
                    None => selections.push(checker.select(&chosen.selection)?),
                    Some((key, keys)) => {
                        hidden.push(selections.len());
                        let both = checker.one_for_each(&chosen.selection, *key, keys);
                        if both.is_err() {
                            checker.bind(chosen.selection.name, Err(Reported));
                        }
                        selections.extend(both?);
                    }
                }
                Ok(())
            });
            let label = checker.maybe(play.label.as_ref(), Self::text);
            let cost = checker.maybe(play.cost.as_ref(), Self::move_cost);
            let body = checker.block(&play.body);
            let (name, span) = (play.name.text.to_owned(), play.name.span);
            Ok(Move {
                name,
                span,
                selections: are_sound.map(|_| selections)?,
                hidden,
                label: label?,
                cost: cost?,
                body,
            })
        })
    }

    /// `X[KEY] in LIST for KEY in KEYS`, as a selection that names the keys, and one of a list
    /// that has a choice for each.
    fn one_for_each(
        &mut self,
        each: &'a ast::Selection<'a>,
        key: ast::Name<'a>,
        keys: &'a ast::Selection<'a>,
    ) -> Checked<[Selection; 2]> {
        if key.text != keys.name.text {
            return self.fail(key.span, ProblemKind::Misuse(Misuse::OtherKey));
        }
        self.note_reference(key, keys.name.span);
        let kept = |checker: &mut Self, over: &'a ast::Selection<'a>| {
            checker.scoped(|checker| {
                let over = checker.select(over)?;
                let member = node(
                    ExprKind::Local(over.local),
                    over.list.ty.member().clone(),
                    over.list.span,
                );
                let span = over.list.span;
                Ok(if over.filter.is_some() {
                    fold_of(Fold::Collect, over, alone(member), span)
                } else {
                    over.list
                })
            })
        };
        let list = alone(kept(self, keys)?);
        let (local, members) = self.slot(list.ty.member().clone(), list.span);
        let named = Selection { id: self.next_selection(), local, list, filter: None };
        let options = self.scoped(|checker| {
            let over = checker.selection_of(keys.name, Ok(members.clone()), None)?;
            Ok(fold_of(Fold::Collect, over, alone(kept(checker, each)?), each.list.span))
        })?;
        let choices = self.product(options);
        let chosen = self.selection_of(each.name, choices, None)?;
        self.frame.keyed.push((chosen.local, members));
        Ok([named, chosen])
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
