//! What `generate` and `diff` share: the arguments that say what random levels look like.

use std::path::Path;

use clap::Args;
use puzzle_run::workbench::grid::Grid;
use puzzle_run::workbench::render::words::count;
use puzzle_run::workbench::sample::{Amount, Hunt, Named, Recipe, Sampler, Span};
use puzzle_run::{Level, Puzzle};

use super::args::{LevelArgs, ParamArgs};
use super::exit::{Failure, print_diagnostics};
use super::load::{self, Format};

#[derive(Args)]
#[command(next_help_heading = "Shape of the levels")]
pub struct SampleArgs {
    /// The same seed gives the same levels on any machine
    #[arg(long, value_name = "S", default_value_t = 1)]
    pub seed: u64,
    /// Shuffle this level, keeping its size, solid border, glyph counts and shapes [default: each
    /// level in turn]
    #[arg(long, value_name = "LEVEL", conflicts_with_all = ["size", "chosen"])]
    like: Option<String>,
    /// Leave these glyphs of the model where they are, as in '+^v<>' or 1..9; may be repeated
    #[arg(long, value_name = "GLYPHS", conflicts_with = "size", allow_hyphen_values = true)]
    keep: Vec<String>,
    /// Build boards of this many rows and columns, the border included
    #[arg(long, value_name = "RxC", conflicts_with = "chosen")]
    size: Option<Grid>,
    /// Put this glyph all round the edge
    #[arg(long, value_name = "GLYPH", requires = "size", allow_hyphen_values = true)]
    border: Option<String>,
    /// Put a glyph on N, A..B or P% of the cells inside the border; may be repeated. A shaped
    /// glyph makes one bar, or with RxC one block
    #[arg(long, value_name = "GLYPH=AMOUNT", requires = "size", num_args = 1..)]
    place: Vec<Named<Amount>>,
    /// Put N, A..B or P% thin walls between the cells
    #[arg(long, value_name = "AMOUNT", requires = "size")]
    walls: Option<Amount>,
    /// Give a param a random value in each level; may be repeated
    #[arg(long, value_name = "NAME=A..B")]
    vary: Vec<Named<Span>>,
}

impl SampleArgs {
    /// Whether the arguments leave the look of boards open.
    pub fn is_open(&self) -> bool {
        self.like.is_none() && self.size.is_none()
    }

    /// The levels that new ones are to be like. There may be none.
    pub fn models(&self, puzzle: &Puzzle, levels: &LevelArgs) -> Result<Vec<Level>, Failure> {
        let chosen: Vec<_> = self.like.iter().chain(&levels.chosen).cloned().collect();
        let has_none = levels.file.is_none() && chosen.is_empty() && puzzle.levels().is_empty();
        if self.size.is_some() || has_none {
            return Ok(Vec::new());
        }
        load::levels(puzzle, &LevelArgs { file: levels.file.clone(), chosen }, Format::LevelFile)?
            .collect()
    }

    pub fn sampler(
        &self,
        puzzle: &Puzzle,
        models: &[Level],
        set: &ParamArgs,
    ) -> Result<Sampler, Failure> {
        let Self { seed, size, walls, ref keep, ref place, ref vary, .. } = *self;
        let (border, params) = (self.border.as_deref(), &set.settings);
        Ok(Recipe { seed, keep, size, border, place, walls, vary, params }
            .sampler(puzzle, models)?)
    }
}

/// A spec to compare with, with those of the params that it has.
pub fn other_spec(path: &Path, params: &ParamArgs) -> Result<Puzzle, Failure> {
    let other = load::spec(path)?;
    print_diagnostics(other.warnings());
    let settings = params.settings.iter();
    Ok(settings
        .fold(other, |puzzle, (name, value)| puzzle.with_value(name, value).unwrap_or(puzzle)))
}

/// Fails if no level could be played, with the reason for one of them.
pub fn check_soundness(hunt: &Hunt) -> Result<(), Failure> {
    let Some((tried, last)) = hunt.only_unsound() else { return Ok(()) };
    print_diagnostics([last]);
    Err(Failure::with_help(
        format!("none of {} could be played; the last is shown above", count(tried, "level")),
        "see that `--size` and `--place` give a level all that it needs",
    ))
}
