//! What is kept of each of a workload's pods: that it is alive, and what is wrong with it.

use kube::{ResourceExt, api::DynamicObject};
use tranche_core::goal::ObjectId;
use tranche_runtime::{
    Fields::{self, All, Only},
    Reads, Record,
};

use super::{records::controller, trouble};

#[derive(PartialEq)]
pub(crate) struct PodRecord {
    pub(crate) uid: String,
    pub(crate) set: ObjectId,
    pub(super) failure: Option<String>,
    pub(super) delay: Option<String>,
}

/// For all three kinds of pod that are kept.
impl Reads for PodRecord {
    const FIELDS: Fields = {
        const CONTAINER: Fields = Only(&[
            ("name", All),
            ("livenessProbe", Only(&[])),
            ("readinessProbe", Only(&[])),
            ("startupProbe", Only(&[])),
        ]);
        const CONDITION: Fields =
            Only(&[("type", All), ("status", All), ("reason", All), ("message", All), ("lastTransitionTime", All)]);
        Only(&[
            ("spec", Only(&[("containers", CONTAINER), ("initContainers", CONTAINER), ("schedulingGates", All)])),
            (
                "status",
                Only(&[
                    ("phase", All),
                    ("reason", All),
                    ("message", All),
                    ("conditions", CONDITION),
                    ("containerStatuses", All),
                    ("initContainerStatuses", All),
                ]),
            ),
        ])
    };
}

impl Record for PodRecord {
    fn digest(pod: &DynamicObject) -> Option<Self> {
        let set = controller(pod).filter(|owner| owner.kind == "ReplicaSet")?;
        let status = &pod.data["status"];
        if status["phase"] == "Succeeded" || status["phase"] == "Failed" {
            return None;
        }
        let named = |trouble: Option<String>| {
            let trouble = trouble.filter(|_| pod.metadata.deletion_timestamp.is_none())?;
            Some(format!("{} {trouble}", pod.name_any()))
        };
        Some(Self {
            uid: pod.uid()?,
            set: ObjectId { name: set.name.clone(), uid: set.uid.clone() },
            failure: named(trouble::failure(&pod.data)),
            delay: named(trouble::delay(&pod.data)),
        })
    }

    fn parents(&self) -> Vec<String> {
        vec![self.set.name.clone()]
    }
}
