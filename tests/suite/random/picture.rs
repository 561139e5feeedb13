//! Draws random levels.

use std::ops::RangeInclusive;

use super::dice::Dice;

/// What a spec's pictures may hold, besides floor (`.`) and wall (`#`).
pub struct Scenery {
    pub board: Board,
    /// The glyphs of each tile kind.
    pub tiles: Vec<&'static str>,
    pub casts: Vec<Cast>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Board {
    Square,
    ThinWalls,
    Hex,
    Layers,
    Wraps,
}

/// How the pieces of one kind are drawn.
pub struct Cast {
    pub glyphs: String,
    pub shape: Shape,
    pub count: RangeInclusive<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Cell,
    Bar,
    Blob,
}

/// A level's size and its number of pieces of each kind. Levels with one outline are likely to
/// share compiled code.
#[derive(Clone)]
pub struct Outline {
    rows: usize,
    cols: usize,
    counts: Vec<usize>,
}

impl Outline {
    /// The params of a blank board.
    pub fn size(&self) -> String {
        format!("rows = {}, cols = {}", self.rows, self.cols)
    }
}

impl Scenery {
    pub fn outline(&self, dice: &Dice) -> Outline {
        let counts: Vec<_> =
            self.casts.iter().map(|cast| dice.within(cast.count.clone())).collect();
        // Some sizes lie on either side of 64 and 128 cells, and of 64 columns.
        let (mut rows, cols) = match dice.below(20) {
            0 => (dice.within(1..=2), dice.within(6..=12)),
            1 => (dice.within(6..=12), dice.within(2..=3)),
            2 => (dice.within(1..=3), dice.within(61..=67)),
            3 | 4 => (dice.within(10..=17), dice.within(10..=17)),
            5..=9 => (dice.within(6..=9), dice.within(6..=9)),
            _ => (dice.within(3..=5), dice.within(3..=6)),
        };
        let sizes = self.casts.iter().map(|cast| if cast.shape == Shape::Cell { 1 } else { 3 });
        let covered: usize = sizes.zip(&counts).map(|(size, count)| size * count).sum();
        rows = rows.max((covered * 5 / 4 + 4).div_ceil(cols));
        Outline { rows, cols, counts }
    }

    /// A picture, with its quotes.
    pub fn draw(&self, outline: &Outline, dice: &Dice) -> String {
        let mut canvas = Canvas { dice, cells: vec![vec!['.'; outline.cols]; outline.rows] };
        if outline.cols > 4 && dice.chance(0.2) {
            let partition = dice.within(1..=outline.cols - 2);
            canvas.cells.iter_mut().for_each(|line| line[partition] = '#');
        }
        for (cast, &count) in self.casts.iter().zip(&outline.counts) {
            let glyphs: Vec<_> = cast.glyphs.chars().collect();
            for index in 0..count {
                let glyph = if cast.shape == Shape::Cell {
                    dice.pick(&glyphs)
                } else {
                    glyphs[index % glyphs.len()]
                };
                canvas.place(glyph, cast.shape);
            }
        }
        let area = outline.rows * outline.cols;
        for glyphs in &self.tiles {
            let glyphs: Vec<_> = glyphs.chars().collect();
            for _ in 0..dice.within(1..=2 + area / dice.pick(&[8, 30])) {
                canvas.place(dice.pick(&glyphs), Shape::Cell);
            }
        }
        canvas.build_walls();
        let lines = match self.board {
            Board::Square | Board::Wraps => canvas.lines(),
            Board::ThinWalls => canvas.with_thin_walls(),
            Board::Hex => canvas.as_hexagons(),
            Board::Layers => canvas.with_another_layer(),
        };
        format!("\"\"\"\n    {}\n    \"\"\"", lines.join("\n    "))
    }
}

struct Canvas<'a> {
    dice: &'a Dice,
    cells: Vec<Vec<char>>,
}

impl Canvas<'_> {
    /// Draws a shape on the floor, or as much of it as fits.
    fn place(&mut self, glyph: char, shape: Shape) {
        let dice = self.dice;
        let cells = (0..self.cells.len())
            .flat_map(|row| (0..self.cells[0].len()).map(move |col| (row, col)));
        let floor: Vec<_> = cells.filter(|&(row, col)| self.cells[row][col] == '.').collect();
        if floor.len() < 2 {
            return;
        }
        let (mut row, mut col) = dice.pick(&floor);
        let ways = [(0, 1), (1, 0), (0, -1), (-1, 0)];
        let along = dice.pick(&ways);
        let size = match shape {
            Shape::Cell => 1,
            Shape::Bar => dice.within(2..=3),
            Shape::Blob => dice.within(2..=5),
        };
        for _ in 0..size {
            match self.cells.get_mut(row).and_then(|line| line.get_mut(col)) {
                Some(cell) if *cell == '.' || *cell == glyph => *cell = glyph,
                _ => return,
            }
            let (down, right) = if shape == Shape::Bar { along } else { dice.pick(&ways) };
            (row, col) = (row.wrapping_add_signed(down), col.wrapping_add_signed(right));
        }
    }

    /// Scatters walls over the floor, and may close the board in.
    fn build_walls(&mut self) {
        let dice = self.dice;
        let density = dice.pick(&[0.0, 0.1, 0.15, 0.3]);
        // The first cell of floor stays, for a piece that is placed by `at`.
        for cell in self.cells.iter_mut().flatten().filter(|cell| **cell == '.').skip(1) {
            if dice.chance(density) {
                *cell = '#';
            }
        }
        if dice.chance(0.2) {
            for line in &mut self.cells {
                line.insert(0, '#');
                line.push('#');
            }
            let edge = vec!['#'; self.cells[0].len()];
            self.cells.insert(0, edge.clone());
            self.cells.push(edge);
        }
    }

    fn lines(&self) -> Vec<String> {
        self.cells.iter().map(String::from_iter).collect()
    }

    /// Each row is shifted against the last, so that cells which touched still do.
    fn as_hexagons(&self) -> Vec<String> {
        let margin = self.dice.below(2);
        let line = |(row, cells): (usize, &Vec<char>)| {
            " ".repeat(margin + row)
                + &String::from_iter(cells.iter().flat_map(|&cell| [cell, ' ']))
        };
        self.cells.iter().enumerate().map(line).collect()
    }

    fn with_another_layer(&self) -> Vec<String> {
        let ground =
            |line: &str| String::from_iter(line.chars().map(|_| self.dice.pick(&['.', '.', '#'])));
        let is_first = self.dice.chance(0.5);
        let both = |line: &String| {
            if is_first {
                format!("{line}|{}", ground(line))
            } else {
                format!("{}|{line}", ground(line))
            }
        };
        self.lines().iter().map(both).collect()
    }

    fn with_thin_walls(&self) -> Vec<String> {
        let (rows, cols) = (2 * self.cells.len(), 2 * self.cells[0].len());
        let symbol = |row: usize, col: usize| match (row % 2, col % 2) {
            (0, 0) => '+',
            (1, 1) => self.cells[row / 2][col / 2],
            (0, _) if row == 0 || row == rows || self.dice.chance(0.15) => '-',
            (1, _) if col == 0 || col == cols || self.dice.chance(0.15) => '|',
            _ => ' ',
        };
        (0..=rows).map(|row| (0..=cols).map(|col| symbol(row, col)).collect()).collect()
    }
}
