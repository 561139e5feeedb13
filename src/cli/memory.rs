//! How much memory a search may take when the user sets no limit.

use std::fs;
use std::path::Path;

use sysinfo::{MemoryRefreshKind, System};

/// The files of one version of Linux control groups.
struct Hierarchy {
    mount: &'static str,
    /// How its line in `/proc/self/cgroup` names it.
    controller: &'static str,
    /// Past any of these, the process is killed or slowed to a crawl.
    limits: &'static [&'static str],
    usage: &'static str,
    /// The entry of `memory.stat` for cached files, which the kernel drops before it kills.
    reclaimable: &'static str,
}

const HIERARCHIES: [Hierarchy; 2] = [
    Hierarchy {
        mount: "sys/fs/cgroup",
        controller: "",
        limits: &["memory.max", "memory.high"],
        usage: "memory.current",
        reclaimable: "inactive_file ",
    },
    Hierarchy {
        mount: "sys/fs/cgroup/memory",
        controller: "memory",
        limits: &["memory.limit_in_bytes"],
        usage: "memory.usage_in_bytes",
        reclaimable: "total_inactive_file ",
    },
];

/// Three quarters of the least that the machine, the container and `ulimit` leave. The rest is for
/// what the search does not count.
pub fn default_limit() -> Option<u64> {
    let root = Path::new("/");
    let bounds =
        [left_on_machine(), left_in_container(root), left_under_ulimit(root).map(less_threads)];
    bounds.into_iter().flatten().min().map(|bytes| bytes / 4 * 3)
}

/// Each thread that is yet to start reserves address space for a stack and an allocator's arena.
fn less_threads(left: u64) -> u64 {
    const RESERVED: u64 = 80 << 20;
    let others = std::thread::available_parallelism().map_or(0, |cores| cores.get() as u64 - 1);
    left - (others * RESERVED).min(left / 2)
}

fn left_on_machine() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    Some(system.available_memory()).filter(|&bytes| bytes > 0)
}

/// A limit may be set on the process's own group or on any above it. `sysinfo` looks only at one.
fn left_in_container(root: &Path) -> Option<u64> {
    let memberships = fs::read_to_string(root.join("proc/self/cgroup")).ok()?;
    let left = memberships.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let is_named = |each: &&Hierarchy| controllers.split(',').any(|c| c == each.controller);
        let hierarchy = HIERARCHIES.iter().find(is_named)?;
        let mount = root.join(hierarchy.mount);
        Path::new(group).ancestors().filter_map(|group| hierarchy.left(&mount.join(group))).min()
    });
    left.min()
}

impl Hierarchy {
    fn left(&self, group: &Path) -> Option<u64> {
        let number = |file, key| number_after(&fs::read_to_string(group.join(file)).ok()?, key);
        // The first version writes "no limit" as a huge number, and the second as a word.
        let limits = self.limits.iter().filter_map(|&file| number(file, ""));
        let limit = limits.min().filter(|&limit| limit < 1 << 60)?;
        let usage = number(self.usage, "").unwrap_or(0);
        let reclaimable = number("memory.stat", self.reclaimable).unwrap_or(0);
        Some(limit.saturating_sub(usage.saturating_sub(reclaimable)))
    }
}

fn left_under_ulimit(root: &Path) -> Option<u64> {
    let limits = fs::read_to_string(root.join("proc/self/limits")).ok()?;
    let left = |limit, usage| {
        let limit = number_after(&limits, limit)?;
        let status = fs::read_to_string(root.join("proc/self/status")).unwrap_or_default();
        Some(limit.saturating_sub(1024 * number_after(&status, usage).unwrap_or(0)))
    };
    left("Max address space", "VmSize:").into_iter().chain(left("Max data size", "VmData:")).min()
}

/// The number that follows `key` on the first line that starts with it.
fn number_after(text: &str, key: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(key))?.split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn system(files: &[(&str, &str)]) -> tempfile::TempDir {
        let root = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        root
    }

    #[test]
    fn a_limit_on_an_outer_group_holds() {
        let root = system(&[
            ("proc/self/cgroup", "0::/pod/job\n"),
            ("sys/fs/cgroup/pod/job/memory.max", "max\n"),
            ("sys/fs/cgroup/pod/memory.max", "1000\n"),
            ("sys/fs/cgroup/pod/memory.current", "400\n"),
            ("sys/fs/cgroup/pod/memory.stat", "anon 300\ninactive_file 100\n"),
        ]);
        assert_eq!(left_in_container(root.path()), Some(700));
    }

    #[test]
    fn the_limit_at_which_a_group_is_throttled_holds() {
        for most in ["max\n", "1000\n"] {
            let root = system(&[
                ("proc/self/cgroup", "0::/job\n"),
                ("sys/fs/cgroup/job/memory.max", most),
                ("sys/fs/cgroup/job/memory.high", "600\n"),
            ]);
            assert_eq!(left_in_container(root.path()), Some(600));
        }
    }

    #[test]
    fn a_container_may_see_its_first_version_group_as_the_root() {
        let root = system(&[
            ("proc/self/cgroup", "5:cpu,cpuacct:/docker/x\n4:memory:/docker/x\n"),
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "2000\n"),
            ("sys/fs/cgroup/memory/memory.usage_in_bytes", "500\n"),
        ]);
        assert_eq!(left_in_container(root.path()), Some(1500));
    }

    #[test]
    fn address_space_in_use_is_not_left() {
        let limits = "Max data size  unlimited  unlimited  bytes\nMax address space  5000  9000\n";
        let root =
            system(&[("proc/self/limits", limits), ("proc/self/status", "VmSize:\t 2 kB\n")]);
        assert_eq!(left_under_ulimit(root.path()), Some(5000 - 2048));
    }
}
