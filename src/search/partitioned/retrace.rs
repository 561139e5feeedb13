//! Finds the path that the search in memory gives, though the order within the layers is lost.
//!
//! There, a state's place in its layer follows from that of its first parent, and then from the
//! move. So the first of any set of states is reached from the first of the set's parents, which
//! lies in the earliest layer that has any. Those sets are *marked* from the last layer back to the
//! start. From there, each step is the first move into the next set.

use super::run::Writer;
use super::{Run, Search, Win};
use crate::search::{Faulted, Halt, Reason, Solution, Space, StateMap, Successors};

/// The share of the buffer's size that is held as marked states at a time, in a table.
const MARKED_SHARE: usize = 4;
const STATES_PER_CHECK: usize = 256;

type Retraced<F> = Result<Solution<Vec<Vec<u64>>>, Faulted<F>>;

impl<'a> Search<'a> {
    /// The way to the first state of a layer that has a win of the given cost, or a fault.
    pub(super) fn retrace<S: Space>(
        &self,
        space: &mut S,
        end: Win,
    ) -> Result<Retraced<S::Fault>, Reason> {
        let mut out = self.successors();
        let (rest, mut has_fault) = (end.cost - self.layers[end.layer].cost, false);
        let win_among = |out: &Successors| {
            let mut wins = out.iter().filter(|next| next.wins && next.cost == rest);
            wins.find(|_| self.by_cost.is_none()).map(|win| win.state.to_vec())
        };
        let last = self.mark(end.layer, space, &mut out, |out, fault| {
            has_fault |= fault;
            fault || win_among(out).is_some()
        })?;
        if !self.keeps_layers() {
            return Ok(match self.team.sum(has_fault.into())? {
                0 => Ok(Solution { cost: end.cost, moves: end.cost, path: Vec::new() }),
                _ => Err(Faulted {
                    fault: self.any_fault(&last, space, &mut out)?,
                    path: Vec::new(),
                }),
            });
        }

        let mut marks = vec![(end.layer, last)];
        while let Some((layer @ 1.., marked)) = marks.last() {
            marks.push(self.mark_parents(*layer, marked, space, &mut out)?);
        }
        self.task.afford_path(marks.len() as u64, self.setting.words)?;
        let mut path = vec![self.start.clone()];
        for pair in marks.windows(2).rev() {
            let [(layer, marked), (earlier, _)] = pair else { unreachable!("a window has two") };
            let cost = self.layers[*layer].cost - self.layers[*earlier].cost;
            self.task.watch.check()?;
            expand(space, &path[path.len() - 1], &mut out)?;
            let mut first = u64::MAX;
            for (index, next) in (0..).zip(out.iter()).filter(|(_, it)| !it.wins && it.cost == cost)
            {
                if first == u64::MAX && marked.contains(next.state)? {
                    first = index;
                }
            }
            let [first] = self.team.gather([first])?.into_iter().min().unwrap_or([first]);
            path.push(out.iter().nth(first as usize).ok_or(Reason::Damaged)?.state.to_vec());
        }
        let fault = expand(space, &path[path.len() - 1], &mut out)?;
        let Some(win) = win_among(&out) else {
            return Ok(Err(Faulted { fault: fault.ok_or(Reason::Damaged)?, path }));
        };
        path.push(win);
        Ok(Ok(Solution { cost: end.cost, moves: path.len() as u64 - 1, path }))
    }

    /// The earliest layer that has parents of a layer's marked states, and this host's among those.
    fn mark_parents<S: Space>(
        &self,
        layer: usize,
        marked: &Run,
        space: &mut S,
        out: &mut Successors,
    ) -> Result<(usize, Run<'a>), Reason> {
        let (setting, team) = (self.setting, &self.team);
        for earlier in self.layers[layer].origin.layer..layer {
            let cost = self.layers[layer].cost - self.layers[earlier].cost;
            let (mut reader, mut parents) = (marked.reader(), Run::of(setting, &[])?);
            loop {
                let mut own = Vec::new();
                while own.len() * team.len < setting.buffer_words / MARKED_SHARE
                    && let states @ [_, ..] = reader.next_block()?
                {
                    own.extend_from_slice(states);
                }
                let all = team.exchange(vec![own; team.len])?.concat();
                if all.is_empty() {
                    break;
                }
                let mut targets = StateMap::new(setting.words)?;
                all.chunks(setting.words)
                    .try_for_each(|it| targets.insert(it, setting.watch).map(drop))?;
                let more = self.mark(earlier, space, out, |out, _| {
                    out.iter()
                        .any(|next| !next.wins && next.cost == cost && targets.contains(next.state))
                })?;
                parents = Run::union(setting, &[&parents, &more])?;
            }
            if team.sum(parents.len)? > 0 {
                return Ok((earlier, parents));
            }
        }
        Err(Reason::Damaged)
    }

    /// This host's states of a layer that pass a test of their successors, and of whether they fault.
    fn mark<S: Space>(
        &self,
        layer: usize,
        space: &mut S,
        out: &mut Successors,
        mut passes: impl FnMut(&Successors, bool) -> bool,
    ) -> Result<Run<'a>, Reason> {
        let (mut reader, mut writer) = (self.layers[layer].run.reader(), Writer::new(self.setting));
        while let states @ [_, ..] = reader.next_block()? {
            for (nth, state) in states.chunks(self.setting.words).enumerate() {
                if nth.is_multiple_of(STATES_PER_CHECK) {
                    self.report(0)?;
                }
                let fault = expand(space, state, out)?;
                if passes(out, fault.is_some()) {
                    writer.extend(state)?;
                }
            }
        }
        writer.finish()
    }

    /// A fault of one of the marked states of any host, for all of them.
    fn any_fault<S: Space>(
        &self,
        marked: &Run,
        space: &mut S,
        out: &mut Successors,
    ) -> Result<S::Fault, Reason> {
        let (mut reader, mut own, words) = (marked.reader(), Vec::new(), self.setting.words);
        while let states @ [_, ..] = reader.next_block()? {
            for state in states.chunks(words) {
                if own.is_empty() && expand(space, state, out)?.is_some() {
                    own = state.to_vec();
                }
            }
        }
        let all = self.team.exchange(vec![own; self.team.len])?.concat();
        expand(space, all.get(..words).ok_or(Reason::Damaged)?, out)?.ok_or(Reason::Damaged)
    }
}

fn expand<S: Space>(
    space: &mut S,
    state: &[u64],
    out: &mut Successors,
) -> Result<Option<S::Fault>, Reason> {
    match out.fill(space, state).1 {
        Some(Halt::Stop(reason)) => Err(reason),
        Some(Halt::Fault(fault)) => Ok(Some(fault)),
        None => Ok(None),
    }
}
