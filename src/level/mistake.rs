//! What can be wrong with a level, and how each is worded.

use std::sync::Arc;

use super::judge::MAX_MEMBERS;
use super::judge::json::Misfit;
use super::legend::Legend;
use super::run_lengths::RunLengthError;
use super::{MAX_AREA, MAX_LEVEL_TEXT, MAX_SIDE};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::geometry::MAX_LAYERS;
use crate::ir::{InputItem, KindId, ParamId, Rules, Symbol};

/// Its spans lie in the text that is being read. A `header` stands for the whole level.
#[derive(Debug)]
pub enum Mistake {
    Unreadable { problem: Unreadable, line: usize },

    UnknownGlyph { cell: Span },
    RowLength { row: Span, found: usize, wanted: usize, model: Option<Span>, header: Span },
    RowCount { last: Span, found: usize, wanted: usize, header: Span },
    Side { header: Span, length: i64 },
    Size { header: Span, rows: usize, cols: usize },
    OffLattice { cell: Span, first: Span },
    UnevenLayers { row: Span },
    EmptyGoal { header: Span },
    UnusedGoal { header: Span },
    LayerCount { header: Span },
    TooManyRows { header: Span },
    ThinWall { at: Span, part: WallPart },
    ThinWallsUnclosed { last: Span },
    SecondPiece { kind: KindId, first: Span, second: Span },
    MissingPiece { kind: KindId, header: Span },

    NoDeclaredLevels,
    NoPicture { header: Span },
    BoardWithoutTiles { header: Span },
    LeftOfQuotes { row: Span, closing: Span },

    FileWithoutTiles { at: Span },
    NoLevels { at: Span },
    JudgeInput { header: Span },
    RowOrTitle { line: Span },
    RunLength { at: Span, error: RunLengthError },
    LineLength { line: Span, found: usize },
    LongRow { line: Span, found: usize },
    SkippedText { line: Span },
    CommentedPicture { opening: Span, row: Span },
    Xml { at: Span, error: roxmltree::Error },
    RowOutsideLevel { row: Span },
    LevelWithoutRows { header: Span },

    NoCases,
    LevelFile { word: Span, item: Item },
    NotANumber { word: Span, item: Item },
    NegativeCount { at: Span },
    Unexpected { at: Span, wanted: String },
    Length { at: Span, item: Item, count: i64 },
    TooManyMembers { header: Span },
    NotJson { at: Span, item: Item, error: serde_json::Error },
    Misfit { at: Span, item: Item, misfit: Misfit },
    EndsEarly { last: Span, item: Item },
    ExtraRow { row: Span },
    ExtraCase { at: Span, promised: usize },
    MissingCase { last: Span, found: usize, promised: usize },
    SizeAfterGrid { at: Span, rows: usize, cols: usize },
    GridSize { fault: Diagnostic, header: Span },
    InputWithoutBoard,
}

/// Why no more text can be had from a file.
#[derive(Debug)]
pub enum Unreadable {
    Io(std::io::Error),
    NotText,
    TooLong,
}

/// What belongs at some place in a picture with thin walls.
#[derive(Clone, Copy, Debug)]
pub enum WallPart {
    Corner,
    Across,
    Upright,
    Cell,
    Nothing,
}

/// What belongs at some place in a judge's input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Item {
    Count,
    Rows,
    Cols,
    Size,
    Layers,
    Length,
    Goal,
    Param(ParamId),
    Word,
    Grid,
}

impl Mistake {
    /// A mistake in a picture, with each of its places moved.
    pub fn with_spans(mut self, moved: impl Fn(Span) -> Span) -> Self {
        let spans = match &mut self {
            Self::UnknownGlyph { cell: at }
            | Self::Size { header: at, .. }
            | Self::ThinWall { at, .. }
            | Self::ThinWallsUnclosed { last: at }
            | Self::MissingPiece { header: at, .. } => vec![at],
            Self::RowLength { row, model, header, .. } => {
                [row, header].into_iter().chain(model).collect()
            }
            Self::RowCount { last, header, .. } => vec![last, header],
            Self::SecondPiece { first, second, .. } | Self::OffLattice { first, cell: second } => {
                vec![first, second]
            }
            other => unreachable!("reading a picture never gives {other:?}"),
        };
        spans.into_iter().for_each(|span| *span = moved(*span));
        self
    }

