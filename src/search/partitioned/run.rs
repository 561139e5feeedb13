//! Sorted sets of states in the store. They are written once, and read from front to back.

use super::Setting;
use super::records;
use super::store::Block;
use crate::search::Reason;

/// Its blocks are freed when it is dropped.
pub struct Run<'a> {
    setting: Setting<'a>,
    blocks: Vec<Block>,
    /// The last state of each block.
    lasts: Vec<u64>,
    /// How many states it has.
    pub len: u64,
}

pub struct Writer<'a> {
    run: Run<'a>,
    pending: Vec<u64>,
    packed: Vec<u64>,
}

pub struct Reader<'r> {
    run: &'r Run<'r>,
    next_block: usize,
    /// The block in hand, of which the words before `at` have been passed.
    states: Vec<u64>,
    at: usize,
    packed: Vec<u64>,
}

impl Drop for Run<'_> {
    fn drop(&mut self) {
        self.setting.store.free(&self.blocks);
    }
}

impl<'a> Run<'a> {
    pub fn of(setting: Setting<'a>, sorted: &[u64]) -> Result<Self, Reason> {
        let mut writer = Writer::new(setting);
        writer.extend(sorted)?;
        writer.finish()
    }

    pub fn union(setting: Setting<'a>, runs: &[&Run]) -> Result<Self, Reason> {
        let mut writer = Writer::new(setting);
        merge(setting, runs, |states| writer.extend(states))?;
        writer.finish()
    }

    pub fn reader(&self) -> Reader<'_> {
        Reader { run: self, next_block: 0, states: Vec::new(), at: 0, packed: Vec::new() }
    }

    pub fn contains(&self, state: &[u64]) -> Result<bool, Reason> {
        let mut states = state.to_vec();
        self.reader().remove_from(&mut states)?;
        Ok(states.is_empty())
    }
}

/// Hands `visit` the states of all the runs, in order and each once, a batch at a time.
pub fn merge(
    setting: Setting,
    runs: &[&Run],
    mut visit: impl FnMut(&mut Vec<u64>) -> Result<(), Reason>,
) -> Result<(), Reason> {
    let mut readers: Vec<_> = runs.iter().map(|run| run.reader()).collect();
    let mut batch = Vec::new();
    loop {
        setting.watch.check()?;
        readers.iter_mut().try_for_each(Reader::refill)?;
        let lasts =
            readers.iter().filter_map(|reader| reader.ahead().rchunks(setting.words).next());
        let Some(last) = lasts.min().map(Vec::from) else { return Ok(()) };
        batch.clear();
        for reader in &mut readers {
            batch.extend_from_slice(reader.take(records::up_to(reader.ahead(), &last)));
        }
        records::sort(&mut batch, setting.words, true);
        visit(&mut batch)?;
    }
}

impl<'a> Writer<'a> {
    pub fn new(setting: Setting<'a>) -> Self {
        let run = Run { setting, blocks: Vec::new(), lasts: Vec::new(), len: 0 };
        Self { run, pending: Vec::new(), packed: Vec::new() }
    }

    /// They are sorted, and greater than those before.
    pub fn extend(&mut self, mut states: &[u64]) -> Result<(), Reason> {
        while !states.is_empty() {
            let room = self.run.setting.block_words - self.pending.len();
            let (now, later) = states.split_at(room.min(states.len()));
            self.pending.extend_from_slice(now);
            if now.len() == room {
                self.write()?;
            }
            states = later;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Run<'a>, Reason> {
        if !self.pending.is_empty() {
            self.write()?;
        }
        Ok(self.run)
    }

    fn write(&mut self) -> Result<(), Reason> {
        let (Setting { store, words, .. }, run) = (self.run.setting, &mut self.run);
        self.packed.clear();
        records::compress(&self.pending, words, &mut self.packed);
        run.blocks.push(store.write(&self.packed)?);
        run.lasts.extend_from_slice(&self.pending[self.pending.len() - words..]);
        run.len += (self.pending.len() / words) as u64;
        self.pending.clear();
        Ok(())
    }
}

impl Reader<'_> {
    /// The rest of the block in hand, or else the next one. It is empty at the end.
    pub fn next_block(&mut self) -> Result<&[u64], Reason> {
        self.refill()?;
        Ok(self.take(self.ahead().len()))
    }

    /// Drops from sorted states, which come after any earlier ones, those that the run has.
    pub fn remove_from(&mut self, states: &mut Vec<u64>) -> Result<(), Reason> {
        let (words, mut kept, mut at) = (self.run.setting.words, 0, 0);
        while at < states.len() {
            let state = &states[at..][..words];
            if self.ahead().rchunks(words).next().is_none_or(|last| last < state) {
                // The blocks that end before this state are not read.
                let mut lasts = self.run.lasts[self.next_block * words..].chunks(words);
                let Some(skipped) = lasts.position(|last| last >= state) else {
                    self.next_block = self.run.blocks.len();
                    break;
                };
                (self.next_block, self.at) = (self.next_block + skipped, self.states.len());
                self.refill()?;
            }
            let own = self.ahead();
            let end = at + records::up_to(&states[at..], &own[own.len() - words..]);
            self.at += match words {
                1 => keep_others(&mut states[..end], (at, &mut kept), own, 1),
                _ => keep_others(&mut states[..end], (at, &mut kept), own, words),
            };
            at = end;
        }
        states.drain(kept..at);
        Ok(())
    }

    fn ahead(&self) -> &[u64] {
        &self.states[self.at..]
    }

    fn take(&mut self, words: usize) -> &[u64] {
        self.at += words;
        &self.states[self.at - words..self.at]
    }

    fn refill(&mut self) -> Result<(), Reason> {
        let Setting { store, words, .. } = self.run.setting;
        if let (Some(block), []) = (self.run.blocks.get(self.next_block), self.ahead()) {
            store.read(block, &mut self.packed)?;
            records::decompress(&self.packed, words, &mut self.states).ok_or(Reason::Damaged)?;
            (self.next_block, self.at) = (self.next_block + 1, 0);
        }
        Ok(())
    }
}

/// Moves the states from `from` on to `kept`, but for those among `own`, whose last is no less than
/// any of them. Gives how many words of `own` it has passed.
#[inline(always)]
fn keep_others(
    states: &mut [u64],
    (from, kept): (usize, &mut usize),
    own: &[u64],
    words: usize,
) -> usize {
    let mut passed = 0;
    for at in (from..states.len()).step_by(words) {
        while own[passed..][..words] < states[at..][..words] {
            passed += words;
        }
        let is_new = own[passed..][..words] != states[at..][..words];
        states.copy_within(at..at + words, *kept);
        *kept += words * usize::from(is_new);
    }
    passed
}
