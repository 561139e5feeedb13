//! The inputs. Some are drawn from a fixed seed, and the rest are files.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

/// Each is a built-in puzzle, and has a C++ solver.
pub const NAMES: [&str; 10] = [
    "marble-escape",
    "guards",
    "blizzards",
    "sokoban",
    "rush-hour",
    "sliding-tiles",
    "ricochet",
    "crucible",
    "peg-solitaire",
    "lights-out",
];

/// How many positions of the 15-puzzle are drawn.
pub const FIFTEENS: usize = 50;

type Grid = Vec<Vec<u8>>;

struct Dice(ChaCha8Rng);

/// Judge input for a workload that is not a file.
pub fn generate(name: &str) -> Option<String> {
    let dice = &mut Dice(ChaCha8Rng::seed_from_u64(1));
    Some(match name {
        "marble-escape" => (0..100_000).map(|_| case("10 10", marbles(dice))).collect(),
        "guards" => {
            "20000\n".to_owned() + &(0..20_000).map(|_| case("9", guards(dice))).collect::<String>()
        }
        "blizzards" => (0..10).map(|_| case("27 122", valley(dice, 25, 120))).collect(),
        "maze" => case("1000 1000 20", dice.scatter(1000, 1000, 20)),
        "crucible" => {
            let mut block = |_| b'1' + dice.below(9) as u8;
            case("700 700", (0..700).map(|_| (0..700).map(&mut block).collect()).collect())
        }
        "fifteen" => (0..FIFTEENS).map(|_| fifteen(dice)).collect(),
        _ => return None,
    })
}

fn case(header: &str, grid: Grid) -> String {
    format!("{header}\n{}\n", String::from_utf8_lossy(&grid.join(&b'\n')))
}

/// Any position that can be solved is as likely as any other.
fn fifteen(dice: &mut Dice) -> String {
    const GAP: usize = 16;
    loop {
        let mut left: Vec<_> = (1..=GAP).collect();
        let tiles: Vec<_> = (0..GAP).map(|_| left.swap_remove(dice.below(left.len()))).collect();
        let later_and_less =
            |at: usize| tiles[at..].iter().filter(|&&other| other < tiles[at]).count();
        let gap = tiles.iter().position(|&tile| tile == GAP).expect("it was drawn");
        // Each move is one exchange, and takes the gap to a cell of the other colour.
        if ((0..GAP).map(later_and_less).sum::<usize>() + gap / 4 + gap % 4).is_multiple_of(2) {
            let word = |&tile: &usize| if tile == GAP { ".".to_owned() } else { tile.to_string() };
            let rows =
                tiles.chunks(4).map(|row| Vec::from_iter(row.iter().map(word)).join(" ") + "\n");
            return "4 4\n".to_owned() + &String::from_iter(rows);
        }
    }
}

fn marbles(dice: &mut Dice) -> Grid {
    let mut grid = dice.scatter(8, 8, 20);
    b"RBO".iter().for_each(|&glyph| dice.place(&mut grid, glyph));
    walled(grid)
}

/// The judge promises that no two guards share a row.
fn guards(dice: &mut Dice) -> Grid {
    let mut grid = dice.scatter(9, 9, 20);
    let mut rows: Vec<_> = (0..9).collect();
    for _ in 0..3 {
        grid[rows.swap_remove(dice.below(rows.len()))][dice.below(9)] = b'X';
    }
    b"ST".iter().for_each(|&glyph| dice.place(&mut grid, glyph));
    grid
}

/// No blizzard blows out through the two gaps. Most such valleys can be crossed, but not all.
fn valley(dice: &mut Dice, rows: usize, cols: usize) -> Grid {
    let mut cell = |col: usize| {
        let winds: &[u8] = if col == 0 || col == cols - 1 { b"<>" } else { b"<>^v" };
        if dice.below(100) < 88 { winds[dice.below(winds.len())] } else { b'.' }
    };
    let mut grid = walled((0..rows).map(|_| (0..cols).map(&mut cell).collect()).collect());
    (grid[0][1], grid[rows + 1][cols]) = (b'S', b'T');
    grid
}

fn walled(grid: Grid) -> Grid {
    let border = vec![b'#'; grid[0].len() + 2];
    let inner = grid.iter().map(|row| [b"#", row.as_slice(), b"#"].concat());
    [border.clone()].into_iter().chain(inner).chain([border]).collect()
}

impl Dice {
    fn below(&mut self, count: usize) -> usize {
        (self.0.next_u64() % count as u64) as usize
    }

    fn scatter(&mut self, rows: usize, cols: usize, percent_walls: usize) -> Grid {
        let mut cell = |_| if self.below(100) < percent_walls { b'#' } else { b'.' };
        (0..rows).map(|_| (0..cols).map(&mut cell).collect()).collect()
    }

    /// Draws a glyph over a floor or a wall.
    fn place(&mut self, grid: &mut Grid, glyph: u8) {
        loop {
            let (row, col) = (self.below(grid.len()), self.below(grid[0].len()));
            if b".#".contains(&grid[row][col]) {
                grid[row][col] = glyph;
                return;
            }
        }
    }
}
