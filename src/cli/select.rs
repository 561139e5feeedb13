//! `--level`: picks levels by number or name.

use puzzle_run::Level;

use super::exit::Failure;
use super::load::Levels;
use super::render::words::count;
use super::suggest::did_you_mean;

/// How many names are remembered for a suggestion.
const MOST_NAMES: usize = 10_000;

/// The levels that `choices` name, in their own order. A number means the level in that place or,
/// if there are too few levels for that, the one with that name.
pub fn chosen<'a>(all: Levels<'a>, choices: &[String]) -> Result<Levels<'a>, Failure> {
    let place = |choice: &str| choice.parse::<usize>().ok().filter(|&place| place > 0);
    let is_placed = |level: &Level, choice: &str| place(choice) == Some(level.number());
    let is_named = |level: &Level, choice: &str| level.name() == Some(choice);
    let last_needed = choices.iter().map(|choice| place(choice).unwrap_or(usize::MAX)).max();

    let (mut picked, mut names, mut total, mut failure) = (Vec::new(), Vec::new(), 0, None);
    for level in all.take(last_needed.unwrap_or(0)) {
        let Ok(level) = level.map_err(|error| failure = Some(error)) else { break };
        total += 1;
        names.extend(level.name().filter(|_| total <= MOST_NAMES).map(str::to_owned));
        if choices.iter().any(|choice| is_placed(&level, choice) || is_named(&level, choice)) {
            picked.push(level);
        }
    }

    let matches = |level: &Level, choice: &str| match place(choice) {
        Some(place) if place <= total || failure.is_some() => is_placed(level, choice),
        _ => is_named(level, choice),
    };
    picked.retain(|level| choices.iter().any(|choice| matches(level, choice)));
    let missing = choices.iter().find(|choice| !picked.iter().any(|level| matches(level, choice)));
    if let (Some(choice), None) = (missing, &failure) {
        let help = did_you_mean(choice, names.iter().map(String::as_str)).unwrap_or(format!(
            "choose by name, or by number from 1, among {}",
            count(total as u64, "level")
        ));
        return Err(Failure::with_help(format!("there is no level `{choice}`"), help));
    }
    Ok(Box::new(picked.into_iter().map(Ok).chain(failure.map(Err))))
}
