//! Runs the real binary.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;
#[cfg(unix)]
use signal_hook::consts::SIGINT;
use tempfile::TempDir;

use super::{root, section};

/// What a run of the binary left.
#[derive(Debug)]
pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// An empty folder to run the binary in, so that messages name files without a path.
pub struct Folder(TempDir);

/// Runs the binary in the project's root, with no input.
pub fn run(args: &[&str]) -> Outcome {
    run_with(args, "")
}

/// Runs the binary in the project's root.
pub fn run_with(args: &[&str], input: impl AsRef<[u8]>) -> Outcome {
    finish(&mut command(args), input.as_ref())
}

/// The binary, set to behave the same on every machine.
pub fn command(args: &[&str]) -> Command {
    #[cfg(unix)]
    heed_ctrl_c();
    let mut command = Command::new(env!("CARGO_BIN_EXE_puzzle-run"));
    command.args(args).current_dir(root()).env_remove("COLUMNS").env_remove("CLICOLOR_FORCE");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub fn finish(command: &mut Command, input: &[u8]) -> Outcome {
    let mut child = command.spawn().expect("the binary starts");
    let mut stdin = child.stdin.take().expect("its input is a pipe");
    let output = std::thread::scope(|scope| {
        // The binary may well end without reading it all.
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().expect("the binary ends")
    });
    let text = |bytes| String::from_utf8(bytes).expect("output is UTF-8");
    let (stdout, stderr) = (text(output.stdout), text(output.stderr));
    assert!(!stderr.contains("panicked"), "{stderr}");
    Outcome { code: output.status.code().expect("no signal ends it"), stdout, stderr }
}

impl Outcome {
    #[track_caller]
    pub fn expect_code(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}", self.transcript());
        self
    }

    /// The objects that `--json` printed.
    pub fn records(&self) -> Vec<Value> {
        self.stdout
            .lines()
            .map(|line| serde_json::from_str(line).expect("a line of JSON"))
            .collect()
    }

    /// Each record's cost, `-1` if it is unsolvable, or `?`.
    pub fn costs(&self) -> Vec<String> {
        let cost = |record: &Value| match record["status"].as_str() {
            Some("solved") => record["cost"].to_string(),
            Some("unsolvable") => "-1".into(),
            _ => "?".into(),
        };
        self.records().iter().map(cost).collect()
    }

    /// Both streams and the exit code, for a snapshot.
    pub fn transcript(&self) -> String {
        let streams = [("stdout", &self.stdout), ("stderr", &self.stderr)];
        let used = streams.iter().filter(|(_, text)| !text.is_empty());
        let shown: String = used.map(|(name, text)| section(name, text)).collect();
        format!("{shown}--- exit code {}\n", self.code)
    }
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().expect("a temporary folder"))
    }

    pub fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        fs::write(self.path(name), contents).expect("a scratch file");
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = command(args);
        command.current_dir(self.0.path());
        command
    }

    pub fn run(&self, args: &[&str]) -> Outcome {
        finish(&mut self.command(args), b"")
    }
}

/// Tests that run as a background job ignore Ctrl-C, and the binary would inherit that. It does
/// not inherit a handler.
#[cfg(unix)]
fn heed_ctrl_c() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        let always = std::sync::Arc::new(true.into());
        signal_hook::flag::register_conditional_default(SIGINT, always).expect("a handler");
    });
}

/// A shell stops its loop only if the program ends by the signal itself.
#[cfg(unix)]
#[track_caller]
pub fn expect_end_by_ctrl_c(child: &mut std::process::Child) {
    use std::os::unix::process::ExitStatusExt;
    assert_eq!(child.wait().expect("the binary ends").signal(), Some(SIGINT));
}

#[cfg(unix)]
pub fn press_ctrl_c(child: &std::process::Child) {
    let kill = format!("kill -INT {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().expect("a shell").success());
}
