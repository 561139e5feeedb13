//! Damaged level files, judge input and pictures give levels or messages, and never a panic.

use std::io::Read;

use puzzle_run::{Diagnostic, Level, Puzzle};

use crate::mutate::{Mutator, runs};
use crate::support::{read, stems};

const WORDS: &[&str] = &[
    "Title: A",
    "Comment:\n",
    "Comment: x\n",
    "Comment-End:\n",
    "Author: B\n",
    "; 1\n",
    "Level 2\n",
    "'quoted'\n",
    "+",
    "-",
    "|",
    "+-+\n",
    "#",
    ".",
    "@",
    "S",
    "2 2\n",
    "0 0\n",
    "1 1 ",
    "12",
    "    ",
    "3(",
    ")",
    "<L>",
    "&#35;",
];

const WALLED: &str = "tile air ' ' '-' 'é'\ntile rock '#' solid\npiece hero '@'\nglyph 'p' = '@'";

/// Formats that no built-in puzzle has.
const RARER_FORMATS: &[(&str, &str)] = &[
    (
        "tile air ' '\ntile rock '#' solid\ninput cases rows cols grid",
        "2\n3 3\n# #\n\n #\n1 2 ##\n",
    ),
    (
        "tile a '.' 'é' '壁'\nparam n = 1\ninput _ n grid(n, n + 1) _ until zeros",
        "x 1 .é y\nx 2\n.壁.\n... \nz\nx 0\n",
    ),
    ("tile n 0..20\ninput grid", "1 12\n3,4\n\n12\n34\n"),
    ("tile n 0..20 ' '\ninput cols grid rows", "1\n12\n3\n\n2\n2\n1,20\n\n1\n"),
    ("board thin walls\ntile a ' ' '.'\ninput size grid", "1\n+-+\n|.|\n+-+\n1\n+ +\n\n+ +\n"),
    ("tile a '.'\ninput rows cols", "2 3\n4 5\n"),
    (WALLED, "Set\n---\n\n4#|#p2-#|2(#2é#|)4#\n\nBest\n2(lr)\n\n3#\n#@#\n"),
    (
        WALLED,
        "<SokobanLevels><Level Id='a' Height='2'>\n<L>2#é</L><L>#&#64;</L></Level></SokobanLevels>",
    ),
    ("tile n 1..9\npiece gap '.'\nboard on one line as 2 by 2", "1 2 3 .\n[1,2,.,3]\n12.3 40\n"),
];

/// Hands over a few bytes at a time.
struct Trickle<'a>(&'a [u8], usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let length = self.1.min(buffer.len());
        self.0.read(&mut buffer[..length])
    }
}

fn samples() -> Vec<(String, Puzzle, String)> {
    let gallery = stems("tests/gallery", "in").into_iter().map(|name| {
        (read(format!("examples/{name}.puzzle")), read(format!("tests/gallery/{name}.in")))
    });
    let rarer = RARER_FORMATS.iter().map(|&(spec, input)| (spec.to_owned(), input.to_owned()));
    let parsed = gallery.chain(rarer).map(|(spec, input)| {
        let puzzle = Puzzle::parse("spec", &spec).unwrap();
        assert!(puzzle.read_cases("input", input.as_bytes()).all(|case| case.is_ok()), "{spec}");
        (spec, puzzle, input)
    });
    parsed.collect()
}

fn describe(results: impl Iterator<Item = Result<Level, Diagnostic>>) -> Vec<String> {
    let describe = |result: Result<Level, Diagnostic>| match result {
        Ok(level) => format!("{level:?}"),
        Err(problem) => {
            assert!(problem.places().next().is_some(), "{problem} has no place");
            assert!(!problem.render(false).contains(|c: char| c.is_control() && c != '\n'));
            problem.to_string()
        }
    };
    results.map(describe).collect()
}

#[test]
fn damaged_input_reads_the_same_however_it_arrives() {
    let samples = samples();
    for seed in 0..runs(3000) {
        let mut mutator = Mutator::new(seed, WORDS);
        let (_, puzzle, input) = mutator.pick(&samples);
        let length = if seed % 50 == 0 { 10_000 } else { 20 + mutator.below(300) };
        let bytes = mutator.mutate(&input.as_bytes()[..input.len().min(length)]);
        let trickle = || Trickle(&bytes, 1 + seed as usize % 7);
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            let cases = describe(puzzle.read_cases("input", &bytes[..]));
            let mut trickled = describe(puzzle.read_cases("input", trickle()));
            // A case is handed out if its extra row has not arrived yet.
            if trickled.len() > cases.len() && cases[cases.len() - 1].contains("too many rows") {
                trickled.remove(trickled.len() - 2);
            }
            assert_eq!(cases, trickled);
            let levels = describe(puzzle.read_levels("input", &bytes[..]));
            assert_eq!(levels, describe(puzzle.read_levels("input", trickle())));
            assert!(!levels.is_empty(), "a level file gives a level or a message");
        }));
        assert!(outcome.is_ok(), "seed {seed}: {:?}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn damaged_pictures_in_a_spec_give_levels_or_messages() {
    let samples = samples();
    for seed in 0..runs(3000) / 10 {
        let mut mutator = Mutator::new(seed, WORDS);
        let Some((rules, levels)) = mutator.pick(&samples).0.split_once("\nlevel") else {
            continue;
        };
        let spec = [rules.as_bytes(), b"\nlevel", &mutator.mutate(levels.as_bytes())].concat();
        if let Err(error) = Puzzle::parse("spec", &spec) {
            assert_eq!(describe(error.diagnostics().iter().take(1).cloned().map(Err)).len(), 1);
        }
    }
}
