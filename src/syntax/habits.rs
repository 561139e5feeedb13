//! Syntax errors that come from another language's habits, or from a natural guess at this one.

use super::forms;
use super::mistake::MistakeKind::{LeftOver, Missing, NotADeclaration, NotAStatement};
use super::parts::Rule;
use super::wording::Scene;
use crate::diagnostic::Diagnostic;

/// Signs and words that are wrong wherever a mistake is found: each with its message and help.
#[rustfmt::skip]
const FOREIGN: &[(&[&str], &str, &str)] = &[
    (&["&&"], "conditions are joined with a word", "write `and`"),
    (&["||"], "conditions are joined with a word", "write `or`"),
    (&["≠", "~="], "there is no such comparison", "write `!=`"),
    (&["=<", "≤"], "there is no such comparison", "write `<=`"),
    (&["≥"], "there is no such comparison", "write `>=`"),
    (&["=>"], "there is no `=>`", "write `>=` to compare, or `if A { … }` to act on a condition"),
    (&["!"], "a condition is negated with a word", "write `not`"),
    (&["?"], "there is no `? :`", "write `if A then B else C`"),
    (&["^"], "there is no `^`", "multiply for a power; write `a xor b` for bits, and `!=` for one condition or the other but not both"),
    (&["/*"], "there are no block comments", "start each line of a comment with `//`"),
    (&["‘", "’", "“", "”", "`", "´"], "this is not a plain quote", "retype it as `'` around a glyph, or `\"` around text; word processors curl quotes"),
    (&["−", "–", "—"], "this dash is not a minus sign", "retype it as `-`"),
    (&["\u{200b}", "\u{2060}", "\u{feff}", "\u{ad}"], "there is an invisible character here", "delete it, or retype the line"),
    (&["…"], "this is one character, not two dots", "a range is written `1..9`"),
    (&["elif", "elsif", "elseif"], "`else if` is two words", "write `else if`"),
    (&["mod"], "the remainder has a sign of its own", "write `%`"),
    (&["return", "break", "continue"], "a block cannot be left early", "put the rest under an `if`, or make the move illegal with `require CONDITION`"),
];

/// A message for the mistake, if it is a known habit.
pub(super) fn recognise(scene: &Scene) -> Option<Diagnostic> {
    let (length, message, help) = glyph(scene)
        .or_else(|| foreign(scene))
        .or_else(|| operator(scene))
        .or_else(|| misplaced(scene))
        .or_else(|| plain_english(scene))?;
    Some(scene.error_over(length, message, "").with_help(help))
}

