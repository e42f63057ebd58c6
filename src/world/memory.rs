//! Refuses a crowd that would not fit, before the system has to.

use std::fs;
use std::path::Path;

use ae3d_core::instance::Instance;
use ae3d_crowd::{Crowd, Group, Rect, Settings};

use super::World;
use crate::Error;
use crate::error::Cause;

/// The bytes that so many figures take on the least ground, which is known before anything is loaded.
pub(super) fn at_least(figures: usize) -> u64 {
    let mut settings = Settings::new(Rect::new([0.0; 2], [1.0; 2]));
    settings.groups.push(Group::new(figures, [settings.ground]));
    Crowd::bytes_needed(&settings).unwrap_or(0)
}

pub(super) fn check(figures: usize, crowd_bytes: u64) -> Result<(), Error> {
    // The instance ring is in the host's memory too, unless the device has its own.
    let needs = crowd_bytes + 2 * (figures * size_of::<Instance>()) as u64;
    World::free_memory().holds(needs, || format!("{figures} figures need"))
}

impl World {
    /// What this process may yet take, under the tightest of its limits.
    pub fn free_memory() -> Free {
        let mut system = sysinfo::System::new();
        system.refresh_memory();
        // A platform that cannot say reports nothing free.
        let bytes = Some(system.available_memory()).filter(|&it| it > 0).unwrap_or(u64::MAX);
        let root = Path::new("/");
        let limits = under_cgroups(root).into_iter().chain(under_ulimits(root));
        limits.fold(Free { bytes, place: "on this machine" }, Free::min)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Free {
    bytes: u64,
    place: &'static str,
}

impl Free {
    /// `who` starts the refusal.
    pub fn holds(self, needs: u64, who: impl FnOnce() -> String) -> Result<(), Error> {
        let Self { bytes, place } = self;
        let [needs_mb, free_mb] = [needs.div_ceil(1 << 20), bytes >> 20];
        let refusal = || Cause::Memory { who: who(), needs_mb, free_mb, place }.into();
        (needs <= bytes).then_some(()).ok_or_else(refusal)
    }
}

/// The limit may be on the process's own group or on any above it, in either version of cgroups.
fn under_cgroups(root: &Path) -> Option<Free> {
    let groups = read(&root.join("proc/self/cgroup"));
    let tightest = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        // The files that a group has cached give way, so only its anonymous memory counts as used.
        let (mount, limit, used) = match controllers {
            "" => ("sys/fs/cgroup", "memory.max", "anon "),
            "memory" => ("sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss "),
            _ => return None,
        };
        let free = |group: &Path| {
            let read = |file| read(&root.join(mount).join(group).join(file));
            let used = number_after(used, &read("memory.stat")).unwrap_or(0);
            Some(number_after("", &read(limit))?.saturating_sub(used))
        };
        Path::new(group).ancestors().filter_map(free).min()
    };
    let bytes = groups.lines().filter_map(tightest).min()?;
    Some(Free { bytes, place: "under the cgroup's limit" })
}

fn under_ulimits(root: &Path) -> Option<Free> {
    let [limits, status] = ["limits", "status"].map(|it| read(&root.join("proc/self").join(it)));
    let free = |(limit, used_kb, place)| {
        let used = number_after(used_kb, &status)? << 10;
        Some(Free { bytes: number_after(limit, &limits)?.saturating_sub(used), place })
    };
    [
        ("Max address space", "VmSize:", "under `ulimit -v`"),
        ("Max data size", "VmData:", "under `ulimit -d`"),
    ]
    .into_iter()
    .filter_map(free)
    .min()
}

/// A system that lacks the file has no such limit.
fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_default()
}

/// None if the line that starts so has a word there, such as `unlimited`.
fn number_after(start: &str, text: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(start))?.split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cgroups_limit_is_found_on_any_group_above_the_process_in_either_version() {
        let root = tempfile::tempdir().unwrap();
        let free_with = |files: &[(&str, &str)]| {
            for (name, text) in files {
                let path = root.path().join(name);
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                fs::write(path, text).unwrap();
            }
            under_cgroups(root.path()).map(|free| free.bytes)
        };
        let unlimited = [
            ("proc/self/cgroup", "4:memory:/docker/abc\n1:cpu:/\n0::/slice/scope\n"),
            ("sys/fs/cgroup/slice/scope/memory.max", "max\n"),
        ];
        assert_eq!(free_with(&unlimited), None);
        let on_the_parent = [
            ("sys/fs/cgroup/slice/memory.max", "9000\n"),
            ("sys/fs/cgroup/slice/memory.stat", "anon_thp 7\nanon 1000\nfile 8000\n"),
        ];
        assert_eq!(free_with(&on_the_parent), Some(8000));
        // A container sees its own group as the root.
        let in_a_container = [
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n"),
            ("sys/fs/cgroup/memory/memory.stat", "rss 1\ntotal_rss 2000\n"),
        ];
        assert_eq!(free_with(&in_a_container), Some(3000));
    }
}
