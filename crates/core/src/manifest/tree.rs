//! YAML or JSON text as JSON values, with the line of every field.

use std::{collections::HashMap, fmt};

use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, MapAccess, SeqAccess, Visitor},
};
use serde_json::Value;
use serde_saphyr::{DuplicateKeyPolicy, Options, Spanned, UserMessageFormatter};

use crate::fields::Violation;

/// Longer than the path of any field of a plan.
const MAX_PATH: usize = 256;
const MAX_REPEATS: usize = 100;

pub(super) struct Document {
    pub(super) value: Value,
    lines: HashMap<String, u64>,
}

impl Document {
    /// Gives a violation the line of its field or, if that is missing, of the nearest one around it.
    pub(super) fn locate(&self, violation: Violation) -> Violation {
        let field = violation.field.as_str();
        let enclosing = field.rmatch_indices(['.', '[']).map(|(end, _)| &field[..end]);
        let line = [field].into_iter().chain(enclosing).chain([""]).find_map(|path| self.lines.get(path).copied());
        Violation { line, ..violation }
    }
}

/// The documents that are not empty.
pub(super) fn parse(text: &str) -> Result<Vec<Document>, Vec<Violation>> {
    let options = serde_saphyr::options! {
        // Bounds what aliases and nesting can make of a small file.
        budget: serde_saphyr::budget! { max_depth: 32, max_nodes: 100_000, max_events: 200_000, max_total_scalar_bytes: 4 << 20 },
        strict_booleans: true,
        with_snippet: false,
    };
    let roots: Vec<Spanned<Node>> = read_yaml(text, options)?;
    let document = |root: Spanned<Node>| {
        let mut lines = HashMap::from([(String::new(), root.referenced.line())]);
        Document { value: root.value.into_json("", &mut lines), lines }
    };
    Ok(roots.into_iter().map(document).filter(|document| !document.value.is_null()).collect())
}

/// Every document of a text. If it fails on a repeated key, all of those are named.
pub fn read_yaml<T: DeserializeOwned>(text: &str, mut options: Options) -> Result<Vec<T>, Vec<Violation>> {
    serde_saphyr::from_multiple_with_options(text, options.clone()).map_err(|error| {
        let mut found = Vec::new();
        if matches!(error.without_snippet(), serde_saphyr::Error::DuplicateMappingKey { .. }) {
            options.duplicate_keys = DuplicateKeyPolicy::PassThrough;
            let roots: Vec<Node> = serde_saphyr::from_multiple_with_options(text, options).unwrap_or_default();
            roots.iter().for_each(|root| root.find_repeats(&mut found));
        }
        if found.is_empty() {
            let line = error.location().map(|location| location.line());
            found.push(Violation { line, ..Violation::new("", error.render_with_formatter(&UserMessageFormatter)) });
        }
        found
    })
}

enum Node {
    Scalar(Value),
    List(Vec<Spanned<Node>>),
    Map(Vec<(Spanned<String>, Node)>),
}

impl Node {
    fn find_repeats(&self, found: &mut Vec<Violation>) {
        match self {
            Self::Scalar(_) => {}
            Self::List(items) => items.iter().for_each(|item| item.value.find_repeats(found)),
            Self::Map(entries) => {
                let mut lines = HashMap::new();
                for (key, node) in entries {
                    let line = key.defined.line();
                    if let Some(first) = lines.insert(&key.value, line).filter(|_| found.len() < MAX_REPEATS) {
                        let cause = format!("duplicate key `{}`, which is also on line {first}", key.value);
                        let repeat = Violation { line: Some(line), ..Violation::new("", cause) };
                        found.extend(Some(repeat).filter(|repeat| !found.contains(repeat)));
                    }
                    node.find_repeats(found);
                }
            }
        }
    }

    fn into_json(self, path: &str, lines: &mut HashMap<String, u64>) -> Value {
        let mut child = |mut path: String, line: u64, node: Self| {
            // A long key would otherwise be copied once for everything under it.
            path.truncate(path.floor_char_boundary(MAX_PATH));
            let value = node.into_json(&path, lines);
            lines.insert(path, line);
            value
        };
        match self {
            Self::Scalar(value) => value,
            Self::List(items) => (items.into_iter().enumerate())
                .map(|(index, item)| child(format!("{path}[{index}]"), item.referenced.line(), item.value))
                .collect(),
            Self::Map(entries) => (entries.into_iter())
                .map(|(key, node)| {
                    let dot = if path.is_empty() { "" } else { "." };
                    let value = child(format!("{path}{dot}{}", key.value), key.referenced.line(), node);
                    (key.value, value)
                })
                // A list whose items are all commented out is left as null, and means none.
                .filter(|(key, value)| !(value.is_null() && LISTS.contains(&key.as_str())))
                .collect(),
        }
    }
}

const LISTS: [&str; 4] = ["batches", "before", "between", "after"];

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NodeVisitor)
    }
}

struct NodeVisitor;

macro_rules! visit_scalars {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<E>(self, value: $type) -> Result<Node, E> {
            Ok(Node::Scalar(value.into()))
        }
    )*};
}

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value that JSON can hold")
    }

    visit_scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Scalar(Value::Null))
    }

    fn visit_none<E>(self) -> Result<Node, E> {
        Ok(Node::Scalar(Value::Null))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let items = std::iter::from_fn(|| access.next_element().transpose());
        items.collect::<Result<_, _>>().map(Node::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let entries = std::iter::from_fn(|| access.next_entry().transpose());
        entries.collect::<Result<_, _>>().map(Node::Map)
    }
}
