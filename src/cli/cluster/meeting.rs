//! Connects the hosts, which confirm that they were all asked the same.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

use puzzle_run::{Level, Options, Puzzle, Reason};

use super::roster::Roster;
use crate::cli::exit::Failure;
use crate::cli::interrupt;

/// How long a host waits for all the others, for one attempt, and between two.
const PATIENCE: Duration = Duration::from_secs(25);
const ATTEMPT: Duration = Duration::from_secs(2);
const PAUSE: Duration = Duration::from_millis(20);

const GREETING: u64 = u64::from_le_bytes(*b"puzzle\0\x01");
const SUBJECTS: [&str; 5] = [
    "another version of puzzle-run",
    "another list of hosts",
    "another spec",
    "other levels",
    "other options",
];

/// What a host tells the others.
pub struct Terms {
    pub host: usize,
    memory: u64,
    /// One for each subject.
    digests: [u64; SUBJECTS.len()],
}

impl Terms {
    pub fn new(
        roster: &Roster,
        (command, puzzle): (&str, &Puzzle),
        levels: &[Level],
        options: &Options,
    ) -> Self {
        let mut options = *options;
        let memory = options.limits.memory.take().unwrap_or(u64::MAX);
        options.threads = 1;
        let digests = [
            digest([(env!("CARGO_PKG_VERSION"), cfg!(feature = "native"))]),
            digest(roster.addresses.iter().map(|(written, _)| written)),
            digest([puzzle.whole_text()]),
            digest(levels.iter().map(Level::essence)),
            digest([format!("{command} {options:?}")]),
        ];
        Self { host: roster.own, memory, digests }
    }

    fn send(&self, mut socket: &TcpStream) -> Option<()> {
        let words = [GREETING, self.host as u64, self.memory].into_iter().chain(self.digests);
        socket.write_all(&Vec::from_iter(words.flat_map(u64::to_le_bytes))).ok()
    }

    fn receive(mut socket: &TcpStream, within: Duration) -> Option<Self> {
        let mut words = [[0; 8]; 3 + SUBJECTS.len()];
        socket.set_nonblocking(false).and(socket.set_read_timeout(Some(within))).ok()?;
        socket.read_exact(words.as_flattened_mut()).ok()?;
        let [GREETING, host, memory, digests @ ..] = words.map(u64::from_le_bytes) else {
            return None;
        };
        Some(Self { host: host.try_into().ok()?, memory, digests })
    }
}

/// It depends on the width and the order of a word's bytes too, as the hosts' messages do.
fn digest(parts: impl IntoIterator<Item = impl Hash>) -> u64 {
    let mut hasher = DefaultHasher::new();
    parts.into_iter().enumerate().for_each(|part| part.hash(&mut hasher));
    hasher.finish()
}

/// Gives a socket to each other host, and the least of all their memory limits. A host calls the
/// earlier ones, and is called by the later ones.
pub fn meet(
    roster: &Roster,
    own: &Terms,
) -> Result<(Vec<Option<TcpStream>>, Option<u64>), Failure> {
    let (began, hosts) = (Instant::now(), roster.addresses.len());
    let listener = TcpListener::bind(roster.addresses[own.host].1)
        .and_then(|listener| listener.set_nonblocking(true).map(|()| listener))
        .map_err(|error| {
            Failure::new(format!("{} cannot listen there: {error}", roster.name(own.host)))
        })?;
    let left = || PATIENCE.saturating_sub(began.elapsed()).max(PAUSE);
    let mut met: Vec<Option<(TcpStream, Terms)>> = (0..hosts).map(|_| None).collect();
    while let Some(missing) = (0..hosts).find(|&host| host != own.host && met[host].is_none()) {
        if interrupt::requested() {
            return Err(Failure::Stopped {
                level: "The meeting of the hosts".into(),
                reason: Reason::Interrupted,
            });
        }
        if began.elapsed() > PATIENCE {
            check(roster, own, &met)?;
            return Err(Failure::with_help(
                format!(
                    "{} did not come within {} seconds",
                    roster.name(missing),
                    PATIENCE.as_secs()
                ),
                "start the same command on every host, each with its own `--host`",
            ));
        }
        let greet = |socket: TcpStream, within| {
            own.send(&socket)?;
            Terms::receive(&socket, within).map(|terms| (socket, terms))
        };
        // Whatever does not greet as the expected host is no host, and is ignored.
        let other = if missing < own.host {
            let socket = TcpStream::connect_timeout(&roster.addresses[missing].1, ATTEMPT).ok();
            socket
                .and_then(|socket| greet(socket, left()))
                .filter(|(_, terms)| terms.host == missing)
        } else {
            let caller = listener.accept().ok().and_then(|(socket, _)| greet(socket, ATTEMPT));
            caller.filter(|(_, terms)| (own.host + 1..hosts).contains(&terms.host))
        };
        match other {
            Some((socket, terms @ Terms { host, .. })) => {
                _ = met[host].get_or_insert((socket, terms))
            }
            None => thread::sleep(PAUSE),
        }
    }
    check(roster, own, &met)?;
    let memory = met.iter().flatten().map(|(_, terms)| terms.memory).fold(own.memory, u64::min);
    let sockets = met.into_iter().map(|other| other.map(|(socket, _)| socket)).collect();
    Ok((sockets, Some(memory).filter(|&memory| memory != u64::MAX)))
}

fn check(roster: &Roster, own: &Terms, met: &[Option<(TcpStream, Terms)>]) -> Result<(), Failure> {
    met.iter().flatten().try_for_each(|(_, other)| {
        match (0..SUBJECTS.len()).find(|&nth| other.digests[nth] != own.digests[nth]) {
            Some(nth) => Err(Failure::with_help(
                format!("{} has {}", roster.name(other.host), SUBJECTS[nth]),
                "run the same command, on the same files, on every host",
            )),
            None => Ok(()),
        }
    })
}
