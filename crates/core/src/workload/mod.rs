//! Workloads as the scheduler sees them: counts and revisions, whatever the kind.

mod config;
mod origin;
mod references;
mod restart;
mod stillness;
mod template;

use std::{fmt, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::config::short_digest;
pub use self::{
    config::{CONFIG_ANNOTATION, Config, Content, Pointing, copy_name},
    origin::{
        CHANGE_CAUSE_ANNOTATION, CHANGED_BY_ANNOTATION, OVERRIDE_ANNOTATION, Origin, POLICY_ANNOTATION, policy_named_in,
    },
    references::{COPIES_ANNOTATION, ConfigKind, ConfigRef, Copies, Needs, copies_in, parse_copies, point},
    restart::{Marker, RESTART_ANNOTATION, Restart, SECRETS_ANNOTATION},
    stillness::Stillness,
    template::{DISGUISE, Template, hex},
};

/// The label by which Kubernetes tells a Deployment's revisions apart.
pub const HASH_LABEL: &str = "pod-template-hash";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, strum::EnumString)]
pub enum Kind {
    #[default]
    Deployment,
    StatefulSet,
    DaemonSet,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Deployment, Self::StatefulSet, Self::DaemonSet];

    pub fn api_version(self) -> &'static str {
        "apps/v1"
    }

    /// Its name in RBAC rules.
    pub fn resource(self) -> &'static str {
        match self {
            Self::Deployment => "deployments",
            Self::StatefulSet => "statefulsets",
            Self::DaemonSet => "daemonsets",
        }
    }

    /// Whether it owns its pods directly, and so has no second set to surge into, scale or stop.
    pub fn owns_pods(self) -> bool {
        self != Self::Deployment
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WorkloadRef {
    pub kind: Kind,
    pub name: String,
}

impl WorkloadRef {
    pub fn deployment(name: &str) -> Self {
        Self { kind: Kind::Deployment, name: name.to_owned() }
    }

    /// The arguments that have kubectl lift its pause.
    pub(crate) fn resumption(&self) -> String {
        let name = &self.name;
        match self.kind {
            Kind::Deployment => format!("rollout resume deployment/{name}"),
            Kind::StatefulSet => format!(
                r#"patch statefulset/{name} -p '{{"spec":{{"updateStrategy":{{"type":"RollingUpdate","rollingUpdate":{{"partition":0}}}}}}}}'"#
            ),
            Kind::DaemonSet => {
                format!(r#"patch daemonset/{name} -p '{{"spec":{{"updateStrategy":{{"type":"RollingUpdate"}}}}}}'"#)
            }
        }
    }
}

impl fmt::Display for WorkloadRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.name)
    }
}

/// Identifies a pod template.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Revision {
    /// The pod-template-hash label of its pods.
    pub hash: String,
    /// A digest of the template as the API server returned it.
    pub digest: String,
}

impl Revision {
    /// Neither field is enough alone. The digest changes when a Kubernetes upgrade adds a defaulted
    /// field, and the hash when Kubernetes makes a set that we had only named.
    pub fn is(&self, other: &Self) -> bool {
        self.hash == other.hash || self.digest == other.digest
    }
}

/// A revision and, while it is on record, the template that starts its pods.
#[derive(Clone, Debug, PartialEq)]
pub struct Version {
    pub revision: Revision,
    pub template: Option<Template>,
}

/// One Kubernetes object, and no later one of the same name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ObjectId {
    pub name: String,
    pub uid: String,
}

/// Who keeps a workload paused through the hold policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hold {
    Tranche,
    /// A user had paused it first, and has not resumed it.
    User,
}

/// What the executor sees of one workload. `proto/tranche/v1/workload.proto` describes each field.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Observation {
    pub namespace: String,
    pub workload: WorkloadRef,
    pub uid: String,
    pub size: u32,
    pub max_surge: u32,
    pub max_unavailable: u32,
    pub recreates: bool,
    pub current: bool,
    pub deleting: bool,
    pub paused: bool,
    pub hold: Option<Hold>,
    pub plan: Option<String>,
    pub plan_label_foreign: bool,
    pub claim: Option<String>,
    pub release_token: Option<String>,
    pub controller: Option<String>,
    pub autoscaler: Option<String>,
    pub selects_all: bool,
    pub overlaps: Vec<String>,
    pub template: Revision,
    pub revisions: Vec<RevisionPods>,
    pub outdated: u32,
    pub needs_clean_up: bool,
    pub restored_by: Option<String>,
    pub restarts_on_template: bool,
    pub min_ready: Duration,
    pub progress_deadline: Option<Duration>,
    pub from_backup: bool,
    pub restart: Option<Restart>,
    pub altered_set: Option<String>,
    pub lost: Option<String>,
    pub origin: Option<Box<Origin>>,
    pub config: Option<Box<Config>>,
    pub policy: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RevisionPods {
    pub revision: Revision,
    pub pods: Pods,
    pub borrowed: bool,
    pub names: Vec<String>,
}

