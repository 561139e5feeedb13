//! Between levels and sketches, and from sketches to text.
//!
//! A sketch becomes a level by being written down and read again. So a level that a program makes
//! passes the same checks as any other, and is exactly the one that its text gives.

use super::Puzzle;
use crate::diagnostic::Diagnostic;
use crate::interpret;
use crate::ir::{Expr, Input, InputItem, ParamId, Type};
use crate::level::{self, Glyph, Level, LevelFile, Sketch};

/// What messages call the text of a sketch.
const ORIGIN: &str = "<generated>";

impl Puzzle {
    /// Every glyph, in the order of the spec.
    pub fn glyphs(&self) -> Vec<Glyph> {
        Glyph::all(self.rules()).collect()
    }

    /// Whether the spec says `board thin walls`.
    pub fn has_thin_walls(&self) -> bool {
        self.rules().thin_walls
    }

    /// One of this puzzle's levels as plain data, less what [`Self::with_param`] has set.
    pub fn sketch(&self, level: &Level) -> Sketch {
        let mut sketch = Sketch::of(level, self.rules());
        let own =
            level.params.iter().filter(|(id, _)| self.overrides.iter().all(|(set, _)| set != id));
        sketch.params =
            own.map(|&(id, value)| (self.rules().params[id.0].name.clone(), value)).collect();
        sketch
    }

    /// The level that a sketch draws. Params that this puzzle lacks are left out.
    ///
    /// ```
    /// let puzzle = puzzle_run::Puzzle::built_in("sokoban").unwrap();
    /// let mut sketch = puzzle.sketch(&puzzle.levels()[0]);
    /// sketch.cells.reverse();
    /// assert_eq!(puzzle.write_level(&sketch, "Mirror"), "; Mirror\n#####\n#.$@#\n#####\n");
    /// assert_eq!(puzzle.level(&sketch)?.cols(), 5);
    /// # Ok::<(), puzzle_run::Diagnostic>(())
    /// ```
    pub fn level(&self, sketch: &Sketch) -> Result<Level, Diagnostic> {
        let mut level = if sketch.cells.is_empty() {
            level::undrawn(&self.legend(), ORIGIN, sketch)?
        } else {
            let picture = sketch.entry(self.has_thin_walls());
            let mut file = LevelFile::new(self.legend(), ORIGIN, picture.as_bytes(), self);
            file.reads_lists = false;
            self.same_board(file.next(), sketch)?
        };
        let id = |name: &str| {
            self.rules()
                .param(name)
                .filter(|id| self.rules().params[id.0].default.ty == Type::Number)
        };
        level.params =
            sketch.params.iter().filter_map(|(name, &value)| Some((id(name)?, value))).collect();
        level.params.extend_from_slice(&self.overrides);
        Ok(level)
    }

    /// A sketch as an entry of a level file. One that a level file cannot hold is written as a
    /// `level` declaration: it has params, or no picture, or a row that would be read as a whole
    /// board. `name` must be one line of plain words.
    pub fn write_level(&self, sketch: &Sketch, name: &str) -> String {
        let picture = sketch.picture(self.has_thin_walls());
        let is_board = |&(rows, cols): &(usize, usize)| rows.checked_mul(cols) == Some(sketch.cols);
        let is_misread = sketch.rows == 1 && self.rules().one_line_sizes.iter().any(is_board);
        if sketch.params.is_empty() && !picture.is_empty() && !is_misread {
            let has_comments =
                self.rules().glyphs.iter().all(|glyph| glyph.symbol.to_string() != ";");
            let picture = sketch.entry(self.has_thin_walls());
            return format!("{} {name}\n{picture}", if has_comments { ";" } else { "Title:" });
        }
        let size = [
            ("layers", sketch.layers),
            ("rows", sketch.rows / sketch.layers.max(1)),
            ("cols", sketch.cols),
        ];
        let size = size.iter().filter(|(_, side)| *side > 0 && picture.is_empty());
        let settings: Vec<_> = (size.map(|(name, side)| format!("{name} = {side}")))
            .chain(sketch.params.iter().map(|(name, value)| format!("{name} = {value}")))
            .collect();
        let mut text = format!("level \"{name}\"");
        if !settings.is_empty() {
            text += &format!(" ({})", settings.join(", "));
        }
        for (word, picture) in
            [("", picture), (" goal", sketch.goal_picture(self.has_thin_walls()))]
        {
            if !picture.is_empty() {
                let indented: String =
                    picture.lines().map(|line| format!("    {line}\n")).collect();
                text += &format!("{word} \"\"\"\n{indented}    \"\"\"");
            }
        }
        text + "\n"
    }

    /// Sketches as a judge's input, which [`Self::read_cases`] reads back with the same boards.
    /// Params that the `input` format has no place for are left out.
    pub fn write_cases(&self, sketches: &[Sketch]) -> Result<String, Diagnostic> {
        let text = match &self.rules().input {
            Some(input) => self.judge_input(input, sketches)?,
            None => {
                let pictures = sketches.iter().map(|sketch| sketch.entry(self.has_thin_walls()));
                pictures.collect::<Vec<_>>().join("\n")
            }
        };
        let mut cases = self.read_cases(ORIGIN, text.as_bytes());
        sketches.iter().try_for_each(|sketch| self.same_board(cases.next(), sketch).map(drop))?;
        drop(cases);
        Ok(text)
    }

