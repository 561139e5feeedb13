//! The hosts of a search. Timely dataflow carries their messages, and tells when a round is over.

mod link;
mod meeting;
mod roster;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use puzzle_run::search::Hosts;
use puzzle_run::{Options, Puzzle};
use timely::communication::allocator::ProcessBuilder;
use timely::communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely::communication::{Allocator, Hooks};
use timely::dataflow::InputHandleVec;
use timely::dataflow::operators::{Exchange, Input, Inspect, Probe};
use timely::worker::{Config, ProgressMode, Worker};

use super::console;
use super::exit::Failure;
use super::load::Levels;
use link::{Link, Links};
use meeting::Terms;
use roster::Roster;

/// How often a host that is busy tells the others that it is still there.
const HEARTBEAT: Duration = Duration::from_secs(1);

/// A message for each host, and where those that come in return go.
type Round = (Vec<Vec<u64>>, Sender<BTreeMap<usize, Vec<u64>>>);
/// The receiver, the sender, the number of the round, and the message.
type Letter = (usize, usize, u64, Vec<u64>);

pub struct Cluster {
    links: Arc<Links>,
    /// None ends the dataflow.
    rounds: Sender<Option<Round>>,
    worker: Thread,
}

impl Cluster {
    pub fn join(
        file: &Path,
        host: u64,
        (command, puzzle): (&str, &Puzzle),
        levels: &mut Levels,
        options: &mut Options,
    ) -> Result<Self, Failure> {
        let roster = Roster::read(file, host)?;
        let all = levels.collect::<Result<Vec<_>, _>>()?;
        let terms = Terms::new(&roster, (command, puzzle), &all, options);
        *levels = Box::new(all.into_iter().map(Ok));
        let (sockets, memory) = meeting::meet(&roster, &terms)?;
        options.limits.memory = memory;
        if roster.own > 0 {
            console::mute();
        }

        let (links, own, hooks) = (Arc::new(Links::new(roster)), terms.host, Hooks::default());
        let failure = |error| Failure::new(format!("cannot link the hosts: {error}"));
        let link =
            |(host, socket): (usize, Option<_>)| socket.map(|it| Link::new(it, host, &links));
        let sockets = sockets.into_iter().enumerate().map(|it| link(it).transpose());
        let sockets = sockets.collect::<Result<_, _>>().map_err(failure)?;
        let local = ProcessBuilder::new_typed_vector(1, hooks.refill.clone(), None);
        let (mut builders, threads) =
            initialize_networking_from_sockets(local, sockets, own, 1, hooks).map_err(failure)?;
        // They end with the process: one that has lost its host never returns.
        std::mem::forget(threads);
        let ((rounds, asked), builder, shared) =
            (mpsc::channel(), builders.remove(0), links.clone());
        let worker = thread::Builder::new().spawn(move || {
            let config = Config::default().progress_mode(ProgressMode::Eager);
            serve(
                &mut Worker::new(config, Allocator::Tcp(builder.build()), Some(Instant::now())),
                &asked,
            );
            shared.note_over();
        });
        Ok(Self { links, rounds, worker: worker.map_err(failure)?.thread().clone() })
    }

    pub fn bytes_sent(&self) -> u64 {
        self.links.bytes_sent.load(Relaxed)
    }

    /// Waits until no other host needs this one.
    pub fn close(&self) {
        console::flush();
        self.links.begin_closing();
        self.ask(None);
        self.links.wait_until_over();
    }

    fn ask(&self, round: Option<Round>) {
        self.rounds.send(round).expect("the worker lasts until it is closed");
        self.worker.unpark();
    }
}

impl Hosts for Cluster {
    fn place(&self) -> (usize, usize) {
        (self.links.roster.own, self.links.roster.addresses.len())
    }

    fn exchange(&self, messages: Vec<Vec<u64>>) -> Vec<Vec<u64>> {
        let (hosts, (reply, replied)) = (messages.len(), mpsc::channel());
        self.ask(Some((messages, reply)));
        let mut received = replied.recv().expect("the worker answers each round");
        let take =
            |host| received.remove(&host).unwrap_or_else(|| self.links.lose(host, "has left"));
        (0..hosts).map(take).collect()
    }
}

/// Each round is a timestamp of one dataflow. Another carries the heartbeats.
fn serve(worker: &mut Worker, asked: &Receiver<Option<Round>>) {
    let (own, hosts) = (worker.index(), worker.peers());
    let (mut letters, mut beats) =
        (InputHandleVec::<u64, Letter>::new(), InputHandleVec::<u64, usize>::new());
    let inbox = Rc::new(RefCell::new(BTreeMap::<u64, BTreeMap<_, _>>::new()));
    let probe = worker.dataflow(|scope| {
        let inbox = inbox.clone();
        let keep = move |(_, from, round, message): &Letter| {
            inbox.borrow_mut().entry(*round).or_default().insert(*from, message.clone());
        };
        let delivered = scope.input_from(&mut letters).exchange(|letter| letter.0 as u64);
        Inspect::<u64, Vec<Letter>>::inspect(delivered, keep).probe().0
    });
    worker.dataflow(|scope| _ = scope.input_from(&mut beats).exchange(|&host| host as u64).probe());
    let (mut waiting, mut last_beat) = (None, Instant::now());
    loop {
        match asked.try_recv() {
            Ok(Some((messages, reply))) => {
                let round = *letters.time();
                for (host, message) in messages.into_iter().enumerate() {
                    letters.send((host, own, round, message));
                }
                letters.advance_to(round + 1);
                waiting = Some((round, reply));
            }
            Ok(None) | Err(TryRecvError::Disconnected) => break,
            Err(TryRecvError::Empty) => {}
        }
        if last_beat.elapsed() >= HEARTBEAT {
            beats.send_batch(&mut (0..hosts).collect());
            last_beat = Instant::now();
        }
        worker.step_or_park(Some(HEARTBEAT));
        if let Some((round, reply)) = waiting.take_if(|(round, _)| !probe.less_equal(round)) {
            _ = reply.send(inbox.borrow_mut().remove(&round).unwrap_or_default());
        }
    }
    drop((letters, beats));
    while worker.has_dataflows() {
        worker.step_or_park(Some(HEARTBEAT));
    }
}
