//! The search by rising cost, for more states than fit in memory or on one machine.
//!
//! States are divided among the hosts by hash. A host does not look a successor up when it comes:
//! it [collects](expand) successors in sorted runs, and when their cost is the least, merges those
//! and drops what its earlier layers have. This is delayed duplicate detection. It loses the order
//! within a layer, so the path is found afterwards, by [retracing](retrace).

mod expand;
mod records;
mod retrace;
mod run;
mod store;
mod team;

use std::collections::BTreeMap;
use std::io::Cursor;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

pub use store::Scratch;
pub use team::Hosts;
pub(crate) use team::Team;

use super::least_cost::TOO_COSTLY;
use super::stepwise::{Ending, spread};
use super::{Outcome, Reason, Sieve, Space, Successors, Task, Verdict, Watch};
use run::{Run, Writer};
use store::Store;

/// This much memory does not count, so that the least limit leaves room for a few blocks.
const FREE_BYTES: u64 = 4 << 20;
/// What is kept in memory of each block and each layer, beside a state.
const BYTES_PER_ENTRY: u64 = 120;
/// Earlier layers are merged once so many are about as long as each other.
const RUNS_PER_TIER: usize = 4;
const SAMPLE: usize = 256;

/// Where a search goes when one process's memory is not to hold it. It is not yet stable.
pub struct Partitions {
    store: Store,
    hosts: Option<Arc<dyn Hosts>>,
    /// For tests: every search comes here at once, and works in tiny pieces.
    pub is_forced: bool,
    /// The most states that this host has held in one search.
    held: AtomicU64,
}

impl Partitions {
    /// The runs go to a scratch file, of which it uses so many bytes at most, or else stay in memory.
    pub fn new(disk: Option<(Box<dyn Scratch>, u64)>, hosts: Option<Arc<dyn Hosts>>) -> Self {
        let store = match disk {
            Some((scratch, most_bytes)) => Store::new(scratch, most_bytes, false),
            None => Store::new(Box::new(Cursor::new(Vec::new())), u64::MAX, true),
        };
        Self { store, hosts, is_forced: false, held: AtomicU64::new(0) }
    }

    /// The most states that this host has held in one search since it was last asked, and the most
    /// bytes that runs have ever taken.
    pub fn take_usage(&self) -> (u64, u64) {
        (self.held.swap(0, Relaxed), self.store.usage().bytes)
    }

    /// Whether searches are not tried in memory first.
    pub(crate) fn comes_first(&self) -> bool {
        self.is_forced || self.hosts.is_some()
    }

    pub(crate) fn team(&self) -> Team<'_> {
        Team::new(self.hosts.as_deref())
    }
}

/// What all the parts of one search go by.
#[derive(Clone, Copy)]
struct Setting<'a> {
    store: &'a Store,
    watch: &'a Watch<'a>,
    /// In a state, in a block, and in what is collected before it is sorted.
    words: usize,
    block_words: usize,
    buffer_words: usize,
    /// The most runs that are read side by side.
    fan_in: usize,
}

/// The successors that wait at one cost.
struct Bucket<'a> {
    runs: Vec<Run<'a>>,
    origin: Origin,
}

#[derive(Clone, Copy)]
struct Origin {
    /// The earliest layer that any of them may come from, and the fewest moves that may lead to one.
    layer: usize,
    moves: u64,
}

/// This host's share of the new states of a bucket. Moves that cost nothing give a cost several layers.
struct Layer<'a> {
    cost: u64,
    origin: Origin,
    run: Rc<Run<'a>>,
}

/// The cheapest win so far, and the first layer that has it.
#[derive(Clone, Copy)]
struct Win {
    cost: u64,
    layer: usize,
}

