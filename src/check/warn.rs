//! Looks at the spec as a whole, for what is absent and what is legal but likely wrong.

use foldhash::HashSet;

use super::checker::{Checker, Progress};
use super::declare::Meaning;
use super::labels;
use super::problem::{Problem, ProblemKind, Thing, Warning};
use crate::diagnostic::Span;
use crate::ir::{Binary, Expr, ExprKind, KindId, Text, TileId};
use crate::syntax::ast::{DeclKind, Name};

impl<'a> Checker<'a> {
    pub fn warn(&mut self) {
        // What seems absent or unused may be named in something that has a mistake.
        if !self.is_whole || !self.problems.is_empty() {
            return;
        }
        let Some(last) = self.decls.last() else {
            self.report(Span::default(), ProblemKind::EmptySpec);
            return;
        };
        self.require_placement();
        if !self.problems.is_empty() {
            return;
        }
        self.warn_unused();
        self.warn_solid_ground();
        self.warn_absent(last.span);
        self.warn_of_path();
        self.rules.wins.iter().for_each(|win| find_any_on(win, &mut self.warnings));
        // A def may be used in several places.
        self.warnings.sort_by_key(|(span, _)| span.start);
        self.warnings.dedup();
        for (span, warning) in self.warnings.drain(..) {
            self.problems.push(Problem { kind: ProblemKind::Warning(warning), span, call: None });
        }
    }

    fn require_placement(&mut self) {
        for kind in 0..self.pieces.len() {
            let kind = &self.rules.kinds[kind];
            if kind.single && kind.at.is_none() && kind.first_glyph.is_none() {
                self.report(kind.span, ProblemKind::NeverPlaced);
            }
        }
    }

    fn warn_absent(&mut self, end: Span) {
        let has = |test: fn(&DeclKind) -> bool| self.decls.iter().any(|decl| test(&decl.kind));
        // A single line is printed whether or not there is a solution, or anything to solve.
        if !has(|decl| matches!(decl, DeclKind::Win(_)))
            && has(|decl| matches!(decl, DeclKind::Output { unsolved: None, .. }))
        {
            return;
        }
        let absent = [
            (has(|decl| matches!(decl, DeclKind::Move(_))), Warning::NoMoves),
            (has(|decl| matches!(decl, DeclKind::Win(_))), Warning::NoWin),
        ];
        for (_, warning) in absent.into_iter().filter(|(is_present, _)| !is_present) {
            self.warnings.push((end, warning));
        }
    }

    fn warn_of_path(&mut self) {
        let is_path = |text: &Text| matches!(text, Text::Path);
        let has_path =
            self.rules.output.as_ref().is_some_and(|output| output.solved.text.holds(is_path));
        for decl in self.decls.iter().filter(|_| has_path) {
            if let DeclKind::Output { solved, .. } = &decl.kind
                && labels::go_both_ways(&self.rules)
            {
                self.warnings.push((solved.span, Warning::UnevenPath));
            }
        }
    }

    fn warn_unused(&mut self) {
        let used_enums: HashSet<_> = (self.globals.values().filter(|global| global.used))
            .filter_map(|global| match global.meaning {
                Meaning::Member(id, _) => Some(id),
                _ => None,
            })
            .collect();
        let mut unused = Vec::new();
        for global in self.globals.values().filter(|global| !global.used) {
            let has_part = match global.meaning {
                Meaning::Tile(tile) => {
                    tile == TileId(0) || self.rules.tiles[tile.0].solid || self.reads_tile_values
                }
                Meaning::Enum(id) => used_enums.contains(&id),
                Meaning::Member(..) => true,
                _ => false,
            };
            let thing = self.declared_thing(global.meaning).filter(|_| !has_part);
            unused.extend(thing.map(|thing| (global.span, thing)));
        }
        for (rule, progress) in &self.routines {
            if matches!(progress, Progress::Done(Err(_))) {
                unused.push((rule.name.span, Thing::Rule));
            }
        }
        for (kind, piece) in self.pieces.iter().enumerate() {
            let is_unused = |name: &Name| !self.fields[&(KindId(kind), name.text)].used;
            let names = piece.fields.iter().map(|field| field.name).filter(is_unused);
            unused.extend(names.map(|name| (name.span, Thing::Field)));
        }
        for (span, thing) in unused {
            self.warnings.push((span, Warning::Unused(thing)));
        }
    }

    fn warn_solid_ground(&mut self) {
        let first = self.decls.iter().find_map(|decl| match &decl.kind {
            DeclKind::Tile(tile) => Some(tile),
            _ => None,
        });
        let drawn = self.pieces.iter().find(|piece| !piece.symbols.is_empty());
        if let (Some(tile), Some(piece)) = (first.filter(|tile| tile.solid), drawn) {
            self.warnings.push((tile.name.span, Warning::SolidGround { piece: piece.name.span }));
        }
    }
}

/// Finds each `KIND on KIND` with many on both sides that helps a condition to hold.
fn find_any_on(test: &Expr, found: &mut Vec<(Span, Warning)>) {
    use ExprKind::{Pieces, Tiles};
    let ExprKind::Binary(operator, left, right) = &test.kind else { return };
    match (operator, &left.kind, &right.kind) {
        (Binary::And | Binary::Or, ..) => {
            find_any_on(left, found);
            find_any_on(right, found);
        }
        (Binary::On, Pieces(_), Tiles(_) | Pieces(_)) | (Binary::On, Tiles(_), Pieces(_)) => {
            found.push((test.span, Warning::AnyOn { sides: [left.span, right.span] }));
        }
        _ => {}
    }
}
