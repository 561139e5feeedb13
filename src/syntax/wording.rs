//! The words for syntax errors.

use std::sync::Arc;

use super::forms::{self, DECLARATIONS, Form, RESERVED, STATEMENTS};
use super::habits;
use super::mistake::{Mistake, MistakeKind};
use super::parts::Rule;
use super::{MAX_NESTING, MAX_RULES_BYTES};
use crate::diagnostic::{Diagnostic, Source, Span, nearest, quoted};

/// What a rule for an absent part stands for. Other rules give `None`.
pub(super) fn wanted(rule: Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::no_answer => "a number or `unsolvable`",
        Rule::no_at => "`at`",
        Rule::no_block => "`{`",
        Rule::no_brace => "`}`",
        Rule::no_bracket => "`]`",
        Rule::no_colon => "`:`",
        Rule::no_comma => "`,`",
        Rule::no_else => "`else`",
        Rule::no_equals => "`=`",
        Rule::no_gone => "`gone`",
        Rule::no_in => "`in`",
        Rule::no_key => "a character, such as `'w'`",
        Rule::no_name => "a name",
        Rule::no_length => "how many go on a line",
        Rule::no_positions => "`reachable`, `best` or `path`",
        Rule::no_number => "a whole number",
        Rule::no_on => "`on`",
        Rule::no_parameters => "`(`",
        Rule::no_paren => "`)`",
        Rule::no_quote => "`\"`",
        Rule::no_quotes => "`\"\"\"`",
        Rule::no_size => "a size, such as `6 by 6`",
        Rule::no_sizes => "`one line as` and a size",
        Rule::no_statement => "a statement",
        Rule::no_string => "text in double quotes",
        Rule::no_symbol => "a glyph",
        Rule::no_then => "`then`",
        Rule::no_board => "`thin walls`, `on one line`, `hex`, `layers`, `wraps`, `goal` or a size",
        Rule::no_about => "`about`",
        Rule::no_for => "`for`",
        Rule::no_sense => "`cw`, `ccw` or `by`",
        Rule::no_spec => "a file in double quotes, or the name of a built-in puzzle",
        Rule::no_to => "`to`",
        Rule::no_trigger => "`enters` or `leaves`",
        Rule::no_turn => "`turn`",
        Rule::no_value => "a value",
        Rule::no_when => "`when`",
        _ => return None,
    })
}

/// A mistake, with the text around it.
pub(super) struct Scene<'a> {
    pub mistake: &'a Mistake,
    source: &'a Arc<Source>,
    /// The text of the declaration or statement up to the mistake.
    pub before: &'a str,
    /// The text from the mistake to the end of its line.
    pub after: &'a str,
    /// The word or sign at the mistake; empty at the end of a line.
    pub found: &'a str,
    /// The word that opens the declaration or statement.
    pub keyword: &'a str,
    /// Whether a `;` on the same line comes just before the declaration or statement.
    pub follows_semicolon: bool,
}

impl Mistake {
    pub fn diagnostic(&self, source: &Arc<Source>) -> Diagnostic {
        let text = &source.text;
        let after = text[self.span.start..].lines().next().unwrap_or_default();
        let found = match forms::word_at(after) {
            _ if after.starts_with("//") => "",
            "" => &after[..after.ceil_char_boundary(1)],
            word => word,
        };
        let before = &text[self.form..self.span.start];
        let keyword = forms::word_at(&text[self.form..]);
        let follows_semicolon = text[..self.form].trim_end_matches(' ').ends_with(';');
        Scene { mistake: self, source, before, after, found, keyword, follows_semicolon }
            .diagnostic()
    }
}

