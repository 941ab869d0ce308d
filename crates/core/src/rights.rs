//! What a plan's author must be allowed to do, since Tranche will do it for them.

use crate::{
    traffic::{RouteKind, Traffic},
    workload::WorkloadRef,
};

/// A permission in the plan's namespace, in the terms of RBAC.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AuthorRight {
    pub verb: &'static str,
    pub group: &'static str,
    pub resource: &'static str,
    /// Empty for any object.
    pub name: String,
}

impl AuthorRight {
    pub(crate) const CREATE_PODS: Self = Self { verb: "create", group: "", resource: "pods", name: String::new() };

    /// Deleting the plan may write a copy back over its original.
    pub const COPY_CONFIG_MAPS: [Self; 2] = [
        Self { verb: "create", group: "", resource: "configmaps", name: String::new() },
        Self { verb: "patch", group: "", resource: "configmaps", name: String::new() },
    ];

    pub(crate) fn patch(workload: &WorkloadRef) -> Self {
        Self { verb: "patch", group: "apps", resource: workload.kind.resource(), name: workload.name.clone() }
    }

    pub(crate) fn steer(traffic: &Traffic) -> impl Iterator<Item = Self> {
        let on_service =
            |verb: &'static str, name: &str| Self { verb, group: "", resource: "services", name: name.to_owned() };
        let preview =
            if traffic.keeps_preview { on_service("create", "") } else { on_service("patch", &traffic.preview) };
        let routes = traffic.routes.iter().map(|route| Self {
            verb: "patch",
            group: RouteKind::GROUP,
            resource: route.kind.resource(),
            name: route.name.clone(),
        });
        [on_service("patch", &traffic.service), preview].into_iter().chain(routes)
    }
}
