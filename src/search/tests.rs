//! The search on toy graphs.

use super::*;

/// A graph given by a function from a state to its `(next, cost)` pairs.
#[derive(Clone)]
struct Toy<F> {
    edges: F,
    goal: u64,
    faulty: u64,
    has_costs: bool,
    /// Turns a number into a state, so that each kind of visited table gets its turn.
    spread: Spread,
}

#[derive(Clone, Copy, Debug)]
struct Spread {
    shift: u32,
    words: usize,
}

const PLAIN: Spread = Spread { shift: 0, words: 1 };

fn toy<F: Fn(u64) -> Vec<(u64, u64)>>(goal: u64, edges: F) -> Toy<F> {
    Toy { edges, goal, faulty: u64::MAX, has_costs: false, spread: PLAIN }
}

impl<F> Toy<F> {
    fn state(&self, number: u64) -> Vec<u64> {
        // The low three bits stay low, and the rest move up.
        vec![(number >> 3) << (3 + self.spread.shift) | (number & 7); self.spread.words]
    }

    fn number(&self, state: &[u64]) -> u64 {
        (state[0] >> (3 + self.spread.shift)) << 3 | (state[0] & 7)
    }
}

impl<F: Fn(u64) -> Vec<(u64, u64)> + Clone + Send> Space for Toy<F> {
    type Fault = u64;

    fn start(&self) -> Vec<u64> {
        self.state(0)
    }

    fn expand(&mut self, state: &[u64], out: &mut Successors) -> Result<(), Halt<u64>> {
        for (next, cost) in (self.edges)(self.number(state)) {
            match next {
                _ if next == self.faulty => return Err(Halt::Fault(next)),
                _ if next == self.goal => out.push_win(&self.state(next), cost),
                _ => out.push(&self.state(next), cost),
            }
        }
        Ok(())
    }

    fn starts_won(&self) -> bool {
        self.goal == 0
    }

    fn has_costs(&self) -> bool {
        self.has_costs
    }

    fn fork(&self) -> Option<Self> {
        Some(self.clone())
    }
}

fn ring(size: u64) -> impl Fn(u64) -> Vec<(u64, u64)> + Clone + Send {
    move |n| vec![((n + 1) % size, 1), (n * 3 % size, 1), (n * 7 % size, 1)]
}

fn solved(outcome: Outcome) -> (u64, Vec<u64>) {
    let Verdict::Solved(solution) = outcome.verdict else { panic!("not solved: {outcome:?}") };
    (solution.cost, solution.path.iter().map(|state| state[0]).collect())
}

fn limited(limits: Limits) -> Settings {
    Settings { limits, ..Settings::default() }
}

#[test]
fn every_algorithm_finds_the_first_shortest_path() {
    let outcomes = [Algorithm::Bfs, Algorithm::Backtrack, Algorithm::Dfs].map(|algorithm| {
        let settings = Settings { algorithm, max_cost: Some(6), ..Settings::default() };
        search(&mut toy(22, ring(100)), &settings).unwrap()
    });
    assert!(outcomes.is_sorted_by(|less, more| less.states < more.states));
    for outcome in outcomes {
        assert_eq!(solved(outcome), (4, vec![0, 1, 3, 21, 22]));
    }
}

#[test]
fn every_table_counts_each_state_once() {
    const SIZE: u64 = 200_003;
    for (shift, words) in [(0, 1), (7, 1), (20, 1), (46, 1), (0, 3)] {
        let mut space = Toy { spread: Spread { shift, words }, ..toy(SIZE, ring(SIZE)) };
        let outcome = search(&mut space, &Settings::default()).unwrap();
        assert_eq!(
            (outcome.verdict, outcome.states),
            (Verdict::Unsolvable, SIZE),
            "{:?}",
            space.spread
        );
    }
}

#[test]
fn a_search_for_no_path_forgets_old_states_and_still_traces_a_fault() {
    const SIZE: u64 = 1_000_003;
    let run = |faulty| {
        let crew = Crew::new(1);
        let task = Task {
            partitions: None,
            max_cost: None,
            wants_path: false,
            watch: &Watch::new(Limits::default(), &crew, None),
        };
        let mut space = Toy {
            faulty,
            ..toy(u64::MAX - 1, |n| vec![((n + 1000) % SIZE, 1), ((n + 1) % SIZE, 1)])
        };
        task.run(Algorithm::Bfs, &mut space, &mut Buffers::default())
    };
    let outcome = run(u64::MAX).unwrap();
    assert_eq!(outcome.states, SIZE);
    assert!(outcome.bytes < 8 * SIZE);
    assert_eq!(run(999_900).unwrap_err().path.len(), 999 + 900);
}

#[test]
fn a_map_numbers_states_in_the_order_in_which_they_first_come() {
    let crew = Crew::new(1);
    let watch = Watch::new(Limits::default(), &crew, None);
    for words in [1, 3] {
        let state = |number: usize| vec![(number as u64) << 31; words];
        let mut map = StateMap::new(words).unwrap();
        for number in 0..300_000 {
            assert_eq!(map.insert(&state(number), &watch), Ok(number));
            assert_eq!(map.insert(&state(number / 2), &watch), Ok(number / 2));
            assert_eq!(map.state(number / 3), state(number / 3));
        }
    }
}

#[test]
fn a_space_may_start_won() {
    assert_eq!(solved(search(&mut toy(0, ring(5)), &Settings::default()).unwrap()), (0, vec![0]));
}

