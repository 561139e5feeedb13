//! What an editor is told of an open spec. In these texts, `§` is the cursor.

use puzzle_run::editor::{Document, apply};

use crate::support::{read, section, snapshot};

const SPEC: &str = "tile floor '.'
tile goal '🏁'
piece hero 'S' { fuel in 0..3 = 3 }
pieces box 'b' { fuel in 0..3 = 0 }
group thing = hero, box
enum side { west, east }
param reach = 2
// Whether two things are close.
def near(a, b) = distance(a, b) < reach
rule tire(p) { p.fuel = max(p.fuel - 1, 0) }
move walk(d in orthogonal) as \"go {d.letter}\" {
    step hero d
    for t in thing where near(t, hero) { let old = t.fuel; tire(t) }
}
win when hero on goal
";

/// Any file that it uses holds `SPEC`.
fn document(text: &str) -> Document {
    Document::new("folder/spec.puzzle", text, |_| Ok(SPEC.replace('\n', "\r\n").into()))
}

/// The spec with the first match of `old` replaced, and the cursor that `new` has.
fn open(old: &str, new: &str) -> (Document, String, usize) {
    assert!(SPEC.contains(old), "{old}");
    let text = SPEC.replacen(old, new, 1);
    let (cursor, text) = (text.find('§').unwrap(), text.replace('§', ""));
    (document(&text), text, cursor)
}

fn at(marked: &str) -> (Document, String, usize) {
    open(&marked.replace('§', ""), marked)
}

#[test]
fn hovers_and_highlights() {
    let places = [
        "ne§ar(t",
        "dist§ance",
        "t.fu§el;",
        "o§ld",
        "tire(§t)",
        "d.let§ter",
        "§step",
        "§pieces",
        "b) §< reach",
        "on goal§",
    ];
    let hovers = places.map(|place| {
        let (document, text, cursor) = at(place);
        let hover = document.hover(cursor).expect(place);
        section(
            &format!("{place}: {}", &text[hover.range]),
            &format!("{}\n{}", hover.code, hover.words.join("\n")),
        )
    });
    let (mut classed, mut done) = (String::new(), 0);
    for (range, class) in document(SPEC).highlights() {
        classed += &format!("{}{class:?}‹{}›", &SPEC[done..range.start], &SPEC[range.clone()]);
        done = range.end;
    }
    snapshot(
        "writing",
        "hover",
        &(section("spec", SPEC) + &hovers.concat() + &section("highlights", &classed)),
    );
}

#[test]
fn completion_knows_its_place_in_a_broken_line() {
    let cases = [
        ("win when hero on goal", "wi§", &["win", "tile"][..], &["step", "hero"][..]),
        ("step hero d", "§", &["step", "tire", "hero", "d"], &["tile", "abs", "t"]),
        (
            "step hero d",
            "step hero §",
            &["d", "up", "pushing", "west"],
            &["step", "fuel", "walk", "p"],
        ),
        ("tire(t)", "require ol§ +", &["old", "t", "d", "near", "abs"], &["a"]),
        ("tire(t) }", "}; require §", &["d"], &["old"]),
        ("tire(t)", "require t.§", &["fuel", "row"], &["hero", "abs"]),
        ("{ p.fuel = max(p.fuel - 1, 0) }", "{}\nmove m(x in cells) { require x§", &["x"], &["p"]),
    ];
    for (old, new, offered, withheld) in cases {
        let (document, _, cursor) = open(old, new);
        let words: Vec<_> = document.completions(cursor).into_iter().map(|it| it.word).collect();
        assert!(offered.iter().all(|it| words.contains(&it.to_string())), "{new}: {words:?}");
        assert!(!withheld.iter().any(|it| words.contains(&it.to_string())), "{new}: {words:?}");
    }
    for (old, new) in [("close.", "close.§"), ("'.'", "'.§'"), ("reach = 2", "reach = 2.§")] {
        let (document, _, cursor) = open(old, new);
        assert!(document.completions(cursor).is_empty(), "{new}");
    }
}

