//! The gate that waits for people. `Rollout::steer` is what passes it.

use std::{sync::Arc, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::{GateKind, GateRecord, GateWait, Memory, OnInstall, OnPromote, Verdict, Visit};
use crate::{
    checks::Scope,
    clock::later,
    fields::{
        Count, Period, Violations, check_text,
        limits::{MAX_APPROVALS, MAX_GROUP_NAME, MAX_GROUPS},
    },
    rights::AuthorRight,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "{} or {count: 2, groups: [release-team]}")]
pub struct Approval {
    /// How many different users must approve. The default is 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("minimum" = 1, "maximum" = MAX_APPROVALS))]
    pub count: Option<Count>,
    /// Each must be in one of these Kubernetes groups. Left out, anyone with the verb approve will do.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_GROUPS), inner(length(min = 1, max = MAX_GROUP_NAME)))]
    pub groups: Vec<String>,
    /// The gate fails if it has not passed in this time. Left out, it waits for ever.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<Period>,
    /// Whoever made the release may not approve it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exclude_releaser: Option<bool>,
}

/// Takes a bare `approval:` for `approval: {}`, so that the gate cannot vanish.
pub(super) fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Arc<Approval>>, D::Error> {
    Ok(Some(Option::deserialize(deserializer)?.unwrap_or_default()))
}

/// The users who have approved so far.
pub(crate) struct Approvers(Vec<String>);

impl Memory for Approvers {
    fn load(record: &GateRecord) -> Self {
        Self(record.approvals.iter().map(|act| act.user.clone()).collect())
    }

    fn store(self, _: &mut GateRecord) {}
}

impl Approval {
    pub(crate) fn excludes_releaser(&self) -> bool {
        self.exclude_releaser == Some(true)
    }

    /// A releaser who is not known may be any one of the approvers, so it takes one more.
    pub(crate) fn needed(&self, is_releaser_known: bool) -> usize {
        self.count.map_or(1, |count| count.0 as usize) + usize::from(self.excludes_releaser() && !is_releaser_known)
    }

    /// As in " from group release-team", or nothing.
    fn by_whom(&self) -> String {
        if self.groups.is_empty() { String::new() } else { format!(" from group {}", self.groups.join(" or ")) }
    }
}

impl GateKind for Approval {
    const NAME: &'static str = "approval";
    const REASON: &'static str = "AwaitingApproval";
    const ON_PROMOTE: OnPromote = OnPromote::Skip;
    const ON_INSTALL: OnInstall = OnInstall::Skip;

    type Memory = Approvers;

    fn validate(&self, path: &str, found: &mut Violations) {
        if self.count.is_some_and(|count| !(1..=MAX_APPROVALS).contains(&count.0)) {
            found.add(format!("{path}.count"), format!("must be from 1 to {MAX_APPROVALS}"));
        }
        if self.groups.len() > MAX_GROUPS || self.groups.contains(&String::new()) {
            found.add(format!("{path}.groups"), format!("may have at most {MAX_GROUPS} names, none of them empty"));
        }
        self.groups.iter().for_each(|group| found.check(check_text(&format!("{path}.groups"), group, MAX_GROUP_NAME)));
        found.at_least_a_second(&format!("{path}.timeout"), self.timeout);
    }

    fn spell_out(&mut self) {}

    fn rights(&self) -> Vec<AuthorRight> {
        Vec::new()
    }

    fn poll(&self, visit: &Visit, Approvers(given): &mut Approvers, scope: &mut Scope) -> Verdict {
        let (needed, by_whom) = (self.needed(scope.is_releaser_known), self.by_whom());
        let until = self.timeout.map(|timeout| later(visit.since, timeout.get()));
        if let Some(timeout) = self.timeout.filter(|_| until.is_some_and(|until| scope.clock.has_reached(until))) {
            return Verdict::Failed(format!("it had {} of {needed} approvals after {timeout}", given.len()));
        }
        let wanted = if needed == 1 { "approval".to_owned() } else { format!("{needed} approvals") };
        let note = match (self.excludes_releaser(), scope.is_releaser_known) {
            (false, _) => "",
            (true, true) => ", not the releaser's",
            (true, false) => ", one more since its releaser is not known",
        };
        let so_far = if given.is_empty() { String::new() } else { format!("; approved by {}", given.join(", ")) };
        Verdict::Pending(format!("gate {} needs {wanted}{by_whom}{note}{so_far}", visit.title), until)
    }

    fn summary(&self) -> Option<String> {
        let parts = [
            self.count.filter(|count| count.0 > 1).map(|count| format!("by {} users", count.0)),
            Some(self.by_whom().trim_start().to_owned()).filter(|text| !text.is_empty()),
            self.excludes_releaser().then(|| "(not the releaser)".to_owned()),
            self.timeout.map(|timeout| format!("within {timeout}")),
        ];
        Some(Vec::from_iter(parts.into_iter().flatten()).join(" ")).filter(|text| !text.is_empty())
    }

    fn least_time(&self) -> Option<Duration> {
        None
    }
}

impl GateWait {
    pub fn is_for_approval(&self) -> bool {
        self.reason == Approval::REASON
    }
}
