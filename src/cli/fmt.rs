//! `puzzle-run fmt`: gives specs the one layout.

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use puzzle_run::editor::{apply, format};
use puzzle_run::printable;

use super::exit::{Exit, Failure};
use super::files::{self, STANDARD_INPUT};
use super::{console, interrupt};

#[derive(Args)]
pub struct FmtArgs {
    /// Specs, or folders to search for .puzzle files; `-` prints standard input, formatted
    #[arg(value_name = "FILE", required = true, value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    /// Change nothing, but name each file that would change and exit with 1
    #[arg(long)]
    check: bool,
}

pub fn run(args: &FmtArgs) -> Result<Exit, Failure> {
    let specs = files::specs(&args.paths)?;
    let specs = specs.iter().take_while(|_| !interrupt::requested());
    let exits = specs.map(|path| format_file(path, args.check).unwrap_or_else(Failure::report));
    Ok(exits.max().unwrap_or(Exit::Success))
}

fn format_file(path: &Path, check: bool) -> Result<Exit, Failure> {
    let (name, old) = files::read_whole(path)?;
    let edits = format(&name, &old)?;
    match (check, edits.is_empty()) {
        (false, _) if path == Path::new(STANDARD_INPUT) => {
            console::print_bytes(&apply(&old, &edits))
        }
        (_, true) => {}
        (true, false) => {
            console::print(&format!("{} is not formatted\n", printable(&name)));
            return Ok(Exit::Mismatch);
        }
        (false, false) => {
            files::rewrite(path, &old, &apply(&old, &edits))?;
            console::print(&format!("Formatted {}\n", printable(&name)));
        }
    }
    Ok(Exit::Success)
}