#[test]
fn threads_give_the_serial_result() {
    let run = |threads| {
        search(&mut toy(4_321, ring(20_011)), &Settings { threads, ..Settings::default() }).unwrap()
    };
    let (serial, parallel) = (run(1), run(3));
    assert_eq!(serial.states, parallel.states);
    assert_eq!(solved(serial), solved(parallel));
}

/// It knows nothing, so a sieve with it only holds the cost to its ceiling.
struct NoBound {
    is_quick: bool,
}

impl Bound for NoBound {
    fn fill(&self, states: &[u64], words: usize, _: u32, bounds: &mut Vec<u32>) {
        *bounds = vec![0; states.len() / words];
    }

    fn is_quick(&self) -> bool {
        self.is_quick
    }
}

#[test]
fn a_search_in_parts_gives_the_path_of_the_whole_at_the_least_ceiling() {
    for (goal, shift, words) in
        (1..40).flat_map(|it| [(it * 97, 0, 1), (it * 89, 30, 1), (it * 83, 0, 2)])
    {
        let mut space = Toy { spread: Spread { shift, words }, ..toy(goal, ring(4_001)) };
        let (cost, path) = solved(search(&mut space, &Settings::default()).unwrap());
        let crew = Crew::new(1 + goal as usize % 3);
        let watch = &Watch::new(Limits::default(), &crew, None);
        let mut round = |ceiling| {
            let task = Task { partitions: None, max_cost: None, wants_path: true, watch };
            let (buffers, mut dropped) = (&mut Buffers::default(), Vec::new());
            let mut search = Stepwise::new(task, &space, buffers);
            search.divide_at(2 + goal as usize % 19);
            // A better bound may take over at any pause.
            let outcome = (goal..).find_map(|pause| {
                let bound = NoBound { is_quick: pause % 3 == 0 };
                let (sieve, until) = (Sieve::new(&bound, ceiling), search.states() + 1);
                let ending = search.advance(&mut space, Some(&sieve), until);
                dropped.extend(sieve.least_dropped());
                ending
            });
            assert!(cost < 7 || search.largest_part().is_some());
            (outcome.unwrap().unwrap(), dropped.into_iter().min())
        };
        let (short, least_dropped) = round(cost - 1);
        assert_eq!((short.verdict, least_dropped), (Verdict::Unsolvable, Some(cost)));
        assert_eq!(solved(round(cost).0), (cost, path));
    }
}

#[test]
fn a_cheaper_win_may_take_more_moves() {
    let edges = |n| match n {
        0 => vec![(9, 5), (1, 1)],
        1 => vec![(2, 0)],
        _ => vec![(1, 0), (9, 3)],
    };
    for algorithm in [Algorithm::Bfs, Algorithm::Backtrack, Algorithm::Dfs] {
        let settings = Settings { algorithm, max_cost: Some(9), ..Settings::default() };
        let outcome = search(&mut Toy { has_costs: true, ..toy(9, edges) }, &settings).unwrap();
        assert_eq!(solved(outcome), (4, vec![0, 1, 2, 9]));
    }
}

#[test]
fn a_limit_gives_undecided_and_a_cost_bound_gives_unsolvable() {
    let line = || toy(50, |n| vec![(n + 1, 1)]);
    let verdict = |settings| search(&mut line(), &settings).unwrap().verdict;
    assert_eq!(
        verdict(Settings { max_cost: Some(49), ..Settings::default() }),
        Verdict::Unsolvable
    );
    let moves = limited(Limits { moves: Some(49), ..Limits::default() });
    assert_eq!(verdict(moves), Verdict::Undecided { reason: Reason::Moves, at_least: 50 });
    let states = limited(Limits { states: Some(10), ..Limits::default() });
    assert_eq!(verdict(states), Verdict::Undecided { reason: Reason::States, at_least: 10 });
    assert!(matches!(
        verdict(limited(Limits { states: Some(50), ..Limits::default() })),
        Verdict::Solved(_)
    ));
}

#[test]
fn the_memory_limit_holds() {
    let memory = 1 << 20;
    let settings = limited(Limits { memory: Some(memory), ..Limits::default() });
    let outcome = search(&mut toy(u64::MAX - 1, ring(1 << 40)), &settings).unwrap();
    assert!(matches!(outcome.verdict, Verdict::Undecided { reason: Reason::Memory, .. }));
    assert!(outcome.bytes < memory + memory / 2);
}

#[test]
fn a_sum_of_costs_never_wraps() {
    let mut space = Toy { has_costs: true, ..toy(3, |n| vec![(n + 1, i64::MAX as u64)]) };
    let verdict = search(&mut space, &Settings::default()).unwrap().verdict;
    assert!(matches!(verdict, Verdict::Undecided { reason: Reason::Cost, .. }));
}

#[test]
fn a_fault_comes_with_its_path_unless_a_win_comes_first() {
    let faulted =
        search(&mut Toy { faulty: 21, ..toy(99, ring(100)) }, &Settings::default()).unwrap_err();
    assert_eq!((faulted.fault, faulted.path), (21, vec![vec![0], vec![1], vec![3]]));
    let outcome =
        search(&mut Toy { faulty: 21, ..toy(9, ring(100)) }, &Settings::default()).unwrap();
    assert_eq!(solved(outcome), (3, vec![0, 1, 3, 9]));
}
