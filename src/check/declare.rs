//! Gives every declared name its meaning, so that declarations may come in any order.

use std::collections::hash_map::Entry;

use super::checker::{Checker, Progress};
use super::problem::{Limit, Misuse, ProblemKind, Role};
use super::{Checked, MAX_KINDS, Reported};
use crate::diagnostic::Span;
use crate::ir::{Enum, EnumId, KindId, Kinds, PieceKind, TileId, TileKind, Tiles, VarId};
use crate::syntax::ast::{self, DeclKind, Name};
use crate::syntax::is_statement_word;

pub struct Global {
    pub meaning: Meaning,
    pub span: Span,
    pub used: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Tile(TileId),
    Piece(KindId),
    Group(usize),
    Enum(EnumId),
    Member(EnumId, i64),
    Param(usize),
    Var(VarId),
    Def(usize),
    /// With its place in `minimize`.
    Objective(usize),
    /// It was declared twice.
    Unclear,
}

/// What a kind or a group stands for.
#[derive(Clone)]
pub enum Kinded {
    Tiles(Tiles),
    Pieces(Kinds),
}

impl<'a> Checker<'a> {
    pub fn declare(&mut self) {
        for decl in self.decls {
            self.declare_one(&decl.kind);
            if let DeclKind::Use { .. } = decl.kind {
                self.report(decl.span, ProblemKind::Misuse(Misuse::UnreadUse));
            }
            if self.rules.tiles.len() + self.rules.kinds.len() > MAX_KINDS {
                let _ = self.give_up::<()>(decl.span, Limit::Kinds);
            }
        }
        self.distinct(self.decls.iter().filter_map(|decl| match &decl.kind {
            DeclKind::Move(play) => Some(play.name),
            _ => None,
        }));
        self.distinct(self.routines.iter().map(|(rule, _)| rule.name).collect::<Vec<_>>());
        self.refuse_repeats();
    }

    fn declare_one(&mut self, decl: &'a DeclKind<'a>) {
        self.rules.lattice = super::board::lattice_of(decl).unwrap_or(self.rules.lattice);
        match decl {
            DeclKind::Title(title) => self.rules.title = Some(title.clone()),
            DeclKind::ThinWalls => self.rules.thin_walls = true,
            DeclKind::Tile(ast::Tile { name, solid, .. }) => {
                self.define(*name, Meaning::Tile(TileId(self.rules.tiles.len())));
                let name = name.text.to_owned();
                self.rules.tiles.push(TileKind { name, solid: *solid, values: Vec::new() });
            }
            DeclKind::Piece(piece) => {
                self.define(piece.name, Meaning::Piece(KindId(self.pieces.len())));
                self.pieces.push(piece);
                self.rules.kinds.push(bare_kind(piece));
            }
            DeclKind::Group(name, members) => {
                self.define(*name, Meaning::Group(self.groups.len()));
                self.groups.push((*name, members, Progress::Waiting));
            }
            DeclKind::Enum(name, members) => {
                let id = EnumId(self.enum_names.len());
                self.define(*name, Meaning::Enum(id));
                for (place, member) in (0..).zip(members) {
                    self.define(*member, Meaning::Member(id, place));
                }
                self.enum_names.push(name.text);
                let values = members.iter().map(|member| member.text.to_owned()).collect();
                self.rules.enums.push(Enum { values });
            }
            DeclKind::Param(name, default) => {
                self.define(*name, Meaning::Param(self.params.len()));
                self.params.push((*name, default, Progress::Waiting));
            }
            DeclKind::Var(var) => {
                self.define(var.name, Meaning::Var(VarId(self.vars.len())));
                self.vars.push(var);
            }
            DeclKind::Minimize(objectives) => self.declare_objectives(objectives),
            DeclKind::Def(def) => {
                self.define(def.name, Meaning::Def(self.defs.len()));
                self.distinct(def.parameters.iter().copied());
                self.defs.push((def, Progress::Waiting));
            }
            DeclKind::Rule(rule) => {
                if is_statement_word(rule.name.text) {
                    self.report(rule.name.span, ProblemKind::RuleNamedLikeStatement);
                }
                self.routine_names.entry(rule.name.text).or_insert(self.routines.len());
                self.distinct(rule.parameters.iter().copied());
                self.routines.push((rule, Progress::Waiting));
            }

            _ => {}
        }
    }

    pub fn define(&mut self, name: Name<'a>, meaning: Meaning) {
        match self.globals.entry(name.text) {
            Entry::Vacant(entry) => {
                entry.insert(Global { meaning, span: name.span, used: false });
            }
            Entry::Occupied(mut entry) => {
                entry.get_mut().meaning = Meaning::Unclear;
                let first = entry.get().span;
                self.report(name.span, ProblemKind::Twice { name: name.text, first });
            }
        }
    }

