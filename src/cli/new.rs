//! `new`: writes a spec to start from.

use std::path::PathBuf;

use clap::Args;
use puzzle_run::workbench::render::words::did_you_mean;
use puzzle_run::{Puzzle, printable};

use super::exit::{Exit, Failure};
use super::{console, files};

const TEMPLATE: &str = include_str!("new.puzzle");

#[derive(Args)]
#[command(after_help = "Examples:\n  puzzle-run new maze\n  puzzle-run new crates --from sokoban")]
pub struct NewArgs {
    /// The file to write is NAME.puzzle; one that exists is never overwritten
    name: String,
    /// Start from a copy of a built-in puzzle
    #[arg(long, value_name = "BUILTIN")]
    from: Option<String>,
}

pub fn run(args: &NewArgs) -> Result<Exit, Failure> {
    let name = args.name.strip_suffix(".puzzle").unwrap_or(&args.name);
    let stem = name.rsplit(std::path::is_separator).next().unwrap_or_default();
    if stem.is_empty() {
        return Err(Failure::with_help("the new puzzle needs a name", "try `puzzle-run new maze`"));
    }
    let text = match &args.from {
        Some(original) => built_in(original)?.to_owned(),
        None => TEMPLATE.replacen("Untitled", &title(stem), 1),
    };
    let file = format!("{name}.puzzle");
    files::write_new(&PathBuf::from(&file), text.as_bytes())?;
    let file = printable(&file);
    console::print(&format!(
        "Wrote {file}. To see it solved each time you save it:\n\n  puzzle-run {file} --show --watch\n"
    ));
    Ok(Exit::Success)
}

fn built_in(name: &str) -> Result<&'static str, Failure> {
    let found = Puzzle::built_ins().find(|&(known, _)| known == name);
    found.map(|(_, spec)| spec).ok_or_else(|| {
        let help = did_you_mean(name, Puzzle::built_ins().map(|(known, _)| known));
        Failure::with_help(
            format!("there is no built-in puzzle called `{name}`"),
            help.unwrap_or("`puzzle-run list` shows them".into()),
        )
    })
}

/// `ice-maze` gives `Ice Maze`. Nothing is left that a string would have to escape.
fn title(stem: &str) -> String {
    let words = stem.split(|c: char| !c.is_alphanumeric()).filter_map(|word| {
        let mut letters = word.chars();
        Some(letters.next()?.to_uppercase().chain(letters).collect::<String>())
    });
    words.collect::<Vec<_>>().join(" ")
}
