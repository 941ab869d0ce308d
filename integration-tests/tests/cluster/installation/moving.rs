//! Coming to the chart from `tranche serve`, and leaving with plans in an application's chart, on both Helms.

use std::fs;

use tranche_sandbox::{Program, Sandbox};

use crate::{
    cli::assert_exit,
    gitops::chart,
    harness::{CHART, SYSTEM, run_tool},
};

#[tokio::test(flavor = "multi_thread")]
async fn the_chart_takes_over_and_an_application_outlives_it() {
    let (sandbox, page) = (Sandbox::start().await.unwrap(), include_str!("../../../../docs/install.md"));
    let run = async |program: Program, args: &[&str]| run_tool(program, sandbox.kubeconfig(), args).await;
    let without_plan = tempfile::tempdir().unwrap();
    fs::create_dir(without_plan.path().join("templates")).unwrap();
    for file in ["Chart.yaml", "values.yaml", "templates/_metadata.tpl", "templates/deployment.yaml"] {
        fs::copy(format!("{}/{file}", chart::CHART), without_plan.path().join(file)).unwrap();
    }
    let without_plan = without_plan.path().to_str().unwrap();

    for (helm, row) in [(Program::Helm3, "| 3.17 or later | `"), (Program::Helm, "| 4 | `")] {
        assert!(tranche_resources::install(&sandbox.client(), SYSTEM).await.unwrap());
        let flags: Vec<&str> = page.split_once(row).unwrap().1.split('`').next().unwrap().split(' ').collect();
        run(helm, &[&["install", "tranche", CHART, "-n", SYSTEM], &flags[..]].concat()).await.ok();
        let policy = run(Program::Kubectl, &["get", "mutatingadmissionpolicy/tranche-hold", "-oyaml"]).await.ok();
        assert!(policy.contains(&format!("{SYSTEM}:tranche-executor")), "{helm:?}");

        let [careful, hasty] = ["careful", "hasty"].map(|name| format!("--namespace={name}-{helm:?}").to_lowercase());
        for namespace in [&careful, &hasty] {
            run(helm, &["install", "web", chart::CHART, "--create-namespace", namespace]).await.ok();
        }
        run(helm, &["upgrade", "web", without_plan, &careful]).await.ok();
        run(helm, &["uninstall", "tranche", "--no-hooks", "-n", SYSTEM]).await.ok();
        run(Program::Kubectl, &["delete", "crd", "rolloutplans.tranche.dev", "rollouts.tranche.dev"]).await.ok();
        run(helm, &["upgrade", "web", without_plan, "--set=tag=v2", &careful]).await.ok();
        assert_exit(&run(helm, &["upgrade", "web", without_plan, &hasty]).await, 1, "RolloutPlan");
    }
}
