//! The words for the checker's problems.

mod forms;
mod looks;
mod names;
mod types;

use std::sync::Arc;

use super::builtin::{SELECTION, TERMS};
use super::problem::{InputProblem, Limit, Problem, ProblemKind, Thing, Warning};
use super::{MAX_DEPTH, MAX_GLYPHS, MAX_KINDS, MAX_PROBLEMS, MAX_SIZE};
use crate::diagnostic::{Diagnostic, Source, Span, quoted};

/// A message before it is tied to its file.
#[derive(Default)]
struct Words {
    message: String,
    label: String,
    others: Vec<(Span, String)>,
    help: Option<String>,
}

fn say(message: impl Into<String>) -> Words {
    Words { message: message.into(), ..Words::default() }
}

impl Words {
    fn label(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    fn also(mut self, span: Span, label: impl Into<String>) -> Self {
        self.others.push((span, label.into()));
        self
    }

    fn help(self, help: impl Into<String>) -> Self {
        self.maybe_help(Some(help))
    }

    fn maybe_help(self, help: Option<impl Into<String>>) -> Self {
        Self { help: help.map(Into::into), ..self }
    }
}

pub fn more_problems(count: usize, has_errors: bool) -> Diagnostic {
    let message = format!("{} not shown", counted(count, "more problem is", "more problems are"));
    let diagnostic =
        if has_errors { Diagnostic::error(message) } else { Diagnostic::warning(message) };
    diagnostic.with_help(format!("the first {MAX_PROBLEMS} are listed; mend those and run again"))
}

fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

impl Problem<'_> {
    pub fn diagnostic(&self, source: &Arc<Source>) -> Diagnostic {
        let mut words = self.words(&source.text);
        if let Some(call) = self.call {
            words = words.also(call.span, format!("in this use of {}", quoted(call.text)));
        }
        let mut diagnostic = match self.kind {
            ProblemKind::Warning(_) => Diagnostic::warning(words.message),
            _ => Diagnostic::error(words.message),
        };
        // A label around the others would only hide them, and one beside them needs a word.
        let own = match words.label.as_str() {
            "" if words.others.iter().any(|(other, _)| other.start == self.span.start) => None,
            "" if !words.others.is_empty() => Some((self.span, "here".to_owned())),
            _ => Some((self.span, words.label)),
        };
        for (span, label) in own.into_iter().chain(words.others) {
            diagnostic = diagnostic.with_label(source, span, label);
        }
        match words.help {
            Some(help) => diagnostic.with_help(help),
            None => diagnostic,
        }
    }

