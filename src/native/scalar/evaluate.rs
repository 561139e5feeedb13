//! Runs scalar code plainly, and checks all that machine code takes on trust: that a value lies in
//! its range, an index in its array, and an address in memory that the code was given.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::{Access, Bin, Callee, End, Function, Op, Range, Sharing, Val};
use crate::interpret::with_stack;

/// The most instructions that one evaluation runs.
const MAX_INSTRUCTIONS: usize = 200_000;

/// What can be seen of a run from outside.
#[derive(Debug, PartialEq, Eq)]
pub struct Observed {
    pub result: i64,
    /// By address, the last value of each word that was written, other than private ones.
    pub written: BTreeMap<usize, u64>,
}

/// Why a run has no result.
#[derive(Debug, PartialEq, Eq)]
pub enum Unfinished {
    TooLong,
    /// The code broke a rule, as described.
    Invalid(String),
}

/// Memory that code finds at its real addresses. Stores do not reach it.
pub struct Memory<'a>(pub &'a [&'a [u64]]);

struct Evaluator<'a> {
    functions: &'a [Function],
    memory: &'a Memory<'a>,
    checks_ranges: bool,
    /// By address, the words that were written, each with whether it is private.
    written: HashMap<usize, (u64, bool)>,
    /// The address and the old value of each word that an undoable store changed.
    trail: Vec<(usize, u64)>,
    instructions: usize,
}

/// The values of one call of a function.
struct Frame<'a> {
    function: &'a Function,
    values: HashMap<Val, i64>,
}

type Step<T> = Result<T, Unfinished>;

/// Calls one of `functions`. Ranges hold only until branches are speculated, so checking them is a choice.
pub fn evaluate(
    functions: &[Function],
    entry: usize,
    args: &[i64],
    memory: &Memory,
    checks_ranges: bool,
) -> Step<Observed> {
    let (written, trail) = Default::default();
    let mut evaluator =
        Evaluator { functions, memory, checks_ranges, written, trail, instructions: 0 };
    let result = evaluator.call(entry, args)?;
    let visible = evaluator.written.into_iter().filter(|(_, (_, is_private))| !is_private);
    Ok(Observed { result, written: visible.map(|(address, (word, _))| (address, word)).collect() })
}

fn require(holds: bool, problem: impl FnOnce() -> String) -> Step<()> {
    if holds { Ok(()) } else { Err(Unfinished::Invalid(problem())) }
}

impl Memory<'_> {
    pub fn word(&self, address: usize) -> Option<u64> {
        let find =
            |region: &&[u64]| region.get(address.checked_sub(region.as_ptr().addr())? / 8).copied();
        self.0.iter().find_map(find)
    }
}

impl Frame<'_> {
    fn get(&self, value: Val) -> Step<i64> {
        if let Op::Const(constant) = *self.function.op(value) {
            return Ok(constant);
        }
        let undefined =
            || Unfinished::Invalid(format!("v{} is used before it is defined", value.0));
        self.values.get(&value).copied().ok_or_else(undefined)
    }

    fn all(&self, values: &[Val]) -> Step<Vec<i64>> {
        values.iter().map(|&value| self.get(value)).collect()
    }
}

