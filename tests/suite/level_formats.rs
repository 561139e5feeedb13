//! Published formats: .sok, .slc, and lists of boards one to a line.

use puzzle_run::Puzzle;

use crate::level_files::{ROOM, built_in, drawn};
use crate::support::run_with;

const TRAFFIC: &str = "ooooooooooBoAAooBoooooooCCoooooooooo";

/// Each level as it is drawn, or its mistake, and after it any warning.
fn read(name: &str, file: &str) -> Vec<String> {
    let puzzle = built_in(name);
    let (mut reader, mut found) = (puzzle.read_levels("file", file.as_bytes()), Vec::new());
    while let Some(level) = reader.next() {
        found.push(level.map_or_else(|error| error.to_string(), |level| drawn(&puzzle, &level)));
        found.extend(reader.warning().map(|warning| format!("warning: {warning}")));
    }
    found
}

#[test]
fn each_spelling_of_a_sok_board_is_the_same_board() {
    let plain = read("sokoban", "######*\n#@$  .#\n######*");
    assert_eq!(plain, ["######*/#@$  .#/######*"]);
    for file in [
        "######B\n#pb  .#\n######B",
        "6#*|#@$2 .#|6#*",
        "6#B|#pb2 .#|6#B|",
        "6#*\n#@$2 .#\n6#*",
        "2(3#)*|#@$2( ).#\n3(2(#))*",
        "\t######*\n\t#@$  .#\n\t######*",
    ] {
        assert_eq!(read("sokoban", &format!("Set\n\nOne\n{file}\nAuthor: me")), plain, "{file}");
    }
    assert_eq!(read("sokoban", "#P#|#B#"), ["#+#/#*#"]);
    assert_eq!(read("sokoban", "4*\n#@2#\n4*"), ["****/#@##/****"]);
    assert_eq!(read("sokoban", "3#\n3-\n#@#"), read("sokoban", "###\n---\n#@#"));
    assert_eq!(read("sokoban", "3#|#@#\n3#|#+#\n"), ["###/#@#", "###/#+#"]);
}

#[test]
fn no_typo_in_run_lengths_passes() {
    let board = "14#|#12-#|#@$9-.#|2(#12-#|)14#";
    for at in 0..board.len() {
        let file = format!("{ROOM}\n{}k{}\n", &board[..at], &board[at + 1..]);
        assert!(read("sokoban", &file)[1].starts_with("file:5:"), "{file}");
    }
}

#[test]
fn a_stray_digit_is_no_count_where_there_are_no_walls() {
    assert!(read("marble-escape", "RBO\n#2.")[0].contains("`2` is not a glyph"));
    assert_eq!(read("marble-escape", "RBO|#2."), ["RBO/#.."]);
}

#[test]
fn run_lengths_stop_at_the_limits() {
    for file in [
        "#@#|99999999999999999999999999#".to_owned(),
        format!("#@#|{}#{}", "9(".repeat(100_000), ")".repeat(100_000)),
        "#@#|9999999(|)#".to_owned(),
        "#@#|1000000#|1000000(#|)".to_owned(),
        "#@#\n".to_owned() + &"1000000#\n".repeat(10_000),
    ] {
        let puzzle = built_in("sokoban");
        let error = puzzle.read_levels("file", file.as_bytes()).next().unwrap().unwrap_err();
        assert!(error.help().unwrap().contains("limit"), "{error}");
    }
}

#[test]
fn a_collection_in_xml_gives_its_levels() {
    let file = r#"
<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE SokobanLevels SYSTEM "levels.dtd">
<SokobanLevels xmlns="urn:levels"><Title>Set</Title><Description>
#####
</Description><LevelCollection>
<Level Id="Tom &amp; Zoë" Height="2"><L> ##</L><L>&#35;@<![CDATA[$]]>.#</L></Level>
<Level Id="b"><L>#@k#</L></Level>
<Level><L>3#</L><L/><L>#p#</L></Level>
</LevelCollection></SokobanLevels>"#;
    let wrong = "file:8:20: `k` is not a glyph of this puzzle";
    assert_eq!(read("sokoban", file), [" ##  /#@$.#", wrong, "###/   /#@#"]);
    let first = built_in("sokoban").read_levels("file", file.as_bytes()).next().unwrap().unwrap();
    assert_eq!((first.name(), first.origin().1), (Some("Tom & Zoë"), 7));
}

