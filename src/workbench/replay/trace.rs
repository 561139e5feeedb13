//! `--trace`: the statements and reactions that a move runs, with their lines and what they change.

use crate::diagnostic::Span;
use crate::position::trace::{Event, Step};
use crate::puzzle::parts::Marked;
use crate::workbench::render::ink::{BAD, FAINT, GOOD, Ink, NOTE, STRONG};
use crate::{Error, Move, Position, Puzzle, printable};

/// Statements that lie deeper are indented no further.
const MAX_DEPTH: usize = 30;
/// The most bytes of a statement that are shown.
const MAX_TEXT: usize = 100;

pub struct Tracer {
    /// It plays as the puzzle that was given, and takes its levels. Only its positions can be traced.
    pub puzzle: Puzzle,
    /// Where each line of the spec starts.
    lines: Vec<usize>,
    ink: Ink,
}

impl Tracer {
    pub fn new(puzzle: &Puzzle, ink: Ink) -> Self {
        let ends = puzzle.source().text.match_indices('\n').map(|(at, _)| at + 1);
        Self { puzzle: Marked::of(puzzle).0, lines: [0].into_iter().chain(ends).collect(), ink }
    }

    /// `number` is the move's place in the path.
    pub fn of_move(
        &self,
        position: &Position,
        offer: &Move,
        number: usize,
    ) -> Result<String, Error> {
        let heading = self.ink.paint(STRONG, printable(&format!("{number}. {}", offer.label())));
        let rows: Vec<_> = position.trace(offer)?.iter().map(|step| self.row(step)).collect();
        let width = rows.iter().map(|(place, _)| place.chars().count()).fold(4, usize::max);
        let rows = rows.iter().map(|(place, text)| {
            format!("{} {text}\n", self.ink.paint(FAINT, format!("{place:>width$} │")))
        });
        Ok(format!("\n{heading}\n{}", rows.collect::<String>()))
    }

    /// The moves with a label that could not be played, which are illegal or fault.
    pub fn of_attempt(&self, position: &Position, label: &str) -> Result<String, Error> {
        let offers = position.moves()?.into_iter().filter(|offer| offer.label() == label);
        offers.map(|offer| self.of_move(position, &offer, position.path().len() + 1)).collect()
    }

    /// Where a step is written, and what is to be said of it.
    fn row(&self, Step { depth, event }: &Step) -> (String, String) {
        let ink = self.ink;
        let (span, text) = match *event {
            Event::Move(span) => (Some(span), format!("move {}", self.text(span))),
            Event::Run(span) => (Some(span), self.text(span)),
            Event::Change(ref change) => {
                (None, ink.paint(NOTE, format!("· {}", printable(change))))
            }
            Event::Failure => (None, ink.paint(BAD, "✗ fails")),
            Event::Win(span) => {
                (Some(span), ink.paint(GOOD, format!("win when {}", self.text(span))))
            }
            Event::Loss(span) => {
                (Some(span), ink.paint(BAD, format!("lose when {}", self.text(span))))
            }
            Event::Cut => (None, ink.paint(FAINT, "the rest of this move is too long to show")),
        };
        (
            span.map(|span| self.place(span)).unwrap_or_default(),
            "  ".repeat(MAX_DEPTH.min(*depth)) + &text,
        )
    }

    fn place(&self, span: Span) -> String {
        let source = self.puzzle.source();
        let (file, index) =
            (source.file_at(span.start), |at| self.lines.partition_point(|&it| it <= at));
        let line = index(span.start) - index(file.span.start) + 1;
        match source.file_index(span.start) {
            0 => line.to_string(),
            _ => format!("{}:{line}", printable(&file.name)),
        }
    }

    fn text(&self, span: Span) -> String {
        let whole = span.of(&self.puzzle.source().text);
        let shown = &whole[..whole.floor_char_boundary(MAX_TEXT)];
        let words: Vec<_> =
            shown.split_whitespace().chain((shown != whole).then_some("…")).collect();
        printable(&words.join(" ")).into_owned()
    }
}
