//! What can be wrong with a pod, a webhook or a metric.

use std::collections::BTreeMap;

use http::{HeaderName, HeaderValue, Uri};

use super::{Found, check_object_name, check_text};
use crate::plan::{
    Count, DeployerSpec, EnvVar, Header, MetricSpec, Period, Place, PodGateSpec, SecretSource, Variables, WebhookSpec,
    limits::{MAX_IMAGE, MAX_LIST, MAX_REQUEST_TIME, MAX_RETRIES},
};

/// They frame the request, or are ours to set.
const RESERVED_HEADERS: [&str; 5] =
    ["connection", "content-length", "content-type", "idempotency-key", "transfer-encoding"];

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

impl Found {
    pub(super) fn pod(&mut self, path: &str, pod: &PodGateSpec) {
        self.container(path, pod.image.as_deref(), &pod.command, &pod.env);
        self.pod_metadata(path, &pod.labels, pod.service_account_name.as_deref());
        self.at_least_a_second(&format!("{path}.timeout"), pod.timeout);
        self.list(&format!("{path}.volumes"), pod.volumes.len());
        self.list(&format!("{path}.envFrom"), pod.env_from.len());
        for (index, source) in pod.env_from.iter().enumerate() {
            let given = [("secretRef", source.secret_ref.is_some()), ("configMapRef", source.config_map_ref.is_some())];
            self.one_of(&format!("{path}.envFrom[{index}]"), &given);
        }
    }

    pub(super) fn deployer(&mut self, path: &str, deployer: &DeployerSpec) {
        self.container(path, deployer.image.as_deref(), &deployer.command, &deployer.env);
        self.pod_metadata(path, &deployer.labels, deployer.service_account_name.as_deref());
        self.at_least_a_second(&format!("{path}.timeout"), deployer.timeout);
        self.at_least_a_second(&format!("{path}.deadline"), deployer.deadline);
    }

    fn container(&mut self, path: &str, image: Option<&str>, command: &[String], env: &[EnvVar]) {
        if let Some(image) = image {
            self.check(check_text(&format!("{path}.image"), image, MAX_IMAGE));
            if image.is_empty() || image.contains(char::is_whitespace) {
                self.add(format!("{path}.image"), format!("{image:?} is not an image name"));
            }
        }
        self.list(&format!("{path}.command"), command.len());
        self.list(&format!("{path}.env"), env.len());
        for (index, variable) in env.iter().enumerate() {
            let path = format!("{path}.env[{index}]");
            if variable.name.is_empty() || variable.name.contains('=') {
                self.add(format!("{path}.name"), "is required, and cannot contain `=`");
            }
            self.expanded(&format!("{path}.value"), variable.value.as_deref().unwrap_or_default());
            let Some(source) = &variable.value_from else { continue };
            self.one_of(&path, &[("value", variable.value.is_some()), ("valueFrom", true)]);
            let given = [
                ("secretKeyRef", source.secret_key_ref.is_some()),
                ("configMapKeyRef", source.config_map_key_ref.is_some()),
                ("fieldRef", source.field_ref.is_some()),
            ];
            self.one_of(&format!("{path}.valueFrom"), &given);
            let version = source.field_ref.as_ref().and_then(|field| field.api_version.as_deref());
            if version.is_some_and(|version| !matches!(version, "" | "v1")) {
                self.add(format!("{path}.valueFrom.fieldRef.apiVersion"), "must be v1");
            }
        }
    }

    fn pod_metadata(&mut self, path: &str, labels: &BTreeMap<String, String>, account: Option<&str>) {
        self.list(&format!("{path}.labels"), labels.len());
        if let Some(account) = account {
            self.check(check_object_name(&format!("{path}.serviceAccountName"), account));
        }
    }

    pub(super) fn webhook(&mut self, path: &str, webhook: &WebhookSpec) {
        self.address(path, "url", webhook.url.as_deref(), webhook.url_from.as_ref());
        self.request(path, &webhook.headers, webhook.ca_from.as_ref(), webhook.timeout);
        self.list(&format!("{path}.metadata"), webhook.metadata.len());
        for (key, value) in &webhook.metadata {
            self.expanded(&format!("{path}.metadata.{key}"), value);
        }
        self.list(&format!("{path}.expectedStatus"), webhook.expected_status.len());
        if let Some(Count(code)) = webhook.expected_status.iter().find(|code| !(200..600).contains(&code.0)) {
            self.add(format!("{path}.expectedStatus"), format!("{code} is not a status from 200 to 599"));
        }
        if webhook.retries().0 > MAX_RETRIES {
            self.add(format!("{path}.retries"), format!("must be at most {MAX_RETRIES}"));
        }
    }

