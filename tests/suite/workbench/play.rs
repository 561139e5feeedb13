//! Plays through a real pseudo-terminal, and reads the screen as a terminal would show it.

use std::io::{Read, Write};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use super::{WALK, run, words};
use crate::support::{self, Folder, section};

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
/// That of a new `vt100::Parser`.
const SIZE: PtySize = PtySize { rows: 24, cols: 80, pixel_width: 0, pixel_height: 0 };
const KEYS: [(&str, &str); 7] = [
    ("Up", "\x1b[A"),
    ("Down", "\x1b[B"),
    ("Right", "\x1b[C"),
    ("Left", "\x1b[D"),
    ("Enter", "\r"),
    ("Tab", "\t"),
    ("Ctrl-C", "\x03"),
];

fn command(line: &str) -> CommandBuilder {
    let mut command = CommandBuilder::new(env!("CARGO_BIN_EXE_puzzle-run"));
    command.args(words(&format!("play {line}")));
    command.env("TERM", "xterm");
    command.env("NO_COLOR", "1");
    command
}

struct Player {
    child: Box<dyn Child + Send + Sync>,
    terminal: Box<dyn MasterPty + Send>,
    /// The terminal's modes before the game.
    modes: String,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    display: vt100::Parser,
    transcript: String,
    folder: Folder,
}

impl Player {
    fn start(line: &str) -> Self {
        Self::with_spec("", line)
    }

    fn with_spec(spec: &str, line: &str) -> Self {
        let mut player = Self::launch(spec, line);
        player.await_text("q: quit");
        player.record(&format!("puzzle-run play {}", line.replace('~', " ")));
        player
    }

    fn launch(spec: &str, line: &str) -> Self {
        let folder = Folder::new().with("spec.puzzle", spec);
        let pair = native_pty_system().openpty(SIZE).unwrap();
        let modes = format!("{:?}", pair.master.get_termios());
        let mut command = command(line);
        command.cwd(folder.path(""));
        let child = pair.slave.spawn_command(command).unwrap();
        let (mut reader, (sender, output)) =
            (pair.master.try_clone_reader().unwrap(), mpsc::channel());
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = reader.read(&mut buffer) {
                let _ = sender.send(buffer[..length].to_vec());
            }
        });
        let (keyboard, display) = (pair.master.take_writer().unwrap(), vt100::Parser::default());
        let transcript = if spec.is_empty() { String::new() } else { section("spec.puzzle", spec) };
        Self { child, terminal: pair.master, modes, keyboard, output, display, transcript, folder }
    }

    /// Presses keys, and waits until the screen shows some text.
    fn press(&mut self, keys: &str, expected: &str) -> &mut Self {
        self.send(keys);
        self.await_text(expected);
        self.record(keys);
        self
    }

    /// Saves the spec as an editor does, and waits until the screen shows some text.
    fn save(&mut self, spec: &str, expected: &str) -> &mut Self {
        std::fs::write(self.folder.path("draft"), spec).unwrap();
        std::fs::rename(self.folder.path("draft"), self.folder.path("spec.puzzle")).unwrap();
        self.await_text(expected);
        self.transcript += &section("spec.puzzle", spec);
        self.record("saved");
        self
    }

    fn send(&mut self, keys: &str) {
        for key in keys.split(' ') {
            let bytes = KEYS.iter().find(|(name, _)| *name == key).map_or(key, |(_, bytes)| bytes);
            self.keyboard.write_all(bytes.as_bytes()).unwrap();
        }
    }

    /// A screen is whole once the cursor has come to its last line.
    fn await_text(&mut self, expected: &str) {
        let is_shown = |screen: &vt100::Screen| {
            screen.cursor_position().0 + 1 == SIZE.rows && screen.contents().contains(expected)
        };
        while !is_shown(self.display.screen()) {
            match self.output.recv_timeout(PATIENCE) {
                Ok(bytes) => self.display.process(&bytes),
                Err(_) => {
                    panic!("no `{expected}` on this screen:\n{}", self.display.screen().contents())
                }
            }
        }
    }

    fn record(&mut self, heading: &str) {
        let rows = self.display.screen().rows(0, SIZE.cols);
        self.transcript += &section(
            heading,
            &rows.map(|row| row.trim_end().to_owned() + "\n").collect::<String>(),
        );
    }

    /// Waits for the end, checks that the terminal is as it was, and gives the exit code.
    fn end(&mut self) -> u32 {
        while let Ok(bytes) = self.output.recv_timeout(PATIENCE) {
            self.display.process(&bytes);
        }
        let screen = self.display.screen();
        assert!(!screen.alternate_screen() && !screen.hide_cursor(), "{}", screen.contents());
        assert_eq!(format!("{:?}", self.terminal.get_termios()), self.modes);
        self.record("afterwards");
        let status = self.child.wait().unwrap();
        // As a shell reports it.
        if status.signal().is_some_and(|name| name.starts_with("Interrupt")) {
            130
        } else {
            status.exit_code()
        }
    }

    #[track_caller]
    fn quit(&mut self, name: &str) {
        self.send("q");
        assert_eq!(self.end(), 0);
        support::snapshot("workbench", name, &self.transcript);
    }
}

#[test]
fn arrows_undo_restart_hints_and_the_next_level() {
    Player::start("marble-escape")
        .press("Down", "can no longer be won")
        .press("u h", "Hint: R")
        .press("Enter", "1 move")
        .press("r Right Down Left", "the best there is")
        .press("Enter", "(2 of")
        .press("n", "cannot be won")
        .quit("play");
}

