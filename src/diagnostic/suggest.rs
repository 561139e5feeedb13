//! Finds the word that a misspelt one was meant to be.

/// Longer words get no suggestion, because comparing them takes quadratic time.
const LONGEST_WORD: usize = 64;

/// The candidate that is closest to `word`, if it is close enough to be a slip of the hand. Case
/// does not count, and ties go to the first in the alphabet, so the candidates' order is free.
pub(crate) fn nearest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let length = word.chars().count();
    if length > LONGEST_WORD {
        return None;
    }
    let allowed = if length < 3 { 0 } else { (length + 1) / 3 };
    let lowercase = word.to_lowercase();
    candidates
        .into_iter()
        .filter(|&candidate| candidate != word)
        .filter(|candidate| candidate.chars().count().abs_diff(length) <= allowed)
        .map(|candidate| (strsim::osa_distance(&lowercase, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min()
        .map(|(_, candidate)| candidate)
}
