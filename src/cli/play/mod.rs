//! `puzzle-run play`: plays the levels in the terminal.

mod adviser;
mod keyboard;
mod saves;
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
use puzzle_run::{Error, Level, Limits, Options, Position, Puzzle, Severity, join_path, printable};

use super::args::{EngineArgs, LevelArgs, LimitArgs, SpecArgs};
use super::console;
use super::exit::{Exit, Failure};
use super::load::{self, Format};
use adviser::Adviser;
use keyboard::{Keyboard, is_ctrl_c};
use saves::Saves;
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
    let saves = Saves::watch(args)?;
    let puzzle = load::puzzle(&args.spec)?;
    let levels = args.read_levels(&puzzle)?;
    let has_keys = io::IsTerminal::is_terminal(&io::stdin()) || args.levels.file.is_some();
    if !has_keys || !console::is_live(&io::stdout()) {
        return Err(Failure::with_help(
            "`play` needs a terminal",
            "`replay` plays a path without one",
        ));
    }
    let options = args.engine.options(&args.limits);
    // The limit on time is for the adviser's searches, not for the player.
    let mut limits = options.limits;
    limits.time = None;
    let mut table = Table {
        args,
        set: Set::new(puzzle, levels, options)?,
        at: 0,
        saves,
        terminal: Terminal::open().map_err(cannot_play)?,
        keyboard: Keyboard::start().map_err(cannot_play)?,
        options,
        limits,
        wins: Vec::new(),
    };
    let exit = table.play_all();
    // The terminal is given back first, so that what is printed stays on it.
    drop(table.terminal);
    console::print(&table.wins.concat());
    exit
}

impl PlayArgs {
    fn read_levels(&self, puzzle: &Puzzle) -> Result<Vec<Level>, Failure> {
        load::levels(puzzle, &self.levels, Format::LevelFile)?.collect()
    }
}

/// What a save replaces.
struct Set {
    puzzle: Puzzle,
    levels: Vec<Level>,
    adviser: Adviser,
    screen: Screen,
}

impl Set {
    fn new(puzzle: Puzzle, levels: Vec<Level>, options: Options) -> Result<Self, Failure> {
        let (adviser, ink) =
            (Adviser::start(&puzzle, options).map_err(cannot_play)?, console::result_ink());
        Ok(Self {
            screen: Screen { painter: Painter::new(&puzzle, ink), ink },
            puzzle,
            levels,
            adviser,
        })
    }
}

/// What lasts from level to level.
struct Table<'a> {
    args: &'a PlayArgs,
    set: Set,
    /// The index of the level in play.
    at: usize,
    saves: Saves,
    terminal: Terminal,
    keyboard: Keyboard,
    options: Options,
    limits: Limits,
    /// A record of each win, to be printed at the end.
    wins: Vec<String>,
}

