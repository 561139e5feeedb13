//! The command line: the only part that touches arguments, files, the terminal and signals.

mod args;
mod check;
#[cfg(feature = "cluster")]
mod cluster;
mod console;
mod diff;
mod exit;
mod explore;
mod files;
mod fmt;
mod generate;
mod interrupt;
mod json;
mod list;
mod load;
mod lsp;
mod memory;
mod new;
mod partitions;
mod play;
mod progress;
mod replay;
mod sample;
mod select;
mod show;
mod solve;
mod test;
mod watch;
mod worker;

use clap::{Args, FromArgMatches, Subcommand};
use puzzle_run::{Options, Puzzle, Solver};

use exit::{Exit, Failure};

const EXAMPLES: &str = "\
Examples:
  puzzle-run marble-escape                 Solve the levels of a built-in puzzle
  puzzle-run guards --level 2 --show       Draw the board after each move
  puzzle-run sokoban --levels pack.xsb     Solve a collection of levels
  puzzle-run guards --judge < input.txt    Answer an online judge's input
  puzzle-run new maze                      Write maze.puzzle, to start from
  puzzle-run maze.puzzle --watch           Solve it again each time it is saved

Exit codes:
  0    Every level was decided, and every `expect` held
  1    An `expect` failed, a path does not win, or a comparison found a difference
  2    Bad usage, spec or input, or a fault
  3    A level is undecided
  130  Interrupted";

#[derive(Subcommand)]
enum Command {
    /// List the built-in puzzles
    List(list::ListArgs),
    /// Write a working, commented spec to start from
    New(new::NewArgs),
    /// Report errors and warnings, without solving
    Check(check::CheckArgs),
    /// Solve every level, and compare the solutions with a snapshot
    Test(test::TestArgs),
    /// Give specs the one layout
    Fmt(fmt::FmtArgs),
    /// Play the levels in the terminal
    Play(play::PlayArgs),
    /// Check a path, and animate it as SVG or GIF
    Replay(replay::ReplayArgs),
    /// Count a level's positions, dead ends and shortest solutions
    Explore(explore::ExploreArgs),
    /// Make new levels at random
    Generate(generate::GenerateArgs),
    /// Find a small level on which two specs disagree, or a spec and a program
    Diff(diff::DiffArgs),
    /// Serve an editor, by the Language Server Protocol
    Lsp(lsp::LspArgs),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(puzzle-run completions bash)")]
    Completions {
        /// The shell that will load the script
        shell: clap_complete::Shell,
    },
}

pub fn main() -> ! {
    worker::run(|| dispatch().unwrap_or_else(|failure| failure.report())).now()
}

fn dispatch() -> Result<Exit, Failure> {
    let matches = command().try_get_matches()?;
    if matches.subcommand().is_none() {
        return solve::run(&solve::SolveArgs::from_arg_matches(&matches)?);
    }
    match Command::from_arg_matches(&matches)? {
        Command::List(args) => list::run(&args),
        Command::New(args) => new::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Test(args) => test::run(&args),
        Command::Fmt(args) => fmt::run(&args),
        Command::Lsp(args) => lsp::run(&args),
        Command::Play(args) => play::run(&args),
        Command::Replay(args) => replay::run(&args),
        Command::Explore(args) => explore::run(&args),
        Command::Generate(args) => generate::run(&args),
        Command::Diff(args) => diff::run(&args),
        Command::Completions { shell } => Ok(completions(shell)),
    }
}

fn solver(puzzle: &Puzzle, options: Options) -> Solver {
    reporting_bugs(Solver::new(puzzle, options))
}

/// Has a solver say so if it finds a bug in itself.
fn reporting_bugs(mut solver: Solver) -> Solver {
    solver.on_warning(|warning| exit::print_diagnostics([warning]));
    solver
}

/// Solving needs no subcommand, so its arguments stand at the top.
fn command() -> clap::Command {
    let command = clap::Command::new(env!("CARGO_PKG_NAME"));
    Command::augment_subcommands(solve::SolveArgs::augment_args(command))
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .after_help(EXAMPLES)
        .max_term_width(100)
        .arg_required_else_help(true)
        .args_conflicts_with_subcommands(true)
        .subcommand_negates_reqs(true)
}

fn completions(shell: clap_complete::Shell) -> Exit {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command(), env!("CARGO_PKG_NAME"), &mut script);
    console::print(&String::from_utf8_lossy(&script));
    Exit::Success
}
