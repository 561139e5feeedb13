//! What machine code and the Rust around it agree on: the workspace's header, the ways in which the
//! code returns, and the functions that it calls.

use super::scalar::{Array, SINK_WORDS, Sharing};
use crate::search::{Reason, Watch};

/// The words of a workspace that follow the sink. Most are addresses.
#[derive(Clone, Copy)]
pub enum Header {
    /// The state that is being expanded, and the end of those to expand.
    Parent = SINK_WORDS as isize,
    ParentsEnd,
    /// Where that state's successors begin, and the point past which no check for room succeeds.
    Out,
    OutEnd,
    Tags,
    /// With costs, where to note the address past each state's last tag.
    Ends,
    /// Added to a parent's address, it gives a number that no earlier parent had.
    Epoch,
    /// The old words of undoable stores, each after its address.
    TrailTop,
    TrailEnd,
    /// The lists that exist while the code runs.
    Arena,
    ArenaEnd,
    /// The clock's first row or, for a tick, the row before the new one.
    Frames,
    /// The frame that is the same as an earlier one, and that one.
    LoopEnd,
    LoopStart,
    /// The frame from which the clock faults.
    FaultyFrame,
    /// For a sweep: two bitboards, and the words of the second that may come to have a bit.
    Layer,
    NextLayer,
    FirstWord,
    EndWord,
    /// How deep reactions' functions are nested.
    Depth,
    /// The fuel used since the last poll.
    FuelUsed,
    Poller,
}

/// Code returns one of these, plus the address past its last successor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Done,
    Won,
    Fault,
    OutputFull,
    ArenaFull,
    TrailFull,
    /// Only a reaction's function returns these two.
    Failed,
    Lost,
}

/// How a run of code has ended.
#[derive(Clone, Copy)]
pub struct Exit {
    pub status: Status,
    /// The address past its last successor.
    pub out: usize,
}

/// The most words that are sorted by counting.
const RANKED: usize = 24;

/// What [`poll`] asks, and its answer.
pub struct Poller<'a> {
    pub watch: &'a Watch<'a>,
    pub stopped: Option<Reason>,
}

/// The functions of a program that Rust calls.
#[derive(Clone, Copy)]
pub enum Entry {
    Expand,
    Tick,
    Sweep,
    /// Only a program with no clock has this one.
    Judge,
}

impl Entry {
    /// Where it comes among a program's entries.
    pub fn position(self) -> usize {
        match self {
            Self::Expand => 0,
            Self::Tick | Self::Judge => 1,
            Self::Sweep => 2,
        }
    }
}

pub type EntryFunction = unsafe extern "C" fn(*mut u64) -> usize;
#[cfg(not(target_family = "wasm"))]
type Reaction = unsafe extern "C" fn(*mut u64, i64, i64, i64, i64) -> usize;

impl Header {
    pub const WORDS: usize = Self::Poller as usize + 1;

    pub fn array(self) -> Array {
        let is_steady = matches!(
            self,
            Self::ParentsEnd
                | Self::OutEnd
                | Self::Epoch
                | Self::Arena
                | Self::ArenaEnd
                | Self::Frames
                | Self::LoopEnd
                | Self::LoopStart
                | Self::FaultyFrame
                | Self::Layer
                | Self::NextLayer
        );
        Array {
            offset: 8 * self as usize,
            width: 8,
            len: 1,
            sharing: if is_steady { Sharing::Table } else { Sharing::Other },
        }
    }
}

impl Exit {
    /// Splits what code returned into its status and its address.
    pub fn split(result: usize) -> Self {
        use Status::*;
        let all = [Done, Won, Fault, OutputFull, ArenaFull, TrailFull, Failed, Lost];
        Self { status: all[result % 8], out: result & !7 }
    }
}

/// Sorts records by their words, with sign.
///
/// # Safety
///
/// `start` is the address of `count` records of `words` words each, which nothing else uses meanwhile.
pub unsafe extern "C" fn sort(start: *mut i64, count: usize, words: usize) -> usize {
    // SAFETY: The caller promises it.
    let all = unsafe { std::slice::from_raw_parts_mut(start, count * words) };
    match words {
        1 if count <= RANKED && all.iter().all(|word| (0..1 << 26).contains(word)) => {
            sort_by_ranks(all)
        }
        1 => all.sort_unstable(),
        2 => all.as_chunks_mut::<2>().0.sort_unstable(),
        _ => {
            let mut records: Vec<_> = all.chunks_exact(words).collect();
            records.sort_unstable();
            let sorted = records.concat();
            all.copy_from_slice(&sorted);
        }
    }
    0
}

/// Puts each word after those that are less, without a branch that is hard to predict.
fn sort_by_ranks(words: &mut [i64]) {
    let mut keys = [i32::MAX; RANKED];
    (0..)
        .zip(&mut keys)
        .zip(&*words)
        .for_each(|((place, key), &word)| *key = word as i32 * RANKED as i32 + place);
    for &key in &keys[..words.len()] {
        words[keys.iter().map(|&other| i32::from(other < key)).sum::<i32>() as usize] =
            (key / RANKED as i32).into();
    }
}

/// Whether the search is to stop.
///
/// # Safety
///
/// `workspace` has a header whose `Poller` is the address of one that nothing else uses meanwhile.
pub unsafe extern "C" fn poll(workspace: *mut u64) -> usize {
    // SAFETY: The caller promises both.
    let poller = unsafe {
        workspace.add(Header::FuelUsed as usize).write(0);
        &mut *std::ptr::with_exposed_provenance_mut::<Poller>(
            workspace.add(Header::Poller as usize).read() as usize,
        )
    };
    poller.stopped = poller.watch.check().err();
    poller.stopped.is_some().into()
}

/// Calls a reaction's function with enough stack, however deep reactions are nested.
///
/// # Safety
///
/// The arguments are what that function expects.
#[cfg(not(target_family = "wasm"))]
pub unsafe extern "C" fn react(
    function: Reaction,
    workspace: *mut u64,
    slot: i64,
    here: i64,
    rows: i64,
    cols: i64,
) -> usize {
    // SAFETY: The caller promises it.
    crate::interpret::with_stack(|| unsafe { function(workspace, slot, here, rows, cols) })
}
