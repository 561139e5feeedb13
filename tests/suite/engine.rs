//! What the small levels of the random tests do not reach: large boards, large layers, long turns,
//! and code that one level leaves for the next.

#![cfg(feature = "native")]

use std::time::Duration;

use puzzle_run::{Backend, FastPath, Level, Options, Puzzle, Report, Solver, Verdict};

use crate::support::read;

fn solver(puzzle: &Puzzle, backend: Backend, threads: usize) -> Solver {
    let mut options = Options::default();
    (options.backend, options.threads) = (backend, threads);
    Solver::new(puzzle, options)
}

fn cost(report: &Report) -> Option<u64> {
    if let Verdict::Solved(solution) = &report.verdict { Some(solution.cost) } else { None }
}

fn cases(puzzle: &Puzzle, file: &str) -> Vec<Level> {
    puzzle.read_cases(file, read(file).as_bytes()).map(Result::unwrap).collect()
}

#[test]
fn threads_within_a_layer_give_the_serial_result() {
    let puzzle = Puzzle::built_in("ricochet").unwrap();
    let level = &cases(&puzzle, "benches/instances/ricochet.in")[1];
    let [one, three] =
        [1, 3].map(|threads| solver(&puzzle, Backend::Native, threads).solve(level).unwrap());
    // The C++ solver beside the instance answers 13.
    assert_eq!(cost(&one), Some(13));
    assert_eq!((one.verdict, one.stats.states), (three.verdict, three.stats.states));
}

#[test]
fn a_batch_shares_its_code() {
    let puzzle = Puzzle::built_in("marble-escape").unwrap();
    let levels = cases(&puzzle, "tests/gallery/marble-escape.in");
    let mut solver = solver(&puzzle, Backend::Native, 1);
    let compiled = levels
        .iter()
        .filter(|level| solver.solve(level).unwrap().stats.compile_time > Duration::ZERO)
        .count();
    assert!(compiled <= 3, "{compiled} of {} levels were compiled for", levels.len());
}

#[test]
fn a_board_of_a_million_cells_is_crossed() {
    let spec = "
        tile floor '.'
        piece hero at cell(0, 0)
        move walk(d in orthogonal) { step hero d }
        win when hero on last(cells)
        level (rows = 1000, cols = 1000)";
    let puzzle = Puzzle::parse("field.puzzle", spec).unwrap();
    let report = solver(&puzzle, Backend::Auto, 2).solve(&puzzle.levels()[0]).unwrap();
    assert_eq!((cost(&report), report.stats.states), (Some(2 * 999), 1000 * 1000 - 1));
    assert_eq!(report.stats.backend, Backend::Native);
}

#[test]
fn a_turn_just_short_of_the_limit_is_no_fault() {
    let spec = "
        var n in 0..1 = 0
        move go { repeat 9999999 { n = 1 } }
        win when n == 1
        level";
    let puzzle = Puzzle::parse("long.puzzle", spec).unwrap();
    let report = solver(&puzzle, Backend::Native, 1).solve(&puzzle.levels()[0]).unwrap();
    assert_eq!((cost(&report), report.stats.backend), (Some(1), Backend::Interpreter));
}

#[test]
fn pieces_slide_over_more_kinds_of_tile_than_fit_a_byte() {
    let glyph = |index: u32| char::from_u32(0x4E00 + index).unwrap();
    let tiles = (0..300).map(|index| format!("tile floor{index} '{}'\n", glyph(index)));
    let (tiles, floor) = (String::from_iter(tiles), glyph(299));
    let spec = format!(
        "{tiles} tile wall '#' solid; tile goal 'T'; piece ball 'S'
        move roll(d in orthogonal) {{ slide ball d }}
        win when ball on goal
        level \"\"\"
        S{floor}{floor}#
        {floor}#T{floor}
        \"\"\""
    );
    let puzzle = Puzzle::parse("tiles.puzzle", spec).unwrap();
    let report = solver(&puzzle, Backend::Native, 1).solve(&puzzle.levels()[0]).unwrap();
    assert_eq!(cost(&report), Some(2));
}

#[test]
fn only_a_small_set_up_is_kept_for_later_levels() {
    for (last, is_kept) in [(9, true), (299, false)] {
        let spec = format!(
            "tile floor '.'; piece hero 'S'; pieces box 'b'
            var toll[0..{last}][0..{last}] in 0..9 = 0
            move walk(d in orthogonal) {{ require toll[0][0] == 0; step hero d }}
            win when hero.col == 1
            input rows cols grid"
        );
        let (puzzle, mut options) = (Puzzle::parse("spec", &spec).unwrap(), Options::default());
        options.paths = false;
        let (mut solver, input) =
            (Solver::new(&puzzle, options), "1 4\nS..b\n1 4\nS.bb\n".repeat(3));
        let cases = puzzle.read_cases("input", input.as_bytes());
        let reports = Vec::from_iter(cases.map(|case| solver.solve(&case.unwrap()).unwrap()));
        assert!(reports.iter().all(|report| cost(report) == Some(1)));
        assert_eq!(reports[5].stats.fast_paths.contains(FastPath::Redrawn), is_kept);
    }
}
