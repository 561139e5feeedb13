//! A partitioned search of a random spec gives what the search in memory does.

use std::io::Cursor;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread;

use puzzle_run::search::{Hosts, Partitions};
use puzzle_run::{Algorithm, Backend, Explored, Optimisations, Options, Puzzle, Solver, Verdict};

use super::outcome::{Ending, Outcome, options};
use super::{seeds, varied_spec};

const QUICK_SPECS: u64 = 120;
const STATES: u64 = 400;

/// Hosts that are threads, with a channel from each to each.
struct Threads {
    own: usize,
    to: Vec<Sender<Vec<u64>>>,
    from: Mutex<Vec<Receiver<Vec<u64>>>>,
}

impl Hosts for Threads {
    fn place(&self) -> (usize, usize) {
        (self.own, self.to.len())
    }

    fn exchange(&self, messages: Vec<Vec<u64>>) -> Vec<Vec<u64>> {
        self.to.iter().zip(messages).for_each(|(to, message)| to.send(message).unwrap());
        self.from.lock().unwrap().iter().map(|from| from.recv().unwrap()).collect()
    }
}

fn hosts(count: usize) -> Vec<Threads> {
    let mut hosts: Vec<_> =
        (0..count).map(|own| Threads { own, to: Vec::new(), from: Mutex::default() }).collect();
    for (sender, receiver) in (0..count).flat_map(|sender| (0..count).map(move |it| (sender, it))) {
        let (to, from) = channel();
        hosts[sender].to.push(to);
        hosts[receiver].from.get_mut().unwrap().push(from);
    }
    hosts
}

/// What `work` gives on each of some hosts.
fn on_hosts<T: Send>(
    (puzzle, options): (&Puzzle, Options),
    count: usize,
    work: impl Fn(&mut Solver) -> T + Sync,
) -> Vec<T> {
    let run = |own: Threads| {
        let hosts = (count > 1).then(|| Arc::new(own) as Arc<dyn Hosts>);
        let mut partitions =
            Partitions::new(Some((Box::new(Cursor::new(Vec::new())), u64::MAX)), hosts);
        partitions.is_forced = true;
        let mut solver = Solver::new(puzzle, options);
        solver.partition(partitions.into());
        solver.on_warning(|warning| panic!("{}", warning.message()));
        work(&mut solver)
    };
    thread::scope(|scope| {
        let start =
            |own| thread::Builder::new().stack_size(16 << 20).spawn_scoped(scope, || run(own));
        let threads: Vec<_> = hosts(count).into_iter().map(start).collect();
        threads.into_iter().map(|thread| thread.unwrap().join().unwrap()).collect()
    })
}

