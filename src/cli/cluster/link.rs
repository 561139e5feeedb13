//! The sockets that timely uses. One that breaks or falls silent ends the program, and names its host.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Once, OnceLock};
use std::thread;
use std::time::Duration;

use timely::communication::allocator::zero_copy::stream::Stream;

use super::roster::Roster;
use crate::cli::exit::{Exit, Failure};

/// A host that sends nothing for so long, not even a heartbeat, is lost.
const SILENCE: Duration = Duration::from_secs(15);
/// How long a host stays after it has lost another, so that the rest blame that one too.
const GRACE: Duration = Duration::from_secs(3);

/// What all the links of a host share.
pub struct Links {
    pub roster: Roster,
    pub bytes_sent: AtomicU64,
    is_closing: AtomicBool,
    is_over: OnceLock<()>,
    loss: Once,
}

pub struct Link {
    socket: TcpStream,
    host: usize,
    links: Arc<Links>,
}

impl Links {
    pub fn new(roster: Roster) -> Self {
        let (bytes_sent, is_closing, is_over) = Default::default();
        Self { roster, bytes_sent, is_closing, is_over, loss: Once::new() }
    }

    /// From now on, a link that ends is no loss: a host goes once it has seen all the others close.
    pub fn begin_closing(&self) {
        self.is_closing.store(true, Relaxed);
    }

    pub fn note_over(&self) {
        self.is_over.get_or_init(|| ());
    }

    pub fn wait_until_over(&self) {
        self.is_over.wait();
    }

    pub fn lose(&self, host: usize, what: &str) -> ! {
        if self.is_closing.load(Relaxed) {
            self.note_over();
        } else {
            self.loss.call_once(|| {
                Failure::new(format!("{} {what}, so there is no verdict", self.roster.name(host)))
                    .report();
                thread::sleep(GRACE);
                Exit::Undecided.now()
            });
        }
        loop {
            thread::park();
        }
    }
}

impl Link {
    pub fn new(socket: TcpStream, host: usize, links: &Arc<Links>) -> io::Result<Self> {
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(SILENCE))?;
        Ok(Self { socket, host, links: links.clone() })
    }

    /// Timely would panic at an error, so it never sees one.
    fn transfer(&mut self, mut work: impl FnMut(&mut TcpStream) -> io::Result<usize>) -> usize {
        loop {
            match work(&mut self.socket).map_err(|error| error.kind()) {
                Ok(bytes @ 1..) => return bytes,
                Err(ErrorKind::Interrupted) => {}
                Err(ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                    self.links.lose(self.host, "has fallen silent")
                }
                _ => self.links.lose(self.host, "has gone"),
            }
        }
    }
}

impl Read for Link {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        Ok(self.transfer(|socket| socket.read(buffer)))
    }
}

impl Write for Link {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let sent = self.transfer(|socket| socket.write(bytes));
        self.links.bytes_sent.fetch_add(sent as u64, Relaxed);
        Ok(sent)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for Link {
    fn try_clone(&self) -> io::Result<Self> {
        Ok(Self { socket: self.socket.try_clone()?, host: self.host, links: self.links.clone() })
    }

    fn set_nonblocking(&self, nonblocking: bool) -> io::Result<()> {
        self.socket.set_nonblocking(nonblocking)
    }

    fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        self.socket.shutdown(how).or(Ok(()))
    }
}
