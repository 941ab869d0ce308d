//! OpenShift Templates, processed as `oc process` does.

use std::{cell::Cell, collections::HashMap};

use serde_json::Value;

use super::{Field, Inputs};

struct Parameter<'a> {
    field: Field<'a>,
    value: Option<&'a str>,
    is_used: Cell<bool>,
}

struct Parameters<'a> {
    by_name: HashMap<&'a str, Parameter<'a>>,
    inputs: &'a Inputs,
}

/// The Template's objects, with its parameters and labels applied.
pub(super) fn process<'a>(template: &Field<'a>, inputs: &'a Inputs) -> Vec<Value> {
    template.skip(&["metadata", "message"]);
    let declared = template.get("parameters").items();
    let by_name = declared.iter().filter_map(|field| parameter(field, inputs)).collect();
    let parameters = Parameters { by_name, inputs };
    let labels = template.get("labels");
    labels.text_map();
    let objects = template.get("objects").items();
    let objects = objects.iter().filter_map(|object| parameters.instantiate(object, &labels)).collect();
    for name in declared.iter().filter_map(|field| field.value["name"].as_str()) {
        parameters.by_name.get(name).inspect(|parameter| parameter.report_if_missing(name));
    }
    objects
}

fn parameter<'a>(field: &Field<'a>, inputs: &'a Inputs) -> Option<(&'a str, Parameter<'a>)> {
    field.take();
    let name = field.get("name").required()?.text()?;
    let value = inputs.flags.parameter(name).or_else(|| field.get("value").text());
    Some((name, Parameter { field: field.clone(), value, is_used: Cell::new(false) }))
}

impl Parameter<'_> {
    fn report_if_missing(&self, name: &str) {
        if !self.is_used.get() {
            return;
        }
        // A new random password would lock the application out of the database that it already has.
        if self.value.is_none() && self.field.get("generate").text().is_some() {
            self.field.error(format!("OpenShift generates {name}; give the value in use with -p {name}=VALUE"));
        } else if self.value.is_none_or(str::is_empty) && self.field.get("required").is_true() {
            self.field.error(format!("the parameter {name} is required; give it with -p {name}=VALUE"));
        }
    }
}

impl Parameters<'_> {
    fn instantiate(&self, field: &Field, labels: &Field) -> Option<Value> {
        let mut object = self.fill(field.take(), field)?;
        let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut) else { return Some(object) };
        let namespace = field.get("metadata").get("namespace");
        if namespace.text().is_some_and(|namespace| !namespace.contains("${")) {
            namespace.note("is left out, since OpenShift ignores a fixed namespace in a Template");
            metadata.remove("namespace");
        }
        if labels.has_content() {
            self.inputs.expand_by(labels.value.to_string().len(), labels)?;
            let own = metadata.entry("labels").or_insert(Value::Null);
            let mut merged = own.as_object().cloned().unwrap_or_default();
            merged.extend(self.fill(labels.value, labels)?.as_object()?.clone());
            *own = merged.into();
        }
        Some(object)
    }

    fn fill(&self, value: &Value, at: &Field) -> Option<Value> {
        match value {
            Value::String(text) => {
                let typed = text.strip_prefix("${{").and_then(|rest| self.value(rest.strip_suffix("}}")?));
                let Some(typed) = typed else { return self.fill_text(text, at).map(Value::from) };
                self.inputs.expand_by(typed.len(), at)?;
                Some(serde_json::from_str(typed).unwrap_or_else(|_| typed.into()))
            }
            Value::Array(items) => items.iter().map(|item| self.fill(item, at)).collect(),
            Value::Object(fields) => {
                fields.iter().map(|(key, value)| Some((self.fill_text(key, at)?, self.fill(value, at)?))).collect()
            }
            other => Some(other.clone()),
        }
    }

    /// A `${NAME}` that is no parameter stays, since it is meant for a shell.
    fn fill_text(&self, text: &str, at: &Field) -> Option<String> {
        let mut pieces = text.split("${");
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            match piece.split_once('}').and_then(|(name, rest)| Some((self.value(name)?, rest))) {
                Some((value, rest)) => {
                    self.inputs.expand_by(value.len(), at)?;
                    filled.extend([value, rest]);
                }
                None => filled.extend(["${", piece]),
            }
        }
        Some(filled)
    }

    fn value(&self, name: &str) -> Option<&str> {
        let parameter = self.by_name.get(name)?;
        parameter.is_used.set(true);
        Some(parameter.value.unwrap_or_default())
    }
}
