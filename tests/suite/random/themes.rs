//! Random specs on the themes of `forms/themes.txt`.

use puzzle_run::{Backend, Optimisations, Puzzle, Solver, Verdict};

use super::agreement;
use super::dice::Dice;
use super::grammar::Grammar;
use super::outcome::{Ending, Outcome, options};
use super::picture::{Cast, Scenery, Shape};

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
    let scenery = Scenery { thin_walls: dice.chance(0.1), tiles: vec!["T", "*,", "=,*"], casts };
    let mut outline = scenery.outline(dice);
    let levels = (0..LEVELS).map(|_| {
        if dice.chance(0.4) {
            outline = scenery.outline(dice);
        }
        format!("level {}\n", scenery.draw(&outline, dice))
    });
    let walls = if scenery.thin_walls { "board thin walls" } else { "" };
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

fn walker(dice: &Dice) -> String {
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

fn crowd(dice: &Dice) -> String {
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

fn marbles(dice: &Dice) -> String {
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

fn agree_on(theme: fn(&Dice) -> String, quick_specs: u64) {
    for seed in super::seeds(quick_specs) {
        let text = theme(&Dice::new(seed));
        if let Err(failure) = agreement::check(&text, seed, 300) {
            panic!("seed {seed}: {failure}\n\n{text}");
        }
    }
}

#[test]
fn pieces_in_a_crowd_move_alike_on_every_path() {
    agree_on(crowd, 8);
}

#[test]
fn marbles_slide_alike_on_every_path() {
    agree_on(marbles, 12);
}

#[test]
fn a_sweep_agrees_with_the_interpreter() {
    let (mut solved, mut swept) = (0, 0);
    for seed in super::seeds(60) {
        let dice = Dice::new(seed);
        let text = walker(&dice);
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
            Solver::new(&puzzle, options)
        });
        for level in puzzle.levels() {
            let [expected, got] =
                [&mut plain, &mut sweeping].map(|solver| Outcome::of(solver.solve(level)));
            let place = format!("seed {seed}, level {}\n\n{text}", level.number());
            assert_eq!(got.ending, expected.ending, "{place}");
            if let Ending::Verdict(Verdict::Solved(_)) = expected.ending {
                assert!(got.states <= expected.states, "{place}");
                (solved, swept) = (solved + 1, swept + u32::from(got.states < expected.states));
            } else {
                assert_eq!(got.states, expected.states, "{place}");
            }
        }
    }
    assert!(5 * swept > solved, "only {swept} of {solved} solved levels show signs of a sweep");
}
