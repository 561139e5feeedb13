//! Checks the forms that make a list from others, and those that take one apart.

use super::build::*;
use super::checker::Checker;
use super::function::{Call, clauses_of};
use super::problem::{Forbidden, Misuse, ProblemKind, Sort};
use super::value::{Operand, covered, list_of, node, unary};
use super::{Checked, Reported};
use crate::diagnostic::Span;
use crate::ir::{Binary, Expr, ExprKind, Fold, Type, Unary};
use crate::syntax::ast::{self, Argument};

impl<'a> Checker<'a> {
    /// `[A, B]`, `[VALUE for SELECTION]` or `[SELECTION where FILTER]`.
    pub fn bracketed(&mut self, parts: &'a [Argument<'a>], span: Span) -> Checked<Expr> {
        if let [Argument { value: value @ ast::Expr { kind: ast::ExprKind::Over(_), .. }, .. }] =
            parts
        {
            return self.list(value);
        }
        if let Some((term, clauses)) = self.comprehension(parts)? {
            return self.nested_fold(Fold::Collect, &clauses, span, &mut |checker| {
                let member = checker.operand(term)?;
                Ok(alone(checker.as_member(member)))
            });
        }
        if let ([Argument { filter: Some(_), key: None, .. }], Some([clause])) =
            (parts, clauses_of(parts).as_deref())
        {
            return self.nested_fold(Fold::Collect, &[*clause], span, &mut |checker| {
                let member = checker.named(clause.name)?;
                Ok(alone(checker.as_operand(member)?.expr))
            });
        }
        let members = self.each(parts, |checker, part| {
            let part = checker.plain(part)?;
            checker.operand(part)
        })?;
        if let [
            Operand { expr: Expr { kind: ExprKind::Binary(Binary::Range, ..), .. }, span, .. },
        ] = members[..]
        {
            return self.fail(span, ProblemKind::Misuse(Misuse::BracketedRange));
        }
        let ty = self.common_type(&members, Operand::member_type)?;
        let members = self.each(members, |checker, member| checker.coerce(member, &ty))?;
        Ok(written(members, ty, span))
    }

    /// What an operand is as a member of a list.
    pub fn as_member(&mut self, operand: Operand) -> Expr {
        if operand.is_footprint { self.one(operand).expr } else { operand.expr }
    }

    /// The cells of a cell, a piece or a list of either.
    pub fn as_cells(&mut self, operand: Operand) -> Checked<Expr> {
        let cells = covered(self.as_place(operand)?.into());
        Ok(if cells.ty.is_list() { cells } else { alone(cells) })
    }

    /// A member by its index, by its cell or by its key, or with a list of those, several.
    pub fn index(
        &mut self,
        base: &'a ast::Expr<'a>,
        index: &'a ast::Expr<'a>,
        span: Span,
    ) -> Checked<Expr> {
        let (list, index) = (self.list(base), self.operand(index));
        let (list, index) = (list?, index?);
        if index.is_list() && *index.ty().member() == Type::Number {
            return Ok(self.with([list], |checker, [list]| {
                checker.mapped(index.expr, |_, index| nth(list, index))
            }));
        }
        Ok(Expr { span, ..self.member_at(list, index)? })
    }

    fn member_at(&mut self, list: Expr, index: Operand) -> Checked<Expr> {
        let keyed = |(local, _): &&(_, Expr)| matches!(list.kind, ExprKind::Local(other) if other == *local);
        if let Some((_, keys)) = self.frame.keyed.iter().find(keyed).cloned() {
            let key = self.coerce(index, keys.ty.member())?;
            let span = key.span;
            return Ok(nth(list, Expr { span, ..find(keys, key) }));
        }
        let is_cell = index.is_piece() || index.is_footprint || *index.ty() == Type::Cell;
        if !is_cell || !list.ty.kinds().is_empty() {
            return Ok(nth(list, self.coerce(index, &Type::Number)?));
        }
        self.allow(Forbidden::Board, index.span)?;
        let (span, cell) = (index.span, self.one(index).expr);
        Ok(self.with([list], |checker, [list]| {
            let rank = checker.rank(list, cell, span);
            nth(list, rank)
        }))
    }

    /// The index of a cell in a list that has a member for each.
    pub fn rank(&mut self, list: &Expr, cell: Expr, span: Span) -> Expr {
        let cells = node(ExprKind::Cells, list_of(Type::Cell), span);
        let fits = eq(self.length(list), self.length(&cells));
        let words = [
            "this list does not have one member for each cell",
            "a cell can index a list such as `[… for c in cells]`",
        ];
        Expr { span, ..provided(fits, find(cells, cell), words, span) }
    }

    /// `L - M`: each member of M takes away the first that is like it.
    pub fn without(&mut self, list: Expr, others: Expr) -> Expr {
        self.accumulated(list, others, |checker, left, other| {
            checker.with([find(left, other)], |checker, [found]| {
                let indexes = checker.indexes(left);
                checker
                    .joined_where(indexes, |_, index| (ne(index, found), alone(nth(left, index))))
            })
        })
    }

    /// A function of one list.
    pub fn of_list(
        &mut self,
        call: Call<'a>,
        build: fn(&mut Self, Expr) -> Checked<Expr>,
    ) -> Checked<Expr> {
        let [argument] = call.arguments else { return self.misused(call) };
        let argument = self.plain(argument)?;
        let list = self.list(argument)?;
        build(self, Expr { span: call.span, ..list })
    }

    pub fn reversed(&mut self, list: Expr) -> Checked<Expr> {
        Ok(self.with([list], |checker, [list]| {
            let last = sub(checker.length(list), 1);
            checker.with([last], |checker, [last]| {
                checker.mapped(range(0, last), |_, index| nth(list, sub(last, index)))
            })
        }))
    }

    pub fn without_repeats(&mut self, list: Expr) -> Checked<Expr> {
        Ok(self.reached(list, |_, member| written(Vec::new(), member.ty.clone(), member.span)))
    }

    /// Each way to take one member from each of some lists. The last varies fastest.
    pub fn product(&mut self, lists: Expr) -> Checked<Expr> {
        let Type::List(member) = lists.ty.member().clone() else {
            return self.mismatch(&lists.into(), Sort::List(Box::new(Sort::AnyList)));
        };
        let none = alone(written(Vec::new(), *member, lists.span));
        Ok(self.accumulated(none, lists, |checker, so_far, list| {
            checker.folded(Fold::Collect, so_far.clone(), |checker, chosen| {
                checker.mapped(list.clone(), |_, member| join(chosen, alone(member.clone())))
            })
        }))
    }

    pub fn subsets(&mut self, call: Call<'a>) -> Checked<Expr> {
        let ([list] | [list, _]) = call.arguments else { return self.misused(call) };
        let list = self.plain(list).and_then(|list| self.list(list));
        let size = self
            .maybe(call.arguments.get(1), |checker, size| checker.argument(size, &Type::Number));
        let size = size?;
        Ok(self.with([Expr { span: call.span, ..list? }], |checker, [list]| {
            let sizes = size.map_or_else(|| range(0, checker.length(list)), alone);
            checker.joined_where(sizes, |checker, size| {
                let is_possible = and(le(0, size), le(size, checker.length(list)));
                let chosen = checker.combinations(list, size);
                (
                    is_possible,
                    checker.mapped(chosen, |checker, indexes| {
                        checker.mapped(indexes.clone(), |_, index| nth(list, index))
                    }),
                )
            })
        }))
    }

    /// The rising lists of `size` indexes of a list.
    fn combinations(&mut self, list: &Expr, size: &Expr) -> Expr {
        let none = alone(written(Vec::new(), Type::Number, list.span));
        self.accumulated(none, range(1, size), |checker, so_far, round| {
            checker.folded(Fold::Collect, so_far.clone(), |checker, chosen| {
                let least = choose(eq(round, 1), 0, add(checker.whole(Fold::Last, chosen), 1));
                let most = sub(add(checker.length(list), sub(round, 1)), size);
                checker.mapped(range(least, most), |_, index| join(chosen, alone(index.clone())))
            })
        })
    }

    pub fn sorted(&mut self, call: Call<'a>) -> Checked<Expr> {
        let clauses = clauses_of(call.arguments);
        let ([Argument { key: Some(key), next: None, .. }], Some([clause])) =
            (call.arguments, clauses.as_deref())
        else {
            return self.of_list(call, |checker, list| {
                checker.ordered(&retyped(list.clone(), list.ty.member().clone()).into())?;
                Ok(checker.folded(Fold::Order, list, |_, member| member.clone()))
            });
        };
        self.nested_fold(Fold::Order, &[*clause], call.span, &mut |checker| checker.key(key))
    }

    /// What members are sorted or told apart by.
    pub fn key(&mut self, key: &'a ast::Expr<'a>) -> Checked<Expr> {
        let key = self.operand(key)?;
        let key = self.one(key);
        self.ordered(&key).map(|()| key.expr)
    }

    fn ordered(&mut self, key: &Operand) -> Checked<()> {
        match key.ty() {
            Type::List(_) | Type::Piece(_) => {
                self.fail(key.span, ProblemKind::Misuse(Misuse::NoOrder))
            }
            _ => Ok(()),
        }
    }

    pub fn index_of(&mut self, call: Call<'a>) -> Checked<Expr> {
        let [_, _] = call.arguments else { return self.misused(call) };
        let sides = self.each(call.arguments, |checker, side| {
            checker.plain(side).and_then(|side| checker.operand(side))
        })?;
        let [list, member] = sides.try_into().or(Err(Reported))?;
        let [member, list] = self.member_and_list([member, list], call.span)?;
        Ok(Expr { span: call.span, ..find(list, member) })
    }

    /// The number that a digit, or a text of digits, spells.
    pub fn spelt_number(&mut self, call: Call<'a>) -> Checked<Expr> {
        let [text] = call.arguments else { return self.misused(call) };
        let text = self.plain(text).and_then(|text| self.operand(text))?;
        let text = if *text.ty() == Type::Char {
            alone(text.expr)
        } else {
            self.coerce(text, &list_of(Type::Char))?
        };
        let words =
            ["this text is not a number", "`number` takes the digits 0 to 9, and at least one"];
        Ok(self.with([text], |checker, [text]| {
            let has_digits = unary(
                Unary::Not,
                unary(Unary::IsEmpty, text.clone(), Type::Bool, call.span),
                Type::Bool,
                call.span,
            );
            checker.accumulated(
                provided(has_digits, 0.at(call.span), words, call.span),
                text.clone(),
                |_, so_far, letter| {
                    let digit = retyped(sub(letter, i64::from(b'0')), Type::Number);
                    add(
                        mul(so_far, 10),
                        provided(
                            op(&digit, Binary::In, range(0.at(call.span), 9)),
                            digit,
                            words,
                            call.span,
                        ),
                    )
                },
            )
        }))
    }
}
