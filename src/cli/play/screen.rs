//! Lays a game out as the lines of a screen.

use anstyle::Style;
use puzzle_run::workbench::grid::{Cell, Grid};
use puzzle_run::workbench::play::{Game, Notice, Picker, Tone};
use puzzle_run::workbench::render::board::Painter;
use puzzle_run::workbench::render::ink::{BAD, CAUTION, FAINT, GOOD, Ink, NOTE, STRONG};
use puzzle_run::{Position, printable};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// The most lines that vars and fields take beside a board.
const MAX_VALUE_LINES: usize = 3;
/// The columns to the left of the board.
const MARGIN: usize = 2;

pub struct Screen {
    pub painter: Painter,
    pub ink: Ink,
}

impl Screen {
    pub fn lines(
        &self,
        heading: &str,
        game: &Game,
        (width, height): (usize, usize),
    ) -> Vec<String> {
        let (ink, picker, position) = (self.ink, &game.picker, game.position());
        let preview = picker.previewed().and_then(|offer| picker.offers()[offer].after());
        let shown = preview.unwrap_or(position);
        let mut progress = game.length();
        progress.extend(position.limit().map(|limit| format!(" · limit {limit}")));
        progress.extend(preview.map(|_| " · showing where the chosen move leads"));
        let mut lines = vec![ink.paint(STRONG, printable(heading)), ink.paint(FAINT, progress)];

        let values = shown
            .shown_values()
            .take(width * height)
            .map(|(name, value)| (format!("{name} = {value}"), Style::new()));
        let mut below = self.wrap(values, width);
        below.truncate(if shown.rows() > 0 { MAX_VALUE_LINES } else { height / 2 });
        below.push(String::new());
        below.push(game.notice().map_or(String::new(), |Notice { tone, text, keys }| {
            let style = match tone {
                Tone::Good => GOOD,
                Tone::Bad => BAD,
                Tone::Plain => CAUTION,
            };
            ink.paint(style, printable(&(text + keys)))
        }));
        below.extend(self.entries(picker, width));
        below.extend(self.wrap(keys(game).map(|key| (key, FAINT)), width));
        below.extend(
            self.painter.trouble().map(|it| ink.paint(CAUTION, printable(&it.to_string()))),
        );

        let room = (width, height.saturating_sub(lines.len() + below.len()).max(2));
        lines.extend(self.board(shown, &picker.marked(shown), room));
        lines.extend(below);
        lines
    }

    /// As much of the board as fits, around the marked cells. Arrows in the margins point at the
    /// first of them, which is all that shows it where there is no colour.
    fn board(
        &self,
        position: &Position,
        marked: &[Cell],
        (width, height): (usize, usize),
    ) -> Vec<String> {
        let mut cells = self.painter.cells(position);
        for &cell in marked {
            let cell = &mut cells[Grid::from(position).index(cell)];
            cell.style = cell.style.invert();
        }
        let drawing = self.painter.arrange(position, &cells);
        let pieces = position.pieces();
        let hero = pieces.iter().min_by_key(|piece| piece.ghost).map(|piece| piece.cells[0]);
        let (row, col) = marked.first().copied().or(hero).unwrap_or_default();
        let thin = usize::from(position.has_thin_walls());
        let pitch = drawing.width.saturating_sub(thin) / position.cols().max(1);
        let (x, y) =
            (col * pitch + (pitch + thin).saturating_sub(1 - thin) / 2, row * (1 + thin) + thin);
        let scroll = |focus: usize, room: usize, all: usize| {
            focus.saturating_sub(room / 2).min(all.saturating_sub(room))
        };
        let left = scroll(x, width.saturating_sub(MARGIN), drawing.width);
        let top = scroll(y, height - 1, drawing.lines.len());

        let pointer = |shown: bool, arrow| if shown && !marked.is_empty() { arrow } else { " " };
        let rows = drawing.lines.iter().enumerate().skip(top).take(height - 1);
        let rows = rows.map(|(at, line)| {
            format!(
                "{} {}",
                pointer(at == y, "▸"),
                columns(line, left, width.saturating_sub(MARGIN))
            )
        });
        std::iter::once(" ".repeat(MARGIN + x.saturating_sub(left)) + pointer(true, "▾"))
            .chain(rows)
            .collect()
    }

    /// The moves that number keys play.
    fn entries(&self, picker: &Picker, width: usize) -> Vec<String> {
        let (page, more) = picker.page();
        let entries = page.into_iter().zip(1..).map(|(offer, key)| {
            let label = picker.offers()[offer].label();
            match picker.previewed() == Some(offer) {
                true => (format!("[{key} {label}]"), NOTE.invert()),
                false => (format!(" {key} {label} "), NOTE),
            }
        });
        self.wrap(entries.chain((more > 0).then(|| (format!("and {more} more"), FAINT))), width)
    }

    /// Items side by side, in lines of at most `width`.
    fn wrap(&self, items: impl Iterator<Item = (String, Style)>, width: usize) -> Vec<String> {
        const GAP: &str = "  ";
        let (mut lines, mut used) = (Vec::<String>::new(), 0);
        for (text, style) in items {
            let text = printable(&text);
            let painted = self.ink.paint(style, self.painter.value_line(&text));
            used += GAP.len() + text.width();
            match lines.last_mut() {
                Some(line) if used <= width => line.extend([GAP, &painted]),
                _ => {
                    used = text.width();
                    lines.push(painted);
                }
            }
        }
        lines
    }
}

/// What the keys do just now.
fn keys(game: &Game) -> impl Iterator<Item = String> {
    let picker = &game.picker;
    let mut keys = match () {
        () if game.is_won() => vec!["Enter: go on"],
        () if picker.offers().is_empty() => vec![],
        () if picker.previewed().is_some() => vec!["arrows: choose", "Enter: play", "Esc: back"],
        () if picker.free_cursor().is_some() => vec!["arrows: point", "Enter: pick", "Tab: next"],
        () if picker.held().is_some() => vec!["arrows: move it", "Tab: next", "Esc: put down"],
        () if picker.has_subjects() => vec!["arrows: move", "Tab: pick"],
        () if picker.drives(None) => vec!["arrows: move"],
        () => vec!["arrows: choose"],
    };
    keys.extend(game.position().has_hexagons().then_some("w e s d: slanted arrows"));
    let own = game.keys().iter().map(|(key, name)| match key {
        ' ' => format!("Space: {name}"),
        key => format!("{key}: {name}"),
    });
    let usual = ["m: all moves", "h: hint", "u: undo", "r: restart", "n/p: level", "q: quit"];
    let is_free = |help: &&str| !game.keys().iter().any(|(key, _)| help.starts_with(*key));
    let usual = usual.into_iter().filter(is_free).map(String::from);
    keys.into_iter().map(String::from).chain(own).chain(usual)
}

/// Some columns of a line, with all its escape sequences.
fn columns(line: &str, from: usize, count: usize) -> String {
    let (mut column, mut in_escape) = (0, false);
    let is_kept = |&character: &char| {
        if in_escape || character == '\x1b' {
            in_escape = character != 'm';
            return true;
        }
        let start = column;
        column += character.width().unwrap_or(0);
        start >= from && column <= from + count
    };
    line.chars().filter(is_kept).collect()
}
