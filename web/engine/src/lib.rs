//! The library as a WebAssembly module for the studio. The host makes one [`call`] at a time, with a
//! request in JSON, and hears of its progress and its result as JSON too. `web/src/engine/protocol.ts`
//! has the shape of each.
//!
//! All that is kept between calls is the last spec, with its solver, and the game in play.

#![cfg(target_family = "wasm")]

mod draw;
mod generate;
mod host;
mod judge;
mod picture;
mod play;
mod solve;
mod spec;
mod understand;
mod write;

use std::cell::RefCell;

use puzzle_run::workbench::Refusal;
use puzzle_run::{Diagnostic, Error};
use serde::Deserialize;
use serde_json::{Value, json};

use spec::Spec;

/// The library asks for more stack whenever it is not sure to have some megabytes.
const STACK_BYTES: usize = 12 << 20;

#[derive(Deserialize)]
struct Envelope {
    /// The spec, unless it is the last one.
    text: Option<String>,
    /// The most bytes that a search may take.
    memory: u64,
    op: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Op {
    Gallery {},
    Decode { name: String },
    Outline {},
    Inspect {},
    Complete { at: usize },
    Hover { at: usize },
    Format {},
    Picture { level: usize, choices: Vec<usize>, moving: bool },
    Cover {},
    Export { level: usize, choices: Vec<usize>, gif: bool },
    Easel { level: usize },
    Draw { level: usize, stroke: draw::Stroke },
    NewLevel { level: usize },
    Start { level: usize, replay: bool },
    Act(play::Action),
    Solve { level: usize, seconds: Option<f64> },
    Advise { level: usize, choices: Vec<usize> },
    Trial(solve::Trial),
    Explore { level: usize },
    Atlas { level: usize, bound: u64 },
    Parts {},
    Generate(Box<generate::Order>),
    Judge(judge::Input),
}

/// Why a request has no result, for the user to read.
struct Failure(String);

type Reply = Result<Value, Failure>;

#[derive(Default)]
struct State {
    spec: Option<Spec>,
    table: Option<play::Table>,
}

thread_local! {
    static STATE: RefCell<State> = RefCell::default();
}

/// Answers a request, which comes with a file that may be empty.
#[unsafe(no_mangle)]
extern "C" fn call(request_bytes: usize, file_bytes: usize) {
    let (request, file) = host::receive(request_bytes, file_bytes);
    let answer = || STATE.with_borrow_mut(|state| state.answer(&request, &file));
    host::send(&match stacker::grow(STACK_BYTES, answer) {
        Ok(result) => json!({ "result": result }),
        Err(Failure(message)) => json!({ "failure": message }),
    });
}

impl State {
    fn answer(&mut self, request: &[u8], file: &[u8]) -> Reply {
        let Envelope { text, memory, op } = serde_json::from_slice(request)?;
        if text.is_some() {
            self.spec = None;
        }
        let spec = self.spec.get_or_insert_with(|| Spec::new(text.unwrap_or_default(), memory));
        match serde_json::from_value(op)? {
            Op::Gallery {} => Ok(write::gallery()),
            Op::Decode { name } => Ok(puzzle_run::editor::text_of(&name, file)?.into()),
            Op::Outline {} => write::outline(spec),
            Op::Inspect {} => write::inspect(spec),
            Op::Complete { at } => Ok(write::complete(spec, at)),
            Op::Hover { at } => Ok(write::hover(spec, at)),
            Op::Format {} => write::format(spec),
            Op::Picture { level, choices, moving } => picture::after(spec, level, &choices, moving),
            Op::Cover {} => picture::cover(spec),
            Op::Export { level, choices, gif } => picture::export(spec, level, &choices, gif),
            Op::Easel { level } => draw::easel(spec, level),
            Op::Draw { level, stroke } => draw::draw(spec, level, stroke),
            Op::NewLevel { level } => draw::new_level(spec, level),
            Op::Start { level, replay } => play::start(&mut self.table, spec, level, replay),
            Op::Act(action) => play::act(&mut self.table, action),
            Op::Solve { level, seconds } => solve::solve(spec, level, seconds),
            Op::Advise { level, choices } => solve::advise(spec, level, &choices),
            Op::Trial(trial) => solve::trial(spec, &trial),
            Op::Explore { level } => understand::explore(spec, level),
            Op::Atlas { level, bound } => understand::atlas(spec, level, bound),
            Op::Parts {} => Ok(puzzle_run::workbench::generate::parts_of(spec.puzzle()?).into()),
            Op::Generate(order) => generate::generate(spec, &order),
            Op::Judge(input) => judge::judge(spec, &input, file),
        }
    }
}

impl From<Refusal> for Failure {
    fn from(Refusal { message, help }: Refusal) -> Self {
        Self(help.into_iter().fold(message, |message, help| format!("{message}; {help}")))
    }
}

impl From<Diagnostic> for Failure {
    fn from(problem: Diagnostic) -> Self {
        let line = problem.places().next().map(|place| format!(" (line {})", place.line));
        let Refusal { message, help } = (&problem).into();
        Refusal { message: message + &line.unwrap_or_default(), help }.into()
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error.stopped() {
            Some(_) => Self("this takes too much time or memory to be done in a browser".into()),
            None => error.diagnostic().clone().into(),
        }
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        Self(format!("the request cannot be read: {error}"))
    }
}