    fn words(&self, text: &str) -> Words {
        use ProblemKind::*;
        let written = self.span.of(text);
        let this = quoted(written);
        match &self.kind {
            Look(problem) => problem.words(written),
            Warning(warning) => warning.words(&this, text),
            TooMuch(limit) => limit.words(), Misuse(misuse) => misuse.words(&this),
            Input(problem) => problem.words(&this),
            EmptySpec => say("the spec is empty")
                .help("`puzzle-run new NAME` writes a working spec to start from"),

            Unknown { role, lead, again } => {
                let words = names::unknown(written, *role, lead);
                again.iter().fold(words, |words, span| words.also(*span, "also used here"))
            }
            WrongRole { role, found, declared, hides } => {
                names::wrong_role(written, *role, *found, *declared, *hides)
            }
            Twice { name, first } => say(format!("the name {} is given twice", quoted(name)))
                .label("again here")
                .also(*first, "first here")
                .help("rename or remove one of them"),
            OnlyOne { keyword, first } => say(format!("a spec has only one `{keyword}`"))
                .label("a second one")
                .also(*first, "the first")
                .help("remove one of them"),
            NoSuchGlyph => say("this is not a glyph of any tile or piece")
                .label("it draws nothing of its own")
                .help("give the glyph that has another spelling, as in `glyph 'p' = '@'`"),
            ThinWallsOnOneLine => say("a board with thin walls cannot come on one line")
                .label("one line has no place for the walls")
                .help("remove this, or `board thin walls`"),
            EmptySize => say("a board has at least one row and one column").label("this size"),
            AreaTwice { first } => say("two sizes have the same number of cells")
                .label("a line could be this")
                .also(*first, "or this")
                .help("remove one of them"),
            Circular(what) => say(format!("the {what} {this} depends on itself"))
                .label("needed here, within its own declaration"),
            Recursive => say(format!("{this} uses itself"))
                .label("used here, within its own body")
                .help("a rule may if it says how deep, as in `rule push(c) up to 6 { … }`; in a def, use `reach`"),
            RuleNamedLikeStatement => say(format!("a rule cannot be called {this}"))
                .label("this word starts a statement")
                .help("choose another name"),
            BareOutside => say("`outside` is not a list of cells").help(
                "it only follows `on`, as in `hero + d on outside`; no piece ever steps off the board",
            ),
            NotNow { thing, time } => names::not_now(&this, *thing, *time),

            NoBoard => say("this needs a board, but the puzzle has no tiles")
                .help("declare the ground first, as in `tile floor '.'`"),
            MixedGroup { first } => say("a group cannot hold both tiles and pieces")
                .label("this is of the other sort")
                .also(*first, "this decides what the group holds")
                .help("make two groups"),
            GlyphTwice { symbol, first } => say(format!("the glyph `{symbol}` has two meanings"))
                .label("again here")
                .also(*first, "first here")
                .help("choose another glyph; one that draws a piece on a tile is written `glyph '*' = goal + box`"),
            BackwardRange => say("this range of glyphs runs backwards")
                .help("put the lower end first; capitals come before small letters"),
            MixedRange => say("this range has a character at one end and a number at the other")
                .help("write `'1'..'9'` for characters, or `1..9` for numbers"),
            TwoTiles { first } => say("a glyph draws only one tile")
                .label("a second tile")
                .also(*first, "the first")
                .help("each cell has one tile; make one of them a `ghost` piece"),
            TwoSolidPieces { first } => say("these two pieces cannot share a cell")
                .label("this is not a ghost")
                .also(*first, "nor is this")
                .help("pieces block each other unless one is a `ghost`; or make one of them a tile"),
            SingleTwice { first } => say(format!("a level has only one {this}"))
                .label("a second one")
                .also(*first, "the first")
                .help("declare it with `pieces` to allow any number"),
            TileField => say(format!("a tile has no field {this}"))
                .help("only pieces have fields; a tile can be given a `value`"),
            ValueNotConstant => say("a glyph's value must be a plain number")
                .help("for something that depends on the level, give the piece a field"),
            WrongPlacement { single: true } => say("`up to` is only for `pieces`")
                .help("a level has exactly one of a `piece`; write `pieces` to allow more"),
            WrongPlacement { single: false } => say("`at` places only a single `piece`")
                .help("draw them in the level, or `add` them in a `start` block"),
            NeverPlaced => say(format!("nothing puts {this} on the board"))
                .help("give it a glyph, as in `piece hero 'S'`, or a place, as in `piece hero at cell(0, 0)`"),

            StoredPieces => say("pieces cannot be stored, or index a table")
                .help("give the pieces a field instead, or store a cell with `in cells`"),
            SizeForList => say("expected a list, but this is a number")
                .help("list the values, as in `0..9`, which holds both ends"),
            NeedsList { first } => types::needs_list(&this, written, first),
            NeedsFirstValue { kind } => say(format!("the field {this} needs a first value"))
                .help(format!("add `= VALUE`; {} can be drawn or placed without giving it", quoted(kind))),
            FieldNotGiven { field } => say(format!("the field {} is not given", quoted(field.text)))
                .also(field.span, "it has no first value")
                .help(format!("write {}", quoted(&format!("{written}({} = VALUE)", field.text)))),
            NoField { kind, known } => names::no_field(written, *kind, known),
            FieldNotShared { lacking } => say(format!("not every kind here has the field {this}"))
                .also(lacking.span, format!("{} lacks it", quoted(lacking.text)))
                .help("give the field to every kind in the group"),
            FieldTypesDiffer { owners: [(first, one), (second, other)] } => {
                say(format!("the field {this} does not have one type in all these kinds"))
                    .also(first.span, format!("here it is {one}"))
                    .also(second.span, format!("here it is {other}"))
                    .help("give both the same type of list, or rename one")
            }
            IndexCount { name, wanted: 0, .. } => say(format!("{} is not a table", quoted(name.text)))
                .also(name.span, "it holds one value")
                .help("a table is declared like this: var seen[0..5] = false"),
            IndexCount { name, wanted, found } => {
                let wanted_words = counted(*wanted, "index", "indexes");
                let entry = format!("{}{}", name.text, "[…]".repeat(*wanted));
                say(format!("the table {} takes {wanted_words}, not {found}", quoted(name.text)))
                    .also(name.span, "declared here")
                    .help(format!("write {}; a whole table is not a value", quoted(&entry)))
            }
            NotAssignable { property } => say(format!("{this} cannot be assigned")).help(match *property {
                Some("row" | "col" | "cell") => "move a piece with `step hero d` or `put hero at CELL`",
                Some("value") => "change a tile with `set CELL to TILE(VALUE)`",
                _ => "only a var, a table entry or a field can be; change a tile with `set CELL to TILE`",
            }),

            Mismatch { wanted, found } => types::mismatch(written, wanted, found),
            Differ { found, first: (span, sort) } => say(format!("{sort} and {found} do not go together"))
                .label(format!("this is {found}"))
                .also(*span, format!("this is {sort}"))
                .help(types::differ_help(sort, found)),
            WrongSides { operator, sides } => types::wrong_sides(*operator, sides),
            NoProperty { base, known } => types::no_property(written, base, known, text),
            OnlyOneValue { piece } => say(format!("{this} is always the same"))
                .label("this kind of piece has only one value")
                .help(format!("for the value of the tile under it, write `{}.cell.value`", piece.of(text))),
            ListCompared(sort) => say("this list cannot be compared")
                .label(format!("this is {sort}"))
                .help("use `A on B` for a shared cell, `X in LIST` for membership, or `count(LIST)` for a size"),
            TextAsValue => say("this text is not a value")
                .help("a value can be inserted only in a label or an output line"),
            TextAsArgument => say("only plain text can be an argument")
                .help("pass the values, and build the text inside the def"),
            AtNeedsKind => say("only a piece kind, a group or a list of pieces can come before `at`")
                .help("`box at c` lists the boxes on a cell; to test where something is, use `on`"),
            AtList => say("`at` takes one cell, but this is a list")
                .help("to test where a piece is, use `on`, as in `hero on goal`"),

            ArgumentCount { declared, parameters, found } => {
                let names: Vec<_> = parameters.iter().map(|name| name.text).collect();
                let wanted = counted(names.len(), "argument", "arguments");
                say(format!("{} takes {wanted}, not {found}", quoted(declared.text)))
                    .also(declared.span, "declared here")
                    .help(format!("write {}", quoted(&format!("{}({})", declared.text, names.join(", ")))))
            }
            Misused(function) => say(format!("`{}` does not take these arguments", function.name))
                .help(names::usage(function)),
            StrayFor => say("`for` does not belong in this call")
                .help(names::only_taken_by(TERMS)),
            StrayWhere => say("`where` does not belong in this call")
                .help(names::only_taken_by(SELECTION)),
            NestedWas { outer } => say("`was` does not nest")
                .label("this lies within another")
                .also(*outer, "the outer `was`")
                .help("only the position before this move is kept; store anything older in a var"),
            StrayStop => say("`stop` is only for a reaction").help(
                "write it directly in a `when … enters … { }` to end a slide; to refuse a move, use `require`",
            ),
            LimitInMoves { cost } => say("a limit counts cost, and in this puzzle that is not the number of moves")
                .also(*cost, "this makes a cost")
                .help("remove `moves` to limit the cost, or count the moves in a var"),
        }
    }
}

