//! Whoever made a call.

use std::{collections::BTreeSet, sync::Arc};

use futures::{StreamExt, TryStreamExt, stream};
use http::HeaderMap;
use tonic::{
    Request, Status,
    metadata::{BinaryMetadataValue, MetadataMap},
};

use crate::kubernetes::reviews::{Reviewer, Right, User};

/// Carries the caller from a standby scheduler to the leader. It is believed from a scheduler only.
const FORWARDED_FOR: &str = "tranche-forwarded-for-bin";
const REVIEWS_AT_ONCE: usize = 16;

/// Outside an installation nobody is authenticated, and every caller acts with the service's own rights.
#[derive(Clone)]
pub struct Caller(pub(super) Option<(Arc<User>, Arc<Reviewer>)>);

impl Caller {
    /// Takes a request apart. One that has not been through the layer is refused.
    pub fn with<T>(request: Request<T>) -> Result<(Self, T), Status> {
        let caller = request.extensions().get().cloned();
        Ok((caller.ok_or_else(|| Status::unauthenticated("the caller is not known"))?, request.into_inner()))
    }

    pub fn name(&self) -> Option<&str> {
        self.0.as_ref().map(|(user, _)| user.username.as_str())
    }

    /// `None` outside an installation.
    pub fn groups(&self) -> Option<&[String]> {
        self.0.as_ref().map(|(user, _)| user.groups.as_slice())
    }

    /// The name and the UID of the pod that the caller's token is bound to.
    pub fn pod(&self) -> Option<(&str, &str)> {
        let extra = |key: &str| Some(self.0.as_ref()?.0.extra.get(key)?.first()?.as_str());
        extra("authentication.kubernetes.io/pod-name").zip(extra("authentication.kubernetes.io/pod-uid"))
    }

    pub async fn has(&self, right: &Right) -> Result<bool, Status> {
        match &self.0 {
            Some((user, reviewer)) => Ok(reviewer.allows(user, right).await?),
            None => Ok(true),
        }
    }

    pub async fn require(&self, right: &Right) -> Result<(), Status> {
        if self.has(right).await? {
            return Ok(());
        }
        let message = format!("{} may not {right}", self.name().unwrap_or_default());
        Err(tranche_proto::denied(tranche_core::milestones::clipped(message), right.verb, right.resource))
    }

    /// For a list or a watch over all namespaces: says of each whether the caller may see its plans.
    pub async fn visibility(
        &self,
        verb: &'static str,
        namespaces: impl FnOnce() -> BTreeSet<String>,
    ) -> Result<Box<dyn Fn(&str) -> bool + Send + Sync>, Status> {
        let sees_all = self.has(&Right::on_plan(verb, "", "")).await?;
        let check = |namespace: String| async move {
            Ok::<_, Status>(self.has(&Right::on_plan(verb, &namespace, "")).await?.then_some(namespace))
        };
        let checks = stream::iter(if sees_all { BTreeSet::new() } else { namespaces() }).map(check);
        let visible: Vec<Option<String>> = checks.buffer_unordered(REVIEWS_AT_ONCE).try_collect().await?;
        let visible: BTreeSet<String> = visible.into_iter().flatten().collect();
        Ok(Box::new(move |namespace| sees_all || visible.contains(namespace)))
    }

    pub(super) fn is_service(&self, account: &str) -> bool {
        self.0.as_ref().is_none_or(|(user, reviewer)| {
            user.username == format!("system:serviceaccount:{}:{account}", reviewer.namespace)
        })
    }

    /// Marks a call as made for this caller. `None` if it has been passed on once already.
    pub fn forward(&self, headers: HeaderMap) -> Option<HeaderMap> {
        let mut metadata = MetadataMap::from_headers(headers);
        let user = serde_json::to_vec(&self.0.as_ref().map(|(user, _)| user)).ok()?;
        let earlier = metadata.insert_bin(FORWARDED_FOR, BinaryMetadataValue::from_bytes(&user));
        earlier.is_none().then(|| metadata.into_headers())
    }

    pub(super) fn forwarded_for(headers: &HeaderMap) -> Option<Result<User, Status>> {
        headers.get(FORWARDED_FOR)?;
        let bytes = MetadataMap::from_headers(headers.clone()).get_bin(FORWARDED_FOR)?.to_bytes().unwrap_or_default();
        Some(serde_json::from_slice(&bytes).map_err(|_| Status::unauthenticated("the forwarded caller cannot be read")))
    }
}