impl Evaluator<'_> {
    fn call(&mut self, index: usize, args: &[i64]) -> Step<i64> {
        let function = &self.functions[index];
        let mut frame = Frame { function, values: HashMap::default() };
        let (mut block, mut args) = (&function.blocks[0], args.to_vec());
        let locate = |value: Val| {
            move |unfinished| match unfinished {
                Unfinished::Invalid(problem) => Unfinished::Invalid(format!(
                    "{problem}\n  in function {index}, at `{}`",
                    function.instruction(value)
                )),
                Unfinished::TooLong => Unfinished::TooLong,
            }
        };
        loop {
            self.instructions += 1 + block.body.len();
            if self.instructions > MAX_INSTRUCTIONS {
                return Err(Unfinished::TooLong);
            }
            for (&param, arg) in block.params.iter().zip(args) {
                self.define(&mut frame, param, arg).map_err(locate(param))?;
            }
            for &value in &block.body {
                if let Op::ReturnIf(condition, result) = *function.op(value)
                    && self.truth(&frame, condition)?
                {
                    return frame.get(result);
                }
                self.run(&frame, function.op(value))
                    .and_then(|result| self.define(&mut frame, value, result))
                    .map_err(locate(value))?;
            }
            let edge = match &block.end {
                End::Open => return Err(Unfinished::Invalid("a block has no end".into())),
                End::Return(result) => return frame.get(*result),
                End::Jump(edge) => edge,
                End::Branch(condition, edges) => {
                    &edges[usize::from(!self.truth(&frame, *condition)?)]
                }
            };
            (block, args) = (&function.blocks[edge.to], frame.all(&edge.args)?);
        }
    }

    fn define(&self, frame: &mut Frame, value: Val, result: i64) -> Step<()> {
        frame.values.insert(value, result);
        let fits = frame.function.nodes[value.0].range.contains(result);
        require(fits || !self.checks_ranges, || format!("{result} is out of range"))
    }

    fn truth(&self, frame: &Frame, condition: Val) -> Step<bool> {
        let truth = frame.get(condition)?;
        require(Range::TRUTH.contains(truth) || !self.checks_ranges, || {
            format!("the condition v{} is {truth}", condition.0)
        })?;
        Ok(truth != 0)
    }

    /// An instruction that gives no value gives 0.
    fn run(&mut self, frame: &Frame, op: &Op) -> Step<i64> {
        Ok(match *op {
            Op::Const(_) | Op::Param => unreachable!("{op:?} is in no block's body"),
            Op::Same(a) => frame.get(a)?,
            Op::Binary(op, a, b) => {
                let (a, b) = (frame.get(a)?, frame.get(b)?);
                require(op != Bin::Div || a.checked_div(b).is_some(), || {
                    format!("{a} / {b} traps")
                })?;
                op.apply(a, b)
            }
            Op::CountOnes(a) => frame.get(a)?.count_ones().into(),
            Op::TrailingZeros(a) => frame.get(a)?.trailing_zeros().into(),
            Op::Select(condition, yes, no) => {
                frame.get(if self.truth(frame, condition)? { yes } else { no })?
            }
            Op::Load(access) => {
                let Location { address, shift, mask } = locate(frame, access)?;
                (self.read(address)? >> shift & mask) as i64
            }
            Op::Store(access, value) | Op::UndoableStore(access, value) => {
                require(access.array.sharing != Sharing::Table, || "a table is written".into())?;
                let Location { address, shift, mask } = locate(frame, access)?;
                let old = self.read(address)?;
                self.trail.extend(matches!(op, Op::UndoableStore(..)).then_some((address, old)));
                let new = old & !(mask << shift) | (frame.get(value)? as u64 & mask) << shift;
                self.written.insert(address, (new, access.array.sharing == Sharing::Private));
                0
            }
            Op::Mark => self.trail.len() as i64,
            Op::Undo { mark, all } => {
                let mark = frame.get(mark)? as usize;
                let is_valid = if all { mark == 0 } else { mark <= self.trail.len() };
                require(is_valid, || format!("the trail cannot be undone to {mark}"))?;
                for (address, old) in self.trail.drain(mark..).rev() {
                    self.written.entry(address).and_modify(|(word, _)| *word = old);
                }
                0
            }
            Op::ReturnIf(..) | Op::Call(Callee::Poll, _) => 0,
            Op::Call(Callee::Sort, ref args) => self.sort(&frame.all(args)?)?,
            Op::Call(Callee::Function(index), ref args) => {
                with_stack(|| self.call(index, &frame.all(args)?))?
            }
        })
    }

    fn read(&self, address: usize) -> Step<u64> {
        let word = self.written.get(&address).map(|&(word, _)| word);
        word.or_else(|| self.memory.word(address))
            .ok_or_else(|| Unfinished::Invalid("the address is outside the code's memory".into()))
    }

    fn sort(&mut self, args: &[i64]) -> Step<i64> {
        let [start, count, words] = [0, 1, 2].map(|nth| args[nth] as usize);
        let addresses = (start..).step_by(8).take(count * words);
        let all: Vec<_> =
            addresses.clone().map(|address| Ok(self.read(address)? as i64)).collect::<Step<_>>()?;
        let mut records: Vec<_> = all.chunks(words).collect();
        records.sort_unstable();
        self.written
            .extend(addresses.zip(records.concat().iter().map(|&word| (word as u64, false))));
        Ok(0)
    }
}

/// The address of the word that holds an entry, the entry's first bit there, and a mask of its width.
struct Location {
    address: usize,
    shift: usize,
    mask: u64,
}

fn locate(frame: &Frame, Access { array, base, index }: Access) -> Step<Location> {
    let index = frame.get(index)? as usize;
    require(array.len == 0 || index < array.len, || {
        format!("index {} is outside an array of {}", index as i64, array.len)
    })?;
    let start = (frame.get(base)? as usize).wrapping_add(array.offset);
    let address = start.wrapping_add(index.wrapping_mul(array.width));
    require(address.is_multiple_of(array.width), || "the address is not aligned".into())?;
    let mask = u64::MAX >> (64 - 8 * array.width);
    Ok(Location { address: address & !7, shift: 8 * (address % 8), mask })
}