impl Warning {
    fn words(&self, this: &str, text: &str) -> Words {
        let at_end = |message| say(message).label("the spec ends here");
        match self {
            Self::NoMoves => at_end("the puzzle has no moves").help(
                "say what the player may do, as in `move walk(d in orthogonal) { step hero d }`",
            ),
            Self::NoWin => at_end("the puzzle has no `win`, so every level is unsolvable")
                .help("say what wins, as in `win when hero on goal`"),
            Self::Unused(thing) => say(format!("{this} is never used")).label(format!("{thing}")).help(match thing {
                Thing::Rule => "a rule runs only where a block calls it, as in `advance()`",
                Thing::Objective => "nothing adds to it; write `NAME += 1` in a move, or name it after a move",
                Thing::Tile => "no rule names it, so it is like any other ground; add `solid` if it should block",
                Thing::Piece | Thing::Pieces => "no rule names it, so it never moves; to push it, write `step hero d pushing KIND`",
                _ => "use it, or remove it",
            }),
            Self::UnevenPath => say("`{path}` has spaces between its labels in some cases, and none in others")
                .label("they are dropped whenever each label is one character")
                .help(r#"choose with `{path joined " "}` or `{path joined ""}`"#),
            Self::WasOfName => say(format!("{this} is just the value that the name has now"))
                .label("a name keeps the value that it was given")
                .help("put `was` around the expression that reads the var, the field or the board"),
            Self::AnyOn { sides } => {
                let [left, right] = sides.map(|side| side.of(text));
                say(format!("{this} holds as soon as any one of them is there")).help(format!(
                    "for every one, write {}; if one is enough, say so with {}",
                    quoted(&format!("all {left} on {right}")),
                    quoted(&format!("any x in {left}: x on {right}")),
                ))
            }
            Self::SolidGround { piece } => {
                say(format!("drawn pieces stand on {this}, which is solid"))
                    .label("the first tile lies under drawn pieces")
                    .also(*piece, "this leaves a solid cell behind when it moves")
                    .help("declare the floor before it")
            }
        }
    }
}

impl Limit {
    fn words(self) -> Words {
        match self {
            Self::Depth => say("this expression or block is too long or too deep").help(format!(
                "the depth limit is {MAX_DEPTH} levels once defs and rules are inlined, and each `+` or `else if` of a chain is a level;\nuse `sum`, a list or a table in place of a long chain"
            )),
            Self::Size => say("the spec is too large once its defs and rules are inlined").help(format!(
                "the size limit is {MAX_SIZE} expressions and statements; each use of a def or rule is a copy, so name a repeated value with `let` or pass it as an argument"
            )),
            Self::Glyphs => say("there are too many glyphs").help(format!("the limit is {MAX_GLYPHS} glyphs")),
            Self::Kinds => say("there are too many kinds")
                .help(format!("the limit is {MAX_KINDS} kinds of tile and piece in all")),
        }
    }
}

impl InputProblem {
    fn words(&self, this: &str) -> Words {
        match self {
            Self::Empty => say("a case holds nothing").help(
                "after `cases`, list what one case holds, as in `input cases rows cols grid`",
            ),
            Self::NotFirst => say(format!("{this} must come first")).help(match this {
    "`cases`" => "it says that the number of cases opens the input; write `_` for a word to skip",
    _ => "it says that each item is a JSON value, as in `input json grid k`",
}),
Self::NotInJson => say(format!("{this} has no place in JSON input"))
    .help("a JSON value shows its own size; list only params, `_`, and the `grid` or `goal` of a square board"),
Self::BlankText => say("this text has no word in it").help(r#"`[until "\n"]` reads to the end of the line, and `[]` to a blank one"#),
Self::Repeated => say(format!("{this} cannot be repeated")).help("only params, `_` and text can have square brackets"),
Self::Pair => say(format!("{this} holds cells or vectors, which cannot be read"))
    .help("read the numbers into params, and name the cell with `def start = cell(r - 1, c - 1)`"),
Self::Brackets { sort, depth } => {
    say(format!("{this} is {sort}, but is read with {}", counted(*depth, "pair of square brackets", "pairs of square brackets")))
        .help("give it one pair for each level of its default, as in `param edges = [[1, 2]]` with `edges[m][2]`")
}
Self::TooLate { other } => say(format!("{this} comes too late")).also(*other, "this needs it").help("the order is `layers`, `grid`, `goal`"),
            Self::ReadTwice { first } => say(format!("{this} is read twice in one case"))
                .label("again here")
                .also(*first, "first here")
                .help("`size` gives both `rows` and `cols`; write `_` for a word to skip"),
            Self::NotReadYet => {
                say(format!("this size needs {this}, which is not read before it"))
.help("list it earlier in `input`; where each list opens with its own length, write `[_]`")
            }
            Self::NoZeros => say("`until zeros` needs a number before `grid`").help(
                "it ends the input at a case such as `0 0` in `input rows cols grid until zeros`",
            ),
        }
    }
}