    pub fn report(self, legend: &Legend, source: &Arc<Source>) -> Diagnostic {
        let Legend { rules, spec, .. } = *legend;
        let file = &source.files[0];
        let error = |message: &str, span: Span, label: &str| {
            Diagnostic::error(message).with_label(source, span, label)
        };
        let of_judge = |message: &str, span: Span, label: &str| {
            error(message, span, label).with_help(format!("the spec says `{}`", format(legend)))
        };
        match self {
            Self::Unreadable { problem, line } => problem.report(&file.name, line),

            Self::OffLattice { cell, first } => error(
                "this is drawn between two hexagons",
                cell,
                "here",
            )
            .with_label(source, first, "this is on one")
            .with_help(
                "hexagons are two columns apart, and each row is shifted by one against the last",
            ),
            Self::EmptyGoal { header } => error("this goal has no picture", header, "here")
                .with_help("draw it like a level, with `?` where anything will do"),
            Self::UnusedGoal { header } => {
                error("this level has a goal, but no rule looks at it", header, "here")
                    .with_help("write `win when matches goal`")
            }
            Self::UnevenLayers { row } => {
                error("the layers differ in their number of rows", row, "here")
                    .with_help("draw layers side by side, with `|` between them in every row")
            }
            Self::LayerCount { header } => {
                error(&format!("a board has 1 to {MAX_LAYERS} layers"), header, "this level")
            }

            Self::UnknownGlyph { .. } if source.text.contains("\0\0") => {
                Unreadable::NotText.report(&file.name, file.first_line)
            }
            Self::UnknownGlyph { cell } => {
                let drawn = cell.of(&source.text);
                error(&format!("{} is not a glyph of this puzzle", quote(drawn)), cell, "this cell")
                    .with_help(glyph_help(legend, drawn))
            }
            Self::RowLength { row, found, wanted, model, header } => {
                let cells = count(found, "cell");
                let label = if found < wanted { "too short" } else { "too long" };
                let (others, reason, says) = match model {
                    Some(model) => ("the other rows have", model, count(wanted, "cell")),
                    None => ("it should have", header, format!("sets {}", count(wanted, "column"))),
                };
                let report =
                    error(&format!("this row has {cells}, but {others} {wanted}"), row, label);
                if reason.end == row.end { report } else { report.with_label(source, reason, says) }
            }
            Self::RowCount { last, found, wanted, header } => {
                let rows = count(found, "row");
                let message = format!("this board has {rows}, but it should have {wanted}");
                let says = format!("sets {}", count(wanted, "row"));
                error(&message, last, "its last row").with_label(source, header, says)
            }
            Self::Side { header, length } => {
                error(&format!("a board cannot have a side of {length}"), header, "this level")
                    .with_help(size_limits())
            }
            Self::Size { header, rows, cols } => {
                error(&format!("a board cannot be {rows} by {cols}"), header, "this level")
                    .with_help(size_limits())
            }
            Self::TooManyRows { header } => {
                error("this board has too many rows", header, "this level").with_help(size_limits())
            }
            Self::ThinWall { at, part } => {
                let wanted = match part {
                    WallPart::Corner => "`+` for a corner",
                    WallPart::Across => "`-` for a wall, or a space",
                    WallPart::Upright => "`|` for a wall, or a space",
                    WallPart::Cell => "the glyph of a cell",
                    WallPart::Nothing => "the end of the line",
                };
                let found = match at.of(&source.text) {
                    "" => "the line ends".to_owned(),
                    mark => format!("found {}", quote(mark)),
                };
                error(&format!("expected {wanted}, but {found}"), at, "here").with_help(THIN_WALLS)
            }
            Self::ThinWallsUnclosed { last } => {
                error("this picture stops before its bottom line of corners", last, "its last line")
                    .with_help(THIN_WALLS)
            }
            Self::SecondPiece { kind, first, second } => {
                let name = &rules.kinds[kind.0].name;
                error(&format!("this level has more than one `{name}`"), second, "a second one")
                    .with_label(source, first, "the first")
                    .with_help(format!(
                        "a `piece` is drawn once; `pieces {name}` allows any number"
                    ))
            }
            Self::MissingPiece { kind, header } => {
                let name = &rules.kinds[kind.0].name;
                let glyph = rules.kinds[kind.0].first_glyph.map(|glyph| rules.glyphs[glyph].symbol);
                let draw = glyph.map_or("give it a glyph".into(), |g| format!("draw one `{g}`"));
                error(&format!("this level has no `{name}`"), header, "this level")
                    .with_label(spec, rules.kinds[kind.0].span, "every level has exactly one")
                    .with_help(format!("{draw}, or place it in the spec with `at cell(ROW, COL)`"))
            }

            Self::NoDeclaredLevels => {
                let text = file.span.of(&source.text).trim_end();
                let start = text.rfind('\n').map_or(0, |newline| newline + 1);
                Diagnostic::warning("the spec has no levels")
                    .with_label(source, Span { start, end: text.len() }, "the spec ends here")
                    .with_help(
                        "add `level \"\"\"`, the rows of a picture and `\"\"\"` (just `level` where \
                         there is no board);\nor bring levels with `--levels FILE` or `--judge`",
                    )
            }
            Self::NoPicture { header } => error("this level has no board", header, "this level")
                .with_help(
                    "draw it between two lines of `\"\"\"`, or write `(rows = 8, cols = 8)` for a \
                     blank one",
                ),
            Self::BoardWithoutTiles { header } => {
                error("this level has a board, but the puzzle has no tiles", header, "this level")
                    .with_help("declare the ground first, as in `tile floor '.'`")
            }
            Self::LeftOfQuotes { row, closing } => {
                error("this row lacks the indent of the closing `\"\"\"`", row, "this row")
                    .with_label(source, closing, "this indent is taken off every row")
                    .with_help(
                        "space is a glyph here, so begin each row with the same spaces or tabs",
                    )
            }

            Self::FileWithoutTiles { at } => {
                error("a level file holds pictures, but this puzzle has no board", at, "this file")
                    .with_help(match rules.input {
                        Some(_) => format!("add `--judge` to read cases as `{}`", format(legend)),
                        None => "write levels in the spec, or give it an `input` line".into(),
                    })
            }
            Self::NoLevels { at } => error("this file holds no levels", at, "no picture follows")
                .with_help(format!("a level is drawn with the glyphs {}", glyphs(rules))),
            Self::JudgeInput { header } => {
                let label = format!("this fits `{}`", format(legend));
                error("this is a judge's input, not a level file", header, &label)
                    .with_help("add `--judge`; or, if this line is a title, put `Title:` before it")
            }
            Self::RowOrTitle { line } => {
                let label = "it is shaped like a row, but is not drawn with glyphs";
                error("this line could be a row or a title", line, label).with_help(format!(
                    "put `Title:` before a title; the glyphs are {}",
                    glyphs(rules)
                ))
            }
            Self::RunLength { at, error: RunLengthError::TooLong(_) } => {
                error("these run lengths make the board too large", at, "it passes the limit here")
                    .with_help(size_limits())
            }
            Self::RunLength { at, error: RunLengthError::Bracket(_) } => {
                error("this bracket has no partner", at, "here").with_help(RUN_LENGTHS)
            }
            Self::RunLength { at, error: RunLengthError::Count(_) } => {
                error("this number is not a glyph, and repeats nothing", at, "here")
                    .with_help(format!("{RUN_LENGTHS};\nthe glyphs are {}", glyphs(rules)))
            }
            Self::LineLength { line, found } => {
                let message =
                    format!("cannot tell the board in this line of {}", count(found, "cell"));
                error(&message, line, "this level").with_help(one_line_sizes(rules))
            }
            Self::LongRow { line, found } => {
                Diagnostic::warning(format!("this level is read as one row of {found} cells"))
                    .with_label(source, line, "if it has more rows, give each a line")
                    .with_help(one_line_sizes(rules))
            }
            Self::SkippedText { line } => Diagnostic::warning(
                "this text might be a level, but is not read as one",
            )
            .with_label(source, line, "taken for a title or a note")
            .with_help(format!(
                "a level stands alone on its lines, and is drawn with {};\nput `;` before a note",
                glyphs(rules)
            )),
            Self::CommentedPicture { opening, row } => {
                Diagnostic::warning("this picture is inside a comment, and is not read")
                    .with_label(source, row, "this might be a level")
                    .with_label(source, opening, "the comment opens here")
                    .with_help("if it is a level, put `Comment-End:` before it")
            }
            Self::Xml { at, error: problem } => {
                error(&format!("this collection's XML cannot be read: {problem}"), at, "here")
            }
            Self::RowOutsideLevel { row } => {
                error("this row belongs to no level", row, "it is not inside a `<Level>`")
            }
            Self::LevelWithoutRows { header } => {
                error("this level has no rows", header, "this level")
                    .with_help("write each row as `<L>…</L>`")
            }

            Self::NoCases => {
                of_judge("the input is empty", Span::default(), "a case should be here")
            }
            Self::LevelFile { word, item } => {
                let label = format!("expected {}", item.name(rules));
                error("this looks like a level file, not a judge's input", word, &label).with_help(
                    format!(
                        "read a level file with `--levels` and without `--judge`; for a judge, the \
                         spec says `{}`",
                        format(legend)
                    ),
                )
            }
            Self::NotANumber { word, item } => {
                let (wanted, found) = (item.name(rules), quote(word.of(&source.text)));
                let is_long = word.of(&source.text).bytes().all(|byte| byte.is_ascii_digit());
                let label = if is_long { "too large" } else { "not a whole number" };
                let message = format!("expected {wanted}, but found {found}");
                match word.of(&source.text).starts_with(['[', '"']) {
                    true => error(&message, word, "this looks like JSON").with_help(format!(
                        "`input json …` reads JSON, but the spec says `{}`",
                        format(legend)
                    )),
                    false => of_judge(&message, word, label),
                }
            }
            Self::Unexpected { at, wanted } => {
                let found = match at.of(&source.text) {
                    "" => "nothing follows".to_owned(),
                    word => format!("found {}", quote(word)),
                };
                of_judge(&format!("expected {wanted}, but {found}"), at, "here")
            }
            Self::Length { at, item, count } => {
                let label = format!("a list has 0 to {MAX_MEMBERS}");
                of_judge(&format!("{} cannot have {count} members", item.name(rules)), at, &label)
            }
            Self::TooManyMembers { header } => {
                let message =
                    format!("the lists of this case pass the limit of {MAX_MEMBERS} members");
                of_judge(&message, header, "this case")
            }
            Self::NotJson { at, item, error } => {
                let problem = error.to_string();
                let label = problem.split(" at line ").next().unwrap_or_default();
                of_judge(&format!("expected {} as JSON", item.name(rules)), at, label)
            }
            Self::Misfit { at, item, misfit } => of_judge(&misfit.message(), at, &item.name(rules)),
            Self::NegativeCount { at } => of_judge("the number of cases is negative", at, "here"),
            Self::EndsEarly { last, item } => {
                let message = format!("the input ends before {}", item.name(rules));
                of_judge(&message, last, "more should follow")
            }
            Self::ExtraRow { row } => {
                of_judge("this case has too many rows", row, "its grid is complete without this")
            }
            Self::ExtraCase { at, promised } => {
                let message = format!("the input goes on after its {}", count(promised, "case"));
                Diagnostic::warning(message)
                    .with_label(source, at, "this, and all after it, is not read")
                    .with_help("if these are cases too, correct the number that opens the input")
            }
            Self::MissingCase { last, found, promised } => {
                let cases = count(promised, "case");
                of_judge(
                    &format!("the input promises {cases}, but has {found}"),
                    last,
                    "it ends here",
                )
            }
            Self::SizeAfterGrid { at, rows, cols } => {
                of_judge(&format!("the grid above is {rows} by {cols}"), at, "this says otherwise")
            }
            Self::GridSize { fault, header } => fault.with_label(source, header, "in this case"),
            Self::InputWithoutBoard => {
                let span = rules.input.as_ref().map(|input| input.span).unwrap_or_default();
                Diagnostic::error("this format gives a case no board")
                    .with_label(spec, span, "the format")
                    .with_help("add `grid`, or `rows cols` for a blank board")
            }
        }
    }
}

