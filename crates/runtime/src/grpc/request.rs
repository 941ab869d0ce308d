//! What a request asks for: a plan, a namespace, or a page of a list.

use tonic::Status;
use tranche_core::fields::{Violation, check_namespace, check_plan_name};
use tranche_proto::invalid_field;

use crate::kubernetes::mirror::Key;

const DEFAULT_PAGE: usize = 100;
const MAX_PAGE: usize = 500;
const MAX_PAGE_BYTES: usize = 2 << 20;

pub fn page_size(asked: i32) -> Result<usize, Status> {
    match usize::try_from(asked) {
        Ok(0) => Ok(DEFAULT_PAGE),
        Ok(size) => Ok(size.min(MAX_PAGE)),
        Err(_) => Err(invalid_field(Violation::new("page_size", "must not be negative"))),
    }
}

/// The first page of `items`, each of which comes with its key, and the token for the next.
pub fn page<M: prost::Message>(items: impl Iterator<Item = (Key, M)>, size: usize) -> (Vec<M>, String) {
    let (mut page, mut bytes, mut last) = (Vec::new(), 0, Key::default());
    for (key, item) in items {
        if page.len() == size || bytes > MAX_PAGE_BYTES {
            return (page, format!("{}/{}", last.namespace, last.name));
        }
        bytes += item.encoded_len();
        page.push(item);
        last = key;
    }
    (page, String::new())
}

impl Key {
    /// The last key of the previous page.
    pub fn from_page_token(token: &str) -> Result<Option<Self>, Status> {
        match token.split_once('/') {
            Some((namespace, name)) => Ok(Some(Self::new(namespace, name))),
            None if token.is_empty() => Ok(None),
            None => Err(invalid_field(Violation::new("page_token", "is not one that this list returned"))),
        }
    }
}

/// Checks the namespace of a list or a watch, where empty means all.
pub fn check_scope(namespace: &str) -> Result<(), Status> {
    if namespace.is_empty() { Ok(()) } else { check_namespace("namespace", namespace).map_err(invalid_field) }
}

pub fn plan_key(namespace: &str, plan: &str) -> Result<Key, Status> {
    check_namespace("namespace", namespace).and(check_plan_name("plan", plan)).map_err(invalid_field)?;
    Ok(Key::new(namespace, plan))
}
