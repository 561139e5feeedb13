//! What a position looks like, for whoever draws it.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use super::{Move, Position};
use crate::interpret;
use crate::ir::{Glyph, Scalar};
use crate::search::Share;

/// The ground of one cell.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Tile<'a> {
    /// The name of its kind.
    pub kind: &'a str,
    /// That kind's place among the spec's tiles, from 0.
    pub kind_index: usize,
    /// What draws it with no piece on it, if anything does.
    pub glyph: Option<String>,
    /// Its `.value`.
    pub value: i64,
    /// Whether it blocks pieces.
    pub solid: bool,
}

/// A piece that is on the board.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Piece<'a> {
    /// A number that follows it from move to move. Once it is removed, a piece that a later move
    /// adds may get the same.
    pub id: usize,
    /// The name of its kind.
    pub kind: &'a str,
    /// That kind's place among the spec's piece kinds, from 0.
    pub kind_index: usize,
    /// What draws it as it is now, if anything does.
    pub glyph: Option<String>,
    /// Whether it may share cells with other pieces.
    pub ghost: bool,
    /// The rows and columns that it covers, in reading order.
    pub cells: Vec<(usize, usize)>,
}

impl Position {
    /// The board's height: 0 in a puzzle with no board.
    pub fn rows(&self) -> usize {
        self.stage.geometry.rows
    }

    /// The board's width: 0 in a puzzle with no board.
    pub fn cols(&self) -> usize {
        self.stage.geometry.cols
    }

    /// Whether the puzzle has `board thin walls`.
    pub fn has_thin_walls(&self) -> bool {
        self.puzzle.rules().thin_walls
    }

    /// Whether a thin wall stands on one side of a cell. `side` is `(-1, 0)` for the top, and so on.
    pub fn wall(&self, row: usize, col: usize, side: (i64, i64)) -> bool {
        self.stage.has_wall(Scalar(row as i64, col as i64), Scalar(side.0, side.1))
    }

