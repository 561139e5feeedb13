//! Searches that processes share, on the loopback interface.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::thread;

use crate::random::varied_spec;
use crate::support::{Folder, Outcome, finish, snapshot};

const SWAPPED: &str = "use sliding-tiles\nlevel \"\"\"\n213\n456\n78.\n\"\"\"";

/// A folder with a spec and a file of free ports, as Notepad saves it.
fn cluster(hosts: usize, spec: &str) -> Folder {
    let listeners: Vec<_> = (0..hosts).map(|_| TcpListener::bind("127.0.0.1:0").unwrap()).collect();
    let lines = listeners.iter().map(|listener| format!("{}\r\n", listener.local_addr().unwrap()));
    Folder::new()
        .with("hosts", format!("\u{feff}{}", String::from_iter(lines)))
        .with("spec.puzzle", spec)
}

fn command(folder: &Folder, host: usize, args: &str) -> std::process::Command {
    let line = format!("{args} --threads 1 --hosts hosts --host {host}");
    folder.command(&Vec::from_iter(line.split(' ')))
}

/// Runs a host for each of some command lines.
fn run(folder: &Folder, lines: &[&str]) -> Vec<Outcome> {
    thread::scope(|scope| {
        let start =
            |(host, args)| scope.spawn(move || finish(&mut command(folder, host, args), b""));
        let hosts: Vec<_> = (1..).zip(lines.iter().copied()).map(start).collect();
        hosts.into_iter().map(|host| host.join().unwrap()).collect()
    })
}

#[test]
fn three_processes_agree_with_one_on_random_specs() {
    const ARGS: &str = "spec.puzzle --json --backend interpreter --max-states";
    let specs = std::env::var("RANDOM_SPECS").map_or(30, |count| count.parse().unwrap());
    let mut solved = 0;
    for seed in 0..specs {
        let folder = cluster(3, &varied_spec(seed));
        let alone = folder.run(&Vec::from_iter(ARGS.split(' ').chain(["200"])));
        let (shared, spilling) = (format!("{ARGS} 2000"), format!("{ARGS} 2000 --spill ."));
        let hosts = run(&folder, &[&shared, &spilling, &shared]);
        assert!(hosts[1..].iter().all(|host| host.stdout.is_empty() && host.code == hosts[0].code));
        let got = hosts[0].records();
        for (expected, got) in
            alone.records().iter().zip(&got).filter(|(it, _)| it["status"] != "undecided")
        {
            assert!(
                ["status", "cost", "path"].iter().all(|field| got[field] == expected[field]),
                "seed {seed}: {got}"
            );
            solved += usize::from(got["status"] == "solved");
        }
        if !alone.stdout.contains("undecided") {
            assert_eq!(
                (got.len(), &hosts[0].stderr),
                (alone.records().len(), &alone.stderr),
                "seed {seed}"
            );
        }
    }
    assert!(solved > 0);
}

#[test]
fn each_host_holds_its_share() {
    let folder = cluster(2, SWAPPED);
    let hosts = run(&folder, &["spec.puzzle --json --stats"; 2]);
    assert_eq!(hosts[0].records()[0]["states"], 181_440);
    let held = hosts.iter().map(|host| {
        let count = host.stderr.split("partition: ").nth(1).unwrap().split(' ').next().unwrap();
        count.replace(',', "").parse::<u64>().unwrap()
    });
    let held = Vec::from_iter(held);
    assert!(
        held.iter().sum::<u64>() == 181_440 && held.iter().all(|&held| held < 100_000),
        "{held:?}"
    );

    let counted = &run(&folder, &["explore spec.puzzle --json"; 2])[0].records()[0];
    assert_eq!(
        counted["by_cost"],
        folder.run(&["explore", "spec.puzzle", "--json"]).records()[0]["by_cost"]
    );
}

#[test]
fn hosts_that_were_asked_different_things_refuse() {
    let folder = cluster(2, SWAPPED).with("other.puzzle", format!("limit 9 moves\n{SWAPPED}"));
    let folder = folder.with("a.txt", "123\n45.\n").with("b.txt", "123\n4.5\n");
    for (lines, difference) in [
        (["spec.puzzle", "other.puzzle"], "another spec"),
        (["spec.puzzle --levels a.txt", "spec.puzzle --levels b.txt"], "other levels"),
        (["spec.puzzle", "spec.puzzle --max-moves 9"], "other options"),
    ] {
        for (host, other) in run(&folder, &lines).into_iter().zip([2, 1]) {
            let Outcome { stdout, stderr, .. } = host.expect_code(2);
            let is_named = stderr.contains(&format!("host {other} (127.0.0.1:"));
            assert!(stdout.is_empty() && is_named && stderr.contains(difference), "{stderr}");
        }
    }
}

#[test]
fn a_killed_host_ends_the_others_with_no_verdict() {
    let endless =
        "var n in 0..999999999999 = 0\nparam goal = 1\nmove add { n += 1 }\nwin when n == goal
        level\nlevel (goal = -1)";
    let folder = cluster(3, endless);
    let [mut first, mut second, third] =
        [1, 2, 3].map(|host| command(&folder, host, "spec.puzzle --json").spawn().unwrap());
    let mut results = BufReader::new(first.stdout.take().unwrap()).lines();
    assert!(results.next().unwrap().unwrap().contains("solved"));
    second.kill().and_then(|()| second.wait()).unwrap();
    for host in [first, third] {
        let output = host.wait_with_output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(3)
                && said.contains("host 2 (")
                && said.lines().count() == 1,
            "{said}"
        );
    }
    assert!(results.next().is_none());
}

#[test]
fn a_bad_file_of_hosts_is_refused() {
    let files = ["127.0.0.1\n", "0.0.0.0:7001\n", "127.0.0.1:7001\n\n127.0.0.1:7001\n", "\n"];
    let said = files.map(|hosts| {
        let folder = cluster(1, SWAPPED).with("hosts", hosts);
        run(&folder, &["spec.puzzle"]).remove(0).expect_code(2).stderr
    });
    snapshot("solving", "hosts_misused", &said.concat());
}
