//! Runs a command on a thread of its own, while the main thread keeps its output moving.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use super::exit::{Exit, Failure};
use super::{console, interrupt};

/// Only the pages that are used take memory.
const STACK_BYTES: usize = 64 << 20;
/// The longest that a result waits in the buffer.
const TICK: Duration = Duration::from_millis(25);

pub fn run(command: fn() -> Exit) -> Exit {
    interrupt::install();
    let (sender, receiver) = mpsc::channel();
    let builder = thread::Builder::new().stack_size(STACK_BYTES);
    let worker = match builder.spawn(move || sender.send(command())) {
        Ok(worker) => worker,
        Err(error) => return Failure::new(format!("cannot start a thread: {error}")).report(),
    };
    loop {
        let result = receiver.recv_timeout(TICK);
        console::flush();
        let exit = match result {
            Ok(_) if interrupt::by_user() => Exit::Interrupted,
            Ok(exit) => exit,
            Err(RecvTimeoutError::Timeout) if interrupt::is_overdue() => Exit::Interrupted,
            Err(RecvTimeoutError::Timeout) => continue,
            Err(RecvTimeoutError::Disconnected) => {
                std::panic::resume_unwind(worker.join().expect_err("only a panic sends no result"))
            }
        };
        console::clear_status();
        return exit;
    }
}
