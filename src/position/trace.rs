//! What one move runs, and what each statement changes, in words.

use std::sync::Arc;

use super::{Error, Move, Position};
use crate::diagnostic::Span;
use crate::interpret::trace::Moment;
use crate::interpret::{Ending, PieceState, World};
use crate::ir::Scalar;

/// The most changes that are listed at once.
const MAX_CHANGES: usize = 12;

/// One line of a trace.
pub struct Step {
    /// How many statements lie around it.
    pub depth: usize,
    pub event: Event,
}

pub enum Event {
    Move(Span),
    Run(Span),
    Change(String),
    Failure,
    /// This condition holds, and so the game is won.
    Win(Span),
    Loss(Span),
    /// The rest is left out.
    Cut,
}

impl Position {
    /// A move that is illegal, or that faults, is traced as far as it goes.
    pub(crate) fn trace(&self, offer: &Move) -> Result<Vec<Step>, Error> {
        let watch = self.watch()?;
        let (trace, ending, decisive) = self.machine(watch.as_ref()).play_traced(&offer.choice);
        let declared = self.puzzle.rules().moves[offer.choice.index].span;
        let mut steps = vec![Step { depth: 0, event: Event::Move(declared) }];
        // For each statement that is under way, whether it is a `try`.
        let mut open = Vec::new();
        let (mut old, mut charged, mut last_let) = (self.clone(), 0, None);
        for moment in trace.moments {
            let depth = open.len();
            match moment {
                Moment::Run { span, is_let, is_try } => {
                    // Arguments and indexes are named by `let`s that have their statement's span.
                    if std::mem::replace(&mut last_let, is_let.then_some(span)) != Some(span) {
                        steps.push(Step { depth, event: Event::Run(span) });
                    }
                    open.push(is_try);
                }
                Moment::End { fails } => {
                    steps.extend(fails.then_some(Step { depth, event: Event::Failure }));
                    open.pop();
                }
                Moment::Change(world, total) => {
                    self.check_limits()?;
                    let new = Self { world: Arc::new(world), ..self.clone() };
                    let mut changes = old.changes(&new);
                    changes
                        .extend((total != charged).then(|| format!("charged {charged} → {total}")));
                    let undone = if open.last() == Some(&true) { "undone: " } else { "" };
                    steps.push(Step {
                        depth,
                        event: Event::Change(undone.to_owned() + &changes.join(", ")),
                    });
                    (old, charged) = (new, total);
                }
            }
        }
        let end =
            decisive.map(if matches!(ending, Ok(Ending::Lost)) { Event::Loss } else { Event::Win });
        let last = trace.is_cut.then_some(Event::Cut).into_iter().chain(end);
        steps.extend(last.map(|event| Step { depth: 0, event }));
        Ok(steps)
    }

    /// Both positions lie within one move, so that each piece has the same index in both.
    fn changes(&self, new: &Self) -> Vec<String> {
        let (before, after): (&World, &World) = (&self.world, &new.world);
        let cell = |Scalar(row, col)| format!("{row}:{col}");
        let pieces = (0..before.pieces.len().max(after.pieces.len())).filter_map(|at| {
            let (old, new) = (before.pieces.get(at), after.pieces.get(at));
            let name = &self.puzzle.rules().kinds[old.or(new)?.kind.0].name;
            let place = |piece: Option<&PieceState>| piece.and_then(|it| Some((it.at?, it.shape)));
            match (place(old), place(new)) {
                (old, new) if old == new => None,
                (Some((old, _)), Some((new, _))) if old == new => {
                    Some(format!("{name} {} reshaped", cell(old)))
                }
                (Some((old, _)), Some((new, _))) => {
                    Some(format!("{name} {} → {}", cell(old), cell(new)))
                }
                (Some((old, _)), None) => Some(format!("{name} {} removed", cell(old))),
                (None, new) => Some(format!("{name} {} added", cell(new?.0))),
            }
        });
        let tiles =
            (0..before.tiles.len()).filter(|&at| before.tiles[at] != after.tiles[at]).map(|at| {
                let (row, col) = (at / self.cols(), at % self.cols());
                let [old, new] = [self, new].map(|position| {
                    let tile = position.tile(row, col);
                    match self.puzzle.rules().tiles[tile.kind_index].values.len() {
                        1 => tile.kind.to_owned(),
                        _ => format!("{}({})", tile.kind, tile.value),
                    }
                });
                format!("{row}:{col} {old} → {new}")
            });
        let same_fields =
            before.pieces.iter().zip(&after.pieces).all(|(old, new)| old.fields == new.fields);
        let values = (before.vars != after.vars || !same_fields)
            .then(|| self.iter_values().zip(new.iter_values()));
        let values = values.into_iter().flatten().filter(|(old, new)| old.1 != new.1);
        let values = values.map(|((name, old), (_, new))| format!("{name} {old} → {new}"));
        let mut changes: Vec<_> = pieces.chain(tiles).chain(values).take(MAX_CHANGES + 1).collect();
        changes.iter_mut().skip(MAX_CHANGES).for_each(|last| *last = "and more".into());
        changes
    }
}
