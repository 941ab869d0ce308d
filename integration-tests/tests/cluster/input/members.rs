//! Mistakes and limits in a plan's `workloads`.

use super::{assert_both_refuse, by_grpc, by_kubectl, manifest};
use crate::harness::in_namespace;

/// `more` is further fields of its spec, from line 6 on.
fn plan(workloads: &str, more: &str) -> String {
    manifest("shop", more).replace("workload: {name: web}", &format!("workloads: [{workloads}]"))
}

fn numbered(count: usize, more: &str) -> String {
    Vec::from_iter((0..count).map(|n| format!("{{name: w{n}{}}}", more.replace('#', &n.to_string())))).join(", ")
}

#[test]
fn members_that_cannot_work_are_explained() {
    in_namespace(async |scope| {
        let (two, steered) = ("{name: a}, {name: b, wave: 2}", ", traffic: {service: s#}");
        for (manifest, violation, kubectl) in [
            (plan(two, "workload: {name: a}"), "spec.workloads: line 5: takes the place of", "exactly one of"),
            (
                plan("{name: a}, {name: a, kind: DaemonSet}", ""),
                "spec.workloads[1].name: line 5: each",
                "name of its own",
            ),
            (plan("{name: a, wave: 0}", ""), "spec.workloads[0].wave: line 5: must be from 1", "wave"),
            (plan("{name: a, kind: Job}", ""), "spec.workloads[0].kind: line 5: must be one of", "must be one of"),
            (plan("{name: a, budget: {maxUnavailable: 1}}", ""), "spec.workloads[0].budget", "has its own"),
            (plan("{name: a, kind: DaemonSet, recreate: true}", ""), "spec.workloads[0].recreate", "only a Deployment"),
            (plan(two, "traffic: {service: a}"), "spec.traffic: line 6: belongs on one", "belongs on one"),
            (plan(two, "strategy: {pair: {source: c}}"), "spec.strategy: line 6: a pair has one", "a pair has one"),
            (plan(two, "deployer: {}"), "spec.deployer: line 6: a deployer sets the pace of one", "of one wave"),
            (plan(two, "gather: 11m"), "spec.gather: line 6: must be at most 10m", "at most 10m"),
            (plan(&numbered(21, ""), ""), "spec.workloads: line 5: has 21 workloads", "at most 20"),
            (plan(&numbered(9, steered), ""), "spec.workloads: line 5: at most 8 workloads", "at most 8 workloads"),
        ] {
            assert_both_refuse(&scope, &manifest, violation, kubectl).await;
        }
        let gate = "before: [{pod: {workload: w19, env: [{name: PODS, value: '${w3.newPods}'}]}}]";
        for largest in [plan(&numbered(20, ""), gate), plan(&numbered(8, steered), "")] {
            by_kubectl(&scope, &largest).await.ok();
            by_grpc(&scope, &largest).await.unwrap();
        }
    });
}

#[test]
fn what_the_crd_cannot_check_is_refused_by_the_scheduler() {
    in_namespace(async |scope| {
        let routed = numbered(2, ", traffic: {service: s#, routes: [{name: web}]}");
        let waits = format!("[{}]", ["{wait: 1s}"; 10].join(", "));
        for (manifest, cause) in [
            (plan("{name: a}", "before: [{pod: {workload: b}}]"), "\"b\" is not one of the plan's workloads: a"),
            (plan("{name: a}", "before: [{webhook: {url: 'http://ci/${b.newHash}'}}]"), "names none of the plan's"),
            (plan(&routed, ""), "HTTPRoute web is an earlier workload's too"),
            (
                plan(
                    &numbered(10, ", wave: 1#"),
                    &format!("batches: [{{to: 1, after: {waits}}}]\nafter: [{{wait: 1s}}]"),
                ),
                "101 gates",
            ),
        ] {
            let refusal = by_grpc(&scope, &manifest).await.unwrap_err();
            assert!(refusal.message().contains(cause), "{refusal:?}");
        }
    });
}
