//! What the editor asks: the same as it would of the language server.

use puzzle_run::editor;
use puzzle_run::workbench::Refusal;
use puzzle_run::workbench::catalogue::{Entry, GROUPS};
use puzzle_run::workbench::render::words::level_name;
use serde_json::{Value, json};

use crate::spec::{NAME, Spec};
use crate::{Failure, Reply};

/// A fix is tried by checking the whole spec again. So problems get theirs until the spec's length
/// has added up to this many bytes.
const BYTES_FOR_FIXES: usize = 50_000;

/// Each level has a button, and an answer that is worked out again after each edit.
const MAX_LEVELS: usize = 2_000;

pub fn gallery() -> Value {
    let entry = |Entry { name, spec, shows, group, .. }| json!({ "name": name, "text": spec, "shows": shows, "group": GROUPS[group].1 });
    Entry::all().into_iter().map(entry).collect()
}

pub fn outline(spec: &Spec) -> Reply {
    let puzzle = spec.puzzle()?;
    if puzzle.levels().len() > MAX_LEVELS {
        let refusal = format!("a spec in the studio may have {MAX_LEVELS} levels at most");
        return Err(Refusal::with_help(refusal, "judge more as a level file").into());
    }
    let levels = puzzle.levels().iter().zip(spec.document.level_headers()).map(|(level, header)| {
        json!({ "name": level_name(level), "header": header.map(|range| spec.range(&range)) })
    });
    let opening = spec.text.lines().map_while(|line| Some(line.strip_prefix("//")?.trim()));
    Ok(json!({
        "title": puzzle.title(),
        "about": opening.collect::<Vec<_>>().join(" "),
        "levels": levels.collect::<Value>(),
        "hasInput": puzzle.has_input(),
    }))
}

pub fn inspect(spec: &Spec) -> Reply {
    let outline = spec.document.puzzle().map(|_| outline(spec)).transpose()?;
    let problems = spec.document.problems().enumerate().map(|(nth, problem)| {
        let mut found = spec.problem(problem);
        if nth * spec.text.len() < BYTES_FOR_FIXES {
            found["fixes"] = spec.edits(&spec.document.fixes(problem));
        }
        found
    });
    let highlights = spec.document.highlights().map(|(range, class)| {
        json!([spec.unit(range.start), spec.unit(range.end), format!("{class:?}")])
    });
    Ok(json!({
        "outline": outline,
        "problems": problems.collect::<Value>(),
        "highlights": highlights.collect::<Value>(),
    }))
}

pub fn complete(spec: &Spec, at: usize) -> Value {
    let completions = spec.document.completions(spec.byte(at)).into_iter();
    let completions = completions.map(|it| {
        let class = format!("{:?}", it.class);
        json!({ "label": it.word, "type": class, "detail": it.detail, "info": it.help })
    });
    completions.collect()
}

pub fn hover(spec: &Spec, at: usize) -> Value {
    let hover = spec.document.hover(spec.byte(at));
    hover
        .map(|it| json!({ "range": spec.range(&it.range), "code": it.code, "words": it.words }))
        .into()
}

pub fn format(spec: &Spec) -> Reply {
    let edits = editor::format(NAME, spec.text.as_bytes());
    Ok(spec.edits(&edits.map_err(|error| Failure::from(error.diagnostics()[0].clone()))?))
}
