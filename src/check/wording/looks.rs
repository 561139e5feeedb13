//! The words for mistakes in a `look`.

use super::{Words, say};
use crate::check::look::{LookProblem, MAX_SPRITE, Target};
use crate::diagnostic::{nearest, quoted};
use crate::ir::color::Rgb;
use crate::ir::look::Shape;

impl LookProblem<'_> {
    pub(super) fn words(&self, written: &str) -> Words {
        let this = quoted(written);
        let shapes = Shape::NAMED.map(|(name, _)| name);
        let colors = Rgb::names().collect::<Vec<_>>().join(" ");
        let meant = |word: Option<&str>| word.map(|word| format!("did you mean `{word}`?"));
        match self {
            Self::Empty => say("this look says nothing")
                .help("give it a colour or a shape, as in `look box { brown square }`"),
            Self::UnknownWord => {
                let others = ["hidden", "size", "toward", "sprite", "key", "light", "dark"];
                let known = format!("colours: {colors}\nshapes: {}", shapes.join(" "));
                say(format!("no colour or shape is called {this}")).help(
                    meant(nearest(written, Rgb::names().chain(shapes).chain(others)))
                        .unwrap_or(known),
                )
            }
            Self::NotAColor => say(format!("no colour is called {this}")).help(
                meant(nearest(written, Rgb::names())).unwrap_or(format!("colours: {colors}")),
            ),
            Self::BadHex => say(format!("{this} is not a colour"))
                .help("three or six hexadecimal digits follow the `#`, as in `#f80` or `#ff8800`"),
            Self::Second { what, first } => say(format!("a look has only one {what}"))
                .label("a second")
                .also(*first, "the first")
                .help("remove one, or give each a look of its own"),
            Self::NotDrawable(found) => say("this is nothing that can be drawn")
                .label(format!("this is {found}"))
                .help("a look is for cells, pieces or lists of them, a var, `KIND.FIELD`, or `move NAME`"),
            Self::NotFor(target) => {
                let (what, help) = match target {
                    Target::Thing => ("a cell or a piece", "write `look move NAME { key 'w' }`"),
                    Target::Line => (
                        "a line",
                        "each list within a list is drawn as a line, which takes colours, `by` and `size`",
                    ),
                    Target::Value => (
                        "a var or a field",
                        "it can only be `hidden`; to draw by its value, use it in a `where` or a `by`",
                    ),
                    Target::Move => ("a move", "a move takes only keys, as in `{ key 'w' }`"),
                };
                say(format!("this is not part of the look of {what}")).help(help)
            }
            Self::HiddenAndMore => say("what is hidden has no other features")
                .help("write `{ hidden }` alone, with a `where` if it is hidden only at times"),
            Self::NoSuchMove { nearest } => {
                say(format!("no move is called {this}")).maybe_help(meant(*nearest))
            }
            Self::BadKey => say("this key cannot play a move")
                .help("choose a letter, a digit, a sign or the space"),
            Self::SpriteSize => say("a sprite cannot have this size")
                .help(format!("it has from 1 to {MAX_SPRITE} rows, and as many columns")),
            Self::RaggedSprite { first } => say("the rows of this sprite differ in length")
                .label("this one differs")
                .also(*first, "from the first")
                .help("fill the rows with `.`; if this is a text, put a comma before it"),
            Self::BadPixel { pixel, colors } => {
                say(format!("{} is no pixel of this sprite", quoted(&pixel.to_string()))).help(
                    format!(
                        "`.` is clear, `#` is the thing's own colour, and a digit is one of the look's colours, from 0; it has {colors}"
                    ),
                )
            }
            Self::GoalOnlyHere => say("only this look asks for a goal")
                .help("a look may use `matches goal` only if the rules do"),
        }
    }
}