    fn same_board(
        &self,
        read: Option<Result<Level, Diagnostic>>,
        sketch: &Sketch,
    ) -> Result<Level, Diagnostic> {
        let is_same = |level: &Level| {
            let drawn = Sketch::of(level, self.rules());
            drawn
                == Sketch {
                    params: drawn.params.clone(),
                    layers: if sketch.layers < 2 { drawn.layers } else { sketch.layers },
                    ..sketch.clone()
                }
        };
        let level = read.transpose()?.filter(is_same);
        level.ok_or_else(|| {
            Diagnostic::error("this board cannot be written so that it reads back the same")
        })
    }

    fn judge_input(&self, input: &Input, sketches: &[Sketch]) -> Result<String, Diagnostic> {
        let mut text = if input.counted { format!("{}\n", sketches.len()) } else { String::new() };
        for sketch in sketches {
            text += &self.case(input, sketch)?;
        }
        if input.until_zeros {
            let header = input.items.iter().take_while(|item| !matches!(item, InputItem::Grid(_)));
            text += &(vec!["0"; header.count()].join(" ") + "\n");
        }
        Ok(text)
    }

    fn case(&self, input: &Input, sketch: &Sketch) -> Result<String, Diagnostic> {
        let mut numbers = self.numbers(input, sketch)?;
        let (mut text, mut words) = (String::new(), Vec::new());
        let line = |words: &mut Vec<String>| match std::mem::take(words).join(" ") {
            joined if joined.is_empty() => joined,
            joined => joined + "\n",
        };
        for (index, item) in input.items.iter().enumerate() {
            let InputItem::Grid(size) = item else {
                words.push(numbers.remove(0).to_string());
                continue;
            };
            text += &(line(&mut words) + &sketch.picture(self.has_thin_walls()));
            let gives_rows = |item: &InputItem| matches!(item, InputItem::Rows | InputItem::Size);
            if size.is_none() && !input.items[..index].iter().any(gives_rows) {
                text.push('\n');
            }
        }
        Ok(text + &line(&mut words))
    }

    /// A number for each item of the input other than the grid.
    fn numbers(&self, input: &Input, sketch: &Sketch) -> Result<Vec<i64>, Diagnostic> {
        let level = self.level(sketch)?;
        let items: Vec<_> =
            input.items.iter().filter(|item| !matches!(item, InputItem::Grid(_))).collect();
        let mut numbers = Vec::new();
        for item in &items {
            numbers.push(match item {
                InputItem::Rows | InputItem::Size => sketch.rows as i64,
                InputItem::Cols => sketch.cols as i64,
                InputItem::Param(id) => self.param_value(&level, *id)?,
                InputItem::Skip | InputItem::Grid(_) => 1,
            });
        }
        let size = input.items.iter().find_map(|item| match item {
            InputItem::Grid(size) => size.as_deref(),
            _ => None,
        });
        // `grid(R, C)` cannot be worked backwards, so each number in turn is tried at every value.
        if let Some(size) = size {
            for index in 0..numbers.len() {
                let mut trial = numbers.clone();
                let values =
                    [numbers[index]].into_iter().chain(0..=2 * (sketch.rows + sketch.cols) as i64);
                let misses = |&value: &i64| {
                    trial[index] = value;
                    self.sides_missed(
                        size,
                        items.iter().copied().zip(trial.iter().copied()),
                        sketch,
                    )
                };
                numbers[index] = values.min_by_key(misses).unwrap_or_default();
            }
        }
        Ok(numbers)
    }

    fn param_value(&self, level: &Level, id: ParamId) -> Result<i64, Diagnostic> {
        if let Some(&(_, value)) = level.params.iter().rfind(|(set, _)| *set == id) {
            return Ok(value);
        }
        let mut opening = interpret::Opening::default();
        match interpret::set_up(self.rules(), self.prepared(), level, None, &mut opening) {
            Ok(_) => Ok(opening.stage.params[id.0]),
            Err(abort) => Err(abort.presume_fault().diagnostic(self.source())),
        }
    }

    /// How many of the two sides that these numbers give are not the sketch's.
    fn sides_missed<'a>(
        &self,
        size: &(Expr, Expr),
        numbers: impl Iterator<Item = (&'a InputItem, i64)>,
        sketch: &Sketch,
    ) -> usize {
        let (mut params, mut rows, mut cols) = (Vec::new(), 0, 0);
        for (item, number) in numbers {
            match item {
                InputItem::Rows => rows = number as usize,
                InputItem::Cols => cols = number as usize,
                InputItem::Size => (rows, cols) = (number as usize, number as usize),
                InputItem::Param(id) => params.push((*id, number)),
                InputItem::Skip | InputItem::Grid(_) => {}
            }
        }
        let gives = |side, length| {
            level::GridSize::side(self, side, &params, rows, cols)
                .is_ok_and(|side| side == length as i64)
        };
        usize::from(!gives(&size.0, sketch.rows)) + usize::from(!gives(&size.1, sketch.cols))
    }
}
