//! The first things that a newcomer types.

use tokio::io::{AsyncBufReadExt, BufReader};

use super::{Shell, blocks, shell::Job};
use crate::harness::{eventually, free_address, in_installation, same};

#[test]
fn the_tutorial_goes_as_shown_for_an_admin_of_the_namespace() {
    in_installation(async |scope| {
        let [_sandbox, _path, _serve, check, steps @ ..]: [String; 21] = blocks("docs/tutorial.md");
        let mut shell = Shell::of(&scope, "admin", &["admin"]).await;
        for block in [check].iter().chain(&steps) {
            match block {
                _ if block.starts_with("$ ") => shell.follow(block).await,
                _ if block.starts_with("sets()") => shell.prelude += block,
                _ => drop(shell.run(block).await),
            }
        }
    });
}

#[test]
fn the_first_release_of_the_readme_completes() {
    in_installation(async |scope| {
        // `cli::demo` runs the demo, and `helm_on_node` the installation.
        let [_demo, _cargo_install, _helm_install, release] = blocks("README.md");
        let shell = Shell::of(&scope, "admin", &["admin"]).await;
        shell.run("kubectl apply -f examples/deployment.yaml").await;
        assert!(shell.run(&release).await.ends_with("web-2 is Complete (Released): every batch and gate is done\n"));
    });
}

/// The programs are built already. Every terminal is then given the line that the sandbox prints.
async fn start_sandbox(shell: &mut Shell, block: &str) -> Job {
    let mut job = shell.start(block.strip_prefix("cargo build --workspace\n").unwrap());
    let mut lines = BufReader::new(job.0.stdout.as_mut().unwrap()).lines();
    while !shell.prelude.contains("export KUBECONFIG=") {
        shell.prelude = lines.next_line().await.unwrap().unwrap() + "\n";
    }
    job
}

#[tokio::test(flavor = "multi_thread")]
async fn both_ways_of_running_it_by_hand_give_services_that_answer() {
    let ([sandbox, path, serve, check, ..], mut shell): ([String; 21], _) = (blocks("docs/tutorial.md"), Shell::new());
    let [same_sandbox, services, ..]: [String; 9] = blocks("docs/api.md");
    assert_eq!(sandbox, same_sandbox);
    let _sandbox = start_sandbox(&mut shell, &sandbox).await;
    shell.prelude += &path;

    // The usual ports may be someone else's.
    let [executor, scheduler, status, all] = [(); 4].map(|()| free_address());
    let mut script = services + "wait";
    for (service, address) in [("executor", executor), ("scheduler", scheduler), ("status", status)] {
        script = script.replace(&format!("tranche-{service} "), &format!("tranche-{service} --listen {address} "));
    }
    for (name, address) in
        [("EXECUTOR", executor), ("SCHEDULER", scheduler), ("SERVER", scheduler), ("STATUS_SERVER", status)]
    {
        shell.set(format!("TRANCHE_{name}"), format!("http://{address}"));
    }
    let services = shell.start(&script);
    shell.follow(&check).await;
    drop(services);

    shell.run("kubectl delete lease -n tranche-system --all").await;
    let _serve = shell.start(&format!("{} --listen {all}", serve.trim()));
    shell.set("TRANCHE_SERVER", format!("http://{all}")).set("TRANCHE_STATUS_SERVER", format!("http://{all}"));
    shell.follow(&check).await;
    eventually("the hold", async || same(shell.try_run("tranche doctor").await.code, 0)).await;
}
