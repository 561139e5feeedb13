//! One proof over 239,500,800 states: in memory, on disk and, with the feature `cluster`, by two processes.

use std::net::TcpListener;
use std::process::Command;
use std::{fs, thread};

use super::measure::{Run, measure};
use super::{BINARY, scratch};

const CASE: &str = "3 4\n2 1 3 4\n5 6 7 8\n9 10 11 .\n";
/// Half of the arrangements of twelve things.
const STATES: u64 = 479_001_600 / 2;

pub fn compare() {
    // Beside the C++ solvers, `sliding-tiles` would name a file.
    fs::create_dir_all(scratch("large")).expect("the target directory can be written");
    fs::write(scratch("large.in"), CASE).expect("the target directory can be written");
    let alone = solve(&[]);
    let describe = |name: &str, run: &Run| {
        let (wall, times, size) = (run.wall, run.wall / alone.wall, run.bytes / f64::from(1 << 20));
        println!("{name}: {wall:.1} s, which is {times:.2} times that in memory, in {size:.0} MiB");
    };
    println!();
    describe("large", &alone);
    let spilt = solve(&["--max-memory", "256M", "--spill", "."]);
    describe("large on disk", &spilt);
    println!("{}", spilt.stderr.lines().last().unwrap_or_default());
    assert!(spilt.stdout == alone.stdout, "large: the answers differ");
    assert!(alone.stdout.contains(&format!("\"states\":{STATES}")));
    if !cfg!(feature = "cluster") {
        return;
    }

    let ports = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").expect("a port is free"));
    let lines = ports.map(|port| format!("{}\n", port.local_addr().expect("it is bound")));
    fs::write(scratch("large/hosts"), lines.concat()).expect("the target directory can be written");
    let hosts = thread::scope(|scope| {
        let start = |host| scope.spawn(move || solve(&["--hosts", "hosts", "--host", host]));
        ["1", "2"].map(start).map(|host| host.join().expect("a host ends"))
    });
    assert!(hosts[0].stdout == alone.stdout, "large: the answers differ");
    let number_after = |stats: &str, word: &str| {
        let number = stats.split(word).nth(1).and_then(|rest| rest.split(' ').next());
        number.and_then(|it| it.replace(',', "").parse::<f64>().ok()).expect("--stats gives it")
    };
    for (host, run) in (1..).zip(&hosts) {
        describe(&format!("large, host {host} of 2"), run);
        let [held, sent] =
            ["partition: ", "sent "].map(|word| number_after(&run.stderr, word) / STATES as f64);
        println!(
            "  it held {:.1}% of the states, and sent {sent:.2} bytes for each of all",
            100.0 * held
        );
    }
}

fn solve(more: &[&str]) -> Run {
    let mut command = Command::new(BINARY);
    command.args([
        "sliding-tiles",
        "--judge",
        "--json",
        "--stats",
        "--search",
        "bfs",
        "--threads",
        "1",
    ]);
    measure(command.args(more).current_dir(scratch("large")), &scratch("large.in"))
}
