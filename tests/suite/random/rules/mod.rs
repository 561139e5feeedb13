//! Drafts the rules of a random puzzle: everything but its levels.

mod board;

use super::dice::Dice;
use super::grammar::Grammar;
use super::picture::{Board, Cast, Scenery, Shape};

/// Rules as text, with what is needed to draw levels for them.
pub struct Draft {
    pub text: String,
    pub scenery: Option<Scenery>,
    /// Whether the param `most` limits the cost.
    pub limited: bool,
    /// An expression that wins when it equals the param `wanted`.
    pub score: Option<String>,
}

/// With `has_lists`, it may use the forms of `forms/lists.txt`, and any shape of board.
pub fn draft(dice: &Dice, has_lists: bool) -> Draft {
    let board = match dice.below(20) {
        0..3 => Board::ThinWalls,
        3..12 if has_lists => dice.pick(&[Board::Hex, Board::Layers, Board::Wraps]),
        _ => Board::Square,
    };
    let mut author = Author {
        dice,
        board,
        has_lists,
        grammar: Grammar::new(dice),
        lines: Vec::new(),
        moods: false,
        shared_field: dice.chance(0.12),
    };
    let costs = dice.chance(0.25);
    author.choose_style(costs);
    let scenery = dice.chance(0.9).then(|| author.board());
    author.stores(scenery.is_some());
    let scenery = author.play(scenery);
    let score = author.goal();
    let limited = dice.chance(0.4);
    if limited {
        author.write("param most = 30");
        author.write(if costs { "limit most" } else { "limit most moves" });
    }
    // A slide round the board would take seconds to fault.
    let text = lay_out(&author.lines)
        .replace("slide ", if board == Board::Wraps { "try step " } else { "slide " });
    Draft { text, scenery, limited, score }
}

struct Author<'a> {
    dice: &'a Dice,
    grammar: Grammar<'a>,
    board: Board,
    has_lists: bool,
    lines: Vec<String>,
    /// Whether the spec has the enum `mood`.
    moods: bool,
    /// Whether each kind that the player moves has the field `hp`, with a list of its own.
    shared_field: bool,
}

