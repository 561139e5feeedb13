//! Takes over the terminal, and gives it back however the game ends.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crossterm::terminal::{self, Clear, ClearType};
use crossterm::{cursor, execute, queue, style};

/// The whole screen, with keys arriving one by one, for as long as it lives.
pub struct Terminal {
    is_signalled: Arc<AtomicBool>,
}

impl Terminal {
    pub fn open() -> io::Result<Self> {
        // A panic's message would be lost with the alternate screen if it came first.
        let report_panic = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report_panic(panic);
        }));
        let is_signalled = Arc::<AtomicBool>::default();
        #[cfg(unix)]
        for signal in [
            signal_hook::consts::SIGTERM,
            signal_hook::consts::SIGHUP,
            signal_hook::consts::SIGQUIT,
        ] {
            signal_hook::flag::register(signal, is_signalled.clone())?;
        }
        terminal::enable_raw_mode()?;
        let terminal = Self { is_signalled };
        execute!(
            io::stdout(),
            terminal::EnterAlternateScreen,
            terminal::DisableLineWrap,
            cursor::Hide
        )?;
        Ok(terminal)
    }

    /// Whether a signal has asked the program to end.
    pub fn is_signalled(&self) -> bool {
        self.is_signalled.load(Ordering::Relaxed) || crate::cli::interrupt::requested()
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

fn restore() {
    // Nothing more can be done about a terminal that has gone away.
    let _ = execute!(
        io::stdout(),
        cursor::Show,
        terminal::EnableLineWrap,
        terminal::LeaveAlternateScreen
    );
    let _ = terminal::disable_raw_mode();
}
