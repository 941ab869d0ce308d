//! Queries that were written for the first version of Datadog's API.

use std::{collections::BTreeMap, sync::LazyLock};

use regex::{Captures, Regex};

pub(crate) const ADDRESS: &str = "https://api.datadoghq.com";

/// As in `sum:hits{env:${namespace}} by {host}.as_count()`.
#[allow(clippy::expect_used, reason = "the pattern is fixed, and tested")]
static METRIC: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(\w+:\s*)?[A-Za-z][\w.]*\s*\{(\$\{[^}]*\}|[^}])*\}(\s*by\s*\{[^}]*\})?(\s*\.\w+\([^)]*\))*")
        .expect("it is valid")
});

/// A scalar query names one metric, and leaves arithmetic to a formula. `None` if the text has no metric.
pub(crate) fn split(text: &str) -> Option<(BTreeMap<String, String>, Option<String>)> {
    let mut queries = BTreeMap::new();
    let formula = METRIC.replace_all(text, |metric: &Captures| {
        let name = format!("query{}", queries.len() + 1);
        queries.insert(name.clone(), one_line(&metric[0]));
        name
    });
    let formula = Some(one_line(&formula)).filter(|formula| !queries.contains_key(formula));
    (!queries.is_empty()).then_some((queries, formula))
}

fn one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}
