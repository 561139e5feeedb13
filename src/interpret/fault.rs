//! What can go wrong while a spec runs, and its wording.

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Source, Span};
use crate::geometry::{MAX_AREA, MAX_LAYERS, MAX_SIDE};
use crate::search::Reason;

/// The most steps and loop passes in one turn.
pub const MAX_STEPS: u64 = 10_000_000;
/// The most members that the selections of one turn may look at.
pub const MAX_LOOKS: u64 = 100_000_000;
/// The deepest that reactions may nest.
pub const MAX_NESTING: u64 = 100_000;
/// Blocks take stack too, so nested reactions may be in this many each, on average.
pub const BLOCKS_PER_REACTION: u64 = 10;
/// The most choices of arguments that are tried in one position.
pub const MAX_MOVES: u64 = 10_000_000;
/// The most members of a list other than a range.
pub const MAX_LIST: usize = 1 << 24;
/// The most values, other than cells of the board, that one `reach` may meet.
pub const MAX_REACHED: usize = 1 << 20;

/// The most entries in all of a level's vars and tables.
pub const MAX_ENTRIES: u64 = 1 << 22;
/// The most pieces of one kind.
pub const MAX_PIECES: usize = 1 << 22;

/// Why a statement or an expression did not run to its end.
#[derive(Debug)]
pub enum Abort {
    /// This statement failed. A `try` catches it.
    Fail(Span),
    Lose,
    Fault(Fault),
    /// The search was told to stop.
    Stop(Reason),
}

/// An error in the spec that shows only when it runs.
#[derive(Clone, Debug)]
pub struct Fault(Box<(FaultKind, Span)>);

#[derive(Clone, Debug)]
pub enum FaultKind {
    OutsideList {
        name: String,
        value: String,
        list: Span,
    },
    OutsideTable {
        name: String,
        index: String,
        list: Span,
    },
    NoSuchMember {
        index: i64,
        len: u128,
    },
    DivisionByZero,
    Overflow,
    Negative {
        what: &'static str,
        value: i64,
    },
    OfNothing {
        fold: &'static str,
    },
    Removed {
        kind: String,
    },
    AddedInThisMove {
        kind: String,
    },
    OffBoard {
        action: &'static str,
        cell: String,
    },
    NoSuchTileValue {
        tile: String,
        value: i64,
    },
    NoLetter {
        vector: String,
    },
    PastUpTo {
        kind: String,
        most: usize,
        declared: Span,
    },
    BadUpTo {
        kind: String,
        most: i64,
        drawn: usize,
    },
    BlockedAt {
        kind: String,
        cell: String,
    },
    FailedInStart,
    EndlessTurn,
    NestedTooDeep,
    TooManyLooks,
    TooManyMoves,
    ListTooLong,
    ReachesTooMany,
    BadShift(i64),
    NoSuchPieceValue {
        kind: String,
        value: i64,
    },
    BadSides([i64; 3]),
    GoalSize,
    /// A message and its help, which the checker has worded.
    Trap(Box<[String; 2]>),
    TableTooLarge {
        name: String,
    },
    TooManyPieces {
        kind: String,
    },
}

impl FaultKind {
    pub fn at(self, span: Span) -> Abort {
        Abort::Fault(Fault(Box::new((self, span))))
    }
}

impl Abort {
    /// For code that cannot fail, lose or be stopped: an expression with no watch.
    pub fn presume_fault(self) -> Fault {
        match self {
            Self::Fault(fault) => fault,
            other => unreachable!("only a fault ends an unwatched expression, not {other:?}"),
        }
    }
}

impl Fault {
    pub fn diagnostic(&self, source: &Arc<Source>) -> Diagnostic {
        let (kind, span) = &*self.0;
        let [message, label, help] = kind.words();
        let diagnostic =
            Diagnostic::error(message).with_label(source, *span, label).with_help(help);
        match kind {
            FaultKind::OutsideList { list, .. } => {
                diagnostic.with_label(source, *list, "the values that it may hold")
            }
            FaultKind::OutsideTable { list, .. } => {
                diagnostic.with_label(source, *list, "the indexes that it has")
            }
            FaultKind::PastUpTo { declared, .. } => {
                diagnostic.with_label(source, *declared, "the limit comes from here")
            }
            _ => diagnostic,
        }
    }
}

