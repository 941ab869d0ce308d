//! Label selectors, in the text form that kubectl takes and in the form that manifests have.

use std::{collections::BTreeMap, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::fields::{
    Violation, cel,
    limits::{MAX_LIST, MAX_SELECTOR_TERMS},
};

const MAX_BYTES: usize = 4096;
const NEEDS_VALUES: &str = "In and NotIn need values, and Exists and DoesNotExist take none";

pub type Labels = BTreeMap<String, String>;

/// A label selector, as in Kubernetes. An empty one matches everything.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    rename_all = "camelCase",
    deny_unknown_fields,
    expecting = "a selector such as {matchLabels: {env: production}}"
)]
pub struct SelectorSpec {
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(extend("maxProperties" = MAX_SELECTOR_TERMS))]
    match_labels: Labels,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_SELECTOR_TERMS))]
    match_expressions: Vec<Expression>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a term such as {key: env, operator: In, values: [production]}")]
#[schemars(extend("x-kubernetes-validations" = json!([cel::rule(
    "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)", NEEDS_VALUES
)])))]
struct Expression {
    key: String,
    operator: Operator,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_LIST))]
    values: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
}

impl SelectorSpec {
    pub(crate) fn resolve(&self, path: &str) -> Result<Selector, Violation> {
        if self.match_labels.len().max(self.match_expressions.len()) > MAX_SELECTOR_TERMS {
            return Err(Violation::new(path, format!("may have {MAX_SELECTOR_TERMS} labels and as many expressions")));
        }
        let equal = |(key, value): (&String, &String)| {
            Ok(Requirement { key: key.clone(), values: Some(vec![value.clone()]), is_negated: false })
        };
        let expression = |(index, Expression { key, operator, values }): (usize, &Expression)| {
            let takes_values = matches!(operator, Operator::In | Operator::NotIn);
            if takes_values == values.is_empty() {
                return Err(Violation::new(format!("{path}.matchExpressions[{index}]"), NEEDS_VALUES));
            }
            let is_negated = matches!(operator, Operator::NotIn | Operator::DoesNotExist);
            Ok(Requirement { key: key.clone(), values: takes_values.then(|| values.clone()), is_negated })
        };
        let expressions = self.match_expressions.iter().enumerate().map(expression);
        self.match_labels.iter().map(equal).chain(expressions).collect::<Result<_, _>>().map(Selector)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selector(Vec<Requirement>);

#[derive(Clone, Debug, PartialEq)]
struct Requirement {
    key: String,
    /// `None` for any value.
    values: Option<Vec<String>>,
    is_negated: bool,
}

impl Selector {
    pub(crate) fn matches_all(&self) -> bool {
        self.0.is_empty()
    }

    pub fn matches(&self, labels: &Labels) -> bool {
        self.0.iter().all(|Requirement { key, values, is_negated }| {
            labels.get(key).is_some_and(|value| values.as_ref().is_none_or(|values| values.contains(value)))
                != *is_negated
        })
    }
}

impl FromStr for Selector {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.len() > MAX_BYTES {
            return Err(format!("is longer than the limit of {MAX_BYTES} bytes"));
        }
        let mut is_in_set = false;
        let terms = text.split(|c: char| {
            is_in_set = (is_in_set || c == '(') && c != ')';
            c == ',' && !is_in_set
        });
        let read = |term: &str| {
            requirement(term.trim())
                .ok_or_else(|| format!("{term:?} is not a term such as a=b, a!=b, a, !a or `a in (b,c)`"))
        };
        terms.filter(|_| !text.trim().is_empty()).map(read).collect::<Result<_, _>>().map(Self)
    }
}

fn requirement(term: &str) -> Option<Requirement> {
    let (key, values, is_negated) = if let Some((head, set)) = term.strip_suffix(')').and_then(|it| it.split_once('('))
    {
        let (key, operator) =
            head.trim().rsplit_once(' ').filter(|(_, operator)| ["in", "notin"].contains(operator))?;
        (key, Some(set.split(',').collect()), operator == "notin")
    } else if let Some((key, value)) = term.split_once("!=") {
        (key, Some(vec![value]), true)
    } else if let Some((key, value)) = term.split_once("==").or(term.split_once('=')) {
        (key, Some(vec![value]), false)
    } else {
        (term.strip_prefix('!').unwrap_or(term), None, term.starts_with('!'))
    };
    let word = |text: &str| {
        Some(text.trim().to_owned())
            .filter(|word| word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c)))
    };
    let values = match values {
        Some(values) => Some(values.into_iter().map(word).collect::<Option<_>>()?),
        None => None,
    };
    Some(Requirement { key: word(key).filter(|key| !key.is_empty())?, values, is_negated })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_reads_what_kubectl_reads() {
        let labels =
            [("team", "shop"), ("example.com/tier", "")].map(|(key, value)| (key.to_owned(), value.to_owned())).into();
        for (text, expected) in [
            ("", Some(true)),
            ("team = shop, example.com/tier=", Some(true)),
            ("team==shop,other", Some(false)),
            ("team!=shop", Some(false)),
            ("other!=shop,!other,team", Some(true)),
            ("team in (a, shop),other notin (a,b)", Some(true)),
            ("team notin (shop)", Some(false)),
            ("team in shop", None),
            ("team=shop,", None),
            ("=shop", None),
            ("team>1", None),
        ] {
            assert_eq!(text.parse::<Selector>().ok().map(|selector| selector.matches(&labels)), expected, "{text}");
        }
    }
}
