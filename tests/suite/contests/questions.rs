//! Questions about positions and further objectives, against every walk through small graphs.

use std::collections::{BTreeMap, BTreeSet};

use super::judged;
use crate::mutate::Mutator;
use crate::support::{BACKENDS, run, run_with};

const NODES: usize = 6;

/// An edge is where it starts, where it ends, its cost and its toll.
type Edge = [usize; 4];

const ROADS: &str = "
    param edges = [[0, 1, 1, 1]]
    var node in 0..5 = 0
    win when node == 5
    input edges[_][4]
    level
";
const DRIVE: &str = "move drive(e in edges where e[0] == node) cost e[2]";

fn graphs() -> Vec<Vec<Edge>> {
    let graph = |seed| {
        let mut dice = Mutator::new(seed, &["0"]);
        let edge = |_| [dice.below(NODES), dice.below(NODES), dice.below(3), dice.below(4)];
        (0..6 + seed % 12).map(edge).collect()
    };
    (0..150).map(graph).collect()
}

/// Every walk from node 0 that comes to no node twice, and does not go on from the last node.
fn walks(edges: &[Edge]) -> Vec<Vec<Edge>> {
    let (mut walks, mut done) = (vec![Vec::<Edge>::new()], 0);
    while let Some(walk) = walks.get(done).cloned() {
        let is_new = |edge: &&Edge| edge[1] != 0 && walk.iter().all(|old| old[1] != edge[1]);
        let onward = edges
            .iter()
            .filter(|edge| edge[0] == end(&walk) && edge[0] != NODES - 1)
            .filter(is_new);
        walks.extend(onward.map(|&edge| [&walk[..], &[edge]].concat()));
        done += 1;
    }
    walks
}

fn end(walk: &[Edge]) -> usize {
    walk.last().map_or(0, |edge| edge[1])
}

fn sum(walk: &[Edge], part: usize) -> usize {
    walk.iter().map(|edge| edge[part]).sum()
}

fn worst(walk: &[Edge], part: usize) -> usize {
    walk.iter().map(|edge| edge[part]).max().unwrap_or(0)
}

fn spaced(numbers: impl IntoIterator<Item = usize>) -> String {
    numbers.into_iter().map(|number| number.to_string()).collect::<Vec<_>>().join(" ")
}

/// Compares what a spec prints for each graph, on each back end.
fn agrees(rules: &str, wanted: impl Fn(&[Edge]) -> String) {
    let graphs = graphs();
    let input: String = graphs
        .iter()
        .map(|edges| format!("{} {}\n", edges.len(), spaced(edges.concat())))
        .collect();
    let wanted: Vec<_> = graphs.iter().map(|edges| wanted(edges)).collect();
    assert!(wanted.iter().collect::<BTreeSet<_>>().len() > 5, "the graphs are too much alike");
    for backend in BACKENDS {
        let outcome =
            judged(&format!("{ROADS}{rules}"), &input, &["--backend", backend]).expect_code(0);
        assert_eq!(outcome.stdout.lines().collect::<Vec<_>>(), wanted, "{rules} on {backend}");
    }
}

#[test]
fn reachable_positions_come_with_their_least_costs() {
    let line = r#""{[node, cost] over reachable joined " ", " "}/{node over reachable within 2 where node > 0 joined " "}""#;
    for (header, step) in [(DRIVE, None), ("move drive(e in edges where e[0] == node)", Some(1))] {
        agrees(&format!("{header} {{ node = e[1] }}\noutput {line} else {line}"), |edges| {
            let mut least = BTreeMap::new();
            for walk in walks(edges) {
                let cost = step.map_or(sum(&walk, 2), |step| step * walk.len());
                least
                    .entry(end(&walk))
                    .and_modify(|least: &mut usize| *least = cost.min(*least))
                    .or_insert(cost);
            }
            let near =
                least.iter().filter(|&(&node, &cost)| node > 0 && cost <= 2).map(|(&node, _)| node);
            format!(
                "{}/{}",
                spaced(least.iter().flat_map(|(&node, &cost)| [node, cost])),
                spaced(near)
            )
        });
    }
}

