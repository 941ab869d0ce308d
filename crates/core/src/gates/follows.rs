//! The gate that waits for another plan's release of the same images. The spec's doc comments become the CRD's
//! descriptions.

use std::time::Duration;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{GateKind, GateRecord, Memory, OnInstall, OnPromote, Verdict, Visit};
use crate::{
    checks::{Inquiry, Reply, Scope, Subject, Task, Trial},
    clock::{between, later},
    fields::{
        Period, Variables, Violations,
        cel::{field_rule, rule},
        check_namespace, check_plan_name,
        limits::{MAX_NAMESPACE, MAX_PLAN_NAME, MAX_WORKLOAD_NAME},
    },
    milestones::clipped,
    requests::{Endpoint, Request, SecretSource},
    rights::AuthorRight,
};

const LOCAL_INTERVAL: Duration = Duration::from_secs(2);
const REMOTE_INTERVAL: Duration = Duration::from_secs(10);
/// A call that is still open when the next is due is dropped, and nobody would hear why.
const REMOTE_TIMEOUT: Period = Period::from_secs(8);
const NAME: &str = "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$";
const SERVER: &str = r"^https?://[^/?#@$\s]+/?$";
const NO_SUBJECT: &str = "needs a `namespace`, a `plan` or a `server`, or the plan would follow itself";
const NEEDS_TLS: &str = "`tokenFrom` and `caFrom` need a `server` that starts with https://";

/// Waits until another plan has completed a release of the same images, and fails if that release did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a plan such as {namespace: staging, plan: web}")]
#[schemars(extend("x-kubernetes-validations" = rules()))]
pub struct FollowsSpec {
    /// The other plan's namespace. The default is this one's.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = MAX_NAMESPACE), pattern(NAME))]
    pub namespace: Option<String>,
    /// Its name. The default is this one's.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = MAX_PLAN_NAME), pattern(NAME))]
    pub plan: Option<String>,
    /// How long ago that release must have completed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub soak: Option<Period>,
    /// The scheduler of another cluster, as in https://tranche.eu-1.example:7470.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = MAX_WORKLOAD_NAME), pattern(SERVER))]
    pub server: Option<String>,
    /// A token of that cluster, which may get the plan.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token_from: Option<SecretSource>,
    /// The certificates to trust instead of the system's, as PEM.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ca_from: Option<SecretSource>,
}

fn rules() -> Value {
    let is_secure = "has(self.server) && self.server.startsWith('https://')";
    json!([
        rule("has(self.__namespace__) || has(self.plan) || has(self.server)", NO_SUBJECT),
        field_rule(".server", format!("!has(self.tokenFrom) && !has(self.caFrom) || {is_secure}"), NEEDS_TLS),
    ])
}

/// What it last heard, to be shown while it asks again.
pub(crate) struct Heard {
    news: Option<String>,
    soaked_at: Option<Timestamp>,
}

impl Memory for Heard {
    fn load(record: &GateRecord) -> Self {
        Self { news: record.message.clone(), soaked_at: record.next_at }
    }

    fn store(self, record: &mut GateRecord) {
        (record.message, record.next_at) = (self.news, self.soaked_at);
    }
}

impl FollowsSpec {
    fn endpoint(&self) -> Option<Endpoint<'_>> {
        Some(Endpoint {
            field: "server",
            url: Some(self.server.as_deref()?),
            url_from: None,
            headers: &[],
            ca_from: self.ca_from.as_ref(),
            auth: None,
            keys: Vec::new(),
            timeout: REMOTE_TIMEOUT,
        })
    }

    fn request(&self) -> Option<Request> {
        self.endpoint().map(|endpoint| endpoint.request(&Variables::default()))
    }

    /// As in " at https://tranche.example", or nothing.
    fn place(&self) -> String {
        self.server.as_ref().map(|server| format!(" at {server}")).unwrap_or_default()
    }

    /// The other plan's namespace and name, given this one's.
    pub(crate) fn followed<'a>(&'a self, namespace: &'a str, plan: &'a str) -> (&'a str, &'a str) {
        (self.namespace.as_deref().unwrap_or(namespace), self.plan.as_deref().unwrap_or(plan))
    }

    fn inquiry(&self, subject: Subject) -> Inquiry {
        let (namespace, plan) = self.followed(subject.namespace, subject.plan);
        let moving = subject.members.iter().filter(|member| !member.is_idle);
        Inquiry {
            namespace: namespace.to_owned(),
            plan: plan.to_owned(),
            images: moving.flat_map(|member| member.template.images().into_values()).collect(),
            server: self.request(),
            token: self.token_from.clone(),
        }
    }
}