    /// Reports a second of any declaration that a spec has only one of.
    fn refuse_repeats(&mut self) {
        let mut seen: Vec<(&str, Span)> = Vec::new();
        for decl in self.decls {
            let Some(keyword) = only_one(&decl.kind) else { continue };
            match seen.iter().find(|(other, _)| *other == keyword) {
                Some(&(_, first)) => {
                    self.report(decl.span, ProblemKind::OnlyOne { keyword, first });
                }
                None => seen.push((keyword, decl.span)),
            }
        }
    }

    /// What a declared name means. It then counts as used.
    pub fn global(&mut self, name: &str) -> Option<Meaning> {
        let global = self.globals.get_mut(name)?;
        global.used = true;
        Some(global.meaning)
    }

    /// What a name that must be a kind or a group stands for.
    pub fn kinded(&mut self, name: Name<'a>, role: Role) -> Checked<Kinded> {
        match self.declared(name, role)? {
            Meaning::Tile(tile) => Ok(Kinded::Tiles(vec![tile])),
            Meaning::Piece(kind) => Ok(Kinded::Pieces(vec![kind])),
            Meaning::Group(group) => self.group(group, name),
            _ => self.wrong_role(name, role),
        }
    }

    pub fn piece_kinds(&mut self, name: Name<'a>) -> Checked<Kinds> {
        match self.kinded(name, Role::PieceKinds)? {
            Kinded::Pieces(kinds) => Ok(kinds),
            Kinded::Tiles(_) => self.wrong_role(name, Role::PieceKinds),
        }
    }

    pub fn group(&mut self, group: usize, used_as: Name<'a>) -> Checked<Kinded> {
        let kinded = match self.groups[group].clone() {
            (_, _, Progress::Done(kinded)) => kinded?,
            (_, _, Progress::Busy) => {
                return self.fail(used_as.span, ProblemKind::Circular("group"));
            }
            (_, members, Progress::Waiting) => {
                self.groups[group].2 = Progress::Busy;
                let kinded = self.deeper(1, used_as.span, |checker| {
                    checker.apart(Default::default(), |checker| checker.members(members))
                });
                self.groups[group].2 = Progress::Done(kinded.clone());
                kinded?
            }
        };
        let length = match &kinded {
            Kinded::Tiles(tiles) => tiles.len(),
            Kinded::Pieces(kinds) => kinds.len(),
        };
        self.grow_by_copy(length, used_as.span)?;
        Ok(kinded)
    }

    fn members(&mut self, members: &'a [Name<'a>]) -> Checked<Kinded> {
        let (mut tiles, mut kinds) = (Vec::new(), Vec::new());
        let each = self.each(members, |checker, member| checker.kinded(*member, Role::Kinds))?;
        for (member, kinded) in members.iter().zip(each) {
            match kinded {
                Kinded::Tiles(more) => tiles.extend(more),
                Kinded::Pieces(more) => kinds.extend(more),
            }
            if !tiles.is_empty() && !kinds.is_empty() {
                self.report(member.span, ProblemKind::MixedGroup { first: members[0].span });
                return Err(Reported);
            }
        }
        Ok(if kinds.is_empty() {
            Kinded::Tiles(sorted(tiles))
        } else {
            Kinded::Pieces(sorted(kinds))
        })
    }
}

/// What a declaration is called, if a spec has only one like it.
pub fn only_one(decl: &DeclKind) -> Option<&'static str> {
    Some(match decl {
        DeclKind::Title(_) => "puzzle",
        DeclKind::Limit { .. } => "limit",
        DeclKind::Minimize(_) => "minimize",
        DeclKind::Input { .. } => "input",
        DeclKind::Output { .. } => "output",
        DeclKind::Sides(_) => "board ROWS by COLS",
        DeclKind::Goal(_) => "board goal",
        _ => return None,
    })
}

/// In order, and without repeats.
pub fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items.dedup();
    items
}

/// A piece kind before its glyphs and expressions are checked.
fn bare_kind(piece: &ast::PieceDecl) -> PieceKind {
    PieceKind {
        name: piece.name.text.to_owned(),
        span: piece.name.span,
        single: piece.single,
        ghost: piece.ghost,
        shaped: piece.shaped,
        placeless: false,
        at: None,
        up_to: None,
        fields: Vec::new(),
        values: Vec::new(),
        first_glyph: None,
    }
}
