//! A checked spec with its levels: where every use of the library starts.

mod cases;
pub mod editor;
pub(crate) mod parts;
mod sketches;
mod values;

use std::borrow::Cow;
use std::fmt;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Severity, Source};
use crate::interpret::Prepared;
use crate::ir::{Expr, Rules};
use crate::level::{self, Cases, Known, Legend, Level, LevelFile};
use crate::{check, interpret};
use values::Overrides;

const BUILT_INS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/built_ins.rs"));

/// A puzzle's rules, checked, and the levels that its spec declares. Cloning one is cheap.
///
/// ```
/// use puzzle_run::Puzzle;
///
/// let spec = "
///     tile floor '.'
///     piece hero 'S'
///     move walk(d in orthogonal) { step hero d }
///     win when hero on last(cells)
/// ";
/// let puzzle = Puzzle::parse("walk.puzzle", spec)?;
/// let mut levels = puzzle.read_levels("levels.txt", "Hall\nS..\n...\n".as_bytes());
/// let hall = levels.next().unwrap()?;
/// assert_eq!((hall.name(), hall.rows(), hall.cols()), (Some("Hall"), 2, 3));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Puzzle {
    spec: Arc<Spec>,
    levels: Arc<[Level]>,
    overrides: Arc<Overrides>,
}

#[derive(Debug)]
struct Spec {
    source: Arc<Source>,
    rules: Rules,
    prepared: Prepared,
    warnings: Vec<Diagnostic>,
}

/// An iterator over the levels of a level file or of a judge's input, which holds one at a time.
pub struct LevelReader<'a, R> {
    puzzle: &'a Puzzle,
    reader: Reader<'a, R>,
}

enum Reader<'a, R> {
    Levels(LevelFile<'a, R>),
    Judge(Cases<'a, R>),
}

/// Why a spec cannot be used.
#[derive(Clone, Debug)]
pub struct SpecError {
    diagnostics: Vec<Diagnostic>,
}

impl Puzzle {
    /// Reads and checks a spec, in UTF-8, UTF-16 or Windows-1252. Messages call its file `name`.
    pub fn parse(name: &str, text: impl AsRef<[u8]>) -> Result<Self, SpecError> {
        Self::parse_with(name, text, |_| {
            Err(io::Error::other("only built-in puzzles can be used here"))
        })
    }

    /// The same, for a spec that may `use` files. `read` is given the path of each, which ends in
    /// `.puzzle` and starts from the folder of `name`.
    pub fn parse_with(
        name: &str,
        text: impl AsRef<[u8]>,
        read: impl FnMut(&Path) -> io::Result<Vec<u8>>,
    ) -> Result<Self, SpecError> {
        let source =
            Arc::new(with_used_files(Source::new(name, decode(name, text.as_ref())?, 1), read)?);
        Self::of(check::load(&source, false), source)
    }

    fn of(loaded: check::Loaded, source: Arc<Source>) -> Result<Self, SpecError> {
        let check::Loaded { rules, mut problems, pictures_readable, .. } = loaded;
        let (mut levels, mut goal) = (Vec::new(), None);
        if pictures_readable {
            let legend = Legend::new(&rules, &source);
            goal = level::read_common_goal(&legend).unwrap_or_else(|problem| {
                problems.push(problem);
                None
            });
            levels = level::read_declared(&legend, &mut problems);
        }
        if problems.iter().any(|problem| problem.severity() == Severity::Error) {
            return Err(SpecError { diagnostics: problems });
        }
        let mut prepared = Prepared::of(&rules);
        prepared.goal = goal;
        let spec = Arc::new(Spec { source, rules, prepared, warnings: problems });
        Ok(Self { spec, levels: levels.into(), overrides: Arc::default() })
    }

    /// The built-in puzzle with this name, such as `"sokoban"`.
    pub fn built_in(name: &str) -> Option<Self> {
        let (_, text) = Self::built_ins().find(|&(known, _)| known == name)?;
        Some(Self::parse(&format!("{name}.puzzle"), text).expect("every built-in spec is tested"))
    }

    /// The name and the spec of each built-in puzzle, in alphabetical order.
    pub fn built_ins() -> impl Iterator<Item = (&'static str, &'static str)> {
        BUILT_INS.iter().copied()
    }

    /// The title that the spec gives.
    pub fn title(&self) -> Option<&str> {
        self.rules().title.as_deref()
    }

    /// What is legal in the spec but probably not meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.spec.warnings
    }

    /// A warning if the spec declares no levels, which matters only if none are read for it.
    pub fn lack_of_levels(&self) -> Option<Diagnostic> {
        self.levels.is_empty().then(|| level::none_declared(&self.legend()))
    }

    /// The levels that the spec declares.
    pub fn levels(&self) -> &[Level] {
        &self.levels
    }

    /// The names of the tile kinds, as declared.
    pub fn tile_kinds(&self) -> impl Iterator<Item = &str> {
        self.rules().tiles.iter().map(|kind| kind.name.as_str())
    }

    /// The names of the piece kinds, as declared.
    pub fn piece_kinds(&self) -> impl Iterator<Item = &str> {
        self.rules().kinds.iter().map(|kind| kind.name.as_str())
    }

    /// The names of the params.
    pub fn params(&self) -> impl Iterator<Item = &str> {
        self.rules().params.iter().map(|param| param.name.as_str()).filter(|name| !name.is_empty())
    }

    /// Whether the spec has an `input`, and so may take all its levels from a judge.
    pub fn has_input(&self) -> bool {
        self.rules().input.is_some()
    }

    /// Reads a level file or an `.slc` collection, a level at a time.
    /// Messages call the file `name`.
    /// After a mistake in one picture, the next level is still read.
    pub fn read_levels<R: Read>(&self, name: &str, input: R) -> LevelReader<'_, R> {
        let reader = Reader::Levels(LevelFile::new(self.legend(), name, input, self));
        LevelReader { puzzle: self, reader }
    }

    /// Reads a judge's input in the spec's `input` format, a case at a time, up to the first
    /// mistake. A spec with no `input` reads a level file. Messages call the file `name`.
    pub fn read_cases<R: Read>(&self, name: &str, input: R) -> LevelReader<'_, R> {
        let Some(format) = &self.rules().input else { return self.read_levels(name, input) };
        let reader = Reader::Judge(Cases::new(self.legend(), format, name, input, self));
        LevelReader { puzzle: self, reader }
    }

    /// This puzzle with its rules edited, in a way that leaves its levels as they are.
    pub(crate) fn with_rules(&self, edit: impl FnOnce(&mut Rules)) -> Self {
        let mut rules = self.rules().clone();
        edit(&mut rules);
        let (source, mut prepared) = (self.source().clone(), Prepared::of(&rules));
        prepared.goal.clone_from(&self.prepared().goal);
        let spec = Arc::new(Spec { source, rules, prepared, warnings: Vec::new() });
        Self { spec, ..self.clone() }
    }

    /// The text of all its files.
    #[doc(hidden)]
    pub fn whole_text(&self) -> &str {
        &self.source().text
    }

    pub(crate) fn rules(&self) -> &Rules {
        &self.spec.rules
    }

    pub(crate) fn source(&self) -> &Arc<Source> {
        &self.spec.source
    }

    pub(crate) fn prepared(&self) -> &Prepared {
        &self.spec.prepared
    }

    fn legend(&self) -> Legend<'_> {
        Legend::new(self.rules(), self.source())
    }
}

