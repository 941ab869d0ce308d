//! Members that are missing, or cannot be read.

use std::fs;

use kube::config::Kubeconfig;
use rustix::process::Signal;
use tranche_proto::v1;

use super::{assert_released_at, deploy, plan, source, target};
use crate::harness::{Scope, Service, in_namespace, with_own_services};

#[test]
fn a_missing_member_is_waited_for_without_a_warning() {
    in_namespace(async |scope| {
        plan(&scope, "", "").await;
        for (app, message) in
            [(target(0), "Deployment new does not exist"), (source(4), "Deployment old does not exist")]
        {
            let says_so = |status: &v1::PlanStatus| status.waiting.as_ref().is_some_and(|it| it.message == message);
            let status = scope.until_status("web", message, says_so).await;
            assert_eq!((status.state(), status.rollout), (v1::PlanState::Progressing, None));
            scope.apply(&app.0).await;
        }
        // A plan's events are sent in order, so any warning would be there by now.
        scope.until_event("Released", "").await;
        let mut events = scope.list("Event").await;
        events.retain(|event| event["involvedObject"]["kind"] == "RolloutPlan" && event["type"] == "Warning");
        assert!(events.is_empty(), "{events:?}");
    });
}

/// Lets the user who is named after the namespace do anything to these resources.
async fn grant(scope: &Scope<'_>, role: &str, resources: &str) {
    let (role, user) = (format!("{}-{role}", scope.namespace), &scope.namespace);
    scope.kubectl(&["create", "clusterrole", &role, "--verb=*", "--resource", resources]).await;
    scope.kubectl(&["create", "clusterrolebinding", &role, "--clusterrole", &role, "--user", user]).await;
}

#[test]
fn a_read_error_is_a_warning_and_a_wait() {
    with_own_services(async |scope| {
        deploy(&scope).await;
        grant(
            &scope,
            "others",
            "pods,replicasets,statefulsets,daemonsets,controllerrevisions,horizontalpodautoscalers,poddisruptionbudgets,leases",
        )
        .await;
        let mut config = Kubeconfig::read_from(&scope.world.kubeconfig).unwrap();
        config.auth_infos[0].auth_info.as_mut().unwrap().impersonate = Some(scope.namespace.clone());
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, serde_json::to_string(&config).unwrap()).unwrap();
        {
            let mut executor = scope.world.executor.lock();
            executor.stop(Signal::TERM);
            let args = vec!["--kubeconfig".to_owned(), file.path().display().to_string()];
            *executor = Service::start_on(&executor.address, "tranche-executor", args, &executor.log);
        }

        plan(&scope, "", "").await;
        let event = scope.until_event("ReadFailed", r#"cannot list resource "deployments""#).await;
        assert_eq!(event["type"], "Warning");
        let status = scope.status("web").await.unwrap();
        assert_eq!((status.state(), status.rollout), (v1::PlanState::Progressing, None));

        grant(&scope, "deployments", "deployments").await;
        scope.until_ready("web-1").await;
        assert_released_at(&scope, [0, 4]).await;
    });
}
