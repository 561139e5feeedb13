//! The one layout: what stands between each two tokens.
//!
//! The author chooses where lines break, and whether a block is on one line. All else follows.

use std::fmt;
use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use crate::syntax::tokens::{Kind, Opens, Rule, Token};

const INDENT: usize = 4;
const SPACES_BEFORE_COMMENT: usize = 2;

#[derive(Clone, Copy, Default)]
pub struct Gap {
    breaks: usize,
    has_semicolon: bool,
    spaces: usize,
}

/// The gap before each token, and the one at the end. The text has no syntax error.
pub fn gaps(text: &str, tokens: &[Token]) -> Vec<Gap> {
    let mut layout = Layout { text, tokens, gaps: vec![Gap::default(); tokens.len()] };
    let tall = layout.tall_braces();
    for at in 1..tokens.len() {
        layout.gaps[at] = layout.gap(at, &tall);
    }
    layout.indent();
    layout.align();
    layout.gaps.push(Gap { breaks: tokens.len().min(1), ..Gap::default() });
    layout.gaps
}

struct Layout<'a> {
    text: &'a str,
    tokens: &'a [Token],
    gaps: Vec<Gap>,
}

/// A bracket that is open, or the file.
struct Frame {
    /// Whether it holds statements or declarations.
    has_items: bool,
    /// The indents of its closing bracket, of what it holds, and of the latest item.
    outer: usize,
    inner: usize,
    item: usize,
}

