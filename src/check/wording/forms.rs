//! The words for forms that are used where, or as, they cannot be.

use super::{Words, say};
use crate::check::problem::Misuse;
use crate::ir::Lattice;

impl Misuse {
    pub(super) fn words(&self, this: &str) -> Words {
        match self {
            Self::BracketedRange => say("this list holds one list, a range").help("a range needs no brackets, so write `1..9`, not `[1..9]`"),
            Self::NoOrder => say("pieces and lists have no order to sort by").help("give a number or a cell as the key, as in `sorted(b in box by b.value)`"),
            Self::NoNeighbors => say("only cells and pieces have neighbours of their own").help("say what each value leads to, as in `reach(n from 1 where n < 99: [2 * n, n + 3])`"),
            Self::StrayClause => say("this does not belong in this call").help("`from` goes with `reach` and `distances`, `by` with `sorted` and `regions`, and `:` with all but `sorted`"),
            Self::NotASelection => say("expected `NAME in LIST`").help("all that follows `for` selects, as in `[a + b for a in 1..3, b in 1..a]`"),
            Self::OtherKey => say(format!("{this} is not the name that follows `for`")).help("choose one for each like this: d[g] in orthogonal for g in ghost"),
            Self::StoredListForm => say("a stored list needs one `list of`, and its greatest length").help("write `in list of 0..9 up to 4`; for several lists, use a table or pieces"),
            Self::ListsAsIndexes => say("lists and text cannot index a table").help("index it by their places, as in `var seen[0..count(words) - 1]` and `seen[index(words, w)]`"),
            Self::DepthOfCalls => say("a rule's `up to` is a plain number from 1").help("write `rule push(c, d) up to 6 { … }`"),
            Self::StrayUpTo => say("`up to` goes with `list of`").help("write `in 0..9` for one number, or `in list of 0..9 up to 4` for several"),
            Self::SharedList => say(format!("the list {this} cannot be used through a group")).help("name the piece by its own kind"),
            Self::BoundedTemporary => say("a `var` in a block takes no bounds").help("write `var n = 0`, or `var seen in list of cells = []`; a var that lasts from move to move is declared outside all braces"),
            Self::OtherKind => say("this may be a piece of a kind that the var does not hold").help("give it a first value from a group of all those kinds"),
            Self::NotADatum => say("a level gives a param a plain value").help("write it out, as in `(edges = [[0, 1], [1, 2]])`"),
            Self::NoOutput => say("this level expects text, but the spec has no `output`").help("write the least cost without quotes, or say what is printed with `output`"),
            Self::AskedElsewhere => say("only an `output` line can ask about other positions").help("`over` and `final` look back on a finished search, and do not nest"),
            Self::NoSolution => say(format!("{this} needs a solution, and this line is printed when there is none")).help("ask it in the first line of a spec that has a `win`; `over reachable` needs no solution"),
            Self::Separators => say("there are more separators than levels of this list").help(r#"give one for the list, and one for each level of lists in it, as in `joined "\n", " "`"#),
            Self::WorstMoves => say("every move counts as one, so none is the worst").help("write `moves`, or `worst cost`"),
            Self::ManyObjectives(most) => say("there are too many objectives").help(format!("the limit is {most}")),
            Self::ObjectiveInPlay => say(format!("{this} is an objective, and no part of a position")).help("a move can only add to it, with `+=`, and only `output` can read it"),
            Self::CostIgnored { minimize } => say("this makes a cost, but `minimize` leaves the cost out").also(*minimize, "the objectives").help("list `cost` among them, or add to one of them with `+=`"),
            Self::TwoBoards { first } => say("a board has only one shape").label("a second").also(*first, "the first").help("thin walls, hexagons, layers and wrapping do not combine"),
            Self::NotOnOneLine => say("such a board cannot come on one line").help("remove `board on one line`"),
            Self::NoSpace => say("a board of hexagons needs a tile for the space").help("spaces stand between the hexagons and around them: add `tile gap ' ' solid`, or make the floor ' '"),
            Self::ReservedGlyph(why) => say("this character cannot be a glyph here").help(format!("{why}; choose another")),
            Self::ShapedOnWrapping => say("a shaped piece cannot be on a board that wraps").help("use pieces of one cell, and `step` a list of them"),
            Self::WrongBoard(lattice) => {
                let names: Vec<_> = lattice.directions().iter().map(|(name, _)| *name).collect();
                let more = if *lattice == Lattice::Square { "; `board hex` and `board layers` have others" } else { "" };
                say(format!("{this} has no meaning on this board")).help(format!("its `directions` are {}{more}", names.join(", ")))
            }
            Self::CellWithoutLayer => say("on this board a cell has three parts").help("write `cell(LAYER, ROW, COL)`"),
            Self::AddedNowhere => say("this piece needs a cell").help("write `add KIND at CELL`; only a kind with no glyph can have no place"),
            Self::Placeless { added } => say("this needs a place, and these pieces have none").also(*added, "added with no `at`").help("give every `add` of the kind an `at`, or keep the cell in a field"),
            Self::UnreadUse => say("the spec that this names has not been read").help("`use` needs a way to read files here"),
        }
    }
}
