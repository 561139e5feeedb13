//! Large zeroed arrays, straight from the system.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range};

use bytemuck::Pod;

use super::Reason;

pub const HUGE_PAGE: usize = 2 << 20;

/// A zeroed array. Outside WebAssembly it takes memory only where it is touched, and gives all of it
/// back when it is dropped. A large one lies on huge pages, which halves the cost of a random access.
pub struct Pages<T> {
    #[cfg(not(target_family = "wasm"))]
    map: memmap2::MmapMut,
    #[cfg(target_family = "wasm")]
    map: Vec<T>,
    items: PhantomData<T>,
}

impl<T: Pod> Pages<T> {
    #[cfg(target_family = "wasm")]
    pub fn new(count: usize) -> Result<Self, Reason> {
        let mut map = Vec::new();
        map.try_reserve_exact(count).map_err(|_| Reason::Memory)?;
        map.resize(count, T::zeroed());
        Ok(Self { map, items: PhantomData })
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

    /// Lets the system have the memory of items that fill whole pages and are not needed again.
    pub fn give_back(&mut self, items: Range<usize>) {
        let (offset, bytes) = (items.start * size_of::<T>(), size_of_val(&self[items]));
        #[cfg(target_os = "linux")]
        // SAFETY: This turns the items into zeros, which are valid, and nobody else has borrowed them.
        let _ = unsafe {
            self.map.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, offset, bytes)
        };
        #[cfg(not(target_os = "linux"))]
        let _ = (offset, bytes);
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

/// Starts to load an item into the cache.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: usize) {
    let address = items.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: A prefetch cannot fault, whatever the address, and every x86-64 processor has SSE.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
