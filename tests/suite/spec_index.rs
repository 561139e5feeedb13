//! What an editor learns from a spec, and where that lies in the files as they were saved.

use puzzle_run::editor::{Inspection, Location, inspect};
use puzzle_run::{Options, Puzzle, Solver};

use crate::support::{read, stems};

fn inspected(spec: &[u8]) -> Inspection {
    inspect(("spec", spec), &[]).unwrap()
}

fn text(spec: &str, at: Location) -> &str {
    &spec[at.start..at.end]
}

fn line(spec: &str, at: Location) -> usize {
    1 + spec[..at.start].matches('\n').count()
}

fn locations(found: &Inspection) -> Vec<Location> {
    let notes = [&found.declarations, &found.built_ins, &found.types].into_iter().flatten();
    let problems = found.diagnostics.iter().flat_map(|(_, places)| places);
    let references = found.references.iter().map(|(at, _)| at);
    notes
        .map(|(at, _)| at)
        .chain(references)
        .chain(problems)
        .chain(&found.comments)
        .copied()
        .collect()
}

const BROKEN: &str = "tile floor '.' // café
piece hero 'é' { fuel in 0..3 = 3 }
def twice(floor) = 2 * floor
move walk(d in orthogonal) {
    step hero d )
    hero.fuel = twice(nonsense) + abs(d.row)
}
win when hero on floor // last";

#[test]
fn a_broken_spec_yields_what_was_learnt() {
    let found = inspected(BROKEN.as_bytes());
    assert!(found.puzzle.is_none());
    let problems: Vec<_> = found.diagnostics.iter().map(|(_, at)| text(BROKEN, at[0])).collect();
    assert_eq!(problems, [")", "nonsense"]);

    let words = |notes: &[(Location, String)]| -> Vec<_> {
        notes.iter().map(|(at, note)| format!("{}: {note}", text(BROKEN, *at))).collect()
    };
    let declared = [
        "floor: a tile kind",
        "hero: a single piece",
        "fuel: a field",
        "twice: a def",
        "floor: a name for one fixed value",
        "walk: a move",
        "d: a name for one fixed value",
    ];
    assert_eq!(words(&found.declarations), declared);
    let uses = found.references.iter().map(|&(at, to)| (text(BROKEN, at), line(BROKEN, to)));
    let declared_on =
        [("floor", 3), ("hero", 2), ("fuel", 2), ("twice", 3), ("d", 4), ("hero", 2), ("floor", 1)];
    assert_eq!(uses.collect::<Vec<_>>(), declared_on);
    for typed in ["fuel: a number", "d: a vector", "abs(d.row): a number", "hero: a piece"] {
        assert!(words(&found.types).contains(&typed.to_owned()), "{typed}");
    }
    assert_eq!(words(&found.built_ins)[1], "abs: abs(NUMBER)\n\nThe number without its sign.");
}

#[test]
fn locations_are_in_the_bytes_as_saved() {
    type Save = fn(&str) -> Vec<u8>;
    let ways: [(&[u8], Save); 7] = [
        (b"\xef\xbb\xbf", |text| text.replace('\n', "\r\n").into()),
        (b"", |text| text.replace('\n', "\r").into()),
        (b"", |text| text.replace('\n', "\r\r\n\x1a\u{feff}").into()),
        (b"", |text| text.replace(' ', "\u{a0}").into()),
        (b"", |text| text.replace('🙂', "©").chars().map(|c| c as u8).collect()),
        (b"\xff\xfe", |text| {
            text.replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect()
        }),
        (b"", |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect()),
    ];
    let clean = format!("// 🙂\n\n{BROKEN}");
    for (mark, save) in ways {
        let saved = |offset| mark.len() + save(&clean[..offset]).len();
        let expected = locations(&inspected(clean.as_bytes())).into_iter();
        let expected =
            expected.map(|at| Location { start: saved(at.start), end: saved(at.end), ..at });
        let found = locations(&inspected(&[mark, &save(&clean)].concat()));
        assert_eq!(found, expected.collect::<Vec<_>>());
    }
}

#[test]
fn every_comment_is_kept_and_nothing_else_is_one() {
    let run = "  // again \n\n".repeat(40);
    let spec = format!(
        "puzzle \"a // b\" // title\ntile slash '/'\n{run}def n = [1, // inside\n 2]\n\
         def ) // broken\nlevel \"\"\" // picture\n//\n\"\"\"\n// end"
    );
    let found = inspected(spec.as_bytes());
    let comments: Vec<_> = found.comments.iter().map(|&at| text(&spec, at)).collect();
    let last = ["// inside", "// broken", "// picture", "// end"];
    assert_eq!(comments, [&["// title"][..], &["// again"; 40], &last].concat());
}

#[test]
fn every_name_can_be_renamed() {
    for folder in ["examples", "tests/corners"] {
        for name in stems(folder, "puzzle") {
            let mut spec = read(format!("{folder}/{name}.puzzle"));
            let found = inspected(spec.as_bytes());
            let Some(puzzle) = found.puzzle else { continue };
            let declared = found.declarations.iter().map(|(at, _)| at.end);
            let ends: std::collections::BTreeSet<_> =
                declared.chain(found.references.iter().map(|(at, _)| at.end)).collect();
            ends.iter().rev().for_each(|&end| spec.insert_str(end, "_new"));
            let renamed = Puzzle::parse(&name, &spec).unwrap_or_else(|error| panic!("{error}"));
            assert_eq!(renamed.warnings().len(), puzzle.warnings().len(), "{name}");
            assert!(renamed.piece_kinds().all(|kind| kind.ends_with("_new")), "{name}");
        }
    }
}

#[test]
fn messages_and_faults_name_their_own_file() {
    let main = ("main", "move add { n += 1 }\nwin when false\nlevel".as_bytes());
    let with = |other: &str| inspect(main, &[("other", other.as_bytes())]).unwrap();
    let places = |problem: &puzzle_run::Diagnostic| -> Vec<_> {
        problem
            .places()
            .map(|place| format!("{}:{}:{}", place.file, place.line, place.column))
            .collect()
    };

    let sound = with("\nvar n in 0..1 = 0\nlevel");
    let (at, to) = sound.references[0];
    assert_eq!([at, to].map(|at| (at.file, at.start, at.end)), [(0, 11, 12), (1, 5, 6)]);
    let puzzle = sound.puzzle.unwrap();
    let origins: Vec<_> = puzzle.levels().iter().map(|level| level.origin()).collect();
    assert_eq!(origins, [("main", 3), ("other", 3)]);
    let fault = Solver::new(&puzzle, Options::default()).solve(&puzzle.levels()[0]).unwrap_err();
    assert_eq!(places(fault.diagnostic()), ["main:1:12", "other:2:10"]);
    let report = fault.diagnostic().render(false);
    assert!(report.contains("[main:1:12]") && report.contains("[other:2:10]"), "{report}");

    let unclosed = inspect(("main", b"start {"), &[("other", b"}")]).unwrap();
    let problems: Vec<_> = unclosed.diagnostics.iter().map(|(each, _)| places(each)).collect();
    assert_eq!(problems, [["main:1:7"], ["other:1:1"]]);
}