const THIN_WALLS: &str = "with `board thin walls`, lines such as `+-+ +` take turns with lines such \
                          as `|. .|`, and the first and the last are of corners";

const RUN_LENGTHS: &str = "in run lengths, `3#` is `###`, `2(#-)` is `#-#-`, and `|` ends a row";

fn one_line_sizes(rules: &Rules) -> String {
    let sizes = rules.one_line_sizes.iter().map(|(rows, cols)| format!("{rows} by {cols}"));
    format!("a board on one line is {}", sizes.collect::<Vec<_>>().join(", or "))
}

fn size_limits() -> String {
    format!("each side has 1 to {MAX_SIDE} cells, and the limit on a board's area is {MAX_AREA}")
}

impl Unreadable {
    pub fn report(self, name: &str, line: usize) -> Diagnostic {
        let source = Source::new(name, String::new(), line);
        let report = match self {
            Self::Io(error) => Diagnostic::error(format!("cannot read this file: {error}")),
            Self::NotText => Diagnostic::error("this is not a text file")
                .with_help("save it as plain text, in UTF-8, UTF-16 or Windows-1252"),
            Self::TooLong => Diagnostic::error(format!(
                "the text of one level is past the limit of {} MiB",
                MAX_LEVEL_TEXT >> 20
            )),
        };
        report.with_label(&Arc::new(source), Span::default(), "here")
    }
}