#[test]
fn a_partitioned_search_agrees_with_the_one_in_memory() {
    let (mut paths, mut proofs) = (0, 0);
    for seed in seeds(QUICK_SPECS) {
        let text = varied_spec(seed);
        let Ok(puzzle) = Puzzle::parse("random.puzzle", &text) else { continue };
        let (levels, count) =
            (&puzzle.levels()[..puzzle.levels().len().min(2)], if seed % 3 == 0 { 3 } else { 1 });
        let mut options = options(Backend::Interpreter, Optimisations::ALL, 1, STATES);
        (options.algorithm, options.paths) = (Algorithm::Bfs, seed % 11 != 0);
        let solve = |solver: &mut Solver| {
            Vec::from_iter(levels.iter().map(|it| Outcome::of(solver.solve(it))))
        };
        let expected = solve(&mut Solver::new(&puzzle, options));
        let is_guided =
            seed % 7 < 2 && expected.iter().all(|it| matches!(it.ending, Ending::Verdict(_)));
        if is_guided {
            (options.algorithm, options.checks.forced_guidance) = (Algorithm::Auto, 200_000);
            options.checks.blind_states = 3 * (seed % 2);
        }
        if seed % 13 < 3 && cfg!(feature = "native") {
            options.backend = Backend::Native;
        }
        // A layer is stored whole before any of it is expanded.
        options.limits.states = Some(20 * STATES);
        let decided = |outcome: &Outcome| {
            !matches!(outcome.ending, Ending::Verdict(Verdict::Undecided { .. }))
        };
        let wanted = || levels.iter().zip(&expected).filter(|(_, outcome)| decided(outcome));
        let check = |solver: &mut Solver| {
            for (level, expected) in wanted() {
                let got = Outcome::of(solver.solve(level));
                assert_eq!(
                    got.ending,
                    expected.ending,
                    "seed {seed}, level {}\n{text}",
                    level.number()
                );
                let is_whole = !is_guided && got.ending == Ending::Verdict(Verdict::Unsolvable);
                assert!(!is_whole || got.states == expected.states, "seed {seed}\n{text}");
            }
        };
        on_hosts((&puzzle, options), count, check);
        paths += wanted().filter(|(_, it)| matches!(&it.ending, Ending::Verdict(Verdict::Solved(it)) if it.moves > 2)).count();
        proofs += wanted().filter(|(_, it)| it.is_telling()).count();

        options.limits.states = Some(STATES);
        let ignore_win = seed % 2 == 0;
        if let Ok(Explored::Done(whole)) =
            Solver::new(&puzzle, options).explore(&levels[0], ignore_win)
        {
            for counted in
                on_hosts((&puzzle, options), count, |it| it.census(&levels[0], ignore_win))
            {
                let Ok(Explored::Done(census)) = counted else {
                    panic!("seed {seed}: {counted:?}")
                };
                assert_eq!(
                    (&census.by_cost, census.cost),
                    (&whole.by_cost, whole.cost),
                    "seed {seed}"
                );
            }
        }
    }
    println!("{paths} paths of three moves or more, and {proofs} searches of some size");
    assert!(paths > 0 && proofs > 0);
}

#[test]
fn hosts_find_the_path_of_every_built_in_level() {
    for (name, _) in Puzzle::built_ins() {
        let puzzle = Puzzle::built_in(name).unwrap();
        let mut options = options(Backend::Auto, Optimisations::ALL, 1, 3000);
        let verdicts = |solver: &mut Solver| {
            Vec::from_iter(puzzle.levels().iter().map(|it| solver.solve(it).unwrap().verdict))
        };
        let expected = verdicts(&mut Solver::new(&puzzle, options));
        options.limits.states = Some(6000);
        for got in on_hosts((&puzzle, options), 2, verdicts) {
            let is_open = |verdict: &Verdict<_>| matches!(verdict, Verdict::Undecided { .. });
            let same = |(got, expected)| got == expected || is_open(got) || is_open(expected);
            assert!(got.iter().zip(&expected).all(same), "{name}: {got:?}");
        }
    }
}

/// The first round drops the win as it expands its last layer, on whichever host has that state.
#[test]
fn hosts_share_what_was_dropped_before_a_pause() {
    let spec = "param k = 8; var x in 0..1000000000 = 1; var done = false
        move grow(b in 0..1) cost 0 { require x < 8; x = 2 * x + b }
        move never cost 5 { require x * x == 2; done = true }
        move finish cost 10 { require x == k; done = true }
        win when done
        level; level (k = 9); level (k = 12); level (k = 15)";
    let puzzle = Puzzle::parse("late.puzzle", spec).unwrap();
    let mut options = options(Backend::Interpreter, Optimisations::ALL, 1, STATES);
    (options.algorithm, options.checks.forced_guidance) = (Algorithm::Auto, 200_000);
    on_hosts((&puzzle, options), 2, |solver| {
        for level in puzzle.levels() {
            let verdict = solver.solve(level).unwrap().verdict;
            assert!(matches!(&verdict, Verdict::Solved(it) if it.cost == 10), "{verdict:?}");
        }
    });
}
