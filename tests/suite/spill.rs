//! Searches that go on on disk, and disks that fail.

use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};

use puzzle_run::search::Partitions;
use puzzle_run::{Algorithm, Options, Puzzle, Reason, Solver, Verdict};

/// Half of the 9! arrangements can be reached, and none of those wins.
const SWAPPED: &str = "use sliding-tiles\nlevel \"\"\"\n213\n456\n78.\n\"\"\"";

#[derive(Clone, Copy, PartialEq)]
enum Failing {
    Full,
    Truncated,
    Flipped,
}

/// A disk that fails at its 300th write.
struct Disk {
    bytes: Cursor<Vec<u8>>,
    writes: usize,
    failing: Failing,
}

impl Write for Disk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writes += 1;
        let (written, all) = (self.bytes.write(bytes), self.bytes.get_mut());
        match self.failing {
            _ if self.writes != 300 => {}
            Failing::Full => return Err(io::ErrorKind::StorageFull.into()),
            Failing::Truncated => all.truncate(all.len() / 2),
            Failing::Flipped => all.iter_mut().step_by(24).for_each(|byte| *byte ^= 1),
        }
        written
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for Disk {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.bytes.read(bytes)
    }
}

impl Seek for Disk {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.bytes.seek(to)
    }
}

#[test]
fn a_disk_that_fails_gives_no_verdict() {
    let puzzle = Puzzle::parse("swapped.puzzle", SWAPPED).unwrap();
    let mut options = Options::default();
    options.algorithm = Algorithm::Bfs;
    for failing in [Failing::Full, Failing::Truncated, Failing::Flipped] {
        let disk = Box::new(Disk { bytes: Cursor::default(), writes: 0, failing });
        let (mut solver, mut partitions) =
            (Solver::new(&puzzle, options), Partitions::new(Some((disk, u64::MAX)), None));
        partitions.is_forced = true;
        solver.partition(partitions.into());
        let verdict = solver.solve(&puzzle.levels()[0]).unwrap().verdict;
        let wanted = if failing == Failing::Full { Reason::Disk } else { Reason::Damaged };
        assert!(
            matches!(verdict, Verdict::Undecided { reason, at_least: 5..15, .. } if reason == wanted),
            "{verdict:?}"
        );
    }
}

#[cfg(feature = "cli")]
mod command {
    use super::SWAPPED;
    use crate::support::{Folder, snapshot};

    const TIGHT: [&str; 3] = ["spec.puzzle", "--max-memory", "1M"];

    fn folder(spec: &str) -> Folder {
        Folder::new().with("spec.puzzle", spec)
    }

    #[test]
    fn a_search_goes_on_past_its_memory_and_leaves_no_file() {
        let folder = folder(SWAPPED);
        let run = |more: &[&str]| folder.run(&[&TIGHT, more].concat());
        assert!(run(&[]).expect_code(3).stdout.contains("--spill"));
        let record = &run(&["--spill", ".", "--json"]).expect_code(0).records()[0];
        assert_eq!(
            (record["status"].as_str(), record["states"].as_u64()),
            (Some("unsolvable"), Some(181_440))
        );
        let record =
            &run(&["--spill", ".", "--max-disk", "100K", "--json"]).expect_code(3).records()[0];
        assert!(
            record["reason"] == "max-disk" && record["at_least"].as_u64() > Some(10),
            "{record}"
        );
        assert_eq!(std::fs::read_dir(folder.path(".")).unwrap().count(), 1);
    }

    #[test]
    fn the_path_is_the_one_in_memory() {
        let folder = folder("use sliding-tiles\nlevel \"\"\"\n867\n254\n3.1\n\"\"\"");
        let spilt = folder.run(&[&TIGHT[..], &["--spill", ".", "--stats"]].concat()).expect_code(0);
        assert!(spilt.stdout.contains("31 moves") && spilt.stderr.contains("partition: "));
        assert_eq!(spilt.stdout, folder.run(&["spec.puzzle"]).stdout);
    }

    #[test]
    fn explore_counts_the_positions_on_disk() {
        let folder = folder(SWAPPED);
        let run = |more: &[&str]| folder.run(&[&["explore"], more].concat()).expect_code(0);
        let counted = &run(&[&TIGHT[..], &["--spill", ".", "--json"]].concat()).records()[0];
        let whole = &run(&["spec.puzzle", "--json"]).records()[0];
        assert!(
            counted.get("dead_ends").is_none() && counted["by_cost"] == whole["by_cost"],
            "{counted}"
        );
    }

    #[test]
    fn misuse_is_refused() {
        let folder = folder(SWAPPED);
        let misuses = [
            &["--spill", "nowhere"][..],
            &["--spill", ".", "--search", "dfs"],
            &["--max-disk", "1G"],
        ];
        let said = misuses.map(|more| folder.run(&[&TIGHT, more].concat()).expect_code(2).stderr);
        snapshot("solving", "spill_misused", &said.concat());
    }
}
