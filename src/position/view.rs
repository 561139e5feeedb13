//! What a position looks like, for whoever draws it.

use std::collections::BTreeMap;

use std::sync::Arc;

use super::{Move, Position};
use crate::interpret;
use crate::ir::{Expr, FieldId, Glyph, KindId, Lattice, Scalar, Shown, VarId};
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
    /// Its `.value`.
    pub value: i64,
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

    /// The board's width: 0 in a puzzle with no board. Layers stand side by side, a column apart.
    pub fn cols(&self) -> usize {
        self.stage.geometry.picture_size().1
    }

    /// Whether the puzzle has `board hex`.
    pub fn has_hexagons(&self) -> bool {
        self.stage.geometry.lattice == Lattice::Hex
    }

    /// Whether a row and a column are a cell, and not a gap between hexagons or layers.
    pub fn is_cell(&self, row: usize, col: usize) -> bool {
        self.stage.geometry.contains(self.stage.geometry.in_picture(row, col))
    }

    /// Whether the puzzle has `board thin walls`.
    pub fn has_thin_walls(&self) -> bool {
        self.puzzle.rules().thin_walls
    }

    /// Whether a thin wall stands on one side of a cell. `side` is `(-1, 0)` for the top, and so on.
    pub fn wall(&self, row: usize, col: usize, side: (i64, i64)) -> bool {
        self.stage.has_wall(Scalar(row as i64, col as i64), Scalar(side.0, side.1))
    }

    /// The ground of a cell. A gap between cells is solid, and its kind has no name.
    ///
    /// # Panics
    ///
    /// If the cell is off the board.
    pub fn tile(&self, row: usize, col: usize) -> Tile<'_> {
        assert!(row < self.rows() && col < self.cols(), "the cell is on the board");
        let Some(index) = self.stage.geometry.index(self.stage.geometry.in_picture(row, col))
        else {
            let glyph = Some(if self.has_hexagons() { " " } else { "|" }.to_owned());
            return Tile { kind: "", kind_index: 0, glyph, value: 0, solid: true };
        };
        let ground = self.world.tiles[index];
        let kind = &self.puzzle.rules().tiles[ground.tile().0];
        let value = kind.values[ground.value as usize];
        let glyph = self.find_glyph(|glyph| {
            glyph.pieces.is_empty() && (glyph.tile, glyph.tile_value) == (ground.tile(), value)
        });
        Tile { kind: &kind.name, kind_index: ground.tile().0, glyph, value, solid: kind.solid }
    }

    /// The pieces on the board, by their ids.
    pub fn pieces(&self) -> Vec<Piece<'_>> {
        let mut pieces: Vec<_> = self
            .on_board()
            .map(|piece| {
                let kind = &self.puzzle.rules().kinds[piece.kind.0];
                let cells = piece
                    .cells(&self.stage)
                    .map(|cell| self.stage.geometry.pictured(cell))
                    .collect();
                Piece {
                    id: piece.id,
                    kind: &kind.name,
                    kind_index: piece.kind.0,
                    glyph: self.piece_glyph(piece, None),
                    value: piece.value,
                    ghost: kind.ghost,
                    cells,
                }
            })
            .collect();
        pieces.sort_unstable_by_key(|piece| piece.id);
        pieces
    }

    fn on_board(&self) -> impl Iterator<Item = &interpret::PieceState> {
        self.world.pieces.iter().filter(|piece| {
            piece.at.is_some() && !self.puzzle.rules().kinds[piece.kind.0].placeless
        })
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
            for (index, cell) in machine.placings() {
                if let Some(piece) = self.world.pieces.get(index) {
                    routes.entry(piece.id).or_default().push(self.stage.geometry.pictured(cell));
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
        let cell = self.stage.geometry.in_picture(row, col);
        let here = self.on_board().filter(|piece| piece.covers(cell, &self.stage));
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
        self.values_but(&[], &[])
    }

    /// Those that no `look` hides.
    #[doc(hidden)]
    pub fn shown_values(&self) -> impl Iterator<Item = (String, String)> {
        let looks = &self.puzzle.rules().looks;
        self.values_but(&looks.hidden_vars, &looks.hidden_fields)
    }

    /// Whether the values are what there is to see: there is no board, or some pieces are not on it.
    pub(crate) fn is_played_in_values(&self) -> bool {
        self.rows() == 0 || self.puzzle.rules().kinds.iter().any(|kind| kind.placeless)
    }

    fn values_but(
        &self,
        hidden_vars: &[VarId],
        hidden_fields: &[(KindId, FieldId)],
    ) -> impl Iterator<Item = (String, String)> {
        let rules = self.puzzle.rules();
        let show = |shown: &Shown, value, list: &Expr, locals: &[Scalar]| {
            let (mut machine, mut text) = (self.machine(None), String::new());
            match shown {
                Shown::Hidden => return None,
                Shown::Plain => machine.show(value, list.ty.member(), &mut text),
                Shown::As(expr) => text = machine.shown_as(expr, locals),
            }
            Some(text)
        };
        let vars = rules.vars.iter().zip(&self.stage.vars).enumerate();
        let vars = vars.filter(|&(index, _)| !hidden_vars.contains(&VarId(index)));
        let entries = vars.flat_map(|(_, (var, setup))| {
            (0..setup.entries_in(&self.world).len()).map(move |entry| (var, setup, entry))
        });
        let vars = entries.filter_map(move |(var, setup, entry)| {
            let entries = setup.entries_in(&self.world);
            let (mut name, mut stride, mut indexes) = (var.name.clone(), entries.len(), Vec::new());
            for (list, domain) in var.indexes.iter().zip(&setup.indexes) {
                let len = domain.len() as usize;
                stride /= len;
                let index = domain.value((entry / stride % len) as u64);
                name += &format!("[{}]", show(&Shown::Plain, index, list, &[])?);
                indexes.push(index);
            }
            Some((name, show(&var.shown, setup.domain.value(entries[entry]), &var.list, &indexes)?))
        });
        let mut owners: Vec<_> = self
            .world
            .pieces
            .iter()
            .enumerate()
            .filter(|(_, piece)| !piece.fields.is_empty())
            .collect();
        owners.sort_by_key(|(_, piece)| {
            rules.kinds[piece.kind.0].placeless.then_some((piece.kind, piece.id))
        });
        let labels = self.machine(None);
        vars.chain(owners.into_iter().flat_map(move |(index, piece)| {
            let kind = &rules.kinds[piece.kind.0];
            let owner = match (kind.single, kind.placeless) {
                (true, _) => kind.name.clone(),
                (_, true) => format!("{}{}", kind.name, labels.ordinal(index)),
                _ => labels.piece_label(index),
            };
            let fields =
                kind.fields.iter().zip(&self.stage.kinds[piece.kind.0].fields).zip(&piece.fields);
            let fields =
                fields.filter(|((field, _), _)| !hidden_fields.contains(&(piece.kind, field.id)));
            fields.filter_map(move |((field, domain), &place)| {
                let value =
                    show(&field.shown, domain.value(place), &field.list, &[(index as i64).into()])?;
                Some((format!("{owner}.{}", field.name), value))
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
