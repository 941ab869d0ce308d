//! A plan's pods and webhooks, both ways.

use std::collections::BTreeMap;

use tranche_core::{
    checks::{DeployerSpec, EnvFrom, EnvSource, EnvVar, FieldRef, KeyRef, ObjectRef, Resources},
    fields::{Count, Period, Text, Violation},
    gates::{OnPodFailure, PodGateSpec, PollSpec, WebhookSpec},
    requests::{Header, SecretKey, SecretSource},
};

use crate::{
    scalar::{as_written, known, non_empty, read_each, read_period, required},
    to_duration,
    v1::{self, env_from, env_var, header, http_target::Address},
};

pub(crate) fn write_period(period: Option<Period>) -> Option<prost_types::Duration> {
    period.map(|period| to_duration(period.get()))
}

pub(crate) fn read_count(field: String, count: Option<u32>) -> Result<Option<Count>, Violation> {
    count.map(|count| as_written(&field, count)).transpose()
}

impl From<&PodGateSpec> for v1::PodGate {
    fn from(spec: &PodGateSpec) -> Self {
        let on_failure = spec.on_failure.map_or(v1::OnPodFailure::Unspecified, |choice| match choice {
            OnPodFailure::Abort => v1::OnPodFailure::Abort,
            OnPodFailure::Retry => v1::OnPodFailure::Retry,
            OnPodFailure::Ignore => v1::OnPodFailure::Ignore,
        });
        Self {
            workload: spec.workload.clone().unwrap_or_default(),
            container: spec.container.clone().unwrap_or_default(),
            image: spec.image.clone().unwrap_or_default(),
            command: spec.command.clone(),
            env: spec.env.iter().map(Into::into).collect(),
            env_from: spec.env_from.iter().map(Into::into).collect(),
            volumes: spec.volumes.clone(),
            labels: spec.labels.clone(),
            annotations: spec.annotations.clone(),
            sidecars: spec.sidecars.clone(),
            service_account_name: spec.service_account_name.clone().unwrap_or_default(),
            timeout: write_period(spec.timeout),
            on_failure: on_failure.into(),
        }
    }
}

pub(crate) fn read_pod(path: &str, wire: v1::PodGate) -> Result<PodGateSpec, Violation> {
    Ok(PodGateSpec {
        workload: non_empty(wire.workload),
        container: non_empty(wire.container),
        image: non_empty(wire.image),
        command: wire.command,
        env: wire.env.into_iter().map(Into::into).collect(),
        env_from: read_each(&format!("{path}.envFrom"), wire.env_from, read_env_from)?,
        volumes: wire.volumes,
        labels: wire.labels,
        annotations: wire.annotations,
        sidecars: wire.sidecars,
        service_account_name: non_empty(wire.service_account_name),
        timeout: read_period(&format!("{path}.timeout"), wire.timeout)?,
        on_failure: match known(&format!("{path}.onFailure"), wire.on_failure)? {
            v1::OnPodFailure::Unspecified => None,
            v1::OnPodFailure::Abort => Some(OnPodFailure::Abort),
            v1::OnPodFailure::Retry => Some(OnPodFailure::Retry),
            v1::OnPodFailure::Ignore => Some(OnPodFailure::Ignore),
        },
    })
}

impl From<&DeployerSpec> for v1::Deployer {
    fn from(spec: &DeployerSpec) -> Self {
        let quantities =
            |map: &BTreeMap<String, Text>| map.iter().map(|(name, it)| (name.clone(), it.0.clone())).collect();
        let resources =
            |it: &Resources| v1::Resources { requests: quantities(&it.requests), limits: quantities(&it.limits) };
        Self {
            image: spec.image.clone().unwrap_or_default(),
            command: spec.command.clone(),
            env: spec.env.iter().map(Into::into).collect(),
            resources: spec.resources.as_ref().map(resources),
            labels: spec.labels.clone(),
            annotations: spec.annotations.clone(),
            service_account_name: spec.service_account_name.clone().unwrap_or_default(),
            timeout: write_period(spec.timeout),
            deadline: write_period(spec.deadline),
            external: spec.external.unwrap_or_default(),
            inherit_security_context: spec.inherit_security_context.unwrap_or_default(),
        }
    }
}

