//! `list`: the built-in puzzles.

use clap::Args;
use puzzle_run::Puzzle;
use puzzle_run::workbench::render::ink::{FAINT, STRONG};

use super::exit::{Exit, Failure};
use super::{console, json};

/// The comment that puts a spec in a group and names its source, the group, and its heading.
const GROUPS: [(Option<&str>, &str, &str); 3] = [
    (None, "puzzle", "Puzzles"),
    (Some("Game:"), "game", "Published games"),
    (
        Some("Judge:"),
        "contest",
        "Contest problems, which answer the judge's own input with --judge",
    ),
];

#[derive(Args)]
pub struct ListArgs {
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
}

struct Entry {
    name: &'static str,
    spec: &'static str,
    shows: &'static str,
    /// An index into [`GROUPS`].
    group: usize,
    source: Option<&'static str>,
}

pub fn run(args: &ListArgs) -> Result<Exit, Failure> {
    let entries: Vec<_> = Puzzle::built_ins().map(Entry::of).collect();
    if !args.json {
        let groups: Vec<_> = (0..GROUPS.len()).map(|group| table(&entries, group)).collect();
        console::print(&groups.join("\n"));
        return Ok(Exit::Success);
    }
    for Entry { name, spec, shows, group, source } in entries {
        console::print(&json::built_in(
            name,
            Puzzle::parse(name, spec)?.title(),
            shows,
            GROUPS[group].1,
            source,
        ));
    }
    Ok(Exit::Success)
}

fn table(all: &[Entry], group: usize) -> String {
    let ink = console::result_ink();
    let entries = || all.iter().filter(|entry| entry.group == group);
    let width = all.iter().map(|entry| entry.name.len()).max().unwrap_or(0);
    let source_width =
        entries().filter_map(|entry| Some(entry.source?.chars().count() + 2)).max().unwrap_or(0);
    let line = |entry: &Entry| {
        let name = ink.paint(STRONG, format!("{:width$}", entry.name));
        let source =
            ink.paint(FAINT, format!("{:source_width$}", entry.source.unwrap_or_default()));
        format!("  {name}  {source}{}\n", entry.shows)
    };
    format!("{}\n{}", GROUPS[group].2, entries().map(line).collect::<String>())
}

impl Entry {
    fn of((name, spec): (&'static str, &'static str)) -> Self {
        let comments = || spec.lines().filter_map(|line| line.strip_prefix("//")).map(str::trim);
        let marked =
            |mark: &str| comments().find_map(|comment| Some(comment.strip_prefix(mark)?.trim()));
        let found = GROUPS
            .iter()
            .enumerate()
            .find_map(|(group, (mark, ..))| Some((group, marked((*mark)?)?)));
        let (group, source) = found.unwrap_or_default();
        let shows = marked("Shows:").or_else(|| comments().next()).unwrap_or_default();
        Self { name, spec, shows, group, source: Some(source).filter(|source| !source.is_empty()) }
    }
}
