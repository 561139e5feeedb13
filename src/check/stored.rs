//! Stored lists. Each is kept as plain vars or fields: the declared one holds its length, and
//! hidden ones, its *words*, hold the place of each member in a few bits. Unused bits are 0, so
//! equal lists make equal states. What holds one of some given lists keeps only that list's place.

use std::rc::Rc;

use super::Checked;
use super::build::*;
use super::checker::Checker;
use super::problem::{Misuse, ProblemKind};
use super::value::node;
use crate::ir::{Binary, Expr, ExprKind, FieldId, Fold, Node, Type, VarId};
use crate::syntax::ast::{Domain, Name};

const MAX_WORDS: i64 = 8;
const BITS_PER_WORD: i64 = 62;

/// Its expressions are the same throughout a level.
pub struct StoredList {
    name: String,
    /// What a member may be or, with no words, what the list may be.
    values: Expr,
    most: Expr,
    bits: Expr,
    per_word: Expr,
    pub words: usize,
    /// The id of the first word's var or field. Those of the others follow it.
    pub first_id: usize,
}

impl<'a> Checker<'a> {
    pub fn one_of_lists(&mut self, name: Name<'a>, lists: Expr) -> Rc<StoredList> {
        let (values, none) = (self.once(lists), 0.at(name.span));
        let most = sub(self.length(&values), 1);
        let (name, bits, per_word) = (name.text.to_owned(), none.clone(), none);
        Rc::new(StoredList { name, values, most, bits, per_word, words: 0, first_id: usize::MAX })
    }

    pub fn stored_list(
        &mut self,
        name: Name<'a>,
        domain: &'a Domain<'a>,
        first_id: usize,
    ) -> Checked<Rc<StoredList>> {
        let values = self.storable_list(&domain.list)?;
        let (1, Some(most)) = (domain.depth, &domain.most) else {
            return self.fail(domain.span, ProblemKind::Misuse(Misuse::StoredListForm));
        };
        let (most, span) = (self.number(most)?, domain.span);
        let values = match values.kind {
            ExprKind::Cells => values,
            ExprKind::List(ref members)
                if members.iter().all(|member| member.constant().is_some()) =>
            {
                values
            }
            ExprKind::Binary(Binary::Range, low, high) => {
                retyped(range(self.once(*low), self.once(*high)), values.ty)
            }
            _ => self.once(values),
        };
        let count = self.length(&values);
        let bits = self.folded(Fold::Sum, range(1.at(span), BITS_PER_WORD - 1), |_, bit| {
            choose(lt(op(1, Binary::Shl, bit), count), 1, 0)
        });
        let bits = self.once(add(bits, 1));
        let per_word = self.once(div(BITS_PER_WORD, &bits));
        let words = most.constant().map_or(MAX_WORDS, |most| most.0.clamp(1, MAX_WORDS)) as usize;
        let most = self.with([most], |_, [most]| {
            let help = format!("it has {MAX_WORDS} words of {BITS_PER_WORD} bits; allow fewer members or values, or use a table");
            provided(le(most, mul(&per_word, MAX_WORDS)), most.clone(), ["this list is too large to store", &help], span)
        });
        let most = self.once(most);
        Ok(Rc::new(StoredList {
            name: name.text.to_owned(),
            values,
            most,
            bits,
            per_word,
            words,
            first_id,
        }))
    }

    /// The list, from an expression that reads its length and whose operands are plain names.
    pub fn unpacked(&mut self, list: &StoredList, length: &Expr) -> Expr {
        let StoredList { values, bits, per_word, .. } = list;
        if list.words == 0 {
            return nth(values, length);
        }
        let _ = self.grow(20 * list.words + Node::Expr(values).size(), length.span);
        self.mapped(range(0, sub(length, 1)), |_, index| {
            let word =
                (0..list.words - 1).rfold(list.word(length, list.words - 1), |later, nth| {
                    choose(lt(index, mul(per_word, nth as i64 + 1)), list.word(length, nth), later)
                });
            let shifted = op(word, Binary::Shr, mul(rem(index, per_word), bits));
            nth(values, op(shifted, Binary::BitAnd, sub(op(1, Binary::Shl, bits), 1)))
        })
    }

    /// What the length, and then each word, holds for a value.
    pub fn packed(&mut self, list: &StoredList, value: &Expr) -> Vec<Expr> {
        let (StoredList { name, values, most, bits, per_word, .. }, span) = (list, value.span);
        let _ = self.grow(
            (list.words + 1) * (30 + Node::Expr(value).size() + Node::Expr(values).size()),
            span,
        );
        if list.words == 0 {
            let words = [&format!("`{name}` cannot hold this"), "widen the list after its `in`"];
            let checked = |_: &mut Self, [place]: [&Expr; 1]| {
                provided(le(0, place), place.clone(), words, span)
            };
            return vec![self.with([find(values, value)], checked)];
        }
        let count = self.length(value);
        let length = self.with([count], |_, [count]| {
            let words = [
                &format!("`{name}` cannot hold so many members"),
                "raise its `up to`, or `require` first that there is room",
            ];
            provided(le(count, most), count.clone(), words, span)
        });
        let word = |nth_word: usize| {
            let first = mul(per_word, nth_word as i64);
            let word = self.with([value.clone()], |checker, [value]| {
                let end = op(checker.length(value), Binary::Min, add(&first, per_word));
                checker.folded(Fold::Sum, range(&first, sub(end, 1)), |checker, index| {
                    checker.with([find(values, nth(value, index))], |_, [place]| {
                        let words = [
                            &format!("`{name}` cannot hold one of these members"),
                            "widen the list after its `list of`",
                        ];
                        op(
                            provided(le(0, place), place.clone(), words, span),
                            Binary::Shl,
                            mul(sub(index, &first), bits),
                        )
                    })
                })
            });
            choose(lt(first, most), word, 0)
        };
        [length].into_iter().chain((0..list.words).map(word)).collect()
    }
}

impl StoredList {
    pub fn ty(&self) -> Type {
        if self.words == 0 { self.values.ty.member() } else { &self.values.ty }.clone()
    }
    /// The values that the length, and then each word, may hold.
    pub fn domains(&self) -> impl Iterator<Item = Expr> {
        let word = |nth: usize| {
            let left = op(sub(&self.most, mul(&self.per_word, nth as i64)), Binary::Max, 0);
            range(
                0,
                sub(op(1, Binary::Shl, mul(op(left, Binary::Min, &self.per_word), &self.bits)), 1),
            )
        };
        [range(0, &self.most)].into_iter().chain((0..self.words).map(word))
    }

    /// Reads a word, given what reads the length.
    pub fn word(&self, length: &Expr, nth: usize) -> Expr {
        let kind = match length.kind.clone() {
            ExprKind::Var(_, indexes) => ExprKind::Var(VarId(self.first_id + nth), indexes),
            ExprKind::Field(piece, _) => ExprKind::Field(piece, FieldId(self.first_id + nth)),
            other => unreachable!("{other:?} stores nothing"),
        };
        node(kind, Type::Number, length.span)
    }
}