impl Scene<'_> {
    fn diagnostic(&self) -> Diagnostic {
        use MistakeKind::*;
        let whole = |message: &str, label| {
            Diagnostic::error(message).with_label(self.source, self.mistake.span, label)
        };
        match self.mistake.kind {
            NotText => whole("this is not a text file", "a zero byte")
                .with_help("a spec is plain text; `puzzle-run new NAME` writes one to start from"),
            TooLarge => whole("the spec is too large", "the limit is passed here").with_help(
                format!("the limit is {} MiB of text outside pictures", MAX_RULES_BYTES >> 20),
            ),
            TooDeep => self.error("this is nested too deeply", "").with_help(format!(
                "the nesting limit is {MAX_NESTING} levels; name some parts with `def` or `rule`"
            )),
            StrayBrace => whole("this `}` closes nothing", "no `{` is open here")
                .with_help("remove it, or add the `{` that it was meant to close"),
            HugeNumber => whole("this number is too large", "")
                .with_help(format!("numbers go from {} to {}", i64::MIN, i64::MAX)),
            BadEscape => whole("there is no such escape", "")
                .with_help(r#"the escapes are \n \t \\ \" \' and \{; write \\ for a backslash"#),
            BareBrace => whole("no value can be inserted in this text", "").with_help(
                r"write `\{` for a brace; only labels and output lines insert values",
            ),
            CrowdedQuotes => whole("a picture starts on the line after its `\"\"\"`", "")
                .with_help("give each row a line of its own, and the closing `\"\"\"` too"),
            ChainedComparison => habits::recognise(self).unwrap_or_else(|| {
                whole("comparisons do not chain", "a second comparison")
                    .with_help("join two comparisons with `and`, as in `0 < x and x < 9`")
            }),
            Missing(Rule::no_quote, _) => self.unclosed("text", "\"").with_help(
                r#"end it with `"` on the same line; inside it, write `\"` for a quote and `\{` for a brace"#,
            ),
            Missing(Rule::no_quotes, _) => self
                .unclosed("picture", "\"\"\"")
                .with_help("put `\"\"\"` on a line of its own after the last row"),
            Missing(absent, parent) => {
                habits::recognise(self).unwrap_or_else(|| self.missing(absent, parent))
            }
            NotADeclaration => habits::recognise(self).unwrap_or_else(|| self.not_a_declaration()),
            NotAStatement => habits::recognise(self).unwrap_or_else(|| self.not_a_statement()),
            LeftOver => habits::recognise(self).unwrap_or_else(|| self.left_over()),
        }
    }

    /// An error that points at what was found.
    pub fn error(&self, message: impl Into<String>, label: &str) -> Diagnostic {
        self.error_over(self.found.len(), message, label)
    }

    /// An error that points at this many bytes from the mistake on.
    pub fn error_over(&self, length: usize, message: impl Into<String>, label: &str) -> Diagnostic {
        let start = self.mistake.span.start;
        let span = Span { start, end: start + length };
        Diagnostic::error(message).with_label(self.source, span, label)
    }

    fn opener(&self, length: usize) -> Span {
        Span { start: self.mistake.opener, end: self.mistake.opener + length }
    }

    fn unclosed(&self, what: &str, opener: &str) -> Diagnostic {
        Diagnostic::error(format!("this {what} is never closed")).with_label(
            self.source,
            self.opener(opener.len()),
            "it opens here",
        )
    }

    fn found_in_words(&self) -> String {
        match self.found {
            "" => "the end of the line".to_owned(),
            found if found.contains(|c: char| !c.is_ascii() && !c.is_alphanumeric()) => {
                let code = found.chars().next().map_or(0, u32::from);
                format!("{} (U+{code:04X})", quoted(found))
            }
            found => quoted(found),
        }
    }

    fn missing(&self, absent: Rule, parent: Rule) -> Diagnostic {
        let wanted = wanted(absent).unwrap_or_default();
        if absent == Rule::no_name && RESERVED.contains(&self.found) {
            return self
                .error(format!("expected a name, but `{}` is a reserved word", self.found), "")
                .with_help(format!("these cannot be names: {}", RESERVED.join(" ")));
        }
        if (absent, parent) == (Rule::no_brace, Rule::block)
            || (absent == Rule::no_brace && parent != Rule::hole && self.found.is_empty())
        {
            return self.unclosed("`{`", "{").with_help("add a `}` where the block should end");
        }
        let message = format!("expected {wanted}, but found {}", self.found_in_words());
        let mut diagnostic = self.error(message, &format!("expected {wanted}"));
        if matches!(absent, Rule::no_paren | Rule::no_bracket | Rule::no_brace) {
            let opener = &self.source.text[self.mistake.opener..];
            let start = self.mistake.opener + opener.find(['(', '[', '{']).unwrap_or(0);
            let opener = Span { start, end: start + 1 };
            diagnostic = diagnostic.with_label(self.source, opener, "to close this");
        }
        let meant = wanted.split('`').skip(1).step_by(2);
        let help = self.did_you_mean(meant).or_else(|| advice(absent, parent).map(str::to_owned));
        match help.or_else(|| self.example()) {
            Some(help) => diagnostic.with_help(help),
            None => diagnostic,
        }
    }

    fn form(&self) -> Option<&'static Form> {
        forms::declaration(self.keyword).or_else(|| forms::find(STATEMENTS, self.keyword))
    }

    fn example(&self) -> Option<String> {
        let example = self.form()?.example.replace('\n', "\nin full: ");
        Some(format!("it is written like this: {example}"))
    }

    fn did_you_mean(&self, wanted: impl Iterator<Item = &'static str>) -> Option<String> {
        let own = self.form().map_or(&[][..], |form| form.words);
        let infix = ["and", "or", "on", "in", "is", "else", "where"];
        let candidates: Vec<_> = wanted.chain(own.iter().copied()).chain(infix).collect();
        if candidates.contains(&self.found) {
            return None;
        }
        nearest(self.found, candidates).map(|word| format!("did you mean `{word}`?"))
    }

    fn left_over(&self) -> Diagnostic {
        let starts_another = forms::declaration(self.found).is_some()
            || forms::find(STATEMENTS, self.found).is_some();
        let help = if starts_another {
            Some("start a new line here, or put `;` between the two".to_owned())
        } else {
            self.did_you_mean(std::iter::empty()).or_else(|| self.example())
        };
        self.error(format!("{} does not belong here", self.found_in_words()), "")
            .with_help(help.unwrap_or_else(|| "an operator may be missing before it".to_owned()))
    }

    fn not_a_declaration(&self) -> Diagnostic {
        let rest = self.after[self.found.len()..].trim_start();
        let help = if self.found == "let" || (rest.starts_with('=') && !self.found.is_empty()) {
            "name a value with `def NAME = …`, or store one with `var NAME in LIST = …`".to_owned()
        } else if forms::find(STATEMENTS, self.found).is_some() {
            "a statement belongs in the braces of a `move`, `rule`, `when`, `start` or `each turn`"
                .to_owned()
        } else {
            self.other_keyword(DECLARATIONS, "declaration")
        };
        self.error(format!("no declaration starts with {}", self.found_in_words()), "")
            .with_help(help)
    }

    fn not_a_statement(&self) -> Diagnostic {
        let is_alias = STATEMENTS.iter().any(|form| form.aliases.contains(&self.found));
        let help = if self.found == "win" {
            "say what wins outside any braces, with `win when CONDITION`".to_owned()
        } else if !is_alias && forms::declaration(self.found).is_some() {
            "a declaration belongs outside all braces; is a `}` missing above?".to_owned()
        } else {
            self.other_keyword(STATEMENTS, "statement")
        };
        self.error(format!("no statement starts with {}", self.found_in_words()), "")
            .with_help(help)
    }

    /// Help for a line that opens with none of these forms' keywords.
    fn other_keyword(&self, forms: &'static [Form], what: &str) -> String {
        let keywords = || forms.iter().map(|form| form.keyword);
        let alias = forms.iter().find(|form| form.aliases.contains(&self.found));
        let meant = alias.or_else(|| forms::find(forms, nearest(self.found, keywords())?));
        match meant {
            Some(Form { keyword, example, .. }) => {
                let example = example.lines().next().unwrap_or_default();
                format!("did you mean `{keyword}`? It is written like this: {example}")
            }
            None => {
                let keywords = keywords().collect::<Vec<_>>().join(" ");
                let others = if what == "statement" {
                    ";\nor it assigns, as in `fuel = 3`, or runs a rule, as in `advance()`"
                } else {
                    ""
                };
                format!("a {what} starts with one of: {keywords}{others}")
            }
        }
    }
}

