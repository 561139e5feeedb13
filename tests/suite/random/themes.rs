//! Random specs on the themes of `forms/themes.txt` and `forms/tiny.txt`.

use super::dice::Dice;
use super::grammar::Grammar;
use super::picture::{Board, Cast, Scenery, Shape};

const LEVELS: usize = 4;
const GROUND: &str = "
    tile floor '.'
    tile wall '#' solid
    tile gate '=' solid
    tile goal 'T'
    tile fire '*'
    tile ash ','
    var beat in 0..3 = 0
";

fn spec(theme: &str, (pieces, casts): (String, Vec<Cast>), dice: &Dice) -> String {
    let mut grammar = Grammar::new(dice);
    grammar.offer(&format!("theme {theme}"), &[]);
    let rules = grammar.fill("$rules").expect("every hole has a form");
    let scenery = Scenery {
        board: if dice.chance(0.1) { Board::ThinWalls } else { Board::Square },
        tiles: vec!["T", "*,", "=,*"],
        casts,
    };
    let mut outline = scenery.outline(dice);
    let levels = (0..LEVELS).map(|_| {
        if dice.chance(0.4) {
            outline = scenery.outline(dice);
        }
        format!("level {}\n", scenery.draw(&outline, dice))
    });
    let walls = if scenery.board == Board::ThinWalls { "board thin walls" } else { "" };
    // A cost of 1 is left out, so that the search is the one for puzzles without costs.
    format!(
        "{walls}{GROUND}{pieces}\n{}\n{}",
        rules.replace("cost 1", ""),
        String::from_iter(levels)
    )
}

fn cast(glyphs: &str, shape: Shape, least: usize, most: usize) -> Cast {
    Cast { glyphs: glyphs.to_owned(), shape, count: least..=most }
}

pub fn walker(dice: &Dice) -> String {
    let [hero, post] = [0.2, 0.7].map(|chance| if dice.chance(chance) { "ghost" } else { "" });
    let pieces = format!(
        "piece hero 'S' {hero}; pieces post 'P' {post}
        pieces guard 'X' ghost {{ facing in orthogonal = right }}; glyph 'V' = guard(facing = down)"
    );
    let casts = vec![
        cast("S", Shape::Cell, 1, 1),
        cast("XV", Shape::Cell, 0, dice.pick(&[3, 4, 12])),
        cast("P", Shape::Cell, 0, dice.pick(&[2, 10])),
    ];
    spec("walker", (pieces, casts), dice)
}

#[cfg(feature = "native")]
fn drift(dice: &Dice) -> String {
    let pieces = "piece hero 'S'
        pieces guard 'X' ghost { facing in orthogonal = right }; glyph 'V' = guard(facing = down)";
    let casts = vec![cast("S", Shape::Cell, 1, 1), cast("XV", Shape::Cell, 5, 8)];
    spec("drift", (pieces.to_owned(), casts), dice)
}

pub fn crowd(dice: &Dice) -> String {
    let shape = dice.pick(&[Shape::Bar, Shape::Bar, Shape::Blob, Shape::Cell]);
    let (shaped, most) = if shape == Shape::Cell { ("", 12) } else { ("shaped", 7) };
    let ghost = if dice.chance(0.1) { "ghost" } else { "" };
    let pieces = format!(
        "piece red 'A' {shaped}; pieces other 'B'..'M' {shaped} {ghost}; group car = red, other"
    );
    spec(
        "crowd",
        (pieces, vec![cast("A", shape, 1, 1), cast("BCDEFGHIJKLM", shape, most / 2, most)]),
        dice,
    )
}

pub fn marbles(dice: &Dice) -> String {
    let pieces = "piece red 'R'; piece blue 'B'; pieces post 'P'; pieces grey 'G'
        group marble = red, blue, grey";
    let casts = [("R", 1, 1), ("B", 1, 1), ("P", 0, 2), ("G", 0, dice.pick(&[0, 2, 5]))];
    spec(
        "marbles",
        (
            pieces.to_owned(),
            casts.map(|(glyph, least, most)| cast(glyph, Shape::Cell, least, most)).into(),
        ),
        dice,
    )
}

