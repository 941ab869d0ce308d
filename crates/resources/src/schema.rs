//! The JSON Schema of a plan file, for editors.

use serde_json::{Value, json};

use crate::{
    crds,
    names::{API_VERSION, PLAN_KIND},
};

/// It is the CRD's schema, with what only Kubernetes understands put in standard terms or left out.
pub fn plan_schema() -> Value {
    let [plan, ..] = crds();
    let mut schema = json!(plan)["spec"]["versions"][0]["schema"]["openAPIV3Schema"].take();
    standardize(&mut schema);
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["required"] = json!(["apiVersion", "kind", "metadata", "spec"]);
    let fields = &mut schema["properties"];
    (fields["apiVersion"], fields["kind"]) = (json!({"const": API_VERSION}), json!({"const": PLAN_KIND}));
    fields["metadata"] = json!({"type": "object", "required": ["name"]});
    fields["spec"]["oneOf"] = json!([{"required": ["workload"]}, {"required": ["workloads"]}]);
    fields["status"] = json!({"description": "It is ignored in a file."});
    schema
}

fn standardize(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else { return };
    if keywords.contains_key("x-kubernetes-int-or-string") {
        keywords.insert("type".to_owned(), json!(["integer", "string"]));
    } else if keywords.contains_key("x-kubernetes-preserve-unknown-fields") {
        keywords.insert("type".to_owned(), json!(["number", "string"]));
    } else if keywords.get("type").is_some_and(|kind| kind == "object") {
        // So that a misspelt field is marked.
        keywords.entry("additionalProperties").or_insert(json!(false));
    }
    keywords.retain(|keyword, _| {
        !keyword.starts_with("x-kubernetes-") && !["nullable", "format"].contains(&keyword.as_str())
    });
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("properties", Value::Object(fields)) => fields.values_mut().for_each(standardize),
            ("items" | "additionalProperties", inner) => standardize(inner),
            ("enum", Value::Array(choices)) => choices.retain(|choice| !choice.is_null()),
            _ => {}
        }
    }
}