impl Misfit {
    pub fn message(&self) -> String {
        let Self { place, wanted, found } = self;
        let at = if place.is_empty() { "" } else { " at " };
        format!("expected {wanted}{at}{place}, but found {}", quote(found))
    }
}

impl Item {
    pub fn of(item: &InputItem) -> Self {
        match item {
            InputItem::Rows => Self::Rows,
            InputItem::Cols => Self::Cols,
            InputItem::Size => Self::Size,
            InputItem::Layers => Self::Layers,
            InputItem::Grid(_) => Self::Grid,
            InputItem::Goal => Self::Goal,
            other => other.params().first().map_or(Self::Word, |&param| Self::Param(param)),
        }
    }

    pub fn name(self, rules: &Rules) -> String {
        match self {
            Self::Count => "the number of cases".into(),
            Self::Rows => "the number of rows".into(),
            Self::Cols => "the number of columns".into(),
            Self::Size => "the size of the board".into(),
            Self::Param(param) => format!("the value of `{}`", rules.params[param.0].name),
            Self::Word => "a word to skip".into(),
            Self::Grid => "the grid".into(),
            Self::Goal => "the goal".into(),
            Self::Layers => "the number of layers".into(),
            Self::Length => "the length of a list".into(),
        }
    }
}

/// The spec's `input` line.
fn format(legend: &Legend) -> String {
    let span = legend.rules.input.as_ref().map(|input| input.span).unwrap_or_default();
    span.of(&legend.spec.text).split_whitespace().collect::<Vec<_>>().join(" ")
}

