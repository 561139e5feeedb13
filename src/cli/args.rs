//! The groups of arguments that commands share.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum, ValueHint};
use puzzle_run::{Backend, Limits, Options};

use super::memory;

/// The puzzle, and the params to set in all its levels.
#[derive(Args)]
pub struct SpecArgs {
    /// A .puzzle file, or the name of a built-in puzzle
    #[arg(value_hint = ValueHint::FilePath)]
    pub spec: PathBuf,
    #[command(flatten)]
    pub params: ParamArgs,
}

#[derive(Args)]
pub struct ParamArgs {
    /// Set a param, over what the level says: k=3, word=text or edges='[[0,1],[1,2]]'
    #[arg(long = "param", value_name = "NAME=VALUE", value_parser = param)]
    pub settings: Vec<(String, String)>,
}

/// Which levels to work on.
#[derive(Args)]
pub struct LevelArgs {
    /// Take the levels from a file in place of the spec's; `-` is standard input
    #[arg(long = "levels", value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub file: Option<PathBuf>,
    /// Only this level, by its name or its number from 1; may be repeated
    #[arg(long = "level", value_name = "NAME|N")]
    pub chosen: Vec<String>,
}

/// When to give a level up.
#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitArgs {
    /// Give a level up after this many states
    #[arg(long, value_name = "N", value_parser = whole_number)]
    pub max_states: Option<u64>,
    /// Give a level up when it needs more moves than this
    #[arg(long, value_name = "N", value_parser = whole_number)]
    pub max_moves: Option<u64>,
    /// Give a level up after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub max_time: Option<Duration>,
    /// Give a level up at this much memory, such as 500M or 4G [default: most of what is available]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub max_memory: Option<u64>,
}

/// How the search runs. These never change an answer.
#[derive(Args)]
#[command(next_help_heading = "Engine")]
pub struct EngineArgs {
    /// The number of threads [default: all cores]
    #[arg(long, value_name = "N", value_parser = threads)]
    pub threads: Option<usize>,
    /// What runs the rules; `auto` starts interpreting and compiles once that pays
    #[arg(long, value_enum, default_value_t = BackendName::Auto, value_parser = backend())]
    pub backend: BackendName,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum BackendName {
    Auto,
    Interpreter,
    Native,
}

impl LimitArgs {
    pub fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        limits.states = self.max_states;
        limits.moves = self.max_moves;
        limits.time = self.max_time;
        limits.memory = self.max_memory.or_else(memory::default_limit);
        limits
    }
}

impl EngineArgs {
    pub fn options(&self, limits: &LimitArgs) -> Options {
        let cores = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let mut options = Options::default();
        options.threads = self.threads.unwrap_or_else(cores);
        options.limits = limits.limits();
        options.backend = match self.backend {
            BackendName::Auto => Backend::Auto,
            BackendName::Interpreter => Backend::Interpreter,
            BackendName::Native => Backend::Native,
        };
        options
    }
}

fn backend() -> impl clap::builder::TypedValueParser<Value = BackendName> {
    use clap::builder::{EnumValueParser, TypedValueParser};
    EnumValueParser::<BackendName>::new().try_map(|name| match name {
        BackendName::Native if !cfg!(feature = "native") => {
            Err("this build has no native back end; install it with its default features")
        }
        _ => Ok(name),
    })
}

fn param(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE, such as k=3")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

pub fn whole_number(text: &str) -> Result<u64, &'static str> {
    text.replace('_', "").parse().map_err(|_| "expected a whole number, such as 1000000")
}

fn threads(text: &str) -> Result<usize, &'static str> {
    let count = text.parse().ok().filter(|count| (1..=1024).contains(count));
    count.ok_or("expected a number from 1 to 1024")
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.strip_suffix('s').unwrap_or(text).parse().ok();
    let time = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.ok_or("expected a number of seconds, such as 10 or 0.5")
}

/// Bytes, or powers of 1024 of them: `200M`, `1.5GB`, `64 KiB`.
pub fn size(text: &str) -> Result<u64, &'static str> {
    let text = text.to_ascii_lowercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = unit.strip_suffix("ib").or(unit.strip_suffix('b')).unwrap_or(unit);
    match (number.trim().parse::<f64>(), ["", "k", "m", "g", "t"].iter().position(|&u| u == unit)) {
        (Ok(number), Some(power)) if number > 0.0 => {
            Ok((number * (1_u64 << (10 * power)) as f64) as u64)
        }
        _ => Err("expected a size, such as 500M or 4G"),
    }
}

#[cfg(test)]
mod tests {
    use super::size;

    #[test]
    fn sizes_are_read_as_people_write_them() {
        assert_eq!(size("4096"), Ok(4096));
        assert_eq!(size("200M"), Ok(200 << 20));
        assert_eq!(size("1.5gb"), Ok(3 << 29));
        assert_eq!(size("64 KiB"), Ok(64 << 10));
        for wrong in ["", "M", "-1G", "0", "1e3", "nan", "3 bags"] {
            assert!(size(wrong).is_err(), "{wrong}");
        }
    }
}
