//! Between levels and sketches, and from sketches to text.
//!
//! A sketch becomes a level by being written down and read again. So a level that a program makes
//! passes the same checks as any other, and is exactly the one that its text gives.

use super::Puzzle;
use crate::diagnostic::Diagnostic;
use crate::ir::{Datum, ParamId, Type};
use crate::level::{self, Glyph, Level, LevelFile, Sketch};

/// What messages call the text of a sketch.
pub(super) const ORIGIN: &str = "<generated>";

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
        let name = |param: ParamId| self.rules().params[param.0].name.clone();
        let numbers = level.0.params.iter().filter(|(param, _)| !self.overrides.has(*param));
        sketch.params = numbers.map(|&(param, number)| (name(param), number)).collect();
        let data = level.0.data.iter().filter(|(param, _)| !self.overrides.has(*param));
        let json = |param, datum| self.to_json(datum, self.param_type(param)).to_string();
        sketch.data = data.map(|(param, datum)| (name(*param), json(*param, datum))).collect();
        sketch
    }

    /// The values of those of a sketch's other params that this puzzle has.
    pub(super) fn data_of(&self, sketch: &Sketch) -> Result<Vec<(ParamId, Datum)>, Diagnostic> {
        let known =
            sketch.data.iter().filter_map(|(name, json)| Some((self.rules().param(name)?, json)));
        let known = known.filter(|(param, _)| *self.param_type(*param) != Type::Number);
        known.map(|(param, json)| Ok((param, self.read_value(param, json)?))).collect()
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
        level.0.params =
            sketch.params.iter().filter_map(|(name, &value)| Some((id(name)?, value))).collect();
        level.0.data = self.data_of(sketch)?;
        self.overrides.apply(&mut level);
        Ok(level)
    }

    /// A sketch as an entry of a level file. One that a level file cannot hold is written as a
    /// `level` declaration: it has params, or no picture, or a row that would be read as a whole
    /// board. `name` must be one line of plain words.
    pub fn write_level(&self, sketch: &Sketch, name: &str) -> String {
        let picture = sketch.picture(self.has_thin_walls());
        let is_board = |&(rows, cols): &(usize, usize)| rows.checked_mul(cols) == Some(sketch.cols);
        let is_misread = sketch.rows == 1 && self.rules().one_line_sizes.iter().any(is_board);
        if sketch.params.is_empty() && sketch.data.is_empty() && !picture.is_empty() && !is_misread
        {
            let has_comments =
                self.rules().glyphs.iter().all(|glyph| glyph.symbol.to_string() != ";");
            let picture = sketch.entry(self.has_thin_walls());
            return format!("{} {name}\n{picture}", if has_comments { ";" } else { "Title:" });
        }
        self.declare_level(sketch, name, None)
    }

    /// A sketch as a `level` declaration. `expect` is what is to follow that word.
    #[doc(hidden)]
    pub fn declare_level(&self, sketch: &Sketch, name: &str, expect: Option<&str>) -> String {
        let picture = sketch.picture(self.has_thin_walls());
        let size = [
            ("layers", sketch.layers),
            ("rows", sketch.rows / sketch.layers.max(1)),
            ("cols", sketch.cols),
        ];
        let size = size.iter().filter(|(_, side)| *side > 0 && picture.is_empty());
        let settings: Vec<_> = (size.map(|(name, side)| format!("{name} = {side}")))
            .chain(sketch.params.iter().map(|(name, value)| format!("{name} = {value}")))
            .chain(self.data_of(sketch).unwrap_or_default().iter().map(|(param, datum)| {
                format!(
                    "{} = {}",
                    self.rules().params[param.0].name,
                    self.to_literal(datum, self.param_type(*param))
                )
            }))
            .collect();
        let mut text = format!("level \"{name}\"");
        if !settings.is_empty() {
            text += &format!(" ({})", settings.join(", "));
        }
        text.extend(expect.map(|answer| format!(" expect {answer}")));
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

    pub(super) fn same_board(
        &self,
        read: Option<Result<Level, Diagnostic>>,
        sketch: &Sketch,
    ) -> Result<Level, Diagnostic> {
        let is_same = |level: &Level| {
            let drawn = Sketch::of(level, self.rules());
            drawn
                == Sketch {
                    params: drawn.params.clone(),
                    data: drawn.data.clone(),
                    layers: if sketch.layers < 2 { drawn.layers } else { sketch.layers },
                    ..sketch.clone()
                }
        };
        let level = read.transpose()?.filter(is_same);
        level.ok_or_else(|| {
            Diagnostic::error("this board cannot be written so that it reads back the same")
        })
    }
}
