//! From arguments to a puzzle and its levels.

use std::io::Read;
use std::path::Path;

use puzzle_run::workbench::render::words::did_you_mean;
use puzzle_run::workbench::require_param;
use puzzle_run::{Level, Puzzle};

use super::args::{LevelArgs, ParamArgs, SpecArgs};
use super::exit::{Failure, print_diagnostics};
use super::files::{self, STANDARD_INPUT};
use super::select;

/// The largest spec file, pictures included.
const MAX_SPEC_BYTES: u64 = 1 << 26;

/// Levels as they are read. Work should stop at the first failure.
pub type Levels<'a> = Box<dyn Iterator<Item = Result<Level, Failure>> + Send + 'a>;

/// What a file of levels holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    LevelFile,
    /// The spec's `input` format. With no `--levels`, it comes from standard input.
    Judge,
}

impl Format {
    pub fn new(judge: bool) -> Self {
        if judge { Self::Judge } else { Self::LevelFile }
    }
}

/// Loads the puzzle, prints its warnings and sets its params.
pub fn puzzle(args: &SpecArgs) -> Result<Puzzle, Failure> {
    let puzzle = spec(&args.spec)?;
    print_diagnostics(puzzle.warnings());
    with_params(puzzle, &args.params)
}

/// The spec in a file or, if there is no such file, the built-in puzzle of that name.
pub fn spec(path: &Path) -> Result<Puzzle, Failure> {
    let is_file = path.metadata().is_ok_and(|metadata| !metadata.is_dir());
    let typed = path.to_string_lossy();
    if !is_file && let Some(puzzle) = Puzzle::built_in(&typed) {
        return Ok(puzzle);
    }
    if path.try_exists().is_ok_and(|exists| !exists) && typed != STANDARD_INPUT {
        return Err(no_such_spec(&typed));
    }
    let (name, file) = files::open(path)?;
    let mut bytes = Vec::new();
    let read = file.take(MAX_SPEC_BYTES + 1).read_to_end(&mut bytes);
    read.map_err(|error| files::cannot("read", path, &error))?;
    if bytes.len() as u64 > MAX_SPEC_BYTES {
        return Err(Failure::with_help(
            format!("`{name}` is past the limit of {} MiB for a spec", MAX_SPEC_BYTES >> 20),
            "keep large levels in a file of their own, and give it as `--levels FILE`",
        ));
    }
    Ok(Puzzle::parse_with(&name, bytes, read_used)?)
}

/// Reads a file that a spec uses.
pub fn read_used(path: &Path) -> std::io::Result<Vec<u8>> {
    let metadata = path.metadata()?;
    if !metadata.is_file() || metadata.len() > MAX_SPEC_BYTES {
        return Err(std::io::Error::other(format!(
            "it is not a file of up to {} MiB",
            MAX_SPEC_BYTES >> 20
        )));
    }
    std::fs::read(path)
}

fn no_such_spec(typed: &str) -> Failure {
    let with_ending = format!("{typed}.puzzle");
    let file = Path::new(&with_ending).is_file().then_some(with_ending.as_str());
    let command = super::command();
    let commands = command.get_subcommands().map(clap::Command::get_name);
    let stem = Path::new(typed).file_stem().unwrap_or_default().to_string_lossy();
    let help = did_you_mean(typed, file)
        .or_else(|| did_you_mean(&stem, Puzzle::built_ins().map(|(name, _)| name)))
        .or_else(|| did_you_mean(typed, commands));
    Failure::with_help(
        format!("there is no file or built-in puzzle called `{typed}`"),
        help.unwrap_or("`puzzle-run list` shows the built-in puzzles".into()),
    )
}

pub fn with_params(puzzle: Puzzle, params: &ParamArgs) -> Result<Puzzle, Failure> {
    params.settings.iter().try_fold(puzzle, |puzzle, (name, value)| {
        require_param(&puzzle, name, value)?;
        Ok(puzzle.with_value(name, value)?)
    })
}

/// The levels that the arguments ask for, read as they are needed. There is at least one, or a
/// failure, unless a judge's input says that it has no cases.
pub fn levels<'a>(
    puzzle: &'a Puzzle,
    args: &LevelArgs,
    format: Format,
) -> Result<Levels<'a>, Failure> {
    let standard_input = (format == Format::Judge).then_some(Path::new(STANDARD_INPUT));
    let all: Levels = match args.file.as_deref().or(standard_input) {
        Some(path) => {
            let (name, input) = files::open(path)?;
            let mut reader = match format {
                Format::Judge => puzzle.read_cases(&name, input),
                Format::LevelFile => puzzle.read_levels(&name, input),
            };
            let levels = std::iter::from_fn(move || {
                let level = reader.next();
                print_diagnostics(reader.warning());
                Some(level?.map_err(Failure::from))
            });
            Box::new(levels.fuse())
        }
        None if puzzle.levels().is_empty() => {
            print_diagnostics(&puzzle.lack_of_levels());
            return Err(Failure::new("there is no level to work on"));
        }
        None => Box::new(puzzle.levels().iter().cloned().map(Ok)),
    };
    if args.chosen.is_empty() { Ok(all) } else { select::chosen(all, &args.chosen) }
}
