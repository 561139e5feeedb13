//! Checks what is asked of random levels, and makes a sampler of it.

use super::amount::{Amount, Named, Span};
use super::{Dice, Legend, Plan, Sampler, Source};
use crate::workbench::grid::Grid;
use crate::workbench::render::words::count;
use crate::workbench::{Refusal, require_param};
use crate::{Level, Puzzle, Sketch, Symbol};

/// The values of params where there is nothing else to vary, and `--vary` is not given.
const USUAL_PARAMS: Span = Span { least: 1, most: 12 };

/// What random levels are to look like. The fields are named after the options that set them.
pub struct Recipe<'a> {
    pub seed: u64,
    pub keep: &'a [String],
    pub size: Option<Grid>,
    pub border: Option<&'a str>,
    pub place: &'a [Named<Amount>],
    pub walls: Option<Amount>,
    pub vary: &'a [Named<Span>],
    /// The params that are already set, and so are not varied.
    pub params: &'a [(String, String)],
}

impl Recipe<'_> {
    /// Without a size, levels are like the `models`, of which there may be none.
    pub fn sampler(&self, puzzle: &Puzzle, models: &[Level]) -> Result<Sampler, Refusal> {
        let legend = Legend::of(puzzle);
        let has_board = puzzle.tile_kinds().next().is_some();
        let is_drawn = |level| !puzzle.sketch(level).cells.is_empty();
        let is_computed =
            puzzle.rules().sides.is_some() && self.size.is_none() && !models.iter().any(is_drawn);
        let has_glyphs = !legend.glyphs.is_empty() && !is_computed;
        let flat = || Refusal::new("this puzzle has no layers, so `--size` takes RxC");
        let size = self.size.map(|size| size.on(legend.lattice).ok_or_else(flat)).transpose()?;
        let kept = self.kept(&legend)?;
        if !kept.is_empty() && models.is_empty() {
            return Err(Refusal::new(
                "there is no level whose glyphs `--keep` could leave in place",
            ));
        }
        let sources = match size {
            Some(_) if !has_board => {
                return Err(Refusal::new("this puzzle has no board, so it has no `--size`"));
            }
            Some(size) if !has_glyphs && self.place.is_empty() => vec![Source::Blank(Some(size))],
            Some(size) => vec![Source::Plan(self.plan(size, puzzle, &legend)?)],
            None if !has_board || is_computed => vec![Source::Blank(None)],
            None if models.is_empty() && has_glyphs => vec![Source::Any],
            None if models.is_empty() => {
                return Err(Refusal::new("give the board's size with `--size RxC`"));
            }
            None => {
                models.iter().map(|level| Source::like(puzzle, level, &kept, &legend)).collect()
            }
        };
        let models = with_lists(puzzle, models);
        let is_number = |name: &str| puzzle.with_param(name, 0).is_some();
        let mut varied = self.varied(puzzle, has_glyphs || !models.is_empty())?;
        let varied_lists = varied.extract_if(.., |(name, _)| !is_number(name)).collect();
        Ok(Sampler {
            legend,
            thin_walls: puzzle.has_thin_walls(),
            sources,
            varied,
            models,
            varied_lists,
            dice: Dice::new(self.seed),
        })
    }

    /// Each text is a glyph, a range of them, or several characters.
    fn kept(&self, legend: &Legend) -> Result<Vec<Symbol>, Refusal> {
        let one_by_one = |text: &str| text.matches(|_| true).map(|it| symbol(it, legend)).collect();
        let lists =
            self.keep.iter().map(|text| symbols(text, legend).or_else(|_| one_by_one(text)));
        Ok(lists.collect::<Result<Vec<_>, _>>()?.concat())
    }

    fn varied(&self, puzzle: &Puzzle, has_more: bool) -> Result<Vec<(String, Span)>, Refusal> {
        let is_set = |name: &str| self.params.iter().any(|(other, _)| other == name);
        if self.vary.is_empty() && !has_more {
            let is_open = |name: &&str| !is_set(name) && puzzle.with_param(name, 0).is_some();
            let open = puzzle.params().filter(is_open);
            return Ok(open.map(|name| (name.to_owned(), USUAL_PARAMS)).collect());
        }
        let varied = self.vary.iter().map(|Named(name, span)| {
            require_param(puzzle, name, span.least)?;
            if is_set(name) {
                return Err(Refusal::new(format!(
                    "`{name}` is given to both `--param` and `--vary`"
                )));
            }
            Ok((name.clone(), *span))
        });
        varied.collect()
    }

    fn plan(&self, size: Grid, puzzle: &Puzzle, legend: &Legend) -> Result<Plan, Refusal> {
        let border = self.border.map(|text| symbol(text, legend)).transpose()?;
        if border.is_some_and(|border| legend.is_shaped(border)) {
            return Err(Refusal::new("a shaped piece cannot be the border"));
        }
        let mut places = Vec::new();
        for Named(text, amount) in self.place {
            for symbol in symbols(text, legend)? {
                if matches!(amount, Amount::Block(_)) && !legend.is_shaped(symbol) {
                    return Err(Refusal::new(format!(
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
            Some(walls) if walls.span(size.gaps()).least > size.gaps() as i64 => {
                format!("this board has room for only {}", count(size.gaps() as u64, "thin wall"))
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
        Err(Refusal::new(complaint))
    }
}

/// Those of the models, or else of the defaults, that have lists or text, with all that `input` reads.
fn with_lists(puzzle: &Puzzle, models: &[Level]) -> Vec<Sketch> {
    let models = if models.is_empty() { puzzle.levels() } else { models };
    let defaults = models.is_empty().then(Sketch::default);
    let sketches = models.iter().map(|level| puzzle.sketch(level)).chain(defaults);
    let cases = sketches.filter_map(|sketch| Some(puzzle.sketch(&puzzle.case_of(&sketch).ok()?)));
    cases.filter(|sketch| !sketch.data.is_empty()).collect()
}

/// One glyph, or for `A..B` those that the spec lists from the one to the other.
fn symbols(text: &str, legend: &Legend) -> Result<Vec<Symbol>, Refusal> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let (first, last) = (symbol(first, legend)?, symbol(last, legend)?);
    let all: Vec<_> = legend.glyphs.iter().map(|glyph| glyph.symbol).collect();
    let [from, to] =
        [first, last].map(|end| all.iter().take_while(|&&symbol| symbol != end).count());
    Ok(all[from.min(to)..=from.max(to)].to_vec())
}

fn symbol(text: &str, legend: &Legend) -> Result<Symbol, Refusal> {
    const MAX_LISTED: usize = 60;
    let all = || legend.glyphs.iter().map(|glyph| glyph.symbol);
    all().find(|symbol| symbol.to_string() == text).ok_or_else(|| {
        let known: Vec<_> = all().take(MAX_LISTED).map(|symbol| format!("`{symbol}`")).collect();
        Refusal::with_help(
            format!("this puzzle has no glyph `{text}`"),
            format!("it has {}", known.join(" ")),
        )
    })
}
