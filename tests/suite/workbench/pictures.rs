use std::fs;

use puzzle_run::{Options, Puzzle, Solver, Verdict};

use super::{MARKUP, WALK, run_in};
use crate::support::{self, Folder, section};

const RED: [u8; 3] = [0xdc, 0x32, 0x32];

fn svg(folder: &Folder, what: &str) -> String {
    run_in(folder, &format!("replay {what} --svg out.svg")).expect_code(0);
    fs::read_to_string(folder.path("out.svg")).unwrap()
}

/// For each frame of a GIF as a viewer shows it, the leftmost column that holds a colour.
fn leftmost(gif: &[u8], color: [u8; 3]) -> Vec<Option<usize>> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut decoder = options.read_info(gif).unwrap();
    let width = usize::from(decoder.width());
    let mut screen = vec![false; width * usize::from(decoder.height())];
    let mut columns = Vec::new();
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        let [left, top, cols] = [frame.left, frame.top, frame.width].map(usize::from);
        for (at, pixel) in frame.buffer.chunks(4).enumerate().filter(|(_, pixel)| pixel[3] > 0) {
            screen[(top + at / cols) * width + left + at % cols] = pixel[..3] == color;
        }
        columns.push((0..screen.len()).filter(|&at| screen[at]).map(|at| at % width).min());
    }
    columns
}

#[test]
fn text_from_a_spec_stays_text() {
    let picture = svg(&Folder::new().with("spec.puzzle", MARKUP), "spec.puzzle");
    support::snapshot(
        "workbench",
        "replay_svg",
        &(section("spec.puzzle", MARKUP) + &section("out.svg", &picture)),
    );
}

#[test]
fn every_example_gives_well_formed_svg() {
    let folder = Folder::new();
    for (name, _) in Puzzle::built_ins() {
        let puzzle = Puzzle::built_in(name).unwrap();
        let report = Solver::new(&puzzle, Options::default()).solve(&puzzle.levels()[0]).unwrap();
        let Verdict::Solved(solution) = report.verdict else { continue };
        let picture = svg(&folder, &format!("{name} --level 1"));
        let document = roxmltree::Document::parse(&picture).unwrap();
        let tracks: Vec<_> =
            document.descendants().filter_map(|node| node.attribute("keyTimes")).collect();
        assert_eq!(tracks.is_empty(), solution.moves == 0, "{name}");
        for track in tracks {
            let times: Vec<f32> = track.split(';').map(|time| time.parse().unwrap()).collect();
            assert!(
                times.is_sorted() && times[0] == 0.0 && times.ends_with(&[1.0]),
                "{name}: {track}"
            );
        }
    }
}

#[test]
fn the_red_marble_is_red_and_rolls_into_the_hole_before_it_goes() {
    let folder = Folder::new().with("level.txt", "R...O\n####B\n");
    run_in(&folder, "replay marble-escape R --levels level.txt --gif out.gif").expect_code(0);
    let columns = leftmost(&fs::read(folder.path("out.gif")).unwrap(), RED);
    let shown: Vec<_> = columns.iter().map_while(|column| *column).collect();
    assert!(shown.len() > 5 && shown.is_sorted(), "{columns:?}");
    // A cell is 56 pixels wide.
    assert_eq!(shown[shown.len() - 1] - shown[0], 4 * 56);
    assert_eq!(columns.last(), Some(&None));
}

#[test]
fn no_file_is_harmed_by_an_illegal_path_or_a_slip_of_the_name() {
    let folder = Folder::new().with("spec.puzzle", MARKUP).with("old.svg", "<svg/>");
    run_in(&folder, "replay spec.puzzle nonsense --svg old.svg").expect_code(1);
    run_in(&folder, "replay spec.puzzle --gif ./spec.puzzle").expect_code(2);
    run_in(&folder, "explore spec.puzzle --dot spec.puzzle").expect_code(2);
    let contents =
        ["old.svg", "spec.puzzle"].map(|name| fs::read_to_string(folder.path(name)).unwrap());
    assert_eq!(contents, ["<svg/>", MARKUP]);
}

#[test]
fn only_an_empty_file_or_one_of_the_same_kind_is_replaced() {
    let kinds = [
        ("replay spec.puzzle --svg out", "<?xml version=\"1.0\"?>\n<svg></svg>"),
        ("replay spec.puzzle --gif out", "GIF87a"),
        ("explore spec.puzzle --dot out", "digraph G {}"),
    ];
    let others = ["", "<html><svg></svg></html>", "digraphs are pairs of letters", WALK];
    for (line, own) in kinds {
        let folder = Folder::new().with("spec.puzzle", MARKUP);
        let is_replaced = |old: &[u8]| {
            let code = run_in(&folder, line).code;
            assert_eq!(code == 2, fs::read(folder.path("out")).unwrap() == old, "{line}");
            code == 0
        };
        for old in others.into_iter().chain(kinds.map(|(_, old)| old)) {
            fs::write(folder.path("out"), old).unwrap();
            assert_eq!(is_replaced(old.as_bytes()), old.is_empty() || old == own, "{line}: {old}");
        }

        fs::remove_file(folder.path("out")).unwrap();
        run_in(&folder, line).expect_code(0);
        run_in(&folder, line).expect_code(0);
        fs::write(folder.path("out"), own).unwrap();
        let mut permissions = fs::metadata(folder.path("out")).unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(folder.path("out"), permissions).unwrap();
        assert!(!is_replaced(own.as_bytes()), "{line}");
    }
}
