//! What every solution needs, and how hard one is to come upon.

use puzzle_run::{Backend, Exploration, Explored, Options, Puzzle, Solver};

/// The first level's exploration, which must be the same on each back end.
fn explored(spec: &str) -> Exploration {
    let puzzle = Puzzle::parse("spec", spec).unwrap_or_else(|error| panic!("{error}"));
    let native = if cfg!(feature = "native") { Backend::Native } else { Backend::Auto };
    let [first, second] = [Backend::Interpreter, native].map(|backend| {
        let mut options = Options::default();
        options.backend = backend;
        Solver::new(&puzzle, options).explore(&puzzle.levels()[0], false).unwrap()
    });
    assert_eq!(first, second);
    let Explored::Done(found) = first else { panic!("{spec}") };
    found
}

/// The one move runs `body`, and wins.
fn spec_with(body: &str, declarations: &str) -> String {
    format!(
        "tile floor '.' ','\ntile mud '~'\npiece hero 'S' {{ fuel in 0..1 = 0 }}\npieces box 'b' up to 3
         var seen[0..1] = false\nvar done = false\nmove go {{ {body}; done = true }}\nwin when done
         {declarations}\nlevel \"\"\"\nS.b\n~.b\n\"\"\""
    )
}

#[test]
fn a_rule_is_needed_only_if_it_changes_something() {
    let pairs = [
        ("step hero right", "try step hero left"),
        ("slide box left", "slide box right"),
        ("slide hero down", "slide hero up"),
        ("put hero at cell(1, 1)", "put hero at cell(0, 0)"),
        ("add box at cell(1, 1)", "try add box at hero"),
        ("remove box at cell(0, 2)", "remove box at cell(0, 1)"),
        ("set hero to mud", "set hero + down to mud"),
        ("set hero to floor(1)", "set hero to floor"),
        ("seen[count(box) - 1] = true", "seen[count(box) - 1] = false"),
        ("hero.fuel += 1", "hero.fuel += 0"),
        ("charge 1", "charge 0"),
        ("for b in box { step b left }", "try { step hero right; require false }"),
    ];
    for (acts, idles) in pairs {
        let needed =
            |body| explored(&spec_with("act()", &format!("rule act() {{ {body} }}"))).needed_rules;
        assert_eq!(needed(acts), ["act"], "{acts}");
        assert_eq!(needed(idles), [""; 0], "{idles}");
    }
}

#[test]
fn a_rule_acts_through_those_that_it_calls_and_the_reactions_that_it_sets_off() {
    let rules =
        "rule outer() { inner(down) }\nrule inner(d) { step hero d }\nrule other() { step hero up }
                 when hero enters mud { hero.fuel = 1 }\nwhen hero enters floor { hero.fuel = 0 }";
    let found = explored(&spec_with("outer()", rules));
    assert_eq!(found.needed_rules, ["inner", "outer"]);
    assert_eq!(found.needed_reactions, ["when hero enters mud"]);
    let undone = explored(&spec_with("try { outer(); require false }", rules));
    assert!(undone.needed_rules.is_empty() && undone.needed_reactions.is_empty());
    let at_start = explored(&spec_with("require true", &format!("{rules}\nstart {{ outer() }}")));
    assert!(at_start.needed_rules.is_empty() && at_start.needed_reactions.is_empty());
}

#[test]
fn difficulty_is_the_luck_that_a_shortest_solution_takes() {
    let bits = |moves: &str, picture: &str| {
        let spec = format!(
            "tile floor '.'\ntile wall '#' solid\ntile exit 'E'\npiece hero 'S'\n{moves}
             win when hero on exit\nlevel \"\"\"\n{picture}\n\"\"\""
        );
        explored(&spec).difficulty.map(|difficulty| difficulty.bits())
    };
    let walk = "move walk(d in orthogonal) { step hero d }";
    assert_eq!(bits(walk, "S.........E"), Some(0.0));
    assert_eq!(bits(walk, "S..\n...\n..E"), Some(0.0));
    assert_eq!(bits(walk, "..S.E"), Some(1.0));
    // One way in three, or one in three and then one in two.
    assert_eq!(bits(walk, "..S..\n#E.##"), Some(1.0));
    assert_eq!(bits(walk, "#.#.#\n.S..E"), Some(2.6));
    assert_eq!(bits(walk, "S#E"), None);
    assert_eq!(bits("move walk(d in orthogonal) cost 0 { step hero d }", "..S.E"), Some(1.0));
    // 2,000 forks: the chance is far below the least float.
    let comb = format!("S{0}E\n{1}", "..".repeat(2000), ".#".repeat(2000) + "##");
    assert_eq!(bits(walk, &comb), Some(2000.0));
}
