//! Where a change came from, as an object's annotations tell it.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::milestones::one_line;

/// The hold writes it, and undoes anyone else's edit of it.
pub const CHANGED_BY_ANNOTATION: &str = "tranche.dev/changed-by";
pub const CHANGE_CAUSE_ANNOTATION: &str = "kubernetes.io/change-cause";
/// Why someone lifted the hold under an enforced policy. Admission asks for it.
pub const OVERRIDE_ANNOTATION: &str = "tranche.dev/override";
/// On a workload or a plan, names a policy.
pub const POLICY_ANNOTATION: &str = "tranche.dev/policy";
/// Ours, and then those of OCI, Quarkus and OpenShift.
const COMMIT_KEYS: [&str; 4] =
    ["tranche.dev/commit", "org.opencontainers.image.revision", "app.quarkus.io/commit-id", "app.openshift.io/vcs-ref"];
/// In characters, as for the reason of a command.
const MAX_TEXT: usize = 512;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Origin {
    pub user: Option<String>,
    pub change_cause: Option<String>,
    pub commit: Option<String>,
    pub override_reason: Option<String>,
}

impl Origin {
    /// `template` is the object's pod template, if it has one. `None` if nothing is said.
    pub fn of(
        annotations: &BTreeMap<String, String>,
        labels: &BTreeMap<String, String>,
        template: &Value,
    ) -> Option<Box<Self>> {
        let on_template = |part: &str, key: &str| template["metadata"][part][key].as_str().and_then(line);
        let on_object = |map: &BTreeMap<String, String>, key: &str| line(map.get(key)?);
        let commit = |key: &str| {
            let on_pods = on_template("annotations", key).or_else(|| on_template("labels", key));
            on_pods.or_else(|| on_object(annotations, key)).or_else(|| on_object(labels, key))
        };
        let origin = Self {
            user: on_object(annotations, CHANGED_BY_ANNOTATION),
            change_cause: on_object(annotations, CHANGE_CAUSE_ANNOTATION),
            commit: COMMIT_KEYS.into_iter().find_map(commit),
            override_reason: on_object(annotations, OVERRIDE_ANNOTATION),
        };
        (origin != Self::default()).then(|| origin.into())
    }
}

pub fn policy_named_in(annotations: &BTreeMap<String, String>) -> Option<String> {
    line(annotations.get(POLICY_ANNOTATION)?)
}

/// A commit message may have been pasted in whole.
fn line(text: &str) -> Option<String> {
    Some(one_line(text.trim(), MAX_TEXT)).filter(|line| !line.is_empty())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_commit_nearest_to_the_pods_is_taken_and_a_cause_is_one_short_line() {
        let map = |key: &str, value: &str| BTreeMap::from([(key.to_owned(), value.to_owned())]);
        let (none, oci) = (BTreeMap::new(), "org.opencontainers.image.revision");
        let template = json!({"metadata": {"labels": {oci: "pod"}}});
        for (annotations, labels, template, commit) in [
            (map(oci, "own"), none.clone(), &template, Some("pod")),
            (map("tranche.dev/commit", "ours"), none.clone(), &template, Some("ours")),
            (map(oci, " "), map("app.quarkus.io/commit-id", "label"), &Value::Null, Some("label")),
            (map(oci, ""), none.clone(), &Value::Null, None),
        ] {
            assert_eq!(Origin::of(&annotations, &labels, template).and_then(|it| it.commit).as_deref(), commit);
        }
        let cause = map(CHANGE_CAUSE_ANNOTATION, &format!("fix\n{}", "é".repeat(600)));
        let cause = Origin::of(&cause, &none, &Value::Null).unwrap().change_cause.unwrap();
        assert_eq!(cause, format!("fix {}", "é".repeat(508)));
    }
}
