//! A small level's positions, each with a number, for a front end that draws them: its state graph,
//! and the order in which each algorithm of the search goes through it.

use foldhash::{HashMap, HashSet};

use crate::search::{Halt, Outcome, Settings, Space, Successors, search};
use crate::{Algorithm, Error, Played, Position, Reason, Status};

/// The most positions that an atlas holds.
const MAX_PLACES: usize = 20_000;
/// The most positions that a tour visits, and how many of the first it lists.
const MAX_VISITS: u64 = 5_000_000;
const MAX_LISTED: usize = 2_000;
/// A depth-first search may follow a cycle for as long as its bound allows.
const MAX_PATH_BYTES: u64 = 64 << 20;

/// It grows as it is asked about. The start is number 0.
pub struct Atlas {
    pub places: Vec<Place>,
    numbers: HashMap<(Position, Status), usize>,
}

pub struct Place {
    pub position: Position,
    /// The place from which it was first reached, and by which choice.
    pub origin: Option<(usize, usize)>,
    /// Its moves, once they have been tried. Those that lose are left out.
    pub ways: Option<Vec<Way>>,
}

pub struct Way {
    pub to: usize,
    pub cost: u64,
    pub label: String,
}

/// What one search did.
pub struct Tour {
    pub outcome: Outcome,
    /// The first places that it visited, in order.
    pub visits: Vec<usize>,
    /// How many different places it visited.
    pub distinct: usize,
}

impl Atlas {
    pub fn new(start: Position) -> Self {
        let mut atlas = Self { places: Vec::new(), numbers: HashMap::default() };
        atlas.number(start, None);
        atlas
    }

    /// Tries every move of every place, the nearest first, unless there are more than `most` places.
    /// For each of them, it then tells whether a win can be reached from there.
    pub fn complete(&mut self, most: usize) -> Result<Option<Vec<bool>>, Error> {
        let mut sources = vec![Vec::new(); most];
        for from in 0.. {
            if from == self.places.len() {
                break;
            }
            for way in self.ways(from)? {
                let Some(sources) = sources.get_mut(way.to) else { return Ok(None) };
                sources.push(from);
            }
        }
        let mut can_win = vec![false; self.places.len()];
        let mut pending: Vec<_> = (0..self.places.len()).filter(|&at| self.is_won(at)).collect();
        while let Some(place) = pending.pop() {
            can_win[place] = true;
            pending.append(&mut sources[place]);
        }
        Ok(Some(can_win))
    }

    /// Searches for a solution that costs at most `max_cost`, as the solver would.
    pub fn tour(&mut self, algorithm: Algorithm, max_cost: u64) -> Result<Tour, Error> {
        let mut settings = Settings { algorithm, max_cost: Some(max_cost), ..Settings::default() };
        (settings.limits.states, settings.limits.memory) = (Some(MAX_VISITS), Some(MAX_PATH_BYTES));
        let mut walk =
            Walk { atlas: self, algorithm, visits: Vec::new(), seen: HashSet::default() };
        if !algorithm.is_depth_first() || walk.starts_won() {
            walk.find(0);
        }
        let outcome = search(&mut walk, &settings).map_err(|faulted| faulted.fault)?;
        // The search may have looked ahead of where it ended.
        let visited = outcome.states as usize;
        walk.visits.truncate(visited);
        Ok(Tour { outcome, visits: walk.visits, distinct: walk.seen.len().min(visited) })
    }

    pub fn is_won(&self, place: usize) -> bool {
        self.places[place].position.status() == Status::Won
    }

    fn ways(&mut self, from: usize) -> Result<&[Way], Error> {
        if self.places[from].ways.is_none() {
            let (position, mut ways) = (self.places[from].position.clone(), Vec::new());
            let is_playing = position.status() == Status::Playing;
            let offers = if is_playing { position.moves()? } else { Vec::new() };
            for (choice, offer) in offers.iter().enumerate() {
                if self.places.len() >= MAX_PLACES {
                    return Err(Error::stop(Reason::States));
                }
                if let Played::Legal(next) = position.play(offer)?
                    && next.status() != Status::Lost
                {
                    let (cost, label) = (next.cost() - position.cost(), offer.label().into());
                    ways.push(Way { to: self.number(next, Some((from, choice))), cost, label });
                }
            }
            self.places[from].ways = Some(ways);
        }
        Ok(self.places[from].ways.as_deref().unwrap_or_default())
    }

    fn number(&mut self, position: Position, origin: Option<(usize, usize)>) -> usize {
        *self.numbers.entry((position.clone(), position.status())).or_insert_with(|| {
            self.places.push(Place { position, origin, ways: None });
            self.places.len() - 1
        })
    }
}

/// An atlas as a state space that notes where the search goes.
struct Walk<'a> {
    atlas: &'a mut Atlas,
    algorithm: Algorithm,
    visits: Vec<usize>,
    seen: HashSet<usize>,
}

impl Walk<'_> {
    /// Notes a visit, if it is the first.
    fn find(&mut self, place: usize) {
        if !self.seen.contains(&place) {
            self.note_visit(&[place as u64]);
        }
    }
}

impl Space for Walk<'_> {
    type Fault = Error;

    fn start(&self) -> Vec<u64> {
        vec![0]
    }

    fn starts_won(&self) -> bool {
        self.atlas.is_won(0)
    }

    fn has_costs(&self) -> bool {
        self.atlas.places[0].position.game().rules.has_costs
    }

    /// Breadth-first search counts a state as it finds it or, with costs, as it takes it up.
    fn expand(&mut self, state: &[u64], out: &mut Successors) -> Result<(), Halt<Error>> {
        let (from, is_by_cost) = (state[0] as usize, !self.algorithm.is_depth_first());
        let halt = |error: Error| error.stopped().map_or(Halt::Fault(error), Halt::Stop);
        let ways = self.atlas.ways(from).map_err(halt)?.iter();
        for (to, cost) in ways.map(|way| (way.to, way.cost)).collect::<Vec<_>>() {
            if self.atlas.is_won(to) {
                out.push_win(&[to as u64], cost);
            } else {
                out.push(&[to as u64], cost);
                if is_by_cost && !self.has_costs() {
                    self.find(to);
                }
            }
        }
        if is_by_cost {
            self.find(from);
        }
        Ok(())
    }

    fn note_visit(&mut self, state: &[u64]) {
        self.seen.insert(state[0] as usize);
        self.visits.extend((self.visits.len() < MAX_LISTED).then_some(state[0] as usize));
    }
}