    /// The ground of a cell.
    ///
    /// # Panics
    ///
    /// If the cell is off the board.
    pub fn tile(&self, row: usize, col: usize) -> Tile<'_> {
        let ground = self.world.tiles[self
            .stage
            .geometry
            .index(Scalar(row as i64, col as i64))
            .expect("the cell is on the board")];
        let kind = &self.puzzle.rules().tiles[ground.tile().0];
        let value = kind.values[ground.value as usize];
        let glyph = self.find_glyph(|glyph| {
            glyph.pieces.is_empty() && (glyph.tile, glyph.tile_value) == (ground.tile(), value)
        });
        Tile { kind: &kind.name, kind_index: ground.tile().0, glyph, value, solid: kind.solid }
    }

    /// The pieces on the board, by their ids.
    pub fn pieces(&self) -> Vec<Piece<'_>> {
        let on_board = self.world.pieces.iter().filter(|piece| piece.at.is_some());
        let mut pieces: Vec<_> = on_board
            .map(|piece| {
                let kind = &self.puzzle.rules().kinds[piece.kind.0];
                let cells = piece
                    .cells(&self.stage)
                    .map(|cell| (cell.0 as usize, cell.1 as usize))
                    .collect();
                Piece {
                    id: piece.id,
                    kind: &kind.name,
                    kind_index: piece.kind.0,
                    glyph: self.piece_glyph(piece, None),
                    ghost: kind.ghost,
                    cells,
                }
            })
            .collect();
        pieces.sort_unstable_by_key(|piece| piece.id);
        pieces
    }

    /// The way that each piece takes during one of this position's legal moves: for its id, every
    /// cell that its first cell comes to, in order. One that is removed ends where it was last.
    pub fn routes(&self, offer: &Move) -> BTreeMap<usize, Vec<(usize, usize)>> {
        let mut routes = BTreeMap::<_, Vec<_>>::new();
        let watch = self.share.as_deref().map(Share::watch);
        let mut machine = self.machine(watch.as_ref());
        if Arc::ptr_eq(&offer.offered_in, &self.world)
            && machine.play(&offer.choice, false).inspect_err(|abort| self.note(abort)).is_ok()
        {
            for (index, Scalar(row, col)) in machine.placings() {
                if let Some(piece) = self.world.pieces.get(index) {
                    routes.entry(piece.id).or_default().push((row as usize, col as usize));
                }
            }
        }
        routes.values_mut().for_each(|route| route.reverse());
        routes
    }

    /// What a picture would show in a cell. Where the spec has no glyph for it, that is the first
    /// letter of a kind's name. Where pieces share the cell, one that blocks is shown.
    ///
    /// # Panics
    ///
    /// If the cell is off the board.
    pub fn glyph(&self, row: usize, col: usize) -> String {
        let (tile, kinds) = (self.tile(row, col), &self.puzzle.rules().kinds);
        let here = self
            .world
            .pieces
            .iter()
            .filter(|piece| piece.covers(Scalar(row as i64, col as i64), &self.stage));
        let initial = |name: &str| name.chars().take(1).collect();
        match here.min_by_key(|piece| kinds[piece.kind.0].ghost) {
            Some(piece) => self
                .piece_glyph(piece, Some(&tile))
                .unwrap_or_else(|| initial(&kinds[piece.kind.0].name)),
            None => tile.glyph.unwrap_or_else(|| initial(tile.kind)),
        }
    }

    /// The name and the value of every var, table entry and field, as text.
    pub fn values(&self) -> Vec<(String, String)> {
        self.iter_values().collect()
    }

    /// The [`values`](Self::values) one at a time, since a table may have millions.
    pub fn iter_values(&self) -> impl Iterator<Item = (String, String)> {
        let rules = self.puzzle.rules();
        let machine = Rc::new(self.machine(None));
        let for_labels = machine.clone();
        let show = move |value, list: &crate::ir::Expr| {
            let mut text = String::new();
            machine.show(value, list.ty.member(), &mut text);
            text
        };
        let show_field = show.clone();
        let entries = (rules.vars.iter().zip(&self.stage.vars))
            .flat_map(|(var, setup)| (0..setup.entries).map(move |entry| (var, setup, entry)));
        let vars = entries.map(move |(var, setup, entry)| {
            let (mut name, mut stride) = (var.name.clone(), setup.entries);
            for (list, domain) in var.indexes.iter().zip(&setup.indexes) {
                let len = domain.len() as usize;
                stride /= len;
                name += &format!("[{}]", show(domain.value((entry / stride % len) as u64), list));
            }
            (name, show(setup.domain.value(self.world.vars[setup.first_entry + entry]), &var.list))
        });
        let owners =
            self.world.pieces.iter().enumerate().filter(|(_, piece)| !piece.fields.is_empty());
        vars.chain(owners.flat_map(move |(index, piece)| {
            let kind = &rules.kinds[piece.kind.0];
            let owner = if kind.single { kind.name.clone() } else { for_labels.piece_label(index) };
            let fields =
                kind.fields.iter().zip(&self.stage.kinds[piece.kind.0].fields).zip(&piece.fields);
            let show = show_field.clone();
            fields.map(move |((field, domain), &place)| {
                (format!("{owner}.{}", field.name), show(domain.value(place), &field.list))
            })
        }))
    }

    fn find_glyph(&self, fits: impl Fn(&Glyph) -> bool) -> Option<String> {
        self.puzzle
            .rules()
            .glyphs
            .iter()
            .find(|glyph| fits(glyph))
            .map(|glyph| glyph.symbol.to_string())
    }

    /// The glyph that draws this piece best: on the right tile, with the fields that it has now,
    /// and otherwise as it was drawn.
    fn piece_glyph(&self, piece: &interpret::PieceState, on: Option<&Tile>) -> Option<String> {
        let domains = &self.stage.kinds[piece.kind.0].fields;
        let tile = on.map_or(0, |tile| tile.kind_index);
        let merits = |(index, glyph): (usize, &Glyph)| {
            let drawn = glyph
                .pieces
                .iter()
                .find(|drawn| drawn.kind == piece.kind && drawn.value == piece.value)?;
            // A glyph for the piece on some other tile would draw the wrong ground.
            if on.is_some() && glyph.tile.0 != tile && glyph.tile.0 != 0 {
                return None;
            }
            let given = drawn.fields.iter().zip(domains).zip(&piece.fields);
            let agrees = given.filter_map(|((given, domain), &place)| {
                Some(given.as_ref()?.constant()? == domain.value(place))
            });
            let agreement: i64 = agrees.map(|agrees| if agrees { 1 } else { -1000 }).sum();
            Some((
                agreement >= 0,
                glyph.pieces.len() == 1,
                glyph.tile.0 == tile,
                glyph.tile.0 == 0,
                agreement,
                piece.glyph == Some(index),
                std::cmp::Reverse(index),
            ))
        };
        let glyphs = &self.puzzle.rules().glyphs;
        let (.., best) = glyphs.iter().enumerate().filter_map(merits).max()?;
        Some(glyphs[best.0].symbol.to_string())
    }
}