fn with_used_files(
    source: Source,
    mut read: impl FnMut(&Path) -> io::Result<Vec<u8>>,
) -> Result<Source, SpecError> {
    let read = &mut |path: &Path| level::decode("it", &read(path)?).map_err(io::Error::other);
    check::gather(source, &mut check::Library { built_ins: BUILT_INS, read })
        .map_err(|problem| SpecError { diagnostics: vec![problem] })
}

fn decode(name: &str, bytes: &[u8]) -> Result<String, SpecError> {
    level::decode(name, bytes).map_err(|problem| SpecError { diagnostics: vec![problem] })
}

impl<R> LevelReader<'_, R> {
    /// A warning about what the last call of `next` read: text in a level file that might be a
    /// level or, after the last case, input that goes on past the number of cases that it gives.
    pub fn warning(&self) -> Option<&Diagnostic> {
        match &self.reader {
            Reader::Levels(levels) => levels.warning.as_ref(),
            Reader::Judge(cases) => cases.leftover.as_ref(),
        }
    }

    /// Sets its switches, and gives the fast paths that it has taken. For this crate's own tests.
    #[doc(hidden)]
    pub fn optimise(&mut self, optimisations: crate::Optimisations) -> crate::FastPaths {
        let Reader::Judge(cases) = &mut self.reader else { return Default::default() };
        cases.optimisations = optimisations;
        cases.fast_paths
    }
}

impl<R: Read> Iterator for LevelReader<'_, R> {
    type Item = Result<Level, Diagnostic>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut next = match &mut self.reader {
            Reader::Levels(levels) => levels.next(),
            Reader::Judge(cases) => cases.next(),
        };
        if let Some(Ok(level)) = &mut next {
            self.puzzle.overrides.apply(level);
        }
        next
    }
}

impl<R> fmt::Debug for LevelReader<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LevelReader").finish_non_exhaustive()
    }
}

impl level::GridSize for Puzzle {
    fn work_out(&self, size: &Expr, known: &Known) -> Result<i64, Diagnostic> {
        // The values in a case say how it is laid out itself, so here they win.
        let params = &[&self.overrides.numbers, known.params].concat();
        let data = &match self.overrides.data.is_empty() {
            true => Cow::Borrowed(known.data),
            false => [&self.overrides.data, known.data].concat().into(),
        };
        interpret::case_number(self.rules(), self.source(), size, &Known { params, data, ..*known })
    }
}

impl SpecError {
    /// Every error and warning. At least one is an error.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl fmt::Display for SpecError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let errors = self.diagnostics.iter().filter(|each| each.severity() == Severity::Error);
        f.write_str(&errors.map(ToString::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for SpecError {}
