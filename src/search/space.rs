//! The one trait that the search needs, and the buffer that it fills.

use super::Reason;

/// A graph whose states are each a fixed number of words.
///
/// Two states are the same exactly when their words are. A space must be deterministic: a state
/// gives the same successors, in the same order, every time.
pub trait Space: Send + Sized {
    /// An error in the space itself, which ends the search.
    type Fault: Send;

    /// The first state. It has at least one word, and every other state has as many.
    fn start(&self) -> Vec<u64>;

    /// Adds the successors of `state` to `out`, in the order in which they are to be tried.
    fn expand(&mut self, state: &[u64], out: &mut Successors) -> Result<(), Halt<Self::Fault>>;

    /// Whether the first state is a win already.
    fn starts_won(&self) -> bool {
        false
    }

    /// Whether moves differ in cost. If not, each costs 1, whatever cost it is pushed with.
    fn has_costs(&self) -> bool {
        false
    }

    /// A copy for another thread. With none, the search keeps to one thread.
    fn fork(&self) -> Option<Self> {
        None
    }

    /// Memory that the space itself holds, which counts towards the limit.
    fn bytes(&self) -> u64 {
        0
    }

    /// Hears of each state that a depth-first search counts as visited.
    #[doc(hidden)]
    fn note_visit(&mut self, _state: &[u64]) {}

    /// Expands states that lie end to end, until one halts or `out` is closed. Returns how many
    /// came before that one. Override it only to save the cost of a call for each state.
    fn expand_all(
        &mut self,
        states: &[u64],
        out: &mut Successors,
    ) -> (usize, Option<Halt<Self::Fault>>) {
        for (done, state) in states.chunks_exact(out.words).enumerate() {
            let halt = self.expand(state, out).err();
            if halt.is_some() || out.is_closed() {
                return (done, halt);
            }
        }
        (states.len() / out.words, None)
    }

    /// As [`Self::expand_all`], and it notes where the successors of each state end.
    #[doc(hidden)]
    fn expand_each(
        &mut self,
        states: &[u64],
        out: &mut Successors,
    ) -> (usize, Option<Halt<Self::Fault>>) {
        for (done, state) in states.chunks_exact(out.words).enumerate() {
            let (_, halt) = self.expand_all(state, out);
            if halt.is_some() || out.is_closed() {
                return (done, halt);
            }
            out.ends.push(out.len as u64);
        }
        (states.len() / out.words, None)
    }
}

/// Why a [`Space`] could not finish expanding a state. The successors so far still count.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Halt<F> {
    /// The search ends with this error.
    Fault(F),
    /// The search ends undecided.
    Stop(Reason),
}

/// The moves out of one or more states.
#[derive(Debug, Default)]
pub struct Successors {
    pub(crate) words: usize,
    pub(crate) has_costs: bool,
    /// Room for states, of which the first `len` are in use.
    pub(crate) states: Vec<u64>,
    /// With costs, one for each state: its cost, with [`Self::WINS`] set for a win.
    pub(crate) tags: Vec<u64>,
    pub(crate) len: usize,
    /// With costs, what `len` was after each parent that was finished.
    pub(crate) ends: Vec<u64>,
    /// Without costs, the first win closes the buffer. It lies just past the other states.
    pub(crate) won: bool,
    /// The words that the space handled without adding them, which bring the next report nearer.
    pub(crate) hidden_work: usize,
    full: bool,
    max_words: usize,
}

/// One entry of [`Successors`].
pub(crate) struct Successor<'a> {
    pub state: &'a [u64],
    pub cost: u64,
    pub wins: bool,
}

impl Successors {
    pub(crate) const WINS: u64 = 1 << 63;

    /// Adds a move to a state in which play goes on. A cost has at most 63 bits.
    pub fn push(&mut self, state: &[u64], cost: u64) {
        self.add(state, cost, false);
    }

    /// Adds a move that wins. The state that it leads to is never expanded.
    pub fn push_win(&mut self, state: &[u64], cost: u64) {
        self.add(state, cost, true);
    }

    /// Whether further moves are ignored, because the search will end with those that it has.
    pub fn is_closed(&self) -> bool {
        self.won || self.full
    }

