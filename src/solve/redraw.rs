//! Sets a level up by moving the last one's pieces, where set-up would do nothing else.

use super::Options;
use crate::analysis::opening::{only_draws, opens_in_play};
use crate::interpret::{Game, Machine, Opening};
use crate::level::{Board, Level};
use crate::optimisations::FastPath;
use crate::puzzle::Puzzle;
use crate::search::Watch;

/// On a larger board, finding each piece's twin could take long, and memory would need counting.
const MAX_CELLS: usize = 1 << 10;

/// There is one for a puzzle whose levels can be redrawn.
#[derive(Clone, Copy)]
pub struct Redrawing {
    opens_in_play: bool,
}

impl Redrawing {
    pub fn of(puzzle: &Puzzle, options: &Options) -> Option<Self> {
        let suits = FastPath::Redrawn.is_allowed(options.optimisations)
            && puzzle.prepared().lists_are_fixed
            && only_draws(puzzle.rules());
        suits.then(|| Self { opens_in_play: opens_in_play(puzzle.rules()) })
    }

    pub fn suits(level: &Level) -> bool {
        let glyphs = &level.0.board.glyphs;
        level.is_just_a_board()
            && (1..=MAX_CELLS).contains(&glyphs.len())
            && glyphs[0] != Board::BLANK
    }

    /// Turns the opening of a level that [suits](Self::suits) and is in play into that of another
    /// such level with the same pieces. If this is not one, it spoils the opening and says so.
    #[inline(always)]
    pub fn redraw(
        self,
        puzzle: &Puzzle,
        board: &Board,
        opening: &mut Opening,
        watch: &Watch,
    ) -> bool {
        let (rules, prepared, Opening { stage, world, .. }) =
            (puzzle.rules(), puzzle.prepared(), opening);
        stage.geometry = board.geometry(rules.lattice);
        let (pieces, mut next) = (&mut world.pieces[..], prepared.singles.len());
        for (index, glyph) in board.cells_from_glyph(prepared.first_glyph_with_pieces) {
            let Some(drawn) = rules.glyphs[usize::from(glyph)].pieces.first() else { continue };
            let is_single = rules.kinds[drawn.kind.0].single;
            let id = if is_single { prepared.single(drawn.kind) } else { next };
            let twin = pieces[id..].iter().position(|piece| piece.glyph == Some(glyph.into()));
            match twin {
                Some(0) => {}
                Some(further) => pieces.swap(id, id + further),
                None => return false,
            }
            (pieces[id].at, pieces[id].id) = (Some(board.cell(&stage.geometry, index)), id);
            next += usize::from(!is_single);
        }
        prepared.draw_tiles(board, world);
        let game = Game { rules, prepared, stage };
        next == world.pieces.len()
            && (self.opens_in_play
                || matches!(Machine::new(game, world, Some(watch)).judge(false), Ok(false)))
    }
}
