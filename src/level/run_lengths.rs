//! Run-length encoding, as the .sok format has it for boards and for moves: `3#` is `###`, and
//! `2(#-)` is `#-#-`.

/// The characters that have a meaning in encoded rows. `|` ends a row.
pub const MARKS: &str = "0123456789()|";

/// Why a text cannot be expanded. Each has the offset of the character at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RunLengthError {
    /// A count is 0, or has nothing to repeat.
    Count(usize),
    /// A bracket has no partner.
    Bracket(usize),
    /// The result would be longer than is allowed.
    TooLong(usize),
}

/// Spells out counts and groups, unless that would take more than `limit` bytes.
pub fn expand_run_lengths(text: &str, limit: usize) -> Result<String, RunLengthError> {
    let mut expanded = String::new();
    // For each open group: where it starts in `expanded`, its count, and the offset of its bracket.
    let mut groups = Vec::new();
    let mut pending: Option<(usize, usize)> = None;
    for (at, character) in text.char_indices() {
        if let Some(digit) = character.to_digit(10) {
            let (count, _) = pending.get_or_insert((0, at));
            *count = count.saturating_mul(10).saturating_add(digit as usize);
            continue;
        }
        let count = match pending.take() {
            Some((count, at)) if count == 0 || ")|".contains(character) => {
                return Err(RunLengthError::Count(at));
            }
            Some((count, _)) => count,
            None => 1,
        };
        let (start, count) = match character {
            '(' => {
                groups.push((expanded.len(), count, at));
                continue;
            }
            ')' => {
                let (start, count, _) = groups.pop().ok_or(RunLengthError::Bracket(at))?;
                (start, count)
            }
            _ => {
                expanded.push(character);
                (expanded.len() - character.len_utf8(), count)
            }
        };
        if (expanded.len() - start).saturating_mul(count).saturating_add(start) > limit {
            return Err(RunLengthError::TooLong(at));
        }
        if count > 1 {
            expanded += &expanded[start..].repeat(count - 1);
        }
    }
    match (pending, groups.pop()) {
        (Some((_, at)), _) => Err(RunLengthError::Count(at)),
        (_, Some((.., at))) => Err(RunLengthError::Bracket(at)),
        (None, None) => Ok(expanded),
    }
}
