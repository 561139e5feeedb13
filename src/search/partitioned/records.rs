//! States that lie end to end: sorting them, and compressing them once they are sorted.

/// Sorts states by their words, and drops repeats. `in_runs` says that they are a few sorted runs.
pub fn sort(states: &mut Vec<u64>, words: usize, in_runs: bool) {
    match (words, in_runs) {
        (1, true) => states.sort(),
        (1, false) => states.sort_unstable(),
        (2, _) => states.as_chunks_mut::<2>().0.sort_unstable(),
        _ => {
            let mut each: Vec<_> = states.chunks_exact(words).collect();
            each.sort_unstable();
            *states = each.concat();
        }
    }
    if words == 1 {
        return states.dedup();
    }
    let mut kept = words.min(states.len());
    for at in (words..states.len()).step_by(words) {
        if states[at..][..words] != states[kept - words..kept] {
            states.copy_within(at..at + words, kept);
            kept += words;
        }
    }
    states.truncate(kept);
}

/// The words of the sorted states that are no greater than `last`.
pub fn up_to(states: &[u64], last: &[u64]) -> usize {
    let words = last.len();
    let (mut low, mut high) = (0, states.len() / words);
    while low < high {
        let middle = low.midpoint(high);
        (low, high) = if states[middle * words..][..words] <= *last {
            (middle + 1, high)
        } else {
            (low, middle)
        };
    }
    low * words
}

/// Adds `states` to `out`, compressed: how many words they are, half a byte for the length of each,
/// and the bytes of each word's difference from that of the state before.
pub fn compress(states: &[u64], words: usize, out: &mut Vec<u64>) {
    let (start, lengths) = (out.len() + 1, states.len().div_ceil(2));
    out.push(states.len() as u64);
    out.resize(start + lengths.div_ceil(8) + states.len() + 1, 0);
    let (bytes, mut at) = (bytemuck::cast_slice_mut::<_, u8>(&mut out[start..]), lengths);
    for (index, word) in states.iter().enumerate() {
        let difference =
            word.wrapping_sub(index.checked_sub(words).map_or(0, |before| states[before]));
        let len = 8 - difference.leading_zeros() as usize / 8;
        bytes[index / 2] |= (len as u8) << (index % 2 * 4);
        bytes[at..at + 8].copy_from_slice(&difference.to_le_bytes());
        at += len;
    }
    // The last difference is read as a whole word.
    out.truncate(start + at.div_ceil(8) + 1);
}

/// Makes `states` those at the start of `packed`, and gives the rest of that.
pub fn decompress<'p>(packed: &'p [u64], words: usize, states: &mut Vec<u64>) -> Option<&'p [u64]> {
    let (&count, packed) = packed.split_first()?;
    let bytes = bytemuck::cast_slice::<_, u8>(packed);
    let count = usize::try_from(count).ok().filter(|count| count.is_multiple_of(words))?;
    let (lengths, mut at) = (bytes.get(..count.div_ceil(2))?, count.div_ceil(2));
    states.resize(count, 0);
    let mut last = 0_u64;
    for index in 0..count {
        let len = usize::from(lengths[index / 2] >> (index % 2 * 4) & 15).min(8);
        let difference = u64::from_le_bytes(*bytes.get(at..)?.first_chunk()?) & MASKS[len];
        if words > 1 {
            last = index.checked_sub(words).map_or(0, |before| states[before]);
        }
        last = last.wrapping_add(difference);
        (states[index], at) = (last, at + len);
    }
    packed.get(at.div_ceil(8) + 1..)
}

/// By a number of bytes, the bits of as many.
const MASKS: [u64; 9] = {
    let (mut masks, mut len) = ([u64::MAX; 9], 0);
    while len < 8 {
        (masks[len], len) = ((1 << (8 * len)) - 1, len + 1);
    }
    masks
};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorted_states_of_any_width_come_back_as_they_were() {
        for (words, count) in [(1, 0), (1, 1), (1, 501), (2, 300), (3, 300)] {
            let word =
                |nth: u64| (nth % 250).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (nth % 250 % 64);
            let mut states: Vec<_> = (0..words as u64 * count).map(word).collect();
            let distinct: std::collections::BTreeSet<_> =
                states.chunks(words).map(Vec::from).collect();
            sort(&mut states, words, false);
            assert_eq!(states, Vec::from_iter(distinct).concat());

            let (mut packed, mut read) = (Vec::new(), Vec::new());
            compress(&states, words, &mut packed);
            packed.push(7);
            assert_eq!(decompress(&packed, words, &mut read), Some(&[7][..]));
            assert_eq!(read, states);
            assert_eq!(decompress(&packed[..packed.len() - 2], words, &mut read), None);
        }
    }
}
