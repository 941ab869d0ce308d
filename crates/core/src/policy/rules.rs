//! What holds for one plan right now. Unlike its gates, none of this is copied into a rollout.

use jiff::Timestamp;

use super::{Coverage, Place};
use crate::{
    plan::Plan,
    rollout::{Act, Commands, Rollout},
    waiting::Waiting,
    windows::Windows,
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rules {
    pub coverage: Coverage,
    /// That of the cluster or that of its namespace, whichever is later.
    pub freeze: Option<Freeze>,
    /// Where its rollout waits, if that is in a queue and may not go yet.
    pub place: Option<Place>,
    /// Why admission may not be enforcing what it should.
    pub lapse: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Freeze {
    /// Empty for the whole cluster.
    pub namespace: String,
    pub act: Act,
}

impl Freeze {
    /// As in "namespace shop", or "the cluster".
    pub fn subject_of(namespace: &str) -> String {
        if namespace.is_empty() { "the cluster".to_owned() } else { format!("namespace {namespace}") }
    }

    fn describe(&self) -> String {
        format!("{} is frozen {}", Self::subject_of(&self.namespace), self.act.credit())
    }
}

/// One set of windows that a plan is under.
struct Schedule<'a> {
    windows: &'a Windows,
    /// `None` for the plan's own.
    policy: Option<&'a str>,
    is_enforced: bool,
}

impl Rules {
    /// Why a rollout must stand wherever it is.
    pub fn halt(&self, commands: &Commands) -> Option<Waiting> {
        self.coverage.fault.clone().or_else(|| self.frozen(commands))
    }

    /// Only an override that was given during a freeze skips it.
    pub(crate) fn frozen(&self, commands: &Commands) -> Option<Waiting> {
        let binds = |freeze: &&Freeze| commands.overridden.as_ref().is_none_or(|act| act.time < freeze.act.time);
        self.freeze.as_ref().filter(binds).map(|freeze| Waiting::Frozen(freeze.describe()))
    }

    pub(crate) fn not_enforced(&self) -> Option<Waiting> {
        Some(Waiting::NotEnforced { policy: self.coverage.enforcer()?.to_owned(), cause: self.lapse.clone()? })
    }

    /// Why no step may begin now. `plan` is the live one.
    pub fn closure(&self, plan: Option<&Plan>, commands: &Commands, now: Timestamp) -> Option<Waiting> {
        let binding =
            Vec::from_iter(self.schedules(plan).filter(|it| commands.promotion_past(it.is_enforced).is_none()));
        let closed = binding.iter().filter(|it| !it.windows.is_open(now)).min_by_key(|it| !it.is_enforced)?;
        let opens = Windows::next_opening(&Vec::from_iter(binding.iter().map(|it| it.windows)), now);
        let whose = closed.policy.map_or_else(|| "the plan".to_owned(), |policy| format!("policy {policy}"));
        let cause = match closed.windows.closure_at(now) {
            Some(name) => format!("{whose} allows no release during {name}"),
            None => format!("{whose} allows no release now"),
        };
        let message = match opens {
            Some(opens) => format!("{cause}; the next window opens {}", closed.windows.show(opens)),
            None => format!("{cause}, and the windows that the plan is under are never all open"),
        };
        Some(Waiting::OutsideWindow { message, opens, is_enforced: closed.is_enforced })
    }

    pub(crate) fn has_windows(&self, plan: Option<&Plan>) -> bool {
        self.schedules(plan).next().is_some()
    }

    /// Whether a rollout must have its turn before it moves pods.
    pub(crate) fn must_queue(&self, commands: &Commands) -> bool {
        self.coverage.caps().any(|(policy, _)| commands.promotion_past(policy.is_enforced).is_none())
    }

    /// Whether an override would skip anything that a plain promotion would not.
    pub fn can_be_overridden(&self, rollout: &Rollout) -> bool {
        let is_capped = !rollout.progress.has_set_out() && self.coverage.caps().any(|(policy, _)| policy.is_enforced);
        self.freeze.is_some()
            || is_capped
            || rollout.has_enforced_gate_ahead()
            || self.schedules(None).any(|it| it.is_enforced)
    }

    fn schedules<'a>(&'a self, plan: Option<&'a Plan>) -> impl Iterator<Item = Schedule<'a>> {
        let of_policies = self.coverage.policies.iter().filter_map(|policy| {
            Some(Schedule { windows: policy.windows()?, policy: Some(&policy.name), is_enforced: policy.is_enforced })
        });
        let own = plan.and_then(|plan| plan.windows.as_deref());
        of_policies.chain(own.map(|windows| Schedule { windows, policy: None, is_enforced: false }))
    }
}