/// Some pods, counted.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pods {
    pub desired: u32,
    pub available: u32,
    /// Those that are ready, which `minReadySeconds` may not count as available yet.
    pub ready: u32,
    /// Those that exist and have not ended, including those that are stopping.
    pub alive: u32,
    /// Those that there is no room for: the cluster refuses to create them, or no node takes them.
    pub unplaced: u32,
    /// The longest grace period among those that are stopping.
    pub grace: Duration,
    /// Those that are crashing or cannot pull their image.
    pub failing: u32,
    /// What is wrong with one of them.
    pub failure: Option<String>,
    /// The name of one that keeps crashing.
    pub crashing_pod: Option<String>,
    /// Why the cluster refuses to create more.
    pub refusal: Option<String>,
    /// Why one of the others is not ready.
    pub delay: Option<String>,
}

impl Pods {
    /// Why some are not available, where that is known.
    pub(crate) fn trouble(&self) -> Option<String> {
        self.failure.clone().or_else(|| self.refusal.clone()).or_else(|| self.delay.clone())
    }
}

impl Observation {
    pub fn config(&self) -> &Config {
        static NONE: Config = Config::NONE;
        self.config.as_deref().unwrap_or(&NONE)
    }

    pub fn pods(&self) -> Pods {
        self.pods_where(|_| true)
    }

    pub fn pods_of(&self, revision: &Revision) -> Pods {
        self.pods_where(|other| other.is(revision))
    }

    pub fn pods_besides(&self, revision: &Revision) -> Pods {
        self.pods_where(|other| !other.is(revision))
    }

    fn pods_where(&self, wanted: impl Fn(&Revision) -> bool) -> Pods {
        let chosen = self.revisions.iter().filter(|each| wanted(&each.revision));
        chosen.fold(Pods::default(), |sum, RevisionPods { pods, .. }| Pods {
            desired: sum.desired + pods.desired,
            available: sum.available + pods.available,
            ready: sum.ready + pods.ready,
            alive: sum.alive + pods.alive,
            unplaced: sum.unplaced + pods.unplaced,
            grace: sum.grace.max(pods.grace),
            failing: sum.failing + pods.failing,
            failure: sum.failure.or_else(|| pods.failure.clone()),
            crashing_pod: sum.crashing_pod.or_else(|| pods.crashing_pod.clone()),
            refusal: sum.refusal.or_else(|| pods.refusal.clone()),
            delay: sum.delay.or_else(|| pods.delay.clone()),
        })
    }

    /// Whether it is a DaemonSet that lets no pod be unavailable, and so can only be rolled by its own controller.
    pub(crate) fn only_surges(&self) -> bool {
        self.workload.kind == Kind::DaemonSet && self.size > 0 && self.max_unavailable == 0
    }

    /// Whether a revision's available pods alone are as many as the budget asks for, and not none.
    pub(crate) fn is_within_budget(&self, revision: &Revision) -> bool {
        self.pods_of(revision).available >= self.size.saturating_sub(self.max_unavailable).max(self.size.min(1))
    }

    /// Whether Kubernetes has the workload to itself.
    pub(crate) fn is_handed_back(&self) -> bool {
        self.hold.is_none() && !self.revisions.iter().any(|pods| pods.borrowed)
    }

    /// Whether every pod asked for is its own, and would stay if its rollouts were deleted.
    pub(crate) fn controls_its_pods(&self) -> bool {
        !self.revisions.iter().any(|each| each.borrowed && each.pods.desired > 0)
    }

    /// Whether it has this plan's label, and nothing that a finished write left behind.
    pub(crate) fn is_managed_by(&self, plan: &str) -> bool {
        self.plan.as_deref() == Some(plan) && !self.needs_clean_up
    }

    /// Whether anything of Tranche's is on it.
    pub fn is_marked(&self) -> bool {
        self.plan.is_some() || self.claim.is_some() || self.needs_clean_up
    }

    /// Whether every pod asked for is of the template's revision.
    pub(crate) fn runs_only_template(&self) -> bool {
        self.current
            && self.pods_besides(&self.template).desired == 0
            && self.pods_of(&self.template).desired == self.size
    }
}
