//! Large zeroed arrays, straight from the system.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;

use super::Reason;

pub const HUGE_PAGE: usize = 2 << 20;

/// A zeroed array. Outside WebAssembly it takes memory only where it is touched, and gives all of it
/// back when it is dropped. A large one lies on huge pages, which halves the cost of a random access.
pub struct Pages<T> {
    #[cfg(not(target_family = "wasm"))]
    map: memmap2::MmapMut,
    #[cfg(target_family = "wasm")]
    map: Lines,
    items: PhantomData<T>,
}

/// Bytes that begin at a cache line, as those of a page do, so that no bucket lies across two.
#[cfg(target_family = "wasm")]
struct Lines(Vec<Line>, usize);

#[cfg(target_family = "wasm")]
#[derive(Clone, Copy, Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct Line([u8; 64]);

#[cfg(target_family = "wasm")]
impl Deref for Lines {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.0)[..self.1]
    }
}

#[cfg(target_family = "wasm")]
impl DerefMut for Lines {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(&mut self.0)[..self.1]
    }
}

impl<T: Pod> Pages<T> {
    #[cfg(target_family = "wasm")]
    pub fn new(count: usize) -> Result<Self, Reason> {
        let bytes = count.checked_mul(size_of::<T>()).ok_or(Reason::Memory)?;
        let (mut lines, count) = (Vec::new(), bytes.div_ceil(size_of::<Line>()));
        lines.try_reserve_exact(count).map_err(|_| Reason::Memory)?;
        lines.resize(count, Line([0; 64]));
        Ok(Self { map: Lines(lines, bytes), items: PhantomData })
    }

    #[cfg(not(target_family = "wasm"))]
    pub fn new(count: usize) -> Result<Self, Reason> {
        let bytes = count.checked_mul(size_of::<T>()).ok_or(Reason::Memory)?;
        let map = memmap2::MmapMut::map_anon(bytes).map_err(|_| Reason::Memory)?;
        #[cfg(target_os = "linux")]
        if bytes >= HUGE_PAGE {
            // This is only advice: without huge pages, the search is just slower.
            let _ = map.advise(memmap2::Advice::HugePage);
        }
        Ok(Self { map, items: PhantomData })
    }

    /// Adds zeros until it has `count` items, with at most `budget` bytes beside its own.
    #[cfg(target_os = "linux")]
    pub fn grow(&mut self, count: usize, budget: u64) -> Result<(), Reason> {
        let bytes = size_of::<T>() * afford::<T>(count, budget.saturating_add(self.bytes()))?;
        // SAFETY: No file lies behind the map, and nobody else has borrowed it.
        unsafe { self.map.remap(bytes, memmap2::RemapOptions::new().may_move(true)) }
            .map_err(|_| Reason::Memory)
    }

    #[cfg(not(target_os = "linux"))]
    pub fn grow(&mut self, count: usize, budget: u64) -> Result<(), Reason> {
        let mut larger = Self::new(afford::<T>(count, budget)?)?;
        larger[..self.len()].copy_from_slice(self);
        *self = larger;
        Ok(())
    }

    pub fn bytes(&self) -> u64 {
        size_of_val(&self.map[..]) as u64
    }
}

impl<T: Pod> Deref for Pages<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.map)
    }
}

impl<T: Pod> DerefMut for Pages<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.map)
    }
}

/// Fails unless `count` items fit in `budget` bytes.
pub fn afford<T>(count: usize, budget: u64) -> Result<usize, Reason> {
    let bytes = count.checked_mul(size_of::<T>()).filter(|&bytes| bytes as u64 <= budget);
    bytes.map(|_| count).ok_or(Reason::Memory)
}

/// Starts to load an item into the cache. WebAssembly has no instruction for that, and reads it.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: usize) {
    let address = items.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: A prefetch cannot fault, whatever the address, and every x86-64 processor has SSE.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    if cfg!(target_family = "wasm") && index < items.len() && size_of::<T>() > 0 {
        // SAFETY: It is the first byte of an item, and need not be initialised.
        unsafe { address.cast::<std::mem::MaybeUninit<u8>>().read_volatile() };
    }
}
