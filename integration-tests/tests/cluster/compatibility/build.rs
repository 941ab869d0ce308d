//! One version's programs and chart: today's, or those of a release that scripts/upgrade has built.

use std::{env, path::PathBuf, process::Command};

use rustix::process::Signal;
use tokio::task::block_in_place;

use crate::harness::{CHART, Ran, Service, World, binary, eventually, same};

pub(super) const PROGRAMS: [&str; 4] = ["tranche", "tranche-scheduler", "tranche-executor", "tranche-status"];

pub(super) struct Build {
    programs: PathBuf,
    pub(super) chart: PathBuf,
}

impl Build {
    pub(super) fn today() -> Self {
        Self { programs: binary("tranche").parent().unwrap().to_owned(), chart: CHART.into() }
    }

    pub(super) fn released() -> Self {
        let tree = PathBuf::from(env::var_os("TRANCHE_RELEASE").expect("run this through scripts/upgrade"));
        Self { programs: tree.join("target/debug"), chart: tree.join("charts/tranche") }
    }

    /// The directory of its version's baseline.
    pub(super) fn baseline(&self) -> PathBuf {
        let printed = String::from_utf8(self.command(["tranche", "--version"]).output().unwrap().stdout).unwrap();
        PathBuf::from(super::RELEASED).join(printed.split_whitespace().last().unwrap())
    }

    /// A program's name and its arguments, with no kubeconfig and none of the user's settings.
    pub(super) fn command<'a>(&self, words: impl IntoIterator<Item = &'a str>) -> Command {
        let mut words = words.into_iter();
        let mut command = Command::new(self.programs.join(words.next().unwrap()));
        command.args(words).env_clear().env("KUBECONFIG", "/nonexistent");
        command
    }

    /// Stops a world's services, installs this version's CRDs and hold policy, and runs its services on the same addresses.
    pub(super) async fn take_over(&self, world: &World) -> [Service; 3] {
        let [scheduler, executor, status] = [&world.scheduler, &world.executor, &world.status].map(|service| {
            let mut service = service.lock();
            block_in_place(|| service.stop(Signal::TERM));
            (service.address.clone(), service.log.clone())
        });
        let start = |program: &str, args: &[&str], (address, log): &(String, PathBuf)| {
            let kubeconfig = format!("--kubeconfig={}", world.kubeconfig.display());
            let args = args.iter().map(|arg| arg.to_string()).chain([kubeconfig]).collect();
            // An absolute path takes the place of the workspace's program.
            block_in_place(|| Service::start_on(address, self.programs.join(program).to_str().unwrap(), args, log))
        };

        let mut installer = start("tranche", &["serve", "--install"], &scheduler);
        eventually("the installation", async || {
            let check = self.command(["tranche", "check", "--server", &installer.url()]);
            let mut check = tokio::process::Command::from(check);
            check.env("KUBECONFIG", &world.kubeconfig);
            let ran = Ran::of(check, "").await;
            same(ran.code, 0).map_err(|_| ran.stderr)
        })
        .await;
        block_in_place(|| installer.stop(Signal::TERM));

        let (to_scheduler, to_executor) =
            (format!("--scheduler=http://{}", scheduler.0), format!("--executor=http://{}", executor.0));
        let executor = start("tranche-executor", &[], &executor);
        let scheduler = start("tranche-scheduler", &[&to_executor], &scheduler);
        let status = start("tranche-status", &[&to_executor, &to_scheduler], &status);
        world.until_serving().await;
        [scheduler, executor, status]
    }
}