/// Help for a part that is absent from an expression or a clause, where an example of the whole
/// declaration or statement would say little.
fn advice(absent: Rule, parent: Rule) -> Option<&'static str> {
    Some(match (absent, parent) {
        (_, Rule::choice | Rule::choice_arm) => "a value is chosen like this: if A then B else C",
        (_, Rule::quantified) => "it is written like this: all b in box: b on goal",
        (_, Rule::all_on) => "write `all box on goal`, or `all b in box: CONDITION`",
        (_, Rule::selection) => "name each member of a list like this: d in orthogonal",
        (_, Rule::is_gone) => {
            "`is` goes only with `gone`; compare with `==`, or test a place with `on`"
        }
        (_, Rule::was) => "it is written like this: was(hero)",
        (_, Rule::property) => "a field or a property follows the dot, as in `hero.row`",
        (_, Rule::hole) => r"`{VALUE}` inserts a value; write `\{` for a brace",
        (_, Rule::fields) => "a field is written like this: lives in 0..3 = 3",
        (_, Rule::given) => "a field is given like this: guard(facing = left)",
        (_, Rule::setting) => {
            "a level sets a param to a plain number, text or list, as in `(lives = 3)`"
        }
        (_, Rule::one_each) => "choose one for each like this: d[g] in orthogonal for g in ghost",
        (_, Rule::over) => "it is written like this: count(hero.cell over reachable within 50)",
        (_, Rule::joined | Rule::per_line) => {
            r#"it is written like this: {path joined " " wrap 10}"#
        }
        (_, Rule::record | Rule::extent) => {
            "lists are read like this: input n m costs[n] (from to)[m]"
        }
        (_, Rule::sized_grid) => "give the rows and the columns, as in `grid(6, 6)`",

        (Rule::no_paren | Rule::no_bracket, _) => {
            "close the bracket, or put `,` or an operator between two values"
        }
        (Rule::no_trigger, _) => {
            "a reaction is written `when hero enters mud { … }`; to test a condition after every move, write `each turn { if … { … } }`"
        }
        (Rule::no_parameters, _) => "a rule with no arguments is written `rule NAME() { … }`",
        _ => return None,
    })
}