impl GateKind for FollowsSpec {
    const NAME: &'static str = "follows";
    const REASON: &'static str = "AwaitingRelease";
    const ON_PROMOTE: OnPromote = OnPromote::Skip;
    const ON_INSTALL: OnInstall = OnInstall::Skip;

    type Memory = Heard;

    fn validate(&self, path: &str, found: &mut Violations) {
        self.namespace.iter().for_each(|name| found.check(check_namespace(&format!("{path}.namespace"), name)));
        self.plan.iter().for_each(|name| found.check(check_plan_name(&format!("{path}.plan"), name)));
        if self.namespace.is_none() && self.plan.is_none() && self.server.is_none() {
            found.add(path, NO_SUBJECT);
        }
        let is_secure = self.server.as_ref().is_some_and(|server| server.starts_with("https://"));
        if (self.token_from.is_some() || self.ca_from.is_some()) && !is_secure {
            found.add(format!("{path}.server"), NEEDS_TLS);
        }
        self.token_from.iter().for_each(|secret| secret.validate(&format!("{path}.tokenFrom"), found));
        let host = self.server.as_ref().and_then(|server| server.split_once("://")).map(|(_, host)| host);
        if host.is_some_and(|host| host.trim_end_matches('/').contains(['/', '?', '#', '@', '$'])) {
            found.add(format!("{path}.server"), "must be only a scheme, a host and a port");
        } else if let Some(endpoint) = self.endpoint() {
            endpoint.validate(path, found);
        }
    }

    fn spell_out(&mut self) {}

    fn rights(&self) -> Vec<AuthorRight> {
        let read = || AuthorRight::read_plan(self.namespace.clone(), self.plan.clone().unwrap_or_default());
        Vec::from_iter(self.server.is_none().then(read))
    }

    fn poll(&self, visit: &Visit, heard: &mut Heard, scope: &mut Scope) -> Verdict {
        let inquiry = self.inquiry(scope.subject);
        let other = format!("{}/{}{}", inquiry.namespace, inquiry.plan, self.place());
        if self.server.is_none()
            && (&*inquiry.namespace, &*inquiry.plan) == (scope.subject.namespace, scope.subject.plan)
        {
            return Verdict::Failed("a plan cannot follow itself".to_owned());
        }
        // Rounds go by the clock, so that asking again takes no write.
        let interval = if self.server.is_some() { REMOTE_INTERVAL } else { LOCAL_INTERVAL };
        let round = between(visit.since, scope.clock.now).as_secs() / interval.as_secs();
        let asked_at = later(visit.since, Duration::from_secs(round * interval.as_secs()));
        scope.clock.has_reached(later(asked_at, interval));
        match scope.call(&format!("{}/{round}", visit.id), Task::Inquire(inquiry.into())) {
            Some(Reply::Completed { rollout, time }) => {
                let soaked_at = self.soak.map(|soak| later(*time, soak.get()));
                // An answer from before the soak's end says nothing of whether the release has stayed.
                if soaked_at.is_none_or(|soaked_at| soaked_at <= asked_at) {
                    return Verdict::Passed;
                }
                let soak = self.soak.map(|soak| soak.to_string()).unwrap_or_default();
                *heard = Heard { news: Some(format!("{rollout} has completed, and must stand for {soak}")), soaked_at };
            }
            Some(Reply::Refused(cause)) => return Verdict::Failed(format!("{other}: {cause}")),
            Some(Reply::Unanswered(cause) | Reply::Struggling { cause, .. }) => {
                *heard = Heard { news: Some(clipped(cause.clone())), soaked_at: None };
            }
            _ => {}
        }
        let news = heard.news.as_ref().map(|news| format!(": {news}")).unwrap_or_default();
        Verdict::Pending(format!("gate {} follows {other}{news}", visit.title), heard.soaked_at)
    }

    fn summary(&self) -> Option<String> {
        let plan = self.plan.as_ref().map_or_else(|| "the plan of this name".to_owned(), |plan| format!("plan {plan}"));
        let namespace = self.namespace.as_ref().map(|namespace| format!(" in {namespace}")).unwrap_or_default();
        let soak = self.soak.map(|soak| format!(", with a soak of {soak}")).unwrap_or_default();
        Some(format!("{plan}{namespace}{}{soak}", self.place()))
    }

    fn trials(&self, _: Subject) -> Result<Vec<Trial>, String> {
        Ok(Vec::from_iter(self.request().map(Trial::Connect)))
    }

    fn least_time(&self) -> Option<Duration> {
        None
    }
}
