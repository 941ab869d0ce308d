//! The HTTP requests that a plan may make, as people write them. The doc comments here become the CRD's descriptions.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    limits::MAX_LIST,
    rules,
    scalar::{Count, Period},
};

/// Posts JSON to a URL. It passes on an expected status.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a webhook such as {url: https://example.com/}")]
#[schemars(extend("x-kubernetes-validations" = rules::one_of(&["url", "urlFrom"])))]
pub struct WebhookSpec {
    /// It may use variables such as ${rollout}.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(pattern(rules::known_variables()))]
    pub url: Option<String>,
    /// The URL, where that is a secret.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url_from: Option<SecretSource>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_LIST))]
    pub headers: Vec<Header>,
    /// The certificates to trust instead of the system's, as PEM.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ca_from: Option<SecretSource>,
    /// Sent in the body. Values may use variables.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(extend("additionalProperties" = {"type": "string", "pattern": rules::known_variables()}))]
    pub metadata: BTreeMap<String, String>,
    /// The status codes that pass. The default is any 2xx.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_LIST))]
    pub expected_status: Vec<Count>,
    /// How long each attempt may take. The default is 30s.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<Period>,
    /// How often to try again after no answer, 408, 429 or 5xx. The default is 3.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retries: Option<Count>,
}

/// Reads one number from the Prometheus HTTP API, and holds it to bounds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a metric with an address, a query and a bound")]
#[schemars(extend("x-kubernetes-validations" = rules::metric()))]
pub struct MetricSpec {
    /// The server's URL, without /api/v1/query.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(pattern(rules::known_variables()))]
    pub address: Option<String>,
    /// The address, where that is a secret.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address_from: Option<SecretSource>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_LIST))]
    pub headers: Vec<Header>,
    /// The certificates to trust instead of the system's, as PEM.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ca_from: Option<SecretSource>,
    /// PromQL that gives a scalar or one series. It may use variables such as ${newPods}.
    #[schemars(pattern(rules::known_variables()))]
    pub query: String,
    /// The lowest good value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<f64>,
    /// The highest good value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<f64>,
    /// The time between readings. The default is 30s.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub every: Option<Period>,
    /// How many good readings it takes to go on. The default is 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<Count>,
    /// How many bad readings are put up with. The default is 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure_limit: Option<Count>,
    /// The time before the first reading. The default is 0s.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub initial_delay: Option<Period>,
    /// In `during`, readings begin once this batch is available. The default is 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from_batch: Option<Count>,
    /// How long readings may give no number before the check fails. The default is 5m.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub no_data_timeout: Option<Period>,
    /// How long each query may take. The default is 30s.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<Period>,
}

/// An HTTP header.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a header such as {name: X-Team, value: shop}")]
pub struct Header {
    pub name: String,
    /// It may use variables such as ${rollout}.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(pattern(rules::known_variables()))]
    pub value: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value_from: Option<SecretSource>,
}

/// A key of a Secret in the plan's namespace. The Secret must have the label tranche.dev/secret.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "{secretKeyRef: {name: NAME, key: KEY}}")]
pub struct SecretSource {
    pub secret_key_ref: SecretKey,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "{name: NAME, key: KEY}")]
pub struct SecretKey {
    pub name: String,
    pub key: String,
}
