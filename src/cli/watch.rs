//! `--watch`: does the work again each time one of its files is saved.
//!
//! Files are polled by path. That also sees an editor that saves by renaming a new file over the
//! old one, and works on network and container mounts, which send no events.

use std::io;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, SystemTime};

use crossterm::cursor::MoveTo;
use crossterm::terminal::{Clear, ClearType};
use puzzle_run::printable;

use super::exit::{Exit, Failure};
use super::render::ink::FAINT;
use super::{console, interrupt};

const INTERVAL: Duration = Duration::from_millis(100);

/// What changes when a file is saved, or none while it is missing.
type Stamp = Option<(Option<SystemTime>, Option<SystemTime>, u64)>;

/// Runs until Ctrl-C. A save during the work cancels it.
pub fn run(paths: &[&Path], work: impl Fn() -> Result<Exit, Failure>) -> Result<Exit, Failure> {
    if let Some(path) = paths.iter().find(|path| !path.is_file()) {
        return Err(Failure::with_help(
            format!("`--watch` needs a file, and `{}` is not one", path.display()),
            "`puzzle-run new NAME --from BUILTIN` makes a file of a built-in puzzle",
        ));
    }
    let names: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
    let waiting = format!("Watching {}; Ctrl-C stops.", printable(&names.join(" and ")));
    while !interrupt::by_user() {
        if console::is_live(&io::stdout()) {
            console::print(&format!("{}{}", Clear(ClearType::All), MoveTo(0, 0)));
        }
        let seen = stamps(paths);
        work_until_saved(paths, &seen, &work);
        console::message(&format!("\n{}\n", console::message_ink().paint(FAINT, &waiting)));
        wait_for_save(paths, &seen);
    }
    Ok(Exit::Interrupted)
}

fn work_until_saved(paths: &[&Path], seen: &[Stamp], work: impl Fn() -> Result<Exit, Failure>) {
    thread::scope(|scope| {
        let (_working, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            while ended.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                if stamps(paths) != seen {
                    return interrupt::set_cancelled(true);
                }
            }
        });
        work().unwrap_or_else(Failure::report);
    });
    interrupt::set_cancelled(false);
}

/// A save may take several steps, so it is over once the files are all there and at rest.
fn wait_for_save(paths: &[&Path], seen: &[Stamp]) {
    let mut before = stamps(paths);
    while !interrupt::by_user() {
        thread::sleep(INTERVAL);
        let now = stamps(paths);
        if now != seen && now == before && now.iter().all(Option::is_some) {
            return;
        }
        before = now;
    }
}

fn stamps(paths: &[&Path]) -> Vec<Stamp> {
    let stamp = |file: std::fs::Metadata| (file.modified().ok(), file.created().ok(), file.len());
    paths.iter().map(|path| path.metadata().ok().map(stamp)).collect()
}
