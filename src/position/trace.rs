//! What one move runs, and what each statement changes, in words.

use std::sync::Arc;

use super::{Error, Move, Position};
use crate::diagnostic::Span;
use crate::interpret::trace::Moment;
use crate::interpret::{Ending, PieceState, World};
use crate::ir::Type;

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

/// A statement that is under way.
#[derive(Default)]
struct Running {
    span: Span,
    /// That of the steps within it.
    depth: usize,
    is_try: bool,
    /// The span and the id of the latest statement within it that was shown.
    latest: Option<(Span, usize)>,
}

impl Position {
    /// A move that is illegal, or that faults, is traced as far as it goes.
    pub(crate) fn trace(&self, offer: &Move) -> Result<Vec<Step>, Error> {
        let watch = self.watch()?;
        let (trace, ending, decisive) = self.machine(watch.as_ref()).play_traced(&offer.choice);
        let declared = self.puzzle.rules().moves[offer.choice.index].span;
        let mut steps = vec![Step { depth: 0, event: Event::Move(declared) }];
        let mut open = vec![Running::default()];
        let (mut old, mut charged) = (self.clone(), 0);
        for moment in trace.moments {
            let around = open.last_mut().expect("the move itself does not end");
            let depth = around.depth;
            match moment {
                Moment::Run { span, id, is_try } => {
                    // What is written as one statement is shown once for each time that it runs.
                    let is_inner_part =
                        around.span.start <= span.start && span.end <= around.span.end;
                    let is_later_part =
                        around.latest.is_some_and(|(other, first)| other == span && first != id);
                    if !is_inner_part && !is_later_part {
                        steps.push(Step { depth, event: Event::Run(span) });
                        around.latest = Some((span, id));
                    }
                    let span = if is_inner_part { around.span } else { span };
                    open.push(Running {
                        span,
                        depth: depth + usize::from(!is_inner_part),
                        is_try,
                        latest: None,
                    });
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
                    let text = format!(
                        "{}{}",
                        if around.is_try { "undone: " } else { "" },
                        changes.join(", ")
                    );
                    steps.extend(
                        (!changes.is_empty()).then_some(Step { depth, event: Event::Change(text) }),
                    );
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
        let (machine, geometry) = (self.machine(None), &self.stage.geometry);
        let cell = |cell| {
            let mut text = String::new();
            machine.show(cell, &Type::Cell, &mut text);
            text
        };
        let pieces = (0..before.pieces.len().max(after.pieces.len())).filter_map(|at| {
            let (old, new) = (before.pieces.get(at), after.pieces.get(at));
            let kind = &self.puzzle.rules().kinds[old.or(new)?.kind.0];
            let piece = |at| {
                if kind.placeless {
                    kind.name.clone()
                } else {
                    format!("{} {}", kind.name, cell(at))
                }
            };
            let state = |piece: Option<&PieceState>| {
                piece.and_then(|it| Some((it.at?, it.shape, it.value)))
            };
            Some(match (state(old), state(new)) {
                (old, new) if old == new => return None,
                (Some((old, ..)), Some((new, ..))) if old != new => {
                    format!("{} → {}", piece(old), cell(new))
                }
                (Some((at, _, old)), Some((.., new))) if old != new => {
                    format!("{}: value {old} → {new}", piece(at))
                }
                (Some((at, ..)), Some(_)) => format!("{} turned", piece(at)),
                (Some((at, ..)), None) => format!("{} removed", piece(at)),
                (None, new) if old.is_some() => format!("{} put down", piece(new?.0)),
                (None, new) => format!("{} added", piece(new?.0)),
            })
        });
        let tiles =
            (0..before.tiles.len()).filter(|&at| before.tiles[at] != after.tiles[at]).map(|at| {
                let (row, col) = geometry.pictured(geometry.cell(at));
                let [old, new] = [self, new].map(|position| {
                    let tile = position.tile(row, col);
                    match self.puzzle.rules().tiles[tile.kind_index].values.len() {
                        1 => tile.kind.to_owned(),
                        _ => format!("{}({})", tile.kind, tile.value),
                    }
                });
                format!("{} {old} → {new}", cell(geometry.cell(at)))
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
