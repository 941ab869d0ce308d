//! The gate that calls a URL. The spec's doc comments become the CRD's descriptions.

use std::{collections::BTreeMap, time::Duration};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    GateKind, GateRecord, GateState, Memory, OnInstall, OnPromote, Verdict, Visit,
    kind::{pause_after, with_trouble},
};
use crate::{
    checks::{Need, Reply, Scope, Subject, Task, Trial},
    clock::{Clock, later},
    fields::{
        Count, Period, Quoting, Variables, Violations, cel, defaults,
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
    /// Asks again until the answer passes, in place of `retries`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub poll: Option<PollSpec>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "{} or {every: 30s, deadline: 24h}")]
pub struct PollSpec {
    /// The time between calls. The default is 30s.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub every: Option<Period>,
    /// How long to go on asking. The default is 24h.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deadline: Option<Period>,
    /// The status codes that fail the gate at once.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_LIST))]
    pub fail_status: Vec<Count>,
}

defaults!(PollSpec { every: Period = Period::from_secs(30), deadline: Period = Period::from_secs(24 * 3600) });
defaults!(WebhookSpec { timeout: Period = DEFAULT_TIMEOUT, retries: Count = Count(3) });

pub(crate) struct Attempts {
    failures: u32,
    next_at: Option<Timestamp>,
    last_cause: Option<String>,
    last_answer: Option<String>,
}

impl Memory for Attempts {
    fn load(record: &GateRecord) -> Self {
        let (last_cause, last_answer) = (record.message.clone(), record.answer.clone());
        Self { failures: record.failures, next_at: record.next_at, last_cause, last_answer }
    }

    fn store(self, record: &mut GateRecord) {
        (record.failures, record.next_at, record.message) = (self.failures, self.next_at, self.last_cause);
        record.answer = self.last_answer;
    }
}

impl GateKind for WebhookSpec {
    const NAME: &'static str = "webhook";
    const REASON: &'static str = "AwaitingWebhook";
    const ON_PROMOTE: OnPromote = OnPromote::Run;
    const ON_INSTALL: OnInstall = OnInstall::Skip;

    type Memory = Attempts;

    fn validate(&self, path: &str, found: &mut Violations) {
        self.endpoint().validate(path, found);
        found.list(&format!("{path}.metadata"), self.metadata.len());
        for (key, value) in &self.metadata {
            found.expanded(&format!("{path}.metadata.{key}"), value);
        }
        check_statuses(&format!("{path}.expectedStatus"), &self.expected_status, found);
        if let Some(poll) = &self.poll {
            let field = format!("{path}.poll.failStatus");
            check_statuses(&field, &poll.fail_status, found);
            if let Some(Count(code)) = poll.fail_status.iter().find(|code| self.expected_status.contains(code)) {
                found.add(field, format!("{code} is also in expectedStatus"));
            }
            found.at_least_a_second(&format!("{path}.poll.every"), poll.every);
            found.at_least_a_second(&format!("{path}.poll.deadline"), poll.deadline);
        }
        if self.retries().0 > MAX_RETRIES {
            found.add(format!("{path}.retries"), format!("must be at most {MAX_RETRIES}"));
        }
    }

    fn spell_out(&mut self) {
        self.fill_in_defaults();
        self.poll.iter_mut().for_each(PollSpec::fill_in_defaults);
    }

    fn rights(&self) -> Vec<AuthorRight> {
        Vec::new()
    }

    fn poll(&self, visit: &Visit, attempts: &mut Attempts, scope: &mut Scope) -> Verdict {
        let is_due = attempts.next_at.is_none_or(|due| scope.clock.has_reached(due));
        let reply = if is_due { self.post(visit, attempts, scope) } else { None };
        let trouble = match reply {
            Some(Reply::Status(code, text)) => {
                attempts.last_answer = Some(text.clone()).filter(|text| !text.is_empty());
                let text = attempts.last_answer.as_ref().map(|text| format!(": {text}")).unwrap_or_default();
                let cause = format!("the webhook answered {code}{text}");
                match (*code, &self.poll) {
                    (code, Some(poll)) if poll.fail_status.contains(&Count(code.into())) => {
                        return Verdict::Failed(cause);
                    }
                    (code, _) if self.expects(code) => return Verdict::Passed,
                    (_, Some(_)) | (408 | 429 | 500.., None) => Some(cause),
                    (_, None) => return Verdict::Failed(cause),
                }
            }
            Some(Reply::Refused(cause)) => return Verdict::Failed(cause.clone()),
            Some(Reply::Unanswered(cause) | Reply::Struggling { cause, .. }) => Some(cause.clone()),
            _ => None,
        };
        if let Some(Err(cause)) = trouble.map(|cause| self.try_again(visit, attempts, cause, scope.clock)) {
            return Verdict::Failed(cause);
        }
        let (failed, most) = (attempts.failures, self.retries().0 + 1);
        let attempt = if self.poll.is_some() { String::new() } else { format!("attempt {failed} of {most}: ") };
        let trouble = attempts.last_cause.as_ref().map(|cause| format!("{attempt}{cause}"));
        Verdict::Pending(with_trouble(format!("gate {} waits for its webhook", visit.title), trouble.as_deref()), None)
    }

    fn trials(&self, subject: Subject) -> Result<Vec<Trial>, String> {
        Ok(vec![Trial::Connect(self.endpoint().request(&subject.variables()))])
    }

    fn least_time(&self) -> Option<Duration> {
        self.poll.is_none().then_some(Duration::ZERO)
    }

    fn summary(&self) -> Option<String> {
        self.poll.as_ref().map(|poll| format!("every {}, for up to {}", poll.every(), poll.deadline()))
    }

    /// Goes on asking for a call that has been made. Dropped during a pause, it would be made again afterwards.
    fn tend(&self, visit: &Visit, attempts: &mut Attempts, scope: &mut Scope) {
        let is_due = attempts.next_at.is_none_or(|due| due <= scope.clock.now);
        if scope.need == Need::Wanted && visit.state == GateState::Waiting && is_due {
            self.post(visit, attempts, scope);
        }
    }
}

fn check_statuses(field: &str, codes: &[Count], found: &mut Violations) {
    found.list(field, codes.len());
    if let Some(Count(code)) = codes.iter().find(|code| !(200..600).contains(&code.0)) {
        found.add(field, format!("{code} is not a status from 200 to 599"));
    }
}

impl WebhookSpec {
    /// Sets the time of the next call. An error is why there is to be none.
    fn try_again(&self, visit: &Visit, attempts: &mut Attempts, cause: String, clock: &Clock) -> Result<(), String> {
        let pause = self.poll.as_ref().map_or(pause_after(attempts.failures), |poll| poll.every().get());
        (attempts.next_at, attempts.failures) = (Some(later(clock.now, pause)), attempts.failures.saturating_add(1));
        attempts.last_cause = Some(clipped(cause.clone()));
        match &self.poll {
            Some(poll) if clock.now >= later(visit.since, poll.deadline().get()) => {
                Err(format!("it did not pass in {}; {cause}", poll.deadline()))
            }
            // The last call is made at the deadline, however far apart the others are.
            Some(poll) => {
                attempts.next_at = attempts.next_at.min(Some(later(visit.since, poll.deadline().get())));
                Ok(())
            }
            None if attempts.failures > self.retries().0 => Err(cause),
            None => Ok(()),
        }
    }

    fn endpoint(&self) -> Endpoint<'_> {
        Endpoint {
            field: "url",
            url: self.url.as_deref(),
            url_from: self.url_from.as_ref(),
            headers: &self.headers,
            ca_from: self.ca_from.as_ref(),
            auth: None,
            keys: Vec::new(),
            timeout: self.timeout(),
        }
    }

    /// docs/checks.md describes the body.
    fn post<'a>(&self, visit: &Visit, attempts: &Attempts, scope: &mut Scope<'a>) -> Option<&'a Reply> {
        let (subject, variables) = (scope.subject, scope.subject.variables());
        let metadata: BTreeMap<&String, String> =
            self.metadata.iter().map(|(key, value)| (key, variables.expand(value, Quoting::Text))).collect();
        let idempotency_key = format!("{}/{}", subject.rollout.uid, visit.id);
        let member = |(member, variables): (&Subject, &Variables)| json!({"name": member.workload.name, "revision": variables.new_hash, "images": member.template.images()});
        let body = json!({
            "namespace": subject.namespace,
            "plan": subject.plan,
            "rollout": subject.rollout.name,
            "workload": subject.workload.name,
            "revision": variables.new_hash,
            "images": subject.template.images(),
            "workloads": Vec::from_iter(subject.members.iter().zip(&variables.members).map(member)),
            "batch": visit.batches_before,
            "gate": visit.id,
            "gateName": visit.name,
            "idempotencyKey": idempotency_key,
            "metadata": metadata,
            // What a receiver that was written for Flagger reads.
            "name": subject.plan,
            "phase": "Progressing",
            "checksum": variables.new_hash,
        });
        // A server that goes by the header would otherwise replay its first "not yet".
        let idempotency_key =
            if self.poll.is_some() { format!("{idempotency_key}/{}", attempts.failures) } else { idempotency_key };
        let task = Task::Post { request: self.endpoint().request(&variables), idempotency_key, body: body.to_string() };
        scope.call(&format!("{}/{}", visit.id, attempts.failures), task)
    }

    fn expects(&self, code: u16) -> bool {
        if self.expected_status.is_empty() {
            // To a poll, 202 says that the work has only been accepted.
            (200..300).contains(&code) && (code != 202 || self.poll.is_none())
        } else {
            self.expected_status.contains(&Count(code.into()))
        }
    }
}
