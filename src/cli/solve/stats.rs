//! `--stats`.

use std::time::Duration;

use puzzle_run::workbench::render::ink::FAINT;
use puzzle_run::workbench::render::words::{bytes, count, rate, time};
use puzzle_run::{Backend, Report, printable};

use crate::cli::console;

/// The work on one level, or on all the cases of a judge's input.
#[derive(Default)]
pub struct Totals {
    states: u64,
    /// The most that any one search held.
    bytes: u64,
    compile_time: Duration,
    search_time: Duration,
    native: u64,
    interpreted: u64,
    /// What the last level that looked for bounds derived, and how many did.
    guidance: Option<String>,
    guided: u64,
}

impl Totals {
    pub fn add(&mut self, Report { stats, guidance, .. }: &Report) {
        if guidance.is_some() {
            (self.guidance, self.guided) = (guidance.clone(), self.guided + 1);
        }
        self.states += stats.states;
        self.bytes = self.bytes.max(stats.bytes);
        self.compile_time += stats.compile_time;
        self.search_time += stats.search_time;
        match stats.backend {
            Backend::Native => self.native += 1,
            _ => self.interpreted += 1,
        }
    }

    pub fn print(&self, subject: &str) {
        let backend = match (self.native, self.interpreted) {
            (0, _) => "interpreter".to_owned(),
            (_, 0) => "native".to_owned(),
            (_, cases) => format!("native (interpreter for {})", count(cases, "case")),
        };
        let line = format!(
            "{subject}: {}, {} states/s, memory {}, compile {}, search {}, back end {backend}",
            count(self.states, "state"),
            rate(self.states, self.search_time),
            bytes(self.bytes),
            time(self.compile_time),
            time(self.search_time),
        );
        let which = if self.guided > 1 {
            format!(" of the last of {}", count(self.guided, "large case"))
        } else {
            String::new()
        };
        let guidance =
            self.guidance.as_ref().map(|words| format!("bounds{which}: {}", printable(words)));
        for line in [line].into_iter().chain(guidance) {
            console::message(&format!("  {}\n", console::message_ink().paint(FAINT, line)));
        }
    }
}
