//! `puzzle-run play`: plays the levels in the terminal.

mod adviser;
mod keyboard;
mod screen;
mod terminal;

use std::io;
use std::time::Duration;

use clap::Args;
use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use puzzle_run::workbench::grid::{DOWN, LEFT, RIGHT, UP};
use puzzle_run::workbench::play::{Game, Key};
use puzzle_run::workbench::render::board::{Painter, afford_drawing};
use puzzle_run::workbench::render::words::level_name;
use puzzle_run::{Level, Limits, Position, Puzzle, join_path, printable};

use super::args::{EngineArgs, LevelArgs, LimitArgs, SpecArgs};
use super::console;
use super::exit::{Exit, Failure};
use super::load::{self, Format};
use adviser::Adviser;
use keyboard::{Keyboard, is_ctrl_c};
use screen::Screen;
use terminal::Terminal;

/// How often the search is looked at while no key comes.
const TICK: Duration = Duration::from_millis(30);

#[derive(Args)]
pub struct PlayArgs {
    #[command(flatten)]
    spec: SpecArgs,
    #[command(flatten)]
    levels: LevelArgs,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

enum Action {
    Pick(Key),
    Hint,
    Undo,
    Restart,
    Leave(Leave),
}

/// How the play of one level ends.
enum Leave {
    Next,
    Previous,
    /// The player goes on from a win.
    Onwards,
    Quit(Exit),
}

pub fn run(args: &PlayArgs) -> Result<Exit, Failure> {
    let puzzle = load::puzzle(&args.spec)?;
    let levels: Vec<_> =
        load::levels(&puzzle, &args.levels, Format::LevelFile)?.collect::<Result<_, _>>()?;
    let has_keys = io::IsTerminal::is_terminal(&io::stdin()) || args.levels.file.is_some();
    if !has_keys || !console::is_live(&io::stdout()) {
        return Err(Failure::with_help(
            "`play` needs a terminal",
            "`replay` plays a path without one",
        ));
    }
    let ink = console::result_ink();
    let options = args.engine.options(&args.limits);
    // The limit on time is for the adviser's searches, not for the player.
    let mut limits = options.limits;
    limits.time = None;
    let mut table = Table {
        puzzle: &puzzle,
        adviser: &Adviser::start(&puzzle, options).map_err(cannot_play)?,
        screen: Screen { painter: Painter::new(&puzzle, ink), ink },
        terminal: Terminal::open().map_err(cannot_play)?,
        keyboard: Keyboard::start().map_err(cannot_play)?,
        limits,
        wins: Vec::new(),
    };
    let exit = table.play_all(&levels);
    // The terminal is given back first, so that what is printed stays on it.
    drop(table.terminal);
    console::print(&table.wins.concat());
    exit
}

/// What lasts from level to level.
struct Table<'a> {
    puzzle: &'a Puzzle,
    adviser: &'a Adviser,
    screen: Screen,
    terminal: Terminal,
    keyboard: Keyboard,
    limits: Limits,
    /// A record of each win, to be printed at the end.
    wins: Vec<String>,
}

impl Table<'_> {
    fn play_all(&mut self, levels: &[Level]) -> Result<Exit, Failure> {
        let mut at = 0;
        while let Some(level) = levels.get(at) {
            let title = self.puzzle.title().map(|title| format!("{title} · ")).unwrap_or_default();
            let heading = format!("{title}{} ({} of {})", level_name(level), at + 1, levels.len());
            at = match self.play(level, &heading)? {
                Leave::Next => (at + 1) % levels.len(),
                Leave::Previous => (at + levels.len() - 1) % levels.len(),
                Leave::Onwards => at + 1,
                Leave::Quit(exit) => return Ok(exit),
            };
        }
        Ok(Exit::Success)
    }

    fn play(&mut self, level: &Level, heading: &str) -> Result<Leave, Failure> {
        let fault = |error| Failure::fault(self.puzzle, level, &error);
        let start =
            Position::start_within(self.puzzle, level, self.limits, self.keyboard.observer())
                .map_err(fault)?;
        afford_drawing(&start, self.limits).map_err(fault)?;
        let mut game = Game::new(start).map_err(fault)?;
        let mut is_stale = true;
        loop {
            if let Some(position) = game.take_question() {
                self.adviser.ask(position);
            }
            is_stale |= self.adviser.answer().map(|advice| game.hear(advice)).is_some();
            if std::mem::take(&mut is_stale) {
                self.terminal
                    .show(&self.screen.lines(heading, &game, self.terminal.size()))
                    .map_err(cannot_play)?;
            }
            let Some(event) = self.keyboard.next(TICK).map_err(cannot_play)? else { continue };
            is_stale = true;
            let Event::Key(key) = event else { continue };
            let was_won = game.is_won();
            let done = match action(key) {
                Some(Action::Pick(Key::Enter)) if was_won => return Ok(Leave::Onwards),
                Some(Action::Pick(key)) => game.press(key),
                Some(Action::Hint) => {
                    game.hint();
                    Ok(())
                }
                Some(Action::Undo) => game.rewind(game.moves().saturating_sub(1)),
                Some(Action::Restart) => game.rewind(0),
                Some(Action::Leave(leave)) => return Ok(leave),
                None => Ok(()),
            };
            done.map_err(fault)?;
            if game.is_won() && !was_won {
                let length = game.length();
                let path = join_path(&game.position().path());
                self.wins.push(format!(
                    "Won {}: {length}\n  {}\n",
                    level_name(level),
                    printable(&path)
                ));
            }
        }
    }
}

fn action(key: KeyEvent) -> Option<Action> {
    let with_control = key.modifiers.contains(KeyModifiers::CONTROL);
    Some(match key.code {
        _ if key.is_release() => return None,
        _ if is_ctrl_c(key) => Action::Leave(Leave::Quit(Exit::Interrupted)),
        KeyCode::Char('d') if with_control => Action::Leave(Leave::Quit(Exit::Success)),
        // A line feed arrives as Ctrl-J.
        KeyCode::Char('j') if with_control => Action::Pick(Key::Enter),
        _ if with_control => return None,
        KeyCode::Up => Action::Pick(Key::Arrow(UP)),
        KeyCode::Down => Action::Pick(Key::Arrow(DOWN)),
        KeyCode::Left => Action::Pick(Key::Arrow(LEFT)),
        KeyCode::Right => Action::Pick(Key::Arrow(RIGHT)),
        KeyCode::Enter | KeyCode::Char(' ') => Action::Pick(Key::Enter),
        KeyCode::Tab => Action::Pick(Key::Cycle(true)),
        KeyCode::BackTab => Action::Pick(Key::Cycle(false)),
        KeyCode::Esc => Action::Pick(Key::Cancel),
        KeyCode::Char('m') => Action::Pick(Key::AllMoves),
        KeyCode::Char(digit @ '1'..='9') => Action::Pick(Key::Entry(digit as usize - '1' as usize)),
        KeyCode::Char('h' | '?') => Action::Hint,
        KeyCode::Char('u' | 'z') | KeyCode::Backspace => Action::Undo,
        KeyCode::Char('r') => Action::Restart,
        KeyCode::Char('n') => Action::Leave(Leave::Next),
        KeyCode::Char('p') => Action::Leave(Leave::Previous),
        KeyCode::Char('q') => Action::Leave(Leave::Quit(Exit::Success)),
        _ => return None,
    })
}

fn cannot_play(error: io::Error) -> Failure {
    Failure::new(format!("cannot play here: {error}"))
}
