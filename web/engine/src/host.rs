//! All that the module asks of its host, which is `web/src/engine/instance.ts`.

use std::ops::ControlFlow;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use puzzle_run::{Linker, Progress};
use serde_json::{Value, json};

/// How long work that is not a search may take, in milliseconds.
const PATIENCE: u64 = 10_000;
const REPORT_EVERY: u64 = 100;

/// Both are times on the host's clock, in milliseconds.
static DEADLINE: AtomicU64 = AtomicU64::new(0);
static NEXT_REPORT: AtomicU64 = AtomicU64::new(0);

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn milliseconds() -> f64;
    /// Writes the request and its file, whose lengths the host has given.
    fn read(request: *mut u8, file: *mut u8);
    safe fn write_message(start: *const u8, len: usize);
    /// Adds a file to the result.
    safe fn write_file(start: *const u8, len: usize);
    /// It gives 0 for a module that it refuses.
    safe fn link(start: *const u8, len: usize, entries: usize) -> usize;
    fn unlink(first: usize, entries: usize);
}

/// Begins a call.
pub fn receive(request_bytes: usize, file_bytes: usize) -> (Vec<u8>, Vec<u8>) {
    std::panic::set_hook(Box::new(|panic| send(&json!({ "panic": panic.to_string() }))));
    puzzle_run::search::set_clock(|| Duration::from_secs_f64(milliseconds() / 1e3));
    let linker = Linker {
        link: |module, entries| {
            Some(link(module.as_ptr(), module.len(), entries)).filter(|&at| at > 0)
        },
        // SAFETY: The library calls it once nothing will call those places again.
        unlink: |first, entries| unsafe { unlink(first, entries) },
    };
    // SAFETY: The host links with the memory and the table that this instance exports.
    unsafe { puzzle_run::set_linker(linker) };
    DEADLINE.store(now() + PATIENCE, Relaxed);
    NEXT_REPORT.store(now() + REPORT_EVERY, Relaxed);

    let (mut request, mut file) = (vec![0; request_bytes], vec![0; file_bytes]);
    // SAFETY: Each has room for as much as the host has said that it will write.
    unsafe { read(request.as_mut_ptr(), file.as_mut_ptr()) };
    (request, file)
}

pub fn send(message: &Value) {
    let text = message.to_string();
    write_message(text.as_ptr(), text.len());
}

/// Tells of something before the call has its result.
pub fn tell(event: Value) {
    send(&json!({ "event": event }));
}

pub fn attach(file: &[u8]) {
    write_file(file.as_ptr(), file.len());
}

/// Gives this call some seconds from now, or else all the time that it wants.
pub fn allow(seconds: Option<f64>) {
    let deadline = seconds.map(|seconds| now().saturating_add((seconds * 1e3) as u64));
    DEADLINE.store(deadline.unwrap_or(u64::MAX), Relaxed);
}

/// Breaks once the call's time is up.
pub fn flow() -> ControlFlow<()> {
    if now() < DEADLINE.load(Relaxed) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}

/// It is true a few times a second.
pub fn is_report_due() -> bool {
    let is_due = now() >= NEXT_REPORT.load(Relaxed);
    if is_due {
        NEXT_REPORT.store(now() + REPORT_EVERY, Relaxed);
    }
    is_due
}

pub fn report(progress: &Progress) {
    tell(json!({ "progress": { "states": progress.states, "cost": progress.cost } }));
}

fn now() -> u64 {
    milliseconds() as u64
}
