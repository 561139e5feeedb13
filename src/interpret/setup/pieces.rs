//! Places the pieces that a level does not draw, and gives every kind and piece its fields.

use smallvec::SmallVec;

use super::{Drawn, Fields, Setup};
use crate::interpret::fault::{FaultKind, MAX_PIECES};
use crate::interpret::{Abort, PieceState, Value};
use crate::ir::{Expr, Field, KindId, Type};

impl Setup<'_> {
    /// One `at` may speak of a piece that another places, whichever is declared first.
    pub(super) fn place_singles(&mut self) -> Result<(), Abort> {
        let undrawn = |&index: &usize| self.world.pieces[index].at.is_none();
        let mut waiting: Vec<_> = (0..self.prepared.singles.len()).filter(undrawn).collect();
        while let Some(&first) = waiting.first() {
            let count = waiting.len();
            for index in std::mem::take(&mut waiting) {
                match self.place_single(index) {
                    Ok(()) => {}
                    Err(stop @ Abort::Stop(_)) => return Err(stop),
                    Err(_) => waiting.push(index),
                }
            }
            if waiting.len() == count {
                return self.place_single(first);
            }
        }
        Ok(())
    }

    fn place_single(&mut self, index: usize) -> Result<(), Abort> {
        let kind = &self.rules.kinds[self.prepared.singles[index].0];
        let at = kind.at.as_ref().expect("a level draws every piece that has no `at`");
        let mut machine = self.machine();
        let cell = machine.scalar(at)?;
        let shown = machine.describe(cell, &Type::Cell);
        machine.put(index, cell, at.span).map_err(|abort| match abort {
            Abort::Stop(_) => abort,
            _ => FaultKind::BlockedAt { kind: kind.name.clone(), cell: shown }.at(at.span),
        })?;
        drop(machine);
        self.world.pieces[index].at = Some(cell);
        Ok(())
    }

    pub(super) fn kinds(&mut self) -> Result<(), Abort> {
        for (index, kind) in self.rules.kinds.iter().enumerate() {
            self.stage.kinds[index].most = self.most(KindId(index))?;
            if self.stage.kinds[index].defaults.len() == kind.fields.len() {
                continue;
            }
            self.stage.kinds[index].fields = kind
                .fields
                .iter()
                .map(|field| self.domain(&field.list))
                .collect::<Result<_, _>>()?;
            let default = |(place, field): (usize, &Field)| match field
                .first
                .as_ref()
                .map(|first| self.first_value(KindId(index), place, first, kind.values[0]))
            {
                Some(Err(Abort::Fault(fault))) => Ok(Some(Err(fault))),
                other => other.transpose().map(|place| place.map(Ok)),
            };
            self.stage.kinds[index].defaults =
                kind.fields.iter().enumerate().map(default).collect::<Result<_, _>>()?;
        }
        Ok(())
    }

    fn most(&self, id: KindId) -> Result<usize, Abort> {
        let kind = &self.rules.kinds[id.0];
        let drawn = if kind.single {
            1
        } else {
            self.world.pieces.iter().filter(|piece| piece.kind == id).count()
        };
        let Some(up_to) = &kind.up_to else {
            return Ok(if kind.placeless { MAX_PIECES } else { drawn });
        };
        match self.machine().number(up_to)? {
            most if most < drawn as i64 => {
                Err(FaultKind::BadUpTo { kind: kind.name.clone(), most, drawn }.at(up_to.span))
            }
            // No more of them than the board has cells can block each other.
            most if !kind.ghost => Ok(most.min(self.world.tiles.len() as i64) as usize),
            most if most > MAX_PIECES as i64 => {
                Err(FaultKind::TooManyPieces { kind: kind.name.clone() }.at(up_to.span))
            }
            most => Ok(most as usize),
        }
    }

    fn first_value(
        &self,
        kind: KindId,
        field: usize,
        first: &Expr,
        value: i64,
    ) -> Result<u64, Abort> {
        let mut machine = self.machine();
        machine.bind(Field::VALUE, Value::One(value.into()));
        machine.stored_field(first, kind, field, first.span)
    }

    /// Gives every piece its fields. Those of one glyph are worked out once.
    pub(super) fn fields(&mut self, known: &mut Vec<Drawn>) -> Result<(), Abort> {
        if self.rules.kinds.iter().all(|kind| kind.fields.is_empty()) {
            return Ok(());
        }
        // An expression must not see some pieces with their fields and others without.
        let mut all = SmallVec::<[_; 8]>::new();
        let has_fields =
            |(_, piece): &(usize, &PieceState)| !self.rules.kinds[piece.kind.0].fields.is_empty();
        for (index, piece) in self.world.pieces.iter().enumerate().filter(has_fields) {
            // One glyph may draw several pieces of a kind. They were added one after another.
            let earlier =
                self.world.pieces[..index].iter().rev().take_while(|other| other.at == piece.at);
            let twins = earlier.filter(|other| other.kind == piece.kind).count();
            let glyph = piece.glyph.map_or(0, |glyph| glyph + 1);
            if known.len() <= glyph {
                known.resize(glyph + 1, Drawn::new());
            }
            let drawn = &mut known[glyph];
            let is_its = |&(kind, nth, _): &_| (kind, nth) == (piece.kind, twins);
            let place = drawn.iter().position(is_its).unwrap_or(drawn.len());
            if place == drawn.len() {
                drawn.push((piece.kind, twins, self.fields_of(piece, twins)?));
            }
            all.push((index, glyph, place));
        }
        for (index, glyph, place) in all {
            let fields = &mut self.world.pieces[index].fields;
            known[glyph][place].2.iter().for_each(|&field| fields.push(field));
        }
        Ok(())
    }

    /// The fields of a piece, before which its glyph draws `twins` others of its kind.
    fn fields_of(&self, piece: &PieceState, twins: usize) -> Result<Fields, Abort> {
        let drawn = piece.glyph.and_then(|glyph| {
            self.rules.glyphs[glyph]
                .pieces
                .iter()
                .filter(|drawn| drawn.kind == piece.kind)
                .nth(twins)
        });
        let fields = self.rules.kinds[piece.kind.0].fields.iter().enumerate();
        fields
            .map(|(index, field)| {
                let first =
                    drawn.and_then(|drawn| drawn.fields[index].as_ref()).or(field.first.as_ref());
                self.first_value(
                    piece.kind,
                    index,
                    first.expect("a field with no default is always given"),
                    piece.value,
                )
            })
            .collect()
    }
}
