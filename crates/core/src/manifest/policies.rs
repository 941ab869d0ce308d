//! The policies in a file.

use std::sync::Arc;

use serde_json::Value;

use super::{API_VERSION, Object, POLICY_KIND, located, objects, tree::Document};
use crate::{
    fields::{Violation, decode},
    policy::Policy,
};

pub(super) fn is_policy(object: &Value) -> bool {
    object["kind"] == POLICY_KIND
}

pub(super) fn read_policies(documents: &[Document]) -> Result<Vec<Arc<Policy>>, Vec<Violation>> {
    let (mut policies, mut violations) = (Vec::<Arc<Policy>>::new(), Vec::new());
    for document in documents {
        for (prefix, object) in objects(&document.value).into_iter().filter(|(_, object)| is_policy(object)) {
            match read(object, &policies) {
                Ok(policy) => policies.push(policy.into()),
                Err(found) => violations.extend(located(document, &prefix, found)),
            }
        }
    }
    violations.sort_by_key(|violation| violation.line);
    if violations.is_empty() { Ok(policies) } else { Err(violations) }
}

fn read(object: &Value, earlier: &[Arc<Policy>]) -> Result<Policy, Vec<Violation>> {
    if object["apiVersion"] != API_VERSION {
        return Err(vec![Violation::new("apiVersion", format!("must be {API_VERSION}"))]);
    }
    let Object { metadata, spec, .. } = decode("", object).map_err(|violation| vec![violation])?;
    if earlier.iter().any(|other| other.name == metadata.name) {
        return Err(vec![Violation::new("metadata.name", format!("{} is in the file twice", metadata.name))]);
    }
    let policy = Policy::read(&metadata.name, &spec);
    policy.terms.as_ref().map_err(Clone::clone)?;
    Ok(policy)
}
