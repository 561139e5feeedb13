//! `--profile`.

use crate::support::{Folder, section, snapshot};

const TUBES: &str = r#"tile air   '.'
tile water 'a'..'c'
def depth(t) = count(c in water where c.col == t)
def top(t) = cell(rows - depth(t), t)
def fits(a, b) = depth(a) > 0 and depth(b) < rows and (depth(b) == 0 or top(a).value == top(b).value)
move pour(a in 0..cols - 1, b in 0..cols - 1 where a != b and fits(a, b)) {
    while fits(a, b) { set top(b) + up to water(top(a).value); set top(a) to air }
}
win when all c in water: depth(c.col) == rows and c.value == top(c.col).value
level """
    ab.
    ba.
    """
"#;

const CHASE: &str = r#"tile floor '.'
tile exit 'E'
piece hero 'S'
pieces dog 'D' ghost up to 3 { tired = false }
var bones in list of 0..2 up to 3 = []
move walk(d in orthogonal) cost 2 { step hero d }
move call { require count(dog) < 3; add dog at cell(0, 0) }
each turn {
    for g in dog where g.col < hero.col { try step g right; g.tired = not g.tired }
}
win when hero on exit
level """
    D.S..E
    """
"#;

#[test]
fn a_profile_names_the_work_the_bits_and_the_fast_paths_that_are_missed() {
    let shown = [TUBES, CHASE].map(|spec| {
        let outcome = Folder::new().with("spec.puzzle", spec).run(&["spec.puzzle", "--profile"]);
        section("spec.puzzle", spec) + &outcome.expect_code(0).transcript()
    });
    snapshot("solving", "profile", &shown.concat());
}
