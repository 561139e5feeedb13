//! Syntax errors as data, and the search for them in a match.

use super::MAX_NESTING;
use super::parts::{Pair, Rule, span_of};
use crate::diagnostic::Span;

#[derive(Debug)]
pub struct Mistake {
    pub(super) kind: MistakeKind,
    pub span: Span,
    /// Where the innermost declaration or statement around it starts.
    pub(super) form: usize,
    /// Where the innermost construct around it starts, such as the bracket that was not closed.
    pub(super) opener: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum MistakeKind {
    NotText,
    TooLarge,
    TooDeep,
    /// The grammar's rule for an absent part, and the rule that it is absent from.
    Missing(Rule, Rule),
    NotADeclaration,
    NotAStatement,
    /// More follows a whole declaration or statement.
    LeftOver,
    StrayBrace,
    ChainedComparison,
    HugeNumber,
    BadEscape,
    BareBrace,
    CrowdedQuotes,
}

impl Mistake {
    pub(super) fn new(kind: MistakeKind, span: Span) -> Self {
        Self { kind, span, form: span.start, opener: span.start }
    }

    /// The first mistake in a declaration or statement that lies at this depth. The lines of its
    /// blocks are not searched: each is a statement with mistakes of its own.
    pub(super) fn first_in(item: &Pair, depth: usize) -> Option<Self> {
        search(item, item.as_span().start(), depth)
    }
}

fn search(parent: &Pair, form: usize, mut depth: usize) -> Option<Mistake> {
    let opener = parent.as_span().start();
    for (place, pair) in parent.clone().into_inner().enumerate() {
        let rule = pair.as_rule();
        // Each suffix wraps all that came before it.
        depth += usize::from(matches!(rule, Rule::property | Rule::index | Rule::extent));
        let depth = depth + usize::from(nests(rule));
        let kind = match rule {
            _ if depth > MAX_NESTING => MistakeKind::TooDeep,
            Rule::line => continue,
            Rule::junk if place > 0 => MistakeKind::LeftOver,
            Rule::junk if parent.as_rule() == Rule::entry => MistakeKind::NotADeclaration,
            Rule::junk => MistakeKind::NotAStatement,
            Rule::stray_brace => MistakeKind::StrayBrace,
            Rule::chained => MistakeKind::ChainedComparison,
            Rule::bad_escape => MistakeKind::BadEscape,
            Rule::bare_brace => MistakeKind::BareBrace,
            Rule::crowded_quotes => MistakeKind::CrowdedQuotes,
            Rule::number if pair.as_str().parse::<i64>().is_err() => MistakeKind::HugeNumber,
            Rule::no_brace if parent.as_rule() == Rule::block => {
                let opener = unclosed_within(parent).unwrap_or(opener);
                let kind = MistakeKind::Missing(rule, Rule::block);
                return Some(Mistake { kind, span: span_of(&pair), form, opener });
            }
            _ if super::wording::wanted(rule).is_some() => {
                MistakeKind::Missing(rule, parent.as_rule())
            }
            _ => {
                let is_form = rule == Rule::action && !pair.as_str().is_empty();
                let form = if is_form { pair.as_span().start() } else { form };
                match search(&pair, form, depth) {
                    Some(mistake) => return Some(mistake),
                    None => continue,
                }
            }
        };
        return Some(Mistake { kind, span: span_of(&pair), form, opener });
    }
    None
}

fn nests(rule: Rule) -> bool {
    use Rule::*;
    matches!(rule, expr | negation | negative | all_on | selection | action | block | record)
}

/// Where an inner block opens that took this one's `}`, judging by the indent of that `}`.
fn unclosed_within(block: &Pair) -> Option<usize> {
    let text = block.get_input();
    let took_another = |line: &Pair| {
        let (start, end) = (line.as_span().start(), span_of(line).end);
        let closing = text[..end].ends_with('}').then(|| indent_at(text, end - 1)).flatten();
        closing.is_some() && closing < indent_at(text, start)
    };
    let lines = block.clone().into_inner().flatten().filter(|pair| pair.as_rule() == Rule::line);
    let line = lines.filter(took_another).min_by_key(|line| line.as_span().end())?;
    let blocks = line.into_inner().flatten().filter(|pair| pair.as_rule() == Rule::block);
    blocks.max_by_key(|block| block.as_span().end()).map(|block| block.as_span().start())
}

/// How many blanks come before this place, if nothing else on its line does.
pub(super) fn indent_at(text: &str, offset: usize) -> Option<usize> {
    let before = text[..offset].trim_end_matches([' ', '\t']);
    (before.is_empty() || before.ends_with('\n')).then_some(offset - before.len())
}
