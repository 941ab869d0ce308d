//! Who holds the Lease, and who may take it back.

use std::{fs, path::Path, time::Duration};

use rustix::process::{Signal, kill_process};
use tokio::{task::block_in_place, time::sleep};

use super::{lease_holder, services};
use crate::{
    harness::{App, Ran, Service, binary, eventually, same, with_own_services},
    in_place::{CANARY, hold_at_gate},
};

const LEADING: &str = r#""message":"leading""#;
const STANDING_BY: &str = "standing by";

/// How often a log has said each of the two.
fn roles(log: &Path) -> [usize; 2] {
    let text = fs::read_to_string(log).unwrap();
    [LEADING, STANDING_BY].map(|role| text.matches(role).count())
}

#[test]
fn of_two_with_one_host_name_and_address_one_leads_and_only_its_restart_takes_the_lease_back() {
    with_own_services(async |scope| {
        let (world, log) = (scope.world, tempfile::NamedTempFile::new().unwrap());
        let (leader, address) = (lease_holder(world).await.unwrap(), world.scheduler.lock().address.clone());
        assert!(leader.ends_with(&format!("/{address}")), "{leader}");

        // It listens somewhere else, as one on another machine does, and gives the same address.
        let args = vec![
            format!("--kubeconfig={}", world.kubeconfig.display()),
            format!("--executor={}", world.executor.lock().url()),
            "--advertise=127.0.0.1".to_owned(),
        ];
        let elsewhere = address.replace("127.0.0.1", "127.0.0.2");
        let second = block_in_place(|| Service::start_on(&elsewhere, "tranche-scheduler", args, log.path()));
        eventually("a role", async || same(roles(log.path()) != [0, 0], true)).await;
        assert_eq!(roles(log.path()), [0, 1], "times leading, and standing by");
        drop(second);

        block_in_place(|| {
            world.scheduler.lock().stop(Signal::KILL);
            world.scheduler.lock().start_again();
        });
        world.until_serving().await;
        assert_eq!(roles(&world.scheduler.lock().log), [2, 0]);
    });
}

#[test]
fn serve_leads_again_after_being_frozen() {
    with_own_services(async |scope| {
        let (world, log) = (scope.world, tempfile::NamedTempFile::new().unwrap());
        hold_at_gate(&scope, &App::new("web", 5), CANARY).await;
        services(world).iter().for_each(|(service, _)| _ = block_in_place(|| service.lock().stop(Signal::TERM)));
        let args = ["serve", "--kubeconfig", world.kubeconfig.to_str().unwrap()];
        let mut server = block_in_place(|| Service::start("tranche", &args, log.path()));
        eventually("it to lead", async || same(roles(log.path()), [1, 0])).await;

        kill_process(server.pid, Signal::STOP).unwrap();
        sleep(Duration::from_secs(15)).await;
        kill_process(server.pid, Signal::CONT).unwrap();
        let has_ended = || fs::read_to_string(log.path()).unwrap().contains("shutting down");
        eventually("it to notice", async || same(has_ended() || roles(log.path()) == [2, 0], true)).await;
        assert!(!has_ended(), "{}", fs::read_to_string(log.path()).unwrap());

        eventually("an approval", async || {
            let mut approve = tokio::process::Command::new(binary("tranche"));
            approve.env("KUBECONFIG", &world.kubeconfig);
            approve.args(["approve", "web", "-n", &scope.namespace, "--server", &server.url()]);
            let ran = Ran::of(approve, "").await;
            if ran.code == 0 { Ok(()) } else { Err(ran.stderr) }
        })
        .await;
        scope.until("RolloutPlan", "web", |plan| plan["status"]["phase"] == "Complete").await;
        assert_eq!(server.stop(Signal::TERM), Some(0));
    });
}
