//! The `tranche` command.

mod bombs;
mod demo;
mod files;
mod look;
mod namesakes;
mod serve;
mod steer;
mod wait;

use std::process::Stdio;

use serde_json::Value;
use tokio::{
    io::{AsyncBufReadExt, BufReader, Lines},
    process::{Child, ChildStdout, Command},
    time::timeout,
};

pub(crate) use self::namesakes::make_again;
use crate::harness::{App, PATIENCE, Ran, Scope, binary};

const CANARY: &str = "batches: [{to: 1, after: [{approval: {}}]}]";
const GATE: &str = "batch-1-after-1";

fn web() -> App {
    App::new("web", 3)
}

fn manifest(name: &str) -> String {
    let head = format!("apiVersion: tranche.dev/v1\nkind: RolloutPlan\nmetadata: {{name: {name}}}");
    format!("{head}\nspec:\n  workload: {{name: {name}}}\n  {CANARY}\n")
}

/// The command with no kubeconfig, and none of the user's settings.
pub(crate) fn bare(args: &[&str]) -> Command {
    let mut command = Command::new(binary("tranche"));
    command
        .args(args)
        .env("KUBECONFIG", "/nonexistent")
        .env_remove("TRANCHE_SERVER")
        .env_remove("TRANCHE_STATUS_SERVER");
    command
}

pub(crate) async fn json(scope: &Scope<'_>, args: &[&str]) -> Value {
    serde_json::from_str(&scope.tranche(&[args, &["-o", "json"]].concat()).await.ok()).unwrap()
}

#[track_caller]
pub(crate) fn assert_has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "no {wanted:?} in:\n{text}");
}

#[track_caller]
pub(crate) fn assert_exit(ran: &Ran, code: i32, wanted: &str) {
    assert_eq!(ran.code, code, "{ran:?}");
    assert_has(&format!("{}{}", ran.stdout, ran.stderr), wanted);
}

/// A command in the background.
pub(crate) struct Running {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
    seen: String,
}

impl Running {
    pub(crate) fn start(mut command: Command) -> Self {
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
        Self { lines: BufReader::new(child.stdout.take().unwrap()).lines(), child, seen: String::new() }
    }

    pub(crate) async fn next_line(&mut self) -> Option<String> {
        let line = timeout(PATIENCE, self.lines.next_line()).await;
        let line = line.unwrap_or_else(|_| panic!("it went silent after:\n{}", self.seen)).unwrap()?;
        self.seen += &format!("{line}\n");
        Some(line)
    }

    pub(crate) async fn until_line(&mut self, wanted: &str) {
        while let Some(line) = self.next_line().await {
            if line.contains(wanted) {
                return;
            }
        }
        panic!("it ended without {wanted:?}:\n{}", self.seen);
    }

    /// Its exit code, and all that it printed.
    pub(crate) async fn finish(mut self) -> (Option<i32>, String) {
        while self.next_line().await.is_some() {}
        (self.child.wait().await.unwrap().code(), self.seen)
    }

    /// Closes its output, as `| head` does.
    fn hang_up(self) -> Child {
        self.child
    }
}
