//! One version of an open file: its messages, and its levels' answers as they come.

use std::cell::OnceCell;

use lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, InlayHint, Location, Range, Uri,
};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use puzzle_run::editor::Document;
use puzzle_run::workbench::render::answer::expect_held;
use puzzle_run::workbench::render::words::level_name;
use puzzle_run::workbench::sample::Answer;
use puzzle_run::{Error, Level, Report, Severity, Verdict, join_path, printable};

use super::lines::Lines;
use super::solving::Job;
use crate::cli::load;

/// The most moves that a hint's tooltip shows.
const MAX_MOVES: usize = 500;

pub struct File {
    pub uri: Uri,
    pub version: i32,
    pub lines: Lines,
    /// It is checked only when needed, since the next version may already be waiting.
    document: OnceCell<Document>,
    /// There is none until its messages have been sent.
    pub job: Option<Job>,
    /// For its first levels.
    pub answers: Vec<Result<Report, Error>>,
}

impl File {
    pub fn new(uri: Uri, version: i32, text: String) -> Self {
        Self {
            uri,
            version,
            lines: Lines::new(text),
            document: OnceCell::new(),
            job: None,
            answers: Vec::new(),
        }
    }

    /// Forgets what is known, since a file that it uses may have changed.
    pub fn renew(&mut self) {
        (self.document, self.job, self.answers) = Default::default();
    }

    pub fn document(&self) -> &Document {
        self.document
            .get_or_init(|| Document::new(&path_of(&self.uri), &self.lines.text, load::read_used))
    }

    pub fn location(&self, range: std::ops::Range<usize>) -> Location {
        Location { uri: self.uri.clone(), range: self.lines.range(range) }
    }

    /// The spec's errors and warnings, and then what solving has found wrong.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let found =
            self.solved().filter_map(|(level, header, result)| match result {
                Err(fault) => {
                    let path = fault.position().map(|it| it.path()).filter(|path| !path.is_empty());
                    let after =
                        path.map(|path| format!(", after {}", shown(&path))).unwrap_or_default();
                    Some(self.diagnostic(
                        fault.diagnostic(),
                        &format!(" (in {}{after})", level_name(level)),
                    ))
                }
                Ok(report) => (expect_held(level, report) == Some(false)).then(|| {
                    let message =
                        format!("the answer is not the one expected: {}", finding(&report.verdict));
                    plain(header, DiagnosticSeverity::Error, message)
                }),
            });
        self.document()
            .problems()
            .map(|problem| self.diagnostic(problem, ""))
            .chain(found)
            .collect()
    }

    pub fn diagnostic(&self, problem: &puzzle_run::Diagnostic, context: &str) -> Diagnostic {
        let mut places = problem.places().zip(self.document().locate(problem));
        let (mut message, mut range) =
            (format!("{}{context}", problem.message()), Range::default());
        match places.next() {
            Some((place, Some(here))) => {
                range = self.lines.range(here);
                message.extend((!place.label.is_empty()).then(|| format!(": {}", place.label)));
            }
            Some((_, None)) => message = format!("{problem}{context}"),
            None => {}
        }
        message.extend(problem.help().map(|help| format!("\nhelp: {help}")));
        let related = places.filter_map(|(place, here)| {
            Some(DiagnosticRelatedInformation {
                location: self.location(here?),
                message: place.label.into(),
            })
        });
        let severity = match problem.severity() {
            Severity::Warning => DiagnosticSeverity::Warning,
            _ => DiagnosticSeverity::Error,
        };
        Diagnostic {
            related_information: Some(related.collect()),
            ..plain(range, severity, message)
        }
    }

    pub fn hints(&self) -> impl Iterator<Item = InlayHint> {
        self.solved().map(|(level, header, result)| {
            let verdict = result.as_ref().ok().map(|report| &report.verdict);
            let mark = match result.as_ref().ok().and_then(|report| expect_held(level, report)) {
                Some(true) => "✓ ",
                Some(false) => "✗ ",
                None => "",
            };
            InlayHint {
                position: header.end,
                label: format!("{mark}{}", verdict.map_or("a fault".into(), finding)).into(),
                tooltip: match verdict {
                    Some(Verdict::Solved(solution)) => Some(shown(&solution.path).into()),
                    _ => None,
                },
                padding_left: Some(true),
                padding_right: None,
                kind: None,
                text_edits: None,
                data: None,
            }
        })
    }

    fn solved(&self) -> impl Iterator<Item = (&Level, Range, &Result<Report, Error>)> {
        let levels = self.document().puzzle().into_iter().flat_map(|puzzle| puzzle.levels());
        let levels = levels.zip(self.document().level_headers()).zip(&self.answers);
        levels.filter_map(|((level, header), result)| {
            Some((level, self.lines.range(header?), result))
        })
    }
}

/// Anything but a file keeps its URI for a name.
fn path_of(uri: &Uri) -> String {
    let uri: &str = uri.as_ref();
    let root = if cfg!(windows) { "file:///" } else { "file://" };
    percent_decode_str(uri.strip_prefix(root).unwrap_or(uri)).decode_utf8_lossy().into_owned()
}

pub fn uri_of(path: &str) -> Uri {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let path = path.replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED)).into()
}

fn plain(range: Range, severity: DiagnosticSeverity, message: String) -> Diagnostic {
    let (severity, source) = (Some(severity), Some(env!("CARGO_PKG_NAME").into()));
    Diagnostic { range, severity, source, message: message.into(), ..Diagnostic::default() }
}

fn finding(verdict: &Verdict<Vec<String>>) -> String {
    match verdict {
        Verdict::Undecided { at_least, .. } => {
            format!("undecided; no solution costs less than {at_least}")
        }
        decided => Answer::of(decided).map(|answer| answer.to_string()).unwrap_or_default(),
    }
}

fn shown(path: &[String]) -> String {
    let rest = if path.len() > MAX_MOVES { " …" } else { "" };
    format!("{}{rest}", printable(&join_path(&path[..path.len().min(MAX_MOVES)])))
}
