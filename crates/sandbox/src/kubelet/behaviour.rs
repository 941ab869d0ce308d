//! What a pod's annotations, and its namespace's ConfigMap, ask of it.

use std::time::Duration;

use jiff::fmt::friendly::SpanParser;
use k8s_openapi::api::core::v1::{ConfigMap, Pod};
use kube::ResourceExt;

pub(super) const CONFIG_MAP: &str = "sandbox";
const START_AFTER: &str = "sandbox.tranche.dev/start-after";
const STOP_AFTER: &str = "sandbox.tranche.dev/stop-after";
const STATE: &str = "sandbox.tranche.dev/state";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum State {
    Ready,
    Unready,
    Crashing,
    Unpullable,
    /// Its node has stopped responding.
    Lost,
    /// The default container has exited with this code. Any other goes on running.
    Exited(i32),
    /// A value did not parse. Showing that on the pod keeps a typo from passing as health.
    Misconfigured(String),
}

impl State {
    /// The state that `config_map` gives to the image tag of `pod`.
    pub(super) fn by_image_tag(pod: &Pod, config_map: &ConfigMap) -> Option<Self> {
        let image = pod.spec.as_ref()?.containers.first()?.image.as_ref()?;
        let (_, tag) = image.rsplit_once(':')?;
        Some(Self::parse(config_map.data.as_ref()?.get(tag)?))
    }

    fn parse(text: &str) -> Self {
        match text {
            "ready" => Self::Ready,
            "unready" => Self::Unready,
            "crashing" => Self::Crashing,
            "unpullable" => Self::Unpullable,
            "lost" => Self::Lost,
            _ if let Some(code) = text.strip_prefix("exit-").and_then(|code| code.parse().ok()) => Self::Exited(code),
            _ => Self::Misconfigured(format!(
                "the sandbox state {text:?} is not ready, unready, crashing, unpullable, lost or exit-N"
            )),
        }
    }
}

#[derive(Default)]
pub(super) struct Behaviour {
    pub(super) start_after: Duration,
    pub(super) stop_after: Duration,
    pub(super) state: Option<State>,
}

impl Behaviour {
    pub(super) fn of(pod: &Pod) -> Self {
        match (duration(pod, START_AFTER), duration(pod, STOP_AFTER)) {
            (Ok(start_after), Ok(stop_after)) => {
                // A pod that runs a check takes labels from its plan, and no annotations.
                let state = pod.annotations().get(STATE).or(pod.labels().get(STATE));
                Self { start_after, stop_after, state: state.map(|text| State::parse(text)) }
            }
            (Err(problem), _) | (_, Err(problem)) => {
                Self { state: Some(State::Misconfigured(problem)), ..Self::default() }
            }
        }
    }
}

fn duration(pod: &Pod, annotation: &str) -> Result<Duration, String> {
    pod.annotations().get(annotation).map_or(Ok(Duration::ZERO), |text| {
        let parsed = SpanParser::new().parse_unsigned_duration(text);
        parsed.map_err(|error| format!("{annotation}: {error}"))
    })
}
