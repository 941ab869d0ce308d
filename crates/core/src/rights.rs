//! What a plan's author must be allowed to do, since Tranche will do it for them.

use crate::{
    traffic::{RouteKind, Traffic},
    workload::WorkloadRef,
};

/// A permission, in the terms of RBAC.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AuthorRight {
    pub verb: &'static str,
    pub group: &'static str,
    pub resource: &'static str,
    /// Empty for any object.
    pub name: String,
    /// `None` for the plan's own.
    pub namespace: Option<String>,
}

impl AuthorRight {
    pub(crate) const CREATE_PODS: Self = Self::new("create", "", "pods", String::new());

    /// Deleting the plan may write a copy back over its original.
    pub const COPY_CONFIG_MAPS: [Self; 2] =
        [Self::new("create", "", "configmaps", String::new()), Self::new("patch", "", "configmaps", String::new())];

    const fn new(verb: &'static str, group: &'static str, resource: &'static str, name: String) -> Self {
        Self { verb, group, resource, name, namespace: None }
    }

    pub(crate) fn read_plan(namespace: Option<String>, name: String) -> Self {
        Self { namespace, ..Self::new("get", "tranche.dev", "rolloutplans", name) }
    }

    pub(crate) fn patch(workload: &WorkloadRef) -> Self {
        Self::new("patch", "apps", workload.kind.resource(), workload.name.clone())
    }

    pub(crate) fn steer(traffic: &Traffic) -> impl Iterator<Item = Self> {
        let on_service = |verb: &'static str, name: &str| Self::new(verb, "", "services", name.to_owned());
        let preview =
            if traffic.keeps_preview { on_service("create", "") } else { on_service("patch", &traffic.preview) };
        let routes = traffic
            .routes
            .iter()
            .map(|route| Self::new("patch", RouteKind::GROUP, route.kind.resource(), route.name.clone()));
        [on_service("patch", &traffic.service), preview].into_iter().chain(routes)
    }
}
