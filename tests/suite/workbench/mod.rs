//! The commands that help with designing levels.

mod diff;
mod explore;
mod generate;
mod level_sets;
mod looks;
mod needs;
mod pictures;
#[cfg(unix)]
mod play;
mod replay;
mod review;
mod trace;

use crate::support::{self, Folder, Outcome, section};

/// A walk to the last cell, to which tests add moves and levels.
const WALK: &str = "tile floor '.'\npiece hero 'S'\nwin when hero on last(cells)\n";

/// A spec whose title, level name, glyphs and labels are all hostile to SVG and DOT.
const MARKUP: &str = r#"puzzle "<script>&\"\\"
tile floor '.'
glyph '&' = floor
piece hero '<'
move go as "</text>\"];\\N" { step hero right }
win when hero on last(cells)
level "]]>\n--" """
    <&
    """
"#;

/// Splits a command line at its spaces, and reads `~` as a space within an argument.
fn words(line: &str) -> Vec<String> {
    line.split(' ').map(|word| word.replace('~', " ")).collect()
}

fn run_in(folder: &Folder, line: &str) -> Outcome {
    folder.run(&words(line).iter().map(String::as_str).collect::<Vec<_>>())
}

fn run(line: &str) -> Outcome {
    run_in(&Folder::new(), line)
}

/// Runs a command beside a file `spec.puzzle`.
fn run_on(spec: &str, line: &str) -> Outcome {
    run_in(&Folder::new().with("spec.puzzle", spec), line)
}

/// Takes one snapshot of some commands, with the `spec.puzzle` that they use, if any.
#[track_caller]
fn snapshot(name: &str, spec: Option<&str>, lines: &[&str]) {
    let mut text = spec.map(|spec| section("spec.puzzle", spec)).unwrap_or_default();
    for line in lines {
        let quote = |word: String| if word.contains(' ') { format!("'{word}'") } else { word };
        let command: Vec<_> = words(line).into_iter().map(quote).collect();
        let transcript = run_on(spec.unwrap_or_default(), line).transcript();
        text += &format!("\n$ puzzle-run {}\n{transcript}", command.join(" "));
    }
    support::snapshot("workbench", name, text.trim_start());
}
