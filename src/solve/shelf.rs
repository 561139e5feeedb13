//! Keeps the set-up, the plan and the code's memory for each of a few sets of pieces, so that a batch
//! in which those vary can still take the [short ways](super::small).

use std::mem::swap;

use super::Worker;
use super::native::Cache;
use crate::interpret::{Opening, Prepared};
use crate::level::Board;

const MAX_KEPT: usize = 8;
/// No limit counts what is on the shelf, so neither a level nor a workspace there has had more.
const MAX_BYTES: u64 = 1 << 17;

#[derive(Default)]
pub struct Shelf {
    /// Whether a level has had other pieces than the one before.
    pub is_needed: bool,
    /// Those of what the worker has in hand: its census, and its largest level so far.
    census: u64,
    most_bytes: u64,
    kept: Vec<Kept>,
}

#[derive(Default)]
struct Kept {
    /// It is the same for boards with the same pieces. That is only a hint: whatever uses the rest
    /// checks that it fits.
    census: u64,
    opening: Option<Box<Opening>>,
    may_redraw: bool,
    native: Cache,
}

impl Shelf {
    /// Hears how large a level in hand is. Its memory is not given back when a smaller one follows.
    pub fn note(&mut self, bytes: u64) {
        self.most_bytes = self.most_bytes.max(bytes);
    }
}

impl Worker {
    /// Takes up what was kept for a board's pieces, and tells whether that came from the shelf.
    pub(super) fn turn_to(&mut self, board: &Board, prepared: &Prepared) -> bool {
        let pieces = board.cells_from_glyph(prepared.first_glyph_with_pieces);
        let one = |glyph| 1_u64.rotate_left(7 * u32::from(glyph));
        let census = pieces.fold(0_u64, |sum, (_, glyph)| sum.wrapping_add(one(glyph)));
        let Self { shelf, opening, may_redraw, native, .. } = self;
        if census == shelf.census {
            return false;
        }
        let found = shelf.kept.iter().position(|kept| kept.census == census);
        if found.is_none() && shelf.kept.len() < MAX_KEPT {
            let native = Cache { recent: native.recent.clone(), ..Cache::default() };
            shelf.kept.push(Kept { native, ..Kept::default() });
        }
        let place = found.unwrap_or(shelf.kept.len() - 1);
        let kept = &mut shelf.kept[place];
        kept.census = std::mem::replace(&mut shelf.census, census);
        swap(opening, &mut kept.opening);
        swap(may_redraw, &mut kept.may_redraw);
        swap(native, &mut kept.native);
        if let Some(last) = &mut kept.native.workspace {
            native.workspace.get_or_insert_default().take_over_checks(last);
        }
        let workspace = kept.native.workspace.as_ref().map_or(0, |it| it.capacity() as u64);
        if std::mem::take(&mut shelf.most_bytes).max(workspace) > MAX_BYTES {
            (kept.opening, kept.may_redraw) = (None, false);
            (kept.native.spare, kept.native.workspace) = (None, None);
        }
        found.is_some()
    }
}
