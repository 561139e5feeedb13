//! What tests can see and set of the solver: its fast paths, and the checks on them.

/// Switches for the fast paths of machine code and searches, so that tests can try each against the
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
    /// Skip ordering where it cannot matter, conditions and plans that cannot have changed, and parts
    /// of a guided search that cannot change its answer.
    pub shortcuts: bool,
    /// Unroll short lists.
    pub unroll: bool,
    /// Replace short branches by selections, and drop writes that nothing reads.
    pub tidy_code: bool,
    /// Expand a layer at once, as a bitboard, where one piece walks among a clock.
    pub sweep: bool,
    /// Work a choice's effect, a ghost's step or a question about the board out once, and look it up
    /// later. Remember which states wait, or were handed over.
    pub memory: bool,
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
            memory: bits & 512 != 0,
        }
    }
}

/// Declares each fast path with the switch that it is under.
macro_rules! fast_paths {
    ($($(#[$doc:meta])* $path:ident: $switch:ident,)*) => {
        /// One way in which machine code, or a search, does less than the plain one.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum FastPath {
            $($(#[$doc])* $path,)*
        }

        impl FastPath {
            /// Every fast path.
            pub const ALL: &[Self] = &[$(Self::$path),*];

            /// Whether its switch is on.
            pub fn is_allowed(self, optimisations: Optimisations) -> bool {
                match self {
                    $(Self::$path => optimisations.$switch,)*
                }
            }
        }
    };
}

fast_paths! {
    /// A state holds a frame number in place of what runs by itself.
    Clock: clock,
    /// A place is packed as its rank among those that its kind can reach.
    NumberedPlaces: reach,
    /// Only some cells have their tile in the state.
    SteadyTiles: reach,
    /// A few pieces are kept in registers.
    PiecesInRegisters: registers,
    /// The packed state is kept in registers.
    StateInRegisters: registers,
    /// Pieces are packed by patterns of bits.
    Patterns: patterns,
    /// Interchangeable pieces share a bitboard.
    PatternBoards: patterns,
    /// Shapes collide by masks.
    Footprints: motion,
    /// The numbers of `1..room(P, D)` are found step by step.
    Distances: motion,
    /// A step by such a number needs no test.
    KnownLanding: motion,
    /// A step moves one piece only, or all that could be in its way.
    PlainStep: motion,
    /// A step pushes one piece of one cell.
    PushOne: motion,
    /// A piece slides all its way at once.
    CalmSlide: motion,
    /// A few pieces slide in an order that is found once.
    SlideInLine: motion,
    /// The length of a slide is looked up.
    Rays: motion,
    /// Those lengths are worked out a row at a time.
    RaysByRows: unroll,
    /// A slide of one piece takes one round.
    LoneSlide: motion,
    /// Pieces that have not moved are found by one mask.
    UnmovedMask: motion,
    /// A judge's case that has the header line of an earlier one is read as a block.
    RepeatedHeader: shortcuts,
    /// A level is set up by moving the last one's pieces.
    Redrawn: shortcuts,
    /// A small level that keeps the last one's code goes straight to its search.
    SmallLevel: shortcuts,
    /// Those two also serve a level that is like an earlier one.
    Shelf: memory,
    /// A level keeps the last one's plan.
    KeptPlan: shortcuts,
    /// What given pieces and cells of the level are like is built into the code.
    GrantedTables: shortcuts,
    /// Blocked choices are dropped before the others are put in order.
    Screening: shortcuts,
    /// A piece whose removal ends the game is taken to be there.
    PresumedPlaying: shortcuts,
    /// The one piece of a class that has moved is put in among the others, which are in order.
    SortedIn: shortcuts,
    /// A `win` or `lose` is not tested after a move that cannot change it.
    SkippedCondition: shortcuts,
    /// A move that changes nothing is not listed.
    IdleMoves: shortcuts,
    /// `any` or `all` takes pieces in any order.
    UnorderedFold: shortcuts,
    /// `for` takes pieces in any order.
    UnorderedLoop: shortcuts,
    /// `for` tests its filter as it goes.
    FilterInLoop: shortcuts,
    /// Tiles are counted a word at a time.
    CountedTiles: shortcuts,
    /// A short list is unrolled.
    UnrolledList: unroll,
    /// A comprehension over a short list makes no list in memory.
    ListInRegisters: unroll,
    /// Each piece that a move can select has code of its own.
    PieceDispatch: unroll,
    /// The loop that unpacks pieces is unrolled.
    UnrolledUnpacking: unroll,
    /// A reaction is inlined.
    InlinedReaction: unroll,
    /// A branch is replaced by selections.
    Speculation: tidy_code,
    /// A store that nothing reads is dropped.
    DeadStores: tidy_code,
    /// A layer is expanded as a bitboard.
    Sweep: sweep,
    /// So are the ghosts that it must avoid.
    Drift: memory,
    /// A level that follows a small one is searched in a single array.
    FewStates: shortcuts,
    /// Each choice's effect is looked up by the few bits that it depends on.
    MoveTable: memory,
    /// Each choice flips the same bits of every state.
    FixedFlips: memory,
    /// A search with costs notes the best cost of each state that waits, and drops its repeats.
    BestCosts: memory,
    /// A fold over the board or the pieces is worked out once for a parent.
    RememberedFold: memory,
    /// A helper thread leaves out the successors that it has handed over before.
    Repeats: memory,
    /// A table of bounds is filled in one pass, outwards from the wins.
    OutwardTable: shortcuts,
    /// A round of a guided search is searched in parts, and ends with the first that wins.
    Parts: shortcuts,
}

/// A set of fast paths.
#[derive(Clone, Copy, Debug, Default)]
pub struct FastPaths(u64);

impl FastPaths {
    /// Adds a path if it is taken, and tells whether it is.
    pub fn note(&mut self, path: FastPath, is_taken: bool) -> bool {
        self.0 |= u64::from(is_taken) << path as u32;
        is_taken
    }

    /// Whether a path is in the set.
    pub fn contains(self, path: FastPath) -> bool {
        self.0 >> path as u32 & 1 == 1
    }

    /// The paths of both sets.
    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Checks on machine code and on bounds that are too slow for anything but tests.
#[derive(Clone, Copy, Debug, Default)]
pub struct Checks {
    /// The interpreter repeats every expansion, not just a sample.
    pub every_state: bool,
    /// A level's first runs of the code are evaluated as it was after each pass. A difference panics.
    pub passes: bool,
    /// The translation is made wrong, to show that it is caught.
    pub sabotage: bool,
    /// Unless it is 0, bounds get this much work, and are used and audited from the first state on.
    pub forced_guidance: u64,
    /// Unless it is 0, those bounds are not forced, but weighed as usual once there are so many states.
    pub blind_states: u64,
    /// Threads share even the smallest layers.
    pub eager_threads: bool,
    /// The bounds are made wrong, to show that it is caught.
    pub inflated_bounds: bool,
}
