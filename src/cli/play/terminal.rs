//! Takes over the terminal, and gives it back however the game ends.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use crossterm::terminal::{self, Clear, ClearType};
use crossterm::{cursor, execute, queue, style};
#[cfg(unix)]
use signal_hook::consts::{SIGHUP, SIGQUIT, SIGTERM};

use crate::cli::exit::Exit;
use crate::cli::interrupt;

const GUARD_TICK: Duration = Duration::from_millis(50);

/// The whole screen, with keys arriving one by one, for as long as it lives.
pub struct Terminal(());

impl Terminal {
    pub fn open() -> io::Result<Self> {
        // A panic's message would be lost with the alternate screen if it came first.
        let report_panic = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report_panic(panic);
        }));
        stand_guard()?;
        terminal::enable_raw_mode()?;
        let terminal = Self(());
        execute!(
            io::stdout(),
            terminal::EnterAlternateScreen,
            terminal::DisableLineWrap,
            cursor::Hide
        )?;
        Ok(terminal)
    }

    /// The columns and rows. A terminal that does not know its size is taken to be a usual one.
    pub fn size(&self) -> (usize, usize) {
        let known = terminal::size().ok().filter(|&(cols, rows)| cols > 0 && rows > 0);
        known.map_or((80, 24), |(cols, rows)| (cols.into(), rows.into()))
    }

    pub fn show(&mut self, lines: &[String]) -> io::Result<()> {
        let mut screen = Vec::new();
        for (row, line) in
            (0..self.size().1).map(|row| (row as u16, lines.get(row).map_or("", String::as_str)))
        {
            queue!(
                screen,
                cursor::MoveTo(0, row),
                Clear(ClearType::CurrentLine),
                style::Print(line)
            )?;
        }
        let mut out = io::stdout().lock();
        out.write_all(&screen)?;
        out.flush()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        restore();
    }
}

/// Ends the program on a signal, or when the terminal is closed. That takes a thread, since the
/// game may be busy with a long move, and crossterm reads for ever from a terminal that is gone.
fn stand_guard() -> io::Result<()> {
    let is_signalled = Arc::<AtomicBool>::default();
    #[cfg(unix)]
    for signal in [SIGTERM, SIGHUP, SIGQUIT] {
        signal_hook::flag::register(signal, is_signalled.clone())?;
    }
    let guard = thread::Builder::new().spawn(move || {
        while io::stdout().is_terminal()
            && !is_signalled.load(Ordering::Relaxed)
            && !interrupt::requested()
        {
            thread::sleep(GUARD_TICK);
        }
        // The lock keeps the game from drawing on the restored screen.
        let _screen = io::stdout().lock();
        restore();
        Exit::Interrupted.now()
    });
    guard.map(drop)
}

fn restore() {
    if !terminal::is_raw_mode_enabled().unwrap_or(true) {
        return;
    }
    // Nothing more can be done about a terminal that has gone away.
    let _ = execute!(
        io::stdout(),
        cursor::Show,
        terminal::EnableLineWrap,
        terminal::LeaveAlternateScreen
    );
    let _ = terminal::disable_raw_mode();
}
