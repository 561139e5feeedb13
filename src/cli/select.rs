//! `--level`: picks levels by number or name.

use puzzle_run::Level;
use puzzle_run::workbench::render::words::{count, did_you_mean};

use super::console;
use super::exit::{Failure, print_diagnostics};
use super::load::Levels;

/// How many names are remembered for a suggestion.
const MAX_NAMES: usize = 10_000;
/// How many mistakes in other levels are shown, if a level is not found.
const MAX_MISTAKES: usize = 20;

/// The levels that `choices` name, in their own order. A number means the level in that place or,
/// if there are too few levels for that, the one with that name. A level with a mistake keeps its
/// place, and is a failure only if it is chosen.
pub fn chosen<'a>(all: Levels<'a>, choices: &[String]) -> Result<Levels<'a>, Failure> {
    let place = |choice: &str| choice.parse::<usize>().ok().filter(|&place| place > 0);
    let is_placed = |level: &Level, choice: &str| place(choice) == Some(level.number());
    let is_named = |level: &Level, choice: &str| level.name() == Some(choice);
    let last_needed = choices.iter().map(|choice| place(choice).unwrap_or(usize::MAX)).max();

    let (mut picked, mut names, mut total) = (Vec::new(), Vec::new(), 0);
    let (mut mistakes, mut unread) = (Vec::new(), 0);
    for level in all.take(last_needed.unwrap_or(0)) {
        total += 1;
        match level {
            Ok(level) => {
                names.extend(level.name().filter(|_| total <= MAX_NAMES).map(str::to_owned));
                if choices.iter().any(|it| is_placed(&level, it) || is_named(&level, it)) {
                    picked.push(Ok(level));
                }
            }
            Err(Failure::Diagnostics(found))
                if choices.iter().all(|it| place(it) != Some(total)) =>
            {
                unread += 1;
                mistakes.extend(found.into_iter().filter(|_| unread <= MAX_MISTAKES));
            }
            Err(failure) => picked.push(Err(failure)),
        }
    }

    let matches = |level: &Level, choice: &str| match place(choice) {
        Some(place) if place <= total => is_placed(level, choice),
        _ => is_named(level, choice),
    };
    picked.retain(|it| {
        it.as_ref().map_or(true, |it| choices.iter().any(|choice| matches(it, choice)))
    });
    let is_found = |choice: &str| {
        place(choice).is_some_and(|place| place <= total)
            || picked.iter().flatten().any(|level| is_named(level, choice))
    };
    if let Some(choice) = choices.iter().find(|choice| !is_found(choice)) {
        print_diagnostics(&mistakes);
        let help = did_you_mean(choice, names.iter().map(String::as_str)).unwrap_or(format!(
            "choose by name, or by number from 1, among {}",
            count(total as u64, "level")
        ));
        let readable = if unread > 0 { " that can be read" } else { "" };
        return Err(Failure::with_help(format!("there is no level `{choice}`{readable}"), help));
    }
    if unread > 0 {
        // Such a mistake may have cut one level in two, and so moved the numbers.
        let levels = count(unread as u64, "level");
        console::message(&format!("Passed over {levels} that cannot be read; `check` says why.\n"));
    }
    Ok(Box::new(picked.into_iter()))
}
