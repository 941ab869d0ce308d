//! A plan gives its author nothing new, by either way of storing it.

use std::collections::BTreeSet;

use kube::{
    Api, Client, Config,
    api::{DynamicObject, PostParams},
    config::Kubeconfig,
};
use serde_json::{Value, json};
use tranche_core::{gates::Check, plan::Plan, rights::AuthorRight};
use tranche_sandbox::Program;

use super::{account, kubeconfig_with, plan, role};
use crate::harness::{Ran, Scope, eventually, in_installation, same};

#[test]
fn an_author_needs_the_rights_that_the_plan_would_use() {
    in_installation(async |scope| {
        role(&scope, "patch", "deployments").await;
        role(&scope, "create", "pods").await;
        let mut kubeconfigs = Vec::new();
        for (name, roles) in [
            ("bare", &["tranche-operator"][..]),
            ("patcher", &["tranche-operator", "patch-deployments"]),
            ("runner", &["tranche-operator", "patch-deployments", "create-pods"]),
        ] {
            kubeconfigs.push(kubeconfig_with(&scope, name, &account(&scope, name, roles).await).display().to_string());
        }
        let by_kubectl = async |author: usize, manifest: &str| {
            scope
                .run(
                    Program::Kubectl,
                    &["--kubeconfig", &kubeconfigs[author], "create", "--dry-run=server", "-f-"],
                    manifest,
                )
                .await
        };
        let simple = plan(&scope, json!({"workload": {"name": "web"}}));
        eventually("the policy to be in force", async || same(by_kubectl(0, &simple).await.code, 1)).await;

        let pod = json!([{"pod": {}}]);
        for (author, mut spec, refusal) in [
            (0, json!({}), "may not patch deployments/web"),
            (1, json!({"before": [{"approval": {}}]}), ""),
            (1, json!({"before": pod}), "may not create pods"),
            (1, json!({"after": pod}), "may not create pods"),
            (1, json!({"batches": [{"to": 1, "before": pod}]}), "may not create pods"),
            (1, json!({"batches": [{"to": 1, "after": pod}]}), "may not create pods"),
            (1, json!({"strategy": {"recreate": {"between": pod}}}), "may not create pods"),
            (1, json!({"deployer": {}}), "may not create pods"),
            (2, json!({"before": [{"follows": {"namespace": "default"}}]}), "may not get"),
            (2, json!({"before": [{"follows": {"plan": "staging"}}]}), ""),
            (2, json!({"before": pod, "deployer": {}}), ""),
        ] {
            spec["workload"] = json!({"name": "web"});
            let manifest = plan(&scope, spec);
            let command = scope.tranche_command(&["--kubeconfig", &kubeconfigs[author], "apply", "--dry-run", "-f-"]);
            for ran in [by_kubectl(author, &manifest).await, Ran::of(command, &manifest).await] {
                assert!((ran.code == 0) == refusal.is_empty() && ran.stderr.contains(refusal), "{manifest}: {ran:?}");
            }
        }
    });
}

