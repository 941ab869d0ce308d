//! Whether a JSON schema accepts, and keeps, everything that an earlier one did.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{fields, items, widening};

/// `type` is a name, or a list of them.
fn types(keyword: &Value) -> impl Iterator<Item = &str> {
    items(keyword).chain([keyword]).filter_map(Value::as_str)
}

/// Where `new` is stricter than `old`, or means something else.
pub(super) fn breaks(path: &str, old: &Value, new: &Value) -> Vec<String> {
    if old.is_object() && !new.is_object() {
        return vec![format!("{path} is gone")];
    }
    let keywords: BTreeSet<&String> =
        [old, new].into_iter().filter_map(Value::as_object).flat_map(|it| it.keys()).collect();
    let mut found = Vec::new();
    for keyword in keywords {
        let (was, is) = (&old[keyword], &new[keyword]);
        let bounds = was.as_f64().zip(is.as_f64());
        let holds = match keyword.as_str() {
            "description" => true,
            "type" if is.is_null() && new["x-kubernetes-preserve-unknown-fields"] == true => true,
            // They apply only to text.
            "pattern" | "maxLength" if old["type"] == "number" => true,
            "anyOf" if was.is_null() => widening::is_required_by_rule(is, old),
            "properties" => {
                found.extend(fields(was).flat_map(|(name, field)| breaks(&format!("{path}.{name}"), field, &is[name])));
                true
            }
            "items" | "additionalProperties" if was.is_object() => {
                found.extend(breaks(&format!("{path}[]"), was, is));
                true
            }
            "additionalProperties" if was == false => true,
            "required" => items(is).all(|name| items(was).any(|known| known == name)),
            "x-kubernetes-validations" => {
                let stricter = widening::rules(new).filter(|rule| !widening::is_implied(rule, old, new));
                found.extend(stricter.map(|rule| format!("{path}: this rule may refuse what was allowed: {rule}")));
                true
            }
            "enum" => is.is_null() || was.is_array() && items(was).all(|value| items(is).any(|kept| kept == value)),
            "maximum" | "maxLength" | "maxItems" | "maxProperties" => {
                is.is_null() || bounds.is_some_and(|(was, is)| is >= was)
            }
            "minimum" | "minLength" | "minItems" | "minProperties" => {
                is.is_null() || bounds.is_some_and(|(was, is)| is <= was)
            }
            "nullable" | "x-kubernetes-preserve-unknown-fields" => is == true || is == was,
            "type" => is == was || !was.is_null() && types(was).all(|name| types(is).any(|kept| kept == name)),
            "pattern" if was.is_string() && is.is_string() => {
                widening::matches_as_much(was.as_str().unwrap(), is.as_str().unwrap())
            }
            "pattern" | "format" => is.is_null() || is == was,
            _ => is == was,
        };
        found.extend((!holds).then(|| format!("{path}: {keyword} was {was} and is {is}")));
    }
    found
}

#[test]
fn what_counts_as_a_break() {
    let old = json!({"type": "string", "maxLength": 5, "enum": ["a", "b"]});
    let list = |item: &Value| json!({"properties": {"list": {"items": item}}});
    for (keyword, value, is_break) in [
        ("description", json!("reworded"), false),
        ("maxLength", json!(6), false),
        ("enum", json!(["a", "b", "c"]), false),
        ("properties", json!({"added": {}}), false),
        ("nullable", json!(true), false),
        ("type", json!(["string", "integer"]), false),
        ("maxLength", json!(4), true),
        ("pattern", json!("^a$"), true),
        ("minLength", json!(1), true),
        ("enum", json!(["a"]), true),
        ("type", json!("integer"), true),
        ("default", json!("a"), true),
        ("required", json!(["added"]), true),
        ("x-kubernetes-validations", json!([{"rule": "self != 'a'"}]), true),
    ] {
        let mut new = old.clone();
        new[keyword] = value;
        assert_eq!(breaks("", &list(&old), &list(&new)).len(), usize::from(is_break), "{new}");
    }
    let number = json!({"type": "number"});
    assert_eq!(breaks("", &number, &json!({"x-kubernetes-preserve-unknown-fields": true, "pattern": "^1$"})), [""; 0]);
    assert_eq!(breaks("", &number, &json!({"x-kubernetes-int-or-string": true})).len(), 2);
    assert_eq!(breaks("", &list(&old), &json!({"properties": {}})), [".list is gone"]);
    assert_eq!(breaks("a", &json!({"nullable": true}), &json!({})), ["a: nullable was true and is null"]);
}