pub struct Search<'a> {
    task: Task<'a>,
    setting: Setting<'a>,
    partitions: &'a Partitions,
    team: Team<'a>,
    has_costs: bool,
    start: Vec<u64>,
    waiting: BTreeMap<u64, Bucket<'a>>,
    /// Together they have all this host's states, the latest last.
    seen: Vec<Rc<Run<'a>>>,
    /// Unless a path is needed, only the last.
    layers: Vec<Layer<'a>>,
    best: Option<Win>,
    /// Where this is, no win ends the search, and it counts the states of each cost.
    by_cost: Option<BTreeMap<u64, u64>>,
    states: u64,
    at_least: u64,
    sample: Vec<u64>,
}

/// How many states lie at each least cost, and the least cost of a win.
pub type Census = (BTreeMap<u64, u64>, Option<u64>);
/// Why a census was stopped, and after how many states.
type Stopped = (Reason, u64);

impl<'a> Search<'a> {
    /// It is proved already that no win costs less than `at_least`.
    pub fn new(
        task: Task<'a>,
        partitions: &'a Partitions,
        space: &impl Space,
        at_least: u64,
    ) -> Self {
        let (start, memory) = (space.start(), task.watch.limits.memory.unwrap_or(u64::MAX));
        let (block_words, buffer_words, fan_in) = match partitions.is_forced {
            true => (4, 16, 3),
            false => {
                ((memory >> 12).clamp(1 << 10, 1 << 13), (memory / 48).clamp(1 << 15, 1 << 24), 32)
            }
        };
        let setting = Setting {
            store: &partitions.store,
            watch: task.watch,
            words: start.len(),
            block_words: (block_words as usize).next_multiple_of(start.len()),
            buffer_words: buffer_words as usize,
            fan_in,
        };
        let (team, has_costs) = (partitions.team(), space.has_costs());
        team.presume((&start, task.max_cost, task.wants_path));
        let (waiting, seen, layers, best, by_cost, states, sample) = Default::default();
        Self {
            task,
            setting,
            partitions,
            team,
            has_costs,
            start,
            waiting,
            seen,
            layers,
            best,
            by_cost,
            states,
            at_least,
            sample,
        }
    }

    /// Goes through all of a space that lists every move with its cost.
    pub fn census<S: Space>(
        mut self,
        space: &mut S,
    ) -> Result<Result<Census, Stopped>, super::Faulted<S::Fault>> {
        (self.by_cost, self.has_costs) = (Some(BTreeMap::new()), true);
        let ending =
            self.advance(space, None, u64::MAX).expect("no search visits that many states");
        Ok(match ending?.verdict {
            Verdict::Undecided { reason, .. } => Err((reason, self.states)),
            _ => Ok((self.by_cost.unwrap_or_default(), self.best.map(|win| win.cost))),
        })
    }

    pub fn states(&self) -> u64 {
        self.states
    }

    pub fn bytes(&self) -> u64 {
        let (store, usage) = (self.setting.store, self.setting.store.usage());
        let entries = usage.blocks + (self.layers.len() + self.waiting.len()) as u64;
        entries * (BYTES_PER_ENTRY + 8 * self.setting.words as u64)
            + if store.in_memory { usage.bytes } else { 0 }
    }

    pub fn at_least(&self) -> u64 {
        self.at_least
    }

    pub fn sample(&self, most: usize) -> Vec<Vec<u64>> {
        let words = self.setting.words;
        spread(self.sample.len() / words, most)
            .map(|nth| self.sample[nth * words..][..words].to_vec())
            .collect()
    }

    pub fn advance<S: Space>(
        &mut self,
        space: &mut S,
        sieve: Option<&Sieve>,
        until: u64,
    ) -> Option<Ending<S::Fault>> {
        let verdict = match self.run(space, sieve, until) {
            Ok(ControlFlow::Continue(())) => return None,
            Ok(ControlFlow::Break(None)) => Ok(Verdict::Unsolvable),
            Ok(ControlFlow::Break(Some(end))) => match self.retrace(space, end) {
                Ok(Err(faulted)) => return Some(Err(faulted)),
                Ok(Ok(solution)) if self.task.allows_moves(solution.moves) => {
                    Ok(Verdict::Solved(solution))
                }
                Ok(Ok(_)) => Err(Reason::Moves),
                Err(reason) => Err(reason),
            },
            Err(reason) => Err(reason),
        };
        let verdict =
            verdict.unwrap_or_else(|reason| Verdict::Undecided { reason, at_least: self.at_least });
        let bytes = self.bytes() + 8 * (self.setting.buffer_words as u64).min(self.states);
        Some(Ok(Outcome { verdict, states: self.states.min(self.task.max_states()), bytes }))
    }

