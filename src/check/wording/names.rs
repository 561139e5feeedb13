//! The words for problems with names.

use std::fmt;

use super::{Words, say};
use crate::check::builtin::{self, BuiltIn, Kind, Only};
use crate::check::problem::{Forbidden, Lead, Role, Thing};
use crate::check::scope::Time;
use crate::diagnostic::{Span, nearest, quoted};
use crate::syntax::ast::Name;

pub fn unknown(name: &str, role: Role, lead: &Lead) -> Words {
    let subject = match role {
        Role::Value => "nothing",
        Role::Function => "no def or function",
        Role::Rule => "no rule",
        Role::Kind | Role::Kinds => "no tile or piece",
        Role::PieceKinds | Role::Addable => "no piece",
        Role::Tile => "no tile",
        Role::Target => "no var",
        Role::Setting | Role::InputItem => "no param",
    };
    let help = match (lead, elsewhere(name, role)) {
        (Lead::FieldOf(owner), _) => {
            format!("a field goes with its piece, as in {}", quoted(&format!("{owner}.{name}")))
        }
        (_, Some(help)) => help.to_owned(),
        (Lead::Nearest(nearest), _) => format!("did you mean {}?", quoted(nearest)),
        (Lead::Locals(locals), _) => {
            format!(
                "{}; so far, these are named here: {}",
                declare_it(name, role),
                locals.join(" ")
            )
        }
        (Lead::None, _) => declare_it(name, role),
    };
    say(format!("{subject} is called {}", quoted(name))).help(help)
}

/// Help for a name that means something in another place, or in another language.
fn elsewhere(name: &str, role: Role) -> Option<&'static str> {
    let only = builtin::find(name, BuiltIn::is_value).and_then(|built_in| built_in.only);
    if let (Role::Value, Some(Only(_, help))) = (role, only) {
        return Some(help);
    }
    Some(match (role, name) {
        (Role::Value, "north" | "south" | "east" | "west") => {
            "the directions are `up`, `down`, `left` and `right`"
        }
        (Role::Value, "dirs") => "`orthogonal` lists up, down, left and right",
        (Role::Value, "width" | "height") => "the board's size is `rows` by `cols`",
        (Role::Function, "len" | "length" | "size") => "write `count(LIST)`",
        (Role::Function, "range") => "write `A..B`, which holds both ends",
        _ => return None,
    })
}

fn declare_it(name: &str, role: Role) -> String {
    let declaration = match role {
        Role::Value => {
            return "declare it, or name it first with `let` or `NAME in LIST`".to_owned();
        }
        Role::Function => format!("def {name}(…) = …"),
        Role::Rule => format!("rule {name}() {{ … }}"),
        Role::Kind | Role::Kinds => {
            return "declare it with `tile`, `piece` or `pieces`".to_owned();
        }
        Role::PieceKinds | Role::Addable => format!("pieces {name} 'x'"),
        Role::Tile => format!("tile {name} 'x'"),
        Role::Target => format!("var {name} in 0..9 = 0"),
        Role::Setting | Role::InputItem => format!("param {name} = 0"),
    };
    format!("declare it, as in {}", quoted(&declaration))
}

pub fn wrong_role(
    name: &str,
    role: Role,
    found: Thing,
    declared: Option<Span>,
    hides: bool,
) -> Words {
    let wanted = match role {
        Role::Value => "a value",
        Role::Function => "something that takes arguments",
        Role::Rule => "a rule",
        Role::Kind => "one kind of tile or piece",
        Role::Kinds => "a kind of tile or piece",
        Role::PieceKinds => "a piece kind or a group of them",
        Role::Addable => "a kind declared with `pieces`",
        Role::Tile => "one tile kind",
        Role::Target => "a var",
        Role::Setting | Role::InputItem => "a param",
    };
    let help = match (role, found) {
        _ if hides => Some("this name hides the built-in function; rename it".to_owned()),
        (Role::Value, Thing::Function) => builtin::find(name, BuiltIn::is_function).map(usage),
        _ => role_help(role, found).map(str::to_owned),
    };
    let words = say(format!("expected {wanted}, but {} is {found}", quoted(name))).maybe_help(help);
    match declared {
        Some(span) => words.also(span, "declared here"),
        None => words,
    }
}

