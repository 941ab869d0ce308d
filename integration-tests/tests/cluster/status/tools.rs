//! A first plan, a terminal, kubectl's plugins, shells, and a client in another language.

use std::{os::unix::fs::symlink, path::Path};

use tokio::process::Command;
use tranche_sandbox::Program;

use crate::{
    cli::Running,
    harness::{App, Ran, binary, in_namespace, tool},
    in_place::{CANARY, GATE, adopt, hold_at_gate},
};

async fn bash(script: &str, prepare: impl FnOnce(&mut Command) -> &mut Command) -> String {
    let mut command = Command::new("bash");
    prepare(command.args(["-ec", script]));
    Ran::of(command, "").await.ok()
}

#[test]
fn init_writes_a_plan_that_works() {
    in_namespace(async |scope| {
        scope.deploy(&App::new("web", 8)).await;
        let ran = scope.tranche(&["init", "deploy/web"]).await;
        assert!(ran.stderr.contains("no container has a readiness probe"), "{ran:?}");
        scope.kubectl_apply(&ran.ok()).await;
        scope.until_ready("web-1").await;
        scope.apply(&App::new("web", 8).version("v2").0).await;
        let goals: Vec<u32> =
            scope.until_gate("web-2", GATE).await.rollout.unwrap().batches.iter().map(|it| it.goal).collect();
        assert_eq!(goals, [1, 2, 4, 8]);
        assert!(scope.tranche(&["init", "deploy/absent"]).await.stderr.contains("\"absent\" not found"));
    });
}

#[test]
fn a_terminal_gets_colour_and_a_countdown_unless_no_color_is_set() {
    in_namespace(async |scope| {
        hold_at_gate(&scope, &App::new("web", 3), "batches: [{to: 1, after: [{wait: 1h}]}]").await;
        let tranche = scope.tranche_command(&[]);
        let on_terminal =
            format!("script -qec '{} -n {} status web' /dev/null", binary("tranche").display(), scope.namespace);
        for (no_color, is_coloured) in [("unset NO_COLOR", true), ("export NO_COLOR=1", false)] {
            let variables = tranche.as_std().get_envs().map(|(name, value)| (name, value.unwrap()));
            let shown = bash(&format!("{no_color}; {on_terminal}"), |it| it.envs(variables).env("TERM", "xterm")).await;
            assert!(shown.contains("s left") || shown.contains("m left"), "{shown}");
            assert_eq!(shown.contains("\u{1b}[33mProgressing"), is_coloured, "{shown:?}");
        }
    });
}

#[test]
fn it_works_as_a_kubectl_plugin_and_completes_in_bash() {
    in_namespace(async |scope| {
        adopt(&scope, &App::new("web", 1), CANARY).await;
        let directory = tempfile::tempdir().unwrap();
        symlink(binary("tranche"), directory.path().join("kubectl-tranche")).unwrap();
        let tranche = scope.tranche_command(&[]);
        for (args, expected) in
            [(&["list", "-n", &scope.namespace][..], "web-1"), (&["--help"], "Usage: kubectl tranche ")]
        {
            let mut kubectl = tool(Program::Kubectl, &scope.world.kubeconfig).await;
            kubectl.envs(tranche.as_std().get_envs().map(|(name, value)| (name, value.unwrap())));
            kubectl.env("PATH", directory.path()).arg("tranche").args(args);
            assert!(Ran::of(kubectl, "").await.ok().contains(expected));
        }
        let script = r#"eval "$("$TRANCHE" completion bash)"; COMP_WORDS=(tranche app); COMP_CWORD=1; _tranche tranche app tranche; echo "${COMPREPLY[@]}""#;
        assert_eq!(bash(script, |it| it.env("TRANCHE", binary("tranche"))).await, "apply approve\n");
    });
}

#[test]
fn the_python_example_starts_and_follows_a_release() {
    in_namespace(async |scope| {
        let (root, generated) = (Path::new(env!("CARGO_MANIFEST_DIR")).join(".."), tempfile::tempdir().unwrap());
        let venv = Path::new(env!("CARGO_TARGET_TMPDIR")).join("python-client");
        let prepare = r#"[ -x "$VENV/bin/pip" ] || python3 -m venv "$VENV"
            "$VENV/bin/pip" install --quiet --disable-pip-version-check -r examples/python/requirements.txt
            "$VENV/bin/python" -m grpc_tools.protoc -I proto --python_out="$OUT" --grpc_python_out="$OUT" proto/tranche/v1/*.proto"#;
        bash(prepare, |it| it.current_dir(&root).env("VENV", &venv).env("OUT", generated.path())).await;
        adopt(&scope, &App::new("web", 5), CANARY).await;

        for (rollout, tag, code, ending) in
            [("web-2", "v2", 0, "every batch and gate is done"), ("web-3", "v3", 3, "aborted by")]
        {
            let mut client = Command::new(venv.join("bin/python"));
            client.arg(root.join("examples/python/release.py")).env("PYTHONPATH", generated.path());
            client.args([
                &scope.namespace,
                "web",
                &format!("app=localhost/app:{tag}"),
                "--server",
                &scope.world.scheduler.lock().address,
            ]);
            let mut client = Running::start(client);
            client.until_line("needs approval").await;
            if code == 0 { scope.approve(rollout, GATE).await } else { scope.abort(rollout).await }.unwrap();
            let (exit, seen) = client.finish().await;
            assert!(exit == Some(code) && seen.contains(&format!("{rollout}: {ending}")), "{seen}");
        }
    });
}
