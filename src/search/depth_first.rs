//! Depth-first search over sequences of moves. It remembers only the path that it is on, and does
//! not stop at a win, so it shows the work that breadth-first search saves.

use super::least_cost::TOO_COSTLY;
use super::{Faulted, Halt, Outcome, Reason, Solution, Space, Successors, Task, Verdict};

const STATES_PER_REPORT: u64 = 1024;
const UNREPORTED_BYTES: u64 = 1 << 16;

/// One state of the current path.
struct Frame {
    state: Vec<u64>,
    cost: u64,
    successors: Successors,
    /// How many of its successors were tried.
    tried: usize,
}

struct Walk<'a> {
    task: &'a Task<'a>,
    /// The path is the first `depth` frames. The others are kept for their buffers.
    frames: Vec<Frame>,
    depth: usize,
    states: u64,
    bytes: u64,
    best: Option<Solution<Vec<Vec<u64>>>>,
    /// The least that a sequence could cost among those that a limit cut short, and that limit.
    cut: Option<(u64, Reason)>,
    /// The least that one more move costs.
    cheapest_move: u64,
}

/// With `skip_path`, a state that is on the path already is not entered again.
pub fn search<S: Space>(
    task: &Task,
    space: &mut S,
    start: Vec<u64>,
    skip_path: bool,
    model: &Successors,
) -> Result<Outcome, Faulted<S::Fault>> {
    let cheapest_move = u64::from(!space.has_costs());
    let mut walk = Walk {
        task,
        frames: Vec::new(),
        depth: 0,
        states: 0,
        bytes: 0,
        best: None,
        cut: None,
        cheapest_move,
    };
    let verdict = match walk.run(space, start, skip_path, model) {
        Err(Halt::Fault(fault)) => return Err(Faulted { fault, path: walk.path() }),
        Err(Halt::Stop(reason)) => Verdict::Undecided { reason, at_least: cheapest_move },
        Ok(()) => match (walk.best, walk.cut) {
            (Some(best), cut) if cut.is_none_or(|(least, _)| best.cost <= least) => {
                Verdict::Solved(best)
            }
            (_, Some((at_least, reason))) => Verdict::Undecided { reason, at_least },
            _ => Verdict::Unsolvable,
        },
    };
    Ok(Outcome { verdict, states: walk.states, bytes: walk.bytes })
}

impl Walk<'_> {
    fn run<S: Space>(
        &mut self,
        space: &mut S,
        mut state: Vec<u64>,
        skip_path: bool,
        model: &Successors,
    ) -> Result<(), Halt<S::Fault>> {
        self.enter(space, &state, 0, model)?;
        while let Some(frame) = self.frames[..self.depth].last_mut() {
            let Some(next) = frame.successors.get(frame.tried) else {
                self.depth -= 1;
                continue;
            };
            frame.tried += 1;
            let (cost, wins) = ((frame.cost + next.cost).min(TOO_COSTLY), next.wins);
            state.copy_from_slice(next.state);
            if !self.task.allows_cost(cost) {
                continue;
            }
            if cost == TOO_COSTLY {
                self.cut_short(cost, Reason::Cost);
            } else if wins {
                self.note_win(&state, cost);
            } else {
                // Even plain DFS skips a loop of free moves, which no limit on cost would end.
                let path = self.frames[..self.depth].iter().rev();
                if !path
                    .take_while(|frame| skip_path || frame.cost == cost)
                    .any(|frame| frame.state == state)
                {
                    self.enter(space, &state, cost, model)?;
                }
            }
        }
        Ok(())
    }

    fn enter<S: Space>(
        &mut self,
        space: &mut S,
        state: &[u64],
        cost: u64,
        model: &Successors,
    ) -> Result<(), Halt<S::Fault>> {
        if self.states == self.task.max_states() {
            return Err(Halt::Stop(Reason::States));
        }
        self.states += 1;
        space.note_visit(state);
        // Memory grows only with a new frame.
        if self.states.is_multiple_of(STATES_PER_REPORT)
            || self.depth == self.frames.len() && self.bytes > UNREPORTED_BYTES
        {
            self.task
                .watch
                .report(cost, self.states, self.bytes + space.bytes())
                .map_err(Halt::Stop)?;
        }
        if !self.task.allows_cost(cost + self.cheapest_move) {
            return Ok(());
        }
        if !self.task.allows_moves(self.depth as u64 + 1) {
            self.cut_short(cost + self.cheapest_move, Reason::Moves);
            return Ok(());
        }
        let is_deepest = self.depth == self.frames.len();
        if is_deepest {
            self.frames.push(Frame {
                state: state.to_vec(),
                cost,
                successors: model.like(),
                tried: 0,
            });
        }
        let frame = &mut self.frames[self.depth];
        frame.state.copy_from_slice(state);
        (frame.cost, frame.tried) = (cost, 0);
        self.depth += 1;
        let (_, halt) = frame.successors.fill(space, state);
        if is_deepest {
            self.bytes += 2 * frame.successors.bytes() + size_of_val(state) as u64;
        }
        halt.map_or(Ok(()), Err)
    }

    fn note_win(&mut self, state: &[u64], cost: u64) {
        if self.best.as_ref().is_none_or(|best| cost < best.cost) {
            let mut path = self.path();
            path.push(state.to_vec());
            self.best = Some(Solution { cost, moves: self.depth as u64, path });
        }
    }

    fn cut_short(&mut self, least: u64, reason: Reason) {
        if self.cut.is_none_or(|(known, _)| least < known) {
            self.cut = Some((least, reason));
        }
    }

    fn path(&self) -> Vec<Vec<u64>> {
        self.frames[..self.depth].iter().map(|frame| frame.state.clone()).collect()
    }
}