fn role_help(role: Role, found: Thing) -> Option<&'static str> {
    Some(match (role, found) {
        (Role::Value | Role::Function, Thing::Rule) => {
            "a rule is run as a statement; a `def` gives a value"
        }
        (Role::Function, Thing::Var) => "a table's index goes in square brackets",
        (Role::Function, Thing::Pieces | Thing::Group) => {
            "write `box at CELL` for those on a cell, or `box[0]` for one by its place"
        }
        (Role::Rule, Thing::Def | Thing::Function) => "to test a value, use `require` or `if`",
        (Role::PieceKinds, Thing::Tile | Thing::TileGroup) => {
            "tiles do not move; to test for one, write `CELL on TILE`"
        }
        (Role::PieceKinds, Thing::Local) => {
            "name the kind itself; to test where one piece is, use `on`"
        }
        (Role::Addable, Thing::Piece) => "a level has exactly one of it; bring it back with `put`",
        (Role::Addable, Thing::Tile) => "change the ground with `set CELL to TILE`",
        (Role::Tile, Thing::Piece | Thing::Pieces) => "place a piece with `put` or `add`",
        (Role::Tile | Role::Kind | Role::Addable, Thing::Group | Thing::TileGroup) => {
            "name one of the group's kinds"
        }
        (Role::Target, Thing::Piece) => "move it with `step hero d` or `put hero at CELL`",
        (Role::Target, Thing::Local) => {
            "what `let` names stays as it is; write `var` in its place for a value that changes"
        }
        (Role::Target, _) => {
            "only a var, a table entry or a field can change; declare one like this: var fuel in 0..9 = 9"
        }
        (Role::Setting | Role::InputItem, Thing::Var) => {
            "declare a `param`, and make it the var's first value"
        }
        _ => return None,
    })
}

pub fn not_now(this: &str, thing: Forbidden, time: Time) -> Words {
    let label = match thing {
        Forbidden::Var => "a var",
        Forbidden::Field => "a field",
        Forbidden::Was => "there is no move yet",
        Forbidden::Board => "this needs the board",
    };
    let (what, help) = match time {
        Time::SetUp(what) => (
            what,
            "it is worked out before play, from params and the board as drawn; use a `param`, or assign in a `start` block",
        ),
        Time::Judge(what) => (
            what,
            "it sees only params, `rows` and `cols`; an output line also has `case`, and the first has `moves`, `cost`, `path` and `final(VALUE)`",
        ),
        Time::Question => (
            "a question about positions",
            "it sees one position at a time; list the values along the path with `over path`",
        ),
        Time::Size => ("the board's size", "it sees only params"),
        Time::Turn | Time::Never => unreachable!("everything may be read in a turn"),
    };
    say(format!("{what} cannot use {this}")).label(label).help(help)
}

pub fn no_field(name: &str, kind: Name, known: &[&str]) -> Words {
    let help = match nearest(name, known.iter().copied()) {
        Some(nearest) => format!("did you mean {}?", quoted(nearest)),
        None if known.is_empty() => {
            "declare fields after the glyphs, as in `pieces box 'b' { lit = false }`".to_owned()
        }
        None => format!("its fields are: {}", known.join(" ")),
    };
    say(format!("{} has no field {}", quoted(kind.text), quoted(name)))
        .also(kind.span, "declared here")
        .help(help)
}

/// How a built-in function is called.
pub fn usage(function: &BuiltIn) -> String {
    let forms: Vec<_> = function.signatures().iter().map(|form| format!("`{form}`")).collect();
    format!("write {}", forms.join(" or "))
}

/// Says which built-in functions take arguments of this form.
pub fn only_taken_by(form: &str) -> String {
    let takes =
        |each: &BuiltIn| matches!(each.kind, Kind::Function(forms, _) if forms.contains(&form));
    let mut names: Vec<_> = builtin::names(takes).map(quoted).collect();
    let last = names.pop().unwrap_or_default();
    format!("only {} and {last} take `{form}`", names.join(", "))
}

impl fmt::Display for Thing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Tile => "a tile kind",
            Self::Piece => "a single piece",
            Self::Pieces => "a piece kind",
            Self::Group => "a group",
            Self::TileGroup => "a group of tiles",
            Self::Enum => "an enum",
            Self::Member => "a value of an enum",
            Self::Param => "a param",
            Self::Var => "a var",
            Self::Field => "a field",
            Self::Def => "a def",
            Self::Objective => "an objective",
            Self::Rule => "a rule",
            Self::Local => "a name for one fixed value",
            Self::Function => "a built-in function",
            Self::BuiltIn => "a built-in value",
        })
    }
}