pub(crate) fn read_deployer(wire: v1::Deployer) -> Result<DeployerSpec, Violation> {
    let quantities = |map: BTreeMap<String, String>| map.into_iter().map(|(name, it)| (name, Text(it))).collect();
    let resources = |it: v1::Resources| Resources { requests: quantities(it.requests), limits: quantities(it.limits) };
    Ok(DeployerSpec {
        image: non_empty(wire.image),
        command: wire.command,
        env: wire.env.into_iter().map(Into::into).collect(),
        resources: wire.resources.map(resources),
        labels: wire.labels,
        annotations: wire.annotations,
        service_account_name: non_empty(wire.service_account_name),
        timeout: read_period("spec.deployer.timeout", wire.timeout)?,
        deadline: read_period("spec.deployer.deadline", wire.deadline)?,
        external: wire.external.then_some(true),
        inherit_security_context: wire.inherit_security_context.then_some(true),
    })
}

impl From<&EnvVar> for v1::EnvVar {
    fn from(variable: &EnvVar) -> Self {
        let key =
            |KeyRef { name, key, optional }: KeyRef| v1::KeyRef { name, key, optional: optional.unwrap_or_default() };
        let source = match variable.value_from.clone() {
            Some(EnvSource { secret_key_ref: Some(it), .. }) => Some(env_var::Source::SecretKeyRef(key(it))),
            Some(EnvSource { config_map_key_ref: Some(it), .. }) => Some(env_var::Source::ConfigMapKeyRef(key(it))),
            Some(EnvSource { field_ref: Some(it), .. }) => Some(env_var::Source::FieldPath(it.field_path)),
            _ => variable.value.clone().map(env_var::Source::Value),
        };
        Self { name: variable.name.clone(), source }
    }
}

impl From<v1::EnvVar> for EnvVar {
    fn from(v1::EnvVar { name, source }: v1::EnvVar) -> Self {
        let key = |it: v1::KeyRef| Some(KeyRef { name: it.name, key: it.key, optional: it.optional.then_some(true) });
        let mut from = EnvSource::default();
        match source {
            None => return Self { name, value: None, value_from: None },
            Some(env_var::Source::Value(value)) => return Self { name, value: Some(value), value_from: None },
            Some(env_var::Source::SecretKeyRef(it)) => from.secret_key_ref = key(it),
            Some(env_var::Source::ConfigMapKeyRef(it)) => from.config_map_key_ref = key(it),
            Some(env_var::Source::FieldPath(field_path)) => {
                from.field_ref = Some(FieldRef { api_version: None, field_path })
            }
        }
        Self { name, value: None, value_from: Some(from) }
    }
}

impl From<&EnvFrom> for v1::EnvFrom {
    fn from(EnvFrom { prefix, secret_ref, config_map_ref }: &EnvFrom) -> Self {
        let secret = secret_ref.as_ref().map(|it| env_from::Source::Secret(it.name.clone()));
        Self {
            source: secret.or(config_map_ref.as_ref().map(|it| env_from::Source::ConfigMap(it.name.clone()))),
            prefix: prefix.clone().unwrap_or_default(),
            optional: secret_ref.iter().chain(config_map_ref).any(|it| it.optional == Some(true)),
        }
    }
}

fn read_env_from(path: &str, wire: v1::EnvFrom) -> Result<EnvFrom, Violation> {
    let object = |name: String| Some(ObjectRef { name, optional: wire.optional.then_some(true) });
    let (secret_ref, config_map_ref) = match required(path, wire.source)? {
        env_from::Source::Secret(name) => (object(name), None),
        env_from::Source::ConfigMap(name) => (None, object(name)),
    };
    Ok(EnvFrom { prefix: non_empty(wire.prefix), secret_ref, config_map_ref })
}

impl From<&SecretSource> for v1::SecretKey {
    fn from(SecretSource { secret_key_ref: secret }: &SecretSource) -> Self {
        Self { name: secret.name.clone(), key: secret.key.clone() }
    }
}

