//! `demo`.

use std::fs;

use rustix::process::{Pid, Signal, kill_process};
use tempfile::{TempDir, tempdir};

use super::{Running, assert_has, bare};
use crate::harness::{eventually, same};

/// Runs it outside the checkout, with its temporary files where they can be told apart.
fn start(directory: &TempDir) -> Running {
    let mut command = bare(&["demo"]);
    command.current_dir(directory).env("TMPDIR", directory.path());
    Running::start(command)
}

fn processes_in(directory: &TempDir) -> usize {
    let working_directories =
        fs::read_dir("/proc").unwrap().filter_map(|it| fs::read_link(it.ok()?.path().join("cwd")).ok());
    working_directories.filter(|it| it.starts_with(directory.path())).count()
}

async fn until_nothing_is_left(directory: &TempDir) {
    let left = async || (processes_in(directory), fs::read_dir(directory).unwrap().count());
    eventually("no process and no file", async || same(left().await, (0, 0))).await;
}

#[tokio::test]
async fn the_demo_tells_its_story_and_leaves_nothing() {
    let directory = tempdir().unwrap();
    let mut demo = start(&directory);
    let story = [
        "pods are simulated",
        "Pods replaced by adding the plan: 0.",
        "new 1/1",
        "waits 3s",
        "needs approval",
        "$ tranche approve web",
        "●●●●●●●●●● ",
        "keeps crashing",
        "$ tranche abort web",
        "Failed (Aborted)",
        "Complete (Released)",
    ];
    for line in story {
        demo.until_line(line).await;
    }
    let (code, seen) = demo.finish().await;
    assert_eq!(code, Some(0));
    assert_has(&seen, "since the plan was added: 10 of 10.");
    until_nothing_is_left(&directory).await;
}

#[tokio::test]
async fn an_interrupted_demo_leaves_nothing() {
    let directory = tempdir().unwrap();
    let mut demo = start(&directory);
    demo.until_line("$ kubectl apply").await;
    assert!(processes_in(&directory) >= 3);
    let pid = Pid::from_raw(demo.child.id().unwrap().try_into().unwrap()).unwrap();
    kill_process(pid, Signal::INT).unwrap();
    assert_eq!(demo.finish().await.0, Some(130));
    until_nothing_is_left(&directory).await;
}
