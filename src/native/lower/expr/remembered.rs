//! Works a fold over the board or over many pieces out once for each parent, however many choices ask.
//!
//! The copies of a def share an array. It has an entry for each value of the locals that the fold
//! reads, which holds a result and the stamp of the parent that it is for.

use std::fmt::Write;

use crate::ir::{Expr, ExprKind, Fold, Local, Node, Selection, Type};
use crate::native::lower::{Item, Lower, Scratch, Value};
use crate::native::runtime::Header;
use crate::native::scalar::{Range, Val};
use crate::optimisations::FastPath;

const MAX_ENTRIES: i64 = 1 << 12;
const MAX_ARRAYS: usize = 32;
const MAX_NODES: usize = 200;
/// A stamp, and the parts of an item.
const ENTRY_WORDS: i64 = 4;

/// An expression in words that are the same for all its copies, whatever slots their locals have.
#[derive(Default)]
struct Signature<'e> {
    text: String,
    /// In the order in which they come, each with its type if it is bound outside.
    locals: Vec<(Local, Option<&'e Type>)>,
}

impl Lower<'_> {
    pub fn remembered(
        &mut self,
        fold: &Expr,
        selection: &Selection,
        build: impl FnOnce(&mut Self) -> Item,
    ) -> Item {
        let Some((scratch, first)) = self.entry_for(fold, selection) else { return build(self) };
        let (array, epoch) = (self.scratch(scratch), self.header(Header::Epoch));
        let [of_stamp, of_parts @ ..] = [0, 1, 2, 3].map(|word| self.code.add(first, word));
        let stamp = self.code.add(self.parent, epoch);
        let last = self.code.load(self.workspace, array, of_stamp, Range::ANY);
        let (is_new, known) = (self.code.ne(last, stamp), self.code.label());
        self.code.jump_unless(is_new, known);
        let fuel_checks = self.meter.checks();
        let item = build(self);
        let parts = [item.a, item.b, item.index];
        for (part, at) in parts.into_iter().zip(of_parts) {
            self.code.store(self.workspace, array, at, part);
        }
        // What takes fuel as it runs must run each time.
        if self.meter.checks() == fuel_checks {
            self.code.store(self.workspace, array, of_stamp, stamp);
        }
        self.code.bind(known);
        let [a, b, index] = std::array::from_fn(|nth| {
            self.code.load(self.workspace, array, of_parts[nth], self.code.range(parts[nth]))
        });
        Item { a, b, index, ..item }
    }

    /// The array for a fold, and the first word of its entry there.
    fn entry_for(&mut self, fold: &Expr, selection: &Selection) -> Option<(Scratch, Val)> {
        let is_long = match &selection.list.kind {
            ExprKind::Cells | ExprKind::Tiles(_) => true,
            ExprKind::Pieces(kinds) => kinds.iter().any(|&kind| self.pool(kind).has_cover()),
            _ => false,
        };
        let has_work =
            selection.filter.is_some() || matches!(fold.kind, ExprKind::Fold(_, _, Some(_)));
        let suits = self.allows(FastPath::RememberedFold)
            && self.expands
            && is_long
            && has_work
            && self.analysis.clock.is_none()
            && self.code.is_reachable()
            && self.sees_parent()
            && Node::Expr(fold).size() <= MAX_NODES;
        let mut signature = suits.then(Signature::default)?;
        signature.add(fold)?;
        let (Signature { mut text, locals }, mut parts) = (signature, Vec::new());
        for (local, ty) in locals.into_iter().filter_map(|(local, ty)| Some((local, ty?))) {
            match (self.scope.local(local), ty) {
                (Value::Many(_) | Value::Variable(_), _) | (_, Type::List(_)) => return None,
                // Under `was`, its slot may hold a piece that this move has added.
                _ if ty.kinds().iter().any(|kind| self.analysis.kinds[kind.0].added) => {
                    return None;
                }
                (Value::One(item), Type::Cell) if item.on_board => parts.push(item.index),
                (Value::One(item), Type::Cell | Type::Vector) => parts.extend([item.a, item.b]),
                (Value::One(item), _) => parts.push(item.a),
            }
            write!(text, "{} ", parts.len()).ok()?;
        }
        let (mut entries, mut index) = (1_i64, self.code.constant(0));
        for part in parts {
            let Range { low, high } = self.code.range(part);
            let count = high.checked_sub(low)?.checked_add(1)?;
            entries = entries.checked_mul(count).filter(|&entries| entries <= MAX_ENTRIES)?;
            let (earlier, digit) = (self.code.mul(index, count), self.code.sub(part, low));
            index = self.code.add(earlier, digit);
            write!(text, "{low}..{high} ").ok()?;
        }
        write!(text, "{:?} {}", self.meter.counting(), self.scope.in_past()).ok()?;
        let (arrays, count) = (self.info.remembered.len(), (entries * ENTRY_WORDS) as usize);
        (arrays < MAX_ARRAYS || self.info.remembered.contains_key(&text)).then_some(())?;
        let number = *self.info.remembered.entry(text).or_insert(arrays);
        self.takes(FastPath::RememberedFold, true);
        Some((Scratch::Results(number, count), self.code.mul(index, ENTRY_WORDS)))
    }
}

impl<'e> Signature<'e> {
    /// It gives none for what reads more than the state and the locals.
    fn add(&mut self, expr: &'e Expr) -> Option<()> {
        use ExprKind::*;
        let (node, kind) = (Node::Expr(expr), &expr.kind);
        let bound = node.binder().map(|local| self.number(local, None));
        let own = match kind {
            Local(local) => format!("local {}", self.number(*local, Some(&expr.ty))),
            Const(_) | Param(_) | Data(_) | Rows | Cols | Layers | Single(_) | Cells | Tiles(_)
            | Pieces(_) => format!("{kind:?}"),
            Var(var, _) => format!("{var:?}"),
            Field(_, field) => format!("{field:?}"),
            PiecesAt(..) => "at".to_owned(),
            Unary(op, _) => format!("unary {op:?}"),
            Binary(op, ..) => format!("binary {op:?}"),
            List(_) => "list".to_owned(),
            If(..) => "if".to_owned(),
            Let(..) => "let".to_owned(),
            Was(_) => "was".to_owned(),
            Trap(_) => "trap".to_owned(),
            Fold(self::Fold::Accumulate(_), ..) | Temporary(_) | Spread(_) => return None,
            Fold(fold, _, term) => format!("fold {fold:?} {}", term.is_some()),
        };
        write!(self.text, "({own} {bound:?} {:?}", expr.ty).ok()?;
        for child in node.children() {
            let Node::Expr(child) = child else { unreachable!("no expression holds a statement") };
            self.add(child)?;
        }
        self.text.push(')');
        Some(())
    }

    fn number(&mut self, local: Local, outer: Option<&'e Type>) -> usize {
        self.locals.iter().position(|&(other, _)| other == local).unwrap_or_else(|| {
            self.locals.push((local, outer));
            self.locals.len() - 1
        })
    }
}
