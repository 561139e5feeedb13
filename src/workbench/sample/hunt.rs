//! Hands out new levels in batches, solves them, and knows when to give up.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::ControlFlow;
use std::sync::Arc;

use foldhash::HashSet;

use super::{Answer, Draft, Sampler};
use crate::workbench::render::words::{count, grouped};
use crate::{Diagnostic, Level, Options, Puzzle, Reason, Sketch, Solver, Symbol, Verdict};

/// The states that one level may take, unless `--max-states` is given. A limit on time would let
/// the machine decide which levels are found.
const STATES_PER_LEVEL: u64 = 1_000_000;
/// The states and cells that may be spent with nothing to show, unless `--tries` is given.
const MAX_BARREN_WORK: u64 = 100_000_000;
/// What a cell of a level counts for, in states.
const WORK_PER_CELL: u64 = 2;
/// If this many tries give no level that can be played, the rest would not either.
const TRIES_FOR_A_SOUND_LEVEL: u64 = 5_000;
const LARGEST_BATCH: u64 = 256;
const WORK_PER_BATCH: u64 = 2_000_000;

pub struct Candidate {
    pub draft: Draft,
    pub level: Level,
}

pub struct Hunt {
    puzzle: Puzzle,
    /// Whether levels are to be printed in the `input` format.
    pub judge: bool,
    sampler: Sampler,
    /// The levels that were tried or excluded, and how many of them were excluded.
    seen: HashSet<u64>,
    excluded: usize,
    flow: Arc<dyn Fn() -> ControlFlow<()> + Send + Sync>,
    most_tries: u64,
    most_work: u64,
    spent: Spent,
    spent_at_last_find: Spent,
    /// Of the levels that were solved, how many ended in each way.
    decided: u64,
    undecided: u64,
    /// How many could not be read or played, and why the last of them could not.
    unsound: u64,
    complaint: Option<Diagnostic>,
}

#[derive(Clone, Copy, Default)]
struct Spent {
    tries: u64,
    work: u64,
}

/// The level that a sketch will be once it is printed and read again.
pub fn level_of(puzzle: &Puzzle, sketch: &Sketch, judge: bool) -> Result<Level, Diagnostic> {
    if !judge {
        return puzzle.level(sketch);
    }
    let text = puzzle.write_cases(std::slice::from_ref(sketch))?;
    puzzle.read_cases("<generated>", text.as_bytes()).next().expect("a written case reads back")
}

impl Hunt {
    /// `tries` is how many levels in a row may be of no use. It overrides `usual_tries`, and lifts
    /// the limit on work. `flow` is asked often, and cuts the hunt short once it breaks.
    pub fn new(
        puzzle: &Puzzle,
        judge: bool,
        sampler: Sampler,
        tries: Option<u64>,
        usual_tries: u64,
        flow: impl Fn() -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        Self {
            puzzle: puzzle.clone(),
            judge,
            sampler,
            seen: HashSet::default(),
            excluded: 0,
            flow: Arc::new(flow),
            most_tries: tries.unwrap_or(usual_tries),
            most_work: if tries.is_some() { u64::MAX } else { MAX_BARREN_WORK },
            spent: Spent::default(),
            spent_at_last_find: Spent::default(),
            decided: 0,
            undecided: 0,
            unsound: 0,
            complaint: None,
        }
    }

    /// A solver for candidates. It has no time limit of its own, and stops when the hunt does.
    pub fn solver(&self, puzzle: &Puzzle, mut options: Options) -> Solver {
        options.limits.time = None;
        options.limits.states.get_or_insert(STATES_PER_LEVEL);

        let (mut solver, flow) = (Solver::new(puzzle, options), self.flow.clone());
        solver.on_progress(move |_| flow());
        solver
    }

    /// Keeps a level from being handed out, and says whether it is new.
    pub fn exclude(&mut self, sketch: &Sketch) -> bool {
        let is_new = self.seen.insert(self.fingerprint(sketch));
        self.excluded += usize::from(is_new);
        is_new
    }

    /// Some new levels: enough to keep the threads busy, but few while each takes long.
    pub fn batch(&mut self) -> Vec<Candidate> {
        let Spent { tries, work } = self.spent;
        let affordable = (WORK_PER_BATCH * tries / work.max(1)).min(tries).clamp(2, LARGEST_BATCH);
        (0..affordable).filter_map(|_| self.candidate(None)).collect()
    }