#[test]
fn an_admin_of_the_namespace_cannot_write_an_approval_into_a_rollout() {
    in_installation(async |scope| {
        crate::in_place::adopt(&scope, &crate::harness::App::new("web", 1), "{}").await;
        let kubeconfig = kubeconfig_with(&scope, "owner", &account(&scope, "owner", &["cluster-admin"]).await);
        let patch =
            ["patch", "rollouts/web-1", "--subresource=status", "--type=merge", r#"-p={"status":{"batchesDone":9}}"#];
        let args = [&["--kubeconfig", kubeconfig.to_str().unwrap(), "--dry-run=server"], &patch[..]].concat();
        let is_refused = async || {
            same(scope.run(Program::Kubectl, &args, "").await.stderr.contains("only the scheduler writes"), true)
        };
        eventually("a refusal", is_refused).await;
    });
}

/// Every kind of gate in every list that takes it, and each other part of a plan that names something.
fn plans() -> Vec<Value> {
    let examples = json!({
        "approval": {},
        "wait": "1m",
        "pod": {},
        "webhook": {"url": "https://ci.example"},
        "metric": {"address": "https://prometheus.example", "query": "errors", "max": 1},
        "follows": {"plan": "staging"},
        "compare": {"address": "https://prometheus.example", "bad": "bad{pod=~'${pods}'}", "total": "all{pod=~'${pods}'}"},
    });
    let mut specs = vec![
        json!({"deployer": {}}),
        json!({"config": {"configMaps": "Versioned"}}),
        json!({"config": {"configMaps": "Restart", "secrets": "Restart"}}),
        json!({"strategy": {"pair": {"source": "old"}}}),
        json!({"workload": {"name": "web", "kind": "StatefulSet"}}),
        json!({"workload": {"name": "web", "kind": "DaemonSet"}}),
        json!({"during": [{"metric": examples["metric"]}]}),
        json!({"traffic": {"service": "web"}}),
        json!({"traffic": {"service": "web", "previewService": "next", "routes": [{"name": "a"}, {"name": "b", "kind": "GRPCRoute"}]}}),
        json!({"traffic": {"service": "web", "routes": Vec::from_iter((0..8).map(|index| json!({"name": format!("r{index}")})))}}),
    ];
    // The most that a plan may name.
    let steered = |index: usize| {
        let routes = json!([{"name": format!("r{index}")}]);
        (index < 8)
            .then(|| json!({"service": format!("s{index}"), "previewService": format!("p{index}"), "routes": routes}))
    };
    let members = (0..20).map(|index| json!({"name": format!("m{index}"), "traffic": steered(index)}));
    specs.push(
        json!({"workloads": Vec::from_iter(members), "before": [{"pod": {}}], "config": {"configMaps": "Versioned"}}),
    );
    specs.push(json!({"workloads": [{"name": "m0"}, {"name": "web", "kind": "DaemonSet"}]}));
    let others = (0..10).map(|index| json!({"follows": {"plan": format!("f{index}")}}));
    specs.extend([
        json!({"before": Vec::from_iter(others)}),
        json!({"before": [{"wait": "1m"}, {"follows": {"namespace": "default"}}]}),
        json!({"before": [{"follows": {"server": "https://eu-1.example", "namespace": "default"}}]}),
    ]);
    for kind in Check::KINDS {
        let gates = json!([{*kind: examples.get(kind).unwrap_or_else(|| panic!("add an example of {kind}"))}]);
        specs.extend([
            json!({"before": gates}),
            json!({"after": gates}),
            json!({"batches": [{"to": 1, "before": gates}]}),
            json!({"batches": [{"to": 1, "after": gates}]}),
            json!({"strategy": {"recreate": {"between": gates}}}),
        ]);
    }
    for spec in specs.iter_mut().filter(|spec| spec["workload"].is_null() && spec["workloads"].is_null()) {
        spec["workload"] = json!({"name": "web"});
    }
    // Not every kind may stand in every list.
    specs.retain(|spec| spec["before"].is_array() || !spec.to_string().contains("follows"));
    let is_after_pods = |spec: &Value| spec["after"].is_array() || spec["batches"][0]["after"].is_array();
    specs.retain(|spec| is_after_pods(spec) || !spec.to_string().contains("compare"));
    specs
}

/// The plans, as someone who may write them and has exactly these other rights.
async fn author_with(scope: &Scope<'_>, name: &str, rights: &[&AuthorRight]) -> Api<DynamicObject> {
    let rule = |right: &&AuthorRight| {
        let names = Vec::from_iter((!right.name.is_empty()).then_some(&right.name));
        json!({"verbs": [right.verb], "apiGroups": [right.group], "resources": [right.resource], "resourceNames": names})
    };
    // The chart's roles may all read plans, which is a right that a plan can need.
    let writes = json!({"verbs": ["create"], "apiGroups": ["tranche.dev"], "resources": ["rolloutplans"]});
    let (role, subject) = (
        format!("{}-{name}", scope.namespace),
        json!({"kind": "ServiceAccount", "name": name, "namespace": scope.namespace}),
    );
    for namespace in [None, Some("default")] {
        let rules =
            rights.iter().filter(|right| right.namespace.as_deref() == namespace).map(rule).chain([writes.clone()]);
        let place = Scope { world: scope.world, namespace: namespace.unwrap_or(&scope.namespace).to_owned() };
        let (version, metadata) = ("rbac.authorization.k8s.io/v1", json!({"name": role}));
        place
            .apply(
                &json!({"apiVersion": version, "kind": "Role", "metadata": metadata, "rules": Vec::from_iter(rules)}),
            )
            .await;
        let reference = json!({"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": role});
        place.apply(&json!({"apiVersion": version, "kind": "RoleBinding", "metadata": metadata, "roleRef": reference, "subjects": [subject]})).await;
    }
    let path = kubeconfig_with(scope, name, &account(scope, name, &[]).await);
    let config = Config::from_custom_kubeconfig(Kubeconfig::read_from(path).unwrap(), &Default::default()).await;
    let client = Client::try_from(config.unwrap()).unwrap();
    Api::namespaced_with(client, &scope.namespace, &tranche_resources::plan_resource())
}

#[test]
fn the_charts_policy_asks_for_the_same_rights_as_the_scheduler() {
    in_installation(async |scope| {
        let plans: Vec<_> = plans().into_iter().map(|spec| (Plan::from_json(&spec).unwrap().rights(), spec)).collect();
        let all: BTreeSet<&AuthorRight> = plans.iter().flat_map(|(rights, _)| rights).collect();
        let dry_run = PostParams { dry_run: true, ..PostParams::default() };
        // Of a run of numbered names, the first and the last will do.
        let is_in_a_run = |right: &AuthorRight| {
            let number = right.name.get(1..).and_then(|number| number.parse::<u32>().ok());
            number.is_some_and(|number| ![0, 7, 9, 19].contains(&number))
        };
        for (index, lacking) in all.iter().enumerate().filter(|(_, right)| !is_in_a_run(right)) {
            let others: Vec<_> = all.iter().copied().filter(|right| right != lacking).collect();
            let author = author_with(&scope, &format!("lacks-{index}"), &others).await;
            // A policy or a role takes a moment to be in force, so only a whole round that agrees counts.
            eventually(&format!("the policy to agree on {lacking:?}"), async || {
                for (needed, spec) in &plans {
                    let result =
                        author.create(&dry_run, &serde_json::from_str(&plan(&scope, spec.clone())).unwrap()).await;
                    match (needed.contains(lacking), result) {
                        (false, Ok(_)) => {}
                        (true, Err(error)) if error.to_string().contains("tranche-authors") => {}
                        (_, result) => return Err(format!("{spec}: {:?}", result.map(drop))),
                    }
                }
                Ok(())
            })
            .await;
        }
    });
}
