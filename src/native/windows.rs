//! Finds, for each choice that a level can offer, its *window*: the bits of a state that decide
//! whether it is offered and legal, and among which lies all that it changes.
//!
//! A selected piece stands for the cell that it is on. The rules are walked with a choice's
//! arguments, and the interpreter works out every expression that is *fixed*, because it reads only
//! those and the level. The state may be touched only at places that are fixed. Any other form is
//! refused.

use super::lower::is_judged;
use crate::diagnostic::Span;
use crate::interpret::{Choice, Machine, Value, World};
use crate::ir::{
    Binary, Expr, ExprKind, Local, Node, Read, Scalar, Stmt, StmtKind, Type, Unary, VarId,
};
use crate::layout::compact::Layout;
use crate::search::Watch;

const MAX_CHOICES: usize = 256;
const MAX_WINDOW_BITS: u32 = 12;
/// The most arrangements of all windows together.
const MAX_ENTRIES: usize = u16::MAX as usize;
/// The most nodes that are looked at, for all choices.
const MAX_WORK: usize = 1 << 20;
/// A move table keeps these for itself.
pub const FLAG_BITS: u64 = 3 << 62;

/// Why a level's choices have no windows.
#[derive(Clone, Copy)]
pub enum Obstacle {
    /// The state is not one word of tiles, vars and like pieces.
    State,
    /// There are costs, reactions, an `each turn` or a `lose when`.
    Turn,
    /// This looks at, or changes, places that depend on the state.
    Form(Span),
    /// There are too many choices, or they touch too much.
    Size,
}

type Done<T = ()> = Result<T, Obstacle>;

#[derive(Clone)]
pub struct Windows {
    /// It has a piece wherever one can be. The pieces among the arguments are its own.
    pub crowded: World,
    /// In the order in which they are offered.
    pub choices: Vec<(Choice, u64)>,
}

struct Finder<'a> {
    layout: &'a Layout<'a>,
    crowded: &'a World,
    machine: Machine<'a>,
    /// For each local, whether the machine has its value.
    is_known: Vec<bool>,
    /// Whether a selected piece may have left its cell.
    has_stepped: bool,
    window: u64,
    work: usize,
    choices: Vec<(Choice, u64)>,
}

impl Windows {
    /// What can be told from the spec and the plan alone.
    pub fn check_spec(layout: &Layout) -> Done {
        let rules = layout.game.rules;
        let is_plain =
            rules.reactions.is_empty() && rules.each_turn.is_empty() && rules.losses.is_empty();
        match rules.wins.iter().find(|win| !is_judged(win)) {
            _ if !layout.analysis.optimisations.memory || !layout.has_spots() => {
                Err(Obstacle::State)
            }
            _ if !is_plain || rules.has_costs => Err(Obstacle::Turn),
            _ if rules.moves.len() > MAX_CHOICES => Err(Obstacle::Size),
            Some(win) => Err(Obstacle::Form(win.span)),
            None => Ok(()),
        }
    }

    pub fn of(layout: &Layout, watch: &Watch) -> Done<Self> {
        Self::check_spec(layout)?;
        let crowded = layout.crowded().ok_or(Obstacle::State)?;
        let machine = Machine::new(layout.game, &crowded, Some(watch));
        let (is_known, has_stepped, window, work, choices) = Default::default();
        let mut finder = Finder {
            layout,
            crowded: &crowded,
            machine,
            is_known,
            has_stepped,
            window,
            work,
            choices,
        };
        for index in 0..layout.game.rules.moves.len() {
            finder.window = 0;
            finder.choose(&mut Choice { index, ..Choice::default() })?;
        }
        let choices = std::mem::take(&mut finder.choices);
        drop(finder);
        let windows = Self { crowded, choices };
        if windows.entries() <= MAX_ENTRIES { Ok(windows) } else { Err(Obstacle::Size) }
    }

    pub fn entries(&self) -> usize {
        self.choices.iter().map(|(_, window)| 1 << window.count_ones()).sum()
    }
}

