//! Works out what is known of expressions. Where the interpreter would fault, any value will do.

use super::value::{List, MAX_SPELT, Truth, Value, and, not, or, presence};
use super::{Done, Failure, NODE_WORK, Path, Projector};
use crate::interpret::{leaps, with_stack};
use crate::ir::{Binary, Expr, ExprKind, Scalar, Type, Unary};

impl Projector<'_> {
    /// It may be [`Value::Stored`] or [`Value::Forgotten`].
    pub(super) fn lazy(&mut self, expr: &Expr, path: &Path) -> Done<Value> {
        self.meter.spend(NODE_WORK)?;
        let stage = self.model.game.stage;
        Ok(match &expr.kind {
            ExprKind::Const(value) => Value::Known(*value),
            ExprKind::Local(local) => self.locals[local.0].clone(),
            ExprKind::Param(param) => Value::number(stage.params[param.0]),
            ExprKind::Data(_) if !expr.ty.kinds().is_empty() => return Err(Failure::Unprojectable),
            ExprKind::Data(param) => self.model.data[param.0].clone(),
            ExprKind::Temporary(local) => {
                let mut temporaries = path.changes.temporaries.iter().rev();
                let found = temporaries.find(|(slot, _)| *slot == (self.reactions_deep, *local));
                found.ok_or(Failure::Unprojectable)?.1.clone()
            }
            ExprKind::Trap(_) | ExprKind::Spread(_) => Value::Unknown,
            ExprKind::Layers => Value::number(stage.geometry.layers.into()),
            ExprKind::Rows => Value::number(stage.geometry.rows as i64),
            ExprKind::Cols => Value::number(stage.geometry.cols as i64),
            ExprKind::Single(kind) => {
                self.known_pieces(&[*kind]).first().map_or(Value::Other, |&it| Value::Piece(it))
            }
            _ => with_stack(|| self.compound(expr, path))?,
        })
    }

    pub(super) fn value(&mut self, expr: &Expr, path: &Path) -> Done<Value> {
        let value = self.lazy(expr, path)?;
        Ok(self.plain(value))
    }

    pub(super) fn known(&mut self, expr: &Expr, path: &Path) -> Done<Option<Scalar>> {
        Ok(self.value(expr, path)?.known())
    }

    pub(super) fn truth(&mut self, expr: &Expr, path: &Path) -> Done<Truth> {
        Ok(self.value(expr, path)?.truth())
    }

    /// The least that a cost can be.
    pub(super) fn least(&mut self, expr: &Expr, path: &Path) -> Done<u64> {
        Ok(self.value(expr, path)?.bounds().0.max(0) as u64)
    }

    pub(super) fn any(&mut self, conditions: &[Expr], path: &Path) -> Done<Truth> {
        self.any_of(conditions, |this, condition| this.truth(condition, path))
    }

    /// Whether a test holds for any of some things. It stops at one for which it surely does.
    pub(super) fn any_of<T>(
        &mut self,
        things: impl IntoIterator<Item = T>,
        mut test: impl FnMut(&mut Self, T) -> Done<Truth>,
    ) -> Done<Truth> {
        let mut holds = Some(false);
        for thing in things {
            self.spend_on(1)?;
            holds = or(holds, test(self, thing)?);
            if holds == Some(true) {
                break;
            }
        }
        Ok(holds)
    }

    fn compound(&mut self, expr: &Expr, path: &Path) -> Done<Value> {
        Ok(match &expr.kind {
            ExprKind::Var(var, indexes) => {
                let (entry, setup) =
                    (self.entry(*var, indexes, path)?, &self.model.game.stage.vars[var.0]);
                match setup.data.as_ref().zip(entry) {
                    Some((data, entry)) => Value::Known(setup.domain.value(data[entry])),
                    None => self.load(var.0, entry.map(|entry| setup.first_entry + entry), path),
                }
            }
            ExprKind::Field(piece, field) => match self.value(piece, path)? {
                Value::Piece(piece) => Value::Known(self.field(piece, *field, path)),
                _ => Value::Unknown,
            },
            ExprKind::List(items) => {
                let members = items.iter().map(|item| Ok((self.value(item, path)?, true)));
                List { members: members.collect::<Done<_>>()?, ..List::default() }.into()
            }
            ExprKind::Cells => {
                self.spend_on(self.model.cells())?;
                List::of(self.model.game.stage.geometry.cells()).into()
            }
            ExprKind::Tiles(tiles) => self.cells_with(tiles, path)?.into(),
            ExprKind::Pieces(_) | ExprKind::PiecesAt(..) => {
                let list = self.unordered(expr, path)?;
                self.in_order(List::clone(&list), path)?.into()
            }
            ExprKind::Unary(op, operand) => self.unary(*op, operand, path)?,
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right, path)?,
            ExprKind::If(test, then, otherwise) => match self.truth(test, path)? {
                Some(holds) => self.lazy(if holds { then } else { otherwise }, path)?,
                None => {
                    let (a, b) = (self.value(then, path)?, self.value(otherwise, path)?);
                    let ((low, high), (other_low, other_high)) = (a.bounds(), b.bounds());
                    match expr.ty {
                        Type::Number => Value::between(low.min(other_low), high.max(other_high)),
                        _ => a.or(b),
                    }
                }
            },
            ExprKind::Let(local, value, body) => {
                let value = self.lazy(value, path)?;
                self.bind(*local, value);
                self.lazy(body, path)?
            }
            ExprKind::Fold(fold, selection, term) => {
                self.fold(*fold, selection, term.as_deref(), path)?
            }
            ExprKind::Was(operand) if self.knows_past => {
                let mut before = Path::default();
                before.changes.temporaries.clone_from(&path.changes.temporaries);
                self.lazy(operand, &before)?
            }
            ExprKind::Was(_) => Value::Unknown,
            _ => return Err(Failure::Unprojectable),
        })
    }

    fn unary(&mut self, op: Unary, operand: &Expr, path: &Path) -> Done<Value> {
        let (model, stage) = (self.model, self.model.game.stage);
        match op {
            Unary::IsEmpty => return Ok(not(self.has_members(operand, path)?).into()),
            Unary::Covered => return Ok(self.covered(operand, path)?.into()),
            Unary::Outside => {
                let cells = self.unordered(operand, path)?;
                let is_outside =
                    |cell: &Value| cell.known().map(|cell| !stage.geometry.contains(cell));
                let test =
                    |_: &mut Self, (cell, is_sure)| Ok(and(presence(is_sure), is_outside(cell)));
                return Ok(self.any_of(cells.entries(), test)?.into());
            }
            _ => {}
        }
        let value = self.value(operand, path)?;
        if let Type::Piece(kinds) = &operand.ty {
            return self.of_piece(op, &value, kinds, path);
        }
        let (known, (low, high)) = (value.known(), value.bounds());
        Ok(match op {
            Unary::Not => not(value.truth()).into(),
            Unary::Neg if operand.ty == Type::Number => {
                Value::within(-i128::from(high), -i128::from(low))
            }
            Unary::Neg => {
                known.and_then(|it| Some(Scalar(it.0.checked_neg()?, it.1.checked_neg()?))).into()
            }
            Unary::Abs => {
                let (low, high) = (i128::from(low), i128::from(high));
                Value::within(low.max(-high).max(0), high.max(-low))
            }
            Unary::Sign => Value::between(low.signum(), high.signum()),
            Unary::Row => known.map(|it| Scalar::from(it.0)).into(),
            Unary::Col => known.map(|it| Scalar::from(it.1)).into(),
            Unary::Ones => {
                known.map_or(Value::Between(0, 64), |it| Value::number(it.0.count_ones().into()))
            }
            Unary::Cw => known.and_then(|it| Some(Scalar(it.1, it.0.checked_neg()?))).into(),
            Unary::Ccw => known.and_then(|it| Some(Scalar(it.1.checked_neg()?, it.0))).into(),
            Unary::TileValue => {
                self.load(model.board(), known.and_then(|cell| model.site_of_cell(cell)), path)
            }
            Unary::Free => match known {
                Some(cell) => self.has_room_for(cell, None, path)?.into(),
                None => Value::Unknown,
            },
            Unary::Neighbors => {
                known.map_or(Value::Unknown, |cell| List::of(stage.neighbors(cell)).into())
            }
            _ => return Err(Failure::Unprojectable),
        })
    }

    fn binary(&mut self, op: Binary, left: &Expr, right: &Expr, path: &Path) -> Done<Value> {
        Ok(match op {
            Binary::And | Binary::Or => match self.truth(left, path)? {
                Some(holds) if holds == (op == Binary::Or) => Some(holds).into(),
                first if op == Binary::Or => or(first, self.truth(right, path)?).into(),
                first => and(first, self.truth(right, path)?).into(),
            },
            Binary::On => self.share_a_cell(left, right, path)?.into(),
            Binary::In => {
                let value = self.lazy(left, path)?;
                let list = self.unordered(right, path)?;
                let test = |this: &mut Self, (member, is_sure): (&Value, _)| {
                    Ok(and(presence(is_sure), this.equal(value.clone(), member.clone())))
                };
                self.any_of(list.entries(), test)?.into()
            }
            Binary::Eq | Binary::Ne => {
                let (a, b) = (self.lazy(left, path)?, self.lazy(right, path)?);
                self.equal(a, b).map(|equal| equal == (op == Binary::Eq)).into()
            }
            Binary::Find => {
                let (list, value) = (self.list(left, path)?, self.lazy(right, path)?);
                self.spend_on(list.members.len())?;
                let mut matches = (0..)
                    .zip(&list.members)
                    .map(|(place, it)| (place, self.equal(value.clone(), it.0.clone())));
                match matches.find(|(_, is_equal)| *is_equal != Some(false)) {
                    None if list.rest.is_none() => Value::number(-1),
                    Some((place, Some(true))) if list.is_exact() => Value::number(place),
                    _ => Value::Between(-1, i64::MAX),
                }
            }
            Binary::Join => {
                List::clone(&*self.list(left, path)?).join(&*self.list(right, path)?).into()
            }
            Binary::Index => {
                let (list, index) = (self.list(left, path)?, self.known(right, path)?);
                let is_exact = list.is_exact();
                self.spend_on(if index.is_some() && is_exact {
                    list.members.len() / 16
                } else {
                    list.members.len()
                })?;
                let member =
                    index.and_then(|index| list.members.get(usize::try_from(index.0).ok()?));
                match member.filter(|_| is_exact) {
                    Some((member, _)) => member.clone(),
                    None => list.candidates().cloned().reduce(Value::or).unwrap_or(Value::Unknown),
                }
            }
            Binary::Blocked | Binary::Room => {
                let (piece, by) = (self.value(left, path)?, self.known(right, path)?);
                let most = if op == Binary::Room { i64::MAX } else { 1 };
                let (low, high) = match (piece, by) {
                    (Value::Piece(piece), Some(by)) => self.room(piece, by, most, path)?,
                    _ => (0, most),
                };
                if op == Binary::Room {
                    Value::between(low, high)
                } else {
                    (low == high).then_some(low == 0).into()
                }
            }
            _ => {
                let (a, b) = (self.value(left, path)?, self.value(right, path)?);
                // A number times a vector is worked out as the vector times the number.
                let (a, b) =
                    if op == Binary::Mul && right.ty == Type::Vector { (b, a) } else { (a, b) };
                self.arithmetic(op, &a, &b, left.ty == Type::Number && right.ty == Type::Number)?
            }
        })
    }

    fn arithmetic(&mut self, op: Binary, a: &Value, b: &Value, of_numbers: bool) -> Done<Value> {
        let both = a.known().zip(b.known());
        Ok(match (op, both) {
            (Binary::Range, _) => self.range(a.bounds(), b.bounds())?.into(),
            (Binary::Leaps, _) => {
                let vectors = both.and_then(|(a, b)| leaps(a.0, b.0));
                vectors.map_or(List::any_number_of(Value::Unknown), List::of).into()
            }
            (Binary::Distance, Some((a, b))) => {
                let distance = i128::from(a.0.abs_diff(b.0)) + i128::from(a.1.abs_diff(b.1));
                Value::within(distance, distance)
            }
            (Binary::Distance, None) => Value::Between(0, i64::MAX),
            (Binary::Div | Binary::Mod, Some((_, Scalar(0, _)))) => Value::Unknown,
            (_, Some((a, b))) => op.apply(a, b).into(),
            (_, None) if of_numbers => on_ranges(op, a.bounds(), b.bounds()),
            (_, None) => Value::Unknown,
        })
    }

    fn range(&mut self, from: (i64, i64), to: (i64, i64)) -> Done<List> {
        if to.1 >= from.0 && to.1.abs_diff(from.0) > MAX_SPELT {
            return Ok(List::any_number_of(Value::between(from.0, to.1)));
        }
        let member = |number| (Value::number(number), (from.1..=to.0).contains(&number));
        let members: Vec<_> = (from.0..=to.1).map(member).collect();
        self.spend_on(members.len())?;
        Ok(List { members, ..List::default() })
    }

    fn equal(&mut self, a: Value, b: Value) -> Truth {
        match (self.fetched(a), self.fetched(b)) {
            (Value::Known(a), Value::Known(b)) => Some(a == b),
            (Value::Piece(a), Value::Piece(b)) => Some(a == b),
            (Value::List(a), Value::List(b)) if a.is_exact() && b.is_exact() => {
                self.meter.spent += a.members.len() as u64 * NODE_WORK;
                let pairs = a.members.iter().zip(&b.members);
                let each = pairs.map(|(a, b)| self.equal(a.0.clone(), b.0.clone()));
                each.fold(Some(a.members.len() == b.members.len()), and)
            }
            (Value::Piece(_), Value::Other) | (Value::Other, Value::Piece(_)) => Some(false),
            (Value::Known(known), other) | (other, Value::Known(known)) => {
                (!self.may_be(&other, known)).then_some(false)
            }
            _ => None,
        }
    }
}

