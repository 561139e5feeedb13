//! Gives a position its [`Appearance`]: first what the palette says, then each `look` in turn.

use std::cell::{Cell as Shared, OnceCell};
use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::appearance::{Appearance, Body, Ground, Label, Mark, Shape, Stroke, between, leap};
use super::palette::{FLOOR, Palette, Rgb, WALL, is_filler, is_ring};

use crate::interpret::look::{self, MAX_WORK, Said, Thing, Trouble, WORK_PER_THING};
use crate::ir::{ExprKind, Scalar};
use crate::workbench::grid::{Cell, Direction};
use crate::{Diagnostic, Piece, Position, Puzzle, printable};

/// The sizes of things for which no look gives one.
const PIECE: u8 = 80;
const MARK: u8 = 60;
const LINE: u8 = 14;
const SPECK: u8 = 16;

pub struct Stylist {
    puzzle: Puzzle,
    palette: Palette,
    /// How many of the looks are applied. One that has run out of work is not tried again.
    affordable: Shared<usize>,
    trouble: OnceCell<Diagnostic>,
}

impl Stylist {
    pub fn new(puzzle: &Puzzle) -> Self {
        Self {
            puzzle: puzzle.clone(),
            palette: Palette::new(puzzle),
            affordable: puzzle.rules().looks.board.len().into(),
            trouble: OnceCell::new(),
        }
    }

    /// A warning of the first look that could not be worked out.
    pub fn trouble(&self) -> Option<&Diagnostic> {
        self.trouble.get()
    }

    pub fn describe(&self, position: &Position) -> Appearance {
        let (game, cols) = (position.game(), position.cols());
        let geometry = game.stage.geometry;
        let mut grounds = vec![Ground::default(); position.rows() * cols];
        for (cell, tile) in geometry.cells().zip(position.world().tiles.iter()) {
            let (row, col) = geometry.pictured(cell);
            grounds[row * cols + col] =
                self.palette.ground(tile.tile(), tile.value as usize).clone();
        }
        let bodies = position.pieces().into_iter().map(|piece| self.body(piece)).collect();
        let appearance = Appearance { cols, grounds, strokes: Vec::new(), bodies };
        let mut draft = Draft { position, appearance, hidden: HashSet::default() };
        let looks = &game.rules.looks.board[..self.affordable.get()];
        let trouble = look::apply(game, position.world(), looks, &mut |said| draft.hear(said));
        self.affordable.set(trouble.exhausted.unwrap_or(looks.len()));
        if let Some(warning) = warning(&self.puzzle, trouble) {
            _ = self.trouble.set(warning);
        }
        draft.finish()
    }

    /// A lone piece is round and one of many is square, unless its glyph is itself a ring.
    fn body(&self, piece: Piece) -> Body {
        let color = self.palette.piece(&piece);
        let glyph = piece.glyph.unwrap_or_else(|| piece.kind.chars().take(1).collect());
        let glyph: Arc<str> = printable(&glyph).into();
        let is_single = self.puzzle.rules().kinds[piece.kind_index].single;
        let is_round = piece.cells.len() == 1 && (is_single || piece.ghost || is_ring(&glyph));
        let is_speck = piece.ghost && is_filler(&glyph);
        let shape = if is_round { Shape::Disc } else { Shape::Square };
        let size = if is_speck { SPECK } else { PIECE };
        Body {
            id: piece.id,
            cells: piece.cells,
            is_ghost: piece.ghost,
            is_veiled: piece.ghost,
            mark: Mark { shape, color, size, toward: None, joins: Vec::new() },
            label: match is_speck || is_ring(&glyph) {
                true => Label::Unneeded,
                false => Label::Glyph(glyph.clone()),
            },
            glyph,
        }
    }
}

/// A warning if a look cannot be worked out in a position. Nothing is drawn.
pub fn trouble_with_looks(puzzle: &Puzzle, position: &Position) -> Option<Diagnostic> {
    let looks = &puzzle.rules().looks.board;
    warning(puzzle, look::apply(position.game(), position.world(), looks, &mut |_| {}))
}

fn warning(puzzle: &Puzzle, trouble: Trouble) -> Option<Diagnostic> {
    let source = puzzle.source();
    if let Some(index) = trouble.exhausted {
        let message = "the looks take too long, so those from this one on are left out";
        let help = format!(
            "the limit is {MAX_WORK} steps for a position, and {WORK_PER_THING} more for each cell and piece"
        );
        let span = puzzle.rules().looks.board[index].span;
        return Some(Diagnostic::warning(message).with_label(source, span, "").with_help(help));
    }
    let fault = trouble.fault?.diagnostic(source);
    let warning = Diagnostic::warning(format!("a look is left out: {}", fault.message()));
    let help = "give it a `where` that passes over this case";
    Some(warning.with_label(source, fault.spans().next()?, "").with_help(help))
}

/// An appearance while the looks are being applied. Its bodies are still in the order of their ids.
struct Draft<'a> {
    position: &'a Position,
    appearance: Appearance,
    /// The ids of pieces.
    hidden: HashSet<usize>,
}