    fn add(&mut self, state: &[u64], cost: u64, wins: bool) {
        assert!(cost < Self::WINS, "a cost has at most 63 bits");
        if self.is_closed() || !self.reserve(1) {
            return;
        }
        self.states[self.len * self.words..][..self.words].copy_from_slice(state);
        if self.has_costs {
            self.tags[self.len] = if wins { cost | Self::WINS } else { cost };
        }
        self.won = wins && !self.has_costs;
        self.len += usize::from(!self.won);
    }

    pub(crate) fn configure(&mut self, words: usize, has_costs: bool, memory: Option<u64>) {
        assert!(words > 0, "a state has at least one word");
        // Several buffers may be in use at once, beside the states that are stored.
        let share =
            memory.map_or(usize::MAX, |bytes| usize::try_from(bytes / 32).unwrap_or(usize::MAX));
        (self.words, self.has_costs, self.max_words) = (words, has_costs, share.max(1 << 16));
        self.clear();
    }

    /// An empty buffer that is configured like this one.
    pub(crate) fn like(&self) -> Self {
        Self {
            words: self.words,
            has_costs: self.has_costs,
            max_words: self.max_words,
            ..Self::default()
        }
    }

    pub(crate) fn clear(&mut self) {
        (self.len, self.won, self.full, self.hidden_work) = (0, false, false, 0);
        self.ends.clear();
    }

    /// Makes room for `more` states, or else closes the buffer.
    #[inline(always)]
    pub(crate) fn reserve(&mut self, more: usize) -> bool {
        let count = self.len + more;
        if count * self.words > self.max_words {
            self.full = true;
            return false;
        }
        if self.states.len() < count * self.words {
            self.states.resize(count * self.words, 0);
        }
        if self.has_costs && self.tags.len() < count {
            self.tags.resize(count, 0);
        }
        true
    }

    /// How many states there is room for.
    #[cfg(feature = "native")]
    pub(crate) fn room(&self) -> usize {
        let room = if self.words == 1 { self.states.len() } else { self.states.len() / self.words };
        if self.has_costs { room.min(self.tags.len()) } else { room }
    }

    /// Empties the buffer and fills it from `states`, as [`Space::expand_all`] does. A win hides a
    /// halt that came after it. With costs, it leaves out the parents for which there is no room.
    #[inline(always)]
    pub(crate) fn fill<S: Space>(
        &mut self,
        space: &mut S,
        states: &[u64],
    ) -> (usize, Option<Halt<S::Fault>>) {
        self.clear();
        let (done, halt) = match self.has_costs {
            true => space.expand_each(states, self),
            false => space.expand_all(states, self),
        };
        match () {
            () if self.won => (done, None),
            () if self.full && self.has_costs && done > 0 => {
                self.len = self.ends[done - 1] as usize;
                (done, None)
            }
            () if self.full => (done, Some(Halt::Stop(Reason::Memory))),
            () => (done, halt),
        }
    }

    /// The states in which play goes on, end to end, in a space without costs.
    pub(crate) fn states_mut(&mut self) -> &mut [u64] {
        &mut self.states[..self.len * self.words]
    }

    #[inline(always)]
    pub(crate) fn get(&self, index: usize) -> Option<Successor<'_>> {
        if index >= self.len + usize::from(self.won) {
            return None;
        }
        if self.has_costs {
            return Some(self.with_cost(index));
        }
        let state = &self.states[index * self.words..][..self.words];
        Some(Successor { state, cost: 1, wins: index == self.len })
    }

    /// With costs, the indexes of a parent's successors. The last parent may be unfinished.
    pub(crate) fn of_parent(&self, nth: usize) -> std::ops::Range<usize> {
        let end = |nth: usize| self.ends.get(nth).map_or(self.len, |&end| end as usize);
        nth.checked_sub(1).map_or(0, end)..end(nth)
    }

    /// With costs, a successor at an index that is in use.
    #[inline]
    pub(crate) fn with_cost(&self, index: usize) -> Successor<'_> {
        let (state, tag) = (&self.states[index * self.words..][..self.words], self.tags[index]);
        Successor { state, cost: tag & !Self::WINS, wins: tag & Self::WINS != 0 }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Successor<'_>> {
        (0..).map_while(|index| self.get(index))
    }

    pub(crate) fn bytes(&self) -> u64 {
        8 * (self.len * (self.words + usize::from(self.has_costs))) as u64
            + size_of::<Self>() as u64
    }
}
