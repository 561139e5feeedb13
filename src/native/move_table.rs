//! What each choice does to a one-word state, by the bits in its [window](super::windows).

use super::Windows;
use super::windows::FLAG_BITS;

/// An entry is the bits that a choice flips, or one of these.
const ILLEGAL: u64 = 1 << 63;
const UNKNOWN: u64 = FLAG_BITS;
/// How many choices have their indexes added up side by side, and how many share a mask.
const LANES: usize = 8;
const GROUP: usize = 64;

#[derive(Clone)]
pub struct MoveTable {
    pub windows: Windows,
    entries: Box<[u64; 1 << u16::BITS]>,
    unknown: usize,
    /// The bytes of a state that any window has a bit in: 4 or 8.
    bytes: usize,
    /// For each [`LANES`] choices, each of those bytes and each of its values, what that adds to
    /// the choices' indexes.
    parts: Vec<[[u16; LANES]; 256]>,
    /// For each [`GROUP`] of choices, each byte and each value, those that it does not rule out.
    open: Vec<[u64; 256]>,
    /// What the choices flip, if all entries are known and none depends on the state.
    flips: Option<Vec<u64>>,
}

impl MoveTable {
    pub fn new(windows: Windows) -> Self {
        let count = windows.choices.len();
        let bytes = if windows.choices.iter().all(|(_, window)| window >> 32 == 0) { 4 } else { 8 };
        let mut parts = vec![[[0; LANES]; 256]; count.div_ceil(LANES) * bytes];
        let mut open = vec![[0; 256]; count.div_ceil(GROUP) * bytes];
        let mut first = 0;
        for (choice, &(_, window)) in windows.choices.iter().enumerate() {
            for (byte, value) in (0..bytes).flat_map(|byte| (0..256).map(move |it| (byte, it))) {
                let bits = (0..u64::BITS).filter(|bit| window >> bit & 1 == 1).enumerate();
                let state = (value as u64) << (8 * byte);
                let part: u64 = bits.map(|(nth, bit)| (state >> bit & 1) << nth).sum();
                parts[choice / LANES * bytes + byte][value][choice % LANES] =
                    (part + if byte == 0 { first } else { 0 }) as u16;
                open[choice / GROUP * bytes + byte][value] |= 1 << (choice % GROUP);
            }
            first += 1 << window.count_ones();
        }
        let entries = vec![UNKNOWN; 1 << u16::BITS].try_into().expect("it is that long");
        Self { unknown: windows.entries(), windows, entries, bytes, parts, open, flips: None }
    }

    pub fn has_fixed_flips(&self) -> bool {
        self.flips.is_some()
    }

    pub fn knows(&self, choice: usize, state: u64) -> bool {
        self.entry(choice, state) != UNKNOWN
    }

    /// Notes the bits that a choice flips in a state, or that it is not legal there.
    pub fn learn(&mut self, choice: usize, state: u64, effect: Option<u64>) {
        self.entries[self.index(choice, state)] = effect.unwrap_or(ILLEGAL);
        self.unknown -= 1;
        let window = self.windows.choices[choice].1;
        for byte in 0..self.bytes {
            let own = window & 0xFF << (8 * byte);
            if subsets(window ^ own).all(|rest| self.entry(choice, state & own | rest) == ILLEGAL) {
                (0..)
                    .zip(&mut self.open[choice / GROUP * self.bytes + byte])
                    .filter(|(value, _)| (value << (8 * byte) ^ state) & own == 0)
                    .for_each(|(_, open)| *open &= !(1 << (choice % GROUP)));
            }
        }
        if self.unknown == 0 {
            let fixed = self.windows.choices.iter().enumerate().map(|(choice, &(_, window))| {
                let first = self.entry(choice, 0);
                subsets(window).all(|state| self.entry(choice, state) == first).then_some(first)
            });
            self.flips = fixed.filter(|&flip| flip != Some(ILLEGAL)).collect();
        }
    }

    fn index(&self, choice: usize, state: u64) -> usize {
        indexes(&self.parts[choice / LANES * self.bytes..][..self.bytes], state)[choice % LANES]
            .into()
    }

    fn entry(&self, choice: usize, state: u64) -> u64 {
        self.entries[self.index(choice, state)]
    }

    /// Writes the successors of a state where there is room for every choice, and counts them. It
    /// gives none if an entry is unknown.
    #[inline(always)]
    pub fn expand(&self, state: u64, out: &mut [u64]) -> Option<usize> {
        match &self.flips {
            Some(flips) => {
                out.iter_mut().zip(flips).for_each(|(next, flip)| *next = state ^ flip);
                Some(flips.len())
            }
            None if self.bytes == 4 => self.expand_by::<4>(state, out),
            None => self.expand_by::<8>(state, out),
        }
    }

    #[inline(always)]
    fn expand_by<const BYTES: usize>(&self, state: u64, out: &mut [u64]) -> Option<usize> {
        let (mut count, mut flags, mut lanes) = (0, 0, [[0; LANES]; GROUP / LANES]);
        let groups = self.parts.as_chunks::<BYTES>().0.chunks(GROUP / LANES);
        for (parts, open) in groups.zip(self.open.as_chunks::<BYTES>().0) {
            lanes.iter_mut().zip(parts).for_each(|(lanes, parts)| *lanes = indexes(parts, state));
            let masks = open.iter().zip(state.to_le_bytes());
            let mut open = masks.fold(u64::MAX, |all, (open, byte)| all & open[usize::from(byte)]);
            while open != 0 {
                let index = lanes.as_flattened()[open.trailing_zeros() as usize];
                let entry = self.entries[usize::from(index)];
                out[count] = state ^ entry;
                count += usize::from(entry < ILLEGAL);
                (flags, open) = (flags | entry, open & (open - 1));
            }
        }
        (flags & UNKNOWN != UNKNOWN).then_some(count)
    }
}

/// No lane overflows, so four are added at a time.
#[inline(always)]
fn indexes(group: &[[[u16; LANES]; 256]], state: u64) -> [u16; LANES] {
    let parts = group.iter().zip(state.to_le_bytes()).map(|(parts, byte)| parts[usize::from(byte)]);
    bytemuck::cast(
        parts.map(bytemuck::cast::<_, [u64; 2]>).fold([0; 2], |a, b| [a[0] + b[0], a[1] + b[1]]),
    )
}

/// Every word that has no bits but these.
fn subsets(bits: u64) -> impl Iterator<Item = u64> {
    std::iter::successors(Some(bits), move |&subset| Some(subset.checked_sub(1)? & bits))
}
