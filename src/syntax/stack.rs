//! Grows the stack as a spec is loaded, so that the limits hold on any thread.

/// The generated parser cannot grow its stack, and stops where that runs out. This much takes it
/// past the nesting limit, even unoptimised.
const SEGMENT_BYTES: usize = 4 << 20;
/// Enough to drop the deepest tree.
const RESERVE_BYTES: usize = 1 << 20;

pub fn with_parser_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(SEGMENT_BYTES, SEGMENT_BYTES, work)
}

/// Runs one level of a recursion, on a new piece of stack if this one is running out.
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(RESERVE_BYTES, SEGMENT_BYTES, work)
}
