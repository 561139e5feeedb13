//! The state graph of a level, or the part of it nearest to the start, in Graphviz's language.

use std::fmt::{self, Display, Formatter};

use foldhash::HashMap;
use puzzle_run::{Error, Level, Played, Position, Puzzle, Status, printable};

use crate::cli::interrupt;
use crate::cli::render::board::Painter;
use crate::cli::render::ink::Ink;
use crate::cli::render::words::level_name;

/// A graph may have this many moves for each position that it may have.
const MOVES_PER_POSITION: usize = 50;
/// A larger board is not drawn in its node.
const MOST_CELLS: usize = 900;
const MOST_VALUES: usize = 12;

pub struct Graph {
    name: String,
    painter: Painter,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
}

struct Node {
    position: Position,
    /// Whether play ends here with a win.
    is_goal: bool,
    /// Whether some of its moves are left out for want of room.
    is_cut: bool,
}

struct Edge {
    from: usize,
    to: usize,
    label: String,
}

impl Graph {
    /// Moves that lose are left out, as they lead to no position.
    pub fn of(puzzle: &Puzzle, level: &Level, ignore_win: bool, most: u64) -> Result<Self, Error> {
        let most = usize::try_from(most).unwrap_or(usize::MAX);
        let is_goal = |position: &Position| position.status() == Status::Won && !ignore_win;
        let start = Position::start(puzzle, level)?;
        let mut ids = HashMap::from_iter([((start.clone(), is_goal(&start)), 0)]);
        let mut nodes = vec![Node { is_goal: is_goal(&start), position: start, is_cut: false }];
        let mut edges = Vec::new();
        for from in 0.. {
            let Some(node) = nodes.get(from).filter(|_| !interrupt::requested()) else { break };
            if node.is_goal || node.position.status() == Status::Lost {
                continue;
            }
            let position = node.position.clone();
            for offer in position.moves()? {
                let next = match position.play(&offer)? {
                    Played::Legal(next) if next.status() != Status::Lost => next,
                    _ => continue,
                };
                let key = (next.clone(), is_goal(&next));
                let to = ids.get(&key).copied().unwrap_or(nodes.len());
                if to >= most || edges.len() >= most.saturating_mul(MOVES_PER_POSITION) {
                    nodes[from].is_cut = true;
                    continue;
                }
                let label = match next.cost() - position.cost() {
                    1 => offer.label().to_owned(),
                    cost => format!("{} (cost {cost})", offer.label()),
                };
                edges.push(Edge { from, to, label });
                if ids.insert(key, to).is_none() {
                    nodes.push(Node { is_goal: is_goal(&next), position: next, is_cut: false });
                }
            }
        }
        Ok(Self {
            name: level_name(level),
            painter: Painter::new(puzzle, Ink::new(false)),
            nodes,
            edges,
        })
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn is_whole(&self) -> bool {
        self.nodes.iter().all(|node| !node.is_cut)
    }

    /// The board and the values, each line set to the left.
    fn label(&self, id: usize, position: &Position) -> String {
        let mut lines = match position.rows() * position.cols() {
            ..=MOST_CELLS => self.painter.draw(position).lines,
            _ => vec![format!("position {id}")],
        };
        let values = position.values().into_iter().take(MOST_VALUES);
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
            writeln!(f, "  {id} [label=\"{}\"{look}];", self.label(id, &node.position))?;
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
