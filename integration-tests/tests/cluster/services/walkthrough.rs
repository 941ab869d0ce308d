//! The commands of docs/api.md, run as they are written.

use std::{env, process::Stdio};

use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, BufReader},
    process::Command,
    task::block_in_place,
    time::timeout,
};
use tranche_sandbox::{Program, locate};

use crate::{
    docs::blocks,
    harness::{PATIENCE, Ran, Scope, in_namespace},
};

/// The shell blocks that follow the set-up, pointed at this test's services and namespace.
fn commands(scope: &Scope<'_>) -> Vec<Command> {
    let [_sandbox, _services, steps @ ..]: [String; 9] = blocks("docs/api.md");
    let programs = [Program::Grpcurl, Program::Kubectl].map(|program| block_in_place(|| locate(program).unwrap()));
    let inherited = env::var_os("PATH").unwrap();
    let directories = programs.iter().map(|program| program.parent().unwrap().to_owned());
    let path = env::join_paths(directories.chain(env::split_paths(&inherited))).unwrap();
    let world = scope.world;
    let command = |block: &str| {
        let (scheduler, status) = (world.scheduler.lock().address.clone(), world.status.lock().address.clone());
        let script = block.replace("127.0.0.1:7470", &scheduler).replace("127.0.0.1:7472", &status);
        let is_ours = script.contains(&scheduler) || script.contains(&status);
        assert!(is_ours || !script.contains("grpcurl"), "this would call some other server: {script}");
        let mut command = Command::new("sh");
        command.args(["-ec", &script.replace("default", &scope.namespace)]).kill_on_drop(true);
        command.env("PATH", &path).env("KUBECONFIG", &world.kubeconfig);
        command.env("HOME", world.kubeconfig.with_file_name("home"));
        command
    };
    steps.iter().map(String::as_str).map(command).collect()
}

#[test]
fn grpcurl_applies_watches_and_approves_a_release() {
    in_namespace(async |scope| {
        let [deploy, discover, apply, mut watch, status, approve, history] = commands(&scope).try_into().unwrap();
        let run = async |command| Ran::of(command, "").await.ok();
        run(deploy).await;
        assert!(run(discover).await.contains("rpc ApproveGate"));
        assert!(run(apply).await.contains("APPLY_RESULT_CREATED"));

        let mut watch = watch.stdout(Stdio::piped()).spawn().unwrap();
        let mut stream = BufReader::new(watch.stdout.take().unwrap());
        let mut seen = String::new();
        while !seen.contains("AwaitingApproval") {
            assert_ne!(timeout(PATIENCE, stream.read_line(&mut seen)).await.unwrap().unwrap(), 0, "{seen}");
        }
        scope.until_waiting("web", "AwaitingApproval").await;
        assert!(run(status).await.contains("batch-1-after-1"));
        run(approve).await;

        timeout(PATIENCE, stream.read_to_string(&mut seen)).await.unwrap().unwrap();
        assert!(watch.wait().await.unwrap().success() && seen.contains("PHASE_COMPLETE"), "{seen}");
        assert!(run(history).await.contains("OUTCOME_RELEASED"));
        scope.until_replicas(&[("v2", 4)]).await;
    });
}
