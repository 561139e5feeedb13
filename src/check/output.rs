//! Checks `output`, and the questions that its lines ask about positions.

use super::build::written;
use super::checker::Checker;
use super::function::Call;
use super::problem::{Misuse, ProblemKind, Sort};
use super::scope::{Context, Frame, Time};
use super::value::{Value, covered, list_of};
use super::{Checked, Reported};
use crate::diagnostic::Span;
use crate::ir::{Expr, Fold, Joined, Line, Output, ParamId, Positions, Question, Text, Type};
use crate::syntax::ast::{self, DeclKind};

/// The output line that is being checked.
pub struct OpenLine {
    pub line: Line,
    pub is_solved: bool,
}

impl<'a> Checker<'a> {
    pub fn output(
        &mut self,
        solved: &'a ast::Expr<'a>,
        unsolved: Option<&'a ast::Expr<'a>>,
        between: &str,
    ) -> Checked<Output> {
        let can_win =
            !self.is_whole || self.decls.iter().any(|decl| matches!(decl.kind, DeclKind::Win(_)));
        let first = self.line(solved, can_win || unsolved.is_some());
        let unsolved = match unsolved {
            Some(unsolved) => self.line(unsolved, false)?,
            None if can_win => Line::of(Text::Literal("-1".into())),
            None => first.clone()?,
        };
        Ok(Output { solved: first?, unsolved, between: between.to_owned() })
    }

    fn line(&mut self, text: &'a ast::Expr<'a>, is_solved: bool) -> Checked<Line> {
        let context = if is_solved { Context::SolvedLine } else { Context::UnsolvedLine };
        self.open_line = Some(OpenLine { line: Line::of(Text::Path), is_solved });
        let text = self.apart(Frame::new(Time::Judge("an output line"), context), |checker| {
            checker.text(text)
        });
        Ok(Line { text: text?, ..self.open_line.take().ok_or(Reported)?.line })
    }

    pub fn over(&mut self, over: &'a ast::Over<'a>, span: Span) -> Checked<Expr> {
        let positions = match &over.positions {
            ast::Positions::Best => Positions::Best,
            ast::Positions::Path => Positions::Path,
            ast::Positions::Reachable(most) => {
                let line = self.open_line.take();
                let frame = Frame::new(Time::Judge("`within`"), Context::Elsewhere);
                let most = self.apart(frame, |checker| checker.maybe(most.as_ref(), Self::number));
                self.open_line = line;
                Positions::Reachable(most?)
            }
        };
        self.question(&over.term, over.filter.as_ref(), positions, span)
    }

    pub fn final_value(&mut self, call: Call<'a>) -> Checked<Expr> {
        let [term] = call.arguments else { return self.misused(call) };
        let term = self.plain(term)?;
        let values = self.question(term, None, Positions::Final, call.span)?;
        Ok(self.whole(Fold::First, values))
    }

    /// Refuses what only a line may ask for, unless one that can know it is open.
    pub fn may_ask(&mut self, needs_solution: bool, span: Span) -> Checked<()> {
        match &self.open_line {
            None if self.frame.time == Time::Never => Err(Reported),
            None => self.fail(span, ProblemKind::Misuse(Misuse::AskedElsewhere)),
            Some(open) if needs_solution && !open.is_solved => {
                self.fail(span, ProblemKind::Misuse(Misuse::NoSolution))
            }
            Some(_) => Ok(()),
        }
    }

    /// The list of a term's values.
    fn question(
        &mut self,
        term: &'a ast::Expr<'a>,
        filter: Option<&'a ast::Expr<'a>>,
        positions: Positions,
        span: Span,
    ) -> Checked<Expr> {
        self.may_ask(!matches!(positions, Positions::Reachable(_)), span)?;
        let line = self.open_line.take();
        let (term, filter) = self.apart(Frame::new(Time::Question, Context::Question), |checker| {
            (checker.term(term), checker.maybe(filter, Self::condition))
        });
        self.open_line = line;
        let (term, filter) = (term?, filter?);
        let ty = if let Text::Value(term) = &term { term.ty.clone() } else { list_of(Type::Char) };
        let answer = ParamId(self.rules.params.len());
        let question = Question { span, answer, positions, filter, term };
        self.open_line.as_mut().ok_or(Reported)?.line.questions.push(question);
        Ok(self.once(written(Vec::new(), ty, span)))
    }

    /// A piece means nothing outside its position, so it stands for its cell.
    fn term(&mut self, term: &'a ast::Expr<'a>) -> Checked<Text> {
        let operand = match self.value(term)? {
            Value::Text(text, _) => return Ok(text),
            Value::Operand(operand) => self.one(operand),
        };
        match covered(operand) {
            pieces if !pieces.ty.kinds().is_empty() => {
                self.fail(term.span, ProblemKind::StoredPieces)
            }
            value => Ok(Text::Value(value)),
        }
    }

    pub fn joined(
        &mut self,
        list: &'a ast::Expr<'a>,
        separators: &[String],
        per_line: Option<u64>,
    ) -> Checked<Text> {
        let checked = match self.value(list)? {
            Value::Text(Text::Path, _) => None,
            value => match self.as_operand(value)? {
                operand if operand.ty().is_list() => Some(operand.expr),
                operand => return self.mismatch(&operand, Sort::AnyList),
            },
        };
        let depth = |list: &Expr| {
            std::iter::successors(Some(&list.ty), |ty| Some(ty.member()))
                .take_while(|ty| ty.is_list())
                .count()
        };
        if separators.len() > checked.as_ref().map_or(1, depth) {
            return self.fail(list.span, ProblemKind::Misuse(Misuse::Separators));
        }
        self.grow_by_copy(separators.iter().map(String::len).sum(), list.span)?;
        Ok(Text::Joined(Box::new(Joined {
            list: checked,
            separators: separators.to_vec(),
            per_line,
        })))
    }
}
