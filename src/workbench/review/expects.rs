//! Writes in the `expect`s that levels lack. None that is there is changed.

use crate::diagnostic::Span;
use crate::editor::{Saved, apply};
use crate::workbench::Refusal;
use crate::workbench::sample::Answer;
use crate::{Expect, Level, Puzzle};

/// A level's answer, and its output.
pub type Finding = (Answer, Option<String>);

/// The file from which a puzzle was read, with an `expect` for each of its own levels that has none
/// but has an answer.
pub fn expect_in_spec(
    puzzle: &Puzzle,
    bytes: &[u8],
    answers: &[Option<Finding>],
) -> Result<Vec<u8>, Refusal> {
    let own = &puzzle.source().files[0];
    let saved = Saved::read(&own.name, bytes)
        .ok()
        .filter(|it| it.text == own.span.of(&puzzle.source().text));
    let saved = saved
        .ok_or_else(|| Refusal::new(format!("`{}` has changed since it was read", own.name)))?;
    let lacking = puzzle.rules().levels.iter().zip(answers);
    let lacking = lacking.filter(|(level, _)| {
        level.expect.is_none() && level.expected_output.is_none() && level.span.end <= own.span.end
    });
    let edits = lacking.filter_map(|(level, answer)| {
        let expected = match answer.as_ref()? {
            (_, output) if puzzle.has_only_output() => string(output.as_ref()?),
            (answer, _) => answer.as_expected(),
        };
        let end = level.span.end;
        saved.edit(Span { start: end, end }, &format!(" expect {expected}"))
    });
    Ok(apply(bytes, &edits.collect::<Vec<_>>()))
}

/// A text as a spec writes it.
fn string(text: &str) -> String {
    let escapes = [('\\', "\\\\"), ('"', "\\\""), ('{', "\\{"), ('\n', "\\n"), ('\t', "\\t")];
    let escaped = escapes.iter().fold(text.to_owned(), |text, (from, to)| text.replace(*from, to));
    format!("\"{escaped}\"")
}

/// The same for a level file, where an `Expect:` line goes right above the picture. It has no place
/// for an output.
pub fn expect_in_level_file(
    puzzle: &Puzzle,
    (name, bytes): (&str, &[u8]),
    levels: &[Level],
    findings: &[Option<Finding>],
) -> Result<Vec<u8>, Refusal> {
    let answer = |it: &Option<Finding>| Some(it.as_ref()?.0).filter(|_| !puzzle.has_only_output());
    let answers: &Vec<_> = &findings.iter().map(answer).collect();
    let refusal = || {
        Refusal::with_help(
            format!("`{name}` would not read the same with `Expect:` lines"),
            "it is left as it is",
        )
    };
    let saved = Saved::read(name, bytes).map_err(|_| refusal())?;
    let starts: Vec<_> =
        [0].into_iter().chain(saved.text.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let lacking = levels.iter().zip(answers).filter(|(level, _)| level.expect().is_none());
    let edits = lacking.filter_map(|(level, answer)| {
        let start = *starts.get(level.origin().1.checked_sub(1)?)?;
        saved.edit(Span { start, end: start }, &format!("Expect: {}\n", (*answer)?.as_expected()))
    });
    let edited = apply(bytes, &edits.collect::<Vec<_>>());

    let facts = |level: &Level, answer: Option<Answer>| {
        let found = answer.map(|answer| answer.cost().map_or(Expect::Unsolvable, Expect::Cost));
        (level.name().map(str::to_owned), puzzle.sketch(level), level.expect().or(found))
    };
    let wanted = levels.iter().zip(answers).map(|(level, answer)| Some(facts(level, *answer)));
    let is_same = puzzle
        .read_levels(name, &edited[..])
        .map(|level| Some(facts(&level.ok()?, None)))
        .eq(wanted);
    if is_same { Ok(edited) } else { Err(refusal()) }
}
