//! A reader's terminal.

use std::{collections::BTreeMap, env, ffi::OsString, fs, os::unix::fs::symlink, path::Path, process::Stdio};

use regex::Regex;
use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::{
    process::{Child, Command},
    task::block_in_place,
};
use tranche_sandbox::{Program, locate};

use super::pages::ROOT;
use crate::harness::{PATIENCE, Ran, Scope, binary, eventually};

/// Commands that only look, so that they can be repeated until the cluster has caught up with the page.
const LOOKS: [&str; 5] = ["tranche status", "tranche history", "tranche check", "kubectl get", "sets"];

/// Its directory looks like the top of a clone, and may be written to.
pub(crate) struct Shell {
    directory: TempDir,
    variables: BTreeMap<OsString, OsString>,
    /// It stands for `default` in what is printed.
    namespace: String,
    /// What the reader has typed that lasts, such as a function.
    pub(super) prelude: String,
}

/// A block that keeps running, with all that it has started.
pub(super) struct Job(pub(super) Child, Pid);

impl Drop for Job {
    fn drop(&mut self) {
        kill_process_group(self.1, Signal::KILL).ok();
    }
}

impl Shell {
    /// With no cluster.
    pub(super) fn new() -> Self {
        let directory = tempfile::tempdir().unwrap();
        for name in ["charts", "examples"] {
            symlink(Path::new(ROOT).join(name), directory.path().join(name)).unwrap();
        }
        fs::create_dir(directory.path().join("target")).unwrap();
        symlink(binary(""), directory.path().join("target/debug")).unwrap();
        let programs = [Program::Kubectl, Program::Helm, Program::Jq].map(|it| block_in_place(|| locate(it).unwrap()));
        let directories = programs.iter().map(|program| program.parent().unwrap().to_owned());
        let inherited = env::var_os("PATH").unwrap();
        let path = env::join_paths([binary("")].into_iter().chain(directories).chain(env::split_paths(&inherited)));
        let mut shell =
            Self { directory, variables: BTreeMap::new(), namespace: "default".to_owned(), prelude: String::new() };
        shell.set("PATH", path.unwrap()).set("KUBECONFIG", "/nonexistent");
        shell.set("KUBECACHEDIR", shell.directory.path().join("cache"));
        shell
    }

    /// As a service account of this name, with these ClusterRoles in the test's namespace and no other rights.
    pub(crate) async fn of(scope: &Scope<'_>, name: &str, roles: &[&str]) -> Self {
        Self::with_token(scope, &crate::installation::account(scope, name, roles).await)
    }

    pub(super) fn with_token(scope: &Scope<'_>, token: &str) -> Self {
        let mut config: Value = serde_saphyr::from_str(&fs::read_to_string(&scope.world.kubeconfig).unwrap()).unwrap();
        config["users"][0]["user"] = json!({"token": token.trim()});
        config["contexts"][0]["context"]["namespace"] = json!(scope.namespace);
        let mut shell = Self { namespace: scope.namespace.clone(), ..Self::new() };
        for (name, value) in scope.tranche_command(&[]).as_std().get_envs() {
            shell.set(name, value.unwrap());
        }
        shell.write("kubeconfig", &config.to_string());
        shell.set("KUBECONFIG", shell.directory.path().join("kubeconfig"));
        shell
    }

    pub(super) fn set(&mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> &mut Self {
        self.variables.insert(name.into(), value.into());
        self
    }

    pub(super) fn write(&self, name: &str, text: &str) {
        fs::write(self.directory.path().join(name), text).unwrap();
    }

    fn command(&self, script: &str) -> Command {
        // The reader presses Ctrl-C when the comment says to.
        let line = |line: &str| match line.split_once("# Ctrl-C once it ") {
            Some((watch, text)) => format!("grep -q '{text}' <(exec {watch} 2>&1); kill $! || true\n"),
            None => format!("{line}\n"),
        };
        let mut command = Command::new("bash");
        command.args([
            "-euo",
            "pipefail",
            "-c",
            &(self.prelude.clone() + &script.lines().map(line).collect::<String>()),
        ]);
        command.envs(&self.variables).current_dir(&self.directory);
        command
    }

    pub(super) async fn try_run(&self, script: &str) -> Ran {
        tokio::time::timeout(PATIENCE, Ran::of(self.command(script), "")).await.expect(script)
    }

    pub(crate) async fn run(&self, script: &str) -> String {
        let ran = self.try_run(script).await;
        assert_eq!(ran.code, 0, "{script}\n{ran:?}");
        ran.stdout
    }

    pub(super) fn start(&self, script: &str) -> Job {
        let child = self.command(script).process_group(0).stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap();
        let group = Pid::from_raw(child.id().unwrap().try_into().unwrap()).unwrap();
        Job(child, group)
    }

    /// Types each command of a console block, and expects what the page shows after it.
    pub(super) async fn follow(&self, block: &str) {
        for step in format!("\n{block}").split("\n$ ").skip(1) {
            let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
            let attempt = async || {
                let ran = self.try_run(command).await;
                let [seen, wanted] = [&ran.stdout, shown].map(|text| self.essence(text));
                if seen == wanted { Ok(()) } else { Err(format!("{command}: {ran:?}\n{seen:#?}\nis not\n{wanted:#?}")) }
            };
            if LOOKS.iter().any(|look| command.starts_with(look)) {
                eventually("what the page shows", attempt).await;
            } else {
                attempt().await.unwrap_or_else(|miss| panic!("{miss}"));
            }
        }
    }

    /// The lines, without what differs from run to run: generated names, times, widths, and a wait's passing news.
    fn essence(&self, text: &str) -> Vec<String> {
        let varying = Regex::new(r"web-[a-z0-9]{8,10}(-[a-z0-9]{5})?|\d{4}-\S+Z|  (\d+[smhd])+\b").unwrap();
        let text =
            text.replace(&format!("system:serviceaccount:{}:", self.namespace), "").replace(&self.namespace, "default");
        let tidy = |line: &str| varying.replace_all(line, " * ").split_whitespace().collect::<Vec<_>>().join(" ");
        let mut lines: Vec<String> = text.lines().filter(|line| !Self::is_news(line)).map(tidy).collect();
        // ReplicaSets come in the order of their generated names.
        lines.chunk_by_mut(|one, next| one.starts_with('*') && next.starts_with('*')).for_each(<[String]>::sort);
        lines
    }

    fn is_news(line: &str) -> bool {
        !line.contains(" is Complete")
            && !line.contains(" is Failed")
            && line.contains(" is ")
            && line.starts_with("rollout ")
            || line.starts_with("waiting")
    }
}
