//! Which plans Tranche is to make, change or delete, for workloads that name a policy.

use std::time::Duration;

use jiff::Timestamp;
use tranche_core::{clock::between, fields::check_plan_name, policy::kept_plan_name};
use tranche_runtime::{Key, WorkloadKey};

use super::{PlanRecord, Store};

/// A restore may bring a plan before it brings the workload.
const TIME_TO_RESTORE: Duration = Duration::from_secs(3600);

pub(crate) enum Upkeep {
    Create { plan: Key, policy: String },
    Reassign { plan: Key, policy: String },
    Delete { plan: Key, uid: String },
    LookAgain(Duration),
}

impl Store {
    pub(crate) fn upkeep(&self, (namespace, workload): &WorkloadKey) -> Option<Upkeep> {
        if self.outage(namespace).is_some() {
            return None;
        }
        let (seen, index) = (self.workloads.get(namespace, workload), Key::new(namespace, &workload.name));
        let mut plans =
            self.plans.children(&index).filter(|(_, record)| record.workloads.contains(workload)).peekable();
        let wanted = seen.as_ref().and_then(|seen| seen.policy.clone());
        let exists = |name: &str| self.plans.get(&index.sibling(name)).is_some();
        if plans.peek().is_none() {
            let label = seen.filter(|seen| !seen.deleting)?.plan.filter(|label| check_plan_name("", label).is_ok());
            let name = label.unwrap_or_else(|| kept_plan_name(workload, exists));
            return wanted
                .filter(|_| !exists(&name))
                .map(|policy| Upkeep::Create { plan: index.sibling(&name), policy });
        }
        let (name, record) = plans.find(|(_, record)| record.is_kept())?;
        let plan = index.sibling(name);
        match wanted {
            Some(policy) => (record.policy.as_deref() != Some(&policy)).then_some(Upkeep::Reassign { plan, policy }),
            // Whoever has edited it has made it theirs.
            None if record.generation > 1 => None,
            None if seen.is_some() && self.coverage(&plan).may_be_enforced() => None,
            None if let Some(left) = self.awaits_restore(&plan, record).filter(|_| seen.is_none()) => {
                Some(Upkeep::LookAgain(left))
            }
            None => Some(Upkeep::Delete { plan, uid: record.uid.clone() }),
        }
    }

    /// How much longer a plan that has never met its workload waits for it.
    fn awaits_restore(&self, plan: &Key, record: &PlanRecord) -> Option<Duration> {
        let mut rollouts = self.rollouts.children(plan).flat_map(|(_, record)| record.open());
        let age = between(record.created, Timestamp::now());
        TIME_TO_RESTORE.checked_sub(age).filter(|_| !rollouts.any(|rollout| rollout.plan_id.uid == record.uid))
    }
}
