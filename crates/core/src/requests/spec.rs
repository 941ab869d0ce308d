//! Where a request goes, as people write it. The doc comments here become the CRD's descriptions.

use std::sync::Arc;

use http::{HeaderName, HeaderValue, Uri};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Auth;
use crate::fields::{Period, Violations, cel, check_object_name, limits::MAX_REQUEST_TIME};

pub(crate) const DEFAULT_TIMEOUT: Period = Period::from_secs(30);

/// They frame the request, or are ours to set.
const RESERVED_HEADERS: [&str; 5] =
    ["connection", "content-length", "content-type", "idempotency-key", "transfer-encoding"];

/// An HTTP header.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a header such as {name: X-Team, value: shop}")]
pub struct Header {
    pub name: String,
    /// It may use variables such as ${rollout}.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(pattern(cel::known_variables()))]
    pub value: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value_from: Option<SecretSource>,
}

/// A key of a Secret in the plan's namespace, or for a policy in Tranche's. The Secret must have the label tranche.dev/secret.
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

impl SecretSource {
    pub(crate) fn validate(&self, path: &str, found: &mut Violations) {
        found.check(check_object_name(&format!("{path}.secretKeyRef.name"), &self.secret_key_ref.name));
        if self.secret_key_ref.key.is_empty() {
            found.add(format!("{path}.secretKeyRef.key"), "is required");
        }
    }
}

/// Why a URL cannot be called, if it cannot. The cause never repeats the URL, which may be a secret.
pub fn url_fault(url: &str) -> Option<&'static str> {
    match url.parse::<Uri>() {
        Ok(uri)
            if matches!(uri.scheme_str(), Some("http" | "https")) && uri.host().is_some_and(|it| !it.is_empty()) =>
        {
            None
        }
        _ => Some("must be a URL that starts with http:// or https://"),
    }
}

/// The fields that every gate has if it makes a request.
pub(crate) struct Endpoint<'a> {
    /// What the gate calls its URL.
    pub(crate) field: &'static str,
    pub(crate) url: Option<&'a str>,
    pub(crate) url_from: Option<&'a SecretSource>,
    pub(crate) headers: &'a [Header],
    pub(crate) ca_from: Option<&'a SecretSource>,
    pub(crate) auth: Option<&'a Arc<Auth>>,
    /// Further headers, in which a source wants its keys.
    pub(crate) keys: Vec<(&'static str, &'a SecretSource)>,
    pub(crate) timeout: Period,
}

impl Endpoint<'_> {
    pub(crate) fn validate(&self, path: &str, found: &mut Violations) {
        self.validate_url(path, found);
        self.validate_rest(path, found);
    }

    /// All but the URL.
    pub(crate) fn validate_rest(&self, path: &str, found: &mut Violations) {
        self.ca_from.inspect(|secret| secret.validate(&format!("{path}.caFrom"), found));
        if self.timeout.get().is_zero() || self.timeout > MAX_REQUEST_TIME {
            found.add(format!("{path}.timeout"), format!("must be above 0s and at most {MAX_REQUEST_TIME}"));
        }
        found.list(&format!("{path}.headers"), self.headers.len());
        for (index, header) in self.headers.iter().enumerate() {
            header.validate(&format!("{path}.headers[{index}]"), found);
        }
        self.auth.inspect(|auth| auth.validate(&format!("{path}.auth"), self.headers, found));
        if found.is_of_policy && self.sends_a_secret() && self.host_varies() {
            let cause = "sends a Secret, so its host may have no variable, which a plan's author could choose";
            found.add(format!("{path}.{}", self.field), cause);
        }
    }

    fn sends_a_secret(&self) -> bool {
        self.auth.is_some() || !self.keys.is_empty() || self.headers.iter().any(|header| header.value_from.is_some())
    }

    fn host_varies(&self) -> bool {
        let in_url = self.url.and_then(|url| url.split('/').nth(2)).into_iter();
        let in_header =
            self.headers.iter().filter(|it| it.name.eq_ignore_ascii_case("host")).flat_map(|it| it.value.as_deref());
        in_url.chain(in_header).any(|host| host.contains("${"))
    }

    pub(crate) fn validate_url(&self, path: &str, found: &mut Violations) {
        let field = self.field;
        found.one_of(path, &[(field, self.url.is_some()), (&format!("{field}From"), self.url_from.is_some())]);
        self.url_from.inspect(|secret| secret.validate(&format!("{path}.{field}From"), found));
        let Some(url) = self.url.and_then(|url| found.expanded(&format!("{path}.{field}"), url)) else { return };
        check_plain_url(&format!("{path}.{field}"), &url, &format!("{field}From"), found);
    }
}

/// `secret_field` is where credentials belong.
pub(super) fn check_plain_url(field: &str, url: &str, secret_field: &str, found: &mut Violations) {
    let has_login = url.parse::<Uri>().is_ok_and(|uri| uri.authority().is_some_and(|it| it.as_str().contains('@')));
    if let Some(fault) = url_fault(url) {
        found.add(field, fault);
    } else if has_login {
        found.add(field, format!("has credentials, which status would show; use `{secret_field}`"));
    }
}

impl Header {
    fn validate(&self, path: &str, found: &mut Violations) {
        let Self { name, value, value_from } = self;
        if !name.parse::<HeaderName>().is_ok_and(|name| !RESERVED_HEADERS.contains(&name.as_str())) {
            found.add(format!("{path}.name"), format!("{name:?} is not a header that can be set"));
        }
        found.one_of(path, &[("value", value.is_some()), ("valueFrom", value_from.is_some())]);
        value_from.as_ref().inspect(|secret| secret.validate(&format!("{path}.valueFrom"), found));
        let value = value.as_ref().and_then(|value| found.expanded(&format!("{path}.value"), value));
        if value.is_some_and(|value| HeaderValue::try_from(value).is_err()) {
            found.add(format!("{path}.value"), "must be one line, without control characters");
        }
    }
}