fn glyph_help(legend: &Legend, drawn: &str) -> String {
    const LOOK_ALIKES: [&str; 4] = ["0Oo", "1lI|", ".,·", "-–—_"];
    if drawn == "\t" {
        return "space is a glyph here, so a tab could be any number of cells; use spaces".into();
    }
    let cases = [drawn.to_uppercase(), drawn.to_lowercase()];
    let alike = LOOK_ALIKES.into_iter().filter(|group| group.contains(drawn)).flat_map(str::chars);
    let mut guesses = cases.into_iter().chain(alike.map(String::from));
    let glyphs = glyphs(legend.rules);
    match guesses.find(|guess| legend.cell(guess).is_some()) {
        Some(guess) => format!("did you mean `{guess}`? The glyphs are {glyphs}"),
        None => format!("the glyphs are {glyphs}"),
    }
}

/// The spec's glyphs as it might declare them, with runs as ranges.
fn glyphs(rules: &Rules) -> String {
    const MOST: usize = 24;
    let runs = rules.glyphs.chunk_by(|a, b| match (a.symbol, b.symbol) {
        (Symbol::Char(a), Symbol::Char(b)) => a.is_alphanumeric() && a as u32 + 1 == b as u32,
        (Symbol::Number(a), Symbol::Number(b)) => a.checked_add(1) == Some(b),
        _ => false,
    });
    let show = |symbol| match symbol {
        Symbol::Char(character) => format!("{character:?}"),
        Symbol::Number(number) => number.to_string(),
    };
    let mut shown: Vec<_> = (runs.take(MOST + 1))
        .map(|run| match run {
            [first, .., last] => format!("{}..{}", show(first.symbol), show(last.symbol)),
            _ => show(run[0].symbol),
        })
        .collect();
    if let Some(overflow) = shown.get_mut(MOST) {
        *overflow = "…".into();
    }
    if shown.is_empty() { "missing from the spec".into() } else { shown.join(" ") }
}

/// Text from a file as a message shows it: short, and named where it would not be seen.
fn quote(text: &str) -> String {
    const LONGEST: usize = 24;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("`{}…`", &text[..end]),
        None if text == " " => "a space".into(),
        None if text == "\t" => "a tab".into(),
        None => match text.parse::<char>() {
            Ok(c) if !c.is_ascii_graphic() => format!("`{c}` (U+{:04X})", u32::from(c)),
            _ => format!("`{text}`"),
        },
    }
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