impl Layout<'_> {
    fn spelling(&self, at: usize) -> &str {
        self.tokens[at].span.of(self.text)
    }

    fn written_gap(&self, at: usize) -> &str {
        &self.text[self.tokens[at - 1].span.end..self.tokens[at].span.start]
    }

    /// For each token, whether it is one of a pair of braces with something on several lines between.
    fn tall_braces(&self) -> Vec<bool> {
        let (mut tall, mut open, mut last_break) = (vec![false; self.tokens.len()], Vec::new(), 0);
        for at in 0..self.tokens.len() {
            if at > 0 && (self.written_gap(at).contains('\n') || self.spelling(at).contains('\n')) {
                last_break = at;
            }
            match self.spelling(at) {
                "{" => open.push(at),
                "}" => {
                    let opening = open.pop().unwrap_or(at);
                    let is_tall = last_break > opening && at > opening + 1;
                    (tall[opening], tall[at]) = (is_tall, is_tall);
                }
                _ => {}
            }
        }
        tall
    }

    fn gap(&self, at: usize, tall: &[bool]) -> Gap {
        let (left, right, written) =
            (self.spelling(at - 1), self.spelling(at), self.written_gap(at));
        let written_breaks = written.matches('\n').count().min(2);
        let is_comment = |at: usize| self.tokens[at].kind == Kind::Comment;
        let breaks = match (left, right) {
            _ if is_comment(at) && written_breaks == 0 => {
                return Gap { spaces: SPACES_BEFORE_COMMENT, ..Gap::default() };
            }
            ("{", _) => usize::from(tall[at - 1]),
            (_, "}") => usize::from(tall[at]),
            (_, "{") if !is_comment(at - 1) => 0,
            ("}", "else") if tall[at - 1] && self.tokens[at].opens < Opens::Statement => 0,
            _ => written_breaks,
        };
        let has_semicolon = breaks == 0 && written.contains(';') && left != "{" && right != "}";
        Gap { breaks, has_semicolon, spaces: usize::from(has_semicolon || !self.is_joined(at)) }
    }

    /// Whether no space comes before a token.
    fn is_joined(&self, at: usize) -> bool {
        let (before, token) = (self.tokens[at - 1], self.tokens[at]);
        match (self.spelling(at - 1), self.spelling(at)) {
            ("{", "}") => true,
            ("(" | "[" | "." | "..", _) | (_, ")" | "]" | "," | ":" | "." | "..") => true,
            // A sign that touched a number would become part of it.
            ("-", _) if token.kind == Kind::Number && !self.spelling(at).starts_with('-') => false,
            ("-" | "~" | "!", _) if before.opens > Opens::Nothing => true,
            (_, "(" | "[") => {
                let is_applied = matches!(before.kind, Kind::Name | Kind::Keyword | Kind::Close);
                is_applied
                    && token.opens < Opens::Operand
                    && !matches!(token.parent, Rule::settings | Rule::record)
            }
            _ => false,
        }
    }

    fn indent(&mut self) {
        let mut frames = vec![Frame { has_items: true, outer: 0, inner: 0, item: 0 }];
        let (mut line, mut comments) = (0, Vec::new());
        for (at, token) in self.tokens.iter().enumerate() {
            let (starts_line, innermost) = (self.gaps[at].breaks > 0, frames.len() - 1);
            if token.kind == Kind::Comment {
                self.gaps[at].spaces = if starts_line { 0 } else { self.gaps[at].spaces };
                comments.extend(starts_line.then_some(at));
                continue;
            }
            let (frame, spelling) = (&mut frames[innermost], token.span.of(self.text));
            if starts_line {
                line = match spelling {
                    _ if token.kind == Kind::Close => frame.outer,
                    _ if token.opens >= Opens::Statement || !frame.has_items => frame.inner,
                    "else" if matches!(token.parent, Rule::branch | Rule::attempt) => frame.item,
                    "{" => frame.item,
                    _ => frame.item + INDENT,
                };
                self.gaps[at].spaces = line;
            }
            // A comment goes with the line below it, unless that closes a bracket.
            let indent = if token.kind == Kind::Close { frame.inner } else { line };
            comments.drain(..).for_each(|comment| self.gaps[comment].spaces = indent);
            if token.opens >= Opens::Statement {
                frame.item = line;
            }
            if token.kind == Kind::Open {
                let outer = if spelling == "{" && frame.has_items { frame.item } else { line };
                let inner = outer + INDENT;
                frames.push(Frame {
                    has_items: token.parent == Rule::block,
                    outer,
                    inner,
                    item: inner,
                });
            } else if token.kind == Kind::Close && innermost > 0 {
                frames.pop();
            }
        }
    }

    /// Lines up the parts of like declarations on lines that follow each other, and then comments.
    fn align(&mut self) {
        let starts: Vec<_> =
            (0..self.tokens.len()).filter(|&at| at == 0 || self.gaps[at].breaks > 0).collect();
        let ends = starts.iter().copied().skip(1).chain([self.tokens.len()]);
        let lines: Vec<_> = starts.iter().zip(ends).map(|(&start, end)| start..end).collect();
        for column in 0..2 {
            self.align_by(&lines, |layout, line| layout.tab_stop(line, column));
        }
        self.align_by(&lines, |layout, line| {
            let is_trailing = line.len() > 1 && layout.tokens[line.end - 1].kind == Kind::Comment;
            is_trailing.then_some((Rule::comment, Some(line.end - 1)))
        });
    }

    /// For a line that is a declaration of a sort that is lined up: that sort, and its token in a column.
    fn tab_stop(&self, line: &Range<usize>, column: usize) -> Option<(Rule, Option<usize>)> {
        let first = self.tokens[line.start];
        let mut code = line.clone().filter(|&at| self.tokens[at].kind != Kind::Comment);
        let count = code.clone().filter(|&at| self.tokens[at].opens == Opens::Declaration).count();
        let stop = match first.parent {
            _ if first.opens != Opens::Declaration || count > 1 => return None,
            Rule::tile | Rule::piece => code.nth(column + 1),
            Rule::glyph => code.nth(2),
            Rule::reaction if self.spelling(code.next_back()?) == "}" => {
                code.find(|&at| self.spelling(at) == "{")
            }
            _ => return None,
        };
        Some((first.parent, stop))
    }

    fn align_by(
        &mut self,
        lines: &[Range<usize>],
        stop: impl Fn(&Self, &Range<usize>) -> Option<(Rule, Option<usize>)>,
    ) {
        let stops: Vec<_> = lines
            .iter()
            .map(|line| (line.start, self.gaps[line.start].breaks, stop(self, line)))
            .collect();
        let sort = |stop: Option<(Rule, _)>| stop.map(|(sort, _)| sort);
        for run in stops.chunk_by(|above, below| below.1 == 1 && sort(above.2) == sort(below.2)) {
            let columns = run
                .iter()
                .filter_map(|&(start, _, stop)| stop?.1.map(|at| (at, self.column(start, at))));
            let columns: Vec<_> = columns.collect();
            let widest = columns.iter().map(|&(_, column)| column).max().unwrap_or(0);
            columns.into_iter().for_each(|(at, column)| self.gaps[at].spaces += widest - column);
        }
    }

    /// Where a token stands in the line that begins with another.
    fn column(&self, first: usize, at: usize) -> usize {
        let after = |column: usize, at: usize| match self.spelling(at).rsplit_once('\n') {
            Some((_, last_line)) => last_line.width(),
            None => column + self.gaps[at].width() + self.spelling(at).width(),
        };
        (first..at).fold(0, after) + self.gaps[at].width()
    }
}

impl Gap {
    fn width(self) -> usize {
        usize::from(self.has_semicolon) + self.spaces
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let semicolon = if self.has_semicolon { ";" } else { "" };
        write!(f, "{semicolon}{}{}", "\n".repeat(self.breaks), " ".repeat(self.spaces))
    }
}