/// What is known of an operation on numbers, of which only the bounds are known.
fn on_ranges(op: Binary, a: (i64, i64), b: (i64, i64)) -> Value {
    let wide = |(low, high): (i64, i64)| (i128::from(low), i128::from(high));
    let (a, b) = (wide(a), wide(b));
    let decided =
        |surely: bool, surely_not: bool| Value::from((surely || surely_not).then_some(surely));
    match op {
        Binary::Add => Value::within(a.0 + b.0, a.1 + b.1),
        Binary::Sub => Value::within(a.0 - b.1, a.1 - b.0),
        Binary::Mul => {
            let mut corners = [a.0 * b.0, a.0 * b.1, a.1 * b.0, a.1 * b.1];
            corners.sort_unstable();
            Value::within(corners[0], corners[3])
        }
        Binary::Mod if b.0 > 0 => Value::within(0, b.1 - 1),
        Binary::Min => Value::within(a.0.min(b.0), a.1.min(b.1)),
        Binary::Max => Value::within(a.0.max(b.0), a.1.max(b.1)),
        Binary::Lt => decided(a.1 < b.0, a.0 >= b.1),
        Binary::Le => decided(a.1 <= b.0, a.0 > b.1),
        Binary::Gt => decided(a.0 > b.1, a.1 <= b.0),
        Binary::Ge => decided(a.0 >= b.1, a.1 < b.0),
        _ => Value::Unknown,
    }
}
