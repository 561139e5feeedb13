//! Cases and levels with lists and text are written so that they read back the same.

use puzzle_run::Puzzle;

use super::input::{READINGS, echo};
use crate::support::{Folder, run, section, snapshot};

#[test]
fn every_kind_of_item_is_written_as_it_is_read() {
    let mut shown = String::new();
    for (format, printed, input, _) in READINGS {
        let spec = echo(format, printed);
        let puzzle = Puzzle::parse("echo", &spec).unwrap();
        let read = |text: &str| -> Vec<_> {
            puzzle
                .read_cases("input", text.as_bytes())
                .map(|level| puzzle.sketch(&level.unwrap()))
                .collect()
        };
        let sketches = read(input);
        let text = puzzle.write_cases(&sketches).unwrap_or_else(|why| panic!("{format}: {why}"));
        assert_eq!(read(&text), sketches, "{format}");
        shown += &section(format, &text);

        let declared =
            Puzzle::parse("declared", spec + &puzzle.write_level(&sketches[0], "Again")).unwrap();
        assert_eq!(declared.sketch(&declared.levels()[0]), sketches[0], "{format}");
    }
    snapshot("contests", "written-items", &shown);
}

#[test]
fn the_levels_of_each_contest_problem_are_written_as_its_input() {
    let contests = Puzzle::built_ins().filter(|(_, spec)| spec.contains("\n// Judge:"));
    let shown = contests.map(|(name, spec)| {
        let rules = spec.split("\nlevel").next().unwrap().lines().map(str::trim);
        assert!(
            rules.filter(|line| !line.is_empty() && !line.starts_with("//")).count() <= 25,
            "{name}"
        );
        let puzzle = Puzzle::built_in(name).unwrap();
        let sketches: Vec<_> = puzzle.levels().iter().map(|level| puzzle.sketch(level)).collect();
        section(name, &puzzle.write_cases(&sketches).unwrap_or_else(|why| panic!("{name}: {why}")))
    });
    snapshot("contests", "written-levels", &shown.collect::<String>());
}

#[test]
fn generated_levels_hold_their_lists() {
    let levels = run(&["generate", "combination-lock", "--count", "3"]).expect_code(0).stdout;
    assert_eq!(levels.matches("deadends = [").count(), 3, "{levels}");
    let folder = Folder::new().with("more.puzzle", format!("use combination-lock\n{levels}"));
    assert!(folder.run(&["more.puzzle"]).expect_code(0).stdout.contains("3 solved"));
}

#[test]
#[cfg(unix)]
fn a_list_that_a_program_gets_wrong_is_shrunk_with_its_count() {
    let spec = "param n = 6\nparam xs = [1, 2, 3, 4, 5, 6]\ninput n xs[n]\noutput \"{sum(xs)}\"\n";
    let program =
        "read n; read xs; s=0; for x in $xs; do [ $x = 17 ] || s=$((s + x)); done; echo $s";
    let arguments = ["diff", "sum.puzzle", "--against", program, "--vary", "xs=10..20"];
    assert_eq!(
        Folder::new().with("sum.puzzle", spec).run(&arguments).expect_code(1).stdout,
        "1\n17\n"
    );
}