#[test]
fn boards_may_come_one_to_a_line() {
    let traffic = "oooooo/ooooBo/AAooBo/oooooo/CCoooo/oooooo";
    for line in ["@", "02 @ 70", "02,@,70", "card-1\t@"] {
        let line = line.replace('@', TRAFFIC);
        assert_eq!(read("rush-hour", &format!("{line}\n{line}\n\nEasy\n{line}")), [traffic; 3]);
    }
    for line in [
        "1 2 3 4 . 6 7 5 8",
        "123406758",
        "[1, 2, 3, 4, 0, 6, 7, 5, 8]",
        "20. 1 2 3 4 0 6 7 5 8",
        "3 1 2 3 4 0 6 7 5 8 2",
    ] {
        assert_eq!(read("sliding-tiles", &format!("{line}\n{line}")), ["123/4.6/758"; 2], "{line}");
    }
    assert_eq!(read("sliding-tiles", "1 2 3 4 5 0 6 7 8 1"), ["234/5.6/781"]);
    let fifteen = "1 2 3 4 5 6 7 8 9 10 11 12 13 14 0 15";
    assert_eq!(read("sliding-tiles", fifteen), ["1234/5678/9101112/1314.15"]);
}

#[test]
fn rows_that_make_a_level_stay_rows() {
    assert_eq!(read("rush-hour", "AA.......\n\nAA.."), ["AA.......", "AA.."]);
    assert_eq!(read("sliding-tiles", "1 2 . 3"), ["12.3"]);
    let wide = format!("{TRAFFIC}\n{}", "o".repeat(36));
    assert_eq!(read("rush-hour", &wide), [wide.replace('\n', "/")]);

    let tiles = built_in("sliding-tiles");
    let mut sketch =
        tiles.sketch(&tiles.read_levels("file", &b"1234.6758"[..]).next().unwrap().unwrap());
    (sketch.rows, sketch.cols) = (1, 9);
    assert_eq!(tiles.level(&sketch).unwrap().cols(), 9);
    assert!(tiles.write_level(&sketch, "Row").starts_with("level"));
}

#[test]
fn a_bad_line_of_a_list_costs_only_itself() {
    let file = format!("{}\n{TRAFFIC}\n{}\n{TRAFFIC}\n", &TRAFFIC[1..], TRAFFIC.replace('A', "o"));
    let found = read("rush-hour", &file.repeat(500));
    assert_eq!(found.len(), 2000);
    let pair = read("rush-hour", &format!("1 {} 5\n2 {TRAFFIC} 7", "o".repeat(36)));
    assert_eq!(pair[1], found[1]);
    assert!(
        found[1996].starts_with("file:1997:1: cannot tell") && found[1998].contains("no `red`")
    );
    assert!(found[1997] == found[1999] && found[1999].contains("/AAooBo/"));
}

#[test]
fn text_that_might_be_a_level_gets_a_warning() {
    for text in
        ["WWWWW\nWSo.W\nWWWWW", "Board: 5#|#@$.#|5#", "pb.", "5*", "Comment:\n#@$.#\nComment-End:"]
    {
        let found = read("sokoban", &format!("{ROOM}\n{text}\n\n{ROOM}"));
        assert!(found.len() == 3 && found[1].starts_with("warning: file:"), "{found:?}");
    }
    let moves = "lurdlurdRR\n".repeat(4);
    assert_eq!(read("sokoban", &format!("{ROOM}\nSolution\n{moves}")).len(), 1);
}

#[test]
fn a_mistake_stops_only_the_level_that_has_it() {
    let file = format!("#@@#\n\n#kkk#\n{ROOM}\nLast\n#@$ .#\n");
    let choose = |level| run_with(&["sokoban", "--levels", "-", "--json", "--level", level], &file);
    for level in ["3", "Last"] {
        assert_eq!(choose(level).expect_code(0).costs(), ["2"]);
    }
    let second = choose("2").expect_code(2).stderr;
    assert!(second.contains("a row or a title") && !second.contains("more than one"), "{second}");
    assert!(choose("First").expect_code(2).stderr.contains("more than one"));
}

#[test]
fn the_words_of_a_board_on_one_line_are_still_names() {
    let spec = "tile one '.'\npiece line 'S'\ndef board = line\nwin when (\nboard on one)";
    Puzzle::parse("spec", spec).unwrap();
}
