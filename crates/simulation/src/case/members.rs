//! Cases whose plan has several workloads.

use rand::{RngExt, rngs::SmallRng, seq::SliceRandom};
use serde_json::{Value, json};
use tranche_core::{fields::Amount, workload::Kind};

use super::{Action, Case, Method, Place, pick};
use crate::model::{MEMBER_NAMES, Shape, Tag};

pub(crate) const MAX_MEMBERS: usize = MEMBER_NAMES.len();

/// A plan's members. It is empty for a plan with one.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Company {
    /// The place of the member that the rest of the case is about.
    pub(crate) own: usize,
    /// Each member's wave.
    pub(crate) waves: Vec<u32>,
    /// The members after the first.
    pub(crate) others: Vec<Companion>,
    pub(crate) is_blue_green: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Companion {
    shape: Shape,
    size: u32,
    pub(super) is_new: bool,
}

impl Company {
    pub(crate) fn is_alone(&self) -> bool {
        self.others.is_empty()
    }

    /// Turns a plan for the first member into one for all.
    pub(super) fn add_to(&self, plan: &mut Value) {
        let Some(fields) = plan.as_object_mut().filter(|_| !self.is_alone()) else { return };
        let mut first = fields.remove("workload").unwrap_or_default();
        first["traffic"] = fields.remove("traffic").unwrap_or_default();
        // Each then follows its own strategy.
        fields.retain(|name, _| name != "strategy" || self.is_blue_green);
        let named = self.others.iter().zip(&MEMBER_NAMES[1..]);
        let others = named.map(|(other, name)| json!({"kind": other.shape.kind.to_string(), "name": name}));
        let mut members: Vec<Value> = [first].into_iter().chain(others).collect();
        members.iter_mut().zip(&self.waves).for_each(|(member, wave)| member["wave"] = json!(wave));
        fields.insert("workloads".to_owned(), members.into());
    }
}

impl Case {
    pub fn has_members(&self) -> bool {
        !self.company.is_alone()
    }

    pub(super) fn add_members(&mut self, rng: &mut SmallRng) {
        let count = rng.random_range(2..=MAX_MEMBERS);
        let companion = |_| {
            let kind = pick(rng, &[Kind::Deployment, Kind::Deployment, Kind::StatefulSet, Kind::DaemonSet]);
            let [surge, unavailable] = [(); 2].map(|()| Amount::Count(rng.random_range(0..=2)));
            let [recreates, is_new] = [0.15, 0.1].map(|chance| kind == Kind::Deployment && rng.random_bool(chance));
            Companion {
                shape: Shape { kind, surge, unavailable, recreates, ..self.shape },
                size: rng.random_range(1..=6),
                is_new,
            }
        };
        let others = (1..count).map(companion).collect();
        let waves = (0..count).map(|_| if self.has_deployer { 1 } else { pick(rng, &[1, 1, 1, 2, 2, 3]) }).collect();
        self.company = Company { own: 0, waves, others, is_blue_green: self.method == Method::BlueGreen };
        // A quota would be shared, which the model does not have.
        self.spare_room = None;
        self.gates.retain(|gate| gate.place != Place::Between);
        for (gap, action) in std::mem::take(&mut self.script) {
            self.spread(gap, action, count, rng);
        }
    }

    /// Makes one action into what people would do to an application.
    fn spread(&mut self, gap: u32, action: Action, count: usize, rng: &mut SmallRng) {
        let mut members: Vec<usize> = (0..count).collect();
        members.shuffle(rng);
        let reach = match action {
            Action::CreateWorkload { .. } => return self.script.push((gap, action)),
            Action::Release(_) | Action::Revert | Action::Reapply => pick(rng, &[1, 2, count, count]),
            _ => 1,
        };
        for (nth, member) in members.into_iter().take(reach).enumerate() {
            // As a rule, a release is bad in only one of them.
            let action = match action {
                Action::Release(tag) if nth > 0 => Action::Release(Tag(tag.0 % Tag::BROKEN)),
                other => other,
            };
            let gap = if nth == 0 { gap } else { pick(rng, &[0, 0, 3, 30]) };
            self.script.extend([(gap, Action::TurnTo(member)), (0, action)]);
        }
    }

    /// The same case from the side of each member after the first.
    pub(crate) fn companions(&self) -> Vec<Self> {
        let of = |(own, &Companion { shape, size, is_new }): (usize, &Companion)| {
            let method = match shape.kind {
                Kind::Deployment if shape.recreates => Method::Recreate,
                Kind::Deployment => Method::Rolling,
                Kind::StatefulSet => Method::StatefulSet,
                Kind::DaemonSet => Method::DaemonSet,
            };
            let (first_install, company) = (is_new.then_some(Tag(0)), Company { own, ..self.company.clone() });
            Self { method, shape, size, first_install, traffic: None, company, ..self.clone() }
        };
        (1..).zip(&self.company.others).map(of).collect()
    }
}
