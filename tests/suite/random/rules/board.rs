//! Declares a random puzzle's tiles and pieces.

use super::Author;
use crate::random::picture::{Board, Cast, Scenery, Shape};

impl Author<'_> {
    pub fn board(&mut self) -> Scenery {
        self.grammar.offer("board", &[]);
        let mut scenery = Scenery { board: self.board, tiles: Vec::new(), casts: Vec::new() };
        self.tiles(&mut scenery);
        let (section, declared) = match self.board {
            Board::Square => ("", ""),
            Board::ThinWalls => ("", "board thin walls"),
            Board::Hex => ("hex", "board hex; tile gap ' ' solid; $aliases"),
            Board::Layers => ("layers", "board layers; $aliases"),
            Board::Wraps => (
                "",
                self.dice.pick(&[
                    "board wraps",
                    "board wraps",
                    "board wraps horizontal",
                    "board wraps vertical",
                ]),
            ),
        };
        self.grammar.offer(section, &[]);
        self.write(declared);
        if self.has_lists {
            self.grammar.offer("lists on a board", &[]);
            if self.dice.chance(0.2) {
                self.grammar.offer("cycled", &[]);
            }
        }
        self.pieces(&mut scenery);
        scenery
    }

    fn tiles(&mut self, scenery: &mut Scenery) {
        let dice = self.dice;
        let mut tiles = vec![("floor", "'.'", ""), ("wall", "'#' solid", ""), ("goal", "'G'", "G")];
        let mud =
            if self.board == Board::ThinWalls || dice.chance(0.5) { "'1'..'3'" } else { "1..3" };
        let optional = [
            ("ice", "'~'", "~"),
            ("pit", "'O'", "O"),
            ("mud", mud, "123"),
            ("rock", "'%' solid", "%"),
        ];
        tiles.extend(optional.into_iter().filter(|_| dice.chance(0.3)));
        for &(name, declared, glyphs) in &tiles {
            self.write(&format!("tile {name} {declared}"));
            self.grammar.offer("paint", &[name]);
            self.grammar.add(
                "tile",
                if matches!(name, "floor" | "wall" | "rock") { 0.2 } else { 1.0 },
                name,
            );
            scenery.tiles.extend((!glyphs.is_empty()).then_some(glyphs));
        }
        let names: Vec<_> = tiles.iter().map(|tile| tile.0).collect();
        if names.len() > 3
            && self.sometimes(0.4, &format!("group rough = {}", names[2..].join(", ")))
        {
            self.grammar.offer("tile", &["rough"]);
        }
        if names.contains(&"mud") {
            self.grammar.offer("valued tile", &[]);
            if dice.chance(0.5) {
                self.grammar.offer("reworked tile", &[]);
            }
        }
        for _ in 0..dice.pick(&[0, 0, 0, 0, 1, 1, 2]) {
            self.grammar.offer("repainted", &[dice.pick(&names[1..]), dice.pick(&names)]);
        }
        if dice.chance(0.08) {
            self.grammar.offer("painted anywhere", &[]);
        }
    }

    fn pieces(&mut self, scenery: &mut Scenery) {
        let dice = self.dice;
        let mut kinds = Vec::new();
        for (name, glyphs, probability) in [("hero", "S", 0.8), ("mate", "M", 0.25)] {
            if dice.chance(probability) {
                scenery.casts.extend(self.single(name, glyphs));
                kinds.push(name);
            }
        }
        for (name, glyphs, probability) in
            [("box", "abc", 0.55), ("ball", "opq", 0.15), ("car", "ABCDEF", 0.2)]
        {
            if dice.chance(probability) || kinds.is_empty() && name == "car" {
                scenery.casts.push(self.crowd(name, glyphs));
                kinds.push(name);
            }
        }
        if kinds.len() > 1 && dice.chance(0.6) {
            dice.shuffle(&mut kinds);
            kinds.truncate(dice.within(2..=kinds.len()));
            self.write(&format!("group body = {}", kinds.join(", ")));
            self.offer_mobile("body");
        }
    }

    fn offer_mobile(&mut self, name: &str) {
        self.grammar.offer("kind", &[name]);
        self.grammar.offer("mobile", &[name]);
        if self.shared_field {
            self.grammar.offer("store", &["number", &format!("${name}_piece.hp"), "$number % 3"]);
        }
    }

    /// Declares a `piece`. It needs no drawing if it is placed by `at`.
    fn single(&mut self, name: &str, glyphs: &'static str) -> Option<Cast> {
        let dice = self.dice;
        let second = name == "mate";
        let ghost = if dice.chance(if second { 0.4 } else { 0.08 }) { "ghost" } else { "" };
        let (shape, manner) = match dice.below(12) {
            0 if self.board != Board::Wraps => (Some(Shape::Blob), "shaped"),
            1 | 2 if !second => (None, "at first(c in floor where free(c))"),
            _ => (Some(Shape::Cell), ""),
        };
        let fields = self.fields(name);
        self.write(&format!("piece {name} '{glyphs}' {ghost} {manner} {fields}"));
        self.offer_mobile(name);
        if second && dice.chance(0.4) {
            self.grammar.offer("mortal", &[name]);
            self.grammar.offer("revived", &[name]);
        } else {
            self.grammar.offer("single", &[name]);
        }
        shape.map(|shape| Cast { glyphs: glyphs.to_owned(), shape, count: 1..=1 })
    }

    /// Declares a `pieces` kind.
    fn crowd(&mut self, name: &str, glyphs: &str) -> Cast {
        let dice = self.dice;
        let shape = if name == "car" && self.board != Board::Wraps {
            dice.pick(&[Shape::Bar, Shape::Bar, Shape::Blob])
        } else {
            Shape::Cell
        };
        let shaped = shape != Shape::Cell;
        let mut glyphs =
            glyphs[..if shaped || dice.chance(0.35) { glyphs.len() } else { 1 }].to_owned();
        if glyphs.len() > 1 && dice.chance(0.5) {
            self.grammar.offer("valued", &[name]);
            if self.has_lists && dice.chance(0.6) {
                self.grammar.offer("revalued", &[name]);
            }
        } else if glyphs.len() > 1 {
            self.grammar.add("label", 8.0, &format!("as \"{{${name}_piece.value}}\""));
        }
        let declared: Vec<_> = glyphs.chars().map(|glyph| format!("'{glyph}'")).collect();
        let ghost = dice.chance(0.15);
        let count = dice.pick(&[0..=2, 1..=3, 2..=4, 2..=4, 4..=6, 5..=14, 5..=14]);
        let mut words = [(ghost, "ghost "), (shaped, "shaped ")]
            .map(|(on, word)| if on { word } else { "" })
            .concat();
        if dice.chance(0.3) {
            let most = count.end().to_string();
            words += &format!("up to max({most}, count({name}))");
            self.grammar.offer(
                "added",
                &[name, &most, if self.shared_field { "(hp = $number % 3)" } else { "" }],
            );
        }
        let fields = self.fields(name);
        self.write(&format!("pieces {name} {} {words} {fields}", declared.join(" ")));
        self.offer_mobile(name);
        if dice.chance(0.35) {
            self.grammar.offer("mortal", &[name]);
        }
        if shaped {
            self.grammar.offer("lanes", &[name]);
        }
        let given = if glyphs.len() > 1 { "(value = 4)" } else { "" };
        let beside = if ghost { name } else { "goal" };
        if name == "box" && self.sometimes(0.4, &format!("glyph '*' = {beside} + box{given}")) {
            glyphs.push('*');
        }
        Cast { glyphs, shape, count }
    }

    fn fields(&mut self, kind: &str) -> String {
        let mut fields: Vec<_> = (0..self.dice.pick(&[0, 0, 0, 0, 0, 1, 1, 2]))
            .map(|_| {
                let name = self.grammar.new_name("f");
                format!("{name} {}", self.store(&format!("${kind}_piece.{name}"), true, true))
            })
            .collect();
        fields.extend(
            self.shared_field
                .then(|| format!("hp in {} = 1", self.dice.pick(&["0..2", "-1..4", "[2, 1, 0]"]))),
        );
        if fields.is_empty() { String::new() } else { format!("{{{}}}", fields.join(", ")) }
    }
}
