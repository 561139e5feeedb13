//! Lists, words, literal text and JSON are read as they come, or refused with their line.

use super::judged;
use crate::support::{run, run_with, section, snapshot};

const PARAMS: &str = r#"
    param n = 0; param m = 0; param xs = [0]; param ys = [0]; param table = [[0]]
    param word = ""; param words = [""]; param letter = 'a'; param letters = "a"; param flag = false
    enum side { N, E }
    param facing = N
"#;

const BOARD: &str = "
    tile floor '.' 0
    tile wall '#' 1 solid
    piece hero at cell(0, 0)
    move walk(d in directions) { step hero d }
    win when hero on last(cells)
";

const SWAP: &str = "
    tile card 1..4
    move swap(c in cells, d in [right, down] where not c + d on outside) { cycle [c, c + d] }
    win when matches goal
";

/// A format, the params to print, an input, and what is printed.
#[rustfmt::skip]
pub const READINGS: &[(&str, &str, &str, &str)] = &[
    ("n xs[n]", "{xs}", "3\n1 -2\n3\n0\n1 7", "[1,-2,3]\n[]\n[7]"),
    ("cases n m table[n][m + 1]", "{table}", "1\n2 1\n1 2\n3 4", "[[1,2],[3,4]]"),
    ("n (xs words)[n] m", "{xs} {words} {m}", "2\n1 one\n2 two\n9", "[1,2] [one,two] 9"),
    ("n table[n][_]", "{table}", "3\n2 5 6\n0\n1 7", "[[5,6],[],[7]]"),
    ("xs[_] ys[count(xs)]", "{ys}", "2 1 2\n3 4", "[3,4]"),
    (r#"xs[until "-1"]"#, "{xs}", "1 -10\n3 -1\n-1", "[1,-10,3]\n[]"),
    (r#"table[until "0 0"][2]"#, "{table}", "0 1\n2 0\n0 0", "[[0,1],[2,0]]"),
    ("n table[n][line]", "{table}", "3\n1 2\n\n3", "[[1,2],[],[3]]"),
    (r#"(xs ":" table[until "\n"])[]"#, "{xs} {table}", "1: 2 3\n2:\n3: 1", "[1,2,3] [[2,3],[],[1]]"),
    ("xs[] words[]", "{xs} {words}", "1 2\n3\n\na b\nc", "[1,2,3] [a,b,c]"),
    ("table[][2]", "{table}", "1,2\n3,4", "[[1,2],[3,4]]"),
    ("xs[line]", "{xs}", "1, 2,3\n4", "[1,2,3]\n[4]"),
    ("n word[line]", "{word}!", "1\ntwo  words", "two  words!"),
    ("n letters[n]", "{letters}", "4 ab\nc d", "abcd"),
    ("(letters xs)[line]", "{letters} {xs}", "R5 L-12", "RL [5,-12]"),
    (r#""depth:" n "target:" m "," xs[1]"#, "{n} {m} {xs}", "depth: 5\ntarget: 10,11", "5 10 [11]"),
    (r#"n "x" m "->" word "," letter"#, "{n} {m} {word} {letter}", "3x4 -> box,z", "3 4 box z"),
    ("n letter facing flag", "{n} {letter} {facing} {flag}", "10R E 1", "10 R E true"),
    (r#"word n until "END""#, "{word} {n}", "ENDS 1\nb 2\nEND\nnot read", "ENDS 1\nb 2"),
    ("n m xs[m] word until zeros", "{xs}", "0 1 5 a\n0 0", "[5]"),
    ("n _[n] m", "{m}", "2 a b 7", "7"),
    ("json table word n flag", "{table} {word} {n} {flag}", "[[1],[]]\n\"a b\"\n-3\ntrue", "[[1],[]] a b -3 true"),
    ("json words n m", "{words} {n} {m}", "words = [\"a\",\n \"\\u00e9\"], k = 1, m = 2", "[a,é] 1 2"),
    ("json facing letter _", "{facing}{letter}", "\"E\" \"x\" {}\n\"N\" \"y\" null", "Ex\nNy"),
];

pub fn echo(format: &str, printed: &str) -> String {
    format!("{PARAMS}\ninput {format}\noutput \"{printed}\"\n")
}

#[test]
fn each_kind_of_item_is_read_however_its_file_was_saved() {
    for (format, printed, input, wanted) in READINGS {
        let windows = format!("\u{feff}{} \r\n\r\n", input.replace('\n', " \t\r\n"));
        for input in [input, windows.as_str()] {
            let outcome = judged(&echo(format, printed), input, &[]).expect_code(0);
            assert_eq!(outcome.stdout.trim_end(), *wanted, "input {format}, on {input:?}");
        }
    }
}

#[test]
fn grids_come_as_json_in_layers_and_with_goals() {
    let layered = format!("{BOARD}\nboard layers").replace("cell(0, 0)", "cell(0, 0, 0)");
    for (rules, format, input, wanted) in [
        (BOARD, "json grid", "[[0,1],[0,0]]\n[\".#\",\"#.\"]\n[[\".\",\".\"]]", "2\n-1\n1\n"),
        (BOARD, "grid(2, 3)", "0 1 0 0 0 0\n", "3\n"),
        (&layered, "layers rows cols grid until zeros", "2 1 3\n.#.\n\n...\n\n0 0 0\n", "3\n"),
        (&layered, "layers rows cols", "2 3 4\n", "6\n"),
        (SWAP, "size grid goal", "2\n1 2\n3 4\n\n2 1\n4 3\n2\n12\n34\n??\n?1\n", "2\n2\n"),
        (SWAP, "grid goal", "123\n\n321\n", "3\n"),
        (SWAP, "json grid goal", "[[1,2,3]]\n[[\"?\",\"?\",1]]\n", "2\n"),
    ] {
        let outcome = judged(&format!("{rules}\ninput {format}"), input, &[]).expect_code(0);
        assert_eq!(outcome.stdout, wanted, "input {format}");
    }
}

#[test]
fn bad_input_is_refused_with_its_line() {
    let lists = [
        ("n xs[n]", "3\n1 2\n"),
        ("n xs[n]", "2\n1 two\n"),
        ("n xs[n]", "-1\n"),
        ("n xs[n]", "999999999999\n1\n"),
        ("n table[n][_]", "1\n-2\n"),
        ("xs[0]", "1\n"),
        (r#"xs[until "0"]"#, "1 2\n3\n"),
        ("table[line][2]", "1 2 3\n4\n"),
        ("n xs[line]", "1 2\n3\n"),
        (r#""depth:" n "," m"#, "deep: 1,2\n"),
        (r#""depth:" n "," m"#, "depth: 1;2\n"),
        ("facing", "W\n"),
        ("n m", "[1,2]\n"),
        ("json table", "[[1,2],\n [3 4]]\n"),
        ("json table", "[[1,2],\n"),
        ("json table", "[[1,2],[3,4.5]]\n"),
        ("json word n", "\"a\"\n"),
        ("json n m", "m = 1, n = 2\n"),
    ];
    let boards = [
        ("json grid", "[[0,0],[0]]\n"),
        ("json grid", "[[0,7]]\n"),
        ("json grid", "[[]]\n"),
        ("rows cols grid", "two words\n"),
        ("rows cols grid", "A title\n..#\n"),
    ];
    let quiet = |format: &str| {
        let names =
            ["n", "m", "xs", "ys", "table", "word", "words", "letter", "letters", "flag", "facing"];
        echo(format, &names.map(|name| format!("{{{name}}}")).concat())
    };
    let specs = lists.map(|(format, input)| (format, quiet(format), input)).into_iter();
    let specs = specs
        .chain(boards.map(|(format, input)| (format, format!("{BOARD}\ninput {format}"), input)));
    let shown = specs.map(|(format, spec, input)| {
        section(&format!("input {format}"), &judged(&spec, input, &[]).expect_code(2).stderr)
    });
    snapshot("contests", "bad-input", &shown.collect::<String>());
}

#[test]
fn lists_that_read_nothing_come_to_an_end() {
    let outcome = judged(&echo("n m _[n][n][m]", ""), "8000000 0\n", &[]).expect_code(2);
    assert!(outcome.stderr.contains("pass the limit"), "{}", outcome.stderr);
}

#[test]
fn a_param_of_any_type_is_set_from_the_command_line() {
    let lock = |params: &[&str]| {
        run_with(&[&["combination-lock", "--judge"], params].concat(), "[] \"0001\"")
    };
    assert_eq!(lock(&["--param", "target=0099"]).stdout, "2\n");
    assert_eq!(lock(&["--param", r#"deadends=["0001"]"#]).stdout, "-1\n");
    let refused = ["deadends=[1]", "deadends=0001", "deadend=[]"]
        .map(|param| lock(&["--param", param]).expect_code(2).stderr);
    let number = run(&["water-jugs", "--param", "a=x"]).expect_code(2).stderr;
    snapshot("contests", "bad-params", &(refused.concat() + &number));
}

#[test]
fn a_spec_with_an_input_needs_no_levels() {
    let folder = crate::support::Folder::new().with("a.puzzle", format!("{BOARD}\ninput grid"));
    assert_eq!(folder.run(&["check", "a.puzzle"]).expect_code(0).stderr, "");
}
