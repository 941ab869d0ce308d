//! Tries what checks rely on.

use std::time::Duration;

use futures::{StreamExt, stream};
use k8s_openapi::api::core::v1::Secret;
use kube::Api;
use tranche_core::{checks::Trial, diagnosis::Finding, requests::Request};
use tranche_runtime::{Outbound, OutboundError, api_message};

use crate::{checks::ask, cluster::Cluster};

/// Someone is waiting for the result.
const PATIENCE: Duration = Duration::from_secs(5);
const AT_ONCE: usize = 32;

pub(super) async fn run(
    cluster: &Cluster,
    outbound: &Outbound,
    namespace: &str,
    trials: Vec<Result<(String, Trial), Finding>>,
) -> Vec<Finding> {
    let attempt = |trial: Result<(String, Trial), Finding>| async move {
        let (check, trial) = trial?;
        run_one(cluster, outbound, namespace, check, trial).await
    };
    let results: Vec<Result<(), Finding>> = stream::iter(trials).map(attempt).buffered(AT_ONCE).collect().await;
    results.into_iter().filter_map(Result::err).collect()
}

async fn run_one(
    cluster: &Cluster,
    outbound: &Outbound,
    namespace: &str,
    check: String,
    trial: Trial,
) -> Result<(), Finding> {
    let hurried = |request: Request| Request { timeout: request.timeout.min(PATIENCE), ..request };
    let connect = async |request: &Request| {
        outbound.probe(namespace, request).await.map_err(|error| match (error, check.clone()) {
            (OutboundError::SecretMissing(cause), check) => Finding::SecretMissing { check, cause },
            (OutboundError::Refused(cause), check) => Finding::AddressRefused { check, cause },
            (OutboundError::Unanswered(cause), check) => Finding::Unreachable { check, cause },
        })
    };
    match trial {
        Trial::Connect(request) => connect(&hurried(request)).await,
        Trial::Query { request, query } => {
            let request = hurried(request);
            connect(&request).await?;
            let sample = ask(outbound, namespace, &request, &query).await;
            sample.map(drop).map_err(|error| Finding::QueryFailed { check, cause: error.to_string() })
        }
        Trial::Secret(name) => {
            match Api::<Secret>::namespaced(cluster.client(), namespace).get_metadata_opt(&name).await {
                Ok(Some(_)) => Ok(()),
                Ok(None) => Err(Finding::SecretMissing { check, cause: format!("there is no Secret {name}") }),
                Err(error) => Err(Finding::NotChecked(format!("cannot read Secret {name}: {}", api_message(&error)))),
            }
        }
    }
}
