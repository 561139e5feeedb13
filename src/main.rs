//! The `puzzle-run` command.

mod cli;

fn main() {
    cli::main()
}
