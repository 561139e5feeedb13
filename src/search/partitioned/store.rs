//! Keeps blocks of words in one scratch file, and tells if they read back otherwise.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::io::{Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::search::Reason;

/// Bytes that can be written and read anywhere, such as a file.
pub trait Scratch: Read + Write + Seek + Send {}

impl<T: Read + Write + Seek + Send> Scratch for T {}

pub struct Store {
    inner: Mutex<Inner>,
    most_bytes: u64,
    /// Whether it is the process's own memory.
    pub in_memory: bool,
}

struct Inner {
    scratch: Box<dyn Scratch>,
    /// By offset, the length of each gap. No two gaps touch.
    gaps: BTreeMap<u64, u64>,
    usage: Usage,
}

#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// The length of the file.
    pub bytes: u64,
    pub blocks: u64,
}

pub struct Block {
    offset: u64,
    words: usize,
    checksum: u64,
}

impl Store {
    pub fn new(scratch: Box<dyn Scratch>, most_bytes: u64, in_memory: bool) -> Self {
        let inner = Inner { scratch, gaps: BTreeMap::new(), usage: Usage::default() };
        Self { inner: Mutex::new(inner), most_bytes, in_memory }
    }

    pub fn usage(&self) -> Usage {
        self.lock().usage
    }

    /// It takes the first gap that will do, so the blocks of a run mostly follow each other.
    pub fn write(&self, words: &[u64]) -> Result<Block, Reason> {
        let (Inner { scratch, gaps, usage }, len) = (&mut *self.lock(), size_of_val(words) as u64);
        let gap = gaps.iter().map(|(&offset, &gap)| (offset, gap)).find(|&(_, gap)| gap >= len);
        let offset = gap.map_or(usage.bytes, |(offset, _)| offset);
        let mut write = || {
            scratch.seek(SeekFrom::Start(offset))?;
            scratch.write_all(bytemuck::cast_slice(words))
        };
        if offset + len > self.most_bytes || write().is_err() {
            return Err(if self.in_memory { Reason::Memory } else { Reason::Disk });
        }
        gaps.remove(&offset);
        gaps.extend(gap.filter(|&(_, gap)| gap > len).map(|(_, gap)| (offset + len, gap - len)));
        *usage = Usage { bytes: usage.bytes.max(offset + len), blocks: usage.blocks + 1 };
        Ok(Block { offset, words: words.len(), checksum: checksum(words) })
    }

    pub fn read(&self, block: &Block, words: &mut Vec<u64>) -> Result<(), Reason> {
        words.resize(block.words, 0);
        let scratch = &mut self.lock().scratch;
        let read = scratch
            .seek(SeekFrom::Start(block.offset))
            .and_then(|_| scratch.read_exact(bytemuck::cast_slice_mut(words)));
        if read.is_ok() && checksum(words) == block.checksum {
            Ok(())
        } else {
            Err(Reason::Damaged)
        }
    }

    pub fn free(&self, blocks: &[Block]) {
        let Inner { gaps, usage, .. } = &mut *self.lock();
        usage.blocks -= blocks.len() as u64;
        for block in blocks {
            let end = block.offset + 8 * block.words as u64;
            let end = end + gaps.remove(&end).unwrap_or(0);
            let before = gaps.range(..block.offset).next_back();
            let before = before.filter(|&(offset, len)| offset + len == block.offset);
            let start = before.map_or(block.offset, |(&offset, _)| offset);
            gaps.insert(start, end - start);
        }
    }

    fn lock(&self) -> MutexGuard<'_, Inner> {
        self.inner.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn checksum(words: &[u64]) -> u64 {
    foldhash::quality::FixedState::default().hash_one(words)
}
