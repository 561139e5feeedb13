//! Finds the kinds whose pieces are added with no `at`, and refuses whatever asks where one is.

use super::checker::Checker;
use super::problem::{Misuse, ProblemKind};
use crate::diagnostic::Span;
use crate::ir::{Action, Binary, ExprKind, KindId, Node, Order, Stmt, StmtKind, Unary};
use crate::syntax::ast::DeclKind;

impl Checker<'_> {
    pub fn placeless(&mut self) {
        let rules = &self.rules;
        let (mut bare, mut placed) =
            (vec![None; rules.kinds.len()], Vec::<(Span, Vec<KindId>)>::new());
        let labels =
            rules.moves.iter().flat_map(|chosen| &chosen.label).flat_map(|label| label.exprs());
        for root in rules
            .turn_nodes()
            .chain(rules.start.iter().map(Node::Stmt))
            .chain(rules.looks.board.iter().flat_map(|look| look.exprs()).map(Node::Expr))
            .chain(labels.map(Node::Expr))
        {
            root.walk(&mut |node| match node {
                Node::Stmt(Stmt { kind: StmtKind::Add { kind, at: None, .. }, span }) => {
                    _ = bare[kind.0].get_or_insert(*span)
                }
                Node::Stmt(Stmt { span, .. }) | Node::Expr(crate::ir::Expr { span, .. }) => {
                    placed.extend(
                        Some((*span, located(node))).filter(|(_, kinds)| !kinds.is_empty()),
                    );
                }
            });
        }
        placed.extend(rules.reactions.iter().map(|reaction| {
            (reaction.span, [&reaction.kinds, reaction.place.ty.kinds()].concat())
        }));
        let drawn = rules.looks.board.iter().map(|look| &look.things.list);
        placed.extend(drawn.map(|things| (things.span, things.ty.kinds().to_vec())));
        for (index, added) in bare.into_iter().enumerate() {
            let kind = &mut self.rules.kinds[index];
            let Some(added) = added else {
                let is_it = |decl: &&crate::syntax::ast::Decl| matches!(&decl.kind, DeclKind::Piece(piece) if piece.name.span == kind.span);
                if let Some(decl) = self
                    .decls
                    .iter()
                    .filter(|_| {
                        self.rules.tiles.is_empty() && self.is_whole && self.problems.is_empty()
                    })
                    .find(is_it)
                {
                    self.report(decl.span, ProblemKind::NoBoard);
                }
                continue;
            };
            let is_drawn = kind.first_glyph.is_some();
            (kind.placeless, kind.ghost) = (true, true);
            match placed.iter().find(|(_, kinds)| kinds.contains(&KindId(index))) {
                _ if is_drawn => _ = self.report(added, ProblemKind::Misuse(Misuse::AddedNowhere)),
                Some(&(span, _)) => {
                    _ = self.report(span, ProblemKind::Misuse(Misuse::Placeless { added }))
                }
                None => {}
            }
        }
    }
}

/// The kinds whose places a node itself needs.
fn located(node: Node) -> Vec<KindId> {
    let expr = match node {
        Node::Expr(expr) => expr,
        Node::Stmt(Stmt {
            kind: StmtKind::For { selection, order: Some(Order::Toward(_)), .. },
            ..
        }) => {
            return selection.list.ty.kinds().to_vec();
        }
        Node::Stmt(stmt) => {
            let kinds = stmt.actions().into_iter().flat_map(|action| match action {
                Action::Step { pieces, pushed, .. } => [pieces.ty.kinds(), pushed].concat(),
                Action::Place(pieces) => pieces.ty.kinds().to_vec(),
                Action::Add(kind) => vec![kind],
                _ => Vec::new(),
            });
            return kinds.collect();
        }
    };
    match &expr.kind {
        ExprKind::PiecesAt(kinds, _) => kinds.clone(),
        ExprKind::Unary(
            Unary::Cell | Unary::Cells | Unary::Covered | Unary::Width | Unary::Height,
            of,
        ) => of.ty.kinds().to_vec(),
        ExprKind::Binary(Binary::On | Binary::Blocked | Binary::Room, left, right) => {
            [left.ty.kinds(), right.ty.kinds()].concat()
        }
        _ => Vec::new(),
    }
}
