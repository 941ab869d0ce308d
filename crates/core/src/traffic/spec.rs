//! A plan's `traffic`, as people write it. The doc comments here become the CRD's descriptions.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{RouteRef, Traffic};
use crate::fields::{
    Period, Violations, check_object_name, check_service_name,
    limits::{MAX_ROUTES, MAX_SERVICE_NAME, MAX_SETTLE, MAX_WORKLOAD_NAME},
};

const DEFAULT_SETTLE: Period = Period::from_secs(30);
const PREVIEW_SUFFIX: &str = "-preview";
const SERVICE_NAME: &str = "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$";

/// The Service and the routes through which a Deployment gets its requests.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "traffic such as {service: web}")]
pub struct TrafficSpec {
    /// The Service that selects the Deployment's pods.
    #[schemars(length(min = 1, max = MAX_SERVICE_NAME), pattern(SERVICE_NAME))]
    pub service: String,
    /// The Gateway API routes that lead to it. Blue-green needs none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_ROUTES))]
    pub routes: Vec<RouteSpec>,
    /// A Service of your own, to point at the new pods. Left out, Tranche keeps one named SERVICE-preview.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = MAX_SERVICE_NAME), pattern(SERVICE_NAME))]
    pub preview_service: Option<String>,
    /// How long routers get to act on a change. The default is 30s.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub settle: Option<Period>,
}

/// A route in the plan's namespace.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a route such as {name: web}")]
pub struct RouteSpec {
    /// HTTPRoute (the default) or GRPCRoute.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<RouteKind>,
    /// The route's name.
    #[schemars(length(min = 1, max = MAX_WORKLOAD_NAME))]
    pub name: String,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, strum::Display,
)]
pub enum RouteKind {
    #[default]
    #[serde(rename = "HTTPRoute")]
    #[strum(serialize = "HTTPRoute")]
    Http,
    #[serde(rename = "GRPCRoute")]
    #[strum(serialize = "GRPCRoute")]
    Grpc,
}

impl RouteKind {
    pub const ALL: [Self; 2] = [Self::Http, Self::Grpc];
    pub const GROUP: &str = "gateway.networking.k8s.io";

    /// Its name in RBAC rules.
    pub fn resource(self) -> &'static str {
        match self {
            Self::Http => "httproutes",
            Self::Grpc => "grpcroutes",
        }
    }
}

impl TrafficSpec {
    pub fn resolve(&self) -> Traffic {
        let route =
            |RouteSpec { kind, name }: &RouteSpec| RouteRef { kind: kind.unwrap_or_default(), name: name.clone() };
        Traffic {
            service: self.service.clone(),
            preview: self.preview_service.clone().unwrap_or_else(|| format!("{}{PREVIEW_SUFFIX}", self.service)),
            keeps_preview: self.preview_service.is_none(),
            routes: self.routes.iter().map(route).collect(),
            settle: self.settle.unwrap_or(DEFAULT_SETTLE),
        }
    }

    pub(crate) fn spell_out(&mut self) {
        self.settle.get_or_insert(DEFAULT_SETTLE);
        self.routes.iter_mut().for_each(|route| _ = route.kind.get_or_insert_default());
    }

    pub(crate) fn validate(&self, path: &str, found: &mut Violations) {
        let Traffic { service, preview, keeps_preview, routes, settle } = self.resolve();
        found.check(check_service_name(&format!("{path}.service"), &service));
        if !keeps_preview {
            found.check(check_service_name(&format!("{path}.previewService"), &preview));
        } else if service.len() <= MAX_SERVICE_NAME && preview.len() > MAX_SERVICE_NAME {
            found.add(format!("{path}.previewService"), format!("is required, since {preview} is too long a name"));
        }
        if preview == service {
            found.add(format!("{path}.previewService"), "cannot be the Service itself");
        }
        if settle > MAX_SETTLE {
            found.add(format!("{path}.settle"), format!("must be at most {MAX_SETTLE}"));
        }
        if routes.len() > MAX_ROUTES {
            return found
                .add(format!("{path}.routes"), format!("has {} routes, and the limit is {MAX_ROUTES}", routes.len()));
        }
        for (index, route) in routes.iter().enumerate() {
            found.check(check_object_name(&format!("{path}.routes[{index}].name"), &route.name));
            if routes[..index].contains(route) {
                found.add(format!("{path}.routes[{index}]"), format!("{route} is listed twice"));
            }
        }
    }
}