impl Draft<'_> {
    fn hear(&mut self, said: Said) {
        match said.thing {
            Thing::Cell(cell) => self.restyle_cell(cell, &said),
            Thing::Piece(id) => self.restyle_piece(id, &said),
            Thing::Line(ref stops) => self.add_line(stops, &said),
        }
    }

    fn restyle_cell(&mut self, cell: Scalar, said: &Said) {
        let index = self.appearance.index(self.position.game().stage.geometry.pictured(cell));
        let ground = &mut self.appearance.grounds[index];
        if said.look.is_hidden {
            *ground = Ground { is_solid: ground.is_solid, ..Ground::default() };
        }
        match &said.look.shape {
            Some(shape) => {
                // A kind that has a shape needs no tint.
                if ground.is_tinted && matches!(said.look.things.list.kind, ExprKind::Tiles(_)) {
                    (ground.color, ground.is_tinted) = (Some(FLOOR), false);
                }
                let under = ground.color.unwrap_or(FLOOR);
                let color = said.color.unwrap_or(under.mix(under.text(), 0.55));
                let shape = shape.clone();
                ground.marks.push(Mark {
                    shape,
                    color,
                    size: MARK,
                    toward: None,
                    joins: Vec::new(),
                });
            }
            None if said.color.is_some() => (ground.color, ground.is_tinted) = (said.color, false),
            None => {}
        }
        adjust(ground.marks.last_mut(), &mut ground.label, said);
    }

    fn restyle_piece(&mut self, id: usize, said: &Said) {
        let bodies = &mut self.appearance.bodies;
        let Ok(index) = bodies.binary_search_by_key(&id, |body| body.id) else { return };
        let body = &mut bodies[index];
        if said.look.is_hidden {
            self.hidden.insert(id);
        } else if said.color.is_some() || said.look.shape.is_some() {
            self.hidden.remove(&id);
            body.is_veiled = false;
        }
        body.mark.color = said.color.unwrap_or(body.mark.color);
        if let Some(shape) = &said.look.shape {
            body.mark.shape = shape.clone();
        }
        adjust(Some(&mut body.mark), &mut body.label, said);
    }

    fn add_line(&mut self, stops: &[Scalar], said: &Said) {
        let geometry = self.position.game().stage.geometry;
        let place = |stop: Scalar| geometry.contains(stop).then(|| geometry.pictured(stop));
        let (size, color) = (Reverse(said.size.unwrap_or(LINE)), said.color.unwrap_or(WALL));
        let mut add = |from: Cell, by: Direction, leaves: bool| {
            self.appearance.strokes.push(Stroke { size, from, by, leaves, color })
        };
        // A line of one stop is a dot.
        for pair in stops.windows(stops.len().clamp(1, 2)) {
            let (one, other) = (pair[0], pair[pair.len() - 1]);
            for (here, there) in [(one, other), (other, one)] {
                let Some(from) = place(here) else { continue };
                match place(there).map(|to| (to, leap(self.position, from, to))) {
                    Some((_, Some(way))) => add(from, way, true),
                    Some((to, None)) if from <= to => add(from, between(from, to), false),
                    Some(_) => {}
                    None => {
                        let way =
                            Scalar(there.0.saturating_sub(here.0), there.1.saturating_sub(here.1));
                        let is_near = (-1..=1).contains(&way.0) && (-2..=2).contains(&way.1);
                        add(
                            from,
                            if is_near { (way.0 as isize, way.1 as isize) } else { (0, 0) },
                            true,
                        );
                    }
                }
            }
        }
    }

    fn finish(self) -> Appearance {
        let Self { position, mut appearance, hidden } = self;
        let Appearance { cols, grounds, strokes, bodies } = &mut appearance;
        bodies.retain(|body| !hidden.contains(&body.id));
        bodies.sort_unstable_by_key(Body::depth);
        strokes.sort_unstable();
        strokes.dedup();
        let of_pieces = bodies.iter_mut().map(|body| (&mut body.mark, body.cells.clone()));
        join_blobs(of_pieces, position);
        let on_cells = grounds.iter_mut().enumerate().flat_map(|(index, ground)| {
            let cell = (index / *cols, index % *cols);
            ground.marks.iter_mut().map(move |mark| (mark, vec![cell]))
        });
        join_blobs(on_cells, position);
        appearance
    }
}

/// Applies the features that mean the same for cells and pieces.
fn adjust(mark: Option<&mut Mark>, label: &mut Label, said: &Said) {
    if let Some(mark) = mark {
        mark.size = said.size.unwrap_or(mark.size);
        mark.toward = said.toward.map(|Scalar(rows, cols)| (rows, cols)).or(mark.toward);
    }
    match &said.text {
        Some(text) => *label = Label::Given(printable(text).into()),
        None if said.look.shape.is_some() && matches!(label, Label::Glyph(_)) => {
            *label = Label::Unneeded
        }
        None => {}
    }
}

/// Tells each blob where those of its colour lie around it.
fn join_blobs<'a>(marks: impl Iterator<Item = (&'a mut Mark, Vec<Cell>)>, position: &Position) {
    let blobs: Vec<_> = marks.filter(|(mark, _)| mark.shape == Shape::Blob).collect();
    let mut covered = HashMap::<Rgb, HashSet<Cell>>::default();
    for (mark, cells) in &blobs {
        covered.entry(mark.color).or_default().extend(cells);
    }
    let reach = if position.has_hexagons() { 2 } else { 1 };
    for (mark, cells) in blobs {
        let around = cells.iter().flat_map(|&(row, col)| {
            let cols = col.saturating_sub(reach)..=col + reach;
            (row.saturating_sub(1)..=row + 1)
                .flat_map(move |row| cols.clone().map(move |col| (row, col)))
        });
        let joined = around.filter(|cell| covered[&mark.color].contains(cell));
        mark.joins = joined.map(|cell| between(cells[0], cell)).collect();
    }
}
