//! Damaged specs get messages, never a panic.

use std::panic::catch_unwind;

use puzzle_run::editor::inspect;
use puzzle_run::{Diagnostic, Puzzle};

use crate::mutate::{Mutator, runs};
use crate::support::{read, stems};

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "(", ")", "[", "]", "{", "}", "{}", "[]", "\"", "'", "\\", ".", "..", "=", "==", "+=", "+", "-",
    "*", "/", "<", "#", "&&", "!", "‘", "/*", " and ", " or ", " not ", " in ", " on ", " at ",
    " is gone", " if ", " then ", " else ", " all ", " any ", " where ", " for ", " was(", " true ",
    " try ", " let ", " step ", " add ", " set ", " stop ", " cost ", " as ", " ghost ", " up to ",
    "\ntile ", "\npiece ", "\npieces ", "\ngroup ", "\nglyph ", "\nenum ", "\nparam ", "\nvar ",
    "\ndef ", "\nrule ", "\nmove ", "\nwhen ", "\nlevel ", "\ninput ", "\noutput ", " count(",
    " first(", " min(", " cell(", ".value", ".cell", ".letter", " hero ", " cells ", " outside ",
    " here ", " value ", " path ", " up ", "\"{d}\"",
];

#[test]
fn damaged_specs_get_clean_messages() {
    let folders = ["examples", "tests/corners", "tests/errors/check", "tests/errors/syntax"];
    let in_folder = |folder: &str| {
        let names = stems(folder, "puzzle").into_iter();
        names.map(|name| read(format!("{folder}/{name}.puzzle"))).collect::<Vec<_>>()
    };
    let folders = folders.map(in_folder);
    for seed in 0..runs(3000) {
        let mut mutator = Mutator::new(seed, WORDS);
        let folder = mutator.pick(&folders);
        let original = mutator.pick(folder);
        let spec = match seed % 2 {
            0 => mutator.mutate(original.as_bytes()),
            _ => with_words_swapped(original, &mut mutator).into_bytes(),
        };
        let checked = catch_unwind(|| match Puzzle::parse("fuzz.puzzle", &spec) {
            Ok(puzzle) => puzzle.warnings().iter().for_each(is_clean),
            Err(error) => error.diagnostics().iter().for_each(is_clean),
        });
        let checked = checked.and(catch_unwind(|| {
            let Ok(found) = inspect(("first.puzzle", b"def"), &[("fuzz.puzzle", &spec)]) else {
                return;
            };
            let mut places = found.diagnostics.iter().flat_map(|(_, places)| places);
            assert!(places.all(|at| at.start <= at.end && (at.file == 0 || at.end <= spec.len())));
        }));
        assert!(checked.is_ok(), "seed {seed}:\n{}", String::from_utf8_lossy(&spec));
    }
}

/// Puts some of the spec's own words in place of others. That mostly keeps the syntax sound, and
/// so reaches the checker.
fn with_words_swapped(spec: &str, mutator: &mut Mutator) -> String {
    let code = spec.lines().filter(|line| !line.starts_with("//")).collect::<Vec<_>>().join("\n");
    let is_gap = |character: char| !character.is_alphanumeric();
    let mut parts: Vec<_> = code.split_inclusive(is_gap).map(str::to_owned).collect();
    let word = |part: &str| part.trim_end_matches(is_gap).to_owned();
    let places: Vec<_> =
        (0..parts.len()).filter(|&place| !word(&parts[place]).is_empty()).collect();
    for _ in 0..places.len().min(1 + mutator.below(3)) {
        let (from, to) = (*mutator.pick(&places), *mutator.pick(&places));
        parts[to] = parts[to].replacen(&word(&parts[to]), &word(&parts[from]), 1);
    }
    parts.concat()
}

fn is_clean(problem: &Diagnostic) {
    let report = problem.render(false);
    assert!(!report.contains(|c: char| c.is_control() && c != '\n'), "{report:?}");
    assert!(report.chars().count() < 5000, "{report}");
    if let Some(place) = problem.places().next() {
        assert!(report.contains(&format!("[{}:{}:", place.file, place.line)), "{report}");
    }
}
