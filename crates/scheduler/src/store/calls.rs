//! The calls that each plan's last decision asked for, and their replies.

use std::collections::{BTreeMap, HashMap};

use tokio::sync::mpsc::UnboundedSender;
use tokio_util::sync::{CancellationToken, DropGuard};
use tranche_core::checks::{Call, Reply};
use tranche_runtime::Key;

pub(crate) type Launch = (Key, Call, CancellationToken);

#[derive(Default)]
pub(crate) struct Calls(HashMap<Key, HashMap<String, Slot>>);

struct Slot {
    reply: Option<Reply>,
    _running: DropGuard,
}

impl Calls {
    pub(crate) fn replies(&self, plan: &Key) -> BTreeMap<String, Reply> {
        let slots = self.0.get(plan).into_iter().flatten();
        slots.filter_map(|(id, slot)| Some((id.clone(), slot.reply.clone()?))).collect()
    }

    pub(crate) fn answer(&mut self, plan: &Key, id: &str, reply: Reply) {
        if let Some(slot) = self.0.get_mut(plan).and_then(|slots| slots.get_mut(id)) {
            slot.reply = Some(reply);
        }
    }

    /// Launches the calls that are new, and drops those no longer wanted.
    pub(crate) fn keep(&mut self, plan: &Key, wanted: &[Call], launcher: &UnboundedSender<Launch>) {
        let mut slots = self.0.remove(plan).unwrap_or_default();
        slots.retain(|id, _| wanted.iter().any(|call| call.id == *id));
        for call in wanted {
            slots.entry(call.id.clone()).or_insert_with(|| {
                let token = CancellationToken::new();
                launcher.send((plan.clone(), call.clone(), token.clone())).ok();
                Slot { reply: None, _running: token.drop_guard() }
            });
        }
        if !slots.is_empty() {
            self.0.insert(plan.clone(), slots);
        }
    }
}
