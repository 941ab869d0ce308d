//! The `{{args.NAME}}` of an analysis.

use std::collections::HashMap;

use serde_json::Value;
use tranche_core::{
    fields::{Count, Period},
    requests::{SecretKey, SecretSource},
};

use crate::{
    input::{Field, Inputs},
    output::plan::{self, unsupported},
};

/// Argo's label for a revision and Kubernetes's, as a label's name and as Prometheus spells it.
const HASH_LABELS: [(&str, &str); 2] =
    [("rollouts-pod-template-hash", "pod-template-hash"), ("rollouts_pod_template_hash", "pod_template_hash")];

enum Argument<'a> {
    Text(&'a str),
    /// One of a plan's own, such as `${newHash}`.
    Variable(&'static str),
    Secret(SecretKey),
}

pub(super) struct Arguments<'a> {
    /// The entry of `args` that gives each one its value.
    by_name: HashMap<&'a str, Field<'a>>,
    inputs: &'a Inputs,
}

impl<'a> Arguments<'a> {
    /// The Rollout's values win over the templates' defaults.
    pub(super) fn new(analysis: &Field<'a>, templates: &[Field<'a>], inputs: &'a Inputs) -> Self {
        let entries = templates.iter().chain([analysis]).flat_map(|holder| holder.get("args").items());
        let with_values = entries.filter(|entry| entry.get("value").is_set() || entry.get("valueFrom").is_set());
        Self { by_name: with_values.filter_map(|entry| Some((entry.get("name").text()?, entry))).collect(), inputs }
    }

    /// For a field in which a plan expands its variables.
    pub(super) fn with_variables(&self, field: &Field) -> Option<String> {
        self.fill_in(field, &field.scalar()?)
    }

    /// The same for each text in a JSON value, which is `field`'s or a part of that.
    pub(super) fn in_json(&self, field: &Field, value: &Value) -> Option<Value> {
        match value {
            Value::String(text) => self.fill_in(field, text).map(Value::String),
            Value::Array(items) => items.iter().map(|item| self.in_json(field, item)).collect(),
            Value::Object(fields) => {
                fields.iter().map(|(key, item)| Some((plan::literal(key), self.in_json(field, item)?))).collect()
            }
            other => Some(other.clone()),
        }
    }

    fn fill_in(&self, field: &Field, text: &str) -> Option<String> {
        let (mut done, mut pending) = (String::new(), String::new());
        for piece in self.pieces(field, text)? {
            match piece {
                Argument::Text(text) => pending.push_str(text),
                // `$${` would be read as an escape.
                Argument::Variable(_) if pending.ends_with('$') => {
                    return unsupported(field, "a variable cannot follow `$`");
                }
                Argument::Variable(variable) => done.extend([&plan::literal(&std::mem::take(&mut pending)), variable]),
                Argument::Secret(_) => return unsupported(field, "a Secret can only be a whole address or header"),
            }
        }
        let mut text = done + &plan::literal(&pending);
        for (argos, own) in HASH_LABELS.into_iter().filter(|(argos, _)| text.contains(argos)).collect::<Vec<_>>() {
            field.note(format!("only Argo's pods have {argos}, so it becomes {own}; see that your metrics have that"));
            text = text.replace(argos, own);
        }
        Some(text)
    }

    /// For any other field. `None` where it is absent, too.
    pub(super) fn text(&self, field: &Field) -> Option<String> {
        let written = field.scalar()?;
        let text = |piece| match piece {
            Argument::Text(text) => Some(text),
            _ => field.fail("uses an argument that is not known until a rollout runs, which a plan cannot do here"),
        };
        self.pieces(field, &written)?.into_iter().map(text).collect()
    }

    pub(super) fn count(&self, field: &Field) -> Option<Count> {
        field.check(self.text(field)?.parse())
    }

    pub(super) fn period(&self, field: &Field) -> Option<Period> {
        field.period_of(&self.text(field)?)
    }

    /// A field's text, or else the Secret that all of it comes from.
    pub(super) fn text_or_secret(&self, field: &Field) -> Option<(Option<String>, Option<SecretSource>)> {
        match self.secret_after("", field.required()?) {
            Some(secret) => Some((None, Some(secret))),
            None => Some((Some(self.with_variables(field)?), None)),
        }
    }

    /// The Secret that a field comes from, if it has nothing else but this prefix.
    pub(super) fn secret_after(&self, prefix: &str, field: &Field) -> Option<SecretSource> {
        match self.pieces(field, &field.scalar()?)?.as_slice() {
            [Argument::Text(before), Argument::Secret(it), Argument::Text("")] if *before == prefix => {
                Some(plan::secret(field, &it.name, &it.key))
            }
            _ => None,
        }
    }

    /// Written text and arguments in turn. Other braces stay, as in a Go template that a command prints.
    fn pieces<'t>(&'t self, field: &Field, text: &'t str) -> Option<Vec<Argument<'t>>> {
        let (mut pieces, mut start) = (Vec::new(), 0);
        for (open, _) in text.match_indices("args.") {
            let Some(before) = text.get(start..open).and_then(|before| before.trim_end().strip_suffix("{{")) else {
                continue;
            };
            let Some((name, after)) = text[open + "args.".len()..].split_once("}}") else { break };
            pieces.extend([Some(Argument::Text(before)), self.argument(name.trim(), field)]);
            start = text.len() - after.len();
        }
        // Collected last, so that every missing argument has been named.
        pieces.into_iter().chain([Some(Argument::Text(&text[start..]))]).collect()
    }

    fn argument(&self, name: &str, user: &Field) -> Option<Argument<'a>> {
        let argument = match (self.inputs.flags.parameter(name), self.by_name.get(name)) {
            (Some(given), _) => Argument::Text(given),
            (None, Some(entry)) if entry.get("value").is_set() => Argument::Text(entry.get("value").text_or_empty()?),
            (None, Some(entry)) => value_from(name, &entry.get("valueFrom"))?,
            (None, None) => {
                return user.fail(format!("the argument {name} has no value; give it with -p {name}=VALUE"));
            }
        };
        if let Argument::Text(text) = argument {
            self.inputs.expand_by(text.len(), user)?;
        }
        Some(argument)
    }
}

