//! `--spill` and `--hosts`: where a search goes that one process's memory is not to hold.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, ValueHint};
use puzzle_run::search::{Partitions, Scratch};
use puzzle_run::workbench::render::ink::FAINT;
use puzzle_run::workbench::render::words::{bytes, count};
use puzzle_run::{Options, Puzzle, Solver};

use super::args::{size, whole_number};
#[cfg(feature = "cluster")]
use super::cluster::Cluster;
use super::console;
use super::exit::Failure;
use super::load::Levels;

#[derive(Args)]
#[command(next_help_heading = "Large searches")]
pub struct PartitionArgs {
    /// Go on in a scratch file in this folder when a search reaches --max-memory
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub spill: Option<PathBuf>,
    /// Give a level up at this much disk space [default: most of what is free]
    #[arg(long, value_name = "SIZE", value_parser = size, requires = "spill")]
    max_disk: Option<u64>,
    /// Share each search among the machines in this file, one ADDRESS:PORT a line
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, requires = "host")]
    pub hosts: Option<PathBuf>,
    /// Which of those this one is, from 1; host 1 prints the results
    #[arg(long, value_name = "N", value_parser = whole_number, requires = "hosts")]
    host: Option<u64>,
}

/// The scratch file and the other hosts, for as long as a command runs.
pub struct Partitioning {
    partitions: Option<Arc<Partitions>>,
    #[cfg(feature = "cluster")]
    cluster: Option<Arc<Cluster>>,
}

impl PartitionArgs {
    /// Hosts read all the levels first, to compare them, and take the least of their memory limits.
    /// `command` says whatever else they must agree on.
    #[cfg_attr(not(feature = "cluster"), expect(unused_variables))]
    pub fn open(
        &self,
        command: &str,
        puzzle: &Puzzle,
        levels: &mut Levels,
        options: &mut Options,
    ) -> Result<Partitioning, Failure> {
        let disk =
            self.spill.as_deref().map(|folder| scratch(folder, self.max_disk)).transpose()?;
        let Some((file, host)) = self.hosts.as_deref().zip(self.host) else {
            return Ok(Partitioning {
                partitions: disk.map(|disk| Partitions::new(Some(disk), None).into()),
                #[cfg(feature = "cluster")]
                cluster: None,
            });
        };
        #[cfg(feature = "cluster")]
        {
            let cluster = Arc::new(Cluster::join(file, host, (command, puzzle), levels, options)?);
            let partitions = Some(Partitions::new(disk, Some(cluster.clone())).into());
            Ok(Partitioning { partitions, cluster: Some(cluster) })
        }
        #[cfg(not(feature = "cluster"))]
        Err(Failure::with_help(
            "this build cannot share a search among machines",
            "install it with `--features cluster`",
        ))
    }
}

/// The file has no name, so the system frees it however the program ends.
fn scratch(folder: &Path, most: Option<u64>) -> Result<(Box<dyn Scratch>, u64), Failure> {
    let failure = |error| Failure::new(format!("cannot spill to `{}`: {error}", folder.display()));
    let most = most.map_or_else(|| fs4::available_space(folder).map(|free| free / 10 * 9), Ok);
    let (most, file) = (most.map_err(failure)?, tempfile::tempfile_in(folder).map_err(failure)?);
    // A write past `ulimit -f` then fails as one to a full disk does.
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default()).map_err(failure)?;
    Ok((Box::new(file), most))
}

impl Partitioning {
    pub fn serve(&self, solver: &mut Solver) {
        self.partitions.iter().for_each(|partitions| solver.partition(partitions.clone()));
    }

    /// For `--stats`.
    pub fn print_usage(&self) {
        let Some((states @ 1.., size)) = self.partitions.as_deref().map(Partitions::take_usage)
        else {
            return;
        };
        let mut facts = vec![format!("partition: {} at most", count(states, "state"))];
        facts.push(format!("runs {}", bytes(size)));
        #[cfg(feature = "cluster")]
        facts.extend(
            self.cluster.iter().map(|it| format!("sent {}", count(it.bytes_sent(), "byte"))),
        );
        console::message(&format!("  {}\n", console::message_ink().paint(FAINT, facts.join(", "))));
    }
}

#[cfg(feature = "cluster")]
impl Drop for Partitioning {
    fn drop(&mut self) {
        self.cluster.iter().for_each(|cluster| cluster.close());
    }
}