#[test]
fn a_rename_reaches_every_use_and_never_changes_the_meaning() {
    let renamed = |(document, text, cursor): (Document, String, usize), new: &str| {
        let edits = document.rename(cursor, new)?;
        Ok::<_, String>(String::from_utf8(apply(text.as_bytes(), &edits)).unwrap())
    };
    assert_eq!(renamed(at("{ fu§el"), "燃料"), Ok(SPEC.replace("fuel", "燃料")));
    let with_way =
        SPEC.replace("(d in", "(way in").replace("{d.", "{way.").replace("hero d", "hero way");
    assert_eq!(renamed(at("hero d§"), "way"), Ok(with_way));
    assert!(renamed(open("win when hero on goal", "win when )\ndef x = re§ach"), "span").is_ok());
    let refusals = [
        (at("let o§ld"), "t", "would change"),
        (at("param re§ach"), "a", "would change"),
        (at("param re§ach"), "hero", "would change"),
        (at("def ne§ar"), "max", "would change"),
        (at("def ne§ar"), "and", "cannot be a name"),
        (at("def ne§ar"), "two words", "cannot be a name"),
        (at("def ne§ar"), "", "cannot be a name"),
        (at("dist§ance"), "gap", "only a name that the spec declares"),
        (open("win when hero on goal", "def x = re§ach\nwin when reach )"), "span", "on line 16"),
    ];
    for (place, new, why) in refusals {
        assert!(renamed(place, new).is_err_and(|message| message.contains(why)), "{new}");
    }
}

#[test]
fn a_fix_is_offered_only_if_it_mends_its_line() {
    let fixes = |old, new| -> Vec<_> {
        let (document, ..) = open(old, new);
        document.problems().flat_map(|it| document.fixes(it)).map(|edit| edit.text).collect()
    };
    assert_eq!(fixes("on goal", "on gaol§"), ["goal"]);
    assert_eq!(fixes("on goal", "on goal && true§"), ["and"]);
    assert_eq!(fixes("step hero d", "stpe§ hero d"), ["step"]);
    assert_eq!(fixes("hero d", "hero north§"), ["up", "down", "left", "right"]);
    assert_eq!(fixes("on goal", "on goal ? 1 : 2§"), [""; 0]);
}

#[test]
fn every_question_has_an_answer_in_a_text_that_is_being_typed() {
    let whole = format!("\u{feff}{SPEC}{}\0", read("tests/desk/tide.puzzle")).replace('\n', "\r\n");
    for (end, _) in whole.char_indices().step_by(3) {
        let text = &whole[..end];
        let document = document(text);
        for cursor in [end, text.floor_char_boundary(end / 2)] {
            let hovered = document.hover(cursor).map(|hover| hover.range);
            let definitions = document.definitions(cursor).into_iter().map(|it| it.range);
            let places = document.references(cursor, true).into_iter().chain(definitions);
            assert!(places.chain(hovered).all(|range| text.get(range).is_some()));
            assert!(document.completions(cursor).iter().all(|it| !it.word.is_empty()));
        }
        assert!(document.highlights().map(|(range, _)| text[range].len()).all(|length| length > 0));
        assert!(String::from_utf8(apply(text.as_bytes(), &document.format())).is_ok());
    }
}

#[test]
fn the_names_of_a_used_file_are_known() {
    let text = "use \"base.puzzle\"\nmove walk { require near(hero, hero) }";
    let (found, near) = (document(text), text.find("near").unwrap());
    assert!(found.puzzle().is_some());
    assert!(
        found.hover(near).unwrap().code.starts_with("// Whether two things are close.\ndef near")
    );
    assert!(found.completions(near).iter().any(|it| it.word == "reach"));
    let definition = found.definitions(near).remove(0);
    let (name, used) = definition.file.unwrap();
    assert_eq!((name, &used[definition.range]), ("folder/base.puzzle", "near"));
    assert!(found.rename(near, "close").is_err());
    // Under another name, the move would no longer replace the used one.
    assert!(found.rename(text.find("walk").unwrap(), "stroll").is_err());

    let circle = Document::new("a.puzzle", "\r\nuse \"a.puzzle\"", |_| Ok(Vec::new()));
    let problem = circle.problems().next().unwrap();
    assert_eq!(circle.locate(problem).next(), Some(Some(2..16)));
}