#[test]
fn objectives_are_least_in_their_order() {
    type Measure = fn(&[Edge]) -> [usize; 3];
    let orders: [(&str, &str, Measure); 5] = [
        ("cost, tolls, moves", "{cost} {tolls} {moves}", |walk| {
            [sum(walk, 2), sum(walk, 3), walk.len()]
        }),
        ("tolls, moves, cost", "{tolls} {moves} {cost}", |walk| {
            [sum(walk, 3), walk.len(), sum(walk, 2)]
        }),
        ("drive, cost, tolls", "{drive} {cost} {tolls}", |walk| {
            [walk.len(), sum(walk, 2), sum(walk, 3)]
        }),
        ("worst cost, tolls, moves", "{cost} {tolls} {moves}", |walk| {
            [worst(walk, 2), sum(walk, 3), walk.len()]
        }),
        ("cost, worst tolls, moves", "{cost} {tolls} {moves}", |walk| {
            [sum(walk, 2), worst(walk, 3), walk.len()]
        }),
    ];
    for (objectives, totals, measure) in orders {
        let output = format!(r#"output "{totals}/{{node over best joined " "}}/{{final(node)}}""#);
        let body = "{ node = e[1]; tolls += e[3] / 2; tolls += e[3] - e[3] / 2 }";
        agrees(&format!("minimize {objectives}\n{DRIVE} {body}\n{output}"), |edges| {
            let mut wins = walks(edges);
            wins.retain(|walk| end(walk) == NODES - 1);
            let Some(least) = wins.iter().map(|walk| measure(walk)).min() else {
                return "-1".into();
            };
            let best = wins.iter().filter(|walk| measure(walk) == least);
            let nodes: BTreeSet<_> = best.flatten().map(|edge| edge[1]).chain([0]).collect();
            format!("{}/{}/5", spaced(least), spaced(nodes))
        });
    }
}

#[test]
fn best_solutions_include_detours_that_cost_nothing() {
    agrees(
        &format!("{DRIVE} {{ node = e[1] }}\noutput \"{{node over best joined \" \"}}\""),
        |edges| {
            // A detour may have to take an edge again, so two simple walks are put together.
            let from = |start: usize| {
                let renamed = |node| {
                    if node == start {
                        0
                    } else if node == 0 {
                        start
                    } else {
                        node
                    }
                };
                let edges: Vec<_> = edges
                    .iter()
                    .map(|&[from, to, cost, toll]| [renamed(from), renamed(to), cost, toll])
                    .collect();
                walks(&edges)
                    .iter()
                    .filter(|walk| end(walk) == NODES - 1)
                    .map(|walk| sum(walk, 2))
                    .min()
            };
            let Some(least) = from(0) else { return "-1".into() };
            let is_best = |walk: &&Vec<Edge>| {
                end(walk) == NODES - 1
                    || from(end(walk)).map(|rest| sum(walk, 2) + rest) == Some(least)
            };
            spaced(
                walks(edges).iter().filter(is_best).map(|walk| end(walk)).collect::<BTreeSet<_>>(),
            )
        },
    );
}

#[test]
fn a_question_that_is_cut_short_has_no_answer() {
    let maze = "#######\n#S...E#\n#.....#\n#######\n";
    let states =
        run_with(&["best-seats", "--judge", "--json"], maze).records()[0]["states"].to_string();
    assert_eq!(run_with(&["best-seats", "--judge", "--max-states", &states], maze).stdout, "5\n");
    for (name, input, limit) in [
        ("best-seats", maze, ["--max-states", "6"]),
        ("office-maze", "1234", ["--max-states", "20"]),
        ("office-maze", "1234", ["--max-moves", "10"]),
        ("three-jugs", "8 9 10", ["--max-time", "0"]),
    ] {
        assert_eq!(
            run_with(&[name, "--judge", limit[0], limit[1]], input).expect_code(3).stdout,
            "?\n"
        );
    }
}

#[test]
fn a_value_that_only_a_question_reads_tells_positions_apart() {
    let spec = "
        tile floor '.'
        pieces card 1..2
        move swap { cycle [card[0], card[1]] }
        input grid
        output \"{[c.value for c in card] over reachable}\"
    ";
    for backend in BACKENDS {
        assert_eq!(judged(spec, "12\n", &["--backend", backend]).stdout, "[[1,2],[2,1]]\n");
    }
}

#[test]
fn a_limit_bounds_what_is_reachable_and_lines_wrap_with_their_indent() {
    let spec = "
        param most = 0
        var n in 0..1000000000000 = 0
        move next { n += 1 }
        limit most
        input most
        output \"up to {most}:\\n  {n over reachable joined \", \" wrap 3}\"
    ";
    assert_eq!(judged(spec, "4 -1", &[]).stdout, "up to 4:\n  0, 1, 2\n  3, 4\nup to -1:\n  \n");
}

#[test]
fn an_expected_output_that_differs_fails_the_run() {
    let outcome = run(&["three-jugs", "--level", "2", "--param", "holds=[1,1,1]"]).expect_code(1);
    assert!(outcome.stdout.contains("but expected \"2 4 6\""), "{}", outcome.stdout);
}