    /// It breaks with the layer in which the search ends, and what a win there costs, if there is one.
    fn run<S: Space>(
        &mut self,
        space: &mut S,
        sieve: Option<&Sieve>,
        until: u64,
    ) -> Result<ControlFlow<Option<Win>>, Reason> {
        self.team.presume(sieve.map(Sieve::ceiling));
        if self.states == 0 && self.team.owner(&self.start) == self.team.own {
            let runs = vec![Run::of(self.setting, &self.start)?];
            self.waiting.insert(0, Bucket { runs, origin: Origin { layer: 0, moves: 0 } });
        }
        while self.states < until {
            let best = self.best.filter(|_| self.by_cost.is_none());
            let next = self.next_bucket(sieve)?;
            let Some((cost, bucket)) = next.filter(|next| best.is_none_or(|win| next.0 < win.cost))
            else {
                self.at_least = self.at_least.max(best.map_or(0, |win| win.cost));
                return if self.at_least == TOO_COSTLY {
                    Err(Reason::Cost)
                } else {
                    Ok(ControlFlow::Break(best))
                };
            };
            // What a win from this layer costs, if it ends the search.
            let least = cost + u64::from(!self.has_costs);
            self.at_least = self.at_least.max(least);
            let moves = bucket.origin.moves + u64::from(self.by_cost.is_none());
            match self.add_layer(cost, bucket, sieve)? {
                0 => continue,
                _ if cost == TOO_COSTLY => return Err(Reason::Cost),
                _ if self.states > self.task.max_states() => return Err(Reason::States),
                _ if !self.task.allows_cost(least) => continue,
                _ if !self.task.allows_moves(moves) => return Err(Reason::Moves),
                _ => {}
            }
            if self.expand_layer(space, sieve)? {
                return Ok(ControlFlow::Break(Some(Win {
                    cost: least,
                    layer: self.layers.len() - 1,
                })));
            }
        }
        // The search may go on with another sieve, so no host may keep to itself what this one dropped.
        if let Some(sieve) = sieve {
            let all = self.team.gather([sieve.least_dropped().unwrap_or(u64::MAX)])?;
            all.into_iter().for_each(|[dropped]| sieve.note_dropped(dropped));
        }
        self.take_sample().map(ControlFlow::Continue)
    }

    /// Takes out the cheapest bucket that any host has. It also has them share what was dropped.
    fn next_bucket(&mut self, sieve: Option<&Sieve>) -> Result<Option<(u64, Bucket<'a>)>, Reason> {
        let [cost, layer, moves] =
            self.waiting.first_key_value().map_or([u64::MAX; 3], |(&cost, first)| {
                [cost, first.origin.layer as u64, first.origin.moves]
            });
        let dropped = sieve.and_then(Sieve::least_dropped).unwrap_or(u64::MAX);
        let mut all = self.team.gather([cost, layer, moves, dropped])?;
        let least =
            |all: &[[u64; 4]], nth: usize| all.iter().map(|own| own[nth]).min().unwrap_or(u64::MAX);
        sieve.iter().for_each(|sieve| sieve.note_dropped(least(&all, 3)));
        let cost = least(&all, 0);
        all.retain(|own| own[0] == cost);
        let origin = Origin { layer: least(&all, 1) as usize, moves: least(&all, 2) };
        let runs = self.waiting.remove(&cost).map(|bucket| bucket.runs).unwrap_or_default();
        Ok((cost != u64::MAX).then_some((cost, Bucket { runs, origin })))
    }

