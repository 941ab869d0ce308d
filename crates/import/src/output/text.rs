//! Objects as text. The YAML is written here because kubectl reads YAML 1.1, and people read keys in an order.

use serde_json::{Map, Value, json};

/// These keys come first, in this order, and the rest by the alphabet.
const LEADING_KEYS: [&str; 24] = [
    "apiVersion",
    "kind",
    "name",
    "namespace",
    "labels",
    "metadata",
    "type",
    "workload",
    "source",
    "replicas",
    "selector",
    "strategy",
    "to",
    "add",
    "tolerate",
    "before",
    "batches",
    "during",
    "deployer",
    "after",
    "container",
    "image",
    "address",
    "query",
];

/// What YAML 1.1 takes for a boolean or null, in any case, and what some parsers take for a number.
const KEYWORDS: [&str; 12] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null", "nan", "inf", "infinity"];

pub(crate) fn json(objects: &[Value]) -> String {
    let list = json!({"apiVersion": "v1", "kind": "List", "items": objects});
    format!("{list:#}").split('\n').map(|line| escape_unprintable(line) + "\n").collect()
}

pub(crate) fn yaml(objects: &[Value]) -> String {
    let document = |object: &Value| {
        let mut text = String::new();
        write_inline(&mut text, object, 0);
        text
    };
    objects.iter().map(document).collect::<Vec<_>>().join("---\n")
}

/// Writes a value whose first line is already indented, to the end of its last line.
fn write_inline(out: &mut String, value: &Value, indent: usize) {
    let margin = |index: usize| " ".repeat(if index == 0 { 0 } else { indent });
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            for (index, (key, value)) in ordered(fields).into_iter().enumerate() {
                out.extend([&margin(index), &scalar(key), ":"]);
                if is_nested(value) {
                    out.extend(["\n", &" ".repeat(indent + 2)]);
                } else {
                    out.push(' ');
                }
                write_inline(out, value, indent + 2);
            }
        }
        Value::Array(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                out.extend([&margin(index), "- "]);
                write_inline(out, item, indent + 2);
            }
        }
        Value::String(text) if fits_block(text) => {
            out.push_str(if text.ends_with('\n') { "|\n" } else { "|-\n" });
            for line in text.lines() {
                out.extend([&" ".repeat(if line.is_empty() { 0 } else { indent }), line, "\n"]);
            }
        }
        Value::String(text) => out.extend([&scalar(text), "\n"]),
        other => out.extend([&other.to_string(), "\n"]),
    }
}

fn is_nested(value: &Value) -> bool {
    value.as_object().is_some_and(|fields| !fields.is_empty())
        || value.as_array().is_some_and(|items| !items.is_empty())
}

fn ordered(fields: &Map<String, Value>) -> Vec<(&String, &Value)> {
    let mut entries: Vec<_> = fields.iter().collect();
    entries
        .sort_by_key(|(key, _)| (LEADING_KEYS.iter().position(|leading| leading == key).unwrap_or(usize::MAX), *key));
    entries
}

/// Whether text has several lines, and reads back the same from a plain `|` block.
fn fits_block(text: &str) -> bool {
    text.contains('\n')
        && !text.starts_with(char::is_whitespace)
        && !text.ends_with("\n\n")
        && text.split('\n').all(|line| !line.ends_with(' ') && !line.contains(is_unprintable))
}

/// Leaves text bare only where no parser could take it for anything else.
fn scalar(text: &str) -> String {
    let is_word = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:@=+, ".contains(c))
        && !text.ends_with([':', ' '])
        && !text.contains(": ")
        && !KEYWORDS.iter().any(|keyword| text.eq_ignore_ascii_case(keyword));
    // Such as 25%, 1h30m or 256Mi.
    let has_unit = text.starts_with(|c: char| c.is_ascii_digit())
        && text.ends_with(['%', 'h', 'm', 's', 'i'])
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '%');
    if is_word || has_unit { text.to_owned() } else { escape_unprintable(&json!(text).to_string()) }
}

/// Control characters, YAML 1.1's other line breaks, and what reorders or hides text.
fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// For JSON text, which has these only inside strings.
fn escape_unprintable(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if is_unprintable(c) {
            escaped.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            escaped.push(c);
        }
    }
    escaped
}