#[test]
fn a_piece_and_a_distance_are_picked_on_the_board() {
    Player::start("rush-hour --level 2")
        .press("Tab Tab Left", "[1 drive(C,left,1)]")
        .press("Left", "[2 drive(C,left,2)]")
        .press("Enter Tab Down Down Enter", "2 moves")
        .press("Tab Tab Right Right Right Enter", "the best there is")
        .quit("play_pieces");
}

#[test]
fn two_cells_are_picked_with_the_cursor() {
    let spec = format!(
        "{WALK}move hop(a in cells, b in cells where a != b) {{ require hero on a; put hero at b }}\nlevel \"\"\"\n.S.\n...\n\"\"\""
    );
    Player::with_spec(&spec, "spec.puzzle")
        .press("Right Enter", "[1 hop(0:1,0:0)]")
        .press("Down Right Right", "[5 hop(0:1,1:2)]")
        .press("Enter", "the best there is")
        .quit("play_cells");
}

#[test]
fn letters_are_the_slanted_arrows_of_hexagons() {
    let spec = "board hex\ntile floor '.'\ntile gap ' ' solid\npiece bee 'B'\n\
        move fly(d in directions) { step bee d }\nwin when bee on last(cells)\n\
        level \"\"\"\nB . .\n . . .\n\"\"\"";
    Player::with_spec(spec, "spec.puzzle")
        .press("d e", "2 moves")
        .press("r Right Right d", "the best there is")
        .quit("play_hexagons");
}

#[test]
fn a_puzzle_with_no_board_is_played_from_a_list() {
    Player::start("water-jugs --level 1")
        .press("Down Down", "[2 fill(B)]")
        .press("Enter 6 3 6 2 6", "the best there is")
        .quit("play_no_board");
}

#[test]
fn a_refusal_names_its_line_and_a_loss_can_be_undone() {
    Player::start("theseus --level Lure~him~away")
        .press("Right", "not legal")
        .press("1", "Lost")
        .press("u m", "[1 ")
        .quit("play_thin_walls");
}

#[test]
fn a_board_larger_than_the_screen_follows_the_piece() {
    let spec =
        "tile floor '.'\npiece hero 'S' at cell(0, 0)\nmove go(d in orthogonal) { slide hero d }
        win when hero on last(cells)\nlevel (rows = 100, cols = 200)";
    let mut player = Player::with_spec(spec, "spec.puzzle");
    player.press("Down Right", "the best there is").await_text("...S");
    player.send("q");
    assert_eq!(player.end(), 0);
}

#[test]
fn the_terminal_is_restored_however_the_game_ends() {
    let mut player = Player::start("guards");
    player.send("Ctrl-C");
    assert_eq!(player.end(), 130);

    let slow = "move m(i in 0..9999) { repeat 4000000 { n = (n + i) % 7 } }";
    let spec = format!("{WALK}var n in 0..6 = 0\n{slow}\nlevel \"\"\"\nS.\n\"\"\"");
    let mut player = Player::launch(&spec, "spec.puzzle");
    while !player.display.screen().alternate_screen() {
        player.display.process(&player.output.recv_timeout(PATIENCE).unwrap());
    }
    player.send("m Ctrl-C");
    assert_eq!(player.end(), 130);

    for signal in ["-INT", "-TERM", "-HUP"] {
        let mut player = Player::start("guards");
        let kill = format!("kill {signal} {}", player.child.process_id().unwrap());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert_eq!(player.end(), 130, "{signal}");
    }

    let spec = format!("{WALK}var n in 0..0 = 0\nmove add {{ n += 1 }}\nlevel \"\"\"\nS.\n\"\"\"");
    let mut player = Player::with_spec(&spec, "spec.puzzle");
    player.send("1");
    assert_eq!(player.end(), 2);
    assert!(player.display.screen().contents().contains("spec.puzzle:5:"));
}

#[test]
fn it_ends_when_the_terminal_is_closed() {
    let pair = native_pty_system().openpty(SIZE).unwrap();
    let mut child = pair.slave.spawn_command(command("guards")).unwrap();
    let mut screen = pair.master.try_clone_reader().unwrap();
    screen.read_exact(&mut [0; 100]).unwrap();
    drop((screen, pair));
    let (sender, ended) = mpsc::channel();
    let mut killer = child.clone_killer();
    std::thread::spawn(move || sender.send(child.wait().is_ok()));
    assert_eq!(ended.recv_timeout(PATIENCE).inspect_err(|_| _ = killer.kill()), Ok(true));
}

#[test]
fn it_needs_a_terminal() {
    assert!(run("play guards").expect_code(2).stderr.contains("needs a terminal"));
}

#[test]
fn a_saved_spec_is_reloaded_and_the_moves_are_played_again() {
    let spec = |body: &str| {
        format!("{WALK}move go(d in orthogonal) {{ {body} }}\nlevel \"\"\"\nS......\n\"\"\"")
    };
    Player::with_spec(&spec("step hero d"), "spec.puzzle")
        .press("Right Right", "2 moves")
        .save(&spec("step heor d"), "Not reloaded")
        .save(&spec("step hero d; require hero.col < 2"), "up to move 2")
        .save(&spec("step hero 2 * d"), "....S..")
        .press("Right", "the best there is")
        .quit("play_reload");
}
