//! Today's CRDs accept, and keep, everything that a release's did.

use std::{collections::BTreeSet, fs, path::Path};

use serde_json::{Value, json};

const FILE: &str = "crds.json";

pub(super) fn record(directory: &Path) {
    fs::write(directory.join(FILE), format!("{}\n", json!(tranche_resources::crds()))).unwrap();
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Where `new` is stricter than `old`, or means something else. A changed rule counts, since rules cannot be compared.
fn breaks(path: &str, old: &Value, new: &Value) -> Vec<String> {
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
            "properties" => {
                let fields = was.as_object().into_iter().flatten();
                found.extend(fields.flat_map(|(name, field)| breaks(&format!("{path}.{name}"), field, &is[name])));
                true
            }
            "items" | "additionalProperties" if was.is_object() => {
                found.extend(breaks(&format!("{path}[]"), was, is));
                true
            }
            "additionalProperties" if was == false => true,
            "required" => items(is).all(|name| items(was).any(|known| known == name)),
            "x-kubernetes-validations" => items(is).all(|it| items(was).any(|known| known["rule"] == it["rule"])),
            "enum" => is.is_null() || was.is_array() && items(was).all(|value| items(is).any(|kept| kept == value)),
            "maximum" | "maxLength" | "maxItems" | "maxProperties" => {
                is.is_null() || bounds.is_some_and(|(was, is)| is >= was)
            }
            "minimum" | "minLength" | "minItems" | "minProperties" => {
                is.is_null() || bounds.is_some_and(|(was, is)| is <= was)
            }
            "x-kubernetes-preserve-unknown-fields" => is == true || is == was,
            "pattern" | "format" => is.is_null() || is == was,
            _ => is == was,
        };
        found.extend((!holds).then(|| format!("{path}: {keyword} was {was} and is {is}")));
    }
    found
}

#[test]
fn no_released_field_is_gone_or_stricter() {
    let today = json!(tranche_resources::crds());
    for old in super::releases()
        .into_iter()
        .flat_map(|release| items(&super::read_json(release.join(FILE))).cloned().collect::<Vec<_>>())
    {
        let new = items(&today).find(|crd| crd["metadata"]["name"] == old["metadata"]["name"]).unwrap();
        let (old, new) = (&old["spec"], &new["spec"]);
        assert_eq!((&old["scope"], &old["names"]["kind"]), (&new["scope"], &new["names"]["kind"]));
        for version in items(&old["versions"]) {
            let kept =
                items(&new["versions"]).find(|it| it["name"] == version["name"] && it["served"] == true).unwrap();
            assert_eq!(version["subresources"], kept["subresources"]);
            let [was, is] = [version, kept].map(|version| &version["schema"]["openAPIV3Schema"]);
            assert_eq!(breaks(old["names"]["kind"].as_str().unwrap(), was, is), [""; 0]);
        }
    }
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
        ("maxLength", json!(4), true),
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
    assert_eq!(breaks("", &list(&old), &json!({"properties": {}})), [".list is gone"]);
}
