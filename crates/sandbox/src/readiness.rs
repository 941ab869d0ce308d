//! Waiting for each part of a starting control plane.

use std::{fmt::Display, path::Path, time::Duration};

use k8s_openapi::{
    api::apps::v1::Deployment, apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition,
};
use kube::{
    Api, Client, ResourceExt,
    api::{DeleteParams, GetParams, Patch, PatchParams, PostParams},
    core::Request,
    runtime::wait::{Condition, conditions::is_crd_established},
};
use serde_json::json;
use tokio::time::{Instant, sleep, timeout};
use tracing::{instrument::WithSubscriber, subscriber::NoSubscriber};

use crate::{Error, process::Process};

const PATIENCE: Duration = Duration::from_secs(120);
const PROBE_INTERVAL: Duration = Duration::from_millis(50);
/// Whatever took a port first may accept a connection and never answer.
const PROBE_TIMEOUT: Duration = Duration::from_secs(5);

pub(crate) async fn etcd(processes: &mut [Process], socket: &Path) -> Result<(), Error> {
    let probe = || async { socket.try_exists() };
    wait_for("etcd to listen", processes, probe).await
}

pub(crate) async fn api_server(processes: &mut [Process], client: &Client) -> Result<(), Error> {
    let probe = || async {
        let request = Request::new("").get("readyz", &GetParams::default());
        let request = request.map_err(kube::Error::BuildRequest)?;
        client.request_text(request).await.map(|_| true)
    };
    wait_for("the API server to be ready", processes, probe).await
}

/// Creates `crds`, and waits until they are served.
pub(crate) async fn custom_resources(
    processes: &mut [Process],
    client: &Client,
    crds: &[CustomResourceDefinition],
) -> Result<(), Error> {
    let api = Api::<CustomResourceDefinition>::all(client.clone());
    for crd in crds {
        api.create(&PostParams::default(), crd).await?;
    }
    for name in crds.iter().map(ResourceExt::name_any) {
        let probe = || async {
            let crd = api.get(&name).await;
            crd.map(|crd| is_crd_established().matches_object(Some(&crd)))
        };
        wait_for(&format!("{name} to be established"), processes, probe).await?;
    }
    Ok(())
}

/// Waits for a status on a Deployment made for the purpose. Being paused, it leaves nothing behind.
pub(crate) async fn deployment_controller(processes: &mut [Process], client: &Client) -> Result<(), Error> {
    const NAME: &str = "sandbox-probe";
    let api = Api::<Deployment>::namespaced(client.clone(), "default");
    let params = PatchParams::apply("tranche-sandbox");
    let deployment = Patch::Apply(json!({
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": NAME},
        "spec": {
            "paused": true,
            "selector": {"matchLabels": {"app": NAME}},
            "template": {
                "metadata": {"labels": {"app": NAME}},
                "spec": {"containers": [{"name": NAME, "image": NAME}]},
            },
        },
    }));
    let probe = || async {
        let applied = api.patch(NAME, &params, &deployment).await;
        applied.map(|applied| applied.status.and_then(|status| status.observed_generation).is_some())
    };
    wait_for("the Deployment controller to act", processes, probe).await?;
    api.delete(NAME, &DeleteParams::default()).await?;
    Ok(())
}

/// Repeats `probe` until it says yes. Gives up as soon as one of `processes` ends.
async fn wait_for<F, E>(goal: &str, processes: &mut [Process], probe: impl Fn() -> F) -> Result<(), Error>
where
    F: Future<Output = Result<bool, E>>,
    E: Display,
{
    let deadline = Instant::now() + PATIENCE;
    loop {
        processes.iter_mut().try_for_each(Process::ensure_running)?;
        // Refusals are expected here, and kube would log each one as an error.
        let quiet_probe = probe().with_subscriber(NoSubscriber::new());
        let cause = match timeout(PROBE_TIMEOUT, quiet_probe).await {
            Ok(Ok(true)) => return Ok(()),
            Ok(Ok(false)) => "it has not happened".to_owned(),
            Ok(Err(error)) => error.to_string(),
            Err(_) => "no answer".to_owned(),
        };
        if let Some(newest) = processes.last()
            && Instant::now() >= deadline
        {
            return Err(Error::TimedOut {
                goal: goal.to_owned(),
                cause,
                program: newest.name().to_owned(),
                log: newest.log_tail(),
            });
        }
        sleep(PROBE_INTERVAL).await;
    }
}
