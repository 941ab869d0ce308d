//! The changes to a CRD's rules and patterns that only let more through. Any other counts as a break, since
//! two expressions cannot be compared in general.

use std::collections::BTreeSet;

use regex::{Captures, Regex};
use serde_json::{Value, json};

use super::{items, schema::breaks};

pub(super) fn rules(schema: &Value) -> impl Iterator<Item = &str> {
    items(&schema["x-kubernetes-validations"]).map(|it| it["rule"].as_str().unwrap())
}

/// Whether every value of the schema `old` passes `rule`, which is one of the schema `new`.
pub(super) fn is_implied(rule: &str, old: &Value, new: &Value) -> bool {
    let is_excepted = |known: &str| {
        let head = rule.strip_suffix(&format!(") || ({known})")).and_then(|head| head.strip_prefix("!has(self."));
        head.is_some_and(is_name)
    };
    if rules(old).any(|known| known == rule || is_excepted(known)) || is_only_about_a_new_field(rule, old, new) {
        return true;
    }
    if only_forbids_new_fields(rule, old, new) {
        return true;
    }
    if let Some((subject, values)) = allowed_values(rule) {
        return rules(old).filter_map(allowed_values).any(|(was, known)| was == subject && known.is_subset(&values));
    }
    let Some(mut variants) = one_of(rule) else { return false };
    // No earlier object has a field that is new, unless the API server fills it in.
    variants.retain(|name| !old["properties"][name].is_null() || !new["properties"][name]["default"].is_null());
    // `has` is false of a null.
    let is_always_given =
        |name: &str| items(&old["required"]).any(|it| it == name) && old["properties"][name]["nullable"] != true;
    rules(old).filter_map(one_of).any(|known| known == variants)
        || matches!(variants[..], [only] if is_always_given(only))
}

/// Whether it is `ABSENT || (...)`, where `ABSENT` says that a field is unset which no earlier object has.
fn is_only_about_a_new_field(rule: &str, old: &Value, new: &Value) -> bool {
    let forms = [
        r"!has\(self\.(\w+)\)",
        r"!self\.\?(\w+)\.\?(\w+)\.hasValue\(\)",
        r"!has\(self\.(?<list>\w+)\) \|\| self\.(?<again>\w+)\.all\(it, !has\(it\.(\w+)\)\)",
    ];
    let read = |form: &&str| Regex::new(&format!(r"^{form} \|\| \((.*)\)$")).unwrap().captures(rule);
    let Some(parts) = forms.iter().find_map(read) else { return false };
    let [list, again] = ["list", "again"].map(|name| parts.name(name).map(|it| it.as_str()));
    let mut names: Vec<&str> =
        parts.iter().skip(1 + usize::from(list.is_some())).flatten().map(|it| it.as_str()).collect();
    let mut depths = names.pop().unwrap().chars().scan(0, |depth, it| {
        *depth += i32::from(it == '(') - i32::from(it == ')');
        Some(*depth)
    });
    let field = |schema: &Value| {
        let within = |it: Value, name: &&str| it.get("items").unwrap_or(&it)["properties"][name].clone();
        names.iter().fold(schema.clone(), within)
    };
    list == again && depths.all(|depth| depth >= 0) && field(old).is_null() && field(new)["default"].is_null()
}

