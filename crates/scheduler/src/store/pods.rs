//! The pods of gates and deployers, as the executor reports them.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use tranche_core::{checks::CheckPod, rollout::Rollout};
use tranche_proto::v1;
use tranche_runtime::Key;

#[derive(Default)]
pub(crate) struct CheckPods {
    /// By plan, and then by UID.
    by_plan: BTreeMap<Key, BTreeMap<String, Arc<CheckPod>>>,
    plans: HashMap<String, Key>,
}

impl CheckPods {
    pub(crate) fn of(&self, plan: &Key) -> Vec<Arc<CheckPod>> {
        self.by_plan.get(plan).into_iter().flat_map(BTreeMap::values).cloned().collect()
    }

    /// Takes in a message of the stream, and returns the plans affected. Nothing is decided from a broken one.
    pub(crate) fn apply(&mut self, message: Option<&mut v1::WatchWorkloadsResponse>) -> BTreeSet<Key> {
        let mut affected = BTreeSet::new();
        let Some(message) = message else {
            *self = Self::default();
            return affected;
        };
        for removed in &message.removed_pods {
            affected.extend(self.remove(&removed.uid));
        }
        for wire in std::mem::take(&mut message.pods) {
            let plan = Key::new(&wire.namespace, Rollout::plan_in(&wire.rollout).unwrap_or_default());
            let pod = CheckPod::from(wire);
            affected.extend(self.remove(&pod.id.uid));
            self.plans.insert(pod.id.uid.clone(), plan.clone());
            self.by_plan.entry(plan.clone()).or_default().insert(pod.id.uid.clone(), Arc::new(pod));
            affected.insert(plan);
        }
        affected
    }

    fn remove(&mut self, uid: &str) -> Option<Key> {
        let plan = self.plans.remove(uid)?;
        let pods = self.by_plan.get_mut(&plan)?;
        pods.remove(uid);
        if pods.is_empty() {
            self.by_plan.remove(&plan);
        }
        Some(plan)
    }
}
