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

/// The tests' programs are the binary itself, on another spec, and a little shell.
#[cfg(unix)]
mod against {
    use super::guards_who_swap;
    use crate::support::{Folder, Outcome, section, snapshot};

    const BINARY: &str = concat!("'", env!("CARGO_BIN_EXE_puzzle-run"), "'");

    fn against(spec: &str, command: &str, options: &str) -> Outcome {
        let folder = Folder::new().with("other.puzzle", guards_who_swap());
        let command = command.replace("puzzle-run", BINARY);
        let args = ["diff", spec, "--against", &command].into_iter().chain(options.split(' '));
        folder.run(&args.collect::<Vec<_>>())
    }

    #[test]
    fn each_way_of_going_wrong_is_shrunk_and_shown() {
        let carries_over = "puzzle-run guards --judge | sed '2s/: .*/: 0/'";
        let text = [
            ("guards", "puzzle-run other.puzzle --judge", "--seed 1"),
            ("guards", "puzzle-run other.puzzle --judge", "--json"),
            ("guards", carries_over, "--seed 1"),
            ("marble-escape", "puzzle-run marble-escape --judge | sed s/-1/0/", "--seed 1"),
            ("water-jugs", "echo broken >&2; exit 3", "--level 1"),
            ("water-jugs", "sleep 600 | cat", "--level 1 --timeout 0.05"),
            ("water-jugs", "puzzle-run water-jugs --judge | sed 's/$/ \\r/'", "--tries 10"),
        ]
        .map(|(spec, command, options)| {
            let heading = format!("diff {spec} --against \"{command}\" {options}");
            section(&heading, &against(spec, command, options).transcript())
        });
        snapshot("workbench", "diff_against", &text.join("\n"));
    }

    #[test]
    fn endless_output_is_cut_off() {
        let options = "--param a=1 --param b=1 --param goal=1 --level 1";
        let messages = against("water-jugs", "yes", options).expect_code(1).stderr;
        assert!(messages.contains("does not stop printing") && messages.len() < 500, "{messages}");
    }

    #[test]
    fn a_command_that_is_not_there_is_no_difference() {
        let outcome = against("guards", "./no-such-program", "--seed 1").expect_code(2);
        assert!(outcome.stderr.contains("cannot run `./no-such-program`"), "{}", outcome.stderr);
    }
}

#[test]
fn a_spec_with_nothing_to_win_gives_cases_but_no_costs_to_compare() {
    let spec = "param n = 2\nvar x in 0..n = 0\nmove up { require x < n; x += 1 }\n\
        input n\noutput \"{count(x over reachable)}\"\nlevel (n = 2)\n";
    let folder = Folder::new().with("a.puzzle", spec);
    let made = folder.run(&["generate", "a.puzzle", "--vary", "n=7..7"]).expect_code(0).stdout;
    assert_eq!(made, "level \"Seed 1 no. 1\" (n = 7)\n");
    let refusal = folder.run(&["diff", "a.puzzle", "a.puzzle"]).expect_code(2).stderr;
    assert!(refusal.contains("--against"), "{refusal}");
    let idle = folder.run(&["diff", "a.puzzle", "--against", "echo 3", "--vary", "n=2..2"]);
    assert!(idle.expect_code(3).stderr.contains("only the given levels"));
}
