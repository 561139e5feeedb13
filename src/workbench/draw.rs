//! Drawing a level by hand. Each stroke is an edit of the spec's text, and one that would leave the
//! spec with an error is refused, so the picture in the text is all the state there is.

use super::Refusal;
use super::grid::{Cell, Direction, Grid, Tiling};
use super::sample::{GAP, Legend};
use crate::editor::{Document, Edit};
use crate::{Puzzle, Role, Sketch, Symbol};

/// The most cells that a level may have to be drawn so.
const MAX_CELLS: usize = 4_096;
/// The side of a first level.
const FIRST_SIDE: usize = 5;

#[derive(Clone, Copy, PartialEq)]
pub enum Axis {
    Layers,
    Rows,
    Cols,
}

/// One of the levels in a document.
pub struct Easel<'a> {
    document: &'a Document,
    level: usize,
    pub legend: Legend,
    pub sketch: Sketch,
    pub grid: Grid,
}

impl<'a> Easel<'a> {
    pub fn new(document: &'a Document, puzzle: &Puzzle, level: usize) -> Result<Self, Refusal> {
        let (legend, found) = (Legend::of(puzzle), puzzle.levels().get(level));
        let found = found.ok_or_else(|| Refusal::new("there is no level to draw"))?;
        let why_not = match found.rows() * found.cols() {
            _ if puzzle.tile_kinds().next().is_none() => "this puzzle has no board".into(),
            0 => "the rules work out this level's board, so it has no picture".into(),
            cells if cells > MAX_CELLS => format!("this level has more than {MAX_CELLS} cells"),
            _ if document.level_headers()[level].is_none() => {
                "this level is in another spec".into()
            }
            _ => {
                let sketch = puzzle.sketch(found);
                return Ok(Self { document, level, grid: legend.grid(&sketch), legend, sketch });
            }
        };
        Err(Refusal::with_help(why_not, "edit it in the text"))
    }

    /// Where a cell is shown, with the layers side by side.
    pub fn pictured(&self, index: usize) -> Cell {
        let ((row, col), height) = (self.grid.cell(index), self.grid.height());
        (row % height, row / height * (self.grid.cols + 1) + col)
    }

    /// Puts a glyph on a cell. A piece of which there can be only one comes from where it was.
    pub fn paint(&self, index: usize, symbol: Symbol) -> Result<Vec<Edit>, Refusal> {
        self.first_sound(self.paintings(index, symbol), |_| true)
    }

    /// What a cell might be painted as, the plainest way first.
    pub fn paintings(&self, index: usize, symbol: Symbol) -> Vec<Sketch> {
        let single = |symbol| {
            let glyph = self.legend.glyph(symbol);
            matches!(glyph.role, Role::Piece { single: true, .. }).then_some(&glyph.kind)
        };
        let (plain, kind) = (self.drawn(), single(symbol));
        let mut moved = plain.clone();
        for cell in moved.cells.iter_mut().filter(|cell| kind.is_some() && single(**cell) == kind) {
            let rest = self.legend.parts(*cell).find(|&part| single(part) != kind);
            *cell = rest.or(self.legend.ground()).unwrap_or(*cell);
        }
        let painted = |mut sketch: Sketch| {
            *sketch.cells.get_mut(index)? = symbol;
            Some(sketch)
        };
        [plain].into_iter().chain(kind.map(|_| moved)).filter_map(painted).collect()
    }

    /// Puts up, or takes down, the thin wall on one side of a cell.
    pub fn toggle_wall(&self, index: usize, side: Direction) -> Result<Vec<Edit>, Refusal> {
        let (here, mut sketch) = (self.grid.cell(index), self.drawn());
        let beyond = self.grid.step(here, side);
        let beyond =
            beyond.ok_or_else(|| Refusal::new("the edge of the board is always a wall"))?;
        let wall = [here.min(beyond), here.max(beyond)];
        if !sketch.walls.remove(&wall) {
            sketch.walls.insert(wall);
        }
        self.first_sound(vec![sketch], |_| true)
    }

    /// Adds or takes away the last layer, row or column, or the last within a solid border.
    pub fn resize(&self, axis: Axis, grows: bool) -> Result<Vec<Edit>, Refusal> {
        let length = self.sides()[axis as usize];
        if !grows && length == 1 {
            return Err(Refusal::new("a board cannot be smaller"));
        } else if grows && self.grid.area() / length * (length + 1) > MAX_CELLS {
            return Err(Refusal::new(format!(
                "a level that is drawn has at most {MAX_CELLS} cells"
            )));
        }
        // A picture does not show spaces at the ends of its rows, so they may not do as a filling.
        let others =
            self.legend.glyphs.iter().filter(|it| it.role == Role::Solid && it.symbol != GAP);
        let fillings = self.legend.ground().into_iter().chain(others.map(|it| it.symbol).take(1));
        let fillings = fillings.chain(self.sketch.cells.last().copied()).chain([GAP]);
        let sketches = fillings.map(|filling| self.resized(axis, grows, filling)).collect();
        self.first_sound(sketches, |read| !grows || read.rows * read.cols > self.grid.area())
    }