/// How many bytes to point at, the message and the help.
type Habit = (usize, &'static str, String);

fn foreign(scene: &Scene) -> Option<Habit> {
    FOREIGN.iter().find_map(|&(signs, message, help)| {
        let sign = signs.iter().find(|&&sign| match forms::word_at(sign) {
            "" => scene.after.starts_with(sign),
            word => scene.found == word,
        })?;
        Some((sign.len(), message, help.to_owned()))
    })
}

fn glyph(scene: &Scene) -> Option<Habit> {
    let Scene { after, before, found, .. } = *scene;
    let wants_glyph = match scene.mistake.kind {
        Missing(Rule::no_symbol, _) => true,
        LeftOver => matches!(scene.keyword, "tile" | "piece" | "pieces") && !before.contains('{'),
        _ => false,
    };
    let inside = |quote| after[1..].split_once(quote).map(|(inside, _)| inside);
    let spelt = |glyphs: &str| {
        let mut glyphs: Vec<_> = glyphs.chars().take(8).map(|glyph| format!("{glyph:?}")).collect();
        glyphs.retain(|glyph| !glyph.starts_with(r"'\u"));
        glyphs.dedup();
        format!("write {}", glyphs.join(" "))
    };
    let is_first = forms::words(before).count() <= 2 && !before.contains('\'');
    let stands_alone = found.chars().count() == 1
        && matches!(after[found.len()..].trim(), "" | "solid" | "ghost" | "shaped");
    let dash = match found {
        "'" => after.char_indices().nth(3).map(|(offset, _)| offset),
        _ => found.starts_with(|c: char| c.is_ascii_digit()).then_some(found.len()),
    };
    let dash = dash.filter(|&dash| wants_glyph && after[dash..].starts_with('-'));
    if let Some(dash) = dash {
        let help = "write it like this: 'a'..'f', or 1..9".to_owned();
        return Some((dash + 1, "a range of glyphs has two dots, not a dash", help));
    }
    Some(match found {
        "\"" if wants_glyph => {
            let glyphs = inside('"').filter(|glyphs| !glyphs.is_empty())?;
            (glyphs.len() + 2, "a glyph goes in single quotes", spelt(glyphs))
        }
        "'" if wants_glyph => match inside('\'') {
            _ if after.starts_with("'''") => {
                (3, "a quote as a glyph needs a backslash", spelt("'"))
            }
            Some("") => (2, "this glyph is empty", "write ' ' for a space".to_owned()),
            Some("\\") => (3, "a backslash as a glyph is doubled", spelt("\\")),
            Some(glyphs) => {
                let help = spelt(glyphs)
                    + " for a glyph each; to draw a thing with several parts, such as a card, give it one glyph or a number";
                (glyphs.len() + 2, "a glyph is one character", help)
            }
            None => (1, "this glyph has no closing quote", "write it like this: '#'".to_owned()),
        },
        "'" if matches!(scene.mistake.kind, Missing(Rule::no_value, _)) => (
            inside('\'').map_or(1, |glyph| glyph.len() + 2),
            "single quotes hold one character",
            "write text in double quotes".to_owned(),
        ),
        "'" if after.starts_with("'''") => {
            (3, "a picture goes between double quotes", "write `\"\"\"`".to_owned())
        }
        "'" if matches!(scene.mistake.kind, Missing(Rule::no_string, _))
            || scene.keyword == "level" =>
        {
            (1, "text goes in double quotes", "write it like this: \"Title\"".to_owned())
        }
        _ if wants_glyph && is_first && stands_alone => {
            (found.len(), "a glyph goes in single quotes", spelt(found))
        }
        "#" if !after.starts_with("##") || after.contains(' ') => {
            (1, "`#` does not start a comment", "a comment starts with `//`".to_owned())
        }
        _ => return None,
    })
}

fn operator(scene: &Scene) -> Option<Habit> {
    let Scene { after, before, found, .. } = *scene;
    let kind = scene.mistake.kind;
    let next = after[found.len()..].trim_start();
    let is_statement = kind == NotAStatement;
    let last = before.trim_end();
    let (length, message, help) = match found {
        "=" if after.starts_with("==") && matches!(kind, Missing(Rule::no_equals, _)) => {
            (2, "`==` compares", "give a value with a single `=`")
        }
        "=" if last.ends_with("==") || last.ends_with("!=") => {
            (1, "there is one `=` too many", "compare with `==` or `!=`")
        }
        "=" if last.ends_with("..") => (1, "there is no `..=`", "`A..B` already holds both ends"),
        "=" if compares(scene) => (1, "`=` does not compare", "write `==`"),
        ">" if last.ends_with('<') => (1, "there is no such comparison", "write `!=`"),
        ">" if last.ends_with('-') => (1, "there is no `->`", "move a piece with `step hero d`"),
        "*" if last.ends_with('*') => (1, "there is no `**`", "multiply, as in `x * x`"),
        "." if last.ends_with("..") => (1, "a range has two dots", "write it like this: 1..9"),
        "not" if matches!(forms::word_at(next), "in" | "on") || last.ends_with("is") => (
            3,
            "`not` goes before the whole test",
            "write `not hero on goal`, `not x in LIST` or `not box is gone`",
        ),
        "not" if matches!(kind, Missing(Rule::no_value, _)) => {
            (3, "`not` needs brackets here", "write `(not …)`")
        }
        "on" if kind == Missing(Rule::no_gone, Rule::is_gone) => {
            (2, "`on` needs no `is`", "write it like this: hero on goal")
        }
        "on" if kind == Missing(Rule::no_in, Rule::selection) && last.contains("any") => {
            (2, "`on` needs no `any`", "`box on goal` already holds if any box is on a goal")
        }
        "," if kind == Missing(Rule::no_paren, Rule::parens) => {
            (1, "a vector has only two parts", "write `(ROWS, COLS)`, or for a list, `[A, B, C]`")
        }
        "," if kind == Missing(Rule::no_bracket, Rule::index) => {
            (1, "each index has its own brackets", "write it like this: seen[a][b]")
        }
        ":" if matches!(kind, Missing(Rule::no_block, _)) => {
            (1, "a block goes in braces", "write `{` in place of `:`, and end the block with `}`")
        }
        "then" | "do" if matches!(kind, Missing(Rule::no_block, _)) => {
            (found.len(), "a block goes in braces", "write it like this: if fuel > 0 { fuel -= 1 }")
        }
        _ if kind == Missing(Rule::no_name, Rule::property)
            && found.starts_with(|c: char| c.is_ascii_digit()) =>
        {
            (
                found.len(),
                "there are only whole numbers",
                "scale the values up, so that 1.5 becomes 15",
            )
        }
        _ if is_statement && (next.starts_with("++") || next.starts_with("--")) => {
            (after.len() - next.len() + 2, "there is no `++` or `--`", "write `+= 1` or `-= 1`")
        }
        _ if is_statement && ["<<=", ">>=", ":="].iter().any(|sign| next.starts_with(sign)) => {
            (after.len() - next.len() + 2, "this does not assign", "write `=`, as in `x = x << 1`")
        }
        _ if is_statement && next.starts_with("==") => (
            after.len() - next.len() + 2,
            "a comparison is not a statement",
            "assign with a single `=`, or test it with `require`",
        ),
        _ => return None,
    };
    Some((length, message, help.to_owned()))
}

/// Whether a `=` stands where a comparison could go on.
fn compares(scene: &Scene) -> bool {
    use Rule::*;
    match scene.mistake.kind {
        LeftOver => {
            matches!(scene.keyword, "win" | "lose" | "require") || scene.before.contains('=')
        }
        Missing(no_block, parent) => matches!(parent, arm | repeat_while | for_each),
        Missing(no_paren, parent) => parent != parameters,
        Missing(absent, _) => matches!(absent, no_then | no_else | no_colon | no_bracket),
        _ => false,
    }
}

/// Something that is part of the language, in the wrong place.
fn misplaced(scene: &Scene) -> Option<Habit> {
    let Scene { after, before, found, keyword, .. } = *scene;
    let kind = scene.mistake.kind;
    let opens_line = matches!(kind, NotADeclaration | NotAStatement);
    let after_piece = before[keyword.len().min(before.len())..].trim_start();
    let after_piece = &after_piece[forms::word_at(after_piece).len()..];
    let (length, message, help) = match found {
        "\"" if kind == NotADeclaration && after.starts_with("\"\"\"") => {
            (3, "this picture belongs to no level", "open it at the end of the `level` line")
        }
        "#" if opens_line => (
            after.len(),
            "this looks like a row of a picture",
            "a picture goes between `level \"\"\"` and `\"\"\"`; a comment starts with `//`",
        ),
        "else" if opens_line => {
            (4, "this `else` follows no `if` or `try`", "put it straight after the `}` of an `if`")
        }
        "+" | "-" | "*" | "/" | "%" | "<" | ">" if opens_line && !after.starts_with("--") => (
            1,
            "a line cannot start with an operator",
            "to go on with the line above, end that line with the operator",
        ),
        "-" if opens_line => (2, "`--` does not start a comment", "a comment starts with `//`"),
        "solid" if keyword.starts_with("piece") => (
            5,
            "only a tile can be `solid`",
            "pieces block each other already, unless one is a `ghost`",
        ),
        "ghost" | "shaped" if keyword == "tile" => (
            found.len(),
            "only a piece can be a `ghost` or `shaped`",
            "a tile lets pieces in unless it is `solid`",
        ),
        "when" if keyword == "lose" && kind == LeftOver => (
            4,
            "`lose when` belongs outside all braces",
            "inside a block, write `if CONDITION { lose }`",
        ),
        "if" if kind == LeftOver => {
            (2, "a condition comes first", "write it like this: if fuel > 0 { step hero d }")
        }
        "where" | "when" | "if" if kind == Missing(Rule::no_block, Rule::play) => (
            found.len(),
            "a move's condition does not go here",
            "write `(d in orthogonal where CONDITION)`, or `require CONDITION` in the braces",
        ),
        "=" if kind == Missing(Rule::no_to, Rule::set) => (
            1,
            "`set` changes a tile, with `to`",
            "write `set CELL to TILE`; a var is changed without `set`, as in `fuel = 3`",
        ),
        "{" if kind == Missing(Rule::no_equals, Rule::def) => (
            1,
            "a def names a value, not statements",
            "write `def NAME = VALUE`, or for statements, `rule NAME() { … }`",
        ),
        _ if matches!(keyword, "step" | "slide")
            && kind == LeftOver
            && after_piece.starts_with(['(', '[']) =>
        {
            (
                found.len(),
                "the piece that moves must be a plain name",
                "name it first, as in `let b = first(box)`, and then write `step b d`",
            )
        }
        _ => return None,
    };
    Some((length, message, help.to_owned()))
}

/// Words put together as English would have them.
fn plain_english(scene: &Scene) -> Option<Habit> {
    let Scene { found, keyword, .. } = *scene;
    let kind = scene.mistake.kind;
    let last = forms::words(scene.before).last().unwrap_or_default();
    let follows_word =
        kind == LeftOver && !last.is_empty() && scene.before.trim_end().ends_with(last);
    let follows_name = follows_word
        && matches!(keyword, "tile" | "piece" | "pieces")
        && forms::words(scene.before).count() == 2;
    let is_name = found.starts_with(char::is_alphabetic) && scene.after.contains('\'');
    let (message, help) = match (last, found) {
        _ if follows_name && (found == "-" || is_name) => {
            ("a name is one word", "join its parts with `_`, as in `ice_block`")
        }
        ("every" | "each" | "no" | "some", _) if follows_word => (
            "the words for how many are `all` and `any`",
            "write `all box on goal`, `box on goal` for at least one, or `not box on goal` for none",
        ),
        ("by" | "to" | "toward" | "towards", _)
            if follows_word && matches!(keyword, "step" | "slide") =>
        {
            (
                "the vector comes straight after the piece",
                "write it like this: step hero d; to go to a cell, write `put hero at CELL`",
            )
        }
        ("pushing", _) if follows_word && keyword == "step" => (
            "`step` needs a piece and a vector before `pushing`",
            "write it like this: step hero d pushing box",
        ),
        (_, "," | ")")
            if kind == Missing(Rule::no_in, Rule::selection) && scene.before.contains(" in ") =>
        {
            (
                "each argument of a move needs a list of its own",
                "write `NAME in LIST`; a list that is spelt out goes in square brackets, as in `d in [up, left]`",
            )
        }
        (_, "solid" | "ghost" | "shaped") if kind == NotADeclaration => (
            "this word comes after the glyphs",
            "write `tile wall '#' solid`, or `piece spook 'g' ghost`",
        ),
        _ if kind == NotADeclaration
            && scene.follows_semicolon
            && !scene.after.contains(['\'', '=', '{']) =>
        {
            (
                "`;` does not start a comment",
                "a comment starts with `//`; `;` separates two declarations",
            )
        }
        _ => return None,
    };
    Some((found.len(), message, help.to_owned()))
}