impl FaultKind {
    /// The message, the label and the help.
    fn words(&self) -> [String; 3] {
        let say = |message: &str, label: &str, help: &str| [message, label, help].map(String::from);
        match self {
            Self::OutsideList { name, value, .. } => say(
                &format!("`{name}` cannot hold {value}"),
                &format!("this stores {value}"),
                "widen its list, or `require` first that the value fits",
            ),
            Self::OutsideTable { name, index, .. } => say(
                &format!("the table `{name}` has no entry for {index}"),
                &format!("this is {index}"),
                "widen the table, or test the index first",
            ),
            Self::NoSuchMember { index, len } => say(
                &format!("a list of {len} has no member at index {index}"),
                &format!("this is {index}"),
                "members are counted from 0",
            ),
            Self::DivisionByZero => {
                say("division by zero", "the divisor is 0 here", "test the divisor first")
            }
            Self::Overflow => say(
                "overflow: the result does not fit in 64 bits",
                "this is too large",
                "whole numbers go from -9223372036854775808 to 9223372036854775807",
            ),
            Self::Negative { what, value } => say(
                &format!("a {what} cannot be negative"),
                &format!("this is {value}"),
                "a least cost is defined only if no move pays back; 0 is allowed",
            ),
            Self::OfNothing { fold } => say(
                &format!("`{fold}` of nothing"),
                "there is no member here",
                "test first, with `any` or `is gone`, that there is one",
            ),
            Self::Removed { kind } => say(
                &format!("this `{kind}` is not on the board, so it has no place"),
                "its place is needed here",
                "test `is gone` first, or use `on`, which is false for a removed piece",
            ),
            Self::AddedInThisMove { kind } => say(
                &format!("this `{kind}` was added in this move, so `was` knows nothing of it"),
                "its past is needed here",
                "choose the pieces inside `was`, as in `was(any p in KIND: ...)`",
            ),
            Self::OffBoard { action, cell } => say(
                &format!("{action} off the board"),
                &format!("this is {cell}"),
                "test `not CELL on outside` first",
            ),
            Self::NoSuchTileValue { tile, value } => say(
                &format!("the tile `{tile}` has no value {value}"),
                &format!("this is {value}"),
                "a tile has only the values that its glyphs give it",
            ),
            Self::NoLetter { vector } => say(
                &format!("the vector {vector} has no letter"),
                &format!("this is {vector}"),
                "only up, down, left and right have one; insert the vector itself",
            ),
            Self::PastUpTo { kind, most, .. } => say(
                &format!("there may be at most {most} of `{kind}` on the board"),
                "this would place one more",
                "raise the kind's `up to`; with none, the most is as many as are drawn",
            ),
            Self::BadUpTo { kind, most, drawn } => say(
                &format!("the level draws {drawn} of `{kind}`, but there may be at most {most}"),
                &format!("this is {most}"),
                "raise `up to`, or leave it out to allow as many as are drawn",
            ),
            Self::BlockedAt { kind, cell } => say(
                &format!("`{kind}` cannot be placed at {cell}"),
                "this cell is off the board, solid or taken",
                "draw the piece in the level, or choose a free cell",
            ),
            Self::FailedInStart => say(
                "a statement in `start` failed",
                "this failed",
                "write `try` before it if it is allowed to fail",
            ),
            Self::EndlessTurn => say(
                &format!("a turn is still running after {MAX_STEPS} steps and loop passes"),
                "this goes on and on",
                "make sure that every loop, and every reaction that steps again, comes to an end",
            ),
            Self::NestedTooDeep => say(
                &format!(
                    "reactions nest too deep: the limit is {MAX_NESTING}, or fewer if their blocks nest deeply"
                ),
                "this reaction keeps setting off another",
                "make sure that a reaction that steps again comes to an end",
            ),
            Self::TooManyLooks => say(
                &format!(
                    "a turn looks at more than {MAX_LOOKS} members of lists, which is the limit"
                ),
                "this list is where the limit was passed",
                "select from a shorter list",
            ),
            Self::TooManyMoves => say(
                &format!(
                    "one position has more than {MAX_MOVES} choices of move, which is the limit"
                ),
                "this list is where the limit was passed",
                "select from a shorter list, or split the choice over several moves",
            ),
            Self::ListTooLong => say(
                &format!("a list has more than {MAX_LIST} members, which is the limit"),
                "this list is too long",
                "only a plain range, `A..B`, may be longer",
            ),
            Self::Trap(words) => say(&words[0], "here", &words[1]),
            Self::ReachesTooMany => say(
                &format!("this meets more than {MAX_REACHED} different values, which is the limit"),
                "this goes on and on",
                "keep it within bounds with a `where`",
            ),
            Self::BadShift(bits) => say(
                &format!("a number cannot be shifted by {bits} bits"),
                &format!("this is {bits}"),
                "a shift is by 0 to 63 bits",
            ),
            Self::NoSuchPieceValue { kind, value } => say(
                &format!("a `{kind}` has no value {value}"),
                &format!("this gives it {value}"),
                "a piece has only the values that its glyphs give it",
            ),
            Self::BadSides([layers, rows, cols]) => say(
                &format!(
                    "a board cannot be {}{rows} by {cols}",
                    if *layers == 1 { String::new() } else { format!("{layers} by ") }
                ),
                "the size comes from here",
                &format!(
                    "it has 1 to {MAX_SIDE} rows and columns, up to {MAX_LAYERS} layers, and at most {MAX_AREA} cells"
                ),
            ),
            Self::GoalSize => say(
                "this level has no goal picture that fits its board",
                "the goal is needed here",
                "draw one of the board's size: after `goal` in a `level`, under a `Goal:` line in a level file, or for all levels with `board goal`",
            ),
            Self::TableTooLarge { name } => say(
                &format!(
                    "with `{name}`, the vars and tables have more than {MAX_ENTRIES} entries, which is the limit"
                ),
                "this table is too large",
                "every entry is part of every state, so index it by a shorter list",
            ),
            Self::TooManyPieces { kind } => say(
                &format!("there may be more than {MAX_PIECES} of `{kind}`, which is the limit"),
                "this allows too many",
                "every state has room for all of them, so allow fewer",
            ),
        }
    }
}
