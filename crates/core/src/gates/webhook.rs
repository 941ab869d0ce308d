//! The gate that calls a URL. The spec's doc comments become the CRD's descriptions.

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    GateKind, GateRecord, GateState, Memory, OnInstall, OnPromote, Verdict, Visit,
    kind::{pause_after, with_trouble},
};
use crate::{
    checks::{Need, Reply, Scope, Task},
    clock::later,
    fields::{
        Count, Findings, Period, Quoting, cel, defaults,
        limits::{MAX_LIST, MAX_RETRIES},
    },
    milestones::clipped,
    requests::{DEFAULT_TIMEOUT, Endpoint, Header, SecretSource},
    rights::AuthorRight,
};

/// Posts JSON to a URL. It passes on an expected status.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a webhook such as {url: https://example.com/}")]
#[schemars(extend("x-kubernetes-validations" = cel::one_of(&["url", "urlFrom"])))]
pub struct WebhookSpec {
    /// It may use variables such as ${rollout}.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(pattern(cel::known_variables()))]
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
    #[schemars(extend("additionalProperties" = {"type": "string", "pattern": cel::known_variables()}))]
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

defaults!(WebhookSpec { timeout: Period = DEFAULT_TIMEOUT, retries: Count = Count(3) });

pub(crate) struct Attempts {
    failures: u32,
    next_at: Option<Timestamp>,
    last_cause: Option<String>,
}

impl Memory for Attempts {
    fn load(record: &GateRecord) -> Self {
        Self { failures: record.failures, next_at: record.next_at, last_cause: record.message.clone() }
    }

    fn store(self, record: &mut GateRecord) {
        (record.failures, record.next_at, record.message) = (self.failures, self.next_at, self.last_cause);
    }
}

impl GateKind for WebhookSpec {
    const NAME: &'static str = "webhook";
    const REASON: &'static str = "AwaitingWebhook";
    const ON_PROMOTE: OnPromote = OnPromote::Run;
    const ON_INSTALL: OnInstall = OnInstall::Skip;

    type Memory = Attempts;

    fn validate(&self, path: &str, found: &mut Findings) {
        self.endpoint().validate(path, found);
        found.list(&format!("{path}.metadata"), self.metadata.len());
        for (key, value) in &self.metadata {
            found.expanded(&format!("{path}.metadata.{key}"), value);
        }
        found.list(&format!("{path}.expectedStatus"), self.expected_status.len());
        if let Some(Count(code)) = self.expected_status.iter().find(|code| !(200..600).contains(&code.0)) {
            found.add(format!("{path}.expectedStatus"), format!("{code} is not a status from 200 to 599"));
        }
        if self.retries().0 > MAX_RETRIES {
            found.add(format!("{path}.retries"), format!("must be at most {MAX_RETRIES}"));
        }
    }

    fn spell_out(&mut self) {
        self.fill_in_defaults();
    }

    fn rights(&self) -> Vec<AuthorRight> {
        Vec::new()
    }

    fn poll(&self, visit: &Visit, attempts: &mut Attempts, scope: &mut Scope) -> Verdict {
        let is_due = attempts.next_at.is_none_or(|due| scope.clock.has_reached(due));
        let reply = if is_due { self.post(visit, attempts, scope) } else { None };
        let trouble = match reply {
            Some(Reply::Status(code)) if self.expects(*code) => return Verdict::Passed,
            Some(Reply::Status(code @ (408 | 429 | 500..))) => Some(format!("the webhook answered {code}")),
            Some(Reply::Status(code)) => return Verdict::Failed(format!("the webhook answered {code}")),
            Some(Reply::Refused(cause)) => return Verdict::Failed(cause.clone()),
            Some(Reply::Unanswered(cause) | Reply::Struggling { cause, .. }) => Some(cause.clone()),
            _ => None,
        };
        if let Some(cause) = trouble {
            attempts.next_at = Some(later(scope.clock.now, pause_after(attempts.failures)));
            attempts.failures += 1;
            if attempts.failures > self.retries().0 {
                return Verdict::Failed(cause);
            }
            attempts.last_cause = Some(clipped(cause));
        }
        let (failed, most) = (attempts.failures, self.retries().0 + 1);
        let trouble = attempts.last_cause.as_ref().map(|cause| format!("attempt {failed} of {most}: {cause}"));
        Verdict::Pending(with_trouble(format!("gate {} waits for its webhook", visit.title), trouble.as_deref()), None)
    }

    /// Goes on asking for a call that has been made. Dropped during a pause, it would be made again afterwards.
    fn tend(&self, visit: &Visit, attempts: &mut Attempts, scope: &mut Scope) {
        let is_due = attempts.next_at.is_none_or(|due| due <= scope.clock.now);
        if scope.need == Need::Wanted && visit.state == GateState::Waiting && is_due {
            self.post(visit, attempts, scope);
        }
    }
}

impl WebhookSpec {
    fn endpoint(&self) -> Endpoint<'_> {
        Endpoint {
            field: "url",
            url: self.url.as_deref(),
            url_from: self.url_from.as_ref(),
            headers: &self.headers,
            ca_from: self.ca_from.as_ref(),
            timeout: self.timeout(),
        }
    }

    /// docs/checks.md describes the body.
    fn post<'a>(&self, visit: &Visit, attempts: &Attempts, scope: &mut Scope<'a>) -> Option<&'a Reply> {
        let (subject, variables) = (scope.subject, scope.subject.variables());
        let metadata: BTreeMap<&String, String> =
            self.metadata.iter().map(|(key, value)| (key, variables.expand(value, Quoting::Text))).collect();
        let idempotency_key = format!("{}/{}", subject.rollout.uid, visit.id);
        let body = json!({
            "namespace": subject.namespace,
            "plan": subject.plan,
            "rollout": subject.rollout.name,
            "workload": subject.workload,
            "revision": variables.new_hash,
            "images": subject.template.images(),
            "batch": visit.batches_before,
            "gate": visit.id,
            "gateName": visit.name,
            "idempotencyKey": idempotency_key,
            "metadata": metadata,
        });
        let task = Task::Post { request: self.endpoint().request(&variables), idempotency_key, body: body.to_string() };
        scope.call(&format!("{}/{}", visit.id, attempts.failures), task)
    }

    fn expects(&self, code: u16) -> bool {
        if self.expected_status.is_empty() {
            (200..300).contains(&code)
        } else {
            self.expected_status.contains(&Count(code.into()))
        }
    }
}