impl From<v1::SecretKey> for SecretSource {
    fn from(v1::SecretKey { name, key }: v1::SecretKey) -> Self {
        Self { secret_key_ref: SecretKey { name, key } }
    }
}

impl From<&Header> for v1::Header {
    fn from(Header { name, value, value_from }: &Header) -> Self {
        let secret = value_from.as_ref().map(|secret| header::Source::ValueFrom(secret.into()));
        Self { name: name.clone(), source: secret.or(value.clone().map(header::Source::Value)) }
    }
}

impl From<v1::Header> for Header {
    fn from(v1::Header { name, source }: v1::Header) -> Self {
        match source {
            Some(header::Source::Value(value)) => Self { name, value: Some(value), value_from: None },
            Some(header::Source::ValueFrom(secret)) => Self { name, value: None, value_from: Some(secret.into()) },
            None => Self { name, value: None, value_from: None },
        }
    }
}

/// The fields that a webhook and a metric have in common.
pub(crate) struct Target {
    pub(crate) url: Option<String>,
    pub(crate) url_from: Option<SecretSource>,
    pub(crate) headers: Vec<Header>,
    pub(crate) ca_from: Option<SecretSource>,
    pub(crate) timeout: Option<Period>,
}

impl Target {
    pub(crate) fn write(self) -> Option<v1::HttpTarget> {
        Some(v1::HttpTarget {
            address: self.url_from.map(|secret| Address::UrlFrom((&secret).into())).or(self.url.map(Address::Url)),
            headers: self.headers.iter().map(Into::into).collect(),
            ca_from: self.ca_from.as_ref().map(Into::into),
            timeout: write_period(self.timeout),
        })
    }

    pub(crate) fn read(path: &str, wire: Option<v1::HttpTarget>) -> Result<Self, Violation> {
        let wire = wire.unwrap_or_default();
        let (url, url_from) = match wire.address {
            Some(Address::Url(url)) => (Some(url), None),
            Some(Address::UrlFrom(secret)) => (None, Some(secret.into())),
            None => (None, None),
        };
        Ok(Self {
            url,
            url_from,
            headers: wire.headers.into_iter().map(Into::into).collect(),
            ca_from: wire.ca_from.map(Into::into),
            timeout: read_period(&format!("{path}.timeout"), wire.timeout)?,
        })
    }
}

impl From<&WebhookSpec> for v1::WebhookGate {
    fn from(spec: &WebhookSpec) -> Self {
        let WebhookSpec { url, url_from, headers, ca_from, metadata, expected_status, timeout, retries, poll } =
            spec.clone();
        Self {
            target: Target { url, url_from, headers, ca_from, timeout }.write(),
            metadata,
            expected_status: expected_status.iter().map(|code| code.0).collect(),
            retries: retries.map(|count| count.0),
            poll: poll.map(|poll| v1::Poll {
                every: write_period(poll.every),
                deadline: write_period(poll.deadline),
                fail_status: poll.fail_status.iter().map(|code| code.0).collect(),
            }),
        }
    }
}

pub(crate) fn read_webhook(path: &str, wire: v1::WebhookGate) -> Result<WebhookSpec, Violation> {
    let Target { url, url_from, headers, ca_from, timeout } = Target::read(path, wire.target)?;
    let (expected_status, retries) = (wire.expected_status.into_iter().map(Count).collect(), wire.retries.map(Count));
    let poll = wire.poll.map(|poll| read_poll(&format!("{path}.poll"), poll)).transpose()?;
    Ok(WebhookSpec {
        url,
        url_from,
        headers,
        ca_from,
        metadata: wire.metadata,
        expected_status,
        timeout,
        retries,
        poll,
    })
}

fn read_poll(path: &str, wire: v1::Poll) -> Result<PollSpec, Violation> {
    Ok(PollSpec {
        every: read_period(&format!("{path}.every"), wire.every)?,
        deadline: read_period(&format!("{path}.deadline"), wire.deadline)?,
        fail_status: wire.fail_status.into_iter().map(Count).collect(),
    })
}