    fn resized(&self, axis: Axis, grows: bool, filling: Symbol) -> Sketch {
        let (old, along) = (self.sides(), axis as usize);
        let places = |[layers, rows, cols]: [usize; 3]| {
            (0..layers * rows * cols).map(move |at| [at / cols / rows, at / cols % rows, at % cols])
        };
        let index = |[layer, row, col]: [usize; 3]| (layer * old[1] + row) * old[2] + col;
        let is_solid = |place| {
            let symbol = self.sketch.cells.get(index(place));
            symbol.is_some_and(|&symbol| self.legend.glyph(symbol).role == Role::Solid)
        };
        let odd_hexagons = match self.grid.tiling {
            Tiling::Hexagons { is_odd } => Some(is_odd),
            _ => None,
        };
        let has_border = odd_hexagons.is_none()
            && axis != Axis::Layers
            && old[along] > 2
            && places(old).filter(|place| place[along] + 1 == old[along]).all(is_solid);
        // The line that comes or goes.
        let line = old[along] - usize::from(has_border) - usize::from(!grows);
        let mut new = old;
        new[along] = if grows { old[along] + 1 } else { old[along] - 1 };

        let copy = |cells: &[Symbol], filling: Symbol| -> Vec<Symbol> {
            let cell = |mut place: [usize; 3]| {
                let is_new = grows && place[along] == line;
                let is_gap =
                    odd_hexagons.is_some_and(|odd| ((place[1] + place[2]) % 2 == 1) != odd);
                if place[along] >= line {
                    place[along] = if grows { place[along] - 1 } else { place[along] + 1 };
                }
                let is_edge = |across: usize| [0, old[across] - 1].contains(&place[across]);
                match () {
                    () if is_gap => GAP,
                    () if is_new && !(has_border && is_edge(3 - along) && is_solid(place)) => {
                        filling
                    }
                    () => cells[index(place)],
                }
            };
            places(new).take(if cells.is_empty() { 0 } else { usize::MAX }).map(cell).collect()
        };
        let shifted = |(row, col): Cell| {
            let mut place = [0, row, col];
            match place[along].cmp(&line) {
                std::cmp::Ordering::Less => {}
                _ if grows => place[along] += 1,
                std::cmp::Ordering::Equal => return None,
                std::cmp::Ordering::Greater => place[along] -= 1,
            }
            Some((place[1], place[2]))
        };
        let walls = self.sketch.walls.iter().filter_map(|&[a, b]| Some([shifted(a)?, shifted(b)?]));
        Sketch {
            layers: if self.sketch.layers > 0 || axis == Axis::Layers { new[0] } else { 0 },
            rows: new[0] * new[1],
            cols: new[2],
            cells: copy(&self.sketch.cells, filling),
            goal: copy(&self.sketch.goal, Symbol::Char('?')),
            walls: walls.collect(),
            ..self.sketch.clone()
        }
    }

    /// The layers, the rows of one, and the columns.
    pub fn sides(&self) -> [usize; 3] {
        [self.sketch.layers.max(1), self.grid.height(), self.grid.cols]
    }

    /// The sketch, with a picture even if its board is blank.
    fn drawn(&self) -> Sketch {
        let mut sketch = self.sketch.clone();
        if let Some(ground) = self.legend.ground().filter(|_| sketch.cells.is_empty()) {
            sketch.cells = filled(self.grid, ground);
        }
        sketch
    }

    /// The edits for the first sketch that leaves the spec sound and reads back as it should.
    fn first_sound(
        &self,
        sketches: Vec<Sketch>,
        is_right: impl Fn(&Sketch) -> bool,
    ) -> Result<Vec<Edit>, Refusal> {
        let mut complaint = None;
        for sketch in sketches {
            let edits = self.document.redraw(self.level, &sketch);
            let edited = self.document.edited(&edits);
            let read = edited.puzzle().and_then(|it| Some(it.sketch(it.levels().get(self.level)?)));
            if read.as_ref().is_some_and(&is_right) {
                return Ok(edits);
            }
            complaint = complaint.or(edited.errors().next().map(|it| Refusal::new(it.message())));
        }
        Err(complaint.unwrap_or_else(|| Refusal::new("a picture cannot show that")))
    }
}

/// What a new level begins as: a copy of another, or else a small board with each `piece` on it.
pub fn new_level(puzzle: &Puzzle, model: usize) -> Sketch {
    if let Some(level) = puzzle.levels().get(model) {
        return puzzle.sketch(level);
    }
    let legend = Legend::of(puzzle);
    let mut singles: Vec<_> = legend.glyphs.iter().collect();
    let mut kinds = foldhash::HashSet::default();
    singles
        .retain(|it| matches!(it.role, Role::Piece { single: true, .. }) && kinds.insert(&it.kind));
    let grid = Grid::squares(FIRST_SIDE, FIRST_SIDE.max(singles.len())).on(legend.lattice);
    let Some(grid) = grid.filter(|_| puzzle.tile_kinds().next().is_some()) else {
        return Sketch::default();
    };
    let mut sketch = grid.blank();
    // A board of spaces would have no size.
    let tiles = legend.glyphs.iter().filter(|it| !matches!(it.role, Role::Piece { .. }));
    if let Some(ground) = tiles.map(|it| it.symbol).find(|&symbol| symbol != GAP) {
        sketch.cells = filled(grid, ground);
        let cells = (0..grid.area()).filter(|&index| grid.is_cell(index));
        cells.zip(singles).for_each(|(index, glyph)| sketch.cells[index] = glyph.symbol);
    }
    sketch
}

fn filled(grid: Grid, ground: Symbol) -> Vec<Symbol> {
    (0..grid.area()).map(|index| if grid.is_cell(index) { ground } else { GAP }).collect()
}