impl Finder<'_> {
    fn choose(&mut self, choice: &mut Choice) -> Done {
        let (chosen, outer) = (&self.layout.game.rules.moves[choice.index], self.window);
        let Some(selection) = chosen.selections.get(choice.arguments.len()) else {
            self.block(&chosen.body)?;
            self.choices.push((choice.clone(), self.window));
            let is_small =
                self.window.count_ones() <= MAX_WINDOW_BITS && self.window & FLAG_BITS == 0;
            return if is_small && self.choices.len() <= MAX_CHOICES {
                Ok(())
            } else {
                Err(Obstacle::Size)
            };
        };
        let are_pieces = matches!(selection.list.kind, ExprKind::Pieces(_));
        let list =
            if are_pieces { self.value(&selection.list) } else { self.fixed(&selection.list) };
        for member in list?.list().values() {
            self.spend()?;
            (self.window, self.has_stepped) = (outer, false);
            if are_pieces {
                self.touch(self.crowded.pieces[member.scalar().0 as usize].at);
            }
            self.bind(selection.local, Some(member.clone()));
            if self.test(selection.filter.as_ref())? != Some(false) {
                choice.arguments.push(member);
                self.choose(choice)?;
                choice.arguments.pop();
            }
        }
        Ok(())
    }

    fn block(&mut self, block: &[Stmt]) -> Done {
        block.iter().try_for_each(|stmt| self.stmt(stmt))
    }

    fn stmt(&mut self, stmt: &Stmt) -> Done {
        self.spend()?;
        match &stmt.kind {
            StmtKind::Let(local, value) => self.name(*local, value),
            StmtKind::Declare(_, value) | StmtKind::Assign(_, value) => self.read(value),
            StmtKind::Require(operand) | StmtKind::Remove(operand) => self.read(operand),
            StmtKind::Lose => Ok(()),
            StmtKind::Try(first, second) => self.block(first).and_then(|()| self.block(second)),
            StmtKind::If(test, then, otherwise) => match self.test(Some(test))? {
                Some(holds) => self.block(if holds { then } else { otherwise }),
                None => self.block(then).and_then(|()| self.block(otherwise)),
            },
            StmtKind::For { selection, order: None, body } => {
                self.fixed(&selection.list)?.list().values().try_for_each(|member| {
                    self.bind(selection.local, Some(member));
                    self.spend()?;
                    let is_skipped = self.test(selection.filter.as_ref())? == Some(false);
                    if is_skipped { Ok(()) } else { self.block(body) }
                })
            }
            StmtKind::SetTile { cell, value, .. } => {
                self.locate(cell).and_then(|()| value.iter().try_for_each(|value| self.read(value)))
            }
            StmtKind::Cycle { cells, by } => self.locate(cells).and_then(|()| self.read(by)),
            StmtKind::SetVar { var, indexes, value } => {
                self.entry(*var, indexes, stmt.span).and_then(|()| self.read(value))
            }
            StmtKind::Step { piece, by, push: None } if self.is_unmoved(piece) => {
                let from = self.crowded.pieces[self.value(piece)?.scalar().0 as usize].at;
                let (by, geometry) = (self.fixed(by)?.scalar(), &self.layout.game.stage.geometry);
                self.touch(from.and_then(|from| geometry.step(from, by)));
                self.has_stepped = true;
                Ok(())
            }
            _ => Err(Obstacle::Form(stmt.span)),
        }
    }

    /// Adds to the window all that an expression may read.
    fn read(&mut self, expr: &Expr) -> Done {
        let is_everywhere =
            |side: &Expr| matches!(side.kind, ExprKind::Tiles(_) | ExprKind::Pieces(_));
        match &expr.kind {
            _ if self.is_fixed(expr)? => Ok(()),
            ExprKind::Local(_) | ExprKind::Temporary(_) => Ok(()),
            ExprKind::Var(var, indexes) => self.entry(*var, indexes, expr.span),
            ExprKind::PiecesAt(_, cell) | ExprKind::Unary(Unary::TileValue | Unary::Free, cell) => {
                self.locate(cell)
            }
            ExprKind::Binary(Binary::On, near, far) | ExprKind::Binary(Binary::On, far, near)
                if is_everywhere(far) =>
            {
                self.locate(near)
            }
            ExprKind::Binary(op @ (Binary::And | Binary::Or), first, second) => {
                let is_decided = self.test(Some(first))? == Some(*op == Binary::Or);
                if is_decided { Ok(()) } else { self.read(second) }
            }
            ExprKind::Let(local, value, body) => {
                self.name(*local, value).and_then(|()| self.read(body))
            }
            ExprKind::Fold(_, selection, term) if self.is_fixed(&selection.list)? => {
                self.value(&selection.list)?.list().values().try_for_each(|member| {
                    if let ExprKind::Fold(crate::ir::Fold::Accumulate(so_far), ..) = expr.kind {
                        self.bind(so_far, None);
                    }
                    self.bind(selection.local, Some(member));
                    self.spend()?;
                    let is_skipped = self.test(selection.filter.as_ref())? == Some(false);
                    term.iter().filter(|_| !is_skipped).try_for_each(|term| self.read(term))
                })
            }
            // A piece that the rules can name is on a cell of the window.
            ExprKind::Field(..)
            | ExprKind::List(_)
            | ExprKind::If(..)
            | ExprKind::Unary(..)
            | ExprKind::Binary(..)
                if matches!(expr.read(), Read::Nothing | Read::Level | Read::PieceValue(_)) =>
            {
                operands(expr).try_for_each(|operand| self.read(operand))
            }
            _ => Err(Obstacle::Form(expr.span)),
        }
    }

    /// Adds to the window some cells, or those of some pieces.
    fn locate(&mut self, place: &Expr) -> Done {
        if !place.ty.kinds().is_empty() {
            return self.read(place);
        }
        match self.fixed(place)? {
            Value::One(cell) => self.touch(Some(cell)),
            Value::Many(cells) => cells.iter().for_each(|cell| self.touch(Some(cell))),
        }
        Ok(())
    }

    fn entry(&mut self, var: VarId, indexes: &[Expr], span: Span) -> Done {
        if self.layout.game.stage.vars[var.0].data.is_some() {
            return indexes.iter().try_for_each(|index| self.read(index));
        }
        indexes.iter().try_for_each(|index| self.fixed(index).map(drop))?;
        let entry = self.machine.entry(var, indexes).map_err(|_| Obstacle::Form(span))?;
        self.window |= self.layout.bits_of_entry(var, entry);
        Ok(())
    }

    fn touch(&mut self, cell: Option<Scalar>) {
        self.window |= cell.map_or(0, |cell| self.layout.bits_of_cell(cell));
    }

    /// Whether a condition holds, if that is fixed. None at all holds.
    fn test(&mut self, condition: Option<&Expr>) -> Done<Option<bool>> {
        match condition {
            None => Ok(Some(true)),
            Some(test) if self.is_fixed(test)? => Ok(Some(self.value(test)?.scalar().0 != 0)),
            Some(test) => self.read(test).map(|()| None),
        }
    }

    fn name(&mut self, local: Local, value: &Expr) -> Done {
        let is_known = self.is_unmoved(value) || self.is_fixed(value)?;
        let value =
            if is_known { Some(self.value(value)?) } else { self.read(value).map(|()| None)? };
        self.bind(local, value);
        Ok(())
    }

    fn bind(&mut self, local: Local, value: Option<Value>) {
        self.note(local, value.is_some());
        value.into_iter().for_each(|value| self.machine.bind(local, value));
    }

    fn note(&mut self, local: Local, is_known: bool) {
        self.is_known.resize(self.is_known.len().max(local.0 + 1), false);
        self.is_known[local.0] = is_known;
    }

    /// Whether it names a selected piece that is still on its cell, unless it is removed.
    fn is_unmoved(&self, piece: &Expr) -> bool {
        let is_selected = matches!(piece.kind, ExprKind::Local(local) if self.is_known[local.0]);
        is_selected && matches!(piece.ty, Type::Piece(_)) && !self.has_stepped
    }

    fn is_fixed(&mut self, expr: &Expr) -> Done<bool> {
        self.spend()?;
        if let ExprKind::Unary(Unary::Cell, piece) = &expr.kind {
            return Ok(self.is_unmoved(piece));
        }
        let changes = &self.layout.analysis.tiles;
        let mut is_fixed = expr.ty.kinds().is_empty()
            && match expr.read() {
                Read::Nothing | Read::Level => true,
                Read::Local(local) => self.is_known[local.0],
                Read::Tiles(tiles) => !changes.touch(tiles),
                Read::TileValue => !changes.any(),
                Read::Var(var) => self.layout.game.stage.vars[var.0].data.is_some(),
                Read::Temporary | Read::PieceValue(_) | Read::Obstacles(_) | Read::Past => false,
            };
        // If all else is fixed, so is what it binds. The machine binds that itself.
        Node::Expr(expr).binder().into_iter().for_each(|local| self.note(local, true));
        for operand in operands(expr) {
            is_fixed = is_fixed && self.is_fixed(operand)?;
        }
        Ok(is_fixed)
    }

    fn fixed(&mut self, expr: &Expr) -> Done<Value> {
        if self.is_fixed(expr)? { self.value(expr) } else { Err(Obstacle::Form(expr.span)) }
    }

    fn value(&mut self, expr: &Expr) -> Done<Value> {
        match self.machine.value(expr).map_err(|_| Obstacle::Form(expr.span))? {
            Value::Many(list) if list.len() > MAX_WORK as u128 => Err(Obstacle::Size),
            value => Ok(value),
        }
    }

    fn spend(&mut self) -> Done {
        self.work += 1;
        if self.work <= MAX_WORK { Ok(()) } else { Err(Obstacle::Size) }
    }
}

fn operands(expr: &Expr) -> impl Iterator<Item = &Expr> {
    Node::Expr(expr).children().into_iter().map(|node| match node {
        Node::Expr(operand) => operand,
        Node::Stmt(_) => unreachable!("no expression holds a statement"),
    })
}
