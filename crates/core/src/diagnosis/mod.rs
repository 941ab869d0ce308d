//! Finds what would keep a plan from working, before any release does. The executor gathers the facts.

mod finding;
mod governance;

use std::time::Duration;

use jiff::Timestamp;

pub use self::{
    finding::Finding,
    governance::{missing_followed, under_rules},
};
use crate::{
    checks::{Subject, Trial},
    fields::{Period, limits::MAX_PERIOD},
    gates::{Gate, Place},
    plan::{AppliedPolicy, CanaryOwner, Field, Plan, Strategy},
    progression::misfit,
    requests::{DEFAULT_TIMEOUT, Request},
    traffic::Routing,
    workload::{Kind, ObjectId, Observation, Template},
};

/// A plan, and its members as they are now.
#[derive(Clone, Copy)]
pub struct Checkup<'a> {
    pub name: &'a str,
    /// A rollout's copy, which has every gate.
    pub plan: &'a Plan,
    /// Those that exist, each with its template.
    pub members: &'a [(Observation, Template)],
}

/// What a check's query gives for the running version.
#[derive(Clone, Debug, PartialEq)]
pub struct TrialReading {
    pub check: String,
    pub query: String,
    pub result: String,
}

/// What stands around a workload.
#[derive(Default)]
pub struct Surroundings {
    /// Why a quota would refuse one more pod.
    pub quota_refusal: Option<String>,
    pub has_disruption_budget: bool,
    pub vertical_autoscaler: Option<String>,
    pub has_linkerd: bool,
    pub routing: Option<Routing>,
    /// The Services that select its pods.
    pub services: Vec<String>,
    /// The tool that applies it and waits, and for how long.
    pub gitops: Option<(String, Period)>,
}

impl Checkup<'_> {
    /// What is to be tried, each with the name of the check that relies on it. The running version stands in for a new one.
    pub fn trials(self, now: Timestamp) -> Vec<Result<(String, Trial), Finding>> {
        let (Self { name, plan, members }, rollout) =
            (self, ObjectId { name: format!("{}-0", self.name), uid: String::new() });
        let subjects = members.iter().zip(plan.members.iter()).map(|((seen, template), part)| {
            let revision = seen.revisions.iter().max_by_key(|each| each.pods.available).map(|each| &each.revision);
            Subject {
                namespace: &seen.namespace,
                plan: name,
                rollout: &rollout,
                workload: &seen.workload,
                revision: revision.unwrap_or(&seen.template),
                template,
                stable: revision,
                source: None,
                began: now,
                has_all_requests: false,
                preview_service: part.traffic.as_ref().map(|traffic| traffic.preview.as_str()),
                running: &seen.revisions,
                is_idle: true,
                members: &[],
            }
        });
        let subjects: Vec<Subject> = subjects.collect();
        // A check may be about the member that is missing.
        let Some(lead) = subjects.first().filter(|_| members.len() == plan.members.iter().count()) else {
            return Vec::new();
        };
        let subject = Subject { members: &subjects, ..*lead };
        let of_gate = |gate: &Gate| {
            let check = format!("gate {}", gate.title());
            match gate.check.as_kind().trials(subject) {
                Ok(trials) => trials
                    .into_iter()
                    .map(|trial| Ok((check.clone(), trial.for_policy(gate.origin.is_some()))))
                    .collect(),
                Err(cause) => vec![Err(Finding::TemplateMismatch { check, cause })],
            }
        };
        let notifications = plan.spec().notify.iter().enumerate().map(|(index, target)| {
            let is_for_policy = AppliedPolicy::giving(&plan.policies, Field::Notify).is_some();
            let request = Request::notification(target.url_from.clone(), DEFAULT_TIMEOUT.get(), is_for_policy);
            Ok((format!("notify[{index}]"), Trial::Connect(request)))
        });
        // With no pods, a query about them would find nothing however right it is.
        let can_tell = |trial: &Result<(String, Trial), Finding>| {
            members.iter().all(|(seen, _)| seen.pods().available > 0) || !matches!(trial, Ok((_, Trial::Query { .. })))
        };
        let gates: Vec<&Gate> = plan.gates().collect();
        // Each wave runs the same gates again.
        let is_first = |(index, gate): &(usize, &Gate)| {
            !gates[..*index]
                .iter()
                .any(|it| it.place == gate.place && it.check == gate.check && it.origin == gate.origin)
        };
        let distinct = gates.iter().copied().enumerate().filter(is_first).map(|(_, gate)| gate);
        distinct.flat_map(of_gate).chain(notifications).filter(can_tell).collect()
    }

    /// For one of the members.
    pub fn findings(self, (seen, template): &(Observation, Template), around: &Surroundings) -> Vec<Finding> {
        let plan = self.plan;
        let Some(part) = plan.part_of(&seen.workload) else { return Vec::new() };
        let mut findings = Vec::from_iter(misfit(plan, seen).filter(|_| plan.pair().is_none()).map(Finding::Stopped));
        if let Some(traffic) = part.traffic.as_ref().filter(|_| part.begins_on_top()) {
            let others = around.services.iter().filter(|name| ![&traffic.service, &traffic.preview].contains(name));
            findings.extend(others.cloned().map(Finding::SecondService));
            findings.extend(
                around
                    .quota_refusal
                    .clone()
                    .map(|cause| Finding::NoRoomOnTop { workload: seen.workload.clone(), cause }),
            );
        } else if let Strategy::Rolling { canary_owner } = &plan.strategy
            && seen.workload.kind == Kind::Deployment
            && !part.recreates()
        {
            findings.extend(around.quota_refusal.clone().filter(|_| seen.max_surge > 0).map(|cause| {
                Finding::NoRoomToSurge {
                    workload: seen.workload.clone(),
                    cause,
                    may_stop_pods: seen.max_unavailable > 0,
                }
            }));
            if canary_owner.map_or(!around.has_disruption_budget, |owner| owner == CanaryOwner::Rollout) {
                findings.extend(around.vertical_autoscaler.clone().map(Finding::VerticalAutoscaler));
                findings.extend(around.has_linkerd.then_some(Finding::Linkerd));
            }
        }
        let misfit =
            around.routing.as_ref().and_then(|routing| routing.misfit(&part.shifts(), &[("Deployment's", template)]));
        findings.extend(misfit.map(|misfit| Finding::Stopped(misfit.into())));
        let gates = self.least_time();
        let outlasted = around.gitops.clone().filter(|(_, timeout)| gates.is_none_or(|gates| gates >= *timeout));
        findings.extend(outlasted.map(|(tool, timeout)| Finding::GitOpsTimeout { tool, timeout, gates }));
        findings
    }

    /// `during` checks read beside the gates, so the longer of the two counts.
    fn least_time(self) -> Option<Period> {
        let (mut in_turn, mut beside) = (Duration::ZERO, Duration::ZERO);
        for gate in self.plan.gates() {
            let time = gate.check.as_kind().least_time()?;
            match gate.place {
                Place::During => beside = beside.max(time),
                _ => in_turn += time,
            }
        }
        in_turn.max(beside).min(MAX_PERIOD).try_into().ok()
    }
}
