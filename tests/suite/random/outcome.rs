//! The result of solving one level, in a form that can be compared.

use puzzle_run::{Backend, Error, FastPaths, Optimisations, Options, Report, Verdict};

#[derive(Clone, Debug)]
pub struct Outcome {
    pub ending: Ending,
    /// Zero after a fault.
    pub states: u64,
    /// The back end that did the work, unless it met a fault.
    pub backend: Option<Backend>,
    pub fast_paths: FastPaths,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Verdict(Verdict<Vec<String>>),
    /// The message has the fault's place in the spec.
    Fault {
        message: String,
        path: Vec<String>,
    },
}

impl Outcome {
    pub fn of(result: Result<Report, Error>) -> Self {
        match result {
            Ok(Report { verdict, stats, .. }) => Self {
                ending: Ending::Verdict(verdict),
                states: stats.states,
                backend: Some(stats.backend),
                fast_paths: stats.fast_paths,
            },
            Err(error) => Self {
                ending: Ending::fault(&error),
                states: 0,
                backend: None,
                fast_paths: FastPaths::default(),
            },
        }
    }

    /// Whether a wrong transition would be likely to show: the level took some searching to decide.
    pub fn is_telling(&self) -> bool {
        match &self.ending {
            Ending::Verdict(Verdict::Solved(solution)) => solution.moves >= 4 && self.states >= 20,
            Ending::Verdict(Verdict::Unsolvable) => self.states >= 30,
            _ => false,
        }
    }
}

impl Ending {
    pub fn fault(error: &Error) -> Self {
        let mut path = error.position().map(|position| position.path()).unwrap_or_default();
        path.extend(error.during().map(str::to_owned));
        Self::Fault { message: error.diagnostic().render(false), path }
    }
}

pub fn options(
    backend: Backend,
    optimisations: Optimisations,
    threads: usize,
    states: u64,
) -> Options {
    let mut options = Options::default();
    options.backend = backend;
    options.optimisations = optimisations;
    options.threads = threads;
    options.limits.states = Some(states);
    options
}
