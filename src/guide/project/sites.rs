//! What is known of vars and tiles.

use smallvec::smallvec;

use super::value::{List, Truth, Value, not};
use super::{Content, Done, Failure, Path, Paths, Projector};
use crate::guide::model::Spot;
use crate::guide::pattern::Sort;
use crate::interpret::{Domain, Ground};
use crate::ir::{Expr, Scalar, TileId, VarId};

/// What is known of a site's code.
enum Code {
    Exactly(u64),
    /// Any that no group has, in the array whose values are kept.
    Forgotten,
    Any,
}

impl Projector<'_> {
    /// The place of an entry among its var's, if that is known.
    pub(super) fn entry(
        &mut self,
        var: VarId,
        indexes: &[Expr],
        path: &Path,
    ) -> Done<Option<usize>> {
        let setup = &self.model.game.stage.vars[var.0];
        let mut offset = 0;
        for (index, domain) in indexes.iter().zip(&setup.indexes) {
            let Some(place) = self.known(index, path)?.and_then(|value| domain.place(value)) else {
                return Ok(None);
            };
            offset = offset * domain.len() as usize + place as usize;
        }
        Ok(Some(offset))
    }

    pub(super) fn load(&mut self, array: usize, site: Option<usize>, path: &Path) -> Value {
        let Some(site) = site else { return self.any_value(array) };
        if self.tracked == Some(array)
            && self.model.steady[site].is_none()
            && let Content::Copy(source) = content(site, path)
        {
            return Value::Stored(source);
        }
        match self.code(array, site, path) {
            Code::Exactly(code) => Value::Known(self.model.value(array, code)),
            Code::Forgotten => Value::Forgotten,
            Code::Any => self.any_value(array),
        }
    }

    fn code(&mut self, array: usize, site: usize, path: &Path) -> Code {
        if let Some(code) = self.model.steady[site] {
            Code::Exactly(code)
        } else if self.tracked == Some(array) {
            let holder = self.holder(content(site, path));
            self.code_of_holder(holder).map_or(Code::Forgotten, Code::Exactly)
        } else if let Some(&token) = self.sites.get(&site) {
            Code::Exactly(self.spot(token, path).into())
        } else {
            Code::Any
        }
    }

    fn holder(&mut self, content: Content) -> u16 {
        match content {
            Content::Holder(holder) => holder,
            Content::Copy(site) => self.read(self.holder_register(site)),
        }
    }

    fn code_of_holder(&self, holder: u16) -> Option<u64> {
        self.holders.iter().find(|(other, _)| *other == holder).map(|&(_, code)| code)
    }

    fn holder_of_code(&self, code: u64) -> u16 {
        self.holders.iter().find(|(_, other)| *other == code).map_or(0, |&(holder, _)| holder)
    }

    fn any_value(&self, array: usize) -> Value {
        match self.model.game.stage.vars.get(array).map(|var| &var.domain) {
            Some(&Domain::Range { low, high }) if low <= high => Value::between(low, high),
            _ => Value::Unknown,
        }
    }

    /// Reads a value that was put off.
    pub(super) fn fetched(&mut self, value: Value) -> Value {
        let (&Value::Stored(site), Some(array)) = (&value, self.tracked) else { return value };
        let holder = self.holder(Content::Copy(site));
        self.code_of_holder(holder)
            .map_or(Value::Forgotten, |code| Value::Known(self.model.value(array, code)))
    }

    /// A value in a form that says nothing of sites.
    pub(super) fn plain(&mut self, value: Value) -> Value {
        match (self.fetched(value), self.tracked) {
            (Value::Forgotten, Some(array)) => self.any_value(array),
            (value, _) => value,
        }
    }

    /// Whether a value that has been fetched may be this one.
    pub(super) fn may_be(&mut self, value: &Value, scalar: Scalar) -> bool {
        match (value, self.tracked) {
            (Value::Known(known), _) => *known == scalar,
            (Value::Between(low, high), _) => (*low..=*high).contains(&scalar.0),
            (Value::Forgotten, Some(array)) => {
                let codes = self.model.arrays[array].codes as u64;
                self.meter.spent += 2 * codes;
                (0..codes).any(|code| {
                    self.model.value(array, code) == scalar && self.holder_of_code(code) == 0
                })
            }
            _ => true,
        }
    }

    pub(super) fn has_tile(&mut self, cell: Scalar, tiles: &[TileId], path: &Path) -> Done<Truth> {
        let site = self.model.site_of_cell(cell);
        site.map_or(Ok(Some(false)), |site| {
            self.ground_is(site, |tile| tiles.contains(&tile), path)
        })
    }

    /// Whether a cell is on the board and its tile is not solid.
    pub(super) fn is_open(&mut self, cell: Scalar, path: &Path) -> Done<Truth> {
        let (site, tiles) = (self.model.site_of_cell(cell), &self.model.game.rules.tiles);
        site.map_or(Ok(Some(false)), |site| {
            Ok(not(self.ground_is(site, |tile| tiles[tile.0].solid, path)?))
        })
    }

    fn ground_is(
        &mut self,
        site: usize,
        test: impl Fn(TileId) -> bool,
        path: &Path,
    ) -> Done<Truth> {
        let (model, board) = (self.model, self.model.board());
        let passes = |code: u64| test(model.palette[code as usize].tile());
        if let Some(code) = model.steady[site] {
            self.spend_on(1)?;
            return Ok(Some(passes(code)));
        }
        let codes = 0..model.arrays[board].codes as u64;
        self.meter.spend(8 + 2 * codes.end)?;
        if let Some(always) = agreed(codes.clone().map(passes)) {
            return Ok(Some(always));
        }
        Ok(match self.code(board, site, path) {
            Code::Exactly(code) => Some(passes(code)),
            Code::Forgotten => {
                agreed(codes.filter(|&code| self.holder_of_code(code) == 0).map(passes))
            }
            Code::Any => None,
        })
    }

    /// Stores a value in a var's entry or, with a tile, in a cell. The site may be unknown.
    pub(super) fn store(
        &mut self,
        (array, site): (usize, Option<usize>),
        tile: Option<TileId>,
        value: Value,
        mut path: Path,
    ) -> Done<Paths> {
        let sort = if tile.is_some() { Sort::Tiles } else { Sort::Vars };
        let sites = &self.model.arrays[array].sites;
        let mut tokens = match site {
            Some(site) if self.model.steady[site].is_some() => return Ok(smallvec![path]),
            Some(site) if self.tracked == Some(array) => {
                return self.store_tracked((array, site), sort, tile, value, path);
            }
            Some(site) => Vec::from_iter(self.sites.get(&site).copied()),
            None if self.tracked == Some(array) => return Err(Failure::Unprojectable),
            None => self
                .sites
                .iter()
                .filter(|(site, _)| sites.contains(site))
                .map(|(_, &token)| token)
                .collect(),
        };
        tokens.sort_unstable();
        let mut paths = Paths::new();
        if !tokens.is_empty() {
            for code in self.codes_for(array, tile, value)? {
                for &token in &tokens {
                    let mut next = path.clone();
                    self.move_token(token, code as Spot, &mut next);
                    paths.push(next);
                }
            }
        }
        if site.is_none() || tokens.is_empty() {
            self.note_rival(sort, &mut path);
            paths.push(path);
        }
        self.spend_on(4 * paths.len())?;
        Ok(paths)
    }

    fn store_tracked(
        &mut self,
        (array, site): (usize, usize),
        sort: Sort,
        tile: Option<TileId>,
        value: Value,
        path: Path,
    ) -> Done<Paths> {
        let changing = || &self.model.palette[..self.model.arrays[array].codes as usize];
        // A cell's value is all there is to copy only if every cell has the tile that is set.
        let is_whole = tile.is_none_or(|tile| {
            [changing().first(), changing().last()].iter().flatten().all(|it| it.tile() == tile)
        });
        let mut contents = match value {
            Value::Stored(source) if is_whole => vec![Content::Copy(source)],
            value => {
                let codes = self.codes_for(array, tile, value)?.into_iter();
                codes.map(|code| Content::Holder(self.holder_of_code(code))).collect()
            }
        };
        contents.sort_unstable();
        contents.dedup();
        contents.into_iter().map(|content| self.write(site, content, sort, path.clone())).collect()
    }

    fn write(&mut self, site: usize, content: Content, sort: Sort, mut path: Path) -> Done<Path> {
        self.spend_on(4 + path.changes.writes.len() / 4)?;
        if self.awaits_payer(&path) {
            match usize::from(self.holder(content)).checked_sub(1) {
                Some(group) => self.note_own(group, &mut path),
                None => self.note_rival(sort, &mut path),
            }
        }
        let writes = &mut path.changes.writes;
        match writes.binary_search_by_key(&site, |&(site, _)| site) {
            Ok(place) => writes[place].1 = content,
            Err(place) => writes.insert(place, (site, content)),
        }
        Ok(path)
    }

    /// Moves the tile of each of some cells to the one that lies `by` places on.
    pub(super) fn cycle(
        &mut self,
        cells: &List,
        by: Option<Scalar>,
        mut path: Path,
    ) -> Done<Paths> {
        let (model, board) = (self.model, self.model.board());
        let sites = cells.members.iter().map(|(cell, _)| model.site_of_cell(cell.known()?));
        let Some((sites, by)) =
            sites.collect::<Option<Vec<_>>>().filter(|_| cells.is_exact()).zip(by)
        else {
            if self.tracked == Some(board)
                || self.sites.keys().any(|site| model.arrays[board].sites.contains(site))
            {
                return Err(Failure::Unprojectable);
            }
            self.note_rival(Sort::Tiles, &mut path);
            return Ok(smallvec![path]);
        };
        let mut sources = sites.clone();
        sources.rotate_right(by.0.rem_euclid(sites.len().max(1) as i64) as usize);
        sites.into_iter().zip(sources).try_fold(smallvec![path.clone()], |paths, (site, source)| {
            self.each(paths, |this, mut next| {
                this.spend_on(4)?;
                if this.tracked == Some(board) {
                    return Ok(smallvec![this.write(
                        site,
                        content(source, &path),
                        Sort::Tiles,
                        next
                    )?]);
                }
                let Some(&token) = this.sites.get(&site) else {
                    this.note_rival(Sort::Tiles, &mut next);
                    return Ok(smallvec![next]);
                };
                let codes = match this.code(board, source, &path) {
                    Code::Exactly(code) => code..code + 1,
                    _ => 0..model.arrays[board].codes as u64,
                };
                this.spend_on(4 * codes.clone().count())?;
                let with = |code| {
                    let mut next = next.clone();
                    this.move_token(token, code as Spot, &mut next);
                    next
                };
                Ok(codes.map(with).collect())
            })
        })
    }

    /// The codes that storing a value may give. One that does not fit is a fault, and gives none.
    fn codes_for(&mut self, array: usize, tile: Option<TileId>, value: Value) -> Done<Vec<u64>> {
        let (model, value) = (self.model, self.fetched(value));
        if let Value::Known(known) = value {
            let code = match tile {
                Some(tile) => Ground::with_value(model.game.rules, tile, known.0)
                    .and_then(|it| model.code_of(it)),
                None => model.game.stage.vars[array].domain.place(known),
            };
            return Ok(code.into_iter().collect());
        }
        let mut codes = Vec::new();
        for code in 0..model.arrays[array].codes as u64 {
            self.spend_on(1)?;
            let fits = match tile {
                Some(tile) if model.palette[code as usize].tile() != tile => false,
                Some(_) if !model.game.prepared.tile_values_are_state => true,
                _ => self.may_be(&value, model.value(array, code)),
            };
            codes.extend(fits.then_some(code));
        }
        Ok(codes)
    }
}

fn content(site: usize, path: &Path) -> Content {
    let writes = &path.changes.writes;
    writes
        .binary_search_by_key(&site, |&(site, _)| site)
        .map_or(Content::Copy(site), |place| writes[place].1)
}

/// The one answer that all give, if there is one.
fn agreed(mut answers: impl Iterator<Item = bool>) -> Truth {
    let first = answers.next()?;
    answers.all(|answer| answer == first).then_some(first)
}
