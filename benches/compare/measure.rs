//! Runs one process, and measures all of it.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

/// Times are in seconds.
pub struct Run {
    pub stdout: String,
    pub stderr: String,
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
        .stderr(Stdio::piped())
        .spawn()
        .expect("the solver starts");
    // What goes to standard error is too little to fill its pipe.
    let read = |pipe: &mut dyn Read| std::io::read_to_string(pipe).expect("its output is text");
    let stdout = read(child.stdout.as_mut().expect("it is piped"));
    let stderr = read(child.stderr.as_mut().expect("it is piped"));
    let ended = child.wait4().expect("the solver ends");
    assert!(ended.status.success(), "{command:?} ended with {}", ended.status);
    let cpu = (ended.rusage.utime + ended.rusage.stime).as_secs_f64();
    Run {
        stdout,
        stderr,
        cpu,
        wall: began.elapsed().as_secs_f64(),
        bytes: ended.rusage.maxrss as f64,
    }
}

pub fn median(figures: impl Iterator<Item = f64>) -> f64 {
    let mut figures: Vec<_> = figures.collect();
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}
