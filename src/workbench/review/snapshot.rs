//! The text that records each level's solution and its boards.

use foldhash::{HashMap, HashSet};

use crate::diagnostic::Span;
use crate::editor::{Saved, apply};
use crate::workbench::render::ink::Ink;
use crate::workbench::render::storyboard;
use crate::workbench::render::words::level_name;
use crate::workbench::replay;
use crate::workbench::sample::Answer;
use crate::{Diagnostic, Error, Level, Position, Puzzle, Report, join_path, printable};

/// How every snapshot begins.
pub const SNAPSHOT_MARK: &str = "Snapshot of `puzzle-run test`.";
/// What comes before a level's name. Every other line of an entry is indented.
const HEADING: &str = "== ";
const WIDTH: usize = 100;

/// Each level's name, with its entry. No name comes twice.
#[derive(Default, PartialEq)]
pub struct Snapshot {
    entries: Vec<(String, Option<String>)>,
    /// How many levels have had each name.
    counts: HashMap<String, usize>,
}

/// A level whose entry is new, gone or different.
pub struct Change<'a> {
    pub name: &'a str,
    pub old: Option<&'a str>,
    pub new: Option<&'a str>,
}

/// A level's answer, its path, its output and its boards.
pub fn entry(
    puzzle: &Puzzle,
    start: &Position,
    answer: Answer,
    report: &Report,
) -> Result<String, Error> {
    let positions: Vec<_> = replay::positions(start, &report.choices).collect();
    let labels = positions[positions.len() - 1].path();
    let mut text = if puzzle.has_only_output() { String::new() } else { format!("  {answer}\n") };
    text.extend((!labels.is_empty()).then(|| format!("  {}\n", printable(&join_path(&labels)))));
    let output = report.output.iter().flat_map(|output| output.lines());
    text.extend(output.map(|line| format!("  │ {}\n", printable(line))));
    for band in storyboard::draw(puzzle, &positions, &labels, Ink::new(false), WIDTH) {
        start.check_limits()?;
        text += &band;
    }
    start.check_limits().map(|()| tidy(&text))
}

impl Snapshot {
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let (text, mut snapshot) = (crate::level::decode(name, bytes)?, Self::default());
        for part in text.split(&format!("\n{HEADING}")).skip(1) {
            let (name, entry) = part.split_once('\n').unwrap_or((part, ""));
            snapshot.push(name.trim(), Some(tidy(entry)));
        }
        Ok(snapshot)
    }

    /// Adds a level. One with no entry, since it has no answer, keeps the entry that it had.
    pub fn add(&mut self, level: &Level, entry: Option<String>) {
        let name = level_name(level);
        self.push(&name.split_whitespace().collect::<Vec<_>>().join(" "), entry);
    }

    fn push(&mut self, name: &str, entry: Option<String>) {
        let mut unique = name.to_owned();
        while self.counts.contains_key(&unique) {
            let count = self.counts.entry(name.to_owned()).or_default();
            *count += 1;
            unique = format!("{name} ({count})");
        }
        self.counts.insert(unique.clone(), 1);
        self.entries.push((unique, entry));
    }

    /// Asks about each change from `old`, and gives the snapshot with those that are accepted.
    pub fn review(&self, old: &Self, mut accepts: impl FnMut(Change) -> bool) -> Self {
        let kept: HashMap<_, _> =
            old.entries.iter().map(|(name, it)| (name.as_str(), it.as_deref())).collect();
        let present: HashSet<_> = self.entries.iter().map(|(name, _)| name.as_str()).collect();
        let current = self.entries.iter().map(|(name, new)| {
            let old = kept.get(name.as_str()).copied().flatten();
            Change { name, old, new: new.as_deref().or(old) }
        });
        let gone = old.entries.iter().filter(|(name, _)| !present.contains(name.as_str()));
        let mut reviewed = Self::default();
        for change in
            current.chain(gone.map(|(name, old)| Change { name, old: old.as_deref(), new: None }))
        {
            let Change { name, old, new } = change;
            if let Some(entry) = if old == new || accepts(change) { new } else { old } {
                reviewed.push(name, Some(entry.to_owned()));
            }
        }
        reviewed
    }

    /// Its file, with the line ends of the one that it replaces, which may be empty.
    pub fn write_over(&self, name: &str, old: &[u8]) -> Result<Vec<u8>, Diagnostic> {
        let entries = self
            .entries
            .iter()
            .filter_map(|(name, it)| Some(format!("\n{HEADING}{name}\n{}", it.as_ref()?)));
        let text = format!(
            "{SNAPSHOT_MARK} Change it with `--review` or `--update`.\n{}",
            entries.collect::<String>()
        );
        let saved = Saved::read(name, old)?;
        Ok(apply(old, saved.edit(Span { start: 0, end: saved.text.len() }, &text).as_slice()))
    }
}

/// As the text reads once it has been saved, perhaps by an editor that trims lines.
fn tidy(text: &str) -> String {
    let text = crate::level::decode("", text.as_bytes()).unwrap_or_else(|_| text.to_owned());
    text.trim_end().lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
}
