//! `.slc` collections: XML, in which each `Level` element has an `L` element for each row.

use std::sync::Arc;

use roxmltree::{Document, Node, ParsingOptions};

use super::decoded::Decoded;
use super::legend::Legend;
use super::lines::Slice;
use super::mistake::Mistake;
use super::{Board, Level};
use crate::diagnostic::{Diagnostic, Source, Span};

/// Whether the first line of a file is that of a collection.
pub fn opens_collection(line: &str) -> bool {
    let openings = ["<?xml", "<!DOCTYPE Sokoban", "<SokobanLevels", "<LevelCollection"];
    openings.iter().any(|opening| line.trim_start().starts_with(opening))
}

/// The levels of a collection that are still to be read.
pub struct Collection {
    source: Arc<Source>,
    entries: std::vec::IntoIter<Entry>,
}

struct Entry {
    name: Option<String>,
    number: usize,
    line: usize,
    header: Span,
    height: Option<usize>,
    rows: Vec<(String, Span)>,
}

impl Collection {
    pub fn parse(source: Arc<Source>) -> Result<Self, Mistake> {
        let xml = source.text.trim_start();
        let offset = source.text.len() - xml.len();
        let span = |node: Node| Span {
            start: offset + node.range().start,
            end: offset + node.range().end,
        };
        // Entities could make a small file expand without bound.
        let options = ParsingOptions { allow_dtd: !xml.contains("<!ENTITY"), ..Default::default() };
        let document = Document::parse_with_options(xml, options).map_err(|error| {
            let start = offset + place_of(&error, xml);
            Mistake::Xml { at: Span { start, end: start }, error }
        })?;
        let (mut entries, mut line, mut counted) = (Vec::new(), source.files[0].first_line, 0);
        for node in document.descendants() {
            if node.has_tag_name("L") && !node.parent().is_some_and(|it| it.has_tag_name("Level")) {
                return Err(Mistake::RowOutsideLevel { row: span(node) });
            }
            if !node.has_tag_name("Level") {
                continue;
            }
            let whole = span(node);
            line += source.text[counted..whole.start].matches('\n').count();
            counted = whole.start;
            let rows = node.children().filter(|row| row.has_tag_name("L")).map(|row| {
                let texts = || row.children().filter(Node::is_text);
                let origin = texts().map(span).reduce(Span::to).unwrap_or(span(row));
                (texts().filter_map(|text| text.text()).collect(), origin)
            });
            entries.push(Entry {
                name: node.attribute("Id").filter(|id| !id.is_empty()).map(str::to_owned),
                number: entries.len() + 1,
                line,
                header: whole.part(0, whole.of(&source.text).find('>').map_or(0, |at| at + 1)),
                height: node.attribute("Height").and_then(|rows| rows.parse().ok()),
                rows: rows.collect(),
            });
        }
        if entries.is_empty() {
            return Err(Mistake::NoLevels { at: span(document.root_element()).part(0, 1) });
        }
        Ok(Self { source, entries: entries.into_iter() })
    }

    pub fn next(&mut self, legend: &Legend) -> Option<Result<Level, Diagnostic>> {
        let entry = self.entries.next()?;
        let board = entry.board(legend, &self.source.text);
        let Entry { name, number, line, .. } = entry;
        let origin = (self.source.files[0].name.as_str().into(), line);
        Some(match board {
            Ok(board) => Ok(Level::bare(number, origin, board).named(name)),
            Err(mistake) => Err(mistake.report(legend, &self.source)),
        })
    }
}

impl Entry {
    fn board(&self, legend: &Legend, file: &str) -> Result<Board, Mistake> {
        if self.rows.is_empty() {
            return Err(Mistake::LevelWithoutRows { header: self.header });
        }
        let mut decoded = Decoded::default();
        self.rows.iter().try_for_each(|(row, origin)| decoded.push(legend, row, *origin))?;
        decoded.read(legend, file, self.header, self.height)
    }
}

/// The offset of an error. Those of a file that stops too soon come without one.
fn place_of(error: &roxmltree::Error, xml: &str) -> usize {
    use roxmltree::Error::{UnclosedRootNode, UnexpectedEndOfStream};
    if matches!(error, UnclosedRootNode | UnexpectedEndOfStream) {
        return xml.trim_end().len();
    }
    let (row, col) = (error.pos().row as usize, error.pos().col as usize);
    let start: usize = xml.split_inclusive('\n').take(row - 1).map(str::len).sum();
    start + xml[start..].chars().take(col - 1).map(char::len_utf8).sum::<usize>()
}