    /// Makes a layer of a bucket's new states, if there are any, and counts those of all hosts.
    fn add_layer(
        &mut self,
        cost: u64,
        bucket: Bucket<'a>,
        sieve: Option<&Sieve>,
    ) -> Result<u64, Reason> {
        let (setting, Bucket { mut runs, origin }) = (self.setting, bucket);
        while runs.len() > setting.fan_in {
            let some: Vec<_> = runs.drain(..setting.fan_in).collect();
            runs.push(Run::union(setting, &Vec::from_iter(&some))?);
        }
        let (mut writer, words) = (Writer::new(setting), setting.words);
        let mut seen: Vec<_> = self.seen.iter().rev().map(|run| run.reader()).collect();
        run::merge(setting, &Vec::from_iter(&runs), |states| {
            seen.iter_mut().try_for_each(|seen| seen.remove_from(states))?;
            if let Some(sieve) = sieve {
                let places = sieve.sift(states, words, cost, (!self.has_costs).into());
                let kept = super::sieve::gather(states, words, &places);
                states.truncate(kept);
            }
            writer.extend(states)
        })?;
        drop((seen, runs));
        let run = Rc::new(writer.finish()?);
        let count = self.team.sum(run.len)?;
        if count == 0 {
            return Ok(0);
        }
        self.states += count;
        self.by_cost.iter_mut().for_each(|by_cost| *by_cost.entry(cost).or_default() += count);
        if !self.keeps_layers() {
            self.layers.clear();
        }
        self.layers.push(Layer { cost, origin, run: run.clone() });
        self.add_to_seen(run).map(|()| count)
    }

    /// With costs, the number of a solution's moves is known only from its path.
    fn keeps_layers(&self) -> bool {
        self.task.wants_path || self.has_costs && self.by_cost.is_none()
    }

    fn add_to_seen(&mut self, mut run: Rc<Run<'a>>) -> Result<(), Reason> {
        let tier = |run: &Run| run.len.max(1).ilog(RUNS_PER_TIER as u64);
        loop {
            let is_like = |other: &Rc<Run>| tier(other) == tier(&run);
            if self.seen.iter().filter(|other| is_like(other)).count() + 1 < RUNS_PER_TIER {
                break;
            }
            let like: Vec<_> = self.seen.extract_if(.., |other| is_like(other)).collect();
            let all: Vec<_> = like.iter().chain([&run]).map(|run| &**run).collect();
            run = Rc::new(Run::union(self.setting, &all)?);
        }
        self.seen.push(run);
        self.partitions.held.fetch_max(self.seen.iter().map(|run| run.len).sum(), Relaxed);
        Ok(())
    }

    /// All hosts get the same states of the last layer.
    fn take_sample(&mut self) -> Result<(), Reason> {
        let (mut own, mut passed, words) = (Vec::new(), 0, self.setting.words);
        let run = &self.layers.last().expect("it pauses after a layer").run;
        let (mut reader, mut wanted) = (run.reader(), spread(run.len as usize, SAMPLE).peekable());
        while wanted.peek().is_some() {
            let states = reader.next_block()?;
            while let Some(nth) = wanted.next_if(|nth| (nth - passed) * words < states.len()) {
                own.extend_from_slice(&states[(nth - passed) * words..][..words]);
            }
            passed += states.len() / words;
        }
        self.sample = self.team.exchange(vec![own; self.team.len])?.concat();
        Ok(())
    }

    fn successors(&self) -> Successors {
        let mut successors = Successors::default();
        successors.configure(self.setting.words, self.has_costs, self.task.watch.limits.memory);
        successors
    }

    /// `more` is the memory that the work in hand holds.
    fn report(&self, more: u64) -> Result<(), Reason> {
        let cost = self.layers.last().map_or(0, |layer| layer.cost);
        self.task.watch.report(cost, self.states, (self.bytes() + more).saturating_sub(FREE_BYTES))
    }
}
