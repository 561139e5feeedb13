use super::{WALK, run_on, snapshot};
use crate::support::read;

#[test]
fn statements_reactions_and_their_changes() {
    let lines = ["replay spec.puzzle rrr --trace", "replay spec.puzzle drr --trace"];
    snapshot("trace", Some(&read("tests/desk/tide.puzzle")), &lines);
}

#[test]
fn calls_failures_that_are_caught_and_faults() {
    let spec = "tile floor '.'
piece hero 'S' { fuel in 0..2 = 2 }
pieces flag ghost up to 2
var visits[cells] in 0..1 = 0
rule advance(d) { step hero d; visits[hero.cell] += 1; hero.fuel -= 1 }
move go(d in horizontal) as \"{d.letter}\" {
    try { add flag at hero; charge 2; require false } else advance(-(-d))
}
win when hero on last(cells)
level \"\"\"
S..
\"\"\"";
    snapshot(
        "trace_calls",
        Some(spec),
        &["replay spec.puzzle rr --trace", "replay spec.puzzle rlr --trace"],
    );
}

#[test]
fn a_long_move_is_cut_short() {
    let moves = "var n in 0..1 = 0\nmove go { repeat 1000000 { n = 1 - n }; step hero right }";
    let spec = format!("{WALK}{moves}\nlevel \"\"\"\nS.\n\"\"\"");
    let trace = run_on(&spec, "replay spec.puzzle go --trace").expect_code(0).stdout;
    assert!(trace.contains("too long to show") && trace.lines().count() < 5000);
}
