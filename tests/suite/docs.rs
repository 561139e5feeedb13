//! Every `puzzle` block in the manual is a whole spec whose levels have the answers that they expect.

use std::fs;
use std::path::PathBuf;

use puzzle_run::{Expect, Options, Puzzle, Report, Solver, Verdict};

use crate::support::root;

#[test]
fn every_puzzle_block_holds() {
    let mut blocks = 0;
    let mut problems = Vec::new();
    for page in pages() {
        let text = fs::read_to_string(&page).expect("a page can be read");
        for spec in puzzle_blocks(&text) {
            blocks += 1;
            problems.extend(run(&page.to_string_lossy(), &spec).err());
        }
    }
    assert!(blocks > 0, "the manual has no puzzle block");
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

fn pages() -> Vec<PathBuf> {
    let entries = [root(), &root().join("docs")]
        .map(|folder| fs::read_dir(folder).expect("the manual can be listed"));
    let files =
        entries.into_iter().flatten().map(|entry| entry.expect("the manual can be listed").path());
    files.filter(|file| file.extension().is_some_and(|extension| extension == "md")).collect()
}

/// Each block comes after enough blank lines to give its messages the line numbers of the page.
fn puzzle_blocks(page: &str) -> Vec<String> {
    let lines: Vec<_> = page.lines().collect();
    let starts =
        (0..lines.len()).filter(|&index| lines[index] == "```puzzle").map(|index| index + 1);
    let block = |start: usize| {
        let body: Vec<_> =
            lines[start..].iter().copied().take_while(|line| *line != "```").collect();
        "\n".repeat(start) + &body.join("\n")
    };
    starts.map(block).collect()
}

fn run(page: &str, spec: &str) -> Result<(), String> {
    let place = format!("{page}:{}", spec.lines().take_while(|line| line.is_empty()).count());
    let puzzle = Puzzle::parse(page, spec).map_err(|error| {
        error.diagnostics().iter().map(|problem| problem.render(false)).collect::<String>()
    })?;
    if let Some(warning) = puzzle.warnings().first() {
        return Err(warning.render(false));
    }
    if puzzle.levels().is_empty() {
        return Err(format!("{place}: the block has no level"));
    }
    let mut options = Options::default();
    options.output = true;
    let mut solver = Solver::new(&puzzle, options);
    for level in puzzle.levels() {
        let Report { verdict, output, .. } =
            solver.solve(level).map_err(|error| error.diagnostic().render(false))?;
        match (level.expect(), &verdict) {
            (None, _) if output.is_some() && output.as_deref() == level.expected_output() => {}
            (Some(Expect::Cost(cost)), Verdict::Solved(solution)) if solution.cost == cost => {}
            (Some(Expect::Unsolvable), Verdict::Unsolvable) => {}
            (expect, _) => {
                return Err(format!(
                    "{place}: level {} expects {expect:?}, but gives {verdict:?}",
                    level.number()
                ));
            }
        }
    }
    Ok(())
}
