//! A least-cost search with nothing clever in it. It shares only the meaning of one move with the
//! solver: it packs no state, and tells apart pieces that the solver takes to be interchangeable.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::fmt::Write;

use puzzle_run::{Error, Played, Position, Status};

#[derive(Debug)]
pub enum Answer {
    Solved {
        cost: u64,
        path: Vec<String>,
    },
    Unsolvable,
    Fault(Error),
    /// Every position that is cheaper than this has been expanded, with no fault.
    GaveUp {
        at_least: u64,
    },
}

#[derive(Clone, Copy)]
pub struct Reference {
    /// Whether a move may cost less than 1, which decides how soon a win is accepted.
    has_costs: bool,
    sets_tiles: bool,
}

impl Reference {
    pub fn for_spec(text: &str) -> Self {
        Self {
            has_costs: text.contains(" cost ") || text.contains("charge "),
            sets_tiles: text.contains(" set ") || text.contains(" cycle "),
        }
    }

    pub fn search(self, start: Position, states: u64) -> Answer {
        match start.status() {
            Status::Won => return solved(&start),
            Status::Lost => return Answer::Unsolvable,
            Status::Playing => {}
        }
        let least_step = u64::from(!self.has_costs);
        let limit = start.limit().map_or(u64::MAX, |limit| limit as u64);
        let mut cheapest = HashMap::from([(self.key(&start), 0)]);
        let mut queues = BTreeMap::from([(0, VecDeque::from([start]))]);
        let mut win: Option<Position> = None;
        while let Some(mut queue) = queues.first_entry() {
            let cost = *queue.key();
            let Some(position) = queue.get_mut().pop_front() else {
                queue.remove();
                continue;
            };
            let is_settled = |win: &Position| win.cost() <= cost + least_step;
            if cost + least_step > limit || win.as_ref().is_some_and(is_settled) {
                break;
            }
            if self.has_costs && cheapest[&self.key(&position)] < cost {
                continue;
            }
            // The solver meets a fault in a move's header only when it gets to that move, and it may
            // win first. Here all the headers come at once, so such a fault decides nothing.
            let moves = position.moves().ok().filter(|_| cheapest.len() as u64 <= states);
            let Some(moves) = moves else { return Answer::GaveUp { at_least: cost } };
            for offered in &moves {
                let next = match position.play(offered) {
                    Ok(Played::Legal(next)) if next.cost() <= limit => next,
                    Ok(_) => continue,
                    Err(error) => return Answer::Fault(error),
                };
                match next.status() {
                    Status::Won if is_settled(&next) => return solved(&next),
                    Status::Won if win.as_ref().is_none_or(|win| next.cost() < win.cost()) => {
                        win = Some(next)
                    }
                    Status::Playing => {
                        let known = cheapest.entry(self.key(&next)).or_insert(u64::MAX);
                        if next.cost() < *known {
                            *known = next.cost();
                            queues.entry(next.cost()).or_default().push_back(next);
                        }
                    }
                    _ => {}
                }
            }
        }
        win.as_ref().map_or(Answer::Unsolvable, solved)
    }

    /// Everything that can be seen of a position, and can change.
    fn key(self, position: &Position) -> String {
        let mut key = format!("{:?}", position.values());
        for piece in position.pieces() {
            write!(key, "{:?}", (piece.id, piece.kind_index, piece.glyph, piece.cells)).unwrap();
        }
        for row in (0..position.rows()).filter(|_| self.sets_tiles) {
            for tile in (0..position.cols()).map(|col| position.tile(row, col)) {
                key.extend([tile.kind_index as u8, tile.value as u8].map(char::from));
            }
        }
        key
    }

    /// Whether moves with these labels lead to a win at this cost. Two moves may share a label, so all
    /// readings are followed.
    pub fn replays(self, start: Position, path: &[String], cost: u64) -> bool {
        let mut reached = vec![start];
        for label in path {
            let mut next = HashMap::new();
            for position in reached.iter().filter(|position| position.status() == Status::Playing) {
                // A fault among the headers leaves the moves unknown, and the path unrefuted.
                let Ok(moves) = position.moves() else { return true };
                for offered in moves.iter().filter(|offered| offered.label() == *label) {
                    if let Ok(Played::Legal(after)) = position.play(offered) {
                        next.insert((self.key(&after), after.cost(), after.status()), after);
                    }
                }
            }
            reached = next.into_values().collect();
        }
        reached.iter().any(|position| position.status() == Status::Won && position.cost() == cost)
    }
}

fn solved(win: &Position) -> Answer {
    Answer::Solved { cost: win.cost(), path: win.path() }
}
