//! Which fast paths the native back end may take.

/// Switches for the fast paths of the native back end, so that tests can try each against the
/// interpreter. No answer depends on them, and they are no part of the lasting interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Optimisations {
    /// Simulate what runs regardless of the player once, and store a frame number.
    pub clock: bool,
    /// Give bits only to the cells that a piece can reach, and to the tiles that can change.
    pub reach: bool,
    /// Keep a few pieces, and short states, in registers.
    pub registers: bool,
    /// Pack many pieces by patterns of bits, which need no sorting.
    pub patterns: bool,
    /// Steps, pushes and slides that know their shapes and directions.
    pub motion: bool,
    /// Skip ordering where it cannot matter, and conditions and plans that cannot have changed.
    pub shortcuts: bool,
    /// Unroll short lists.
    pub unroll: bool,
    /// Replace short branches by selections, and drop writes that nothing reads.
    pub tidy_code: bool,
    /// Expand a layer at once, as a bitboard, where one piece walks among a clock.
    pub sweep: bool,
}

impl Optimisations {
    /// Every fast path.
    pub const ALL: Self = Self::from_bits(u32::MAX);
    /// No fast path.
    pub const NONE: Self = Self::from_bits(0);

    /// One bit for each switch, the first lowest.
    pub const fn from_bits(bits: u32) -> Self {
        Self {
            clock: bits & 1 != 0,
            reach: bits & 2 != 0,
            registers: bits & 4 != 0,
            patterns: bits & 8 != 0,
            motion: bits & 16 != 0,
            shortcuts: bits & 32 != 0,
            unroll: bits & 64 != 0,
            tidy_code: bits & 128 != 0,
            sweep: bits & 256 != 0,
        }
    }
}
