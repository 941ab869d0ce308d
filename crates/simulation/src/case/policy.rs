//! The policy that some cases are under: required gates, windows that keep closing, and a cap.

use rand::{RngExt, rngs::SmallRng};
use serde_json::{Value, json};

use super::{Action, Case, Place, pick};
use crate::model::Millis;

pub(crate) const POLICY: &str = "org";
const MINUTE: Millis = 60_000;
/// Before this minute of the day, every odd one is closed.
const ALL_OPEN_FROM: Millis = 40;

impl Case {
    pub(super) fn add_policy(&mut self, rng: &mut SmallRng) {
        use Action::{Crowd, Freeze, Override, Promote};
        self.has_policy = true;
        for gate in &mut self.gates {
            gate.is_required =
                matches!(gate.place, Place::Before | Place::During | Place::After) && rng.random_bool(0.7);
        }
        // What follows the plan's deletion was chosen with nothing else to come.
        let end = self.script.len() - usize::from(matches!(self.script.last(), Some((_, Action::DeletePlan(_)))));
        for _ in 0..rng.random_range(1..=5) {
            let action =
                pick(rng, &[Freeze(true), Freeze(true), Freeze(false), Crowd(true), Crowd(false), Promote, Override]);
            self.script.insert(rng.random_range(0..=end), (rng.random_range(0..60), action));
        }
    }

    /// An enforced policy keeps hold of a workload whose plan is deleted with no choice, so nothing would ever end.
    pub(crate) fn is_enforced(&self) -> bool {
        self.has_policy && self.script.iter().all(|(_, action)| *action != Action::DeletePlan(None))
    }

    pub(crate) fn policy(&self) -> Option<Value> {
        let window = |minute: Millis| json!({"from": format!("00:{minute:02}"), "to": format!("00:{:02}", minute + 1)});
        let allow = (0..ALL_OPEN_FROM).step_by(2).map(window).chain([json!({"from": format!("00:{ALL_OPEN_FROM}")})]);
        let required = |place: Place| self.gate_specs(place, true);
        self.has_policy.then(|| json!({
            "require": {"before": required(Place::Before), "during": required(Place::During), "after": required(Place::After)},
            "windows": {"timeZone": "UTC", "allow": Vec::from_iter(allow)},
            "maxConcurrent": 1,
            "enforce": self.is_enforced(),
        }))
    }

    /// Which closed minute it is, if it is one.
    pub(crate) fn closure_at(&self, now: Millis) -> Option<Millis> {
        let minute = now / MINUTE;
        (self.has_policy && minute % 2 == 1 && minute % (24 * 60) < ALL_OPEN_FROM).then_some(minute)
    }
}