impl Author<'_> {
    /// Adds a declaration, unless the spec has nothing to fill its holes with.
    fn write(&mut self, template: &str) -> bool {
        let line = self.grammar.fill(template);
        self.lines.extend(line.clone());
        line.is_some()
    }

    fn sometimes(&mut self, probability: f64, template: &str) -> bool {
        self.dice.chance(probability) && self.write(template)
    }

    fn choose_style(&mut self, costs: bool) {
        self.grammar.offer("always", &[]);
        self.grammar.offer(self.dice.pick(&["plain", "busy"]), &[]);
        self.write("param k = 2");
        if self.has_lists {
            self.grammar.offer("lists", &[]);
            self.write("param graph = [[1, k], [], [0, 2, 1]]");
        }
        if costs {
            self.grammar.offer("costs", &[]);
        }
        if self.dice.chance(0.7) {
            self.grammar.bar("risk");
        }
        self.moods = self.sometimes(0.25, "enum mood {calm, keen, wild}");
        if self.moods {
            self.grammar.offer("moods", &[]);
        }
        if self.sometimes(0.1, "var passes in 0..3 = 0") {
            self.grammar.offer("while", &[]);
        }
    }

    fn stores(&mut self, board: bool) {
        let dice = self.dice;
        let mut indexes = vec![
            ("[0..2]", "[$number % 3]"),
            ("[orthogonal]", "[$dir]"),
            ("[[true, false]]", "[$truth]"),
        ];
        indexes.push(("[[4, -1]][0..k]", "[if $truth then 4 else -1][$number % (k + 1)]"));
        indexes.push(("[-1..90]", "[$number % 5 * 22]"));
        indexes.extend(self.moods.then_some(("[mood]", "[$mood]")));
        indexes.extend(board.then_some(("[cells]", "[$spot]")));
        for _ in 0..if board { dice.pick(&[0, 0, 1, 1, 2, 3]) } else { dice.within(3..=5) } {
            let name = self.grammar.new_name("v");
            let (lists, index) = if dice.chance(0.3) { dice.pick(&indexes) } else { ("", "") };
            let rest = self.store(&format!("{name}{index}"), board, false);
            self.write(&format!("var {name}{lists} {rest}"));
        }
        if self.has_lists && dice.chance(0.25) {
            self.write("var held in graph = graph[0]");
            self.write("var hand in list of graph up to 2 = []");
            self.grammar.offer("held lists", &[]);
        }
        if self.has_lists && dice.chance(0.25) {
            self.write("pieces pile up to 4 {cards in list of 0..2 up to 3 = []}");
            self.write("start { add pile(cards = [1, 0]); add pile; add pile(cards = [k % 3]) }");
            self.grammar.offer("placeless", &[]);
            self.offer_list("$pile_piece.cards");
        }
    }

    fn offer_list(&mut self, entry: &str) {
        let symbol = self.grammar.new_name("entry");
        self.grammar.add(&symbol, 1.0, entry);
        self.grammar.add("numbers", 8.0, entry);
        self.grammar.offer("stored list", &[&symbol]);
    }

    /// Offers the ways to read and write a stored value, and gives its list and first value.
    fn store(&mut self, entry: &str, board: bool, field: bool) -> String {
        let dice = self.dice;
        if self.has_lists && dice.chance(0.3) {
            self.offer_list(entry);
            let values = dice.pick(&["0..2", "[2, 0, 1]", "-k..300000000", "graph[2]"]);
            return format!(
                "in list of {values} up to {} = {}",
                dice.pick(&["3", "max(3, k)"]),
                dice.pick(&["[]", "[1, 2]"])
            );
        }
        if dice.chance(0.4) {
            let top = dice.pick(&["1", "2", "3", "4", "7", "k"]);
            let symbol = self.grammar.new_name("entry");
            self.grammar.add(&symbol, 1.0, entry);
            self.grammar.offer("counter", &[&symbol, top]);
            self.grammar.offer("store", &["number", entry, &format!("$number % ({top} + 1)")]);
            return format!(
                "in 0..{top} = {}",
                dice.pick(&["0", top, if field { "value % 2" } else { "1" }])
            );
        }
        let mut choices = vec![
            ("truth", "= false", "$truth"),
            ("truth", "= k > 1", "$truth"),
            ("number", "in -1..1 = 0", "sign($number)"),
            ("number", "in [5, -2, 0] = 5", "[0, 5, -2][$number % 3]"),
            ("number", "in -9..3000000000 = 1", "[1, 3000000000, -9][$number % 3]"),
            ("dir", "in orthogonal = right", "$dir"),
            ("vector", "in diagonal + [(0, 0)] = (0, 0)", "diagonal[$number % 4]"),
        ];
        choices.extend(self.moods.then_some(("mood", "in mood = keen", "$mood")));
        choices.extend(board.then_some(("spot", "in cells = last(cells)", "$spot")));
        let (symbol, declared, value) = dice.pick(&choices);
        self.grammar.offer("store", &[symbol, entry, value]);
        declared.to_owned()
    }

    /// Declares what happens, once all that it can happen to is known.
    fn play(&mut self, mut scenery: Option<Scenery>) -> Option<Scenery> {
        let dice = self.dice;
        let portals = dice.chance(0.07);
        if portals || self.board == Board::Wraps {
            self.grammar.bar("drift");
        }
        let clock = dice.chance(0.45);
        if clock {
            self.clockwork(scenery.as_mut());
        }
        self.definitions();
        let first = self.lines.len();
        if scenery.is_none() {
            self.grammar.offer("no board", &[]);
            self.write("$main_move");
        }
        if !self.sometimes(0.7, "$lane_move") || dice.chance(0.4) {
            self.write("$main_move");
        }
        let parts = [
            (0.2, "$main_move"),
            (0.45, "$other_move"),
            (0.1, "$other_move"),
            (0.55, "$reaction"),
            (0.3, "$reaction"),
            (0.1, "$reaction"),
            (0.25, "$each_turn"),
            (0.12, "start { try { $block } }"),
            (0.1, "$win"),
            (0.15, "$loss"),
            (f64::from(portals), "$portal"),
        ];
        let ticking = [
            (1.0, "$clock"),
            (0.4, "$clock"),
            (0.5, "$near_miss"),
            (0.7, "$hazard"),
            (0.4, "move wait {}"),
        ];
        for (probability, template) in
            parts.into_iter().chain(ticking.into_iter().filter(|_| clock))
        {
            self.sometimes(probability, template);
        }
        if self.sometimes(0.15, "$fuelled_reaction") {
            self.write("var fuel in 0..2 = 2");
            self.write("each turn { fuel = 2 }");
        }
        dice.shuffle(&mut self.lines[first..]);
        scenery
    }

    /// Random conditions can seldom be met, so most specs leave it to each level to say what score wins.
    fn goal(&mut self) -> Option<String> {
        let score = self.grammar.fill("!risk !was => $score").filter(|_| self.dice.chance(0.6));
        match &score {
            Some(score) => self.write(&format!("param wanted = -99; win when {score} == wanted")),
            None => self.write("$win"),
        };
        score
    }

    /// Declares the things that `each turn` drives.
    fn clockwork(&mut self, scenery: Option<&mut Scenery>) {
        let dice = self.dice;
        self.grammar.offer("clock", &[]);
        let (guards, fire) =
            dice.pick(&[(true, false), (true, false), (true, true), (false, true), (false, false)]);
        if scenery.is_none() || !guards && !fire || dice.chance(0.3) {
            let top = dice.pick(&["3", "5", "k + 3", "12"]);
            self.write(&format!("var beat in 0..{top} = 0"));
            self.grammar.offer("beat", &[top]);
        }
        if self.sometimes(0.15, "var lamp[0..2] = false") {
            self.grammar.offer("lamps", &[]);
        }
        let Some(scenery) = scenery else { return };
        if fire {
            self.write("tile fire '!'");
            self.write(dice.pick(&["tile ash '_'", "tile ash '_' solid"]));
            self.grammar.offer("fire", &[]);
            self.grammar.offer("tile", &["fire"]);
            scenery.tiles.push("!!_");
        }
        if guards {
            let ghost = if dice.chance(0.85) { "ghost" } else { "" };
            let rest = "up to max(3, count(guard)) {facing in orthogonal = right}";
            self.write(&format!("pieces guard '>' {ghost} {rest}"));
            self.write("glyph '^' = guard(facing = up)");
            let stacked = !ghost.is_empty()
                && self.sometimes(0.3, "glyph 'X' = guard(facing = left) + guard + guard");
            self.grammar.offer("guards", &[]);
            self.grammar.offer("kind", &["guard"]);
            let glyphs = if stacked { ">^X" } else { ">^" }.to_owned();
            scenery.casts.push(Cast {
                glyphs,
                shape: Shape::Cell,
                count: dice.pick(&[1..=2, 1..=4, 5..=12, 5..=30]),
            });
        }
    }

    fn definitions(&mut self) {
        for name in ["measure", "holds", "offset", "suits", "adjust", "nudge"] {
            if self.sometimes(0.1, &format!("${name}")) {
                self.grammar.offer(name, &[]);
            }
        }
    }
}

/// Gives each statement a line of its own, indented, which is what shrinking relies on.
fn lay_out(declarations: &[String]) -> String {
    let broken =
        declarations.join("\n").replace("{ ", "{\n").replace(" }", "\n}").replace("; ", "\n");
    let mut text = String::new();
    let mut depth = 0;
    for line in broken.lines().filter(|line| !line.trim().is_empty()) {
        let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
        depth -= usize::from(line.starts_with('}'));
        text += &format!("{}{line}\n", "    ".repeat(depth));
        depth += usize::from(line.ends_with('{'));
    }
    text
}
