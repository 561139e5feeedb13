use super::{run_in, snapshot};
use crate::support::{Folder, read};

/// An example with one piece of its text replaced, and without its comments and levels.
fn edited(name: &str, from: &str, to: &str) -> String {
    let spec = read(format!("examples/{name}.puzzle"));
    assert!(spec.contains(from), "{name} has no `{from}`");
    let rules = &spec[spec.find("puzzle \"").unwrap()..spec.find("\nlevel").unwrap()];
    rules.replace(from, to)
}

fn guards_who_swap() -> String {
    edited("guards", "lose when any g in guard: g on was(hero) and hero on was(g)", "")
}

#[test]
fn guards_with_and_without_the_rule_against_swapping() {
    let lines = [
        "diff guards spec.puzzle",
        "diff spec.puzzle guards --json",
        "diff guards spec.puzzle --size 6x6 --place S=1 T=1 X=3 #=30% --judge",
        "diff guards spec.puzzle --size 3x3 --place S=1 T=1 --tries 500",
    ];
    snapshot("diff", Some(&guards_who_swap()), &lines);
}

#[test]
fn params_are_shrunk_where_there_is_no_board() {
    let spec = edited("water-jugs", "move empty(j in jug) { water[j] = 0 }", "");
    snapshot("diff_params", Some(&spec), &["diff water-jugs spec.puzzle --level 2"]);
}

#[test]
fn thin_walls_are_shrunk() {
    let spec = edited("theseus", "repeat 2", "repeat 3");
    snapshot("diff_thin_walls", Some(&spec), &["diff theseus spec.puzzle --like Lure~him~away"]);
}

#[test]
fn specs_that_share_no_level_cannot_be_compared() {
    snapshot("diff_unrelated", None, &["diff guards marble-escape --tries 50"]);
}

#[test]
fn the_printed_level_reads_back_and_tells_the_specs_apart() {
    let folder = Folder::new().with("other.puzzle", guards_who_swap());
    for seed in 1..4 {
        let line =
            format!("diff guards other.puzzle --size 7x7 --place S=1 T=1 X=4 #=30% --seed {seed}");
        let level = run_in(&folder, &line).expect_code(1).stdout;
        std::fs::write(folder.path("level"), &level).unwrap();
        let costs = |spec: &str| {
            run_in(&folder, &format!("{spec} --levels level --json")).expect_code(0).costs()
        };
        assert_ne!(costs("guards"), costs("other.puzzle"), "{level}");
        assert!(level.lines().skip(1).map(str::len).sum::<usize>() <= 16, "{level}");
    }
}
