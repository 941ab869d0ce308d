//! How the `tranche-sandbox` binary starts and ends.

use std::{
    env, fs,
    io::{BufRead, BufReader},
    os::unix::{fs::PermissionsExt, process::CommandExt},
    path::Path,
    process::{Child, Command, Stdio},
};

use rustix::process::{Pid, Signal, kill_process_group};
use tempfile::{TempDir, tempdir};

use crate::harness::eventually;

const BINARY: &str = env!("CARGO_BIN_EXE_tranche-sandbox");

/// The binary, with a temporary directory and a process group to itself.
struct Running {
    owner: Child,
    temporary: TempDir,
}

impl Running {
    fn start() -> Self {
        let temporary = tempdir().unwrap();
        let mut command = Command::new(BINARY);
        command.env("TMPDIR", temporary.path()).stdout(Stdio::piped()).process_group(0);
        let mut owner = command.spawn().unwrap();
        let line = BufReader::new(owner.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let kubeconfig = line.strip_prefix("export KUBECONFIG=").unwrap().trim_matches('\'');
        assert!(Path::new(kubeconfig).exists());
        Self { owner, temporary }
    }

    /// The owner's children, and the process groups that they lead.
    fn groups(&self) -> Vec<u32> {
        let children = living_processes().into_iter().filter(|it| it.parent == self.owner.id());
        children.map(|child| child.group).collect()
    }

    fn signal(&self, signal: Signal) {
        kill_process_group(Pid::from_child(&self.owner), signal).unwrap();
    }

    fn left_files(&self) -> bool {
        fs::read_dir(self.temporary.path()).unwrap().next().is_some()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.owner.kill();
        let _ = self.owner.wait();
    }
}

struct Living {
    parent: u32,
    group: u32,
}

fn living_processes() -> Vec<Living> {
    let listing = Command::new("ps").args(["-A", "-o", "ppid=,pgid=,stat="]).output().unwrap();
    let parse = |line: &str| {
        let mut fields = line.split_whitespace();
        let parent = fields.next()?.parse().ok()?;
        let group = fields.next()?.parse().ok()?;
        (!fields.next()?.starts_with('Z')).then_some(Living { parent, group })
    };
    String::from_utf8_lossy(&listing.stdout).lines().filter_map(parse).collect()
}

fn any_alive_in(groups: &[u32]) -> bool {
    living_processes().iter().any(|process| groups.contains(&process.group))
}

#[tokio::test]
async fn nothing_outlives_a_killed_owner() {
    let running = Running::start();
    let groups = running.groups();
    assert_eq!(groups.len(), 4, "three servers and the janitor");

    running.signal(Signal::KILL);
    eventually("the children to end", async || (!any_alive_in(&groups)).then_some(())).await;
    assert!(!running.left_files());
}

#[test]
fn an_interrupted_owner_cleans_up_before_it_exits() {
    let mut running = Running::start();
    let groups = running.groups();

    running.signal(Signal::INT);
    assert!(running.owner.wait().unwrap().success());
    assert!(!running.left_files());
    assert!(!any_alive_in(&groups));
}

#[test]
fn an_old_program_is_passed_over_and_a_dying_one_shows_its_log() {
    let etcd = |version: &str| {
        let directory = tempdir().unwrap();
        let path = directory.path().join("etcd");
        let script = format!(
            "#!/bin/sh\n\
             [ \"$1\" = --version ] && exec echo 'etcd Version: {version}'\n\
             echo 'last words of {version}'; exit 3\n"
        );
        fs::write(&path, script).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        directory
    };
    let (old, new) = (etcd("3.3.0"), etcd("3.6.0"));
    let path = format!("{}:{}:{}", old.path().display(), new.path().display(), env::var("PATH").unwrap());

    let output = Command::new(BINARY).env("PATH", path).output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success());
    assert!(stderr.contains("last words of 3.6.0"), "{stderr}");
}
