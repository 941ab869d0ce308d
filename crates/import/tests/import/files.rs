use serde_json::{Value, json};
use tranche_import::{Imported, MAX_BYTES};

use crate::harness::{imported, object, refused, run, yaml};

const ROLLOUT: &str = include_str!("fixtures/kruise.yaml");

fn holding(data: &str) -> Imported {
    imported(&[ROLLOUT, &format!("{{apiVersion: example.com/v1, kind: Box, data: {data}}}")], "")
}

#[test]
fn every_form_of_a_file_gives_the_same_objects() {
    let value = yaml(ROLLOUT);
    let mut item = value.clone();
    item.as_object_mut().unwrap().retain(|key, _| key != "kind" && key != "apiVersion");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{ROLLOUT}").encode_utf16().flat_map(bytes).collect();
    let forms: [Vec<u8>; 9] = [
        ROLLOUT.replace('\n', "\r\n").into(),
        format!("\u{feff}{ROLLOUT}").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        format!("---\n# nothing\n---\n{ROLLOUT}---\n").into(),
        value.to_string().into(),
        format!("{value:#}").replace("  ", "\t").into(),
        json!({"apiVersion": "v1", "kind": "List", "items": [value]}).to_string().into(),
        json!({"apiVersion": value["apiVersion"], "kind": "RolloutList", "items": [item]}).to_string().into(),
    ];
    for (index, form) in forms.iter().enumerate() {
        assert_eq!(run(&[form], "").unwrap().objects, imported(&[ROLLOUT], "").objects, "form {index}");
    }
}

#[test]
fn values_are_read_as_kubectl_reads_them() {
    for (written, expected) in [
        ("0644", json!(420)),
        ("yes", json!(true)),
        ("'yes'", json!("yes")),
        ("2024-01-02", json!("2024-01-02")),
        ("{8080: a}", json!({"8080": "a"})),
        (r#""\ud83d\ude00\/""#, json!("😀/")),
        ("[&a {x: 1}, {<<: *a, z: 2}]", json!([{"x": 1}, {"x": 1, "z": 2}])),
    ] {
        assert_eq!(object(&holding(written), "Box")["data"], expected, "{written}");
    }
}

#[test]
fn text_that_yaml_could_misread_is_quoted() {
    for text in
        ["on", "Yes", "n", "NULL", "~", "", "0777", "1e3", "1_000", "0x1f", "12:30", ".inf", "2024-01-02", "<<", "a: b"]
    {
        let written = holding(&json!({text: text}).to_string()).to_yaml();
        assert!(written.ends_with(&format!("data:\n  {text:?}: {text:?}\n")), "{written}");
    }
}

#[test]
fn any_text_survives_and_none_can_drive_a_terminal() {
    let texts =
        ["a\nb", "a\n\n b\n", "a\n\n", "\na", " a\nb", "a \nb", "a\tb\n", "a\r\nb", "a\n---\n# b", "a #b", "- a"];
    let controls = "\u{1b}[2J\u{7f}\u{85}\u{9b}\u{2028}\u{202e}\u{feff}";
    let data = json!([texts, {"nested": [[texts], {}, []]}, controls, 1e-12, null]);
    let objects = vec![json!({"data": data})];
    let imported = Imported { objects: objects.clone(), warnings: Vec::new() };
    assert_eq!(yaml(&imported.to_yaml()), objects[0]);
    assert_eq!(serde_json::from_str::<Value>(&imported.to_json()).unwrap()["items"], json!(objects));
    for text in [imported.to_yaml(), imported.to_json()] {
        assert!(text.chars().all(|c| c == '\n' || (' '..='~').contains(&c)), "{text}");
    }
}

#[test]
fn a_plan_reads_from_top_to_bottom() {
    let expected = "\
apiVersion: tranche.dev/v1
kind: RolloutPlan
metadata:
  name: web
  namespace: shop
spec:
  workload:
    name: web
  batches:
    - to: 1
      after:
        - approval: {}
    - to: 50%
      after:
        - wait: 1m30s
    - to: 100%
";
    assert_eq!(imported(&[ROLLOUT], "").to_yaml(), expected);
}

#[test]
fn bad_and_oversized_files_are_refused() {
    let doubling: String = (1..40).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1)).collect();
    let cases: [(Vec<u8>, &str); 9] = [
        (Vec::new(), "0.yaml: found no objects"),
        (b"a: \xff".into(), "line 1: the file is not UTF-8"),
        ("a: [".into(), "line 1"),
        ("just text".into(), "document 1: is not a Kubernetes object: it has no `kind`"),
        ("{apiVersion: v1, kind: List, items: [{kind: Pod}]}".into(), "items[0]: is not a Kubernetes object"),
        (format!("{ROLLOUT}kind: Rollout\n").into(), "duplicate"),
        (vec![b' '; MAX_BYTES + 1], "larger than the limit of 2 MiB"),
        (format!("{}{}", "[".repeat(70), "]".repeat(70)).into(), "limit"),
        (format!("a0: &a0 x\n{doubling}").into(), "limit"),
    ];
    for (bytes, expected) in cases {
        refused(&[bytes], "", expected);
    }
}

/// Every field in turn gets a value of each type. That may be refused, but only with a reason.
#[test]
fn no_shape_of_input_panics() {
    fn pointers(value: &Value, at: &str) -> Vec<String> {
        let children: Vec<(String, &Value)> = match value {
            Value::Object(fields) => fields.iter().map(|(key, child)| (format!("{at}/{key}"), child)).collect(),
            Value::Array(items) => {
                items.iter().zip(0..).map(|(child, index)| (format!("{at}/{index}"), child)).collect()
            }
            _ => Vec::new(),
        };
        children.into_iter().flat_map(|(path, child)| pointers(child, &path).into_iter().chain([path])).collect()
    }
    for (text, flags) in [(ROLLOUT, ""), (include_str!("fixtures/template.yaml"), "-p TOKEN=t --image app=a:1")] {
        let original = yaml(text);
        for pointer in pointers(&original, "") {
            for wrong in [json!(null), json!(-1), json!("x"), json!([[]]), json!({"x": {}})] {
                let mut changed = original.clone();
                *changed.pointer_mut(&pointer).unwrap() = wrong;
                assert!(run(&[changed.to_string()], flags).err().is_none_or(|refusal| !refusal.problems.is_empty()));
            }
        }
    }
}
