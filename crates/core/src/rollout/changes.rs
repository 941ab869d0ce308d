//! How a rollout's pod template and configuration differ from those before.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{Cause, ConfigRecord, Entry, History, Member};
use crate::{
    milestones::clipped,
    workload::{CONFIG_ANNOTATION, ConfigKind, SECRETS_ANNOTATION, Template},
};

const MAX_CHANGES: usize = 200;

#[derive(Debug, PartialEq)]
pub struct TemplateChange {
    pub path: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl<'a> History<'a> {
    /// The version that a rollout took the place of, while that is on record.
    pub fn replaced_by(self, entry: Entry) -> Option<Entry<'a>> {
        let workload = entry.plan.pair().map_or(&entry.member.workload, |pair| &pair.source);
        let is_replaced = |other: &Entry| match &entry.member.replaces {
            Some(replaced) => other.revision().is(replaced),
            None => other.has_succeeded(),
        };
        let earlier =
            || self.entries().filter(|other| other.number < entry.number && other.member.workload == *workload);
        // Restarts after a failure leave a marked copy of the failed template, which no rollout records.
        let before_restarts = || {
            earlier().next().filter(|last| last.cause == Cause::Restart)?;
            earlier().find(|other| other.cause != Cause::Restart).filter(|other| !other.has_succeeded())
        };
        earlier().find(is_replaced).or_else(before_restarts)
    }
}

/// `before` is the earlier version's template and records.
pub fn changes_between(before: (&Template, &[ConfigRecord]), after: &Member) -> Vec<TemplateChange> {
    let mut changes = Vec::new();
    compare(String::new(), &before.0.to_json(), &after.template.to_json(), &mut changes);
    let of_config = before.1.iter().filter_map(|old| change_of_config(old, after.record_of(&old.object())?));
    let mut all = Vec::from_iter(of_config);
    // Our markers only stand for those.
    let is_marker = |change: &TemplateChange| {
        [CONFIG_ANNOTATION, SECRETS_ANNOTATION].iter().any(|name| change.path == format!("metadata.annotations.{name}"))
    };
    changes.retain(|change| all.is_empty() || !is_marker(change));
    all.extend(changes);
    all.truncate(MAX_CHANGES);
    all
}

fn change_of_config(old: &ConfigRecord, new: &ConfigRecord) -> Option<TemplateChange> {
    let show = |record: &ConfigRecord, hidden: &str| match record.kind {
        _ if record.digest.is_empty() => None,
        ConfigKind::ConfigMap => Some(format!("data {}", record.digest)),
        ConfigKind::Secret => Some(hidden.to_owned()),
    };
    (old.digest != new.digest && old.can_compare(&new.digest)).then(|| TemplateChange {
        path: new.object().to_string(),
        before: show(old, "earlier data"),
        after: show(new, "other data"),
    })
}

/// The parts of an object, or of a list whose items have distinct names, by their step in a path.
fn parts(value: &Value) -> Option<BTreeMap<String, &Value>> {
    match value {
        Value::Null => Some(BTreeMap::new()),
        Value::Object(fields) => Some(fields.iter().map(|(key, value)| (format!(".{key}"), value)).collect()),
        Value::Array(items) => {
            let named = items.iter().map(|item| Some((format!("[{}]", item["name"].as_str()?), item)));
            named.collect::<Option<BTreeMap<_, _>>>().filter(|named| named.len() == items.len())
        }
        _ => None,
    }
}

fn compare(path: String, before: &Value, after: &Value, changes: &mut Vec<TemplateChange>) {
    let known = changes.len();
    if let Some((old, new)) = parts(before).zip(parts(after)).filter(|_| before != after) {
        for step in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            let [before, after] = [&old, &new].map(|parts| parts.get(step).copied().unwrap_or(&Value::Null));
            // The name is in the path already.
            if !(step == ".name" && path.ends_with(']') && old.len().max(new.len()) > 1) {
                compare(format!("{path}{step}"), before, after, changes);
            }
        }
    }
    // Where no part differs, the value has none, or their order has changed.
    if changes.len() == known && before != after {
        let show = |value: &Value| {
            (!value.is_null()).then(|| clipped(value.as_str().map_or_else(|| value.to_string(), String::from)))
        };
        changes.push(TemplateChange {
            path: path.trim_start_matches('.').to_owned(),
            before: show(before),
            after: show(after),
        });
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn a_change_is_named_by_its_path() {
        let before = json!({"containers": [{"name": "web", "image": "a", "args": ["x"]}], "order": [{"name": "a"}, {"name": "b"}]});
        let after = json!({
            "containers": [{"name": "web", "image": "b", "env": [{"name": "MODE", "value": "fast"}]}],
            "order": [{"name": "b"}, {"name": "a"}],
        });
        let mut changes = Vec::new();
        super::compare(String::new(), &before, &after, &mut changes);
        let found: Vec<_> =
            changes.iter().map(|it| (it.path.as_str(), it.before.as_deref(), it.after.as_deref())).collect();
        let expected = [
            ("containers[web].args", Some(r#"["x"]"#), None),
            ("containers[web].env[MODE].value", None, Some("fast")),
            ("containers[web].image", Some("a"), Some("b")),
            ("order", Some(r#"[{"name":"a"},{"name":"b"}]"#), Some(r#"[{"name":"b"},{"name":"a"}]"#)),
        ];
        assert_eq!(found, expected);
    }
}
