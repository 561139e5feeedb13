//! `--watch`: does the work again each time one of its files is saved.
//!
//! Files are polled by path. That also sees an editor that saves by renaming a new file over the
//! old one, and works on network and container mounts, which send no events.

use std::io;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use crossterm::cursor::MoveTo;
use crossterm::terminal::{Clear, ClearType};
use notify::{Config, Event, PollWatcher, RecursiveMode, Watcher};
use puzzle_run::workbench::render::ink::FAINT;
use puzzle_run::{Puzzle, printable};

use super::exit::{Exit, Failure};
use super::{console, interrupt, load};

const INTERVAL: Duration = Duration::from_millis(50);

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
        let _watcher = on_change(paths, interrupt::cancel)?;
        if console::is_live(&io::stdout()) {
            console::print(&format!("{}{}", Clear(ClearType::All), MoveTo(0, 0)));
        }
        work().unwrap_or_else(Failure::report);
        console::message(&format!("\n{}\n", console::message_ink().paint(FAINT, &waiting)));
        wait_for_save(paths);
    }
    Ok(Exit::Interrupted)
}

/// For as long as the watcher lives, any change to one of the files is told to `notice`. The first
/// is a spec, and the files that it now uses count too.
pub fn on_change(
    paths: &[&Path],
    notice: impl Fn() + Send + 'static,
) -> Result<PollWatcher, Failure> {
    let on_event = move |event: notify::Result<Event>| _ = event.map(|_| notice());
    let watcher = PollWatcher::new(on_event, Config::default().with_poll_interval(INTERVAL))
        .and_then(|mut watcher| {
            let used = paths.first().map(|spec| used_files(spec)).unwrap_or_default();
            let mut all = paths
                .iter()
                .copied()
                .chain(used.iter().map(PathBuf::as_path))
                .filter(|it| it.is_file());
            all.try_for_each(|path| watcher.watch(path, RecursiveMode::NonRecursive))?;
            Ok(watcher)
        });
    watcher.map_err(|error| Failure::new(format!("cannot watch: {error}")))
}

fn used_files(spec: &Path) -> Vec<PathBuf> {
    let mut used = Vec::new();
    let read = |path: &Path| load::read_used(path).inspect(|_| used.push(path.to_owned()));
    // Whoever loads the spec reports what is wrong with it.
    let _ =
        load::read_used(spec).map(|bytes| Puzzle::parse_with(&spec.to_string_lossy(), bytes, read));
    used
}

/// A save may take several steps, so it is over once the files are all there and at rest.
fn wait_for_save(paths: &[&Path]) {
    while !interrupt::requested() {
        thread::sleep(INTERVAL);
    }
    while !interrupt::by_user() && (interrupt::resume() || !paths.iter().all(|it| it.exists())) {
        thread::sleep(2 * INTERVAL);
    }
}
