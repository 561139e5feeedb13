//! Reads the terminal on a thread of its own, so that Ctrl-C is seen during a long move too.

use std::ops::ControlFlow;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use std::{io, thread};

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers};
use puzzle_run::Progress;

/// How long the keys that were typed before Ctrl-C have to take effect.
const PATIENCE: Duration = Duration::from_millis(250);

pub struct Keyboard {
    events: Receiver<io::Result<Event>>,
    interrupted_at: Arc<OnceLock<Instant>>,
}

impl Keyboard {
    pub fn start() -> io::Result<Self> {
        let (sender, events) = mpsc::channel();
        let interrupted_at = Arc::new(OnceLock::new());
        let pressed = interrupted_at.clone();
        // The first poll starts to listen for changes of size, which must be before the first drawing.
        event::poll(Duration::ZERO)?;
        thread::Builder::new().spawn(move || {
            loop {
                let event = event::read();
                if matches!(event, Ok(Event::Key(key)) if is_ctrl_c(key)) {
                    pressed.get_or_init(Instant::now);
                }
                let has_failed = event.is_err();
                if sender.send(event).is_err() || has_failed {
                    break;
                }
            }
        })?;
        Ok(Self { events, interrupted_at })
    }

    /// The next event, if one comes in time.
    pub fn next(&self, wait: Duration) -> io::Result<Option<Event>> {
        self.events.recv_timeout(wait).ok().transpose()
    }

    /// Breaks off work that keeps the game from coming to a Ctrl-C.
    pub fn observer(&self) -> impl Fn(&Progress) -> ControlFlow<()> + use<> {
        let pressed = self.interrupted_at.clone();
        move |_| match pressed.get() {
            Some(at) if at.elapsed() > PATIENCE => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        }
    }
}

pub fn is_ctrl_c(key: KeyEvent) -> bool {
    key.code == KeyCode::Char('c') && key.modifiers.contains(KeyModifiers::CONTROL)
}
