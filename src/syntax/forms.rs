//! The one table of declarations and statements, apart from the grammar: keywords and examples.

pub struct Form {
    /// The word that opens it.
    pub keyword: &'static str,
    /// A plain example and, on a second line where it has optional parts, the whole form.
    pub example: &'static str,
    /// The other keywords that it may hold.
    pub words: &'static [&'static str],
    /// What other languages, and guesses, call it.
    pub aliases: &'static [&'static str],
    /// Whether it is a declaration that says how pictures are drawn.
    pub is_legend: bool,
    /// Whether it is a declaration whose braces hold statements.
    pub has_statements: bool,
}

const fn form(
    keyword: &'static str,
    example: &'static str,
    words: &'static [&'static str],
    aliases: &'static [&'static str],
) -> Form {
    Form { keyword, example, words, aliases, is_legend: false, has_statements: false }
}

impl Form {
    const fn of_legend(self) -> Self {
        Self { is_legend: true, ..self }
    }

    const fn with_statements(self) -> Self {
        Self { has_statements: true, ..self }
    }
}

#[rustfmt::skip]
pub const DECLARATIONS: &[Form] = &[
    form("puzzle", r#"puzzle "Title""#, &[], &["title", "name", "game"]),
    form("board", "board thin walls\nboard thin walls | hex | layers | wraps | ROWS by COLS | goal PICTURE | on one line as ROWS by COLS, …", &["thin", "walls", "hex", "layers", "wraps"], &[]).of_legend(),
    form("use", "use sokoban\nuse BUILT_IN | use \"FILE.puzzle\"", &[], &["import", "include", "extends"]).of_legend(),
    form("tile", "tile wall '#' solid\ntile NAME GLYPHS [solid]", &["solid"], &["terrain", "ground"]).of_legend(),
    form("piece", "piece hero 'S'\npiece NAME GLYPHS [ghost] [shaped] [at CELL] [{ FIELDS }]", &["ghost", "shaped"], &["player", "object", "entity"]).of_legend(),
    form("pieces", "pieces box 'b'\npieces NAME GLYPHS [ghost] [shaped] [up to N] [{ FIELDS }]", &["ghost", "shaped"], &["objects"]).of_legend(),
    form("group", "group marble = red, blue", &[], &[]),
    form("glyph", "glyph '*' = goal + box", &[], &["legend", "symbol"]).of_legend(),
    form("enum", "enum side { west, east }", &[], &[]),
    form("param", "param lives = 3", &[], &["const", "parameter"]),
    form("var", "var fuel in 0..9 = 9\nvar NAME[INDEXES]… [in LIST] = FIRST", &[], &["int", "bool", "variable", "state"]),
    form("def", "def near(a, b) = distance(a, b) < 2", &[], &["fn", "func", "function", "define"]),
    form("rule", "rule advance(p) { step p right }", &[], &["proc", "procedure", "void"]).with_statements(),
    form("move", "move walk(d in orthogonal) { step hero d }\nmove NAME[(X in LIST, …)] [as \"LABEL\"] [cost N] { … }", &["cost"], &["action"]).with_statements(),
    form("when", "when hero enters mud { charge 2 }", &["enters", "leaves"], &["on"]).with_statements(),
    form("start", "start { slide hero down }", &[], &["init", "setup", "begin"]).with_statements(),
    form("each", "each turn { try step guard right }", &["turn"], &["every", "after"]).with_statements(),
    form("look", "look box { brown square }\nlook [X in] THINGS [where CONDITION] { COLOURS SHAPE \"TEXT\", by N, size N, toward VECTOR }", &["by", "size", "toward", "sprite", "key", "light", "dark"], &["draw", "color", "colour", "sprite", "style"]),
    form("win", "win when hero on goal", &["when"], &["goal", "solved"]),
    form("lose", "lose when hero on guard", &["when"], &["fail", "die"]),
    form("limit", "limit 10 moves", &["moves"], &["max"]),
    form("minimize", "minimize pushes, moves\nminimize [worst] OBJECTIVE, …", &["worst"], &["minimise"]),
    form("input", "input cases rows cols grid", &[], &[]),
    form("output", r#"output "Case {case}: {cost}" else "Case {case}: -1""#, &["between"], &["print"]),
    form("level", "level \"Name\" expect 5 \"\"\"\nlevel [\"NAME\"] [(PARAM = N, …)] [expect N | expect unsolvable] [PICTURE]", &["expect", "unsolvable"], &["map", "grid"]),
];

#[rustfmt::skip]
pub const STATEMENTS: &[Form] = &[
    form("step", "step hero d\nstep PIECE VECTOR [pushing [all] KIND]", &["pushing"], &["move", "go", "walk", "push"]),
    form("slide", "slide marble d", &[], &[]),
    form("stop", "stop", &[], &[]),
    form("put", "put hero at cell(0, 0)", &[], &["place", "teleport"]),
    form("add", "add box at hero + right", &[], &["spawn", "create"]),
    form("remove", "remove box at hero + right", &[], &["delete", "destroy", "kill"]),
    form("set", "set hero + right to floor", &["to"], &[]),
    form("let", "let next = hero + d", &[], &["const", "int", "def"]),
    form("var", "var total = 0\nvar NAME [in list of LIST] = FIRST", &[], &[]),
    form("turn", "turn gate cw about pivot\nturn PIECES cw | ccw | by N about CELL", &["about"], &["rotate"]),
    form("cycle", "cycle [a, b, c]\ncycle CELLS | PIECES [by N]", &["by"], &["swap", "permute"]),
    form("require", "require fuel > 0", &[], &["assert", "check", "ensure"]),
    form("charge", "charge 2", &[], &["cost", "pay"]),
    form("lose", "if hero on trap { lose }", &[], &["die"]),
    form("try", "try step hero d else charge 1", &[], &[]),
    form("if", "if fuel > 0 { fuel -= 1 } else { lose }", &[], &["unless"]),
    form("for", "for b in box { step b down }\nfor X in LIST [where CONDITION] [by KEY | toward VECTOR] { … }", &["by", "toward"], &["foreach", "each"]),
    form("repeat", "repeat 2 { step hero d }", &[], &[]),
    form("while", "while hero on ice { step hero d }", &[], &["loop", "until"]),
    form("settle", "settle { for b in box { try step b down } }", &[], &[]),
];

/// The words that cannot be names.
pub const RESERVED: &[&str] = &[
    "and", "or", "not", "in", "on", "at", "is", "if", "then", "else", "all", "any", "where", "for",
    "was", "true", "false",
];

pub fn find(forms: &'static [Form], keyword: &str) -> Option<&'static Form> {
    forms.iter().find(|form| form.keyword == keyword)
}

/// Whether a rule with this name could not be run, since its call would be read as a statement.
pub fn is_statement_word(word: &str) -> bool {
    find(STATEMENTS, word).is_some() && !matches!(word, "var" | "turn" | "cycle")
}

/// The declaration that opens with this word.
pub fn declaration(word: &str) -> Option<&'static Form> {
    find(DECLARATIONS, word)
}

pub fn continues_a_line(word: &str) -> bool {
    matches!(word, "and" | "or" | "then" | "else" | "where" | "as" | "cost")
}

fn is_in_word(character: char) -> bool {
    character == '_' || pest::unicode::XID_CONTINUE(character)
}

/// The word or number that the text starts with; empty if it starts with neither.
pub fn word_at(text: &str) -> &str {
    &text[..text.find(|character| !is_in_word(character)).unwrap_or(text.len())]
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character| !is_in_word(character)).filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The keywords that a rule of the grammar lists.
    fn listed_in(rule: &str) -> Vec<&'static str> {
        let grammar = include_str!("../../grammar/puzzle.pest");
        let (_, rest) = grammar.split_once(&format!("\n{rule} = ")).unwrap();
        words(&rest[..rest.find('}').unwrap()]).flat_map(|word| word.strip_prefix("kw_")).collect()
    }

    #[test]
    fn the_tables_agree_with_the_grammar() {
        assert_eq!(listed_in("reserved"), RESERVED);
        assert!(listed_in("declaring").iter().all(|word| declaration(word).is_some()));
    }
}
