//! Runs one process, and measures all of it.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

/// Times are in seconds.
pub struct Run {
    pub stdout: Vec<u8>,
    pub cpu: f64,
    pub wall: f64,
    /// The peak of its resident memory.
    pub bytes: f64,
}

pub fn measure(command: &mut Command, input: &Path) -> Run {
    let input = File::open(input).expect("the workload exists");
    let began = Instant::now();
    let mut child = command
        .stdin(input)
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .expect("the solver starts");
    let mut stdout = Vec::new();
    child
        .stdout
        .take()
        .expect("it is piped")
        .read_to_end(&mut stdout)
        .expect("its answers can be read");
    let ended = child.wait4().expect("the solver ends");
    assert!(ended.status.success(), "{command:?} ended with {}", ended.status);
    let cpu = (ended.rusage.utime + ended.rusage.stime).as_secs_f64();
    Run { stdout, cpu, wall: began.elapsed().as_secs_f64(), bytes: ended.rusage.maxrss as f64 }
}

pub fn median(figures: impl Iterator<Item = f64>) -> f64 {
    let mut figures: Vec<_> = figures.collect();
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}