fn value_from<'a>(name: &str, from: &Field<'a>) -> Option<Argument<'a>> {
    let secret = from.get("secretKeyRef");
    if secret.is_set() {
        let text = |key: &str| secret.get(key).required()?.text().map(str::to_owned);
        return Some(Argument::Secret(SecretKey { name: text("name")?, key: text("key")? }));
    }
    match (from.get("podTemplateHashValue").text(), from.get("fieldRef").get("fieldPath").text()) {
        (Some("Latest"), _) => Some(Argument::Variable("${newHash}")),
        (Some("Stable"), _) => Some(Argument::Variable("${stableHash}")),
        (_, Some("metadata.name")) => Some(Argument::Text(from.source.name())),
        (_, Some("metadata.namespace")) => {
            Some(from.source.namespace().map_or(Argument::Variable("${namespace}"), Argument::Text))
        }
        (_, path) => {
            let Some(value) = path.and_then(|path| label_or_annotation(from, path)) else {
                return from.fail(format!("cannot be read from the files; give its value with -p {name}=VALUE"));
            };
            from.lose(format!("a plan cannot read this at each release, so it stays {value:?}"));
            Some(Argument::Text(value))
        }
    }
}

/// Reads a path such as `metadata.labels['app']`.
fn label_or_annotation<'a>(from: &Field<'a>, path: &str) -> Option<&'a str> {
    let (map, key) = path.strip_suffix("']")?.split_once("['")?;
    map.split('.').fold(&from.source.value, |value, part| &value[part])[key].as_str()
}
