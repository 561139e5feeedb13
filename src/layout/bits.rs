//! Fields of bits in an array of words.

/// How many bits tell `count` values apart.
pub fn bits_for(count: u128) -> u32 {
    count.saturating_sub(1).checked_ilog2().map_or(0, |top| top + 1)
}

/// The field of `width` bits, at most 64, from bit `offset` on.
pub fn read(words: &[u64], offset: usize, width: u32) -> u64 {
    if width == 0 {
        return 0;
    }
    let (word, shift) = (offset / 64, offset as u32 % 64);
    let high = if shift + width > 64 { words[word + 1] << (64 - shift) } else { 0 };
    (words[word] >> shift | high) & u64::MAX >> (64 - width)
}

/// ORs a value into the field from bit `offset` on.
pub fn write(words: &mut [u64], offset: usize, value: u64) {
    let spread = u128::from(value) << (offset % 64);
    for (word, part) in [(offset / 64, spread as u64), (offset / 64 + 1, (spread >> 64) as u64)] {
        if part != 0 {
            words[word] |= part;
        }
    }
}
