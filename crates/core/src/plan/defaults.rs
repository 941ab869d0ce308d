//! The defaults of checks, each stated once: read through a method, and spelt out in a rollout's copy.

use std::sync::Arc;

use super::{Count, DeployerSpec, MetricSpec, Period, PlanSpec, PodGateSpec, WebhookSpec};

const POD_START: Period = Period::from_secs(600);
const POD_RUN: Period = Period::from_secs(6 * 3600);
const REQUEST: Period = Period::from_secs(30);

macro_rules! defaults {
    ($spec:ty { $($field:ident: $type:ty = $value:expr),* $(,)? }) => {
        impl $spec {
            $(pub(crate) fn $field(&self) -> $type {
                self.$field.unwrap_or($value)
            })*

            fn spell_out(&mut self) {
                $(self.$field = Some(self.$field());)*
            }
        }
    };
}

defaults!(WebhookSpec { timeout: Period = REQUEST, retries: Count = Count(3) });
defaults!(DeployerSpec { timeout: Period = POD_START, deadline: Period = POD_RUN });
defaults!(MetricSpec {
    every: Period = Period::from_secs(30),
    count: Count = Count(1),
    failure_limit: Count = Count(0),
    initial_delay: Period = Period::from_secs(0),
    no_data_timeout: Period = Period::from_secs(300),
    timeout: Period = REQUEST,
});

impl PodGateSpec {
    pub(crate) fn start_timeout(&self) -> Period {
        self.timeout.unwrap_or(POD_START)
    }

    pub(crate) fn timeout(&self) -> Period {
        self.timeout.unwrap_or(POD_RUN)
    }
}

impl PlanSpec {
    pub(super) fn spell_out_checks(&mut self) {
        let between = self.strategy.iter_mut().flat_map(|it| &mut it.recreate).flat_map(|it| &mut it.between);
        let around = self.batches.iter_mut().flat_map(|batch| batch.before.iter_mut().chain(&mut batch.after));
        for gate in self.before.iter_mut().chain(between).chain(around).chain(&mut self.after) {
            if let Some(pod) = &mut gate.pod {
                Arc::make_mut(pod).on_failure.get_or_insert_default();
            }
            gate.webhook.iter_mut().for_each(|webhook| Arc::make_mut(webhook).spell_out());
            gate.metric.iter_mut().for_each(|metric| Arc::make_mut(metric).spell_out());
        }
        self.during.iter_mut().for_each(|check| Arc::make_mut(&mut check.metric).spell_out());
        self.deployer.iter_mut().for_each(|deployer| Arc::make_mut(deployer).spell_out());
    }
}
