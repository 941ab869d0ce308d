//! `preview`, `apply`, and the flags that every command takes.

use std::fs;

use serde_json::{Value, json};
use tempfile::tempdir;

use super::{assert_exit, assert_has, bare, manifest};
use crate::{
    gitops::chart,
    harness::{Ran, in_namespace},
};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples");

async fn preview(args: &[&str], input: &str) -> Ran {
    Ran::of(bare(&[&["preview"], args].concat()), input).await
}

#[tokio::test]
async fn every_example_plan_previews() {
    let paths = fs::read_dir(EXAMPLES).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
    let plans: Vec<_> = paths.filter(|path| fs::read_to_string(path).unwrap().contains("kind: RolloutPlan")).collect();
    assert!(plans.len() >= 4);
    for path in plans {
        assert_has(&preview(&["-f", path.to_str().unwrap()], "").await.ok(), "10 new, 0 old");
    }
}

#[tokio::test]
async fn preview_shows_what_the_docs_show() {
    let shown = preview(&["-f", &format!("{EXAMPLES}/in-place.yaml")], "").await.ok();
    assert_has(&shown, "assumed");
    assert_has(include_str!("../../../../docs/commands.md"), &shown);
}

#[tokio::test]
async fn preview_follows_the_size() {
    let shown = preview(&["-f", "-", "--replicas", "40", "-o", "yaml"], &manifest("web")).await.ok();
    let steps = &serde_saphyr::from_str::<Value>(&shown).unwrap()["items"][0]["steps"];
    assert_eq!(
        steps[0],
        json!({"kind": "batch", "number": 1, "new": 1, "old": 39, "tolerated": 0, "workload": "web", "wave": 1})
    );
    assert_eq!((&steps[1]["kind"], &steps[2]["new"]), (&json!("approval"), &json!(40)));

    let pair = format!("{EXAMPLES}/pair.yaml");
    assert_exit(&preview(&["-f", &pair], "").await, 0, "10 replicas (the pair's replicas)");
    assert_exit(&preview(&["-f", &pair, "--replicas", "7"], "").await, 1, "add up to 10 pods");
}

#[tokio::test]
async fn every_bad_file_is_reported_with_its_line() {
    let misspelt = manifest("web").replace("batches", "batchs");
    let ran = preview(&["-f", "-", "-f", "/nonexistent", "-f", "/dev/zero"], &misspelt).await;
    assert_exit(&ran, 1, "<stdin>:6: spec.batchs: unknown field");
    assert_has(&ran.stderr, "/nonexistent: cannot read it");
    assert_has(&ran.stderr, "/dev/zero: the file is larger than the limit");
}

#[tokio::test]
async fn usage_errors_exit_2() {
    let misuses = [
        "start web",
        "start web --image nginx",
        "start web --image a=b --timeout 1m",
        "wait web --timeout 30",
        "promote web",
        "undo web --to 0",
        "delete web --keep new --reap",
        "delete web --grace-period 1s",
        "-A abort web",
    ];
    for misuse in misuses {
        assert_exit(&Ran::of(bare(&misuse.split(' ').collect::<Vec<_>>()), "").await, 2, "error:");
    }
}

#[test]
fn apply_stores_all_or_nothing() {
    in_namespace(async |scope| {
        let directory = tempdir().unwrap();
        let path = directory.path().join("api.yaml");
        fs::write(&path, manifest("api")).unwrap();
        let apply = async |flags: &[&str], input: &str| {
            let args = [&["apply", "-f", path.to_str().unwrap(), "-f", "-"], flags].concat();
            Ran::of(scope.tranche_command(&args), input).await
        };
        let web = manifest("web");
        assert_exit(&apply(&[], &web.replace("to: 1", "to: 200%")).await, 1, "<stdin>:6: spec.batches[0].to");
        let elsewhere = web.replacen("{name: web}", "{name: web, namespace: other}", 1);
        assert_exit(&apply(&[], &elsewhere).await, 1, "is in namespace other, but -n says");
        assert_exit(&apply(&["--dry-run"], &web).await, 0, "web created (dry run)");
        assert!(scope.list("RolloutPlan").await.is_empty());

        assert_exit(&apply(&[], &web).await, 0, "web created");
        let again = apply(&[], &web.replace("to: 1", "to: 2")).await.ok();
        assert_eq!(again, format!("plan {0}/api unchanged\nplan {0}/web configured\n", scope.namespace));
    });
}

#[test]
fn the_namespace_comes_from_the_kubeconfigs_context() {
    in_namespace(async |scope| {
        let directory = tempdir().unwrap();
        let path = directory.path().join("kubeconfig");
        let context = |name: &str| json!({"name": name, "context": {"cluster": "c", "user": "u", "namespace": name}});
        fs::write(&path, json!({"current-context": "one", "contexts": [context("one"), context("two")]}).to_string())
            .unwrap();
        let (path, server) = (path.to_str().unwrap(), scope.world.scheduler.lock().url());
        let history = async |flags: &[&str]| {
            Ran::of(bare(&[&["--server", &server, "history", "none"], flags].concat()), "").await
        };

        assert_exit(&history(&[]).await, 1, "in namespace default");
        assert_exit(&history(&["--kubeconfig", path]).await, 1, "in namespace one");
        assert_exit(&history(&["--kubeconfig", path, "--context", "two"]).await, 1, "in namespace two");
        assert_exit(&history(&["--kubeconfig", path, "--context", "three"]).await, 1, "no context \"three\"");
        assert_exit(&history(&["--kubeconfig", "/nonexistent", "-n", "four"]).await, 1, "in namespace four");
    });
}

#[test]
fn a_rendered_chart_is_previewed_at_its_workloads_size() {
    in_namespace(async |scope| {
        let rendered = chart::helm(&scope, &["template", "web", chart::CHART, "--set=explicit=true"]).await.ok();
        let shown = preview(&["-f", "-"], &rendered).await.ok();
        assert_has(&shown, "at 4 replicas (from its manifest)\n  batch 1: 2 new, 2 old");
        let mistyped = preview(&["-f", "-"], &rendered.replace("workload: {name: web}", "workload: {name: wbe}")).await;
        assert_exit(&mistyped, 0, "is for Deployment wbe, and the files have only other workloads");
    });
}

#[tokio::test]
async fn the_schema_takes_every_example_and_marks_mistakes() {
    let schema = serde_json::from_str(&Ran::of(bare(&["schema"]), "").await.ok()).unwrap();
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.add_resource("urn:plan", schema).unwrap();
    let plan = compiler.compile("urn:plan", &mut schemas).unwrap();
    let is_valid = |text: &str| schemas.validate(&serde_saphyr::from_str(text).unwrap(), plan).is_ok();
    for path in fs::read_dir(EXAMPLES).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file()) {
        let text = fs::read_to_string(&path).unwrap();
        assert!(!text.contains("kind: RolloutPlan") || is_valid(&text), "{path:?}");
    }
    for (from, to) in [("batches", "batchs"), ("to: 1", "to: [1]"), ("RolloutPlan", "Plan"), ("workload", "# workload")]
    {
        assert!(!is_valid(&manifest("web").replace(from, to)), "{to}");
    }
}
