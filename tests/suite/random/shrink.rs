//! Cuts a failing spec down, by deleting what the failure does not need.

use super::agreement::Failure;

const INDENT: usize = 4;

/// A spec from which no one declaration, statement or level can go without losing the failure.
pub fn shrink(
    text: &str,
    mut failure: Failure,
    check: impl Fn(&str) -> Option<Failure>,
) -> (String, Failure) {
    let mut lines: Vec<&str> = text.lines().filter(|line| !line.is_empty()).collect();
    loop {
        let before = lines.len();
        let deepest = lines.iter().map(|line| indent(line)).max().unwrap_or(0);
        for depth in (0..=deepest).step_by(INDENT) {
            // Levels come last and take the most time, so the work starts from the end.
            for first in (0..lines.len()).rev() {
                if indent(lines[first]) != depth {
                    continue;
                }
                let same = cuts(&lines, first).into_iter().find_map(|cut| {
                    check(&cut.join("\n"))
                        .filter(|other| other.claim == failure.claim)
                        .map(|other| (cut, other))
                });
                if let Some(smaller) = same {
                    (lines, failure) = smaller;
                }
            }
        }
        if lines.len() == before {
            return (lines.join("\n"), failure);
        }
    }
}

/// The spec without the item that starts on this line, and with only the first block of that item.
fn cuts<'a>(lines: &[&'a str], first: usize) -> Vec<Vec<&'a str>> {
    let closes = |line: &str| line.trim_start().starts_with('}');
    if closes(lines[first]) {
        return Vec::new();
    }
    let depth = indent(lines[first]);
    let rest = &lines[first + 1..];
    let inner = rest.iter().take_while(|line| indent(line) > depth).count();
    let whole = rest
        .iter()
        .take_while(|line| indent(line) > depth || indent(line) == depth && closes(line))
        .count();
    let mut cuts = vec![[&lines[..first], &rest[whole..]].concat()];
    if depth > 0 && inner > 0 {
        let lifted: Vec<_> = rest[..inner].iter().map(|line| &line[INDENT..]).collect();
        cuts.push([&lines[..first], &lifted, &rest[whole..]].concat());
    }
    cuts
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}
