//! Shows how a level differs from its snapshot, and finds out whether that is accepted.

use std::io::{self, BufRead, BufReader, IsTerminal};
use std::time::Duration;

use puzzle_run::printable;
use puzzle_run::workbench::render::ink::{BAD, FAINT, GOOD, STRONG};
use puzzle_run::workbench::review::Change;
use similar::{ChangeTag, TextDiff};

use crate::cli::console;
use crate::cli::interrupt::{self, Abandonable};

/// The unchanged lines that are shown around a change: enough for most boards.
const CONTEXT: usize = 12;
/// After this long, a difference is shown that may not be the smallest.
const PATIENCE: Duration = Duration::from_secs(2);

pub enum Reviewer {
    Refusing,
    Accepting,
    Asking(Box<dyn BufRead>),
}

impl Reviewer {
    pub fn asking() -> Self {
        Self::Asking(Box::new(BufReader::new(Abandonable(io::stdin()))))
    }

    pub fn accepts(&mut self, file: &str, change: &Change) -> bool {
        let ink = console::result_ink();
        let what = match change {
            Change { old: None, .. } => "is not in the snapshot",
            Change { new: None, .. } => "is gone",
            _ => "differs from the snapshot",
        };
        let mark = if matches!(self, Self::Accepting) {
            ink.paint(FAINT, "•")
        } else {
            ink.paint(BAD, "✗")
        };
        console::print(&format!(
            "{mark} {file}: {} {what}\n",
            ink.paint(STRONG, printable(change.name))
        ));
        if matches!(self, Self::Asking(_)) || change.old.and(change.new).is_some() {
            print_difference(change.old.unwrap_or_default(), change.new.unwrap_or_default());
        }
        while let Self::Asking(input) = self {
            console::message("Accept it? (y)es, (n)o, (a)ll, (q)uit: ");
            let mut line = String::new();
            let has_ended = !input.read_line(&mut line).is_ok_and(|length| length > 0)
                || interrupt::requested();
            if has_ended || !io::stdin().is_terminal() {
                console::message(&format!("{}\n", printable(line.trim())));
            }
            match line.trim().to_lowercase().as_str() {
                _ if has_ended => *self = Self::Refusing,
                "y" | "yes" => return true,
                "n" | "no" => return false,
                "a" | "all" => *self = Self::Accepting,
                "q" | "quit" => *self = Self::Refusing,
                _ => {}
            }
        }
        matches!(self, Self::Accepting)
    }
}

fn print_difference(old: &str, new: &str) {
    let ink = console::result_ink();
    let difference = TextDiff::configure().timeout(PATIENCE).diff_lines(old, new);
    for (index, group) in difference.grouped_ops(CONTEXT).iter().enumerate() {
        console::print(if index > 0 { "    …\n" } else { "" });
        for line in group.iter().flat_map(|it| difference.iter_inline_changes(it)) {
            let style = match line.tag() {
                ChangeTag::Delete => BAD.effects(anstyle::Effects::new()),
                ChangeTag::Insert => GOOD.effects(anstyle::Effects::new()),
                ChangeTag::Equal => FAINT,
            };
            let parts = line.values().iter().map(|&(differs, text)| {
                ink.paint(
                    if differs { style.invert() } else { style },
                    printable(text.trim_end_matches('\n')),
                )
            });
            let text = format!("  {}{}", ink.paint(style, line.tag()), parts.collect::<String>());
            console::print(&format!("{}\n", text.trim_end()));
        }
    }
    console::print("\n");
}
