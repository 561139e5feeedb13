//! Runs the user's command on an input, and never waits for it for ever.

use std::io::{self, Read, Seek, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use puzzle_run::workbench::diff::{Ending, Reply};

/// The most that is read of each stream.
const MAX_OUTPUT_BYTES: u64 = 16 << 20;
const TICK: Duration = Duration::from_millis(1);
/// How long the streams have to close once the command is over.
const GRACE: Duration = Duration::from_secs(1);

/// Gives no reply if `is_cancelled` comes to hold first.
pub fn run(
    line: &str,
    input: &str,
    timeout: Duration,
    is_cancelled: impl Fn() -> bool,
) -> io::Result<Option<Reply>> {
    // A file, as a judge gives it: the program may map it, or leave it unread.
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    let mut command = shell(line);
    let mut job =
        Job(command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?);
    let stdout = collect(job.0.stdout.take().expect("it is piped"), false)?;
    let stderr = collect(job.0.stderr.take().expect("it is piped"), true)?;

    let (started, mut output) = (Instant::now(), None);
    let is_too_long = |output: &[u8]| output.len() as u64 >= MAX_OUTPUT_BYTES;
    let ending = loop {
        let status = job.0.try_wait()?;
        output = output.or_else(|| stdout.try_recv().ok());
        match status {
            _ if output.as_deref().is_some_and(is_too_long) => break Ending::TooMuchOutput,
            Some(status) if status.success() => break Ending::Normal,
            Some(status) => break Ending::Failure(status.code()),
            None if is_cancelled() => return Ok(None),
            None if started.elapsed() > timeout => break Ending::TooSlow,
            None => thread::sleep(TICK),
        }
    };
    drop(job);
    let text =
        |bytes: Option<Vec<u8>>| String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned();
    let output = text(output.or_else(|| stdout.recv_timeout(GRACE).ok()));
    Ok(Some(Reply { output, messages: text(stderr.recv_timeout(GRACE).ok()), ending }))
}

/// Whether the shell says that it could not find or start the command.
pub fn never_started(reply: &Reply) -> bool {
    matches!(reply.ending, Ending::Failure(Some(126 | 127 | 9009))) && reply.output.is_empty()
}

/// Reads a stream on a thread. With `drains`, what is past the limit is read too, and dropped.
fn collect(mut stream: impl Read + Send + 'static, drains: bool) -> io::Result<Receiver<Vec<u8>>> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        let mut bytes = Vec::new();
        // A stream that breaks has given all that it will.
        let _ = stream.by_ref().take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes);
        let _ = sender.send(bytes);
        if drains {
            let _ = io::copy(&mut stream, &mut io::sink());
        }
    })?;
    Ok(receiver)
}

/// In a process group of its own, so that whatever it starts can be ended with it.
#[cfg(unix)]
fn shell(line: &str) -> Command {
    use std::os::unix::process::CommandExt;
    let mut command = Command::new("sh");
    command.args(["-c", line]).process_group(0);
    command
}

#[cfg(windows)]
fn shell(line: &str) -> Command {
    use std::os::windows::process::CommandExt;
    let mut command = Command::new("cmd");
    command.arg("/C").raw_arg(line);
    command
}

/// A command, which ends when this is dropped.
struct Job(Child);

impl Drop for Job {
    fn drop(&mut self) {
        // These fail only if it has ended already.
        #[cfg(unix)]
        let _ = nix::sys::signal::killpg(
            nix::unistd::Pid::from_raw(self.0.id().cast_signed()),
            nix::sys::signal::SIGKILL,
        );
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