    pub(super) fn metric(&mut self, path: &str, metric: &MetricSpec) {
        self.address(path, "address", metric.address.as_deref(), metric.address_from.as_ref());
        if metric.address.as_ref().is_some_and(|address| address.trim_end_matches('/').ends_with("/api/v1/query")) {
            self.add(format!("{path}.address"), "must leave off /api/v1/query, which is added");
        }
        self.request(path, &metric.headers, metric.ca_from.as_ref(), metric.timeout);
        if self.expanded(&format!("{path}.query"), &metric.query).is_some_and(|query| query.trim().is_empty()) {
            self.add(format!("{path}.query"), "is required");
        }
        match (metric.min, metric.max) {
            (None, None) => self.add(path, "needs `min`, `max` or both"),
            (min, max) if !min.into_iter().chain(max).all(f64::is_finite) => {
                self.add(path, "its bounds must be finite")
            }
            (Some(min), Some(max)) if min > max => {
                self.add(format!("{path}.min"), format!("{min} is above `max`, so no value would pass"));
            }
            _ => {}
        }
        self.at_least_a_second(&format!("{path}.every"), metric.every);
        for (field, count) in [("count", metric.count), ("fromBatch", metric.from_batch)] {
            if count == Some(Count(0)) {
                self.add(format!("{path}.{field}"), "must be at least 1");
            }
        }
    }

    fn address(&mut self, path: &str, field: &str, url: Option<&str>, from: Option<&SecretSource>) {
        self.one_of(path, &[(field, url.is_some()), (&format!("{field}From"), from.is_some())]);
        self.secret(&format!("{path}.{field}From"), from);
        let Some(url) = url.and_then(|url| self.expanded(&format!("{path}.{field}"), url)) else { return };
        let has_login = url.parse::<Uri>().is_ok_and(|uri| uri.authority().is_some_and(|it| it.as_str().contains('@')));
        if let Some(fault) = url_fault(&url) {
            self.add(format!("{path}.{field}"), fault);
        } else if has_login {
            self.add(format!("{path}.{field}"), format!("has credentials, which status would show; use `{field}From`"));
        }
    }

    fn request(&mut self, path: &str, headers: &[Header], ca: Option<&SecretSource>, timeout: Option<Period>) {
        self.secret(&format!("{path}.caFrom"), ca);
        if timeout.is_some_and(|timeout| timeout.get().is_zero() || timeout > MAX_REQUEST_TIME) {
            self.add(format!("{path}.timeout"), format!("must be above 0s and at most {MAX_REQUEST_TIME}"));
        }
        self.list(&format!("{path}.headers"), headers.len());
        for (index, Header { name, value, value_from }) in headers.iter().enumerate() {
            let path = format!("{path}.headers[{index}]");
            if !name.parse::<HeaderName>().is_ok_and(|name| !RESERVED_HEADERS.contains(&name.as_str())) {
                self.add(format!("{path}.name"), format!("{name:?} is not a header that can be set"));
            }
            self.one_of(&path, &[("value", value.is_some()), ("valueFrom", value_from.is_some())]);
            self.secret(&format!("{path}.valueFrom"), value_from.as_ref());
            let value = value.as_ref().and_then(|value| self.expanded(&format!("{path}.value"), value));
            if value.is_some_and(|value| HeaderValue::try_from(value).is_err()) {
                self.add(format!("{path}.value"), "must be one line, without control characters");
            }
        }
    }

    pub(super) fn secret(&mut self, path: &str, source: Option<&SecretSource>) {
        let Some(SecretSource { secret_key_ref: secret }) = source else { return };
        self.check(check_object_name(&format!("{path}.secretKeyRef.name"), &secret.name));
        if secret.key.is_empty() {
            self.add(format!("{path}.secretKeyRef.key"), "is required");
        }
    }

    /// The text with a stand-in for each variable, unless one is unknown.
    fn expanded(&mut self, field: &str, text: &str) -> Option<String> {
        let [namespace, workload, rollout, new_hash, stable_hash, new_pods] = ["x"; 6].map(String::from);
        let stand_ins = Variables { namespace, workload, rollout, new_hash, stable_hash, new_pods };
        stand_ins.try_expand(text, Place::Text).map_err(|cause| self.add(field, cause)).ok()
    }

    pub(super) fn list(&mut self, field: &str, length: usize) {
        if length > MAX_LIST {
            self.add(field, format!("has {length} entries, and the limit is {MAX_LIST}"));
        }
    }
}
