//! Checks glyphs, and finds the values that they give each kind.

use foldhash::{HashMap, HashSet};

use super::checker::Checker;
use super::declare::Meaning;
use super::problem::{Limit, ProblemKind, Role};
use super::{Checked, MAX_GLYPHS};
use crate::diagnostic::Span;
use crate::ir::{DrawnPiece, ExprKind, Glyph, KindId, Scalar, Symbol, TileId};
use crate::syntax::ast::{self, DeclKind, Made, SymbolKind, SymbolRange};
use crate::syntax::declaration;

/// A piece in a `glyph`, whose fields can be checked only once their types are known.
pub struct Composite<'a> {
    pub glyph: usize,
    /// Its place among that glyph's pieces.
    pub piece: usize,
    pub made: &'a Made<'a>,
}

/// A glyph before every tile's values are known.
struct Draft {
    symbol: Symbol,
    span: Span,
    tile: Option<(TileId, i64)>,
    pieces: Vec<DrawnPiece>,
}

impl<'a> Checker<'a> {
    pub fn legend(&mut self) -> Vec<Composite<'a>> {
        let mut drafts = self.own_glyphs();
        let mut composites = Vec::new();
        for decl in self.decls {
            let DeclKind::Glyph(symbol, parts) = &decl.kind else { continue };
            let mut draft = Draft {
                symbol: symbol_of(*symbol),
                span: symbol.span,
                tile: None,
                pieces: Vec::new(),
            };
            let mut named = Named::default();
            for made in parts {
                let piece = draft.pieces.len();
                if self.glyph_part(made, &mut draft, &mut named).is_ok()
                    && draft.pieces.len() > piece
                {
                    composites.push(Composite { glyph: drafts.len(), piece, made });
                }
            }
            drafts.push(draft);
        }
        if let Some(draft) = drafts.get(MAX_GLYPHS) {
            let _ = self.give_up::<()>(draft.span, Limit::Glyphs);
        }
        self.refuse_shared_symbols(&drafts);
        self.aliases(&drafts);
        self.one_line_sizes();
        self.gather_values(&drafts);
        self.require_ground();
        let under = (TileId(0), self.rules.tiles.first().map_or(0, |tile| tile.values[0]));
        self.rules.glyphs.extend(drafts.into_iter().map(|Draft { symbol, span, tile, pieces }| {
            let (tile, tile_value) = tile.unwrap_or(under);
            Glyph { symbol, span, tile, tile_value, pieces }
        }));
        composites
    }

    /// Whether no broken declaration could have been meant to say how pictures are drawn.
    pub fn legend_is_whole(&self) -> bool {
        let is_legend = |word: &str| declaration(word).map(|form| form.is_legend);
        let is_apart = |decl: &ast::Decl| match &decl.kind {
            DeclKind::Broken(broken) => is_legend(broken.keyword) == Some(false),
            _ => true,
        };
        self.decls.iter().all(is_apart)
            && !self.doubtful.iter().any(|word| is_legend(word) == Some(true))
    }

    /// The glyphs that are listed with their kinds.
    fn own_glyphs(&mut self) -> Vec<Draft> {
        let (mut drafts, mut tiles, mut kinds) = (Vec::new(), (0..).map(TileId), (0..).map(KindId));
        for decl in self.decls {
            let (ranges, tile, kind) = match &decl.kind {
                DeclKind::Tile(tile) => (&tile.symbols, tiles.next(), None),
                DeclKind::Piece(piece) => (&piece.symbols, None, kinds.next()),
                _ => continue,
            };
            let first = drafts.len();
            for range in ranges {
                let span = range.0.span.to(range.1.span);
                let room = MAX_GLYPHS + 1 - drafts.len();
                for symbol in self.spelt_out(*range, span, room).unwrap_or_default() {
                    let value = match symbol {
                        Symbol::Number(number) => number,
                        Symbol::Char(_) => (drafts.len() - first) as i64,
                    };
                    let piece = kind.map(|kind| DrawnPiece { kind, value, fields: Vec::new() });
                    let tile = tile.map(|tile| (tile, value));
                    drafts.push(Draft { symbol, span, tile, pieces: Vec::from_iter(piece) });
                }
            }
        }
        drafts
    }

    /// The first symbols of a range, at most `room` of them.
    fn spelt_out(&mut self, range: SymbolRange, span: Span, room: usize) -> Checked<Vec<Symbol>> {
        use SymbolKind::{Char, Number};
        match (range.0.kind, range.1.kind) {
            (Char(a), Char(z)) if a <= z => Ok((a..=z).take(room).map(Symbol::Char).collect()),
            (Number(a), Number(z)) if a <= z => {
                Ok((a..=z).take(room).map(Symbol::Number).collect())
            }
            (Char(_), Char(_)) | (Number(_), Number(_)) => {
                self.fail(span, ProblemKind::BackwardRange)
            }
            _ => self.fail(span, ProblemKind::MixedRange),
        }
    }

    fn glyph_part(
        &mut self,
        made: &'a Made<'a>,
        draft: &mut Draft,
        named: &mut Named,
    ) -> Checked<()> {
        let span = made.kind.span;
        let kind = match self.declared(made.kind, Role::Kind)? {
            Meaning::Piece(kind) => kind,
            Meaning::Tile(tile) => {
                if let Some(first) = named.tile.replace(span) {
                    return self.fail(span, ProblemKind::TwoTiles { first });
                }
                self.distinct(made.givens.iter().map(|(name, _)| *name));
                if let Some((name, _)) = made.givens.iter().find(|(name, _)| name.text != "value") {
                    return self.fail(name.span, ProblemKind::TileField);
                }
                draft.tile = Some((tile, self.given_value(made)?));
                return Ok(());
            }
            _ => return self.wrong_role(made.kind, Role::Kind),
        };
        let piece = self.pieces[kind.0];
        if let Some(first) = named.singles.insert(kind, span).filter(|_| piece.single) {
            return self.fail(span, ProblemKind::SingleTwice { first });
        }
        if let Some(first) = named.solid.filter(|_| !piece.ghost) {
            return self.fail(span, ProblemKind::TwoSolidPieces { first });
        }
        named.solid = named.solid.or((!piece.ghost).then_some(span));
        self.grow_by_copy(piece.fields.len(), span)?;
        let value = if hides_value(piece) { 0 } else { self.given_value(made)? };
        draft.pieces.push(DrawnPiece { kind, value, fields: Vec::new() });
        Ok(())
    }

    fn given_value(&mut self, made: &'a Made<'a>) -> Checked<i64> {
        let Some((_, value)) = made.givens.iter().find(|(name, _)| name.text == "value") else {
            return Ok(0);
        };
        match self.set_up("a glyph's value", |checker| checker.number(value))?.kind {
            ExprKind::Const(Scalar(number, _)) => Ok(number),
            _ => self.fail(value.span, ProblemKind::ValueNotConstant),
        }
    }

    fn refuse_shared_symbols(&mut self, drafts: &[Draft]) {
        let mut seen = HashMap::default();
        let aliases = self.decls.iter().filter_map(|decl| match decl.kind {
            DeclKind::Alias(alias, _) => Some((symbol_of(alias), alias.span)),
            _ => None,
        });
        for (symbol, span) in drafts.iter().map(|draft| (draft.symbol, draft.span)).chain(aliases) {
            if let Some(other) = seen.insert(as_drawn(symbol), span) {
                let (first, second) =
                    if other.start < span.start { (other, span) } else { (span, other) };
                self.report(second, ProblemKind::GlyphTwice { symbol, first });
            }
        }
    }

    fn aliases(&mut self, drafts: &[Draft]) {
        let glyphs: HashMap<_, _> =
            drafts.iter().map(|draft| as_drawn(draft.symbol)).zip(0..).collect();
        for decl in self.decls {
            let DeclKind::Alias(alias, original) = decl.kind else { continue };
            match glyphs.get(&as_drawn(symbol_of(original))) {
                Some(&glyph) => self.rules.aliases.push((symbol_of(alias), glyph)),
                None if self.is_whole => {
                    self.report(original.span, ProblemKind::NoSuchGlyph);
                }
                None => {}
            }
        }
    }

    fn one_line_sizes(&mut self) {
        let mut areas = HashMap::default();
        for decl in self.decls {
            let DeclKind::OneLine(sizes) = &decl.kind else { continue };
            if self.rules.thin_walls {
                self.report(decl.span, ProblemKind::ThinWallsOnOneLine);
            }
            for &(span, sides) in sizes {
                let [rows, cols] = sides.map(|side| usize::try_from(side).unwrap_or(0));
                if rows == 0 || cols == 0 {
                    self.report(span, ProblemKind::EmptySize);
                } else if let Some(first) = areas.insert(rows.saturating_mul(cols), span) {
                    self.report(span, ProblemKind::AreaTwice { first });
                } else {
                    self.rules.one_line_sizes.push((rows, cols));
                }
            }
        }
    }

    fn gather_values(&mut self, drafts: &[Draft]) {
        let rules = &mut self.rules;
        for (index, draft) in drafts.iter().enumerate() {
            if let Some((tile, value)) = draft.tile {
                rules.tiles[tile.0].values.push(value);
            }
            for piece in &draft.pieces {
                let kind = &mut rules.kinds[piece.kind.0];
                kind.values.push(piece.value);
                kind.first_glyph.get_or_insert(index);
            }
        }
        let of_tiles = rules.tiles.iter_mut().map(|tile| &mut tile.values);
        for values in of_tiles.chain(rules.kinds.iter_mut().map(|kind| &mut kind.values)) {
            let mut seen = HashSet::default();
            values.retain(|value| seen.insert(*value));
            if values.is_empty() {
                values.push(0);
            }
        }
    }

    /// Refuses drawn pieces and `board` in a puzzle that has no board.
    fn require_ground(&mut self) {
        if !self.rules.tiles.is_empty() || !self.is_whole {
            return;
        }
        let on_board = |decl: &&ast::Decl| match &decl.kind {
            DeclKind::Piece(piece) => piece.single || !piece.symbols.is_empty(),
            DeclKind::OneLine(_) | DeclKind::Sides(_) | DeclKind::Goal(_) => true,
            other => super::board::lattice_of(other).is_some(),
        };
        if let Some(decl) = self.decls.iter().find(on_board) {
            self.report(decl.span, ProblemKind::NoBoard);
        }
    }
}

/// Where a `glyph` has so far named what it may hold only one of.
#[derive(Default)]
struct Named {
    tile: Option<Span>,
    solid: Option<Span>,
    singles: HashMap<KindId, Span>,
}

/// Whether a kind has a field called `value`, which hides its built-in value.
pub fn hides_value(piece: &ast::PieceDecl) -> bool {
    piece.fields.iter().any(|field| field.name.text == "value")
}

/// A digit in a picture is the number, if there is such a glyph.
fn as_drawn(symbol: Symbol) -> Symbol {
    match symbol {
        Symbol::Char(digit @ '0'..='9') => Symbol::Number(i64::from(digit as u8 - b'0')),
        other => other,
    }
}

fn symbol_of(symbol: ast::Symbol) -> Symbol {
    match symbol.kind {
        SymbolKind::Char(character) => Symbol::Char(character),
        SymbolKind::Number(number) => Symbol::Number(number),
    }
}
