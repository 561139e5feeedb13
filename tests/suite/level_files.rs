//! Files as people save, type and publish them read the same as clean ones.

use puzzle_run::{Level, Position, Puzzle};

use crate::support::read;

pub const ROOM: &str = "#####\n#@$.#\n#####\n";

type Saving = (&'static str, fn(&str) -> Vec<u8>);

const SAVINGS: &[Saving] = &[
    ("CRLF", |text| text.replace('\n', "\r\n").into()),
    ("CR", |text| text.replace('\n', "\r").into()),
    ("BOM", |text| format!("\u{feff}{text}").into()),
    ("UTF-16", |text| {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
    }),
    ("UTF-16 with no mark", |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect()),
    ("no last newline", |text| text.trim_end().into()),
    ("blank lines around", |text| format!("\n \n{text}\n\n").into()),
    ("trailing spaces", |text| text.replace('\n', " \t \n").into()),
    ("Ctrl-Z", |text| format!("{text}\x1a").into()),
    ("no-break spaces", |text| text.replace(' ', "\u{a0}").into()),
];

pub fn built_in(name: &str) -> Puzzle {
    Puzzle::built_in(name).unwrap()
}

/// Its cells, with `/` between the rows, and a mark before each that has a thin wall on that side.
pub fn drawn(puzzle: &Puzzle, level: &Level) -> String {
    let start = Position::start(puzzle, level).unwrap();
    let cell = |row, col| {
        let mark = |side, mark| if start.wall(row, col, side) { mark } else { "" };
        format!("{}{}{}", mark((0, -1), "|"), mark((-1, 0), "^"), start.glyph(row, col))
    };
    let row = |row| (0..level.cols()).map(|col| cell(row, col)).collect::<String>();
    (0..level.rows()).map(row).collect::<Vec<_>>().join("/")
}

fn cases(puzzle: &Puzzle, input: impl AsRef<[u8]>) -> Vec<String> {
    puzzle.read_cases("input", input.as_ref()).map(|case| drawn(puzzle, &case.unwrap())).collect()
}

fn cases_of(spec: &str, input: &str) -> Vec<String> {
    cases(&Puzzle::parse("spec", spec).unwrap(), input)
}

fn names(file: impl AsRef<[u8]>) -> Vec<String> {
    let puzzle = built_in("sokoban");
    let levels = puzzle.read_levels("file", file.as_ref());
    levels.map(|level| level.unwrap().name().unwrap_or("-").to_owned()).collect()
}

#[test]
fn saving_changes_no_level() {
    for name in ["marble-escape", "sokoban", "theseus", "monkey-knight", "guards"] {
        let (puzzle, input) = (built_in(name), read(format!("tests/gallery/{name}.in")));
        let spec = read(format!("examples/{name}.puzzle"));
        let levels = |p: &Puzzle| p.levels().iter().map(|l| drawn(p, l)).collect::<Vec<_>>();
        for (way, save) in SAVINGS {
            assert_eq!(cases(&puzzle, save(&input)), cases(&puzzle, &input), "{name}, {way}");
            assert_eq!(
                levels(&Puzzle::parse(name, save(&spec)).unwrap()),
                levels(&puzzle),
                "{way}"
            );
        }
    }
}

#[test]
fn typing_changes_no_case() {
    for input in [
        "2 3\nRB.\n#.O\n",
        "\n2\t3\n\nRB.\n\n#.O\n\n",
        "2\n3\nR B .\n# . O\n",
        "  2 3\n\tRB.\n    #.O",
        "2 3 RB.#.O\n",
        "2 3\nRB.#.O\n",
        "2 3 RB.\n#.O\n",
    ] {
        assert_eq!(cases(&built_in("marble-escape"), input), ["RB./#.O"], "{input:?}");
    }
}

#[test]
fn numbers_are_split_only_at_gaps_or_in_one_column() {
    let spec = "tile n 0..99\ninput rows cols grid";
    let puzzle = Puzzle::parse("spec", spec).unwrap();
    let values = |input: &str| {
        let level = puzzle.read_cases("input", input.as_bytes()).next().unwrap().unwrap();
        let start = Position::start(&puzzle, &level).unwrap();
        let cells = 0..level.rows() * level.cols();
        cells.map(|i| start.tile(i / level.cols(), i % level.cols()).value).collect::<Vec<_>>()
    };
    assert_eq!(values("1 2\n12"), [1, 2]);
    assert_eq!(values("1 2\n12 3"), [12, 3]);
    assert_eq!(values("2 1\n12\n3"), [12, 3]);
    assert_eq!(values("2 2\n10,2\n03, 4"), [10, 2, 3, 4]);
    assert_eq!(values("2 2 1234"), [1, 2, 3, 4]);
}

#[test]
fn where_space_is_a_glyph_short_and_empty_rows_are_filled() {
    let spec = "tile air ' '\ntile rock '#'\ninput rows cols grid";
    assert_eq!(cases_of(spec, "3 3\n #\n\n###\n\n2 2\n  \n#\n"), [" # /   /###", "  /# "]);
    assert_eq!(cases_of(spec, "  2 2\n   #\n  ##\n"), [" #/##"]);
}

#[test]
fn a_grid_of_unknown_size_ends_at_a_blank_line() {
    let spec = "tile a '.' '#'\nparam n = 0\ninput n grid";
    assert_eq!(cases_of(spec, "1\n.#\n#.\n\n2\n###\n"), [".#/#.", "###"]);
}

#[test]
fn words_around_a_grid_are_skipped() {
    let spec = "tile a '.' '#'\ninput _ grid(2, 2) _";
    assert_eq!(cases_of(spec, "01 .##. 5\nx\n##\n..\ny\n"), [".#/#.", "##/.."]);
}

#[test]
fn a_case_with_a_size_and_no_grid_is_a_blank_board() {
    assert_eq!(cases_of("tile a '.'\ninput size", "1 2"), [".", "../.."]);
}

#[test]
fn a_judge_counts_the_cells_of_a_thin_walled_board() {
    let spec = "board thin walls\ntile a '.'\ninput rows cols grid";
    assert_eq!(cases_of(spec, "2 2\n  + + +\n   .|.\n  +-+ +\n   . .\n  + + +\n"), [".|./^.."]);
}

#[test]
fn titles_name_the_levels_that_they_belong_to() {
    for (file, wanted) in [
        (format!("My set\n\nOne\n{ROOM}\nTwo\n{ROOM}"), ["One", "Two"]),
        (format!("1-1-1\n{ROOM}Crypt\n{ROOM}"), ["1-1-1", "Crypt"]),
        (format!("; a\n{ROOM}; b\n{ROOM}"), ["a", "b"]),
        (format!("; 1\n\n{ROOM}\n; 2\n'Hall'\n\n{ROOM}"), ["1", "2 'Hall'"]),
        (format!("{ROOM}; a\n\n{ROOM}; b\n"), ["a", "b"]),
        (format!("Title: Set\n\n{ROOM}Title: a\nAuthor: x\n\n{ROOM}Title: b\n"), ["a", "b"]),
        (format!("{ROOM}\nTitle: a\n\n{ROOM}\nTitle: b\n"), ["a", "b"]),
        (format!("Title: a\n\n{ROOM}\nTitle: b\n\n{ROOM}"), ["a", "b"]),
        (format!("Title: a\n{ROOM}Title: b\n{ROOM}"), ["a", "b"]),
        (format!("Level 1: Dawn\n{ROOM}Solution: R\n\n{ROOM}"), ["Level 1: Dawn", "-"]),
        (format!("{ROOM}Comment:\n{ROOM}\nwords\nComment-End:\n\n{ROOM}"), ["-", "-"]),
        (format!("{ROOM}Comment: some\nmore words\nComment-End:\n\n{ROOM}"), ["-", "-"]),
        (format!(":: Wall.........: # ::\n\n#1\n{ROOM}\n#2\n{ROOM}"), ["#1", "#2"]),
        (format!("Set\n\nPart one: easy\n\n{ROOM}\nAuthor: me\n\n{ROOM}"), ["Part one: easy", "-"]),
        (format!("Size: 3\nKind: 4\n\n{ROOM}\nTwo\n\nRank: 2\n\n{ROOM}"), ["-", "Two"]),
        (format!("Notes\n\nTitle: Set\n\nOne\n\n{ROOM}\nTwo\n\n{ROOM}"), ["One", "Two"]),
        (format!("{ROOM}Title: a\nan easy one\n\n{ROOM}"), ["a", "-"]),
        (format!("{ROOM}\nSolution\nR\nby me\n\n{ROOM}"), ["-", "-"]),
        (format!("{ROOM}\nBest\n\n2(lr)\nR\n\n{ROOM}"), ["-", "-"]),
        (format!("a\n\n{ROOM}\nSolution\nR\n\nDull\n\n{ROOM}"), ["a", "Dull"]),
        (format!("B\n{ROOM}b\n{ROOM}"), ["B", "b"]),
        (format!("Bob\n{ROOM}\nD\n{ROOM}"), ["Bob", "D"]),
        (
            format!("1-2|3-4|5-6\n{ROOM}\n#1 - #20 | 2001\n{ROOM}"),
            ["1-2|3-4|5-6", "#1 - #20 | 2001"],
        ),
        (format!("#b\n{ROOM}P B\n{ROOM}"), ["#b", "P B"]),
        (format!("1.\n{ROOM}1B\n{ROOM}"), ["1.", "1B"]),
        (
            format!("Set\n---\n\na\n\n{ROOM}\n* * *\n\nSo\n...\n\nb\n{ROOM}\n--- end ---"),
            ["a", "b"],
        ),
        (format!("{ROOM}Comment:\nwords\n\n{ROOM}"), ["-", "-"]),
        (format!("{ROOM}Comment:\n\n{ROOM}Title: b\nComment: c\nComment-End:"), ["-", "b"]),
    ] {
        assert_eq!(names(&file), wanted, "{file}");
    }
    assert_eq!(names([b"; Caf\xe9\n", ROOM.as_bytes()].concat()), ["Café"]);
    assert_eq!(names([b"\xef\xbb\xbfCaf\xe9\n", ROOM.as_bytes()].concat()), ["Café"]);
}

#[test]
fn no_typo_in_a_row_passes() {
    for (name, picture) in [("sokoban", "####\n#@$.#\n#  #\n####"), ("klotski", ".AA.\n.AA.\nBC..")]
    {
        let puzzle = built_in(name);
        for (at, _) in picture.char_indices().filter(|&(_, c)| c != '\n') {
            for typo in ["k", ":", "0", "é"] {
                let file = format!("{}{typo}{}", &picture[..at], &picture[at + 1..]);
                assert!(puzzle.read_levels("file", file.as_bytes()).any(|l| l.is_err()), "{file}");
            }
        }
    }
}

#[test]
fn a_judges_header_is_no_title_even_above_a_faulty_grid() {
    let puzzle = built_in("marble-escape");
    let first = |file: &str| puzzle.read_levels("file", file.as_bytes()).next().unwrap();
    assert!(first("3 3\nRBO\n\n...\n").unwrap_err().message().contains("judge's input"));
    assert_eq!(first("3\nRBO\n").unwrap().name(), Some("3"));
}

#[test]
fn a_mistake_far_into_a_stream_has_its_line() {
    let marble = built_in("marble-escape");
    let input = "1 3\nRBO\n".repeat(50_000) + "1 3\nRB?\n";
    let mut read = marble.read_cases("input", input.as_bytes());
    assert_eq!(read.by_ref().take(50_000).filter(Result::is_ok).count(), 50_000);
    assert!(read.next().unwrap().unwrap_err().to_string().starts_with("input:100002:3:"));

    let file = "; title\nRBO\n\n".repeat(50_000) + "RB?\n\nOBR\n";
    let last: Vec<_> = marble.read_levels("file", file.as_bytes()).skip(50_000).collect();
    assert!(last[0].as_ref().unwrap_err().to_string().starts_with("file:150001:3:"));
    assert_eq!(last[1].as_ref().unwrap().number(), 50_002);
}

#[test]
fn a_board_may_be_a_thousand_cells_square() {
    let row = ".".repeat(1000) + "\n";
    let file = format!("RBO{}{}", &row[3..], row.repeat(999));
    let level = built_in("marble-escape").read_levels("file", file.as_bytes()).next().unwrap();
    assert_eq!(level.map(|level| (level.rows(), level.cols())).unwrap(), (1000, 1000));
}

#[test]
fn a_tab_that_ends_a_row_is_no_cell_however_the_input_ends() {
    let spec = "tile floor '.'; tile wall '\\t' solid; input rows cols grid";
    let puzzle = Puzzle::parse("spec", spec).unwrap();
    for input in ["2 2\n.\t\n..\n", "2 2\n.\t\n.."] {
        let error = puzzle.read_cases("input", input.as_bytes()).next().unwrap().unwrap_err();
        assert!(error.message().contains("1 cell"), "{error}");
    }
}

#[test]
fn a_case_with_an_extra_row_is_not_handed_out() {
    for (name, input) in [
        ("marble-escape", "1 3\nRBO\n\n...\n"),
        ("guards", "1\n2\nS.\n.T\n..\n"),
        ("sliding-tiles", "2 2\n12\n3.\n4.\n"),
    ] {
        let error = built_in(name).read_cases("input", input.as_bytes()).next().unwrap();
        assert!(error.unwrap_err().message().contains("too many rows"), "{name}");
    }
    assert_eq!(cases_of("tile a '.'\ninput _ grid(1, 2)", ". ..\n.\n..\n"), ["..", ".."]);
}

#[test]
fn an_expect_line_goes_to_its_own_picture() {
    use puzzle_run::Expect::{Cost, Unsolvable};
    let puzzle = puzzle_run::Puzzle::built_in("sokoban").unwrap();
    let expects = |text: &str| -> Vec<_> {
        let text = text.replace('%', "#@$.#");
        let levels = puzzle.read_levels("pack", text.as_bytes());
        levels.map(|level| level.map(|it| it.expect()).map_err(|why| why.to_string())).collect()
    };
    let [one, two] = [1, 2].map(|cost| Ok(Some(Cost(cost))));
    for both in [
        "Expect: 1\n%\n\nExpect: 2\n%",
        "Expected: 1\n%\n\nexpected: 2\n%",
        "%\r\nexpect:1\r\n\r\n%\r\nEXPECT : 2  \r\n",
        "; a\nExpect: 1\n%\n; b\nExpect: 2\n%",
        "%\nTitle: a\nExpect: 1\n%\nTitle: b\nExpect: 2",
        "%\n\nExpect: 1\n\n%\n\nExpect: 2\n\n",
        "Expect: 1\n\n%\n\nExpect: 2\n\n%",
        "%\nExpect: 1\nExpect: 2\n%",
    ] {
        assert_eq!(expects(both), [one.clone(), two.clone()], "{both}");
    }
    for second in ["%\n\nExpect: 2\n%", "%\n; b\nExpect: 2\n%", "; Expect: 1\n%\n\n%\nExpect: 2"] {
        assert_eq!(expects(second), [Ok(None), two.clone()], "{second}");
    }
    assert_eq!(expects("%\nExpect: unsolvable"), [Ok(Some(Unsolvable))]);
    let refused = |message: &str| [Err(message.to_owned()), Ok(None)];
    assert_eq!(
        expects("%\nExpect: soon\n\n%"),
        refused("pack:2:1: this is no answer that a level can have")
    );
    assert_eq!(
        expects("Expect: 1\n%\nExpect: 1\n\n%"),
        refused("pack:3:1: this level has two `Expect:` lines")
    );
}
