//! `list`: the built-in puzzles.

use clap::Args;
use puzzle_run::Puzzle;
use puzzle_run::workbench::render::ink::STRONG;

use super::exit::{Exit, Failure};
use super::{console, json};

#[derive(Args)]
pub struct ListArgs {
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
}

pub fn run(args: &ListArgs) -> Result<Exit, Failure> {
    let ink = console::result_ink();
    let width = Puzzle::built_ins().map(|(name, _)| name.len()).max().unwrap_or(0);
    for (name, spec) in Puzzle::built_ins() {
        let shows = summary(spec);
        console::print(&if args.json {
            json::built_in(name, Puzzle::parse(name, spec)?.title(), shows)
        } else {
            format!("{}  {shows}\n", ink.paint(STRONG, format!("{name:width$}")))
        });
    }
    Ok(Exit::Success)
}

/// The text of a spec's `// Shows:` comment, or else of its first comment.
fn summary(spec: &str) -> &str {
    let comments = || spec.lines().filter_map(|line| line.strip_prefix("//")).map(str::trim);
    let marked = comments().find_map(|comment| comment.strip_prefix("Shows:"));
    marked.or_else(|| comments().next()).unwrap_or_default().trim()
}
