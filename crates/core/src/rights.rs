//! What a plan's author must be allowed to do, since Tranche will do it for them.

use crate::workload::WorkloadRef;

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

    pub(crate) fn patch(workload: &WorkloadRef) -> Self {
        Self { verb: "patch", group: "apps", resource: workload.kind.resource(), name: workload.name.clone() }
    }
}
