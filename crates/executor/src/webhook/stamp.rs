//! Records who made a release, and undoes anyone's edit of that record.

use serde_json::{Value, json};
use tranche_core::workload::{CHANGED_BY_ANNOTATION, Kind};
use tranche_resources::names::PLAN_LABEL;

use super::{
    hold::is_new_template,
    patch::{add, remove},
};

pub(super) struct Author<'a> {
    pub(super) name: &'a str,
    /// It is one of Tranche's services, which names the caller that it acts for.
    pub(super) is_tranche: bool,
}

fn stamp_on(object: &Value) -> &str {
    object["metadata"]["annotations"][CHANGED_BY_ANNOTATION].as_str().unwrap_or_default()
}

impl Author<'_> {
    pub(super) fn stamp_workload(&self, kind: Kind, old: &Value, new: &Value) -> Vec<Value> {
        // Without the label, no admission saw who wrote it.
        let before = if old["metadata"]["labels"][PLAN_LABEL].is_null() { "" } else { stamp_on(old) };
        self.stamp(is_new_template(kind, old, new), before, new)
    }

    /// A pair is released by applying its plan.
    pub(super) fn stamp_plan(&self, old: &Value, new: &Value) -> Vec<Value> {
        let differs = |path: &str| old.pointer(path) != new.pointer(path);
        self.stamp(differs("/spec/workload") || differs("/spec/strategy"), stamp_on(old), new)
    }

    fn stamp(&self, is_release: bool, before: &str, new: &Value) -> Vec<Value> {
        let asked = stamp_on(new);
        let wanted = match is_release {
            true if self.is_tranche && !asked.is_empty() => asked,
            true => self.name,
            false => before,
        };
        let path = format!("/metadata/annotations/{}", CHANGED_BY_ANNOTATION.replace('/', "~1"));
        match wanted {
            _ if wanted == asked => Vec::new(),
            "" => vec![remove(&path)],
            _ if new["metadata"]["annotations"].is_null() => {
                vec![add("/metadata/annotations", json!({CHANGED_BY_ANNOTATION: wanted}))]
            }
            _ => vec![add(&path, json!(wanted))],
        }
    }
}
