//! Keeps the hosts of a search in step.
//!
//! All of them run the same program, and meet in *rounds*, in which each sends every other one
//! message. A message ends with a tag for what its sender is doing. A host that has given a level up
//! goes on meeting the others, to say so, until all have.

use std::cell::Cell;
use std::hash::{BuildHasher, Hash};

use crate::search::Reason;

/// The processes that share a search.
pub trait Hosts: Send + Sync {
    /// The place of this one, from 0, and how many there are.
    fn place(&self) -> (usize, usize);

    /// Sends each host, this one too, its message, and gives what each has sent this one.
    fn exchange(&self, messages: Vec<Vec<u64>>) -> Vec<Vec<u64>>;
}

/// The tag of a host that has left is the place here of its reason. Any other tag is greater.
const REASONS: [Reason; 9] = {
    use Reason::*;
    [Hosts, States, Moves, Time, Memory, Interrupted, Cost, Disk, Damaged]
};

pub struct Team<'a> {
    hosts: Option<&'a dyn Hosts>,
    pub own: usize,
    pub len: usize,
    tag: Cell<u64>,
}

impl<'a> Team<'a> {
    pub fn new(hosts: Option<&'a dyn Hosts>) -> Self {
        let (own, len) = hosts.map_or((0, 1), Hosts::place);
        Self { hosts, own, len, tag: Cell::new(0) }
    }

    /// The host whose partition has a state.
    #[inline]
    pub fn owner(&self, state: &[u64]) -> usize {
        let mix = |hash: u64, word: &u64| {
            let mixed = (hash ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            (mixed ^ mixed >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93)
        };
        (((state.iter().fold(1, mix) >> 32) * self.len as u64) >> 32) as usize
    }

    /// The next round fails unless all hosts have presumed the same.
    pub fn presume(&self, fact: impl Hash) {
        self.tag.set(foldhash::quality::FixedState::with_seed(self.tag.get()).hash_one(fact));
    }

    pub fn exchange(&self, mut messages: Vec<Vec<u64>>) -> Result<Vec<Vec<u64>>, Reason> {
        let Some(hosts) = self.hosts else { return Ok(messages) };
        self.presume(());
        let tag = self.tag.get() | 1 << 63;
        messages.iter_mut().for_each(|message| message.push(tag));
        let mut received = hosts.exchange(messages);
        let others = received.iter_mut().map(Vec::pop).filter(|&other| other != Some(tag));
        let reason = |other: Option<u64>| other.filter(|&other| other < REASONS.len() as u64);
        match others.map(|other| reason(other).unwrap_or(0)).max() {
            Some(place) => Err(REASONS[place as usize]),
            None => Ok(received),
        }
    }

    /// Gives every host what each has.
    pub fn gather<const N: usize>(&self, numbers: [u64; N]) -> Result<Vec<[u64; N]>, Reason> {
        let all = self.exchange(vec![numbers.to_vec(); self.len])?;
        all.into_iter().map(|numbers| numbers.try_into().map_err(|_| Reason::Hosts)).collect()
    }

    pub fn sum(&self, number: u64) -> Result<u64, Reason> {
        Ok(self.gather([number])?.into_flattened().into_iter().sum())
    }

    /// Waits until all hosts are done with a level. Any that is still searching stops for `reason`.
    pub fn leave(&self, reason: Option<Reason>) {
        let Some(hosts) = self.hosts else { return };
        let tag = REASONS.iter().position(|&other| Some(other) == reason).unwrap_or(0) as u64;
        let has_left = |message: &Vec<u64>| message.last() < Some(&(REASONS.len() as u64));
        while !hosts.exchange(vec![vec![tag]; self.len]).iter().all(has_left) {}
    }
}
