//! A spec as a flat list of tokens, each with its place in the grammar, for tools that keep the text.
//!
//! They are read off the parser's matches, so a new form of the language needs nothing here.

use pest::Token as Edge;

pub use super::forms::{DECLARATIONS, Form, RESERVED, STATEMENTS};
use super::parts::Pair;
pub use super::parts::Rule;
use super::recover::Builder;
use super::{Mistake, Parsed, fold_blank_lines, forms, parse_file, with_parser_stack};
use crate::diagnostic::Span;

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub span: Span,
    pub kind: Kind,
    /// The innermost match that holds more than this token.
    pub parent: Rule,
    /// How many matches lie around it.
    pub depth: usize,
    pub opens: Opens,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Keyword,
    /// A name, or any word in a line that cannot be read.
    Name,
    Number,
    /// A string or a glyph, or part of one.
    Text,
    Picture,
    Comment,
    Open,
    Close,
    Sign,
}

/// The largest thing that begins with a token.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Opens {
    #[default]
    Nothing,
    /// Its parent.
    Part,
    Operand,
    Statement,
    Declaration,
}

/// The tokens of one file, sound or broken. What is inserted in a string has tokens of its own. A
/// file that is refused whole has none.
pub fn tokens(text: &str) -> Vec<Token> {
    with_match(text, |_, root| Ok(Reader::tokens(text, root, true))).unwrap_or_default()
}

/// The tokens of a file with no syntax error. Each string is one token.
pub fn of_sound_file(text: &str) -> Result<Vec<Token>, Vec<Mistake>> {
    with_match(text, |folded, root| {
        match Builder::build(folded, root.clone(), Parsed::default()).mistakes {
            mistakes if mistakes.is_empty() => Ok(Reader::tokens(text, root, false)),
            mistakes => Err(mistakes),
        }
    })
}

fn with_match<T>(
    text: &str,
    work: impl for<'s> FnOnce(&'s str, Pair<'s>) -> Result<T, Vec<Mistake>>,
) -> Result<T, Vec<Mistake>> {
    with_parser_stack(|| {
        let folded = fold_blank_lines(text);
        let root = parse_file(&folded, Span { start: 0, end: text.len() });
        work(
            &folded,
            root.map_err(|(kind, at)| vec![Mistake::new(kind, Span { start: at, end: at })])?,
        )
    })
}

struct Reader<'s> {
    text: &'s str,
    tokens: Vec<Token>,
    /// The matches that are under way.
    rules: Vec<Rule>,
    /// What the next token opens.
    opens: Opens,
}

impl Reader<'_> {
    fn tokens(text: &str, root: Pair, opens_holes: bool) -> Vec<Token> {
        let mut reader =
            Reader { text, tokens: Vec::new(), rules: Vec::new(), opens: Opens::Nothing };
        reader.read(root.tokens(), opens_holes);
        reader.tokens
    }

    fn read<'s>(&mut self, edges: impl Iterator<Item = Edge<'s, Rule>>, opens_holes: bool) {
        let (mut edges, mut done) = (edges.peekable(), 0);
        while let Some(edge) = edges.next() {
            let (Edge::Start { rule, ref pos } | Edge::End { rule, ref pos }) = edge;
            let start = pos.pos();
            self.between(Span { start: done, end: start });
            done = start;
            if matches!(edge, Edge::End { .. }) {
                self.rules.pop();
                continue;
            }
            let is_whole = match (rule, edges.peek()) {
                (Rule::string | Rule::character | Rule::picture, _) => true,
                (Rule::comment | Rule::letters | Rule::skipped, _) => true,
                (Rule::text, _) => !opens_holes,
                (_, Some(Edge::End { pos, .. })) => !self.text[start..pos.pos()]
                    .contains(|c: char| c.is_whitespace() || "([{".contains(c)),
                _ => false,
            };
            if is_whole {
                done = end_of_match(&mut edges);
                self.whole(Span { start, end: done }, rule);
                continue;
            }
            self.rules.push(rule);
            self.opens = self.opens.max(match rule {
                Rule::entry => Opens::Declaration,
                Rule::line => Opens::Statement,
                Rule::postfix | Rule::target => Opens::Operand,
                _ => Opens::Part,
            });
        }
    }

    /// Adds a match that is one token.
    fn whole(&mut self, span: Span, rule: Rule) {
        match rule {
            Rule::comment => {
                comments_in(span, self.text).for_each(|it| self.push(it, Kind::Comment))
            }
            Rule::letters | Rule::escape => self.push(span, Kind::Text),
            _ if span.start == span.end => {}
            _ => self.push(
                span,
                kind_of(span.of(self.text), matches!(rule, Rule::name | Rule::skipped)),
            ),
        }
    }

    /// Adds the brackets and signs that the grammar spells out between matches.
    fn between(&mut self, Span { mut start, end }: Span) {
        let stands_alone = |c: char| "()[]{},;\"".contains(c);
        while let Some(blanks) = self.text[start..end].find(|c: char| !c.is_whitespace()) {
            start += blanks;
            let rest = &self.text[start..end];
            let length = match forms::word_at(rest).len() {
                _ if rest.starts_with(stands_alone) => 1,
                0 => {
                    let ends_sign =
                        |c: char| stands_alone(c) || c.is_whitespace() || c.is_alphanumeric();
                    rest.find(ends_sign).unwrap_or(rest.len()).max(rest.ceil_char_boundary(1))
                }
                word => word,
            };
            self.push(Span { start, end: start + length }, kind_of(&rest[..length], false));
            start += length;
        }
    }

    fn push(&mut self, span: Span, kind: Kind) {
        let opens =
            if kind == Kind::Comment { Opens::Nothing } else { std::mem::take(&mut self.opens) };
        let parent = self.rules.last().copied().unwrap_or(Rule::file);
        self.tokens.push(Token { span, kind, parent, depth: self.rules.len(), opens });
    }
}

/// Passes the rest of a match that has begun, and gives the offset at which it ends.
fn end_of_match<'s>(edges: impl Iterator<Item = Edge<'s, Rule>>) -> usize {
    let mut depth = 0;
    for edge in edges {
        match edge {
            Edge::Start { .. } => depth += 1,
            Edge::End { pos, .. } if depth == 0 => return pos.pos(),
            Edge::End { .. } => depth -= 1,
        }
    }
    unreachable!("every match ends")
}

fn kind_of(text: &str, is_name: bool) -> Kind {
    match text {
        "(" | "[" | "{" => Kind::Open,
        ")" | "]" | "}" => Kind::Close,
        _ if text.starts_with("\"\"\"") => Kind::Picture,
        _ if text.starts_with(['"', '\'']) => Kind::Text,
        _ if text.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit()) => Kind::Number,
        _ if forms::word_at(text).is_empty() => Kind::Sign,
        _ if is_name => Kind::Name,
        _ => Kind::Keyword,
    }
}

/// The parser takes a long run of comments and blank lines for one comment.
pub fn comments_in(run: Span, text: &str) -> impl Iterator<Item = Span> + use<'_> {
    let mut next = run.start;
    run.of(text).split_inclusive('\n').filter_map(move |line| {
        let start = next;
        next += line.len();
        Some(Span { start: start + line.find("//")?, end: start + line.trim_end().len() })
    })
}