pub fn local(dice: &Dice) -> String {
    let mut grammar = Grammar::new(dice);
    grammar.offer("theme local", &[]);
    let rules = grammar.fill("$rules").expect("every hole has a form");
    let pegs = if rules.contains("peg") { dice.pick(&["1", "12"]) } else { "" };
    let level = |_| {
        let mut cells: Vec<_> = pegs.chars().cycle().take(dice.within(9..=11)).collect();
        cells.resize_with(16, || dice.pick(&['.', '.', 'T', '*', '*', ',', '#']));
        dice.shuffle(&mut cells);
        let lines = cells.chunks(4).map(|line| format!("{}\n", String::from_iter(line)));
        format!("level \"\"\"\n{}\"\"\"\n", String::from_iter(lines))
    };
    let board = dice.pick(&["", "", "", "board wraps"]);
    let levels = String::from_iter((0..LEVELS).map(level));
    format!("{board}{GROUND}    pieces peg 1..2; var marks[0..3] = false\n{rules}\n{levels}")
}

pub fn tiny(dice: &Dice) -> String {
    let mut grammar = Grammar::new(dice);
    grammar.offer("theme tiny", &[]);
    let rules = grammar.fill("$rules").expect("every hole has a form").replace("cost 1 ", "");
    let [coin, dial] = [0.15, 0.3].map(|chance| if dice.chance(chance) { "ghost" } else { "" });
    let room = if rules.contains("add ") { "up to 4" } else { "" };
    let level = |_| {
        let (rows, cols) = dice.pick(&[(1, 7), (2, 4), (3, 3)]);
        let mut cells = vec!['S'];
        cells.extend(std::iter::repeat_n('c', dice.pick(&[0, 1, 2, 2, 3, 3, 4])));
        cells.extend(std::iter::repeat_n('d', dice.within(0..=2)));
        cells.resize_with(rows * cols, || dice.pick(&['.', '.', '.', 'T', '*', '#']));
        dice.shuffle(&mut cells);
        let lines = cells.chunks(cols).map(|line| format!("{}\n", String::from_iter(line)));
        format!("level \"\"\"\n{}\"\"\"\n", String::from_iter(lines))
    };
    format!(
        "{GROUND}
    var total in 0..7 = 0; var flag = false; var marks[0..2] = false
    piece hero 'S' {{ n in 0..2 = 0 }}
    pieces coin 'c' {coin} {room} {{ n in 0..2 = 0 }}
    pieces dial 'd' {dial} {{ n in 0..2 = 0 }}
    group token = coin, dial
    {rules}\n{}",
        String::from_iter((0..2).map(level))
    )
}

#[cfg(feature = "native")]
#[test]
fn a_sweep_agrees_with_the_interpreter() {
    use puzzle_run::{Backend, FastPath, Optimisations, Puzzle, Solver, Verdict};

    use super::outcome::{Ending, Outcome, options};

    let (mut solved, mut swept, mut drifted) = (0, 0, 0);
    for seed in super::seeds(90).take(3000) {
        let dice = Dice::new(seed);
        let text = if seed % 3 == 2 { drift(&dice) } else { walker(&dice) };
        let puzzle =
            Puzzle::parse("walker.puzzle", &text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let mut optimisations = Optimisations::from_bits(if dice.chance(0.7) {
            u32::MAX
        } else {
            dice.below(1 << 32) as u32
        });
        (optimisations.sweep, optimisations.clock, optimisations.registers) = (true, true, true);
        let moves = dice.pick(&[6, 30, 30]);
        let [mut plain, mut sweeping] = [Backend::Interpreter, Backend::Native].map(|backend| {
            let mut options = options(backend, optimisations, 1, 0);
            (options.limits.states, options.limits.moves) = (None, Some(moves));
            (options.paths, options.exact_counts) = (false, false);
            (options.checks.every_state, options.checks.passes) = (true, true);
            let mut solver = Solver::new(&puzzle, options);
            solver.on_warning(move |warning| panic!("seed {seed}: {}", warning.message()));
            solver
        });
        for level in puzzle.levels() {
            let [expected, got] =
                [&mut plain, &mut sweeping].map(|solver| Outcome::of(solver.solve(level)));
            let place = format!("seed {seed}, level {}\n\n{text}", level.number());
            assert_eq!(got.ending, expected.ending, "{place}");
            drifted += u32::from(got.fast_paths.contains(FastPath::Drift));
            if let Ending::Verdict(Verdict::Solved(_)) = expected.ending {
                assert!(got.states <= expected.states, "{place}");
                (solved, swept) =
                    (solved + 1, swept + u32::from(got.fast_paths.contains(FastPath::Sweep)));
            } else {
                assert_eq!(got.states, expected.states, "{place}");
            }
        }
    }
    assert!(5 * swept > solved, "only {swept} of {solved} solved levels were swept");
    assert!(drifted > 0, "no ghosts were moved by shifts");
    println!(
        "{swept} of {solved} solved levels were swept, and the ghosts of {drifted} levels drifted"
    );
}
