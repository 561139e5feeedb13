//! The library as a WebAssembly module, for `solve.test.mjs`. `.ci/wasm` builds it.

use std::time::Duration;

use puzzle_run::{Explored, Options, Puzzle, Reason, Solver, Verdict};

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn milliseconds() -> f64;
    /// The next byte of the input, or -1 at its end.
    safe fn read_byte() -> i32;
    safe fn write_byte(byte: u8);
}

fn read_to(end: u8) -> Vec<u8> {
    std::iter::from_fn(|| u8::try_from(read_byte()).ok().filter(|&byte| byte != end)).collect()
}

fn write_line(line: impl std::fmt::Display) {
    format!("{line}\n").bytes().for_each(|byte| write_byte(byte));
}

/// Reads a spec, up to a zero byte. It asks for threads, which must do no harm.
fn load(time: Option<Duration>) -> (Puzzle, Solver) {
    std::panic::set_hook(Box::new(|panic| write_line(panic)));
    puzzle_run::search::set_clock(|| Duration::from_secs_f64(milliseconds() / 1e3));
    let puzzle = Puzzle::parse("test.puzzle", read_to(0)).unwrap();
    let mut options = Options::default();
    (options.threads, options.limits.time) = (4, time);
    let solver = Solver::new(&puzzle, options);
    (puzzle, solver)
}

/// Answers the judge's cases that follow the spec or, if there are none, its own levels.
#[unsafe(no_mangle)]
extern "C" fn solve(max_levels: usize, max_milliseconds: u32) {
    let (puzzle, mut solver) = load(Some(Duration::from_millis(max_milliseconds.into())));
    let levels = match read_to(0).as_slice() {
        [] => puzzle.levels().to_vec(),
        cases => puzzle.read_cases("cases", cases).map(Result::unwrap).collect(),
    };
    solver.solve_all(levels.into_iter().take(max_levels), |_, report| {
        match report.map(|report| report.verdict) {
            Ok(Verdict::Solved(solution)) => write_line(solution.cost),
            Ok(Verdict::Unsolvable) => write_line(-1),
            Ok(Verdict::Undecided { reason: Reason::Time, .. }) => write_line("out of time"),
            Ok(undecided) => panic!("{undecided:?}"),
            Err(fault) => write_line(fault),
        }
        std::ops::ControlFlow::Continue(())
    });
}

/// Counts the positions of the first level.
#[unsafe(no_mangle)]
extern "C" fn explore() {
    let (puzzle, mut solver) = load(None);
    match solver.explore(&puzzle.levels()[0], true).unwrap() {
        Explored::Done(found) => write_line(found.states),
        undecided => panic!("{undecided:?}"),
    }
}
