//! Expands the last layer, and brings its successors to their hosts' buckets as sorted runs.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Bucket, Origin, Run, Search, Win, records};
use crate::search::least_cost::TOO_COSTLY;
use crate::search::{Expanded, Halt, Intake, Pipeline, Reason, Sieve, Space};

/// What a list of successors takes beside them, in words.
const WORDS_PER_LIST: usize = 16;
/// The share of the buffer's size that is read in as parents at a time.
const PARENTS_SHARE: usize = 16;

struct Collector<'s, 'a> {
    search: &'s mut Search<'a>,
    sieve: Option<&'s Sieve<'s>>,
    cost: u64,
    origin: Origin,
    parents: Vec<u64>,
    /// By cost, the successors for each host, and the words that all of them take.
    collected: BTreeMap<u64, Vec<Vec<u64>>>,
    words: usize,
    cheapest_win: u64,
    /// Whether a state of the layer, on any host, has a fault or a win that nothing can beat.
    is_last: bool,
}

/// Why a host stops expanding before its parents run out.
enum Cut {
    LastLayer,
    Stop(Reason),
}

impl Search<'_> {
    /// Tells whether the search ends in this layer.
    pub(super) fn expand_layer<S: Space>(
        &mut self,
        space: &mut S,
        sieve: Option<&Sieve>,
    ) -> Result<bool, Reason> {
        let (setting, layer) = (self.setting, self.layers.len() - 1);
        let (cost, run) = (self.layers[layer].cost, self.layers[layer].run.clone());
        let origin = Origin { layer, moves: self.layers[layer].origin.moves + 1 };
        let mut successors = self.successors();
        let (mut pipeline, mut reader) =
            (Pipeline::new(&mut successors, setting.watch), run.reader());
        let (parents, collected, words, is_last) = Default::default();
        let mut collector = Collector {
            search: self,
            sieve,
            cost,
            origin,
            parents,
            collected,
            words,
            cheapest_win: u64::MAX,
            is_last,
        };
        pipeline.run(space, None, |expander| {
            loop {
                collector.parents.clear();
                while collector.parents.len() < setting.buffer_words / PARENTS_SHARE
                    && let states @ [_, ..] = reader.next_block()?
                {
                    collector.parents.extend_from_slice(states);
                }
                let places = 0..collector.parents.len() / setting.words;
                match expander.expand(&mut collector, places) {
                    Err(Cut::Stop(reason)) => return Err(reason),
                    Ok(()) if !collector.parents.is_empty() => {}
                    Ok(()) | Err(Cut::LastLayer) => return Ok(()),
                }
            }
        })?;
        while !collector.deliver(true)? {}
        let Collector { cheapest_win: cost, is_last, .. } = collector;
        if cost < self.best.map_or(u64::MAX, |win| win.cost) {
            self.best = Some(Win { cost, layer });
        }
        Ok(is_last)
    }
}

impl<F> Intake<F> for Collector<'_, '_> {
    type End = Cut;

    fn parents(&self, places: Range<usize>) -> &[u64] {
        let words = self.search.setting.words;
        &self.parents[places.start * words..places.end * words]
    }

    fn accept(
        &mut self,
        Expanded { successors, halt, space_bytes, .. }: Expanded<F>,
    ) -> Result<(), Cut> {
        if successors.has_costs {
            (0..successors.len).map(|index| successors.with_cost(index)).for_each(|next| {
                self.note(next.state, (self.cost + next.cost).min(TOO_COSTLY), next.wins)
            });
        } else {
            self.is_last |= successors.won;
            self.collect(successors.states_mut(), self.cost + 1);
        }
        match halt {
            Some(Halt::Stop(reason)) => return Err(Cut::Stop(reason)),
            Some(Halt::Fault(_)) => self.is_last = true,
            None => {}
        }
        // Sorting and sending them takes as much again.
        self.search.report(space_bytes + 16 * self.words as u64).map_err(Cut::Stop)?;
        if !self.is_last && self.words >= self.search.setting.buffer_words {
            self.deliver(false).map_err(Cut::Stop)?;
        }
        if self.is_last { Err(Cut::LastLayer) } else { Ok(()) }
    }
}

impl Collector<'_, '_> {
    fn note(&mut self, state: &[u64], cost: u64, wins: bool) {
        let Search { task, best, by_cost, .. } = &*self.search;
        if !task.allows_cost(cost) || by_cost.is_none() && best.is_some_and(|win| win.cost <= cost)
        {
            return;
        }
        if !wins {
            self.collect(state, cost);
        } else if self.sieve.is_none_or(|sieve| sieve.passes_win(cost)) {
            self.cheapest_win = self.cheapest_win.min(cost);
            self.is_last |= cost == self.cost && by_cost.is_none();
        }
    }

    fn collect(&mut self, states: &[u64], cost: u64) {
        let (team, words) = (&self.search.team, self.search.setting.words);
        let lists = self.collected.entry(cost).or_insert_with(|| {
            self.words += WORDS_PER_LIST * team.len;
            vec![Vec::new(); team.len]
        });
        self.words += states.len();
        match (team.len, words) {
            (1, _) => lists[0].extend_from_slice(states),
            (_, 1) => states.iter().for_each(|&state| lists[team.owner(&[state])].push(state)),
            _ => states
                .chunks(words)
                .for_each(|state| lists[team.owner(state)].extend_from_slice(state)),
        }
    }

    /// One round, which tells whether all hosts are done with the layer. A message has its sender's
    /// news, and then each cost with its compressed states.
    fn deliver(&mut self, is_done: bool) -> Result<bool, Reason> {
        let (team, words) = (&self.search.team, self.search.setting.words);
        let news = vec![is_done.into(), self.is_last.into(), self.cheapest_win];
        let (own, mut messages) = (team.own, vec![news; team.len]);
        self.words = 0;
        for (cost, lists) in std::mem::take(&mut self.collected) {
            for (host, mut states) in lists.into_iter().enumerate() {
                if self.is_last || states.is_empty() {
                    continue;
                }
                self.search.task.watch.check()?;
                records::sort(&mut states, words, false);
                if host == own {
                    self.keep(cost, &states)?;
                } else {
                    messages[host].push(cost);
                    records::compress(&states, words, &mut messages[host]);
                    messages[host].shrink_to_fit();
                }
            }
        }
        let (mut are_done, mut states) = (true, Vec::new());
        for message in self.search.team.exchange(messages)? {
            let (&[is_done, is_last, win], mut rest) =
                message.split_first_chunk().ok_or(Reason::Hosts)?;
            (are_done, self.is_last) = (are_done && is_done == 1, self.is_last || is_last == 1);
            self.cheapest_win = self.cheapest_win.min(win);
            while let Some((&cost, packed)) = rest.split_first() {
                rest = records::decompress(packed, words, &mut states).ok_or(Reason::Hosts)?;
                self.keep(cost, &states)?;
            }
        }
        Ok(are_done)
    }

    fn keep(&mut self, cost: u64, sorted: &[u64]) -> Result<(), Reason> {
        let (run, origin) = (Run::of(self.search.setting, sorted)?, self.origin);
        let bucket = self.search.waiting.entry(cost).or_insert(Bucket { runs: Vec::new(), origin });
        bucket.origin.moves = bucket.origin.moves.min(origin.moves);
        bucket.runs.push(run);
        Ok(())
    }
}
