//! Gathers the values that an output line asks for, one position at a time.

use std::cmp::Ordering;

use foldhash::HashSet;

use super::fault::{FaultKind, MAX_LIST};
use super::{Abort, Game, Machine, OutputFacts, Value, World};
use crate::ir::{Positions, Question, Scalar, Text};
use crate::search::{Claim, Watch};

/// About what a value takes in the set and in the list, for itself and for each of its members.
const BYTES_PER_SCALAR: u64 = 96;

/// What is known so far of the answer to a question.
pub struct Findings<'a> {
    pub question: &'a Question,
    /// The most that a position may cost.
    pub bound: i64,
    game: Game<'a>,
    case: usize,
    values: Vec<Value>,
    /// The same values, where each counts once.
    seen: Option<HashSet<Value>>,
    weight: usize,
    claim: Claim<'a>,
}

impl<'a> Findings<'a> {
    pub fn new(
        question: &'a Question,
        (game, start): (Game<'a>, &World),
        case: usize,
        watch: &'a Watch<'a>,
    ) -> Result<Self, Abort> {
        let within = match &question.positions {
            Positions::Reachable(Some(most)) => {
                Machine::new(game, start, Some(watch)).number(most)?
            }
            _ => i64::MAX,
        };
        let is_set = matches!(question.positions, Positions::Reachable(_) | Positions::Best);
        Ok(Self {
            question,
            bound: within.min(game.stage.limit.unwrap_or(i64::MAX)),
            game,
            case,
            values: Vec::new(),
            seen: is_set.then(HashSet::default),
            weight: 0,
            claim: Claim::empty(watch),
        })
    }

    /// Asks the question of one more position.
    pub fn note(&mut self, world: &World, cost: u64) -> Result<(), Abort> {
        if i128::from(cost) > self.bound.into() {
            return Ok(());
        }
        let facts = OutputFacts { case: self.case, cost, ..OutputFacts::default() };
        let mut machine = Machine::new(self.game, world, Some(self.claim.watch()));
        let Some(value) = machine.ask(self.question, &facts)? else { return Ok(()) };
        // Comparing a range spells it out, so it is weighed first.
        let weight = 1 + if let Value::Many(list) = &value { list.weight() } else { 0 };
        if weight <= MAX_LIST && self.seen.as_mut().is_some_and(|seen| !seen.insert(value.clone()))
        {
            return Ok(());
        }
        self.values.push(value);
        self.weight += weight;
        if self.weight > MAX_LIST {
            return Err(FaultKind::ListTooLong.at(self.question.span));
        }
        self.claim.resize(self.weight as u64 * BYTES_PER_SCALAR).map_err(Abort::Stop)
    }

    pub fn answer(mut self) -> Value {
        if self.seen.is_some() {
            self.values.sort_unstable_by(order);
        }
        Value::Many(self.values.into_iter().collect())
    }
}

impl Machine<'_> {
    /// The term's value, if the filter keeps this position.
    fn ask(&mut self, question: &Question, facts: &OutputFacts) -> Result<Option<Value>, Abort> {
        self.bind_facts(facts);
        if !question.filter.as_ref().map_or(Ok(true), |filter| self.holds(filter))? {
            return Ok(None);
        }
        if let Text::Value(term) = &question.term {
            return self.value(term).map(Some);
        }
        let mut text = String::new();
        self.output_line(&question.term, facts, &mut text)?;
        Ok(Some(Value::Many(text.chars().map(|letter| Scalar::from(letter as i64)).collect())))
    }
}

/// Lists come in dictionary order.
fn order(one: &Value, other: &Value) -> Ordering {
    let (Value::Many(one), Value::Many(other)) = (one, other) else {
        return one.scalar().cmp(&other.scalar());
    };
    let mut members = one.values().zip(other.values()).map(|(one, other)| order(&one, &other));
    members.find(|order| order.is_ne()).unwrap_or(one.len().cmp(&other.len()))
}
