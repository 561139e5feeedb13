//! `list`: the built-in puzzles.

use clap::Args;
use puzzle_run::Puzzle;
use puzzle_run::workbench::catalogue::{Entry, GROUPS};
use puzzle_run::workbench::render::ink::{FAINT, STRONG};

use super::exit::{Exit, Failure};
use super::{console, json};

const HEADINGS: [&str; GROUPS.len()] = [
    "Puzzles",
    "Published games",
    "Contest problems, which answer the judge's own input with --judge",
];

#[derive(Args)]
pub struct ListArgs {
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
}

pub fn run(args: &ListArgs) -> Result<Exit, Failure> {
    let entries = Entry::all();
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
    format!("{}\n{}", HEADINGS[group], entries().map(line).collect::<String>())
}