    /// Some of what the hunt might hand out, at no cost to its patience.
    pub fn examples(&mut self, count: usize) -> Vec<Sketch> {
        (0..count).filter_map(|_| Some(self.sampler.sample()?.sketch)).collect()
    }

    /// One try at a new level: a random one, or one that is nearly `parent`.
    pub fn candidate(&mut self, parent: Option<&Draft>) -> Option<Candidate> {
        if self.spent.tries - self.spent_at_last_find.tries >= self.most_tries
            || self.is_cut_short()
        {
            return None;
        }
        self.spent.tries += 1;
        let draft = match parent {
            Some(parent) => self.sampler.nudge(parent),
            None => self.sampler.sample()?,
        };
        self.spent.work += WORK_PER_CELL * draft.sketch.cells.len() as u64;
        if !self.seen.insert(self.fingerprint(&draft.sketch)) {
            return None;
        }
        let level = level_of(&self.puzzle, &draft.sketch, self.judge);
        Some(Candidate { level: level.map_err(|why| self.reject(why)).ok()?, draft })
    }

    /// The answer for each level, where it has one. There are fewer if the hunt is cut short.
    pub fn solve(&mut self, solver: &mut Solver, levels: Vec<Level>) -> Vec<Option<Answer>> {
        let mut answers = Vec::new();
        // A search that is over in a moment never asks whether to go on.
        let flow = self.flow.clone();
        let levels = levels.into_iter().take_while(|_| flow().is_continue());
        solver.solve_all(levels, |_, result| {
            let Ok(report) = result.map_err(|error| self.reject(error.diagnostic().clone())) else {
                answers.push(None);
                return ControlFlow::Continue(());
            };
            self.spent.work += report.stats.states;
            if matches!(report.verdict, Verdict::Undecided { reason: Reason::Interrupted, .. }) {
                return ControlFlow::Break(());
            }
            let answer = Answer::of(&report.verdict);
            *if answer.is_some() { &mut self.decided } else { &mut self.undecided } += 1;
            answers.push(answer);
            ControlFlow::Continue(())
        });
        answers
    }

    /// Counts a level that cannot be read or played.
    pub fn reject(&mut self, why: Diagnostic) {
        self.unsound += 1;
        self.complaint = Some(why);
    }

    /// Renews the hunt's patience.
    pub fn note_find(&mut self) {
        self.spent_at_last_find = self.spent;
    }

    pub fn goes_on(&self) -> bool {
        let (now, then) = (self.spent, self.spent_at_last_find);
        now.tries - then.tries < self.most_tries
            && now.work - then.work < self.most_work
            && (self.unsound < TRIES_FOR_A_SOUND_LEVEL || self.decided + self.undecided > 0)
            && !self.is_cut_short()
    }

    /// Whether the caller has broken the hunt off.
    pub fn is_cut_short(&self) -> bool {
        (self.flow)().is_break()
    }

    pub fn tries(&self) -> u64 {
        self.spent.tries
    }

    /// How many of the tries were new.
    pub fn different(&self) -> u64 {
        (self.seen.len() - self.excluded) as u64
    }

    /// If no level could be played: how many there were, and why the last could not.
    pub fn only_unsound(&self) -> Option<(u64, &Diagnostic)> {
        Some((self.unsound, self.complaint.as_ref()?))
            .filter(|_| self.decided + self.undecided == 0)
    }

    /// What became of the tries.
    pub fn summary(&self) -> String {
        let (tries, different) = (self.spent.tries, self.different());
        let mut text = format!("{} tried, {} different", count(tries, "level"), grouped(different));
        if tries > 0 && different == 0 {
            text += " (--vary changes params, and --size with --place makes other boards)";
        }
        if self.undecided > 0 {
            text +=
                &format!("; {} undecided at a limit such as --max-states", grouped(self.undecided));
        }
        if let Some(complaint) = &self.complaint {
            text +=
                &format!("; {} could not be played, such as: {complaint}", grouped(self.unsound));
        }
        text
    }

    /// Equal for levels that differ only in the letters of their shaped pieces.
    fn fingerprint(&self, sketch: &Sketch) -> u64 {
        let legend = &self.sampler.legend;
        let (mut hasher, mut plain) = (DefaultHasher::new(), sketch.clone());
        for piece in legend.shaped_pieces(sketch) {
            (&legend.glyph(sketch.cells[piece[0]]).kind, &piece).hash(&mut hasher);
            piece.into_iter().for_each(|at| plain.cells[at] = Symbol::Char('\0'));
        }
        plain.hash(&mut hasher);
        hasher.finish()
    }
}
