//! The whole state space of a level, and what it says about the level.

mod count;
mod difficulty;
pub(crate) mod graph;
pub(crate) mod survey;

use std::collections::BTreeMap;

pub use count::Count;
pub use difficulty::Difficulty;
use graph::Graph;
use survey::{Extent, survey};

use crate::level::Level;
use crate::position::{Error, Position, Status};
use crate::puzzle::parts::{Marked, Part, PartKind};
use crate::search::{Algorithm, Partitioned, Partitions, Reason, Task, Verdict, Watch};
use crate::solve::{Engine, Options, Origin, Purpose, Run, Solver, Stats, Worker};

/// What came of going through a state space.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Explored<T> {
    /// All that was needed was seen.
    Done(T),
    /// It ended early.
    #[non_exhaustive]
    Undecided {
        /// What ended it.
        reason: Reason,
        /// How many positions had been found.
        states: u64,
    },
}

/// What [`Solver::explore`] finds. None of it takes account of the puzzle's `limit`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exploration {
    /// The reachable positions in which play goes on.
    pub states: u64,
    /// How many of them lie at each least cost from the start.
    pub by_cost: BTreeMap<u64, u64>,
    /// The least cost of a solution.
    pub cost: Option<u64>,
    /// How many solutions have that cost.
    pub shortest_solutions: Count,
    /// The positions, short of a win, from which no win is left.
    pub dead_ends: u64,
    /// The names of the moves that every solution uses, however long it is.
    pub needed_moves: Vec<String>,
    /// The names of the rules that change something in every solution, however long it is. A change
    /// that a failure undoes does not count.
    pub needed_rules: Vec<String>,
    /// The same for reactions, each as its text from `when` to its block.
    pub needed_reactions: Vec<String>,
    /// How hard a shortest solution is to come upon, if there is one.
    pub difficulty: Option<Difficulty>,
}

/// The part of an [`Exploration`] that needs no graph. It is not yet stable.
#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Census {
    pub by_cost: BTreeMap<u64, u64>,
    pub cost: Option<u64>,
}

/// Why an exploration ends without its result.
enum Cut {
    Stop { reason: Reason, states: u64 },
    Fault(Error),
}

impl Solver {
    /// Goes through every position of a level. With `ignore_win`, play goes on past a win, which
    /// changes only [`Exploration::states`] and [`Exploration::by_cost`].
    ///
    /// ```
    /// use puzzle_run::{Explored, Options, Puzzle, Solver};
    ///
    /// let jugs = Puzzle::built_in("water-jugs").unwrap();
    /// let mut solver = Solver::new(&jugs, Options::default());
    /// let Explored::Done(found) = solver.explore(&jugs.levels()[0], true)? else { panic!() };
    /// assert_eq!((found.states, found.cost), (16, Some(6)));
    /// # Ok::<(), puzzle_run::Error>(())
    /// ```
    pub fn explore(
        &mut self,
        level: &Level,
        ignore_win: bool,
    ) -> Result<Explored<Exploration>, Error> {
        self.with_explorer(level, |explorer| {
            let graph = explorer.graph(Extent::Whole, false)?;
            let dead_ends = graph.winnable().iter().filter(|&&winnable| !winnable).count() as u64;
            let useful = graph.on_best_paths();
            let (cost, shortest_solutions) = explorer.shortest(&graph, &useful)?;
            let difficulty = explorer.difficulty(&graph, &useful)?;
            let has_wins = !graph.wins.is_empty();
            let mut by_cost = graph.into_histogram();
            if ignore_win && cost.is_some() {
                by_cost = explorer.graph(Extent::Whole, true)?.into_histogram();
            }
            let states = by_cost.values().sum();
            let needed = if has_wins { explorer.needed_parts(level, states)? } else { Vec::new() };
            let names = |is_wanted: fn(PartKind) -> bool| {
                needed
                    .iter()
                    .filter(|part| is_wanted(part.kind))
                    .map(|part| part.name.clone())
                    .collect()
            };
            Ok(Exploration {
                states,
                by_cost,
                cost,
                shortest_solutions,
                dead_ends,
                needed_moves: names(|kind| matches!(kind, PartKind::Move(_))),
                needed_rules: names(|kind| kind == PartKind::Rule),
                needed_reactions: names(|kind| matches!(kind, PartKind::Reaction(_))),
                difficulty,
            })
        })
    }

    /// Counts a level's positions by a [partitioned](Self::partition) search.
    #[doc(hidden)]
    pub fn census(&mut self, level: &Level, ignore_win: bool) -> Result<Explored<Census>, Error> {
        let counted = self.with_explorer(level, |explorer| {
            let mut census = explorer.census(false)?;
            if ignore_win && census.cost.is_some() {
                census.by_cost = explorer.census(true)?.by_cost;
            }
            Ok(census)
        });
        self.engine.leave_level(match counted {
            Ok(Explored::Undecided { reason, .. }) => Some(reason),
            _ => None,
        });
        counted
    }

    /// [`Exploration::shortest_solutions`] alone, which needs no position past the least cost.
    pub fn count_shortest(&mut self, level: &Level) -> Result<Explored<Count>, Error> {
        self.with_explorer(level, |explorer| {
            let graph = explorer.graph(Extent::ToFirstWin, false)?;
            Ok(explorer.shortest(&graph, &graph.on_best_paths())?.1)
        })
    }

    /// [`Exploration::difficulty`] alone, which needs no position past the least cost.
    pub(crate) fn difficulty(
        &mut self,
        level: &Level,
    ) -> Result<Explored<Option<Difficulty>>, Error> {
        self.with_explorer(level, |explorer| {
            let graph = explorer.graph(Extent::ToFirstWin, false)?;
            explorer.difficulty(&graph, &graph.on_best_paths())
        })
    }

