//! Styled text, or plain text where colour is not wanted.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};

pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const CAUTION: Style = AnsiColor::Yellow.on_default().bold();
pub const NOTE: Style = AnsiColor::Cyan.on_default();

#[derive(Clone, Copy)]
pub struct Ink {
    color: bool,
}

impl Ink {
    pub fn new(color: bool) -> Self {
        Self { color }
    }

    pub fn has_color(self) -> bool {
        self.color
    }

    /// Text from a user's file must have been through `printable`.
    pub fn paint(self, style: Style, text: impl Display) -> String {
        if self.color { format!("{style}{text}{style:#}") } else { text.to_string() }
    }
}