/// Whether it comes to `true` where no item of a list has a field whose name is new.
fn only_forbids_new_fields(rule: &str, old: &Value, new: &Value) -> bool {
    let is_new = |name: &str| {
        let is_filled = Regex::new(&format!(r#""{name}":\{{[^{{}}]*"default""#)).unwrap();
        !old.to_string().contains(&format!("\"{name}\":")) && !is_filled.is_match(&new.to_string())
    };
    let absence = Regex::new(r"(\.all\(\w+, )!has\(\w+\.(\w+)\)").unwrap();
    let settle = |it: &Captures| if is_new(&it[2]) { format!("{}true", &it[1]) } else { it[0].to_owned() };
    let truths = Regex::new(r"!has\([\w.]+\) \|\| ([\w.]+\.all\(\w+, true\)|true)|\(true\)|true && true").unwrap();
    let mut rest = absence.replace_all(rule, settle).into_owned();
    while truths.is_match(&rest) {
        rest = truths.replace(&rest, "true").into_owned();
    }
    rest == "true"
}

/// Whether an `anyOf` that only requires fields says what a rule `has(self.a) || has(self.b)` of `old` did.
pub(super) fn is_required_by_rule(any_of: &Value, old: &Value) -> bool {
    let test = |choice: &Value| {
        let name = choice["required"][0].as_str().filter(|name| *choice == json!({"required": [name]}))?;
        Some(format!("has(self.{name})"))
    };
    let tests: Option<Vec<String>> = items(any_of).map(test).collect();
    tests.is_some_and(|tests| rules(old).any(|rule| rule == tests.join(" || ")))
}

/// Whether the patterns are the same, apart from further names in `${name|name}`, and an optional part before those.
pub(super) fn matches_as_much(old: &str, new: &str) -> bool {
    let plain = Regex::new(r"\\\{\([^()]*\)\?").unwrap().replace(new, r"\{");
    old == new || variables(old).zip(variables(&plain)).is_some_and(|(was, is)| was.0 == is.0 && was.1.is_subset(&is.1))
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
}

/// The sorted fields of `[has(self.a), has(self.b)].exists_one(given, given)`. One that is there twice stays so.
fn one_of(rule: &str) -> Option<Vec<&str>> {
    let tests = rule.strip_prefix('[')?.strip_suffix("].exists_one(given, given)")?.split(", ");
    let names = tests.map(|test| test.strip_prefix("has(self.")?.strip_suffix(')').filter(|name| is_name(name)));
    let mut names: Vec<&str> = names.collect::<Option<_>>()?;
    names.sort_unstable();
    Some(names)
}

/// The two sides of `self.a in ['x', 'y']` or `self.a == 'x'`. It must be the whole rule, or it could be negated.
fn allowed_values(rule: &str) -> Option<(&str, BTreeSet<String>)> {
    let (subject, list) = match rule.split_once(" in ") {
        Some((subject, list)) => (subject, list.to_owned()),
        None => rule.split_once(" == ").map(|(subject, value)| (subject, format!("[{value}]")))?,
    };
    let values: Vec<Value> = serde_json::from_str(&list.replace('\'', "\"")).ok()?;
    subject.split('.').all(is_name).then(|| (subject, values.iter().map(Value::to_string).collect()))
}

/// What surrounds a pattern's list of variables, and their names.
fn variables(pattern: &str) -> Option<([&str; 2], BTreeSet<&str>)> {
    let (before, rest) = pattern.split_once(r"\$\{(")?;
    let (names, after) = rest.split_once(r")\}")?;
    names.split('|').all(is_name).then(|| ([before, after], names.split('|').collect()))
}

#[test]
fn a_one_of_may_only_gain_new_fields() {
    // `a`, `b` and `c` were there before, and `filled` has a default.
    let schema = |is_new: bool, required: &str, variants: &str| {
        let mut schema = json!({"properties": {"a": {}, "b": {}, "c": {"nullable": true}}});
        if is_new {
            schema["properties"]["added"] = json!({});
            schema["properties"]["filled"] = json!({"default": 1});
        }
        schema["required"] = required.split_whitespace().collect();
        let tests: Vec<String> = variants.split_whitespace().map(|name| format!("has(self.{name})")).collect();
        let rule = json!({"rule": format!("[{}].exists_one(given, given)", tests.join(", "))});
        schema["x-kubernetes-validations"] = (!tests.is_empty()).then_some(rule).into_iter().collect();
        schema
    };
    for (was_required, was_one_of, is_one_of, is_break) in [
        ("", "a b", "a b added", false),
        ("", "a b", "added b a", false),
        ("a", "", "a added", false),
        ("", "a b", "a", true),
        ("", "a b", "a added", true),
        ("", "a b", "a b c", true),
        ("", "a b", "a b filled", true),
        ("", "a b", "a a b", true),
        ("", "", "a added", true),
        ("a", "", "a b", true),
        ("a", "", "b added", true),
        ("a", "", "a filled", true),
        ("a b", "", "a b added", true),
        ("c", "", "c added", true),
    ] {
        let found = breaks("", &schema(false, was_required, was_one_of), &schema(true, "", is_one_of));
        assert_eq!(found.len(), usize::from(is_break), "{was_required:?}, {was_one_of:?}, {is_one_of:?}: {found:?}");
    }
}

#[test]
fn a_list_of_allowed_values_may_only_grow() {
    let schema = |rule: &str| json!({"x-kubernetes-validations": [{"rule": rule}]});
    for (old, new, is_break) in [
        (r#"self in ["A", "B"]"#, r#"self in ["A", "C", "B"]"#, false),
        ("self.kind in ['A']", "self.kind in ['A', 'B']", false),
        ("self == 'apps/v1'", r#"self in ["apps/v1", "batch/v1"]"#, false),
        ("self.a == 'A'", "!has(self.a) || (self.a == 'A')", false),
        ("self.a == 'A'", "!has(self.a) && (self.a == 'A')", true),
        ("self in ['A', 'B']", "self in ['A', 'C']", true),
        ("self in ['A', 'B']", "self == 'A'", true),
        ("self.a in ['A']", "self.b in ['A', 'B']", true),
        ("!(self in ['A'])", "!(self in ['A', 'B'])", true),
        ("self in ['A'] == false", "self in ['A', 'B'] == false", true),
        ("self in ['A']", "self in ['A', 'B'] && self in ['B']", true),
    ] {
        assert_eq!(breaks("", &schema(old), &schema(new)).len(), usize::from(is_break), "{old} to {new}");
    }
}

#[test]
fn a_pattern_may_only_gain_variables() {
    let old = r"^([^$]|\$+[^${]|\$\$+\{|\$\{(namespace|rollout)\})*\$*$";
    for (from, to, is_break) in [
        ("rollout", "rollout|batch", false),
        ("namespace|rollout", "batch|rollout|namespace", false),
        (r"{(namespace", r"{([a-z]+\.)?(namespace", false),
        (r"{(namespace", r"{([a-z]+\.)(namespace", true),
        ("|rollout", "", true),
        ("rollout", "release", true),
        (r"rollout)\})*", r"rollout|batch)\})+", true),
        ("[^$]|", "[a-z]|", true),
    ] {
        let new = old.replace(from, to);
        let found = breaks("", &json!({"pattern": old}), &json!({"pattern": new}));
        assert_eq!(found.len(), usize::from(is_break), "{new}");
    }
}

#[test]
fn an_any_of_may_only_take_the_place_of_the_same_rule() {
    let old = json!({"x-kubernetes-validations": [{"rule": "has(self.a) || has(self.b)"}]});
    for (any_of, is_break) in [
        (json!([{"required": ["a"]}, {"required": ["b"]}]), false),
        (json!([{"required": ["a"]}]), true),
        (json!([{"required": ["a"]}, {"required": ["b", "c"]}]), true),
    ] {
        assert_eq!(breaks("", &old, &json!({"anyOf": any_of})).len(), usize::from(is_break), "{any_of}");
    }
}

#[test]
fn a_new_rule_may_only_be_about_a_new_field() {
    let nested =
        |fields: Value| json!({"a": {}, "map": {"properties": fields}, "list": {"items": {"properties": fields}}});
    let old = json!({"properties": nested(json!({"a": {}}))});
    let mut new = json!({"properties": nested(json!({"a": {}, "added": {}, "filled": {"default": 1}}))});
    new["properties"]["added"] = json!({});
    for (rule, is_break) in [
        ("!has(self.added) || (false)", false),
        ("!self.?map.?added.hasValue() || (size(self.a) > 0)", false),
        ("!has(self.list) || self.list.all(it, !has(it.added)) || (false)", false),
        ("(!has(self.list) || self.list.all(it, !has(it.added)))", false),
        ("(!has(self.list) || self.list.all(it, !has(it.added))) && false", true),
        ("!(!has(self.list) || self.list.all(it, !has(it.added)))", true),
        ("!has(self.list) || self.list.all(it, !has(it.a))", true),
        ("!has(self.list) || self.list.all(it, !has(it.filled))", true),
        ("!has(self.a) || (false)", true),
        ("!has(self.added) || (false) ? (false) : (true)", true),
        ("!self.?map.?a.hasValue() || (false)", true),
        ("!self.?map.?filled.hasValue() || (false)", true),
        ("!has(self.list) || self.list.all(it, !has(it.a)) || (false)", true),
        ("!has(self.a) || self.list.all(it, !has(it.added)) || (false)", true),
    ] {
        assert_eq!(is_implied(rule, &old, &new), !is_break, "{rule}");
    }
}