    fn with_explorer<T>(
        &mut self,
        level: &Level,
        work: impl FnOnce(&mut Explorer) -> Result<T, Cut>,
    ) -> Result<Explored<T>, Error> {
        let Self { engine, worker } = self;
        let crew = engine.options.crew();
        let watch = &engine.watch(&crew);
        let done = match Position::set_up(&engine.puzzle, level, Some(watch)) {
            Ok(start) => (watch.claim(start.game().bytes(start.world())))
                .map_err(|reason| Cut::Stop { reason, states: 0 })
                .and_then(|_level| work(&mut Explorer { engine, worker, watch, start })),
            Err(error) => Err(match error.stopped() {
                Some(reason) => Cut::Stop { reason, states: 0 },
                None => Cut::Fault(error),
            }),
        };
        match done {
            Ok(done) => Ok(Explored::Done(done)),
            Err(Cut::Stop { reason, states }) => Ok(Explored::Undecided { reason, states }),
            Err(Cut::Fault(error)) => Err(error),
        }
    }
}

struct Explorer<'a> {
    engine: &'a Engine,
    worker: &'a mut Worker,
    watch: &'a Watch<'a>,
    start: Position,
}

impl Explorer<'_> {
    /// It is empty if the game is over before it begins.
    fn graph(&mut self, extent: Extent, ignore_wins: bool) -> Result<Graph, Cut> {
        if !matches!((self.start.status(), ignore_wins), (Status::Playing, _) | (Status::Won, true))
        {
            return Ok(Graph::default());
        }
        self.watch.release_states();
        let has_costs = self.engine.puzzle.rules().has_costs;
        let task = (Origin::at(&self.start), Purpose::Explore { ignore_wins });
        let work = |Run { space, watch, .. }: Run| survey(space, has_costs, extent, watch);
        match self
            .engine
            .run(self.worker, task, self.watch, &mut Stats::default(), work)
            .map_err(Cut::Fault)?
        {
            Ok(Explored::Done(graph)) => Ok(graph),
            Ok(Explored::Undecided { reason, states }) => Err(Cut::Stop { reason, states }),
            Err(reason) => Err(Cut::Stop { reason, states: 0 }),
        }
    }

    fn census(&mut self, ignore_wins: bool) -> Result<Census, Cut> {
        match (self.start.status(), ignore_wins) {
            (Status::Won, false) => return Ok(Census { cost: Some(0), ..Census::default() }),
            (Status::Lost, _) => return Ok(Census::default()),
            _ => self.watch.release_states(),
        }
        let (engine, spare) = (self.engine, Partitions::new(None, None));
        let partitions = engine.partitions.as_deref().unwrap_or(&spare);
        let work = |Run { space, watch, .. }: Run| match engine.agree_on(space) {
            Err(reason) => Ok(Err((reason, 0))),
            Ok(()) => Task { max_cost: None, wants_path: false, watch, partitions: None }
                .tracing_faults(|task| Partitioned::new(task, partitions, space, 0).census(space)),
        };
        let task = (Origin::at(&self.start), Purpose::Explore { ignore_wins });
        let done = engine.run(self.worker, task, self.watch, &mut Stats::default(), work);
        match done.map_err(Cut::Fault)?.unwrap_or_else(|reason| Err((reason, 0))) {
            Ok((by_cost, cost)) => Ok(Census { by_cost, cost }),
            Err((reason, states)) => Err(Cut::Stop { reason, states }),
        }
    }

    /// The least cost of a solution, and how many have it.
    fn shortest(&self, graph: &Graph, useful: &[bool]) -> Result<(Option<u64>, Count), Cut> {
        let stop = |reason| Cut::Stop { reason, states: graph.nodes.len() as u64 };
        Ok(match (self.start.status(), graph.least_cost()) {
            (Status::Won, _) => (Some(0), Count::Exactly("1".into())),
            (_, None) => (None, Count::Exactly("0".into())),
            (_, least) => {
                (least, count::shortest_solutions(graph, useful, self.watch).map_err(stop)?)
            }
        })
    }

    fn difficulty(&self, graph: &Graph, useful: &[bool]) -> Result<Option<Difficulty>, Cut> {
        if self.start.status() == Status::Won {
            return Ok(Some(Difficulty::NONE));
        }
        let states = graph.nodes.len() as u64;
        Difficulty::of(graph, useful, self.watch).map_err(|reason| Cut::Stop { reason, states })
    }

    /// Solves the level once without each move, rule and reaction.
    fn needed_parts(&self, level: &Level, states: u64) -> Result<Vec<Part>, Cut> {
        let marked = Marked::of(&self.engine.puzzle);
        let options = Options { algorithm: Algorithm::Bfs, paths: false, ..self.engine.options };
        let mut needed = Vec::new();
        for part in marked.parts() {
            self.watch.release_states();
            self.watch.check().map_err(|reason| Cut::Stop { reason, states })?;
            let without = marked.without(&part).with_rules(|rules| rules.limit = None);
            let Solver { mut engine, mut worker } = Solver::new(&without, options);
            engine.warn = self.engine.warn.clone();
            match engine.solve_level(&mut worker, level, self.watch).map_err(Cut::Fault)?.verdict {
                Verdict::Solved(_) => {}
                Verdict::Unsolvable => needed.push(part),
                Verdict::Undecided { reason, .. } => return Err(Cut::Stop { reason, states }),
            }
        }
        Ok(needed)
    }
}
