//! Tries what checks rely on.

use std::time::Duration;

use futures::{StreamExt, stream};
use k8s_openapi::api::core::v1::Secret;
use kube::Api;
use tranche_core::{
    checks::Trial,
    diagnosis::{Finding, TrialReading},
    requests::Request,
};
use tranche_runtime::{Outbound, OutboundError, api_message};

use super::Examination;
use crate::cluster::Cluster;

/// Someone is waiting for the result.
const PATIENCE: Duration = Duration::from_secs(5);
const AT_ONCE: usize = 32;

/// A query's reading may come with a warning.
type Outcome = Result<Option<(TrialReading, Option<Finding>)>, Finding>;

pub(super) async fn run(
    cluster: &Cluster,
    outbound: &Outbound,
    namespace: &str,
    trials: Vec<Result<(String, Trial), Finding>>,
) -> Examination {
    let attempt = |trial: Result<(String, Trial), Finding>| async move {
        let (check, trial) = trial?;
        run_one(cluster, outbound, namespace, check, trial).await
    };
    let results: Vec<Outcome> = stream::iter(trials).map(attempt).buffered(AT_ONCE).collect().await;
    let (readings, warnings): (Vec<_>, Vec<_>) = results.iter().flatten().flatten().cloned().unzip();
    let findings = results.into_iter().filter_map(Result::err).chain(warnings.into_iter().flatten());
    Examination { findings: findings.collect(), readings }
}

async fn run_one(cluster: &Cluster, outbound: &Outbound, namespace: &str, check: String, trial: Trial) -> Outcome {
    let hurried = |request: Request| Request { timeout: request.timeout.min(PATIENCE), ..request };
    let connect = async |request: &Request| {
        outbound.probe(namespace, request).await.map_err(|error| match (error, check.clone()) {
            (OutboundError::SecretMissing(cause), check) => Finding::SecretMissing { check, cause },
            (OutboundError::Refused(cause), check) => Finding::AddressRefused { check, cause },
            (OutboundError::Unanswered(cause) | OutboundError::Throttled(cause, _), check) => {
                Finding::Unreachable { check, cause }
            }
        })
    };
    match trial {
        Trial::Connect(request) => connect(&hurried(request)).await.map(|()| None),
        Trial::Query { request, query, asked, remark } => {
            let request = hurried(request);
            connect(&request).await?;
            match outbound.measure(namespace, &request, &query).await {
                Ok(measure) => {
                    let warning = measure.doubt().map(|cause| Finding::DoubtfulCounts { check: check.clone(), cause });
                    Ok(Some((TrialReading { check, query: asked, result: format!("{measure}{remark}") }, warning)))
                }
                Err(OutboundError::SecretMissing(cause)) => Err(Finding::SecretMissing { check, cause }),
                Err(OutboundError::Refused(cause)) => Err(Finding::AddressRefused { check, cause }),
                Err(error) => Err(Finding::QueryFailed { check, cause: format!("{error}; it asked for {asked}") }),
            }
        }
        Trial::Secret(name) => {
            match Api::<Secret>::namespaced(cluster.client(), namespace).get_metadata_opt(&name).await {
                Ok(Some(_)) => Ok(None),
                Ok(None) => Err(Finding::SecretMissing { check, cause: format!("there is no Secret {name}") }),
                Err(error) => Err(Finding::NotChecked(format!("cannot read Secret {name}: {}", api_message(&error)))),
            }
        }
    }
}