impl Table<'_> {
    fn play_all(&mut self) -> Result<Exit, Failure> {
        while self.at < self.set.levels.len() {
            let leave = self.play()?;
            let count = self.set.levels.len();
            self.at = match leave {
                Leave::Next => (self.at + 1) % count,
                Leave::Previous => (self.at + count - 1) % count,
                Leave::Onwards => self.at + 1,
                Leave::Quit(exit) => return Ok(exit),
            };
        }
        Ok(Exit::Success)
    }

    fn play(&mut self) -> Result<Leave, Failure> {
        let start = self.start(&self.set.puzzle, self.level());
        let mut game = start.and_then(Game::new).map_err(|error| self.fault(&error))?;
        let mut is_stale = true;
        loop {
            if self.saves.take() {
                // The spec may now use other files.
                self.saves = Saves::watch(self.args)?;
                self.reload(&mut game).unwrap_or_else(|failure| game.stay(&one_line(failure)));
                is_stale = true;
            }
            if let Some(position) = game.take_question() {
                self.set.adviser.ask(position);
            }
            is_stale |= self.set.adviser.answer().map(|advice| game.hear(advice)).is_some();
            if std::mem::take(&mut is_stale) {
                let lines = self.set.screen.lines(&self.heading(), &game, self.terminal.size());
                self.terminal.show(&lines).map_err(cannot_play)?;
            }
            let Some(event) = self.keyboard.next(TICK).map_err(cannot_play)? else { continue };
            is_stale = true;
            let Event::Key(key) = event else { continue };
            let was_won = game.is_won();
            let done = match action(key, game.keys()) {
                Some(Action::Pick(Key::Enter)) if was_won => return Ok(Leave::Onwards),
                Some(Action::Pick(key)) => game.press(key).map(drop),
                Some(Action::Hint) => {
                    game.hint();
                    Ok(())
                }
                Some(Action::Undo) => game.rewind(game.moves().saturating_sub(1)),
                Some(Action::Restart) => game.rewind(0),
                Some(Action::Leave(leave)) => return Ok(leave),
                None => Ok(()),
            };
            done.map_err(|error| self.fault(&error))?;
            if game.is_won() && !was_won {
                let (name, path) = (level_name(self.level()), join_path(&game.position().path()));
                self.wins.push(format!("Won {name}: {}\n  {}\n", game.length(), printable(&path)));
            }
        }
    }

    /// Goes on with the level of the same name, or else in the same place. A failure changes nothing.
    fn reload(&mut self, game: &mut Game) -> Result<(), Failure> {
        let puzzle = load::with_params(load::spec(&self.args.spec.spec)?, &self.args.spec.params)?;
        let levels = self.args.read_levels(&puzzle)?;
        let nearest = (0..levels.len())
            .min_by_key(|&at| (levels[at].name() != self.level().name(), at.abs_diff(self.at)));
        let at = nearest.ok_or_else(|| Failure::new("there is no level to play"))?;
        let replayed = self.start(&puzzle, &levels[at]).and_then(|start| game.replayed_from(start));
        let replayed = replayed.map_err(|error| error.diagnostic().clone())?;
        (self.set, self.at, *game) = (Set::new(puzzle, levels, self.options)?, at, replayed);
        Ok(())
    }

    fn start(&self, puzzle: &Puzzle, level: &Level) -> Result<Position, Error> {
        let start = Position::start_within(puzzle, level, self.limits, self.keyboard.observer())?;
        afford_drawing(&start, self.limits).map(|()| start)
    }

    fn level(&self) -> &Level {
        &self.set.levels[self.at]
    }

    fn heading(&self) -> String {
        let title = self.set.puzzle.title().map(|title| format!("{title} · ")).unwrap_or_default();
        format!(
            "{title}{} ({} of {})",
            level_name(self.level()),
            self.at + 1,
            self.set.levels.len()
        )
    }

    fn fault(&self, error: &Error) -> Failure {
        Failure::fault(&self.set.puzzle, self.level(), error)
    }
}

fn one_line(failure: Failure) -> String {
    match failure {
        Failure::Plain(refusal) => refusal.message,
        Failure::Diagnostics(found) => found
            .iter()
            .find(|it| it.severity() == Severity::Error)
            .map(ToString::to_string)
            .unwrap_or_default(),
        _ => "`check` says why".into(),
    }
}

fn action(key: KeyEvent, own: &[(char, String)]) -> Option<Action> {
    let with_control = key.modifiers.contains(KeyModifiers::CONTROL);
    Some(match key.code {
        _ if key.is_release() => return None,
        _ if is_ctrl_c(key) => Action::Leave(Leave::Quit(Exit::Interrupted)),
        KeyCode::Char('d') if with_control => Action::Leave(Leave::Quit(Exit::Success)),
        // A line feed arrives as Ctrl-J.
        KeyCode::Char('j') if with_control => Action::Pick(Key::Enter),
        _ if with_control => return None,
        KeyCode::Char(key) if own.iter().any(|it| it.0 == key) => Action::Pick(Key::Own(key)),
        KeyCode::Up => Action::Pick(Key::Arrow(UP)),
        KeyCode::Down => Action::Pick(Key::Arrow(DOWN)),
        KeyCode::Left => Action::Pick(Key::Arrow(LEFT)),
        KeyCode::Right => Action::Pick(Key::Arrow(RIGHT)),
        KeyCode::Char('w') | KeyCode::Home => Action::Pick(Key::Arrow((-1, -1))),
        KeyCode::Char('e') | KeyCode::PageUp => Action::Pick(Key::Arrow((-1, 1))),
        KeyCode::Char('s') | KeyCode::End => Action::Pick(Key::Arrow((1, -1))),
        KeyCode::Char('d') | KeyCode::PageDown => Action::Pick(Key::Arrow((1, 1))),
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
