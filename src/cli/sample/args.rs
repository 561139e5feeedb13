//! The arguments that say what random levels look like.

use clap::Args;
use puzzle_run::{Level, Puzzle, Symbol};

use super::amount::{Amount, Named, Size, Span};
use super::{Dice, Legend, Plan, Sampler, Source};
use crate::cli::args::{LevelArgs, ParamArgs};
use crate::cli::exit::Failure;
use crate::cli::load::{self, Format};
use crate::cli::render::words::count;

/// The values of params where there is nothing else to vary, and `--vary` is not given.
const USUAL_PARAMS: Span = Span { least: 1, most: 12 };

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
    /// Build boards of this many rows and columns, the border included
    #[arg(long, value_name = "RxC", conflicts_with = "chosen")]
    size: Option<Size>,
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
        let legend = Legend::of(puzzle);
        let has_board = puzzle.tile_kinds().next().is_some();
        let has_glyphs = !legend.glyphs.is_empty();
        let sources = match self.size {
            Some(_) if !has_board => {
                return Err(Failure::new("this puzzle has no board, so it has no `--size`"));
            }
            Some(size) if !has_glyphs && self.place.is_empty() => vec![Source::Blank(Some(size))],
            Some(size) => vec![Source::Plan(self.plan(size, puzzle, &legend)?)],
            None if !has_board => vec![Source::Blank(None)],
            None if models.is_empty() && has_glyphs => vec![Source::Any],
            None if models.is_empty() => {
                return Err(Failure::new("give the board's size with `--size RxC`"));
            }
            None => models.iter().map(|level| Source::like(puzzle, level, &legend)).collect(),
        };
        let varied = self.varied(puzzle, has_glyphs, set)?;
        Ok(Sampler {
            legend,
            thin_walls: puzzle.has_thin_walls(),
            sources,
            varied,
            dice: Dice::new(self.seed),
        })
    }

    fn varied(
        &self,
        puzzle: &Puzzle,
        has_glyphs: bool,
        set: &ParamArgs,
    ) -> Result<Vec<(String, Span)>, Failure> {
        let is_set = |name: &str| set.settings.iter().any(|(other, _)| other == name);
        if self.vary.is_empty() && !has_glyphs {
            let open = puzzle.params().filter(|name| !is_set(name));
            return Ok(open.map(|name| (name.to_owned(), USUAL_PARAMS)).collect());
        }
        let varied = self.vary.iter().map(|Named(name, span)| {
            load::with_params(
                puzzle.clone(),
                &ParamArgs { settings: vec![(name.clone(), span.least)] },
            )?;
            if is_set(name) {
                return Err(Failure::new(format!(
                    "`{name}` is given to both `--param` and `--vary`"
                )));
            }
            Ok((name.clone(), *span))
        });
        varied.collect()
    }

    fn plan(&self, size: Size, puzzle: &Puzzle, legend: &Legend) -> Result<Plan, Failure> {
        let border = self.border.as_deref().map(|text| symbol(text, legend)).transpose()?;
        if border.is_some_and(|border| legend.is_shaped(border)) {
            return Err(Failure::new("a shaped piece cannot be the border"));
        }
        let mut places = Vec::new();
        for Named(text, amount) in &self.place {
            for symbol in symbols(text, legend)? {
                if matches!(amount, Amount::Block(_)) && !legend.is_shaped(symbol) {
                    return Err(Failure::new(format!(
                        "`{symbol}` is not shaped, so it cannot form a block"
                    )));
                }
                places.push((symbol, *amount));
            }
        }
        let plan = Plan { size, border, places, walls: self.walls };
        let (demand, room) = (plan.demand(), plan.room() as i64);
        let cells = |number: i64| count(number as u64, "cell");
        let complaint = match self.walls {
            Some(_) if !puzzle.has_thin_walls() => "this puzzle has no thin walls".to_owned(),
            Some(Amount::Block(_)) => "`--walls` takes N, A..B or P%".to_owned(),
            Some(walls) if walls.span(plan.gaps()).least > plan.gaps() as i64 => {
                format!("this board has room for only {}", count(plan.gaps() as u64, "thin wall"))
            }
            _ if demand.least > room => {
                format!(
                    "`--place` asks for {}, but the board has room for {room}",
                    cells(demand.least)
                )
            }
            _ if demand.most < room && legend.ground().is_none() => {
                format!(
                    "this puzzle has no glyph for an empty cell, so `--place` must fill {}",
                    cells(room)
                )
            }
            _ => return Ok(plan),
        };
        Err(Failure::new(complaint))
    }
}

/// One glyph, or for `A..B` those that the spec lists from the one to the other.
fn symbols(text: &str, legend: &Legend) -> Result<Vec<Symbol>, Failure> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let (first, last) = (symbol(first, legend)?, symbol(last, legend)?);
    let all: Vec<_> = legend.glyphs.iter().map(|glyph| glyph.symbol).collect();
    let [from, to] =
        [first, last].map(|end| all.iter().take_while(|&&symbol| symbol != end).count());
    Ok(all[from.min(to)..=from.max(to)].to_vec())
}

fn symbol(text: &str, legend: &Legend) -> Result<Symbol, Failure> {
    const MOST_LISTED: usize = 60;
    let all = || legend.glyphs.iter().map(|glyph| glyph.symbol);
    all().find(|symbol| symbol.to_string() == text).ok_or_else(|| {
        let known: Vec<_> = all().take(MOST_LISTED).map(|symbol| format!("`{symbol}`")).collect();
        Failure::with_help(
            format!("this puzzle has no glyph `{text}`"),
            format!("it has {}", known.join(" ")),
        )
    })
}
