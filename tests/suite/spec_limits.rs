//! A spec past a limit is refused by name, and one just within the limits is solved.

use crate::support::{BACKENDS, Folder, section, snapshot};

/// A spec that is won in two moves if `condition` holds only in column 2.
fn winning(condition: &str, more: &str) -> String {
    let small = "tile floor '.'\npiece hero 'S'\nmove walk { step hero right }";
    format!("{small}\n{more}\nwin when {condition}\nlevel \"\"\"\nS..\n\"\"\"\n")
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

fn parenthesised(depth: usize) -> String {
    winning(&format!("{}hero.col{} == 2", "(".repeat(depth), ")".repeat(depth)), "")
}

fn nested_blocks(depth: usize) -> String {
    let body = format!("{}{{}}{}", "{ if hero.col < 9 ".repeat(depth), "}".repeat(depth));
    winning("hero.col == 2", &format!("each turn {body}"))
}

fn sum_of(terms: usize) -> String {
    winning(&format!("hero.col{} == 2", " + hero.row".repeat(terms)), "")
}

fn chain_of_defs(count: usize) -> String {
    let defs = lines(count, |n| format!("def d{} = d{n} + hero.row", n + 1));
    winning(&format!("d{count} == 2"), &format!("def d0 = hero.col\n{defs}"))
}

fn else_ifs(count: usize) -> String {
    let arms = lines(count, |n| format!("if hero.col == {} {{ lose }} else", n + 3));
    winning("hero.col == 2", &format!("each turn {{ {arms} {{}} }}"))
}

#[test]
fn too_much_is_refused_by_name() {
    let doubling = lines(60, |n| format!("def d{} = d{n} + d{n}", n + 1));
    let rules = lines(60, |n| format!("rule r{}() {{ r{n}(); r{n}() }}", n + 1));
    let cases = [
        ("spec-size", "a chain of a million terms", sum_of(1_000_000)),
        ("nested-brackets", "201 parentheses", parenthesised(201)),
        ("nested-blocks", "201 blocks", nested_blocks(201)),
        ("long-chain", "a chain of 1,000 terms", sum_of(1000)),
        ("long-else-if", "1,000 times `else if`", else_ifs(1000)),
        ("deep-defs", "5,000 defs, each using the last", chain_of_defs(5000)),
        (
            "doubling-defs",
            "60 defs, each using the last twice",
            winning("d60 == 0", &format!("def d0 = rows\n{doubling}")),
        ),
        (
            "doubling-rules",
            "60 rules, each running the last twice",
            format!("start {{ r60() }}\nrule r0() {{}}\n{rules}"),
        ),
        ("glyphs", "a range of a trillion glyphs", "tile block 1..1000000000000".to_owned()),
        ("kinds", "10,001 tiles", lines(10_001, |n| format!("tile t{n}"))),
        ("problems", "100 unknown names", lines(100, |n| format!("def d{n} = unknown{n}"))),
        (
            "far-along-a-line",
            "an unknown name after 70,000 spaces",
            winning(&format!("{}nonsense", " ".repeat(70_000)), ""),
        ),
        ("not-text", "a zero byte", "tile floor '.'\n\0".to_owned()),
    ];
    for (name, about, spec) in cases {
        let outcome = Folder::new().with("big.puzzle", spec).run(&["check", "big.puzzle"]);
        let transcript = outcome.expect_code(2).transcript();
        snapshot("limits", name, &(section("big.puzzle", about) + &transcript));
    }
}

#[test]
fn nesting_past_the_stack_is_refused() {
    let prefixes =
        ["not ", "- ", "[", "if true then "].map(|prefix| winning(&prefix.repeat(100_000), ""));
    for spec in prefixes.into_iter().chain([parenthesised(200_000), nested_blocks(50_000)]) {
        let outcome = Folder::new().with("big.puzzle", spec).run(&["big.puzzle"]).expect_code(2);
        assert!(outcome.stderr.contains("nesting limit"), "{}", outcome.stderr);
    }
}

#[test]
fn the_deepest_specs_are_solved() {
    let alternatives = format!("hero.col == 2{}", " or hero.row == 1".repeat(2000));
    let specs = [
        parenthesised(195),
        nested_blocks(195),
        sum_of(990),
        chain_of_defs(495),
        else_ifs(990),
        winning(&alternatives, ""),
    ];
    for spec in specs {
        let folder = Folder::new().with("deep.puzzle", spec);
        for backend in BACKENDS {
            let outcome = folder.run(&["deep.puzzle", "--json", "--backend", backend]);
            assert_eq!(outcome.expect_code(0).costs(), ["2"]);
        }
    }
}

#[test]
fn the_limits_hold_on_a_small_stack() {
    let load = |spec: String| {
        let thread = std::thread::Builder::new().stack_size(256 << 10);
        thread.spawn(|| puzzle_run::Puzzle::parse("deep", spec)).unwrap().join().unwrap()
    };
    let calls =
        |depth| winning(&format!("{}2{} == 2", "abs(".repeat(depth), ")".repeat(depth)), "");
    let ifs =
        winning(&format!("{}true{}", "if true then ".repeat(198), " else true".repeat(198)), "");
    for spec in
        [calls(198), ifs, sum_of(990), nested_blocks(195), chain_of_defs(495), else_ifs(990)]
    {
        load(spec).unwrap();
    }
    for spec in [calls(201), calls(100_000), chain_of_defs(5000)] {
        assert!(load(spec).unwrap_err().to_string().contains("too deep"));
    }
}

#[test]
fn pictures_do_not_count_towards_the_size_of_a_spec() {
    let picture = lines(1500, |_| ".".repeat(1500));
    let spec = format!(
        "tile floor '.'\nmove wait {{}}\nwin when rows == 1500\nlevel \"\"\"\n{picture}\"\"\""
    );
    let puzzle = puzzle_run::Puzzle::parse("wide.puzzle", spec).unwrap();
    assert_eq!(puzzle.levels()[0].cols(), 1500);
}

#[test]
fn a_million_blank_lines_after_nested_forms_change_nothing() {
    let gap = "\n".repeat(1_000_000) + &" // note\n".repeat(1000);
    let deep = format!("def n = {}2{}{gap}", "if true then ".repeat(150), " else 0".repeat(150));
    let spec = winning("hero.col == n", &deep);
    let outcome = Folder::new().with("gap.puzzle", &spec).run(&["gap.puzzle", "--json"]);
    assert_eq!(outcome.expect_code(0).costs(), ["2"]);

    let unfinished = format!("def n = {}2{gap}", "if true then ".repeat(150));
    let error = puzzle_run::Puzzle::parse("spec", winning("unknown", &unfinished)).unwrap_err();
    assert!(error.to_string().contains("spec:1001005:10:"), "{error}");
}
