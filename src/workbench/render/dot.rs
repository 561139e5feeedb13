//! The state graph of a level, or the part of it nearest to the start, in Graphviz's language.

use std::fmt::{self, Display, Formatter};

use foldhash::HashMap;

use super::board::Painter;
use super::ink::Ink;
use super::words::level_name;
use crate::{Error, Level, Limits, Played, Position, Puzzle, Reason, Status, printable};

/// A graph may have this many moves for each position that it may have.
const MOVES_PER_POSITION: usize = 50;
/// A larger board is not drawn in its node.
const MAX_CELLS: usize = 900;
const MAX_VALUES: usize = 12;
/// About what a node or an edge takes beside its label, here and as text.
const BYTES_PER_ITEM: usize = 200;

pub struct Graph {
    name: String,
    painter: Painter,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    /// The memory of the nodes and the edges, but for their positions.
    bytes: u64,
    /// The limit on the search, if any, that has cut it short.
    pub stopped: Option<Reason>,
}

struct Node {
    position: Position,
    label: String,
    /// Whether play ends here.
    is_end: bool,
    /// Whether some of its moves are left out.
    is_cut: bool,
}

struct Edge {
    from: usize,
    to: usize,
    label: String,
}

impl Graph {
    /// Moves that lose are left out, as they lead to no position. `start` sets the level up.
    pub fn of(
        puzzle: &Puzzle,
        level: &Level,
        ignore_win: bool,
        most: u64,
        limits: Limits,
        start: impl FnOnce(Limits) -> Result<Position, Error>,
    ) -> Result<Self, Error> {
        let (name, painter) = (level_name(level), Painter::new(puzzle, Ink::new(false)));
        let mut graph =
            Self { name, painter, nodes: Vec::new(), edges: Vec::new(), bytes: 0, stopped: None };
        let most_states = limits.states.map_or(most, |states| states.min(most));
        // The positions get half of the memory, and the graph the other half.
        let mut halved = limits;
        halved.memory = limits.memory.map(|bytes| bytes / 2);
        let grown = start(halved).and_then(|start| {
            graph.grow(start, ignore_win, most_states, halved.memory.unwrap_or(u64::MAX))
        });
        match grown {
            Err(error) => graph.stopped = Some(error.stopped().ok_or(error)?),
            Ok(()) if most_states < most && !graph.is_whole() => {
                _ = graph.stopped.get_or_insert(Reason::States)
            }
            Ok(()) => {}
        }
        Ok(graph)
    }

    /// Adds positions, the nearest first. However it ends, the graph can be drawn.
    fn grow(
        &mut self,
        start: Position,
        ignore_win: bool,
        most: u64,
        most_bytes: u64,
    ) -> Result<(), Error> {
        let most = usize::try_from(most).unwrap_or(usize::MAX);
        let is_goal = |position: &Position| position.status() == Status::Won && !ignore_win;
        let mut ids = HashMap::from_iter([((start.clone(), is_goal(&start)), 0)]);
        self.add_node(is_goal(&start), start);
        for from in 0.. {
            let Some(node) = self.nodes.get(from) else { break };
            if node.is_end {
                continue;
            }
            let (position, mut is_cut) = (node.position.clone(), false);
            for offer in position.moves()? {
                let next = match position.play(&offer)? {
                    Played::Legal(next) if next.status() != Status::Lost => next,
                    _ => continue,
                };
                let key = (next.clone(), is_goal(&next));
                let to = ids.get(&key).copied().unwrap_or(self.nodes.len());
                if to >= most || self.edges.len() >= most.saturating_mul(MOVES_PER_POSITION) {
                    is_cut = true;
                    continue;
                }
                if self.bytes > most_bytes {
                    self.stopped = Some(Reason::Memory);
                    return Ok(());
                }
                let label = match next.cost() - position.cost() {
                    1 => offer.label().to_owned(),
                    cost => format!("{} (cost {cost})", offer.label()),
                };
                self.bytes += (BYTES_PER_ITEM + 3 * label.len()) as u64;
                self.edges.push(Edge { from, to, label });
                if ids.insert(key, to).is_none() {
                    self.add_node(is_goal(&next), next);
                }
            }
            self.nodes[from].is_cut = is_cut;
        }
        Ok(())
    }

    fn add_node(&mut self, is_goal: bool, position: Position) {
        let is_end = is_goal || position.status() == Status::Lost;
        let label = self.label(self.nodes.len(), &position);
        self.bytes += (2 * BYTES_PER_ITEM + 3 * label.len()) as u64;
        self.nodes.push(Node { position, label, is_end, is_cut: !is_end });
    }

    pub fn positions(&self) -> usize {
        self.nodes.len()
    }

    pub fn is_whole(&self) -> bool {
        self.nodes.iter().all(|node| !node.is_cut)
    }

    /// The board and the values, each line set to the left.
    fn label(&self, id: usize, position: &Position) -> String {
        let mut lines = match position.rows() * position.cols() {
            ..=MAX_CELLS => self.painter.draw(position).lines,
            _ => vec![format!("position {id}")],
        };
        let values = position.shown_values().take(MAX_VALUES);
        lines.extend(values.map(|(name, value)| format!("{name} = {value}")));
        lines.iter().map(|line| escape(line) + "\\l").collect()
    }
}

impl Display for Graph {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "digraph \"{}\" {{", escape(&self.name))?;
        writeln!(f, "  node [shape=box, fontname=monospace];")?;
        for (id, node) in self.nodes.iter().enumerate() {
            let look = match node {
                _ if node.position.status() == Status::Won => ", style=filled, fillcolor=palegreen",
                _ if id == 0 => ", style=filled, fillcolor=lightblue",
                Node { is_cut: true, .. } => ", style=dashed",
                _ => "",
            };
            writeln!(f, "  {id} [label=\"{}\"{look}];", node.label)?;
        }
        for Edge { from, to, label } in &self.edges {
            writeln!(f, "  {from} -> {to} [label=\"{}\"];", escape(label))?;
        }
        writeln!(f, "}}")
    }
}

/// Graphviz reads entities such as `&lt;` even in a quoted label.
fn escape(text: &str) -> String {
    printable(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
