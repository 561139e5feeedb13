//! Boards that are built from nothing: a size, a border, and how much of each glyph.

use super::amount::{Amount, Span};
use super::canvas::{Canvas, Shape, add_walls};
use super::dice::Dice;
use super::draft::Draft;
use super::legend::{GAP, Legend};
use crate::workbench::grid::{Grid, Tiling};
use crate::{Role, Symbol};

pub struct Plan {
    pub size: Grid,
    pub border: Option<Symbol>,
    /// The cells of a shaped glyph form one piece: a block, or else a bar that lies either way.
    pub places: Vec<(Symbol, Amount)>,
    pub walls: Option<Amount>,
}

impl Plan {
    /// A small board with the single pieces, and a few of anything else that the puzzle has.
    pub fn any(legend: &Legend, thin_walls: bool, dice: &mut Dice) -> Self {
        let mut size = Grid::squares(1 + dice.below(5), 2 + dice.below(5));
        size = size.on(legend.lattice).unwrap_or(size);
        if let Tiling::Layers(layers) = &mut size.tiling {
            *layers = 1 + dice.below(3);
            size.rows *= *layers;
        }
        let between = |least, most| Amount::Count(Span { least, most });
        let mut kinds: Vec<_> = legend.glyphs.iter().map(|glyph| &glyph.kind).collect();
        kinds.sort();
        kinds.dedup();
        let mut places = Vec::new();
        for kind in kinds {
            let glyphs: Vec<_> = legend.glyphs.iter().filter(|glyph| glyph.kind == *kind).collect();
            let count = match glyphs[0].role {
                Role::Piece { single: true, .. } => 1,
                _ => dice.below(2 + size.area() / 6),
            };
            for _ in 0..count {
                let symbol = glyphs[dice.below(glyphs.len())].symbol;
                places.push((symbol, between(1, if legend.is_shaped(symbol) { 3 } else { 1 })));
            }
        }
        let walls = thin_walls.then(|| between(0, (size.area() / 2) as i64));
        Self { size, border: None, places, walls }
    }

    /// The number of cells inside the border.
    pub fn room(&self) -> usize {
        self.frame().filter(Option::is_none).count()
    }

    /// The glyph of each place that is the border, or no cell.
    fn frame(&self) -> impl Iterator<Item = Option<Symbol>> {
        (0..self.size.area()).map(|at| match self.size.is_cell(at) {
            true => self.border.filter(|_| self.size.is_on_edge(at)),
            false => Some(GAP),
        })
    }

    /// The fewest and the most cells that the placed glyphs take.
    pub fn demand(&self) -> Span {
        let room = self.room();
        let spans = self.places.iter().map(|(_, amount)| amount.span(room));
        spans.fold(Span { least: 0, most: 0 }, |sum, span| Span {
            least: sum.least.saturating_add(span.least),
            most: sum.most.saturating_add(span.most),
        })
    }

    /// One board, unless what was rolled does not fit.
    pub fn sample(&self, legend: &Legend, dice: &mut Dice) -> Option<Draft> {
        let grid = self.size;
        let mut canvas = Canvas { grid, cells: self.frame().collect() };
        let fixed = canvas.cells.iter().map(Option::is_some).collect();
        let (mut shapes, mut symbols) = (Vec::new(), Vec::new());
        let room = canvas.vacancies();
        let mut vacant = room;
        for &(symbol, amount) in &self.places {
            let count = amount.roll(room, vacant, dice);
            vacant = vacant.checked_sub(count)?;
            let block = |rows, cols| Shape::block(symbol, rows, cols, grid.tiling);
            match amount {
                _ if !legend.is_shaped(symbol) => symbols.resize(symbols.len() + count, symbol),
                Amount::Block(size) => shapes.push(block(size.rows, size.cols)),
                _ if dice.below(2) == 0 => shapes.push(block(1, count)),
                _ => shapes.push(block(count, 1)),
            }
        }
        canvas.drop_shapes(shapes, dice)?;
        if let Some(ground) = legend.ground() {
            symbols.resize(canvas.vacancies(), ground);
        }
        let mut sketch = grid.blank();
        sketch.cells = canvas.finish(symbols, dice)?;
        let walls = self.walls.map_or(0, |walls| walls.roll(grid.gaps(), grid.gaps(), dice));
        add_walls(&mut sketch, walls, legend, dice);
        Some(Draft { sketch, fixed })
    }
}
